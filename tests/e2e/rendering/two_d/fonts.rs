//! Font files, and the fonts of the system.

use cosmic_text::fontdb::{Database, Source};

use super::*;
use crate::support::assert_mentions;

#[test]
fn a_font_file_is_used_and_is_live() {
    let game = game(&[object("it", &["Text = { text = 'iiii', font = 'font.ttf' }"])]);
    game.write("assets/font.ttf", dejavu::sans_mono::regular());
    let mut session = game.start();
    let [left, _, right, _] = ink(&session.screenshot());
    assert!(right - left > 50, "{left} to {right} is not monospaced");
    game.write("assets/font.ttf", dejavu::sans::bold());
    session.rescan();
    assert!(session.screenshot() == screenshot_of(&["Text = { text = 'iiii', bold = true }"]));
    session.assert_no_problems();
}

#[test]
fn a_damaged_font_gives_one_message_and_the_built_in_font() {
    let (built_in, whole) = (screenshot_of(&["Text.text = 'Abc'"]), dejavu::serif::regular());
    for (bytes, cause) in
        [(&whole[..whole.len() / 2], "cut short"), (b"<html>", "not a TrueType"), (b"", "not a TrueType")]
    {
        let game = game(&[object("it", &["Text = { text = 'Abc', font = 'font.ttf' }"])]);
        game.write("assets/font.ttf", bytes);
        let mut session = game.start();
        session.step(130);
        assert!(session.screenshot() == built_in);
        let problem = session.problem("asset-error");
        assert_mentions(&problem.message, &["font.ttf", cause]);
        assert_eq!(problem.count, 1);
    }
}

#[test]
fn what_a_font_file_lacks_comes_from_the_built_in_font() {
    // The serif font has no Hebrew.
    let game = game(&[object("it", &["Text = { text = 'שלום', font = 'font.ttf' }"])]);
    game.write("assets/font.ttf", dejavu::serif::regular());
    assert!(game.start().screenshot() == screenshot_of(&["Text.text = 'שלום'"]));
}

#[test]
fn japanese_has_japanese_forms_whatever_the_locale() {
    const TEXT: &str = "text = '直骨、か', size = 36";
    let mut installed = Database::new();
    installed.load_system_fonts();
    let face = installed.faces().find(|face| face.post_script_name == "NotoSansCJKjp-Regular" && face.index == 0);
    let Some(Source::File(japanese_font)) = face.map(|face| &face.source) else { panic!("install fonts-noto-cjk") };

    let game = game(&[object("it", &[&format!("Text = {{ {TEXT} }}")])]);
    std::fs::copy(japanese_font, game.path().join("assets/japanese.ttc")).unwrap();
    let mut session = Session::spawn(game.command("run", &["--headless"]).env("LC_ALL", "zh_CN.UTF-8"));
    let by_fallback = session.screenshot();
    session.set("it", "Text.han_forms", "simplified");
    let chinese = session.screenshot();
    session.set("it", "Text.font", "japanese.ttc");
    assert!(by_fallback == session.screenshot());
    let differing = by_fallback.pixels.iter().zip(&chinese.pixels).filter(|(a, b)| a[0].abs_diff(b[0]) > 128);
    assert!(differing.count() > 100);
    session.assert_no_problems();
}
