//! New games, plugin crates and plugin repositories.

use std::fs;
use std::path::Path;

use toml_edit::DocumentMut;

use crate::api::{EMBEDDED_API, write_api};
use crate::c_plugins::{Language, exclude_from_workspace};
use crate::disk::{create, require_empty};
use crate::error::cannot;
use crate::name::{check_new_plugin, check_plugin_name};
use crate::{MANIFEST, PLUGINS, ProjectError, SETTINGS};

const WORKSPACE_MANIFEST: &str = include_str!("../templates/workspace.toml");
const PLUGIN_MANIFEST: &str = include_str!("../templates/plugin.toml");
const GITIGNORE: &str = include_str!("../templates/gitignore");
const GAME_SOURCE: &str = include_str!("../templates/game.rs");
const PLUGIN_SOURCE: &str = include_str!("../templates/plugin.rs");
const MAIN_SCENE: &str = include_str!("../templates/main.toml");
const FIRST_TEST: &str = include_str!("../templates/walk.txt");
const PLUGIN_REPOSITORY: [(&str, &str); 5] = [
    ("README.md", include_str!("../templates/alone/README.md")),
    ("assets/scenes/main.toml", include_str!("../templates/alone/main.toml")),
    ("tests/rise.txt", include_str!("../templates/alone/rise.txt")),
    ("src/lib.rs", PLUGIN_SOURCE),
    // Cargo refuses a pattern of members that matches nothing.
    ("plugins/.gitkeep", ""),
];
/// Pins a new game to the versions that the engine was tested with. Cargo drops unused entries at the first build.
pub(crate) const LOCK_FILE: &str = include_str!("../../../../Cargo.lock");

const NAME_PLACEHOLDER: &str = "{{name}}";

/// Makes a game named after `dir`, which must be new or empty, with one plugin crate and one scene.
pub fn new_game(dir: &Path) -> Result<(), ProjectError> {
    create_game_folder(dir, "")?;
    create(&dir.join("assets/scenes/main.toml"), MAIN_SCENE)?;
    create(&dir.join("tests/walk.txt"), FIRST_TEST)?;
    create_crate(dir, "game", GAME_SOURCE)
}

/// Makes a game whose one plugin is in C or C++, so that it needs no Rust.
pub fn new_c_game(dir: &Path, language: Language) -> Result<(), ProjectError> {
    create_settings(dir, "")?;
    create(&dir.join(".gitignore"), GITIGNORE)?;
    create(&dir.join("assets/scenes/main.toml"), include_str!("../templates/c/main.toml"))?;
    add_c_plugin("game", dir, language)
}

/// Adds the folder `plugins/NAME` to the game in `dir`, with a plugin in C or C++.
pub fn add_c_plugin(name: &str, dir: &Path, language: Language) -> Result<(), ProjectError> {
    check_new_plugin(name, dir)?;
    let (file, source) = match language {
        Language::C => ("plugin.c", include_str!("../templates/c/plugin.c")),
        Language::Cpp => ("plugin.cpp", include_str!("../templates/c/plugin.cpp")),
    };
    let folder = dir.join(PLUGINS).join(name);
    write_api(dir, EMBEDDED_API)?;
    exclude_from_workspace(dir, [&folder].into_iter())?;
    create(&folder.join(file), source.replace("NAME", &name.replace('-', "_")))?;
    tracing::info!("added {}", folder.join(file).display());
    Ok(())
}

