//! What a million objects cost just by being there.

use std::time::Duration;

use kumiki::Transform;

use crate::counting::{bytes_held, count_this_thread};
use crate::harness::Harness;
use crate::peers::{PeerTransform, VELOCITY, Velocity, assert_moved};
use crate::table::{Row, Target};
use crate::timing::best_times;

const OBJECTS: usize = 1_000_000;

/// Some of the engine's work comes once a second, so the mean of whole seconds counts.
fn mean_frame(harness: &mut Harness) -> Duration {
    (0..60).map(|_| harness.step()).sum::<Duration>() / 60
}

pub fn idle() -> Vec<Row> {
    const SECONDS: u32 = 12;
    // One behavior has work to do, so the engine cannot leave out the updates as a whole.
    let harness = |crowd: &str| Harness::new("motion", &format!("movers = 1, velocity = {VELOCITY}, {crowd}"));
    let mut harnesses =
        [harness("idlers = 0"), harness(&format!("idlers = {OBJECTS}")), harness(&format!("drifters = {OBJECTS}"))];

    let [empty, idle, moving] = &mut harnesses;
    let [empty, idle, moving] =
        best_times(SECONDS, [&mut || mean_frame(empty), &mut || mean_frame(idle), &mut || mean_frame(moving)]);

    assert_eq!(harnesses[1].count("Mesh") + harnesses[1].count("motion.Idler"), OBJECTS);
    assert_moved(
        harnesses[2].components::<Transform>("Transform").iter().map(|it| it.position),
        OBJECTS + 1,
        SECONDS * 60,
    );
    vec![Row {
        what: "1,000,000 idle objects, of the cost of moving them",
        target: Target::Under(1.0),
        measured: 100.0 * (idle - empty) / (moving - empty),
        unit: "%",
        detail: format!(
            "a frame takes {:.2} µs; without them {:.2}, moving them {:.0}",
            idle / 1e3,
            empty / 1e3,
            moving / 1e3
        ),
    }]
}

pub fn memory() -> Vec<Row> {
    /// The heap bytes per object that the result of `make` holds.
    fn heap_per_object<T>(make: impl FnOnce() -> T) -> (f64, T) {
        count_this_thread(true);
        let (before, made) = (bytes_held(), make());
        count_this_thread(false);
        ((bytes_held() - before) as f64 / OBJECTS as f64, made)
    }
    let (at_once, mut harness) = heap_per_object(|| Harness::new("motion", &format!("drifters = {OBJECTS}")));
    // By then the engine has freed the memory in which the spawns were queued.
    let ours = at_once + heap_per_object(|| harness.step_to(600)).0;
    let (peer, mut bevy) = heap_per_object(|| {
        let mut world = bevy_ecs::world::World::new();
        world.spawn_batch((0..OBJECTS).map(|_| (PeerTransform::default(), Velocity::default()))).for_each(drop);
        world
    });
    assert_eq!([harness.count("motion.Velocity"), bevy.query::<&Velocity>().iter(&bevy).len()], [OBJECTS; 2]);
    vec![Row {
        what: "memory at 1,000,000 objects",
        target: Target::AtMost(1.5),
        measured: ours / peer,
        unit: "x",
        detail: format!("{ours:.0} bytes each ({at_once:.0} just after spawning them all at once); bevy_ecs {peer:.0}"),
    }]
}
