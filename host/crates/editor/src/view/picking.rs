//! Which object is under the cursor.

use egui::Pos2;
use glam::Vec3;
use kumiki::{Layer, Object};
use kumiki_render::draw2d::DrawList2d;
use kumiki_sim::Simulation;
use kumiki_world::World;

use super::figures::{SOLIDS, Solid, face, meet};
use super::sight::{Shown, Sight};

pub struct Hit {
    pub object: Object,
    /// In the space of the object's pose.
    pub place: Vec3,
    distance: f32,
}

/// What the last picture showed at `point`.
pub fn pick(shown: Shown<'_>, point: Pos2) -> Option<Hit> {
    let simulation = &shown.game.simulation;
    for (layer, sight, list) in Sight::all(shown).into_iter().rev() {
        let flat = pick_flat(simulation.world(), &list.draw2d, &sight, point);
        let limit = flat.as_ref().map_or(sight.view.far - sight.view.near.min(0.0), |hit| hit.distance);
        let hit = pick_solid(simulation, layer, &sight, point, limit).or(flat);
        if hit.is_some() || list.background[3] >= 1.0 || list.sky.is_some() {
            return hit.filter(|_| sight.rect.contains(point));
        }
    }
    None
}

fn pick_flat(world: &World, list: &DrawList2d, sight: &Sight, point: Pos2) -> Option<Hit> {
    // The draws of effects come last in the update order, and are no objects.
    let mut items = list.items.iter().rev().filter(|item| item.color[3] > 0.0 && item.order.1 != u64::MAX);
    items.find_map(|item| {
        let (plane, ray) = (face(item, list), sight.anchored(item.plane.anchor).ray(point));
        let at = Some(meet(plane.origin, plane.x, plane.y, ray));
        let distance = at.filter(|at| at.x.abs() <= 1.0 && at.y.abs() <= 1.0 && at.z >= 0.0)?.z;
        let mut objects = world.tables.all().iter().flat_map(|&table| world.tables[table].objects());
        let object = *objects.find(|&&object| world.update_rank(object).1 == item.order.1)?;
        let place = ray.origin + ray.direction * distance;
        Some(Hit { object, place, distance: if plane.anchor.is_some() { 0.0 } else { distance } })
    })
}

fn pick_solid(simulation: &Simulation, layer: Layer, sight: &Sight, point: Pos2, mut limit: f32) -> Option<Hit> {
    let (world, ray) = (simulation.world(), sight.ray(point));
    let mut nearest = None;
    for ty in SOLIDS {
        let tables = world.running_tables(ty).map(|id| &world.tables[id]).filter(|table| table.key.layer == layer);
        for &object in tables.flat_map(|table| table.objects()) {
            let solid = Solid::of(simulation, object, ty);
            if let Some(distance) = solid.and_then(|solid| solid.hit(&world.current_pose(object), ray, limit)) {
                (nearest, limit) =
                    (Some(Hit { object, place: ray.origin + ray.direction * distance, distance }), distance);
            }
        }
    }
    nearest
}
