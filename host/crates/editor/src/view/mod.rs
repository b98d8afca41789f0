//! The view of the scene: selecting, dragging, dropping and moving the free camera.

mod camera;
mod geometry;
mod handles;
mod markings;
mod picking;
mod plugin_gizmos;
mod projection;

use camera::EditorCamera;
pub use camera::framing;
use egui::emath::GuiRounding;
use egui::{Button, DragValue, PointerButton, Pos2, Rect, Response, Sense, Shape, Stroke, StrokeKind, Ui};
pub use geometry::bounds_of;
use glam::Vec3;
pub use handles::Tool;
use handles::{Drag, Grip, Handles, Options, rounded, snapped};
use kumiki::{Key, Layer, Object, Space, SurfacePoint, Transform, Value};
use kumiki_base::unique_name;
use kumiki_runtime::Game;
use kumiki_runtime::editing::Action;
use kumiki_scene::Instances;
use kumiki_scene::editing::{NewObject, Placement};
use kumiki_world::{Area, View};
pub use picking::drop_to_ground;
use plugin_gizmos::PluginGizmos;
use projection::{Projection, ViewContext};

use crate::commands::{Command, is_in_prefab};
use crate::panels::assets::{DraggedAsset, object_for};
use crate::request::Request;
use crate::test_ids::{self, TestId};
use crate::theme::ACCENT;
use crate::tree::toggled;

/// Caps the time step in seconds, so that a slow rendered frame does not throw the camera far.
const MAX_FLY_DELTA: f32 = 0.25;
/// The distance between the points of a brush's stroke, in points.
const DAB_SPACING: f32 = 24.0;

/// What the left button is doing.
enum Gesture {
    Drag(Box<Drag>),
    /// With its corners.
    Box(Pos2, Pos2),
    /// With the point of the last dab.
    Stroke(Pos2),
    Orbit,
}

pub struct GameView {
    /// Its part of the window.
    pub rect: Rect,
    pub options: Options,
    /// Mouse input goes to the game instead of the editor.
    pub is_playing: bool,
    /// The right button is held in the view, so the keys move the free camera.
    pub is_flying: bool,
    /// The free camera of the last rendered frame.
    pub drawn_camera: Option<(Layer, View)>,
    /// The free camera of the running game, and that of the edited scene.
    cameras: [Option<EditorCamera>; 2],
    /// The file that was being edited in the last pass, and whether it was playing.
    shown: (Option<String>, bool),
    /// The free camera is yet to be placed in a scene that has just been opened.
    is_new: bool,
    gesture: Option<Gesture>,
    hovered: Option<Grip>,
    plugin_gizmos: PluginGizmos,
}

impl Default for GameView {
    fn default() -> Self {
        let (options, is_playing, is_flying, drawn_camera, cameras, shown, is_new, gesture, hovered, plugin_gizmos) =
            Default::default();
        Self {
            rect: Rect::ZERO,
            options,
            is_playing,
            is_flying,
            drawn_camera,
            cameras,
            shown,
            is_new,
            gesture,
            hovered,
            plugin_gizmos,
        }
    }
}

impl GameView {
    pub fn free_camera(&self, game: &Game) -> Option<(Layer, View)> {
        let camera = self.cameras[usize::from(game.simulation.is_editing())].as_ref()?;
        Some((game.simulation.world().layers.find(&camera.layer)?, camera.projection.view))
    }

    /// The free camera, which starts as that of `layer` if there is none.
    fn camera(&mut self, game: &Game, layer: Layer) -> Option<&mut EditorCamera> {
        let (cx, is_valid) = (self.context(game), self.free_camera(game).is_some());
        let camera = &mut self.cameras[usize::from(game.simulation.is_editing())];
        if !is_valid {
            let (mut projection, name) =
                (Projection::of_layer(cx, layer)?, &game.simulation.world().layers.get(layer)?.name);
            projection.view.area = Area::default();
            let ahead = picking::surface_at(cx, layer, cx.rect.center())?.position.distance(projection.view.position);
            *camera = Some(EditorCamera { layer: name.clone(), projection, distance: ahead.clamp(1.0, 200.0) });
        }
        let camera = camera.as_mut()?;
        camera.projection.rect = Projection::of_layer(cx, layer).map_or(cx.rect, |it| it.rect);
        Some(camera)
    }

