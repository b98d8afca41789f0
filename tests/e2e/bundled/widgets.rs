//! Layout, focus and each control.

use super::stage_with;
use crate::support::stage::{GREEN, RED, Stage, flat};
use crate::support::{assert_mentions, object};

/// A column 600 wide in the middle of 1280 by 720, with a child for each `name: keys`.
fn column(children: &[&str]) -> Stage {
    let mut scene = vec![flat(), object("menu", &["Anchor.to = 'center'", "ui.Node.size = [600, 0]"])];
    for (name, keys) in children.iter().map(|it| it.split_once(": ").unwrap()) {
        scene.push(object(name, &[if keys.contains("parent") { "" } else { "parent = 'menu'" }, keys]));
    }
    let mut stage = stage_with("[actions]\njump = ['Space']", &["ui"], &scene, &[]);
    stage.step(1);
    stage.assert_no_problems();
    stage
}

#[test]
fn a_row_shares_its_room_and_is_laid_out_again_only_after_a_change() {
    let row = "row: ui.Node = { row = true, gap = 20, size = [0, 50] }";
    let mut stage = column(&[
        row,
        "a: parent = 'row'\nui.Node.size = [100, 0]\nui.Button = {}",
        "b: parent = 'row'\nui.Node.grow = 1\nui.Progress = {}",
    ]);
    assert_eq!(["a", "b"].map(|it| stage.number(it, "Transform.position.x")), [-250.0, 60.0]);
    let before = stage.ask("layouts");
    stage.set("b", "ui.Progress.value", 0.5);
    stage.set("b", "ui.Progress.color", "#00ff00");
    stage.step(30);
    assert_eq!(stage.ask("layouts"), before);
    let image = stage.screenshot();
    assert!(image.shows(690, 360, GREEN) && !image.shows(710, 360, GREEN));
    stage.ok("set a ui.Node.size [200, 0]");
    stage.step(1);
    assert_ne!(stage.ask("layouts"), before);
    assert_eq!(stage.number("b", "Transform.position.x"), 110.0);
}

#[test]
fn keys_and_pads_work_each_control_and_a_slider_keeps_its_arrows() {
    for [down, right, confirm] in [["Down", "Right", "Enter"], ["PadDown", "PadRight", "PadSouth"]] {
        let mut stage = column(&[
            "slider: ui.Slider = { max = 10, step = 2 }",
            "off: ui.Button = {}\nui.Node.disabled = true",
            "toggle: ui.Toggle = {}",
            "choice: ui.Choice.options = ['a', 'b', 'c']",
        ]);
        stage.game.write("assets/prefabs/old.toml", "Button.size = [80, 40]\nTransform.position = [400, 80, 0]");
        stage.rescan();
        stage.ok("spawn old old");
        stage.keys(&[right, right, down, confirm, down, right].join(" "));
        stage.expect("slider", "ui.Slider.value", 4.0);
        stage.expect("toggle", "ui.Toggle.on", true);
        stage.expect("choice", "ui.Choice.selected", 1);
        stage.keys(&["Up", right].join(" "));
        stage.expect("old", "Button.has_keys", true);
        let heard = stage.heard().into_iter().filter(|it| it.starts_with("changed"));
        assert_eq!(Vec::from_iter(heard), ["changed slider", "changed slider", "changed toggle", "changed choice"]);
    }
}

#[test]
fn a_slider_follows_a_drag_past_its_end() {
    let mut stage = column(&["slider: ui.Slider = {}"]);
    stage.ok("cursor 640 360");
    stage.step(1);
    stage.ok("press MouseLeft");
    stage.step(2);
    stage.expect("slider", "ui.Slider.value", 0.5);
    stage.ok("cursor 1200 200");
    stage.step(1);
    stage.expect("slider", "ui.Slider.value", 1.0);
}

#[test]
fn a_text_field_edits_by_whole_characters_and_keeps_the_keys_from_the_game() {
    let mut stage = column(&["field: ui.TextField.max_length = 9"]);
    stage.ok("type Zoe\u{301}a 日本");
    stage.keys("Left Left Left Left Backspace");
    stage.expect("field", "ui.TextField.text", "Zoa 日本");
    stage.ok("press LeftShift");
    stage.ok("release LeftShift");
    stage.keys("End");
    stage.ok("press LeftControl");
    stage.keys("X Home V V");
    stage.ok("release LeftControl");
    stage.expect("field", "ui.TextField.text", "a 日本a 日Zo");
    assert_eq!(stage.ask("clipboard"), "a 日本");
    stage.heard();
    stage.ok("press Space");
    assert_eq!(stage.ask("held jump"), "false");
    stage.keys("Enter");
    assert_eq!(stage.heard(), ["submitted field"]);
}

#[test]
fn a_list_follows_the_focus_and_what_is_scrolled_away_cannot_be_clicked() {
    let rows =
        Vec::from_iter((0..8).map(|it| format!("r{it}: parent = 'list'\nui.Button = {{}}\nui.Node.size = [0, 40]")));
    let list = "list: ui.Scroll = {}\nui.Node.size = [0, 100]";
    let mut stage = column(&Vec::from_iter([list].into_iter().chain(rows.iter().map(String::as_str))));
    stage.expect("list", "ui.Scroll.range", 290.0);
    stage.error("click r5");
    stage.keys("Down Down Down Down Down");
    stage.expect("list", "ui.Scroll.offset", 190.0);
    stage.click("r5");
    assert_eq!(stage.heard(), ["clicked r5"]);
    stage.ok("wheel 1");
    stage.step(1);
    stage.expect("list", "ui.Scroll.offset", 142.0);
}

#[test]
fn a_panel_blocks_the_clicks_of_what_it_covers() {
    let mut stage =
        column(&["under: ui.Button = {}", "cover: ui.Panel = {}\nui.Node = { float = 'center', size = [200, 200] }"]);
    for (x, expected) in [(640, 0), (890, 1)] {
        stage.ok(&format!("cursor {x} 360"));
        stage.keys("MouseLeft");
        assert_eq!(stage.heard().len(), expected);
    }
}

#[test]
fn the_theme_reloads_and_a_mistake_in_it_is_named() {
    let mut stage = column(&["panel: ui.Panel = {}"]);
    stage.save("ui/theme.toml", "panel = '#ff0000'");
    stage.screenshot().assert_shows(640, 360, RED);
    stage.save("ui/theme.toml", "panel = '#00ff00");
    assert_mentions(&stage.all_problems()[0].message, &["theme.toml:1"]);
    stage.screenshot().assert_shows(640, 360, RED);
}
