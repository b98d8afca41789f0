//! Reading and changing another plugin's components, one object at a time.

use std::hint::black_box;

use bevy_ecs::prelude::{Commands, Entity, World};
use bevy_ecs::world::CommandQueue;
use flecs_ecs::core::EntityViewGet;
use kumiki::Field;

use crate::harness::Harness;
use crate::peers::{Defense, PeerTransform};
use crate::table::Row;
use crate::timing::{best_times, time};

const OBJECTS: usize = 100_000;

/// Has no factor in common with the number of objects, and is too long for any prefetcher to follow.
const STRIDE: usize = 61_803;

#[derive(Default, Field)]
struct Health {
    points: i32,
}

#[derive(Default, Field)]
struct Tally {
    armor: i64,
}

fn archer(way: &str, stride: usize) -> Harness {
    let spawner = format!("[[object]]\narcher.Spawner = {{ count = {OBJECTS}, way = {way:?}, stride = {stride} }}\n");
    Harness::with_plugins("archer", &["quarry"], &spawner)
}

fn parts() -> (PeerTransform, Defense) {
    (PeerTransform::default(), Defense(0, 1))
}

/// Spawns the objects, and lists them in the order of the visits.
fn scattered<T: Copy>(mut spawn: impl FnMut() -> T) -> Vec<T> {
    let all: Vec<T> = (0..OBJECTS).map(|_| spawn()).collect();
    (0..OBJECTS).map(|turn| all[turn * STRIDE % OBJECTS]).collect()
}

pub fn random_get() -> Vec<Row> {
    const FRAMES: u32 = 100;
    let (mut ours, mut by_query) = (archer("get", STRIDE), archer("GetFromQuery", STRIDE));
    let (mut hecs, mut bevy, flecs) = (hecs::World::new(), World::new(), flecs_ecs::core::World::new());
    let in_hecs = scattered(|| hecs.spawn(parts()));
    let in_bevy = scattered(|| bevy.spawn(parts()).id());
    let in_flecs = scattered(|| flecs.entity().set(parts().0).set(parts().1));
    let mut query = bevy.query::<&Defense>();
    let sum = |armor: &mut dyn FnMut() -> i32| time(|| assert_eq!(black_box(armor()), OBJECTS as i32));

    let [get, hecs_get, bevy_get, flecs_get, query_get, hecs_view, bevy_query] = best_times(
        FRAMES,
        [
            &mut || ours.step(),
            &mut || sum(&mut || in_hecs.iter().map(|&it| hecs.get::<&Defense>(it).unwrap().1).sum()),
            &mut || sum(&mut || in_bevy.iter().map(|&it| bevy.get::<Defense>(it).unwrap().1).sum()),
            &mut || sum(&mut || in_flecs.iter().map(|it| it.get::<&Defense>(|defense| defense.1)).sum()),
            &mut || by_query.step(),
            &mut || {
                let view = hecs.view::<&Defense>();
                sum(&mut || in_hecs.iter().map(|&it| view.get(it).unwrap().1).sum())
            },
            &mut || {
                let query = query.query(&bevy);
                sum(&mut || in_bevy.iter().map(|&it| query.get(it).unwrap().1).sum())
            },
        ],
    );

    for harness in [ours, by_query] {
        assert_eq!(harness.resource::<Tally>("archer.Tally").armor, OBJECTS as i64 * i64::from(FRAMES));
    }
    let gets = [("hecs", hecs_get), ("bevy_ecs", bevy_get), ("flecs", flecs_get)];
    let queries = [("hecs `View`", hecs_view), ("bevy_ecs `Query`", bevy_query)];
    vec![
        Row::against_best("random get", 1.0, OBJECTS, get, &gets),
        Row::against_best("random get through a query", 1.0, OBJECTS, query_get, &queries),
    ]
}

pub fn messages() -> Vec<Row> {
    const FRAMES: u32 = 200;
    let mut harnesses = ["message", "patch", "PatchOfPart"].map(|way| archer(way, 1));
    let (mut bevy, mut queue) = (World::new(), CommandQueue::default());
    let targets: Vec<Entity> = (0..OBJECTS).map(|_| bevy.spawn(parts()).id()).collect();
    let mut in_bevy = || {
        let (mut commands, points) = (Commands::new(&mut queue, &bevy), black_box(1));
        for &target in &targets {
            commands.queue(move |world: &mut World| {
                if let Some(mut defense) = world.get_mut::<Defense>(target) {
                    defense.0 -= points;
                }
            });
        }
        queue.apply(&mut bevy);
    };

    let [message, patch, part] = &mut harnesses;
    let [message, patch, part, command] = best_times(
        FRAMES,
        [&mut || message.step(), &mut || patch.step(), &mut || part.step(), &mut || time(&mut in_bevy)],
    );

    let left = -(FRAMES as i32);
    for harness in harnesses {
        assert_eq!(
            harness.components::<Health>("quarry.Health").iter().filter(|it| it.points == left).count(),
            OBJECTS
        );
    }
    assert_eq!(bevy.query::<&Defense>().iter(&bevy).filter(|it| it.0 == left).count(), OBJECTS);
    let row = |what: &'static str, ours: f64| Row::against_best(what, 1.0, OBJECTS, ours, &[("bevy_ecs", command)]);
    vec![
        row("message to another plugin", message),
        row("patch to another plugin", patch),
        row("patch through a view of some fields", part),
    ]
}
