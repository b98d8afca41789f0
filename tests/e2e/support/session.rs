//! A running game, driven line by line.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use kumiki_host::Code;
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

/// Gives a struct with a field `session` the methods of that.
macro_rules! acts_as_its_session {
    ($wrapper:ty) => {
        impl std::ops::Deref for $wrapper {
            type Target = $crate::support::Session;

            fn deref(&self) -> &Self::Target {
                &self.session
            }
        }

        impl std::ops::DerefMut for $wrapper {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.session
            }
        }
    };
}
pub(crate) use acts_as_its_session;

/// An entry of `problems` in `stats`.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub code: String,
    pub message: String,
    pub count: u64,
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

    /// The answer to a line that must succeed.
    #[track_caller]
    pub fn ok(&mut self, line: &str) -> Value {
        let answer = self.line(line);
        assert!(answer["ok"] == true, "`{line}` gives {answer}\n{}", self.stderr());
        answer
    }

    /// The error of a line that must fail.
    #[track_caller]
    pub fn error(&mut self, line: &str) -> String {
        let answer = self.line(line);
        assert!(answer["ok"] == false, "`{line}` should fail, but gives {answer}");
        answer["error"].as_str().unwrap().to_owned()
    }

    /// Returns the number of frames run so far.
    #[track_caller]
    pub fn step(&mut self, frames: u64) -> u64 {
        self.ok(&format!("step {frames}"))["frame"].as_u64().unwrap()
    }

    /// Runs one frame with the key down. The next frame sees the release.
    #[track_caller]
    pub fn tap(&mut self, key: &str) {
        self.ok(&format!("press {key}"));
        self.step(1);
        self.ok(&format!("release {key}"));
    }

    /// `object` is `-` for a resource.
    #[track_caller]
    pub fn get(&mut self, object: &str, path: &str) -> Value {
        self.ok(&format!("get {object} {path}"))["value"].take()
    }

    #[track_caller]
    pub fn set(&mut self, object: &str, path: &str, value: impl Into<Value>) {
        self.ok(&format!("set {object} {path} {}", value.into()));
    }

    /// Fails unless the value is as given, with numbers within 0.0001.
    #[track_caller]
    pub fn expect(&mut self, object: &str, path: &str, value: impl Into<Value>) {
        self.ok(&format!("expect {object} {path} {}", value.into()));
    }

    #[track_caller]
    pub fn dump(&mut self) -> Value {
        self.ok("dump")
    }

    /// The names of the objects, in update order.
    #[track_caller]
    pub fn object_names(&mut self) -> Vec<String> {
        self.dump()["objects"].as_array().unwrap().iter().map(|object| text(&object["name"])).collect()
    }

    /// What `dump` says about the first object of this name.
    #[track_caller]
    pub fn object(&mut self, name: &str) -> Value {
        let dump = self.dump();
        let found = dump["objects"].as_array().unwrap().iter().find(|object| object["name"] == name);
        found.unwrap_or_else(|| panic!("`{name}` is not in {dump}")).clone()
    }

    #[track_caller]
    pub fn stats(&mut self) -> Value {
        self.ok("stats")
    }

    #[track_caller]
    pub fn dropped_commands(&mut self) -> u64 {
        self.stats()["dropped_commands"].as_u64().unwrap()
    }

    #[track_caller]
    pub fn rescan(&mut self) -> Value {
        self.ok("rescan")
    }

    #[track_caller]
    pub fn all_problems(&mut self) -> Vec<Problem> {
        let problem = |entry: &Value| Problem {
            code: text(&entry["code"]),
            message: text(&entry["message"]),
            count: entry["count"].as_u64().unwrap(),
        };
        self.stats()["problems"].as_array().unwrap().iter().map(problem).collect()
    }

    #[track_caller]
    pub fn problems(&mut self, code: &str) -> Vec<Problem> {
        // A misspelled code would pass every check for its absence.
        assert!(Code::named(code).is_some(), "no problem has the code `{code}`");
        self.all_problems().into_iter().filter(|problem| problem.code == code).collect()
    }

    /// The one problem that has this code. Fails if there are none or several.
    #[track_caller]
    pub fn problem(&mut self, code: &str) -> Problem {
        let mut problems = self.problems(code);
        assert!(problems.len() == 1, "expected one `{code}` among {:#?}", self.all_problems());
        problems.remove(0)
    }

    #[track_caller]
    pub fn assert_no_problems(&mut self) {
        assert_eq!(self.all_problems(), []);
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

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}
