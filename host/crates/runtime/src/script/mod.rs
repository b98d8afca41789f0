//! `--script`: one command per line, and one line of JSON in answer to each.

mod input;
mod line;
mod listen;
mod panels;
mod reports;
mod words;

use std::fs::File;
use std::io::{BufRead, Read, Write};
use std::path::Path;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use kumiki_base::files::read_text;
use kumiki_base::{Context, Result};
use kumiki_builtins::input::Input;
use kumiki_native::platform;
use kumiki_sim::{Edit, Simulation, inspect};
use line::Line;
use serde_json::{Value as Json, json};

use crate::play::App;
use crate::{Game, interrupt};

/// A larger script file is refused, and a longer line on standard input is cut into several.
const SIZE_LIMIT: u64 = 64 << 20;

pub struct Script {
    lines: Receiver<String>,
    /// Standard output, unless the answers go to a supervisor.
    answers: Option<File>,
}

/// The lines of a file, or with `-` those of standard input as they arrive.
pub fn read_lines(file: &Path) -> Result<Receiver<String>> {
    if file == Path::new("-") {
        return Ok(spawn_stdin_reader(|| {}));
    }
    let (sender, lines) = crossbeam_channel::unbounded();
    let text = read_text(file, SIZE_LIMIT)?;
    text.split(['\n', '\r']).for_each(|line| _ = sender.send(line.to_owned()));
    Ok(lines)
}

fn spawn_stdin_reader(at_end: fn()) -> Receiver<String> {
    let (sender, lines) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        // Without a script the receiver is dropped, but the end of input must still be detected.
        read_standard_input(|line| _ = sender.send(line));
        at_end();
    });
    lines
}

impl Script {
    /// With a script, all other output goes to standard error from here on. A supervised game reads its lines from the
    /// supervisor, which ends the game by closing its standard input.
    pub fn open(file: Option<&Path>, is_supervised: bool) -> Result<Option<Self>> {
        if is_supervised {
            let lines = spawn_stdin_reader(interrupt::raise);
            return Ok(file.map(|_| Self { lines, answers: None }));
        }
        let Some(lines) = file.map(read_lines).transpose()? else { return Ok(None) };
        let answers = platform::take_standard_output().context("cannot answer the script")?;
        Ok(Some(Self { lines, answers: Some(answers) }))
    }

    /// Returns whether every line succeeded.
    pub(super) fn run(mut self, app: &mut App) -> Result<bool> {
        let mut all_succeeded = true;
        while !app.is_interrupted() {
            let wait = if app.has_window() { Duration::ZERO } else { Duration::from_millis(100) };
            let text = match self.lines.recv_timeout(wait) {
                Ok(text) => text,
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    app.show(1.0)?;
                    continue;
                }
            };
            let Some(line) = Line::parse(&text).transpose() else { continue };
            let is_edit = line.as_ref().is_ok_and(Line::is_edit);
            let outcome = line.and_then(|line| perform(app, line));
            // An edit that has been answered must survive a later crash. Frames may be lost.
            if is_edit {
                app.checkpoint();
            }
            all_succeeded &= outcome.is_ok();
            let answer = answer(outcome);
            app.supervised.iter().for_each(|supervised| supervised.send_answer(&answer));
            let written = self.answers.as_mut().map_or(Ok(()), |file| file.write_all((answer + "\n").as_bytes()));
            written.context("cannot answer the script")?;
        }
        Ok(all_succeeded)
    }
}

fn read_standard_input(mut take: impl FnMut(String)) {
    let mut input = std::io::stdin().lock();
    let mut line = Vec::new();
    while (&mut input).take(SIZE_LIMIT).read_until(b'\n', &mut line).is_ok_and(|len| len > 0) {
        String::from_utf8_lossy(&line)
            .trim_start_matches('\u{feff}')
            .split('\r')
            .for_each(|part| take(part.to_owned()));
        line.clear();
    }
}

pub fn answer(outcome: Result<Json>) -> String {
    let answer: Json = match outcome {
        Ok(Json::Object(fields)) => [("ok".to_owned(), json!(true))].into_iter().chain(fields).collect(),
        Ok(_) => json!({ "ok": true }),
        Err(error) => json!({ "ok": false, "error": error.to_string() }),
    };
    answer.to_string()
}

pub fn is_success(answer: &str) -> bool {
    answer.starts_with(r#"{"ok":true"#)
}

pub fn gets_answer(line: &str) -> bool {
    !matches!(Line::parse(line), Ok(None))
}

fn perform(app: &mut App, line: Line<'_>) -> Result<Json> {
    let simulation = &mut app.game.simulation;
    match line {
        Line::Step(frames) => return step(app, frames, |_| {}),
        Line::Listen(frames, file) => return listen::listen(app, frames, file),
        Line::Input(command, arguments) => {
            let events = input::events(command, arguments, simulation.subsystem::<Input>().bindings())?;
            events.into_iter().for_each(|event| app.game.push_input(event));
        }
        Line::Get(target) => return Ok(json!({ "value": inspect::get(simulation.world(), &target)? })),
        Line::Set(target, value) => _ = app.game.edit(inspect::set(app.game.simulation.world(), &target, &value)?)?,
        Line::Expect(target, value) => inspect::expect(simulation.world(), &target, &value)?,
        Line::Scene(name) => _ = app.game.edit(Edit::ChangeScene { name: name.to_owned() })?,
        Line::Save(file) => simulation.save(file)?,
        Line::Load(file) => app.game.load(file)?,
        Line::Rewind(frames) => return seek_with(app, |game| game.seek(game.position_before(frames)?)),
        Line::Seek(position) => return seek_with(app, |game| game.seek(position)),
        Line::Loop(Some(range)) => return seek_with(app, |game| game.set_loop(range)),
        Line::Loop(None) => app.game.clear_loop(),
        Line::Timeline => return reports::timeline(&app.game),
        Line::Rescan => app.game.rescan(),
        Line::PanelCommand(line) => return line.perform(app),
        Line::Dump => return Ok(inspect::dump(simulation)),
        Line::Stats => return Ok(reports::stats(app)),
        Line::Screenshot(file) => app.screenshot(file)?,
    }
    Ok(Json::Null)
}

fn seek_with(app: &mut App, go: impl FnOnce(&mut Game) -> Result<()>) -> Result<Json> {
    go(&mut app.game)?;
    Ok(json!({ "frame": app.game.simulation.frame() }))
}

/// Stops early once the game has ended. The answer then has `"ended"`.
fn step(app: &mut App, frames: u64, mut after_each: impl FnMut(&Simulation)) -> Result<Json> {
    for _ in 0..frames {
        if app.is_over() {
            break;
        }
        app.step();
        after_each(&app.game.simulation);
        app.show(1.0)?;
    }
    let frame = app.game.simulation.frame();
    Ok(if app.is_over() { json!({ "frame": frame, "ended": true }) } else { json!({ "frame": frame }) })
}
