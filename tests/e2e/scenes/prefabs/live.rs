//! Saving a scene or prefab while the game runs.

use serde_json::json;

use super::{CAR, drives_own_wheel, instance, parts, workshop};
use crate::support::{Game, Session, assert_mentions, layer, object};

#[track_caller]
fn edit_scene(game: &Game, session: &mut Session, scene: &[String]) {
    game.write_scene("main", &scene.concat());
    session.rescan();
}

#[track_caller]
fn edit_car(game: &Game, session: &mut Session, text: &str) {
    game.write("assets/prefabs/car.toml", text);
    session.rescan();
}

#[test]
fn a_scene_edit_changes_the_edited_fields_and_leaves_the_rest_of_play_alone() {
    let hero = |keys: &str| [object("hero", &[keys, "shop.Greeter = {}"])];
    let game = workshop(&hero("parts.Engine = { power = 2, fuel = 3, tuning.low = 4 }").concat());
    let mut session = game.start();
    session.set("hero", "parts.Engine", json!({"power": 20, "fuel": 30, "tuning": {"low": 40, "high": 50}}));
    session.set("hero", "Transform.position", [1, 2, 3]);
    session.tap("B");
    session.take_log();
    edit_scene(
        &game,
        &mut session,
        &hero("parts.Engine = { power = 2.0, tuning.low = 6 }\nTransform.scale = [3, 3, 3]"),
    );
    let engine = json!({"power": 20, "fuel": 50, "tuning": {"low": 6, "high": 50}, "drives": null, "noise": ""});
    session.expect("hero", "parts.Engine", engine);
    session.expect("hero", "Transform", json!({"position": [1, 2, 3], "rotation": [0, 0, 0], "scale": [3, 3, 3]}));
    assert_eq!(session.object_names(), ["hero", "car", "wheel"]);
    assert_eq!(session.take_log(), [""; 0]);
    session.assert_no_problems();
}

