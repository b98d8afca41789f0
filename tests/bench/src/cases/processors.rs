//! Loops over all objects, beside the peers' queries.

use std::hint::black_box;

use bevy_ecs::prelude::{DetectChangesMut, Query, Res, Resource, Schedule};
use flecs_ecs::core::{Builder, ComponentId, QueryAPI, QueryBuilderImpl};
use kumiki::glam::Vec3;
use kumiki::{Field, Transform};

use crate::harness::Harness;
use crate::peers::{
    DELTA, PeerTransform, Position, TagA, TagB, TagC, TagD, TagE, TagF, VELOCITY, Velocity, assert_moved,
};
use crate::table::{Row, Target};
use crate::timing::{best_times, time};

#[derive(Resource)]
struct Delta(f32);

/// Races `$ours` against each peer's query over `$objects` that have a `$moved` and a `Velocity`, spread over
/// `$archetypes`. `$position` is the path from a `$moved` to its `Vec3`. Returns our time, and the peers'.
macro_rules! time_queries {
    ($ours:expr, $objects:expr, $archetypes:expr, $frames:expr, $moved:ident $(.$position:tt)+) => {{
        /// Bevy at its fastest: `for_each`, and no change ticks.
        fn drift(delta: Res<Delta>, mut moving: Query<(&mut $moved, &Velocity)>) {
            let delta = delta.0;
            moving.iter_mut().for_each(|(mut moved, velocity)| {
                moved.bypass_change_detection()$(.$position)+ += velocity.0 * delta;
            });
        }
        let (mut hecs, mut bevy, flecs) = (hecs::World::new(), bevy_ecs::world::World::new(), flecs_ecs::core::World::new());
        let archetypes: usize = $archetypes;
        for index in 0..$objects {
            let parts = ($moved::default(), Velocity(VELOCITY));
            let (in_hecs, mut in_bevy) = (hecs.spawn(parts), bevy.spawn(parts));
            let in_flecs = flecs.entity().set(parts.0).set(parts.1);
            let mut bits = (0..).map(|bit| (index % archetypes) >> bit & 1 == 1);
            macro_rules! tag {
                ($tag:ident) => {
                    if bits.next() == Some(true) {
                        hecs.insert_one(in_hecs, $tag()).unwrap();
                        in_bevy.insert($tag());
                        in_flecs.add($tag::id());
                    }
                };
            }
            tag!(TagA);
            tag!(TagB);
            tag!(TagC);
            tag!(TagD);
            tag!(TagE);
            tag!(TagF);
        }
        let mut schedule = Schedule::default();
        bevy.insert_resource(Delta(DELTA));
        schedule.add_systems(drift);
        let query = flecs.query::<(&mut $moved, &Velocity)>().set_cached().build();

        let mut in_hecs = || {
            let delta = black_box(DELTA);
            for (moved, velocity) in hecs.query_mut::<(&mut $moved, &Velocity)>() {
                moved$(.$position)+ += velocity.0 * delta;
            }
        };
        let in_flecs = || {
            let delta = black_box(DELTA);
            query.each(move |(moved, velocity)| moved$(.$position)+ += velocity.0 * delta);
        };
        let [ours, hecs_time, bevy_time, flecs_time] = best_times(
            $frames,
            [&mut || $ours.step(), &mut || time(&mut in_hecs), &mut || time(|| schedule.run(&mut bevy)), &mut || time(in_flecs)],
        );

        let mut from_flecs = Vec::new();
        query.each(|(moved, _)| from_flecs.push(moved$(.$position)+));
        assert_moved(from_flecs, $objects, $frames);
        assert_moved(hecs.query_mut::<&$moved>().into_iter().map(|moved| moved$(.$position)+), $objects, $frames);
        assert_moved(bevy.query::<&$moved>().iter(&bevy).map(|moved| moved$(.$position)+), $objects, $frames);
        (ours, [("hecs", hecs_time), ("bevy_ecs", bevy_time), ("flecs", flecs_time)])
    }};
}

