//! From the committed world to a list of things to draw, interpolated between the last two frames.

mod flat;
mod motion;
mod stage;
#[cfg(test)]
mod tests;

use kumiki::{Color, Mesh, Shape};
use motion::Motions;

use crate::frame::Simulation;
use crate::render::{DrawList, Instance, LayerList, Solid};
use crate::world::{Builtins, Pose, TableId, World};

/// The instances of one table, kept for as long as nothing in it changes.
#[derive(Default)]
struct TableCache {
    instances: Vec<(Solid, Instance)>,
    is_current: bool,
    /// Something in it may differ between the last two frames.
    is_moving: bool,
}

#[derive(Default)]
pub struct Extractor {
    motions: Motions,
    flat: flat::FlatExtractor,
    tables: Vec<TableCache>,
    list: DrawList,
    /// The frame of the last capture.
    frame: Option<u64>,
}

impl Extractor {
    /// Takes note of where things are after `frame`. Without the frame before it, nothing is interpolated.
    /// A table that nobody has borrowed mutably costs nothing.
    pub fn capture(&mut self, world: &World, frame: u64) {
        let is_next = self.frame.is_some_and(|last| last + 1 == frame);
        let is_same = self.frame.replace(frame) == Some(frame);
        self.motions.begin(world, is_next, is_same);
        self.tables.resize_with(world.tables.index_limit(), TableCache::default);
        let was_written =
            |table: TableId, ty| world.types[ty].column(table).is_some_and(|column| column.written.take());
        let mut any_moved = false;
        let moved: Vec<bool> = (world.tables.all().iter())
            .map(|&table| world.tables[table].rows_changed.take() | was_written(table, Builtins::TRANSFORM))
            .inspect(|&moved| any_moved |= moved)
            .collect();
        for (&id, moved) in world.tables.all().iter().zip(moved) {
            let (table, cache) = (&world.tables[id], &mut self.tables[id.index()]);
            let moved = moved || (any_moved && table.key.parented);
            cache.is_current &= !(was_written(id, Builtins::MESH) | moved | cache.is_moving);
            cache.is_moving = moved || (is_same && cache.is_moving);
            if moved
                && [Builtins::MESH, Builtins::CAMERA, Builtins::SUN]
                    .iter()
                    .chain(&flat::DRAWN)
                    .any(|&ty| is_shown(world, id, ty))
            {
                self.motions.track(world, id);
            }
        }
    }

    /// The picture at `amount` of the way from the frame before the captured one to that frame.
    pub fn compose(&mut self, simulation: &Simulation, amount: f32) -> &DrawList {
        let world = simulation.world();
        self.list.resolution = simulation.resolution();
        let drawn = || world.layers.in_order().filter(|(_, state)| state.settings.draw);
        self.list.layers.resize_with(drawn().count(), LayerList::default);
        for ((layer, state), list) in drawn().zip(&mut self.list.layers) {
            let amount = if state.settings.update { amount } else { 1.0 };
            let pose = |object| self.motions.pose(object, amount);
            stage::set(list, world, layer, simulation.screen(), pose);
            self.flat.compose(&mut list.flat, simulation, layer, &list.view, pose);
            list.opaque.iter_mut().for_each(Vec::clear);
            list.transparent.clear();
            let is_here = |&&id: &&TableId| world.tables[id].key.layer == layer && is_shown(world, id, Builtins::MESH);
            for &id in world.types[Builtins::MESH].tables().iter().filter(is_here) {
                let cache = &mut self.tables[id.index()];
                if !cache.is_current {
                    let meshes: &[Mesh] = world.builtin_column(id, Builtins::MESH).unwrap_or_default();
                    let mut colors = ColorCache::default();
                    let instances = world.tables[id].objects().iter().zip(meshes).map(|(&object, mesh)| {
                        (solid(mesh.shape), instance(&self.motions.pose(object, amount), colors.linear(mesh.color)))
                    });
                    cache.instances.clear();
                    cache.instances.extend(instances);
                    cache.is_current = !cache.is_moving;
                }
                cache.instances.iter().for_each(|&(solid, instance)| list.push(solid, instance));
            }
            let mut colors = ColorCache::default();
            for draw in simulation.effect_draws(layer).flatten() {
                if let kumiki::Figure::Shape(shape) = draw.figure() {
                    list.push(solid(shape), instance(&Pose::of(&draw.transform()), colors.linear(draw.color())));
                }
            }
        }
        self.flat.finish();
        &self.list
    }
}

/// Whether the table's objects are active and have the component enabled.
fn is_shown(world: &World, table: TableId, ty: crate::world::TypeKey) -> bool {
    world.types[ty].column(table).is_some_and(|column| column.running)
}

fn solid(shape: Shape) -> Solid {
    match shape {
        Shape::Cube => Solid::Cube,
        Shape::Sphere => Solid::Sphere,
        Shape::Capsule => Solid::Capsule,
        Shape::Plane => Solid::Plane,
    }
}

#[inline]
fn instance(pose: &Pose, color: [f32; 4]) -> Instance {
    let linear = pose.linear();
    Instance { rows: [0, 1, 2].map(|row| linear.row(row).extend(pose.position[row]).to_array()), color }
}

fn linear(color: Color) -> [f32; 4] {
    let decode = |part: f32| if part <= 0.04045 { part.max(0.0) / 12.92 } else { ((part + 0.055) / 1.055).powf(2.4) };
    [decode(color.r), decode(color.g), decode(color.b), color.a.clamp(0.0, 1.0)]
}

/// Neighbors tend to share a color, and decoding one is dear.
#[derive(Default)]
struct ColorCache(Option<(Color, [f32; 4])>);

impl ColorCache {
    #[inline]
    fn linear(&mut self, color: Color) -> [f32; 4] {
        self.0.take_if(|(known, _)| *known != color);
        self.0.get_or_insert_with(|| (color, linear(color))).1
    }
}
