//! What a plugin learns of its saves, and what they leave out.

use std::fs;

use serde_json::json;

use super::Keeper;
use crate::support::{assert_mentions, kumiki, layer, object, run};

#[test]
fn a_plugin_hears_how_a_save_and_a_load_went() {
    let mut keeper = Keeper::new();
    assert_eq!(keeper.order("save a"), "[game] saved a None");
    keeper.step(5);
    assert_eq!(keeper.order("load a"), "[game] loaded a None at 1");
    assert_mentions(&keeper.order("load b"), &["loaded b Some(", "cannot be read", "at 2"]);
    assert_mentions(&keeper.order("save a/b"), &["saved a/b Some(", "cannot name a save"]);
    fs::create_dir(keeper.file("saves/c.save")).unwrap();
    assert_mentions(&keeper.order("save c"), &["saved c Some(", "cannot save"]);
}

#[test]
fn saves_are_listed_and_deleted_and_a_damaged_one_is_none_but_is_not_written_over() {
    let mut keeper = Keeper::new();
    _ = ["save b", "save c", "save a", "delete c", "delete c", "has c"].map(|order| keeper.order(order));
    let expected =
        json!({"order": "", "has": false, "listed": [["a", "frame 3"], ["b", "frame 1"]], "are_times_known": true});
    assert_eq!(keeper.get("-", "game.Menu"), expected);
    keeper.assert_no_problems();

    let cut = fs::read(keeper.file("saves/b.save")).unwrap()[..100].to_vec();
    fs::write(keeper.file("saves/b.save"), &cut).unwrap();
    keeper.order("has b");
    keeper.expect("-", "game.Menu.has", false);
    keeper.expect("-", "game.Menu.listed", json!([["a", "frame 3"]]));
    keeper.order("save b");
    assert_eq!(fs::read(keeper.file("saves/b.save.kept-1")).unwrap(), cut);
}

#[test]
fn names_work_in_every_script_and_however_an_accent_is_spelled() {
    let mut keeper = Keeper::new();
    for (saved, loaded) in
        [("हिन्दी", "हिन्दी"), ("บันทึกที่ 1", "บันทึกที่ 1"), ("Zoe\u{301}", "Zoé"), ("ذخیره\u{200c}ها", "ذخیره\u{200c}ها")]
    {
        assert!(keeper.order(&format!("save {saved}")).ends_with("None"), "{saved}");
        assert_mentions(&keeper.order(&format!("load {loaded}")), &["None at"]);
    }
}

#[test]
fn transient_objects_and_layers_are_left_out_and_those_of_the_scene_are_made_anew() {
    let scene = [
        layer("main", &[]),
        layer("menu", &["transient = true"]),
        object("hero", &["game.Hero.friend = 'hint'"]),
        object("hint", &["parent = 'hero'", "Transient = {}", "game.Hero.hp = 1"]),
        object("read", &["Transient = {}"]),
        object("resume", &["layer = 'menu'", "game.Hero.hp = 2"]),
    ];
    let mut keeper = Keeper::of(&scene.concat());
    keeper.order("destroy read");
    ["hero", "hint", "resume"].iter().for_each(|name| keeper.set(name, "game.Hero.hp", 50));
    keeper.order("save a");
    keeper.order("load a");
    let mut names = keeper.object_names();
    names.sort();
    assert_eq!(names, ["hero", "hint", "resume", "torch", "torch", "torch"]);
    assert_eq!(["hero", "hint", "resume"].map(|name| keeper.get(name, "game.Hero.hp")), [50, 1, 2]);
    assert_eq!((keeper.dump()["layers"].as_array().unwrap().len(), keeper.stats()["coroutines"].take()), (2, json!(3)));
    keeper.expect("hero", "game.Hero.friend", json!(null));
    keeper.assert_no_problems();
}

#[test]
fn games_made_in_folders_of_one_name_have_their_own_ids_and_refuse_each_others_saves() {
    let [first, second] = [0; 2].map(|_| {
        let folder = tempfile::tempdir().unwrap();
        run(kumiki().arg("new").arg(folder.path().join("game"))).success();
        fs::read_to_string(folder.path().join("game/kumiki.toml")).unwrap()
    });
    let mut keeper = Keeper::new();
    keeper.order("save before ids");
    keeper.game.configure(&first);
    keeper.restart(&[]);
    keeper.order("save a");
    keeper.game.configure(&second);
    keeper.restart(&[]);
    assert_mentions(&keeper.order("load a"), &["belongs to another game", "game-"]);
    assert_mentions(&keeper.order("load before ids"), &["None at"]);
}
