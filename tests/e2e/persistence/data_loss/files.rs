//! A mistake in a file loses nothing once it is undone.

use serde_json::json;

use super::{Keeper, library};
use crate::support::{Game, layer, object};

fn scene() -> String {
    let hero =
        ["parent = 'floor'", "Transform.position = [1, 0, 0]", "game.Hero.hp = 10", "game.Hero.friend = 'floor'"];
    layer("main", &[]) + &object("floor", &[]) + &object("hero", &hero) + &object("pet", &["game.Hero.hp = 2"])
}

/// A game in which gameplay has changed the values from the scene file.
fn played() -> Keeper {
    let mut keeper = Keeper::of(&scene());
    keeper.step(3);
    keeper.set("hero", "game.Hero", json!({"hp": 7, "xp": 777}));
    keeper.set("hero", "Transform.position", json!([5, 5, 5]));
    keeper.set("pet", "game.Hero.friend", "hero");
    keeper
}

fn save_scene(keeper: &mut Keeper, text: &str) {
    keeper.game.write_scene("main", text);
    keeper.rescan();
}

#[test]
fn a_scene_cut_at_any_byte_or_with_a_typo_in_a_name_and_then_restored_gives_back_the_live_state() {
    let (whole, mut keeper) = (scene(), played());
    let before = keeper.dump()["objects"].take();
    let typos = [("game.Hero", "game.Heor"), ("'hero'", "'heor'"), ("Transform", "Trasform"), ("= 10", "= 1")];
    let typos = typos.map(|(right, wrong)| whole.replace(right, wrong));
    for slip in (0..whole.len()).map(|end| whole[..end].to_owned()).chain(typos) {
        save_scene(&mut keeper, &slip);
        save_scene(&mut keeper, &whole);
        assert_eq!(keeper.dump()["objects"], before, "after\n{slip}");
    }
    keeper.step(7);
    keeper.expect("hero", "game.Hero.gifts", 11);
}

#[test]
fn what_an_edit_has_taken_away_travels_with_a_save() {
    let mut keeper = played();
    let before = keeper.dump()["objects"].take();
    save_scene(&mut keeper, &(layer("main", &[]) + &object("floor", &[])));
    assert_eq!(keeper.object_names(), ["floor"]);
    keeper.order("save a");
    keeper.restart(&[]);
    keeper.order("load a");
    save_scene(&mut keeper, &scene());
    assert_eq!(keeper.dump()["objects"], before);
}

#[test]
fn a_mistake_is_undone_whatever_saves_and_loads_come_between() {
    let slips = [
        scene().replace("game.Hero.hp = 10", "game.Heor.hp = 10").replace("game.Hero.friend", "game.Heor.friend"),
        layer("main", &[]) + &object("floor", &[]),
    ];
    for (slip, steps) in slips.iter().flat_map(|it| {
        ["slip save undo load", "save slip load undo", "slip save restart load undo"].map(|steps| (it, steps))
    }) {
        let mut keeper = played();
        let before = keeper.get("hero", "game.Hero");
        for step in steps.split(' ') {
            match step {
                "slip" => save_scene(&mut keeper, slip),
                "undo" => save_scene(&mut keeper, &scene()),
                "restart" => keeper.restart(&[]),
                _ => _ = keeper.order(&format!("{step} a")),
            }
        }
        assert_eq!(keeper.get("hero", "game.Hero"), before, "{steps}\n{slip}");
    }
}

#[test]
fn one_undo_takes_back_several_edits_of_a_value() {
    let mut keeper = played();
    ["= 1", "= 15", "= 10"].iter().for_each(|value| save_scene(&mut keeper, &scene().replace("= 10", value)));
    keeper.expect("hero", "game.Hero.hp", 7);
}

#[test]
fn what_play_has_removed_stays_gone_through_a_mistake_but_a_new_object_of_its_name_appears() {
    let mut keeper = played();
    _ = ["demote hero", "destroy pet"].map(|order| keeper.order(order));
    let before = keeper.dump()["objects"].take();
    let without_pet = scene()[..scene().rfind("[[object]]").unwrap()].to_owned();
    save_scene(&mut keeper, &without_pet.replace("game.Hero", "game.Heor"));
    save_scene(&mut keeper, &scene());
    assert_eq!(keeper.dump()["objects"], before);
    save_scene(&mut keeper, &without_pet);
    save_scene(&mut keeper, &(without_pet + &object("pet", &["Transform.position = [9, 9, 9]"])));
    keeper.expect("pet", "Transform.position.x", 9.0);
}

#[test]
fn an_object_that_returns_with_another_value_takes_that_one() {
    let mut keeper = played();
    save_scene(&mut keeper, &(layer("main", &[]) + &object("floor", &[])));
    save_scene(&mut keeper, &scene().replace("hp = 10", "hp = 99"));
    keeper.expect("hero", "game.Hero.hp", 99);
    keeper.expect("hero", "game.Hero.xp", 777);
}

#[test]
fn a_change_of_scene_lets_go_of_what_an_edit_has_taken_away() {
    let mut keeper = played();
    save_scene(&mut keeper, &object("floor", &[]));
    keeper.ok("scene main");
    save_scene(&mut keeper, &scene());
    keeper.expect("hero", "game.Hero.xp", 0);
}

#[test]
fn a_mistake_in_the_manifest_of_a_mod_costs_nothing() {
    let game = Game::new(&object("hero", &["prefab = 'hero'"]), &[&library(&[])]);
    game.write("assets/prefabs/hero.toml", "Transform.position = [1, 0, 0]");
    let manifest =
        "name = 'tough'\nversion = '1.0.0'\n[prefabs.hero]\ngame.Hero.hp = 50\nTransform.position = [2, 0, 0]\n";
    game.write("mods/tough/mod.toml", manifest);
    let mut keeper = Keeper::in_game(game);
    keeper.set("hero", "game.Hero", json!({"hp": 37, "xp": 777}));
    keeper.set("hero", "Transform.position", json!([5, 5, 5]));
    let before = keeper.dump()["objects"].take();
    let slips = [("version", "verison"), ("= 50", "= "), ("prefabs.hero", "prefabs.heor"), ("game.Hero", "game.Heor")];
    for slip in slips.map(|(right, wrong)| manifest.replace(right, wrong)).into_iter().chain([manifest[..33].into()]) {
        for text in [&slip, manifest] {
            keeper.game.write("mods/tough/mod.toml", text);
            keeper.rescan();
        }
        assert_eq!(keeper.dump()["objects"], before, "after\n{slip}");
    }
}
