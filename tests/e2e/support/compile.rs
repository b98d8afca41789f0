//! Builds plugins by calling the compiler directly, which is quicker than cargo and takes no lock on the workspace.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use super::wine::{TRIPLE, WINE};
use super::{run, workspace};

/// The crates that a fixture can name.
const EXTERNS: [&str; 3] = ["kumiki", "serde", "abi_stable"];

/// Libraries built with another compiler or API are removed this long after the last run that used them began.
pub(super) const CACHE_PATIENCE: Duration = Duration::from_secs(3600);

static COMPILER: LazyLock<Compiler> = LazyLock::new(Compiler::prepare);

/// Builds `tests/fixtures/FIXTURE.rs` as the plugin `crate_name`, with a `--cfg` for each of `cfgs`.
#[track_caller]
pub fn plugin(crate_name: &str, fixture: &str, cfgs: &[&str]) -> PathBuf {
    plugin_with_flags(crate_name, fixture, &cfgs.iter().flat_map(|cfg| ["--cfg", cfg]).collect::<Vec<_>>())
}

/// The same with any flags of the compiler.
#[track_caller]
pub fn plugin_with_flags(crate_name: &str, fixture: &str, flags: &[&str]) -> PathBuf {
    let file = Path::new("tests/fixtures").join(fixture).with_extension("rs");
    let source = fs::read_to_string(workspace().join(&file)).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    cached_library(crate_name, &file, &source, flags)
}

/// Builds `source` as the plugin `crate_name`. Messages call its file `CRATE_NAME.rs`.
#[track_caller]
pub fn plugin_from_source(crate_name: &str, source: &str) -> PathBuf {
    cached_library(crate_name, &Path::new(crate_name).with_extension("rs"), source, &[])
}

/// What the compiler says about `source`, as `game.rs`. Fails if it compiles.
#[track_caller]
pub fn compile_error(source: &str, arguments: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("game.rs"), source).unwrap();
    let outcome = run(COMPILER.command("game").current_dir(&folder).arg("game.rs").args(arguments));
    assert!(!outcome.status.success(), "this should not compile:\n{source}");
    outcome.stderr
}

pub fn physics() -> &'static Path {
    bundled("physics").unwrap()
}

/// A plugin that cargo builds, because of its dependencies, assets or bindings. Tests must get it from here: another
/// choice of packages would give the dependencies other features, and compile rapier again.
pub fn bundled(name: &str) -> Option<&'static Path> {
    const NAMES: [&str; 8] = ["aseprite", "navigation", "particles", "physics", "platformer", "post", "tilemap", "ui"];
    static BUILT: LazyLock<Vec<Value>> = LazyLock::new(|| cargo_build(NAMES.map(|name| ["-p", name]).as_flattened()));
    NAMES.contains(&name).then(|| {
        let artifact = BUILT.iter().find(|it| it["target"]["name"] == name).expect("cargo builds it");
        Path::new(artifact["filenames"][0].as_str().expect("cargo names the library"))
    })
}

/// What this platform calls the library of a crate.
pub fn library_file_name(crate_name: &str) -> String {
    if WINE.is_some() { format!("{crate_name}.dll") } else { format!("{DLL_PREFIX}{crate_name}{DLL_SUFFIX}") }
}

#[track_caller]
fn cached_library(crate_name: &str, file: &Path, source: &str, own_flags: &[&str]) -> PathBuf {
    let mut flags = vec!["-Dwarnings", "-Cdebuginfo=0", "-Cstrip=debuginfo"];
    let needs_unsafe = source.contains("(unsafe_code");
    flags.push(if needs_unsafe { "-Dunsafe_code" } else { "-Funsafe_code" });
    flags.extend(own_flags);

    let mut key = Xxh3::new();
    (crate_name, file, source, &flags).hash(&mut key);
    let folder = COMPILER.cache.join(format!("{crate_name}-{:016x}", key.finish()));
    fs::create_dir_all(&folder).unwrap();
    // Tests that want the same library wait for one build, also across processes.
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();

    let library = folder.join(library_file_name(crate_name));
    if !library.exists() {
        // An interrupted build must not be taken for a finished one.
        let scratch = tempfile::tempdir_in(&folder).unwrap();
        let copy = scratch.path().join(file);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, source).unwrap();
        let outcome = run(COMPILER.command(crate_name).current_dir(&scratch).arg(file).args(flags));
        assert!(outcome.status.success(), "{file:?} does not compile with {own_flags:?}:\n{}", outcome.stderr);
        fs::rename(scratch.path().join(library_file_name(crate_name)), &library).unwrap();
    }
    library
}

