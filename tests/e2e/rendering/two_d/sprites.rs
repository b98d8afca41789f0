//! Images, sheets, animation and batching.

use serde_json::json;

use super::*;
use crate::support::assert_mentions;

const SHEET: &str = "Sprite = { path = 'sheet.png', columns = 2, rows = 2 }";

#[test]
fn a_sprite_has_the_size_of_its_image_unless_it_is_given_one() {
    let mut session = game(&[object("it", &["Sprite.path = 'sheet.png'"])]).start();
    let image = session.screenshot();
    assert_eq!(
        CELLS.map(|cell| edges(&image, |pixel| pixel == cell)[..2].to_vec()),
        [[72, 37], [80, 37], [72, 45], [80, 45]]
    );
    assert_eq!(ink(&image), [72, 37, 88, 53]);
    for (size, wanted) in [([40, 20], [60, 35, 100, 55]), ([0, 60], [50, 15, 110, 75]), ([4, 0], [78, 43, 82, 47])] {
        session.set("it", "Sprite.size", json!(size));
        assert_eq!(ink(&session.screenshot()), wanted);
    }
}

#[test]
fn a_jpeg_shows() {
    let game = game(&[object("it", &["Sprite.path = 'photo.jpg'"])]);
    image::RgbImage::from_pixel(20, 10, image::Rgb([200, 100, 50])).save(game.path().join("assets/photo.jpg")).unwrap();
    let image = game.start().screenshot();
    assert_eq!(ink(&image), [70, 40, 90, 50]);
    image.assert_shows(80, 45, [200, 100, 50]);
}

#[test]
fn a_sprite_is_tinted_and_flips_about_its_pivot() {
    let mut session = game(&[object("it", &["Sprite = { path = 'sheet.png', pivot = [0, 0] }"])]).start();
    assert_eq!(edges(&session.screenshot(), |pixel| pixel == BLUE), [80, 37, 88, 45]);
    session.set("it", "Sprite.flip_x", true);
    assert_eq!(edges(&session.screenshot(), |pixel| pixel == RED), [72, 29, 80, 37]);
    session.set("it", "Sprite.flip_y", true);
    assert_eq!(edges(&session.screenshot(), |pixel| pixel == YELLOW), [64, 45, 72, 53]);
    session.set("it", "Sprite.color", "#0080ff");
    session.screenshot().assert_shows(66, 47, [0, 128, 0]);
}

#[test]
fn no_cell_bleeds_into_another_at_any_size_or_angle() {
    let game = game(&[object("it", &[SHEET, "Transform = { position = [0.3, 0.4, 0], rotation = [0, 0, 20] }"])]);
    // Sides that do not halve evenly make mipmaps with pixels from two cells.
    game.write("assets/sheet.png", png(36, 36, |x, y| opaque(CELLS[x / 18 + y / 18 * 2])));
    let mut session = game.start();
    for (frame, size) in [(0, 60), (1, 7), (2, 3), (5, 2)] {
        session.set("it", "Sprite.frame", frame);
        session.set("it", "Sprite.size", json!([size, size]));
        let (image, cell) = (session.screenshot(), CELLS[frame % 4]);
        image.assert_shows(80, 44, cell);
        assert_eq!(image.find(|pixel| (0..3).any(|part| cell[part] == 0 && pixel[part] > 0)), [], "frame {frame}");
    }
}

#[test]
fn the_nearest_filter_mixes_no_colors() {
    let mixed = |nearest: bool| {
        let sprite = format!("Sprite = {{ path = 'sheet.png', size = [61, 61], nearest = {nearest} }}");
        screenshot_of(&[&sprite]).find(|pixel| pixel != BLACK && !CELLS.contains(&pixel)).len()
    };
    assert_eq!(mixed(true), 0);
    assert!(mixed(false) > 200);
}

#[test]
fn clear_pixels_leave_no_dark_fringe() {
    let game = game(&[object("it", &["Rectangle.size = [160, 90]", "Sprite = { path = 'dot.png', size = [70, 70] }"])]);
    game.write("assets/dot.png", png(3, 3, |x, y| if (x, y) == (1, 1) { opaque(YELLOW) } else { [0; 4] }));
    let image = game.start().screenshot();
    assert!(image.at(80, 45)[2] < 100);
    assert_eq!(image.find(|[red, green, _]| red.min(green) < 252), []);
}

#[test]
fn a_damaged_image_shows_a_placeholder_or_the_last_good_one_and_is_live() {
    let game = game(&[object("it", &["Sprite.path = 'new.png'"])]);
    let mut session = game.start();
    assert_eq!(edges(&session.screenshot(), |pixel| pixel == [255, 0, 255]), [48, 13, 112, 77]);
    assert_mentions(&session.problem("asset-error").message, &["new.png", "no such file"]);
    let good = png(4, 4, |_, _| opaque(GREEN));
    for bytes in [&good, &good[..40]] {
        game.write("assets/new.png", bytes);
        session.rescan();
        assert_eq!(edges(&session.screenshot(), |pixel| pixel == GREEN), [78, 43, 82, 47]);
    }
    assert_eq!(session.problems("asset-error").len(), 2);
}

