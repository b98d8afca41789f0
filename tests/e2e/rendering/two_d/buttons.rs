//! Menus by mouse, keyboard and gamepad.

use serde_json::json;

use super::*;

fn button(name: &str, x: i32, y: i32, keys: &[&str]) -> String {
    let text = format!("Text = {{ text = '{name}', size = 14 }}");
    let own = [&format!("Transform.position = [{x}, {y}, 0]"), "Button.size = [64, 24]", "flat.Errand = {}", &text];
    object(name, &[&own, keys].concat())
}

/// Their centers are at the pixels (80, 17), (80, 45) and (80, 73).
fn column() -> Vec<String> {
    vec![button("Play", 0, 28, &[]), button("Load", 0, 0, &[]), button("Quit", 0, -28, &[])]
}

/// Runs a frame after each group of script lines, and gives the log.
#[track_caller]
fn play(session: &mut Session, frames: &[&str]) -> Vec<String> {
    for frame in frames {
        frame.split("; ").filter(|line| !line.is_empty()).for_each(|line| _ = session.ok(line));
        session.step(1);
    }
    session.take_log().iter().map(|line| line.replace("[flat] ", "")).collect()
}

#[track_caller]
fn focus(session: &mut Session) -> String {
    let dump = session.dump();
    let focused = dump["objects"].as_array().unwrap().iter().filter(|it| it["data"]["Button"]["focused"] == true);
    focused.map(|it| it["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn focus_after(session: &mut Session, key: &str) -> String {
    play(session, &[&format!("press {key}"), &format!("release {key}")]);
    focus(session)
}

#[test]
fn keys_and_a_gamepad_move_the_focus_round_a_menu_and_click() {
    for [up, down, right, confirm] in [["Up", "Down", "Right", "Enter"], ["PadUp", "PadDown", "PadRight", "PadSouth"]] {
        let mut session = game(&column()).start();
        session.step(1);
        assert_eq!(focus(&mut session), "Play");
        let visited = [down, right, down, down, up].map(|key| focus_after(&mut session, key));
        assert_eq!(visited, ["Load", "Load", "Quit", "Play", "Quit"]);
        assert_eq!(play(&mut session, &[&format!("press {confirm}"), "", ""]), ["clicked Quit"]);
    }
}

#[test]
fn the_focus_moves_by_place_and_passes_over_locked_buttons() {
    let mut session = game(&[
        button("locked", -40, 0, &["Button.locked = true"]),
        button("a", -40, 28, &[]),
        button("d", 40, -28, &[]),
        button("b", 40, 28, &[]),
        button("c", -40, -28, &[]),
    ])
    .start();
    assert_eq!(["Down", "Right", "Up", "Left"].map(|key| focus_after(&mut session, key)), ["c", "d", "b", "a"]);
    assert_eq!(play(&mut session, &["cursor 40 45; press MouseLeft", "release MouseLeft"]), [""; 0]);
}

#[test]
fn a_click_is_a_press_and_a_release_on_the_same_button() {
    let mut session = game(&column()).start();
    let (press, release) = ("press MouseLeft", "release MouseLeft");
    assert_eq!(play(&mut session, &["cursor 111 56", press, ""]), [""; 0]);
    session.expect("Load", "Button.pressed", true);
    assert_eq!(play(&mut session, &[release, ""]), ["clicked Load"]);
    assert_eq!(play(&mut session, &["press MouseLeft; release MouseLeft", ""]), ["clicked Load"]);
    assert_eq!(play(&mut session, &[press, "release MouseLeft; press MouseLeft", release]), ["clicked Load"; 2]);
    assert_eq!(play(&mut session, &[press, "cursor 80 73", release]), [""; 0]);
    assert_eq!(play(&mut session, &["cursor 113 45", press, "cursor 80 45", release]), [""; 0]);
}

#[test]
fn a_moving_cursor_takes_the_focus_and_a_resting_one_does_not() {
    let mut session = game(&column()).start();
    play(&mut session, &["cursor 0 0", "cursor 80 45"]);
    assert_eq!(focus(&mut session), "Load");
    assert_eq!(focus_after(&mut session, "Down"), "Quit");
    session.expect("Load", "Button.hovered", true);
}

#[test]
fn the_game_can_move_the_focus_and_poll_for_clicks() {
    let mut session = game(&[button("a", 0, 28, &[]), button("b", 0, 0, &["flat.Poll = {}"])]).start();
    session.step(1);
    session.set("b", "Button.focused", true);
    assert_eq!(play(&mut session, &["press Space", "", ""]), ["polled b", "clicked b"]);
    assert_eq!(focus(&mut session), "b");
    order(&mut session, "b", "die");
    session.step(1);
    assert_eq!(focus(&mut session), "a");
}

#[test]
fn the_mouse_finds_buttons_that_are_anchored_turned_overlapping_or_in_3d() {
    let click =
        |session: &mut Session, at: &str| play(session, &[&format!("cursor {at}; press MouseLeft; release MouseLeft")]);
    let mut session = game(&[
        object("eye", &["Camera.height = 180", "Transform.position = [40, 0, 0]"]),
        button("corner", -32, 12, &["Anchor.to = 'bottom_right'"]),
        button("turned", 0, 0, &["Transform.rotation = [0, 0, 90]"]),
        button("later", 0, 0, &[]),
    ])
    .start();
    for (at, name) in [("97 67", "corner"), ("60 30", "turned"), ("60 45", "later")] {
        assert_eq!(click(&mut session, at), [format!("clicked {name}")]);
    }
    session.set("turned", "Transform.position", json!([0, 0, 1]));
    assert_eq!(click(&mut session, "60 45"), ["clicked turned"]);

    let mut session = game_in("3d", &[button("sign", 3, 0, &["Transform.scale = [9, 9, 9]"])]).start();
    let [left, top, right, bottom] = ink(&session.screenshot());
    assert_eq!(click(&mut session, &format!("{} {}", left + 3, top.midpoint(bottom))), ["clicked sign"]);
    assert_eq!(click(&mut session, &format!("{} {}", right + 2, top.midpoint(bottom))), [""; 0]);
}

#[test]
fn only_the_topmost_layer_that_is_drawn_and_updating_takes_input() {
    let upper = |name: &str| layer(name, &["camera = '2d'"]) + &button(name, 0, 0, &[&format!("layer = '{name}'")]);
    let mut session = game(&[button("low", 0, 0, &[]), upper("middle"), upper("top"), layer("hud", &[])]).start();
    let both = ["cursor 80 45; press MouseLeft; release MouseLeft", "press Enter; release Enter"];
    assert_eq!(play(&mut session, &both), ["clicked top"; 2]);
    order(&mut session, "top", "hide");
    assert_eq!(play(&mut session, &both), ["clicked middle"; 2]);
    order(&mut session, "middle", "pause");
    assert_eq!(play(&mut session, &both), ["clicked low"; 2]);
}

#[test]
fn the_press_that_opens_a_menu_does_not_click_in_it() {
    for key in ["Enter", "MouseLeft"] {
        let mut session = game(&[object("it", &["flat.Opener = {}"])]).start();
        let tap = ["cursor 80 45", &format!("press {key}"), "", &format!("release {key}"), ""];
        assert_eq!(play(&mut session, &tap), [""; 0]);
        assert_eq!(play(&mut session, &tap), ["clicked resume"]);
    }
}

#[test]
fn a_save_holds_the_focus_and_a_press_under_way() {
    let game = game(&column());
    let (mut session, save) = (game.start(), game.path().join("save"));
    play(&mut session, &["cursor 80 73; press MouseLeft"]);
    session.ok(&format!("save {}", save.display()));
    play(&mut session, &["release MouseLeft", "cursor 80 45; press MouseLeft"]);
    session.ok(&format!("load {}", save.display()));
    assert_eq!(focus(&mut session), "Quit");
    assert_eq!(play(&mut session, &["cursor 80 73; release MouseLeft"]), ["clicked Quit"]);
}

#[test]
fn a_menu_is_one_draw_call_and_each_state_has_its_look() {
    let mut session = game(&column()).start();
    session.set("Quit", "Button.locked", true);
    session.step(1);
    session.assert_golden("flat-menu");
    assert_eq!(session.stats()["draw_calls"], 1);
    let brightness = ["", "press Down", "cursor 80 45", "press MouseLeft"].map(|line| {
        play(&mut session, &[line]);
        session.screenshot().at(53, 45)[2]
    });
    let [resting, focused, hovered, pressed] = brightness;
    assert!(resting < pressed && pressed < focused && focused < hovered, "{brightness:?}");
}
