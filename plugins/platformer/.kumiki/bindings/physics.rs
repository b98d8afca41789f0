// Views of the plugin `physics` 0.1.0, made by `kumiki bindings`.
// Keep only the fields that you use: a view is bound while all that it names exists.
// The defaults are the owner's in this version. A field that a view lacks takes the owner's too.

/// Lets physics move the object. Its shape is made of its own `Collider` and those of its descendants.
#[kumiki::component(of = "physics.RigidBody")]
#[derive(Clone, Debug, PartialEq)]
pub struct RigidBody {
    /// Whether the body is dynamic, kinematic or fixed.
    pub kind: BodyKind,
    /// In kilograms, spread evenly over its colliders.
    pub mass: f32,
    /// Its downward acceleration.
    pub gravity: f32,
    /// In world units per second. Add to it to apply an impulse.
    pub velocity: kumiki::glam::Vec3,
    /// In degrees per second, about the world axes.
    pub angular_velocity: kumiki::glam::Vec3,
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
        Self { kind: Default::default(), mass: 1.0, gravity: 9.8, velocity: Default::default(), angular_velocity: Default::default(), damping: 0.0, angular_damping: 0.0, lock_position: Default::default(), lock_rotation: Default::default(), continuous: false }
    }
}

/// Makes the object solid, or a sensor. It scales with the object, and is fixed unless the object or an ancestor has a
/// body.
#[kumiki::component(of = "physics.Collider")]
#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    /// By default, each shape has the size of the matching `Mesh` shape.
    pub shape: ColliderShape,
    /// The side lengths of a box.
    pub size: kumiki::glam::Vec3,
    /// The radius of a sphere or a capsule.
    pub radius: f32,
    /// The height of a capsule, from tip to tip.
    pub height: f32,
    /// The glTF file of a mesh shape. By default, the file of the object's `Model` or `ModelRoot`.
    pub model: kumiki::Asset,
    /// The shape's center, relative to the object.
    pub offset: kumiki::glam::Vec3,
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
        Self { shape: Default::default(), size: kumiki::glam::Vec3::new(1.0, 1.0, 1.0), radius: 0.5, height: 2.0, model: Default::default(), offset: Default::default(), sensor: false, friction: 0.5, bounce: 0.0, groups: 1, mask: 4294967295, one_way: false }
    }
}

/// The points of a `polygon` or a `chain` collider.
#[kumiki::component(of = "physics.Outline")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// In the object's XY plane, in either direction.
    pub points: Vec<kumiki::glam::Vec2>,
}

/// Walks the object over slopes and steps. Its shape is its `Collider`, or by default a capsule 1 wide and 2 high.
#[kumiki::component(of = "physics.Character")]
#[derive(Clone, Debug, PartialEq)]
pub struct Character {
    /// The desired velocity, in world units per second. Physics never changes this.
    pub velocity: kumiki::glam::Vec3,
    /// The upward speed, added to `velocity`. Set it to jump; gravity, floors and ceilings then change it.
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
    pub grounded: bool,
    /// Set by physics: the object that it stands on and moves with, or `Object::NONE`.
    pub ground: kumiki::Object,
    /// While this is set, it falls through one-way platforms.
    pub drops: bool,
}

impl Default for Character {
    fn default() -> Self {
        Self { velocity: Default::default(), vertical_speed: 0.0, gravity: 9.8, max_slope: 45.0, step_height: 0.35, mass: 1.0, grounded: false, ground: Default::default(), drops: false }
    }
}

/// The grid of a `height_field` collider, which covers the collider's `size` in X and Z.
#[kumiki::component(of = "physics.Heights")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heights {
    /// The number of values along X.
    pub columns: u32,
    /// Row after row, from −X to +X and from −Z to +Z. Each is multiplied by the Y of `size`.
    pub values: Vec<f32>,
}

/// Physics statistics, summed over all layers.
#[kumiki::resource(of = "physics.Counts")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Counts {
    /// One for each layer that has had physics in it.
    pub worlds: usize,
    /// Rigid bodies and characters.
    pub bodies: usize,
    /// Colliders, with or without a body.
    pub colliders: usize,
    /// The pairs that touch or overlap.
    pub contacts: usize,
}

