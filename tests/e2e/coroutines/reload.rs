//! Coroutines whose code is edited while they wait. Each begins in frame 0.

use super::{NOTHING, Troupe, coroutine_count, logged};
use crate::support::stage::object;
use crate::support::{Game, Session, assert_mentions, plugin};

struct Run {
    game: Game,
    session: Session,
}

impl Run {
    /// Runs a coroutine of `tests/fixtures/coroutine_edits.rs` for some frames, and forgets what it has logged.
    fn of(routine: &str, frames: u64) -> Self {
        let scene = object("runner", &[&format!("game.Runner = {{ routine = '{routine}', count = 1 }}")]);
        let game = Game::new(&scene, &[&plugin("game", "coroutine_edits", &[])]);
        let mut run = Self { session: game.start(), game };
        run.frames(frames);
        run
    }

    fn frames(&mut self, frames: u64) -> Vec<String> {
        self.session.step(frames);
        logged(&mut self.session)
    }

    fn edit(&mut self) -> Vec<String> {
        self.game.install(&plugin("game", "coroutine_edits", &["edited"]));
        self.session.rescan();
        logged(&mut self.session)
    }

    /// Reloads, which must run no step and report nothing.
    #[track_caller]
    fn edit_quietly(&mut self) {
        assert_eq!(self.edit(), NOTHING);
        self.session.assert_no_problems();
    }

    #[track_caller]
    fn assert_restarted(&mut self, routine: &str, why: &str) {
        assert_mentions(&self.session.problem("coroutine-restarted").message, &[&format!("`game.{routine}`"), why]);
    }
}

#[test]
fn a_changed_constant_applies_from_the_wait_that_was_reached_and_no_step_is_repeated() {
    let mut run = Run::of("stride", 2);
    run.edit_quietly();
    for x in [2, 12, 22, 22] {
        run.session.expect("runner", "Transform.position", [x, 0, 0]);
        run.frames(1);
    }
}

#[test]
fn a_lengthened_loop_goes_on_from_its_round_to_its_new_end() {
    let mut run = Run::of("longer_loop", 2);
    run.edit_quietly();
    assert_eq!(run.frames(9), ["3 3", "4 4", "5 5"]);
}

#[test]
fn a_timer_keeps_the_time_it_had_left_and_a_new_duration_applies_to_the_next() {
    let mut run = Run::of("nap", 70);
    run.edit_quietly();
    assert_eq!(run.frames(200), ["120 awake", "126 awake"]);
}

#[test]
fn earlier_reads_keep_their_values_and_errors_and_spawn_nothing_again() {
    let mut run = Run::of("recall", 2);
    run.session.set("runner", "game.Runner.count", 99);
    run.edit_quietly();
    assert_eq!(run.frames(9), ["5 1 made Missing edited=true"]);
    assert_eq!(run.session.object_names(), ["runner", "made"]);
}

#[test]
fn an_error_out_of_the_journal_still_points_into_the_plugin() {
    let mut run = Run::of("fail_later", 3);
    run.edit_quietly();
    run.frames(9);
    assert_mentions(&run.session.problem("missing-component").message, &["`Mesh`", "coroutine_edits.rs:"]);
}

#[test]
fn a_step_without_a_result_can_be_added_before_the_wait_and_is_not_run() {
    let mut run = Run::of("add_act", 3);
    run.edit_quietly();
    assert_eq!(run.frames(20), ["10 ends"]);
}

#[test]
fn a_read_added_before_the_wait_restarts_the_coroutine_from_its_arguments() {
    let mut run = Run::of("add_read", 3);
    assert_eq!(run.edit(), ["3 7", "3 begins"]);
    run.assert_restarted("add_read", "reads where the old code did not");
    assert_eq!(run.frames(20), ["13 ends"]);
}

#[test]
fn code_that_does_not_fit_the_journal_restarts_and_the_log_says_why() {
    let misfits = [
        ("drop_read", "reads"),
        ("retype_read", "another type"),
        ("swap_waits", "another order"),
        ("other_wait", "other kinds"),
    ];
    for (routine, why) in misfits {
        let mut run = Run::of(routine, 5);
        assert_eq!(run.edit(), ["5 begins"], "{routine}");
        run.assert_restarted(routine, why);
        assert_mentions(&run.session.stderr(), &[routine, "restarts", why]);
    }
}

#[test]
fn a_loop_that_now_ends_before_the_round_that_was_reached_restarts() {
    let mut run = Run::of("shorter_loop", 4);
    run.edit();
    run.assert_restarted("shorter_loop", "ends before");
    assert_eq!(run.frames(9), ["5 1", "6 2"]);
}

#[test]
fn a_panic_while_catching_up_is_contained() {
    let mut run = Run::of("add_panic", 3);
    assert_eq!(run.edit(), ["3 begins"]);
    run.assert_restarted("add_panic", "a bad edit");
    assert_mentions(&run.session.problem("callback-panic").message, &["game.add_panic", "a bad edit"]);
    assert_eq!(run.frames(20), NOTHING);
}

