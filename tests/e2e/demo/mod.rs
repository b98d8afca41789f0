//! The demo at the root of the repository.

mod arena;
mod bricks;
mod cellar;
#[cfg(target_os = "linux")]
mod decay;
mod islets;
mod lantern;
mod magnet;
mod playground;
mod title;

use std::fs;
use std::path::{Path, PathBuf};

use glam::Vec3;

use crate::support::{Game, Session, bundled, plugin_from_source, vector, workspace};

/// Those of `arena`.
const CONCERNS: [&str; 8] = ["physics", "player", "enemies", "combat", "pickups", "platforms", "hud", "flow"];

/// A copy of the whole demo.
pub fn demo() -> Game {
    let folders = workspace().join("plugins").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let names: Vec<String> =
        folders.filter(|path| path.is_dir()).map(|path| path.file_name().unwrap().display().to_string()).collect();
    demo_with(&names.iter().map(String::as_str).collect::<Vec<_>>())
}

/// The demo with only what `arena` needs.
pub fn arena() -> Game {
    demo_with(&CONCERNS)
}

fn demo_with(plugins: &[&str]) -> Game {
    let game = Game::new("", &[]);
    fs::remove_file(game.path().join("assets/scenes/main.toml")).unwrap();
    game.copy_in(&workspace().join("assets"), Path::new("assets"));
    game.configure(&fs::read_to_string(workspace().join("kumiki.toml")).unwrap());
    plugins.iter().for_each(|name| _ = game.install(&library(&Path::new("plugins").join(name))));
    game
}

/// Each plugin that is not bundled is compiled with nothing but the API, so none can depend on another.
fn library(folder: &Path) -> PathBuf {
    let name = folder.file_name().unwrap().to_str().unwrap();
    if let Some(library) = bundled(name) {
        return library.to_owned();
    }
    let read = |module: &str| fs::read_to_string(workspace().join(folder).join(format!("src/{module}.rs"))).unwrap();
    let written_out = |line: &str| match line.strip_prefix("mod ").and_then(|rest| rest.strip_suffix(';')) {
        Some(module) => format!("mod {module} {{\n{}}}\n", read(module)),
        None => format!("{line}\n"),
    };
    plugin_from_source(name, &read("lib").lines().map(written_out).collect::<String>())
}

#[track_caller]
fn position(session: &mut Session, object: &str) -> Vec3 {
    vector(session.get(object, "Transform.position"))
}

#[track_caller]
fn scene(session: &mut Session) -> String {
    session.stats()["scene"].as_str().unwrap().to_owned()
}

/// Presses a key, and lets the frame after its release pass too.
#[track_caller]
fn type_key(session: &mut Session, key: &str) {
    session.tap(key);
    session.step(1);
}

#[test]
fn every_scene_can_go_back_in_every_frame() {
    let game = demo();
    let play = "step 20\npress D\nstep 15\npress Space\nstep 5\nrelease Space\npress W\nstep 30\n";
    for scene in game.path().join("assets/scenes").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = scene.file_stem().unwrap().display();
        game.write(format!("tests/{name}.txt"), format!("scene {name}\n{play}"));
    }
    game.run("test", &["--rollback"]).success();
}
