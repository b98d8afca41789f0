//! The editor's window: panels around a view of the scene, or of the running game.
//!
//! It changes the game only through [`kumiki_runtime::editing`]. egui is not created while the editor is closed and no
//! notification is showing.

mod commands;
mod details;
mod dialogs;
mod dock;
mod fields;
mod gui;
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
use glam::Vec2;
use gui::Gui;
use kumiki_builtins::input::InputEvent;
use kumiki_render::{RenderError, Renderer};
use kumiki_runtime::window::{Event, Window};
use kumiki_runtime::{Game, Overlay, Redraw};
use notifications::Notifications;
use panels::Panels;
use routing::Routing;
use serde_json::{Value as Json, json};

pub struct Editor {
    is_open: bool,
    gui: Option<Gui>,
    panels: Panels,
    notifications: Notifications,
    routing: Routing,
    window: Arc<winit::window::Window>,
    device_generation: u32,
    /// The size that the game was last told its window has, while it has only the view.
    view_size: Option<egui::Vec2>,
    /// What the last rendered frame showed, and whether the next must draw the scene again.
    shown: Shown,
    is_scene_stale: bool,
    /// How often the window has asked for a frame, how many were rendered, and the time that the editor took in those.
    updates: u64,
    frames_drawn: u64,
    spent: Duration,
}

/// What can change the editor's picture without any input.
#[derive(Clone, Copy, Default, PartialEq)]
struct Shown {
    version: u64,
    problems: usize,
    build_errors: usize,
    is_loading: bool,
}

impl Shown {
    fn of(game: &Game) -> Self {
        let (problems, build_errors) = (game.simulation.problems.all().len(), game.build_errors().count());
        Self { version: game.workspace.version, problems, build_errors, is_loading: game.simulation.assets().is_busy() }
    }
}

impl Editor {
    pub fn overlay(window: &Window, game: &mut Game) -> Box<dyn Overlay> {
        let (notifications, routing, shown, (updates, frames_drawn, spent)) = Default::default();
        Box::new(Self {
            is_open: game.simulation.is_editing(),
            gui: None,
            panels: Panels::new(game),
            notifications,
            routing,
            window: Arc::clone(window.native()),
            device_generation: window.device_generation(),
            view_size: None,
            shown,
            is_scene_stale: true,
            updates,
            frames_drawn,
            spent,
        })
    }

    fn set_open(&mut self, is_open: bool, game: &mut Game) {
        if std::mem::replace(&mut self.is_open, is_open) == is_open {
            return;
        }
        self.drop_gui();
        if is_open {
            self.panels.refresh();
            self.pass(game);
        } else {
            let size = self.window.inner_size().to_logical::<f32>(self.window.scale_factor());
            self.view_size = None;
            game.push_input(InputEvent::Resize(Vec2::new(size.width, size.height).max(Vec2::ONE)));
        }
    }

    fn drop_gui(&mut self) {
        self.gui = None;
        self.panels.assets.thumbnails.clear();
        self.is_scene_stale = true;
    }

    fn pass(&mut self, game: &mut Game) {
        let Self { gui, window, routing, panels, notifications, is_open, .. } = self;
        let gui = gui.get_or_insert_with(|| {
            let mut gui = Gui::new(Arc::clone(window));
            routing.cursor.iter().chain(&routing.modifiers).for_each(|event| gui.feed(event));
            gui
        });
        let copied = gui.pass(|ui| {
            let view: Rect = if *is_open { panels.show(ui, game, &routing.keys) } else { ui.max_rect() };
            notifications.show(ui, view, game);
        });
        copied.into_iter().for_each(|text| routing::clipboard(game).write(text));
        let size = self.panels.view.rect.size();
        if self.is_open && self.view_size.replace(size) != Some(size) {
            game.push_input(InputEvent::Resize(Vec2::new(size.x, size.y)));
            game.workspace.version += 1;
        }
        self.release_keys(game);
    }
}

impl Overlay for Editor {
    fn is_open(&self) -> bool {
        self.is_open
    }

