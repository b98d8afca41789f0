//! Rectangles, circles, lines and the order of drawing.

use std::f32::consts::PI;

use serde_json::json;

use super::*;

/// How many pixels' worth of white light there is.
fn area(image: &Image) -> f32 {
    let light = |part: f32| if part <= 0.04045 { part / 12.92 } else { ((part + 0.055) / 1.055).powf(2.4) };
    image.pixels.iter().map(|pixel| light(f32::from(pixel[0]) / 255.0)).sum()
}

#[test]
fn shapes_cover_what_their_fields_say() {
    for (shape, wanted_edges, wanted_area) in [
        ("Rectangle = { size = [40, 20], pivot = [0, 1] }", [80, 45, 120, 65], 800.0),
        ("Rectangle = { size = [40, 20], outline = 2 }", [60, 35, 100, 55], 800.0 - 36.0 * 16.0),
        ("Rectangle = { size = [40, 20], corner_radius = 8 }", [60, 35, 100, 55], 800.0 - (4.0 - PI) * 64.0),
        ("Circle.radius = 30", [50, 15, 110, 75], PI * 900.0),
        ("Circle = { radius = 30, outline = 5 }", [50, 15, 110, 75], PI * (900.0 - 625.0)),
        ("Line = { from = [-10, 0], to = [20, 40], width = 4 }", [68, 3, 102, 47], 200.0 + PI * 4.0),
        ("Line = { from = [-50, 0.5], to = [50, 0.5], width = 0.25 }", [29, 44, 131, 45], 25.0),
    ] {
        let image = screenshot_of(&[shape]);
        assert!(
            ink(&image).iter().zip(wanted_edges).all(|(found, wanted)| found.abs_diff(wanted) <= 1),
            "{shape}: {:?}",
            ink(&image)
        );
        assert!((area(&image) / wanted_area - 1.0).abs() < 0.015, "{shape} covers {}, not {wanted_area}", area(&image));
    }
}

#[test]
fn rectangles_that_touch_leave_no_seam() {
    let half = |pivot: u8| {
        object(
            "half",
            &[
                &format!("Rectangle = {{ size = [200, 200], pivot = [{pivot}, 0.5] }}"),
                "Transform.rotation = [0, 0, 17]",
            ],
        )
    };
    assert_eq!(game(&[half(0), half(1)]).start().screenshot().find(|pixel| pixel != WHITE), []);
}

#[test]
fn the_order_is_by_z_and_then_by_update_order_whatever_is_added_or_removed() {
    let common = ["Transform = {}", "flat.Errand = {}"];
    let thing = |name: &str, look: &str| object(name, &[&[look], &common[..]].concat());
    let mut session = game(&[
        thing("first", "Rectangle.color = '#ffffff'"),
        thing("red", "Sprite = { path = 'sheet.png', columns = 2, rows = 2 }"),
        thing("green", "Rectangle.color = '#00ff00'"),
        thing("blue", "Rectangle.color = '#0000ff'"),
    ])
    .start();
    for (name, errand, color) in
        [("first", "die", BLUE), ("green", "grow", BLUE), ("red", "grow", BLUE), ("blue", "die", GREEN)]
    {
        order(&mut session, name, errand);
        session.screenshot().assert_shows(80, 45, color);
    }
    session.set("red", "Transform.position", json!([0, 0, 0.001]));
    session.screenshot().assert_shows(80, 45, RED);
}

#[test]
fn a_mesh_in_a_2d_layer_is_over_what_has_a_lower_z() {
    let mut session = game(&[
        object("cube", &["Mesh.color = '#ff0000'", "Transform.scale = [10, 10, 10]"]),
        object("backdrop", &["Rectangle.color = '#0000ff'", "Transform = {}"]),
    ])
    .start();
    session.screenshot().assert_shows(80, 45, RED);
    session.set("backdrop", "Transform.position", json!([0, 0, 6]));
    session.screenshot().assert_shows(80, 45, BLUE);
}

#[test]
fn shapes_and_sprites_look_as_they_did() {
    let at = |x: i32, y: i32, look: &str| {
        object("it", &[&format!("Transform = {{ position = [{x}, {y}, 0], rotation = [0, 0, {x}] }}"), look])
    };
    game(&[
        at(-50, 10, "Rectangle = { size = [40, 24], corner_radius = 6, color = '#ff8040' }"),
        at(-35, -10, "Circle = { radius = 20, color = '#40c0ff80' }"),
        at(0, 20, "Rectangle = { size = [30, 20], outline = 2 }"),
        at(0, -30, "Line = { to = [60, 12], width = 3, color = '#80ff80' }"),
        at(45, 15, "Sprite = { path = 'sheet.png', size = [32, 32] }"),
    ])
    .start()
    .assert_golden("flat-shapes");
}
