//! Lists the source of the plugin API for embedding, so that a game builds with nothing but the executable.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

const EMBEDDED: [&str; 4] = ["Cargo.toml", "src", "macros/Cargo.toml", "macros/src"];

fn main() {
    let api = folder_from("CARGO_MANIFEST_DIR").join("../plugin-api");
    let mut names = Vec::new();
    for name in EMBEDDED {
        println!("cargo::rerun-if-changed=../plugin-api/{name}");
        collect(&api, name, &mut names);
    }
    names.sort();
    let mut list = String::from("&[\n");
    for name in names {
        let path = format!("/../plugin-api/{name}");
        writeln!(list, "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),").unwrap();
    }
    list.push(']');
    fs::write(folder_from("OUT_DIR").join("api_files.rs"), list).expect("cannot write to OUT_DIR");
}

fn folder_from(variable: &str) -> PathBuf {
    env::var_os(variable).expect("cargo sets this variable").into()
}

fn collect(api: &Path, name: &str, names: &mut Vec<String>) {
    let path = api.join(name);
    if !path.is_dir() {
        names.push(name.to_owned());
        return;
    }
    for entry in fs::read_dir(path).expect("cannot list plugin-api") {
        let child = entry.expect("cannot list plugin-api").file_name();
        let child = child.to_string_lossy();
        // Editors' swap and backup files.
        if !child.starts_with(['.', '#']) && !child.ends_with('~') {
            collect(api, &format!("{name}/{child}"), names);
        }
    }
}
