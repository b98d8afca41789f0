//! What it costs to copy a game's state: saves, checkpoints, going back, and views that are not plain data.

use std::hint::black_box;
use std::time::Duration;

use kumiki::{Rectangle, Text, Transform};
use kumiki_host::{Checkpoint, ROLLBACK_FRAMES};

use super::physics;
use crate::harness::Harness;
use crate::table::{Row, Target};
use crate::timing::{FRAME_MILLISECONDS, best_times, time};

const OBJECTS: usize = 10_000;

fn moving(objects: usize) -> Harness {
    let mut harness = Harness::new("motion", &format!("drifters = {objects}, velocity = [1, 2, 3]"));
    harness.step_to(10);
    harness
}

fn positions(harness: &Harness) -> Vec<[f32; 3]> {
    harness.components::<Transform>("Transform").iter().map(|it| it.position.into()).collect()
}

pub fn save() -> Vec<Row> {
    let (mut played, mut loaded) = (moving(OBJECTS), moving(0));
    let (save, expected) = (played.game.simulation.snapshot().unwrap(), positions(&played));

    let [frame, load] =
        best_times(100, [&mut || played.step(), &mut || time(|| loaded.game.simulation.restore(&save).unwrap())]);

    assert!(expected.len() >= OBJECTS && positions(&loaded) == expected);
    let (size, detail) = (save.len() as f64, format!("{:.2} ms; a frame {:.1} µs", load / 1e6, frame / 1e3));
    vec![
        Row {
            what: "loading 10,000 moving objects, in frames",
            target: Target::AtMost(150.0),
            measured: load / frame,
            unit: "",
            detail,
        },
        Row {
            what: "that save's bytes for each object",
            target: Target::AtMost(90.0),
            measured: size / OBJECTS as f64,
            unit: "",
            detail: format!("{size} bytes"),
        },
    ]
}

pub fn checkpoint() -> Vec<Row> {
    let mut harness = moving(OBJECTS);
    let expected = positions(&harness);
    let (mut column, mut copy) = (vec![Transform::IDENTITY; OBJECTS], vec![Transform::IDENTITY; OBJECTS]);

    let [ours, theirs] = best_times(
        100,
        [&mut || go_on_and_back(&mut harness), &mut || {
            time(|| {
                black_box(&mut copy).copy_from_slice(&column);
                black_box(&mut column).copy_from_slice(&copy);
            })
        }],
    );

    assert_eq!(positions(&harness), expected);
    vec![Row::against_best(
        "a checkpoint and its restore, 10,000 moving",
        3.0,
        OBJECTS,
        ours,
        &[("copying the transforms", theirs)],
    )]
}

/// What sleeps is left alone, so it should cost a checkpoint little of what it costs a save.
pub fn sleeping() -> Vec<Row> {
    let mut heap = Harness::with_objects("physics", &physics::scene());
    heap.step_to(2000);
    let mut sleepers = Harness::new("routines", &format!("sleeping = {OBJECTS}, frames = 1000"));
    sleepers.step_to(3);
    [("a checkpoint and its restore, 1,000 sleeping bodies", heap), ("the same, 10,000 sleeping coroutines", sleepers)]
        .map(|(what, mut harness)| {
            let expected = harness.game.simulation.snapshot().unwrap();
            let [ours] = best_times(20, [&mut || go_on_and_back(&mut harness)]);
            let simulation = &mut harness.game.simulation;
            assert!(simulation.snapshot().unwrap() == expected);
            let [whole] =
                best_times(8, [&mut || time(|| simulation.snapshot().and_then(|it| simulation.restore(&it)).unwrap())]);
            let detail = format!("{:.0} µs; a save and a load {:.0}", ours / 1e3, whole / 1e3);
            Row { what, target: Target::AtMost(0.1), measured: ours / whole, unit: "x", detail }
        })
        .into()
}

/// Times a checkpoint before a frame, and its restore after it.
fn go_on_and_back(harness: &mut Harness) -> Duration {
    let mut checkpoint = None;
    // This frame is undone below, and gives the checkpoint something to copy.
    let start = Checkpoint::take(&mut harness.game.simulation).unwrap();
    harness.step();
    let taking = time(|| checkpoint = Checkpoint::take(&mut harness.game.simulation).ok());
    harness.step();
    let restoring = time(|| checkpoint.as_ref().unwrap().restore(&mut harness.game.simulation).unwrap());
    start.restore(&mut harness.game.simulation).unwrap();
    taking + restoring
}

/// Each frame goes back 8 frames and runs them again, with a checkpoint before each. The counts are extrapolated.
pub fn rollback() -> Vec<Row> {
    let mut bodies = Harness::with_objects("physics", &physics::scene());
    bodies.step_to(60);
    let fitting = |(what, count, mut harness): (&'static str, usize, Harness)| {
        let start = Checkpoint::take(&mut harness.game.simulation).unwrap();
        (0..=ROLLBACK_FRAMES).for_each(|_| harness.game.step());
        let expected = positions(&harness);
        let mut go_back = || {
            start.restore(&mut harness.game.simulation).unwrap();
            for _ in 0..=ROLLBACK_FRAMES {
                black_box(Checkpoint::take(&mut harness.game.simulation).unwrap());
                harness.game.step();
            }
        };
        let [best] = best_times(20, [&mut || time(&mut go_back)]);
        assert_eq!(positions(&harness), expected);
        let (measured, detail) =
            (count as f64 * FRAME_MILLISECONDS * 1e6 / best, format!("{count} take {:.1} ms", best / 1e6));
        Row { what, target: Target::AtLeast(100.0), measured, unit: "", detail }
    };
    [
        ("moving objects that go back 8 frames in a frame", OBJECTS, moving(OBJECTS)),
        ("awake bodies that do", 1000, bodies),
    ]
    .map(fitting)
    .into()
}

pub fn text_view() -> Vec<Row> {
    const FRAMES: u32 = 100;
    const WRITES: usize = 1000;
    let [mut text, mut rectangle] =
        [("Text = { text = 'Score: 100', size = 1 }", true), ("Rectangle.size = [1, 1]", false)].map(
            |(it, is_text)| {
                Harness::with_objects("motion", &format!("[[object]]\n{it}\nmotion.Writer.writes_text = {is_text}\n"))
            },
        );

    let [ours, theirs] = best_times(FRAMES, [&mut || text.step(), &mut || rectangle.step()]);

    let (label, size) =
        (text.components::<Text>("Text").remove(0), rectangle.components::<Rectangle>("Rectangle")[0].size.x);
    assert!(size >= FRAMES as f32 * 250.0 && (&label.text[..], label.size) == ("Score: 100", size));
    vec![Row::against_best("writing a field of `Text`", 10.0, WRITES, ours, &[("of `Rectangle`", theirs)])]
}
