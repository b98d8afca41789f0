//! Mods: their libraries, assets and changes, their order, and what breaks them.

use std::fs;

use serde_json::json;

use crate::scenes::assets::png;
use crate::scenes::prefabs::{parts, workshop};
use crate::support::{Game, Session, assert_mentions, library_file_name};

const SCENE: &str =
    "[[object]]\nname = 'plain'\nprefab = 'car'\n[[object]]\nname = 'tuned'\nprefab = 'car'\nparts.Engine.fuel = 3";

fn add_mod(game: &Game, name: &str, keys: &str) {
    game.write(format!("mods/{name}/mod.toml"), format!("name = '{name}'\nversion = '1.2'\n{keys}\n"));
}

fn fuel(amount: u32) -> String {
    format!("[prefabs.car]\nparts.Engine.fuel = {amount}")
}

#[track_caller]
fn active(session: &mut Session) -> Vec<String> {
    serde_json::from_value(session.stats()["mods"].take()).unwrap()
}

#[test]
fn changes_apply_field_by_field_in_the_stated_order_and_check_says_who_wins() {
    let game = workshop(SCENE);
    add_mod(&game, "a", &format!("needs = ['c 1.1', 'parts']\n{}", fuel(100)));
    add_mod(
        &game,
        "b",
        &format!("after = ['absent']\n{}\nparts.Engine.power = 7\n'/wheel'.Mesh.shape = 'plane'", fuel(200)),
    );
    add_mod(&game, "c", &fuel(300));
    add_mod(&game, "d", &format!("active = false\n{}", fuel(400)));
    let mut session = game.start();
    assert_eq!(active(&mut session), ["b", "c", "a"]);
    session.tap("B");
    for (car, amount) in [("plain", 100), ("tuned", 3), ("car", 100)] {
        session.expect(car, "parts.Engine.fuel", amount);
        session.expect(&format!("{car}/wheel"), "Mesh.shape", "Plane");
    }
    session.expect("plain", "parts.Engine.power", 7);
    session.assert_no_problems();
    let lines = [
        "mod `b` sets parts.Engine.fuel in prefabs/car.toml, over the game",
        "mod `c` sets parts.Engine.fuel in prefabs/car.toml, over mod `b`",
        "mod `a` sets parts.Engine.fuel in prefabs/car.toml, over mod `c`",
        "mod `d` is not active",
    ];
    assert_mentions(&game.run("check", &[]).success().stderr, &lines);
}

#[test]
fn assets_overlay_by_path_and_a_damaged_one_gives_way_to_the_one_beneath() {
    let game = Game::new("[[layer]]\nname = 'main'\ncamera = '2d'\n[[object]]\nSprite.path = 'a.png'", &[]);
    game.configure("window = { width = 16, height = 16 }");
    game.write("assets/a.png", png(16, [255, 0, 0, 255]));
    for (name, color) in [("one", [0, 255, 0, 255]), ("two", [0, 0, 255, 255])] {
        add_mod(&game, name, "");
        game.write(format!("mods/{name}/assets/a.png"), png(16, color));
    }
    let said = ["mod `one` overrides a.png of the game", "mod `two` overrides a.png of mod `one`"];
    assert_mentions(&game.run("check", &[]).success().stderr, &said);
    let mut session = game.start();
    session.screenshot().assert_shows(8, 8, [0, 0, 255]);
    game.write("mods/two/assets/a.png", "damaged");
    session.rescan();
    session.screenshot().assert_shows(8, 8, [0, 0, 255]);
    let mut session = game.start();
    session.screenshot().assert_shows(8, 8, [0, 255, 0]);
    assert_mentions(&session.problem("asset-error").message, &["two/assets/a.png"]);
    fs::remove_dir_all(game.path().join("mods")).unwrap();
    session.rescan();
    session.screenshot().assert_shows(8, 8, [255, 0, 0]);
}

#[test]
fn a_mod_comes_and_goes_during_play_and_a_save_made_with_it_loads_without_it() {
    let game = workshop("[[object]]\nname = 'hero'\nprefab = 'hero'");
    game.remove("parts");
    game.write("assets/prefabs/hero.toml", "Mesh = {}");
    let mut session = game.start();
    session.set("hero", "Transform.position.x", 4);
    add_mod(&game, "engines", "[prefabs.hero]\nparts.Engine.power = 3\nMesh.shape = 'sphere'");
    game.write(format!("mods/engines/plugins/{}", library_file_name("parts")), fs::read(parts(&[])).unwrap());
    game.write("mods/engines/assets/prefabs/car.toml", "parts.Engine = {}");
    session.rescan();
    session.expect("hero", "parts.Engine.power", 3);
    session.set("-", "shop.Desk.prefab", "car");
    session.tap("A");
    let save = game.path().join("save");
    session.ok(&format!("save {}", save.display()));

    add_mod(&game, "engines", "active = false");
    session.rescan();
    assert_eq!(session.stats()["plugins"].as_array().unwrap().len(), 1);
    let data = session.object("hero")["data"].take();
    assert_eq!([&data["Mesh"]["shape"], &data["Transform"]["position"][0]], [&json!("Cube"), &json!(4.0)]);
    assert!(data.get("parts.Engine").is_none());

    fs::remove_dir_all(game.path().join("mods")).unwrap();
    fs::remove_file(game.path().join("assets/prefabs/car.toml")).unwrap();
    let mut session = game.start_with("run", &["--load", save.to_str().unwrap()]);
    session.step(2);
    assert_eq!(session.object_names(), ["hero", "made1"]);
    session.expect("hero", "Transform.position.x", 4);
    session.assert_no_problems();
}

