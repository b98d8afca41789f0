//! What a coroutine can wait for. Unless a test says otherwise, the wait begins in frame 1.

use serde_json::json;

use crate::support::{CoroutineGame, NOTHING, assert_mentions};

#[test]
fn awaiting_an_async_fn_costs_no_frame_and_gives_its_result() {
    assert_eq!(CoroutineGame::new().play("start ann nest", 5), ["1 2", "3 210"]);
}

#[test]
fn a_coroutine_waits_for_the_next_frame_or_for_a_number_of_frames() {
    assert_eq!(CoroutineGame::new().play("start ann wait next frames=5 frames=1", 20), ["2 over", "7 over", "8 over"]);
}

#[test]
fn seconds_end_in_the_first_frame_by_which_they_have_passed() {
    let log = CoroutineGame::new().play("start ann wait seconds=1 seconds=0.1 seconds=0.11 seconds=100", 7000);
    assert_eq!(log, ["61 over", "67 over", "74 over", "6074 over"]);
}

#[test]
fn a_wait_for_no_time_or_for_what_is_so_already_takes_one_frame() {
    let waits = "frames=0 seconds=0 seconds=-1 seconds=NaN unscaled=0 count=0 gone=nobody";
    let log = CoroutineGame::new().play(&format!("start ann wait {waits}"), 20);
    assert_eq!(log, (2..=8).map(|frame| format!("{frame} over")).collect::<Vec<_>>());
}

#[test]
fn a_wait_for_infinite_seconds_never_ends() {
    let mut run = CoroutineGame::new();
    assert_eq!(run.play("start ann wait seconds=inf; start ann wait unscaled=inf", 100), NOTHING);
    run.assert_no_problems();
}

#[test]
fn the_time_scale_of_its_layer_changes_seconds_but_not_unscaled_seconds_or_frames() {
    for (wait, end) in [("seconds=0.5", 122), ("unscaled=0.5", 32), ("frames=30", 32)] {
        let mut run = CoroutineGame::new();
        run.direct("scale back 0.25; scale front 3");
        assert_eq!(run.play(&format!("start ann wait {wait}"), 200), [format!("{end} over")], "{wait}");
    }
}

#[test]
fn a_change_of_time_scale_applies_to_the_seconds_that_are_left() {
    let mut run = CoroutineGame::new();
    run.play("start ann wait seconds=1", 19);
    assert_eq!(run.play("scale back 0", 98), NOTHING);
    assert_eq!(run.play("scale back 2", 50), ["140 over"]);
}

#[test]
fn a_timer_keeps_the_time_it_has_left_when_its_object_changes_layer() {
    let mut run = CoroutineGame::new();
    run.play("scale front 2", 99);
    run.play("start ann wait seconds=1", 19);
    assert_eq!(run.play("move ann front", 60), ["141 over"]);
}

#[test]
fn a_condition_ends_the_wait_in_the_first_frame_in_which_it_holds() {
    let mut run = CoroutineGame::new();
    assert_eq!(run.play("start ann wait count=3", 9), NOTHING);
    run.set("ann", "game.Actor.count", 3);
    assert_eq!(run.run(5), ["11 over"]);
}

#[test]
fn a_condition_that_fails_ends_the_wait_with_its_error() {
    let mut run = CoroutineGame::new();
    run.play("start ann wait dials", 2);
    assert_eq!(run.play("remove-dials ann", 5), ["5 Missing"]);
}

#[test]
fn a_coroutine_gets_messages_to_its_object_and_to_everyone_but_not_those_to_others() {
    let mut run = CoroutineGame::new();
    run.direct("start ann wait message message message");
    assert_eq!(run.play("ping bob 1", 1), NOTHING);
    assert_eq!(run.play("ping ann 2", 1), ["5 ping 2"]);
    assert_eq!(run.play("ping-all 3", 5), ["7 ping 3"]);
}

#[test]
fn no_message_is_missed_during_another_wait_and_those_in_the_inbox_cost_no_frame() {
    let mut run = CoroutineGame::new();
    run.direct("ping ann 0");
    run.direct("start ann wait listen frames=5 message message message message; ping ann 1; ping-all 2");
    assert_eq!(run.play("ping ann 3", 9), ["7 over", "7 ping 1", "7 ping 2", "7 ping 3"]);
}

#[test]
fn each_coroutine_gets_its_own_copy_of_a_message_as_the_handlers_left_it() {
    let mut run = CoroutineGame::new();
    run.set("-", "game.Cues.handler", "double");
    assert_eq!(run.play("start ann wait message; start ann wait message; ping ann 4", 3), ["2 ping 8", "2 ping 8"]);
}

#[test]
fn an_inbox_that_nobody_empties_is_reported_and_drops_the_oldest() {
    let mut run = CoroutineGame::new();
    assert_eq!(run.play("start ann wait listen next message; flood ann 65540", 1)[2], "2 ping 4");
    assert_mentions(&run.problem("inbox-limit").message, &["game.wait_in_turn", "game.Ping"]);
}

#[test]
fn a_wait_for_objects_ends_in_the_frame_after_the_last_has_gone() {
    for (early, late) in [("ann", "bob"), ("bob", "ann")] {
        let mut run = CoroutineGame::new();
        run.direct("start director wait gone=ann,cub");
        assert_eq!(run.play(&format!("destroy {early}"), 3), NOTHING);
        assert_eq!(run.play(&format!("destroy {late}"), 3), ["7 over"]);
    }
}

