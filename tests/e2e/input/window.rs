//! The mouse, the window's size and scale, the cursor's grab and fullscreen.

use serde_json::json;

use super::{assert_frames, frame, game, seen, start};

#[test]
fn a_script_moves_the_cursor_the_mouse_and_the_wheel() {
    let mut session = start();
    assert_frames(&mut session, "cursor", &[("cursor 10 20", [10, 20]), ("", [10, 20])]);
    assert_frames(&mut session, "cursor_motion", &[("cursor 15 18", [5, -2]), ("mouse 3 3", [0, 0])]);
    assert_frames(&mut session, "mouse_motion", &[("mouse 3 4;mouse 1 -9", [4, -5]), ("", [0, 0])]);
    assert_frames(&mut session, "scroll", &[("wheel 2;wheel -1 1", [-1, 3]), ("", [0, 0])]);
}

#[test]
fn fingers_are_in_screen_units_and_the_first_is_the_cursor() {
    let mut session = start();
    let steps = [
        ("touch 0 160 50;touch 3 0 200", "0 [10, 50] true;3 [-150, -100] true;"),
        ("touch 0 170 50;touch 3 off", "0 [20, 50] false;"),
        ("focus off", ""),
    ];
    assert_frames(&mut session, "touches", &steps);
    assert_eq!(seen(&mut session, "cursor"), json!([170.0, 50.0]));
    assert!(session.error("touch 10 0 0").contains("from 0 to 9"));
}

#[test]
fn the_windows_size_is_logical_and_a_screenshot_has_the_displays_pixels() {
    let mut session = game("").start();
    assert_frames(&mut session, "window_size", &[("", [300, 200]), ("window 160 90 2", [160, 90])]);
    assert_eq!(seen(&mut session, "scale_factor"), 2.0);
    let picture = session.screenshot();
    assert_eq!((picture.width, picture.height), (320, 180));
}

#[test]
fn a_save_holds_the_grab_but_leaves_fullscreen_to_the_player() {
    let game = game("");
    game.configure("window.fullscreen = true");
    let (mut session, save) = (game.start(), game.path().join("save"));
    let mode = |session: &mut _| {
        frame(session, "release G;release F");
        json!([seen(session, "is_cursor_grabbed"), seen(session, "is_fullscreen")])
    };
    frame(&mut session, "press G");
    assert_eq!(mode(&mut session), json!([true, true]));
    frame(&mut session, &format!("save {};press G;press F", save.display()));
    assert_eq!(mode(&mut session), json!([false, false]));
    session.ok(&format!("load {}", save.display()));
    assert_eq!(mode(&mut session), json!([true, false]));
}

#[cfg(target_os = "linux")]
mod x11 {
    use serde_json::Value;

    use super::*;
    use crate::support::system::eventually;
    use crate::support::{Display, Game, Session};

    /// A window at the screen's corner that has the focus, and its id.
    fn open(game: &Game, display: &Display, scale: &str) -> (Session, String) {
        let mut command = game.command("run", &[]);
        let mut session = Session::spawn(display.attach(&mut command).env("WINIT_X11_SCALE_FACTOR", scale));
        session.step(1);
        (session, display.take_window("Pilot"))
    }

    #[track_caller]
    fn await_seen(session: &mut Session, field: &str, value: Value) {
        eventually(&format!("{field} to be {value}"), || {
            session.step(1);
            seen(session, field) == value
        });
    }

    #[test]
    fn on_a_dense_display_the_size_and_the_cursor_are_logical() {
        let (game, display) = (game(""), Display::start());
        let (mut session, window) = open(&game, &display, "2");
        assert!(display.xdotool(&["getwindowgeometry", &window]).contains("600x400"));
        assert_eq!(seen(&mut session, "window_size"), json!([300.0, 200.0]));
        assert_eq!(seen(&mut session, "scale_factor"), 2.0);
        display.xdotool(&["mousemove", "100", "50"]);
        await_seen(&mut session, "cursor", json!([50.0, 25.0]));
        display.xdotool(&["windowsize", &window, "400", "100"]);
        await_seen(&mut session, "window_size", json!([200.0, 50.0]));
    }

    #[test]
    fn the_iso_key_works_and_a_key_that_repeats_when_the_focus_arrives_is_no_press() {
        const ISO_KEY: &str = "94";
        let (game, display) = (game(""), Display::start());
        crate::input::bind(&game, "[actions]\njump = 'IntlBackslash'");
        let (mut session, window) = open(&game, &display, "1");
        session.set("-", "pilot.Watch.action", "jump");
        display.xdotool(&["keydown", ISO_KEY]);
        await_seen(&mut session, "action", json!("held"));
        let root = display.xdotool(&["search", "--maxdepth", "0", "--name", ""]);
        display.xdotool(&["windowfocus", root.trim()]);
        await_seen(&mut session, "is_focused", json!(false));
        display.xdotool(&["windowfocus", &window]);
        await_seen(&mut session, "is_focused", json!(true));
        // The server starts to repeat a key after 0.66 s.
        display.xdotool(&["sleep", "1"]);
        session.step(2);
        assert_eq!(seen(&mut session, "action"), "");
        display.xdotool(&["keyup", ISO_KEY, "sleep", "0.1", "keydown", ISO_KEY]);
        await_seen(&mut session, "action", json!("held"));
    }

    #[test]
    fn a_grabbed_cursor_stays_in_the_window_except_while_the_focus_is_elsewhere() {
        let (game, display) = (game(""), Display::start());
        let (mut session, window) = open(&game, &display, "1");
        let await_cursor = |session: &mut Session, is_free: bool| {
            eventually(if is_free { "a free cursor" } else { "a grabbed cursor" }, || {
                session.step(1);
                display.xdotool(&["mousemove", "900", "700", "getmouselocation"]).starts_with("x:900 y:700") == is_free
            });
        };
        await_cursor(&mut session, true);
        display.xdotool(&["key", "g"]);
        await_cursor(&mut session, false);

        // The cursor is in the corner and cannot go on, but the mouse can.
        display.xdotool(&["mousemove_relative", "30", "20", "mousemove_relative", "30", "20"]);
        await_seen(&mut session, "mouse_travel", json!([60.0, 40.0]));

        session.set("-", "pilot.Watch.action", "jump");
        display.xdotool(&["mousedown", "1"]);
        await_seen(&mut session, "action", json!("held"));
        let root = display.xdotool(&["search", "--maxdepth", "0", "--name", ""]);
        display.xdotool(&["windowfocus", root.trim()]);
        await_seen(&mut session, "is_focused", json!(false));
        await_seen(&mut session, "action", json!(""));
        display.xdotool(&["mouseup", "1"]);
        await_cursor(&mut session, true);

        display.xdotool(&["windowfocus", &window]);
        await_cursor(&mut session, false);
        display.xdotool(&["key", "g"]);
        await_cursor(&mut session, true);
        assert_eq!(seen(&mut session, "mouse_travel"), json!([60.0, 40.0]));
    }
}
