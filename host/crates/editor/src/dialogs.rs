//! The command palette, and the questions that the editor asks.

use egui::{Align2, Id, Key, Modal, ScrollArea, TextEdit, Ui, vec2};
use kumiki_runtime::Game;
use kumiki_runtime::editing::Action;

use crate::commands::Entry;
use crate::request::Request;
use crate::test_ids::TestId;
use crate::tree::Search;

/// Each has the text that is being typed.
#[derive(Clone)]
pub enum Dialog {
    /// With the index of the current line, among those that match.
    Palette(String, usize, Vec<Entry>),
    /// With whether it is 2D.
    NewScene(String, bool),
    MakePrefab(String),
    /// With the asset's present path.
    MoveAsset(String, String),
    Closing,
}

pub fn has_unsaved_work(game: &Game) -> bool {
    game.documents().unsaved().next().is_some() || game.workspace.set_aside().next().is_some()
}

impl Dialog {
    /// The palette, with the scenes and prefabs.
    pub fn files(game: &Game) -> Self {
        let files =
            ["scenes", "prefabs"].into_iter().flat_map(|folder| game.simulation.assets().folders().list(folder));
        let entries = files.filter(|path| path.ends_with(".toml"));
        Self::Palette(
            String::new(),
            0,
            entries
                .map(|path| Entry { menu: "Open", text: path.clone(), keys: "", request: Request::Open(path) })
                .collect(),
        )
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ui: &Ui, game: &Game, out: &mut Vec<Request>) -> bool {
        let area = Modal::default_area(Id::unique("dialog")).anchor(Align2::CENTER_TOP, vec2(0.0, 70.0)).fade_in(false);
        let modal = Modal::new(Id::unique("dialog")).area(area).show(ui.ctx(), |ui| {
            ui.set_width(420.0);
            match self {
                Self::Palette(typed, current, entries) => palette(ui, typed, current, entries).map(Some),
                Self::NewScene(name, is_2d) => {
                    ui.heading("New scene");
                    ui.horizontal(|ui| {
                        ui.selectable_value(is_2d, false, "3D").test_id("3d");
                        ui.selectable_value(is_2d, true, "2D").test_id("2d");
                    });
                    ask(ui, name, "Create", |name| Request::NewScene(name, *is_2d))
                }
                Self::MakePrefab(name) => {
                    ui.heading("Make a prefab of the selection");
                    ask(ui, name, "Create", |name| {
                        Request::Act(
                            format!("make the prefab {name}"),
                            vec![Action::MakePrefab(game.selection().to_vec(), name)],
                        )
                    })
                }
                Self::MoveAsset(to, from) => {
                    ui.heading(format!("Rename or move {from}"));
                    ui.label("The files that name it are changed to match. This clears the undo history.");
                    ask(ui, to, "Move", |to| Request::MoveAsset(from.clone(), to))
                }
                Self::Closing => closing(ui, game),
            }
        });
        let stays = !modal.should_close() && modal.inner.is_none();
        out.extend(modal.inner.flatten());
        stays
    }
}

/// Returns the answer once there is one. It is `None` for Cancel.
fn ask(
    ui: &mut Ui,
    typed: &mut String,
    verb: &str,
    request: impl FnOnce(String) -> Request,
) -> Option<Option<Request>> {
    let is_entered = text_line(ui, typed, "Name");
    let (is_confirmed, is_cancelled) =
        ui.horizontal(|ui| (ui.button(verb).test_id("confirm").clicked(), ui.button("Cancel").clicked())).inner;
    let is_done = (is_entered || is_confirmed) && !typed.trim().is_empty();
    (is_done || is_cancelled).then(|| is_done.then(|| request(typed.trim().to_owned())))
}

/// Returns whether Enter was pressed.
fn text_line(ui: &mut Ui, typed: &mut String, hint: &'static str) -> bool {
    let field = ui.add(TextEdit::singleline(typed).hint_text(hint).desired_width(f32::INFINITY)).test_id("dialog text");
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if !field.has_focus() {
        field.request_focus();
    }
    is_entered
}

fn palette(ui: &mut Ui, typed: &mut String, current: &mut usize, entries: &[Entry]) -> Option<Request> {
    let before = typed.clone();
    let [up, down] = [Key::ArrowUp, Key::ArrowDown]
        .map(|key| usize::from(ui.input_mut(|it| it.consume_key(Default::default(), key))));
    let is_entered = text_line(ui, typed, "Search");
    let words: Vec<Search> = typed.split_whitespace().map(Search::new).collect();
    let all = entries.iter().map(|entry| (format!("{}: {}", entry.menu, entry.text), entry));
    let mut found: Vec<_> = all.filter(|(text, _)| words.iter().all(|word| word.matches(text))).collect();
    // Lines whose words begin with what was typed come first.
    let begins = |text: &str, word: &str| {
        text.split([' ', '/', '.']).any(|it| it.to_lowercase().starts_with(&word.to_lowercase()))
    };
    found.sort_by_key(|(_, entry)| !typed.split_whitespace().last().is_none_or(|word| begins(&entry.text, word)));
    *current =
        if *typed == before { (*current + down).saturating_sub(up).min(found.len().saturating_sub(1)) } else { 0 };
    let mut chosen = found.get(*current).filter(|_| is_entered);
    ScrollArea::vertical().max_height(340.0).min_scrolled_height(340.0).show(ui, |ui| {
        ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
            for (index, line @ (text, entry)) in found.iter().enumerate() {
                chosen = chosen.or(entry.show(ui, text, index == *current).then_some(line));
                if index == *current && up + down > 0 {
                    ui.scroll_to_cursor(None);
                }
            }
        });
        found.is_empty().then(|| ui.weak("Nothing matches."));
    });
    chosen.map(|(_, entry)| entry.request.clone())
}

fn closing(ui: &mut Ui, game: &Game) -> Option<Option<Request>> {
    ui.heading("Save before closing?");
    game.documents().unsaved().for_each(|file| _ = ui.label(format!("{file} has unsaved edits.")));
    if let count @ 1.. = game.workspace.set_aside().count() {
        ui.label(format!("Edits from playing that you have not kept or discarded: {count}."));
    }
    let answers = [("Save", Some(Request::Close(true))), ("Discard", Some(Request::Close(false))), ("Cancel", None)];
    ui.horizontal(|ui| {
        answers
            .into_iter()
            .filter(|(text, _)| ui.button(*text).test_id(format_args!("closing {text}")).clicked())
            .last()
    })
    .inner
    .map(|it| it.1)
}
