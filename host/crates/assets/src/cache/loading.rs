//! Loads one asset, and records which files it read.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use kumiki::Asset;
use kumiki_base::files::{FileStamp, content_hash, decode_text, read_bytes};
use kumiki_base::{Diagnostic, Result, diagnostic, silence_panics};

use super::watching::FileVersion;
use crate::folders::{AssetFolders, resolve_dots};

const RETRIES: usize = 20;
const SAVE_GRACE: Duration = Duration::from_millis(100);
const EMPTY_SAVE_GRACE: Duration = Duration::from_secs(1);

/// The decoded contents of one kind of asset file.
pub trait AssetData: Send + Sync + Sized + 'static {
    /// May run on any thread. An error gives the cause and the fix; the cache prefixes it with the asset's path.
    fn load(asset: Asset, cx: &mut LoadContext<'_>) -> Result<Self>;
}

/// A loader's only access to files. Saving any file that it requested, even a missing one, reloads the asset.
pub struct LoadContext<'a> {
    folders: &'a AssetFolders,
    files: Vec<(PathBuf, FileVersion)>,
    warnings: Vec<Diagnostic>,
}

impl LoadContext<'_> {
    /// Reads the file at a path under `assets/`. The error does not include the path.
    pub fn read_bytes(&mut self, path: &str, limit_bytes: u64) -> Result<Vec<u8>> {
        // Take the stamps first, so that a change during the read is never missed.
        let candidates = self.folders.candidates(path)?.into_iter().map(|file| (FileStamp::of(&file), file));
        let mut candidates: Vec<_> = candidates.collect();
        candidates.truncate(candidates.iter().position(|(stamp, _)| stamp.is_some()).map_or(usize::MAX, |at| at + 1));
        let read = |file: PathBuf| read_bytes(&file, limit_bytes).map_err(Diagnostic::from);
        let bytes = self.folders.locate(path).and_then(read);
        let hash = bytes.as_deref().ok().map(content_hash);
        self.files
            .extend(candidates.into_iter().map(|(stamp, file)| (file, FileVersion { stamp, hash: stamp.and(hash) })));
        bytes
    }

    /// Reads the text file at a path under `assets/`, in any encoding that text editors save.
    pub fn read_text(&mut self, path: &str, limit_bytes: u64) -> Result<String> {
        let bytes = self.read_bytes(path, limit_bytes)?;
        decode_text(self.display_path(path).as_ref(), &bytes)
    }

    /// Resolves `relative`, a path that is written in the file at `path`.
    pub fn resolve_relative(path: &str, relative: &str) -> Result<String> {
        match relative.starts_with(['/', '\\']) {
            true => resolve_dots(relative),
            false => resolve_dots(&format!("{path}/../{relative}")),
        }
    }

    /// The path to show in messages.
    pub fn display_path(&self, path: &str) -> String {
        self.folders.display_path(path)
    }

    /// Reports a problem that does not prevent the asset from being used.
    pub fn warn(&mut self, cause: Diagnostic) {
        self.warnings.push(cause);
    }
}

pub(super) type AnyAsset = Arc<dyn Any + Send + Sync>;

/// Its error and warnings include the asset's path.
pub(super) struct LoadResult {
    pub content: Result<AnyAsset>,
    /// If a mod's file fails to load, the asset that it overrides. Used while there is no last good version.
    pub fallback: Option<AnyAsset>,
    pub warnings: Vec<Diagnostic>,
    pub files: Vec<(PathBuf, FileVersion)>,
}

pub(super) type LoadFn = fn(Asset, &AssetFolders) -> LoadResult;

pub(super) fn load<T: AssetData>(asset: Asset, folders: &AssetFolders) -> LoadResult {
    let mut result = load_topmost::<T>(asset, folders);
    for _ in 0..RETRIES {
        if result.content.is_ok() || !was_being_saved(&result.files) {
            break;
        }
        result = load_topmost::<T>(asset, folders);
    }
    if result.content.is_err()
        && let Some(mut fallback) = folders.without_override(asset.path()).map(|beneath| load::<T>(asset, &beneath))
    {
        result.fallback = fallback.content.ok().or(fallback.fallback);
        result.files.append(&mut fallback.files);
    }
    result
}

/// Whether one of the files changes shortly after a failed load. Editors truncate or move a file before they write it,
/// so a failure in between is not a real error. Only waits for files that changed recently.
fn was_being_saved(files: &[(PathBuf, FileVersion)]) -> bool {
    let start = Instant::now();
    loop {
        let may_change = |(file, version): &(PathBuf, FileVersion)| {
            let grace = if version.stamp.is_some_and(|stamp| stamp.is_empty()) { EMPTY_SAVE_GRACE } else { SAVE_GRACE };
            let stamp = version.stamp.or_else(|| FileStamp::of(file.parent()?));
            start.elapsed() < grace && stamp.is_some_and(|stamp| stamp.changed_after(SystemTime::now() - grace))
        };
        let is_waiting = files.iter().any(may_change);
        if files.iter().any(|(file, version)| FileStamp::of(file) != version.stamp) {
            return true;
        }
        if !is_waiting {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn load_topmost<T: AssetData>(asset: Asset, folders: &AssetFolders) -> LoadResult {
    let mut cx = LoadContext { folders, files: Vec::new(), warnings: Vec::new() };
    let loaded = silence_panics(|| panic::catch_unwind(AssertUnwindSafe(|| T::load(asset, &mut cx))));
    let loaded =
        loaded.unwrap_or_else(|_| Err(diagnostic!("it is damaged, and its decoder failed").help("export it again")));
    let named = |cause: Diagnostic| cause.in_file(folders.display_path(asset.path()));
    LoadResult {
        content: loaded.map(|content| Arc::new(content) as AnyAsset).map_err(named),
        fallback: None,
        warnings: cx.warnings.into_iter().map(named).collect(),
        files: cx.files,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Simulates a save in progress: each failed load writes more of the file.
    struct Interrupted(Vec<u8>);

    impl AssetData for Interrupted {
        fn load(asset: Asset, cx: &mut LoadContext<'_>) -> Result<Self> {
            let bytes = cx.read_bytes(asset.path(), 100)?;
            if bytes.len() < 5 {
                std::fs::write(cx.folders.locate(asset.path())?, &"whole"[..bytes.len() + 1]).unwrap();
                return Err(diagnostic!("it is cut short"));
            }
            Ok(Self(bytes))
        }
    }

    #[test]
    fn a_first_load_in_the_middle_of_a_save_is_retried() {
        let game = tempfile::tempdir().unwrap();
        std::fs::create_dir(game.path().join("assets")).unwrap();
        std::fs::write(game.path().join("assets/a.txt"), "").unwrap();
        let result = load::<Interrupted>(Asset::new("a.txt"), &AssetFolders::new(game.path()));
        assert_eq!(result.content.unwrap().downcast_ref::<Interrupted>().unwrap().0, b"whole");
    }
}
