//! Running a simulation in this process.

mod scenes;
mod session;
#[path = "../../../../../../tests/support/mod.rs"]
mod shared;

use std::fs;
use std::path::Path;
use std::rc::Rc;

pub use scenes::Scenes;
pub use session::{Session, capability};
pub(crate) use shared::*;
use tempfile::TempDir;

#[derive(Clone)]
pub struct Game {
    folder: Rc<TempDir>,
    /// Paths within the `plugins` module.
    plugins: Vec<String>,
}

impl Game {
    pub fn new(main_scene: &str, plugins: &[&str]) -> Self {
        let plugins = plugins.iter().map(|&path| path.to_owned()).collect();
        let game = Self { folder: Rc::new(tempfile::tempdir().unwrap()), plugins };
        fs::create_dir_all(game.path().join("assets/scenes")).unwrap();
        game.write_scene("main", main_scene);
        game
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write_scene(&self, name: &str, text: &str) {
        fs::write(self.path().join(format!("assets/scenes/{name}.toml")), text).unwrap();
    }
}

pub fn scripted_plugin(name: &str) -> String {
    name.to_owned()
}

pub fn coroutines_plugin() -> String {
    "coroutines::game".to_owned()
}
