//! A model as a prefab, and clips from other files. A unit is 10 pixels, and a clip lasts 60 frames.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_6};

use serde_json::json;

use super::builder::Gltf;
use crate::support::stage::{BLACK, BLUE, GREEN, RED, Stage, WHITE, space};
use crate::support::{assert_mentions, object, physics};

fn stage(model: &Gltf, keys: &[&str], more: &str) -> Stage {
    let mut stage = Stage::with("", vec![physics()], &[space()], &[]);
    stage.game.write("assets/it.glb", model.glb());
    stage.save("scenes/main.toml", space() + &object("it", &["prefab = 'it.glb'", &keys.join("\n")]) + more);
    stage
}

/// Two arms at X = −4 and 4, each with a square hand. `wave` lifts the left arm by 6, and `spin` only turns the right.
fn arms() -> Gltf {
    let nodes = json!([
        { "name": "Rig", "children": [1, 2] },
        { "name": "left", "translation": [-4, 0, 0], "children": [3] },
        { "name": "right", "translation": [4, 0, 0], "children": [4] },
        { "name": "hand", "mesh": 0 },
        { "name": "hand", "mesh": 0 },
    ]);
    (Gltf::square().with("nodes", nodes))
        .with_clip("wave", (1, "translation"), "LINEAR", &[[-4.0, 0.0, 0.0], [-4.0, 6.0, 0.0]])
        .with_clip("spin", (2, "rotation"), "LINEAR", &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]])
}

#[test]
fn nodes_are_objects_that_a_scene_hides_moves_and_colors_and_that_share_draw_calls() {
    let mut stage = stage(&arms(), &[], "");
    stage.expect_colors(&[((-40, 0), WHITE), ((40, 0), WHITE), ((0, 0), BLACK)]);
    assert_eq!(stage.stats()["draw_calls"], 1);
    let overrides =
        ["prefab = 'it.glb'", "'/Rig/right/hand'.Model.color = '#ff0000'", "'/right'.Transform.position = [0, 3, 0]"];
    stage.save("scenes/main.toml", space() + &object("it", &[&overrides.join("\n"), "'/Rig/hand'.active = false"]));
    stage.expect_colors(&[((-40, 0), BLACK), ((40, 0), BLACK), ((0, 30), RED)]);
    stage.assert_no_problems();
    stage.save("scenes/main.toml", space() + &object("it", &["prefab = 'it.glb'", "'/left/hnad'.active = false"]));
    assert_mentions(&stage.last_problem("scene-error"), &["main.toml", "no object `left/hnad`", "`hand`"]);
}

#[test]
fn a_clip_moves_only_what_it_has_keys_for_and_carries_children_through_a_save_and_a_rewind() {
    let sword =
        object("sword", &["parent = 'it/left/hand'", "Transform.position = [-2, 0, 0]", "Mesh.color = '#00ff00'"]);
    let mut stage = stage(&arms(), &["Animation.clip = 'wave'", "'/right'.Transform.position = [4, -3, 0]"], &sword);
    stage.step(29);
    let halfway = [((-40, 30), WHITE), ((-60, 30), GREEN), ((40, -30), WHITE), ((-40, 0), BLACK)];
    stage.expect_colors(&halfway);
    let save = stage.save_game();
    stage.step(10);
    stage.ok("rewind 10");
    stage.expect_colors(&halfway);
    stage.set("it", "Animation.clip", "spin");
    stage.step(1);
    stage.expect("it/left", "Transform.position", [-4, 0, 0]);
    stage.expect("it/right", "Transform.position", [4, -3, 0]);
    stage.load_game(&save);
    stage.expect_colors(&halfway);
    stage.set("it", "Animation.clip", "");
    stage.step(1);
    stage.set("it/left", "Transform.position", [1, 1, 1]);
    stage.step(1);
    stage.expect("it/left", "Transform.position", [1, 1, 1]);
    stage.assert_no_problems();
}

