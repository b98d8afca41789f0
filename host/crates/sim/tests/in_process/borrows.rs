//! Who may write what, and which borrows may be held together.

use serde_json::json;

use crate::support::{COUNTER, Game, ScriptedGame, Session, assert_mentions, object};

const BOTH: &[&str] = &["alpha", "beta"];

#[test]
fn a_plugin_writes_its_own_data_at_once_and_any_plugin_reads_it() {
    let mut run = ScriptedGame::of(BOTH, &[object("a", &[COUNTER])]);
    run.queue("beta", "ask counter a; ask total");
    assert_eq!(run.perform("write a 3; write total 4").answers(), ["3", "4"]);
}

#[test]
fn any_plugin_writes_a_built_in_component_at_once() {
    let mut run = ScriptedGame::of(BOTH, &[object("a", &[])]);
    run.queue("beta", "place a 1 2 3; ask world a");
    assert_eq!(run.frame().answers(), ["[1, 2, 3]"]);
}

#[test]
fn writing_another_plugins_data_is_an_error_that_says_to_use_a_patch_or_a_message() {
    for (script, name) in [
        ("write a 1", "alpha.Counter"),
        ("write all 1", "alpha.Counter"),
        ("relabel a stolen", "alpha.Tag"),
        ("write total 1", "alpha.Total"),
    ] {
        let mut run = ScriptedGame::of(BOTH, &[object("a", &[COUNTER, "alpha.Tag = {}"])]);
        let before = run.dump();
        run.queue("beta", script);
        run.step(1);
        assert_mentions(&run.problem("foreign-write").message, &["beta", name, "patch", "message"]);
        assert_eq!(run.dump(), before, "{script}");
    }
}

#[test]
fn patches_from_two_plugins_add_up_on_the_value_as_it_is_at_the_commit() {
    let keys = ["alpha.Tag.label = 'x'", COUNTER, "alpha.Actor.on_late_update = 'write me 100; write total 50'"];
    let mut run = ScriptedGame::of(&["alpha", "beta", "gamma"], &[object("a", &keys)]);
    run.queue("beta", "patch a -10; append a b; patch total +1");
    run.queue("gamma", "patch a -10; append a g; patch total *2");
    run.frame();
    assert_eq!(run.get("a", "alpha.Counter.value"), 80);
    assert_eq!(run.get("a", "alpha.Tag.label"), "xbg");
    assert_eq!(run.dump()["resources"]["alpha.Total"], json!({ "value": 102 }));
}

#[test]
fn reading_a_missing_component_is_an_error_that_names_it_and_the_object() {
    let mut run = ScriptedGame::new(&[object("pebble", &[])]);
    run.queue("alpha", "ask counter pebble");
    run.step(1);
    assert_mentions(&run.problem("missing-component").message, &["alpha.Counter", "pebble"]);
}

/// Runs a frame of one case of `plugins/borrows.rs`.
fn attempt(case: &str) -> Session {
    let scene = [
        object("a", &["borrows.Health.points = 1", "borrows.Armor = {}", "borrows.Introvert = {}"]),
        object("b", &["borrows.Health.points = 2"]),
    ];
    let mut session = Game::new(&scene.concat(), &["borrows"]).start();
    session.set("-", "borrows.Case.name", case);
    session.step(1);
    session
}

/// `ok` or the kind of error, for each borrow that the case tries.
#[track_caller]
fn outcomes(case: &str) -> Vec<String> {
    let mut session = attempt(case);
    session.assert_no_problems();
    let outcome = |line: &String| line.trim_start_matches("[borrows] ").split(':').next().unwrap().to_owned();
    session.take_log().iter().map(outcome).collect()
}

#[test]
fn a_writing_guard_excludes_others_from_its_value_alone_until_it_is_dropped() {
    assert_eq!(outcomes("guards"), ["Borrowed", "Borrowed", "ok", "ok", "ok"]);
    assert_eq!(outcomes("second guard"), ["Borrowed", "ok"]);
    assert_eq!(outcomes("resource"), ["Borrowed", "ok"]);
    assert_eq!(outcomes("spawned"), ["Borrowed"]);
}

#[test]
fn readers_share_a_value_and_exclude_a_writer_until_the_last_is_dropped() {
    assert_eq!(outcomes("readers"), ["Borrowed", "ok"]);
}

#[test]
fn a_query_borrows_its_matches_for_the_whole_callback_and_leaves_other_objects_reachable() {
    assert_eq!(outcomes("writing query"), ["Borrowed", "Borrowed", "ok", "ok"]);
    assert_eq!(outcomes("reading query"), ["Borrowed", "Borrowed", "ok", "ok"]);
    assert_eq!(outcomes("optional term"), ["Borrowed"]);
}

#[test]
fn a_query_is_refused_only_if_it_matches_what_a_guard_holds() {
    assert_eq!(outcomes("guard then query"), ["Borrowed", "ok"]);
}

#[test]
fn a_query_cannot_alias_itself() {
    assert_eq!(outcomes("one query twice"), ["Borrowed"]);
}

#[test]
fn two_queries_can_write_one_type_on_different_objects() {
    assert_eq!(outcomes("disjoint"), ["1 1"]);
}

#[test]
fn self_is_a_borrow() {
    assert_eq!(outcomes("self"), ["Borrowed", "Borrowed", "ok"]);
}

#[test]
fn a_handlers_arguments_are_borrows() {
    assert_eq!(outcomes("handler"), ["Borrowed", "Borrowed", "ok", "ok"]);
}

#[test]
fn a_handler_whose_arguments_alias_is_reported_and_not_run() {
    let mut session = attempt("arguments");
    assert_mentions(&session.problem("borrow-conflict").message, &["aliasing_arguments", "borrows.Health"]);
    assert_eq!(session.take_log(), [""; 0]);
}

#[test]
fn the_world_transform_reads_no_transform_that_is_being_written() {
    assert_eq!(outcomes("world transform"), ["Borrowed", "ok", "ok"]);
}

#[test]
fn a_conflict_names_both_borrows() {
    let first_error = |case| attempt(case).take_log().remove(0);
    assert_mentions(&first_error("writing query"), &["borrows.Health", "get", "query"]);
    assert_mentions(&first_error("guard then query"), &["borrows.Health", "get_mut", "query"]);
    assert_mentions(&first_error("self"), &["borrows.Introvert", "get", "self"]);
    assert_mentions(&first_error("handler"), &["borrows.Health", "get", "argument"]);
}

#[test]
fn a_conflict_that_is_passed_on_is_reported_with_its_place() {
    let message = attempt("unhandled").problem("borrow-conflict").message;
    assert_mentions(&message, &["borrows.attempt", "borrows.Health", "borrows.rs:"]);
}

#[test]
fn all_borrows_end_with_the_callback_even_forgotten_ones() {
    assert_eq!(outcomes("forget"), ["Borrowed", "ok", "ok"]);
}

#[test]
fn spawning_never_moves_borrowed_data() {
    let mut session = attempt("spawn under guards");
    assert_eq!(session.get("b", "borrows.Health.points"), 102);
    assert_eq!(session.get("first", "borrows.Health.points"), 101);

    let mut session = attempt("spawn under query");
    assert_eq!(session.get("a", "borrows.Health.points"), 101);
    assert_eq!(session.get("b", "borrows.Health.points"), 102);
    assert_eq!(session.stats()["objects"], 40_002);
}
