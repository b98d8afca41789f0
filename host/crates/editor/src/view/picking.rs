//! Picking: finds the objects under the cursor or in a box, and the ground beneath an object.

use egui::{Pos2, Rect};
use glam::Vec3;
use kumiki::{Layer, Object, Ray, SurfacePoint, Value};
use kumiki_base::{Result, diagnostic};
use kumiki_render::draw2d::DrawList2d;
use kumiki_runtime::Game;
use kumiki_runtime::editing::Action;
use kumiki_scene::Instances;
use kumiki_sim::Simulation;
use kumiki_world::{Pose, World};

use super::geometry::{MESH_TYPES, PickShape, around, bounds_of, corners, intersect_plane, item_quad, subtrees};
use super::handles::{rounded, topmost};
use super::projection::{Projection, ViewContext};

pub struct Hit {
    pub object: Object,
    /// In world space, or relative to the anchor for an anchored object.
    pub position: Vec3,
    distance: f32,
}

/// The object that the last rendered frame showed at `point`.
pub fn pick(cx: ViewContext<'_>, point: Pos2) -> Option<Hit> {
    let simulation = &cx.game.simulation;
    for (layer, projection, list) in Projection::all(cx).into_iter().rev().filter(|it| it.1.shows(point)) {
        let flat = pick_2d(simulation.world(), &list.draw2d, &projection, point);
        let limit = flat.as_ref().map_or(projection.view.far - projection.view.near.min(0.0), |hit| hit.distance);
        let hit = pick_3d(simulation, layer, projection.ray(point), limit, &[]).or(flat);
        if hit.is_some() || list.background[3] >= 1.0 || list.sky.is_some() {
            return hit;
        }
    }
    None
}

/// Where something that is put at `point` goes: onto the layer's solid objects, or else onto its ground plane.
pub fn surface_at(cx: ViewContext<'_>, layer: Layer, point: Pos2) -> Option<SurfacePoint> {
    /// In units, for a ray that never meets the ground.
    const REACH: f32 = 10.0;
    let projection = Projection::of_layer(cx, layer)?;
    let ray = projection.ray(point);
    let hit = pick_3d(&cx.game.simulation, layer, ray, f32::MAX, &[]).filter(|_| !projection.is_2d);
    let ground = intersect_plane(Vec3::ZERO, Vec3::X, if projection.is_2d { Vec3::Y } else { Vec3::Z }, ray).z;
    let ground = if projection.is_2d || (0.0..REACH * 100.0).contains(&ground) { ground } else { REACH };
    let position = ray.origin + ray.direction * hit.as_ref().map_or(ground, |hit| hit.distance);
    Some(SurfacePoint { position, object: hit.or_else(|| pick(cx, point)).map(|hit| hit.object).unwrap_or_default() })
}

/// What a click on an object selects: the root of its prefab instance, and in the editor never what a plugin made.
pub fn whole_of(game: &Game, object: Object) -> Object {
    let instances = game.simulation.subsystem::<Instances>();
    let is_whole = |&it: &Object| {
        instances.prefab_of(it).is_none_or(|(_, is_root)| is_root)
            && (!game.simulation.is_editing() || instances.is_in_scene(it, None))
    };
    game.simulation.world().self_and_ancestors(object).find(is_whole).unwrap_or(object)
}

/// The objects that are wholly inside the box. One that draws nothing counts by its place, unless it has no component.
pub fn pick_box(cx: ViewContext<'_>, rect: Rect) -> Vec<Object> {
    let (simulation, world) = (&cx.game.simulation, cx.game.simulation.world());
    let is_inside = |&object: &Object| {
        let Some(projection) = Projection::of(cx, object) else { return false };
        let is_in = |point: Vec3| projection.project(point).is_some_and(|it| rect.contains(it));
        if !is_in(world.current_pose(object).position) || whole_of(cx.game, object) != object {
            return false;
        }
        let bounds = bounds_of(simulation, Some(cx.game.last_draw_list()), &[object]);
        bounds.map_or(world.types_of(object).len() > 1, |[min, max]| is_in(min) && is_in(max))
    };
    world.in_update_order(world.tables.all()).into_iter().filter(|&it| world.is_active(it)).filter(is_inside).collect()
}

