//! Validates a mod before it is allowed to change the game.

use std::path::{Path, PathBuf};

use kumiki::abi::root::FindCapability;
use kumiki_assets::{AssetCache, AssetFolders, offset_of};
use kumiki_base::{Diagnostic, Result, diagnostic};
use kumiki_scene::template::{TemplateContext, prefab_file, scan_all};
use kumiki_world::World;

use super::Mod;
use crate::plugins::folder::{list_libraries, validate_file};
use crate::plugins::{OpenMode, open_library};

/// Returns the plugin name and the path of each of the mod's libraries. Fails if the loader would refuse one.
pub fn validate_libraries(this_mod: &Mod, validator: &Path, engine: FindCapability) -> Result<Vec<(String, PathBuf)>> {
    let libraries =
        list_libraries(&this_mod.plugins()).map_err(|error| Diagnostic::from(error).in_file(this_mod.plugins()))?;
    let open = |file: PathBuf| {
        let candidate = validate_file(&file, validator.to_owned()).map_err(|refusal| refusal.diagnostic)?;
        let module = open_library(OpenMode::Play(candidate.into()), engine);
        Ok((module.map_err(|error| error.in_file(&file))?.name().to_owned(), file))
    };
    libraries.into_iter().map(open).collect()
}

/// Fails if the last of `mods` causes a new error in any scene or prefab, including those of the game and other mods.
pub fn validate_templates(game: &Path, mods: &[&Mod], world: &World) -> Result<()> {
    let Some((this_mod, earlier)) = mods.split_last() else { return Ok(()) };
    let changes = this_mod.source.root().get("prefabs").and_then(toml_edit::Item::as_table_like);
    if changes.is_none() && ["scenes", "prefabs"].iter().all(|folder| !this_mod.assets().join(folder).exists()) {
        return Ok(());
    }
    for (changes, name) in changes.iter().flat_map(|&all| all.iter().map(move |(name, _)| (all, name))) {
        if let Err(why) = folders(game, mods).locate(prefab_file(name).path()) {
            return Err(this_mod
                .source
                .locate(offset_of(changes, name), diagnostic!("it changes the prefab `{name}`, but {why}")));
        }
    }
    let with = template_errors(game, mods, world);
    let without = if with.is_empty() { Vec::new() } else { template_errors(game, earlier, world) };
    with.into_iter().find(|error| !without.contains(error)).map_or(Ok(()), Err)
}

fn folders(game: &Path, mods: &[&Mod]) -> AssetFolders {
    AssetFolders::new(game).with_overlays(mods.iter().map(|it| it.assets()))
}

fn template_errors(game: &Path, mods: &[&Mod], world: &World) -> Vec<Diagnostic> {
    let cache = AssetCache::new(folders(game, mods));
    let changes: Vec<_> = mods.iter().map(|it| it.source.clone()).collect();
    let all = scan_all(TemplateContext::new(&cache, world), &changes, false);
    cache.take_diagnostics().into_iter().chain(all.into_iter().flat_map(|it| it.errors)).collect()
}
