//! Keys, as callbacks see them.

use crate::support::{ACTOR, ScriptedGame, object};

/// The keys that are pressed, held and released in the next frame.
fn next_frame(run: &mut ScriptedGame) -> Vec<String> {
    run.perform("ask pressed; ask held; ask released").answers().into_iter().map(String::from).collect()
}

#[test]
fn a_press_and_a_release_are_each_seen_in_exactly_one_frame() {
    let mut run = ScriptedGame::new(&[]);
    run.ok("press Space");
    assert_eq!(next_frame(&mut run), ["Space", "Space", ""]);
    assert_eq!(next_frame(&mut run), ["", "Space", ""]);
    run.ok("release Space");
    assert_eq!(next_frame(&mut run), ["", "", "Space"]);
    assert_eq!(next_frame(&mut run), ["", "", ""]);
}

/// How many of the next frames see `key` pressed, and how many see it released.
fn count_edges(run: &mut ScriptedGame, key: &str) -> (usize, usize) {
    let frames: Vec<_> = (0..6).map(|_| next_frame(run)).collect();
    let count = |edge: usize| frames.iter().filter(|frame| frame[edge] == key).count();
    (count(0), count(2))
}

#[test]
fn a_press_and_release_between_two_frames_are_both_seen() {
    let mut run = ScriptedGame::new(&[]);
    run.ok("press W");
    run.ok("release W");
    assert_eq!(count_edges(&mut run, "W"), (1, 1));
    assert_eq!(run.ask("held"), "");
}

#[test]
fn a_release_and_press_between_two_frames_are_both_seen() {
    let mut run = ScriptedGame::new(&[]);
    run.tap("W");
    run.ok("press W");
    assert_eq!(count_edges(&mut run, "W"), (1, 1));
    assert_eq!(run.ask("held"), "W");
}

#[test]
fn two_presses_between_two_frames_are_seen_as_two() {
    let mut run = ScriptedGame::new(&[]);
    for line in ["press W", "release W", "press W", "release W"] {
        run.ok(line);
    }
    assert_eq!(count_edges(&mut run, "W"), (2, 2));
}

#[test]
fn a_key_that_is_down_cannot_be_pressed_nor_one_that_is_up_released() {
    let mut run = ScriptedGame::new(&[]);
    run.ok("press W");
    run.frame();
    run.ok("press W");
    run.ok("release S");
    assert_eq!(next_frame(&mut run), ["", "W", ""]);
}

#[test]
fn every_callback_of_a_frame_sees_the_same_input() {
    let mut run = ScriptedGame::new(&[object("a", &[ACTOR])]);
    run.set("a", "alpha.Actor.on_late_update", "ask pressed");
    run.ok("press a");
    run.ok("press ENTER");
    assert_eq!(run.perform("ask pressed; errand a alpha ask pressed").answers(), ["A Enter"; 3]);
}

#[test]
fn an_axis_follows_its_two_keys() {
    let mut run = ScriptedGame::new(&[]);
    for (line, axis) in [("press A", "-1"), ("press D", "0"), ("release A", "1"), ("release D", "0")] {
        run.ok(line);
        assert_eq!(run.ask("axis"), axis, "after {line}");
    }
}
