//! Libraries that come, change and go while the game runs, and what becomes of their data.

use std::fs::{self, File};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Background, Game, Session, assert_mentions, plugin};

const CLOCK: &str = "[[object]]\nname = \"clock\"\nticker.Ticker.ticks = 5\n";
const CAR: &str = "[[object]]\nname = \"car\"\nowner.Tank.fuel = 100\nowner.Witness = {}\nviewer.Driver = {}\n";

fn ticker() -> PathBuf {
    plugin("ticker", "counts_frames", &[])
}

fn second_ticker() -> PathBuf {
    plugin("ticker", "counts_frames", &["second"])
}

fn owner(cfgs: &[&str]) -> PathBuf {
    plugin("owner", "changing_owner", cfgs)
}

fn viewer(cfgs: &[&str]) -> PathBuf {
    plugin("viewer", "changing_viewer", cfgs)
}

/// The name and build of each loaded plugin.
fn builds(session: &mut Session) -> Value {
    let stats = session.stats();
    let plugins = stats["plugins"].as_array().unwrap().iter();
    plugins.map(|plugin| (plugin["name"].as_str().unwrap(), plugin["build"].clone())).collect()
}

/// Runs `scene` in the first build of the `migration` fixture, and then hot reloads the second.
fn migrated(scene: &str) -> Session {
    let game = Game::new(scene, &[&plugin("game", "migration", &[])]);
    let mut session = game.start();
    session.step(3);
    session.assert_no_problems();
    game.install(&plugin("game", "migration", &["second"]));
    session.rescan();
    assert_eq!(builds(&mut session), json!({"game": 2}));
    session
}

fn reload_line(session: &Session, plugin: &str) -> String {
    let stderr = session.stderr();
    let lines: Vec<_> = stderr.lines().filter(|line| line.starts_with(&format!("{plugin}: build 2 "))).collect();
    assert_eq!(lines.len(), 1, "{stderr}");
    lines[0].to_owned()
}

#[test]
fn a_library_that_appears_is_loaded_and_one_that_goes_is_unloaded() {
    let game = Game::new(CLOCK, &[]);
    let mut session = game.start();
    assert_eq!(builds(&mut session), json!({}));

    game.install(&ticker());
    session.rescan();
    assert_eq!(builds(&mut session), json!({"ticker": 1}));
    session.step(2);
    session.expect("clock", "ticker.Ticker.ticks", 7);

    game.remove("ticker");
    session.rescan();
    assert_eq!(builds(&mut session), json!({}));
    assert_eq!(session.step(2), 4);
    assert_eq!(session.object("clock")["data"]["ticker.Ticker"]["ticks"], 7);
}

#[test]
fn changed_content_is_reloaded_even_with_the_old_timestamp() {
    let game = Game::new(CLOCK, &[&ticker()]);
    let mut session = game.start();
    session.step(1);
    let date = game.library("ticker").metadata().unwrap().modified().unwrap();
    let library = game.install(&second_ticker());
    File::options().write(true).open(library).unwrap().set_modified(date).unwrap();
    session.rescan();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 106);
    session.expect("-", "ticker.Total.ticks", 101);
}

#[test]
fn a_new_timestamp_alone_reloads_nothing() {
    let game = Game::new(CLOCK, &[&ticker()]);
    let mut session = game.start();
    session.take_log();
    game.install(&ticker());
    session.rescan();
    assert_eq!(builds(&mut session), json!({"ticker": 1}));
    assert_eq!(session.take_log(), [""; 0]);
}

#[test]
fn overwriting_a_running_library_in_place_is_safe() {
    let game = Game::new(CLOCK, &[&ticker()]);
    let mut session = game.start();
    session.step(1);
    File::options().write(true).open(game.library("ticker")).unwrap().try_lock().unwrap();
    // A process that had mapped this file would fault at its next call.
    fs::write(game.library("ticker"), []).unwrap();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 7);

    game.install(&second_ticker());
    session.rescan();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 107);
}

