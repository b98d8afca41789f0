//! A layer's camera, light and air, with defaults that show what is near the origin.

use glam::{Vec2, Vec3};
use kumiki::{AmbientLight, Color, Fog, Layer, Object, PointLight, Sky, Space, Sun};
use kumiki_world::{Builtins, Pose, World};

use super::{linear, shown_in};
use crate::{Haze, Lamp, LayerList, Sunlight};

const DEFAULT_SUNLIGHT: Vec3 = Vec3::new(-0.35, -0.85, -0.4);

pub fn set(list: &mut LayerList, world: &World, layer: Layer, screen: Vec2, pose: impl Fn(Object) -> Pose) {
    let settings = world.layers[layer].settings;
    let sun = world.first::<Sun>(layer, Builtins::SUN).map(|(object, sun)| (pose(object).rotation * Vec3::NEG_Z, sun));
    let ambient = world.first::<AmbientLight>(layer, Builtins::AMBIENT_LIGHT).map(|(_, ambient)| ambient);
    let is_unlit = sun.is_none() && ambient.is_none();
    let (sun, ambient) = match settings.camera {
        Space::ThreeD if is_unlit => (Some((DEFAULT_SUNLIGHT, Sun::default())), AmbientLight::default()),
        Space::TwoD if is_unlit => (None, AmbientLight { color: Color::WHITE, intensity: 1.0 }),
        _ => (sun, ambient.unwrap_or_default()),
    };
    list.background = linear(settings.background);
    list.view = world.view(layer, screen, &pose);
    list.ambient = light(ambient.color, ambient.intensity);
    list.sun = sun.map(|(direction, sun)| Sunlight {
        direction: direction.normalize_or(Vec3::NEG_Y),
        color: light(sun.color, sun.intensity),
        shadows: sun.shadows,
    });
    set_lamps(list, world, layer, pose);
    set_air(list, world, layer);
}

fn set_lamps(list: &mut LayerList, world: &World, layer: Layer, pose: impl Fn(Object) -> Pose) {
    list.lamps.clear();
    for (id, lamps) in shown_in::<PointLight>(world, layer, Builtins::POINT_LIGHT) {
        list.lamps.extend(world.tables[id].objects().iter().zip(lamps).map(|(&object, lamp)| Lamp {
            position: pose(object).position,
            color: light(lamp.color, lamp.intensity),
            range: lamp.range,
        }));
    }
}

fn set_air(list: &mut LayerList, world: &World, layer: Layer) {
    let sky = world.first::<Sky>(layer, Builtins::SKY);
    list.sky = sky.map(|(_, sky)| [sky.top, sky.horizon, sky.bottom].map(|color| light(color, 1.0)));
    let fog = world.first::<Fog>(layer, Builtins::FOG);
    list.fog = fog.map(|(_, Fog { color, start, end })| Haze { color: linear(color).into(), start, end });
    list.tone = world.first(layer, Builtins::TONE_MAPPING).map(|(_, tone)| tone).unwrap_or_default();
}

fn light(color: Color, intensity: f32) -> Vec3 {
    Vec3::from_slice(&linear(color)) * intensity
}
