//! A running game, driven line by line.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::Value;

use super::Game;
use super::process::{PATIENCE, Process};

/// The process is killed when this is dropped.
pub struct Session {
    process: Process,
    answers: Receiver<String>,
    log_bytes_taken: u64,
    game: Option<Game>,
}

impl Session {
    /// Starts `command` with `--script -` added.
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        let mut process = Process::spawn(command.args(["--script", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()));
        let stdout = BufReader::new(process.child.stdout.take().unwrap());
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { process, answers, log_bytes_taken: 0, game: None }
    }

    pub(super) fn keeping(mut self, game: Game) -> Self {
        self.game = Some(game);
        self
    }

    /// Returns once the game has read its folder, or has ended.
    pub(super) fn await_start(&mut self) {
        if self.process.child.stdin.as_mut().is_some_and(|input| writeln!(input, "step 0").is_ok()) {
            _ = self.answers.recv_timeout(PATIENCE);
        }
    }

    pub fn process_id(&self) -> u32 {
        self.process.child.id()
    }

    /// Sends a line and waits for no answer.
    #[track_caller]
    pub fn send(&mut self, line: &str) {
        let sent = writeln!(self.process.child.stdin.as_mut().expect("the script has ended"), "{line}");
        sent.unwrap_or_else(|error| panic!("cannot send `{line}`: {error}\n{}", self.stderr()));
    }

    /// The answer to a line, whether it failed or not.
    #[track_caller]
    pub fn line(&mut self, line: &str) -> Value {
        self.send(line);
        self.answer_to(line)
    }

    /// The answer to the line that was sent last.
    #[track_caller]
    pub fn answer(&mut self) -> Value {
        self.answer_to("the last line")
    }

    #[track_caller]
    fn answer_to(&mut self, line: &str) -> Value {
        match self.answers.recv_timeout(PATIENCE) {
            Ok(answer) => serde_json::from_str(&answer).unwrap_or_else(|_| panic!("`{line}` gives no JSON: {answer}")),
            Err(error) => panic!("no answer to `{line}`: {error}\n{}", self.stderr()),
        }
    }

    /// The lines that plugins have logged since the last call, each as `[plugin] text`.
    #[track_caller]
    pub fn take_log(&mut self) -> Vec<String> {
        if self.process.child.stdin.is_some() {
            // Only an answer shows that the first scene has started.
            self.stats();
        }
        let fresh = self.process.stderr.lines_from(&mut self.log_bytes_taken);
        fresh.lines().filter(|line| line.starts_with('[')).map(str::to_owned).collect()
    }

    /// All of standard error so far.
    pub fn stderr(&self) -> String {
        self.process.stderr.text()
    }

    /// Ends the script and waits for the process to end. The log can still be read afterwards.
    #[track_caller]
    pub fn finish(&mut self) -> ExitStatus {
        drop(self.process.child.stdin.take());
        self.process.wait()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if thread::panicking() {
            let stderr = self.stderr();
            let lines: Vec<_> = stderr.lines().collect();
            eprintln!("the game's last words:\n{}", lines[lines.len().saturating_sub(60)..].join("\n"));
        }
    }
}
