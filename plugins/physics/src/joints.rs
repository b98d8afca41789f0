//! The `Joint` component, and its rapier joint.

use kumiki::prelude::*;
use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel, Pose, RigidBodyBuilder, RigidBodyHandle,
};

use crate::checks::{ErrorLatch, check_joint};
use crate::convert::{ToKumiki, ToRapier};
use crate::hierarchy::Node;
use crate::place::Place;
use crate::world::World;

/// How quickly a motor reaches its speed, per second, if it has the force.
const MOTOR_GAIN: f32 = 1e4;

/// Joins the body of this object, or of its nearest ancestor that has one, to another. The two are joined as they stand
/// when the joint is made. Angles are in degrees.
#[component]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Joint {
    pub kind: JointKind,
    /// Without one, or if that has no body, the joint holds on to the world.
    pub other: Object,
    /// Where the joint is, on this object.
    pub anchor: Vec3,
    /// The far end of a spring or a rope: on `other`, or else in the world.
    pub other_anchor: Vec3,
    /// What a hinge turns about and a slider moves along, on this object. By default Y. In 2D, a hinge's is always Z.
    pub axis: Option<Vec3>,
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
    #[field(runtime)]
    pub position: f32,
}

/// The motion that a `Joint` leaves free.
#[derive(Clone, Copy, Default, PartialEq, Eq, Field)]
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

/// Sent to the object whose joint has broken.
#[message]
#[derive(Default)]
struct JointBroke {
    other: Object,
}

/// Links an object to its rapier joint.
#[derive(Default, Field)]
pub struct JointLink {
    /// `None` while the object's values are invalid.
    #[field(serde)]
    pub handle: Option<ImpulseJointHandle>,
    /// As they were last applied, without `position`.
    settings: Joint,
    /// What the last step wrote to the component.
    position: f32,
    first_length: f32,
    held: u8,
    complaint: ErrorLatch,
}

impl Joint {
    fn has_two_ends(&self) -> bool {
        matches!(self.kind, JointKind::Spring | JointKind::Rope)
    }

    fn geometry(&self) -> impl PartialEq {
        (self.kind, self.other, self.anchor, self.other_anchor, self.axis)
    }

    /// `frames` are on the other body and on the joint's own. `held` are the axes to leave to the bodies' own locks.
    fn to_rapier(
        self,
        [frame1, frame2]: [Pose; 2],
        first_length: f32,
        is_2d: bool,
        held: JointAxesMask,
    ) -> GenericJoint {
        let (locked, free, unit): (_, &[JointAxis], _) = match self.kind {
            JointKind::Hinge | JointKind::Ball if is_2d => {
                (JointAxesMask::LIN_AXES, &[JointAxis::AngZ], 1f32.to_radians())
            }
            JointKind::Fixed => (JointAxesMask::LOCKED_FIXED_AXES, &[], 1.0),
            JointKind::Hinge => (JointAxesMask::LOCKED_REVOLUTE_AXES, &[JointAxis::AngX], 1f32.to_radians()),
            JointKind::Slider => (JointAxesMask::LOCKED_PRISMATIC_AXES, &[JointAxis::LinX], 1.0),
            JointKind::Ball => (
                JointAxesMask::LOCKED_SPHERICAL_AXES,
                &[JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ],
                1f32.to_radians(),
            ),
            JointKind::Spring | JointKind::Rope => (JointAxesMask::empty(), &[JointAxis::LinX], 1.0),
        };
        let (mut joint, length) = (GenericJoint::new(locked - held), self.length.unwrap_or(first_length));
        joint
            .set_local_frame1(frame1)
            .set_local_frame2(frame2)
            .set_contacts_enabled(self.collides || self.has_two_ends());
        if self.has_two_ends() {
            joint.coupled_axes = JointAxesMask::LIN_AXES;
        }
        for &axis in free {
            let limits = if self.kind == JointKind::Rope { Some([0.0, length]) } else { self.limits };
            if let Some(limits) = limits {
                joint.set_limits(axis, limits.map(|it| it * unit));
            }
            if self.motor_force > 0.0 && matches!(self.kind, JointKind::Hinge | JointKind::Slider) {
                joint
                    .set_motor_velocity(axis, self.motor_speed * unit, MOTOR_GAIN)
                    .set_motor_max_force(axis, self.motor_force);
            } else if self.kind != JointKind::Rope && (self.stiffness > 0.0 || self.damping > 0.0) {
                let rest = if self.kind == JointKind::Spring { length } else { 0.0 };
                joint
                    .set_motor_position(axis, rest, self.stiffness, self.damping)
                    .set_motor_model(axis, MotorModel::ForceBased);
            }
        }
        joint
    }
}

