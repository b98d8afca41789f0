//! Builds a draw list from the committed world, interpolated between the last two frames.

mod batcher;
mod draw2d;
mod effects;
mod environment;
mod interpolation;
mod matrices;
mod meshes;
mod nodes;
mod scope;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{Vec2, Vec4};
use interpolation::TransformHistory;
use kumiki::abi::routines::TICKS_PER_SECOND;
use kumiki::{Asset, Camera, Color, DebugLine, Layer, Object, Quality, Space};
use kumiki_builtins::cameras::{self, list_cameras};
use kumiki_builtins::debug_lines::DebugLines;
use kumiki_builtins::drawings::Drawings;
use kumiki_builtins::screen::Screen;
use kumiki_importers::srgb::decode;
use kumiki_importers::{ColorSpace, Image};
use kumiki_sim::Simulation;
use kumiki_world::{Area, Builtins, Pose, TableId, TypeKey, View, World};
use meshes::MeshExtractor;
use scope::Scope;

use crate::list::resolution_divisor;
use crate::renderer::BACKDROP;
use crate::{DrawList, LayerList, LineEnd, TargetList};

#[derive(Default)]
pub struct Extractor {
    history: TransformHistory,
    draw2d: draw2d::Extractor2d,
    meshes: MeshExtractor,
    list: DrawList,
    /// The images of the cameras' targets, in the order of the list's.
    targets: Vec<(Asset, Arc<Image>)>,
    cameras: Vec<(Object, Camera)>,
    /// The interpolation factor of the last extraction.
    amount: f32,
    pub quality: Quality,
}

impl Extractor {
    /// Records the transforms after `frame`. Unless the frame before it was captured too, nothing is interpolated. A
    /// table that has not been borrowed mutably costs nothing.
    pub fn capture(&mut self, world: &World, frame: u64) {
        self.history.capture(world, frame);
    }

    /// Builds the draw list, interpolated by `amount` from the previous frame to `frame`. `camera_override` replaces
    /// the cameras of one layer.
    pub fn extract(
        &mut self,
        simulation: &Simulation,
        frame: u64,
        amount: f32,
        camera_override: Option<(Layer, View)>,
    ) -> &DrawList {
        let world = simulation.world();
        self.history.owners.clear();
        let owners = simulation.subsystem::<Drawings>().all().filter_map(|(owner, _)| world.objects.place(owner));
        self.history.owners.extend(owners.map(|(table, _)| table));
        self.capture(world, frame);
        self.amount = amount;
        let (mut list, mut images) = (std::mem::take(&mut self.list), std::mem::take(&mut self.targets));
        // The tables' batches can be modified without a copy only once no list holds them. The last is a list's own.
        for layer in list.layers.iter_mut().chain(list.targets.iter_mut().flat_map(|target| &mut target.layers)) {
            layer.shape_batches.drain(..layer.shape_batches.len().saturating_sub(1));
        }
        self.extract_targets(&mut list.targets, &mut images, simulation);
        list.anisotropy = simulation.settings().graphics.anisotropy;
        list.resolution = simulation.settings().window.virtual_resolution();
        (list.quality, list.scaled_layers) = (self.quality, 0);
        let (screen, mut count) = (Screen::of(simulation).size, 0);
        for (layer, state) in world.layers.in_order().filter(|(_, state)| state.settings.draw) {
            let (groups, targets) = (u32::MAX, &images[..]);
            let scope = Scope { simulation, layer, groups, targets, shows_anchored: true, shows_unanchored: true };
            let view = camera_override.filter(|it| it.0 == layer).map(|it| it.1);
            let is_scaled = state.settings.camera == Space::ThreeD && resolution_divisor(self.quality) > 1;
            let first = count;
            self.extract_layer(&mut list.layers, &mut count, scope, screen, view, is_scaled);
            let has_geometry = |it: &LayerList| {
                !it.mesh_batches.is_empty() || it.shape_batches.iter().any(|it| !it.shapes().is_empty())
            };
            if let Some(last) = list.layers[first..count].iter().rposition(has_geometry).filter(|_| is_scaled) {
                list.scaled_layers = first + last + 1;
            }
        }
        list.layers.truncate(count);
        if self.quality == Quality::Lowest {
            for layer in list.layers.iter_mut().chain(list.targets.iter_mut().flat_map(|target| &mut target.layers)) {
                layer.sun.iter_mut().for_each(|sun| sun.shadows = false);
                layer.lights.iter_mut().for_each(|light| light.shadows = false);
            }
        }
        self.draw2d.finish();
        self.meshes.finish(world);
        (self.list, self.targets) = (list, images);
        &self.list
    }

    fn extract_targets(
        &mut self,
        lists: &mut Vec<TargetList>,
        images: &mut Vec<(Asset, Arc<Image>)>,
        simulation: &Simulation,
    ) {
        let (before, mut old_lists) = (std::mem::take(images), std::mem::take(lists).into_iter());
        for target in cameras::targets(simulation.world()).0 {
            let size = target.cameras[0].2.target_size;
            let known = before.iter().find(|(name, image)| *name == target.image && image.size == size);
            let blank = || Arc::new(Image { size, color_space: ColorSpace::Srgb, levels: Vec::new() });
            let image = known.map_or_else(blank, |(_, image)| Arc::clone(image));
            let mut layers = old_lists.next().map(|list| list.layers).unwrap_or_default();
            layers.resize_with(target.cameras.len(), LayerList::default);
            for (list, &(layer, object, Camera { groups, .. })) in layers.iter_mut().zip(&target.cameras) {
                let scope =
                    Scope { simulation, layer, groups, targets: images, shows_anchored: false, shows_unanchored: true };
                self.extract_view(list, scope, self.view(scope, Some(object), size.as_vec2()));
            }
            images.push((target.image, Arc::clone(&image)));
            lists.push(TargetList { image, layers });
        }
    }

