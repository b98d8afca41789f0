//! Where the buttons of a menu are on the screen.

use glam::{IVec2, Mat3, Vec2, Vec3};
use kumiki::{Button, Layer, Object, Ray};
use kumiki_world::{Pose, World, pixel_size};

use super::Screen;

/// When choosing the next button, sideways distance is weighted this many times as much as distance ahead.
const SIDEWAYS_COST: f32 = 2.0;
/// A button is not a candidate if it is more than this many times as far to the side as it is ahead or behind.
const SIDEWAYS_LIMIT: f32 = 4.0;

pub struct Target {
    pub object: Object,
    /// As the last frame left it.
    pub button: Button,
    /// In screen units.
    pub center: Vec2,
    /// The draw height, which is greatest for the topmost button. `None` unless the cursor is over the button.
    pub height_under_cursor: Option<f32>,
}

/// Where the line of a ray meets the XY plane of a pose, in that pose's units.
fn intersect_plane(pose: &Pose, ray: Ray) -> Vec2 {
    let axes = Mat3 { z_axis: ray.direction, ..pose.linear() };
    (axes.inverse() * (ray.origin - pose.position)).truncate()
}

/// The button that the focus moves to: the nearest in that direction, or else, wrapping around, the farthest behind.
pub fn neighbor<'a>(from: Vec2, step: IVec2, targets: impl Iterator<Item = &'a Target>) -> Option<Object> {
    let direction = step.as_vec2().try_normalize()?;
    let scored = targets.filter_map(|target| {
        let (ahead, aside) = (direction.dot(target.center - from), direction.perp_dot(target.center - from).abs());
        (ahead.abs() * SIDEWAYS_LIMIT > aside).then_some((ahead < 0.0, ahead + aside * SIDEWAYS_COST, target.object))
    });
    scored.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., object)| object)
}

/// The layer whose buttons take input.
pub fn menu_layer(world: &World) -> Option<Layer> {
    let ty = world.types.key_of::<Button>();
    let tables = world.running_tables(ty).map(|id| &world.tables[id]);
    let layers = tables.filter(|table| !table.objects().is_empty()).map(|table| table.key.layer);
    let is_live = |&layer: &Layer| world.layers[layer].settings.draw && world.layers[layer].settings.update;
    layers.filter(is_live).max_by_key(|&layer| world.layers.place(layer))
}

/// Lists the layer's buttons in update order.
pub(super) fn list_targets(
    world: &World,
    Screen { size: screen, cursor }: Screen,
    layer: Layer,
    out: &mut Vec<Target>,
) {
    let ty = world.types.key_of::<Button>();
    let view =
        world.view_through(layer, world.camera_at(layer, cursor, screen), screen, |object| world.current_pose(object));
    let is_on_screen = cursor.abs().cmple(screen / 2.0).all();
    for id in world.running_tables(ty).filter(|&id| world.tables[id].key.layer == layer) {
        let buttons: &[Button] = world.builtin_column(id, ty).unwrap_or_default();
        for (&object, &button) in world.tables[id].objects().iter().zip(buttons) {
            let (pose, anchor) = (world.current_pose(object), world.anchor_of(object));
            let (center, ray) = match anchor.map(|place| place.side() * screen / 2.0) {
                Some(corner) => {
                    let origin = (cursor - corner).extend(0.0);
                    (Some(corner + pose.position.truncate()), Ray { origin, direction: Vec3::NEG_Z })
                }
                None => (view.project(pose.position, screen), view.ray(cursor, screen)),
            };
            let space = world.layers[layer].settings.camera;
            let half_size = button.size.abs() / 2.0 * pixel_size(space, anchor);
            let is_hit = is_on_screen && center.is_some() && intersect_plane(&pose, ray).abs().cmple(half_size).all();
            let height_under_cursor = is_hit.then(|| view.height_of(pose.position, space, anchor));
            out.push(Target { object, button, center: center.unwrap_or(Vec2::NAN), height_under_cursor });
        }
    }
    out.sort_unstable_by_key(|target| world.update_rank(target.object));
}
