//! Extracts a layer's lights, sky and fog, with defaults that show what is near the origin.

use std::cmp::Reverse;

use glam::{Vec3, Vec4};
use kumiki::{
    AmbientLight, Asset, Color, Environment, Fog, Layer, Object, PointLight, Sky, Space, SpotLight, Sun, Transform,
};
use kumiki_assets::LoadState;
use kumiki_world::{Builtins, Pose, World};

use super::scope::Scope;
use super::{linear, shown_in};
use crate::{ExtractedEnvironment, ExtractedFog, ExtractedLight, ExtractedSun, LayerList};

const DEFAULT_SUN_DIRECTION: Vec3 = Vec3::new(-0.35, -0.85, -0.4);

pub fn set(list: &mut LayerList, scope: Scope<'_>, pose: impl Fn(Object) -> Pose) {
    set_environments(list, scope, &pose);
    let (world, layer) = (scope.world(), scope.layer);
    let settings = world.layers[layer].settings;
    let sun = world.first::<Sun>(layer, Builtins::SUN).map(|(object, sun)| (pose(object).rotation * Vec3::NEG_Z, sun));
    let ambient = world.first::<AmbientLight>(layer, Builtins::AMBIENT_LIGHT).map(|(_, ambient)| ambient);
    let is_unlit = sun.is_none() && ambient.is_none() && list.environments.iter().all(|it| it.half_size.is_some());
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

fn set_environments(list: &mut LayerList, scope: Scope<'_>, pose: impl Fn(Object) -> Pose) {
    let world = scope.world();
    let all = world
        .running::<Environment>(Builtins::ENVIRONMENT)
        .filter(|&(object, _)| world.layer_of(object) == Some(scope.layer));
    let mut all: Vec<_> = all.map(|(object, it)| (object, it, pose(object).to_transform())).collect();
    let half_size =
        |it: &Environment, place: &Transform| (it.size != Vec3::ZERO).then(|| (it.size * place.scale).abs() / 2.0);
    // The bits of positive floats have their order. Of equal ones the first in update order wins, by coming last.
    all.sort_by_key(|(object, it, place)| {
        Reverse((
            half_size(it, place).map_or(u32::MAX, |it| it.element_product().to_bits()),
            world.update_rank(*object),
        ))
    });
    let replaced = all.iter().rposition(|(_, it, _)| it.size == Vec3::ZERO).unwrap_or(0);
    list.environments.clear();
    list.environments.extend(all[replaced..].iter().filter_map(|(_, it, place)| {
        let map = match (it.image != Asset::NONE).then(|| scope.simulation.assets().get(it.image)) {
            Some(LoadState::Ready(map)) => Some(map),
            Some(_) => return None,
            None => None,
        };
        let (color, half_size) = (light_color(it.color, it.intensity), half_size(it, place));
        let (position, rotation, is_background) =
            (place.position, place.rotation.normalize(), it.background && half_size.is_none());
        Some(ExtractedEnvironment { map, color, position, rotation, half_size, fade: it.fade, is_background })
    }));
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
