//! What coroutines cost while they sleep, at a reload, and as they grow old.

use kumiki::Field;

use crate::harness::{Harness, artifact, library_name};
use crate::table::{Row, Target};
use crate::timing::{FRAME_MILLISECONDS, best_times, time};

#[derive(Default, Field)]
struct Progress {
    steps: u32,
    is_done: bool,
}

pub fn sleeping() -> Vec<Row> {
    const COROUTINES: usize = 100_000;
    const FRAMES: u32 = 400;
    let harness = |kind: &str, count| Harness::new("routines", &format!("{kind} = {count}, frames = {}", FRAMES + 1));
    let (mut empty, mut sleeping, mut waking) =
        (harness("sleeping", 0), harness("sleeping", COROUTINES), harness("waking", COROUTINES));

    let [empty_time, sleeping_time, waking_time] =
        best_times(FRAMES, [&mut || empty.step(), &mut || sleeping.step(), &mut || waking.step()]);

    assert_finish_at(&mut sleeping, FRAMES + 1, COROUTINES, 0);
    assert_finish_at(&mut waking, FRAMES + 1, COROUTINES, 0);
    vec![Row {
        what: "sleeping coroutines, against waking ones",
        target: Target::Under(2.0),
        measured: 100.0 * (sleeping_time - empty_time).max(0.0) / (waking_time - empty_time),
        unit: "%",
        detail: format!(
            "a frame takes {sleeping_time} ns, and {empty_time} with none; a wake takes {:.1}",
            waking_time / COROUTINES as f64
        ),
    }]
}

pub fn catching_up() -> Vec<Row> {
    vec![
        catch_up("catching up 100 waits", "walking"),
        catch_up("catching up 50 waits and 50 differing reads", "counting"),
    ]
}

fn catch_up(what: &'static str, kind: &str) -> Row {
    const COROUTINES: usize = 10_000;
    const STEPS: u32 = 100;
    // Later than the reloads can last.
    const LAST_FRAME: u32 = 1_000_000;
    let mut harness =
        Harness::new("routines", &format!("{kind} = {COROUTINES}, steps = {STEPS}, frames = {LAST_FRAME}"));
    harness.step_to(STEPS);
    let library = artifact(&library_name("routines"));

    let [time] = best_times(30, [&mut || harness.reload(&library)]);

    assert_finish_at(&mut harness, LAST_FRAME, COROUTINES, STEPS);
    Row {
        what,
        target: Target::Under(FRAME_MILLISECONDS),
        measured: time / 1e6,
        unit: " ms",
        detail: "the longest frame of a reload with 10,000 coroutines".to_owned(),
    }
}

pub fn age() -> Vec<Row> {
    const COROUTINES: usize = 20;
    const MINUTE: u32 = 3600;
    let harness = || Harness::new("routines", &format!("patrolling = {COROUTINES}"));
    let aged = |frames| {
        let mut harness = harness();
        harness.step_to(frames);
        let save = harness.game.simulation.snapshot().unwrap();
        (harness, save, frames)
    };
    let (mut young, mut old) = (aged(MINUTE), aged(600 * MINUTE));
    let load =
        |(harness, save, _): &mut (Harness, Vec<u8>, u32)| time(|| harness.game.simulation.restore(save).unwrap());
    let [young_load, old_load] = best_times(200, [&mut || load(&mut young), &mut || load(&mut old)]);
    let play = |frames| {
        let mut harness = harness();
        time(|| harness.step_to(frames))
    };
    let [short, long] = best_times(5, [&mut || play(10 * MINUTE), &mut || play(100 * MINUTE)]);

    for (harness, _, frames) in [&mut young, &mut old] {
        let before: Vec<Progress> = harness.components("routines.Progress");
        harness.step();
        let after: Vec<Progress> = harness.components("routines.Progress");
        assert!(
            before.iter().zip(&after).all(|(before, after)| before.steps >= *frames && after.steps == before.steps + 1)
        );
        assert_eq!((after.len(), harness.game.simulation.problems.all()), (COROUTINES, &[][..]));
    }
    let row = |what, limit, (measured, base): (f64, f64), unit: &str| Row {
        what,
        target: Target::AtMost(limit),
        measured: measured / base,
        unit: "x",
        detail: format!("{measured:.0} against {base:.0} {unit}"),
    };
    vec![
        row(
            "a save of patrols after ten hours, against one minute",
            2.0,
            (old.1.len() as f64, young.1.len() as f64),
            "bytes",
        ),
        row("loading it", 2.0, (old_load / 1e3, young_load / 1e3), "µs"),
        row("100 minutes of their journals, against 10", 12.0, (long / 1e6, short / 1e6), "ms"),
    ]
}

/// A coroutine that had missed a wake, or had begun again, would not finish in exactly this frame.
#[track_caller]
fn assert_finish_at(harness: &mut Harness, frame: u32, count: usize, steps: u32) {
    harness.step_to(frame - 1);
    assert_eq!(harness.game.simulation.coroutine_count(), count);
    harness.step();
    let all: Vec<Progress> = harness.components("routines.Progress");
    assert_eq!(all.iter().filter(|progress| progress.is_done && progress.steps == steps).count(), count);
}
