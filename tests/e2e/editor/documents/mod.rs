//! `kumiki edit`, through its script lines.

mod building;
mod files;
mod playing;

use std::fs;

use crate::support::{Game, Session, plugin};

const MAIN: &str = "assets/scenes/main.toml";
const CART: &str = "assets/prefabs/cart.toml";

fn game(scene: &str) -> Game {
    let game = Game::new(scene, &[&plugin("watched", "inspector_reports", &[])]);
    game.write(CART, "Mesh = {}\n\n[[object]]\nname = 'wheel'\nMesh.shape = 'sphere'\n");
    game
}

fn edit(game: &Game) -> Session {
    game.start_with("edit", &[])
}

fn read(game: &Game, file: &str) -> String {
    fs::read_to_string(game.path().join(file)).unwrap()
}

#[track_caller]
fn run(session: &mut Session, lines: &str) {
    lines.split("; ").for_each(|line| _ = session.ok(line));
}
