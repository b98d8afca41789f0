use super::*;
use crate::support::assert_mentions;

fn square(name: &str, x: i32, color: &str, more: &str) -> String {
    let place = format!("Transform.position = [{x}, 0, 0]");
    object(name, &[&place, &format!("Rectangle = {{ size = [20, 20], color = '{color}' }}"), more])
}

fn camera(name: &str, x: i32, fields: &str) -> String {
    object(name, &[&format!("Transform.position = [{x}, 0, 0]"), &format!("Camera = {{ {fields} }}")])
}

#[test]
fn each_viewport_shows_what_its_camera_and_its_groups_choose() {
    let scene = [
        flat(),
        camera("left", 0, "viewport = [0, 0, 0.5, 1], groups = 1"),
        camera("right", 0, "viewport = [0.5, 0, 0.5, 1], groups = 3"),
        square("all", 0, "#ff0000", ""),
        square("second", -30, "#00ff00", "RenderGroups.mask = 2"),
        square("label", 0, "#0000ff", "Anchor.to = 'top'"),
    ];
    let mut stage = Stage::new("", &scene, &[]);
    let split =
        [((-50, 0), RED), ((50, 0), RED), ((-80, 0), BLACK), ((20, 0), GREEN), ((0, 45), BLUE), ((-50, 45), BLACK)];
    stage.expect_colors(&split);
    let save = stage.save_game();
    stage.set("right", "Camera.viewport", serde_json::json!([0.5, 0, -1, 9]));
    stage.step(200);
    stage.expect_colors(&[((-50, 0), RED)]);
    assert_mentions(&stage.last_problem("bad-setting"), &["right", "viewport"]);
    stage.load_game(&save);
    stage.expect_colors(&split);
}

#[test]
fn a_target_is_an_image_and_a_cycle_of_targets_is_reported() {
    let screen = |name: &str, x: i32, path: &str, mask: u32| {
        object(
            name,
            &[
                &format!("Transform.position = [{x}, 0, 0]"),
                &format!("Sprite = {{ path = '{path}', size = [40, 40] }}"),
                &format!("RenderGroups.mask = {mask}"),
            ],
        )
    };
    let scene = [
        flat(),
        camera("outer", 1000, "target = 'outer', target_size = [40, 40], groups = 2"),
        camera("inner", 2000, "target = 'inner', target_size = [40, 40], groups = 1"),
        screen("first", 0, "@outer", 4),
        screen("second", 1000, "@inner", 2),
        object("far", &["Transform.position = [2010, 10, 0]", "Rectangle = { size = [20, 20], color = '#00ff00' }"]),
    ];
    let mut stage = Stage::new("", &scene, &[]);
    stage.expect_colors(&[((10, 10), GREEN), ((-10, 10), BLACK), ((10, -10), BLACK)]);
    stage.step(200);
    stage.assert_no_problems();

    stage.set("first", "RenderGroups.mask", 1);
    stage.step(200);
    stage.screenshot();
    assert_mentions(&stage.last_problem("camera-cycle"), &["outer", "inner"]);
    stage.set("first", "Sprite.path", "@outre");
    stage.step(400);
    assert_mentions(&stage.last_problem("asset-unset"), &["@outre", "@outer"]);
}
