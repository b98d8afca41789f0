//! The errors of creating, building and packing a game.

use std::io;
use std::path::{Path, PathBuf};

use kumiki_base::Diagnostic;

/// The text names the file, the cause and the fix. A crate that does not compile is a [`super::BuildFailure`] instead.
#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    #[error("cannot {action} {}: {cause}; {}", path.display(), remedy(cause))]
    Io { action: &'static str, path: PathBuf, cause: io::Error },

    #[error("{} has no kumiki.toml; name a game's folder, or make one with `kumiki new`", dir.display())]
    NotAGame { dir: PathBuf },

    #[error("{} exists already, and nothing is overwritten; name a new or empty folder", path.display())]
    Occupied { path: PathBuf },

    #[error("a plugin cannot be called {name:?}: {cause}; choose a name such as `enemies` or `day_night`")]
    InvalidName { name: String, cause: &'static str },

    #[error("a plugin cannot be called {name:?}: {} has that name already; choose another", holder.display())]
    NameTaken { name: String, holder: PathBuf },

    #[error(
        "{} has no Cargo.toml, plugin.c or plugin.cpp, and cargo takes every folder in plugins/ for a crate; move or remove the folder",
        folder.display()
    )]
    NotACrate { folder: PathBuf },

    #[error(
        "cannot build the plugins: cargo is not on the PATH; install Rust from https://rustup.rs, \
         or use `kumiki run`, which loads built libraries without it"
    )]
    CargoMissing,

    #[error("cargo cannot build from {}; fix what it reports:\n{message}", manifest.display())]
    Cargo { manifest: PathBuf, message: String },

    #[error("cannot pack into {}: {cause_and_fix}", out.display())]
    Destination { out: PathBuf, cause_and_fix: String },

    #[error("the game is not packed: {0}")]
    NotPacked(Diagnostic),

    #[error("cannot get the plugin `{name}` from {origin}: {cause}")]
    Package { name: String, origin: String, cause: Diagnostic },
    #[error("{0}")]
    BadFile(Diagnostic),
    #[error("the build was stopped")]
    Stopped,
}

impl From<Diagnostic> for ProjectError {
    fn from(cause: Diagnostic) -> Self {
        Self::BadFile(cause)
    }
}

fn remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "make room on the disk",
        io::ErrorKind::ReadOnlyFilesystem => "copy the game to a place where you can write",
        _ => "check the path and its permissions",
    }
}

/// For `map_err`: says what was being done to which file.
pub(crate) fn cannot(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> ProjectError {
    move |cause| ProjectError::Io { action, path: path.to_owned(), cause }
}
