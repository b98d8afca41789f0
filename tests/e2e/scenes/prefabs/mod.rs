//! Prefabs, and edits to scene and prefab files while the game runs.

mod live;
mod making;
mod mistakes;
mod outliving;

use std::path::PathBuf;

use crate::support::{Game, plugin};

const CAR: &str = r#"
[[object]]
name = "car"
Transform.scale = [2, 2, 2]
parts.Engine = { power = 5, fuel = 10, drives = "wheel" }

[[object]]
name = "wheel"
Transform.position = [1, 0, 0]
Mesh.shape = "sphere"
"#;

pub fn parts(cfgs: &[&str]) -> PathBuf {
    plugin("parts", "spawns_prefabs", &[&["parts"], cfgs].concat())
}

/// A game with both plugins, the prefab `car`, and this scene.
pub fn workshop(scene: &str) -> Game {
    let game = Game::new(scene, &[&plugin("shop", "spawns_prefabs", &[]), &parts(&[])]);
    game.write("assets/prefabs/car.toml", CAR);
    game
}

fn instance(name: &str, prefab: &str, keys: &str) -> String {
    format!("[[object]]\nname = '{name}'\nprefab = '{prefab}'\n{keys}\n")
}

/// Which object a handle leads to, told apart from its namesakes by renaming it.
#[track_caller]
fn drives_own_wheel(session: &mut crate::support::Session, car: &str) -> bool {
    let wheel = format!("{car}/wheel");
    let before = session.get(car, "parts.Engine.drives");
    session.set("-", "shop.Desk.marked", wheel.as_str());
    session.tap("F");
    session.step(1);
    before == "wheel" && session.get(car, "parts.Engine.drives") == "marked"
}
