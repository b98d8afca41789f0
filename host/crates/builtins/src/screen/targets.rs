//! Where the buttons of a menu are on the screen.

use glam::{IVec2, Mat3, Vec2, Vec3};
use kumiki::{Blocker, Button, ClipRect, Layer, Object, Ray};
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
    /// `None` unless the cursor is over the button, and nothing that blocks it covers it there.
    pub height_under_cursor: Option<Height>,
}

/// Where something is in the draw order, which is greatest for the topmost.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Height(Option<usize>, f32, u64);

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

/// Lists those of the layer's buttons that take input, in update order.
pub(super) fn list_targets(world: &World, screen: Screen, layer: Layer, out: &mut Vec<Target>) {
    let is_drawn = |object| world.layer_of(object).is_some_and(|layer| world.layers[layer].settings.draw);
    let (mut cover, mut modal) = (None, None);
    for (object, blocker) in world.running::<Blocker>(world.types.key_of::<Blocker>()).filter(|it| is_drawn(it.0)) {
        let (_, height, is_hit) = locate(world, screen, object, blocker.size);
        cover = Some(height).filter(|&height| is_hit && Some(height) > cover).or(cover);
        modal = Some((height, object)).filter(|_| blocker.modal && modal.is_none_or(|(top, _)| height > top)).or(modal);
    }
    let modal = modal.filter(|(height, _)| height.0 >= world.layers.place(layer));
    for (object, &button) in world.running::<Button>(world.types.key_of::<Button>()) {
        let is_reachable = modal.is_none_or(|(_, modal)| world.self_and_ancestors(object).any(|it| it == modal));
        if world.layer_of(object) == Some(layer) && is_reachable {
            let (center, height, is_hit) = locate(world, screen, object, button.size);
            let height_under_cursor = Some(height).filter(|&height| is_hit && Some(height) >= cover);
            out.push(Target { object, button, center, height_under_cursor });
        }
    }
    out.sort_unstable_by_key(|target| world.update_rank(target.object));
}

/// Returns an object's center on the screen, its height, and whether the cursor is over a rectangle around it.
fn locate(world: &World, Screen { size: screen, cursor }: Screen, object: Object, size: Vec2) -> (Vec2, Height, bool) {
    let (layer, pose, anchor) =
        (world.layer_of(object).unwrap_or_default(), world.current_pose(object), world.anchor_of(object));
    let view = world.view_through(layer, world.camera_at(layer, cursor, screen), screen, |it| world.current_pose(it));
    let (center, ray) = match anchor.map(|place| place.side() * screen / 2.0) {
        Some(corner) => {
            let origin = (cursor - corner).extend(0.0);
            (Some(corner + pose.position.truncate()), Ray { origin, direction: Vec3::NEG_Z })
        }
        None => (view.project(pose.position, screen), view.ray(cursor, screen)),
    };
    let (space, clip) = (world.layers[layer].settings.camera, world.types.key_of::<ClipRect>());
    let contains = |pose: &Pose, size: Vec2| intersect_plane(pose, ray).abs().cmple(size.abs() / 2.0).all();
    let is_clipped_by = |it: Object| {
        let rect = world.builtin_ref::<ClipRect>(it, clip).filter(|_| world.enabled(it, clip) == Some(true));
        rect.is_some_and(|rect| !contains(&world.current_pose(it), rect.size))
    };
    let is_hit = cursor.abs().cmple(screen / 2.0).all()
        && center.is_some()
        && contains(&pose, size * pixel_size(space, anchor))
        && !world.self_and_ancestors(object).any(is_clipped_by);
    let height =
        Height(world.layers.place(layer), view.height_of(pose.position, space, anchor), world.update_rank(object).1);
    (center.unwrap_or(Vec2::NAN), height, is_hit)
}
