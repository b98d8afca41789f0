//! Decides what is drawn and in which order. Nothing here touches the device.

use std::ops::Range;

use glam::{Mat3, Mat4, Vec3, Vec4};

use super::camera::Camera;
use super::placement::{Placement, Sides};
use super::shadow_fit::{ShadowFit, light_space};
use super::uniforms::Uniforms;
use super::{DrawList, Instance, LayerList, Solid};

/// The linear RGB under every layer: a dark blue-grey.
const BACKDROP: Vec3 = Vec3::new(0.0137, 0.0185, 0.0296);

/// Its vectors keep their memory from one picture to the next.
#[derive(Default)]
pub(super) struct Plan {
    /// The backdrop, with the backgrounds that lie directly on it.
    pub clear_color: Vec3,
    /// Never empty.
    pub layers: Vec<LayerPlan>,
    pub uniforms: Vec<Uniforms>,
    pub batches: Vec<Batch>,
    pub instances: Vec<Instance>,
    /// Of the layer being planned, in the order of drawing.
    opaque: Vec<Placement>,
    transparent: Vec<Placement>,
}

#[derive(Default)]
pub(super) struct LayerPlan {
    /// Its place in the draw list.
    pub index: Option<usize>,
    pub blends_background: bool,
    /// What the sun sees, by cascade. Empty for a layer without shadows.
    pub cascades: Vec<Drawing>,
    pub picture: Drawing,
}

/// What one camera sees, as indices into [`Plan::uniforms`] and [`Plan::batches`].
#[derive(Default)]
pub(super) struct Drawing {
    pub uniforms: usize,
    pub opaque: Range<usize>,
    pub transparent: Range<usize>,
}

/// Consecutive instances of one solid.
pub(super) struct Batch {
    pub solid: Solid,
    pub instances: Range<usize>,
}

impl Plan {
    pub fn rebuild(&mut self, list: &DrawList, aspect: f32) {
        self.clear_color = BACKDROP;
        self.layers.clear();
        self.uniforms.clear();
        self.batches.clear();
        self.instances.clear();

        let lowest_visible = list.layers.iter().rposition(|layer| background_of(layer).w == 1.0).unwrap_or(0);
        for (index, layer) in list.layers.iter().enumerate().skip(lowest_visible) {
            let background = background_of(layer);
            let lies_on_backdrop = self.layers.is_empty();
            if lies_on_backdrop {
                self.clear_color = self.clear_color * (1.0 - background.w) + background.truncate() * background.w;
            }
            let blends_background = background.w > 0.0 && !lies_on_backdrop;
            let contents = Camera::new(&layer.view, aspect).and_then(|camera| self.add_contents(layer, &camera));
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
    }

    fn add_no_contents(&mut self) -> LayerPlan {
        let picture = Drawing { uniforms: self.uniforms.len(), ..Drawing::default() };
        self.uniforms.push(Uniforms::new(Mat4::IDENTITY));
        LayerPlan { picture, ..LayerPlan::default() }
    }

    /// Returns `None` if the camera sees nothing.
    fn add_contents(&mut self, layer: &LayerList, camera: &Camera) -> Option<LayerPlan> {
        self.place(layer, camera);
        let picture = self.add_drawing(camera.clip_from_scene);
        if picture.opaque.is_empty() && picture.transparent.is_empty() {
            return None;
        }

        let sun = layer.sun.and_then(|sun| Some((light_space(sun.direction.try_normalize()?), sun)));
        let (light_from_scene, sun_color) = sun.map_or((Mat3::IDENTITY, Vec3::ZERO), |(space, sun)| (space, sun.color));
        self.uniforms[picture.uniforms].set_light(light_from_scene, sane_light(sun_color), sane_light(layer.ambient));

        let mut cascades = Vec::new();
        if sun.is_some_and(|(_, sun)| sun.shadows)
            && let Some(fit) = self.fit_shadows(camera, light_from_scene)
        {
            self.uniforms[picture.uniforms].set_shadows(&fit, camera.forward());
            cascades.extend(fit.cascades.iter().map(|cascade| self.add_drawing(fit.clip_from_scene(cascade))));
        }
        Some(LayerPlan { index: None, blends_background: false, cascades, picture })
    }

    fn place(&mut self, layer: &LayerList, camera: &Camera) {
        self.opaque.clear();
        for (solid, instances) in Solid::ALL.into_iter().zip(&layer.opaque) {
            self.opaque.extend(instances.iter().filter_map(|instance| Placement::new(solid, instance, camera)));
        }
        self.transparent.clear();
        self.transparent
            .extend(layer.transparent.iter().filter_map(|(solid, instance)| Placement::new(*solid, instance, camera)));
        // Adding zero turns −0 into 0, which `total_cmp` would tell apart.
        let forward = camera.forward();
        let depth = |placement: &Placement| placement.center().dot(forward) + 0.0;
        self.transparent.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    }

    fn fit_shadows(&self, camera: &Camera, light_from_scene: Mat3) -> Option<ShadowFit> {
        if camera.is_perspective {
            return Some(ShadowFit::perspective(camera, light_from_scene));
        }
        let sides = Sides::of(camera.clip_from_scene);
        let (nearest, farthest) = (self.opaque.iter().chain(&self.transparent))
            .filter(|placement| placement.touches(&sides))
            .filter_map(|placement| placement.visible_depths(camera))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(ShadowFit::orthographic(camera, light_from_scene, nearest, farthest))
    }

    fn add_drawing(&mut self, clip_from_scene: Mat4) -> Drawing {
        let sides = Sides::of(clip_from_scene);
        let [opaque, transparent] = [&self.opaque, &self.transparent].map(|placements| {
            let first_batch = self.batches.len();
            for placement in placements.iter().filter(|placement| placement.touches(&sides)) {
                let index = self.instances.len();
                self.instances.push(placement.instance);
                match self.batches[first_batch..].last_mut() {
                    Some(batch) if batch.solid == placement.solid => batch.instances.end += 1,
                    _ => self.batches.push(Batch { solid: placement.solid, instances: index..index + 1 }),
                }
            }
            first_batch..self.batches.len()
        });
        self.uniforms.push(Uniforms::new(clip_from_scene));
        Drawing { uniforms: self.uniforms.len() - 1, opaque, transparent }
    }
}

fn background_of(layer: &LayerList) -> Vec4 {
    let background = Vec4::from_array(layer.background);
    if background.is_nan() { Vec4::ZERO } else { background.clamp(Vec4::ZERO, Vec4::ONE) }
}

fn sane_light(color: Vec3) -> Vec3 {
    if color.is_finite() { color } else { Vec3::ZERO }
}
