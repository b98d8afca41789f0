//! The layout of the inspector's panels, and the handling of their requests.

mod coroutines;
mod performance;
mod plot;
mod plugins;
mod tools;

use egui::{Align, Button, Label, Layout, Panel, Rect, RichText, ScrollArea, Ui};
use kumiki::value::Value;
use kumiki::{Key, Layer, Object};
use kumiki_base::Result;
use kumiki_runtime::Game;
use kumiki_sim::Edit;

use crate::changes::{Change, EditTarget};
use crate::details::Details;
use crate::fields::Step;
use crate::history::{Direction, History};
use crate::request::Request;
use crate::test_ids::TestId;
use crate::theme::{ERROR, SUCCESS};
use crate::toolbar::{self, Scrubber};
use crate::tree::Tree;
use crate::view::GameView;
use crate::{Selection, notifications};

const SELECTING_HELP: &str =
    "Click: select   ·   Drag: move   ·   Right button + WASD: fly   ·   Wheel: zoom   ·   F1: close";
const PLAYING_HELP: &str = "The mouse plays the game   ·   F1: close";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Plugins,
    Performance,
    Problems,
}

#[derive(Default)]
pub struct Panels {
    pub selection: Selection,
    pub view: GameView,
    pub history: History,
    pub requests: Vec<Request>,
    /// The result of the last request, if it has a message to show.
    pub status: Option<Result<String>>,
    tree: Tree,
    details: Details,
    scrubber: Scrubber,
    performance: performance::Performance,
    tools: tools::Tools,
    tab: Option<Tab>,
    /// The simulation's load count at the last sync. It changes when a load replaces the world.
    loads: u64,
}

impl Panels {
    /// Picks up the changes made while the inspector was closed.
    pub fn refresh(&mut self) {
        self.tree.refresh();
        self.details.refresh();
    }

    /// `keys` are the held keys, for the free camera. Returns the part of the window that no panel covers.
    pub fn show(&mut self, ui: &mut Ui, game: &mut Game, keys: &[Key]) -> Rect {
        let size = ui.available_size();
        Panel::top("toolbar").show(ui, |ui| ui.horizontal(|ui| self.toolbar(ui, game)));
        Panel::bottom("status").show(ui, |ui| ui.horizontal(|ui| self.status_bar(ui, game)));
        self.sync(game);
        let (selection, mut chosen) = (self.selection, self.selection);
        Panel::right("details").default_size(340.0).size_range(180.0..=(size.x * 0.45).max(180.0)).show(ui, |ui| {
            ui.add_space(4.0);
            ScrollArea::vertical().id_salt(selection).auto_shrink(false).show(ui, |ui| {
                ui.push_id(selection, |ui| self.details.show(ui, &game.simulation, selection, &mut self.requests));
                selection
                    .object()
                    .into_iter()
                    .for_each(|object| coroutines::show(ui, &mut game.simulation, object, &mut self.requests));
            });
        });
        Panel::left("tree").default_size(220.0).size_range(120.0..=(size.x * 0.3).max(120.0)).show(ui, |ui| {
            ui.add_space(4.0);
            ui.horizontal(|ui| self.tree_header(ui, game));
            let double_clicked = self.tree.show(ui, game.simulation.world(), &mut chosen);
            double_clicked.into_iter().for_each(|object| self.view.focus_on(game, object));
        });
        if let Some(tab) = self.tab {
            let panel = Panel::bottom("tab").resizable(true).default_size(250.0);
            panel.size_range(60.0..=(size.y * 0.7).max(60.0)).show(ui, |ui| {
                ui.add_space(4.0);
                ScrollArea::vertical().id_salt(tab as u8).auto_shrink(false).show(ui, |ui| match tab {
                    Tab::Plugins => plugins::show(ui, game),
                    Tab::Performance => self.performance.show(ui, &mut game.simulation),
                    Tab::Problems => notifications::list(ui, game.simulation.problems.all()),
                });
            });
        }
        let (free_rect, mut picked) = (ui.available_rect_before_wrap(), chosen);
        self.requests.extend(self.view.show(ui, free_rect, game, &mut picked, keys).map(Request::Change));
        match self.view.show_plugin_gizmos(ui, free_rect, game, picked) {
            Ok(change) => self.requests.extend(change.map(Request::Change)),
            Err(error) => self.status = Some(Err(error)),
        }
        if picked != chosen {
            picked.object().into_iter().for_each(|object| self.tree.reveal(game.simulation.world(), object));
        }
        self.selection = picked;
        std::mem::take(&mut self.requests).into_iter().for_each(|request| self.handle_request(game, request));
        free_rect
    }

