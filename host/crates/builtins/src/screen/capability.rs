//! The plugin capability for converting between the screen and a layer's space.

use glam::Vec2;
use kumiki::Layer;
use kumiki::abi::access::{BY_GUARD, READ};
use kumiki::abi::screen::Screen as ScreenTable;
use kumiki::abi::{RawContext, Status};
use kumiki_sim::{AccessError, Simulation, enter};
use kumiki_world::{Builtins, Pose, View};

use super::Screen;

pub static TABLE: ScreenTable = ScreenTable { size, cursor, ray, project };

extern "C" fn size(cx: &RawContext, out: &mut [f32; 2]) {
    *out = enter(cx, |sim| Screen::of(sim).size.into());
}

extern "C" fn cursor(cx: &RawContext, out: &mut [f32; 2]) {
    *out = enter(cx, |sim| Screen::of(sim).cursor.into());
}

extern "C" fn ray(cx: &RawContext, layer: Layer, point: &[f32; 2], out: &mut [[f32; 3]; 2]) -> Status {
    through_camera(cx, layer, |view, screen_height| {
        let ray = view.ray((*point).into(), screen_height);
        *out = [ray.origin.into(), ray.direction.into()];
    })
}

extern "C" fn project(cx: &RawContext, layer: Layer, point: &[f32; 3], out: &mut [f32; 2]) -> Status {
    through_camera(cx, layer, |view, screen_height| {
        *out = view.project((*point).into(), screen_height).unwrap_or(Vec2::NAN).into();
    })
}

fn through_camera(cx: &RawContext, layer: Layer, body: impl FnOnce(View, f32)) -> Status {
    enter(cx, |sim| {
        let outcome = view(sim, layer).map(|view| body(view, Screen::of(sim).size.y));
        sim.status_of(outcome)
    })
}

fn view(sim: &Simulation, layer: Layer) -> Result<View, AccessError> {
    let world = sim.world();
    world.layers.get(layer).ok_or(AccessError::DeadLayer)?;
    let mut pose = Pose::IDENTITY;
    if let Some(camera) = world.camera_of(layer) {
        sim.check_borrow(Builtins::CAMERA, camera, (READ, BY_GUARD))?;
        pose = world.checked_pose(camera, |object| sim.check_borrow(Builtins::TRANSFORM, object, (READ, BY_GUARD)))?;
    }
    Ok(world.view(layer, Screen::of(sim).size, |_| pose))
}
