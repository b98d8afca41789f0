//! What a game puts on its objects. Each is plain data, so that other plugins' views of it are cheap.

use kumiki::prelude::*;

const EARTH_GRAVITY: f32 = 9.8;

/// Lets physics move the object. Its shape is its own `Collider` together with those of the objects below it.
#[component]
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct RigidBody {
    /// What moves it.
    pub kind: BodyKind,
    /// In kilograms, spread evenly over its colliders.
    pub mass: f32,
    /// Its downward acceleration.
    pub gravity: f32,
    /// In world units a second. Add to it for a kick.
    pub velocity: Vec3,
    /// In degrees a second, about the world's axes.
    pub angular_velocity: Vec3,
    /// Slows its movement, as air does. At 1 it loses about two thirds of its speed in a second.
    pub damping: f32,
    /// Slows its turning likewise.
    pub angular_damping: f32,
    /// The world's axes along which it cannot move. In 2D, `[false, false, true]`.
    pub lock_position: [bool; 3],
    /// The world's axes about which it cannot turn. In 2D, `[true, true, false]`.
    pub lock_rotation: [bool; 3],
    /// Keeps it from passing through moving bodies at high speed. Fixed ones always stop it.
    pub continuous: bool,
}

impl Default for RigidBody {
    fn default() -> Self {
        Self {
            kind: BodyKind::Dynamic,
            mass: 1.0,
            gravity: EARTH_GRAVITY,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            damping: 0.0,
            angular_damping: 0.0,
            lock_position: [false; 3],
            lock_rotation: [false; 3],
            continuous: false,
        }
    }
}

/// What moves a `RigidBody`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum BodyKind {
    /// Gravity and collisions.
    #[default]
    Dynamic,
    /// The game, through its `Transform` or its velocities. It pushes dynamic bodies, and nothing stops it.
    Kinematic,
    /// Nothing.
    Fixed,
}

/// Makes the object solid, or a sensor. It scales with the object, and is fixed unless it is on or below a body.
#[component]
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Collider {
    /// By default each is as large as the `Mesh` shape that looks like it.
    pub shape: ColliderShape,
    /// The sides of a box.
    pub size: Vec3,
    /// Of a sphere or a capsule.
    pub radius: f32,
    /// Of a capsule, from tip to tip.
    pub height: f32,
    /// The glTF file of a mesh. With none, it is that of the object's `Model`.
    pub model: Asset,
    /// Where the shape's center is on the object.
    pub offset: Vec3,
    /// A sensor stops nothing, and tells what enters and leaves it.
    pub sensor: bool,
    /// At 0 everything slides on it.
    pub friction: f32,
    /// From 0 to 1: the share of its speed that a body keeps as it rebounds. The higher of the two counts.
    pub bounce: f32,
    /// The groups that it is in, one bit for each.
    pub groups: u32,
    /// The groups that it meets. Two colliders meet if each is in the other's mask.
    pub mask: u32,
}

impl Default for Collider {
    fn default() -> Self {
        Self {
            shape: ColliderShape::Box,
            size: Vec3::ONE,
            radius: 0.5,
            height: 2.0,
            model: Asset::NONE,
            offset: Vec3::ZERO,
            sensor: false,
            friction: 0.5,
            bounce: 0.0,
            groups: 1,
            mask: u32::MAX,
        }
    }
}

/// The form of a `Collider`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum ColliderShape {
    /// It has a `size`.
    #[default]
    Box,
    /// It has a `radius`.
    Sphere,
    /// It stands upright, and has a `radius` and a `height`.
    Capsule,
    /// The triangles of a `model` at rest, or on a dynamic body or a character their convex hull.
    Mesh,
}

/// Walks the object over slopes and steps. Its shape is its `Collider`, or else a capsule 1 across and 2 high.
#[component]
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Character {
    /// How it wants to move, in world units a second. Physics never changes this.
    pub velocity: Vec3,
    /// How fast it is rising, on top of `velocity`. Set it to jump; gravity, floors and ceilings do the rest.
    pub vertical_speed: f32,
    /// Its downward acceleration.
    pub gravity: f32,
    /// In degrees. It slides off anything steeper.
    pub max_slope: f32,
    /// The highest step that it walks up or down.
    pub step_height: f32,
    /// How hard it pushes dynamic bodies, in kilograms.
    pub mass: f32,
    /// Set by physics: whether it stands on something.
    pub grounded: bool,
    /// Set by physics: what it stands on and is carried by, or `Object::NONE`.
    pub ground: Object,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            velocity: Vec3::ZERO,
            vertical_speed: 0.0,
            gravity: EARTH_GRAVITY,
            max_slope: 45.0,
            step_height: 0.35,
            mass: 1.0,
            grounded: false,
            ground: Object::NONE,
        }
    }
}
