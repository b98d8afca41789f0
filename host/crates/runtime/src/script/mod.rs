//! `--script`: one command per line, and one line of JSON in answer to each.

mod answers;
mod compare;
mod conditions;
mod editing;
mod input;
mod line;
mod listen;
mod panels;
mod reports;
mod source;
mod words;

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

pub use answers::{Progress, answer};
use crossbeam_channel::{Receiver, RecvTimeoutError};
use kumiki::MouseButton;
use kumiki_base::{Context, Result, diagnostic};
use kumiki_builtins::input::{Clipboard, Input, InputEvent};
use kumiki_builtins::screen::click_position;
use kumiki_native::platform;
use kumiki_sim::{Edit, Simulation, inspect};
use kumiki_world::values::Names;
use line::Line;
use serde_json::{Value as Json, json};
pub use source::read_lines;
use source::spawn_stdin_reader;

use crate::play::App;
use crate::supervision::END_OF_SCRIPT;
use crate::{Game, interrupt};

pub struct Script {
    lines: Receiver<String>,
    /// Standard output, unless the answers go to a supervisor.
    answers: Option<File>,
    progress: Progress,
}

impl Script {
    /// With a script, all other output goes to standard error from here on. A supervised game reads its lines from the
    /// supervisor, which ends the game by closing its standard input.
    pub fn open(file: Option<&Path>, is_supervised: bool) -> Result<Option<Self>> {
        if is_supervised {
            let lines = spawn_stdin_reader(interrupt::raise);
            return Ok(file.map(|_| Self { lines, answers: None, progress: Progress::new(None) }));
        }
        let Some(lines) = file.map(read_lines).transpose()? else { return Ok(None) };
        let answers = platform::take_standard_output().context("cannot answer the script")?;
        Ok(Some(Self { lines, answers: Some(answers), progress: Progress::new(file) }))
    }

    /// Returns whether every line succeeded.
    pub(super) fn run(mut self, app: &mut App) -> Result<bool> {
        let mut has_ended = false;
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
            self.progress.line += 1;
            has_ended = text == END_OF_SCRIPT;
            app.game.simulation.problems.collect_logged_errors();
            let Some(line) = Line::parse(&text).transpose() else { continue };
            let is_edit = line.as_ref().is_ok_and(Line::is_edit);
            if is_edit {
                app.game.workspace.begin_gesture();
            }
            app.game.step_in_editor(false);
            let outcome = line.and_then(|line| perform(app, line));
            // An edit that has been answered must survive a later crash. Frames may be lost.
            if is_edit {
                app.checkpoint();
            }
            let answer = answer(outcome);
            app.supervised.iter().for_each(|supervised| supervised.send_answer(&answer));
            let answer = self.progress.note(answer);
            let written = self.answers.as_mut().map_or(Ok(()), |file| file.write_all((answer + "\n").as_bytes()));
            written.context("cannot answer the script")?;
        }
        if has_ended || self.lines.try_iter().any(|text| text == END_OF_SCRIPT) {
            app.game.end_script();
        }
        Ok(self.progress.all_succeeded)
    }
}

pub fn gets_answer(line: &str) -> bool {
    !matches!(Line::parse(line), Ok(None))
}

fn perform(app: &mut App, line: Line<'_>) -> Result<Json> {
    let simulation = &mut app.game.simulation;
    match line {
        Line::Set(target, value) if app.game.workspace.opened().is_some() => {
            editing::set(&mut app.game, &target, &value)?
        }
        Line::Scene(name) if simulation.is_editing() => app.game.open_in_editor(name)?,
        Line::Spawn(..)
        | Line::Send(..)
        | Line::Save(_)
        | Line::Load(_)
        | Line::Rewind(_)
        | Line::Seek(_)
        | Line::Loop(_)
        | Line::Timeline
            if simulation.is_editing() =>
        {
            return Err(diagnostic!("that needs a running game").help("`play` first"));
        }
        Line::EditCommand(command) => return command.perform(&mut app.game),
        Line::Step(frames) => return step(app, frames, |_| {}),
        Line::Listen(frames, file) => return listen::listen(app, frames, file),
        Line::Input(command, arguments) => {
            let events = input::events(command, arguments, simulation.subsystem::<Input>().bindings())?;
            events.into_iter().for_each(|event| app.game.push_input(event));
        }
        Line::Type(text) => text.chars().for_each(|character| app.game.push_input(InputEvent::Typed(character))),
        Line::Clipboard(text) => simulation.split::<Clipboard>().0.0.write(text.to_owned()),
        Line::Get(target) => return Ok(json!({ "value": inspect::get(simulation.world(), &target)? })),
        Line::Set(target, value) => _ = app.game.edit(inspect::set(app.game.simulation.world(), &target, &value)?)?,
        Line::Expect(condition) => condition.check(simulation.world())?,
        Line::Until(condition, limit) => return condition.wait(app, limit),
        Line::Problem(code, text) if simulation.problems.expect(code, text) => {}
        Line::Problem(code, "") => return Err(diagnostic!("there has been no `{}`", code.name())),
        Line::Problem(code, text) => return Err(diagnostic!("no `{}` has mentioned `{text}`", code.name())),
        Line::Compare(file, allowed) => return compare::compare(&app.render()?, file.as_ref(), allowed),
        Line::Spawn(prefab, name) => {
            let object = app.game.spawn_prefab(&prefab, name)?;
            return Ok(json!({ "name": app.game.simulation.world().name(object) }));
        }
        Line::Send(target, value) => _ = app.game.edit(inspect::send(app.game.simulation.world(), &target, &value)?)?,
        Line::Click(name) => {
            let at = InputEvent::CursorAt(click_position(simulation, simulation.world().object_named(name)?)?);
            let left = MouseButton::Left.into();
            [at, InputEvent::Press(left), InputEvent::Release(left)].into_iter().for_each(|it| app.game.push_input(it));
        }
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