#[test]
fn objects_and_components_come_and_go_with_the_file_but_what_play_destroyed_stays_gone() {
    let greeter = "shop.Greeter = {}";
    let game = workshop(&[object("old", &[greeter]), object("kept", &["Mesh = {}"]), object("doomed", &[])].concat());
    let mut session = game.start();
    session.tap("D");
    session.take_log();
    let new = object("new", &[greeter, "parts.Engine.drives = 'kept'", "parent = 'kept'"]);
    let orphan = object("orphan", &["parent = 'doomed'"]);
    edit_scene(&game, &mut session, &[new, object("kept", &[greeter]), object("doomed", &["Mesh = {}"]), orphan]);
    assert_eq!(session.object_names(), ["kept", "new"]);
    let log = ["[shop] stop old", "[shop] start new with 0 children", "[shop] start kept with 1 children"];
    assert_eq!(session.take_log(), log);
    assert_eq!(
        session.object("kept")["data"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["Transform", "shop.Greeter"]
    );
    session.expect("new", "parts.Engine.drives", "kept");
    session.assert_no_problems();
}

#[test]
fn names_parents_layers_and_activation_follow_the_file() {
    let before = [layer("main", &[]), layer("gone", &[]), object("a", &[]), object("b", &["parent = 'a'"])];
    let game = workshop(&(before.concat() + &object("c", &["Mesh = {}", "layer = 'gone'"])));
    let mut session = game.start();
    session.set("c", "Transform.position.x", 5);
    let c = object("renamed", &["Mesh = {}", "layer = 'top'", "disabled = ['Mesh']", "active = false"]);
    let layers = [layer("top", &[]), layer("main", &["time_scale = 2"])].concat();
    let main = "layer = 'main'";
    edit_scene(&game, &mut session, &[layers, object("a", &["parent = 'b'"]), object("b", &[main]), c]);
    let dump = session.dump();
    let layers = dump["layers"].as_array().unwrap().iter().map(|it| json!([it["name"], it["time_scale"]]));
    assert_eq!(layers.collect::<Vec<_>>(), [json!(["top", 1.0]), json!(["main", 2.0])]);
    let facts = dump["objects"].as_array().unwrap().iter().map(|it| {
        json!([
            it["name"],
            it["layer"],
            it["parent"],
            it["active"],
            it["disabled"],
            it["data"]["Transform"]["position"][0]
        ])
    });
    let expected = json!([
        ["renamed", "top", null, false, ["Mesh"], 5.0],
        ["a", "main", "b", true, [], 0.0],
        ["b", "main", null, true, [], 0.0]
    ]);
    assert_eq!(facts.collect::<serde_json::Value>(), expected);
    session.assert_no_problems();
}

#[test]
fn a_namesake_that_is_inserted_does_not_take_over_the_play_of_the_others() {
    let coin = |x: i32| object("coin", &[&format!("Transform.position = [{x}, 0, 0]")]);
    let game = workshop(&[coin(1), coin(2)].concat());
    let mut session = game.start();
    session.set("coin", "Transform.position.y", 9);
    edit_scene(&game, &mut session, &[coin(0), coin(1), coin(3)]);
    let dump = session.dump();
    let mut places: Vec<_> =
        dump["objects"].as_array().unwrap().iter().map(|it| &it["data"]["Transform"]["position"]).collect();
    assert_eq!(places.remove(0), &json!([1.0, 9.0, 0.0]));
    places.sort_by_key(ToString::to_string);
    assert_eq!(places, [&json!([0.0, 0.0, 0.0]), &json!([3.0, 0.0, 0.0])]);
}

#[test]
fn a_prefab_edit_reaches_every_instance_except_where_it_is_overridden() {
    let game = workshop(&[instance("plain", "car", ""), instance("tuned", "car", "parts.Engine.power = 8")].concat());
    let mut session = game.start();
    session.tap("B");
    session.set("plain", "parts.Engine.fuel", 2);
    let edited = CAR.replace("power = 5", "power = 6").replace("Transform.scale", "Transform.position");
    edit_car(&game, &mut session, &(edited + "[[object]]\nname = 'horn'\nparent = 'wheel'\n"));
    for (car, power, fuel, x) in [("plain", 6, 2, 2), ("tuned", 8, 10, 2), ("car", 99, 10, 7)] {
        session.expect(car, "parts.Engine.power", power);
        session.expect(car, "parts.Engine.fuel", fuel);
        session.expect(car, "Transform.position.x", x);
        session.expect(car, "Transform.scale", [1, 1, 1]);
        session.ok(&format!("get {car}/wheel/horn Transform"));
        assert!(drives_own_wheel(&mut session, car));
    }
    edit_car(&game, &mut session, "Mesh = {}");
    assert_eq!(session.object_names(), ["plain", "tuned", "car"]);
    session.assert_no_problems();
}

#[test]
fn edits_reach_the_objects_of_a_save_in_a_new_process() {
    let game = workshop(&instance("placed", "car", ""));
    let save = game.path().join("save");
    let mut session = game.start();
    session.tap("B");
    session.ok(&format!("save {}", save.display()));
    drop(session);
    let mut session = game.start_with("run", &["--load", save.to_str().unwrap()]);
    session.assert_no_problems();
    edit_car(&game, &mut session, &CAR.replace("power = 5, fuel = 10", "power = 6, fuel = 11"));
    for (car, power) in [("placed", 6), ("car", 99)] {
        session.expect(car, "parts.Engine.power", power);
        session.expect(car, "parts.Engine.fuel", 11);
    }
    assert_eq!(session.stats()["objects"], 4);
}

#[test]
fn a_broken_or_emptied_file_changes_nothing_and_the_next_good_one_applies() {
    let hero = |fuel: &str| [object("hero", &[&format!("parts.Engine.fuel = {fuel}")])];
    let game = workshop(&hero("1").concat());
    let mut session = game.start();
    let before = session.dump();
    for broken in [hero("["), hero("'full'"), [String::new()]] {
        edit_scene(&game, &mut session, &broken);
        session.step(130);
        session.rescan();
        assert_eq!(session.dump(), before);
    }
    assert_mentions(&session.problem("asset-error").message, &["main.toml:3", "not valid TOML"]);
    assert_mentions(&session.problem("scene-error").message, &["main.toml:3", "expected a whole number"]);
    edit_scene(&game, &mut session, &hero("2"));
    session.expect("hero", "parts.Engine.fuel", 2);
}

#[test]
fn an_edit_that_came_before_its_field_applies_when_the_plugin_gains_it() {
    let game = workshop(&[object("hero", &["parts.Engine = {}"]), instance("a", "car", "")].concat());
    let mut session = game.start();
    session.set("hero", "parts.Engine.fuel", 7);
    edit_scene(&game, &mut session, &[object("hero", &["parts.Engine.turbo = true"]), instance("a", "car", "")]);
    edit_car(&game, &mut session, &CAR.replace("power = 5", "turbo = true"));
    assert_eq!(session.all_problems().len(), 2);
    game.install(&parts(&["turbo"]));
    session.rescan();
    session.expect("hero", "parts.Engine.turbo", true);
    session.expect("hero", "parts.Engine.fuel", 7);
    session.expect("a", "parts.Engine.turbo", true);
}

#[test]
fn an_edit_while_a_plugin_is_away_spares_the_data_that_waits_for_it() {
    let hero = |x: i32| [object("hero", &["parts.Engine.power = 2", &format!("Transform.position = [{x}, 0, 0]")])];
    let game = workshop(&hero(0).concat());
    let mut session = game.start();
    session.set("hero", "parts.Engine.power", 7);
    game.remove("parts");
    session.rescan();
    edit_scene(&game, &mut session, &hero(1));
    game.install(&parts(&[]));
    session.rescan();
    edit_scene(&game, &mut session, &hero(2));
    session.expect("hero", "Transform.position.x", 2);
    session.expect("hero", "parts.Engine.power", 7);
}

#[test]
fn an_edit_arrives_without_a_rescan() {
    let game = workshop(&instance("a", "car", ""));
    let mut session = game.start();
    session.step(1);
    game.write("assets/prefabs/car.toml", CAR.replace("fuel = 10", "fuel = 11"));
    let arrives = (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        session.step(1);
        session.get("a", "parts.Engine.fuel") == 11
    });
    assert!(arrives);
}
