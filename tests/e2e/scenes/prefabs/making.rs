//! Instances, from scenes and from code.

use serde_json::json;

use super::{CAR, drives_own_wheel, instance, parts, workshop};

#[test]
fn a_scene_overrides_single_fields_of_a_prefab_and_of_the_objects_in_it() {
    let keys =
        "parts.Engine.power = 8\nparts.Engine.tuning.low = 3\n'/wheel'.Mesh.color = '#00ff00'\nshop.Greeter = {}";
    let mut session = workshop(&[instance("a", "car", keys), instance("b", "car", "")].concat()).start();
    assert_eq!(session.object_names(), ["a", "wheel", "b", "wheel"]);
    assert_eq!(session.take_log(), ["[shop] start a with 1 children"]);
    for (car, power, low, color) in [("a", 8, 3, [0, 1, 0, 1]), ("b", 5, 1, [1, 1, 1, 1])] {
        let engine =
            json!({"power": power, "fuel": 10, "tuning": {"low": low, "high": 9}, "drives": "wheel", "noise": ""});
        session.expect(car, "parts.Engine", engine);
        session.expect(car, "Transform.scale", [2, 2, 2]);
        session.expect(&format!("{car}/wheel"), "Mesh", json!({"shape": "Sphere", "color": color}));
    }
    session.assert_no_problems();
}

#[test]
fn references_resolve_within_each_instance_however_it_is_made() {
    let game = workshop(&[instance("a", "car", ""), instance("b", "car", ""), instance("c", "convoy", "")].concat());
    game.write(
        "assets/prefabs/convoy.toml",
        ["[[object]]\n", &instance("x", "car", ""), &instance("y", "car", "")].concat(),
    );
    let mut session = game.start();
    session.set("-", "shop.Desk.prefab", "car");
    session.tap("A");
    for car in ["made1", "c/y", "c/x", "b", "a"] {
        assert!(drives_own_wheel(&mut session, car), "{car}");
    }
    session.assert_no_problems();
}

#[test]
fn references_resolve_per_instance_for_a_plugin_that_arrives_late() {
    let game = workshop(&[instance("a", "car", ""), instance("b", "car", "")].concat());
    game.remove("parts");
    let mut session = game.start();
    session.set("-", "shop.Desk.prefab", "car");
    session.tap("A");
    game.install(&parts(&[]));
    session.rescan();
    for car in ["made1", "b", "a"] {
        assert!(drives_own_wheel(&mut session, car), "{car}");
    }
}

#[test]
fn nested_prefabs_apply_their_overrides_from_the_inside_out() {
    let game = workshop(&instance("rig", "truck", "parts.Engine.fuel = 3\n'/trailer/wheel'.active = false"));
    let trailer = instance("trailer", "car", "'/wheel'.Mesh.shape = 'capsule'\nparts.Engine.drives = 'truck'");
    game.write("assets/prefabs/truck.toml", instance("truck", "car", "parts.Engine.power = 20") + &trailer);
    let mut session = game.start();
    assert_eq!(session.object_names(), ["rig", "wheel", "trailer", "wheel"]);
    session.expect("rig", "parts.Engine.power", 20);
    session.expect("rig", "parts.Engine.fuel", 3);
    session.expect("trailer", "parts.Engine.drives", "rig");
    let inner = &session.dump()["objects"][3];
    assert_eq!([&inner["parent"], &inner["active"]], [&json!("trailer"), &json!(false)]);
    assert_eq!(inner["data"]["Mesh"]["shape"], "Capsule");
}

#[test]
fn a_prefab_can_be_its_roots_keys_alone_and_can_name_what_is_around_it() {
    let scene = "[[layer]]\nname = 'back'\n[[layer]]\nname = 'main'\n[[object]]\nname = 'post'\nlayer = 'main'\n\
                 [[object]]\nprefab = 'prefabs\\tow.toml'\nparent = 'post'\n";
    let game = workshop(scene);
    game.write("assets/prefabs/tow.toml", "parts.Engine.drives = 'post'\n[[object]]\nname = 'hook'\nlayer = 'back'");
    let mut session = game.start();
    session.expect("tow", "parts.Engine.drives", "post");
    let hook = session.object("hook");
    assert_eq!([&hook["parent"], &hook["layer"]], ["tow", "main"]);
    session.set("-", "shop.Desk.prefab", "prefabs/tow.toml");
    session.tap("A");
    session.expect("made1", "parts.Engine.drives", "post");
    session.assert_no_problems();
}

#[test]
fn code_overrides_fields_of_any_plugin_and_uses_the_whole_instance_at_once() {
    let mut session = workshop("").start();
    session.tap("B");
    assert_eq!(session.take_log(), ["[shop] the wheel is at [9, 0, 0]", "[shop] start car with 1 children"]);
    session.expect("car", "Transform", json!({"position": [7, 0, 0], "rotation": [0, 0, 0], "scale": [2, 2, 2]}));
    session.expect("car", "parts.Engine.power", 99);
    session.expect("car", "parts.Engine.fuel", 10);
    session.expect("wheel", "Mesh.color", [1, 0, 0, 1]);
    assert_eq!(session.object("wheel")["parent"], "car");
    session.assert_no_problems();
}

#[test]
fn an_instance_for_a_dead_layer_or_from_a_callback_that_panics_leaves_nothing() {
    let mut session = workshop("").start();
    session.tap("E");
    assert_eq!((session.take_log(), session.dropped_commands()), (vec!["[shop] true".to_owned()], 1));
    session.tap("C");
    session.problem("callback-panic");
    assert_eq!(session.stats()["objects"], 0);
    assert_eq!(session.take_log(), [""; 0]);
}

#[test]
fn a_prefab_reads_the_same_however_it_was_saved() {
    let utf16 = |text: &str| [0xFF, 0xFE].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let game = workshop(&instance("a", "car", ""));
    let clean = game.start().dump();
    for bytes in [format!("\u{feff}{CAR}").into_bytes(), CAR.replace('\n', "\r\n").into_bytes(), utf16(CAR)] {
        game.write("assets/prefabs/car.toml", bytes);
        assert_eq!(game.start().dump(), clean);
    }
}
