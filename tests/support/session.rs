//! Helpers for driving a running game. Each kind of `Session` supplies `line`, `take_log` and `stderr`.

use kumiki_base::Code;
use serde_json::Value;

use crate::support::Session;

/// Makes a struct dereference to its `session` field.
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
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}
