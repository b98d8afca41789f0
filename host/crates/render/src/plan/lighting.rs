//! Turns a layer's lights, sky and fog into uniforms, and discards invalid values.

use glam::{Mat3, Vec3};
use kumiki::ToneCurve;

use super::bounds::Frustum;
use crate::camera::Camera;
use crate::pipelines::Features;
use crate::shadow_fit::light_space;
use crate::uniforms::{MAX_POINT_LIGHTS, Uniforms};
use crate::{ExtractedPointLight, LayerList};

pub(super) struct Lighting {
    pub uniforms: Uniforms,
    pub features: Features,
    /// The rotation into light space, if the sun casts shadows.
    pub shadow_space: Option<Mat3>,
}

impl Lighting {
    /// `point_lights` is a scratch buffer.
    pub fn new(layer: &LayerList, camera: &Camera, point_lights: &mut Vec<ExtractedPointLight>) -> Self {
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

        choose_point_lights(&layer.point_lights, camera, point_lights);
        point_lights.iter().for_each(|light| uniforms.add_point_light(light));
        let fog = layer.fog.filter(|fog| fog.color.is_finite() && fog.start.is_finite() && !fog.end.is_nan());
        fog.inspect(|&fog| uniforms.set_fog(fog));

        let features = Features::POINT_LIGHTS.when(!point_lights.is_empty())
            | Features::FOG.when(fog.is_some())
            | Features::TONE_FILMIC.when(layer.tone.curve == ToneCurve::Filmic)
            | Features::TONE_CLIP.when(layer.tone.curve == ToneCurve::Clip);
        Self { uniforms, features, shadow_space: sun.filter(|(_, sun)| sun.shadows).map(|(space, _)| space) }
    }
}

/// Picks the lights that reach into the view, in scene space. If there are too many, prefers those that are bright and
/// large on screen.
fn choose_point_lights(all: &[ExtractedPointLight], camera: &Camera, chosen: &mut Vec<ExtractedPointLight>) {
    let frustum = Frustum::of(camera.clip_from_scene);
    let in_scene = |light: &ExtractedPointLight| ExtractedPointLight {
        position: light.position - camera.position,
        color: sanitize(light.color),
        range: light.range.clamp(0.0, 1e9),
    };
    let emits_light =
        |light: &ExtractedPointLight| light.position.is_finite() && light.range > 1e-6 && light.color != Vec3::ZERO;
    chosen.clear();
    chosen.extend(
        all.iter().map(in_scene).filter(|it| emits_light(it) && frustum.intersects_sphere(it.position, it.range)),
    );
    if chosen.len() > MAX_POINT_LIGHTS {
        let weight = |light: &ExtractedPointLight| {
            light.color.element_sum() / (1.0 + light.position.length_squared() / light.range.powi(2))
        };
        chosen.select_nth_unstable_by(MAX_POINT_LIGHTS, |a, b| weight(b).total_cmp(&weight(a)));
        chosen.truncate(MAX_POINT_LIGHTS);
    }
}

fn sanitize(color: Vec3) -> Vec3 {
    if color.is_finite() { color.clamp(Vec3::ZERO, Vec3::splat(1e6)) } else { Vec3::ZERO }
}