    pub fn follow_rename(&mut self, old: &str, new: &str) {
        self.cameras.iter_mut().flatten().filter(|it| it.layer == old).for_each(|it| new.clone_into(&mut it.layer));
    }

    /// Moves the free camera to the objects, and into their layer.
    pub fn focus_on(&mut self, game: &Game, objects: &[Object]) {
        let world = game.simulation.world();
        let Some(layer) =
            objects.last().filter(|&&it| world.anchor_of(it).is_none()).and_then(|&it| world.layer_of(it))
        else {
            return;
        };
        self.cameras[usize::from(game.simulation.is_editing())]
            .take_if(|camera| camera.layer != world.layers[layer].name);
        let places = || geometry::around(objects.iter().map(|&object| world.current_pose(object).position));
        let bounds = bounds_of(&game.simulation, Some(game.last_draw_list()), objects).or_else(places);
        self.camera(game, layer).zip(bounds).into_iter().for_each(|(camera, bounds)| camera.focus_on(bounds));
    }

    /// Creates the object at a point of the view, or in its middle.
    pub fn creation(&self, game: &Game, mut object: NewObject, layer: Layer, at: Option<Pos2>) -> Request {
        let position = picking::surface_at(self.context(game), layer, at.unwrap_or(self.rect.center()))
            .unwrap_or_default()
            .position;
        let is_2d = game.simulation.world().layers.get(layer).is_some_and(|it| it.settings.camera == Space::TwoD);
        let on_grid = position.map(|it| snapped(it, self.options.steps[usize::from(is_2d)]));
        let position = if !self.options.snaps {
            position
        } else if is_2d {
            on_grid
        } else {
            on_grid.with_y(position.y)
        };
        object.components.insert(0, ("Transform".to_owned(), Value::of(&Transform::at(rounded(position)))));
        create(game, object, Placement { layer, ..Placement::default() })
    }

    /// The row of buttons above the view.
    pub fn show_options(&mut self, ui: &mut Ui, game: &Game, layer: Layer, out: &mut Vec<Request>) {
        let Options { tool, is_local, snaps, .. } = self.options;
        for (text, is_on, command, help) in [
            ("Move", tool == Tool::Move, Command::Use(Tool::Move), "W"),
            ("Rotate", tool == Tool::Rotate, Command::Use(Tool::Rotate), "E"),
            ("Scale", tool == Tool::Scale, Command::Use(Tool::Scale), "R"),
            ("Local", is_local, Command::ToggleLocal, "X: use the object's own axes"),
            ("Snap", snaps, Command::ToggleSnap, "Y, or hold Ctrl while dragging"),
        ] {
            let button = ui.add(Button::new(text).selected(is_on)).test_id(text.to_lowercase()).on_hover_text(help);
            out.extend(button.clicked().then(|| command.into()));
        }
        let is_2d = game.simulation.world().layers.get(layer).is_some_and(|it| it.settings.camera == Space::TwoD);
        let step = DragValue::new(&mut self.options.steps[usize::from(is_2d)]).range(0.001..=10_000.0).speed(0.05);
        ui.add(step).test_id("snap step").on_hover_text("The grid's spacing");
        let is_free = self.free_camera(game).is_some();
        let camera = ui.add(Button::new("Free camera").selected(is_free)).test_id("free camera");
        if camera.on_hover_text("Look around without moving the scene's own camera").clicked() {
            self.cameras[usize::from(game.simulation.is_editing())] = None;
            (!is_free).then(|| self.camera(game, layer));
        }
        if !game.simulation.is_editing() {
            let mouse = ui.add(Button::new("Mouse plays").selected(self.is_playing)).test_id("mouse plays");
            self.is_playing ^= mouse.on_hover_text("Send mouse input to the game instead of selecting").clicked();
        } else if is_in_prefab(game)
            && ui.button(format!("← Back to {}", game.workspace.last_scene())).test_id("back").clicked()
        {
            out.push(Request::Open(game.workspace.last_scene().to_owned()));
        }
    }