/// Outlines the colliders: sensors in yellow, moving bodies in green, sleeping ones in blue, and fixed ones in white.
#[kumiki::resource(of = "physics.DebugView")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DebugView {
    /// Whether the outlines are drawn.
    pub enabled: bool,
}

/// Joins the body of this object, or of its nearest ancestor that has one, to another. The two are joined as they stand
/// when the joint is made. Angles are in degrees.
#[kumiki::component(of = "physics.Joint")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Joint {
    pub kind: JointKind,
    /// Without one, or if that has no body, the joint holds on to the world.
    pub other: kumiki::Object,
    /// Where the joint is, on this object.
    pub anchor: kumiki::glam::Vec3,
    /// The far end of a spring or a rope: on `other`, or else in the world.
    pub other_anchor: kumiki::glam::Vec3,
    /// What a hinge turns about and a slider moves along, on this object. By default Y. In 2D, a hinge's is always Z.
    pub axis: Option<kumiki::glam::Vec3>,
    /// The least and the most `position`. For a ball, the angle about each axis.
    pub limits: Option<[f32; 2]>,
    /// Of a rope, or of a spring at rest. By default the distance that it begins with.
    pub length: Option<f32>,
    /// A spring's force for each unit of stretch. It also draws a hinge, for each radian, or a slider back to 0.
    pub stiffness: f32,
    /// The force against each unit of speed, wherever `stiffness` would apply.
    pub damping: f32,
    /// The speed at which a motor drives a hinge or a slider.
    pub motor_speed: f32,
    /// The most force or torque that the motor has. At 0 there is none. It replaces `stiffness` and `damping`.
    pub motor_force: f32,
    /// Under more force than this the joint breaks: the component is removed, and its object gets `JointBroke`.
    pub break_force: Option<f32>,
    /// Whether the two bodies collide with each other. Those of a spring or a rope always do.
    pub collides: bool,
    /// Set by physics: a hinge's angle, how far a slider has moved, or the length of a spring or a rope.
    pub position: f32,
}

/// Sent to the object whose joint has broken.
#[kumiki::message(of = "physics.JointBroke")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct JointBroke {
    pub other: kumiki::Object,
}

/// The object has begun to touch another. Exactly one `ContactEnded` follows.
#[kumiki::message(of = "physics.ContactBegan")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ContactBegan {
    /// The object that it touches.
    pub other: kumiki::Object,
    /// The contact point, in world space.
    pub point: kumiki::glam::Vec3,
    /// Points away from the other object: up, for an object that lands on a floor.
    pub normal: kumiki::glam::Vec3,
    /// The speed at which they were approaching each other.
    pub speed: f32,
}

/// The object no longer touches another.
#[kumiki::message(of = "physics.ContactEnded")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ContactEnded {
    /// The object that it touched, which may have been destroyed since.
    pub other: kumiki::Object,
}

/// The object has begun to overlap another, and one of them is a sensor. Exactly one `SensorExited` follows.
#[kumiki::message(of = "physics.SensorEntered")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SensorEntered {
    /// For the sensor, the object that entered it. For that object, the sensor.
    pub other: kumiki::Object,
}

/// An overlap with a sensor has ended.
#[kumiki::message(of = "physics.SensorExited")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SensorExited {
    /// The object that it overlapped, which may have been destroyed since.
    pub other: kumiki::Object,
}

/// Send this to a dynamic body, or to one of its colliders, to push it in the next step. All is in world space.
#[kumiki::message(of = "physics.Push")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Push {
    /// Acts for one frame, so send it in each.
    pub force: kumiki::glam::Vec3,
    /// Acts at once. It changes the velocity by itself divided by the mass.
    pub impulse: kumiki::glam::Vec3,
    /// Acts for one frame, about the world axes.
    pub torque: kumiki::glam::Vec3,
    /// Where the force and the impulse act. By default the center of mass, where they turn nothing.
    pub point: Option<kumiki::glam::Vec3>,
}

/// The internal state of the physics simulation. Other plugins have no use for it.
#[kumiki::resource(of = "physics.Worlds")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Worlds {
    pub layers: std::collections::BTreeMap<kumiki::Layer, World>,
}

/// A layer's solid colliders in these groups that are fixed, or are on a kinematic body at rest.
#[kumiki::service(of = "physics.obstacles")]
#[allow(dead_code)]
pub fn obstacles(cx: &kumiki::ReadContext, layer: kumiki::Layer, mask: u32) -> kumiki::Result<Vec<Obstacle>>;