/// Makes a small platformer in `dir`, with the bundled plugins that it needs.
pub fn new_2d_game(dir: &Path) -> Result<(), ProjectError> {
    macro_rules! files {
        ($($to:literal: $from:literal),* $(,)?) => { [$(($to, &include_bytes!(concat!("../", $from))[..])),*] };
    }
    macro_rules! art {
        ($($name:literal),*) => { [$((concat!("assets/art/", $name), &include_bytes!(concat!("../../../../assets/lantern/", $name))[..])),*] };
    }
    let own = files![
        "assets/art/level.tmx": "templates/2d/level.tmx",
        "assets/prefabs/fox.toml": "templates/2d/fox.toml",
        "assets/prefabs/spark.toml": "templates/2d/spark.toml",
        "assets/scenes/main.toml": "templates/2d/main.toml",
        "assets/sounds/gem.wav": "../../../assets/sounds/gem.wav",
        "assets/sounds/jump.wav": "../../../assets/sounds/jump.wav",
        "plugins/game/src/hero.rs": "../../../plugins/platformer/src/hero.rs",
        "tests/collect.txt": "templates/2d/collect.txt",
    ];
    let art = art!["fox.aseprite", "hills.png", "pines.png", "sky.png", "spark.aseprite", "tiles.png", "tiles.tsx"];
    create_game_folder(dir, concat!("\n", include_str!("../templates/2d/controls.toml")))?;
    own.iter().chain(&art).try_for_each(|(file, content)| create(&dir.join(file), content))?;
    // The module's file is the demo's, so the template could not be formatted with this line in it.
    create_crate(dir, "game", &include_str!("../templates/2d/game.rs").replacen("\nuse ", "\nmod hero;\n\nuse ", 1))?;
    ["aseprite", "physics", "tilemap"]
        .iter()
        .try_for_each(|name| crate::add_plugin(name, dir, Some(crate::Origin::Bundled)))
}

/// Makes a repository for one plugin, named after `dir`. It is a game as well, in which to try the plugin.
pub fn new_plugin(dir: &Path) -> Result<(), ProjectError> {
    let name = folder_name(dir);
    check_plugin_name(&name)?;
    create_game_folder(dir, "")?;
    PLUGIN_REPOSITORY.iter().try_for_each(|(file, text)| create(&dir.join(file), with_name(text, &name)))?;
    let manifest = format!("{}\n{WORKSPACE_MANIFEST}", plugin_manifest(&name));
    fs::write(dir.join(MANIFEST), manifest).map_err(cannot("write", &dir.join(MANIFEST)))
}

fn create_game_folder(dir: &Path, more_settings: &str) -> Result<(), ProjectError> {
    create_settings(dir, more_settings)?;
    create_workspace_if_absent(dir)?;
    write_api(dir, EMBEDDED_API)
}

fn create_settings(dir: &Path, more_settings: &str) -> Result<(), ProjectError> {
    require_empty(dir)?;
    fs::create_dir_all(dir).map_err(cannot("create", dir))?;
    let mut settings = DocumentMut::new();
    settings["name"] = toml_edit::value(folder_name(dir));
    let number = getrandom::u64().map_err(std::io::Error::other).map_err(cannot("make an id for", dir))?;
    let prefix: String = folder_name(dir).chars().filter(char::is_ascii_alphanumeric).take(20).collect();
    let id = toml_edit::Value::from(format!("{prefix}-{number:016x}").trim_start_matches('-'));
    settings["id"] = toml_edit::value(id.decorated(" ", " # Players' saves are tied to this, so never change it."));
    settings["scene"] = toml_edit::value("main");
    create(&dir.join(SETTINGS), settings.to_string() + more_settings)
}

pub(crate) fn create_workspace_if_absent(game: &Path) -> Result<(), ProjectError> {
    if game.join(MANIFEST).exists() {
        return Ok(());
    }
    for (name, text) in [("Cargo.lock", LOCK_FILE), (".gitignore", GITIGNORE), (MANIFEST, WORKSPACE_MANIFEST)] {
        if !game.join(name).exists() {
            create(&game.join(name), text)?;
        }
    }
    Ok(())
}

pub(crate) fn create_plugin_crate(game: &Path, name: &str) -> Result<(), ProjectError> {
    create_crate(game, name, PLUGIN_SOURCE)
}

pub(crate) fn plugin_manifest(name: &str) -> String {
    PLUGIN_MANIFEST.replace(NAME_PLACEHOLDER, name)
}

fn with_name(template: &str, plugin: &str) -> String {
    template.replace(NAME_PLACEHOLDER, &plugin.replace('-', "_"))
}

fn create_crate(game: &Path, name: &str, source: &str) -> Result<(), ProjectError> {
    let folder = game.join(PLUGINS).join(name);
    // The manifest comes last, since it is what makes a running `kumiki dev` build the crate.
    create(&folder.join("src/lib.rs"), with_name(source, name))?;
    create(&folder.join(MANIFEST), plugin_manifest(name))
}

