//! Mods: folders under `mods/` with libraries, assets that overlay the game's, and changes to its prefabs.

mod manifest;
mod order;
mod overrides;
mod validate;
mod watching;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kumiki_assets::join_path;
use kumiki_base::Result;
pub use manifest::{MOD_FILE, Mod};
pub use order::{Skipped, sort_mods};
pub use overrides::describe_overrides;
pub use validate::{validate_libraries, validate_templates};
pub use watching::ModWatch;

/// Reads every mod of a game, keyed by its folder. An error says why that mod's `mod.toml` cannot be used.
pub fn find_mods(game: &Path) -> BTreeMap<PathBuf, Result<Mod>> {
    mod_folders(game).map(|folder| (folder.clone(), Mod::read(folder))).collect()
}

/// The files that make a folder in `plugins` the source of a plugin: in Rust, in C or in C++.
pub const MAIN_SOURCES: [&str; 3] = ["Cargo.toml", "plugin.c", "plugin.cpp"];

/// Each of [`MAIN_SOURCES`] that a game or a mod has.
pub fn main_sources(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.join("plugins").read_dir().into_iter().flatten().flatten();
    entries.flat_map(|entry| MAIN_SOURCES.map(|name| entry.path().join(name))).filter(|file| file.is_file())
}

fn mod_folders(game: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = join_path(game, "mods").read_dir().into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    visible.map(|entry| entry.path()).filter(|path| path.is_dir())
}
