//! The plugins whose source is embedded in the executable.

use std::path::Path;

use kumiki_base::files::content_hash;
use toml_edit::DocumentMut;

use super::merge::with_unix_line_ends;
use super::package::{Files, Package};
use crate::MANIFEST;
use crate::scaffold::plugin_manifest;

struct Bundled {
    name: &'static str,
    /// Paths under the crate's folder, with their content.
    files: &'static [(&'static str, &'static [u8])],
    /// Its entries for `[profile.dev.package]`, without which it would be too slow to play with.
    profile: &'static str,
}

macro_rules! bundled {
    ($name:literal, $profile:expr) => {
        Bundled { name: $name, files: include!(concat!(env!("OUT_DIR"), "/", $name, ".rs")), profile: $profile }
    };
}

const BUNDLED: &[Bundled] = &[
    bundled!("aseprite", "aseprite = { opt-level = 2 }\n"),
    bundled!(
        "navigation",
        "navigation = { opt-level = 2 }\nrerecast = { opt-level = 2, debug-assertions = false, overflow-checks = false }\n"
    ),
    bundled!("particles", "particles = { opt-level = 2 }\n"),
    bundled!("physics", include_str!("../../templates/physics-profile.toml")),
    bundled!("post", ""),
    bundled!("tilemap", "tilemap = { opt-level = 2 }\n"),
    bundled!("ui", "ui = { opt-level = 1 }\n"),
];

/// The hash and path of each source of `physics` in version 0.1.0, which kept no pristine copy in a game.
const FIRST_PHYSICS: &str = include_str!("../../templates/physics-0.1.0.txt");

pub(super) fn package(name: &str) -> Option<Package> {
    let bundled = BUNDLED.iter().find(|bundled| bundled.name == name)?;
    let mut files: Files = bundled.files.iter().map(|&(path, content)| (path.into(), content.to_vec())).collect();
    // The rest of the bundled manifest inherits from the engine's workspace, which the game does not have.
    let mut manifest = parse(&plugin_manifest(name));
    manifest["dependencies"] = parse(&String::from_utf8_lossy(&files[Path::new(MANIFEST)]))["dependencies"].clone();
    files.insert(MANIFEST.into(), manifest.to_string().into_bytes());
    Some(Package::new(name, files, parse(bundled.profile).into_table()))
}

/// Those of a plugin's files that are as version 0.1.0 of the engine wrote them.
pub(super) fn unedited_first_physics(files: &Files) -> Files {
    let is_listed = |path: &Path, content: &[u8]| {
        let hash = format!("{:032x}", content_hash(&with_unix_line_ends(content)));
        FIRST_PHYSICS.lines().filter_map(|line| line.split_once(' ')).any(|it| it.0 == hash && path == Path::new(it.1))
    };
    files.clone().into_iter().filter(|(path, content)| is_listed(path, content)).collect()
}

fn parse(embedded: &str) -> DocumentMut {
    embedded.parse().expect("the embedded manifests are valid")
}
