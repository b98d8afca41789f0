//! The process that `kumiki dev` starts. It runs no plugin code, so it outlives every crash.

use std::ffi::OsString;
use std::io::{self, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crossbeam_channel::{Receiver, never, select};
use kumiki::value::{from_bytes, to_bytes};
use kumiki_base::{Code, Context, Diagnostic, Result, diagnostic};
use kumiki_native::platform;
use kumiki_sim::CrashRecord;

use super::watchdog::{INTERRUPTED, SUPERSEDED};
use super::wire::{self, ANSWER, CHECKPOINT, CLOSING, CRASH, CheckpointMessage, END_OF_SCRIPT, PART};
use crate::PlayOptions;
use crate::interrupt;
use crate::script::{self, Progress, gets_answer};

/// How often to check whether Ctrl-C was pressed.
const INTERRUPT_POLL_INTERVAL: Duration = Duration::from_millis(50);

struct Supervisor {
    lines: Receiver<String>,
    /// The latest encoded checkpoint from the supervised game.
    checkpoint: Vec<u8>,
    progress: Progress,
}

/// The state of one child process, as reported by its messages.
#[derive(Default)]
struct ChildState {
    is_ready: bool,
    is_answer_pending: bool,
    is_closing: bool,
    /// What has arrived of the next one.
    checkpoint: Vec<u8>,
    crash_report: Option<String>,
}

/// Runs the game in a child process that is restarted after a crash. Returns whether every script line succeeded.
pub fn supervise(options: &PlayOptions, profile: &Path) -> Result<bool> {
    let lines = options.script.as_deref().map(script::read_lines).transpose()?.unwrap_or_else(never);
    let progress = Progress::new(options.script.as_deref());
    let mut supervisor = Supervisor { lines, checkpoint: to_bytes(&CheckpointMessage::default()), progress };
    interrupt::listen();
    loop {
        let mut supervised = start_supervised(profile).context("cannot start the game's process")?;
        let state = supervisor.serve(&mut supervised).inspect_err(|_| platform::kill_group(&mut supervised));
        let state = state.context("cannot answer the script")?;
        let status = supervised.wait().context("lost the game's process")?;
        let Some(crash_report) = &state.crash_report else {
            return match status.code() {
                Some(code @ (0 | 1)) if !state.is_answer_pending => Ok(code == 0 && supervisor.progress.all_succeeded),
                _ if interrupt::is_raised() => Ok(false),
                _ => Err(diagnostic!(
                    "the game ended with {}, and no plugin was identified as the cause",
                    platform::describe_exit(status)
                )),
            };
        };
        if !supervisor.recover(crash_report, &state, options.replay.is_some())? {
            return Ok(false);
        }
    }
}

/// The supervised game gets this process's own arguments, so that the two cannot drift apart.
fn start_supervised(profile: &Path) -> io::Result<Child> {
    let mut arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    arguments.splice(1..1, ["--supervised".into(), std::path::absolute(profile)?.into()]);
    let mut command = Command::new(platform::own_executable()?);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
    platform::inherit_argv0(&mut command);
    platform::ask_to_die_with_parent(&mut command);
    command.spawn()
}

impl Supervisor {
    /// Sends the supervised game one script line at a time until it exits. Closing its input asks it to exit.
    fn serve(&mut self, supervised: &mut Child) -> io::Result<ChildState> {
        let (mut input, mut output) =
            (supervised.stdin.take(), BufReader::new(supervised.stdout.take().expect("it is piped")));
        let (sender, messages) = crossbeam_channel::bounded(4);
        std::thread::spawn(
            move || while wire::receive(&mut output).is_ok_and(|message| sender.send(message).is_ok()) {},
        );
        // A write fails only if the supervised game has died, which the end of its output then shows.
        input.take_if(|input| wire::send(input, CHECKPOINT, &self.checkpoint).is_err());
        let (mut state, no_lines) = (ChildState::default(), never());
        loop {
            input.take_if(|_| interrupt::is_raised());
            let wants_line = state.is_ready && !state.is_answer_pending && input.is_some();
            select! {
                recv(messages) -> message => match message {
                    Ok((kind, content)) => self.handle_message(kind, content, &mut state)?,
                    Err(_) => return Ok(state),
                },
                recv(if wants_line { &self.lines } else { &no_lines }) -> line => match line.inspect(|_| self.progress.line += 1) {
                    Ok(line) if gets_answer(&line) => {
                        state.is_answer_pending = true;
                        input.take_if(|input| writeln!(input, "{}", line.trim()).is_err());
                    }
                    Ok(_) => {}
                    Err(_) => _ = input.take().map(|mut input| writeln!(input, "{END_OF_SCRIPT}")),
                },
                default(INTERRUPT_POLL_INTERVAL) => {}
            }
        }
    }

    fn handle_message(&mut self, kind: u8, content: Vec<u8>, state: &mut ChildState) -> io::Result<()> {
        match kind {
            PART => state.checkpoint.extend(content),
            CHECKPOINT => {
                state.checkpoint.extend(content);
                (self.checkpoint, state.is_ready) = (std::mem::take(&mut state.checkpoint), true);
            }
            ANSWER => {
                state.is_answer_pending = false;
                return self.answer(&String::from_utf8_lossy(&content));
            }
            CLOSING => state.is_closing = true,
            CRASH => state.crash_report = Some(String::from_utf8_lossy(&content).into_owned()),
            _ => {}
        }
        Ok(())
    }

    /// Reports the crash, adds it to the checkpoint, and returns whether to restart the game.
    fn recover(&mut self, crash_report: &str, state: &ChildState, is_replay: bool) -> Result<bool> {
        let (plugin, rest) = crash_report.split_once('\n').unwrap_or((crash_report, ""));
        let (build_hash, rest) = rest.split_once('\n').unwrap_or(("", rest));
        if rest.ends_with(INTERRUPTED) {
            interrupt::clear();
        }
        let restarts = !is_replay && !state.is_closing && !interrupt::is_raised();
        let suffix = if restarts && !rest.ends_with(SUPERSEDED) {
            "; the plugin is suspended until its library changes"
        } else {
            ""
        };
        let message = format!("plugin `{plugin}`: {}{suffix}", rest.replace('\n', " "));
        tracing::error!("error[{}]: {message}", Code::PluginCrashed.name());
        if state.is_answer_pending {
            self.answer(&script::answer(Err(Diagnostic::new(&message)))).context("cannot answer the script")?;
        }
        let mut checkpoint: CheckpointMessage =
            from_bytes(&self.checkpoint).context("the last checkpoint is damaged")?;
        if !CrashRecord::blame(&mut checkpoint.crash_records, plugin, build_hash.parse().ok()) {
            return Err(diagnostic!("plugin `{plugin}` crashes although it is not loaded")
                .help("take its library out of the folder"));
        }
        checkpoint.problems.push((Code::PluginCrashed.name().to_owned(), message, 1, false));
        self.checkpoint = to_bytes(&checkpoint);
        Ok(restarts)
    }

    fn answer(&mut self, answer: &str) -> io::Result<()> {
        writeln!(io::stdout(), "{}", self.progress.note(answer.to_owned()))
    }
}
