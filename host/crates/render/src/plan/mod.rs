//! Decides what is drawn and in which order. Nothing here touches the device.

mod culling;
mod data;
mod extent;
mod lighting;
mod placing;
mod starts;

use std::ops::Range;

use bytemuck::Zeroable;
use culling::{Seated, indices};
use data::Data;
#[cfg(test)]
pub(super) use data::LARGE_BATCHES_LIMIT;
use extent::Sides;
use glam::{Mat3, Mat4, Vec3, Vec4};
use lighting::Lighting;
pub(super) use placing::{Kind, Source};
use placing::{Placed, Placement};
pub(super) use starts::Starts;

use crate::camera::Camera;
use crate::pipelines::Features;
use crate::shadow_fit::ShadowFit;
use crate::store::Store;
use crate::uniforms::Uniforms;
use crate::{BuiltinShape, DrawList, Lamp, LayerList, LineEnd};

/// The linear RGB under every layer: a dark blue-grey.
const BACKDROP: Vec3 = Vec3::new(0.0137, 0.0185, 0.0296);
/// Over all layers, which keeps their buffer within every device's limit.
const LINE_LIMIT: usize = 1 << 21;

/// Its vectors keep their memory from one picture to the next.
#[derive(Default)]
pub(super) struct Plan {
    pub clear_color: Vec3,
    /// Never empty.
    pub layers: Vec<LayerPlan>,
    pub uniforms: Vec<Uniforms>,
    /// The first are those of the plain solids, by `BuiltinShape as usize`.
    pub kinds: Vec<Kind>,
    pub draws: Vec<DrawCall>,
    /// Where each instance that is drawn starts in `data`.
    pub instances: Starts,
    pub data: Data,
    pub lines: Vec<[LineEnd; 2]>,
    /// Of the layer being planned.
    placed: Placed,
    lamps: Vec<Lamp>,
    /// The opaque solids of crowds in the drawing being planned, by solid.
    seen: [Starts; BuiltinShape::ALL.len()],
}

#[derive(Default)]
pub(super) struct LayerPlan {
    /// Its place in the draw list.
    pub index: Option<usize>,
    pub blends_background: bool,
    pub has_sky: bool,
    /// Those of its light and air.
    pub features: Features,
    /// What the sun sees, by cascade. Empty for a layer without shadows.
    pub cascades: Vec<Drawing>,
    pub picture: Drawing,
    pub lines: Range<usize>,
}

/// What one camera sees, as indices into [`Plan::uniforms`] and [`Plan::draws`].
#[derive(Default)]
pub(super) struct Drawing {
    pub uniforms: usize,
    pub opaque: Range<usize>,
    pub transparent: Range<usize>,
}

/// Consecutive instances of one kind.
pub(super) struct DrawCall {
    pub kind: u32,
    pub instances: Range<u32>,
}

impl Plan {
    /// `has_bars` says that the viewport leaves a part of the output free, which must be black.
    pub fn rebuild(&mut self, list: &DrawList, store: &Store, aspect: f32, has_bars: bool) {
        self.clear_color = BACKDROP;
        self.layers.clear();
        self.uniforms.clear();
        self.kinds.clear();
        self.kinds
            .extend(BuiltinShape::ALL.map(|shape| Kind { source: Source::Plain(shape), features: Features::NONE }));
        self.draws.clear();
        self.instances.clear();
        self.data.begin(list);
        self.lines.clear();

        let camera = |layer: &LayerList| Camera::new(&layer.view, aspect);
        let covers = |layer: &LayerList| background_of(layer).w == 1.0 || layer.sky.and(camera(layer)).is_some();
        for (index, layer) in list.layers.iter().enumerate().skip(list.layers.iter().rposition(covers).unwrap_or(0)) {
            let background = background_of(layer);
            let lies_on_backdrop = self.layers.is_empty();
            if lies_on_backdrop {
                self.clear_color = self.clear_color * (1.0 - background.w) + background.truncate() * background.w;
            }
            let blends_background = background.w > 0.0 && !lies_on_backdrop;
            let contents = camera(layer).and_then(|camera| self.add_contents(index, layer, &camera, store));
            if let Some(plan) =
                contents.or_else(|| (blends_background || !layer.flat.is_empty()).then(|| self.add_no_contents()))
            {
                self.uniforms[plan.picture.uniforms].background = background.to_array();
                self.layers.push(LayerPlan { index: Some(index), blends_background, ..plan });
            }
        }
        if self.layers.is_empty() {
            let only_clears = self.add_no_contents();
            self.layers.push(only_clears);
        }
        if has_bars {
            let first = &mut self.layers[0];
            first.blends_background = !first.has_sky;
            self.uniforms[first.picture.uniforms].background = self.clear_color.extend(1.0).to_array();
            self.clear_color = Vec3::ZERO;
        }
    }

    fn add_no_contents(&mut self) -> LayerPlan {
        let picture = Drawing { uniforms: self.uniforms.len(), ..Drawing::default() };
        self.uniforms.push(Uniforms::zeroed());
        LayerPlan { picture, ..LayerPlan::default() }
    }