#[test]
fn a_join_ends_in_the_frame_after_the_other_has_finished_whichever_was_started_first() {
    let mut run = CoroutineGame::new();
    assert_eq!(run.play("start ann wait frames=3; start bob wait join=0", 9), ["4 over", "5 finished true"]);
    // The condition makes the waiter resume in the same frame in which the other coroutine ends.
    let log = run.play("start ann wait frames=3; start bob first join=2 count=1", 9);
    assert_eq!(log, ["14 over", "dropped 0", "dropped 1", "15 A(finished true)"]);
}

#[test]
fn a_join_that_comes_late_still_tells_how_the_other_ended() {
    let mut run = CoroutineGame::new();
    run.play("start ann wait; start ann wait frames=99; stop 1", 9);
    let log = run.play("start bob wait join=0 join=1 join=99", 9);
    assert_eq!(log, ["12 finished true", "13 finished false", "14 finished false"]);
}

#[test]
fn first_ends_with_the_quicker_of_two_and_drops_the_other() {
    for (waits, outcome) in [("frames=2 frames=5", "3 A(over)"), ("frames=5 frames=2", "3 B(over)")] {
        let mut log = CoroutineGame::new().play(&format!("start ann first {waits}"), 20);
        log.sort();
        assert_eq!(log, [outcome, "dropped 0", "dropped 1"]);
    }
}

#[test]
fn a_tie_goes_to_the_one_given_first() {
    let log = CoroutineGame::new().play("start ann first next message; ping ann 1", 20);
    assert_eq!(log.last().unwrap(), "2 A(over)");
}

#[test]
fn all_ends_with_the_slower_of_two_and_gives_both_results() {
    let log = CoroutineGame::new().play("start ann all frames=4 message; ping ann 6", 20);
    assert_eq!(log, ["dropped 1", "dropped 0", "5 (over, ping 6)"]);
}

#[test]
fn first_of_gives_the_index_and_result_of_the_quickest() {
    let log = CoroutineGame::new().play("start ann first-of frames=9 seconds=0.05 frames=3 message", 20);
    assert_eq!(log, ["dropped 1", "dropped 0", "dropped 2", "dropped 3", "4 Some((1, over))"]);
}

#[test]
fn all_of_gives_the_results_in_the_order_given() {
    let log = CoroutineGame::new().play("start ann all-of frames=6 message join=99; ping ann 6", 20);
    assert_eq!(log.last().unwrap(), "7 [over, ping 6, finished false]");
}

#[test]
fn first_of_and_all_of_nothing_end_at_once() {
    assert_eq!(CoroutineGame::new().direct("start ann first-of; start ann all-of"), ["1 None", "1 []"]);
}

#[test]
fn a_tween_moves_numbers_vectors_rotations_and_colors() {
    let tweens = [
        ("single", "game.Dials.single", json!([2, 4, 6, 8, 10])),
        ("double", "game.Dials.double", json!([0, -2, -4, -6, -8])),
        ("signed", "game.Dials.signed", json!([0, -25, -50, -75, -100])),
        ("byte", "game.Dials.byte", json!([200, 150, 100, 50, 0])),
        ("flat", "game.Dials.flat", json!([[0, 0], [1, 2], [2, 4], [3, 6], [4, 8]])),
        ("position", "Transform.position", json!([[0, 0, 0], [1, 2, -1], [2, 4, -2], [3, 6, -3], [4, 8, -4]])),
        ("rotation", "Transform.rotation", json!([0, 30, 60, 90, 120].map(|yaw| [0, yaw, 0]))),
        (
            "color",
            "Mesh.color",
            json!([0.0, 0.25, 0.5, 0.75, 1.0].map(|t| [1.0 - t, 1.0, 1.0 - 0.4 * t, 1.0 - 0.8 * t])),
        ),
        ("eased", "game.Dials.single", json!([2, 3, 6, 11, 18])),
    ];
    for (what, field, values) in tweens {
        let mut run = CoroutineGame::new();
        run.set("director", "game.Actor.cue", format!("start ann tween {what}"));
        for value in values.as_array().unwrap() {
            run.step(1);
            run.expect("ann", field, value.clone());
        }
        assert_eq!(run.run(3), ["5 arrived"], "{what}");
    }
}

#[test]
fn a_tween_follows_its_layers_clock() {
    let mut run = CoroutineGame::new();
    run.play("scale back 0.5; start ann tween single", 2);
    run.expect("ann", "game.Dials.single", 4);
    assert_eq!(run.run(20), ["9 arrived"]);
}

#[test]
fn a_tween_of_no_length_arrives_in_the_next_frame() {
    let mut run = CoroutineGame::new();
    assert_eq!(run.play("start ann tween instant", 3), ["2 arrived"]);
    run.expect("ann", "game.Dials.single", 10);
}

#[test]
fn a_tween_fails_when_its_component_goes() {
    let mut run = CoroutineGame::new();
    assert_eq!(run.play("start ann tween single; remove-dials ann", 1), NOTHING);
    assert_mentions(&run.problem("missing-component").message, &["game.glide", "game.Dials", "coroutines.rs:"]);
}
