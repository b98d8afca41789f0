//! Layers, events, root motion, written bones and morph weights. A frame is a tenth of a second.

use serde_json::json;

use super::Studio;
use super::builder::Gltf;
use crate::support::{assert_mentions, vector};

/// The square has an arm of two bones, each 1 long, that points up. `run` lasts half a second, and the others one.
fn model() -> Gltf {
    let mut model = Gltf::square()
        .with(
            "nodes",
            json!([
                { "name": "square", "mesh": 0, "children": [1] },
                { "name": "shoulder", "children": [2] },
                { "name": "elbow", "translation": [0, 1, 0], "children": [3] },
                { "name": "hand", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1] },
            ]),
        )
        .with_clip("walk", (0, "translation"), "LINEAR", &[[0.0; 3], [2.0, 1.0, 0.0]])
        .with_clip("run", (0, "translation"), "LINEAR", &[[0.0; 3], [6.0, 1.0, 0.0]])
        .with_clip("lift", (0, "translation"), "LINEAR", &[[0.0, 0.0, 5.0], [0.0, 0.0, 15.0]])
        .with_clip("stretch", (2, "translation"), "LINEAR", &[[0.0, 3.0, 0.0]; 2]);
    let times = model.floats(&[[0.0], [0.5]]);
    model.with("animations/1/samplers/0/input", times)
}

fn studio(node: &str, animation: &str) -> Studio {
    let mut studio = Studio::new(&model(), &format!("[object.Animation]\n{animation}"));
    studio.set("it", "animator.Actor.node", node);
    studio
}

#[track_caller]
fn expect(node: &str, animation: &str, frames: u64, position: [f64; 3]) -> Studio {
    let mut studio = studio(node, animation);
    studio.step(frames);
    studio.expect_actor("at.position", position);
    studio.assert_no_problems();
    studio
}

#[test]
fn a_layer_blends_adds_or_keeps_to_its_mask() {
    let over_walk = |layer: &str| format!("clip = 'walk'\nlayers = [{{ {layer} }}]");
    expect("square", &over_walk("clip = 'lift', weight = 0.5"), 4, [0.4, 0.2, 4.5]);
    expect("square", &over_walk("clip = 'lift', weight = 0.5, additive = true"), 4, [0.8, 0.4, 2.0]);
    expect("square", &over_walk("clip = 'lift', mask = 'shoulder'"), 4, [0.8, 0.4, 0.0]);
    expect("hand", &over_walk("clip = 'stretch', mask = 'shoulder'"), 4, [0.8, 4.4, 0.0]);
}

#[test]
fn clips_in_step_share_a_cycle_of_their_blended_duration_and_one_set_of_events() {
    let events =
        "events = [{ clip = 'walk', time = 0.5, name = 'soft' }, { clip = 'run', time = 0.25, name = 'hard' }]";
    let animation = |weight: f32| {
        format!("clip = 'walk'\nlayers = [{{ clip = 'run', weight = {weight}, in_step = true }}]\n{events}")
    };
    // A cycle takes 0.75 seconds, so this is 0.4 of one.
    let mut studio = expect("square", &animation(0.5), 3, [1.6, 0.4, 0.0]);
    studio.step(10);
    studio.expect_actor("events", ["soft 4", "soft 12"]);
    expect("square", &animation(1.0), 9, [4.8, 0.8, 0.0]).expect_actor("events", ["hard 3", "hard 8"]);
}

#[test]
fn an_event_at_either_end_comes_once_in_each_pass_in_either_direction() {
    let events = "events = [{ clip = 'walk', time = 0, name = 'start' }, { clip = 'walk', time = 1, name = 'end' }]";
    for (keys, expected) in [
        ("looping = false", &["start 1", "end 10"][..]),
        ("looping = false\nspeed = -1", &["end 1", "start 10"]),
        ("speed = 0.7", &["start 1", "start 15", "end 15"]),
        ("speed = 0", &[]),
    ] {
        let mut studio = studio("", &format!("clip = 'walk'\n{keys}\n{events}"));
        studio.step(25);
        studio.expect_actor("events", expected);
    }
}

#[test]
fn root_motion_is_taken_out_of_the_pose_and_goes_on_across_the_loop() {
    for (layers, speed) in [("[]", 2.0), ("[{ clip = 'run', weight = 0.5, in_step = true }]", 4.0 / 0.75)] {
        let mut studio = studio("square", &format!("clip = 'walk'\nroot_bone = 'square'\nlayers = {layers}"));
        for _ in 0..23 {
            studio.step(1);
            studio.expect("it", "Animation.root_motion", [speed / 10.0, 0.0, 0.0]);
            studio.expect_actor("at.position.x", 0);
        }
        assert!(vector(studio.actor("at.position")).y > 0.0);
    }
}

#[test]
fn bones_are_written_aimed_and_made_to_reach() {
    expect("hand", "bones.elbow.rotation = [0, 0, -90]", 1, [1.0, 1.0, 0.0]);
    expect("hand", "bones.hand = { position = [0, 5, 0], weight = 0.5 }", 1, [0.0, 4.0, 0.0]);
    expect("hand", "bones.shoulder = { look_at = [0, 0, 9], forward = [0, 1, 0] }", 1, [0.0, 0.0, 2.0]);
    expect("hand", "bones.hand.reach = [0, 0, -7]", 1, [0.0, 0.0, -2.0]);
    for mirror in ["", "bones.square.scale = [-1, 1, 1]\n"] {
        let reach = format!("{mirror}bones.hand = {{ reach = [1.2, 0, 0], pole = [0, 0, 5] }}");
        expect("hand", &reach, 1, [1.2, 0.0, 0.0]);
        expect("elbow", &reach, 1, [0.6, 0.0, 0.8]);
    }
}

#[test]
fn a_morph_target_is_set_by_its_name_and_a_wrong_name_is_reported_once() {
    let mut studio = Studio::new(
        &Gltf::square().with_morph().with("meshes/0/extras", json!({ "targetNames": ["wide"] })),
        "Animation = {}",
    );
    let lit = |studio: &mut Studio| {
        let image = studio.screenshot();
        image.find(|it| it != image.at(0, 0)).len()
    };
    let before = lit(&mut studio);
    studio.set("it", "Animation.morphs", json!({ "wide": 2 }));
    assert!(lit(&mut studio) > before * 3 / 2);
    for (keys, words) in [
        (json!({ "morphs": { "wdie": 1 } }), "`wide`"),
        (json!({ "bones": { "sqare": {} } }), "`square`"),
        (json!({ "layers": [{ "clip": "jog" }] }), "`jog`"),
    ] {
        studio.set("it", "Animation", keys);
        studio.step(30);
        let problem = studio.problems("unknown-clip").pop().unwrap();
        assert_mentions(&problem.message, &["it.glb", words]);
        assert_eq!(problem.count, 1);
    }
}