impl World {
    /// The rapier body of the object, or of its nearest ancestor that has a body.
    pub fn body_of(&self, cx: &Context, object: Object) -> Option<RigidBodyHandle> {
        [object].into_iter().chain(Node::of(cx, object).ancestors(cx)).find_map(|it| self.bodies.get(&it))?.handle
    }

    /// Creates the object's joint, or applies the changes made to it since the last step.
    pub fn sync_joint(&mut self, cx: &Context, object: Object, settings: &Joint) {
        let (settings, mut link) =
            (Joint { position: 0.0, ..*settings }, self.joints.remove(&object).unwrap_or_default());
        let bodies = self.bodies_of(cx, object, &settings);
        let bodies = link.complaint.report_once(cx, object, "joint", bodies).flatten();
        let known = link.handle.and_then(|handle| self.rapier.impulse_joints.get(handle));
        let is_same = link.settings.geometry() == settings.geometry();
        let kept = known.filter(|it| is_same && Some([it.body1(), it.body2()]) == bodies);
        let kept = kept.map(|it| [it.data.local_frame1, it.data.local_frame2]);
        if kept.is_none() {
            link.handle.take().and_then(|handle| self.rapier.remove_impulse_joint(handle));
        }
        if let Some(bodies) = bodies {
            let frames = kept.unwrap_or_else(|| {
                let ends = self.ends_of(cx, object, &settings);
                link.first_length = ends[0].translation.distance(ends[1].translation);
                [0, 1].map(|side| self.rapier.bodies[bodies[side]].position().inv_mul(&ends[side]))
            });
            let held = self.held_axes(bodies, frames[0]);
            let has_changed =
                std::mem::replace(&mut link.held, held.bits()) != held.bits() || link.settings != settings;
            let joint = || settings.to_rapier(frames, link.first_length, self.is_2d, held);
            match link.handle {
                None => link.handle = Some(self.rapier.insert_impulse_joint(bodies[0], bodies[1], joint())),
                Some(handle) if has_changed => {
                    self.rapier.impulse_joints.get_mut(handle, true).into_iter().for_each(|it| it.data = joint());
                }
                Some(_) => {}
            }
        }
        self.joints.insert(object, JointLink { settings, ..link });
    }

    /// Whether [`Self::sync_joint`] would change nothing, and the joint's `position` is as the last step left it.
    pub fn has_same_joint(&self, cx: &Context, object: Object, settings: &Joint) -> bool {
        let link =
            self.joints.get(&object).filter(|link| Joint { position: link.position, ..link.settings } == *settings);
        let joint = link.and_then(|link| self.rapier.impulse_joints.get(link.handle?));
        let bodies = [self.body_of(cx, settings.other).or(self.ground), self.body_of(cx, object)];
        (settings.other == Object::NONE || cx.is_active(settings.other))
            && joint.is_some_and(|joint| [Some(joint.body1()), Some(joint.body2())] == bodies)
    }

    /// The other body and the joint's own. A joint lets go while its `other` is destroyed or inactive.
    fn bodies_of(&mut self, cx: &Context, object: Object, settings: &Joint) -> Result<Option<[RigidBodyHandle; 2]>> {
        check_joint(settings)?;
        let own = self
            .body_of(cx, object)
            .ok_or_else(|| Error::new("it needs a valid `physics.RigidBody` on its object or a parent"))?;
        if settings.other != Object::NONE && !cx.is_active(settings.other) {
            return Ok(None);
        }
        if settings.other != Object::NONE && cx.layer_of(settings.other)? != cx.layer_of(object)? {
            return Err(Error::new("its `other` is in another layer"));
        }
        let other = self
            .body_of(cx, settings.other)
            .unwrap_or_else(|| *self.ground.get_or_insert_with(|| self.rapier.insert_body(RigidBodyBuilder::fixed())));
        if other == own { Err(Error::new("its `other` is part of the same body")) } else { Ok(Some([other, own])) }
    }

