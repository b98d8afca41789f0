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
use kumiki_sim::Standing;

use super::watchdog::{INTERRUPTED, SUPERSEDED};
use super::wire::{self, ANSWER, CHECKPOINT, CLOSING, CRASH, Checkpoint};
use crate::interrupt;
use crate::launch::PlayOptions;
use crate::script::{self, gets_answer};

/// How often to look whether Ctrl-C was pressed.
const PATIENCE: Duration = Duration::from_millis(50);

struct Supervisor {
    lines: Receiver<String>,
    /// The latest, as the supervised game sent it.
    checkpoint: Vec<u8>,
    all_succeeded: bool,
}

/// What is known of one supervised game's life.
#[derive(Default)]
struct Life {
    is_ready: bool,
    owes_answer: bool,
    is_closing: bool,
    last_words: Option<String>,
}

/// Plays the game through supervised games, and says whether every line of its script succeeded.
pub fn supervise(options: &PlayOptions, profile: &Path) -> Result<bool> {
    let lines = options.script.as_deref().map(script::read_lines).transpose()?.unwrap_or_else(never);
    let mut supervisor = Supervisor { lines, checkpoint: to_bytes(&Checkpoint::default()), all_succeeded: true };
    interrupt::listen();
    loop {
        let mut supervised = start_supervised(profile).context("cannot start the game's process")?;
        let life = supervisor.follow(&mut supervised).inspect_err(|_| platform::kill_group(&mut supervised));
        let life = life.context("cannot answer the script")?;
        let status = supervised.wait().context("lost the game's process")?;
        let Some(last_words) = &life.last_words else {
            return match status.code() {
                Some(code @ (0 | 1)) if !life.owes_answer => Ok(code == 0 && supervisor.all_succeeded),
                _ if interrupt::is_raised() => Ok(false),
                _ => {
                    Err(diagnostic!("the game ended with {}, and no plugin was named", platform::describe_exit(status)))
                }
            };
        };
        if !supervisor.recover(last_words, &life, options.replay.is_some())? {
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
    platform::keep_name(&mut command);
    platform::ask_to_die_with_parent(&mut command);
    command.spawn()
}

impl Supervisor {
    /// Hands the supervised game one script line at a time until it ends. Closing its input asks it to.
    fn follow(&mut self, supervised: &mut Child) -> io::Result<Life> {
        let (mut input, mut output) =
            (supervised.stdin.take(), BufReader::new(supervised.stdout.take().expect("it is piped")));
        let (sender, messages) = crossbeam_channel::bounded(4);
        std::thread::spawn(
            move || while wire::receive(&mut output).is_ok_and(|message| sender.send(message).is_ok()) {},
        );
        // A write fails only if the supervised game has died, and its output tells the rest.
        input.take_if(|input| wire::send(input, CHECKPOINT, &self.checkpoint).is_err());
        let (mut life, no_lines) = (Life::default(), never());
        loop {
            input.take_if(|_| interrupt::is_raised());
            let wants_line = life.is_ready && !life.owes_answer && input.is_some();
            select! {
                recv(messages) -> message => match message {
                    Ok((kind, content)) => self.take(kind, content, &mut life)?,
                    Err(_) => return Ok(life),
                },
                recv(if wants_line { &self.lines } else { &no_lines }) -> line => match line {
                    Ok(line) if gets_answer(&line) => {
                        life.owes_answer = true;
                        input.take_if(|input| writeln!(input, "{}", line.trim()).is_err());
                    }
                    Ok(_) => {}
                    Err(_) => input = None,
                },
                default(PATIENCE) => {}
            }
        }
    }

    fn take(&mut self, kind: u8, content: Vec<u8>, life: &mut Life) -> io::Result<()> {
        match kind {
            CHECKPOINT => (self.checkpoint, life.is_ready) = (content, true),
            ANSWER => {
                life.owes_answer = false;
                return self.answer(&String::from_utf8_lossy(&content));
            }
            CLOSING => life.is_closing = true,
            CRASH => life.last_words = Some(String::from_utf8_lossy(&content).into_owned()),
            _ => {}
        }
        Ok(())
    }

    /// Reports the crash, readies the next supervised game, and says whether there is to be one.
    fn recover(&mut self, last_words: &str, life: &Life, is_replay: bool) -> Result<bool> {
        let (plugin, rest) = last_words.split_once('\n').unwrap_or((last_words, ""));
        let (build_hash, rest) = rest.split_once('\n').unwrap_or(("", rest));
        if rest.ends_with(INTERRUPTED) {
            interrupt::lower();
        }
        let goes_on = !is_replay && !life.is_closing && !interrupt::is_raised();
        let outlook =
            if goes_on && !rest.ends_with(SUPERSEDED) { "; the plugin rests until its library changes" } else { "" };
        let message = format!("plugin `{plugin}`: {}{outlook}", rest.replace('\n', " "));
        tracing::error!("error[{}]: {message}", Code::PluginCrashed.name());
        if life.owes_answer {
            self.answer(&script::answer(Err(Diagnostic::new(&message)))).context("cannot answer the script")?;
        }
        let mut checkpoint: Checkpoint = from_bytes(&self.checkpoint).context("the last checkpoint is damaged")?;
        if !Standing::blame(&mut checkpoint.standings, plugin, build_hash.parse().ok()) {
            return Err(diagnostic!("plugin `{plugin}` crashes although it is not loaded")
                .help("take its library out of the folder"));
        }
        checkpoint.problems.push((Code::PluginCrashed.name().to_owned(), message, 1));
        self.checkpoint = to_bytes(&checkpoint);
        Ok(goes_on)
    }

    fn answer(&mut self, answer: &str) -> io::Result<()> {
        self.all_succeeded &= script::is_success(answer);
        writeln!(io::stdout(), "{answer}")
    }
}
