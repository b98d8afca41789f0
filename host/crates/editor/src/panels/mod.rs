//! The editor's panels, and their arrangement in the window.

pub mod assets;
mod coroutines;
mod performance;
mod play_edits;
mod plot;
mod plugins;
mod thumbnails;
mod tools;

use egui::{Label, Panel, Rect, RichText, ScrollArea, Ui};
use kumiki::{Key, Layer};
use kumiki_base::Result;
use kumiki_runtime::Game;

use crate::details::Details;
use crate::dialogs::Dialog;
use crate::dock::{self, Docks};
use crate::notifications;
use crate::request::Request;
use crate::test_ids::TestId;
use crate::theme::{ACCENT, ERROR, SUCCESS};
use crate::toolbar::{self, Scrubber};
use crate::tree::{Item, Tree};
use crate::view::GameView;

const EDITING_HELP: &str = "Drag: select, or move the selection   ·   Right button + WASD: fly   ·   Alt + drag: orbit   \
    ·   F: look at the selection   ·   Ctrl+K: all commands";
const SELECTING_HELP: &str = "Click: select   ·   Right button + WASD: fly   ·   Ctrl+K: all commands   ·   F1: close";
const PLAYING_HELP: &str = "The mouse plays the game   ·   F1: close";

pub struct Panels {
    /// What is selected while no object is: a layer by its name, or with `None` the resources.
    pub other: Option<Option<String>>,
    pub view: GameView,
    pub requests: Vec<Request>,
    /// The result of the last request, if it has a message to show.
    pub status: Option<Result<String>>,
    pub dialog: Option<Dialog>,
    pub wants_to_close: bool,
    pub docks: Docks,
    pub tree: Tree,
    pub details: Details,
    pub assets: assets::Browser,
    pub tools: tools::Tools,
    play_edits: play_edits::PlayEdits,
    scrubber: Scrubber,
    performance: performance::Performance,
    /// The workspace's version and the simulation's load count at the last sync.
    synced: (u64, u64),
}

impl Panels {
    pub fn new(game: &Game) -> Self {
        let (other, view, requests, status, dialog, tree, details, assets, tools) = Default::default();
        let (play_edits, scrubber, performance, synced) = Default::default();
        let (docks, wants_to_close) = (Docks::new(game), false);
        Self {
            other,
            view,
            requests,
            status,
            dialog,
            wants_to_close,
            docks,
            tree,
            details,
            assets,
            tools,
            play_edits,
            scrubber,
            performance,
            synced,
        }
    }

    /// Picks up the changes made while the editor was closed.
    pub fn refresh(&mut self) {
        self.tree.refresh();
        self.details.refresh();
    }

    /// `keys` are the held keys, for the free camera. Returns the view's part of the window.
    pub fn show(&mut self, ui: &mut Ui, game: &mut Game, keys: &[Key]) -> Rect {
        Panel::top("toolbar")
            .show(ui, |ui| ui.horizontal(|ui| toolbar::show(ui, game, &mut self.scrubber, &mut self.requests)));
        Panel::bottom("status").show(ui, |ui| ui.horizontal(|ui| self.status_bar(ui, game)));
        self.show_conflict(ui, game);
        self.sync(game);
        let (item, layer, problems) = (self.item(game), self.layer(game), game.simulation.problems.all().len());
        let Self { docks, tree, details, assets, tools, play_edits, performance, requests: out, .. } = self;
        let title = |tab: &str| {
            if tab == dock::PROBLEMS && problems > 0 { format!("{tab} ({problems})") } else { tab.to_owned() }
        };
        docks.show(ui, title, |ui, tab| match tab {
            dock::OBJECTS => tree.show(ui, game, item, out),
            dock::ASSETS => assets.show(ui, game, out),
            _ => {
                let area =
                    ScrollArea::vertical().id_salt(item.filter(|_| tab == dock::DETAILS).map(|it| it.salt(game)));
                area.auto_shrink(false).show(ui, |ui| match tab {
                    dock::DETAILS => {
                        details.show(ui, game, item, out);
                        if let &[object] = game.selection() {
                            coroutines::show(ui, &mut game.simulation, object, out);
                        }
                    }
                    dock::PLUGINS => plugins::show(ui, game),
                    dock::PERFORMANCE => performance.show(ui, &mut game.simulation),
                    dock::PROBLEMS => notifications::list(ui, game.simulation.problems.all()),
                    dock::PLAY_EDITS => play_edits.show(ui, game, out),
                    name => tools.show(ui, game, name, layer, out),
                });
            }
        });
        self.tools.brush.take_if(|name| !self.docks.has(name));
        Panel::top("view options")
            .show(ui, |ui| ui.horizontal_wrapped(|ui| self.view.show_options(ui, game, layer, &mut self.requests)));
        let dab = self.view.show(ui, game, layer, self.tools.brush.is_some(), keys, &mut self.requests);
        self.requests.extend(dab.and_then(|cursor| self.tools.paint(game, layer, cursor)));
        self.dialog.take_if(|dialog| !dialog.show(ui, game, &mut self.requests));
        for request in std::mem::take(&mut self.requests) {
            self.status = self.carry_out(game, request).transpose();
            self.details.refresh();
            ui.ctx().request_repaint();
        }
        self.view.rect
    }

