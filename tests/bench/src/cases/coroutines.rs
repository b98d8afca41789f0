//! What coroutines cost while they sleep, at a reload, and as they grow old.

use kumiki::Field;

use crate::stage::{Stage, built, library_name};
use crate::table::{Row, Target};
use crate::timing::{FRAME_MILLISECONDS, race, time};

#[derive(Default, Field)]
struct Progress {
    steps: u32,
    is_done: bool,
}

pub fn sleeping() -> Vec<Row> {
    const COROUTINES: usize = 100_000;
    const FRAMES: u32 = 400;
    let stage = |kind: &str, count| Stage::new("routines", &format!("{kind} = {count}, frames = {}", FRAMES + 1));
    let (mut empty, mut sleeping, mut waking) =
        (stage("sleeping", 0), stage("sleeping", COROUTINES), stage("waking", COROUTINES));

    let [empty_time, sleeping_time, waking_time] =
        race(FRAMES, [&mut || empty.step(), &mut || sleeping.step(), &mut || waking.step()]);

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
    let mut stage = Stage::new("routines", &format!("{kind} = {COROUTINES}, steps = {STEPS}, frames = {LAST_FRAME}"));
    stage.step_to(STEPS);
    let library = built(&library_name("routines"));

    let [time] = race(30, [&mut || stage.reload(&library)]);

    assert_finish_at(&mut stage, LAST_FRAME, COROUTINES, STEPS);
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
    let stage = || Stage::new("routines", &format!("patrolling = {COROUTINES}"));
    let aged = |frames| {
        let mut stage = stage();
        stage.step_to(frames);
        let save = stage.game.simulation.snapshot().unwrap();
        (stage, save, frames)
    };
    let (mut young, mut old) = (aged(MINUTE), aged(600 * MINUTE));
    let load = |(stage, save, _): &mut (Stage, Vec<u8>, u32)| time(|| stage.game.simulation.restore(save).unwrap());
    let [young_load, old_load] = race(200, [&mut || load(&mut young), &mut || load(&mut old)]);
    let play = |frames| {
        let mut stage = stage();
        time(|| stage.step_to(frames))
    };
    let [short, long] = race(5, [&mut || play(10 * MINUTE), &mut || play(100 * MINUTE)]);

    for (stage, _, frames) in [&mut young, &mut old] {
        let before: Vec<Progress> = stage.components("routines.Progress");
        stage.step();
        let after: Vec<Progress> = stage.components("routines.Progress");
        assert!(
            before.iter().zip(&after).all(|(before, after)| before.steps >= *frames && after.steps == before.steps + 1)
        );
        assert_eq!((after.len(), stage.game.simulation.problems.all()), (COROUTINES, &[][..]));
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
fn assert_finish_at(stage: &mut Stage, frame: u32, count: usize, steps: u32) {
    stage.step_to(frame - 1);
    assert_eq!(stage.game.simulation.coroutine_count(), count);
    stage.step();
    let all: Vec<Progress> = stage.components("routines.Progress");
    assert_eq!(all.iter().filter(|progress| progress.is_done && progress.steps == steps).count(), count);
}
