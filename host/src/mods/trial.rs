//! Trying a mod out before it may change the game.

use std::path::Path;

use kumiki::Asset;

use super::Mod;
use crate::assets::template::{Catalog, Shelf, prefab_file};
use crate::assets::{AssetFolders, Library, Source, offset_of};
use crate::plugins::folder::{examine_file, list_libraries};
use crate::world::World;

/// Fails if the loader would refuse one of the mod's libraries.
pub fn try_libraries(tried: &Mod, vetter: &Path) -> Result<(), String> {
    let libraries =
        list_libraries(&tried.plugins()).map_err(|error| format!("{}: {error}", tried.plugins().display()))?;
    libraries.iter().try_for_each(|file| examine_file(file, vetter.to_owned()).map(drop).map_err(|it| it.message))
}

/// Fails with the first mistake in the scenes, prefabs and changes of the last of these mods.
pub fn try_files(game: &Path, mods: &[&Mod], world: &World) -> Result<(), String> {
    let Some(tried) = mods.last() else { return Ok(()) };
    let library = Library::unwatched(AssetFolders::new(game).under(mods.iter().map(|it| it.assets())));
    let shelf = Shelf::new(&library, world);
    let mut catalog = Catalog::with_changes(mods.iter().map(|it| it.source.clone()).collect());
    let own = AssetFolders::new(&tried.folder);
    let files = |folder| own.list(folder).into_iter().filter(|it| it.ends_with(".toml")).map(|it| Asset::new(&it));
    let mut errors = Vec::new();
    for source in files("scenes").filter_map(|file| library.wait::<Source>(file).ok()) {
        errors.extend(catalog.scene(&source, shelf, &|_| true).1);
    }
    files("prefabs").for_each(|file| _ = catalog.prefab(file, shelf));
    if let Some(changes) = tried.source.root().get("prefabs").and_then(toml_edit::Item::as_table_like) {
        for (name, _) in changes.iter() {
            if let Err(why) = library.folders().locate(prefab_file(name).path()) {
                errors.push(format!(
                    "{}: it changes the prefab `{name}`, but {why}",
                    tried.source.place(offset_of(changes, name))
                ));
            }
            catalog.prefab(prefab_file(name), shelf);
        }
    }
    // What is wrong with the game's own files is not the mod's fault.
    let folder = tried.folder.join("").display().to_string();
    let mut all = library.take_flaws().into_iter().chain(errors).chain(catalog.fresh_errors);
    all.find(|error| error.starts_with(&folder)).map_or(Ok(()), Err)
}
