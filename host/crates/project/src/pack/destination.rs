//! The output folder of a pack. The new pack is staged beside it, and replaces it only when complete.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::path::{self, Component, Path, PathBuf};

use kumiki_base::files::retry_while_locked;
use kumiki_native::mods::Mod;

use super::record::{self, RECORD_FILE};
use super::{ASSETS, LICENSES, MODS};
use crate::disk::require_empty;
use crate::error::cannot;
use crate::{PLUGINS, ProjectError};

const NEW: &str = "new";
const OLD: &str = "old";
const LOCK: &str = "lock";

/// Dropping it removes what was staged.
pub(super) struct Destination {
    /// The path as the user wrote it, for messages.
    shown: PathBuf,
    out: PathBuf,
    /// A hidden folder beside `out`, so that renaming is enough.
    stage: PathBuf,
    lock: Option<File>,
}

impl Destination {
    /// Refuses a folder that must not be replaced, and cleans up after a `kumiki pack` that was killed.
    pub(super) fn acquire(shown: &Path, game: &Path, mods: &[Mod]) -> Result<Self, ProjectError> {
        let out = resolve(&path::absolute(shown).map_err(cannot("create", shown))?);
        let mut name = OsString::from(".");
        name.extend([out.file_name().unwrap_or_default(), ".kumiki-staging".as_ref()]);
        let mut this = Self { shown: shown.to_owned(), stage: out.with_file_name(name), out, lock: None };
        if game.canonicalize().map_err(cannot("read", game))?.starts_with(&this.out) {
            return Err(this.refusal("the game itself is in it; name a new folder, such as `dist`"));
        }
        let parts = [ASSETS, LICENSES, MODS, PLUGINS].map(|part| game.join(part));
        let mut parts = parts.iter().chain(mods.iter().map(|it| &it.folder));
        let overlaps = |real: PathBuf| this.out.starts_with(&real) || real.starts_with(&this.out);
        if let Some(part) = parts.find(|part| path::absolute(part).is_ok_and(|part| overlaps(resolve(&part)))) {
            return Err(this.refusal(&format!("{} is what gets packed; name a folder outside it", part.display())));
        }
        this.earlier_contents()?;

        fs::create_dir_all(&this.stage).map_err(cannot("write beside", shown))?;
        let lock = File::create(this.stage.join(LOCK)).map_err(cannot("write beside", shown))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(this.refusal("another `kumiki pack` is writing it; wait for that one"));
        }
        this.lock = Some(lock);
        this.clear_stage()?;
        fs::create_dir(this.staged()).map_err(cannot("write beside", shown))?;
        Ok(this)
    }

    /// Where the new pack is put together.
    pub(super) fn staged(&self) -> PathBuf {
        self.stage.join(NEW)
    }

    /// The canonical paths of the folders that packing writes to.
    pub(super) fn folders(&self) -> [&Path; 2] {
        [&self.out, &self.stage]
    }

    pub(super) fn replace(self) -> Result<(), ProjectError> {
        if self.out.exists() {
            if let Some(path) = record::edited_file(&self.out, &self.staged()) {
                return Err(
                    self.refusal(&format!("{path} has been edited in it; copy that into the game, or delete it"))
                );
            }
            self.keep_additions()?;
            rename_folder(&self.out, &self.stage.join(OLD)).map_err(cannot("replace", &self.shown))?;
        }
        rename_folder(&self.staged(), &self.out).map_err(cannot("create", &self.shown))
    }

    /// The paths that an earlier pack wrote. The set is empty for a new or empty folder.
    fn earlier_contents(&self) -> Result<BTreeSet<String>, ProjectError> {
        match (record::read(&self.out), require_empty(&self.out)) {
            (Some(contents), _) => Ok(contents),
            (None, Ok(())) if !self.out.is_symlink() => Ok(BTreeSet::new()),
            (None, Ok(()) | Err(ProjectError::Occupied { .. })) => Err(self.refusal(&format!(
                "it exists, and is no earlier pack with a {RECORD_FILE}; name a new or empty folder"
            ))),
            (None, Err(error)) => Err(error),
        }
    }

    /// Copies the files that the user added to the earlier pack into the new one. The earlier pack is not changed.
    fn keep_additions(&self) -> Result<(), ProjectError> {
        let packed = self.earlier_contents()?;
        let mut kept: Vec<PathBuf> = Vec::new();
        for path in record::walk(&self.out)?.into_iter().filter(|path| !packed.contains(&record::portable_path(path))) {
            let (from, to) = (self.out.join(&path), self.staged().join(&path));
            let is_folder = from.is_dir() && !from.is_symlink();
            if to.exists() && !(is_folder && to.is_dir()) {
                let path = path.display();
                return Err(self.refusal(&format!("{path} was added to it, and the game has one too; move it away")));
            }
            let folder = if is_folder { &to } else { to.parent().unwrap_or(&to) };
            fs::create_dir_all(folder).map_err(cannot("keep", &from))?;
            if !is_folder {
                fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop)).map_err(cannot("keep", &from))?;
            }
            if !kept.last().is_some_and(|folder| path.starts_with(folder)) {
                kept.push(path);
            }
        }
        for path in kept {
            tracing::info!("{} is kept, though it is not part of the game", self.shown.join(path).display());
        }
        Ok(())
    }

    /// Empties the staging folder, after restoring the earlier pack if nothing has replaced it.
    fn clear_stage(&self) -> Result<(), ProjectError> {
        let old = self.stage.join(OLD);
        if old.exists() && !self.out.exists() {
            rename_folder(&old, &self.out).map_err(cannot("bring back the earlier pack from", &old))?;
        }
        let mut left = [old, self.staged()].into_iter().filter(|folder| folder.exists());
        left.try_for_each(|folder| fs::remove_dir_all(&folder).map_err(cannot("remove", &folder)))
    }

    fn refusal(&self, cause_and_fix: &str) -> ProjectError {
        ProjectError::Destination { out: self.shown.clone(), cause_and_fix: cause_and_fix.to_owned() }
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        // Without the lock, the staging folder belongs to another `kumiki pack`.
        let Some(lock) = self.lock.take() else { return };
        if let Err(error) = self.clear_stage() {
            tracing::warn!("warning: {error}");
        }
        drop(lock);
        _ = fs::remove_file(self.stage.join(LOCK)).and_then(|()| fs::remove_dir(&self.stage));
    }
}