#[test]
fn arguments_are_carried_by_name_like_fields() {
    let mut run = Run::of("widen", 2);
    run.edit_quietly();
    assert_eq!(run.frames(9), ["5 3.0 kept false"]);
}

#[test]
fn an_argument_that_cannot_be_carried_takes_its_default_and_the_coroutine_restarts() {
    let mut run = Run::of("retype", 2);
    assert_eq!(run.edit(), ["2 begins", "2 3 []"]);
    run.assert_restarted("retype", "`changed`");
}

#[test]
fn a_coroutine_whose_function_is_gone_ends_and_whoever_waited_can_tell() {
    let mut run = Run::of("doomed", 2);
    assert_eq!(run.edit(), ["dropped"]);
    assert_mentions(&run.session.problem("coroutine-ended").message, &["`game.doomed`", "function is gone"]);
    assert_eq!(run.frames(9), ["3 cut short"]);
    assert_eq!(coroutine_count(&mut run.session), 0);
}

#[test]
fn a_function_renamed_with_was_goes_on() {
    let mut run = Run::of("old_name", 3);
    run.edit_quietly();
    assert_eq!(run.frames(9), ["4 4", "5 5"]);
}

#[test]
fn messages_that_were_taken_or_are_in_the_inbox_outlast_a_change_of_their_type() {
    let mut run = Run::of("receive", 0);
    for number in [4, 5] {
        run.session.set("runner", "game.Runner.ping", number);
        run.frames(1);
    }
    run.edit_quietly();
    assert_eq!(run.frames(9), ["7 4 5"]);
}

#[test]
fn restart_marks_where_a_coroutine_that_does_not_fit_begins_again() {
    let mut run = Run::of("laps", 25);
    assert_eq!(run.edit(), ["25 lap 3"]);
    assert_eq!(run.frames(10), ["35 lap 4"]);
}

#[test]
fn restart_empties_the_journal() {
    let mut run = Run::of("rounds", 100_500);
    run.edit_quietly();
    run.frames(1000);
    run.session.expect("runner", "game.Runner.count", 101_501);
}

#[test]
fn steps_that_return_nothing_and_reads_that_repeat_take_no_room() {
    for routine in ["busy", "same_reads"] {
        let mut run = Run::of(routine, 3);
        run.edit_quietly();
        assert_eq!(run.frames(20), ["10 ends"], "{routine}");
    }
}

#[test]
fn a_journal_just_within_its_limits_is_caught_up() {
    Run::of("endless", 100_000).edit_quietly();
    Run::of("hoard", 2).edit_quietly();
}

#[test]
fn a_journal_that_passes_its_step_count_is_reported_then_and_its_coroutine_runs_on_until_a_reload_restarts_it() {
    let mut run = Run::of("endless", 100_001);
    assert_mentions(&run.session.problem("journal-limit").message, &["`game.endless`", "100000 steps", "restart"]);
    run.frames(9);
    run.session.expect("runner", "game.Runner.count", 100_011);
    assert_eq!(run.edit(), ["100010 begins"]);
    run.assert_restarted("endless", "limit");
}

#[test]
fn a_journal_that_passes_its_size_is_reported_then_and_its_coroutine_runs_on_until_a_reload_restarts_it() {
    let mut run = Run::of("hoard", 3);
    assert_mentions(&run.session.problem("journal-limit").message, &["`game.hoard`", "256 KiB"]);
    assert_eq!(run.frames(20), ["14 ends"]);

    let mut run = Run::of("hoard", 5);
    assert_eq!(run.edit(), ["5 begins"]);
    run.assert_restarted("hoard", "limit");
}

#[test]
fn a_coroutine_is_kept_while_its_plugin_is_absent_and_goes_on_with_the_time_it_had_left() {
    let mut run = Run::of("nap", 70);
    run.game.remove("game");
    run.session.rescan();
    assert_eq!(run.frames(1000), NOTHING);
    assert_eq!(coroutine_count(&mut run.session), 2);
    assert_eq!(run.edit(), NOTHING);
    assert_eq!(run.frames(200), ["1120 awake", "1126 awake"]);
    assert_eq!(run.session.problems("coroutine-restarted"), []);
}

#[test]
fn a_coroutine_whose_plugin_is_absent_still_goes_with_its_scene() {
    let mut run = Run::of("doomed", 2);
    run.game.remove("game");
    run.session.rescan();
    assert_eq!(run.frames(1), ["dropped"]);
    run.game.write_scene("empty", "");
    run.session.ok("scene empty");
    assert_eq!(run.frames(1), NOTHING);
    assert_eq!(coroutine_count(&mut run.session), 0);
}

#[test]
fn a_refused_library_leaves_coroutines_untouched() {
    let mut troupe = Troupe::new();
    troupe.direct("start ann hold local 3");
    troupe.game.write(troupe.game.library("game"), "not a library");
    troupe.rescan();
    assert_eq!(troupe.run(9), ["4 local", "dropped local"]);
}
