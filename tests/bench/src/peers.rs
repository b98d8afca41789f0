//! The components that the peers store. They have the layouts of ours, so all walk the same memory.

use kumiki::Transform;
use kumiki::glam::Vec3;

pub const VELOCITY: Vec3 = Vec3::new(1.0, 2.0, 3.0);
pub const DELTA: f32 = 1.0 / 60.0;

macro_rules! components {
    ($($name:ident $fields:tt)*) => {$(
        #[derive(Clone, Copy, Default, bevy_ecs::component::Component, flecs_ecs::macros::Component)]
        pub struct $name $fields;
    )*};
}

components! {
    PeerTransform(pub Transform)
    Position(pub Vec3)
    Velocity(pub Vec3)
    Health(#[expect(dead_code, reason = "it is only spawned")] pub i32)
    Defense(pub i32, pub i32)
    Shield(#[expect(dead_code, reason = "it is only added and removed")] pub f32)
    TagA() TagB() TagC() TagD() TagE() TagF()
}

/// Where an object is after so many frames at [`VELOCITY`].
pub fn position_after(frames: u32) -> Vec3 {
    (0..frames).fold(Vec3::ZERO, |position, _| position + VELOCITY * DELTA)
}

#[track_caller]
pub fn assert_moved(positions: impl IntoIterator<Item = Vec3>, objects: usize, frames: u32) {
    let expected = position_after(frames);
    assert_eq!(positions.into_iter().filter(|&position| position == expected).count(), objects);
}
