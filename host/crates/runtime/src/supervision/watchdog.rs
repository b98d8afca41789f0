//! The watchdog thread, which warns of slow calls into plugins and exits the process to interrupt a hung one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kumiki_assets::{SETTINGS_FILE, Settings};
use kumiki_base::activity::{self, CallSite, Label};
use kumiki_base::files::{FileStamp, content_hash};
use kumiki_base::{Code, Context, Result};
use kumiki_native::platform;

use super::crash_handler::report_and_exit;
use crate::interrupt;

/// Ticks are counted instead of wall time, so time that the whole process spends stopped or asleep is not a hang.
const TICK_INTERVAL: Duration = Duration::from_millis(50);
const SLOW_SECONDS: f64 = 2.0;
/// The default limit when headless, where nobody would see that the game has hung.
const HEADLESS_HANG_SECONDS: f64 = 60.0;

/// Ends the crash report of a call that Ctrl-C interrupted. Such a Ctrl-C does not quit the game.
pub const INTERRUPTED: &str = "was interrupted by Ctrl-C";
pub const SUPERSEDED: &str = "had not returned when its new build arrived, and was interrupted";

pub struct Watchdog {
    game: PathBuf,
    is_headless: bool,
    is_supervised: bool,
    hang_seconds: Option<f64>,
    settings_stamp: Option<FileStamp>,
    library_stamp: Option<FileStamp>,
    warned: BTreeSet<&'static CallSite>,
}

impl Watchdog {
    /// Monitors the registered threads for the rest of the process.
    pub fn start(game: &Path, hang_seconds: Option<f64>, is_headless: bool, is_supervised: bool) -> Result<()> {
        let (game, settings_stamp, library_stamp, warned) = (game.to_owned(), None, None, BTreeSet::new());
        let mut watchdog =
            Self { game, is_headless, is_supervised, hang_seconds, settings_stamp, library_stamp, warned };
        let watch = move || {
            loop {
                std::thread::sleep(TICK_INTERVAL);
                if let Some((label, ticks @ 1..)) = activity::longest_call().filter(|_| !platform::is_being_debugged())
                {
                    watchdog.check_call(label, (TICK_INTERVAL * ticks).as_secs_f64());
                }
            }
        };
        let thread = std::thread::Builder::new().name("watchdog".to_owned()).spawn(watch);
        thread.map(drop).context("cannot watch for hangs")
    }

    fn check_call(&mut self, label: Label, seconds: f64) {
        if let Some(limit) = self.limit().filter(|&limit| seconds >= limit) {
            report_and_exit(
                label,
                &[&format!("did not return within {limit} s, which counts as an endless loop (see `hang_seconds`)")],
            );
        }
        if seconds < SLOW_SECONDS {
            return;
        }
        let CallSite { plugin, what, .. } = label.call_site();
        if self.is_supervised && interrupt::is_raised() {
            report_and_exit(label, &[INTERRUPTED]);
        }
        if self.is_supervised && self.has_new_build(plugin) {
            report_and_exit(label, &[SUPERSEDED]);
        }
        if self.warned.insert(label.call_site()) {
            let remedy =
                if self.is_supervised { "; to interrupt it, save a new build of it, or press Ctrl-C here" } else { "" };
            let code = Code::SlowCall.name();
            let message = format!(
                "warning[{code}]: plugin `{plugin}`: {what} has run for {SLOW_SECONDS} s, and the game waits for it{remedy}"
            );
            // Log on another thread, because a paused terminal must not block the watchdog.
            _ = std::thread::Builder::new().spawn(move || tracing::warn!("{message}"));
        }
    }

    /// Reads the settings file directly, because the thread that applies settings is the one that is blocked.
    fn limit(&mut self) -> Option<f64> {
        let stamp = FileStamp::of(&self.game.join(SETTINGS_FILE));
        if std::mem::replace(&mut self.settings_stamp, stamp) != stamp {
            self.hang_seconds = Settings::read(&self.game).map_or(self.hang_seconds, |settings| settings.hang_seconds);
        }
        self.hang_seconds.or(self.is_headless.then_some(HEADLESS_HANG_SECONDS))
    }

    fn has_new_build(&mut self, plugin: &str) -> bool {
        let Some((file, hash)) = activity::file_of(plugin).zip(activity::build_of(plugin)) else { return false };
        let stamp = FileStamp::of(&file);
        std::mem::replace(&mut self.library_stamp, stamp) != stamp
            && std::fs::read(file).is_ok_and(|library| content_hash(&library) as u64 != hash)
    }
}
