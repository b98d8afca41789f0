//! Private copies of libraries. These are opened instead of the user's files, which therefore stay free to change.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

const FOLDER_PREFIX: &str = "kumiki-copies-";
/// Locked for as long as the process that owns the folder is running.
const LOCK_NAME: &str = "in-use.lock";
const COPY_PREFIX: &str = "copy-";

/// A copy of a library in a folder of its own, deleted when this is dropped.
/// Close the library first: Windows cannot delete an open one.
#[derive(Debug)]
pub struct PrivateCopy {
    path: PathBuf,
    folder: Arc<PrivateFolder>,
}

impl PrivateCopy {
    /// An absolute path that no other copy in this process has had, so the system's loader has nothing cached for it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Copies it to a new path, because the system's loader may still have the old path loaded, with its statics.
    pub fn duplicate(&self, original: &Path) -> io::Result<Self> {
        let copy = Self::reserve(&self.folder, original)?;
        let files = fs::read_dir(self.own_folder())?.map(|entry| entry.map(|entry| entry.path()));
        copy.add(&files.collect::<io::Result<Vec<_>>>()?)?;
        Ok(copy)
    }

    /// Copies those of the files that exist beside the library, where the system's loader and debuggers look.
    pub(super) fn add(&self, files: &[PathBuf]) -> io::Result<()> {
        let mut present = files.iter().filter(|file| file.is_file());
        present.try_for_each(|file| {
            fs::copy(file, self.path.with_file_name(file.file_name().unwrap_or_default())).map(drop)
        })
    }

    fn own_folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn reserve(folder: &Arc<PrivateFolder>, original: &Path) -> io::Result<Self> {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);

        let own = folder.path.join(format!("{COPY_PREFIX}{}", NEXT_NUMBER.fetch_add(1, Ordering::Relaxed)));
        fs::create_dir(&own)?;
        Ok(Self { path: own.join(original.file_name().unwrap_or_default()), folder: Arc::clone(folder) })
    }
}

impl Drop for PrivateCopy {
    fn drop(&mut self) {
        if let Err(error) = fs::remove_dir_all(self.own_folder()) {
            tracing::debug!("cannot remove {}: {error}", self.path.display());
        }
    }
}

/// Makes private copies in a folder of its own under `parent`.
pub(super) struct CopyStore {
    parent: PathBuf,
    folder: Arc<PrivateFolder>,
}

impl CopyStore {
    /// Also removes what crashed processes left under `parent`.
    pub(super) fn open(parent: &Path) -> io::Result<Self> {
        let parent = path::absolute(parent)?;
        remove_abandoned_folders(&parent);
        let folder = PrivateFolder::create(&parent).map_err(|error| explain(&parent, &error))?;
        Ok(Self { parent, folder })
    }

    pub(super) fn copy(&mut self, original: &Path, bytes: &[u8]) -> io::Result<PrivateCopy> {
        self.write_copy(original, bytes).map_err(|error| explain(&self.parent, &error))
    }

    fn write_copy(&mut self, original: &Path, bytes: &[u8]) -> io::Result<PrivateCopy> {
        // Systems clean their temporary folder, even while a program is still using it.
        if !self.folder.path.join(LOCK_NAME).exists() {
            self.folder = PrivateFolder::create(&self.parent)?;
        }
        let copy = PrivateCopy::reserve(&self.folder, original)?;
        File::create_new(&copy.path)?.write_all(bytes)?;
        Ok(copy)
    }
}

fn explain(parent: &Path, error: &io::Error) -> io::Error {
    let message = format!(
        "cannot keep private copies of plugins in {}: {error}; \
         make room there, or name another folder in TMPDIR (TMP on Windows)",
        parent.display()
    );
    io::Error::new(error.kind(), message)
}

#[derive(Debug)]
struct PrivateFolder {
    path: PathBuf,
    lock: Option<File>,
}

