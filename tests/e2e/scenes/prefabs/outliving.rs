//! Edits to files whose objects have outlived a scene change, or come out of a save.

use serde_json::{Value, json};

use super::{CAR, instance, workshop};
use crate::support::{Session, layer, object};

fn hud() -> String {
    layer("hud", &["persistent = true"])
}

/// One field of every object that has it, in update order.
fn all(session: &mut Session, pointer: &str) -> Value {
    session.dump()["objects"].as_array().unwrap().iter().filter_map(|it| it.pointer(pointer).cloned()).collect()
}

#[test]
fn a_persistent_layer_follows_the_scene_that_made_it_from_any_scene() {
    let main = |keys: &str| [hud(), instance("a", "car", ""), instance("b", "car", keys)].concat();
    let game = workshop(&main(""));
    game.write_scene("other", &[layer("world", &[]), hud(), object("a", &["layer = 'hud'"])].concat());
    let mut session = game.start();
    session.ok("scene other");
    game.write("assets/prefabs/car.toml", CAR.replace("sphere", "capsule"));
    game.write_scene("other", &layer("world", &[]));
    session.rescan();
    assert_eq!(all(&mut session, "/data/Mesh/shape"), json!(["Capsule", "Capsule"]));
    session.ok("scene main");
    game.write_scene("main", &main("'/wheel'.Mesh.shape = 'plane'"));
    session.rescan();
    assert_eq!(all(&mut session, "/data/Mesh/shape"), json!(["Capsule", "Plane"]));
    session.assert_no_problems();
}

#[test]
fn a_parent_that_changes_layer_takes_along_only_the_children_without_one_of_their_own() {
    let scene = |home: &str| {
        let children = [object("own", &["parent = 'p'", "layer = 'w'"]), object("follower", &["parent = 'p'"])];
        ["u", "v", "w"].map(|name| layer(name, &[])).concat()
            + &children.concat()
            + &object("p", &[&format!("layer = '{home}'")])
    };
    let game = workshop(&scene("u"));
    let mut session = game.start();
    session.step(1);
    game.write_scene("main", &scene("v"));
    session.rescan();
    assert_eq!(all(&mut session, "/layer"), json!(["v", "v", "w"]));
    assert_eq!(session.object_names(), ["follower", "p", "own"]);
}

#[test]
fn after_a_load_objects_are_told_apart_by_content_and_wait_for_a_broken_file() {
    let posts =
        |xs: &[i32]| xs.iter().map(|x| format!("[[object]]\nTransform.position = [{x}, 0, 0]\n")).collect::<String>();
    let game = workshop(&posts(&[1, 2]));
    let save = game.path().join("save");
    let mut session = game.start();
    session.set("-", "shop.Desk.prefab", "car");
    session.tap("A");
    session.ok(&format!("save {}", save.display()));
    let load = || {
        let mut session = game.start_with("run", &["--load", save.to_str().unwrap()]);
        session.step(1);
        session
    };

    game.write_scene("main", &posts(&[0, 1, 2]));
    let mut session = load();
    game.write_scene("main", &posts(&[0, 11, 2]));
    session.rescan();
    assert_eq!(all(&mut session, "/data/Transform/position/0"), json!([11.0, 2.0, 0.0, 1.0]));

    game.write_scene("main", "[[object");
    game.write("assets/prefabs/car.toml", "[[object");
    let mut session = load();
    assert_eq!(session.all_problems().len(), 2);
    for (second, wheel) in [(2, "[1, 0, 0]"), (5, "[6, 0, 0]")] {
        game.write_scene("main", &posts(&[1, second]));
        game.write("assets/prefabs/car.toml", CAR.replace("[1, 0, 0]", wheel));
        session.rescan();
    }
    assert_eq!(all(&mut session, "/data/Transform/position/0"), json!([1.0, 5.0, 0.0, 6.0]));
}
