//! The physics components. All but `Outline` are plain data, so that other plugins' views of it are cheap.

use kumiki::prelude::*;

const EARTH_GRAVITY: f32 = 9.8;

/// Lets physics move the object. Its shape is made of its own `Collider` and those of its descendants.
#[component]
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct RigidBody {
    /// Whether the body is dynamic, kinematic or fixed.
    pub kind: BodyKind,
    /// In kilograms, spread evenly over its colliders.
    pub mass: f32,
    /// Its downward acceleration.
    pub gravity: f32,
    /// In world units per second. Add to it to apply an impulse.
    pub velocity: Vec3,
    /// In degrees per second, about the world axes.
    pub angular_velocity: Vec3,
    /// Linear drag. At 1, the body loses about two thirds of its speed in a second.
    pub damping: f32,
    /// Angular drag, on the same scale as `damping`.
    pub angular_damping: f32,
    /// The world axes along which the body cannot move. A 2D layer always locks Z.
    pub lock_position: [bool; 3],
    /// The world axes about which the body cannot rotate. A 2D layer always locks X and Y.
    pub lock_rotation: [bool; 3],
    /// Keeps the body from tunneling through moving bodies at high speed. Fixed bodies always stop it.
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
    /// Moved by gravity and collisions.
    #[default]
    Dynamic,
    /// Moved by the game, through its `Transform` or its velocities. It pushes dynamic bodies, and nothing stops it.
    Kinematic,
    /// Not moved by physics.
    Fixed,
}

/// Makes the object solid, or a sensor. It scales with the object, and is fixed unless the object or an ancestor has a
/// body.
#[component]
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Collider {
    /// By default, each shape has the size of the matching `Mesh` shape.
    pub shape: ColliderShape,
    /// The side lengths of a box.
    pub size: Vec3,
    /// The radius of a sphere or a capsule.
    pub radius: f32,
    /// The height of a capsule, from tip to tip.
    pub height: f32,
    /// The glTF file of a mesh shape. By default, the file of the object's `Model` or `ModelRoot`.
    pub model: Asset,
    /// The shape's center, relative to the object.
    pub offset: Vec3,
    /// A sensor blocks nothing, and reports what enters and leaves it.
    pub sensor: bool,
    /// At 0 everything slides on it.
    pub friction: f32,
    /// Restitution, from 0 to 1: the fraction of its speed that a body keeps as it rebounds. Of two colliders, the
    /// higher value is used.
    pub bounce: f32,
    /// The collision groups that the collider is in, one bit for each.
    pub groups: u32,
    /// The groups that it collides with. Two colliders interact if each is in a group in the other's mask.
    pub mask: u32,
    /// Makes it a platform that holds what comes from above, and lets everything through from below and the sides.
    pub one_way: bool,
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
            one_way: false,
        }
    }
}

/// The shape of a `Collider`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum ColliderShape {
    /// Uses `size`.
    #[default]
    Box,
    /// Uses `radius`.
    Sphere,
    /// Stands upright, and uses `radius` and `height`.
    Capsule,
    /// The triangles of `model` in its rest pose. A dynamic body or a character uses their convex hull.
    Mesh,
    /// The area within the object's `Outline`, for 2D. It may be concave.
    Polygon,
    /// The line through the points of the object's `Outline`, for the ground of a 2D level. It has no inside.
    Chain,
    /// The ground of the object's `Heights`, over `size`. It has no inside.
    HeightField,
}

/// The points of a `polygon` or a `chain` collider.
#[component]
#[derive(Clone, Default)]
pub struct Outline {
    /// In the object's XY plane, in either direction.
    pub points: Vec<Vec2>,
}

/// Walks the object over slopes and steps. Its shape is its `Collider`, or by default a capsule 1 wide and 2 high.
#[component]
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Character {
    /// The desired velocity, in world units per second. Physics never changes this.
    pub velocity: Vec3,
    /// The upward speed, added to `velocity`. Set it to jump; gravity, floors and ceilings then change it.
    #[field(runtime)]
    pub vertical_speed: f32,
    /// Its downward acceleration.
    pub gravity: f32,
    /// The steepest walkable slope, in degrees. The character slides off anything steeper.
    pub max_slope: f32,
    /// The highest step that it walks up or down.
    pub step_height: f32,
    /// The mass with which it pushes dynamic bodies, in kilograms.
    pub mass: f32,
    /// Set by physics: whether it stands on something.
    #[field(runtime)]
    pub grounded: bool,
    /// Set by physics: the object that it stands on and moves with, or `Object::NONE`.
    #[field(runtime)]
    pub ground: Object,
    /// While this is set, it falls through one-way platforms.
    pub drops: bool,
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
            drops: false,
        }
    }
}
