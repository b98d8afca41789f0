//! Validates a mod before it is allowed to change the game.

use std::path::{Path, PathBuf};

use kumiki::abi::root::FindCapability;
use kumiki_assets::{AssetCache, AssetFolders, offset_of};
use kumiki_base::{Diagnostic, Result, diagnostic};
use kumiki_scene::template::{TemplateContext, prefab_file, scan_all};
use kumiki_sim::Simulation;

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
pub fn validate_templates(game: &Path, mods: &[&Mod], sim: &Simulation) -> Result<()> {
    let Some((this_mod, earlier)) = mods.split_last() else { return Ok(()) };
    let changes = this_mod.source.root().get("prefabs").and_then(toml_edit::Item::as_table_like);
    if changes.is_none() && ["scenes", "prefabs"].iter().all(|folder| !this_mod.assets().join(folder).exists()) {
        return Ok(());
    }
    for (changes, name) in changes.iter().flat_map(|&all| all.iter().map(move |(name, _)| (all, name))) {
        let cache = cache(game, mods, sim);
        let file = prefab_file(cache.folders(), name);
        if !cache.exists(file)
            && let Err(why) = cache.folders().locate(file.path())
        {
            return Err(this_mod
                .source
                .locate(offset_of(changes, name), diagnostic!("it changes the prefab `{name}`, but {why}")));
        }
    }
    let with = template_errors(game, mods, sim);
    let without = if with.is_empty() { Vec::new() } else { template_errors(game, earlier, sim) };
    with.into_iter().find(|error| !without.contains(error)).map_or(Ok(()), Err)
}

/// A cache with the running plugins' importers and files, and with exactly these mods.
fn cache(game: &Path, mods: &[&Mod], sim: &Simulation) -> AssetCache {
    let mut folders = AssetFolders::new(game).with_overlays(mods.iter().map(|it| it.assets()));
    folders.carried = sim.assets().folders().carried.clone();
    AssetCache::new(folders, sim.assets().sources().importers.clone())
}

fn template_errors(game: &Path, mods: &[&Mod], sim: &Simulation) -> Vec<Diagnostic> {
    let cache = cache(game, mods, sim);
    let changes: Vec<_> = mods.iter().map(|it| it.source.clone()).collect();
    let all = scan_all(TemplateContext::new(&cache, sim.world()), &changes, false);
    cache.take_diagnostics().into_iter().chain(all.into_iter().flat_map(|it| it.errors)).collect()
}
