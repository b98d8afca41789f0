//! Gathers the licenses of the executable's crates. It runs only when `Cargo.lock` has changed.

#[path = "crates/project/src/licenses/files.rs"]
mod files;
#[path = "crates/project/src/licenses/linked.rs"]
mod linked;
#[path = "crates/project/src/licenses/notice.rs"]
mod notice;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

fn main() {
    // A player may not have VCRUNTIME140.dll.
    static_vcruntime::metabuild();
    // Plugins run on the main thread, which on Windows has only 1 MiB of stack. Elsewhere it has 8.
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc");
        println!("cargo::rustc-link-arg-bins={}{}", if is_msvc { "/STACK:" } else { "-Wl,--stack," }, 8 << 20);
    }

    // Only `pack` needs the licenses, so the build continues without them.
    let licenses = engine_licenses().map_err(|error| error.to_string());
    if let Err(cause) = &licenses {
        println!("cargo::warning=this build cannot pack games, as licenses are missing: {}", cause.replace('\n', " "));
    }
    fs::write(folder_from("OUT_DIR").join("engine_licenses.rs"), format!("{licenses:?}"))
        .expect("cannot write to OUT_DIR");
}

/// Runs cargo on a probe package that depends only on the engine. On the real workspace, cargo would also need the
/// sources of the tests' and benchmarks' dependencies, which this build has not downloaded.
fn engine_licenses() -> io::Result<String> {
    println!("cargo::rerun-if-changed=../Cargo.lock");
    let (host, probe) = (folder_from("CARGO_MANIFEST_DIR"), folder_from("OUT_DIR").join("probe"));
    let manifest = format!(
        "[package]\nname = 'probe'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n\
         [dependencies]\nkumiki-host.path = {}\n",
        serde_json::Value::from(host.to_string_lossy())
    );
    fs::create_dir_all(&probe)
        .and_then(|()| fs::write(probe.join("Cargo.toml"), manifest))
        .and_then(|()| fs::write(probe.join("Cargo.lock"), fs::read(host.join("../Cargo.lock"))?))?;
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

fn folder_from(variable: &str) -> PathBuf {
    env::var_os(variable).expect("cargo sets this variable").into()
}
