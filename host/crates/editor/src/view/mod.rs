//! Mouse control of the game view: selecting, dragging and moving the free camera.

mod camera;
mod drag;
mod geometry;
mod gizmos;
mod picking;
mod plugin_gizmos;
mod projection;

use camera::EditorCamera;
use drag::Drag;
use egui::{PointerButton, Pos2, Rect, Response, Sense, Shape, Ui};
use kumiki::value::Value;
use kumiki::{Key, Layer, Object, Transform};
use kumiki_base::Result;
use kumiki_runtime::Game;
use kumiki_world::{Area, Builtins, View};
use plugin_gizmos::PluginGizmos;
use projection::{Projection, ViewContext};

use crate::changes::{Change, EditTarget};
use crate::fields::Step;
use crate::{Selection, test_ids};

/// How near the cursor must be to an arrow, in points.
const ARROW_HIT_RADIUS: f32 = 8.0;
/// Caps the time step in seconds, so that a slow rendered frame does not throw the camera far.
const MAX_FLY_DELTA: f32 = 0.25;

#[derive(Default)]
pub struct GameView {
    /// Mouse input goes to the game instead of the editor.
    pub is_playing: bool,
    /// The right button is held in the view, so the keys move the free camera.
    pub is_flying: bool,
    camera: Option<EditorCamera>,
    drag: Option<Drag>,
    active_axis: Option<usize>,
    plugin_gizmos: PluginGizmos,
    window: egui::Vec2,
}

impl GameView {
    pub fn free_camera(&self) -> Option<(Layer, View)> {
        self.camera.map(|camera| (camera.layer, camera.projection.view))
    }

    pub fn set_free_camera(&mut self, game: &Game, selection: Selection, is_free: bool) {
        self.camera = self
            .camera
            .or_else(|| initial_camera(ViewContext { game, window: self.window }, selection))
            .filter(|_| is_free);
    }

    /// Moves the free camera to an object.
    pub fn focus_on(&mut self, game: &Game, object: Object) {
        let world = game.simulation.world();
        if world.anchor_of(object).is_none() {
            self.camera.take_if(|camera| Some(camera.layer) != world.layer_of(object));
            self.set_free_camera(game, Selection::Object(object), true);
            let camera = self.camera.as_mut().filter(|camera| Some(camera.layer) == world.layer_of(object));
            camera.into_iter().for_each(|camera| camera.focus_on(world.current_pose(object).position));
        }
    }

    pub fn gizmos(&self, game: &Game, selection: Selection) -> Vec<Shape> {
        let (cx, Some(object)) = (ViewContext { game, window: self.window }, selection.object()) else {
            return Vec::new();
        };
        let added =
            Projection::of(cx, object).map(|it| self.plugin_gizmos.shapes(&it, game.drawn_pose(object).to_matrix()));
        [gizmos::gizmos(cx, object, self.active_axis), added.unwrap_or_default()].concat()
    }

    /// Returns the change that dragging a handle makes.
    pub fn show_plugin_gizmos(
        &mut self,
        ui: &Ui,
        rect: Rect,
        game: &mut Game,
        selection: Selection,
    ) -> Result<Option<Change>> {
        self.plugin_gizmos = PluginGizmos::default();
        let Some(object) = selection.object() else { return Ok(None) };
        let outcome = self.plugin_gizmos.update(&mut game.simulation, object);
        let projection = Projection::of(ViewContext { game, window: self.window }, object).filter(|_| !self.is_playing);
        let change = projection
            .and_then(|it| self.plugin_gizmos.drag(ui, rect, object, &it, game.drawn_pose(object).to_matrix()));
        if change.is_some() { Ok(change) } else { outcome.map(|()| None) }
    }