#[test]
fn a_skin_follows_the_objects_of_its_bones_and_a_morph_its_clip() {
    let model = (Gltf::square().with_skin().with_morph().with("nodes/0/translation", [50, 0, 0]))
        .with_clip("grow", (2, "translation"), "STEP", &[[0.0, 3.0, 0.0]; 2])
        .with_clip("widen", (0, "weights"), "STEP", &[[2.0]; 2]);
    let mut stage = stage(&model, &["Transform.position = [-5, 0, 0]", "Animation = {}"], "");
    stage.expect_colors(&[((-50, 5), WHITE), ((-50, 25), BLACK)]);
    stage.set("it/top", "Transform.position", [0, 4, 0]);
    stage.expect_colors(&[((-50, 35), WHITE)]);
    stage.set("it", "Animation.clip", "grow");
    stage.step(1);
    stage.expect_colors(&[((-50, 25), WHITE), ((-50, 35), BLACK), ((-25, 0), BLACK)]);
    stage.set("it", "Animation.clip", "widen");
    stage.step(1);
    stage.expect_colors(&[((-50, 25), BLACK), ((-25, 0), WHITE)]);
    stage.assert_no_problems();
}

#[test]
fn a_new_scene_shows_its_clip_in_the_first_picture() {
    let mut stage = stage(&arms(), &[], "");
    stage.game.write_scene(
        "other",
        &(space() + &object("it", &["prefab = 'it.glb'", "Animation = { clip = 'wave', time = 0.5 }"])),
    );
    let mut session = stage.game.start_with("run", &["--scene", "other"]);
    session.expect("it/left", "Transform.position", [-4, 3, 0]);
    stage.assert_no_problems();
}

#[test]
fn exporting_again_updates_the_objects_and_keeps_what_play_has_changed() {
    let mut stage = stage(&arms(), &[], "");
    stage.set("it/left", "Transform.position", [-4, 3, 0]);
    let blue = json!({ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 1, 1], "metallicFactor": 0 } });
    let mut model =
        arms().with_material(blue).with("nodes/2/translation", [7, 0, 0]).with("nodes/0/children", [5, 1, 2]);
    model.push("nodes", json!({ "name": "belly", "mesh": 0 }));
    stage.save("it.glb", model.glb());
    let expected = [((-40, 30), BLUE), ((70, 0), BLUE), ((0, 0), BLUE), ((40, 0), BLACK)];
    stage.expect_colors(&expected);
    stage.save("it.glb", arms().with("nodes/3/mesh", json!(null)).glb());
    stage.expect_colors(&[((-40, 30), BLACK), ((40, 0), WHITE), ((0, 0), BLACK)]);
    stage.assert_no_problems();
    stage.save("it.glb", &model.glb()[..99]);
    stage.expect_colors(&[((40, 0), WHITE)]);
    assert_eq!(stage.all_problems().len(), 1);
}

#[test]
fn extras_become_components_and_other_tools_data_is_left_alone() {
    let extras = json!({
        "physics.Collider.shape": "mesh", "physics": { "Collider": { "bounce": 1 } }, "Model.color": "#ff0000",
        "Opacity": 1.0, "MaxHandle": 7, "notes": "a \"b\"\n[c]", "cycles": { "samples": 4 }, "": null,
    });
    let model = arms().with("nodes/3/extras", extras).with("nodes/2/extras", json!({ "active": false }));
    let mut stage = stage(&model, &[], "");
    stage.expect("it/left/hand", "physics.Collider.bounce", 1);
    stage.expect("it/left/hand", "physics.Collider.shape", "mesh");
    stage.expect("it/left/hand", "Opacity.alpha", 1);
    stage.expect_colors(&[((-40, 0), RED), ((40, 0), BLACK)]);
    stage.assert_no_problems();
    stage.save("it.glb", model.with("nodes/1/extras", json!({ "physics.Collider.shap": 1 })).glb());
    assert_mentions(&stage.last_problem("asset-error"), &["it.glb", "left", "`shape`"]);
}

