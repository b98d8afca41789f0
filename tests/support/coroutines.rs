//! A game that starts coroutines on request. `tests/fixtures/coroutines.rs` has the instructions that it takes.

use crate::support::{Game, Session, acts_as_its_session, coroutines_plugin, layer, object};

pub const NOTHING: [&str; 0] = [];

/// `director` is in the layer `front`. `ann`, `bob` and `bob`'s child `cub` are in `back`.
pub struct CoroutineGame {
    pub game: Game,
    session: Session,
}

impl CoroutineGame {
    pub fn new() -> Self {
        let actor = ["layer = 'back'", "game.Actor = {}", "game.Dials = { single = 2, byte = 200 }", "Mesh = {}"];
        let scene = [
            layer("front", &[]),
            layer("back", &[]),
            object("director", &["game.Actor = {}"]),
            object("ann", &actor),
            object("bob", &actor),
            object("cub", &["layer = 'back'", "parent = 'bob'"]),
        ];
        let game = Game::new(&scene.concat(), &[&coroutines_plugin()]);
        Self { session: game.start(), game }
    }

    /// Runs a frame in which `director` performs the instructions in `cue`, and returns what is logged.
    #[track_caller]
    pub fn direct(&mut self, cue: &str) -> Vec<String> {
        self.set("director", "game.Actor.cue", cue);
        self.run(1)
    }

    /// Performs `cue` in the next frame, and returns what is logged in that frame and in `frames` more.
    #[track_caller]
    pub fn play(&mut self, cue: &str, frames: u64) -> Vec<String> {
        self.set("director", "game.Actor.cue", cue);
        self.run(1 + frames)
    }

    #[track_caller]
    pub fn run(&mut self, frames: u64) -> Vec<String> {
        self.step(frames);
        logged(self)
    }
}

acts_as_its_session!(CoroutineGame);

/// What `game` has logged since the last call.
#[track_caller]
pub fn logged(session: &mut Session) -> Vec<String> {
    session.take_log().iter().map(|line| line.trim_start_matches("[game] ").to_owned()).collect()
}

#[track_caller]
pub fn coroutine_count(session: &mut Session) -> u64 {
    session.stats()["coroutines"].as_u64().unwrap()
}
