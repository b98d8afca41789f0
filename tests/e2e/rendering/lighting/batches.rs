//! Many models: draw calls, culling, shadows, effects and the device's memory.

use serde_json::json;

use super::*;
use crate::rendering::models::builder::Gltf;
use crate::support::png;

const MODEL: &str = "Model.path = 'it.glb'";
const AT_END: &str = "Animation = { clip = 'go', looping = false, time = 1 }";
const UP: [f32; 3] = [0.0, 1.0, 0.0];

fn matte() -> Gltf {
    Gltf::square().with_material(json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } }))
}

/// Three meshes of one material, side by side from X = −3 to 3. The last one is mirrored.
fn limbs() -> Gltf {
    let mut model = matte().with("scenes/0/nodes", [0, 1, 2]).with("nodes/0/scale", [0.5, 0.5, 1.0]);
    for (x, width) in [(-2.0, 0.5), (2.0, -0.5)] {
        let mesh = model.push("meshes", model.json["meshes"][0].clone());
        model.push("nodes", json!({ "mesh": mesh, "translation": [x, 0, 0], "scale": [width, 0.5, 1] }));
    }
    model
}

fn sliding(model: Gltf, node: usize, to: [f32; 3]) -> Gltf {
    model.with_clip("go", (node, "translation"), "LINEAR", &[[0.0; 3], to])
}

#[test]
fn a_thousand_instances_take_a_handful_of_draw_calls_whether_still_or_animated() {
    let copies = (0..1000_u16).map(|index| {
        let position = [f32::from(index % 40) * 0.2 - 3.9, f32::from(index / 40) * 0.2 - 2.4, 0.0];
        let animation = format!("Animation = {{ clip = 'go', time = {} }}", f32::from(index) / 1000.0);
        placed("copy", position, &[MODEL, "Transform.scale = [0.03, 0.06, 1]", &animation])
    });
    let morphing = matte().with_morph().with_clip("go", (0, "weights"), "LINEAR", &[[0.0], [1.0]]);
    let mut set = Set::new(SLANTING_SUN, &[copies.collect()], &[("it.glb", &morphing.glb())]);
    for model in [morphing, sliding(matte().with_skin(), 2, UP), sliding(limbs(), 0, UP), limbs()] {
        set.save("it.glb", model.glb());
        assert_eq!(set.count("draw_calls"), 2);
        assert!(set.screenshot().find(|color| color[0] > 100).len() > 2000);
    }
}

#[test]
fn the_parts_of_a_model_keep_their_places_and_each_instance_its_own_pose() {
    let copies = [placed("resting", [0.0; 3], &[MODEL]), placed("posed", [0.0, -2.0, 0.0], &[MODEL, AT_END])];
    let mut set = Set::new(SLANTING_SUN, &copies, &[("it.glb", &sliding(limbs(), 0, [1.0, 4.0, 0.0]).glb())]);
    let image = set.screenshot();
    let row = |y: f32| [-2.0, -1.0, 0.0, 1.0, 2.0].map(|x| if at(&image, x, y)[0] > 250 { '#' } else { '.' });
    assert_eq!([2.0, 0.0, -2.0].map(|y| String::from_iter(row(y))), ["...#.", "#.#.#", "#...#"]);

    set.save("it.glb", limbs().glb());
    for scale in [[1, 1, 1], [-1, 1, 1]] {
        set.set("resting", "Transform.scale", scale);
        set.expect_colors(&[(-2.0, WHITE), (-1.0, BLACK), (0.0, WHITE), (2.0, WHITE)]);
    }
}

#[test]
fn what_the_camera_cannot_see_takes_no_draw_call() {
    let things = [object("eye", &["Camera.far = 50", EVEN_LIGHT]), object("it", &["Mesh = {}", MODEL])];
    let mut set = Set::of(&things.concat(), &[("it.glb", &matte().glb())]);
    for (position, calls) in
        [([0, 0, -9], 2), ([0, 0, 9], 0), ([9, 0, -9], 0), ([0, -9, -9], 0), ([0, 0, -52], 0), ([0, 5, -9], 1)]
    {
        set.set("it", "Transform.position", position);
        assert_eq!(set.count("draw_calls"), calls, "{position:?}");
    }
}

