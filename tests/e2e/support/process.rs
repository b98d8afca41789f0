//! Child processes that cannot hang a test or outlive it.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::wine::{WINE, wine};

/// Long enough for a cold build on a busy machine: it is there only to turn a hang into a failure.
pub(super) const PATIENCE: Duration = Duration::from_secs(600);

/// The executable under test.
pub fn kumiki() -> Command {
    let mut command =
        WINE.as_ref().map_or_else(|| Command::new(env!("CARGO_BIN_EXE_kumiki")), |it| wine(&it.executable));
    command.env("NO_COLOR", "1").env_remove("RUST_BACKTRACE").env_remove("RUST_LOG");
    command
}

/// Runs a command to its end, with no input.
#[track_caller]
pub fn run(command: &mut Command) -> Outcome {
    let stdout = Capture::new();
    let mut process = Process::spawn(command.stdin(Stdio::null()).stdout(stdout.sink()));
    let status = process.wait();
    Outcome { status, stdout: stdout.text(), stderr: process.stderr.text() }
}

/// What a finished command left.
#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn success(self) -> Self {
        self.exits_with(0)
    }

    #[track_caller]
    pub fn exits_with(self, code: i32) -> Self {
        assert_eq!(self.status.code(), Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }
}

/// A stream kept in a file, so that all that the child wrote before an answer can be read once the answer is in.
pub(super) struct Capture(NamedTempFile);

impl Capture {
    fn new() -> Self {
        Self(NamedTempFile::new().unwrap())
    }

    fn sink(&self) -> Stdio {
        fs::File::options().append(true).open(&self.0).unwrap().into()
    }

    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.0).unwrap()).into_owned()
    }

    /// The whole lines from byte `offset` on. It moves `offset` past them.
    pub(super) fn lines_from(&self, offset: &mut u64) -> String {
        let (mut file, mut bytes) = (self.0.reopen().unwrap(), Vec::new());
        file.seek(SeekFrom::Start(*offset)).unwrap();
        file.read_to_end(&mut bytes).unwrap();
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        *offset += bytes.len() as u64;
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

pub(super) struct Process {
    pub(super) child: Child,
    pub(super) stderr: Capture,
}

impl Process {
    #[track_caller]
    pub(super) fn spawn(command: &mut Command) -> Self {
        let stderr = Capture::new();
        let child = command.stderr(stderr.sink()).spawn();
        Self { child: child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")), stderr }
    }

    #[track_caller]
    pub(super) fn wait(&mut self) -> ExitStatus {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return status;
            }
            assert!(Instant::now() < deadline, "the process does not end:\n{}", self.stderr.text());
            thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
