//! Builds a draw list from the committed world, interpolated between the last two frames.

mod batcher;
mod draw2d;
mod environment;
mod interpolation;
mod matrices;
mod meshes;
#[cfg(test)]
mod tests;

use interpolation::TransformHistory;
use kumiki::abi::routines::TICKS_PER_SECOND;
use kumiki::{Color, DebugLine, Layer, Object};
use kumiki_builtins::debug_lines::DebugLines;
use kumiki_builtins::screen::Screen;
use kumiki_importers::srgb::decode;
use kumiki_sim::Simulation;
use kumiki_world::{Pose, TableId, TypeKey, View, World};
use meshes::MeshExtractor;

use crate::{DrawList, LayerList, LineEnd};

#[derive(Default)]
pub struct Extractor {
    history: TransformHistory,
    draw2d: draw2d::Extractor2d,
    meshes: MeshExtractor,
    list: DrawList,
    /// The interpolation factor of the last extraction.
    amount: f32,
}

impl Extractor {
    /// Records the transforms after `frame`. Unless the frame before it was captured too, nothing is interpolated. A
    /// table that has not been borrowed mutably costs nothing.
    pub fn capture(&mut self, world: &World, frame: u64) {
        self.history.capture(world, frame);
    }

    /// Builds the draw list, interpolated by `amount` from the previous frame to `frame`. `camera_override` replaces
    /// the camera of one layer.
    pub fn extract(
        &mut self,
        simulation: &Simulation,
        frame: u64,
        amount: f32,
        camera_override: Option<(Layer, View)>,
    ) -> &DrawList {
        let world = simulation.world();
        self.capture(world, frame);
        self.amount = amount;
        self.list.resolution = simulation.settings().window.resolution;
        let drawn = || world.layers.in_order().filter(|(_, state)| state.settings.draw);
        self.list.layers.resize_with(drawn().count(), LayerList::default);
        let interpolator = self.history.at(world, amount);
        let pose = |object| interpolator.pose(object);
        for ((layer, state), list) in drawn().zip(&mut self.list.layers) {
            environment::set(list, world, layer, Screen::of(simulation).size, pose);
            list.view = camera_override.filter(|it| it.0 == layer).map_or(list.view, |it| it.1);
            self.draw2d.extract(&mut list.draw2d, simulation, layer, &list.view, pose);
            let time_scale = if state.settings.update { state.settings.time_scale } else { 0.0 };
            let seconds_back = f64::from((1.0 - amount) * time_scale) / simulation.settings().frame_rate;
            list.time = (state.clock.ticks as f64 / TICKS_PER_SECOND as f64 - seconds_back) as f32;
            self.meshes.extract(list, simulation, layer, seconds_back as f32, interpolator);
            set_lines(list, simulation.subsystem::<DebugLines>().of(layer));
        }
        self.draw2d.finish();
        self.meshes.finish(world);
        &self.list
    }

    /// The draw list from the last extraction.
    pub fn draw_list(&self) -> &DrawList {
        &self.list
    }

    /// An object's interpolated pose in the last draw list.
    pub fn drawn_pose(&self, world: &World, object: Object) -> Pose {
        self.history.at(world, self.amount).pose(object)
    }
}

/// Whether the table's objects are active and have the component enabled.
fn is_shown(world: &World, table: TableId, ty: TypeKey) -> bool {
    world.types[ty].column(table).is_some_and(|column| column.running)
}

/// Whether the column may have changed since the last call.
fn was_written(world: &World, table: TableId, ty: TypeKey) -> bool {
    world.types[ty].column(table).is_some_and(|column| column.written.take())
}

/// The layer's tables that show the component, each with its values.
fn shown_in<T: 'static>(world: &World, layer: Layer, ty: TypeKey) -> impl Iterator<Item = (TableId, &[T])> {
    let tables = world.running_tables(ty).filter(move |&id| world.tables[id].key.layer == layer);
    tables.filter_map(move |id| Some((id, world.builtin_column(id, ty)?)))
}

fn set_lines(list: &mut LayerList, lines: &[DebugLine]) {
    let mut colors = ColorCache::default();
    list.lines.clear();
    list.lines.extend(lines.iter().map(|line| {
        let color = colors.linear(line.color);
        [line.from, line.to].map(|end| LineEnd { position: end.to_array(), color })
    }));
}

fn linear(color: Color) -> [f32; 4] {
    [decode(color.r), decode(color.g), decode(color.b), color.a.clamp(0.0, 1.0)]
}

/// Caches the last sRGB conversion, which is expensive. Consecutive objects tend to share a color.
#[derive(Default)]
struct ColorCache(Option<(Color, [f32; 4])>);

impl ColorCache {
    #[inline]
    fn linear(&mut self, color: Color) -> [f32; 4] {
        self.0.take_if(|(known, _)| *known != color);
        self.0.get_or_insert_with(|| (color, linear(color))).1
    }
}