#[test]
fn a_size_that_is_no_number_is_reported_once_and_the_rest_is_drawn() {
    let mut session =
        game(&[object("it", &[SHEET, "flat.Errand = {}"]), object("dot", &["Rectangle.size = [2, 2]"])]).start();
    order(&mut session, "it", "spoil");
    session.step(180);
    assert_mentions(&session.problem("bad-setting").message, &["`Sprite.size`", "`it`", "finite"]);
    assert_eq!(ink(&session.screenshot()), [79, 44, 81, 46]);
}

#[test]
fn ten_thousand_sprites_are_one_draw_call_and_their_image_goes_with_the_scene() {
    let game = game(&[object("it", &["flat.Errand.order = 'crowd'"])]);
    game.write_scene("empty", "");
    let mut session = game.start();
    session.step(1);
    assert_eq!(session.screenshot().find(|pixel| CELLS.contains(&pixel)).len(), 10_000);
    let stats = session.stats();
    assert_eq!(
        [&stats["draw_calls"], &stats["assets"], &stats["gpu_resources"]].map(|count| count.as_u64() > Some(0)),
        [true; 3]
    );
    assert_eq!(stats["draw_calls"], 1);
    session.ok("scene empty");
    session.step(1);
    assert_eq!(session.stats()["gpu_resources"], stats["gpu_resources"].as_u64().unwrap() - 1);
}

#[test]
fn an_animation_loops_on_the_clock_of_its_layer() {
    let animation = "SpriteAnimation = { first = 1, fps = 10 }";
    let mut session = game(&[object("it", &[SHEET, animation, "flat.Errand = {}"])]).start();
    session.screenshot().assert_shows(80, 45, GREEN);
    for (frames, cell) in [(5, 1), (1, 2), (6, 3), (6, 1)] {
        session.step(frames);
        session.expect("it", "Sprite.frame", cell);
        session.screenshot().assert_shows(80, 45, CELLS[cell]);
    }
    order(&mut session, "it", "slow");
    session.step(10);
    session.expect("it", "SpriteAnimation.progress", 1.0);
    order(&mut session, "it", "pause");
    session.step(30);
    session.expect("it", "Sprite.frame", 2);
    session.expect("it", "SpriteAnimation.ended", false);
}

#[test]
fn an_animation_that_does_not_loop_finishes_on_its_last_cell_also_after_a_load() {
    let game = game(&[object("it", &[SHEET, "SpriteAnimation = { count = 3, fps = 10, looping = false }"])]);
    let (mut session, save) = (game.start(), game.path().join("save"));
    session.step(8);
    session.ok(&format!("save {}", save.display()));
    for _ in 0..2 {
        session.step(9);
        session.expect("it", "SpriteAnimation.ended", false);
        session.step(1);
        session.expect("it", "SpriteAnimation.ended", true);
        session.step(20);
        session.expect("it", "Sprite.frame", 2);
        session.ok(&format!("load {}", save.display()));
    }
}

#[test]
fn playing_the_same_cells_again_does_not_start_over() {
    let mut session = game(&[object("it", &[SHEET, "SpriteAnimation = {}", "flat.Errand = {}"])]).start();
    order(&mut session, "it", "walk");
    session.screenshot().assert_shows(80, 45, BLUE);
    (0..6).for_each(|_| order(&mut session, "it", "walk"));
    session.expect("it", "Sprite.frame", 3);
}

#[test]
fn the_sprites_of_an_effect_show_over_a_backdrop() {
    let backdrop = "Rectangle = { size = [160, 90], color = '#0000ff' }";
    let mut session = game(&[object("it", &[backdrop, "flat.Errand.order = 'spark'"])]).start();
    session.step(1);
    let image = session.screenshot();
    assert_eq!(edges(&image, |pixel| pixel == GREEN), [72, 37, 88, 53]);
    assert_eq!(edges(&image, |pixel| pixel == YELLOW), [117, 42, 123, 48]);
}

#[test]
fn in_3d_solids_hide_sprites_and_billboards_face_the_camera() {
    let camera = "Camera = { projection = 'orthographic', height = 0.9 }";
    let mut session = game_in(
        "3d",
        &[
            object("eye", &[camera, "Transform = { position = [5, 0, 0], rotation = [0, 90, 0] }"]),
            object("it", &["Sprite.path = 'sheet.png'", "Transform = {}", "flat.Errand = {}"]),
            object("wall", &["Mesh.color = '#000000'", "Transform.position = [2, 0, 0.5]"]),
        ],
    )
    .start();
    assert_eq!(session.screenshot().find(|pixel| CELLS.contains(&pixel)), []);
    session.set("it", "Sprite.billboard", true);
    assert_eq!(edges(&session.screenshot(), |pixel| CELLS.contains(&pixel)), [80, 37, 88, 53]);
    session.set("it", "Transform.position", json!([3, 0, 0]));
    assert_eq!(edges(&session.screenshot(), |pixel| pixel == RED), [72, 37, 80, 45]);
    session.set("it", "Sprite.color", "#00000000");
    order(&mut session, "it", "spark");
    assert_eq!(edges(&session.screenshot(), |pixel| pixel == GREEN), [80, 37, 88, 53]);
}
