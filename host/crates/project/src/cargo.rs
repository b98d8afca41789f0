//! Runs cargo for a game.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, io};

use directories::BaseDirs;
use kumiki_base::files::content_hash;
use kumiki_native::watch::StopSignal;

use crate::error::cannot;
use crate::licenses::{Crate, linked_crates};
use crate::process::{Output, Process};
use crate::progress::Progress;
use crate::{MANIFEST, ProjectError};

pub(crate) const WEB_TARGET: &str = "wasm32-unknown-unknown";

/// How cargo is run for one game.
pub(crate) struct Cargo {
    pub(crate) program: PathBuf,
    pub(crate) game: PathBuf,
    pub(crate) target_dir: Option<PathBuf>,
    /// As for [`Process::start`].
    pub(crate) in_background: bool,
    /// The cargo profile to build with.
    pub(crate) profile: &'static str,
    /// Values for `--config`.
    pub(crate) config: Vec<String>,
    /// Whether it builds for [`WEB_TARGET`] instead of this system.
    pub(crate) is_for_web: bool,
}

impl Cargo {
    pub(crate) fn for_game(game: &Path) -> Self {
        Self {
            program: "cargo".into(),
            game: path::absolute(game).unwrap_or_else(|_| game.to_owned()),
            // The path is relative to the user's working folder, but cargo runs in the game's folder.
            target_dir: env::var_os("CARGO_TARGET_DIR").and_then(|dir| path::absolute(dir).ok()),
            in_background: false,
            profile: "dev",
            config: Vec::new(),
            is_for_web: false,
        }
    }

    pub(crate) fn for_web(mut self, link_arguments: &[&str]) -> Self {
        // With the custom backend, the `getrandom` crate imports a function that the page provides.
        let common = ["-Ctarget-feature=+simd128", r#"--cfg=getrandom_backend="custom""#].map(str::to_owned);
        let flags = common.into_iter().chain(link_arguments.iter().map(|it| format!("-Clink-arg={it}")));
        let profile = self.profile;
        self.config.extend([
            format!("build.target='{WEB_TARGET}'"),
            format!("target.{WEB_TARGET}.rustflags={}", toml_edit::Array::from_iter(flags)),
            format!("profile.{profile}.debug=false"),
            // Stripping would remove the relocations.
            format!("profile.{profile}.strip=false"),
        ]);
        Self { is_for_web: true, ..self }
    }

    /// From here on, builds in the folder that all of the user's games share, so that dependencies are compiled once.
    pub(crate) fn share_target_dir(&mut self) -> Option<PathBuf> {
        self.target_dir = Some(cache_folder()?.join("target"));
        // Cargo tells crates of one name in two workspaces apart only by their profiles. This upper limit makes no other
        // difference, so with one of its own each game keeps the incremental state of its crates.
        let limit = 256 + content_hash(self.game.as_os_str().as_encoded_bytes()) as u32 / 4;
        self.config.extend([
            format!("profile.dev.codegen-units={limit}"),
            r#"profile.dev.package."*".codegen-units=16"#.to_owned(),
        ]);
        self.target_dir.clone()
    }

    pub(crate) fn run(
        &self,
        arguments: &[&str],
        progress: &mut Progress,
        stop: &StopSignal,
    ) -> Result<Output, ProjectError> {
        let process =
            Process::start(&mut self.command(arguments), self.in_background).map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => ProjectError::CargoMissing,
                _ => cannot("run", &self.program)(error),
            })?;
        process.finish(progress, stop)
    }

    /// The crates that are linked into these packages.
    pub(crate) fn linked_crates(&self, packages: &[&str]) -> Result<BTreeSet<Crate>, ProjectError> {
        let command = |subcommand: &str| {
            let mut command = Command::new(&self.program);
            command.arg(subcommand).current_dir(&self.game);
            command
        };
        let target = if self.is_for_web { WEB_TARGET } else { "host-tuple" };
        linked_crates(command, packages, target).map_err(|cause| self.failure(&cause.to_string()))
    }

    /// The error for a run that failed as a whole.
    pub(crate) fn failure(&self, message: &str) -> ProjectError {
        ProjectError::Cargo { manifest: self.game.join(MANIFEST), message: message.trim_end().to_owned() }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        // The working folder decides which toolchain and which cargo configuration apply.
        command.args(arguments).arg("--color=never").current_dir(&self.game);
        command.args(self.config.iter().flat_map(|value| ["--config", value]));
        // Only cargo's own progress line tells how much is left to do.
        command.env("CARGO_TERM_PROGRESS_WHEN", "always").env("CARGO_TERM_PROGRESS_WIDTH", "120");
        if self.is_for_web {
            // These are meant for this system, and would replace the configuration.
            command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
        }
        if let Some(target_dir) = &self.target_dir {
            command.env("CARGO_TARGET_DIR", target_dir);
        }
        command
    }
}

pub(crate) fn cache_folder() -> Option<PathBuf> {
    Some(BaseDirs::new()?.cache_dir().join("kumiki"))
}
