//! `kumiki pack`, and the folder that it makes.

mod contents;
mod destination;
mod playing;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use crate::support::{Game, Outcome, plugin_from_source};

/// `Fault.kind` says how to go wrong: 1 is a panic, and 2 an abort.
const PLUGIN: &str = r#"
use kumiki::prelude::*;
kumiki::plugin!();

#[behavior]
#[derive(Default)]
struct Fault { kind: u32, noise: u32 }

impl Behavior for Fault {
    fn start(&mut self, _: &Context, _: Object) -> Result { info!("started"); Ok(()) }
    fn update(&mut self, _: &Context, _: Object) -> Result {
        (0..self.noise).for_each(|_| info!("{}", "noise ".repeat(200)));
        assert!(self.kind != 1, "out of order");
        if self.kind == 2 { std::process::abort() }
        Ok(())
    }
}
"#;
const SCENE: &str = "[[object]]\nname = 'thing'\nready.Fault.kind = 0\n";

/// A game called `Test`, whose one plugin comes ready built, so that packing it needs no cargo.
fn game() -> Game {
    Game::new(SCENE, &[&plugin_from_source("ready", PLUGIN)])
}

fn pack(game: &Game, out: &Path) -> Outcome {
    game.run("pack", &["--out", out.to_str().unwrap()])
}

/// A packed game, headless, for a player who has nothing but `home`.
fn player(executable: &Path, home: &Path) -> Command {
    let mut command = Command::new(executable);
    command.env_clear().env("HOME", home).env("TMPDIR", home).current_dir(home).arg("--headless");
    command
}

/// All that is below `root`, with when it last changed.
fn survey(root: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        let (name, metadata) = (PathBuf::from(entry.file_name()), entry.metadata().unwrap());
        if metadata.is_dir() {
            found.extend(survey(&entry.path()).into_iter().map(|(path, time)| (name.join(path), time)));
        }
        found.insert(name, metadata.modified().unwrap());
    }
    found
}

fn names(root: &Path) -> Vec<String> {
    survey(root).into_keys().map(|path| path.display().to_string()).collect()
}