    /// The joint's axes in which neither body can move. The solver would divide by nearly zero if it locked them too.
    fn held_axes(&self, bodies: [RigidBodyHandle; 2], frame: Pose) -> JointAxesMask {
        let bodies = bodies.map(|handle| &self.rapier.bodies[handle]);
        let free = bodies.iter().filter(|it| it.is_dynamic()).fold(0, |free, it| free | !it.locked_axes().bits());
        let [moves, turns] =
            [0, 3].map(|first| Vec3::from([0, 1, 2].map(|axis| f32::from(free >> (first + axis) & 1))));
        let rotation = (*bodies[0].position() * frame).to_kumiki().rotation;
        let is_held = |axis: usize, free: Vec3| (rotation * Vec3::AXES[axis % 3] * free).length() < 1e-3;
        // A turn about either other axis would move the anchor along this one.
        let bit = |axis: usize| match axis {
            ..3 => is_held(axis, moves) && is_held(axis + 1, turns) && is_held(axis + 2, turns),
            _ => is_held(axis, turns),
        };
        JointAxesMask::from_bits_truncate((0..6).map(|axis| u8::from(bit(axis)) << axis).sum())
    }

    /// The joint's two frames in world space, with X along the axis. In 2D, Z stays Z.
    fn ends_of(&self, cx: &Context, object: Object, settings: &Joint) -> [Pose; 2] {
        let place = Node::of(cx, object).world_place(cx);
        let axis = (place.rotation * (place.scale.signum() * settings.axis.unwrap_or(Vec3::Y))).normalize();
        let rotation = if self.is_2d {
            Quat::from_rotation_z(axis.truncate().to_angle())
        } else {
            Quat::from_rotation_arc(Vec3::X, axis)
        };
        let own = place.transform_point(settings.anchor);
        let far = || Node::of(cx, settings.other).world_place(cx).transform_point(settings.other_anchor);
        [if settings.has_two_ends() { far() } else { own }, own]
            .map(|position| Place { position, rotation, ..Place::default() }.to_rapier())
    }

    pub fn retain_joints(&mut self, keep: impl Fn(Object) -> bool) {
        for (_, link) in self.joints.extract_if(.., |&object, _| !keep(object)) {
            link.handle.and_then(|handle| self.rapier.remove_impulse_joint(handle));
        }
    }

    /// Writes the joint's `position`, and breaks it if the last step has strained it too much.
    pub fn write_back_joint(&mut self, cx: &Context, object: Object, settings: &mut Joint) {
        let handle = self.joints.get(&object).and_then(|link| link.handle);
        let Some(joint) = handle.and_then(|handle| self.rapier.impulse_joints.get(handle)) else { return };
        let [other, own] = [(joint.body1(), joint.data.local_frame1), (joint.body2(), joint.data.local_frame2)]
            .map(|(body, frame)| *self.rapier.bodies[body].position() * frame);
        let Place { position, rotation, .. } = other.inv_mul(&own).to_kumiki();
        settings.position = match settings.kind {
            JointKind::Hinge => {
                2.0 * (if self.is_2d { rotation.z } else { rotation.x } / rotation.w).atan().to_degrees()
            }
            JointKind::Slider => position.x,
            _ if settings.has_two_ends() => position.length(),
            _ => 0.0,
        };
        self.joints.entry(object).and_modify(|link| link.position = settings.position);
        // The impulses are those of the solver's last substep.
        let seconds = cx.delta() / self.rapier.integration_parameters.num_solver_iterations as f32;
        let impulse =
            |axis: usize| joint.impulses[axis] + joint.data.limits[axis].impulse + joint.data.motors[axis].impulse;
        let force = Vec3::from([0, 1, 2].map(impulse)).length() / seconds;
        if seconds > 0.0 && settings.break_force.is_some_and(|limit| force > limit) {
            cx.remove::<Joint>(object);
            cx.send(object, JointBroke { other: settings.other });
        }
    }
}
