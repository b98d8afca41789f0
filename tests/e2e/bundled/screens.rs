//! The ready screens.

use super::stage_with;
use crate::support::object;
use crate::support::stage::{Stage, flat};

fn start(scene: &[&str]) -> Stage {
    let actions = "[actions]\njump = ['Space', 'PadSouth']\nfire = ['F']";
    let files = [("ja.toml", "'Hi, {name}' = 'やあ、{name}'".as_bytes())];
    stage_with(actions, &["ui"], &[flat(), object("it", scene)], &files)
}

fn open(stage: &mut Stage, prefab: &str) {
    stage.ok(&format!("spawn ui/{prefab} screen"));
    stage.step(2);
}

fn holds(stage: &mut Stage, key: &str, action: &str) -> bool {
    stage.ok(&format!("press {key}"));
    let answer = stage.ask(&format!("held {action}"));
    stage.ok(&format!("release {key}"));
    answer == "true"
}

#[test]
fn options_and_bindings_last_in_the_profile_until_they_are_reset() {
    let (mut stage, profile) = (start(&[]), tempfile::tempdir().unwrap());
    let flags = ["--profile", profile.path().to_str().unwrap()];
    stage.session = stage.game.start_with("run", &flags);
    open(&mut stage, "options");
    stage.keys("Left Left");
    assert_eq!(stage.ask("volume"), "0.90");
    stage.keys("Down Down Down Down Right Right");
    stage.expect("-", "PlayerGraphics.quality", "Medium");
    stage.click("bind jump");
    stage.keys("F");
    stage.expect("\"bind fire\"", "ui.Button.detail", "Space");
    stage.click("bind fire");
    stage.keys("Escape");
    assert!(stage.object_names().contains(&"screen".to_owned()));
    stage.keys("Escape");
    assert_eq!(stage.object_names(), ["it"]);
    stage.assert_no_problems();
    assert!(stage.finish().success());

    stage.session = stage.game.start_with("run", &flags);
    stage.step(1);
    assert_eq!(stage.ask("volume"), "0.90");
    assert!(
        holds(&mut stage, "F", "jump") && holds(&mut stage, "PadSouth", "jump") && !holds(&mut stage, "Space", "jump")
    );
    open(&mut stage, "options");
    stage.expect("quality", "ui.Choice.selected", 2);
    stage.click("reset");
    assert!(holds(&mut stage, "F", "fire"));
}

#[test]
fn a_slot_asks_before_it_is_overwritten_and_loads_without_the_screen() {
    let mut stage = start(&["game.Door.key_count = 1"]);
    stage.set("-", "ui.SaveSummary.text", "Cave");
    open(&mut stage, "save");
    stage.expect("\"slot 1\"", "Button.has_keys", true);
    stage.click("slot 2");
    stage.ok(r#"until "slot 2" ui.Button.detail "Cave""#);
    stage.set("it", "game.Door.key_count", 2);
    stage.click("slot 2");
    stage.expect("\"slot 2\"", "ui.Button.detail", "Overwrite?");
    stage.keys("PadEast");
    open(&mut stage, "load");
    stage.error(r#"click "slot 1""#);
    stage.click("slot 2");
    stage.ok("until it game.Door.key_count 1");
    assert_eq!(stage.object_names(), ["it"]);
    stage.assert_no_problems();
}

#[test]
fn a_dialogue_types_its_translated_lines_and_reports_the_answer() {
    let dialogue = "ui.Dialogue = { lines = ['Hi, {name}', 'Well?'], values.name = '[b]', choices = ['Yes', 'No'], characters_per_second = 1 }";
    let mut stage = start(&["prefab = 'ui/dialogue'", dialogue]);
    stage.set("-", "ui.Language.file", "ja.toml");
    stage.step(2);
    stage.expect("text", "ui.Label.visible_characters", 0);
    stage.keys("Enter");
    // Three characters, and the three of a name that is not read as markup.
    stage.expect("text", "ui.Label.visible_characters", 6);
    stage.keys("Enter Enter Right Enter");
    assert_eq!(stage.heard().last().unwrap(), "answered Some(1)");
    assert!(stage.object_names().is_empty());
    stage.assert_no_problems();
}
