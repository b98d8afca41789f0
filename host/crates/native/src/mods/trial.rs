//! Trying a mod out before it may change the game.

use std::path::{Path, PathBuf};

use kumiki::abi::root::FindCapability;
use kumiki_assets::{AssetFolders, Library, offset_of};
use kumiki_base::{Diagnostic, Result, diagnostic};
use kumiki_scene::template::{Shelf, prefab_file, read_everything};
use kumiki_world::World;

use super::Mod;
use crate::plugins::folder::{examine_file, list_libraries};
use crate::plugins::{Purpose, open_library};

/// The name of the plugin in each of the mod's libraries, with that file. Fails if the loader would refuse one.
pub fn try_libraries(tried: &Mod, vetter: &Path, engine: FindCapability) -> Result<Vec<(String, PathBuf)>> {
    let libraries =
        list_libraries(&tried.plugins()).map_err(|error| Diagnostic::from(error).in_file(&tried.plugins()))?;
    let open = |file: PathBuf| {
        let candidate = examine_file(&file, vetter.to_owned()).map_err(|refusal| refusal.diagnostic)?;
        let module = open_library(Purpose::Play(candidate.into()), engine);
        Ok((module.map_err(|error| Diagnostic::from(error).in_file(&file))?.name().to_owned(), file))
    };
    libraries.into_iter().map(open).collect()
}

/// Fails with a mistake in the scenes and prefabs that the last of these mods brings about, in whosever file.
pub fn try_files(game: &Path, mods: &[&Mod], world: &World) -> Result<()> {
    let Some((tried, earlier)) = mods.split_last() else { return Ok(()) };
    let changes = tried.source.root().get("prefabs").and_then(toml_edit::Item::as_table_like);
    if changes.is_none() && ["scenes", "prefabs"].iter().all(|folder| !tried.assets().join(folder).exists()) {
        return Ok(());
    }
    for (changes, name) in changes.iter().flat_map(|&all| all.iter().map(move |(name, _)| (all, name))) {
        if let Err(why) = folders(game, mods).locate(prefab_file(name).path()) {
            return Err(tried
                .source
                .locate(offset_of(changes, name), diagnostic!("it changes the prefab `{name}`, but {why}")));
        }
    }
    let with = mistakes(game, mods, world);
    let without = if with.is_empty() { Vec::new() } else { mistakes(game, earlier, world) };
    with.into_iter().find(|mistake| !without.contains(mistake)).map_or(Ok(()), Err)
}

fn folders(game: &Path, mods: &[&Mod]) -> AssetFolders {
    AssetFolders::new(game).under(mods.iter().map(|it| it.assets()))
}

fn mistakes(game: &Path, mods: &[&Mod], world: &World) -> Vec<Diagnostic> {
    let library = Library::new(folders(game, mods));
    let changes: Vec<_> = mods.iter().map(|it| it.source.clone()).collect();
    let all = read_everything(Shelf::new(&library, world), &changes, false);
    library.take_flaws().into_iter().chain(all.into_iter().flat_map(|it| it.errors)).collect()
}
