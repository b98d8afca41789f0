//! Turns a layer's lights, sky and fog into uniforms, and discards invalid values.

use glam::{Mat3, Vec3};
use kumiki::ToneCurve;

use super::bounds::Frustum;
use crate::camera::Camera;
use crate::pipelines::Features;
use crate::shadow_fit::light_space;
use crate::uniforms::Uniforms;
use crate::{ExtractedLight, LayerList};

/// The most point and spot lights in one view.
const LIGHT_LIMIT: usize = 4096;

pub(super) struct Lighting {
    pub uniforms: Uniforms,
    pub features: Features,
    /// The rotation into light space, if the sun casts shadows.
    pub shadow_space: Option<Mat3>,
}

impl Lighting {
    /// Fills `lights` with those in view, from the most important on.
    pub fn new(layer: &LayerList, camera: &Camera, lights: &mut Vec<ExtractedLight>) -> Self {
        let mut uniforms = Uniforms::new(camera);
        let sun = layer.sun.and_then(|sun| Some((light_space(sun.direction.try_normalize()?), sun)));
        let (light_from_scene, sun_color) = sun.map_or((Mat3::IDENTITY, Vec3::ZERO), |(space, sun)| (space, sun.color));
        uniforms.set_light(
            light_from_scene,
            sanitize(sun_color),
            sanitize(layer.ambient),
            layer.sky.map(|sky| sky.map(sanitize)),
        );
        uniforms.time = layer.time;
        uniforms.exposure = if layer.tone.exposure.is_finite() { layer.tone.exposure.max(0.0) } else { 1.0 };

        choose_lights(&layer.lights, camera, lights);
        let fog = layer.fog.filter(|fog| fog.color.is_finite() && fog.start.is_finite() && !fog.end.is_nan());
        fog.inspect(|&fog| uniforms.set_fog(fog));

        let features = Features::POINT_LIGHTS.when(!lights.is_empty())
            | Features::FOG.when(fog.is_some())
            | Features::TONE_FILMIC.when(layer.tone.curve == ToneCurve::Filmic)
            | Features::TONE_CLIP.when(layer.tone.curve == ToneCurve::Clip);
        Self { uniforms, features, shadow_space: sun.filter(|(_, sun)| sun.shadows).map(|(space, _)| space) }
    }
}

/// Picks the lights that reach into the view, and ranks them by how bright and how large on screen they are.
fn choose_lights(all: &[ExtractedLight], camera: &Camera, chosen: &mut Vec<ExtractedLight>) {
    let frustum = Frustum::of(camera.clip_from_scene);
    let valid = |light: &ExtractedLight| ExtractedLight {
        color: sanitize(light.color),
        range: light.range.clamp(0.0, 1e9),
        ..*light
    };
    let emits_light = |light: &ExtractedLight| {
        light.position.is_finite() && light.cone.is_finite() && light.range > 1e-6 && light.color != Vec3::ZERO
    };
    let is_seen = |light: &ExtractedLight| frustum.intersects_sphere(light.position - camera.position, light.range);
    chosen.clear();
    chosen.extend(all.iter().map(valid).filter(|it| emits_light(it) && is_seen(it)));
    let weight = |light: &ExtractedLight| {
        light.color.element_sum() / (1.0 + light.position.distance_squared(camera.position) / light.range.powi(2))
    };
    // The bits of positive floats have their order.
    chosen.sort_by_cached_key(|light| std::cmp::Reverse(weight(light).to_bits()));
    chosen.truncate(LIGHT_LIMIT);
}

pub(super) fn sanitize(color: Vec3) -> Vec3 {
    if color.is_finite() { color.clamp(Vec3::ZERO, Vec3::splat(1e6)) } else { Vec3::ZERO }
}
