//! Keys, as callbacks see them.

use crate::support::stage::{ACTOR, Stage, object};

/// The keys that are pressed, held and released in the next frame.
fn next_frame(stage: &mut Stage) -> Vec<String> {
    stage.perform("ask pressed; ask held; ask released").answers().into_iter().map(String::from).collect()
}

#[test]
fn a_press_and_a_release_are_each_seen_in_exactly_one_frame() {
    let mut stage = Stage::new(&[]);
    stage.ok("press Space");
    assert_eq!(next_frame(&mut stage), ["Space", "Space", ""]);
    assert_eq!(next_frame(&mut stage), ["", "Space", ""]);
    stage.ok("release Space");
    assert_eq!(next_frame(&mut stage), ["", "", "Space"]);
    assert_eq!(next_frame(&mut stage), ["", "", ""]);
}

/// How many of the next frames see `key` pressed, and how many see it released.
fn count_edges(stage: &mut Stage, key: &str) -> (usize, usize) {
    let frames: Vec<_> = (0..6).map(|_| next_frame(stage)).collect();
    let count = |edge: usize| frames.iter().filter(|frame| frame[edge] == key).count();
    (count(0), count(2))
}

#[test]
fn a_press_and_release_between_two_frames_are_both_seen() {
    let mut stage = Stage::new(&[]);
    stage.ok("press W");
    stage.ok("release W");
    assert_eq!(count_edges(&mut stage, "W"), (1, 1));
    assert_eq!(stage.ask("held"), "");
}

#[test]
fn a_release_and_press_between_two_frames_are_both_seen() {
    let mut stage = Stage::new(&[]);
    stage.tap("W");
    stage.ok("press W");
    assert_eq!(count_edges(&mut stage, "W"), (1, 1));
    assert_eq!(stage.ask("held"), "W");
}

#[test]
fn two_presses_between_two_frames_are_seen_as_two() {
    let mut stage = Stage::new(&[]);
    for line in ["press W", "release W", "press W", "release W"] {
        stage.ok(line);
    }
    assert_eq!(count_edges(&mut stage, "W"), (2, 2));
}

#[test]
fn a_key_that_is_down_cannot_be_pressed_nor_one_that_is_up_released() {
    let mut stage = Stage::new(&[]);
    stage.ok("press W");
    stage.frame();
    stage.ok("press W");
    stage.ok("release S");
    assert_eq!(next_frame(&mut stage), ["", "W", ""]);
}

#[test]
fn every_callback_of_a_frame_sees_the_same_input() {
    let mut stage = Stage::new(&[object("a", &[ACTOR])]);
    stage.set("a", "alpha.Actor.on_late_update", "ask pressed");
    stage.ok("press a");
    stage.ok("press ENTER");
    assert_eq!(stage.perform("ask pressed; errand a alpha ask pressed").answers(), ["A Enter"; 3]);
}

#[test]
fn an_axis_follows_its_two_keys() {
    let mut stage = Stage::new(&[]);
    for (line, axis) in [("press A", "-1"), ("press D", "0"), ("release A", "1"), ("release D", "0")] {
        stage.ok(line);
        assert_eq!(stage.ask("axis"), axis, "after {line}");
    }
}
