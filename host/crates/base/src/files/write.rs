//! Replacing a file so that no reader ever sees a part of it.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::os;

const PREFIX: &str = ".kumiki-";
const SUFFIX: &str = ".tmp";

/// Replaces the file at `path` with `bytes`. Even after a power cut it holds the old content or the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let staged = StagedFile::write(path, bytes)?;
    staged.temporary.as_file().sync_data()?;
    staged.commit()
}

/// Removes what writers that were killed have left in a folder. One that is alive holds a lock on its file.
pub fn clear_staged_files(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_staged =
            entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        if is_staged && entry.path().is_file() && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Copies a file to `NAME.kept-1` or the next free number, unless one of those is a copy already.
pub fn keep_copy(path: &Path) -> io::Result<PathBuf> {
    let content = std::fs::read(path)?;
    let mut copies = (1..).map(|number| path.with_added_extension(format!("kept-{number}")));
    let copy = copies.find(|copy| !copy.exists() || std::fs::read(copy).is_ok_and(|old| old == content));
    let copy = copy.expect("the numbers never end");
    write_atomically(&copy, &content).map(|()| copy)
}

/// Content that waits under a hidden name beside its destination. Dropping it leaves nothing behind.
pub struct StagedFile {
    temporary: NamedTempFile,
    destination: PathBuf,
}

impl StagedFile {
    pub fn write(destination: &Path, bytes: &[u8]) -> io::Result<Self> {
        let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Opened here because tempfile's own files are readable by their owner only.
        let mut temporary =
            tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(folder, |path| File::create_new(path))?;
        // Where files cannot be locked, `clear_staged_files` cannot either, and leaves them.
        _ = temporary.as_file().try_lock();
        temporary.as_file_mut().write_all(bytes)?;
        Ok(Self { temporary, destination: destination.to_owned() })
    }

    /// Gives the content its name. Does not wait for the disk, so this is for files that can be made again.
    pub fn commit(self) -> io::Result<()> {
        let mut temporary = self.temporary.into_temp_path();
        os::replace_file(&temporary, &self.destination)?;
        temporary.disable_cleanup(true);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_is_replaced_whole_with_ordinary_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("save");
        fs::write(&path, "a longer old text").unwrap();
        let ordinary = fs::metadata(&path).unwrap().permissions();
        write_atomically(&path, b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::metadata(&path).unwrap().permissions(), ordinary);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_failed_write_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let taken = folder.path().join("taken");
        fs::create_dir(&taken).unwrap();
        assert!(write_atomically(&taken, b"new").is_err());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
