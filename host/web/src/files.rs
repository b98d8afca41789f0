//! The game's files, which are in memory, and the player's, which are in the browser's storage.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use kumiki_base::files::fs::{FileSystem, Metadata};
use wasm_bindgen::prelude::*;

/// The folder that stands for the browser's storage.
pub const PROFILE: &str = "profile";

#[wasm_bindgen(raw_module = "./storage.js")]
extern "C" {
    /// The size, and the milliseconds from 1970 to the last write.
    fn stat(path: &str) -> Option<Vec<f64>>;
    fn read(path: &str) -> Option<Vec<u8>>;
    /// Returns why it failed.
    fn write(path: &str, bytes: &[u8]) -> Option<String>;
    fn remove(path: &str);
    fn paths() -> Vec<String>;
}

thread_local! {
    /// With each file, a number that changes with its content.
    static GAME: RefCell<BTreeMap<PathBuf, (u64, Vec<u8>)>> = RefCell::default();
    static WRITES: Cell<u64> = Cell::default();
}

/// Adds or replaces one of the game's files, or without `bytes` removes it.
#[wasm_bindgen(js_name = setFile)]
pub fn set_file(path: String, bytes: Option<Vec<u8>>) {
    let version = WRITES.replace(WRITES.get() + 1);
    GAME.with_borrow_mut(|files| match bytes {
        Some(bytes) => files.insert(path.into(), (version, bytes)),
        None => files.remove(Path::new(&path)),
    });
}

pub struct PageFiles;

fn stored(file: &Path) -> Option<&str> {
    file.strip_prefix(PROFILE).ok()?.to_str()
}

impl FileSystem for PageFiles {
    fn metadata(&self, file: &Path) -> io::Result<Metadata> {
        let found = match stored(file) {
            Some(path) => stat(path).map(|it| (it[0] as u64, it[1] as u64)),
            None => GAME.with_borrow(|files| files.get(file).map(|(version, bytes)| (bytes.len() as u64, *version))),
        };
        let (size, time) = found.ok_or(ErrorKind::NotFound)?;
        Ok(Metadata { size, modified: UNIX_EPOCH + Duration::from_millis(time) })
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        let in_game = || GAME.with_borrow(|files| files.get(file).map(|(_, bytes)| bytes.clone()));
        Ok(stored(file).map_or_else(in_game, read).ok_or(ErrorKind::NotFound)?)
    }

    fn write(&self, file: &Path, bytes: &[u8]) -> io::Result<()> {
        write(stored(file).ok_or(ErrorKind::ReadOnlyFilesystem)?, bytes)
            .map_or(Ok(()), |why| Err(io::Error::other(why)))
    }

    fn remove(&self, file: &Path) -> io::Result<()> {
        Ok(stored(file).map(remove).ok_or(ErrorKind::ReadOnlyFilesystem)?)
    }

    fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let is_inside = |file: &PathBuf| file.starts_with(folder);
        match stored(folder) {
            Some(_) => paths().iter().map(|path| Path::new(PROFILE).join(path)).filter(is_inside).collect(),
            None => GAME.with_borrow(|files| {
                files.range(folder.to_owned()..).map(|(file, _)| file.clone()).take_while(is_inside).collect()
            }),
        }
    }
}
