//! Actions and the buttons of gamepads.

use serde_json::json;

use super::{assert_frames, frame, seen, start};
use crate::support::assert_mentions;

#[test]
fn each_binding_and_the_name_itself_work_an_action() {
    let mut session = start();
    for name in ["Space", "MouseLeft", "PadSouth", "padsouth 7", "jump", "action jump"] {
        let (press, release) = (format!("press {name}"), format!("release {name}"));
        let frames = [(&*press, "pressed held"), ("", "held"), (&*release, "released"), ("", "")];
        assert_frames(&mut session, "action", &frames);
    }
    session.assert_no_problems();
}

#[test]
fn a_script_takes_a_keys_name_for_the_key_unless_it_says_action() {
    let mut session = start();
    session.set("-", "pilot.Watch.action", "up");
    assert_frames(&mut session, "action", &[("press up", ""), ("press action up", "pressed held")]);
}

#[test]
fn an_action_with_two_bindings_down_has_one_press_and_one_release() {
    let frames = [
        ("press Space", "pressed held"),
        ("press PadSouth", "held"),
        ("release Space", "held"),
        ("release PadSouth", "released"),
    ];
    assert_frames(&mut start(), "action", &frames);
}

#[test]
fn taps_of_two_bindings_between_two_frames_are_two_presses() {
    let taps = "press Space;release Space;press PadSouth;release PadSouth";
    assert_frames(&mut start(), "action", &[(taps, "pressed released"), ("", "pressed released"), ("", "")]);
}

#[test]
fn two_taps_of_a_pads_button_between_two_frames_are_two_presses() {
    let taps = "press PadSouth;release PadSouth;".repeat(2);
    assert_frames(&mut start(), "south", &[(&taps, "pressed released"), ("", "pressed released"), ("", "")]);
}

#[test]
fn a_trembling_trigger_is_one_press_and_has_a_strength() {
    let mut session = start();
    session.set("-", "pilot.Watch.action", "gas");
    let frames = [
        ("trigger right 0.45", ""),
        ("trigger right 0.55", "pressed held"),
        ("trigger right 0.45", "held"),
        ("trigger right 0.3", "released"),
    ];
    assert_frames(&mut session, "action", &frames);
    let frames = [("trigger right 0.04", 0.0), ("trigger right 0.525", 0.5), ("press PadRightTrigger", 1.0)];
    assert_frames(&mut session, "strength", &frames);
    assert_frames(&mut session, "throttle", &[("trigger left 0.525", 0.5)]);
}

#[test]
fn a_line_of_the_wheel_is_a_press_and_a_spin_holds_nothing_up() {
    let mut session = start();
    session.set("-", "pilot.Watch.action", "next");
    let tap = "pressed released";
    let frames = [("wheel 0.5", ""), ("wheel 0.5", tap), ("wheel -1", ""), ("wheel 1;wheel 1;wheel 3", tap), ("", "")];
    assert_frames(&mut session, "action", &frames);
}

#[test]
fn unplugging_a_pad_releases_what_it_held_and_nothing_else() {
    let mut session = start();
    frame(&mut session, "plug 2;press PadSouth 0;press PadSouth 1;stick left 1 0 1");
    assert_eq!(seen(&mut session, "pads"), json!([0, 1, 2]));
    assert_frames(&mut session, "action", &[("unplug 0", "held"), ("unplug 1", "released"), ("plug 1", "")]);
    assert_eq!((seen(&mut session, "pads"), seen(&mut session, "axis")), (json!([1, 2]), json!([0.0, 0.0])));
}

#[test]
fn each_pad_and_the_keyboard_can_be_queried_alone() {
    let mut session = start();
    session.set("-", "pilot.Watch.device", "second");
    let others = "press Space;press PadSouth 0;press D;stick left 1 0 0";
    assert_frames(&mut session, "action", &[(others, ""), ("press PadSouth 1", "pressed held")]);
    assert_frames(&mut session, "axis", &[("stick left 0 -1 1", [0, -1])]);
    session.set("-", "pilot.Watch.device", "keyboard");
    assert_frames(&mut session, "action", &[("release Space", "released")]);
    assert_frames(&mut session, "axis", &[("", [1, 0])]);
}

#[test]
fn losing_focus_releases_everything_held() {
    let mut session = start();
    frame(&mut session, "press Space;press MouseLeft;press PadSouth;press jump;stick left 1 0;axis move 0 1");
    assert_frames(&mut session, "action", &[("focus off", "released")]);
    for (field, value) in [("axis", json!([0.0, 0.0])), ("is_focused", json!(false)), ("pads", json!([0]))] {
        assert_eq!(seen(&mut session, field), value);
    }
    assert_frames(&mut session, "action", &[("focus on", "")]);
    assert_eq!(seen(&mut session, "is_focused"), true);
}

#[test]
fn an_unknown_name_is_reported_once_with_a_near_miss_and_has_no_input() {
    let mut session = start();
    session.set("-", "pilot.Watch.action", "jmup");
    session.set("-", "pilot.Watch.axis", "jump");
    assert_frames(&mut session, "action", &[("press Space", ""), ("", "")]);
    let [action, axis] = session.problems("unknown-action").try_into().unwrap();
    assert_mentions(&action.message, &["`pilot`", "`jmup`", "kumiki.toml", "did you mean `jump`"]);
    assert_mentions(&axis.message, &["axis `jump`", "it is an action"]);
    assert_eq!(action.count, 2 * 4, "two frames of four questions");
}

#[test]
fn a_wrong_input_line_fails_and_says_what_is_right() {
    let mut session = start();
    for (line, hint) in [
        ("press jmup", "`jump`"),
        ("press action fly", "`jump`"),
        ("press PadSouth 8", "0 to 7"),
        ("press W 1", "nothing may follow"),
        ("axis mvoe 0 0", "`move`"),
        ("axis move 2 0", "-1 to 1"),
        ("stick middle 0 0", "`left` or `right`"),
        ("trigger left", "AMOUNT"),
        ("cursor NaN 0", "must be a number"),
        ("mouse 1", "mouse X Y"),
        ("window 0 10", "1 to 8192"),
        ("window 8000 10 2", "at most 8192"),
        ("focus", "on|off"),
        ("unplgu", "`unplug`"),
    ] {
        assert_mentions(&session.error(line), &[hint]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_a_script_holds_is_still_held_after_a_crash() {
    let game = super::game("[[object]]\ncrasher.Bomb = { how = 'abort', place = 'update', frame = 5 }");
    game.install(&crate::support::plugin("crasher", "crashes", &[]));
    let mut session = super::watching(game.start_with("dev", &[]));
    frame(&mut session, "press G;press F;press PadSouth 1;stick left 0 1 1;cursor 7 8");
    session.ok("window 640 480 2");
    session.line("step 10");
    session.problem("plugin-crashed");
    assert_frames(&mut session, "action", &[("", "held")]);
    for (field, value) in [
        ("axis", json!([0.0, 1.0])),
        ("pads", json!([1])),
        ("cursor", json!([7.0, 8.0])),
        ("window_size", json!([640.0, 480.0])),
        ("is_cursor_grabbed", json!(true)),
        ("is_fullscreen", json!(true)),
    ] {
        assert_eq!(seen(&mut session, field), value, "{field}");
    }
    assert_frames(&mut session, "action", &[("release PadSouth 1", "released")]);
}
