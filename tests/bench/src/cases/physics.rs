//! A heap of boxes comes down in the physics plugin, and in rapier by itself.

use std::time::Duration;

use kumiki::Transform;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};

use crate::harness::Harness;
use crate::table::{Row, Target};
use crate::timing::time;

const SIDE: u16 = 10;
const FLOOR_WIDTH: f32 = 200.0;
/// The heap is still moving after these, so it is never timed while asleep.
const FRAMES: usize = 300;
/// Short, so that a slow period of the machine affects both contenders.
const FRAMES_PER_TURN: usize = 20;
const ROUNDS: u32 = 8;

pub fn collapse() -> Vec<Row> {
    // Each frame has its own work, so each counts with its own best time.
    let mut best = [[Duration::MAX; FRAMES]; 2];
    for _ in 0..ROUNDS {
        let (mut harness, mut peer) = (Harness::with_objects("physics", &scene()), bare_world());
        let [ours, theirs] = &mut best;
        for (ours, theirs) in ours.chunks_mut(FRAMES_PER_TURN).zip(theirs.chunks_mut(FRAMES_PER_TURN)) {
            ours.iter_mut().for_each(|frame| *frame = harness.step().min(*frame));
            theirs.iter_mut().for_each(|frame| *frame = time(|| peer.step()).min(*frame));
        }

        let height: f32 = harness.components::<Transform>("Transform").iter().map(|it| it.position.y).sum();
        let peer_height: f32 = peer.rigid_bodies().map(|(_, body)| body.translation().y).sum();
        assert!(height < starts().map(|start| start.y).sum::<f32>() * 0.7, "the heap has not come down");
        assert!((height / peer_height - 1.0).abs() < 0.1, "the heaps differ: {height} and {peer_height}");
    }
    let [ours, theirs] = best.map(|frames| frames.iter().sum::<Duration>().as_secs_f64() * 1000.0 / FRAMES as f64);
    vec![Row {
        what: "physics, 1,000 bodies against bare rapier",
        target: Target::AtMost(1.15),
        measured: ours / theirs,
        unit: "x",
        detail: format!("{ours:.2} ms a frame; rapier {theirs:.2}"),
    }]
}

/// Each level is shifted against the one below, so that the heap topples.
fn starts() -> impl Iterator<Item = Vector> {
    (0..SIDE.pow(3)).map(|index| {
        let [x, z, y] = [1, SIDE, SIDE * SIDE].map(|stride| f32::from(index / stride % SIDE));
        Vector::new(x * 1.3 + y * 0.35, 0.6 + y * 1.2, z * 1.3 + y * 0.2)
    })
}

pub fn scene() -> String {
    let floor = format!(
        "[[object]]\nTransform.position = [0, -0.5, 0]\nphysics.Collider.size = [{FLOOR_WIDTH}, 1, {FLOOR_WIDTH}]\n"
    );
    let boxes = starts().map(|start| {
        format!("[[object]]\nTransform.position = {start}\nphysics.RigidBody = {{}}\nphysics.Collider = {{}}\n")
    });
    boxes.chain([floor]).collect()
}

/// It reports no contacts, and nothing reads its bodies: all that is part of the plugin's cost.
fn bare_world() -> PhysicsWorld {
    let mut world = PhysicsWorld { gravity: Vector::NEG_Y * 9.8, ..PhysicsWorld::default() };
    for start in starts() {
        world.insert(RigidBodyBuilder::dynamic().translation(start), ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    }
    let floor = ColliderBuilder::cuboid(FLOOR_WIDTH / 2.0, 0.5, FLOOR_WIDTH / 2.0).translation(Vector::NEG_Y * 0.5);
    world.insert_collider(floor, None);
    world
}
