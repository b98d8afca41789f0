//! The edits that were made while the scene played, from which the user chooses those to keep.

use egui::Ui;
use foldhash::HashSet;
use kumiki_runtime::Game;

use crate::request::Request;
use crate::test_ids::TestId;

#[derive(Default)]
pub struct PlayEdits {
    unchecked: HashSet<usize>,
}

impl PlayEdits {
    pub fn show(&mut self, ui: &mut Ui, game: &Game, out: &mut Vec<Request>) {
        ui.horizontal(|ui| {
            for (text, name, keeps) in
                [("Keep the checked ones", "keep edits", true), ("Discard all", "discard edits", false)]
            {
                if ui.button(text).test_id(name).clicked() {
                    let unchecked = std::mem::take(&mut self.unchecked);
                    let indices = 0..game.workspace.set_aside().count();
                    out.push(Request::KeepEdits(indices.map(|index| keeps && !unchecked.contains(&index)).collect()));
                }
            }
            ui.weak("The scene is as it was before it played.");
        });
        for (index, label) in game.workspace.set_aside().enumerate() {
            if ui
                .checkbox(&mut !self.unchecked.contains(&index), label)
                .test_id(format_args!("edit {}", index + 1))
                .changed()
            {
                _ = self.unchecked.remove(&index) || self.unchecked.insert(index);
            }
        }
    }
}
