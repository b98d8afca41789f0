//! Embeds the source of the plugin API and of the bundled plugins, so that an installed engine can build games.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    let api = ["Cargo.toml", "LICENSE-APACHE", "LICENSE-MIT", "README.md", "src", "macros/Cargo.toml", "macros/src"];
    embed("api_files.rs", "plugin-api", &api);
    embed("physics_files.rs", "plugins/physics", &["Cargo.toml", "src"]);
}

/// Writes an expression that has the name and content of each file under `entries`, in a folder of the repository.
fn embed(output: &str, folder: &str, entries: &[&str]) {
    let root = folder_from("CARGO_MANIFEST_DIR").join("../../..").join(folder);
    let mut names = Vec::new();
    for name in entries {
        println!("cargo::rerun-if-changed=../../../{folder}/{name}");
        collect(&root, name, &mut names);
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

fn collect(root: &Path, name: &str, names: &mut Vec<String>) {
    let path = root.join(name);
    if !path.is_dir() {
        names.push(name.to_owned());
        return;
    }
    for entry in fs::read_dir(path).expect("cannot list the source to embed") {
        let child = entry.expect("cannot list the source to embed").file_name();
        let child = child.to_string_lossy();
        // Editors' swap and backup files.
        if !child.starts_with(['.', '#']) && !child.ends_with('~') {
            collect(root, &format!("{name}/{child}"), names);
        }
    }
}
