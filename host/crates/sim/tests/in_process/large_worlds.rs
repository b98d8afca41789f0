//! The optimizations for many objects and deep hierarchies change no result.

use serde_json::json;

use crate::support::{Game, Session, assert_mentions, object};

fn game(scene: &[String]) -> Game {
    Game::new(&scene.concat(), &["large"])
}

fn order(session: &mut Session, what: &str) {
    session.set("-", "large.Orders.next", what);
    session.step(1);
}

fn caller(number: u32, fields: &str) -> String {
    object(&number.to_string(), &[&format!("large.Caller = {{ number = {number}, {fields} }}")])
}

#[test]
fn the_world_transform_in_a_long_chain_is_current_however_an_ancestor_was_changed() {
    let mut session = game(&[]).start();
    let ways = ["lift by guard", "lift by view", "lift by query", "lift by patch", "strip root", "cut in half"];
    for what in ["build chain"].into_iter().chain(ways) {
        order(&mut session, what);
        order(&mut session, "survey");
    }
    session.expect("-", "large.Orders.heights", json!([5050, 5150, 5250, 5350, 5450, 4950, 1225 + 1275]));
    session.assert_no_problems();
}

#[test]
fn all_below_a_destroyed_link_of_a_long_chain_are_dying_at_once() {
    let mut session = game(&[]).start();
    order(&mut session, "build chain");
    order(&mut session, "destroy");
    session.expect("-", "large.Orders.dying", json!([0, 90]));
    assert_eq!(session.stats()["objects"], 10);
}

#[test]
fn behaviors_among_thousands_that_have_nothing_to_do_are_all_updated_in_order() {
    let mut session = game(&[]).start();
    for (what, calls) in [
        ("build crowd", json!([0, 511, 1600, 2999])),
        ("swap behavior", json!([0, 511, 1600, 2400, 2999])),
        ("thin crowd", json!([0, 511, 1600, 2400, 2999])),
    ] {
        order(&mut session, what);
        session.step(2);
        session.expect("-", "large.Orders.calls", calls);
    }
    session.assert_no_problems();
}

#[test]
fn a_behavior_that_fails_or_panics_affects_none_of_its_neighbors() {
    let fields = ["renames = true", "fails = false", "renames = true, panics = true", "fails = true", "renames = true"];
    let scene: Vec<String> = (0..).zip(fields).map(|(number, fields)| caller(number, fields)).collect();
    let mut session = game(&scene).start();
    session.step(1);
    session.expect("-", "large.Orders.calls", json!([0, 1, 2, 3, 4]));
    assert_eq!(session.object_names(), ["renamed 0", "1", "2", "3", "renamed 4"]);
    assert_mentions(&session.problem("callback-panic").message, &["on `2`", "caller 2 panics"]);
    assert_mentions(&session.problem("callback-error").message, &["on `3`"]);
    session.step(1);
    session.expect("-", "large.Orders.calls", json!([0, 1, 2, 3, 4]));
}

#[test]
fn a_patch_reaches_a_large_component_through_a_view_of_a_part() {
    let mut session = game(&[object("wide", &["large.Wide.before = 7"])]).start();
    order(&mut session, "patch wide");
    order(&mut session, "patch wide");
    let wide = &session.object("wide")["data"]["large.Wide"];
    assert_eq!((&wide["before"], &wide["cells"][9][15], &wide["cells"][8][15]), (&json!(7), &json!(3.0), &json!(1.0)));
}

#[test]
fn commands_work_on_after_the_memory_of_a_burst_has_been_freed() {
    let mut session = game(&[]).start();
    for objects in [20_000, 40_000] {
        order(&mut session, "burst");
        session.step(500);
        assert_eq!(session.stats()["objects"], objects);
    }
    session.assert_no_problems();
}

#[test]
fn slices_can_be_worked_on_as_plain_numbers() {
    let spot = |name: &str, by: &str| object(name, &["large.Spot.size = 1", &format!("large.Growth.by = {by}")]);
    let mut session = game(&[spot("first", "[1, 2, 3]"), spot("second", "[4, 5, 6]")]).start();
    session.step(2);
    session.expect("first", "large.Spot", json!({ "at": [2, 4], "size": 7 }));
    session.expect("second", "large.Spot", json!({ "at": [8, 10], "size": 13 }));
}
