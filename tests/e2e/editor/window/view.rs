//! Selecting, dragging and flying the camera in the game's viewport.

use serde_json::json;

use super::{Desk, GREEN, RED, game};

/// The camera looks straight down, and the view is 10 units high. The cube is at the middle, and the badge covers a corner.
const SCENE: &str = r##"
[[layer]]
name = "world"

[[layer]]
name = "hud"
camera = "2d"

[[object]]
name = "camera"
Transform = { position = [0, 10, 0], rotation = [-90, 0, 0] }
Camera = { projection = "orthographic", height = 10 }

[[object]]
name = "arm"
Transform = { rotation = [0, 90, 0], scale = [2, 2, 2] }

[[object]]
name = "cube"
parent = "arm"
Transform = {}
Mesh.color = "#ff0000"
Material.unlit = true

[[object]]
name = "floor"
Transform = { position = [0, -5, 0], scale = [9, 1, 9] }
Mesh = { shape = "plane", color = "#202020" }

[[object]]
name = "badge"
layer = "hud"
Transform.position = [-40, -40, 0]
Rectangle = { size = [40, 40], color = "#00ff00" }
"##;

#[test]
fn on_a_dense_display_things_are_picked_topmost_first_and_follow_the_cursor() {
    let game = game(SCENE, (640, 400));
    let mut desk = Desk::start(game.command("run", &["--inspector"]), "2");
    desk.work("key F1");
    let (middle, scale) = (desk.in_view(0, 0), desk.report()["widgets"]["view"][3].as_f64().unwrap() / 400.0);
    // In the units of the 2D layer, with Y down. The other layer's unit is 40 of them.
    let by = |x: i32, y: i32| ((f64::from(x) * scale).round() as i32, (f64::from(y) * scale).round() as i32);
    let at = |x: i32, y: i32| (middle.0 + by(x, y).0, middle.1 + by(x, y).1);
    let expect_near = |desk: &mut Desk, name: &str, expected: [f64; 3], within: f64| {
        let position = desk.session.get(name, "Transform.position");
        assert!((0..3).all(|axis| (position[axis].as_f64().unwrap() - expected[axis]).abs() < within), "{position}");
    };
    for (point, name) in [(at(-80, -90), "floor"), (at(-30, -30), "cube"), (at(-30, 30), "badge")] {
        desk.click_at(point);
        assert_eq!(desk.report()["selected"], name);
    }
    desk.drag(1, at(-55, 55), by(-20, 60));
    expect_near(&mut desk, "badge", [-60.0, -100.0, 0.0], 0.5);
    desk.await_color(at(-70, 110), GREEN);

    // A unit to the left and two up the screen, under a parent that is turned and twice as large.
    desk.click_at(at(-20, -20));
    desk.drag(1, at(-20, -20), by(-40, -80));
    expect_near(&mut desk, "cube", [1.0, 0.0, -0.5], 0.01);
    desk.await_color(at(-60, -100), RED);
    assert!(desk.shows("row cube"));
    let arrow = desk.across("arrow z", 0.5);
    desk.drag(1, arrow, by(-25, 80));
    expect_near(&mut desk, "cube", [0.0, 0.0, -0.5], 0.01);
    desk.work("key ctrl+z key ctrl+z");
    desk.session.expect("cube", "Transform.position", json!([0, 0, 0]));

    let before = desk.session.dump();
    desk.drag(2, at(-50, -75), by(0, 100));
    desk.await_color(at(-20, 80), RED);
    assert_eq!(desk.session.dump(), before);
    desk.work("key F1");
    desk.await_color((700, 400), RED);
    desk.session.screenshot().assert_shows(700, 400, RED);
}
