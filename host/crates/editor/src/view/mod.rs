//! The mouse in the game's picture: selecting, dragging and flying.

mod eye;
mod figures;
mod grip;
mod marks;
mod picking;
mod sight;

use egui::{PointerButton, Pos2, Rect, Response, Sense, Shape, Ui};
use eye::Eye;
use grip::Grip;
use kumiki::value::Value;
use kumiki::{Key, Layer, Object, Transform};
use kumiki_runtime::Game;
use kumiki_world::{Builtins, View};
use sight::{Shown, Sight};

use crate::changes::{Change, Holder};
use crate::fields::Step;
use crate::{Selection, landmarks};

/// How near the cursor must be to an arrow, in points.
const ARROW_REACH: f32 = 8.0;
/// A long picture does not throw the camera far.
const LONGEST_FLIGHT_SECONDS: f32 = 0.25;

#[derive(Default)]
pub struct GameView {
    /// The mouse plays the game instead.
    pub is_playing: bool,
    /// The right button is down in the view, and so the keys steer the free camera.
    pub is_flying: bool,
    eye: Option<Eye>,
    grip: Option<Grip>,
    lit_axis: Option<usize>,
    window: egui::Vec2,
}

impl GameView {
    pub fn free_camera(&self) -> Option<(Layer, View)> {
        self.eye.map(|eye| (eye.layer, eye.sight.view))
    }

    pub fn set_free_camera(&mut self, game: &Game, selection: Selection, is_free: bool) {
        self.eye = self.eye.or_else(|| first_eye(Shown { game, window: self.window }, selection)).filter(|_| is_free);
    }

    /// Takes the free camera to an object.
    pub fn visit(&mut self, game: &Game, object: Object) {
        let world = game.simulation.world();
        if world.anchor_of(object).is_none() {
            self.eye.take_if(|eye| Some(eye.layer) != world.layer_of(object));
            self.set_free_camera(game, Selection::Object(object), true);
            let eye = self.eye.as_mut().filter(|eye| Some(eye.layer) == world.layer_of(object));
            eye.into_iter().for_each(|eye| eye.visit(world.current_pose(object).position));
        }
    }

    pub fn marks(&self, game: &Game, selection: Selection) -> Vec<Shape> {
        selection
            .object()
            .map(|object| marks::marks(Shown { game, window: self.window }, object, self.lit_axis))
            .unwrap_or_default()
    }

