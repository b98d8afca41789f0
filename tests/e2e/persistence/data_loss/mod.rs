//! Mistakes that must lose no data. `tests/fixtures/older_and_newer_data.rs` is the game.

mod builds;
mod files;
mod save_files;

use std::path::PathBuf;

use crate::support::{Game, Session, acts_as_its_session, object, plugin};

struct Keeper {
    game: Game,
    session: Session,
}

acts_as_its_session!(Keeper);

fn library(cfgs: &[&str]) -> PathBuf {
    plugin("game", "older_and_newer_data", cfgs)
}

impl Keeper {
    fn new() -> Self {
        Self::of(&object("hero", &["game.Hero = {}"]))
    }

    fn of(scene: &str) -> Self {
        Self::in_game(Game::new(scene, &[&library(&[])]))
    }

    fn in_game(game: Game) -> Self {
        Self {
            session: game.start_with("run", &["--profile", &game.path().join("profile").display().to_string()]),
            game,
        }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.game.path().join("profile").join(name)
    }

    fn reload(&mut self, cfgs: &[&str]) {
        self.game.install(&library(cfgs));
        self.rescan();
    }

    /// Ends the game, and starts another build with the same profile.
    fn restart(&mut self, cfgs: &[&str]) {
        assert!(self.finish().success());
        self.game.install(&library(cfgs));
        *self = Self::in_game(self.game.clone());
    }

    /// Gives what the plugin has logged.
    fn order(&mut self, order: &str) -> String {
        self.set("-", "game.Menu.order", order);
        self.step(1);
        self.take_log().concat()
    }
}
