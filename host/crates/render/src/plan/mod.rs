//! Decides what is drawn and in which order. Nothing here touches the device.

mod bounds;
mod clusters;
mod culling;
mod data;
mod environments;
mod light_shadows;
mod lighting;
mod offsets;
mod queue;

use std::ops::Range;
use std::sync::Arc;

use bounds::Frustum;
use bytemuck::Zeroable;
use clusters::Clusters;
use culling::{BatchAllocation, indices};
use data::FrameData;
#[cfg(test)]
pub(super) use data::LARGE_BATCHES_LIMIT;
pub(super) use environments::ENVIRONMENT_LIMIT;
use glam::{Mat3, Mat4, Vec3, Vec4};
use kumiki_importers::EnvironmentMap;
use kumiki_world::{Area, Viewport};
use light_shadows::LightShadows;
pub(super) use light_shadows::{FACE_COUNT, FACE_TEXELS};
use lighting::Lighting;
pub(super) use offsets::InstanceOffsets;
pub(super) use queue::{DrawKind, DrawSource};
use queue::{DrawQueue, QueueEntry};

use crate::camera::Camera;
use crate::pipelines::Features;
use crate::shadow_fit::ShadowFit;
use crate::store::GpuStore;
use crate::uniforms::Uniforms;
use crate::{BuiltinShape, ExtractedLight, LayerList, LineEnd};

/// The maximum number of lines over all layers, which keeps their buffer within every device's limit.
const LINE_LIMIT: usize = 1 << 21;

/// The draw calls and data of one rendered frame. Its allocations are reused for the next.
#[derive(Default)]
pub(super) struct Plan {
    /// With premultiplied alpha.
    pub clear_color: Vec4,
    /// Never empty.
    pub layers: Vec<LayerPlan>,
    pub uniforms: Vec<Uniforms>,
    /// The first entries are for the built-in shapes without a material, indexed by `BuiltinShape as usize`.
    pub kinds: Vec<DrawKind>,
    pub draws: Vec<DrawCall>,
    /// The offset in `data` of each instance that is drawn.
    pub instances: InstanceOffsets,
    pub data: FrameData,
    pub lines: Vec<[LineEnd; 2]>,
    /// One for each layer of the texture of reflections.
    pub environment_maps: Vec<Arc<EnvironmentMap>>,
    /// The draw queue of the layer being planned.
    queue: DrawQueue,
    /// The lights in the view being planned.
    lights: Vec<ExtractedLight>,
    clusters: Clusters,
    light_shadows: LightShadows,
    /// The visible opaque instances of the shape batches in the view being planned, by shape.
    visible: [InstanceOffsets; BuiltinShape::ALL.len()],
}

#[derive(Default)]
pub(super) struct LayerPlan {
    /// The layer's index in the draw list.
    pub index: Option<usize>,
    pub area: Area,
    pub blends_background: bool,
    pub has_sky: bool,
    /// The features that the layer's lights, shadows, fog and tone mapping need.
    pub features: Features,
    /// The sun's view for each shadow cascade. Empty for a layer without shadows.
    pub cascades: Vec<ViewPlan>,
    /// The layers of the lights' shadow texture that must be drawn again.
    pub faces: Vec<(u32, ViewPlan)>,
    pub main_view: ViewPlan,
    pub lines: Range<usize>,
}

/// What one camera sees, as indices into [`Plan::uniforms`] and [`Plan::draws`].
#[derive(Default)]
pub(super) struct ViewPlan {
    pub uniforms: usize,
    pub opaque: Range<usize>,
    pub transparent: Range<usize>,
}

#[derive(Clone, Copy)]
enum Viewer {
    Camera,
    Sun,
    /// A point or spot light at this position in scene space.
    Light(Vec3),
}

/// Consecutive instances of one kind.
pub(super) struct DrawCall {
    pub kind: u32,
    pub instances: Range<u32>,
}

