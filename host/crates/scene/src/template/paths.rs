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
    if folders.candidates(file.path())?.iter().any(|candidate| candidate.exists()) {
        return Ok(file);
    }
    let files = folders.list("scenes");
    let scenes = files.iter().filter_map(|file| file.strip_prefix("scenes/")?.strip_suffix(".toml"));
    let hint = did_you_mean(name.trim_end_matches(".toml"), scenes);
    Err(diagnostic!("there is no scene `{name}`").help(hint).in_file(folders.display_path(file.path())))
}

/// The file of a prefab, from its name or its path.
pub fn prefab_file(name: &str) -> Asset {
    let name = name.replace('\\', "/");
    let bare = name.strip_suffix(".toml").map_or(&*name, |path| path.strip_prefix("prefabs/").unwrap_or(path));
    Asset::new(&format!("prefabs/{bare}.toml"))
}
