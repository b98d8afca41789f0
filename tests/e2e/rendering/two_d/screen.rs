//! Screen units, the letterbox, anchors and the cursor.

use serde_json::json;

use super::*;
use crate::support::assert_mentions;

const SQUARE: &str = "Rectangle = { size = [10, 10], color = '#ff0000' }";

#[track_caller]
fn red(session: &mut Session) -> [usize; 4] {
    edges(&session.screenshot(), |pixel| pixel == RED)
}

#[test]
fn a_2d_layer_scales_with_the_window_with_or_without_a_camera() {
    for camera in ["", "Camera = {}"] {
        let mut session = game(&[object("it", &[SQUARE, camera, "flat.Probe = {}"])]).start();
        assert_eq!(red(&mut session), [75, 40, 85, 50]);
        session.ok("window 200 180");
        session.step(1);
        assert_eq!(red(&mut session), [90, 80, 110, 100]);
        session.expect("it", "flat.Probe.screen", json!([100, 90]));
        session.ok("window 160 90 2");
        session.step(1);
        assert_eq!(red(&mut session), [150, 80, 170, 100]);
    }
}

#[test]
fn a_virtual_resolution_is_shown_between_bars_and_the_cursor_follows_it() {
    let game = game(&[object("it", &["Rectangle = { size = [500, 500], color = '#ff0000' }", "flat.Probe = {}"])]);
    set_window(&game, "width = 160\nheight = 90\nresolution = [40, 30]");
    let mut session = game.start();
    assert_eq!(red(&mut session), [20, 0, 140, 90]);
    session.ok("cursor 23 6");
    session.step(1);
    session.expect("it", "flat.Probe.screen", json!([40, 30]));
    session.expect("it", "flat.Probe.cursor", json!([-19, 13]));
}

#[test]
fn the_cursor_and_the_rendered_frame_agree_under_a_moved_zoomed_and_turned_camera() {
    let mut session = game(&[
        object("eye", &["Camera.height = 45", "Transform = { position = [10, 20, 0], rotation = [0, 0, 90] }"]),
        object("it", &[SQUARE, "Transform.position = [15, 35, 0]", "flat.Probe = {}"]),
    ])
    .start();
    assert_eq!(red(&mut session), [100, 45, 120, 65]);
    session.ok("cursor 110 55");
    session.step(1);
    let near = |found: serde_json::Value, wanted: [f64; 2]| {
        (0..2).all(|part| (found[part].as_f64().unwrap() - wanted[part]).abs() < 0.01)
    };
    assert!(near(session.get("it", "flat.Probe.cursor"), [15.0, 35.0]));
    assert!(near(session.get("it", "flat.Probe.shown"), [30.0, -10.0]));
}

#[test]
fn in_3d_the_cursor_ray_meets_the_ground_where_the_rendered_frame_shows_it() {
    let dot = "Sprite = { size = [1, 1], color = '#ff0000', billboard = true }";
    let mut session =
        game_in("3d", &[object("it", &[dot, "Transform.position = [4, 0, 3]", "flat.Probe = {}"])]).start();
    session.step(1);
    let shown = session.get("it", "flat.Probe.shown");
    let (x, y) = (80.0 + shown[0].as_f64().unwrap(), 45.0 - shown[1].as_f64().unwrap());
    let [left, top, right, bottom] = red(&mut session).map(|edge| edge as f64);
    assert!((left.midpoint(right) - x).abs() <= 1.0 && (top.midpoint(bottom) - y).abs() <= 1.0, "({x}, {y})");
    session.ok(&format!("cursor {x} {y}"));
    session.step(1);
    session.expect("it", "flat.Probe.ground", json!([4, 0, 3]));
    session.set("it", "Transform.position", json!([0, 6, 20]));
    session.step(1);
    session.expect("it", "flat.Probe.shown", json!(null));
}

#[test]
fn asking_for_the_cursor_while_writing_the_camera_is_an_error() {
    let mut session =
        game(&[object("eye", &["Camera = {}", "Transform = {}", "flat.Probe.holds_transform = true"])]).start();
    session.step(1);
    assert_mentions(&session.problem("borrow-conflict").message, &["`Transform`", "`eye`"]);
}

#[test]
fn an_anchor_holds_an_object_and_its_children_whatever_the_camera_and_window() {
    for camera in ["2d", "3d"] {
        let mut session = game_in(
            camera,
            &[
                object("eye", &["Camera.height = 7", "Transform = { position = [30, 5, 0], rotation = [0, 0, 40] }"]),
                object("panel", &["Anchor = {}", "Transform = {}"]),
                object("it", &["parent = 'panel'", SQUARE, "Transform.position = [1, 2, 0]"]),
            ],
        )
        .start();
        session.ok("window 120 90");
        session.step(1);
        let places =
            [["top_left", "top", "top_right"], ["left", "center", "right"], ["bottom_left", "bottom", "bottom_right"]];
        for (row, column) in (0..9).map(|index| (index / 3, index % 3)) {
            session.set("panel", "Anchor.to", places[row][column]);
            session.set("panel", "Transform.position", json!([10 - 10 * column as i32, 10 * row as i32 - 10, 0]));
            let (left, top) = (6 + 50 * column, 3 + 35 * row);
            assert_eq!(red(&mut session), [left, top, left + 10, top + 10], "{camera} {}", places[row][column]);
        }
    }
}

#[test]
fn anchored_text_stays_on_the_screen_and_over_the_solids() {
    let wall = object("wall", &["Mesh.color = '#000000'", "Transform.scale = [99, 99, 1]"]);
    let mut session = game_in("3d", &[object("it", &["Anchor.to = 'top_left'", "Text.text = 'HH'"]), wall]).start();
    let bright = |session: &mut Session| edges(&session.screenshot(), |pixel| pixel == WHITE);
    let [left, top, right, bottom] = bright(&mut session);
    assert!(left < 5 && top < 10 && right > 30, "{left} {top} {right}");
    session.set("it", "Anchor.to", "bottom_right");
    assert_eq!(bright(&mut session), [left + 124, top + 60, right + 124, bottom + 60]);
}