impl Plan {
    /// `is_letterboxed` means that the viewport does not cover the whole output, and the rest must be black. Without a
    /// `backdrop`, the layers are drawn over what the output holds, and nothing is cleared.
    pub fn rebuild(
        &mut self,
        layers: &[LayerList],
        store: &GpuStore,
        viewport: Viewport,
        backdrop: Option<Vec4>,
        is_letterboxed: bool,
    ) {
        self.clear_color = backdrop.unwrap_or_default();
        self.layers.clear();
        self.uniforms.clear();
        self.kinds.clear();
        self.kinds.extend(
            BuiltinShape::ALL.map(|shape| DrawKind { source: DrawSource::Shape(shape), features: Features::NONE }),
        );
        self.draws.clear();
        self.instances.clear();
        self.data.begin(layers);
        self.lines.clear();
        self.environment_maps.clear();

        let camera = |layer: &LayerList| Camera::new(&layer.view, viewport.part(layer.view.area).size);
        let is_whole = |layer: &LayerList| layer.view.area == Area::default();
        let covers = |layer: &LayerList| {
            is_whole(layer) && (background_of(layer).w == 1.0 || (layer.has_sky() && camera(layer).is_some()))
        };
        let last_with_effects = layers.iter().rposition(|layer| !layer.effects.is_empty());
        for (index, layer) in layers.iter().enumerate().skip(layers.iter().rposition(covers).unwrap_or(0)) {
            let background = background_of(layer);
            let lies_on_backdrop = backdrop.is_some() && self.layers.is_empty() && is_whole(layer);
            if lies_on_backdrop {
                self.clear_color = self.clear_color * (1.0 - background.w) + background.with_w(1.0) * background.w;
            }
            let blends_background = background.w > 0.0 && !lies_on_backdrop;
            let contents = camera(layer).and_then(|camera| self.add_contents(index, layer, &camera, store));
            let has_work = blends_background || !layer.draw2d.is_empty() || !layer.effects.is_empty();
            if let Some(plan) = contents.or_else(|| has_work.then(|| self.add_no_contents())) {
                self.uniforms[plan.main_view.uniforms].background = background.to_array();
                let features = plan.features | Features::HDR.when(Some(index) <= last_with_effects);
                self.layers.push(LayerPlan {
                    index: Some(index),
                    area: layer.view.area,
                    blends_background,
                    features,
                    ..plan
                });
            }
        }
        if backdrop.is_none() {
            return;
        }
        if self.layers.first().is_none_or(|first| is_letterboxed && first.area != Area::default()) {
            let only_clears = self.add_no_contents();
            self.layers.insert(0, only_clears);
        }
        if is_letterboxed {
            let first = &mut self.layers[0];
            first.blends_background = !first.has_sky;
            self.uniforms[first.main_view.uniforms].background = self.clear_color.to_array();
            self.clear_color = Vec4::W;
        }
    }

    fn add_no_contents(&mut self) -> LayerPlan {
        let main_view = ViewPlan { uniforms: self.uniforms.len(), ..ViewPlan::default() };
        self.uniforms.push(Uniforms::zeroed());
        LayerPlan { main_view, ..LayerPlan::default() }
    }

    /// Returns `None` if the camera sees nothing.
    fn add_contents(
        &mut self,
        index: usize,
        layer: &LayerList,
        camera: &Camera,
        store: &GpuStore,
    ) -> Option<LayerPlan> {
        let shape_batches = &self.data.add_batches(index, &layer.shape_batches);
        self.queue.begin(shape_batches, camera);
        self.queue.add_mesh_batches(layer, camera, store, &mut self.kinds, &mut self.data);
        self.queue.sort(camera);

        let Lighting { uniforms, features, shadow_space } = Lighting::new(layer, camera, &mut self.lights);
        let main_view = self.add_view(shape_batches, camera, camera.clip_from_scene, uniforms, Viewer::Camera);
        let sees_meshes = !(main_view.opaque.is_empty() && main_view.transparent.is_empty());
        let draws = &self.draws[main_view.opaque.start..main_view.transparent.end];
        let is_lit = draws.iter().any(|draw| !self.kinds[draw.kind as usize].features.has(Features::UNLIT));
        let mut cascades = Vec::new();
        if is_lit && let Some(fit) = shadow_space.and_then(|space| self.fit_shadows(shape_batches, camera, space)) {
            self.uniforms[main_view.uniforms].set_shadows(&fit);
            cascades.extend(
                fit.cascades
                    .iter()
                    .map(|it| self.add_view(shape_batches, camera, fit.clip_from_scene(it), uniforms, Viewer::Sun)),
            );
        }
        let has_environment = self.add_environments(layer, camera, main_view.uniforms).is_some();
        let features =
            features | Features::SHADOWED.when(!cascades.is_empty()) | Features::ENVIRONMENT.when(has_environment);
        let (has_sky, lines) = (layer.has_sky(), self.add_lines(layer, camera));
        let mut plan = LayerPlan { has_sky, features, cascades, main_view, lines, ..LayerPlan::default() };
        if is_lit && !self.lights.is_empty() {
            self.add_light_shadows(&mut plan, layer, shape_batches, camera);
            let (faces, uniforms) = (&self.light_shadows.first_faces, &mut self.uniforms[plan.main_view.uniforms]);
            if self.clusters.add(&self.lights, faces, camera, &mut self.data, uniforms).is_none() {
                plan.features = features.without(Features::POINT_LIGHTS);
            }
        }
        (sees_meshes || has_sky || !plan.lines.is_empty()).then_some(plan)
    }

