//! Helpers for both the end-to-end tests and the simulation's in-process tests.
#![allow(dead_code, unused_imports, reason = "each of the two uses a part")]

mod coroutines;
mod scripted;
mod session;

pub use coroutines::{CoroutineGame, NOTHING, coroutine_count, logged};
pub use scripted::{ACTOR, COUNTER, ScriptedGame};
pub(crate) use session::acts_as_its_session;

/// A `[[layer]]` of a scene file.
pub fn layer(name: &str, keys: &[&str]) -> String {
    format!("[[layer]]\nname = '{name}'\n{}\n", keys.join("\n"))
}

/// An `[[object]]` of a scene file.
pub fn object(name: &str, keys: &[&str]) -> String {
    format!("[[object]]\nname = '{name}'\n{}\n", keys.join("\n"))
}

/// A game with `hero` in the layer `world` and `score` in the layer `hud`.
pub fn two_layers() -> ScriptedGame {
    ScriptedGame::new(&[
        layer("world", &[]),
        layer("hud", &[]),
        object("hero", &[ACTOR, COUNTER]),
        object("score", &["layer = 'hud'", ACTOR, COUNTER]),
    ])
}

/// Fails unless `text` has each of `parts` in it.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}
