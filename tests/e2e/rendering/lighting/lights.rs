//! Point and spot lights, and their shadows.

use super::*;

fn lamp(name: &str, position: [f32; 3], color: &str, intensity: f32, range: f32) -> String {
    placed(
        name,
        position,
        &[&format!("PointLight = {{ color = '{color}', intensity = {intensity}, range = {range} }}")],
    )
}

#[test]
fn a_point_light_fades_over_its_range_adds_to_others_and_follows_its_parent() {
    let red = lamp("red", [-2.0, 0.0, 1.0], "#ff0000", 1.0, 2.0) + "parent = 'cart'\n";
    let blue = lamp("blue", [-2.0, 0.0, 1.0], "#0000ff", 1.0, 2.0);
    let mut set = Set::new(NO_LIGHT, &[wall("#ffffff"), object("cart", &[]), red, blue], &[]);
    set.expect_colors(&[(-2.0, [144, 0, 144]), (-0.2, BLACK)]);
    let image = set.screenshot();
    assert!([-2.0, -1.5, -1.0, -0.5].map(|x| at(&image, x, 0.0)[0]).is_sorted_by(|near, far| near > far));
    set.set("cart", "Transform.position", [4, 0, 0]);
    set.expect_colors(&[(-2.0, [0, 0, 144]), (2.0, [144, 0, 0])]);
    set.set("cart", "Transform.position", [4, 0, -2]);
    set.expect_colors(&[(2.0, BLACK)]);
}

#[test]
fn a_light_outside_the_view_shines_into_it_but_not_into_another_layer() {
    let outside = lamp("outside", [5.0, 0.0, 1.0], "#ff0000", 9.0, 3.0);
    let elsewhere = lamp("elsewhere", [0.0, 0.0, 1.0], "#ffffff", 9.0, 9.0) + "layer = 'other'\n";
    let mut set = Set::new(NO_LIGHT, &[wall("#ffffff"), outside, layer("other", &[]), elsewhere], &[]);
    assert!(matches!(set.color_at(3.9, 0.0), [150..=255, 0..100, 0..100]));
    set.expect_colors(&[(0.0, BLACK)]);
}

#[test]
fn a_thousand_lights_all_shine_each_on_its_own_spot_under_either_lens() {
    let spot = |index: u16| (f32::from(index % 40) * 0.2 - 3.9, f32::from(index / 40) * 0.2 - 2.5);
    let grid = (0..1000)
        .filter(|index| index % 7 > 0)
        .map(|it| lamp("grid", [spot(it).0, spot(it).1, 0.05], "#ffffff", 9.0, 0.12));
    let senseless =
        [(-1.0, 9.0), (999.0, 0.0), (999.0, -9.0)].map(|(it, range)| lamp("bad", [0.0; 3], "#ffffff", it, range));
    let mut set = Set::new(NO_LIGHT, &[wall("#ffffff"), grid.chain(senseless).collect()], &[]);
    for projection in ["orthographic", "perspective"] {
        // The same view of the wall.
        set.set("eye", "Camera", serde_json::json!({ "projection": projection, "fov": 33.398 }));
        let image = set.screenshot();
        let dark = (0..1000).filter(|&index| at(&image, spot(index).0, spot(index).1) == BLACK);
        assert_eq!(Vec::from_iter(dark), Vec::from_iter((0..1000).step_by(7)));
    }
}

