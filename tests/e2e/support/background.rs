//! Processes that run by themselves while a test watches them.

use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::process::{PATIENCE, Process};

/// The process is killed when this is dropped.
pub struct Background(Process);

impl Background {
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        Self(Process::spawn(command.stdin(Stdio::null())))
    }

    pub fn process_id(&self) -> u32 {
        self.0.child.id()
    }

    pub fn stderr(&self) -> String {
        self.0.stderr.text()
    }

    /// Polls until `is_done`. Fails if the process ends first.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut is_done: impl FnMut(&Self) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let ending = self.0.child.try_wait().unwrap();
            if is_done(self) {
                return;
            }
            assert!(ending.is_none(), "ended with {ending:?} before {what}:\n{}", self.stderr());
            assert!(Instant::now() < deadline, "waited in vain for {what}:\n{}", self.stderr());
            thread::sleep(Duration::from_millis(20));
        }
    }

    #[track_caller]
    pub fn wait_for_log(&mut self, text: &str) {
        self.wait_until(text, |process| process.stderr().contains(text));
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        self.0.wait()
    }
}
