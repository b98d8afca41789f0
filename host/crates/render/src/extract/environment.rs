//! Extracts a layer's lights, sky and fog, with defaults that show what is near the origin.

use glam::{Vec3, Vec4};
use kumiki::{AmbientLight, Color, Fog, Layer, Object, PointLight, Sky, Space, SpotLight, Sun};
use kumiki_world::{Builtins, Pose, World};

use super::{linear, shown_in};
use crate::{ExtractedFog, ExtractedLight, ExtractedSun, LayerList};

const DEFAULT_SUN_DIRECTION: Vec3 = Vec3::new(-0.35, -0.85, -0.4);

pub fn set(list: &mut LayerList, world: &World, layer: Layer, pose: impl Fn(Object) -> Pose) {
    let settings = world.layers[layer].settings;
    let sun = world.first::<Sun>(layer, Builtins::SUN).map(|(object, sun)| (pose(object).rotation * Vec3::NEG_Z, sun));
    let ambient = world.first::<AmbientLight>(layer, Builtins::AMBIENT_LIGHT).map(|(_, ambient)| ambient);
    let is_unlit = sun.is_none() && ambient.is_none();
    let (sun, ambient) = match settings.camera {
        Space::ThreeD if is_unlit => (Some((DEFAULT_SUN_DIRECTION, Sun::default())), AmbientLight::default()),
        Space::TwoD if is_unlit => (None, AmbientLight { color: Color::WHITE, intensity: 1.0 }),
        _ => (sun, ambient.unwrap_or_default()),
    };
    list.background = linear(settings.background);
    list.ambient = light_color(ambient.color, ambient.intensity);
    list.sun = sun.map(|(direction, sun)| ExtractedSun {
        direction: direction.normalize_or(Vec3::NEG_Y),
        color: light_color(sun.color, sun.intensity),
        shadows: sun.shadows,
    });
    set_lights(list, world, layer, pose);
    set_sky_and_fog(list, world, layer);
}

fn set_lights(list: &mut LayerList, world: &World, layer: Layer, pose: impl Fn(Object) -> Pose) {
    list.lights.clear();
    for (id, lights) in shown_in::<PointLight>(world, layer, Builtins::POINT_LIGHT) {
        list.lights.extend(world.tables[id].objects().iter().zip(lights).map(|(&object, light)| {
            let PointLight { color, intensity, range, shadows } = *light;
            let (position, color) = (pose(object).position, light_color(color, intensity));
            ExtractedLight { position, color, range, cone: Vec4::W, shadows }
        }));
    }
    for (id, lights) in shown_in::<SpotLight>(world, layer, Builtins::SPOT_LIGHT) {
        list.lights.extend(world.tables[id].objects().iter().zip(lights).map(|(&object, light)| {
            let (SpotLight { color, intensity, range, shadows, .. }, Pose { position, rotation, .. }) =
                (*light, pose(object));
            let [inner, outer] =
                [light.inner_angle, light.outer_angle].map(|it| it.clamp(0.0, 90.0).to_radians().cos());
            let cone = (rotation * Vec3::NEG_Z).normalize_or(Vec3::NEG_Z).extend(-outer) / (inner - outer).max(1e-4);
            ExtractedLight { position, color: light_color(color, intensity), range, cone, shadows }
        }));
    }
}

fn set_sky_and_fog(list: &mut LayerList, world: &World, layer: Layer) {
    let sky = world.first::<Sky>(layer, Builtins::SKY);
    list.sky = sky.map(|(_, sky)| [sky.top, sky.horizon, sky.bottom].map(|color| light_color(color, 1.0)));
    let fog = world.first::<Fog>(layer, Builtins::FOG);
    list.fog = fog.map(|(_, Fog { color, start, end })| ExtractedFog { color: linear(color).into(), start, end });
    list.tone = world.first(layer, Builtins::TONE_MAPPING).map(|(_, tone)| tone).unwrap_or_default();
}

fn light_color(color: Color, intensity: f32) -> Vec3 {
    Vec3::from_slice(&linear(color)) * intensity
}