pub fn processor() -> Vec<Row> {
    let measure = |what: &'static str, objects: usize, archetypes: usize, frames: u32, worlds: u32| {
        let spawner = format!("drifters = {objects}, archetypes = {archetypes}, velocity = {VELOCITY}");
        let mut best = (f64::INFINITY, [("", f64::INFINITY); 3]);
        // Where its pages happen to lie in the cache changes a world's speed by a tenth or more, so each gets several.
        for _ in 0..worlds {
            let mut ours = Harness::new("motion", &spawner);
            let (time, peers) = time_queries!(ours, objects, archetypes, frames, PeerTransform.0.position);
            assert_moved(ours.components::<Transform>("Transform").iter().map(|it| it.position), objects, frames);
            best = (best.0.min(time), std::array::from_fn(|peer| (peers[peer].0, peers[peer].1.min(best.1[peer].1))));
        }
        Row::against_best(what, 1.05, objects, best.0, &best.1)
    };
    vec![
        measure("processor, 10,000 objects", 10_000, 1, 1000, 12),
        measure("processor, 100,000 objects", 100_000, 1, 400, 4),
        measure("processor, 1,000,000 objects", 1_000_000, 1, 100, 1),
        measure("processor, 100,000 in 64 archetypes", 100_000, 64, 400, 4),
    ]
}

pub fn slices() -> Vec<Row> {
    #[derive(Default, Field)]
    struct Ours {
        at: Vec3,
    }
    const OBJECTS: usize = 100_000;
    const FRAMES: u32 = 4000;
    let mut ours = Harness::new("swarm", &format!("drifters = {OBJECTS}, velocity = {VELOCITY}"));
    let (ours_time, peers) = time_queries!(ours, OBJECTS, 1, FRAMES, Position.0);
    assert_moved(ours.components::<Ours>("swarm.Position").iter().map(|it| it.at), OBJECTS, FRAMES);

    // With no engine at all, which shows what the machine's caches allow.
    let (mut positions, velocities) = (vec![0.0; 3 * OBJECTS], VELOCITY.to_array().repeat(OBJECTS));
    let mut drift = || {
        let delta = black_box(DELTA);
        positions.iter_mut().zip(&velocities).for_each(|(position, velocity)| *position += velocity * delta);
    };
    let [bare] = best_times(FRAMES, [&mut || time(&mut drift)]);
    assert_moved(positions.chunks(3).map(Vec3::from_slice), OBJECTS, FRAMES);

    let mut row = Row::against_best("processor over slices, against a plain query", 0.5, OBJECTS, ours_time, &peers);
    row.detail += &format!("; two `Vec<f32>` {:.2}", bare / OBJECTS as f64);
    vec![row]
}

pub fn parallel() -> Vec<Row> {
    #[derive(Debug, Default, PartialEq, Field)]
    struct Pendulum {
        angle: f32,
    }
    const OBJECTS: usize = 100_000;
    let [mut serial, mut parallel] = [(); 2].map(|()| Harness::new("swarm", &format!("pendulums = {OBJECTS}")));
    parallel.game.simulation.set_parallel(true);

    let times = best_times(120, [&mut || serial.step(), &mut || parallel.step()]);

    let [serial, parallel] = [serial, parallel].map(|harness| harness.components::<Pendulum>("swarm.Pendulum"));
    assert!(serial == parallel && serial.iter().filter(|it| it.angle < 0.0).count() == OBJECTS);
    let [serial, parallel] = times.map(|time| time / OBJECTS as f64);
    vec![Row {
        what: "parallel loop, speed on two threads against one",
        target: Target::AtLeast(1.8),
        measured: serial / parallel,
        unit: "x",
        detail: format!("{parallel:.1} ns each; on one thread {serial:.1}"),
    }]
}
