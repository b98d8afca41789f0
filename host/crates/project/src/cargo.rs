//! Runs cargo as a child process that can be cancelled.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use crossbeam_channel::{RecvTimeoutError, Sender};
use directories::BaseDirs;
use kumiki_base::files::content_hash;
use kumiki_native::platform;
use kumiki_native::watch::StopSignal;

use crate::error::cannot;
use crate::progress::Progress;
use crate::{MANIFEST, ProjectError};

const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// A daemon that cargo started, such as a compiler cache, can hold its pipes open for ever.
const PIPE_TIMEOUT_AFTER_EXIT: Duration = Duration::from_secs(2);

/// How cargo is run for one game.
pub(crate) struct Cargo {
    pub(crate) program: PathBuf,
    pub(crate) game: PathBuf,
    pub(crate) target_dir: Option<PathBuf>,
    /// Cargo then ends only on the stop signal, and not on the terminal's Ctrl-C, which would look like a failed build.
    pub(crate) in_background: bool,
    /// The cargo profile to build with.
    pub(crate) profile: &'static str,
    /// Values for `--config`.
    pub(crate) config: Vec<String>,
}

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

impl Cargo {
    pub(crate) fn for_game(game: &Path) -> Self {
        Self {
            program: "cargo".into(),
            game: path::absolute(game).unwrap_or_else(|_| game.to_owned()),
            // The path is relative to the user's working folder, but cargo runs in the game's folder.
            target_dir: env::var_os("CARGO_TARGET_DIR").and_then(|dir| path::absolute(dir).ok()),
            in_background: false,
            profile: "dev",
            config: Vec::new(),
        }
    }

    /// From here on, builds in the folder that all of the user's games share, so that dependencies are compiled once.
    pub(crate) fn share_target_dir(&mut self) -> Option<PathBuf> {
        self.target_dir = Some(BaseDirs::new()?.cache_dir().join("kumiki").join("target"));
        // Cargo tells crates of one name in two workspaces apart only by their profiles. This upper limit makes no other
        // difference, so with one of its own each game keeps the incremental state of its crates.
        let limit = 256 + content_hash(self.game.as_os_str().as_encoded_bytes()) as u32 / 4;
        self.config = vec![
            format!("profile.dev.codegen-units={limit}"),
            r#"profile.dev.package."*".codegen-units=16"#.to_owned(),
        ];
        self.target_dir.clone()
    }

    pub(crate) fn run(
        &self,
        arguments: &[&str],
        progress: &mut Progress,
        stop: &StopSignal,
    ) -> Result<Output, ProjectError> {
        let mut child = self.command(arguments).spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => ProjectError::CargoMissing,
            _ => cannot("run", &self.program)(error),
        })?;
        let output = self.collect(&mut child, progress, stop);
        if output.is_err() {
            platform::kill_group(&mut child);
        }
        output
    }

    /// The error for a run that failed as a whole.
    pub(crate) fn failure(&self, message: &str) -> ProjectError {
        ProjectError::Cargo { manifest: self.game.join(MANIFEST), message: message.trim_end().to_owned() }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        // The working folder decides which toolchain and which cargo configuration apply.
        command.args(arguments).arg("--color=never").current_dir(&self.game);
        command.args(self.config.iter().flat_map(|value| ["--config", value]));
        // Only cargo's own progress line tells how much is left to do.
        command.env("CARGO_TERM_PROGRESS_WHEN", "always").env("CARGO_TERM_PROGRESS_WIDTH", "120");
        if let Some(target_dir) = &self.target_dir {
            command.env("CARGO_TARGET_DIR", target_dir);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        platform::die_with_parent(&mut command);
        if self.in_background {
            platform::set_new_process_group(&mut command);
        }
        command
    }

    fn collect(&self, child: &mut Child, progress: &mut Progress, stop: &StopSignal) -> Result<Output, ProjectError> {
        let failed = |error| cannot("run", &self.program)(error);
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
            stderr.push_str(&format!("error: cargo ended with {}\n", platform::describe_exit(status)));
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
    thread::Builder::new().name("cargo output".to_owned()).spawn(read).map(drop)
}
