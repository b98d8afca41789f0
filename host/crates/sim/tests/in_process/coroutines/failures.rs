//! Coroutines that panic, fail, await a foreign future or start themselves without end.

use crate::support::{CoroutineGame, assert_mentions, coroutine_count};

/// How to misbehave, the code that it is reported under, and words of the report.
const FAULTS: [(&str, &str, &[&str]); 4] = [
    ("panic", "callback-panic", &["lost the thread", "coroutines.rs:"]),
    ("step-panic", "callback-panic", &["lost the step", "coroutines.rs:"]),
    ("error", "callback-error", &["gave up", "coroutines.rs:"]),
    ("foreign", "callback-error", &["a future that is not the engine's"]),
];

#[test]
fn a_coroutine_that_panics_fails_or_awaits_a_foreign_future_is_reported_by_name_and_the_others_go_on() {
    for (how, code, words) in FAULTS {
        let mut run = CoroutineGame::new();
        run.direct(&format!("start ann misbehave {how}; start ann tick other 3"));
        assert_eq!(run.run(9), [&format!("dropped {how}"), "2 other", "3 other"]);
        let problem = run.problem(code);
        assert_mentions(&problem.message, &["plugin `game`", "game.misbehave", "ann"]);
        assert_mentions(&problem.message, words);
        assert_eq!((problem.count, run.all_problems().len()), (1, 1), "{how}");
    }
}

#[test]
fn the_writes_of_a_faulty_coroutine_stay_and_its_commands_are_discarded_only_if_it_panicked() {
    for (how, code, _) in FAULTS {
        let mut run = CoroutineGame::new();
        run.play(&format!("start ann misbehave {how}"), 3);
        run.expect("ann", "game.Actor.count", 1);
        assert_eq!(run.object_names().contains(&"made".to_owned()), code == "callback-error", "{how}");
    }
}

#[test]
fn a_local_that_panics_when_it_is_dropped_is_reported_by_name() {
    let mut run = CoroutineGame::new();
    assert_eq!(run.play("start ann hold brittle 9; destroy ann", 20), ["dropped brittle"]);
    assert_mentions(&run.problem("data-panic").message, &["game.hold", "shattered"]);
}

#[test]
fn the_starts_and_stops_of_a_callback_that_panics_are_discarded() {
    let mut run = CoroutineGame::new();
    run.direct("start ann tick old 3");
    assert_eq!(run.play("stop 0; start ann tick new 3; panic", 5), ["2 old", "3 old"]);
    assert_eq!(coroutine_count(&mut run), 0);
}

#[test]
fn a_coroutine_that_starts_or_restarts_itself_without_a_wait_is_reported_by_name_and_the_frame_ends() {
    for (call, name) in [("breed 1 false", "game.breed"), ("breed 3 false", "game.breed"), ("spin", "game.spin")] {
        let mut run = CoroutineGame::new();
        assert_eq!(run.play(&format!("start ann {call}; start ann tick other 2"), 3), ["1 other", "2 other"]);
        assert_mentions(&run.problem("coroutine-runaway").message, &[name]);
        assert_eq!(coroutine_count(&mut run), 0, "{call}");
    }
}

#[test]
fn a_coroutine_that_starts_its_successor_after_a_wait_is_no_runaway() {
    let mut run = CoroutineGame::new();
    run.play("start ann breed 1 true", 3000);
    assert_eq!(coroutine_count(&mut run), 1);
    run.assert_no_problems();
}

#[test]
fn coroutines_that_multiply_from_frame_to_frame_stop_at_a_million() {
    let mut run = CoroutineGame::new();
    run.play("start ann breed 1001 true", 2);
    assert_mentions(&run.problem("coroutine-runaway").message, &["game.breed", "1000000"]);
    assert!((999_000..=1_000_000).contains(&coroutine_count(&mut run)));
}