#[test]
fn a_broken_mod_is_skipped_whole_with_one_message_and_starts_once_it_is_fixed() {
    let library = format!("plugins/{}", library_file_name("junk"));
    let cases = [
        ("needs = [", "", "mod.toml:"),
        ("neds = []", "", "did you mean `needs`"),
        ("needs = ['absent']", "", "no such mod or plugin"),
        ("needs = ['good 2']", "", "the one here is 1.2.0"),
        ("[prefabs.cat]\nMesh = {}", "", "did you mean `car.toml`"),
        ("[prefabs.car.parts.Engine]\npowr = 1", "", "did you mean `power`"),
        ("[prefabs.car.'/tyre']\nactive = false", "", "no object `tyre`"),
        ("", library.as_str(), "not a shared library"),
        ("", "assets/scenes/main.toml", "not valid TOML"),
        ("", "assets/prefabs/car.toml", "not valid TOML"),
        ("", "assets/scenes/main.toml [[object]]\nparent = 'nobody'", "no object `nobody`"),
        ("", "assets/prefabs/car.toml Mesh = {}", "no object `wheel`"),
        ("", "assets/prefabs/car.toml prefab = 'car'", "car -> car"),
        ("", "assets/prefabs/more.toml prefab = 'absent'", "absent.toml"),
    ];
    for (keys, junk, cause) in cases {
        let game = workshop(&format!("{SCENE}\n'/wheel'.active = true"));
        add_mod(&game, "good", &fuel(20));
        add_mod(&game, "worse", keys);
        game.write("mods/worse/assets/prefabs/extra.toml", "Mesh = {}");
        let (file, text) = junk.split_once(' ').unwrap_or((junk, "this is junk"));
        let junk = (!file.is_empty()).then(|| game.write(format!("mods/worse/{file}"), text));
        let mut session = game.start();
        session.rescan();
        assert_eq!(active(&mut session), ["good"], "{cause}");
        session.expect("plain", "parts.Engine.fuel", 20);
        let [problem] = session.all_problems().try_into().unwrap();
        assert_mentions(&format!("{} {}", problem.code, problem.message), &["mod-skipped", "worse", cause]);
        game.run("check", &[]).exits_with(1);
        junk.iter().for_each(|file| fs::remove_file(file).unwrap());
        add_mod(&game, "worse", &fuel(30));
        session.rescan();
        session.expect("plain", "parts.Engine.fuel", 30);
    }
}

#[test]
fn a_mod_with_a_plugin_that_the_game_or_an_earlier_mod_has_is_skipped_whole() {
    let game = workshop(SCENE);
    for (name, amount) in [("first", 20), ("second", 30)] {
        add_mod(&game, name, &fuel(amount));
        game.write(format!("mods/{name}/plugins/{}", library_file_name("own")), fs::read(parts(&[])).unwrap());
    }
    let mut session = game.start();
    assert!(active(&mut session).is_empty());
    session.expect("plain", "parts.Engine.fuel", 10);
    let problems = session.all_problems();
    assert!(problems.len() == 2 && problems.iter().all(|it| it.code == "mod-skipped"), "{problems:?}");
    assert_mentions(&problems[0].message, &["first", "the plugin `parts` comes from", &library_file_name("parts")]);

    game.remove("parts");
    session.rescan();
    assert_eq!(active(&mut session), ["first"]);
    session.expect("plain", "parts.Engine.fuel", 20);

    fs::remove_dir_all(game.path().join("mods/first")).unwrap();
    session.rescan();
    assert_eq!(active(&mut session), ["second"]);
    session.expect("plain", "parts.Engine.fuel", 30);
    assert_eq!(session.problems("duplicate-plugin"), []);
}

#[test]
fn mods_that_need_each_other_a_skipped_one_or_one_name_are_skipped() {
    let game = workshop(SCENE);
    for (name, keys) in [("a", "needs = ['b']"), ("b", "after = ['a']"), ("c", "oops = 1"), ("d", "needs = ['e']")] {
        add_mod(&game, name, keys);
    }
    add_mod(&game, "e", "active = false");
    add_mod(&game, "f", "after = ['a']");
    game.write("mods/g/mod.toml", "name = 'f'");
    game.write("mods/h/readme.txt", "");
    let mut session = game.start();
    assert_eq!(active(&mut session), ["f"]);
    let messages: Vec<String> = session.problems("mod-skipped").into_iter().map(|it| it.message).collect();
    let causes = ["cycle", "cycle", "`oops`", "`e`, which is not active", "has its name", "no mod.toml"];
    assert_eq!(messages.len(), causes.len());
    messages.iter().zip(causes).for_each(|(message, cause)| assert_mentions(message, &[cause]));
}
