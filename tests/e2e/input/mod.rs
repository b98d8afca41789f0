//! Actions, axes, gamepads, the mouse and the window, as a plugin sees them.

mod actions;
mod axes;
mod keys;
mod settings;
mod window;

use serde_json::Value;

use crate::support::{Game, Session, plugin};

const SETTINGS: &str = r#"name = "Pilot"
hang_seconds = 600
window = { width = 300, height = 200 }
"#;

const BINDINGS: &str = r#"
[actions]
jump = ["Space", "mouseleft", "PadSouth"]
gas = "PadRightTrigger"
next = ["MouseWheelUp"]
up = ["I"]

[axes.move]
up = ["W", "PadUp"]
down = "S"
left = "A"
right = ["D", "PadRightTrigger"]
stick = "left"

[axes.look]
stick = "right"
dead_zone = 0.5
mouse = 0.01
"#;

fn game(scene: &str) -> Game {
    let game = Game::new(scene, &[&plugin("pilot", "records_input", &[])]);
    bind(&game, BINDINGS);
    game
}

/// The bindings begin at line 4.
fn bind(game: &Game, bindings: &str) {
    game.write("kumiki.toml", format!("{SETTINGS}{bindings}"));
}

fn watching(mut session: Session) -> Session {
    session.set("-", "pilot.Watch.action", "jump");
    session.set("-", "pilot.Watch.axis", "move");
    session
}

fn start() -> Session {
    watching(game("").start())
}

/// Sends the lines, which have `;` between them, and runs a frame.
#[track_caller]
fn frame(session: &mut Session, lines: &str) {
    lines.split_terminator(';').for_each(|line| _ = session.ok(line));
    session.step(1);
}

#[track_caller]
fn seen(session: &mut Session, field: &str) -> Value {
    session.get("-", &format!("pilot.Seen.{field}"))
}

/// Runs a frame for each set of lines, after which the field must have the value.
#[track_caller]
fn assert_frames<T: Into<Value> + Copy>(session: &mut Session, field: &str, frames: &[(&str, T)]) {
    for &(lines, value) in frames {
        frame(session, lines);
        let answer = session.line(&format!("expect - pilot.Seen.{field} {}", value.into()));
        assert!(answer["ok"] == true, "after `{lines}`: {answer}");
    }
}