    fn add_lines(&mut self, layer: &LayerList, camera: &Camera) -> Range<usize> {
        let first = self.lines.len();
        let in_scene = |end: LineEnd| LineEnd { position: (Vec3::from(end.position) - camera.position).into(), ..end };
        let is_finite = |end: &LineEnd| end.position.iter().chain(&end.color).all(|number| number.is_finite());
        let lines = layer.lines.iter().map(|line| line.map(in_scene)).filter(|line| line.iter().all(is_finite));
        self.lines.extend(lines.take(LINE_LIMIT - first));
        first..self.lines.len()
    }

    fn fit_shadows(
        &self,
        shape_batches: &[BatchAllocation<'_>],
        camera: &Camera,
        light_from_scene: Mat3,
    ) -> Option<ShadowFit> {
        if camera.is_perspective {
            return Some(ShadowFit::perspective(camera, light_from_scene));
        }
        let frustum = &Frustum::of(camera.clip_from_scene);
        let in_batches = shape_batches.iter().flat_map(|&allocation| {
            let visible =
                move |(first, cluster)| indices(first, allocation.visible_mask(first, cluster, camera, frustum, None));
            allocation.clusters().flat_map(visible).map(move |index| allocation.obb(index, camera))
        });
        let others = self.queue.opaque.iter().chain(&self.queue.transparent).map(|entry| entry.obb);
        let (nearest, farthest) = (in_batches.chain(others.filter(|obb| obb.intersects(frustum))))
            .filter_map(|obb| obb.visible_depths(camera))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(ShadowFit::orthographic(camera, light_from_scene, nearest, farthest))
    }

    fn add_view(
        &mut self,
        shape_batches: &[BatchAllocation<'_>],
        camera: &Camera,
        clip_from_scene: Mat4,
        mut uniforms: Uniforms,
        viewer: Viewer,
    ) -> ViewPlan {
        let (frustum, first_draw) = (Frustum::of(clip_from_scene), self.draws.len());
        shape_batches.iter().for_each(|allocation| allocation.cull(camera, &frustum, &mut self.visible));
        for (kind, visible) in (0..).zip(&mut self.visible).filter(|(_, visible)| !visible.is_empty()) {
            let first = self.instances.len();
            self.instances.append(visible);
            self.draws.push(DrawCall { kind, instances: first..self.instances.len() });
        }
        let mut add = |entries: &[QueueEntry], first_draw: usize| {
            let entries = entries.iter().filter(|entry| match viewer {
                Viewer::Camera => true,
                Viewer::Sun => entry.casts_shadow,
                Viewer::Light(position) => entry.casts_shadow && !entry.obb.is_lamp_around(position),
            });
            for entry in entries.filter(|entry| entry.is_unbounded || entry.obb.intersects(&frustum)) {
                let index = self.instances.len();
                self.instances.add(entry.start, 1);
                match self.draws[first_draw..].last_mut() {
                    Some(draw) if draw.kind == entry.kind => draw.instances.end += 1,
                    _ => self.draws.push(DrawCall { kind: entry.kind, instances: index..index + 1 }),
                }
            }
            first_draw..self.draws.len()
        };
        let opaque = add(&self.queue.opaque, first_draw);
        let transparent = add(&self.queue.transparent, opaque.end);
        uniforms.clip_from_scene = clip_from_scene.to_cols_array();
        self.uniforms.push(uniforms);
        ViewPlan { uniforms: self.uniforms.len() - 1, opaque, transparent }
    }
}

fn background_of(layer: &LayerList) -> Vec4 {
    let background = Vec4::from_array(layer.background);
    if background.is_nan() { Vec4::ZERO } else { background.clamp(Vec4::ZERO, Vec4::ONE) }
}
