//! The line of JSON that answers each line of a script.

use std::path::{Path, PathBuf};

use kumiki_base::{Diagnostic, Result};
use serde_json::{Value as Json, json};

pub fn answer(outcome: Result<Json>) -> String {
    let answer: Json = match outcome {
        Ok(Json::Object(fields)) => [("ok".to_owned(), json!(true))].into_iter().chain(fields).collect(),
        Ok(_) => json!({ "ok": true }),
        Err(error) => json!({ "ok": false, "error": error.to_string() }),
    };
    answer.to_string()
}

/// How far a script has come, and whether all its lines have succeeded.
pub struct Progress {
    /// `None` for standard input.
    file: Option<PathBuf>,
    pub line: usize,
    pub all_succeeded: bool,
}

impl Progress {
    pub fn new(file: Option<&Path>) -> Self {
        Self { file: file.filter(|&file| file != Path::new("-")).map(Path::to_owned), line: 0, all_succeeded: true }
    }

    /// Adds the line's number to an answer that is a failure, and logs it if the script is a file.
    pub fn note(&mut self, answer: String) -> String {
        if answer.starts_with(r#"{"ok":true"#) {
            return answer;
        }
        self.all_succeeded = false;
        let mut failure: Json = serde_json::from_str(&answer).unwrap_or_default();
        if let Some((file, error)) = self.file.as_ref().zip(failure["error"].as_str()) {
            tracing::error!("error: {}", Diagnostic::new(error).at(file, self.line));
        }
        failure["line"] = json!(self.line);
        failure.to_string()
    }
}
