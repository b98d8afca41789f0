//! Problems and compiler errors, shown as notifications over the game.

use egui::{Align2, Area, Button, Frame, Id, Label, Rect, RichText, ScrollArea, Sides, Stroke, Ui, vec2};
use kumiki_base::{Code, Problem};
use kumiki_runtime::Game;

use crate::test_ids::TestId;
use crate::theme::{ACCENT, ERROR, PANEL};

/// How many of the newest problems show at once.
const SHOWN_LIMIT: usize = 3;
/// The most bytes shown of one message. The log has the full text.
const TEXT_LIMIT: usize = 4000;
const WIDTH: f32 = 680.0;

#[derive(Default)]
pub struct Notifications {
    /// How many of the game's problems have been processed.
    seen: usize,
    /// The indices of the problems that have not been dismissed.
    active: Vec<usize>,
    /// Dismissed compiler errors. Each stays hidden until its text changes.
    dismissed: Vec<String>,
}

impl Notifications {
    /// Returns whether there is anything to show.
    pub fn update(&mut self, game: &Game) -> bool {
        let problems = game.simulation.problems.all();
        // Build errors are shown separately until fixed, and a missing device would be repeated at every start.
        let is_shown = |&index: &usize| !matches!(problems[index].code, Code::BuildFailed | Code::NoDevice);
        self.active.extend((self.seen..problems.len()).filter(is_shown));
        self.seen = problems.len();
        self.dismissed.retain(|error| game.build_errors().any(|current| current.message == *error));
        !self.active.is_empty() || game.build_errors().any(|error| !self.dismissed.contains(&error.message))
    }

    pub fn show(&mut self, ui: &Ui, within: Rect, game: &Game) {
        if !self.update(game) {
            return;
        }
        let errors: Vec<_> = game.build_errors().filter(|error| !self.dismissed.contains(&error.message)).collect();
        let area = Area::new(Id::unique("notices")).pivot(Align2::CENTER_TOP).fade_in(false);
        area.fixed_pos(within.center_top() + vec2(0.0, 8.0)).show(ui.ctx(), |ui| {
            ui.set_width((within.width() - 16.0).clamp(100.0, WIDTH));
            ui.set_max_height(within.height());
            let hidden = self.active.len().saturating_sub(SHOWN_LIMIT);
            let cards = errors.len().min(SHOWN_LIMIT) + self.active.len() - hidden;
            let height = (within.height() * 0.7 / cards as f32 - 40.0).max(30.0);
            for (plugin, error) in errors.iter().take(SHOWN_LIMIT).map(|it| (&it.plugin, &it.message)) {
                let title = if plugin.is_empty() {
                    "The build failed".to_owned()
                } else {
                    format!("{plugin} does not compile")
                };
                let text = RichText::new(cut(error)).monospace();
                if ui.push_id(error, |ui| card(ui, Code::BuildFailed, &title, text, height)).inner {
                    self.dismissed.push(error.clone());
                }
            }
            for index in (hidden..self.active.len()).rev() {
                let problem = &game.simulation.problems.all()[self.active[index]];
                let text = RichText::new(cut(&problem.diagnostic.to_string()));
                if ui.push_id(self.active[index], |ui| card(ui, problem.code, &title(problem), text, height)).inner {
                    self.active.remove(index);
                }
            }
            if hidden > 0 && ui.button(format!("Dismiss these and {hidden} more")).test_id("dismiss all").clicked() {
                self.active.clear();
            }
        });
    }
}

/// Lists the problems so far, newest first, including dismissed ones.
pub fn list(ui: &mut Ui, problems: &[Problem]) {
    /// There may be thousands of problems, each of any number of lines.
    const LISTED_LIMIT: usize = 100;
    if problems.is_empty() {
        ui.weak("Nothing has gone wrong.");
    }
    for problem in problems.iter().rev().take(LISTED_LIMIT) {
        ui.colored_label(color(problem.code), title(problem));
        ui.label(cut(&problem.diagnostic.to_string()));
    }
    if problems.len() > LISTED_LIMIT {
        ui.weak(format!("The log has {} more.", problems.len() - LISTED_LIMIT));
    }
}

/// Returns whether the user dismissed the card.
fn card(ui: &mut Ui, code: Code, title: &str, text: RichText, height: f32) -> bool {
    let frame = Frame::new().fill(PANEL).stroke(Stroke::new(1.0, color(code))).corner_radius(5).inner_margin(7);
    let card = frame.show(ui, |ui| {
        let title = Label::new(RichText::new(title).color(color(code))).truncate();
        let dismiss =
            |ui: &mut Ui| ui.add(Button::new("✕").frame(false)).test_id(format_args!("dismiss {}", code.name()));
        let (_, dismiss) = Sides::new().shrink_left().show(ui, |ui| ui.add(title), dismiss);
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink([false, true])
            .show(ui, |ui| ui.label(text));
        dismiss.on_hover_text("Dismiss").clicked()
    });
    card.inner
}

fn title(Problem { code, count, .. }: &Problem) -> String {
    if *count > 1 { format!("{} ({count} times)", code.name()) } else { code.name().to_owned() }
}

fn color(code: Code) -> egui::Color32 {
    if code.is_warning() { ACCENT } else { ERROR }
}

fn cut(text: &str) -> &str {
    text[..text.floor_char_boundary(TEXT_LIMIT)].trim_end()
}
