//! The example mod.

use std::fs;
use std::path::Path;

use super::{demo, library};
use crate::support::{assert_mentions, kumiki, library_file_name, run, workspace};

const CRATE: &str = "mods/magnet/plugins/magnet";

#[test]
fn all_that_it_knows_of_the_game_is_what_bindings_prints() {
    let bindings = run(kumiki().arg("bindings").arg(library(Path::new("plugins/pickups")))).success().stdout;
    let kept = fs::read_to_string(workspace().join(CRATE).join("src/pickups.rs")).unwrap();
    // The first line has the plugin's version, which only cargo knows.
    assert!(kept.lines().skip(1).eq(bindings.lines().skip(1)), "{bindings}");
}

#[test]
fn once_it_is_active_it_pulls_pickups_and_doubles_them_and_its_save_loads_without_it() {
    let game = demo();
    let manifest = fs::read_to_string(workspace().join("mods/magnet/mod.toml")).unwrap();
    game.write("mods/magnet/mod.toml", &manifest);
    game.write(
        Path::new("mods/magnet/plugins").join(library_file_name("magnet")),
        fs::read(library(CRATE.as_ref())).unwrap(),
    );
    let mut session = game.start_with("run", &["--scene", "arena"]);
    session.step(60);
    session.expect("-", "flow.Round.score", 0);

    game.write("mods/magnet/mod.toml", manifest.replace("active = false", "active = true"));
    session.rescan();
    session.step(60);
    session.expect("-", "flow.Round.score", 50);
    session.assert_no_problems();
    assert_mentions(
        &game.run("check", &[]).success().stderr,
        &["mod `magnet` sets pickups.Pickup.worth in prefabs/gem.toml"],
    );
    let save = game.path().join("save");
    session.ok(&format!("save {}", save.display()));

    fs::remove_dir_all(game.path().join("mods")).unwrap();
    let mut session = game.start_with("run", &["--load", save.to_str().unwrap()]);
    session.step(60);
    session.expect("score", "Text.text", "50");
    session.assert_no_problems();
}
