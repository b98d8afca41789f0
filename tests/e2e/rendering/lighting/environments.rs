//! Environment maps, an interior's own environment, and anisotropic filtering.

use super::*;
use crate::support::{assert_mentions, png};

/// A Radiance file in rows of 8, with channels from 0 to 2.
fn hdr(pixels: &[[f32; 3]]) -> Vec<u8> {
    let header = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X 8\n", pixels.len() / 8);
    let encode = |color: &[f32; 3]| [0, 1, 2].map(|it| (color[it] * 64.0) as u8).into_iter().chain([130]);
    header.bytes().chain(pixels.iter().flat_map(encode)).collect()
}

/// Green toward −Z, red toward +Z, and blue at the sides.
fn compass() -> Vec<u8> {
    let (red, green, blue) = ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]);
    hdr(&[red, blue, blue, green, green, blue, blue, red].repeat(4))
}

fn ball(name: &str, x: f32, material: &str) -> String {
    placed(name, [x, 0.0, 0.0], &["Mesh.shape = 'sphere'", material])
}

const MIRROR: &str = "Material = { metallic = 1, roughness = 0 }";

#[test]
fn a_map_is_the_sky_and_the_reflection_turns_with_its_object_and_reloads() {
    let mut set = Set::new("Environment.image = 'sky.hdr'", &[ball("mirror", 0.0, MIRROR)], &[("sky.hdr", &compass())]);
    set.expect_colors(&[(0.0, RED), (2.0, GREEN)]);
    set.set("light", "Transform.rotation", [0, 90, 0]);
    set.expect_colors(&[(0.0, BLUE), (2.0, BLUE)]);
    set.set("light", "Environment.background", false);
    set.save("sky.hdr", hdr(&[[0.0, 1.0, 0.0]; 32]));
    set.expect_colors(&[(0.0, GREEN), (2.0, BLACK)]);
    set.assert_no_problems();
    set.save("sky.hdr", &compass()[..70]);
    set.expect_colors(&[(0.0, GREEN)]);
    assert_mentions(&set.problems("asset-error")[0].message, &["sky.hdr", "cut short"]);
}

#[test]
fn in_an_even_environment_white_surfaces_of_every_kind_vanish() {
    let kinds = ["", MIRROR, "Material = { metallic = 1, roughness = 0.6 }", "Material.metallic = 1"];
    let balls: Vec<_> = (0..4).map(|it| ball("ball", it as f32 * 2.0 - 3.0, kinds[it])).collect();
    let light = "Environment = { image = 'sky.hdr', intensity = 0.125 }";
    let mut set = Set::new(light, &balls, &[("sky.hdr", &hdr(&[[2.0; 3]; 32]))]);
    let image = set.screenshot();
    assert_eq!(image.find(|color| color.iter().any(|it| it.abs_diff(137) > 2)), []);
}

#[test]
fn a_room_has_its_own_environment_inside_its_walls_and_the_smaller_box_wins() {
    let room = |name, x, size: f32, color| {
        placed(name, [x, 0.0, 0.0], &[&format!("Environment = {{ size = [{size}, 2, 2], color = '{color}' }}")])
    };
    let outer_face = placed("wall", [-3.5, 0.0, 1.1], &["Mesh = {}", "Transform.scale = [0.5, 1, 0.2]"]);
    let balls = [ball("in", -2.0, MIRROR), ball("out", 2.0, MIRROR), ball("lit", -0.5, ""), outer_face];
    let rooms = [room("cupboard", -0.5, 1.0, "#0000ff"), room("cellar", -2.0, 4.0, "#000000")];
    let mut set = Set::new("Environment.color = '#00ff00'\nSky = {}", &[balls.concat(), rooms.concat()], &[]);
    set.expect_colors(&[(-3.5, GREEN), (-2.0, BLACK), (-0.5, BLUE), (2.0, GREEN)]);
    set.set("cellar", "Transform.position", [2, 0, 0]);
    set.expect_colors(&[(-2.0, GREEN), (2.0, BLACK)]);
    set.set("cellar", "Environment.size", [4, 0, 2]);
    set.step(1);
    assert_mentions(&set.problems("bad-setting")[0].message, &["Environment.size", "cellar", "all three sides"]);
}

#[test]
fn anisotropic_filtering_keeps_stripes_on_a_surface_at_a_grazing_angle() {
    let stripes: Vec<[u8; 4]> =
        (0..128 * 128).map(|it| if it / 8 % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }).collect();
    let floor = object(
        "floor",
        &[
            "Mesh.shape = 'plane'",
            "Material.image = 'it.png'",
            "Transform = { rotation = [4, 0, 0], scale = [6, 1, 6] }",
        ],
    );
    let set = Set::new(EVEN_LIGHT, &[floor], &[("it.png", &png(128, &stripes))]);
    let contrast = |anisotropy: u32| {
        set.game.configure(&format!("graphics.anisotropy = {anisotropy}\nwindow = {{ width = 160, height = 120 }}"));
        let image = set.game.start().screenshot();
        let row = || (40..120).map(|x| image.at(x, 60)[0]);
        row().max().unwrap() - row().min().unwrap()
    };
    assert!(contrast(1) < 20 && contrast(16) > 150, "{} and {}", contrast(1), contrast(16));
}
