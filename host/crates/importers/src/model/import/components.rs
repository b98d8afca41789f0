//! Converts the lights and cameras of nodes to components.

use std::f32::consts::PI;

use gltf::json::{self, Root};
use kumiki::{Camera, Color, Component, PointLight, Projection, SpotLight, Sun, Value};

use crate::srgb::encode;

/// Blender multiplies its watts by this many lumens.
const BLENDER_SCALE: f32 = 683.0;
/// A light's range ends where the inverse-square law leaves this much of a surface's color.
const DIMMEST: f32 = 0.08;
/// Makes the engine's falloff meet the inverse-square law at a quarter of the range.
const FALLOFF_FIT: f32 = 22.76;

/// One that the file lacks is left out, since a `Model` does not need it.
pub fn read(root: &Root, node: &json::Node) -> Vec<(String, Value)> {
    let camera = node.camera.and_then(|index| camera(root.cameras.get(index.value())?));
    camera.into_iter().chain(light(root, node)).collect()
}

fn component<C: Component>(component: C) -> (String, Value) {
    (C::type_name().to_string(), Value::of(&component))
}

fn camera(source: &json::Camera) -> Option<(String, Value)> {
    let default = Camera::default();
    Some(component(match (&source.perspective, &source.orthographic) {
        (Some(it), _) => {
            Camera { fov: it.yfov.to_degrees(), near: it.znear, far: it.zfar.unwrap_or(default.far), ..default }
        }
        (_, Some(it)) => Camera {
            projection: Projection::Orthographic,
            height: 2.0 * it.ymag.abs(),
            near: it.znear,
            far: it.zfar,
            ..default
        },
        _ => return None,
    }))
}

fn light(root: &Root, node: &json::Node) -> Option<(String, Value)> {
    const EXTENSION: &str = "KHR_lights_punctual";
    let index = node.extensions.as_ref()?.others.get(EXTENSION)?["light"].as_u64()?;
    let light = root.extensions.as_ref()?.others.get(EXTENSION)?["lights"].get(index as usize)?;
    let number =
        |path: &str, default: f32| light.pointer(path).and_then(|it| it.as_f64()).map_or(default, |it| it as f32);
    let [r, g, b] = ["/color/0", "/color/1", "/color/2"].map(|path| encode(number(path, 1.0).clamp(0.0, 1.0)));
    let is_from_blender = root.asset.generator.as_ref().is_some_and(|it| it.contains("Blender"));
    // A white surface reflects 1/π of the light that falls on it.
    let strength = number("/intensity", 1.0).clamp(0.0, 1e12) / PI / if is_from_blender { BLENDER_SCALE } else { 1.0 };
    let range = (strength / DIMMEST).sqrt().min(number("/range", f32::MAX)).max(1e-3);
    let (color, intensity) = (Color { r, g, b, a: 1.0 }, FALLOFF_FIT * strength / (range * range));
    Some(match light["type"].as_str()? {
        "directional" => component(Sun { color, intensity: strength, ..Sun::default() }),
        "point" => component(PointLight::new(color, intensity, range)),
        "spot" => component(SpotLight {
            color,
            intensity,
            range,
            inner_angle: number("/spot/innerConeAngle", 0.0).to_degrees(),
            outer_angle: number("/spot/outerConeAngle", PI / 4.0).to_degrees(),
            ..SpotLight::default()
        }),
        _ => return None,
    })
}