    fn sync(&mut self, game: &Game) {
        // A load has replaced the world that the undo steps refer to.
        if std::mem::replace(&mut self.loads, game.simulation.loads()) != self.loads {
            self.history = History::default();
            self.details.unsaved.clear();
            self.refresh();
        }
        let world = game.simulation.world();
        match self.selection {
            Selection::Object(object) if !world.objects.is_alive(object) => self.selection = Selection::Nothing,
            Selection::Layer(layer) if world.layers.get(layer).is_none() => self.selection = Selection::Nothing,
            _ => {}
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, game: &mut Game) {
        ui.set_height(26.0);
        toolbar::time_control(ui, &mut game.time_control);
        ui.separator();
        for (direction, name, text, keys) in
            [(Direction::Undo, "undo", "↶ Undo", "Ctrl+Z"), (Direction::Redo, "redo", "↷ Redo", "Ctrl+Y")]
        {
            let next = self.history.next(direction).map(|change| change.describe(game.simulation.world()));
            let button = ui.add_enabled(next.is_some(), Button::new(text)).test_id(name);
            if button.on_hover_text(format!("{keys}: {}", next.unwrap_or_default())).clicked() {
                self.requests.push(Request::UndoRedo(direction));
            }
        }
        ui.separator();
        let mouse = ui.add(Button::new("Mouse plays").selected(self.view.is_playing)).test_id("mouse plays");
        self.view.is_playing ^= mouse.on_hover_text("Send mouse input to the game instead of selecting").clicked();
        let is_free = self.view.free_camera().is_some();
        let camera = ui.add(Button::new("Free camera").selected(is_free)).test_id("free camera");
        if camera.on_hover_text("Look around without moving the game's own camera").clicked() {
            self.view.set_free_camera(game, self.selection, !is_free);
        }
        let (layer, parent) = self.place_for_new_objects(game);
        match layer.and_then(|layer| self.tools.show(ui, &mut game.simulation, layer, parent)) {
            Some(Ok(change)) => self.requests.push(Request::Change(change)),
            Some(Err(error)) => self.status = Some(Err(error)),
            None => {}
        }
        ui.separator();
        match game.timeline_range().map(|range| self.scrubber.show(ui, game, range)) {
            Some(Ok(())) => {}
            Some(Err(error)) => self.status = Some(Err(error)),
            None => _ = ui.weak(format!("frame {}", game.simulation.frame())),
        }
    }

    fn status_bar(&mut self, ui: &mut Ui, game: &Game) {
        let problems = format!("Problems ({})", game.simulation.problems.all().len());
        let tabs = [
            (Tab::Plugins, "plugins", "Plugins"),
            (Tab::Performance, "performance", "Performance"),
            (Tab::Problems, "problems", &problems),
        ];
        for (tab, name, text) in tabs {
            if ui.add(Button::new(text).selected(self.tab == Some(tab))).test_id(name).clicked() {
                self.tab = Some(tab).filter(|_| self.tab != Some(tab));
            }
        }
        ui.separator();
        let text = match &self.status {
            Some(Ok(message)) => RichText::new(message).color(SUCCESS),
            Some(Err(error)) => RichText::new(error.to_string()).color(ERROR),
            None => RichText::new(if self.view.is_playing { PLAYING_HELP } else { SELECTING_HELP }),
        };
        ui.add(Label::new(text).truncate());
    }

    fn place_for_new_objects(&self, game: &Game) -> (Option<Layer>, Option<Object>) {
        let world = game.simulation.world();
        match self.selection {
            Selection::Object(object) => (world.layer_of(object), Some(object)),
            Selection::Layer(layer) => (Some(layer), None),
            _ => (world.layers.order().first().copied(), None),
        }
    }

    fn tree_header(&mut self, ui: &mut Ui, game: &Game) {
        let world = game.simulation.world();
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let (layer, parent) = self.place_for_new_objects(game);
            let button = ui.add_enabled(layer.is_some(), Button::new("+ Object")).test_id("add object");
            if button.on_hover_text("Add an object under the selected object or layer").clicked() {
                let (name, components) = ("new object".to_owned(), vec![("Transform".to_owned(), Value::Keep)]);
                let spawn = layer.map(|layer| Edit::Spawn { layer, name, parent, components });
                self.requests.extend(spawn.map(|edit| Request::Change(Change::Edit(edit))));
            }
            let text = format!("{}: {} objects", game.simulation.scene(), world.objects.count());
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(text).truncate()));
        });
    }

    fn handle_request(&mut self, game: &mut Game, request: Request) {
        self.details.refresh();
        let (outcome, inverse) = match request {
            Request::Change(change) => (self.history.apply(game, change), self.history.next(Direction::Undo)),
            Request::UndoRedo(direction) => {
                let back = if direction == Direction::Undo { Direction::Redo } else { Direction::Undo };
                (self.history.step(game, direction), self.history.next(back))
            }
            Request::Restart(coroutine) => {
                return self.status =
                    Some(game.edit(Edit::Restart { coroutine }).map(|_| "restarted the coroutine".to_owned()));
            }
            Request::WriteBack { object, ty, field, file } => {
                let path: Vec<&str> = field.as_deref().into_iter().collect();
                let written =
                    file.and_then(|file| kumiki_scene::write_back(&mut game.simulation, object, ty, &path, file));
                let key = (object, game.simulation.world().types[ty].name.clone());
                if let Some(unsaved) = self.details.unsaved.get_mut(&key).filter(|_| written.is_ok()) {
                    unsaved.retain(|unsaved| field.as_ref().is_some_and(|field| field != unsaved));
                }
                self.status = Some(written.map(|written| written.to_string()));
                return;
            }
        };
        match inverse.filter(|_| outcome.is_ok()) {
            Some(Change::Set { target: EditTarget::Data(object, ty), path, .. }) => {
                let unsaved = self.details.unsaved.entry((*object, ty.clone())).or_default();
                match path.first() {
                    Some(Step::Field(field)) if !unsaved.contains(field) => unsaved.push(field.clone()),
                    _ => {}
                }
            }
            Some(&Change::Edit(Edit::Destroy { object: new })) => {
                self.selection = Selection::Object(new);
                self.tree.reveal(game.simulation.world(), new);
            }
            _ => self.tree.refresh(),
        }
        self.status = outcome.err().map(Err);
    }
}