    /// Returns `None` if the camera sees nothing.
    fn add_contents(&mut self, index: usize, layer: &LayerList, camera: &Camera, store: &Store) -> Option<LayerPlan> {
        let shape_batches = &self.data.add_batches(index, &layer.shape_batches);
        self.placed.begin(shape_batches, camera);
        self.placed.add_mesh_batches(layer, camera, store, &mut self.kinds, &mut self.data);
        self.placed.sort(camera);

        let Lighting { uniforms, features, shadow_space } = Lighting::new(layer, camera, &mut self.lamps);
        let picture = self.add_drawing(shape_batches, camera, camera.clip_from_scene, uniforms);
        let sees_meshes = !(picture.opaque.is_empty() && picture.transparent.is_empty());
        let mut cascades = Vec::new();
        if sees_meshes && let Some(fit) = shadow_space.and_then(|space| self.fit_shadows(shape_batches, camera, space))
        {
            self.uniforms[picture.uniforms].set_shadows(&fit);
            cascades.extend(
                fit.cascades
                    .iter()
                    .map(|it| self.add_drawing(shape_batches, camera, fit.clip_from_scene(it), uniforms)),
            );
        }
        let features = features | Features::SHADOWED.when(!cascades.is_empty());
        let (has_sky, lines) = (layer.sky.is_some(), self.add_lines(layer, camera));
        (sees_meshes || has_sky || !lines.is_empty()).then(|| LayerPlan {
            has_sky,
            features,
            cascades,
            picture,
            lines,
            ..LayerPlan::default()
        })
    }

    fn add_lines(&mut self, layer: &LayerList, camera: &Camera) -> Range<usize> {
        let first = self.lines.len();
        let in_scene = |end: LineEnd| LineEnd { position: (Vec3::from(end.position) - camera.position).into(), ..end };
        let is_finite = |end: &LineEnd| end.position.iter().chain(&end.color).all(|number| number.is_finite());
        let lines = layer.lines.iter().map(|line| line.map(in_scene)).filter(|line| line.iter().all(is_finite));
        self.lines.extend(lines.take(LINE_LIMIT - first));
        first..self.lines.len()
    }

    fn fit_shadows(&self, shape_batches: &[Seated<'_>], camera: &Camera, light_from_scene: Mat3) -> Option<ShadowFit> {
        if camera.is_perspective {
            return Some(ShadowFit::perspective(camera, light_from_scene));
        }
        let sides = &Sides::of(camera.clip_from_scene);
        let in_batches = shape_batches.iter().flat_map(|&seated| {
            let seen = move |(first, cluster)| indices(first, seated.seen_of(first, cluster, camera, sides, None));
            seated.clusters().flat_map(seen).map(move |index| seated.extent(index, camera))
        });
        let others = self.placed.opaque.iter().chain(&self.placed.transparent).map(|placement| placement.extent);
        let (nearest, farthest) = (in_batches.chain(others.filter(|extent| extent.touches(sides))))
            .filter_map(|extent| extent.visible_depths(camera))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(ShadowFit::orthographic(camera, light_from_scene, nearest, farthest))
    }

    fn add_drawing(
        &mut self,
        shape_batches: &[Seated<'_>],
        camera: &Camera,
        clip_from_scene: Mat4,
        mut uniforms: Uniforms,
    ) -> Drawing {
        let (sides, first_draw) = (Sides::of(clip_from_scene), self.draws.len());
        shape_batches.iter().for_each(|seated| seated.cull(camera, &sides, &mut self.seen));
        for (kind, seen) in (0..).zip(&mut self.seen).filter(|(_, seen)| !seen.is_empty()) {
            let first = self.instances.len();
            self.instances.append(seen);
            self.draws.push(DrawCall { kind, instances: first..self.instances.len() });
        }
        let mut add = |placements: &[Placement], first_draw: usize| {
            for placement in placements.iter().filter(|placement| placement.extent.touches(&sides)) {
                let index = self.instances.len();
                self.instances.add(placement.start, 1);
                match self.draws[first_draw..].last_mut() {
                    Some(draw) if draw.kind == placement.kind => draw.instances.end += 1,
                    _ => self.draws.push(DrawCall { kind: placement.kind, instances: index..index + 1 }),
                }
            }
            first_draw..self.draws.len()
        };
        let opaque = add(&self.placed.opaque, first_draw);
        let transparent = add(&self.placed.transparent, opaque.end);
        uniforms.clip_from_scene = clip_from_scene.to_cols_array();
        self.uniforms.push(uniforms);
        Drawing { uniforms: self.uniforms.len() - 1, opaque, transparent }
    }
}

fn background_of(layer: &LayerList) -> Vec4 {
    let background = Vec4::from_array(layer.background);
    if background.is_nan() { Vec4::ZERO } else { background.clamp(Vec4::ZERO, Vec4::ONE) }
}
