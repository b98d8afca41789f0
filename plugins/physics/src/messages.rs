//! The messages sent when colliders start and stop touching. Each is sent to both objects.

use kumiki::prelude::*;

/// The object has begun to touch another. Exactly one `ContactEnded` follows.
#[message]
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ContactBegan {
    /// The object that it touches.
    pub other: Object,
    /// The contact point, in world space.
    pub point: Vec3,
    /// Points away from the other object: up, for an object that lands on a floor.
    pub normal: Vec3,
    /// The speed at which they were approaching each other.
    pub speed: f32,
}

/// The object no longer touches another.
#[message]
#[derive(Default)]
#[repr(C)]
pub struct ContactEnded {
    /// The object that it touched, which may have been destroyed since.
    pub other: Object,
}

/// The object has begun to overlap another, and one of them is a sensor. Exactly one `SensorExited` follows.
#[message]
#[derive(Default)]
#[repr(C)]
pub struct SensorEntered {
    /// For the sensor, the object that entered it. For that object, the sensor.
    pub other: Object,
}

/// An overlap with a sensor has ended.
#[message]
#[derive(Default)]
#[repr(C)]
pub struct SensorExited {
    /// The object that it overlapped, which may have been destroyed since.
    pub other: Object,
}
