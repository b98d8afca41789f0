//! Creating a game's folder, building its plugins, and packing it for players.

mod api;
mod auto;
mod binder;
mod builder;
mod c_plugins;
mod cargo;
mod compile;
pub mod describe;
mod disk;
mod error;
mod fingerprints;
pub mod licenses;
mod macro_calls;
mod manifest;
mod name;
mod pack;
mod packages;
mod process;
mod progress;
mod scaffold;
mod sources;
#[cfg(test)]
mod tests;
mod web;
mod workspace;

pub use auto::AutoBuilder;
pub use builder::{BuildFailure, BuildReport, build};
pub use c_plugins::Language;
pub use error::ProjectError;
use kumiki_assets::SETTINGS_FILE as SETTINGS;
use kumiki_native::mods::MOD_FILE;
pub use pack::{pack, pack_for_web, packed_game};
pub use packages::{Origin, add_plugin, is_bundled, update_plugins};
pub use scaffold::{add_c_plugin, new_2d_game, new_c_game, new_game, new_plugin};
pub use web::serve;

const MANIFEST: &str = "Cargo.toml";
const PLUGINS: &str = "plugins";

/// A mod is built as a project of its own, so its folder counts too.
fn require_game(dir: &std::path::Path) -> Result<(), ProjectError> {
    if [SETTINGS, MOD_FILE].iter().any(|file| dir.join(file).is_file()) {
        Ok(())
    } else {
        Err(ProjectError::NotAGame { dir: dir.to_owned() })
    }
}
