//! When coroutines run, and what they can do then.

use crate::support::{CoroutineGame, NOTHING, coroutine_count};

#[test]
fn a_coroutine_runs_to_its_first_wait_as_soon_as_the_callback_that_started_it_returns() {
    let mut run = CoroutineGame::new();
    run.set("ann", "game.Actor.cue", "say next-callback");
    let log = run.direct("start bob tick one 2; start ann tick two 2; say returning");
    assert_eq!(log, ["1 returning", "1 one", "1 two", "1 next-callback"]);
}

#[test]
fn a_coroutine_is_resumed_once_a_frame_from_the_next_frame_on_whoever_started_it() {
    let mut run = CoroutineGame::new();
    run.set("-", "game.Cues.late_processor", "start ann tick processor 3");
    run.set("-", "game.Cues.handler", "start ann tick handler 3");
    run.set("director", "game.Actor.late_cue", "start ann tick late 3");
    let log = run.play("start ann tick update 3; ping bob 0", 5);
    let expected =
        (1..=3).flat_map(|frame| ["update", "processor", "late", "handler"].map(|by| format!("{frame} {by}")));
    assert_eq!(log, expected.collect::<Vec<_>>());
}

#[test]
fn a_coroutine_started_by_another_runs_once_that_one_waits() {
    let log = CoroutineGame::new().play("start ann parent; start ann tick sibling 2", 1);
    assert_eq!(log, ["1 parent", "1 child", "1 sibling", "2 parent", "2 sibling", "2 child"]);
}

#[test]
fn coroutines_are_resumed_in_the_order_started_whatever_their_objects_layers_and_waits() {
    let mut run = CoroutineGame::new();
    run.direct("start bob wait message; start director hold a 3; start ann wait seconds=0.05");
    run.direct("start director hold b 2");
    assert_eq!(run.direct("start ann tick c 2; ping bob 9"), ["3 c"]);
    assert_eq!(run.run(1), ["4 ping 9", "4 a", "dropped a", "4 over", "4 b", "dropped b", "4 c"]);
}

#[test]
fn a_coroutine_that_ends_does_not_reorder_the_rest() {
    let mut run = CoroutineGame::new();
    run.play("start ann tick a 2; start ann tick b 9; start ann tick c 9; start ann tick d 9; start ann tick e 9", 1);
    run.direct("stop 2");
    run.direct("start ann tick f 9; start ann tick g 9");
    assert_eq!(run.run(1), ["5 b", "5 d", "5 e", "5 f", "5 g"]);
}

#[test]
fn coroutines_run_between_update_and_late_processors_and_effects_after_the_commit() {
    let mut run = CoroutineGame::new();
    run.direct("start director tick coroutine 2");
    run.set("bob", "game.Actor.cue", "say update");
    run.set("-", "game.Cues.late_processor", "say late-processor");
    run.set("director", "game.Actor.late_cue", "say late-update");
    run.set("-", "game.Cues.handler", "say commit");
    let log = run.direct("play; ping ann 0");
    assert_eq!(log, ["2 update", "2 coroutine", "2 late-processor", "2 late-update", "2 commit", "effect"]);
}

#[test]
fn a_coroutine_reads_and_changes_its_behavior_and_spawns_sends_and_patches() {
    let mut run = CoroutineGame::new();
    run.set("ann", "game.Actor.count", 21);
    run.set("ann", "game.Actor.cue", "start ann work");
    assert_eq!(run.run(1), NOTHING);
    run.expect("ann", "game.Actor.count", 42);
    run.expect("made", "game.Actor.count", 0);
    assert_eq!(run.run(2), ["3 ping 7"]);
    run.expect("made", "game.Actor.count", 21);
    run.assert_no_problems();
}

#[test]
fn a_restart_costs_no_frame_drops_the_locals_and_keeps_the_handle_and_the_place_in_the_order() {
    let mut run = CoroutineGame::new();
    assert_eq!(run.play("start ann laps 2; start ann wait join=0; start ann hold later 2", 1), ["1 lap 2"]);
    assert_eq!(run.run(1), ["dropped 2", "3 lap 1", "3 later", "dropped later"]);
    assert_eq!(run.direct("running 0"), ["4 running true"]);
    assert_eq!(run.run(2), ["dropped 1", "5 lap 0", "dropped 0", "6 finished true"]);
    assert_eq!(coroutine_count(&mut run), 0);
}
