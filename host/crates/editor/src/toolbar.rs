//! The toolbar: menus, saving, playing, undo, and the timeline.

use std::ops::RangeInclusive;

use egui::{Align2, Button, Color32, DragValue, Rect, Sense, TextStyle, Ui, vec2};
use kumiki_base::Result;
use kumiki_runtime::editing::Direction;
use kumiki_runtime::{Game, TimeControl};

use crate::commands::{Command, MENUS, show_menu};
use crate::request::Request;
use crate::test_ids::TestId;
use crate::theme::{ACCENT, ROW_HEIGHT};

pub fn show(ui: &mut Ui, game: &mut Game, scrubber: &mut Scrubber, out: &mut Vec<Request>) {
    ui.set_height(26.0);
    for menu in MENUS {
        let button = ui.add(Button::new(menu).frame_when_inactive(false)).test_id(menu.to_lowercase());
        egui::Popup::menu(&button).show(|ui| show_menu(ui, game, menu, out));
    }
    ui.separator();
    let unsaved: Vec<String> = game.documents().unsaved().map(|file| file.to_string()).collect();
    let [undo, redo] = [Direction::Undo, Direction::Redo].map(|it| game.workspace.next_step(it).map(str::to_owned));
    for (command, name, text, keys, subject) in [
        (Command::Save, "save", "Save", "Ctrl+S", (!unsaved.is_empty()).then(|| unsaved.join(", "))),
        (Command::Undo, "undo", "↶", "Undo, Ctrl+Z", undo),
        (Command::Redo, "redo", "↷", "Redo, Ctrl+Y", redo),
    ] {
        let is_due = command == Command::Save && subject.is_some();
        let text = if is_due { egui::RichText::new("Save •").color(ACCENT) } else { text.into() };
        let button = ui.add_enabled(
            subject.is_some(),
            Button::new(text).min_size(vec2(if name == "save" { 52.0 } else { 26.0 }, 0.0)),
        );
        let button = button.test_id(name).on_hover_text(format!("{keys}: {}", subject.unwrap_or_default()));
        out.extend(button.clicked().then(|| command.into()));
    }
    ui.separator();
    if game.workspace.opened().is_some() {
        let is_playing = game.workspace.is_playing();
        let button =
            Button::new(if is_playing { "■ Stop" } else { "▶ Play" }).selected(is_playing).min_size(vec2(62.0, 0.0));
        out.extend(
            ui.add(button).test_id("play").on_hover_text("Ctrl+P").clicked().then(|| Command::PlayOrStop.into()),
        );
    }
    if !game.simulation.is_editing() {
        time_control(ui, &mut game.time_control);
        match game.timeline_range().map(|range| scrubber.show(ui, game, range)) {
            Some(shown) => out.extend(shown.err().map(|error| Request::Report(Err(error)))),
            None => _ = ui.weak(format!("frame {}", game.simulation.frame())),
        }
    }
}

fn time_control(ui: &mut Ui, time_control: &mut TimeControl) {
    let button =
        Button::new(if time_control.is_paused { "▶ Resume" } else { "❚❚ Pause" }).selected(time_control.is_paused);
    time_control.is_paused ^= ui.add(button.min_size(vec2(72.0, 0.0))).test_id("pause").clicked();
    if ui.button("Step").test_id("step").on_hover_text("Pause, and run one frame").clicked() {
        time_control.step_once();
    }
    let mut scale = time_control.time_scale();
    let field = DragValue::new(&mut scale).range(TimeControl::TIME_SCALES).speed(0.01).fixed_decimals(2).suffix("×");
    if ui.add(field.update_while_editing(false)).test_id("time scale").on_hover_text("How fast the game runs").changed()
    {
        time_control.set_time_scale(scale);
    }
}

#[derive(Default)]
pub struct Scrubber {
    /// The first marked end of a loop, until the other end is marked.
    loop_start: Option<u64>,
}

impl Scrubber {
    /// Fills the rest of the row.
    fn show(&mut self, ui: &mut Ui, game: &mut Game, range: RangeInclusive<u64>) -> Result<()> {
        self.loop_start.take_if(|start| !range.contains(start));
        let looped = self.loop_button(ui, game);
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width().max(20.0), ROW_HEIGHT), Sense::CLICK | Sense::DRAG);
        let response = response.test_id("timeline").on_hover_text("Drag to go back in time");
        let (first, last, track) = (*range.start(), *range.end(), rect.x_range().shrink(3.0));
        let span = (last - first).max(1) as f32;
        let mut seek_result = Ok(());
        if let Some(cursor) = response.interact_pointer_pos() {
            let position = first + (((cursor.x - track.min) / track.span()).max(0.0) * span).round() as u64;
            game.time_control.is_paused = true;
            if position.min(last) != game.timeline_position() {
                seek_result = game.seek(position.min(last));
            }
        }

        let position = game.timeline_position();
        let x = |frame: u64| track.min + track.span() * (frame.saturating_sub(first) as f32 / span).min(1.0);
        let range_rect = |from: u64, to: u64| Rect::from_x_y_ranges(x(from.min(to))..=x(from.max(to)), rect.y_range());
        let (painter, visuals) = (ui.painter(), ui.visuals());
        painter.rect_filled(rect, 3.0, visuals.extreme_bg_color);
        painter.rect_filled(
            range_rect(first, position).shrink2(vec2(0.0, 2.0)),
            2.0,
            visuals.selection.bg_fill.gamma_multiply(0.7),
        );
        let marked =
            game.loop_range().map(RangeInclusive::into_inner).or(self.loop_start.map(|start| (start, position)));
        if let Some((from, to)) = marked {
            painter.rect_filled(range_rect(from, to), 0.0, ACCENT.gamma_multiply(0.3));
            [from, to].into_iter().for_each(|mark| _ = painter.vline(x(mark), rect.y_range(), (2.0, ACCENT)));
        }
        let seconds_ago = last.saturating_sub(position) as f64 / game.simulation.settings().frame_rate;
        let when = if position >= last { "now".to_owned() } else { format!("{seconds_ago:.2} s ago") };
        let (text, font) = (format!("frame {position}, {when}"), TextStyle::Body.resolve(ui.style()));
        painter.text(rect.center(), Align2::CENTER_CENTER, text, font, visuals.strong_text_color());
        painter.rect_filled(range_rect(position, position).expand2(vec2(2.0, 1.0)), 2.0, Color32::WHITE);
        looped.and(seek_result)
    }

    /// Successive clicks mark the loop's start, mark its end, and clear it.
    fn loop_button(&mut self, ui: &mut Ui, game: &mut Game) -> Result<()> {
        let (is_looping, here) = (game.loop_range().is_some(), game.timeline_position());
        let (text, help) = match self.loop_start {
            _ if is_looping => ("Leave the loop", "Take control at the current frame"),
            Some(_) => ("Loop to here", "Replay this range in a loop with the recorded input, even after a reload"),
            None => ("Loop from here", "Mark one end of a range to replay in a loop"),
        };
        let button = Button::new(text).selected(is_looping || self.loop_start.is_some()).min_size(vec2(104.0, 0.0));
        if !ui.add(button).test_id("loop").on_hover_text(help).clicked() {
            return Ok(());
        }
        match self.loop_start.take() {
            _ if is_looping => game.clear_loop(),
            Some(start) if start == here => {}
            Some(start) => {
                game.set_loop(start.min(here)..=start.max(here))?;
                game.time_control.is_paused = false;
            }
            None => self.loop_start = Some(here),
        }
        Ok(())
    }
}
