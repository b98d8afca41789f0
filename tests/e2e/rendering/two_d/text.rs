//! Layout, sharpness and limits of text.

use serde_json::json;

use super::*;
use crate::support::assert_mentions;

/// The left and right edge of each line of text.
fn lines(image: &Image) -> Vec<(usize, usize)> {
    let rows: Vec<Vec<usize>> =
        (0..image.height).map(|y| (0..image.width).filter(|&x| image.at(x, y)[0] > 24).collect()).collect();
    let span = |line: &[Vec<usize>]| Some((*line.iter().flatten().min()?, line.iter().flatten().max()? + 1));
    rows.split(Vec::is_empty).filter_map(span).collect()
}

#[test]
fn a_screenshot_with_one_glyph_missing_is_not_like_the_golden_one() {
    const SENTENCE: &str = "Quick fox, jump in.";
    let text = format!("Text = {{ text = '{SENTENCE}', size = 14, align = 'left' }}");
    let mut session = game(&[object("it", &[&text, "Transform.position = [-75, 0, 0]"])]).start();
    session.assert_golden("flat-sentence");
    // In this font a space is as wide as a comma, and an i has one width with or without its dot.
    for (glyph, instead) in [(".", ""), (",", " "), ("in", "ın")] {
        session.set("it", "Text.text", SENTENCE.replace(glyph, instead));
        assert!(session.screenshot().difference_from_golden("flat-sentence").is_some(), "`{glyph}` is not missed");
    }
}

#[test]
fn lines_wrap_and_align() {
    let text = "Text = { text = \"HHH HHH HH\\nH\", size = 14, width = 75 }";
    let mut session = game(&[object("it", &[text])]).start();
    for (align, fraction) in [("left", 0.0), ("center", 0.5), ("right", 1.0)] {
        session.set("it", "Text.align", align);
        let lines = lines(&session.screenshot());
        assert_eq!(lines.iter().map(|(left, right)| (right - left + 5) / 11).collect::<Vec<_>>(), [6, 2, 1]);
        for (left, right) in lines {
            assert!((left as f32 + (right - left) as f32 * fraction - 80.0).abs() <= 2.0, "{align}: {left} to {right}");
        }
    }
}

#[test]
fn a_word_wider_than_the_line_is_broken() {
    let lines = lines(&screenshot_of(&["Text = { text = 'HHHHHHHHHH', size = 14, width = 45 }"]));
    assert!(lines.len() == 3 && lines.iter().all(|(left, right)| right - left <= 45), "{lines:?}");
}

#[test]
fn text_hangs_from_its_place_or_stands_on_it() {
    let mut session = game(&[object("it", &["Text.text = 'H'"])]).start();
    let tops = ["top", "center", "bottom"].map(|align| {
        session.set("it", "Text.vertical_align", align);
        ink(&session.screenshot())[1]
    });
    assert!((45..55).contains(&tops[0]), "{tops:?}");
    assert_eq!(tops, [tops[0], tops[0] - 15, tops[0] - 30]);
}

#[test]
fn text_is_as_sharp_when_scaled_or_zoomed_as_at_that_size() {
    let large = screenshot_of(&["Text = { text = 'Ag', size = 60 }"]);
    assert!(large == screenshot_of(&["Text = { text = 'Ag', size = 6 }", "Transform.scale = [10, 10, 1]"]));
    assert!(large == screenshot_of(&["Text = { text = 'Ag', size = 2 }", "Camera.height = 3"]));
}

#[test]
fn the_edges_of_giant_text_stay_sharp() {
    let image = screenshot_of(&["Text = { text = 'I', size = 1000 }"]);
    let row: Vec<u8> = (0..160).map(|x| image.at(x, 45)[0]).collect();
    assert_eq!([row[0], row[80], row[159]], [0, 255, 0]);
    assert!(row.iter().filter(|part| (10..245).contains(*part)).count() <= 4, "{row:?}");
}

#[test]
fn bold_is_wider_and_an_outline_surrounds_the_letters() {
    let plain = ink(&screenshot_of(&["Text = { text = 'Hi', size = 40 }"]));
    assert!(ink(&screenshot_of(&["Text = { text = 'Hi', size = 40, bold = true }"]))[2] > plain[2] + 1);
    let outlined = screenshot_of(&["Text = { text = 'Hi', size = 40, outline = 3, outline_color = '#ff0000' }"]);
    assert_eq!(edges(&outlined, |pixel| pixel[1] > 24), plain);
    let grown = [plain[0] - 3, plain[1] - 3, plain[2] + 3, plain[3] + 3];
    assert!(
        ink(&outlined).iter().zip(grown).all(|(found, wanted)| found.abs_diff(wanted) <= 1),
        "{:?}",
        ink(&outlined)
    );
}

#[test]
fn a_plugin_changes_a_text() {
    let mut session = game(&[object("it", &["Text.text = 'Score 0'", "flat.Errand = {}"])]).start();
    let before = session.screenshot();
    order(&mut session, "it", "write");
    let after = session.screenshot();
    assert!(after != before && after == screenshot_of(&["Text.text = 'Score 42'"]));
}

#[test]
fn no_glyph_is_lost_when_the_atlas_fills() {
    // Each is a size of its own, and together they need more than twice the first atlas.
    let filler =
        |size: u32| object("filler", &[&format!("Text = {{ text = 'W@', size = {size}, color = '#000000' }}")]);
    let last = ["Text.text = 'The end.'"];
    let objects: Vec<String> = (130..190).map(filler).chain([object("last", &last)]).collect();
    let mut session = game(&objects).start();
    assert!(session.screenshot() == screenshot_of(&last));
    // Now old glyphs have to go.
    let mut session = game(&[filler(100), object("last", &last)]).start();
    let first = session.screenshot();
    for size in 160..190 {
        session.set("filler", "Text.size", size);
        assert!(session.screenshot() == first, "at size {size}");
    }
}

#[test]
fn awkward_texts_and_sizes_leave_the_game_running() {
    let mut session = game(&[object("it", &["Text.text = 'x'"])]).start();
    let plain = session.screenshot();
    for text in ["\u{0}\u{1c}a\u{2029}שלום\u{85}b\r\n\u{202e}c\u{301}\u{301}\u{10ffff}", &"long ".repeat(20_000)] {
        session.set("it", "Text.text", text);
        assert!(session.screenshot().find(|pixel| pixel != BLACK).len() > 50);
    }
    session.step(1);
    assert_mentions(&session.problem("bad-setting").message, &["`Text.text`", "`it`", "16,384"]);
    session.set("it", "Text.text", "x");
    for field in ["size", "width", "line_height", "outline"].map(|field| format!("Text.{field}")) {
        let usual = session.get("it", &field);
        for value in [json!(0), json!(-1), json!(1e-30), json!(1e30), usual] {
            session.set("it", &field, value);
            session.screenshot();
        }
    }
    assert!(session.screenshot() == plain);
}
