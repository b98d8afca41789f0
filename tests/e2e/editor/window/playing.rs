//! The inspector beside a game that is played: input, the timeline and problems.

use serde_json::{Value, json};

use super::{Desk, RED, game};
use crate::support::system::eventually;

const SCENE: &str = r##"
[[layer]]
name = "flat"
camera = "2d"

[[object]]
name = "machine"
Transform = {}
Rectangle = { size = [60, 60], color = "#ff0000" }
inspected.Gadget = {}
"##;

fn seen(desk: &mut Desk) -> Value {
    desk.session.step(1);
    desk.session.get("-", "inspected.Seen")
}

#[test]
fn typing_and_clicks_stay_in_the_inspector_and_it_frees_the_cursor() {
    let game = game(SCENE, (900, 400));
    let mut desk = Desk::start(game.command("run", &["--inspector"]), "1");
    desk.work("mousemove 450 300 key g keydown d");
    assert_eq!(seen(&mut desk), json!({ "presses": 2, "clicks": 0, "holds_d": true }));
    eventually("a grabbed cursor", || !desk.is_cursor_free());
    assert_eq!(desk.report()["drawn"], false);

    desk.work("key F1");
    assert!(desk.is_cursor_free());
    assert_eq!(seen(&mut desk)["holds_d"], true);
    desk.click("search");
    assert_eq!(seen(&mut desk)["holds_d"], false);
    desk.work("keyup d key Return");
    desk.enter("search", "mach");
    desk.click("view");
    assert_eq!(seen(&mut desk), json!({ "presses": 2, "clicks": 0, "holds_d": false }));

    desk.click("mouse plays");
    desk.click("view");
    desk.click("row machine");
    desk.work("key w");
    assert_eq!(seen(&mut desk), json!({ "presses": 3, "clicks": 1, "holds_d": false }));
    desk.work("key F1");
    eventually("a grabbed cursor", || !desk.is_cursor_free());
    assert_eq!(desk.report()["drawn"], false);
}

#[test]
fn under_dev_the_timeline_scrubs_and_loops_and_problems_show_while_it_is_closed() {
    let game = game(SCENE, (900, 400));
    let mut desk = Desk::start(game.command("dev", &[]), "1");
    desk.session.step(9);
    desk.session.set("machine", "Transform.position.y", -100);
    desk.session.step(10);
    // The game goes back to a window of the old size, and picking must not.
    desk.work("getwindowfocus windowsize 1000 400");
    desk.work("key F1");
    let (middle, low) = (desk.in_view(0, 0), desk.in_view(0, 80));
    desk.await_color(low, RED);
    let early = desk.across("timeline", 0.25);
    desk.click_at(early);
    assert_eq!(desk.session.stats()["frame"], 5);
    desk.await_color(middle, RED);
    desk.click_at((middle.0 + 15, middle.1));
    assert_eq!(desk.report()["selected"], "machine");
    desk.click("loop");
    let late = desk.across("timeline", 0.75);
    desk.click_at(late);
    desk.await_color((low.0 - 12, low.1), RED);
    desk.click("loop");
    assert!((5..=15).contains(&desk.session.step(25)));
    desk.click("loop");
    assert!(desk.session.step(12) > 16);
    desk.work("key F1");

    desk.session.set("machine", "inspected.Gadget.panics", true);
    desk.session.step(1);
    let (x, y) = desk.across("dismiss callback-panic", 0.5);
    let beside = (x as usize - 60, y as usize);
    desk.await_color((x - 60, y), [28, 30, 36]);
    desk.click("dismiss callback-panic");
    assert_eq!((desk.report()["drawn"].take(), seen(&mut desk)["clicks"].take()), (json!(false), json!(0)));
    eventually("the notice to go", || !desk.display.screen().shows(beside.0, beside.1, [28, 30, 36]));

    let manifest = "[package]\nname = \"extra\"\nedition = \"2024\"\n\n[lib]\ncrate-type = [\"cdylib\"]\n";
    game.write("plugins/extra/src/lib.rs", "fn broken(");
    game.write("plugins/extra/Cargo.toml", manifest);
    desk.session.rescan();
    desk.across("dismiss build-failed", 0.5);
    game.write("plugins/extra/src/lib.rs", "");
    desk.session.rescan();
    eventually("the compiler's error to go", || !desk.shows("dismiss build-failed"));
}