/// The surface of these objects' colliders. Spheres and capsules are approximated, and 2D outlines are left out.
#[kumiki::service(of = "physics.collider_mesh")]
#[allow(dead_code)]
pub fn collider_mesh(cx: &kumiki::ReadContext, layer: kumiki::Layer, objects: Vec<kumiki::Object>) -> kumiki::Result<ColliderMesh>;

/// The first collider on the line between two points.
#[kumiki::service(of = "physics.cast_ray")]
#[allow(dead_code)]
pub fn cast_ray(cx: &kumiki::ReadContext, from: kumiki::glam::Vec3, to: kumiki::glam::Vec3, filter: Filter) -> kumiki::Result<Option<Hit>>;

/// The first collider that a shape hits as its center moves between two points.
#[kumiki::service(of = "physics.cast_shape")]
#[allow(dead_code)]
pub fn cast_shape(cx: &kumiki::ReadContext, probe: Probe, from: kumiki::glam::Vec3, to: kumiki::glam::Vec3, filter: Filter) -> kumiki::Result<Option<Hit>>;

/// The objects whose colliders overlap a shape, in the order of their handles.
#[kumiki::service(of = "physics.overlap")]
#[allow(dead_code)]
pub fn overlap(cx: &kumiki::ReadContext, probe: Probe, at: kumiki::glam::Vec3, filter: Filter) -> kumiki::Result<Vec<kumiki::Object>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, kumiki::Field)]
#[repr(u32)]
pub enum BodyKind {
    /// Moved by gravity and collisions.
    #[default]
    Dynamic = 0,
    /// Moved by the game, through its `Transform` or its velocities. It pushes dynamic bodies, and nothing stops it.
    Kinematic = 1,
    /// Not moved by physics.
    Fixed = 2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, kumiki::Field)]
#[repr(u32)]
pub enum ColliderShape {
    /// Uses `size`.
    #[default]
    Box = 0,
    /// Uses `radius`.
    Sphere = 1,
    /// Stands upright, and uses `radius` and `height`.
    Capsule = 2,
    /// The triangles of `model` in its rest pose. A dynamic body or a character uses their convex hull.
    Mesh = 3,
    /// The area within the object's `Outline`, for 2D. It may be concave.
    Polygon = 4,
    /// The line through the points of the object's `Outline`, for the ground of a 2D level. It has no inside.
    Chain = 5,
    /// The ground of the object's `Heights`, over `size`. It has no inside.
    HeightField = 6,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, kumiki::Field)]
