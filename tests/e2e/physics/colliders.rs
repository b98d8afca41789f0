//! Shapes, surfaces and their outlines.

use super::*;
use crate::rendering::models::builder::Gltf;

#[test]
fn shapes_are_as_large_as_the_meshes_and_scale_with_their_objects() {
    let capsule = "physics.Collider.shape = \"capsule\"";
    let (upright, doubled) = ("physics.RigidBody.lock_rotation = [true, true, true]", "Transform.scale = [2, 2, 2]");
    let mut lab = Lab::new(&[
        floor(),
        thing("box", [0.0, 3.0, 0.0], &[BODY, BOX]),
        thing("sphere", [4.0, 3.0, 0.0], &[BODY, SPHERE]),
        thing("capsule", [8.0, 3.0, 0.0], &[upright, capsule]),
        thing("large", [12.0, 3.0, 0.0], &[upright, capsule, doubled]),
        thing("raised", [16.0, 3.0, 0.0], &[BODY, "physics.Collider.offset = [0, 0.5, 0]", doubled]),
        thing("group", [20.0, 0.0, 0.0], &["Transform.scale = [1, 4, 1]"]),
        thing("post", [0.0; 3], &["parent = \"group\"", "Transform.rotation = [0, 0, 90]", BOX]),
        thing("perched", [20.0, 3.0, 0.0], &[BODY, BOX]),
    ]);
    lab.step(120);
    for (name, height) in [("box", 0.5), ("sphere", 0.5), ("capsule", 1.0), ("large", 2.0), ("raised", 0.0)] {
        assert_near(lab.position(name).y, height, 0.02);
    }
    lab.assert_at("perched", [20.0, 2.5, 0.0]);
    lab.assert_at("floor", [0.0, -0.5, 0.0]);

    lab.set("group", "Transform.scale.y", 2);
    lab.set("floor", "Transform.position.y", -1.5);
    lab.step(120);
    lab.assert_at("perched", [20.0, 1.5, 0.0]);
    lab.assert_at("box", [0.0, -0.5, 0.0]);
}

#[test]
fn colliders_below_a_body_are_its_parts() {
    let leg = |name, x| thing(name, [x, -2.0, 0.0], &["parent = \"table\"", BOX]);
    let mut lab = Lab::new(&[floor(), thing("table", [0.0, 4.0, 0.0], &[BODY]), leg("left", -2.0), leg("right", 2.0)]);
    lab.step(120);
    lab.assert_at("table", [0.0, 2.5, 0.0]);
    assert_eq!(lab.hear(0), ["floor began left", "left began floor", "floor began right", "right began floor"]);
    lab.order("unbody table");
    assert_eq!(lab.hear(2), ["floor ended left", "left ended floor", "floor ended right", "right ended floor"]);
    lab.expect("-", "physics.Counts", serde_json::json!({"worlds": 1, "bodies": 0, "colliders": 3, "contacts": 0}));
}

#[test]
fn friction_bounce_and_masks() {
    let sliding = "physics.RigidBody.velocity = [3, 0, 0]";
    let mut lab = Lab::new(&[
        floor(),
        thing("rough", [0.0, 0.5, 0.0], &[sliding, BOX]),
        thing("icy", [0.0, 0.5, 3.0], &[sliding, "physics.Collider.friction = 0"]),
        thing("ball", [0.0, 5.4, 6.0], &[BODY, SPHERE, "physics.Collider.bounce = 0.8"]),
        thing("ghost", [0.0, 0.5, 9.0], &[BODY, "physics.Collider.mask = 2"]),
    ]);
    lab.step(108);
    assert_near(lab.position("rough").x, 9.0 / 9.8, 0.1);
    assert_near(lab.velocity("icy").x, 3.0, 0.01);
    assert_near(lab.position("ball").y, 0.5 + 4.9 * 0.64, 0.3);
    assert!(lab.position("ghost").y < -10.0);
}

#[test]
fn a_models_mesh_is_solid_and_follows_its_file() {
    let lying = |height: f32| {
        let turned =
            Gltf::square().with("nodes/0/rotation", glam::Quat::from_rotation_x(-90_f32.to_radians()).to_array());
        turned.with("nodes/0/translation", [0.0, height, 0.0]).glb()
    };
    let mut pyramid = Gltf::square();
    let corners = [[-1.0, -0.25, -1.0], [1.0, -0.25, -1.0], [0.0, -0.25, 1.0], [0.0, 0.5, 0.0]];
    pyramid.primitive()["attributes"]["POSITION"] = pyramid.floats(&corners).into();
    let mesh = "physics.Collider.shape = \"mesh\"";
    let game = game(&[
        thing("ground", [0.0; 3], &[mesh, "Model.path = \"ground.glb\"", "Transform.scale = [9, 1, 9]"]),
        thing("rock", [4.0, 3.0, 0.0], &[BODY, mesh, "physics.Collider.model = \"rock.glb\""]),
        thing("walker", [-4.0, 3.0, 0.0], &[CHARACTER]),
    ]);
    game.write("assets/ground.glb", lying(1.0));
    game.write("assets/rock.glb", pyramid.glb());
    let mut lab = Lab::of(&game);
    lab.step(200);
    lab.assert_at("rock", [4.0, 1.25, 0.0]);
    lab.assert_at("walker", [-4.0, 2.0, 0.0]);
    game.write("assets/ground.glb", lying(0.0));
    lab.rescan();
    lab.step(120);
    lab.assert_at("rock", [4.0, 0.25, 0.0]);
    lab.assert_at("walker", [-4.0, 1.0, 0.0]);
}

#[test]
fn the_debug_view_outlines_colliders_while_it_is_on() {
    let game = game(&[
        thing("camera", [0.0, 0.0, 6.0], &["Camera = {}"]),
        thing("body", [-2.0, 0.0, 0.0], &[WEIGHTLESS, BOX]),
        thing("sensor", [2.0, 0.0, 0.0], &[SENSOR, SPHERE]),
    ]);
    game.configure("name = \"Test\"\nscene = \"main\"\nwindow = { width = 320, height = 180 }");
    let mut lab = Lab::of(&game);
    let mut outlines = |enabled: bool| {
        lab.set("-", "physics.DebugView.enabled", enabled);
        lab.step(1);
        let image = lab.screenshot();
        [false, true]
            .map(|is_yellow| image.find(|[red, green, blue]| green > 120 && blue < 60 && (red > 60) == is_yellow))
    };
    let [green, yellow] = outlines(true);
    assert!(green.len() > 30 && green.iter().all(|&(x, _)| x < 160), "{green:?}");
    assert!(yellow.len() > 30 && yellow.iter().all(|&(x, _)| x > 160), "{yellow:?}");
    assert!(outlines(false).iter().all(Vec::is_empty));
}