#[test]
fn a_plugin_is_named_by_its_crate_and_not_by_its_file() {
    let game = Game::new(CLOCK, &[]);
    game.install_as(&ticker(), "anything");
    let mut session = game.start();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 6);

    fs::rename(game.library("anything"), game.library("renamed")).unwrap();
    session.rescan();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 7);
    session.assert_no_problems();
}

#[test]
fn the_folder_is_watched_without_a_rescan() {
    let (first, second) = (ticker(), second_ticker());
    let game = Game::new(CLOCK, &[]);
    let mut running = Background::spawn(&mut game.command("run", &["--headless"]));
    running.wait_for_log("type-absent");
    game.install(&first);
    running.wait_for_log("[ticker] start clock");
    game.install(&second);
    running.wait_for_log("[ticker] reloaded clock");
    game.remove("ticker");
    running.wait_for_log("unloaded");
}

#[test]
fn libraries_that_change_together_reload_together_in_the_order_of_their_plugin_names() {
    let game = Game::new(CAR, &[]);
    game.install_as(&viewer(&[]), "a");
    game.install_as(&owner(&[]), "z");
    let mut session = game.start();
    session.step(1);
    let new_viewer = game.write("new viewer", fs::read(viewer(&["renamed"])).unwrap());
    let new_owner = game.write("new owner", fs::read(owner(&["renamed"])).unwrap());
    fs::rename(new_viewer, game.library("a")).unwrap();
    fs::rename(new_owner, game.library("z")).unwrap();
    session.rescan();

    assert_eq!(session.take_log(), ["[owner] reloaded", "[viewer] reloaded with 0 fuel"]);
    let stderr = session.stderr();
    assert!(stderr.find("owner: build 2").unwrap() < stderr.find("viewer: build 2").unwrap(), "{stderr}");
    // Reloading either one alone would have left the view unbound.
    session.assert_no_problems();
}

#[test]
fn a_reload_runs_reloaded_and_neither_stop_nor_start() {
    let game = Game::new(CLOCK, &[&ticker()]);
    let mut session = game.start();
    session.step(2);
    assert_eq!(session.take_log(), ["[ticker] start clock"]);
    game.install(&second_ticker());
    session.rescan();
    session.step(1);
    assert!(session.finish().success());
    assert_eq!(session.take_log(), ["[ticker] reloaded clock at 7", "[ticker] stop clock"]);
}

#[test]
fn a_reload_prints_one_line_with_plugin_build_time_and_changes() {
    let game = Game::new(&CLOCK.repeat(3), &[&ticker()]);
    let mut session = game.start();
    session.step(1);
    game.install(&second_ticker());
    session.rescan();
    assert_mentions(&reload_line(&session, "ticker"), &["reloaded in ", " ms", "ticker.Ticker (3)", "added wobble"]);
}

#[test]
fn statics_start_over_also_when_an_earlier_build_returns() {
    let game = Game::new(CLOCK, &[&ticker()]);
    let mut session = game.start();
    for next in [second_ticker(), ticker(), second_ticker()] {
        session.step(4);
        session.expect("clock", "ticker.Ticker.updates_in_static", 4);
        game.install(&next);
        session.rescan();
    }
    assert_eq!(builds(&mut session), json!({"ticker": 4}));
    session.expect("clock", "ticker.Ticker.ticks", 5 + 4 + 400 + 4);
}

#[test]
fn fields_migrate_by_name_and_a_new_one_takes_its_default() {
    let mut session = migrated(
        r#"
        [[object]]
        name = "dog"

        [[object]]
        name = "hero"
        Transform.position = [1, 2, 3]
        game.Hero = { title = "組木 the bold", hp = 42, retired = true, friend = "dog" }
        "#,
    );
    let expected = json!({"friend": "dog", "armor": 7, "health": 42, "title": "組木 the bold"});
    assert_eq!(session.get("hero", "game.Hero"), expected);
    session.expect("hero", "Transform.position", [1, 2, 3]);
    assert_mentions(&reload_line(&session, "game"), &["game.Hero (1)", "armor", "retired"]);
    session.assert_no_problems();
}

