//! Runs `cargo build`, and repeats it if generated sources changed, or cargo mistook a stale artifact for a fresh one.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cargo_metadata::Message;
use cargo_metadata::diagnostic::DiagnosticLevel;
use kumiki_native::platform::LIBRARY_EXTENSION;
use kumiki_native::watch::StopSignal;

use crate::ProjectError;
use crate::cargo::Cargo;
use crate::fingerprints::Artifact;
use crate::fingerprints::Fingerprints;
use crate::process::Output;
use crate::progress::{Progress, without_escapes};

const MAX_RUNS: usize = 4;

struct CompilerMessage {
    package: String,
    is_error: bool,
    rendered: String,
}

pub(crate) struct Compilation {
    artifacts: Vec<Artifact>,
    diagnostics: Vec<CompilerMessage>,
    /// Cargo's own messages.
    stderr: String,
}

/// Builds the libraries of the packages with these ids. Every artifact in the result matches the current sources.
///
/// `generate` writes the sources that depend on a result, and returns whether any changed.
pub(crate) fn compile(
    cargo: &Cargo,
    packages: &[&str],
    fingerprints: &Fingerprints,
    progress: &mut Progress,
    stop: &StopSignal,
    mut generate: impl FnMut(&Compilation, &mut Progress) -> Result<bool, ProjectError>,
) -> Result<Compilation, ProjectError> {
    let mut arguments = vec!["build", "--lib", "--keep-going", "--message-format=json-diagnostic-rendered-ansi"];
    arguments.extend(["--profile", cargo.profile]);
    if cfg!(target_env = "msvc") && cargo.profile == "release" {
        // A player may not have VCRUNTIME140.dll.
        arguments
            .extend(["--config", r#"target.'cfg(target_env = "msvc")'.rustflags = ["-Ctarget-feature=+crt-static"]"#]);
    }
    arguments.extend(packages.iter().flat_map(|id| ["--package", id]));
    let mut compiled: Vec<PathBuf> = Vec::new();
    let mut touched: Vec<PathBuf> = Vec::new();
    for _ in 0..MAX_RUNS + packages.len() {
        let started = SystemTime::now();
        let output = cargo.run(&arguments, progress, stop)?;
        let mut compilation = Compilation::read(&output).ok_or_else(|| cargo.failure(&output.stderr))?;
        let mut all_good = true;
        for artifact in &mut compilation.artifacts {
            if !artifact.is_fresh {
                compiled.push(artifact.file.clone());
            }
            if !fingerprints.verify_and_record(artifact, started)? {
                all_good = false;
                // Touching the source keeps the incremental state. Cleaning is the fallback if that does not help.
                if touched.contains(&artifact.file) || !touch(&artifact.root_source) {
                    cargo.run(
                        &["clean", "--profile", cargo.profile, "--package", &artifact.package],
                        progress,
                        stop,
                    )?;
                }
                touched.push(artifact.file.clone());
            }
            artifact.is_fresh = !compiled.contains(&artifact.file);
        }
        if all_good && !generate(&compilation, progress)? {
            return Ok(compilation);
        }
    }
    Err(cargo.failure("it keeps artifacts that do not match their sources; run `cargo clean`"))
}

fn touch(source: &Path) -> bool {
    File::options().write(true).open(source).and_then(|file| file.set_modified(SystemTime::now())).is_ok()
}

fn is_library(file: &Path) -> bool {
    file.extension().is_some_and(|found| found == LIBRARY_EXTENSION || found == "wasm")
}

fn local_artifact(artifact: cargo_metadata::Artifact) -> Option<Artifact> {
    let library = artifact.filenames.iter().find(|file| is_library(file.as_ref()));
    Some(Artifact {
        package: Some(artifact.package_id.repr).filter(|id| id.starts_with("path+"))?,
        package_folder: artifact.manifest_path.parent()?.into(),
        file: library.or(artifact.filenames.first())?.into(),
        is_build_script: artifact.target.is_custom_build(),
        root_source: artifact.target.src_path.into(),
        is_fresh: artifact.fresh,
    })
}

impl Compilation {
    /// Returns `None` if cargo failed before it started compiling.
    fn read(output: &Output) -> Option<Self> {
        let (mut artifacts, mut diagnostics, mut has_finished) = (Vec::new(), Vec::new(), output.succeeded);
        for message in Message::parse_stream(output.stdout.as_bytes()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.extend(local_artifact(artifact)),
                Message::CompilerMessage(it) => diagnostics.extend(it.message.rendered.map(|rendered| {
                    let is_error = matches!(it.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice);
                    CompilerMessage { package: it.package_id.repr, is_error, rendered }
                })),
                Message::BuildFinished(_) => has_finished = true,
                _ => {}
            }
        }
        has_finished.then(|| Self { artifacts, diagnostics, stderr: without_escapes(&output.stderr) })
    }

    pub(crate) fn library_of(&self, package: &str) -> Option<&Artifact> {
        self.artifacts.iter().find(|artifact| artifact.package == package && is_library(&artifact.file))
    }

    /// Prints errors and warnings. Cargo repeats the warnings of crates that it did not recompile, and those are
    /// printed only if `with_old_warnings`.
    pub(crate) fn print(&self, with_old_warnings: bool, progress: &mut Progress) {
        let is_old = |package: &str| {
            self.artifacts
                .iter()
                .any(|artifact| artifact.package == package && artifact.is_fresh && !artifact.is_build_script)
        };
        for diagnostic in self.diagnostics.iter().filter(|diagnostic| with_old_warnings || !is_old(&diagnostic.package))
        {
            progress.print(diagnostic.rendered.strip_suffix('\n').unwrap_or(&diagnostic.rendered));
        }
        if !self.stderr.is_empty() {
            progress.print(self.stderr.trim_end());
        }
    }

    /// Why `package` has no library: its own errors, or else those of its dependencies, or else cargo's messages.
    pub(crate) fn errors_of(&self, package: &str, is_dependency: impl Fn(&str) -> bool) -> String {
        let errors_where = |wanted: &dyn Fn(&str) -> bool| -> String {
            let errors =
                self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error && wanted(&diagnostic.package));
            errors.map(|error| without_escapes(&error.rendered)).collect()
        };
        let explanations = [errors_where(&|other| other == package), errors_where(&is_dependency), self.stderr.clone()];
        let explanation = explanations.iter().find(|explanation| !explanation.is_empty());
        explanation
            .map_or("cargo made no library for this system; unset any `build.target`", |found| found.trim_end())
            .to_owned()
    }
}
