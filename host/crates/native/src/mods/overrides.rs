//! Describes which mod overrides which asset or prefab field.

use std::collections::BTreeMap;
use std::path::Path;

use kumiki_assets::AssetFolders;
use kumiki_scene::template::{prefab_changes, prefab_file};
use toml_edit::TableLike;

use super::Mod;

/// Returns one line for each asset and each prefab field that a mod sets. `mods` must be in load order.
pub fn describe_overrides(game: &Path, mods: &[Mod]) -> Vec<String> {
    let game_files = AssetFolders::new(game).list("").into_iter().map(|path| (path, "the game".to_owned()));
    let mut holders: BTreeMap<String, String> = game_files.collect();
    let mut lines = Vec::new();
    for this in mods {
        let who = format!("mod `{}`", this.name);
        for path in AssetFolders::new(&this.folder).list("") {
            lines.push(match holders.insert(path.clone(), who.clone()) {
                Some(holder) => format!("{who} overrides {path} of {holder}"),
                None => format!("{who} adds {path}"),
            });
        }
    }
    let folders = AssetFolders::new(game).with_overlays(mods.iter().map(Mod::assets));
    // Prefab changes apply to the file that remains after all asset overrides.
    for this in mods {
        for (name, table) in prefab_changes(&this.source) {
            let (who, file) = (format!("mod `{}`", this.name), prefab_file(&folders, name));
            for field in fields_of(table) {
                let earlier = holders.insert(format!("{file} {field}"), who.clone());
                let holder = earlier.or_else(|| holders.get(file.path()).cloned()).unwrap_or_default();
                lines.push(format!("{who} sets {field} in {file}, over {holder}"));
            }
        }
    }
    lines
}

fn fields_of(table: &dyn TableLike) -> Vec<String> {
    let fields = table.iter().flat_map(|(key, item)| match item.as_table_like().filter(|inner| !inner.is_empty()) {
        Some(inner) => fields_of(inner).into_iter().map(|rest| format!("{key}.{rest}")).collect(),
        None => vec![key.to_owned()],
    });
    fields.collect()
}
