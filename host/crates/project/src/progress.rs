//! What a build shows on standard error: a bar on a terminal, and a few plain lines elsewhere.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A quicker build shows only its result.
const BAR_DELAY: Duration = Duration::from_millis(300);
const FIRST_LINE_DELAY: Duration = Duration::from_secs(1);
const LINE_INTERVAL: Duration = Duration::from_secs(10);
const BAR_TEMPLATE: &str = "Building [{bar:30}] {pos}/{len} {elapsed} {wide_msg}";

/// The first words of cargo's status lines.
const STATUS_WORDS: &str =
    "Adding Blocking Building Compiling Dirty Downloaded Downloading Fetch Finished Fresh Locking Removed Updating";

pub(crate) struct Progress {
    started: Instant,
    /// When to show something next, counted from the start.
    next_display: Duration,
    on_terminal: bool,
    bar: Option<ProgressBar>,
    /// The number of finished crates, and the total.
    count: Option<(u64, u64)>,
    activity: String,
}

impl Progress {
    pub(crate) fn new() -> Self {
        let on_terminal = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self {
            started: Instant::now(),
            next_display: if on_terminal { BAR_DELAY } else { FIRST_LINE_DELAY },
            on_terminal,
            bar: None,
            count: None,
            activity: "starting cargo".to_owned(),
        }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub(crate) fn set_activity(&mut self, activity: &str) {
        activity.clone_into(&mut self.activity);
    }

    /// Processes a line of cargo's standard error, and returns whether it only reports progress.
    pub(crate) fn take_status(&mut self, line: &str) -> bool {
        let line = without_escapes(line);
        let status = line.trim();
        // Cargo aligns these words to the right of column 12.
        let is_status = |word: &str| line.starts_with(&format!("{word:>12} "));
        if !STATUS_WORDS.split(' ').any(is_status) {
            return status.is_empty();
        }
        match parse_count(status) {
            Some((count, crates)) => {
                self.count = Some(count);
                self.set_activity(crates);
            }
            None => self.set_activity(status),
        }
        true
    }

    /// Updates the display if that is due.
    pub(crate) fn tick(&mut self) {
        if self.elapsed() < self.next_display {
            return;
        }
        if self.on_terminal {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template(BAR_TEMPLATE).expect("the template is valid");
                ProgressBar::no_length().with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear)
            });
            if let Some((done, total)) = self.count {
                bar.set_length(total);
                bar.set_position(done);
            }
            bar.set_message(self.activity.clone());
        } else {
            self.next_display = self.elapsed() + LINE_INTERVAL;
            let count = self.count.map(|(done, total)| format!(" {done}/{total}")).unwrap_or_default();
            self.print(&format!("Building{count}: {}", self.activity));
        }
    }

    /// Prints permanent text in place of the bar, in color only where that is supported.
    pub(crate) fn print(&mut self, text: &str) {
        self.bar = None;
        let colored = self.on_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let text = if colored { format!("{text}\n") } else { without_escapes(text) + "\n" };
        // A closed standard error is no reason to fail a build.
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

/// Reads `Building [==>  ] 12/45: syn, glam`.
fn parse_count(status: &str) -> Option<((u64, u64), &str)> {
    let (_, rest) = status.strip_prefix("Building")?.split_once("] ")?;
    let (count, crates) = rest.split_once(": ").unwrap_or((rest, ""));
    let (done, total) = count.trim().split_once('/')?;
    Some(((done.parse().ok()?, total.parse().ok()?), crates))
}

/// Removes a terminal's color and erase sequences.
pub(crate) fn without_escapes(text: &str) -> String {
    let mut pieces = text.split("\x1B[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    plain.extend(pieces.filter_map(|piece| Some(piece.split_once(|end: char| end.is_ascii_alphabetic())?.1)));
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargos_progress_is_told_from_its_complaints() {
        let mut progress = Progress::new();
        assert!(progress.take_status("\x1B[K    Building [==>      ] 12/45: syn, glam(build)   \r"));
        assert_eq!((progress.count, progress.activity.as_str()), (Some((12, 45)), "syn, glam(build)"));
        assert!(progress.take_status("    Blocking waiting for file lock on build directory\n"));
        assert!(!progress.take_status("error: no matching package named `glom` found\n"));
        assert!(!progress.take_status("  Building the bindings failed\n"));
    }
}
