//! What frames allocate once the game has settled.

use kumiki::Field;

use crate::counting;
use crate::harness::Harness;
use crate::table::{Row, Target};

/// Enough for several blocks of effects, so that both threads take part.
const WORKERS: u64 = 3000;
const WARM_UP_FRAMES: u32 = 120;
const FRAMES: u32 = 600;

#[derive(Default, Field)]
struct Tally {
    allocations: u64,
    updates: u64,
    rows: u64,
    messages: u64,
    broadcasts: u64,
    patches: u64,
    wakes: u64,
}

pub fn steady_frames() -> Vec<Row> {
    let mut harness = Harness::new("steady", &format!("workers = {WORKERS}, warm_up_frames = {WARM_UP_FRAMES}"));
    harness.game.simulation.set_parallel(true);
    rayon::broadcast(|_| counting::count_this_thread(true));
    harness.step_to(WARM_UP_FRAMES);

    let before = counting::allocations();
    harness.step_to(WARM_UP_FRAMES + FRAMES);
    let in_engine = counting::allocations() - before;

    rayon::broadcast(|_| counting::count_this_thread(false));
    assert!(before > 0, "nothing is being counted");
    let Tally { allocations, updates, rows, messages, broadcasts, patches, wakes } = harness.resource("steady.Tally");
    assert_eq!([updates, rows, messages, broadcasts, patches, wakes], [WORKERS * u64::from(FRAMES); 6]);
    assert_eq!(harness.game.simulation.effect_count() as u64, WORKERS);
    vec![Row {
        what: "allocations in 600 steady frames",
        target: Target::AtMost(0.0),
        measured: (in_engine + allocations) as f64,
        unit: "",
        detail: format!("{in_engine} in the engine, {allocations} in the plugin"),
    }]
}