    /// `keys` are those held for flying. Returns the move that a drag asks for.
    pub fn show(
        &mut self,
        ui: &Ui,
        rect: Rect,
        game: &Game,
        selection: &mut Selection,
        keys: &[Key],
    ) -> Option<Change> {
        self.window = ui.ctx().viewport_rect().size();
        let shown = Shown { game, window: self.window };
        self.eye.take_if(|eye| game.simulation.world().layers.get(eye.layer).is_none());
        landmarks::add(ui.ctx(), "view".to_owned(), rect);
        (self.is_flying, self.lit_axis) = (false, None);
        if self.is_playing {
            return None;
        }
        let response = ui.interact(rect, ui.make_persistent_id("view"), Sense::CLICK | Sense::DRAG);
        self.steer(ui, &response, game, *selection, keys);
        let cursor = response.interact_pointer_pos().or(response.hover_pos());
        let arrow = selection.object().and_then(|object| arrow_at(ui, shown, object, cursor));
        if response.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_pressed()) {
            self.grip = arrow.or_else(|| grab(shown, selection, cursor?));
        } else {
            self.lit_axis = self.grip.as_ref().or(arrow.as_ref()).and_then(|grip| grip.axis);
        }
        if response.clicked() && self.grip.as_ref().is_some_and(|grip| grip.axis.is_none()) {
            // Unlike a drag, a click goes to a part of what is selected.
            let hit = cursor.and_then(|cursor| picking::pick(shown, cursor));
            *selection = hit.map_or(*selection, |hit| Selection::Object(hit.object));
        }
        self.grip.take_if(|_| !ui.input(|input| input.pointer.primary_down()));
        let grip = self.grip.as_ref().filter(|_| response.dragged_by(PointerButton::Primary))?;
        let position = grip.position(cursor?)?;
        let current = game.simulation.world().builtin::<Transform>(grip.object, Builtins::TRANSFORM)?.position;
        (position != current).then(|| Change::Set {
            holder: Holder::Data(grip.object, "Transform".to_owned()),
            path: vec![Step::Field("position".to_owned())],
            value: Value::List(position.to_array().map(Value::F32).into()),
        })
    }

    fn steer(&mut self, ui: &Ui, response: &Response, game: &Game, selection: Selection, keys: &[Key]) {
        let is_held = |button| response.is_pointer_button_down_on() && ui.input(|it| it.pointer.button_down(button));
        self.is_flying = is_held(PointerButton::Secondary);
        let (wheel, seconds) = ui.input(|input| (input.smooth_scroll_delta().y, input.unstable_dt));
        let zoom = response.hover_pos().filter(|_| wheel != 0.0);
        if !(self.is_flying || is_held(PointerButton::Middle) || zoom.is_some()) {
            return;
        }
        self.set_free_camera(game, selection, true);
        let Some(eye) = &mut self.eye else { return };
        zoom.into_iter().for_each(|cursor| eye.zoom(wheel, cursor));
        if self.is_flying {
            eye.turn(response.drag_delta());
            eye.fly(keys, seconds.min(LONGEST_FLIGHT_SECONDS));
        } else if is_held(PointerButton::Middle) {
            eye.slide(response.drag_delta());
        }
    }
}

/// It starts as the camera of the selection's layer, or else of the lowest layer that has one.
fn first_eye(shown @ Shown { game, .. }: Shown<'_>, selection: Selection) -> Option<Eye> {
    let world = game.simulation.world();
    let wanted = match selection {
        Selection::Layer(layer) => Some(layer),
        Selection::Object(object) if world.anchor_of(object).is_none() => world.layer_of(object),
        _ => None,
    };
    let eyes = Sight::all(shown).into_iter().map(|(layer, sight, _)| Eye { layer, sight });
    eyes.min_by_key(|eye| (Some(eye.layer) != wanted, world.camera_of(eye.layer).is_none()))
}

fn arrow_at(ui: &Ui, shown @ Shown { game, .. }: Shown<'_>, object: Object, cursor: Option<Pos2>) -> Option<Grip> {
    let world = game.simulation.world();
    world.enabled(object, Builtins::TRANSFORM)?;
    let sight = Sight::of(shown, object)?;
    let origin = game.drawn_pose(object).position;
    let mut nearest = (ARROW_REACH, None);
    for (axis, [root, tip]) in marks::arrows(&sight, origin) {
        let name = format!("arrow {}", ["x", "y", "z"][axis]);
        landmarks::add(ui.ctx(), name, Rect::from_center_size(root.lerp(tip, 0.7), egui::Vec2::splat(2.0)));
        let Some(cursor) = cursor else { continue };
        let along = ((cursor - root).dot(tip - root) / root.distance_sq(tip)).clamp(0.0, 1.0);
        let distance = cursor.distance(root.lerp(tip, along));
        if distance < nearest.0 {
            nearest = (distance, Some(axis));
        }
    }
    Grip::new(world, object, sight, (cursor?, origin), Some(nearest.1?))
}

/// Selects what is under the cursor, unless that is a part of what is selected, and takes hold of the selection.
fn grab(shown @ Shown { game, .. }: Shown<'_>, selection: &mut Selection, cursor: Pos2) -> Option<Grip> {
    let (world, selected) = (game.simulation.world(), std::mem::take(selection).object());
    let hit = picking::pick(shown, cursor)?;
    let object = world.lineage(hit.object).find(|&above| Some(above) == selected).unwrap_or(hit.object);
    *selection = Selection::Object(object);
    Grip::new(world, object, Sight::of(shown, object)?, (cursor, hit.place), None)
}