    /// `keys` are the held keys, for the free camera. With a brush, returns the next point of its stroke.
    pub fn show(
        &mut self,
        ui: &Ui,
        game: &mut Game,
        layer: Layer,
        has_brush: bool,
        keys: &[Key],
        out: &mut Vec<Request>,
    ) -> Option<SurfacePoint> {
        let rect = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        self.rect = Rect::from_min_size(rect.min, rect.size().max(egui::Vec2::splat(1.0)));
        test_ids::add(ui.ctx(), "view".to_owned(), self.rect);
        self.follow_workspace(game);
        (self.is_flying, self.hovered, self.plugin_gizmos) = Default::default();
        game.workspace.is_animated = false;
        if self.is_playing {
            return None;
        }
        let response = ui.interact(self.rect, ui.make_persistent_id("view"), Sense::CLICK | Sense::DRAG);
        self.control_camera(ui, &response, game, layer, keys);
        if let Some(asset) = response.dnd_release_payload::<DraggedAsset>() {
            let object = object_for(&game.simulation, &asset.0);
            let at = ui.input(|input| input.pointer.latest_pos());
            out.push(
                object
                    .map_or_else(|error| Request::Report(Err(error)), |object| self.creation(game, object, layer, at)),
            );
        }
        let dab = self.use_left_button(ui, &response, game, has_brush, out);
        if let (&[object], false) = (game.selection(), has_brush) {
            let outcome = self.plugin_gizmos.update(&mut game.simulation, object);
            game.workspace.is_animated = self.plugin_gizmos.is_animated;
            let projection = Projection::of(self.context(game), object);
            let action = projection.and_then(|it| {
                self.plugin_gizmos.drag(ui, self.rect, object, &it, game.drawn_pose(object).to_matrix())
            });
            out.extend(action.map(|action| Request::on(game, "adjust", &[object], [action])));
            if let Err(error) = outcome {
                ui.painter().text(
                    self.rect.left_bottom() + egui::vec2(6.0, -6.0),
                    egui::Align2::LEFT_BOTTOM,
                    error,
                    egui::FontId::proportional(12.0),
                    crate::theme::ERROR,
                );
            }
        }
        dab.and_then(|point| picking::surface_at(self.context(game), layer, point))
    }

    /// What is drawn over the scene.
    pub fn shapes(&self, game: &Game) -> Vec<Shape> {
        let (cx, mut shapes) = (self.context(game), Vec::new());
        if self.is_playing {
            return shapes;
        }
        let (last, world) = (game.selection().last().copied(), game.simulation.world());
        let layer =
            self.free_camera(game).map(|it| it.0).or(last.and_then(|it| world.layer_of(it))).unwrap_or_default();
        let is_empty = || {
            geometry::MESH_TYPES
                .iter()
                .all(|&ty| world.running_tables(ty).all(|it| world.tables[it].objects().is_empty()))
        };
        if let Some(projection) =
            Projection::of_layer(cx, layer).filter(|it| self.options.snaps || (!it.is_2d && is_empty()))
        {
            let middle = if projection.is_2d {
                projection.view.position.with_z(0.0)
            } else {
                last.map_or(Vec3::ZERO, |it| game.drawn_pose(it).position)
            };
            shapes.extend(markings::grid(&projection, middle, self.options.steps[usize::from(projection.is_2d)]));
        }
        shapes.extend(
            markings::icons(cx)
                .into_iter()
                .flat_map(|(it, icon, at)| markings::icon_shapes(icon, at, game.selection().contains(&it))),
        );
        shapes.extend(markings::outlines(cx));
        let active = if let Some(Gesture::Drag(drag)) = &self.gesture { Some(drag.grip) } else { self.hovered };
        shapes.extend(Handles::of(cx, self.options).into_iter().flat_map(|handles| handles.shapes(active)));
        if let Some((object, projection)) = last.and_then(|object| Some((object, Projection::of(cx, object)?))) {
            shapes.extend(self.plugin_gizmos.shapes(&projection, game.drawn_pose(object).to_matrix()));
        }
        if let Some(Gesture::Box(from, to)) = self.gesture {
            let rect = Rect::from_two_pos(from, to);
            shapes.push(Shape::rect_filled(rect, 0.0, ACCENT.gamma_multiply(0.1)));
            shapes.push(Shape::rect_stroke(rect, 0.0, Stroke::new(1.0, ACCENT), StrokeKind::Inside));
        }
        shapes
    }

