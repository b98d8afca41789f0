//! From the committed world to a list of things to draw, interpolated between the last two frames.

mod copies;
mod flat;
mod motion;
mod solids;
mod stage;
#[cfg(test)]
mod tests;

use kumiki::abi::routines::TICKS_PER_SECOND;
use kumiki::{Color, DebugLine, Layer, Object};
use motion::Motions;
use solids::{Solids, TableCache};

use crate::frame::Simulation;
use crate::render::{DrawList, Instance, LayerList, LineEnd};
use crate::world::{Builtins, Pose, TableId, TypeKey, View, World};

/// The components, besides the flat ones, whose objects need their poses tracked.
const PLACED: [TypeKey; 5] = [Builtins::MESH, Builtins::MODEL, Builtins::CAMERA, Builtins::SUN, Builtins::POINT_LIGHT];

#[derive(Default)]
pub struct Extractor {
    motions: Motions,
    flat: flat::FlatExtractor,
    solids: Solids,
    list: DrawList,
    /// The frame of the last capture.
    frame: Option<u64>,
    /// Of the last picture.
    amount: f32,
    /// Stands in for the camera of one layer, in the next picture only.
    pub eye: Option<(Layer, View)>,
}

impl Extractor {
    /// Takes note of where things are after `frame`. Without the frame before it, nothing is interpolated.
    /// A table that nobody has borrowed mutably costs nothing.
    pub fn capture(&mut self, world: &World, frame: u64) {
        let is_next = self.frame.is_some_and(|last| last + 1 == frame);
        let is_same = self.frame.replace(frame) == Some(frame);
        self.motions.begin(world, is_next, is_same);
        self.solids.tables.resize_with(world.tables.index_limit(), TableCache::default);
        let was_written =
            |table: TableId, ty| world.types[ty].column(table).is_some_and(|column| column.written.take());
        let mut any_moved = false;
        let moved: Vec<bool> = (world.tables.all().iter())
            .map(|&table| world.tables[table].rows_changed.take() | was_written(table, Builtins::TRANSFORM))
            .inspect(|&moved| any_moved |= moved)
            .collect();
        for (&id, moved) in world.tables.all().iter().zip(moved) {
            let (table, cache) = (&world.tables[id], &mut self.solids.tables[id.index()]);
            let moved = moved || (any_moved && table.key.parented);
            cache.is_current &=
                !(was_written(id, Builtins::MESH) | was_written(id, Builtins::MODEL) | moved | cache.is_moving);
            cache.is_moving = moved || (is_same && cache.is_moving);
            if moved && PLACED.iter().chain(&flat::DRAWN).any(|&ty| is_shown(world, id, ty)) {
                self.motions.track(world, id);
            }
        }
    }

    /// The picture at `amount` of the way from the frame before the captured one to that frame.
    pub fn compose(&mut self, simulation: &Simulation, amount: f32) -> &DrawList {
        let world = simulation.world();
        let eye = self.eye.take();
        self.amount = amount;
        self.list.resolution = simulation.resolution();
        let drawn = || world.layers.in_order().filter(|(_, state)| state.settings.draw);
        self.list.layers.resize_with(drawn().count(), LayerList::default);
        for ((layer, state), list) in drawn().zip(&mut self.list.layers) {
            let amount = if state.settings.update { amount } else { 1.0 };
            let pose = |object| self.motions.pose(object, amount);
            stage::set(list, world, layer, simulation.screen(), pose);
            list.view = eye.filter(|eye| eye.0 == layer).map_or(list.view, |eye| eye.1);
            self.flat.compose(&mut list.flat, simulation, layer, &list.view, pose);
            let seconds_back = f64::from((1.0 - amount) * state.settings.time_scale) / simulation.settings().frame_rate;
            list.time = (state.clock.ticks as f64 / TICKS_PER_SECOND as f64 - seconds_back) as f32;
            self.solids.compose(list, simulation, layer, seconds_back as f32, pose);
            set_lines(list, simulation.debug_lines(layer));
        }
        self.flat.finish();
        &self.list
    }

    /// The last picture.
    pub fn picture(&self) -> &DrawList {
        &self.list
    }

    /// Where the last picture has an object, or else where it is now.
    pub fn drawn_pose(&self, world: &World, object: Object) -> Pose {
        let is_updated = world.layer_of(object).is_some_and(|layer| world.layers[layer].settings.update);
        let is_drawn = |(table, _)| PLACED.iter().chain(&flat::DRAWN).any(|&ty| is_shown(world, table, ty));
        match is_updated && world.objects.place(object).is_some_and(is_drawn) && self.motions.knows(object) {
            true => self.motions.pose(object, self.amount),
            false => world.current_pose(object),
        }
    }
}

/// Whether the table's objects are active and have the component enabled.
fn is_shown(world: &World, table: TableId, ty: TypeKey) -> bool {
    world.types[ty].column(table).is_some_and(|column| column.running)
}

fn set_lines(list: &mut LayerList, lines: &[DebugLine]) {
    let mut colors = ColorCache::default();
    list.lines.clear();
    list.lines.extend(lines.iter().map(|line| {
        let color = colors.linear(line.color);
        [line.from, line.to].map(|end| LineEnd { position: end.to_array(), color })
    }));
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
