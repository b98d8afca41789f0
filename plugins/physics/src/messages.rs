//! What objects hear when their colliders meet and part. Each message goes to both.

use kumiki::prelude::*;

/// The object has begun to touch another. Exactly one `ContactEnded` follows.
#[message]
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ContactBegan {
    /// What it touches.
    pub other: Object,
    /// Where they touch, in the world.
    pub point: Vec3,
    /// Points away from the other: up, for what lands on a floor.
    pub normal: Vec3,
    /// How fast they were closing in.
    pub speed: f32,
}

/// The object no longer touches another.
#[message]
#[derive(Default)]
#[repr(C)]
pub struct ContactEnded {
    /// What it touched, which may be dead by now.
    pub other: Object,
}

/// The object has begun to overlap another, and one of them is a sensor. Exactly one `SensorExited` follows.
#[message]
#[derive(Default)]
#[repr(C)]
pub struct SensorEntered {
    /// The visitor for the sensor, and the sensor for the visitor.
    pub other: Object,
}

/// An overlap with a sensor is over.
#[message]
#[derive(Default)]
#[repr(C)]
pub struct SensorExited {
    /// What it overlapped, which may be dead by now.
    pub other: Object,
}
