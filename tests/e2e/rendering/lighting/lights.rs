//! Point lights.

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
fn of_too_many_lights_the_32_that_matter_most_shine() {
    let spot = |index: u8| (f32::from(index % 8) - 3.5, f32::from(index / 8) - 2.0);
    let grid = (0..40).map(|index| {
        lamp("grid", [spot(index).0, spot(index).1, 0.2], "#ffffff", if index % 5 == 0 { 0.5 } else { 2.0 }, 0.5)
    });
    let unseen = (0..40).map(|_| lamp("unseen", [50.0, 0.0, 1.0], "#ffffff", 999.0, 9.0));
    let senseless =
        [(-1.0, 9.0), (999.0, 0.0), (999.0, -9.0)].map(|(it, range)| lamp("bad", [0.0; 3], "#ffffff", it, range));
    let image = Set::new(NO_LIGHT, &[wall("#ffffff"), unseen.chain(grid).chain(senseless).collect()], &[]).screenshot();
    let dark: Vec<u8> = (0..40).filter(|&index| at(&image, spot(index).0, spot(index).1) == BLACK).collect();
    assert_eq!(dark, [0, 5, 10, 15, 20, 25, 30, 35]);
}