struct Compiler {
    program: OsString,
    link_arguments: Vec<String>,
    /// The folder for its libraries, which changes whenever the compiler or the plugin API does.
    cache: PathBuf,
}

impl Compiler {
    fn prepare() -> Self {
        let program = std::env::var_os("KUMIKI_FIXTURE_COMPILER").unwrap_or_else(|| "rustc".into());
        let mut fingerprint = Xxh3::new();
        (&program, run(Command::new(&program).arg("-vV")).success().stdout).hash(&mut fingerprint);
        let mut link_arguments = Vec::new();
        if let Some(wine) = &*WINE {
            // The macros are built for this system, and so are in another folder.
            let macros = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("debug").join("deps");
            link_arguments.extend([format!("--target={TRIPLE}"), format!("-Ldependency={}", macros.display())]);
            link_arguments.extend(wine.rustflags.split('\x1f').map(str::to_owned));
        }
        let built = cargo_build(&["-p", "kumiki", "--features", "serde"]);
        // Build scripts name folders for the linker.
        let folders = built.iter().filter_map(|message| message["linked_paths"].as_array()).flatten();
        link_arguments.extend(folders.filter_map(Value::as_str).map(|folder| format!("-L{folder}")));
        for (name, rlib) in externs(&built) {
            if name == "kumiki" {
                fingerprint.write(&fs::read(&rlib).unwrap());
                link_arguments.push(format!("-Ldependency={}", rlib.parent().unwrap().display()));
            }
            link_arguments.push(format!("--extern={name}={}", rlib.display()));
        }
        let caches = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fixtures");
        Self { program, link_arguments, cache: open_cache(&caches, fingerprint.finish(), CACHE_PATIENCE) }
    }

    fn command(&self, crate_name: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["--edition=2024", "--crate-type=cdylib", "--color=never", "--crate-name", crate_name]);
        command.args(&self.link_arguments).env("CARGO_CRATE_NAME", crate_name);
        command
    }
}

/// Gives the folder of one fingerprint, and removes the others that have not been opened within `patience`.
pub(super) fn open_cache(caches: &Path, fingerprint: u64, patience: Duration) -> PathBuf {
    let own = caches.join(format!("{fingerprint:016x}"));
    fs::create_dir_all(&own).unwrap();
    // Creating and deleting a file updates the folder's modification time.
    tempfile::NamedTempFile::new_in(&own).unwrap();
    for other in fs::read_dir(caches).unwrap().flatten().map(|entry| entry.path()).filter(|folder| *folder != own) {
        let age = other.metadata().and_then(|it| it.modified()).ok().and_then(|opened| opened.elapsed().ok());
        if age.is_some_and(|age| age >= patience) {
            // Another run may be removing it too.
            _ = fs::remove_dir_all(other);
        }
    }
    own
}

#[test]
fn the_cache_keeps_other_fingerprints_only_for_a_while() {
    let caches = tempfile::tempdir().unwrap();
    let old = open_cache(caches.path(), 1, CACHE_PATIENCE);
    let new = open_cache(caches.path(), 2, CACHE_PATIENCE);
    assert!(old.exists());
    open_cache(caches.path(), 2, Duration::ZERO);
    assert!(!old.exists() && new.exists());
}

/// The name and rlib of each of [`EXTERNS`].
fn externs(built: &[Value]) -> Vec<(&'static str, PathBuf)> {
    let rlibs = built.iter().filter_map(|artifact| {
        let name = EXTERNS.into_iter().find(|name| artifact["target"]["name"] == *name)?;
        // The rlib that cargo names for a workspace member is a copy that any other build replaces.
        let mut files = artifact["filenames"].as_array()?.iter().filter_map(Value::as_str);
        Some((name, Path::new(files.find(|file| file.ends_with(".rmeta"))?).with_extension("rlib")))
    });
    rlibs.collect()
}

/// Builds in the repository's own workspace, and gives what cargo says of each crate.
fn cargo_build(selection: &[&str]) -> Vec<Value> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace()).args(["build", "--message-format=json"]).args(selection);
    cargo.arg("--target-dir").arg(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    if let Some(wine) = &*WINE {
        // One test links its fixture with LTO.
        let flags = format!("{}\x1f-Cembed-bitcode=yes", wine.rustflags);
        cargo.args(["--target", TRIPLE]).env("CARGO_ENCODED_RUSTFLAGS", flags);
    }
    let messages = run(&mut cargo).success().stdout;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    messages.filter(|message| message["reason"] != "compiler-message").collect()
}