fn rename_folder(from: &Path, to: &Path) -> std::io::Result<()> {
    retry_while_locked(|| fs::rename(from, to))
}

/// Canonicalizes an absolute path whose last components may not exist yet.
fn resolve(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent().map(resolve), path.components().next_back()) {
        (Some(parent), Some(Component::ParentDir)) => parent.parent().unwrap_or(&parent).to_owned(),
        (Some(parent), Some(name)) => parent.join(name).canonicalize().unwrap_or_else(|_| parent.join(name)),
        _ => path.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk::create;

    #[test]
    fn one_pack_writes_at_a_time_and_the_earlier_one_comes_back_after_a_kill_during_the_swap() {
        let root = tempfile::tempdir().unwrap();
        let (game, out, stage) = (root.path(), root.path().join("out"), root.path().join(".out.kumiki-staging"));
        create(&stage.join(OLD).join("earlier"), "").unwrap();
        create(&stage.join(NEW).join("half"), "").unwrap();
        record::write(&stage.join(OLD)).unwrap();
        let first = Destination::acquire(&out, game, &[]).unwrap();
        assert!(out.join("earlier").exists() && !first.staged().join("half").exists());

        let refusal = Destination::acquire(&out, game, &[]).err().unwrap().to_string();
        assert!(refusal.contains("another `kumiki pack`") && first.staged().exists(), "{refusal}");
        drop(first);
        assert!(out.join("earlier").exists() && !stage.exists());
    }
}