    pub fn selected_layer(&self, game: &Game) -> Option<Layer> {
        game.simulation.world().layers.find(self.other.as_ref()?.as_ref()?)
    }

    /// The layer that new objects go to.
    pub fn layer(&self, game: &Game) -> Layer {
        let world = game.simulation.world();
        let of_selection = game.selection().last().and_then(|&object| world.layer_of(object));
        let of_camera = || self.view.free_camera(game).map(|it| it.0).or(world.layers.order().first().copied());
        of_selection.or(self.selected_layer(game)).or_else(of_camera).unwrap_or_default()
    }

    /// What the details show.
    fn item(&self, game: &Game) -> Option<Item> {
        let resources = (self.other == Some(None)).then_some(Item::Resources);
        game.selection().last().copied().map(Item::Object).or(self.selected_layer(game).map(Item::Layer)).or(resources)
    }

    fn sync(&mut self, game: &mut Game) {
        let world = game.simulation.world();
        if !game.selection().iter().all(|&object| world.objects.is_alive(object)) {
            game.select(game.selection().iter().copied().filter(|&object| world.objects.is_alive(object)).collect());
        }
        let now = (game.workspace.version, game.simulation.loads());
        if std::mem::replace(&mut self.synced, now) != now {
            self.refresh();
            // Picking uses the draw list, whose objects and layers may have been replaced.
            game.step_in_editor(false);
            game.draw_list(1.0, self.view.free_camera(game));
        }
        match (
            game.workspace.set_aside().next().is_some() && game.simulation.is_editing(),
            self.docks.has(dock::PLAY_EDITS),
        ) {
            (true, false) => self.docks.reveal(dock::PLAY_EDITS),
            (false, true) => self.docks.close(dock::PLAY_EDITS),
            _ => {}
        }
    }

    fn show_conflict(&mut self, ui: &mut Ui, game: &Game) {
        let Some(file) = game.documents().conflicts().next() else { return };
        Panel::top("conflict").show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(ACCENT, format!("Another program has changed {file} where you have unsaved edits."));
                for (text, name, keeps_edits) in
                    [("Keep my version", "keep mine", true), ("Take the file's", "take theirs", false)]
                {
                    self.requests
                        .extend(ui.button(text).test_id(name).clicked().then_some(Request::Resolve(file, keeps_edits)));
                }
            })
        });
    }

    fn status_bar(&self, ui: &mut Ui, game: &Game) {
        let text = match &self.status {
            Some(Ok(message)) => RichText::new(message).color(SUCCESS),
            Some(Err(error)) => RichText::new(error.to_string()).color(ERROR),
            None if game.simulation.is_editing() => RichText::new(EDITING_HELP),
            None => RichText::new(if self.view.is_playing { PLAYING_HELP } else { SELECTING_HELP }),
        };
        ui.add(Label::new(text).truncate());
    }
}