    /// `keys` are the held keys, for the free camera. Returns the position change of the current drag, if any.
    pub fn show(
        &mut self,
        ui: &Ui,
        rect: Rect,
        game: &Game,
        selection: &mut Selection,
        keys: &[Key],
    ) -> Option<Change> {
        self.window = ui.ctx().viewport_rect().size();
        let cx = ViewContext { game, window: self.window };
        self.camera.take_if(|camera| game.simulation.world().layers.get(camera.layer).is_none());
        test_ids::add(ui.ctx(), "view".to_owned(), rect);
        (self.is_flying, self.active_axis) = (false, None);
        if self.is_playing {
            return None;
        }
        let response = ui.interact(rect, ui.make_persistent_id("view"), Sense::CLICK | Sense::DRAG);
        self.control_camera(ui, &response, game, *selection, keys);
        let cursor = response.interact_pointer_pos().or(response.hover_pos());
        let arrow = selection.object().and_then(|object| arrow_at(ui, cx, object, cursor));
        if response.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_pressed()) {
            self.drag = arrow.or_else(|| begin_drag(cx, selection, cursor?));
        } else {
            self.active_axis = self.drag.as_ref().or(arrow.as_ref()).and_then(|drag| drag.axis);
        }
        if response.clicked() && self.drag.as_ref().is_some_and(|drag| drag.axis.is_none()) {
            // Unlike a drag, a click can select a descendant of the selection.
            let hit = cursor.and_then(|cursor| picking::pick(cx, cursor));
            *selection = hit.map_or(*selection, |hit| Selection::Object(hit.object));
        }
        self.drag.take_if(|_| !ui.input(|input| input.pointer.primary_down()));
        let drag = self.drag.as_ref().filter(|_| response.dragged_by(PointerButton::Primary))?;
        let position = drag.position(cursor?)?;
        let current = game.simulation.world().builtin::<Transform>(drag.object, Builtins::TRANSFORM)?.position;
        (position != current).then(|| Change::Set {
            target: EditTarget::Data(drag.object, "Transform".to_owned()),
            path: vec![Step::Field("position".to_owned())],
            value: Value::List(position.to_array().map(Value::F32).into()),
        })
    }

    fn control_camera(&mut self, ui: &Ui, response: &Response, game: &Game, selection: Selection, keys: &[Key]) {
        let is_held = |button| response.is_pointer_button_down_on() && ui.input(|it| it.pointer.button_down(button));
        self.is_flying = is_held(PointerButton::Secondary);
        let (wheel, seconds) = ui.input(|input| (input.smooth_scroll_delta().y, input.unstable_dt));
        let zoom = response.hover_pos().filter(|_| wheel != 0.0);
        if !(self.is_flying || is_held(PointerButton::Middle) || zoom.is_some()) {
            return;
        }
        self.set_free_camera(game, selection, true);
        let Some(camera) = &mut self.camera else { return };
        zoom.into_iter().for_each(|cursor| camera.zoom(wheel, cursor));
        if self.is_flying {
            camera.rotate(response.drag_delta());
            camera.fly(keys, seconds.min(MAX_FLY_DELTA));
        } else if is_held(PointerButton::Middle) {
            camera.pan(response.drag_delta());
        }
    }
}

/// The free camera starts as that of the selection's layer, or else of the lowest layer that has one.
fn initial_camera(cx @ ViewContext { game, .. }: ViewContext<'_>, selection: Selection) -> Option<EditorCamera> {
    let world = game.simulation.world();
    let wanted = match selection {
        Selection::Layer(layer) => Some(layer),
        Selection::Object(object) if world.anchor_of(object).is_none() => world.layer_of(object),
        _ => None,
    };
    let cameras = Projection::all(cx).into_iter().map(|(layer, mut projection, _)| {
        projection.view.area = Area::default();
        EditorCamera { layer, projection }
    });
    cameras.min_by_key(|camera| (Some(camera.layer) != wanted, world.camera_of(camera.layer).is_none()))
}

fn arrow_at(
    ui: &Ui,
    cx @ ViewContext { game, .. }: ViewContext<'_>,
    object: Object,
    cursor: Option<Pos2>,
) -> Option<Drag> {
    let world = game.simulation.world();
    world.enabled(object, Builtins::TRANSFORM)?;
    let projection = Projection::of(cx, object)?;
    let origin = game.drawn_pose(object).position;
    let mut nearest = (ARROW_HIT_RADIUS, None);
    for (axis, [root, tip]) in gizmos::arrows(&projection, origin) {
        let name = format!("arrow {}", ["x", "y", "z"][axis]);
        test_ids::add(ui.ctx(), name, Rect::from_center_size(root.lerp(tip, 0.7), egui::Vec2::splat(2.0)));
        let Some(cursor) = cursor else { continue };
        let along = ((cursor - root).dot(tip - root) / root.distance_sq(tip)).clamp(0.0, 1.0);
        let distance = cursor.distance(root.lerp(tip, along));
        if distance < nearest.0 {
            nearest = (distance, Some(axis));
        }
    }
    Drag::new(world, object, projection, (cursor?, origin), Some(nearest.1?))
}

/// Selects the object under the cursor, unless it is a descendant of the selection, and starts dragging the selection.
fn begin_drag(cx @ ViewContext { game, .. }: ViewContext<'_>, selection: &mut Selection, cursor: Pos2) -> Option<Drag> {
    let (world, selected) = (game.simulation.world(), std::mem::take(selection).object());
    let hit = picking::pick(cx, cursor)?;
    let object = world.self_and_ancestors(hit.object).find(|&above| Some(above) == selected).unwrap_or(hit.object);
    *selection = Selection::Object(object);
    Drag::new(world, object, Projection::of(cx, object)?, (cursor, hit.position), None)
}
