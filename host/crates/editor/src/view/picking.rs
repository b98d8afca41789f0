//! Picking: finds the object under the cursor.

use egui::Pos2;
use glam::Vec3;
use kumiki::{Layer, Object};
use kumiki_render::draw2d::DrawList2d;
use kumiki_sim::Simulation;
use kumiki_world::World;

use super::geometry::{MESH_TYPES, PickShape, intersect_plane, item_quad};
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
        let hit = pick_3d(simulation, layer, &projection, point, limit).or(flat);
        if hit.is_some() || list.background[3] >= 1.0 || list.sky.is_some() {
            return hit;
        }
    }
    None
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

fn pick_3d(simulation: &Simulation, layer: Layer, projection: &Projection, point: Pos2, mut limit: f32) -> Option<Hit> {
    let (world, ray) = (simulation.world(), projection.ray(point));
    let mut nearest = None;
    for ty in MESH_TYPES {
        let tables = world.running_tables(ty).map(|id| &world.tables[id]).filter(|table| table.key.layer == layer);
        for &object in tables.flat_map(|table| table.objects()) {
            let shape = PickShape::of(simulation, object, ty);
            if let Some(distance) = shape.and_then(|shape| shape.hit(&world.current_pose(object), ray, limit)) {
                (nearest, limit) =
                    (Some(Hit { object, position: ray.origin + ray.direction * distance, distance }), distance);
            }
        }
    }
    nearest
}
