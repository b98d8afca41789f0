//! A game with crates, which the real cargo builds.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{assert_mentions, kumiki, library_file_name, run};

/// A game that `kumiki new` made outside the checkout.
pub struct Project {
    parent: TempDir,
    name: String,
}

impl Project {
    pub fn new() -> Self {
        Self::named("my game")
    }

    pub fn named(name: &str) -> Self {
        Self::made_with(name, &[])
    }

    pub fn made_with(name: &str, flags: &[&str]) -> Self {
        let project = Self { parent: tempfile::tempdir().unwrap(), name: name.to_owned() };
        run(kumiki().args(["new", name]).args(flags).current_dir(&project.parent)).success();
        project
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.parent.path().join(&self.name).join(file)
    }

    pub fn library(&self, crate_name: &str) -> PathBuf {
        self.path("plugins").join(library_file_name(crate_name))
    }

    /// Runs in the game's folder.
    pub fn kumiki(&self, arguments: &[&str]) -> Command {
        let mut command = kumiki();
        share_builds(command.args(arguments).current_dir(self.path("")), "CARGO_TARGET_DIR");
        command
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert_mentions(&text, &[old]);
        fs::write(self.path(file), text.replacen(old, new, 1)).unwrap();
    }
}

/// All games share a folder, which `variable` tells cargo, so the dependencies are compiled once for each profile.
/// Optimizing them for `release` would only take time.
pub fn share_builds<'a>(command: &'a mut Command, variable: &str) -> &'a mut Command {
    command.env(variable, Path::new(env!("CARGO_TARGET_TMPDIR")).join("games"));
    command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
}
