//! Aseprite's own files, and its exported sheets.

use serde_json::json;

use super::stage;
use crate::support::stage::{BLACK, BLUE, GREEN, RED, Stage, flat};
use crate::support::{assert_mentions, object, png};

fn words(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn chunk(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    [words(&[parts.concat().len() as u16 + 6, 0, kind]), parts.concat()].concat()
}

/// Three frames of 8 by 8 pixels and 50, 100 and 50 ms, each filled with one of `pixels`. The hidden layer `hat` has the
/// last of them in its top left quarter. The tag `there` plays to and fro once.
fn document(pixels: [&[u8]; 3]) -> Vec<u8> {
    let text = |name: &str| [&words(&[name.len() as u16]), name.as_bytes()].concat();
    let layer = |name: &str, flags: u16| chunk(0x2004, &[&words(&[flags, 0, 0, 0, 0, 0, 255, 0]), &text(name)]);
    let cel = |layer: u16, side: u16, pixel: &[u8]| {
        chunk(
            0x2005,
            &[&words(&[layer, 0, 0]), &[255], &[0; 9], &words(&[side, side]), &pixel.repeat((side * side).into())],
        )
    };
    let colors = [BLACK, RED, GREEN, BLUE].map(|[r, g, b]| [0, 0, r, g, b, 255]);
    let opening = [
        chunk(0x2019, &[&words(&[4, 0, 0, 0, 3, 0, 0, 0, 0, 0]), colors.as_flattened()]),
        layer("body", 1),
        layer("hat", 0),
        chunk(0x2018, &[&words(&[1, 0, 0, 0, 0, 0, 2]), &[2], &words(&[2]), &[0; 10], &text("there")]),
        chunk(0x2022, &[&words(&[1, 0, 0, 0, 0, 0]), &text("hand"), &words(&[1, 0, 6, 0, 0, 0, 2, 0, 4, 0])]),
        cel(1, 4, pixels[2]),
    ];
    let frame = |index: usize| {
        let chunks = [if index == 0 { &opening[..] } else { &[] }, &[cel(0, 8, pixels[index])]].concat();
        let (count, body) = (chunks.len() as u16, chunks.concat());
        [words(&[body.len() as u16 + 16, 0, 0xF1FA, count, [50, 100, 50][index], 0, count, 0]), body].concat()
    };
    let body = [0, 1, 2].map(frame).concat();
    let mut header = words(&[body.len() as u16 + 128, 0, 0xA5E0, 3, 8, 8, 8 * pixels[0].len() as u16, 1]);
    header.resize(128, 0);
    [header, body].concat()
}

fn colored() -> Vec<u8> {
    document([&[255, 0, 0, 255], &[0, 255, 0, 255], &[0, 0, 255, 255]])
}

fn show(keys: &str, files: &[(&str, &[u8])]) -> Stage {
    stage(&["aseprite"], &[flat(), object("it", &[&format!("Sprite.path = '{}'", files[0].0), keys])], files)
}

#[test]
fn each_color_mode_shows_its_first_frame_without_hidden_layers() {
    let mut stage = show("", &[("a.aseprite", &colored())]);
    stage.expect_colors(&[((-2, 2), RED), ((3, -3), RED), ((5, 0), BLACK)]);
    for (file, color) in [(document([&[2], &[1], &[3]]), GREEN), (document([&[90, 255]; 3]), [90; 3])] {
        stage.save("a.aseprite", file);
        stage.expect_colors(&[((-2, 2), color)]);
    }
    stage.assert_no_problems();
    stage.save("a.aseprite", &colored()[..300]);
    assert_mentions(&stage.last_problem("asset-error"), &["a.aseprite"]);
    stage.expect_colors(&[((-2, 2), [90; 3])]);
}

#[test]
fn chosen_layers_are_shown() {
    let mut stage = show("aseprite.Animation = { layers = ['hat'], speed = 0 }", &[("a.aseprite", &colored())]);
    stage.expect_colors(&[((-2, 2), BLUE), ((2, -2), BLACK)]);
}

#[test]
fn a_ping_pong_tag_keeps_its_durations_and_says_when_it_ends() {
    let mut stage = show("aseprite.Animation.tag = 'there'", &[("a.aseprite", &colored())]);
    let frames = (0..26).map(|_| (stage.get("it", "Sprite.frame").to_string(), stage.step(1)).0);
    assert_eq!(frames.collect::<String>(), "00111111222111111000000000");
    assert_eq!(stage.heard(), ["ended there"]);
    stage.set("it", "aseprite.Animation.tag", "thre");
    stage.step(1);
    assert_mentions(&stage.all_problems()[0].message, &["thre", "there"]);
}

#[test]
fn a_slice_begins_with_its_key_and_is_mirrored_with_the_sprite() {
    let mut stage = show("aseprite.Animation = {}", &[("a.aseprite", &colored())]);
    assert_eq!(stage.ask("slice it hand"), "none");
    stage.step(2);
    assert_eq!(stage.ask("slice it hand"), "[3, 2] [2, 4]");
    stage.set("it", "Sprite.flip_x", true);
    assert_eq!(stage.ask("slice it hand"), "[-3, 2] [2, 4]");
}

#[test]
fn a_trimmed_exported_sheet_plays_in_the_order_of_its_file() {
    let frame = |x: u32| {
        let (area, place) = (json!({ "x": x, "y": 0, "w": 4, "h": 4 }), json!({ "x": x, "y": 0 }));
        json!({ "frame": area, "spriteSourceSize": place, "sourceSize": { "w": 8, "h": 8 }, "duration": 100 })
    };
    let sheet = format!(r#"{{"frames": {{"a 9": {}, "a 10": {}}}, "meta": {{"image": "a.png"}}}}"#, frame(0), frame(4));
    let image = png(8, &Vec::from_iter((0..32).map(|it| if it % 8 < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 255] })));
    let mut stage = show("aseprite.Animation = {}", &[("a.aseprite.json", sheet.as_bytes()), ("a.png", &image)]);
    stage.expect_colors(&[((-2, 2), RED), ((2, 2), BLACK)]);
    stage.step(6);
    stage.expect_colors(&[((-2, 2), BLACK), ((2, 2), GREEN)]);
    stage.assert_no_problems();
}
