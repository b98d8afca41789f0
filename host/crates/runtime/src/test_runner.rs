//! `kumiki test`: runs each of a game's test scripts in a fresh, headless game.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kumiki_base::{Context, Result, diagnostic};
use kumiki_native::platform;

const FOLDER: &str = "tests";

/// Returns whether the game builds and all its tests pass. With `only`, runs those with that text in their names.
pub fn test(dir: &Path, only: &str, rollback: bool) -> Result<bool> {
    if !kumiki_project::build(dir)?.failures.is_empty() {
        return Ok(false);
    }
    let entries = dir.join(FOLDER).read_dir().into_iter().flatten().flatten();
    let is_test = |name: &PathBuf| {
        name.extension().is_some_and(|it| it.eq_ignore_ascii_case("txt")) && !kumiki_assets::is_hidden(name)
    };
    let mut scripts: Vec<PathBuf> = entries.map(|it| Path::new(FOLDER).join(it.file_name())).filter(is_test).collect();
    scripts.retain(|script| script.file_name().unwrap_or_default().to_string_lossy().contains(only));
    scripts.sort();
    let (mut output, mut failed) = (std::io::stdout(), 0);
    for script in &scripts {
        let mut command = Command::new(platform::own_executable()?);
        command.args(["run", "--headless", "--script"]).arg(script).current_dir(dir).stdin(Stdio::null());
        command.args(rollback.then_some("--rollback"));
        platform::ask_to_die_with_parent(&mut command);
        let run = command.stdout(Stdio::null()).output().context("cannot start the game")?;
        writeln!(output, "{} ... {}", script.display(), if run.status.success() { "ok" } else { "FAILED" })?;
        if !run.status.success() {
            failed += 1;
            String::from_utf8_lossy(&run.stderr).lines().try_for_each(|line| writeln!(output, "    {line}"))?;
        }
    }
    writeln!(output, "{} passed, {failed} failed", scripts.len() - failed)?;
    if scripts.is_empty() {
        let pattern = dir.join(FOLDER).join(if only.is_empty() { "*.txt".to_owned() } else { format!("*{only}*.txt") });
        return Err(diagnostic!("there is no {}", pattern.display()).help("a test is a script in such a file"));
    }
    Ok(failed == 0)
}