impl PrivateFolder {
    fn create(parent: &Path) -> io::Result<Arc<Self>> {
        let mut builder = tempfile::Builder::new();
        let made = builder
            .prefix(FOLDER_PREFIX)
            .disable_cleanup(true)
            .make_in(parent, kumiki_base::files::create_private_folder)?;
        let mut folder = Self { path: made.path().to_owned(), lock: None };
        // The lock file gets its final name only once it is locked. Otherwise a process that starts now would consider
        // the folder abandoned.
        let unnamed = folder.path.join(format!("{COPY_PREFIX}{LOCK_NAME}"));
        let lock = folder.lock.insert(File::create_new(&unnamed)?);
        if let Err(error) = lock.lock() {
            // Where locking is unsupported, no other process removes the folder either.
            tracing::debug!("cannot lock {}: {error}", folder.path.display());
        }
        fs::rename(unnamed, folder.path.join(LOCK_NAME))?;
        Ok(Arc::new(folder))
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        self.lock = None;
        if let Err(error) = remove_folder(&self.path) {
            tracing::debug!("cannot remove {}: {error}", self.path.display());
        }
    }
}

fn remove_abandoned_folders(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let ours = entry.file_name().as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        let unlocked = || {
            kumiki_base::files::open_without_blocking(&entry.path().join(LOCK_NAME))
                .is_ok_and(|lock| lock.try_lock().is_ok())
        };
        if ours && unlocked() {
            // Another process may be removing it too.
            let _ = remove_folder(&entry.path());
        }
    }
}

/// Removes only the files that a store writes. The lock file is last, so a failed removal is retried at the next start.
fn remove_folder(folder: &Path) -> io::Result<()> {
    let mut outcome = Ok(());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(COPY_PREFIX.as_bytes()) {
            // Windows cannot delete a library that is still mapped, but the others can be deleted.
            let remove = if entry.file_type()?.is_dir() { fs::remove_dir_all } else { fs::remove_file };
            outcome = outcome.and(remove(entry.path()));
        }
    }
    outcome?;
    // It is missing if creating the folder failed halfway.
    let _ = fs::remove_file(folder.join(LOCK_NAME));
    fs::remove_dir(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_have_new_names_and_take_their_folder_with_them() {
        let parent = tempfile::tempdir().unwrap();
        let mut store = CopyStore::open(parent.path()).unwrap();
        let first = store.copy(Path::new("libgame.so"), b"one").unwrap().path().to_owned();
        assert!(!first.exists());
        let second = store.copy(Path::new("libgame.so"), b"two").unwrap();
        assert_ne!(second.path(), first);
        drop(store);
        assert_eq!(fs::read(second.path()).unwrap(), b"two");
        drop(second);
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);
    }

    #[test]
    fn only_abandoned_folders_are_removed() {
        let parent = tempfile::tempdir().unwrap();
        let make = |folder: &str, files: &[&str]| {
            let folder = parent.path().join(folder);
            fs::create_dir(&folder).unwrap();
            files.iter().for_each(|file| fs::write(folder.join(file), "").unwrap());
            folder
        };
        let live = CopyStore::open(parent.path()).unwrap().copy(Path::new("libgame.so"), b"one").unwrap();
        let abandoned = make("kumiki-copies-abc", &[LOCK_NAME, "copy-1-libgame.so"]);
        let lookalike = make("kumiki-copies-mine", &["copy-of-notes"]);
        let unrelated = make("other", &[LOCK_NAME, "copy-of-notes"]);
        CopyStore::open(parent.path()).unwrap();
        assert!(!abandoned.exists());
        assert!(live.path().exists());
        assert!(lookalike.join("copy-of-notes").exists() && unrelated.join("copy-of-notes").exists());
    }

    #[test]
    fn copying_continues_after_the_temporary_folder_was_cleaned() {
        let parent = tempfile::tempdir().unwrap();
        let mut store = CopyStore::open(parent.path()).unwrap();
        fs::remove_dir_all(&store.folder.path).unwrap();
        assert!(store.copy(Path::new("libgame.so"), b"one").unwrap().path().exists());
    }
}
