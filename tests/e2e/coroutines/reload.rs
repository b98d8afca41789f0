//! Coroutines whose code is edited while they wait. Each begins in frame 0.

use crate::support::{CoroutineGame, Game, NOTHING, Session, assert_mentions, coroutine_count, logged, object, plugin};

struct Run {
    game: Game,
    session: Session,
}

impl Run {
    /// Runs a coroutine of `tests/fixtures/coroutine_edits.rs` for some frames, and forgets what it has logged.
    fn of(routine: &str, frames: u64) -> Self {
        let scene =
            object("runner", &[&format!("game.Runner = {{ routine = '{routine}', count = 1 }}"), "Transform = {}"]);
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

    /// Edits, which must hold the coroutine, and then undoes that. Gives what is logged in the 20 frames after.
    #[track_caller]
    fn hold_and_undo(&mut self, routine: &str, why: &str) -> Vec<String> {
        assert_eq!(self.edit().last().unwrap(), "held true", "{routine}");
        assert_mentions(
            &self.session.problem("coroutine-held").message,
            &[&format!("`game.{routine}`"), "`runner`", why],
        );
        assert_eq!(self.frames(100), NOTHING);
        self.save_and_load();
        let report = self.session.ok("coroutines runner")["coroutines"][0].take();
        assert_eq!(report["state"], "held");
        assert_mentions(report["reason"].as_str().unwrap(), &[why]);
        self.game.install(&plugin("game", "coroutine_edits", &[]));
        self.session.rescan();
        self.frames(20)
    }

    /// Loads in a new process, and gives the save's size.
    fn save_and_load(&mut self) -> u64 {
        let file = self.game.path().join("game.save");
        self.session.ok(&format!("save {}", file.display()));
        self.session = self.game.start_with("run", &["--load", &file.display().to_string()]);
        file.metadata().unwrap().len()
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
fn a_lengthened_loop_goes_on_from_its_iteration_to_its_new_end() {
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
fn after_an_edit_above_it_a_coroutine_goes_on_at_the_same_wait_and_takes_no_step_twice() {
    let cases: [(&str, &[&str]); 9] = [
        ("add_write", &["10 ends"]),
        ("add_wait", &["7 key"]),
        ("drop_wait", &["7 key", "12 done"]),
        ("add_read", &["10 saw 8"]),
        ("drop_read", &["10 saw 1"]),
        ("wrap_in_loop", &["5 ends", "10 ends"]),
        ("unwrap_loop", &["4 ends"]),
        ("finished_helper", &["10 after"]),
        ("closure", &["5 added", "5 reward", "10 added", "10 reward"]),
    ];
    for (routine, expected) in cases {
        let mut run = Run::of(routine, 3);
        run.session.set("runner", "game.Runner.count", 8);
        run.edit_quietly();
        run.session.set("runner", "game.Runner.count", 9);
        run.save_and_load();
        assert_eq!(run.frames(10), expected, "{routine}");
    }
}

#[test]
fn a_past_decision_stands_when_its_constant_changes() {
    let mut run = Run::of("buy", 3);
    run.edit_quietly();
    assert_eq!(run.frames(10), ["5 leaves"]);
}

#[test]
fn a_loop_goes_on_whatever_its_locals_are() {
    for frame in 0..10 {
        let mut run = Run::of("tricky_locals", frame);
        run.save_and_load();
        assert_eq!(run.frames(20), ["10 2 2 Ann:aAnn:bxxx [10, 20] 3"], "saved in frame {frame}");
    }
}

#[test]
fn a_join_is_right_however_late_it_comes() {
    let mut run = Run::of("late_join", 2);
    run.save_and_load();
    assert_eq!(run.frames(3), ["4 true"]);
}

#[test]
fn code_without_a_certain_place_holds_the_coroutine_until_a_build_that_fits_returns() {
    let cases = [
        ("drop_current", "is gone", "110 middle"),
        ("other_wait", "is gone", "110 ends"),
        ("move_write", "has moved", "110 ends"),
        ("retype_read", "another type", "110 saw 0"),
        ("plain_helper", "`#[kumiki::subroutine]`", "110 ends"),
        ("shorter_loop", "the item that it had reached is not found", "104 4"),
        ("add_panic", "a bad edit", "110 ends"),
        ("retype", "`changed`", "110 ends"),
        ("rename", "`gold` is gone and `glod` is new", "110 3"),
        ("doomed", "function is gone", "104 4"),
    ];
    for (routine, why, next) in cases {
        assert_eq!(Run::of(routine, 3).hold_and_undo(routine, why)[0], next, "{routine}");
    }
}

#[test]
fn check_tells_what_an_update_would_do_to_a_save() {
    let mut run = Run::of("other_wait", 3);
    run.save_and_load();
    let check = |game: &Game| game.run("check", &["--load", &game.path().join("game.save").display().to_string()]);
    assert_mentions(&check(&run.game).success().stderr, &["coroutines: 2; all restored"]);
    run.edit();
    assert_mentions(
        &check(&run.game).exits_with(1).stderr,
        &["`game.other_wait` on `runner` is held", "not all restored"],
    );
}

#[test]
fn arguments_migrate_by_name_like_fields() {
    let mut run = Run::of("widen", 2);
    run.edit_quietly();
    assert_eq!(run.frames(9), ["5 3.0 kept false"]);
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
fn a_held_coroutine_begins_again_from_its_last_arguments_when_code_or_a_person_asks() {
    for by_code in [true, false] {
        let mut run = Run::of("laps", 25);
        run.session.set("runner", "game.Runner.restarts", by_code);
        assert_eq!(run.edit(), ["held true"]);
        if !by_code {
            assert_mentions(&run.session.error("restart runner game.lasp"), &["did you mean `game.laps`"]);
            run.session.ok("restart runner game.laps");
        }
        assert_eq!(run.frames(7), ["26 lap 3", "32 lap 4"]);
    }
}

#[test]
fn a_loop_goes_on_exactly_at_any_age_and_its_save_does_not_grow() {
    let mut run = Run::of("endless", 3600);
    let young = run.save_and_load();
    run.frames(200_000);
    let expected = run.session.dump();
    assert!(run.save_and_load() < young + 32);
    run.edit_quietly();
    assert_eq!(run.session.dump()["objects"], expected["objects"]);
    assert_eq!(run.frames(2), NOTHING);
    run.session.expect("runner", "game.Runner.count", 203_603);
}

#[test]
fn a_loop_without_an_outline_goes_on_too_and_is_told_what_it_costs() {
    let mut run = Run::of("plain_endless", 120_000);
    assert_mentions(
        &run.session.problem("journal-limit").message,
        &["`game.plain_endless`", "`#[kumiki::subroutine]`"],
    );
    run.save_and_load();
    run.frames(2);
    run.session.expect("runner", "game.Runner.count", 120_003);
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
    assert_eq!(run.session.problems("coroutine-held"), []);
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
    let mut run = CoroutineGame::new();
    run.direct("start ann hold local 3");
    run.game.write(run.game.library("game"), "not a library");
    run.rescan();
    assert_eq!(run.run(9), ["4 local", "dropped local"]);
}
