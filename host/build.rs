//! Prepares what the executable carries, so that a game is built and packed with nothing else: the source of the
//! plugin API and of the bundled plugins, and the licenses of its own crates.

#[path = "src/licenses/files.rs"]
mod files;
#[path = "src/licenses/linked.rs"]
mod linked;
#[path = "src/licenses/notice.rs"]
mod notice;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let api = ["Cargo.toml", "LICENSE-APACHE", "LICENSE-MIT", "README.md", "src", "macros/Cargo.toml", "macros/src"];
    embed("api_files.rs", "plugin-api", &api);
    embed("physics_files.rs", "plugins/physics", &["Cargo.toml", "src"]);

    // Plugins run on the main thread, which on Windows has only 1 MiB of stack. Elsewhere it has 8.
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc");
        println!("cargo::rustc-link-arg-bins={}{}", if is_msvc { "/STACK:" } else { "-Wl,--stack," }, 8 << 20);
    }

    // Only `pack` needs them, so the build goes on without.
    let licenses = engine_licenses();
    if let Err(cause) = &licenses {
        println!("cargo::warning=this build cannot pack games, for it lacks licenses: {}", cause.replace('\n', " "));
    }
    fs::write(folder_from("OUT_DIR").join("engine_licenses.rs"), format!("{licenses:?}"))
        .expect("cannot write to OUT_DIR");
}

/// Asks about a package that needs the engine and nothing else. About the real workspace, cargo would want the
/// sources of the tests' and benchmarks' crates too, which this build has not downloaded.
fn engine_licenses() -> Result<String, String> {
    println!("cargo::rerun-if-changed=../Cargo.lock");
    let (host, probe) = (folder_from("CARGO_MANIFEST_DIR"), folder_from("OUT_DIR").join("probe"));
    let manifest = format!(
        "[package]\nname = 'probe'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n\
         [dependencies]\nkumiki-host.path = {}\n",
        serde_json::Value::from(host.to_string_lossy())
    );
    fs::create_dir_all(&probe)
        .and_then(|()| fs::write(probe.join("Cargo.toml"), manifest))
        .and_then(|()| fs::write(probe.join("Cargo.lock"), fs::read(host.join("../Cargo.lock"))?))
        .map_err(|error| error.to_string())?;
    let cargo = |subcommand: &str| {
        let mut command = Command::new(folder_from("CARGO"));
        command.args([subcommand, "--offline", "--manifest-path"]).arg(probe.join("Cargo.toml"));
        command
    };
    let target = env::var("TARGET").expect("cargo sets this variable");
    let ask = || linked::linked_crates(cargo, &["probe"], &target);
    // `cargo install` without `--locked` takes newer versions, and offline those are the ones that cargo finds.
    let crates = ask().or_else(|cause| fs::remove_file(probe.join("Cargo.lock")).map_or(Err(cause), |()| ask()))?;
    Ok(notice::notice("The licenses of the Kumiki engine, and of the crates and fonts in its executable.", &crates).0)
}

/// Writes an expression that has the name and content of each file under `entries`, in a folder of the repository.
fn embed(output: &str, folder: &str, entries: &[&str]) {
    let root = folder_from("CARGO_MANIFEST_DIR").join("..").join(folder);
    let mut names = Vec::new();
    for name in entries {
        println!("cargo::rerun-if-changed=../{folder}/{name}");
        collect(&root, name, &mut names);
    }
    names.sort();
    let mut list = String::from("&[\n");
    for name in names {
        let path = format!("/../{folder}/{name}");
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