    /// Fills the lists from `count` on with the views of one layer that are on the screen.
    fn extract_layer(
        &mut self,
        lists: &mut Vec<LayerList>,
        count: &mut usize,
        scope: Scope<'_>,
        screen: Vec2,
        only: Option<View>,
        is_scaled: bool,
    ) {
        let (mut cameras, first) = (std::mem::take(&mut self.cameras), *count);
        list_cameras(scope.world(), scope.layer, &mut cameras);
        // A replacement sees what the main camera does.
        let main =
            only.and(scope.world().camera_of(scope.layer)).and_then(|it| cameras.iter().find(|known| known.0 == it));
        let scope = Scope { groups: main.map_or(scope.groups, |(_, camera)| camera.groups), ..scope };
        cameras.retain(|(_, camera)| camera.target == Asset::NONE && only.is_none());
        // Anchored items belong to the screen, so with split viewports they are drawn once, over all of them. Over a
        // scaled view they are drawn apart too, to stay sharp, unless its effects must apply to them.
        let has_effects = || {
            let mut all = Vec::new();
            effects::set(&mut all, scope);
            !all.is_empty()
        };
        let has_viewports = cameras.iter().any(|(_, camera)| Area::of(camera) != Some(Area::default()));
        let is_split = has_viewports || (is_scaled && !cameras.is_empty() && !has_effects());
        let seen = cameras.iter().map(|(_, camera)| camera.groups).reduce(|all, groups| all | groups);
        let scope = Scope { groups: seen.filter(|_| !has_viewports).unwrap_or(scope.groups), ..scope };
        let unanchored =
            |&(object, Camera { groups, .. })| (Some(object), Scope { groups, shows_anchored: !is_split, ..scope });
        let has_anchors = || scope.world().running_tables(Builtins::ANCHOR).next().is_some();
        let last = (cameras.is_empty() || (is_split && has_anchors()))
            .then_some((None, Scope { shows_unanchored: !is_split, ..scope }));
        for (camera, scope) in cameras.iter().map(unanchored).chain(last) {
            lists.resize_with(lists.len().max(*count + 1), LayerList::default);
            let (earlier, [list, ..]) = lists.split_at_mut(*count) else { continue };
            self.extract_view(list, scope, only.unwrap_or_else(|| self.view(scope, camera, screen)));
            if camera.is_some() && earlier[first..].iter().any(|earlier| earlier.view.area.overlaps(list.view.area)) {
                // An inset hides the view that it lies on.
                let background = Vec4::from_array(list.background);
                list.background = BACKDROP.lerp(background.with_w(1.0), background.w).to_array();
            }
            *count += 1;
        }
        self.cameras = cameras;
    }

    fn view(&self, scope: Scope<'_>, camera: Option<Object>, size: Vec2) -> View {
        let interpolator = self.history.at(scope.world(), self.amount);
        scope.world().view_through(scope.layer, camera, size, |object| interpolator.pose(object))
    }

    fn extract_view(&mut self, list: &mut LayerList, scope: Scope<'_>, view: View) {
        let (simulation, world, layer) = (scope.simulation, scope.world(), scope.layer);
        let (state, interpolator) = (&world.layers[layer], self.history.at(world, self.amount));
        let pose = |object| interpolator.pose(object);
        if !scope.shows_unanchored {
            *list = LayerList { draw2d: std::mem::take(&mut list.draw2d), ..LayerList::default() };
        }
        list.layer = layer;
        let time_scale = if state.settings.update { state.settings.time_scale } else { 0.0 };
        let seconds_back = f64::from((1.0 - self.amount) * time_scale) / simulation.settings().frame_rate;
        (list.view, list.time) = (view, (state.clock.ticks as f64 / TICKS_PER_SECOND as f64 - seconds_back) as f32);
        self.draw2d.extract(&mut list.draw2d, scope, &view, pose);
        if scope.shows_unanchored {
            environment::set(list, scope, pose);
            self.meshes.extract(list, &scope, seconds_back as f32, interpolator);
            set_lines(list, if scope.sees_ungrouped() { simulation.subsystem::<DebugLines>().of(layer) } else { &[] });
            effects::set(&mut list.effects, scope);
        }
    }

    /// A single draw list, as one camera sees a layer.
    pub fn into_list(mut self, simulation: &Simulation, camera: (Layer, View)) -> DrawList {
        self.extract(simulation, simulation.frame(), 1.0, Some(camera));
        self.list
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

fn enabled_column<T: 'static>(world: &World, table: TableId, ty: TypeKey) -> Option<&[T]> {
    world.builtin_column(table, ty).filter(|_| is_shown(world, table, ty))
}

/// Whether the column may have changed since the last call.
fn was_written(world: &World, table: TableId, ty: TypeKey) -> bool {
    world.types[ty].take_written(table, kumiki_world::Observer::Renderer)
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

pub(crate) fn linear(color: Color) -> [f32; 4] {
    [decode(color.r), decode(color.g), decode(color.b), color.a.clamp(0.0, 1.0)]
}

/// Caches the last sRGB conversion, which is expensive. Consecutive objects tend to share a color.
#[derive(Default)]
pub(crate) struct ColorCache(Option<(Color, [f32; 4])>);

impl ColorCache {
    #[inline]
    fn linear(&mut self, color: Color) -> [f32; 4] {
        self.0.take_if(|(known, _)| *known != color);
        self.0.get_or_insert_with(|| (color, linear(color))).1
    }
}
