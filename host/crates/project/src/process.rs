//! Runs cargo or a compiler as a child process that can be cancelled.

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvTimeoutError, Sender};
use kumiki_native::platform;
use kumiki_native::watch::StopSignal;

use crate::ProjectError;
use crate::error::cannot;
use crate::progress::Progress;

const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// A daemon that the process started, such as a compiler cache, can hold its pipes open for ever.
const PIPE_TIMEOUT_AFTER_EXIT: Duration = Duration::from_secs(2);

pub(crate) struct Output {
    pub(crate) succeeded: bool,
    pub(crate) stdout: String,
    /// Standard error without the progress lines.
    pub(crate) stderr: String,
}

enum Line {
    Stdout(String),
    Stderr(String),
}

/// It is killed if it is dropped before its end.
pub(crate) struct Process {
    child: Child,
    program: PathBuf,
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            platform::kill_group(&mut self.child);
        }
    }
}

impl Process {
    /// In the background it ends only on the stop signal, and not on the terminal's Ctrl-C, which would look like a
    /// failed build.
    pub(crate) fn start(command: &mut Command, in_background: bool) -> io::Result<Self> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        platform::die_with_parent(command);
        if in_background {
            platform::set_new_process_group(command);
        }
        Ok(Self { child: command.spawn()?, program: command.get_program().into() })
    }

    pub(crate) fn finish(mut self, progress: &mut Progress, stop: &StopSignal) -> Result<Output, ProjectError> {
        let (child, program) = (&mut self.child, &self.program);
        let failed = |error| cannot("run", program)(error);
        let (sender, lines) = crossbeam_channel::unbounded();
        forward(child.stdout.take(), Line::Stdout, sender.clone()).map_err(failed)?;
        forward(child.stderr.take(), Line::Stderr, sender).map_err(failed)?;
        let (mut stdout, mut stderr) = (String::new(), String::new());
        let mut last_alive = Instant::now();
        while last_alive.elapsed() < PIPE_TIMEOUT_AFTER_EXIT || !lines.is_empty() {
            if stop.is_raised() {
                return Err(ProjectError::Stopped);
            }
            match lines.recv_timeout(STOP_CHECK_INTERVAL) {
                Ok(Line::Stdout(message)) => stdout.push_str(&message),
                Ok(Line::Stderr(line)) if progress.take_status(&line) => {}
                Ok(Line::Stderr(line)) => stderr.extend([line.trim_end(), "\n"]),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {}
            }
            progress.tick();
            if child.try_wait().map_err(failed)?.is_none() {
                last_alive = Instant::now();
            }
        }
        let status = child.wait().map_err(failed)?;
        if !status.success() && !stderr.contains("error") {
            stderr.push_str(&format!("error: {} ended with {}\n", program.display(), platform::describe_exit(status)));
        }
        Ok(Output { succeeded: status.success(), stdout, stderr })
    }
}

/// Sends a pipe's lines from a thread. A carriage return ends a line too, as in cargo's progress line.
fn forward(pipe: Option<impl Read + Send + 'static>, wrap: fn(String) -> Line, lines: Sender<Line>) -> io::Result<()> {
    let mut pipe = BufReader::new(pipe.ok_or(io::ErrorKind::BrokenPipe)?);
    let read = move || {
        let mut pending = Vec::new();
        while let Ok(chunk @ [_, ..]) = pipe.fill_buf() {
            for piece in chunk.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
                pending.extend_from_slice(piece);
                if matches!(piece, [.., b'\n' | b'\r']) {
                    if lines.send(wrap(String::from_utf8_lossy(&pending).into_owned())).is_err() {
                        return;
                    }
                    pending.clear();
                }
            }
            let length = chunk.len();
            pipe.consume(length);
        }
    };
    thread::Builder::new().name("build output".to_owned()).spawn(read).map(drop)
}
