//! Log output: to standard error, and for a packed game also to a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::panic;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const FILE_NAME: &str = "game.log";
const PREVIOUS_FILE_NAME: &str = "previous.log";
/// A plugin that logs in every frame must not fill a player's disk.
const FILE_LIMIT_BYTES: usize = 4 << 20;

static FILE: OnceLock<File> = OnceLock::new();

pub fn start() {
    let lines = tracing_subscriber::fmt::layer().with_writer(|| LogWriter).without_time();
    tracing_subscriber::registry().with(lines.with_level(false).with_target(false)).with(filter()).init();
}

/// What `RUST_LOG` asks for. One that was set for another program does not silence the engine.
fn filter() -> Targets {
    let wanted = std::env::var("RUST_LOG").ok().filter(|it| !it.trim().is_empty());
    let targets: Targets = wanted.and_then(|it| it.trim().parse().ok()).unwrap_or_default();
    let is_named = targets.default_level().is_some() || targets.iter().any(|(target, _)| target == "kumiki");
    if is_named { targets } else { targets.with_target("kumiki", Level::INFO) }
}

/// From now on, messages and the engine's own panics also go to a file in `folder`. The last run's file is kept.
pub fn start_file(folder: &Path, heading: &str) -> io::Result<()> {
    let path = folder.join(FILE_NAME);
    fs::create_dir_all(folder)?;
    // On a first run there is no file to rename.
    _ = fs::rename(&path, folder.join(PREVIOUS_FILE_NAME));
    let mut opened = File::create(path)?;
    writeln!(opened, "{heading}")?;
    let file = FILE.get_or_init(|| opened);
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        _ = writeln!(&*file, "the engine {info}");
        print(info);
    }));
    Ok(())
}

/// The log file, for crash reports, which bypass the size limit. Neither allocates nor locks.
pub fn file() -> Option<&'static File> {
    FILE.get()
}

/// Receives one complete message per write.
struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, message: &[u8]) -> io::Result<usize> {
        static WRITTEN: AtomicUsize = AtomicUsize::new(0);
        // Either output may be closed or full, which must not keep the message from the other.
        if let Some(mut file) = file() {
            let before = WRITTEN.fetch_add(message.len(), Ordering::Relaxed);
            if before <= FILE_LIMIT_BYTES {
                let fits = before + message.len() <= FILE_LIMIT_BYTES;
                _ = file.write_all(if fits { message } else { b"the log is full; only a crash will be added\n" });
            }
        }
        _ = io::stderr().write_all(message);
        Ok(message.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
