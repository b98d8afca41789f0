//! Validates a library by loading it in a short-lived process, where a crash or a hang does no harm.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use kumiki_base::{Code, Diagnostic, diagnostic};

use super::{Candidate, RefusalCause};
use crate::platform;
use crate::watch::StopSignal;

/// The hidden subcommand that loads the library at the path after it and prints a verdict.
pub const VALIDATE_SUBCOMMAND: &str = "vet-library";
/// The last line of standard output for a good library, with exit status 0.
pub const VALIDATE_OK: &str = "kumiki-vet: ok";
/// The prefix of the last line of standard output for a refused library, with exit status 1. Cause and fix follow.
pub const VALIDATE_REFUSED: &str = "kumiki-vet: refused: ";

/// A library that takes longer than this to load is tried once more, for twice as long, and then counts as hung.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const KEPT_OUTPUT_BYTES: usize = 64 * 1024;
const SHOWN_ERROR_LINES: usize = 12;
const SHOWN_LINE_CHARACTERS: usize = 300;

pub(super) struct Validator {
    pub(super) executable: PathBuf,
    pub(super) time_limit: Duration,
}

impl Validator {
    pub(super) fn new(executable: PathBuf) -> Self {
        Self { executable, time_limit: TIME_LIMIT }
    }

    /// Loads the private copy. In messages, its path is replaced with that of the user's file.
    pub(super) fn validate(&self, candidate: &Candidate, stop: &StopSignal) -> Result<(), RefusalCause> {
        let (copy, original) = (candidate.copy.path(), &candidate.path);
        let finished = self.run_patiently(copy, stop).map_err(|error| {
            RefusalCause::new(
                Code::LibraryUnreadable,
                diagnostic!("cannot run {} to validate the library: {error}", self.executable.display())
                    .help("start the game again"),
            )
        })?;
        let readable = |bytes: &[u8]| {
            String::from_utf8_lossy(bytes).replace(&*copy.to_string_lossy(), &original.to_string_lossy())
        };
        let (output, stderr_tail) = (readable(&finished.output), stderr_tail(&readable(&finished.errors)));
        let Some(status) = finished.status else {
            return Err(RefusalCause::new(
                Code::LibraryHung,
                diagnostic!("the library hangs while loading (timed out after {:?})", 2 * self.time_limit)
                    .help(format!("look for an endless loop or a wait in its constructors and defaults{stderr_tail}")),
            ));
        };
        // The library may print too, before the verdict and at exit.
        match (status.code(), output.rsplit_once(VALIDATE_REFUSED)) {
            (Some(0), _) if output.lines().any(|line| line.ends_with(VALIDATE_OK)) => Ok(()),
            (Some(1), Some((_, cause_and_fix))) => {
                Err(RefusalCause::new(Code::LibraryRejected, Diagnostic::new(cause_and_fix.trim())))
            }
            _ => Err(RefusalCause::new(
                Code::LibraryCrashed,
                diagnostic!("the library crashed while loading, with {}", platform::describe_exit(status))
                    .help(format!("fix its constructors and defaults, or build it again{stderr_tail}")),
            )),
        }
    }

    /// A virus scanner can hold up the first load of a new file.
    fn run_patiently(&self, copy: &Path, stop: &StopSignal) -> io::Result<ProcessOutput> {
        match self.run(copy, self.time_limit, stop)? {
            ProcessOutput { status: None, .. } if !stop.is_raised() => self.run(copy, 2 * self.time_limit, stop),
            finished => Ok(finished),
        }
    }

    fn run(&self, copy: &Path, time_limit: Duration, stop: &StopSignal) -> io::Result<ProcessOutput> {
        let (output, output_writer) = io::pipe()?;
        let (errors, errors_writer) = io::pipe()?;
        let (output, errors) = (keep_tail(output)?, keep_tail(errors)?);
        let mut command = Command::new(&self.executable);
        command.arg(VALIDATE_SUBCOMMAND).arg(copy).stdin(Stdio::null()).stdout(output_writer).stderr(errors_writer);
        platform::ask_to_die_with_parent(&mut command);
        platform::set_new_process_group(&mut command);
        let mut child = command.spawn()?;
        // The command holds this process's write ends of the pipes open.
        drop(command);
        let status = Self::wait(&mut child, time_limit, stop);
        // Even after a normal exit, because any process that the library started would hold the pipes open.
        platform::kill_group(&mut child);
        let collect = |tail: Receiver<Vec<u8>>| tail.recv_timeout(Duration::from_secs(2)).unwrap_or_default();
        Ok(ProcessOutput { status: status?, output: collect(output), errors: collect(errors) })
    }

    fn wait(child: &mut Child, time_limit: Duration, stop: &StopSignal) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            let status = child.try_wait()?;
            if status.is_some() || stop.is_raised() || started.elapsed() > time_limit {
                return Ok(status);
            }
            thread::sleep(Duration::from_micros(500));
        }
    }
}

struct ProcessOutput {
    /// `None` if the process had to be killed.
    status: Option<ExitStatus>,
    output: Vec<u8>,
    errors: Vec<u8>,
}

/// Drains a pipe on a thread, so that its writer never blocks, and sends the tail of the output when it closes.
fn keep_tail(mut pipe: io::PipeReader) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = crossbeam_channel::bounded(1);
    thread::Builder::new().name("validator output".to_owned()).spawn(move || {
        let mut tail = Vec::new();
        while matches!(pipe.by_ref().take(KEPT_OUTPUT_BYTES as u64).read_to_end(&mut tail), Ok(1..)) {
            tail.drain(..tail.len().saturating_sub(KEPT_OUTPUT_BYTES));
        }
        let _ = sender.send(tail);
    })?;
    Ok(receiver)
}

fn stderr_tail(errors: &str) -> String {
    let lines: Vec<&str> = errors.lines().filter(|line| !line.trim().is_empty()).collect();
    let mut text = String::from(if lines.is_empty() { "" } else { ". Its last output:" });
    for line in &lines[lines.len().saturating_sub(SHOWN_ERROR_LINES)..] {
        text.push_str("\n    ");
        text.extend(line.chars().take(SHOWN_LINE_CHARACTERS));
    }
    text
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn one_slow_load_does_not_refuse_a_library() {
        let folder = tempfile::tempdir().unwrap();
        let executable = folder.path().join("validator");
        let script = format!("#!/bin/sh\nmkdir \"$0.ran\" 2>/dev/null && sleep 600\necho '{VALIDATE_OK}'");
        std::fs::write(&executable, script).unwrap();
        std::fs::set_permissions(&executable, PermissionsExt::from_mode(0o700)).unwrap();
        let validator = Validator { executable, time_limit: Duration::from_secs(2) };
        let finished = validator.run_patiently(Path::new("libgame.so"), &StopSignal::default()).unwrap();
        assert!(finished.status.is_some_and(|status| status.success()));
    }
}
