//! Sky, fog and tone mapping.

use super::*;

const SKY: &str = "Sky = { top = '#0000ff', horizon = '#00ff00', bottom = '#ff0000' }";

#[test]
fn the_sky_turns_with_the_camera_and_stays_behind_everything() {
    let eye = object("eye", &["Camera.fov = 0.1", SKY]);
    let mut set =
        Set::of(&[eye, placed("cube", [0.0, 0.0, 990.0], &["Mesh = {}", "Material.unlit = true"])].concat(), &[]);
    for (rotation, color) in [([90, 0, 0], BLUE), ([0, 0, 0], GREEN), ([-90, 0, 0], RED), ([0, 180, 0], WHITE)] {
        set.set("eye", "Transform.rotation", rotation);
        set.expect_colors(&[(0.0, color)]);
    }
}

#[test]
fn a_sky_shows_through_what_is_transparent_and_hides_the_layers_below() {
    let (hidden, glass) = (placed("hidden", [0.0; 3], &["Mesh = {}"]), "Mesh.color = '#ff000080'");
    let sky = "Sky = { top = '#0000ff', horizon = '#0000ff', bottom = '#0000ff' }";
    let front = [layer("front", &[]), object("glass", &["layer = 'front'", sky, glass, EVEN_LIGHT])];
    Set::new(EVEN_LIGHT, &[hidden, front.concat()], &[]).expect_colors(&[(0.0, [188, 0, 187]), (3.0, BLUE)]);
}

#[test]
fn fog_thickens_from_its_start_to_its_end_and_as_far_as_its_alpha() {
    let cube = |x: f32, distance: f32| placed("cube", [x, 0.0, 9.5 - distance], &["Mesh.color = '#ff0000'"]);
    let fog = object("fog", &["Fog = { color = '#0000ff', start = 10, end = 30 }"]);
    let mut set = Set::new(EVEN_LIGHT, &[fog, cube(-2.0, 9.0), cube(0.0, 20.0), cube(2.0, 31.0)], &[]);
    set.expect_colors(&[(-2.0, RED), (0.0, [188, 0, 188]), (2.0, BLUE), (3.5, BLACK)]);
    set.set("fog", "Fog.color", "#0000ff80");
    set.expect_colors(&[(2.0, [188, 0, 188])]);
    set.set("fog", "Fog.end", 0);
    set.expect_colors(&[(-2.0, RED), (0.0, [188, 0, 188])]);
}

#[test]
fn by_default_ordinary_light_keeps_colors_true_and_more_rolls_off() {
    let mut set = Set::new(EVEN_LIGHT, &[wall("#ffffff")], &[]);
    for (name, color) in [("#ffffff", WHITE), ("#f0e010", [240, 224, 16]), ("#a06020", [160, 96, 32])] {
        set.set("wall", "Mesh.color", name);
        assert_eq!(set.color_at(0.0, 0.0), color);
    }
    let brighter = [2, 3, 4, 8, 16].map(|intensity| {
        set.set("light", "AmbientLight.intensity", intensity);
        set.color_at(0.0, 0.0)
    });
    assert!(brighter.is_sorted_by(|dim, bright| (0..3).all(|part| dim[part] < bright[part])), "{brighter:?}");
    assert!(brighter.iter().all(|&[r, g, b]| 255 > r && r > g && g > b), "{brighter:?}");
}

#[test]
fn exposure_and_the_other_curves_change_only_what_is_lit() {
    let unlit = placed("unlit", [2.0, 0.0, 1.0], &["Mesh.color = '#a06020'", "Material.unlit = true"]);
    let tone = object("tone", &["ToneMapping = { curve = 'clip', exposure = 4 }"]);
    let mut set = Set::new(EVEN_LIGHT, &[wall("#a06020"), unlit, tone], &[]);
    set.expect_colors(&[(0.0, [255, 182, 68]), (2.0, [160, 96, 32])]);
    set.set("tone", "ToneMapping.curve", "filmic");
    set.expect_colors(&[(0.0, [227, 172, 46]), (2.0, [160, 96, 32])]);
}

#[test]
fn a_scene_with_sky_fog_sun_point_lights_and_materials_looks_as_it_did() {
    let ball = |x: f32, color: &str, material: &str| {
        placed("ball", [x, 0.5, 0.0], &[&format!("Mesh = {{ shape = 'sphere', color = '{color}' }}"), material])
    };
    let post = |step: u8| placed("post", [3.0, 1.0, -4.0 * f32::from(step)], &["Mesh.shape = 'capsule'"]);
    let scene = [
        placed("eye", [0.0, 1.8, 4.5], &["Camera = {}", "Transform.rotation = [-12, 0, 0]"]),
        object(
            "air",
            &["Sky = {}", "Fog = { start = 4, end = 30 }", "Sun.intensity = 0.6", "Transform.rotation = [-40, -60, 0]"],
        ),
        object("ground", &["Mesh = { shape = 'plane', color = '#607850' }", "Transform.scale = [99, 1, 99]"]),
        placed("lamp", [-1.0, 0.6, 1.2], &["PointLight = { color = '#ff8020', intensity = 4, range = 3 }"]),
        ball(-1.8, "#ffffff", ""),
        ball(-0.6, "#d02020", "Material.roughness = 0.4"),
        ball(0.6, "#ffffff", "Material = { roughness = 0.4, metallic = 1 }"),
        ball(1.8, "#202020", "Material.emission = '#20c0ff'"),
        (1..6).map(post).collect(),
    ];
    Set::of(&scene.concat(), &[]).assert_golden("light");
}
