//! Copying assets so that the copy stands alone: links become what they lead to.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::ProjectError;
use crate::disk::{entries, real_path};
use crate::error::cannot;

/// Both lists have real paths.
pub(super) struct Copier<'a> {
    /// The engine follows no link out of these, so what lies beyond is no part of the game, and may be private.
    pub(super) allowed: [PathBuf; 2],
    pub(super) forbidden: [&'a Path; 2],
}

impl Copier<'_> {
    /// Leaves out hidden files and editors' backups. `ancestors` holds the real paths on the way here.
    pub(super) fn copy_folder(&self, from: &Path, to: &Path, ancestors: &mut Vec<PathBuf>) -> Result<(), ProjectError> {
        fs::create_dir_all(to).map_err(cannot("create", to))?;
        ancestors.push(real_path(from));
        let is_hidden = |name: &OsString| matches!(name.as_encoded_bytes(), [b'.', ..] | [.., b'~']);
        for name in entries(from)?.into_iter().filter(|name| !is_hidden(name)) {
            let path = from.join(&name);
            match self.obstacle(&path, ancestors) {
                Some(why) => tracing::warn!("warning: {} is left out: {why}", path.display()),
                None if path.is_dir() => self.copy_folder(&path, &to.join(name), ancestors)?,
                None => copy_file(&path, &to.join(name))?,
            }
        }
        ancestors.pop();
        Ok(())
    }

    fn obstacle(&self, path: &Path, ancestors: &[PathBuf]) -> Option<&'static str> {
        let Ok(real) = path.canonicalize() else { return Some("it is a link that leads nowhere") };
        if !self.allowed.iter().any(|folder| real.starts_with(folder)) {
            Some("it leads out of the game folder; copy it in")
        } else if self.forbidden.iter().any(|folder| real.starts_with(folder)) {
            Some("it leads into the packed folder")
        } else if ancestors.iter().any(|ancestor| ancestor.starts_with(&real)) {
            Some("it is a link to a folder that it is in")
        } else {
            (!real.is_dir() && !real.is_file()).then_some("it is neither a file nor a folder")
        }
    }
}

/// The copy has ordinary permissions, so a file that only its author could read works for players too.
pub(super) fn copy_file(from: &Path, to: &Path) -> Result<(), ProjectError> {
    let mut source = kumiki_base::files::open_without_blocking(from).map_err(cannot("read", from))?;
    File::create_new(to).and_then(|mut copy| io::copy(&mut source, &mut copy)).map(drop).map_err(cannot("copy", from))
}
