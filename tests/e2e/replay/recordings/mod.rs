//! `--record` and `--replay`.

mod files;
mod replays;

use std::path::PathBuf;

use crate::support::{Game, Session, plugin};

pub const SETTINGS: &str = "name = 'Test'\nscene = 'main'\nhang_seconds = 600\n[actions]\nwalk = ['D']\n";

pub const HOPPER: &str = "[[object]]\nname = 'hopper'\nTransform = {}\nhopper.Hopper = {}\n";

pub fn hopper(cfgs: &[&str]) -> PathBuf {
    plugin("hopper", "replayed_game", cfgs)
}

pub fn game() -> Game {
    let game = Game::new(HOPPER, &[&hopper(&[])]);
    game.write("kumiki.toml", SETTINGS);
    game
}

/// A path in the game's folder.
pub fn file(game: &Game, name: &str) -> String {
    game.path().join(name).display().to_string()
}

pub fn play(session: &mut Session, lines: &str) {
    lines.split(';').for_each(|line| _ = session.ok(line.trim()));
}

/// Records a script in `run.rec`, and gives the world that it ends with.
fn record(game: &Game, subcommand: &str, flags: &[&str], lines: &str) -> serde_json::Value {
    let mut session = game.start_with(subcommand, &[&["--record", &file(game, "run.rec")], flags].concat());
    play(&mut session, lines);
    let world = session.dump();
    assert!(session.finish().success(), "{}", session.stderr());
    world
}

/// Plays `run.rec` to its end.
fn replay(game: &Game, flags: &[&str]) -> Session {
    let mut session = game.start_with("run", &[&["--replay", &file(game, "run.rec")], flags].concat());
    assert_eq!(session.ok("step 100000")["ended"], true);
    session
}
