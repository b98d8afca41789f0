//! One load of one asset, which remembers the files that it read.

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

/// What a kind of file holds once it is decoded.
pub trait AssetData: Send + Sync + Sized + 'static {
    /// Runs on any thread. An error gives the cause and the fix; the library puts the asset's path before it.
    fn load(asset: Asset, cx: &mut LoadContext<'_>) -> Result<Self>;
}

/// A loader's only way to files. Saving any that it asked for, found or not, loads the asset again.
pub struct LoadContext<'a> {
    folders: &'a AssetFolders,
    files: Vec<(PathBuf, FileVersion)>,
    warnings: Vec<Diagnostic>,
}

impl LoadContext<'_> {
    /// The bytes at a path under `assets/`. An error does not name the path.
    pub fn read_bytes(&mut self, path: &str, limit_bytes: u64) -> Result<Vec<u8>> {
        // The stamps come first, so that a change during the reading is never missed.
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

    /// The text at a path under `assets/`, in any encoding that editors save.
    pub fn read_text(&mut self, path: &str, limit_bytes: u64) -> Result<String> {
        let bytes = self.read_bytes(path, limit_bytes)?;
        decode_text(self.display_path(path).as_ref(), &bytes)
    }

    /// The path that `relative` means inside the file at `path`.
    pub fn resolve_relative(path: &str, relative: &str) -> Result<String> {
        match relative.starts_with(['/', '\\']) {
            true => resolve_dots(relative),
            false => resolve_dots(&format!("{path}/../{relative}")),
        }
    }

    /// The file as messages name it.
    pub fn display_path(&self, path: &str) -> String {
        self.folders.display_path(path)
    }

    /// Reports a flaw that does not keep the asset from being used.
    pub fn warn(&mut self, cause: Diagnostic) {
        self.warnings.push(cause);
    }
}

pub(super) type AnyAsset = Arc<dyn Any + Send + Sync>;

/// The messages name the asset.
pub(super) struct LoadResult {
    pub content: Result<AnyAsset>,
    /// If a mod's file fails, the one that it hides. That stands in while there is no last good version.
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

/// Whether one of the files changes soon after a load has failed on it. An editor empties a file or moves it away
/// before it writes it, and a load that comes between the two has met no mistake. Old files cost no wait.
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
        loaded.unwrap_or_else(|_| Err(diagnostic!("it is damaged, and its decoder gave up").help("export it again")));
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

    /// The save that it comes upon ends as it fails.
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
    fn a_first_load_in_the_middle_of_a_save_is_made_again() {
        let game = tempfile::tempdir().unwrap();
        std::fs::create_dir(game.path().join("assets")).unwrap();
        std::fs::write(game.path().join("assets/a.txt"), "").unwrap();
        let result = load::<Interrupted>(Asset::new("a.txt"), &AssetFolders::new(game.path()));
        assert_eq!(result.content.unwrap().downcast_ref::<Interrupted>().unwrap().0, b"whole");
    }
}