fn folder_name(dir: &Path) -> String {
    // `.` has no name of its own.
    let name =
        dir.file_name().map(ToOwned::to_owned).or_else(|| Some(dir.canonicalize().ok()?.file_name()?.to_owned()));
    name.map_or_else(|| "game".to_owned(), |name| name.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use kumiki_native::platform::library_file_name;

    use super::*;
    use crate::add_plugin;
    use crate::api::{API_FOLDER, uses_embedded_api};
    use crate::manifest::crate_names;

    fn toml_at(path: &Path) -> DocumentMut {
        fs::read_to_string(path).unwrap().parse().unwrap()
    }

    #[test]
    fn a_game_is_named_after_its_folder_whatever_that_holds() {
        let root = tempfile::tempdir().unwrap();
        let name = if cfg!(windows) { "-組木's game" } else { "-組木's \"game\" \\ #1" };
        let game = root.path().join("new parent").join(name);
        new_game(&game).unwrap();
        let settings = toml_at(&game.join(SETTINGS));
        assert_eq!((settings["name"].as_str(), settings["scene"].as_str()), (Some(name), Some("main")));
        assert!(toml_at(&game.join("assets/scenes/main.toml")).contains_key("object"));
        assert_eq!(toml_at(&game.join("plugins/game/Cargo.toml"))["package"]["name"].as_str(), Some("game"));
        assert!(uses_embedded_api(&game));
        assert!(game.join(API_FOLDER).join("macros/src/lib.rs").is_file());
    }

    #[test]
    fn a_new_game_overwrites_nothing() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join(".git")).unwrap();
        new_game(root.path()).unwrap();
        fs::write(root.path().join(SETTINGS), "mine").unwrap();
        for taken in [root.path(), &root.path().join(SETTINGS)] {
            assert!(matches!(new_game(taken), Err(ProjectError::Occupied { .. })));
        }
        assert_eq!(fs::read_to_string(root.path().join(SETTINGS)).unwrap(), "mine");
    }

    #[test]
    fn the_profile_names_only_crates_that_are_locked() {
        let manifest: DocumentMut = WORKSPACE_MANIFEST.parse().unwrap();
        for (name, _) in manifest["profile"]["dev"]["package"].as_table().unwrap() {
            assert!(name == "*" || LOCK_FILE.contains(&format!("name = \"{name}\"")), "cargo would warn of {name}");
        }
    }

    #[test]
    fn adding_a_plugin_gives_a_hand_made_game_its_workspace() {
        let game = tempfile::tempdir().unwrap();
        assert!(matches!(add_plugin("day-night", game.path(), None), Err(ProjectError::NotAGame { .. })));
        fs::write(game.path().join(SETTINGS), "").unwrap();
        fs::write(game.path().join(".gitignore"), "mine").unwrap();
        add_plugin("day-night", game.path(), None).unwrap();
        assert!(game.path().join(API_FOLDER).join(MANIFEST).is_file());
        assert_eq!(crate_names(&game.path().join("plugins/day-night")), ["day_night"]);
        assert_eq!(fs::read_to_string(game.path().join(".gitignore")).unwrap(), "mine");
    }

    #[test]
    fn a_mod_gets_a_workspace_of_its_own_with_its_first_crate() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(kumiki_native::mods::MOD_FILE), "").unwrap();
        crate::build(folder.path()).unwrap();
        assert!(!folder.path().join(MANIFEST).exists());
        add_plugin("magnet", folder.path(), None).unwrap();
        assert!(uses_embedded_api(folder.path()));
    }

    #[test]
    fn unusable_and_taken_names_are_refused() {
        let game = tempfile::tempdir().unwrap();
        let plugins = game.path().join(PLUGINS);
        new_game(game.path()).unwrap();
        add_plugin("day-night", game.path(), None).unwrap();
        fs::rename(plugins.join("game"), plugins.join("renamed")).unwrap();
        fs::write(plugins.join(library_file_name("dropped-in")), "").unwrap();
        let long = "a".repeat(65);
        for name in ["", "../up", "a b", "敵", "-x", "2d", "fn", "std", "kumiki", "layer", "COM1", &long] {
            assert!(matches!(add_plugin(name, game.path(), None), Err(ProjectError::InvalidName { .. })), "{name}");
        }
        for name in ["day-night", "day_night", "Day-Night", "game", "renamed", "dropped-in"] {
            assert!(matches!(add_plugin(name, game.path(), None), Err(ProjectError::NameTaken { .. })), "{name}");
        }
        assert_eq!(fs::read_dir(plugins).unwrap().count(), 3);
    }
}
