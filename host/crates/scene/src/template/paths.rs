//! Maps the names of scenes and prefabs to their files.

use kumiki::Asset;
use kumiki_assets::AssetFolders;
use kumiki_base::{Result, diagnostic, did_you_mean};

/// The file of the scene with this name. Fails if there is none.
pub fn scene_file(folders: &AssetFolders, name: &str) -> Result<Asset> {
    if name.contains(':') || name.split(['/', '\\']).any(|part| matches!(part, "" | "." | "..")) {
        let folder = folders.display_path("scenes");
        return Err(diagnostic!("`{name}` is not the name of a scene")
            .help(format!("name a file in {folder}, without `.toml`")));
    }
    let file = Asset::new(&format!("scenes/{name}.toml"));
    if folders.has(file.path()) {
        return Ok(file);
    }
    let files = folders.list("scenes");
    let scenes = files.iter().filter_map(|file| file.strip_prefix("scenes/")?.strip_suffix(".toml"));
    let hint = did_you_mean(name.trim_end_matches(".toml"), scenes);
    Err(diagnostic!("there is no scene `{name}`").help(hint).in_file(folders.display_path(file.path())))
}

/// The asset of a prefab, from its name or its path. A name with another ending than `.toml` is the path of a file to
/// import, unless `prefabs/` has a file of that name.
pub fn prefab_file(folders: &AssetFolders, name: &str) -> Asset {
    if kumiki::generator_of(name).is_some() {
        return Asset::new(name);
    }
    let name = name.replace('\\', "/");
    let bare = name.strip_suffix(".toml").map_or(&*name, |path| path.strip_prefix("prefabs/").unwrap_or(path));
    let file = format!("prefabs/{bare}.toml");
    let is_imported = bare == name && name.contains('.') && !folders.has(&file);
    Asset::new(if is_imported { &name } else { &file })
}

/// Whether a file that a template was read from is a prefab, and not a scene.
pub fn is_prefab(file: Asset) -> bool {
    !file.name().starts_with("scenes/") || !file.name().ends_with(".toml")
}