    fn handle_event(&mut self, event: Event, game: &mut Game) {
        self.route(event, game);
    }

    fn update(&mut self, game: &mut Game, window: &Window, alpha: f32) -> Redraw {
        let (started, is_editing) = (Instant::now(), game.simulation.is_editing());
        self.updates += 1;
        self.set_open(self.is_open || is_editing, game);
        let has_new_device =
            std::mem::replace(&mut self.device_generation, window.device_generation()) != self.device_generation;
        let is_showing = self.notifications.update(game) || self.is_open;
        if has_new_device || !is_showing {
            self.drop_gui();
        }
        let is_moving = |game: &Game| !game.simulation.is_editing() || game.workspace.is_animated;
        let is_still = self.shown == Shown::of(game) && !self.shown.is_loading && !is_moving(game);
        if is_still && self.gui.as_ref().is_some_and(Gui::is_idle) {
            return Redraw::Idle;
        }
        if is_showing {
            self.pass(game);
        }
        (self.frames_drawn, self.spent) = (self.frames_drawn + 1, self.spent + started.elapsed());
        game.step_in_editor(false);
        let camera = self.panels.view.free_camera(game).filter(|_| self.is_open);
        let has_moved = std::mem::replace(&mut self.panels.view.drawn_camera, camera) != camera;
        self.is_scene_stale |= has_moved || is_moving(game) || self.shown.is_loading || self.shown != Shown::of(game);
        if self.is_scene_stale {
            game.draw_list(if game.simulation.is_editing() { 1.0 } else { alpha }, camera);
        }
        self.shown = Shown::of(game);
        Redraw::Needed
    }

    fn draw(&mut self, game: &Game, renderer: &mut Renderer, target: &wgpu::Texture) -> Result<(), RenderError> {
        let list = game.last_draw_list();
        match self.gui.as_mut().filter(|_| self.is_open) {
            Some(gui) => {
                self.panels.assets.thumbnails.make_next(&gui.context, &game.simulation, renderer);
                if self.is_scene_stale {
                    gui.draw_view(renderer, list, target.format(), self.panels.view.rect)?;
                }
            }
            None => renderer.draw(list, target)?,
        }
        self.is_scene_stale = false;
        if let Some(gui) = &mut self.gui {
            let started = Instant::now();
            let view = self.is_open.then(|| (self.panels.view.rect, self.panels.view.shapes(game)));
            let commands = gui.paint(renderer.gpu(), target, view);
            self.spent += started.elapsed();
            // Not timed, because a software driver blocks here until it has drawn the game.
            renderer.gpu().queue.submit(commands);
        }
        Ok(())
    }

    fn allows_closing(&mut self, game: &mut Game) -> bool {
        // A text that is being typed counts as an edit.
        self.commit_typing(game);
        self.panels.requests.push(commands::Command::Quit.into());
        if dialogs::has_unsaved_work(game) {
            self.set_open(true, game);
            self.pass(game);
        }
        !dialogs::has_unsaved_work(game)
    }

    fn wants_to_close(&self) -> bool {
        self.panels.wants_to_close
    }

    fn report(&self, game: &Game) -> Json {
        let widgets = self.gui.iter().flat_map(|gui| test_ids::all(&gui.context));
        let widgets = widgets.map(|(name, rect)| (name, json!([rect.left(), rect.top(), rect.width(), rect.height()])));
        let selection: Vec<_> = game.selection().iter().map(|&object| game.simulation.world().name(object)).collect();
        json!({
            "open": self.is_open,
            "drawn": self.gui.is_some(),
            "typing": self.has_keyboard(),
            "selected": selection.last(),
            "selection": selection,
            "status": self.panels.status.clone().map(|status| status.unwrap_or_else(|error| error.to_string())),
            "updates": self.updates,
            "pictures": self.frames_drawn,
            "seconds": self.spent.as_secs_f64(),
            "widgets": widgets.collect::<Json>(),
        })
    }
}
