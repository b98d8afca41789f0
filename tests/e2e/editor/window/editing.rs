//! Fields, components and objects: changing them, undoing that, and writing it back.

use std::fs;

use serde_json::json;

use super::{Desk, GREEN, RED, game};
use crate::support::assert_mentions;

const SCENE: &str = r##"
[[layer]]
name = "flat"
camera = "2d"

[[object]]
name = "cart"
# The color of the team.
Rectangle = { size = [60, 60], color = "#ff0000" } # Not too dark.
Transform = {}

[[object]]
name = "wheel"
parent = "cart"
disabled = ["Circle"]
Circle.radius = 7

[[object]]
name = "machine"
inspected.Gadget = { target = "wheel", stops = [4, 5] }

[[object]]
name = "relic"
missing.Thing = { kept = 1, changed = 2 }
"##;

fn open(game: &crate::support::Game) -> Desk {
    let mut desk = Desk::start(game.command("run", &["--inspector"]), "1");
    desk.work("key F1");
    desk
}

#[test]
fn every_kind_of_field_is_edited_alone_and_undone() {
    let game = game(SCENE, (900, 860));
    let mut desk = open(&game);
    let field = |name: &str| format!("inspected.Gadget.{name}");
    desk.click("row machine");
    let before = desk.session.get("machine", "inspected.Gadget");
    desk.enter(&field("count"), "999");
    desk.enter(&field("serial"), "18446744073709551557");
    desk.enter(&field("label"), "wasd");
    desk.click(&field("is_on"));
    desk.enter(&field("attack"), "burst");
    desk.enter(&field("attack.shots"), "3");
    desk.click(&format!("some {}", field("limit")));
    desk.enter(&field("target"), "reli");
    desk.enter(&field("home"), "flat");
    for folded in ["engine", "prices", "stops"] {
        desk.click(&format!("label {}", field(folded)));
    }
    desk.enter(&field("engine.power"), "2.5");
    desk.click(&format!("add {}", field("prices")));
    desk.enter(&field("prices.0"), "tea");
    desk.enter(&field("prices.tea"), "7");
    desk.click(&format!("remove {}", field("stops.0")));
    desk.click(&format!("add {}", field("stops")));
    let expected = json!({
        "count": 255, "serial": 18446744073709551557_u64, "label": "wasd", "is_on": true,
        "attack": { "Burst": { "shots": 3 } }, "limit": 0.0, "stops": [5, 0], "prices": { "tea": 7 },
        "target": "relic", "home": "flat", "engine": { "power": 2.5 }, "was_warm": false, "panics": false,
    });
    assert_eq!(desk.session.get("machine", "inspected.Gadget"), expected);

    desk.work("key --delay 0 --repeat 15 ctrl+z");
    assert_eq!(desk.session.get("machine", "inspected.Gadget"), before);
    assert!(!desk.shows("undo"));
    desk.work("key --delay 0 --repeat 15 ctrl+y");
    assert_eq!(desk.session.get("machine", "inspected.Gadget"), expected);
    desk.session.step(1);
    desk.session.expect("machine", &field("was_warm"), true);

    desk.click("row relic");
    desk.enter("missing.Thing.changed", "9");
    assert_eq!(desk.session.get("relic", "missing.Thing"), json!({ "kept": 1, "changed": 9 }));
}

#[test]
fn a_color_is_tuned_and_written_back_and_a_removal_is_undone_with_all_that_it_took() {
    let game = game(SCENE, (900, 500));
    let mut desk = open(&game);
    let on_cart = desk.in_view(-15, 15);
    desk.await_color(on_cart, RED);
    desk.click_at(on_cart);
    desk.enter("Rectangle.color", "#00ff00");
    desk.await_color(on_cart, GREEN);
    desk.click("save Rectangle.color");
    assert_mentions(desk.report()["status"].as_str().unwrap(), &["wrote", "scenes/main.toml"]);
    let written = fs::read_to_string(game.path().join("assets/scenes/main.toml")).unwrap();
    assert_eq!(written, SCENE.replace("#ff0000", "#00ff00"));
    desk.enter("Transform.rotation.2", "90");
    desk.session.expect("cart", "Transform.rotation", json!([0, 0, 90]));

    let before = ["cart", "wheel", "machine"].map(|name| desk.session.object(name));
    desk.click("remove Rectangle");
    desk.click("remove object");
    assert_eq!(desk.session.object_names(), ["machine", "relic"]);
    desk.click("undo");
    desk.click("undo");
    assert_eq!(["cart", "wheel", "machine"].map(|name| desk.session.object(name)), before);
    desk.await_color(on_cart, GREEN);

    desk.click("add object");
    desk.click("command Empty object");
    desk.enter("name", "lamp");
    desk.enter("parent", "cart");
    desk.enter("add component", "pointl");
    assert_eq!(desk.session.object("lamp")["parent"], "cart");
    assert_eq!(fs::read_to_string(game.path().join("assets/scenes/main.toml")).unwrap(), written);
    desk.work("key ctrl+s");
    assert_eq!(game.start().object("lamp"), desk.session.object("lamp"));
    desk.enter("search", "GADG");
    assert!(desk.shows("row machine") && !desk.shows("row cart"));
}
