//! Types that move or change their role, and reloads that fail on the way.

use std::path::PathBuf;

use serde_json::json;

use crate::support::{Game, Session, assert_mentions, plugin, plugin_from_source};

const SCENE: &str = r#"
[[object]]
name = "ann"
game.Walker = { steps = 5, route = [{ place = "mill" }] }
game.Wallet = { coins = 9, notes = ["owed"] }
game.Candle.name = "tall"
"#;

fn first() -> PathBuf {
    plugin("game", "changed_roles", &[])
}

fn second() -> PathBuf {
    plugin("game", "changed_roles", &["second"])
}

fn bank() -> PathBuf {
    let source = r#"use kumiki::prelude::*;
        kumiki::plugin!();
        #[component(was = "game.Wallet")]
        #[derive(Default)]
        struct Account { #[field(was = "coins")] balance: f64, notes: Vec<String> }
        #[resource(was = "game.Rates")]
        #[derive(Default)]
        struct Interest { percent: u32 }"#;
    plugin_from_source("bank", source)
}

fn running(scene: &str) -> (Game, Session) {
    let game = Game::new(scene, &[&first()]);
    let mut session = game.start();
    session.step(2);
    (game, session)
}

#[test]
fn a_type_that_moves_to_another_module_keeps_its_data_whatever_the_types_in_it_are_called() {
    let (game, mut session) = running(SCENE);
    game.install(&second());
    session.rescan();
    assert_eq!(session.stats()["plugins"][0]["build"], 2);
    session.expect("ann", "game.Walker", json!({"steps": 5, "route": [{"place": "mill"}]}));
    session.assert_no_problems();
}

#[test]
fn was_moves_a_type_to_another_plugin_in_any_order_of_the_two_changes() {
    let (second, bank) = (second(), bank());
    for batches in [vec![vec![&second, &bank]], vec![vec![&second], vec![&bank]], vec![vec![&bank], vec![&second]]] {
        let (game, mut session) = running(SCENE);
        session.set("-", "game.Rates.percent", 4);
        for batch in &batches {
            batch.iter().for_each(|library| _ = game.install(library));
            session.rescan();
            session.step(1);
        }
        let (data, resources) = (&session.object("ann")["data"], &session.dump()["resources"]);
        assert_eq!(data["bank.Account"], json!({"balance": 9.0, "notes": ["owed"]}), "{batches:?}");
        assert_eq!(resources["bank.Interest"], json!({"percent": 4}), "{batches:?}");
        assert_eq!((data.get("game.Wallet"), resources.get("game.Rates")), (None, None));
        session.assert_no_problems();
    }
}

#[test]
fn a_component_becomes_a_behavior_and_back_with_its_data() {
    let (game, mut session) = running(SCENE);
    game.install(&second());
    session.rescan();
    assert_eq!(session.take_log(), ["[game] start 5"]);
    session.step(2);
    session.expect("ann", "game.Walker.steps", 7);

    game.install(&first());
    session.rescan();
    session.step(2);
    session.expect("ann", "game.Walker", json!({"steps": 7, "route": [{"place": "mill"}]}));

    game.install(&second());
    session.rescan();
    session.step(1);
    session.expect("ann", "game.Walker.steps", 8);
    assert_eq!(session.take_log(), [""; 0], "`start` does not run again");
    session.assert_no_problems();
}

#[track_caller]
fn assert_old_build_goes_on(failure: &str, code: &str, parts: &[&str]) {
    let (game, mut session) = running(SCENE);
    let before = session.dump();
    game.install(&plugin("game", "changed_roles", &["second", failure]));
    session.rescan();
    assert_mentions(&session.problem(code).message, parts);
    assert_eq!(session.dump(), before);
    session.step(1);
    session.expect("ann", "game.Candle.burnt", 3);

    game.install(&second());
    session.rescan();
    session.step(1);
    session.expect("ann", "game.Candle.burnt", 103);
    assert_eq!(session.stats()["plugins"][0]["build"], 2);
}

#[test]
fn a_panic_in_the_new_builds_conversion_leaves_the_old_one_running_with_its_data() {
    assert_old_build_goes_on("panicking_conversion", "migration-failed", &["game.Walker", "no way today"]);
}

#[test]
fn a_crash_during_validation_leaves_the_old_build_running_with_its_data() {
    assert_old_build_goes_on("aborting_default", "library-crashed", &["game", "crashed"]);
}

#[test]
fn a_panic_in_the_old_builds_drop_is_reported_and_the_reload_stands() {
    let cursed = "[[object]]\nname = \"bob\"\ngame.Candle = { name = \"black\", cursed = true }\n";
    let (game, mut session) = running(&[cursed, cursed, SCENE].concat());
    game.install(&second());
    session.rescan();
    assert_mentions(&session.problem("data-panic").message, &["game.Candle", "will not go out"]);
    session.step(1);
    session.expect("bob", "game.Candle", json!({"added": 0, "name": "black", "burnt": 102, "cursed": true}));
    session.expect("ann", "game.Candle.burnt", 102);
}

#[test]
fn deep_inside_a_value_skipped_fields_reset_and_serde_fields_are_migrated_or_reported() {
    let (game, mut session) = running(SCENE);
    session.tap("F");
    game.install(&second());
    session.rescan();
    session.take_log();
    session.tap("S");
    assert_eq!(session.take_log(), [r#"[game] 0 (2, "key") []"#]);
    assert_mentions(&session.problem("migration-loss").message, &["game.Coat", "1 value", "serde"]);
}

#[test]
fn entries_whose_keys_no_longer_fit_or_no_longer_differ_are_reported() {
    let (game, mut session) = running(SCENE);
    let by_cell = json!([[{"row": 1, "floor": 0}, "hall"], [{"row": 1, "floor": 1}, "loft"], [{"row": 2}, "yard"]]);
    session.set("-", "game.Atlas", json!({"by_cell": by_cell, "by_number": {"0": "gate", "7": "well", "300": "far"}}));
    game.install(&second());
    session.rescan();
    let atlas = session.get("-", "game.Atlas");
    assert_eq!(atlas["by_cell"], json!([[{"row": 1}, "loft"], [{"row": 2}, "yard"]]));
    assert_eq!(atlas["by_number"], json!({"0": "gate", "7": "well"}));
    let problems = session.problems("migration-loss");
    assert_eq!(problems.len(), 2, "{problems:?}");
    assert_mentions(&problems[0].message, &["game.Atlas.by_cell", "1 value", "same key"]);
    assert_mentions(&problems[1].message, &["game.Atlas.by_number", "1 value", "300"]);
}

#[test]
fn a_misspelled_field_in_a_scene_is_reported_when_its_plugin_arrives() {
    let scene = "[[object]]\nname = \"ann\"\ngame.Walker = { stepz = 5, route = [{ plaec = \"mill\" }] }\n";
    let game = Game::new(&scene.repeat(2), &[]);
    let mut session = game.start();
    session.step(1);
    game.install(&first());
    session.rescan();
    let problems = session.problems("migration-loss");
    assert_eq!(problems.len(), 2, "{problems:?}");
    assert_mentions(&problems[0].message, &["`game.Walker.route.plaec`", "2 values", "did you mean `place`?"]);
    assert_mentions(&problems[1].message, &["`game.Walker.stepz`", "2 values", "did you mean `steps`?"]);
}
