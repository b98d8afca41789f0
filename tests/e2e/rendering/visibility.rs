//! Which parts of the world are rendered.

use crate::support::{ScriptedGame, layer, object};

const RED_CUBE: &str = "Mesh = { shape = 'cube', color = '#ff0000' }";
const BLUE_CUBE: &str = "Mesh = { shape = 'cube', color = '#0000ff' }";

/// The color that stands out at the center of a screenshot, if one does.
#[track_caller]
fn center(run: &mut ScriptedGame) -> &'static str {
    let image = run.screenshot();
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
fn a_rendered_frame_shows_the_world_as_the_commit_left_it() {
    let mut run = ScriptedGame::new(&[
        camera("eye", &[]),
        object("cube", &[RED_CUBE]),
        object("far", &["Transform.position = [50, 0, 0]"]),
    ]);
    assert_eq!(center(&mut run), "red");
    run.perform("parent cube far");
    assert_eq!(center(&mut run), "none");
    run.perform("errand far alpha place far 0 0 0");
    assert_eq!(center(&mut run), "red");
    run.perform("destroy cube");
    assert_eq!(center(&mut run), "none");
}

#[test]
fn an_inactive_object_with_its_children_and_a_disabled_mesh_are_not_drawn() {
    let mut run =
        ScriptedGame::new(&[camera("eye", &[]), object("root", &[]), object("cube", &["parent = 'root'", RED_CUBE])]);
    for (script, color) in [
        ("activate root false", "none"),
        ("activate root true", "red"),
        ("enable cube mesh false", "none"),
        ("enable cube mesh true", "red"),
    ] {
        run.perform(script);
        assert_eq!(center(&mut run), color, "{script}");
    }
}

#[test]
fn layers_are_drawn_in_order_each_by_its_own_camera_unless_hidden() {
    let hud = "layer = 'hud'";
    let mut run = ScriptedGame::new(&[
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
        run.perform(script);
        assert_eq!(center(&mut run), color, "{script}");
    }
}
