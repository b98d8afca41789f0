//! Selecting, dragging and flying the camera in the game's viewport.

use serde_json::json;

use super::{Desk, GREEN, RED, game};

/// The camera looks straight down, and a unit is 40 points. The cube is at the middle, and the badge covers a corner.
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
    // From the middle of the window, in points with Y down.
    let at = |x: i32, y: i32| (640 + 2 * x, 400 + 2 * y);
    desk.work("key F1");
    for (point, name) in [(at(-90, -90), "floor"), (at(-30, -30), "cube"), (at(-30, 30), "badge")] {
        desk.click_at(point);
        assert_eq!(desk.report()["selected"], name);
    }
    desk.drag(1, at(-50, 50), (-40, 120));
    desk.session.expect("badge", "Transform.position", json!([-60, -100, 0]));
    desk.await_color(at(-70, 110), GREEN);

    // A unit to the left and two up the screen, under a parent that is turned and twice as large.
    desk.drag(1, at(-20, -20), (-80, -160));
    desk.session.expect("cube", "Transform.position", json!([1, 0, -0.5]));
    desk.await_color(at(-60, -100), RED);
    assert!(desk.shows("row cube"));
    let arrow = desk.across("arrow z", 0.5);
    desk.drag(1, arrow, (-50, 160));
    desk.session.expect("cube", "Transform.position", json!([0, 0, -0.5]));
    desk.work("key ctrl+z key ctrl+z");
    desk.session.expect("cube", "Transform.position", json!([0, 0, 0]));

    let before = desk.session.dump();
    desk.drag(2, at(-100, -150), (0, 200));
    desk.await_color(at(-20, 80), RED);
    assert_eq!(desk.session.dump(), before);
    let screenshot = desk.session.screenshot();
    screenshot.assert_shows(700, 400, RED);
    screenshot.assert_shows(640, 560, screenshot.at(640, 240));
    desk.work("key F1");
    desk.await_color((700, 400), RED);
}