#[test]
fn a_part_has_its_own_collider_which_goes_where_it_goes() {
    let model = arms().with("nodes/1/rotation", [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2]);
    let ball = object(
        "ball",
        &["Transform.position = [-4, 1, 0]", "physics.RigidBody = {}", "physics.Collider.shape = 'sphere'"],
    );
    let mut stage = stage(&model, &["'/left/hand'.physics.Collider.shape = 'mesh'"], &ball);
    let height = |stage: &mut Stage| {
        stage.step(90);
        stage.get("ball", "Transform.position")[1].as_f64().unwrap()
    };
    assert!((height(&mut stage) - 0.5).abs() < 0.02);
    stage.set("it/left", "Transform.position", [40, 0, 0]);
    assert!(height(&mut stage) < -3.0);
}

#[test]
fn lights_and_cameras_become_components_but_the_scenes_own_camera_comes_first() {
    let lights = json!([
        { "type": "spot", "color": [1, 0, 0], "intensity": 1000, "range": 4, "spot": { "outerConeAngle": FRAC_PI_6 } },
        { "type": "directional", "intensity": 683.0 * std::f64::consts::PI },
    ]);
    let light = |index: u32| json!({ "KHR_lights_punctual": { "light": index } });
    let model = (arms().with("extensions/KHR_lights_punctual/lights", lights))
        .with("asset/generator", "Khronos glTF Blender I/O")
        .with("cameras", json!([{ "type": "perspective", "perspective": { "yfov": FRAC_PI_6, "znear": 0.5 } }]))
        .with("nodes/1/extensions", light(0))
        .with("nodes/2/extensions", light(1))
        .with("nodes/0/camera", 0);
    let mut stage = stage(&model, &[], "");
    stage.save("scenes/main.toml", object("it", &["prefab = 'it.glb'"]) + &space());
    stage.expect("it/left", "SpotLight.outer_angle", 30);
    stage.expect("it/left", "SpotLight.color", "#ff0000");
    stage.expect("it/right", "Sun.intensity", 1);
    stage.expect("it/Rig", "Camera.fov", 30);
    stage.expect_colors(&[((40, 0), WHITE)]);
}

#[test]
fn one_node_is_a_model_or_a_prefab_of_its_own() {
    let parts = object("mesh", &["Model.path = 'it.glb#hand'"])
        + &object("arm", &["prefab = 'it.glb#left'", "Transform.position = [0, 3, 0]"]);
    let mut stage = stage(&arms(), &["active = false"], &parts);
    stage.expect_colors(&[((0, 0), WHITE), ((0, 30), WHITE), ((-40, 0), BLACK), ((-40, 30), BLACK)]);
    stage.assert_no_problems();
    stage.set("mesh", "Model.path", "it.glb#hamd");
    stage.screenshot();
    stage.rescan();
    assert_mentions(&stage.last_problem("asset-error"), &["it.glb", "`hamd`", "`hand`"]);
}

#[test]
fn clips_of_another_file_move_a_model_and_a_prefab_by_bone_names() {
    let mut still = arms();
    still.json.as_object_mut().unwrap().remove("animations");
    let moves = |height: f32| {
        let nodes = json!([{ "name": "tail" }, { "name": "right" }]);
        Gltf::square()
            .with("nodes", nodes)
            .with_clip("Take 1", (1, "translation"), "STEP", &[[4.0, height, 0.0]; 2])
            .glb()
    };
    let mut stage = stage(&still, &[], "");
    stage.game.write("assets/lift.glb", moves(3.0));
    let animation = "Animation = { clip = 'lift', clips_from = ['lift.glb'] }";
    let whole = object("whole", &["Model.path = 'it.glb'", "Transform.position = [4, 0, 0]", animation]);
    stage.save("scenes/main.toml", space() + &object("it", &["prefab = 'it.glb'", animation]) + &whole);
    stage.expect_colors(&[((40, 30), WHITE), ((80, 30), WHITE), ((40, 0), BLACK), ((80, 0), BLACK)]);
    stage.save("lift.glb", moves(-3.0));
    stage.expect_colors(&[((40, -30), WHITE), ((80, -30), WHITE)]);
    stage.set(
        "whole",
        "Animation",
        json!({ "clip": "", "clips_from": [], "bones": { "right": { "position": [4, 3, 0] } } }),
    );
    stage.expect_colors(&[((80, 30), WHITE), ((80, 0), BLACK)]);
    stage.assert_no_problems();
}