#[test]
fn fields_migrate_at_any_depth() {
    let mut session = migrated(
        r#"
        [[object]]
        name = "nest"
        [object.game.Nest]
        direct = { label = "a", count = 1 }
        list = [{ label = "b", count = 2 }, { label = "c", count = 3 }]
        optional = { label = "d", count = 4 }
        map.shelf = [{ label = "e", count = 5 }]
        mood.Angry.level = 6
        "#,
    );
    let item = |label: &str, amount: u32| json!({"weight": 2.5, "amount": amount, "label": label});
    let expected = json!({
        "direct": item("a", 1),
        "list": [item("b", 2), item("c", 3)],
        "optional": item("d", 4),
        "map": {"shelf": [item("e", 5)]},
        "mood": {"Furious": {"loud": false, "level": 6.0}},
    });
    assert_eq!(session.get("nest", "game.Nest"), expected);
    session.assert_no_problems();
}

#[test]
fn was_renames_a_component_and_a_resource() {
    let game = Game::new("[[object]]\nname = \"box\"\ngame.OldName.value = 12\n", &[&plugin("game", "migration", &[])]);
    let mut session = game.start();
    session.set("-", "game.OldScore.points", 300);
    game.install(&plugin("game", "migration", &["second"]));
    session.rescan();

    session.expect("box", "game.NewName.value", 12);
    session.expect("-", "game.NewScore.points", 300);
    let dump = session.dump().to_string();
    assert!(!dump.contains("game.Old"), "{dump}");
    session.assert_no_problems();
}

#[test]
fn numbers_convert_where_they_fit() {
    let mut session = migrated(
        r#"
        [[object]]
        name = "n"
        game.Numbers = { widened = 255, narrowed = 200, to_float = -3, to_integer = 4.0, to_double = 0.5, to_unsigned = 6 }
        "#,
    );
    let expected =
        json!({"widened": 255, "narrowed": 200, "to_float": -3.0, "to_integer": 4, "to_double": 0.5, "to_unsigned": 6});
    assert_eq!(session.get("n", "game.Numbers"), expected);
    session.assert_no_problems();
}

#[test]
fn a_number_that_does_not_fit_takes_its_default_and_is_reported() {
    let mut session = migrated(
        r#"
        [[object]]
        name = "n"
        game.Numbers = { widened = 1, narrowed = 256, to_integer = 1e20, to_unsigned = -1 }
        "#,
    );
    let expected =
        json!({"widened": 1, "narrowed": 9, "to_float": 0.0, "to_integer": 9, "to_double": 0.0, "to_unsigned": 9});
    assert_eq!(session.get("n", "game.Numbers"), expected);
    let losses = format!("{:?}", session.problems("migration-loss"));
    assert_mentions(&losses, &["game.Numbers", "narrowed", "to_integer", "to_unsigned"]);
}

#[test]
fn what_cannot_be_migrated_takes_its_default_and_is_reported_with_a_count() {
    let mut session = migrated(&"[[object]]\nname = \"r\"\ngame.Retyped = { changed = \"up\", kept = 8 }\n".repeat(37));
    assert_eq!(session.get("r", "game.Retyped"), json!({"changed": [1.0, 1.0, 1.0], "kept": 8}));
    assert_mentions(&session.problem("migration-loss").message, &["game.Retyped", "changed", "37"]);
}

#[test]
fn a_variant_that_is_gone_takes_the_default_and_is_reported() {
    let mut session = migrated("[[object]]\nname = \"nest\"\ngame.Nest = { mood = \"Bored\", direct.count = 3 }\n");
    session.expect("nest", "game.Nest.mood", "Calm");
    session.expect("nest", "game.Nest.direct.amount", 3);
    assert_mentions(&session.problem("migration-loss").message, &["game.Nest", "mood"]);
}

