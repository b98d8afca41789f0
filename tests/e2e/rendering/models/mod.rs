//! glTF models: what is read from a file, how it moves, how it looks, and what happens when it is damaged.

mod animation;
mod bad_files;
pub mod builder;
mod compressed;
mod geometry;
mod layers;
mod prefabs;
mod screenshots;

use std::path::PathBuf;

use builder::Gltf;
use serde_json::Value;

use crate::support::{Game, Session, acts_as_its_session, plugin};

const FILE: &str = "assets/models/it.glb";
const ACTOR: &str = "[[object]]\nname = 'it'\nModel.path = 'models/it.glb'\nanimator.Actor = {}\n";

fn animator() -> PathBuf {
    plugin("animator", "plays_clips", &[])
}

/// A running game whose object `it` has the model in [`FILE`].
struct Studio {
    game: Game,
    session: Session,
}

impl Studio {
    /// `more` is appended to the scene, after the keys of the object `it`.
    fn new(model: &Gltf, more: &str) -> Self {
        let game = Game::new(&format!("{ACTOR}{more}"), &[&animator()]);
        game.configure("frame_rate = 10\n[window]\nwidth = 120\nheight = 120");
        game.write(FILE, model.glb());
        Self { session: game.start(), game }
    }

    /// Saves a file, and has the game reload it.
    #[track_caller]
    fn save(&mut self, file: &str, bytes: impl AsRef<[u8]>) {
        self.game.write(file, bytes);
        self.rescan();
    }

    /// Runs a frame in which the actor performs this instruction.
    #[track_caller]
    fn order(&mut self, order: &str) {
        self.set("it", "animator.Actor.order", order);
        self.step(1);
    }

    #[track_caller]
    fn actor(&mut self, field: &str) -> Value {
        self.get("it", &format!("animator.Actor.{field}"))
    }

    #[track_caller]
    fn expect_actor(&mut self, field: &str, value: impl Into<Value>) {
        self.expect("it", &format!("animator.Actor.{field}"), value);
    }
}

acts_as_its_session!(Studio);