#[test]
fn culling_follows_a_skin_joined_parts_and_overdone_morph_weights() {
    let far = placed("it", [-20.0, 0.0, 0.0], &[MODEL, "Animation = { clip = 'go', looping = false }"]);
    let mut set = Set::new(EVEN_LIGHT, &[far], &[("it.glb", &limbs().glb())]);
    let morphing = matte().with_morph().with_clip("go", (0, "weights"), "LINEAR", &[[0.0], [20.0]]);
    for model in [sliding(matte().with_skin(), 1, [20.0, 0.0, 0.0]), sliding(limbs(), 0, [20.0, 0.0, 0.0]), morphing] {
        set.save("it.glb", model.glb());
        set.set("it", "Animation.time", 0);
        assert_eq!(set.count("draw_calls"), 0);
        set.set("it", "Animation.time", 1);
        set.expect_colors(&[(0.0, WHITE)]);
    }
}

#[test]
fn shadows_follow_skins_morphs_masks_and_alpha_from_outside_the_view() {
    let caster = placed("it", [-8.0, 0.0, 8.0], &[MODEL, AT_END]);
    let mut set = Set::new(SLANTING_SUN, &[wall("#ffffff"), caster], &[("it.glb", &matte().glb())]);
    let halves = png(2, &[[255; 4], [0; 4]]);
    let cut = |mode: &str| {
        let material = json!({ "alphaMode": mode, "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
        Gltf::square().with_texture(&halves).with_material(material)
    };
    for (model, shadow) in [
        (matte(), ".##.."),
        (matte().with("nodes/0/rotation", [0, 1, 0, 0]), ".##.."),
        (sliding(matte().with_skin(), 1, [2.0, 0.0, 0.0]), "...##"),
        (matte().with_morph().with_clip("go", (0, "weights"), "LINEAR", &[[0.0], [1.0]]), ".###."),
        (cut("OPAQUE"), ".##.."),
        (cut("MASK"), ".#..."),
        (cut("BLEND"), ".#..."),
    ] {
        set.save("it.glb", model.glb());
        let image = set.screenshot();
        let row = [-1.5, -0.5, 0.5, 1.5, 2.5].map(|x| if at(&image, x, 0.0)[0] < 128 { '#' } else { '.' });
        assert_eq!(String::from_iter(row), shadow);
    }
}

#[test]
fn an_effect_draws_models_in_one_call_and_a_missing_one_is_reported() {
    let mut set = Set::new(EVEN_LIGHT, &[painter()], &[("it.glb", &matte().glb())]);
    set.queue("models it.glb 2").expect_colors(&[(-2.0, RED), (0.0, BLACK), (2.0, RED)]);
    assert_eq!(set.queue("models it.glb 1000").count("draw_calls"), 1);
    set.step(2);
    set.expect_colors(&[(-2.0, BLACK)]);
    assert!(set.queue("models none.glb 2").problem("asset-error").message.contains("none.glb"));
    assert!(!set.screenshot().find(|color| color == MAGENTA).is_empty());
}

#[test]
fn the_placeholder_of_a_model_shows_whatever_its_scale_and_tint() {
    let missing =
        object("it", &["Model = { path = 'none.glb', color = '#00ff00' }", "Transform.scale = [0.01, 0.01, 0.01]"]);
    assert!(Set::new(NO_LIGHT, &[missing], &[]).screenshot().find(|[r, g, b]| r > 200 && g < 9 && b > 200).len() > 8);
}

#[test]
fn the_device_frees_models_images_and_shaders_with_their_scene() {
    let shader = b"fn material(surface: Surface) -> Surface { return surface; }";
    let files = [
        ("it.glb", &matte().glb()[..]),
        ("it.png", &png(1, &[[255; 4]])),
        ("it.wgsl", shader),
        ("scenes/empty.toml", b""),
    ];
    let mut set =
        Set::new(EVEN_LIGHT, &[object("it", &[MODEL, "Material = { shader = 'it.wgsl', image = 'it.png' }"])], &files);
    assert_eq!(set.count("gpu_resources"), 3);
    set.save("it.glb", limbs().glb());
    assert_eq!(set.count("gpu_resources"), 3);
    set.ok("scene empty");
    set.step(1);
    assert_eq!(set.count("gpu_resources"), 0);
}
