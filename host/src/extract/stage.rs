//! A layer's camera and light, with defaults that show what is near the origin.

use glam::Vec3;
use kumiki::{AmbientLight, Camera, Color, Layer, Object, Projection, Space, Sun, Transform};

use super::{is_shown, linear};
use crate::render::{LayerList, Lens, Sunlight, View};
use crate::world::{Builtins, Pose, TypeKey, World};

const DEFAULT_EYE: Vec3 = Vec3::new(0.0, 6.0, 12.0);
const DEFAULT_SUNLIGHT: Vec3 = Vec3::new(-0.35, -0.85, -0.4);

pub fn set(list: &mut LayerList, world: &World, layer: Layer, pose: impl Fn(Object) -> Pose) {
    let settings = world.layers[layer].settings;
    let camera = first::<Camera>(world, layer, Builtins::CAMERA).map(|(object, camera)| (pose(object), camera));
    let sun = first::<Sun>(world, layer, Builtins::SUN).map(|(object, sun)| (pose(object).rotation * Vec3::NEG_Z, sun));
    let ambient = first::<AmbientLight>(world, layer, Builtins::AMBIENT_LIGHT).map(|(_, ambient)| ambient);
    let is_unlit = sun.is_none() && ambient.is_none();
    let (sun, ambient) = match settings.camera {
        Space::ThreeD if is_unlit => (Some((DEFAULT_SUNLIGHT, Sun::default())), AmbientLight::default()),
        Space::TwoD if is_unlit => (None, AmbientLight { color: Color::WHITE, intensity: 1.0 }),
        _ => (sun, ambient.unwrap_or_default()),
    };
    list.background = linear(settings.background);
    list.view = view(settings.camera, camera);
    list.ambient = light(ambient.color, ambient.intensity);
    list.sun = sun.map(|(direction, sun)| Sunlight {
        direction: direction.normalize_or(Vec3::NEG_Y),
        color: light(sun.color, sun.intensity),
        shadows: sun.shadows,
    });
}

fn view(space: Space, camera: Option<(Pose, Camera)>) -> View {
    let (pose, camera) = camera.unwrap_or_else(|| {
        let mut eye = Transform::at(if space == Space::ThreeD { DEFAULT_EYE } else { Vec3::ZERO });
        eye.look_at(Vec3::ZERO);
        (Pose::of(&eye), Camera::default())
    });
    let (lens, near) = match (space, camera.projection) {
        // A 2D camera sits among the things that it shows, so it sees as far behind as ahead.
        (Space::TwoD, _) => (Lens::Orthographic { height: camera.height }, -camera.far),
        (_, Projection::Orthographic) => (Lens::Orthographic { height: camera.height }, camera.near),
        (_, Projection::Perspective) => (Lens::Perspective { vertical_radians: camera.fov.to_radians() }, camera.near),
    };
    View { position: pose.position, rotation: pose.rotation, lens, near, far: camera.far }
}

fn light(color: Color, intensity: f32) -> Vec3 {
    Vec3::from_slice(&linear(color)) * intensity
}

/// The layer's first active object in update order that has the component enabled.
fn first<T: Copy + 'static>(world: &World, layer: Layer, ty: TypeKey) -> Option<(Object, T)> {
    let tables =
        world.types[ty].tables().iter().filter(|&&id| world.tables[id].key.layer == layer && is_shown(world, id, ty));
    let object =
        tables.flat_map(|&id| world.tables[id].objects()).copied().min_by_key(|&object| world.update_rank(object))?;
    Some((object, world.builtin(object, ty)?))
}
