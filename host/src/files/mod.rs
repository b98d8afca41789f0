//! Reading, writing and watching files that people and other programs change at any moment.

mod read;
mod sealed;
mod text;
mod watch;
mod write;

pub use read::{FileStamp, ReadError, content_hash, read_bytes};
pub use sealed::{Seal, SealError};
pub use text::{decode_text, read_text};
pub use watch::{FolderWatch, Follower, Look, Nudge, StopSignal, Survey};
pub use write::{StagedFile, clear_staged_files, keep_copy, write_atomically};

/// Waits for a background thread's report.
#[cfg(test)]
pub(crate) fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    use std::time::{Duration, Instant};

    let started = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}
