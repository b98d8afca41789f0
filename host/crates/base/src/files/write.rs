//! Atomic file replacement, so that no reader sees a partial file, and backup copies.

use std::io;
use std::path::{Path, PathBuf};

use super::{fs, os};

/// Replaces the file at `path` with `bytes`. Even after a power cut it holds the old content or the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    os::stage(path, bytes)?()
}

/// The same for several files. All are written before the first is replaced, so a watcher sees them change together,
/// and a full disk changes none. An error comes with its file.
pub fn write_all_atomically(files: &[(PathBuf, Vec<u8>)]) -> Result<(), (&Path, io::Error)> {
    let mut commits = Vec::new();
    for (path, bytes) in files {
        commits.push((path.as_path(), os::stage(path, bytes).map_err(|error| (path.as_path(), error))?));
    }
    commits.into_iter().try_for_each(|(path, commit)| commit().map_err(|error| (path, error)))
}

/// Copies a file to `NAME.kept-1` or the next free number. An existing copy with the same content is reused.
pub fn back_up(path: &Path) -> io::Result<PathBuf> {
    let content = os::retry_while_locked(|| fs::read(path))?;
    let mut copies = (1..).map(|number| path.with_added_extension(format!("kept-{number}")));
    let copy = copies.find(|copy| !fs::exists(copy) || fs::read(copy).is_ok_and(|old| old == content));
    let copy = copy.expect("the numbers never end");
    write_atomically(&copy, &content).map(|()| copy)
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
    fn no_file_of_a_set_is_replaced_until_all_are_written() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = ["first", "missing/second"].map(|name| folder.path().join(name));
        fs::write(&first, "old").unwrap();
        let files = [(first.clone(), b"new".to_vec()), (second.clone(), b"new".to_vec())];
        assert_eq!(write_all_atomically(&files).unwrap_err().0, second);
        assert_eq!((fs::read(&first).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (b"old".to_vec(), 1));
        fs::create_dir(second.parent().unwrap()).unwrap();
        write_all_atomically(&files).unwrap();
        assert_eq!([first, second].map(|file| fs::read(file).unwrap()), [b"new"; 2]);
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
