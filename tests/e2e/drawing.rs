//! What of the world ends up in a picture.

use crate::support::stage::{Stage, layer, object};

const RED_CUBE: &str = "Mesh = { shape = 'cube', color = '#ff0000' }";
const BLUE_CUBE: &str = "Mesh = { shape = 'cube', color = '#0000ff' }";

/// The color that stands out at the center of a screenshot, if one does.
#[track_caller]
fn center(stage: &mut Stage) -> &'static str {
    let image = stage.screenshot();
    match image.at(image.width / 2, image.height / 2) {
        [100..=255, 0..20, 0..20] => "red",
        [0..20, 0..20, 100..=255] => "blue",
        _ => "none",
    }
}

fn camera(name: &str, keys: &[&str]) -> String {
    object(name, &[&["Camera = {}", "Transform.position = [0, 0, 5]"], keys].concat())
}

#[test]
fn a_picture_shows_the_world_as_the_commit_left_it() {
    let mut stage = Stage::new(&[
        camera("eye", &[]),
        object("cube", &[RED_CUBE]),
        object("far", &["Transform.position = [50, 0, 0]"]),
    ]);
    assert_eq!(center(&mut stage), "red");
    stage.perform("parent cube far");
    assert_eq!(center(&mut stage), "none");
    stage.perform("errand far alpha place far 0 0 0");
    assert_eq!(center(&mut stage), "red");
    stage.perform("destroy cube");
    assert_eq!(center(&mut stage), "none");
}

#[test]
fn an_inactive_object_with_its_children_and_a_disabled_mesh_are_not_drawn() {
    let mut stage =
        Stage::new(&[camera("eye", &[]), object("root", &[]), object("cube", &["parent = 'root'", RED_CUBE])]);
    for (script, color) in [
        ("activate root false", "none"),
        ("activate root true", "red"),
        ("enable cube mesh false", "none"),
        ("enable cube mesh true", "red"),
    ] {
        stage.perform(script);
        assert_eq!(center(&mut stage), color, "{script}");
    }
}

#[test]
fn layers_are_drawn_in_order_each_by_its_own_camera_and_switch() {
    let hud = "layer = 'hud'";
    let mut stage = Stage::new(&[
        layer("world", &[]),
        layer("hud", &["camera = '2d'"]),
        camera("eye", &[]),
        object("hud eye", &[hud, "parent = 'badge'", "Camera.height = 10"]),
        object("cube", &[RED_CUBE]),
        object("badge", &[hud, BLUE_CUBE, "Transform.position = [50, 0, -20]"]),
    ]);
    for (script, color) in [
        ("", "blue"),
        ("pause hud true", "blue"),
        ("show hud false", "red"),
        ("show hud true", "blue"),
        ("move_layer hud 0", "red"),
    ] {
        stage.perform(script);
        assert_eq!(center(&mut stage), color, "{script}");
    }
}
