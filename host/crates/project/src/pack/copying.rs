//! Copies assets so that the copy is self-contained: links are replaced with their targets.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use kumiki_assets::{is_hidden, join_path};
use walkdir::WalkDir;

use super::LICENSES;
use crate::ProjectError;
use crate::disk::{entries, real_path};
use crate::error::cannot;
use crate::licenses::is_license_file;

const LOOPS: &str = "it is a link to a folder that it is in";

/// Both lists hold canonical paths.
pub(crate) struct Copier {
    /// The engine follows no link out of these folders, so anything outside is not in the game, and may be private.
    allowed: [PathBuf; 2],
    forbidden: Vec<PathBuf>,
}

impl Copier {
    pub(crate) fn new(allowed: [&Path; 2], forbidden: &[&Path]) -> Self {
        Self { allowed: allowed.map(real_path), forbidden: forbidden.iter().map(|folder| real_path(folder)).collect() }
    }

    pub(super) fn copy_folder(&self, from: &Path, to: &Path) -> Result<(), ProjectError> {
        for path in self.list(from)? {
            let copy = to.join(path.strip_prefix(from).unwrap_or(&path));
            match path.is_dir() {
                true => fs::create_dir_all(&copy).map_err(cannot("create", &copy))?,
                false => copy_file(&path, &copy)?,
            }
        }
        Ok(())
    }

    /// Copies the license files and the folder of licenses of the game or the mod in `from`.
    pub(super) fn copy_licenses(&self, from: &Path, to: &Path) -> Result<(), ProjectError> {
        if from.join(LICENSES).is_dir() {
            self.copy_folder(&join_path(from, LICENSES), &to.join(LICENSES))?;
        }
        let mut files = entries(from)?.into_iter().filter(|name| is_license_file(&from.join(name)));
        files.try_for_each(|name| {
            fs::create_dir_all(to).map_err(cannot("create", to))?;
            copy_file(&from.join(&name), &to.join(&name))
        })
    }

    /// The folder and all that is in it, without hidden files and editors' backups.
    pub(crate) fn list(&self, from: &Path) -> Result<Vec<PathBuf>, ProjectError> {
        let mut paths = Vec::new();
        let is_copied = |path: &Path| {
            let warn = |why: &&str| tracing::warn!("warning: {} is left out: {why}", path.display());
            path == from || !is_hidden(path) && self.skip_reason(path).inspect(warn).is_none()
        };
        for entry in WalkDir::new(from)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|it| is_copied(it.path()))
        {
            let entry = match entry {
                Ok(entry) => entry,
                // A link that is broken or that loops never reaches the filter.
                Err(error) if error.loop_ancestor().is_some() => {
                    tracing::warn!("warning: {} is left out: {LOOPS}", error.path().unwrap_or(from).display());
                    continue;
                }
                Err(error) if !is_copied(error.path().unwrap_or(from)) => continue,
                Err(error) => return Err(cannot("read", from)(error.into())),
            };
            paths.push(entry.into_path());
        }
        Ok(paths)
    }

    fn skip_reason(&self, path: &Path) -> Option<&'static str> {
        let Ok(real) = path.canonicalize() else { return Some("it is a link that leads nowhere") };
        if !self.allowed.iter().any(|folder| real.starts_with(folder)) {
            Some("it leads out of the game folder; copy it in")
        } else if self.forbidden.iter().any(|folder| real.starts_with(folder)) {
            Some("it leads into the packed folder")
        } else if path.parent().is_some_and(|parent| real_path(parent).starts_with(&real)) {
            Some(LOOPS)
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