pub enum JointKind {
    /// None.
    #[default]
    Fixed,
    /// Turning about the axis.
    Hinge,
    /// Moving along the axis.
    Slider,
    /// Turning in any direction.
    Ball,
    /// Any, against its force.
    Spring,
    /// Any, up to its length.
    Rope,
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct World {
    pub bodies: std::collections::BTreeMap<kumiki::Object, BodyLink>,
    pub colliders: std::collections::BTreeMap<kumiki::Object, ColliderLink>,
    pub joints: std::collections::BTreeMap<kumiki::Object, JointLink>,
    /// For the next step.
    pub pushes: Vec<(kumiki::Object, Push)>,
    pub contacts: Contacts,
    /// Whether everything stays in its XY plane.
    pub is_2d: bool,
    /// The last step left nothing awake, and nothing has been removed since.
    pub is_asleep: bool,
    // `rapier` is left out: it is serialized through serde, so only its owner can read it.
    // `ground` is left out: it is serialized through serde, so only its owner can read it.
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct BodyLink {
    pub node: Node,
    /// The component as physics last left it. Any difference means that other code has written to it.
    pub settings: RigidBody,
    /// The object's world transform, also as physics last left it.
    pub place: PhysicsPlace,
    /// A character's contact with the ground.
    pub footing: Option<GroundContact>,
    /// The velocity that a character has from the ground that it stands on, or last left.
    pub ground_velocity: kumiki::glam::Vec3,
    pub is_character: bool,
    pub is_2d: bool,
    pub needs_weighing: bool,
    pub complaint: ErrorLatch,
    // `handle` is left out: it is serialized through serde, so only its owner can read it.
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, kumiki::Field)]
pub struct Node {
    pub object: kumiki::Object,
    pub parent: Option<kumiki::Object>,
}

#[derive(Clone, Debug, PartialEq, kumiki::Field)]
pub struct PhysicsPlace {
    pub position: kumiki::glam::Vec3,
    pub rotation: kumiki::glam::Quat,
    /// The length of each axis, which is negative if the axis is mirrored.
    pub scale: kumiki::glam::Vec3,
    /// The whole stretch, where `scale` cannot express it: for a rotated child of an unevenly scaled parent.
    pub sheared: Option<kumiki::glam::Mat3>,
}

impl Default for PhysicsPlace {
    fn default() -> Self {
        Self { position: Default::default(), rotation: Default::default(), scale: kumiki::glam::Vec3::new(1.0, 1.0, 1.0), sheared: Default::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct GroundContact {
    pub ground: kumiki::Object,
    pub on_ground: kumiki::glam::Vec3,
    pub in_world: kumiki::glam::Vec3,
    pub carrier: Option<Carrier>,
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct Carrier {
    pub object: kumiki::Object,
    pub on_carrier: kumiki::glam::Vec3,
    pub in_world: kumiki::glam::Vec3,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, kumiki::Field)]
pub struct ErrorLatch {
    pub was_made: bool,
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct ColliderLink {
    /// The object whose body the collider is attached to.
    pub owner: Option<kumiki::Object>,
    pub recipe: ColliderDesc,
    /// The transform relative to the body, or in world space if there is no body.
    pub place: PhysicsPlace,
    pub complaint: ErrorLatch,
    // `handle` is left out: it is serialized through serde, so only its owner can read it.
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct ColliderDesc {
    pub settings: Collider,
    pub points: Vec<kumiki::glam::Vec2>,
    pub heights: Option<u64>,
    pub scale: kumiki::glam::Vec3,
    pub sheared: Option<kumiki::glam::Mat3>,
    pub model_version: Option<u64>,
    pub is_dynamic: bool,
    pub is_character: bool,
    // `body` is left out: it is serialized through serde, so only its owner can read it.
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct JointLink {
    /// As they were last applied, without `position`.
    pub settings: Joint,
    /// What the last step wrote to the component.
    pub position: f32,
    pub first_length: f32,
    pub held: u8,
    pub complaint: ErrorLatch,
    // `handle` is left out: it is serialized through serde, so only its owner can read it.
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, kumiki::Field)]
pub struct Contacts {
    /// The contacts that have begun and not yet ended.
    pub open: std::collections::BTreeSet<Pair>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, kumiki::Field)]
pub struct Pair {
    /// The lower handle comes first.
    pub objects: [kumiki::Object; 2],
    pub has_sensor: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, kumiki::Field)]
pub struct Obstacle {
    /// The object that has the collider.
    pub object: kumiki::Object,
    /// Changes when its shape or its place does.
    pub version: u64,
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct ColliderMesh {
    /// The vertex positions.
    pub positions: Vec<kumiki::glam::Vec3>,
    /// The vertex indices of each triangle.
    pub indices: Vec<[u32; 3]>,
    /// The start and the end in `indices` of each collider that is convex, and so is solid inside.
    pub solids: Vec<[usize; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, kumiki::Field)]
pub struct Filter {
    /// Excludes this object, and every collider attached to its body.
    pub ignore: kumiki::Object,
    /// The collision groups to include. By default, all.
    pub mask: u32,
    /// Whether to include sensors.
    pub sensors: bool,
    /// The layer to search. By default, the caller's current layer, or if it has none, the first layer with physics.
    pub layer: kumiki::Layer,
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct Hit {
    /// The object that has the collider.
    pub object: kumiki::Object,
    /// The point on the collider's surface, in world space.
    pub point: kumiki::glam::Vec3,
    /// Points out of that surface.
    pub normal: kumiki::glam::Vec3,
    /// The distance that the cast traveled. It is 0 if the cast began inside the collider.
    pub distance: f32,
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct Probe {
    /// A box, a sphere or a capsule.
    pub shape: ColliderShape,
    /// The side lengths of a box.
    pub size: kumiki::glam::Vec3,
    /// The radius of a sphere or a capsule.
    pub radius: f32,
    /// The height of a capsule, from tip to tip.
    pub height: f32,
    /// The shape's rotation in world space.
    pub rotation: kumiki::glam::Quat,
}
