//! Builds the engine for browsers from the source in this executable, once for each version of that source.

use std::env::consts::EXE_EXTENSION;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use kumiki_base::diagnostic;
use kumiki_native::watch::StopSignal;
use toml_edit::{Array, DocumentMut, value};

use super::short_hash;
use crate::api::{ApiFiles, write_sources};
use crate::cargo::{Cargo, WEB_TARGET, cache_folder};
use crate::disk::create;
use crate::error::cannot;
use crate::licenses::notice;
use crate::process::Process;
use crate::progress::Progress;
use crate::{MANIFEST, ProjectError};

const SOURCE: ApiFiles = include!(concat!(env!("OUT_DIR"), "/web_engine.rs"));
const LINK_ARGUMENTS: [&str; 5] = [
    "--export-table",
    "--growable-table",
    "--export=__stack_pointer",
    // Otherwise every exported function would run the constructors.
    "--export=__wasm_call_ctors",
    "-zstack-size=8388608",
];
/// Given on the command line, where the user's own profiles cannot change what is cached.
const PROFILES: [&str; 9] = [
    "profile.dev.debug=false",
    "profile.dev.incremental=false",
    // Zopfli is generic, so much of it is compiled in its caller.
    "profile.dev.package.zopfli.opt-level=3",
    "profile.dev.package.kumiki-web-bindgen.opt-level=3",
    "profile.release.opt-level='z'",
    "profile.release.lto=true",
    "profile.release.codegen-units=1",
    "profile.release.build-override.opt-level=0",
    "profile.release.build-override.codegen-units=16",
];
/// The crates that run in every frame, or unpack or mix samples. The rest is optimized for the size of the download.
const HOT_CRATES: &str =
    "fdeflate glam kira kumiki-audio kumiki-render kumiki-sim kumiki-world miniz_oxide symphonia-codec-vorbis";

pub(crate) struct Engine {
    pub script: Vec<u8>,
    /// Compressed with gzip.
    pub module: Vec<u8>,
    pub licenses: String,
}

impl Engine {
    pub(crate) fn cached(stop: &StopSignal) -> Result<Self, ProjectError> {
        let cache =
            cache_folder().ok_or_else(|| diagnostic!("cannot find the user's cache folder").help("set HOME"))?;
        let settings = PROFILES.into_iter().chain(LINK_ARGUMENTS).chain([HOT_CRATES]).map(str::as_bytes);
        let version = short_hash(&Vec::from_iter(SOURCE.iter().map(|(_, bytes)| *bytes).chain(settings)).concat());
        let (work, folder) = (cache.join("web"), cache.join("web").join(version));
        if !folder.exists() {
            fs::create_dir_all(&work).map_err(cannot("create", &work))?;
            let lock = File::create(work.join("lock")).map_err(cannot("write in", &work))?;
            if lock.try_lock().is_err() {
                tracing::info!("waiting for another kumiki, which is building the engine for browsers");
                _ = lock.lock();
            }
            (!folder.exists()).then(|| build(&work, &folder, stop)).transpose()?;
        }
        let read = |name: &str| fs::read(folder.join(name)).map_err(cannot("read", &folder.join(name)));
        let licenses = String::from_utf8_lossy(&read("licenses.txt")?).into_owned();
        Ok(Self { script: read("engine.js")?, module: read("engine.wasm.gz")?, licenses })
    }
}

/// Adds Rust's standard library for browsers to the toolchain that applies in `folder`, if it lacks that.
pub(super) fn require_target(folder: &Path) -> Result<(), ProjectError> {
    let run = |program: &str, arguments: &[&str]| Command::new(program).args(arguments).current_dir(folder).output();
    let has_target = || {
        let answer = run("rustc", &["--print", "target-libdir", "--target", WEB_TARGET]);
        answer
            .map(|it| Path::new(String::from_utf8_lossy(&it.stdout).trim()).is_dir())
            .map_err(|_| ProjectError::CargoMissing)
    };
    if !has_target()? {
        tracing::info!("adding Rust's {WEB_TARGET} target");
        _ = run("rustup", &["target", "add", WEB_TARGET]);
    }
    let lack = diagnostic!("Rust lacks its {WEB_TARGET} target, which browsers need")
        .help(format!("run `rustup target add {WEB_TARGET}`, or install your system's package of it"));
    if has_target()? { Ok(()) } else { Err(lack.into()) }
}

fn build(work: &Path, folder: &Path, stop: &StopSignal) -> Result<(), ProjectError> {
    tracing::info!("building the engine for browsers, which takes some minutes once");
    let (source, target, staged) = (work.join("source"), work.join("target"), work.join("staged"));
    let manifest = workspace_manifest();
    let files = SOURCE.iter().map(|&(name, bytes)| (name, if name == MANIFEST { manifest.as_bytes() } else { bytes }));
    write_sources(&source, &Vec::from_iter(files))?;
    require_target(&source)?;

    let hot = HOT_CRATES.split(' ').map(|name| format!("profile.release.package.{name}.opt-level=2"));
    let config = Vec::from_iter(hot.chain(PROFILES.map(str::to_owned)));
    let cargo = |profile| Cargo {
        target_dir: Some(target.clone()),
        profile,
        config: config.clone(),
        ..Cargo::for_game(&source)
    };
    let (engine, mut progress) = (cargo("release").for_web(&LINK_ARGUMENTS), Progress::new());
    for (cargo, package) in [(&engine, "kumiki-web"), (&cargo("dev"), "kumiki-web-bindgen")] {
        let output = cargo.run(&["build", "--profile", cargo.profile, "--package", package], &mut progress, stop)?;
        output.succeeded.then_some(()).ok_or_else(|| cargo.failure(&output.stderr))?;
    }
    _ = fs::remove_dir_all(&staged);
    let bindgen = target.join("debug/kumiki-web-bindgen").with_extension(EXE_EXTENSION);
    let module = target.join(WEB_TARGET).join("release/kumiki_web.wasm");
    progress.set_activity("generating its JavaScript, and compressing it");
    let process = Process::start(Command::new(&bindgen).args([&module, &staged]), false);
    let output = process.map_err(cannot("run", &bindgen))?.finish(&mut progress, stop)?;
    output.succeeded.then_some(()).ok_or_else(|| engine.failure(&output.stderr))?;

    let preface = "The licenses of the Kumiki engine, and of the crates and fonts in it.";
    create(&staged.join("licenses.txt"), notice(preface, &engine.linked_crates(&["kumiki-web"])?).0)?;
    progress.print(&format!("Built the engine for browsers in {:.0} s", progress.elapsed().as_secs_f32()));
    fs::rename(&staged, folder).map_err(cannot("create", folder))
}

/// The repository's manifest, with only the crates that are embedded.
fn workspace_manifest() -> String {
    let (_, bytes) = SOURCE.iter().find(|(name, _)| *name == MANIFEST).expect("the manifest is embedded");
    let mut manifest: DocumentMut = String::from_utf8_lossy(bytes).parse().expect("it is valid TOML");
    for key in ["members", "default-members"] {
        manifest["workspace"][key] = value(Array::from_iter(["host/web", "host/web/bindgen"]));
    }
    manifest.remove("profile");
    manifest.to_string()
}
