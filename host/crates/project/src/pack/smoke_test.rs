//! Smoke-tests the staged pack in child processes, as a player will get it.

use std::path::Path;
use std::process::{Command, Stdio};

use kumiki_base::{Code, diagnostic};
use kumiki_native::platform;
use serde_json::Value;

use crate::ProjectError;
use crate::disk::create;
use crate::error::cannot;

const SCRIPT: &str = "step 60\nstats\n";

/// Runs `kumiki check` from inside the pack, so the relative paths in its messages also apply to the game's folder.
pub(super) fn check(pack: &Path) -> Result<(), ProjectError> {
    let run = |engine| Command::new(engine).arg("check").current_dir(pack).stdin(Stdio::null()).status();
    match platform::own_executable().and_then(run).map_err(cannot("check", pack))?.success() {
        true => Ok(()),
        false => Err(ProjectError::NotPacked(diagnostic!("it does not pass `kumiki check`").help("see above"))),
    }
}

/// Plays the first frames headless, from another folder and with a new profile. They must log no error.
pub(super) fn play(executable: &Path) -> Result<(), ProjectError> {
    let elsewhere = tempfile::tempdir().map_err(cannot("write in", &std::env::temp_dir()))?;
    create(&elsewhere.path().join("script"), SCRIPT)?;
    let mut command = Command::new(executable);
    command.args(["--headless", "--script", "script", "--profile", "profile"]).current_dir(&elsewhere);
    platform::die_with_parent(&mut command);
    let output = command.output().map_err(cannot("start", executable))?;
    let answers = String::from_utf8_lossy(&output.stdout);
    let stats: Value = answers.lines().last().and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default();
    let is_warning = |problem: &Value| problem["code"].as_str().and_then(Code::named).is_some_and(Code::is_warning);
    let outcome = match stats["problems"].as_array() {
        Some(problems) if !problems.iter().all(is_warning) => "has errors".to_owned(),
        Some(_) if output.status.success() => return Ok(()),
        _ => format!("ends with {}", platform::describe_exit(output.status)),
    };
    let log = String::from_utf8_lossy(&output.stderr);
    Err(ProjectError::NotPacked(diagnostic!("played headless, it {outcome} in its first frames:\n{}", log.trim_end())))
}
