//! The player's devices, as the browser reports them.

use super::*;

#[test]
fn keys_the_mouse_fingers_and_gamepads_reach_the_game() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    browser.play_packed();
    browser.tap("ShiftLeft");
    browser.hear("left shift");
    browser.click(30, 40);
    browser.hear("click at [30, 40]");
    browser
        .call("Input.dispatchMouseEvent", json!({ "type": "mouseWheel", "x": 9, "y": 9, "deltaX": 0, "deltaY": 120 }));
    browser.hear("wheel down");

    let fingers = json!([{ "id": 5, "x": 320, "y": 90 }, { "id": 9, "x": 0, "y": 180 }]);
    browser.call("Input.dispatchTouchEvent", json!({ "type": "touchStart", "touchPoints": fingers }));
    browser.call("Input.dispatchTouchEvent", json!({ "type": "touchEnd", "touchPoints": [] }));
    for line in ["click at [320, 90]", "finger 0 at [0, 90]", "finger 1 at [-320, "] {
        browser.hear(line);
    }

    // Chromium cannot simulate a gamepad.
    browser.evaluate("navigator.getGamepads = () => [null, { buttons: [{ value: 1 }], axes: [0, -1] }]");
    browser.hear("south, stick [0, 1]");
    browser.assert_no_errors();
}

#[test]
fn text_is_typed_composed_and_pasted() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    browser.play_packed();
    browser.tap("t");
    browser.until("document.activeElement === typing");
    browser.tap("x");
    browser.hear("typed x");
    browser.call("Input.imeSetComposition", json!({ "text": "くみき", "selectionStart": 3, "selectionEnd": 3 }));
    browser.hear("composing くみき");
    browser.call("Input.insertText", json!({ "text": "組木" }));
    assert!(browser.hear("typed ").ends_with("typed 組木"));
    browser.evaluate(
        "const clipboardData = new DataTransfer(); clipboardData.setData('text/plain', 'pasted');
         typing.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }))",
    );
    browser.tap("Enter");
    browser.hear("clipboard pasted");
    assert_eq!(browser.console.iter().filter(|line| line.contains("typed ")).count(), 2);
}

#[test]
fn the_game_follows_the_size_and_density_and_gets_pointer_lock_and_fullscreen() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    browser.play_packed();
    browser.resize(400, 300, 2);
    browser.until("canvas.width === 800 && canvas.height === 600");
    browser.tap("r");
    browser.hear("window [400, 300] at 2, fullscreen false");
    browser.tap("g");
    browser.until("document.pointerLockElement === canvas");
    // The events come a frame after the changes.
    browser.evaluate("window.changes = 0; document.onfullscreenchange = () => changes++");
    browser.tap("f");
    browser.until("changes === 1 && document.fullscreenElement !== null");
    browser.evaluate("document.exitFullscreen()");
    browser.until("changes === 2");
    browser.tap("r");
    assert!(browser.hear("window ").ends_with("fullscreen false"));
}

#[test]
fn characters_that_the_games_fonts_lack_come_from_the_system() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    browser.play_packed();
    browser.tap("k");
    // The box for a missing glyph is hollow, and each character has a stroke through its center.
    for x in [220, 320, 420] {
        browser.wait_for_pixel(x, 60, [255; 3]);
    }
}
