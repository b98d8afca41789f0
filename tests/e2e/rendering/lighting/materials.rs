//! A `Material` without a shader.

use serde_json::json;

use super::*;
use crate::rendering::models::builder::Gltf;
use crate::support::png;

const BALL: &str = "Mesh = { shape = 'sphere', color = '#c08040' }\nTransform.scale = [3, 3, 3]";

#[test]
fn the_default_material_changes_nothing() {
    let lit = |keys: &[&str]| {
        let lamp = placed("lamp", [2.0, 2.0, 3.0], &["PointLight.intensity = 0.5"]);
        Set::new(SLANTING_SUN, &[wall("#808080"), placed("ball", [0.0, 0.0, 1.0], keys), lamp], &[]).screenshot()
    };
    let (plain, dressed) = (lit(&[BALL]), lit(&[BALL, "Material = {}"]));
    assert!(plain.find(|color| color[0] > color[2].saturating_add(30)).len() > 1000);
    (0..160 * 120).for_each(|index| dressed.assert_shows(index % 160, index / 160, plain.pixels[index]));
}

#[test]
fn a_smooth_surface_has_a_highlight_and_a_metal_reflects_the_sky_or_else_the_light() {
    let ball = object("ball", &[BALL, "Material.roughness = 0.3"]);
    let mut set = Set::new("Sun.shadows = false", std::slice::from_ref(&ball), &[]);
    let image = set.screenshot();
    assert!(at(&image, 0.0, 0.0)[2] > 180 && at(&image, 0.7, 0.0)[2] < 100);
    set.set("ball", "Material.metallic", 1);
    assert!(set.color_at(0.0, -1.2)[0] > 90, "a metal is not black away from its highlight");

    let sky = "AmbientLight.intensity = 0\nSky = { top = '#ff0000', horizon = '#000000', bottom = '#00ff00' }";
    let mut set = Set::new(sky, &[ball], &[]);
    set.set("ball", "Material.metallic", 1);
    let image = set.screenshot();
    assert!(matches!((at(&image, 0.0, 1.0), at(&image, 0.0, -1.0)), ([150..=255, 0..20, _], [0..20, 100..=255, _])));
}

#[test]
fn emission_shows_in_the_dark_on_shapes_and_models_and_differs_within_one_draw_call() {
    let objects = [
        placed("red", [-3.0, 0.0, 0.0], &["Mesh = {}", "Material.emission = '#ff0000'"]),
        placed(
            "dim",
            [-1.0, 0.0, 0.0],
            &["Mesh = {}", "Material = { emission = '#00ff00', emission_intensity = 0.5 }"],
        ),
        placed("model", [2.0, 0.0, 0.0], &["Model.path = 'it.glb'", "Material.emission = '#0000ff'"]),
    ];
    let mut set = Set::new(NO_LIGHT, &objects, &[("it.glb", &Gltf::square().glb())]);
    set.expect_colors(&[(-3.0, RED), (-1.0, [0, 188, 0]), (2.0, BLUE)]);
    assert_eq!(set.count("draw_calls"), 2);
}

#[test]
fn an_image_covers_a_shape_upright_repeats_cuts_holes_and_is_reloaded() {
    let (red, green, blue, none) = ([255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]);
    let quartered =
        |quarters: [[u8; 4]; 4]| png(16, &(0..256).map(|at| quarters[at / 128 * 2 + at % 16 / 8]).collect::<Vec<_>>());
    let cube = object("cube", &["Mesh = {}", "Material.image = 'it.png'", "Transform.scale = [4, 4, 4]"]);
    let mut set = Set::new(EVEN_LIGHT, &[wall("#ffffff"), cube], &[("it.png", &quartered([red, green, blue, none]))]);
    let quarters = |set: &mut Set, reach: f32| {
        let image = set.screenshot();
        [(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| at(&image, x * reach, y * reach))
    };
    assert_eq!(quarters(&mut set, 1.0), [RED, GREEN, BLUE, WHITE]);
    set.set("cube", "Mesh.shape", "sphere");
    assert_eq!(quarters(&mut set, 1.0), [RED, GREEN, BLUE, WHITE]);
    set.set("cube", "Mesh.shape", "cube");
    set.set("cube", "Material.tiling", [2, 2]);
    assert_eq!(quarters(&mut set, 0.5), [WHITE, BLUE, GREEN, RED]);
    set.save("it.png", quartered([blue; 4]));
    assert_eq!(quarters(&mut set, 0.5), [BLUE; 4]);

    set.set("cube", "Material.image", "none.png");
    assert!(set.screenshot().find(|color| color == MAGENTA).len() > 500);
    assert!(set.problem("asset-error").message.contains("none.png"));
}

#[test]
fn an_image_takes_the_place_of_a_models_own() {
    let model = Gltf::square().with_texture(&png(1, &[[255, 0, 0, 255]]));
    let model = model
        .with_material(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicFactor": 0 } }));
    let copy = |x: f32, material: &str| placed("copy", [x, 0.0, 0.0], &["Model.path = 'it.glb'", material]);
    let files = [("it.glb", &model.glb()[..]), ("skin.png", &png(1, &[[0, 0, 255, 255]]))];
    let mut set = Set::new(EVEN_LIGHT, &[copy(-2.0, ""), copy(2.0, "Material.image = 'skin.png'")], &files);
    set.expect_colors(&[(-2.0, RED), (2.0, BLUE)]);
}
