//! Moving objects by a processor and by behaviors, beside the peers.

use std::hint::black_box;

use bevy_ecs::prelude::{Component, DetectChangesMut, Query, Res, Resource, Schedule};
use kumiki::Transform;
use kumiki::glam::Vec3;

use crate::stage::Stage;
use crate::table::{Row, Target};
use crate::timing::{race, time};

const OBJECTS: usize = 100_000;
const VELOCITY: Vec3 = Vec3::new(1.0, 2.0, 3.0);
const DELTA: f32 = 1.0 / 60.0;

/// The peers store our own `Transform`, so all walk the same memory.
#[derive(Component, Default)]
struct Placement(Transform);

#[derive(Component)]
struct Velocity(Vec3);

#[derive(Resource)]
struct Delta(f32);

pub fn processor() -> Vec<Row> {
    const FRAMES: u32 = 4000;
    let mut ours = Stage::new("motion", &format!("drifters = {OBJECTS}, velocity = {VELOCITY}"));
    let drifters = || (0..OBJECTS).map(|_| (Placement::default(), Velocity(VELOCITY)));
    let mut hecs = hecs::World::new();
    hecs.spawn_batch(drifters()).for_each(drop);
    let (mut bevy, mut schedule) = (bevy_ecs::world::World::new(), Schedule::default());
    bevy.spawn_batch(drifters()).for_each(drop);
    bevy.insert_resource(Delta(DELTA));
    schedule.add_systems(drift_in_bevy);

    let times = race(
        FRAMES,
        [&mut || ours.step(), &mut || time(|| drift_in_hecs(&mut hecs, black_box(DELTA))), &mut || {
            time(|| schedule.run(&mut bevy))
        }],
    );

    assert_moved(ours.components("Transform"), FRAMES);
    assert_moved(transforms_in(&mut hecs), FRAMES);
    assert_moved(bevy.query::<&Placement>().iter(&bevy).map(|placement| placement.0).collect(), FRAMES);
    let [ours, hecs, bevy] = times.map(|time| time / OBJECTS as f64);
    vec![Row {
        what: "processor, against the best peer",
        target: Target::AtMost(1.1),
        measured: ours / hecs.min(bevy),
        unit: "x",
        detail: format!("{ours:.2} ns an object; hecs {hecs:.2}, bevy_ecs {bevy:.2}"),
    }]
}

fn drift_in_hecs(world: &mut hecs::World, delta: f32) {
    for (placement, velocity) in world.query_mut::<(&mut Placement, &Velocity)>() {
        placement.0.position += velocity.0 * delta;
    }
}

/// Bevy at its fastest: `for_each`, and no change ticks.
fn drift_in_bevy(delta: Res<Delta>, mut moving: Query<(&mut Placement, &Velocity)>) {
    let delta = delta.0;
    moving.iter_mut().for_each(|(mut placement, velocity)| {
        placement.bypass_change_detection().0.position += velocity.0 * delta;
    });
}

trait Script {
    fn update(&mut self, world: &mut hecs::World, me: hecs::Entity, delta: f32);
}

/// Fetches with a borrow check, as our behaviors do.
struct CheckedMover(Vec3);

impl Script for CheckedMover {
    fn update(&mut self, world: &mut hecs::World, me: hecs::Entity, delta: f32) {
        world.get::<&mut Placement>(me).unwrap().0.position += self.0 * delta;
    }
}

/// Fetches without one, which hecs allows to whoever has the world alone.
struct ExclusiveMover(Vec3);

impl Script for ExclusiveMover {
    fn update(&mut self, world: &mut hecs::World, me: hecs::Entity, delta: f32) {
        world.query_one_mut::<&mut Placement>(me).unwrap().0.position += self.0 * delta;
    }
}

struct Scripted {
    world: hecs::World,
    scripts: Vec<(hecs::Entity, Box<dyn Script>)>,
}

impl Scripted {
    fn new(script: fn() -> Box<dyn Script>) -> Self {
        let mut world = hecs::World::new();
        let scripts = (0..OBJECTS).map(|_| (world.spawn((Placement::default(),)), script())).collect();
        Self { world, scripts }
    }

    fn step(&mut self) {
        let delta = black_box(DELTA);
        for (entity, script) in black_box(&mut self.scripts) {
            script.update(&mut self.world, *entity, delta);
        }
    }
}

pub fn behavior() -> Vec<Row> {
    const FRAMES: u32 = 1000;
    let mut ours = Stage::new("motion", &format!("movers = {OBJECTS}, velocity = {VELOCITY}"));
    let mut checked = Scripted::new(|| Box::new(CheckedMover(VELOCITY)));
    let mut exclusive = Scripted::new(|| Box::new(ExclusiveMover(VELOCITY)));

    let times = race(FRAMES, [&mut || ours.step(), &mut || time(|| checked.step()), &mut || time(|| exclusive.step())]);

    assert_moved(ours.components("Transform"), FRAMES);
    assert_moved(transforms_in(&mut checked.world), FRAMES);
    assert_moved(transforms_in(&mut exclusive.world), FRAMES);
    let [ours, checked, exclusive] = times.map(|time| time / OBJECTS as f64);
    vec![Row {
        what: "behavior, against a trait object with hecs",
        target: Target::AtMost(1.0),
        measured: ours / checked.min(exclusive),
        unit: "x",
        detail: format!("{ours:.2} ns an object; `query_one_mut` {exclusive:.2}, `get` {checked:.2}"),
    }]
}

fn transforms_in(world: &mut hecs::World) -> Vec<Transform> {
    world.query_mut::<&Placement>().into_iter().map(|placement| placement.0).collect()
}

#[track_caller]
fn assert_moved(transforms: Vec<Transform>, frames: u32) {
    let expected = (0..frames).fold(Vec3::ZERO, |position, _| position + VELOCITY * DELTA);
    assert_eq!(transforms.iter().filter(|transform| transform.position == expected).count(), OBJECTS);
}
