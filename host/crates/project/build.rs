//! Embeds the source of the plugin API, of the bundled plugins and of the engine for browsers, so that an installed
//! engine can build games.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};

fn main() {
    let api = [
        "Cargo.toml",
        "LICENSE-APACHE",
        "LICENSE-MIT",
        "README.md",
        "include",
        "src",
        "macros/Cargo.toml",
        "macros/src",
    ];
    embed("api_files.rs", "plugin-api", &api);
    for plugin in ["aseprite", "navigation", "particles", "physics", "tilemap"] {
        embed(&format!("{plugin}.rs"), &format!("plugins/{plugin}"), &["Cargo.toml", "src"]);
    }
    for plugin in ["post", "ui"] {
        embed(&format!("{plugin}.rs"), &format!("plugins/{plugin}"), &["Cargo.toml", "assets", "src"]);
    }
    let portable = ["assets", "audio", "base", "builtins", "importers", "render", "scene", "sim", "world"];
    let crates = portable.map(|name| format!("host/crates/{name}")).into_iter();
    let crates = crates.chain(["host/web", "host/web/bindgen", "plugin-api", "plugin-api/macros"].map(str::to_owned));
    let sources = Vec::from_iter(crates.flat_map(|it| [format!("{it}/Cargo.toml"), format!("{it}/src")]));
    let others =
        ["Cargo.lock", "Cargo.toml", "plugin-api/LICENSE-APACHE", "plugin-api/LICENSE-MIT", "plugin-api/README.md"];
    embed("web_engine.rs", ".", &Vec::from_iter(sources.iter().map(String::as_str).chain(others)));
    embed("web_page.rs", "host/web/page", &["."]);
}

/// Writes a Rust expression that lists the name and content of each file under `entries` in the repository's `folder`.
fn embed(output: &str, folder: &str, entries: &[&str]) {
    let root = folder_from("CARGO_MANIFEST_DIR").join("../../..").join(folder);
    let mut names = Vec::new();
    for name in entries {
        println!("cargo::rerun-if-changed=../../../{folder}/{name}");
        // Editors leave swap and backup files.
        let is_source = |entry: &DirEntry| {
            entry.depth() == 0 || !matches!(entry.file_name().as_encoded_bytes(), [b'.' | b'#', ..] | [.., b'~'])
        };
        for entry in WalkDir::new(root.join(name)).follow_links(true).into_iter().filter_entry(is_source) {
            let path = entry.expect("cannot list the source to embed").into_path();
            let name = path.strip_prefix(&root).expect("it is below the root").to_string_lossy().replace('\\', "/");
            names.extend(path.is_file().then_some(name));
        }
    }
    names.sort();
    let mut list = String::from("&[\n");
    for name in names {
        let path = format!("/../../../{folder}/{name}");
        writeln!(list, "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),").unwrap();
    }
    list.push(']');
    fs::write(folder_from("OUT_DIR").join(output), list).expect("cannot write to OUT_DIR");
}

fn folder_from(variable: &str) -> PathBuf {
    env::var_os(variable).expect("cargo sets this variable").into()
}