#[test]
fn a_spot_light_has_the_cone_of_the_gltf_specification() {
    let spot = placed(
        "spot",
        [0.0, 0.0, 3.0],
        &["SpotLight = { intensity = 1, range = 1000, inner_angle = 10, outer_angle = 45 }"],
    );
    let image = Set::new(NO_LIGHT, &[wall("#ffffff"), spot], &[]).screenshot();
    let [inner, outer] = [10f32, 45.0].map(|it| it.to_radians().cos());
    for column in 80..160 {
        let cosine = 3.0 / ((column as f32 - 79.5) / 20.0).hypot(3.0);
        let light = ((cosine - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2) * cosine;
        let encoded = if light < 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        image.assert_shows(column, 60, [(encoded * 255.0).round() as u8; 3]);
    }
}

fn block(name: &str, position: [f32; 3], more: &str) -> String {
    placed(name, position, &["Mesh = {}", "Transform.scale = [0.3, 0.3, 0.3]", more])
}

#[test]
fn a_shadow_falls_away_from_the_light_in_each_direction_and_nothing_else_is_darkened() {
    let ways = [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0), (0.8, 0.6), (-0.3, 0.25)];
    for kind in [
        "PointLight = { range = 20, intensity = 1 }",
        "SpotLight = { range = 20, intensity = 1, inner_angle = 80, outer_angle = 85 }",
    ] {
        let mut set = Set::new(
            NO_LIGHT,
            &[wall("#ffffff"), placed("lamp", [0.0, 0.0, 1.5], &[kind]), block("it", [0.0, 0.0, 9.0], "")],
            &[],
        );
        let lit = set.screenshot();
        for (x, y) in ways {
            set.set("it", "Transform.position", [x, y, 0.9]);
            let image = set.screenshot();
            assert!(at(&image, 2.5 * x, 2.5 * y) == BLACK && at(&lit, 2.5 * x, 2.5 * y) != BLACK, "{kind} {x} {y}");
            assert_eq!(at(&image, -2.5 * x, -2.5 * y), at(&lit, -2.5 * x, -2.5 * y));
        }
        set.set("it", "Transform.position", [0, 0, 9]);
        set.set("lamp", &format!("{}.shadows", kind.split_once(' ').unwrap().0), false);
        assert!(set.screenshot() == lit, "the wall shadows itself");
    }
}

#[test]
fn a_lamp_s_own_glass_casts_no_shadow_but_a_room_does() {
    let glass =
        placed("glass", [0.0, 0.0, 2.0], &["Mesh.shape = 'sphere'", "Material.unlit = true", "PointLight = {}"]);
    let mut set = Set::new(NO_LIGHT, &[wall("#ffffff"), glass], &[]);
    assert_ne!(set.color_at(3.0, 0.0), BLACK);
    set.set("glass", "Transform.scale", [3, 3, 3]);
    assert_eq!(set.color_at(3.0, 0.0), BLACK);
}

#[test]
fn a_shadow_is_drawn_again_only_when_its_light_or_a_caster_changes() {
    let lamp = lamp("lamp", [0.0, 0.0, 1.5], "#ffffff", 2.0, 5.0);
    let blocks = [block("near", [1.0, 0.0, 0.9], "Material = {}"), block("far", [0.0, 20.0, 0.9], "")];
    let mut set = Set::new(NO_LIGHT, &[wall("#ffffff"), lamp, blocks.concat()], &[]);
    let (first, still) = (set.count("draw_calls"), set.count("draw_calls"));
    assert_eq!(still, 2, "after {first}");
    for (object, position, is_drawn) in [
        ("eye", [0.3, 0.1, 9.0], false),
        ("far", [1.0, 20.0, 0.0], false),
        ("near", [-1.0, 0.0, 0.9], true),
        ("lamp", [0.0, 0.0, 1.6], true),
    ] {
        set.set(object, "Transform.position", position);
        assert_eq!((set.count("draw_calls") > still, set.count("draw_calls")), (is_drawn, still), "{object}");
    }
    assert!(set.color_at(-2.5, 0.0) == BLACK && set.color_at(2.2, 0.0) != BLACK);
}

#[test]
fn the_brightest_lights_get_the_shadows() {
    let faint = (0..40).map(|index| lamp("faint", [index as f32 / 10.0, 2.5, 0.2], "#ff0000", 0.2, 0.5)).collect();
    let scene = [
        wall("#ffffff"),
        faint,
        lamp("bright", [0.0, 0.0, 1.5], "#ffffff", 2.0, 9.0),
        block("it", [1.0, 0.0, 0.9], ""),
    ];
    assert_eq!(Set::new(NO_LIGHT, &scene, &[]).color_at(2.5, 0.0), BLACK);
}
