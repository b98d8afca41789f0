//! A coroutine belongs to an object, and pauses and ends with it.

use crate::support::{CoroutineGame, NOTHING, coroutine_count, layer, logged};

const SWITCHES: [(&str, &str); 3] = [
    ("active cub false", "active cub true"),
    ("active bob false", "active bob true"),
    ("paused back true", "paused back false"),
];

#[test]
fn a_coroutine_stands_still_while_its_object_is_inactive_or_its_layer_paused() {
    for (off, on) in SWITCHES {
        let mut run = CoroutineGame::new();
        run.direct("start cub tick cub 4");
        assert_eq!(run.play(off, 9), ["2 cub"], "{off}");
        assert_eq!(run.play(&format!("running 0; {on}"), 9), ["12 running true", "13 cub", "14 cub"], "{off}");
    }
}

#[test]
fn timers_keep_the_time_they_have_left_while_they_stand_still() {
    for (off, on) in SWITCHES {
        let mut run = CoroutineGame::new();
        run.play("start cub wait frames=30; start cub wait seconds=0.5; start cub wait unscaled=0.5", 9);
        assert_eq!(run.play(off, 99), NOTHING, "{off}");
        assert_eq!(run.play(on, 99), ["131 over"; 3], "{off}");
    }
}

#[test]
fn what_happens_while_a_coroutine_stands_still_is_seen_when_it_goes_on() {
    for (off, on) in SWITCHES {
        let mut run = CoroutineGame::new();
        run.direct("start ann wait frames=99; start cub wait message; start cub wait gone=ann; start cub wait join=0");
        run.direct(off);
        assert_eq!(run.play("ping cub 5; destroy ann", 4), NOTHING, "{off}");
        assert_eq!(run.play(on, 4), ["9 ping 5", "9 over", "9 finished false"], "{off}");
    }
}

#[test]
fn destroying_the_object_removing_the_behavior_or_stopping_drops_the_locals_once_and_wakes_whoever_waited() {
    for ending in ["destroy ann", "remove-actor ann", "stop 0", "stop 0; stop 0", "stop-all ann", "stop 0; destroy ann"]
    {
        let mut run = CoroutineGame::new();
        run.set("ann", "game.Actor.cue", "start ann hold local 5; start bob wait join=0");
        assert_eq!(run.run(2), NOTHING);
        assert_eq!(run.direct(ending), ["dropped local"], "{ending}");
        assert_eq!(run.play("running 0; stop 0", 20), ["4 running false", "4 finished false"], "{ending}");
        assert_eq!(coroutine_count(&mut run), 0);
        run.finish();
        assert_eq!(logged(&mut run), NOTHING, "{ending}");
    }
}

#[test]
fn a_stopped_coroutine_does_not_run_in_the_rest_of_the_frame() {
    let mut run = CoroutineGame::new();
    run.direct("start ann tick old 9");
    assert_eq!(run.play("stop 0; running 0; start ann tick new 9; stop 1", 3), ["2 running false"]);
}

#[test]
fn the_coroutine_of_a_destroyed_object_finishes_the_frame() {
    let mut run = CoroutineGame::new();
    run.direct("start cub tick cub 9");
    assert_eq!(run.play("destroy bob", 3), ["2 cub"]);
}

#[test]
fn stop_all_stops_only_the_coroutines_of_that_object() {
    let mut run = CoroutineGame::new();
    run.direct("start bob tick a 9; start ann tick b 9; start cub tick c 9; start bob tick d 9");
    assert_eq!(run.direct("stop-all bob"), ["2 b", "2 c"]);
}

#[test]
fn a_behavior_takes_along_only_what_was_started_from_it_on_its_own_object() {
    let mut run = CoroutineGame::new();
    run.set("ann", "game.Actor.cue", "start ann parent; start bob tick by-ann-on-bob 9");
    run.direct("start ann tick by-director-on-ann 9");
    run.direct("remove-actor ann; remove-actor director; remove-actor bob");
    assert_eq!(run.run(1), ["3 by-director-on-ann", "3 by-ann-on-bob"]);
}

#[test]
fn a_coroutine_is_running_from_its_start_until_it_has_finished() {
    let mut run = CoroutineGame::new();
    assert_eq!(run.direct("running 0; start ann wait next; running 0"), ["1 running false", "1 running true"]);
    assert_eq!(coroutine_count(&mut run), 1);
    run.set("director", "game.Actor.late_cue", "running 0");
    assert_eq!(run.direct("running 0"), ["2 running true", "2 over", "2 running false"]);
    assert_eq!(coroutine_count(&mut run), 0);
}

#[test]
fn the_handle_of_a_coroutine_that_has_ended_never_reaches_another() {
    let mut run = CoroutineGame::new();
    run.direct("start ann wait");
    run.direct("start ann tick heir 9");
    assert_eq!(run.direct("stop 0; running 0"), ["3 running false", "3 heir"]);
}

#[test]
fn a_sleeping_coroutine_is_not_resumed() {
    assert_eq!(CoroutineGame::new().play("start ann watched 600", 700), ["1 resumed", "601 resumed"]);
}

#[test]
fn a_scene_change_ends_all_coroutines_but_those_in_persistent_layers() {
    let mut run = CoroutineGame::new();
    run.game.write_scene("other", &layer("elsewhere", &[]));
    run.direct("persist front; start ann hold ann 5; start director hold director 5; start director wait join=0");
    run.ok("scene other");
    let log = run.run(9);
    assert_eq!(log, ["dropped ann", "2 finished false", "6 director", "dropped director"]);
    assert_eq!(coroutine_count(&mut run), 0);
}

#[test]
fn locals_are_dropped_once_at_exit() {
    let mut run = CoroutineGame::new();
    run.direct("start ann hold local 99");
    run.finish();
    assert_eq!(logged(&mut run), ["dropped local"]);
}
