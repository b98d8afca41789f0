//! The three docks around the view. Each has tabs, which can be dragged to another.

use std::path::PathBuf;

use egui::{Button, DragAndDrop, Panel, Sense, Stroke, StrokeKind, Ui};
use kumiki::Field;
use kumiki::value::{from_bytes, to_bytes};
use kumiki_base::files::write_atomically;
use kumiki_runtime::Game;

use crate::test_ids::{self, TestId};
use crate::theme::ACCENT;

pub const OBJECTS: &str = "Objects";
pub const DETAILS: &str = "Details";
pub const ASSETS: &str = "Assets";
pub const PROBLEMS: &str = "Problems";
pub const PLUGINS: &str = "Plugins";
pub const PERFORMANCE: &str = "Performance";
pub const PLAY_EDITS: &str = "Edits from playing";

const SIDES: [&str; 3] = ["left", "right", "bottom"];
const BOTTOM: usize = 2;

#[derive(Clone, Default, PartialEq, Field)]
struct Dock {
    tabs: Vec<String>,
    /// Empty while the dock is folded.
    current: String,
    size: f32,
}

pub struct Docks {
    docks: [Dock; 3],
    /// The layout as its file has it.
    stored: [Dock; 3],
    file: PathBuf,
    /// Counts the resets, so that egui forgets the sizes too.
    generation: u32,
}

struct DraggedTab(String);

impl Docks {
    /// The editor and the running game each have their own layout.
    pub fn new(game: &Game) -> Self {
        let name = if game.workspace.opened().is_some() { "edit" } else { "game" };
        let file = game.simulation.assets().folders().game().join(".kumiki/layout").join(name);
        let read: Option<[Dock; 3]> = std::fs::read(&file).ok().and_then(|bytes| from_bytes(&bytes));
        let is_whole = |docks: &[Dock; 3]| {
            let has = |tab: &String| docks.iter().any(|dock| dock.tabs.contains(tab));
            docks.iter().all(|dock| dock.size > 0.0) && initial(game).iter().flat_map(|dock| &dock.tabs).all(has)
        };
        let docks = read.filter(is_whole).unwrap_or_else(|| initial(game));
        Self { stored: docks.clone(), docks, file, generation: 0 }
    }

    pub fn reset(&mut self, game: &Game) {
        (self.docks, self.generation) = (initial(game), self.generation + 1);
    }

    /// A tab that no dock has goes to the bottom.
    pub fn reveal(&mut self, tab: &str) {
        let dock = &mut self.docks[self.side_of(tab).unwrap_or(BOTTOM)];
        dock.tabs.extend((!dock.tabs.iter().any(|it| it == tab)).then(|| tab.to_owned()));
        tab.clone_into(&mut dock.current);
    }

    pub fn close(&mut self, tab: &str) {
        for dock in &mut self.docks {
            dock.tabs.retain(|it| it != tab);
            if dock.current == tab {
                dock.current = dock.tabs.first().cloned().unwrap_or_default();
            }
        }
    }

    pub fn has(&self, tab: &str) -> bool {
        self.side_of(tab).is_some()
    }

    /// `title` gives a tab's text, and `content` shows it.
    pub fn show(&mut self, ui: &mut Ui, title: impl Fn(&str) -> String, mut content: impl FnMut(&mut Ui, &str)) {
        let (whole, is_dragging) = (ui.available_size(), DragAndDrop::has_payload_of_type::<DraggedTab>(ui.ctx()));
        for side in [1, 0, BOTTOM] {
            let Dock { tabs, current, size } = self.docks[side].clone();
            if tabs.is_empty() && !is_dragging {
                continue;
            }
            let id = (side, self.generation, current.is_empty());
            let (panel, most) = match side {
                0 => (Panel::left(id), whole.x * 0.3),
                1 => (Panel::right(id), whole.x * 0.45),
                _ => (Panel::bottom(id), whole.y * 0.6),
            };
            let panel = match current.is_empty() {
                true => panel.resizable(false).exact_size(if side == BOTTOM { 28.0 } else { 60.0 }),
                false => panel.resizable(true).default_size(size).size_range(100.0..=most.max(100.0)),
            };
            let shown = panel.show(ui, |ui| {
                ui.add_space(2.0);
                ui.horizontal_wrapped(|ui| tabs.iter().for_each(|tab| self.show_tab(ui, side, tab, &title(tab))));
                if !current.is_empty() {
                    ui.push_id(&current, |ui| content(ui, &current));
                }
                ui.take_available_space();
            });
            let rect = shown.response.rect;
            test_ids::add(ui.ctx(), format!("dock {}", SIDES[side]), rect);
            if !current.is_empty() && ui.input(|input| input.pointer.any_down()) {
                self.docks[side].size = if side == BOTTOM { rect.height() } else { rect.width() };
            }
            if is_dragging && ui.input(|input| input.pointer.latest_pos()).is_some_and(|at| rect.contains(at)) {
                ui.painter().rect_stroke(rect, 3.0, Stroke::new(2.0, ACCENT), StrokeKind::Inside);
                let dropped = ui
                    .input(|input| input.pointer.any_released())
                    .then(|| DragAndDrop::take_payload::<DraggedTab>(ui.ctx()));
                if let Some(tab) = dropped.flatten() {
                    self.close(&tab.0);
                    self.docks[side].tabs.push(tab.0.clone());
                    self.reveal(&tab.0);
                }
            }
        }
        if self.docks != self.stored && !ui.input(|input| input.pointer.any_down()) {
            self.stored.clone_from(&self.docks);
            // A game in a read-only folder starts with the usual layout each time.
            _ = self.store();
        }
    }

    fn show_tab(&mut self, ui: &mut Ui, side: usize, tab: &str, title: &str) {
        let is_current = self.docks[side].current == tab;
        let button = ui.add(
            Button::new(title).selected(is_current).frame_when_inactive(is_current).sense(Sense::CLICK | Sense::DRAG),
        );
        let button = button.test_id(tab.to_lowercase());
        button.dnd_set_drag_payload(DraggedTab(tab.to_owned()));
        if button.clicked() {
            self.docks[side].current = if is_current && side == BOTTOM { String::new() } else { tab.to_owned() };
        }
        // The tabs of plugins have a dot in their names.
        if tab.contains('.') && ui.add(Button::new("✕").frame(false)).test_id(format_args!("close {tab}")).clicked() {
            self.close(tab);
        }
    }

    fn side_of(&self, tab: &str) -> Option<usize> {
        self.docks.iter().position(|dock| dock.tabs.iter().any(|it| it == tab))
    }

    fn store(&self) -> std::io::Result<()> {
        let ignore = self.file.with_file_name(".gitignore");
        self.file.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(ignore, "*\n")?;
        write_atomically(&self.file, &to_bytes(&self.docks))
    }
}

fn initial(game: &Game) -> [Dock; 3] {
    let dock = |tabs: &[&str], is_open: bool, size| {
        let current = if is_open { tabs[0].to_owned() } else { String::new() };
        Dock { tabs: tabs.iter().map(|&tab| tab.to_owned()).collect(), current, size }
    };
    let bottom = dock(&[ASSETS, PROBLEMS, PLUGINS, PERFORMANCE], game.workspace.opened().is_some(), 230.0);
    [dock(&[OBJECTS], true, 220.0), dock(&[DETAILS], true, 340.0), bottom]
}
