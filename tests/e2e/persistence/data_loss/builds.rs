//! Data that does not fit a build's types is set aside.

use serde_json::{Value, json};

use super::Keeper;
use crate::support::{assert_mentions, object};

fn veteran() -> (Keeper, Value) {
    let mut keeper = Keeper::new();
    let bag = json!([{"count": 1, "gem": "ruby"}, {"count": 2, "gem": "opal"}]);
    let hero = json!({"gold": 500, "xp": 300, "weapon": "Laser", "bag": bag, "skills": [["Sword", 1], ["Laser", 2]]});
    keeper.set("hero", "game.Hero", hero);
    let hero = keeper.get("hero", "game.Hero");
    (keeper, hero)
}

#[test]
fn it_returns_with_a_build_that_has_a_place_and_what_was_played_meanwhile_stays() {
    let (mut keeper, mut expected) = veteran();
    keeper.reload(&["older"]);
    assert_mentions(
        &keeper.stderr(),
        &["set aside bag.gem, added coins, set aside gold", "`game.Hero.xp`: 1 value set aside"],
    );
    keeper.set(
        "hero",
        "game.Hero",
        json!({"hp": 7, "bag": [{"count": 9}, {"count": 2}, {"count": 1}], "skills": [["Sword", 5]]}),
    );
    keeper.reload(&[]);
    expected["hp"] = json!(7);
    expected["bag"] = json!([{"count": 9, "gem": ""}, expected["bag"][1], expected["bag"][0]]);
    expected["skills"]["Sword"] = json!(5);
    assert_eq!(keeper.get("hero", "game.Hero"), expected);
}

#[test]
fn a_late_was_still_finds_the_old_name() {
    let (mut keeper, _) = veteran();
    keeper.reload(&["older"]);
    _ = ["save a", "load a"].map(|order| keeper.order(order));
    keeper.reload(&["renamed"]);
    keeper.expect("hero", "game.Hero.coins", 500);
}

#[test]
fn the_renaming_of_a_type_can_be_undone_and_an_older_build_does_not_blank_it() {
    let mut keeper = Keeper::new();
    keeper.set("-", "game.Bank.gold", 500);
    keeper.reload(&["renamed"]);
    keeper.set("-", "game.Vault.gold", 600);
    keeper.reload(&[]);
    keeper.expect("-", "game.Bank.gold", 600);
    for cfgs in [&["renamed"][..], &[], &["renamed"]] {
        keeper.restart(cfgs);
        keeper.step(1);
    }
    keeper.expect("-", "game.Vault.gold", 600);
    keeper.set("-", "game.Vault.gold", 0);
    keeper.restart(&["renamed"]);
    keeper.expect("-", "game.Vault.gold", 0);
}

#[test]
fn a_build_in_which_a_resource_is_not_of_the_profile_leaves_it_there() {
    let mut keeper = Keeper::new();
    keeper.set("-", "game.Bank.gold", 500);
    keeper.restart(&["older"]);
    keeper.set("-", "game.Record.best", 1);
    keeper.restart(&[]);
    keeper.expect("-", "game.Bank.gold", 500);
}

#[test]
fn a_typo_in_a_field_that_has_reached_the_scene_too_can_be_undone() {
    let scene = |field: &str| object("hero", &[&format!("game.Hero.{field} = 5")]);
    let mut keeper = Keeper::of(&scene("gold"));
    keeper.set("hero", "game.Hero.gold", 500);
    for (cfgs, field) in [(&["older"][..], "coins"), (&[], "gold")] {
        keeper.reload(cfgs);
        keeper.game.write_scene("main", &scene(field));
        keeper.rescan();
    }
    keeper.expect("hero", "game.Hero.gold", 500);
}

