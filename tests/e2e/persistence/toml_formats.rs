//! The version of the files that people write. Those of saves, profiles and recordings are tested with them.

use crate::support::{Game, assert_mentions};

/// Each file, with content that is valid in the first format.
const FILES: [(&str, &str); 4] = [
    ("kumiki.toml", "hang_seconds = 600"),
    ("assets/scenes/main.toml", "[[object]]\nprefab = 'crate'"),
    ("assets/prefabs/crate.toml", "Mesh = {}"),
    ("mods/extra/mod.toml", "version = '1'"),
];

fn game_in_first_format() -> Game {
    let game = Game::new("", &[]);
    for (file, content) in FILES {
        game.write(file, format!("format = 1\n{content}"));
    }
    game
}

#[test]
fn a_file_may_say_that_it_is_of_the_first_format() {
    game_in_first_format().run("check", &[]).success();
}

#[test]
fn a_newer_format_is_refused_before_its_keys_are_judged() {
    for (file, content) in FILES {
        let game = game_in_first_format();
        game.write(file, format!("format = 2\nnovelty = true\n{content}"));
        let stderr = game.run("check", &[]).exits_with(1).stderr;
        let name = file.rsplit('/').next().unwrap();
        assert_mentions(&stderr, &[&format!("{name}:1: it has format version 2"), "update the engine"]);
        assert!(!stderr.contains("novelty"), "{stderr}");
    }
}

#[test]
fn a_format_that_is_no_version_is_not_blamed_on_the_engine() {
    for format in ["0", "'1'", "1.0"] {
        let game = Game::new(&format!("format = {format}"), &[]);
        assert_mentions(&game.run("check", &[]).exits_with(1).stderr, &["main.toml:1", "write `format = 1`"]);
    }
}