    fn context<'a>(&self, game: &'a Game) -> ViewContext<'a> {
        ViewContext { game, rect: self.rect }
    }

    /// A file that is opened gets a new free camera, and a play begins with the game's camera and mouse.
    fn follow_workspace(&mut self, game: &mut Game) {
        let now = (game.workspace.opened().map(str::to_owned), game.workspace.is_playing());
        let before = std::mem::replace(&mut self.shown, now.clone());
        if before.1 != now.1 {
            (self.cameras[0], self.is_playing) = (None, now.1);
        }
        if before.0 != now.0 {
            (self.cameras[1], self.is_new) = (None, true);
            game.simulation.settle_assets();
            game.draw_list(1.0, None);
        }
        let world = game.simulation.world();
        let with_camera = world.layers.order().iter().copied().find(|&layer| world.camera_of(layer).is_some());
        let Some(layer) =
            with_camera.or(world.layers.order().first().copied()).filter(|_| std::mem::take(&mut self.is_new))
        else {
            return;
        };
        let is_prefab = is_in_prefab(game);
        let roots: Vec<Object> = world.in_update_order(world.tables.all()).into_iter().take(1).collect();
        game.workspace.expanded.extend(roots.iter().filter(|_| is_prefab));
        game.workspace.version += 1;
        let bounds = bounds_of(&game.simulation, Some(game.last_draw_list()), &roots).filter(|_| is_prefab);
        if let Some((camera, bounds)) = self.camera(game, layer).zip(bounds) {
            camera.projection.view = framing(bounds, camera.projection.is_2d);
            camera.focus_on(bounds);
        }
    }

    /// Returns the point of a brush's next dab.
    fn use_left_button(
        &mut self,
        ui: &Ui,
        response: &Response,
        game: &Game,
        has_brush: bool,
        out: &mut Vec<Request>,
    ) -> Option<Pos2> {
        let (cx, world, keys) = (self.context(game), game.simulation.world(), ui.input(|input| input.modifiers));
        let (handles, cursor) =
            (Handles::of(cx, self.options), response.interact_pointer_pos().or(response.hover_pos()));
        for (grip, line) in handles.iter().flat_map(Handles::grips) {
            let name = if let Grip::Axis(axis) = grip { ["x", "y", "z"][axis] } else { "center" };
            let point = line[line.len() / 8].lerp(line[line.len() / 8 + 1], 0.7);
            test_ids::add(ui.ctx(), format!("arrow {name}"), Rect::from_center_size(point, egui::Vec2::splat(2.0)));
        }
        self.hovered = handles.zip(cursor).and_then(|(handles, cursor)| handles.grip_at(cursor));
        let (cursor, is_down) =
            (cursor.or(ui.input(|it| it.pointer.latest_pos()))?, ui.input(|input| input.pointer.primary_down()));
        if response.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_pressed()) {
            let is_selected = |object| world.self_and_ancestors(object).any(|it| game.selection().contains(&it));
            let body = || hit_at(cx, cursor).filter(|it| is_selected(it.0) && !keys.shift).map(|it| Grip::Body(it.1));
            self.gesture = Some(match handles.zip(self.hovered.or_else(body)) {
                _ if keys.alt => Gesture::Orbit,
                _ if has_brush => Gesture::Stroke(Pos2::new(f32::MIN, f32::MIN)),
                Some((handles, grip)) => {
                    Gesture::Drag(Drag::new(world, game.selection(), handles, grip, cursor).into())
                }
                None => Gesture::Box(cursor, cursor),
            });
        }
        let (is_dragged, mut dab) = (response.dragged_by(PointerButton::Primary), None);
        match &mut self.gesture {
            Some(Gesture::Stroke(last)) if last.distance(cursor) >= DAB_SPACING && is_down => {
                (*last, dab) = (cursor, Some(cursor))
            }
            Some(Gesture::Drag(drag)) if is_dragged => {
                let actions = drag.actions(world, cursor, keys.command);
                out.extend((!actions.is_empty()).then(|| Request::on(game, drag.verb(), game.selection(), actions)));
            }
            Some(Gesture::Box(_, to)) if is_dragged => *to = cursor,
            Some(Gesture::Box(from, _)) if response.drag_stopped() => {
                let (found, kept) =
                    (picking::pick_box(cx, Rect::from_two_pos(*from, cursor)), game.selection().iter().copied());
                let kept: Vec<Object> = kept.filter(|it| (keys.shift || keys.command) && !found.contains(it)).collect();
                out.push(Request::Select([kept, found].concat()));
            }
            Some(Gesture::Box(..) | Gesture::Drag(_)) if response.clicked() && self.hovered.is_none() => {
                out.push(Request::Select(selection_by_click(cx, cursor, keys.shift || keys.command)));
            }
            _ => {}
        }
        self.gesture.take_if(|_| !is_down);
        dab
    }

    fn control_camera(&mut self, ui: &Ui, response: &Response, game: &Game, layer: Layer, keys: &[Key]) {
        let is_held = |button| response.is_pointer_button_down_on() && ui.input(|it| it.pointer.button_down(button));
        let (is_flying, is_orbiting) =
            (is_held(PointerButton::Secondary), matches!(self.gesture, Some(Gesture::Orbit)));
        let (wheel, seconds) = ui.input(|input| (input.smooth_scroll_delta().y, input.unstable_dt));
        let zoom = response.hover_pos().filter(|_| wheel != 0.0);
        self.is_flying = is_flying;
        if !(is_flying || is_orbiting || is_held(PointerButton::Middle) || zoom.is_some()) {
            return;
        }
        let Some(camera) = self.camera(game, layer) else { return };
        zoom.into_iter().for_each(|cursor| camera.zoom(wheel, cursor));
        if is_flying {
            camera.rotate(response.drag_delta());
            camera.fly(keys, seconds.min(MAX_FLY_DELTA));
            ui.ctx().request_repaint();
        } else if is_orbiting {
            camera.orbit(response.drag_delta());
        } else if is_held(PointerButton::Middle) {
            camera.pan(response.drag_delta());
        }
    }
}

