//! Regions, nine-slices, clipping, opacity, sorting, whole-number scaling, styled text and rumble.

use super::{stage, stage_with};
use crate::support::stage::{BLACK, BLUE, GREEN, RED, Stage, WHITE, flat};
use crate::support::{object, png};

/// Three by three pixels: red corners, green edges and a blue center.
fn shown(keys: &str) -> Stage {
    let [r, g, b] = [RED, GREEN, BLUE].map(|[r, g, b]| [r, g, b, 255]);
    let sprite = object("it", &[&format!("Sprite = {{ path = 'nine.png', {keys} }}")]);
    stage(&[], &[flat(), sprite], &[("nine.png", &png(3, &[r, g, r, g, b, g, r, g, r]))])
}

#[test]
fn a_region_shows_nothing_of_its_neighbors_even_when_smoothed() {
    let image = shown("region = [1, 1, 1, 1], size = [40, 40]").screenshot();
    assert_eq!((image.find(|it| it == BLUE).len(), image.find(|it| it != BLACK).len()), (1600, 1600));
}

#[test]
fn a_nine_slice_keeps_its_corners_and_a_tiled_sprite_repeats() {
    let counts = |keys: &str| {
        let image = shown(keys).screenshot();
        [RED, GREEN, BLUE].map(|color| image.find(|it| it == color).len())
    };
    assert_eq!(counts("border = [1, 1, 1, 1], size = [40, 20], nearest = true"), [4, 2 * 38 + 2 * 18, 38 * 18]);
    assert_eq!(counts("tiled = true, size = [30, 6], nearest = true"), [80, 80, 20]);
}

fn square(name: &str, color: &str, keys: &[&str]) -> String {
    object(name, &[&[format!("Rectangle = {{ size = [40, 40], color = '{color}' }}").as_str()], keys].concat())
}

#[test]
fn clipping_and_opacity_reach_all_that_is_below_an_object() {
    let scene = [
        flat(),
        object("outer", &["ClipRect.size = [20, 100]", "Opacity.alpha = 0.5"]),
        object("inner", &["parent = 'outer'", "ClipRect.size = [100, 10]", "Opacity.alpha = 0.5"]),
        square("it", "#ffffff", &["parent = 'inner'"]),
    ];
    let mut stage = stage(&[], &scene, &[]);
    let image = stage.screenshot();
    // A quarter of white's light. Some software drivers let part of the next pixel through a scissor's edge.
    assert_eq!(image.find(|it| it[0].abs_diff(137) <= 3).len(), 200);
    assert!(image.find(|it| it != BLACK).len() <= 21 * 11);
}

#[test]
fn what_is_lower_is_in_front_when_sorted_by_y() {
    let sorted = |name, color, y| square(name, color, &["SortByY = {}", &format!("Transform.position = [0, {y}, 0]")]);
    let mut stage = stage(&[], &[flat(), sorted("a", "#ff0000", -5), sorted("b", "#00ff00", 5)], &[]);
    stage.expect_colors(&[((0, 0), RED)]);
    stage.set("b", "SortByY.offset", -20);
    stage.step(1);
    stage.expect_colors(&[((0, 0), GREEN)]);
}

#[test]
fn whole_number_scaling_never_stretches_a_pixel_unevenly() {
    let settings = "window = { width = 200, height = 100, integer_scale = true }";
    let mut stage = stage_with(settings, &[], &[flat(), square("it", "#ffffff", &[])], &[]);
    stage.ok("window 560 280");
    stage.step(1);
    assert_eq!(stage.screenshot().find(|it| it == WHITE).len(), 80 * 80);
}

#[test]
fn revealing_styled_text_moves_no_letter() {
    let text =
        "Text = { text = 'ab [color=#ff0000]wwww[/color] [[c', markup = true, size = 24, width = 90, align = 'left' }";
    let mut stage = stage(&[], &[flat(), object("it", &[text, "Transform.position = [-45, 0, 0]"])], &[]);
    let whole = stage.screenshot();
    stage.set("it", "Text.visible_characters", 4);
    stage.step(1);
    let part = stage.screenshot();
    let reds = [&part, &whole].map(|image| image.find(|[r, g, _]| r > 200 && g < 20).len());
    assert!(reds[0] > 10 && reds[1] > 3 * reds[0], "{reds:?}");
    assert!(part.find(|it| it[0] > 250).into_iter().all(|(x, y)| whole.at(x, y)[0] > 250));
}

#[test]
fn a_rumble_lasts_its_time() {
    let mut stage = stage(&[], &[flat()], &[]);
    stage.ok("plug");
    let before = stage.stats()["rumble"].clone();
    stage.ask("rumble");
    assert_ne!(stage.stats()["rumble"], before);
    stage.step(7);
    assert_eq!(stage.stats()["rumble"], before);
}