/// Lowers each object onto what is beneath its middle. In 3D that is at least the plane at height 0.
pub fn drop_to_ground(game: &Game, objects: &[Object]) -> Result<Vec<Action>> {
    let (simulation, world, list) = (&game.simulation, game.simulation.world(), game.last_draw_list());
    let falling: Vec<Object> = subtrees(world, objects).collect();
    let sequences: Vec<u64> = falling.iter().map(|&it| world.update_rank(it).1).collect();
    let actions = topmost(world, objects).into_iter().map(|object| {
        let (pose, layer) = (world.current_pose(object), world.layer_of(object).unwrap_or_default());
        let [min, max] = bounds_of(simulation, Some(list), &[object]).unwrap_or([pose.position; 2]);
        let origin = (min + max) / 2.0;
        let solid = pick_3d(simulation, layer, Ray { origin, direction: Vec3::NEG_Y }, f32::MAX, &falling)
            .map(|hit| hit.position.y);
        let flat = list.layers.iter().filter(|it| it.layer == layer).flat_map(|it| {
            let others = it.draw2d.items.iter().filter(|item| !sequences.contains(&item.order.1));
            others.filter_map(|item| around(corners(item_quad(item, &it.draw2d))))
        });
        let tops =
            flat.filter(|[low, high]| low.x < max.x && min.x < high.x && high.y <= origin.y).map(|[_, high]| high.y);
        let is_3d = world.layers[layer].settings.camera != kumiki::Space::TwoD;
        let ground = if is_3d { solid.or(Some(0.0)) } else { tops.reduce(f32::max) };
        let ground = ground.ok_or_else(|| diagnostic!("nothing is beneath {}", world.describe(object)))?;
        let lowered = Pose { position: pose.position + Vec3::Y * (ground - min.y), ..pose };
        let local = lowered.relative_to(&world.parent(object).map(|it| world.current_pose(it)).unwrap_or_default());
        let local = local.ok_or_else(|| diagnostic!("the parent of {} has a scale of zero", world.describe(object)))?;
        Ok(Action::set_field(object, "Transform", "position", Value::of(&rounded(local.position))))
    });
    actions.collect()
}

fn pick_2d(world: &World, list: &DrawList2d, projection: &Projection, point: Pos2) -> Option<Hit> {
    // Items drawn by effects have the last sequence number, and belong to no object.
    let mut items = list.items.iter().rev().filter(|item| item.color[3] > 0.0 && item.order.1 != u64::MAX);
    items.find_map(|item| {
        let (plane, ray) = (item_quad(item, list), projection.anchored(item.plane.anchor).ray(point));
        let at = Some(intersect_plane(plane.origin, plane.x, plane.y, ray));
        let distance = at.filter(|at| at.x.abs() <= 1.0 && at.y.abs() <= 1.0 && at.z >= 0.0)?.z;
        let mut objects = world.tables.all().iter().flat_map(|&table| world.tables[table].objects());
        let object = *objects.find(|&&object| world.update_rank(object).1 == item.order.1)?;
        let position = ray.origin + ray.direction * distance;
        Some(Hit { object, position, distance: if plane.anchor.is_some() { 0.0 } else { distance } })
    })
}

fn pick_3d(simulation: &Simulation, layer: Layer, ray: Ray, mut limit: f32, ignored: &[Object]) -> Option<Hit> {
    let world = simulation.world();
    let mut nearest = None;
    for ty in MESH_TYPES {
        let tables = world.running_tables(ty).map(|id| &world.tables[id]).filter(|table| table.key.layer == layer);
        for &object in tables.flat_map(|table| table.objects()).filter(|object| !ignored.contains(object)) {
            let shape = PickShape::of(simulation, object, ty);
            if let Some(distance) = shape.and_then(|shape| shape.hit(&world.current_pose(object), ray, limit)) {
                (nearest, limit) =
                    (Some(Hit { object, position: ray.origin + ray.direction * distance, distance }), distance);
            }
        }
    }
    nearest
}
