//! The inspector: panels drawn over the game, for viewing and editing it while it runs.
//!
//! It changes the world only through [`Game::edit`]. egui is not created while the inspector is closed and no
//! notification is showing.

mod changes;
mod details;
mod fields;
mod gui;
mod history;
mod notifications;
mod panels;
mod request;
mod routing;
mod test_ids;
mod theme;
mod toolbar;
mod tree;
mod view;

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::Rect;
use gui::Gui;
use kumiki::{Layer, Object};
use kumiki_render::Gpu;
use kumiki_runtime::window::{Event, Window};
use kumiki_runtime::{Game, Overlay};
use kumiki_world::View;
use notifications::Notifications;
use panels::Panels;
use routing::Routing;
use serde_json::{Value as Json, json};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Selection {
    #[default]
    Nothing,
    Resources,
    Layer(Layer),
    Object(Object),
}

impl Selection {
    fn object(self) -> Option<Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

pub struct Inspector {
    is_open: bool,
    gui: Option<Gui>,
    panels: Panels,
    notifications: Notifications,
    routing: Routing,
    /// The part of the window that no panel covers.
    free_rect: Rect,
    window: Arc<winit::window::Window>,
    device_generation: u32,
    /// The number of rendered frames, and the total time that the inspector took in them.
    frames_drawn: u64,
    spent: Duration,
}

impl Inspector {
    pub fn overlay(window: &Window) -> Box<dyn Overlay> {
        let (panels, notifications, routing) = Default::default();
        let (device_generation, window) = (window.device_generation(), Arc::clone(window.native()));
        let (free_rect, frames_drawn, spent) = (Rect::NOTHING, 0, Duration::ZERO);
        Box::new(Self {
            is_open: false,
            gui: None,
            panels,
            notifications,
            routing,
            free_rect,
            window,
            device_generation,
            frames_drawn,
            spent,
        })
    }

    fn toggle(&mut self, game: &mut Game) {
        self.is_open = !self.is_open;
        if self.is_open {
            self.panels.refresh();
            self.pass(game);
        } else {
            self.gui = None;
        }
    }

    fn pass(&mut self, game: &mut Game) {
        let Self { gui, window, routing, panels, notifications, free_rect, is_open, .. } = self;
        let gui = gui.get_or_insert_with(|| {
            let mut gui = Gui::new(Arc::clone(window));
            routing.cursor.iter().chain(&routing.modifiers).for_each(|event| gui.feed(event));
            gui
        });
        gui.pass(|ui| {
            *free_rect = if *is_open { panels.show(ui, game, &routing.keys) } else { ui.max_rect() };
            notifications.show(ui, *free_rect, game);
        });
        self.release_keys(game);
    }
}

impl Overlay for Inspector {
    fn is_open(&self) -> bool {
        self.is_open
    }

    fn handle_event(&mut self, event: Event, game: &mut Game) {
        self.route(event, game);
    }

    fn update(&mut self, game: &mut Game, window: &Window) -> Option<(Layer, View)> {
        let started = Instant::now();
        let has_new_device =
            std::mem::replace(&mut self.device_generation, window.device_generation()) != self.device_generation;
        let is_showing = self.notifications.update(game) || self.is_open;
        if has_new_device || !is_showing {
            self.gui = None;
        }
        if is_showing {
            self.pass(game);
        }
        (self.frames_drawn, self.spent) = (self.frames_drawn + 1, self.spent + started.elapsed());
        self.panels.view.free_camera().filter(|_| self.is_open)
    }

    fn paint(&mut self, game: &Game, gpu: &Gpu, target: &wgpu::Texture) {
        if let Some(gui) = &mut self.gui {
            let started = Instant::now();
            let gizmos = if self.is_open { self.panels.view.gizmos(game, self.panels.selection) } else { Vec::new() };
            let commands = gui.paint(gpu, target, gizmos);
            self.spent += started.elapsed();
            // Not timed, because a software driver blocks here until it has drawn the game.
            gpu.queue.submit(commands);
        }
    }

    fn report(&self, game: &Game) -> Json {
        let widgets = self.gui.iter().flat_map(|gui| test_ids::all(&gui.context));
        let widgets = widgets.map(|(name, rect)| (name, json!([rect.left(), rect.top(), rect.width(), rect.height()])));
        json!({
            "open": self.is_open,
            "drawn": self.gui.is_some(),
            "typing": self.has_keyboard(),
            "selected": self.panels.selection.object().and_then(|object| game.simulation.world().name(object)),
            "status": self.panels.status.clone().map(|status| status.unwrap_or_else(|error| error.to_string())),
            "pictures": self.frames_drawn,
            "seconds": self.spent.as_secs_f64(),
            "widgets": widgets.collect::<Json>(),
        })
    }
}