#[test]
fn a_skipped_field_is_reset_and_a_serde_field_is_migrated() {
    let mut session = migrated("[[object]]\nname = \"h\"\ngame.Hidden = {}\n");
    session.expect("h", "game.Hidden.shown", [3, 3]);
    session.step(1);
    session.expect("h", "game.Hidden.shown", [1, 4]);
}

#[test]
fn active_and_enabled_flags_and_order_survive_a_reload() {
    let scene = r#"
        [[object]]
        name = "inactive"
        active = false
        ticker.Ticker = {}

        [[object]]
        name = "disabled"
        disabled = ["ticker.Ticker"]
        ticker.Ticker = {}

        [[object]]
        name = "running"
        ticker.Ticker = {}
    "#;
    let game = Game::new(scene, &[&ticker()]);
    let mut session = game.start();
    session.step(1);
    game.install(&second_ticker());
    session.rescan();
    session.step(1);
    assert_eq!(session.object_names(), ["inactive", "disabled", "running"]);
    for (name, ticks) in [("inactive", 0), ("disabled", 0), ("running", 101)] {
        session.expect(name, "ticker.Ticker.ticks", ticks);
    }
}

#[test]
fn a_build_whose_data_cannot_be_made_leaves_the_old_one_running_with_its_data() {
    let scene = "[[object]]\nname = \"hero\"\ngame.Hero.hp = 42\ngame.Hidden = {}\ngame.Zapped.value = 3\n";
    let game = Game::new(scene, &[&plugin("game", "migration", &[])]);
    let mut session = game.start();
    session.step(2);
    let before = session.dump();
    game.install(&plugin("game", "migration", &["second", "panicking_default"]));
    session.rescan();

    assert_eq!(builds(&mut session), json!({"game": 1}));
    assert_eq!(session.dump(), before);
    assert_mentions(&format!("{:?}", session.all_problems()), &["game.Zapped", "no default today"]);
    session.step(1);
    session.expect("hero", "game.Hidden.shown", [3, 3]);
}

#[test]
fn data_of_a_removed_plugin_is_kept_and_comes_alive_in_a_later_build() {
    let game = Game::new(CLOCK, &[&ticker()]);
    let mut session = game.start();
    session.step(2);
    session.take_log();
    game.remove("ticker");
    session.rescan();
    session.step(10);
    assert_eq!(session.dump()["resources"]["ticker.Total"], json!({"ticks": 2}));

    game.install(&second_ticker());
    session.rescan();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 107);
    session.expect("-", "ticker.Total.ticks", 102);
    let log = session.take_log();
    assert!(!log.iter().any(|line| line.contains("start") || line.contains("stop")), "{log:?}");
}

#[test]
fn behaviors_whose_plugin_arrives_late_start_then_with_the_scenes_data() {
    let game = Game::new(CLOCK, &[]);
    let mut session = game.start();
    session.step(3);
    assert_mentions(&session.problem("type-absent").message, &["ticker.Ticker"]);
    assert_eq!(session.object("clock")["data"]["ticker.Ticker"], json!({"ticks": 5}));

    game.install(&ticker());
    session.rescan();
    assert_eq!(session.take_log(), ["[ticker] start clock"]);
    session.expect("clock", "ticker.Ticker.ticks", 5);
}

#[test]
fn names_and_enums_in_a_scene_are_understood_by_a_plugin_that_arrives_late() {
    let game = Game::new("[[object]]\nname = \"a\"\ngame.Props = { stance = \"lyingdown\", friend = \"a\" }\n", &[]);
    let mut session = game.start();
    session.step(1);
    game.install(&plugin("game", "scene_fields", &[]));
    session.rescan();
    assert_eq!(session.get("a", "game.Props.stance"), "LyingDown");
    assert_eq!(session.get("a", "game.Props.friend"), "a");
}