#[test]
fn it_travels_with_a_save_that_an_older_build_loads_and_writes_again() {
    let (mut keeper, expected) = veteran();
    keeper.order("save a");
    keeper.restart(&["older"]);
    keeper.order("load a");
    assert_mentions(&format!("{:?}", keeper.problems("migration-loss")), &["`game.Hero.gold`: 1 value set aside"]);
    keeper.order("save a");
    keeper.restart(&[]);
    keeper.order("load a");
    assert_eq!(keeper.get("hero", "game.Hero"), expected);
    assert!(!keeper.file("saves/a.save.kept-1").exists());
}

#[test]
fn where_play_has_written_over_it_that_is_said_and_the_old_file_is_kept_once() {
    let (mut keeper, expected) = veteran();
    keeper.order("save a");
    keeper.restart(&["older"]);
    keeper.order("load a");
    keeper.set("hero", "game.Hero", json!({"weapon": "Sword", "bag": [{"count": 2}]}));
    keeper.order("save a");
    keeper.set("hero", "game.Hero.xp", 1);
    keeper.order("save a");
    let said = format!("{:?}", keeper.problems("migration-loss"));
    assert_mentions(&said, &["`game.Hero.weapon` has changed", "`game.Hero.bag` has changed", "a.save.kept-1"]);
    assert!(!keeper.file("saves/a.save.kept-2").exists());

    keeper.restart(&[]);
    keeper.order("load a");
    keeper.expect("hero", "game.Hero.weapon", "Sword");
    keeper.expect("hero", "game.Hero.bag", json!([{"count": 2, "gem": "opal"}]));
    keeper.expect("hero", "game.Hero.gold", 500);
    let kept = keeper.file("saves/a.save.kept-1");
    keeper.ok(&format!("load {}", kept.display()));
    assert_eq!(keeper.get("hero", "game.Hero"), expected);
}

#[test]
fn it_goes_with_its_component() {
    let (mut keeper, _) = veteran();
    keeper.reload(&["older"]);
    keeper.ok("scene main");
    keeper.reload(&[]);
    keeper.expect("hero", "game.Hero.gold", 0);
}

#[test]
fn an_older_build_keeps_what_it_does_not_know_of_the_profile() {
    let mut keeper = Keeper::new();
    keeper.set("-", "game.Record", json!({"best": 9, "found": ["Stick", "Laser"], "medals": ["first"]}));
    keeper.restart(&["older"]);
    keeper.set("-", "game.Record", json!({"best": 12, "found": ["Stick", "Sword"]}));
    keeper.restart(&[]);
    let expected =
        json!({"scores": [], "best": 12, "volume": 0, "found": ["Stick", "Sword", "Laser"], "medals": ["first"]});
    assert_eq!(keeper.get("-", "game.Record"), expected);
}

#[test]
fn two_instances_keep_each_others_changes_to_the_profile() {
    let mut first = Keeper::new();
    let mut second = Keeper::in_game(first.game.clone());
    first.set("-", "game.Record", json!({"best": 9000, "medals": ["first"]}));
    second.set("-", "game.Record", json!({"volume": 3, "medals": ["second"]}));
    first.set("-", "game.Record.found", json!(["Sword"]));
    assert!(second.finish().success());
    first.restart(&[]);
    let record = first.get("-", "game.Record");
    assert_eq!(json!([record["best"], record["volume"], record["found"]]), json!([9000, 3, ["Sword"]]));
    assert_eq!(record["medals"].as_array().unwrap().len(), 2);
}

#[test]
fn two_instances_never_mix_their_orders_of_one_list() {
    let mut first = Keeper::new();
    first.set("-", "game.Record.scores", json!([30, 20, 10]));
    first.restart(&[]);
    let mut second = Keeper::in_game(first.game.clone());
    second.set("-", "game.Record.scores", json!([900, 30, 20]));
    assert!(second.finish().success());
    first.set("-", "game.Record.scores", json!([30, 25, 20]));
    first.restart(&[]);
    first.expect("-", "game.Record.scores", json!([30, 25, 20]));
    assert!(first.file("profile.kumiki.kept-1").exists());
}
