//! A layer's light and air, with whatever makes no sense left out.

use glam::{Mat3, Vec3};
use kumiki::ToneCurve;

use super::bounds::Frustum;
use crate::camera::Camera;
use crate::pipelines::Features;
use crate::shadow_fit::light_space;
use crate::uniforms::{MAX_LAMPS, Uniforms};
use crate::{Lamp, LayerList};

pub(super) struct Lighting {
    pub uniforms: Uniforms,
    pub features: Features,
    /// The turn into the light space of a sun that casts shadows.
    pub shadow_space: Option<Mat3>,
}

impl Lighting {
    /// `lamps` is memory to work in.
    pub fn new(layer: &LayerList, camera: &Camera, lamps: &mut Vec<Lamp>) -> Self {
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

        choose_lamps(&layer.lamps, camera, lamps);
        lamps.iter().for_each(|lamp| uniforms.add_lamp(lamp));
        let fog = layer.fog.filter(|fog| fog.color.is_finite() && fog.start.is_finite() && !fog.end.is_nan());
        fog.inspect(|&fog| uniforms.set_fog(fog));

        let features = Features::LAMPS.when(!lamps.is_empty())
            | Features::FOG.when(fog.is_some())
            | Features::TONE_FILMIC.when(layer.tone.curve == ToneCurve::Filmic)
            | Features::TONE_CLIP.when(layer.tone.curve == ToneCurve::Clip);
        Self { uniforms, features, shadow_space: sun.filter(|(_, sun)| sun.shadows).map(|(space, _)| space) }
    }
}

/// Those that reach into the view, in scene space. Of too many, the bright ones that look large are kept.
fn choose_lamps(all: &[Lamp], camera: &Camera, chosen: &mut Vec<Lamp>) {
    let frustum = Frustum::of(camera.clip_from_scene);
    let in_scene = |lamp: &Lamp| Lamp {
        position: lamp.position - camera.position,
        color: sanitize(lamp.color),
        range: lamp.range.clamp(0.0, 1e9),
    };
    let shines = |lamp: &Lamp| lamp.position.is_finite() && lamp.range > 1e-6 && lamp.color != Vec3::ZERO;
    chosen.clear();
    chosen.extend(all.iter().map(in_scene).filter(|it| shines(it) && frustum.intersects_sphere(it.position, it.range)));
    if chosen.len() > MAX_LAMPS {
        let weight =
            |lamp: &Lamp| lamp.color.element_sum() / (1.0 + lamp.position.length_squared() / lamp.range.powi(2));
        chosen.select_nth_unstable_by(MAX_LAMPS, |a, b| weight(b).total_cmp(&weight(a)));
        chosen.truncate(MAX_LAMPS);
    }
}

fn sanitize(color: Vec3) -> Vec3 {
    if color.is_finite() { color.clamp(Vec3::ZERO, Vec3::splat(1e6)) } else { Vec3::ZERO }
}
