//! Loads one asset, and records which files it read.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kumiki_base::files::FileStamp;
use kumiki_base::{Diagnostic, Instant, Result, catch_silently, diagnostic};

use super::context::{LoadContext, Reads, Sources};
use super::watching::FileVersion;
use crate::AnyAsset;

const RETRIES: usize = 20;
const SAVE_GRACE: Duration = Duration::from_millis(100);
const EMPTY_SAVE_GRACE: Duration = Duration::from_secs(1);

/// The decoded contents of one kind of asset file.
pub trait AssetData: Send + Sync + Sized + 'static {
    /// For messages, such as "an image".
    const NOUN: &str;
    /// If false, it is always loaded from the file itself, whichever importer has the file's ending.
    const IS_IMPORTED: bool = true;

    /// Decodes a file. It may run on any thread. An error gives the cause and the fix; the cache adds the path.
    fn load(path: &str, cx: &mut LoadContext) -> Result<Self>;

    /// Returns `None` if an importer's result cannot be used as this type.
    fn from_imported(content: AnyAsset) -> Option<Arc<Self>> {
        content.downcast().ok()
    }
}

/// One version of an asset.
#[derive(Clone)]
pub(super) struct Content {
    pub data: AnyAsset,
    pub version: u64,
}

/// Its error and warnings include the asset's path.
pub(super) struct LoadResult {
    pub content: Result<Content>,
    /// If a mod's file fails to load, the asset that it overrides. Used while there is no last good version.
    pub fallback: Option<Content>,
    pub reads: Reads,
}

pub(super) type LoadFn = fn(&str, &Arc<Sources>) -> LoadResult;

pub(super) fn load<T: AssetData>(path: &str, sources: &Arc<Sources>) -> LoadResult {
    let mut result = load_topmost::<T>(path, sources);
    for _ in 0..RETRIES {
        if result.content.is_ok() || !was_being_saved(&result.reads.files) {
            break;
        }
        result = load_topmost::<T>(path, sources);
    }
    if result.content.is_err()
        && let Some(beneath) = sources.folders.without_override(sources.file_of(path))
    {
        let mut fallback = load::<T>(path, &Sources::new(beneath, sources.importers.clone()));
        result.fallback = fallback.content.ok().or(fallback.fallback);
        result.reads.files.append(&mut fallback.reads.files);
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
            start.elapsed() < grace && stamp.is_some_and(|stamp| stamp.changed_within(grace))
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

fn load_topmost<T: AssetData>(path: &str, sources: &Arc<Sources>) -> LoadResult {
    let mut cx = LoadContext::new(sources);
    let loaded = catch_silently(|| cx.import::<T>(path));
    let loaded =
        loaded.unwrap_or_else(|_| Err(diagnostic!("it is damaged, and its decoder failed").help("export it again")));
    let named = |cause: Diagnostic| cause.in_file(sources.display_path(path));
    let mut reads = std::mem::take(&mut *cx.reads());
    reads.warnings = reads.warnings.into_iter().map(named).collect();
    reads.notes = reads.notes.into_iter().map(named).collect();
    let content = loaded.map(|(data, version)| Content { data, version: version.unwrap_or(reads.hash) });
    LoadResult { content: content.map_err(named), fallback: None, reads }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Simulates a save in progress: each failed load writes more of the file.
    struct Interrupted(Vec<u8>);

    impl AssetData for Interrupted {
        const NOUN: &str = "a test";

        fn load(path: &str, cx: &mut LoadContext) -> Result<Self> {
            let bytes = cx.read_bytes(path, 100)?;
            if bytes.len() < 5 {
                std::fs::write(cx.display_path(path), &"whole"[..bytes.len() + 1]).unwrap();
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
        let result =
            load::<Interrupted>("a.txt", &Sources::new(crate::AssetFolders::new(game.path()), Default::default()));
        assert_eq!(result.content.unwrap().data.downcast_ref::<Interrupted>().unwrap().0, b"whole");
    }
}
