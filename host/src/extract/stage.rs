//! A layer's camera and light, with defaults that show what is near the origin.

use glam::{Vec2, Vec3};
use kumiki::{AmbientLight, Color, Layer, Object, Space, Sun};

use super::linear;
use crate::render::{LayerList, Sunlight};
use crate::world::{Builtins, Pose, World};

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
}

fn light(color: Color, intensity: f32) -> Vec3 {
    Vec3::from_slice(&linear(color)) * intensity
}