/// Creates the object under a name that no other has.
pub fn create(game: &Game, object: NewObject, place: Placement) -> Request {
    let name = unique_name(&object.name, |name| game.simulation.world().find(name).is_some());
    Request::Act(format!("add {name}"), vec![Action::Create(NewObject { name, ..object }, place)])
}

/// The icon or else the object at a point, and the place on it.
fn hit_at(cx: ViewContext<'_>, point: Pos2) -> Option<(Object, Vec3)> {
    let icon = markings::icons(cx).into_iter().rfind(|it| it.2.distance(point) <= markings::ICON_RADIUS);
    let icon = icon.map(|(object, ..)| (object, cx.game.drawn_pose(object).position));
    icon.or_else(|| picking::pick(cx, point).map(|hit| (hit.object, hit.position)))
}

/// A click selects a whole prefab instance, and a second one the part.
fn selection_by_click(cx @ ViewContext { game, .. }: ViewContext<'_>, point: Pos2, toggles: bool) -> Vec<Object> {
    let Some((part, _)) = hit_at(cx, point) else {
        return game.selection().iter().copied().filter(|_| toggles).collect();
    };
    let whole = picking::whole_of(game, part);
    let is_inside = game.selection() == [whole] && game.simulation.subsystem::<Instances>().is_in_scene(part, None);
    if toggles { toggled(game.selection(), whole) } else { vec![if is_inside { part } else { whole }] }
}
