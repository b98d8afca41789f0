//! The plugin capability for converting between the screen and a layer's space.

use glam::Vec2;
use kumiki::Layer;
use kumiki::abi::access::{BY_GUARD, READ};
use kumiki::abi::screen::Screen as ScreenTable;
use kumiki::abi::{Pointer, RawContext, Status};
use kumiki_sim::{AccessError, attempt, enter};
use kumiki_world::{Builtins, Pose, View};

use super::Screen;

pub static TABLE: ScreenTable = ScreenTable { size, cursor, ray, project };

extern "C" fn size(cx: &RawContext, mut out: Pointer<&mut [f32; 2]>) {
    enter(cx, |sim| *out = Screen::of(sim).size.into());
}

extern "C" fn cursor(cx: &RawContext, mut out: Pointer<&mut [f32; 2]>) {
    enter(cx, |sim| *out = Screen::of(sim).cursor.into());
}

extern "C" fn ray(
    cx: &RawContext,
    layer: Layer,
    point: Pointer<&[f32; 2]>,
    mut out: Pointer<&mut [[f32; 3]; 2]>,
) -> Status {
    through_camera(cx, layer, Some(&point), |view, screen| {
        let ray = view.ray((*point).into(), screen);
        *out = [ray.origin.into(), ray.direction.into()];
    })
}

extern "C" fn project(
    cx: &RawContext,
    layer: Layer,
    point: Pointer<&[f32; 3]>,
    mut out: Pointer<&mut [f32; 2]>,
) -> Status {
    through_camera(cx, layer, None, |view, screen| {
        *out = view.project((*point).into(), screen).unwrap_or(Vec2::NAN).into();
    })
}

/// Uses the camera that shows `point`, or without a point the main one.
fn through_camera(
    cx: &RawContext,
    layer: Layer,
    point: Option<&Pointer<&[f32; 2]>>,
    body: impl FnOnce(View, Vec2),
) -> Status {
    attempt(cx, |sim| {
        let point = point.map(|point| Vec2::from(**point));
        let (world, screen) = (sim.world(), Screen::of(sim).size);
        world.layers.get(layer).ok_or(AccessError::DeadLayer)?;
        let tables = world.running_tables(Builtins::CAMERA).map(|id| &world.tables[id]);
        let mut cameras = tables.filter(|table| table.key.layer == layer).flat_map(|table| table.objects());
        cameras.try_for_each(|&camera| sim.check_borrow(Builtins::CAMERA, camera, (READ, BY_GUARD)))?;
        let camera = point.map_or_else(|| world.camera_of(layer), |point| world.camera_at(layer, point, screen));
        let check = |object| sim.check_borrow(Builtins::TRANSFORM, object, (READ, BY_GUARD));
        let pose = camera.map_or(Ok(Pose::IDENTITY), |camera| world.checked_pose(camera, check))?;
        body(world.view_through(layer, camera, screen, |_| pose), screen);
        Ok(())
    })
}
