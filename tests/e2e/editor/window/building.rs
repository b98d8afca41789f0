//! Building a level under `kumiki edit`.

use std::fs;

use serde_json::json;

use super::*;
use crate::support::png;

const SCENE: &str = r##"[[layer]]
name = "flat"
camera = "2d"

[[object]]
name = "a"
Transform.position = [-200, 0, 0]
Rectangle = { size = [80, 80], color = "#ff0000" }

[[object]]
name = "b"
Transform.position = [200, 0, 0]
Rectangle = { size = [80, 80], color = "#00ff00" }

[[object]]
name = "floor"
Transform.position = [0, -300, 0]
Rectangle = { size = [900, 40] }
"##;

fn open() -> (Game, Desk) {
    let game = game(SCENE, (1280, 800));
    game.write("assets/dot.png", png(1, &[[0, 0, 255, 255]]));
    game.write("assets/prefabs/post.toml", "Rectangle = { size = [20, 20], color = '#ff00ff' }\n");
    let desk = Desk::start(game.command("edit", &[]), "1");
    (game, desk)
}

fn saved(game: &Game) -> String {
    fs::read_to_string(game.path().join("assets/scenes/main.toml")).unwrap()
}

impl Desk {
    fn drag_to(&mut self, widget: &str, to: (i32, i32)) {
        let from = self.across(widget, 0.5);
        self.drag(1, from, (to.0 - from.0, to.1 - from.1));
    }
}

#[test]
fn objects_are_selected_in_a_box_and_moved_rotated_scaled_and_edited_together() {
    let (game, mut desk) = open();
    let corner = desk.in_view(-200, -60);
    desk.drag(1, corner, (400, 120));
    assert_eq!(desk.report()["selection"], json!(["a", "b"]));
    desk.enter("Rectangle.size.1", "40");
    desk.work("key End");
    assert_eq!(["a", "b"].map(|name| desk.session.get(name, "Transform.position.y")), [-260.0, -260.0]);
    desk.work("key ctrl+z key y");
    desk.enter("snap step", "100");
    let arrow = desk.across("arrow y", 0.5);
    desk.drag(1, arrow, (5, -70));
    desk.session.expect("a", "Transform.position", json!([-200, 100, 0]));

    desk.work("key r");
    let center = desk.across("arrow center", 0.5);
    desk.work("key e");
    let (x, y) = desk.across("arrow z", 0.5);
    desk.drag_to("arrow z", (center.0 + (y - center.1), center.1 - (x - center.0)));
    desk.session.expect(
        "b",
        "Transform",
        json!({ "position": [0, 300, 0], "rotation": [0, 0, 90], "scale": [1, 1, 1] }),
    );
    desk.work("key r");
    desk.click("row a");
    let (tip, center) = (desk.across("arrow x", 0.5), desk.across("arrow center", 0.5));
    desk.drag(1, tip, (0, tip.1 - center.1));
    desk.session.expect("a", "Transform.scale", json!([2, 1, 1]));

    desk.work("key --repeat 4 ctrl+z key ctrl+s");
    assert_eq!(saved(&game), SCENE);
}

#[test]
fn rows_and_assets_are_dragged_and_objects_go_through_the_clipboard() {
    let (game, mut desk) = open();
    let (on_b, above_a) = (desk.across("row b", 0.5), desk.across("row a", 0.5));
    desk.drag_to("row floor", (above_a.0, above_a.1 - 8));
    assert_eq!(desk.session.object_names(), ["floor", "a", "b"]);
    desk.drag_to("row b", on_b);
    assert_eq!(desk.session.object("b")["parent"], "a");
    desk.session.expect("b", "Transform.position.x", 400);

    let place = desk.in_view(0, -100);
    desk.drag_to("asset prefabs/post.toml", place);
    desk.await_color((place.0 - 4, place.1 + 4), [255, 0, 255]);
    let thumbnail = desk.across("asset dot.png", 0.5);
    desk.await_color(thumbnail, [0, 0, 255]);
    desk.enter("add component", "sprite");
    let field = desk.across("Sprite.path", 0.5);
    desk.drag_to("asset dot.png", field);
    desk.session.expect("post", "Sprite.path", "dot.png");

    desk.session.ok("clipboard 柱");
    desk.work("key F2 key ctrl+v key Return");
    desk.work("key ctrl+c key Delete key ctrl+v key ctrl+v key ctrl+k");
    desk.work("type dupl\r");
    desk.work("key ctrl+s");
    assert_eq!(game.start().object_names(), ["floor", "a", "b", "柱", "柱-2", "柱-3"]);
    desk.session.ok("clipboard [[object]]");
    desk.work("key ctrl+v");
    assert_eq!(desk.session.object_names().len(), 7);
}

#[test]
fn an_idle_editor_draws_nothing_and_docks_are_remembered() {
    let (game, mut desk) = open();
    let left = desk.across("dock left", 0.5);
    desk.drag_to("assets", left);
    assert!(desk.across("asset dot.png", 0.5).0 < 300);
    let is_idle = |desk: &mut Desk| {
        let pictures = desk.report()["pictures"].take();
        (0..10).for_each(|_| desk.settle());
        desk.report()["pictures"] == pictures
    };
    eventually("the editor to rest", || is_idle(&mut desk));
    game.write_scene("main", &SCENE.replace("#ff0000", "#0000ff"));
    desk.session.rescan();
    let on_a = desk.in_view(-122, 0);
    desk.await_color(on_a, [0, 0, 255]);
    drop(desk);
    assert!(Desk::start(game.command("edit", &[]), "1").across("asset dot.png", 0.5).0 < 300);
}

#[test]
fn edits_from_playing_are_offered_and_closing_asks() {
    let (game, mut desk) = open();
    desk.click("row a");
    desk.click("play");
    desk.session.step(2);
    desk.enter("Rectangle.color", "#0000ff");
    desk.enter("Transform.position.1", "7");
    desk.work("key ctrl+p");
    desk.session.expect("a", "Rectangle.color", "#ff0000");
    assert_eq!(desk.report()["selected"], "a");
    desk.click("edit 2");
    desk.click("keep edits");
    desk.work("key ctrl+q");
    desk.click("closing Cancel");
    assert_eq!(saved(&game), SCENE);
    desk.work("key ctrl+q");
    let (x, y) = desk.across("closing Save", 0.5);
    desk.display.xdotool(&["mousemove", &x.to_string(), &y.to_string(), "click", "1"]);
    eventually("the editor to close", || desk.display.find_window("Test").is_none());
    assert_eq!(saved(&game), SCENE.replace("#ff0000", "#0000ff"));
}

#[test]
fn a_new_scene_takes_everything_that_the_add_menu_has() {
    let (game, mut desk) = open();
    desk.work("key ctrl+n");
    desk.work("type fresh\r");
    desk.click("add");
    let widgets = desk.report()["widgets"].take();
    let entries: Vec<&String> = widgets.as_object().unwrap().keys().filter(|it| it.starts_with("command ")).collect();
    desk.work("key Escape");
    for entry in &entries {
        desk.click("add");
        desk.click(entry);
        assert_eq!(desk.report()["status"], Value::Null, "{entry}");
    }
    desk.work("key ctrl+s");
    // The scene began with two objects, and one entry adds a layer.
    assert_eq!(game.start_with("run", &["--scene", "fresh"]).object_names().len(), entries.len() + 1);
    assert!(entries.len() > 5);
}