#[test]
fn data_of_a_type_that_one_build_lacks_is_kept_for_the_next() {
    let game = Game::new(CLOCK, &[&ticker()]);
    let mut session = game.start();
    session.step(2);
    game.install(&plugin("ticker", "changing_owner", &[]));
    session.rescan();
    session.step(5);
    game.install(&ticker());
    session.rescan();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 8);
}

#[test]
fn absent_data_goes_with_its_object() {
    let game = Game::new(CLOCK, &[]);
    game.write_scene("other", "[[object]]\nname = \"clock\"\n");
    let mut session = game.start();
    session.ok("scene other");
    game.install(&ticker());
    session.rescan();
    assert_eq!(session.take_log(), [""; 0]);
    assert_eq!(session.object("clock")["data"].get("ticker.Ticker"), None);
}

#[test]
fn a_view_stays_bound_when_its_owner_adds_and_moves_fields() {
    let game = Game::new(CAR, &[&owner(&[]), &viewer(&[])]);
    let mut session = game.start();
    session.step(2);
    game.install(&owner(&["grown"]));
    session.rescan();
    session.set("car", "owner.Tank.label", "diesel");
    session.step(2);
    assert_eq!(session.get("car", "owner.Tank"), json!({"label": "diesel", "fuel": 96}));
    session.expect("car", "viewer.Driver.fuel_seen", 97);
    assert_eq!(builds(&mut session), json!({"owner": 2, "viewer": 1}));
    session.assert_no_problems();
}

#[test]
fn a_view_is_unbound_while_its_field_is_gone_and_binds_again_by_itself() {
    let game = Game::new(CAR, &[&owner(&[]), &viewer(&[])]);
    let mut session = game.start();
    session.step(2);
    game.install(&owner(&["renamed"]));
    session.rescan();
    session.step(3);
    let counts = json!({"processor": 2, "handler": 2, "viewless_processor": 5, "get": 2, "unbound_get": 3});
    assert_eq!(session.get("-", "viewer.Counts"), counts);
    session.expect("car", "owner.Tank.charge", 0);
    assert_eq!(session.dropped_commands(), 3);
    assert_mentions(&session.problem("view-unbound").message, &["viewer", "owner", "fuel"]);
    assert_eq!(session.stderr().matches("[view-unbound]").count(), 1);

    game.install(&owner(&[]));
    session.rescan();
    session.step(1);
    let counts = json!({"processor": 3, "handler": 3, "viewless_processor": 6, "get": 3, "unbound_get": 3});
    assert_eq!(session.get("-", "viewer.Counts"), counts);
    session.expect("car", "owner.Tank.fuel", 97);
}

#[test]
fn a_view_binds_when_its_owner_arrives_and_unbinds_when_it_is_removed() {
    let game = Game::new(CAR, &[&viewer(&[])]);
    let mut session = game.start();
    session.step(1);
    game.install(&owner(&[]));
    session.rescan();
    session.step(2);
    game.remove("owner");
    session.rescan();
    session.step(4);
    let counts = json!({"processor": 2, "handler": 2, "viewless_processor": 7, "get": 2, "unbound_get": 5});
    assert_eq!(session.get("-", "viewer.Counts"), counts);
    assert_eq!(session.object("car")["data"]["owner.Tank"], json!({"fuel": 98}));
}

#[test]
fn of_two_files_with_one_plugin_name_the_loaded_one_stays() {
    let game = Game::new(CLOCK, &[&ticker()]);
    let mut session = game.start();
    session.step(1);
    // Its name sorts first, so the other file wins only because it was loaded first.
    let twin = game.install_as(&second_ticker(), "a_twin");
    session.rescan();
    session.rescan();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 7);

    let problem = session.problem("duplicate-plugin");
    let [twin, loaded] = [twin, game.library("ticker")].map(|path| path.file_name().unwrap().display().to_string());
    assert_mentions(&problem.message, &[&twin, &loaded]);
    assert_eq!(problem.count, 1);

    game.remove("a_twin");
    session.rescan();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 8);
}
