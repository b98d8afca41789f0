//! Synchronizes each `RigidBody` with its rapier body, in both directions.

use kumiki::glam::BVec3;
use kumiki::prelude::*;
use rapier3d::prelude::{self as rapier, LockedAxes, MassProperties, RigidBodyHandle, RigidBodyType};

use crate::checks::{ErrorLatch, check_body, check_place};
use crate::components::{BodyKind, Character, RigidBody};
use crate::convert::{ToKumiki, ToRapier};
use crate::ground::GroundContact;
use crate::hierarchy::Node;
use crate::place::Place;
use crate::snapshot::Rapier;
use crate::world::World;

/// Links an object to its rapier body.
#[derive(Default, Field)]
pub struct BodyLink {
    /// `None` while the object's values are invalid.
    #[field(serde)]
    pub handle: Option<RigidBodyHandle>,
    pub node: Node,
    /// The component as physics last left it. Any difference means that other code has written to it.
    pub settings: RigidBody,
    /// The object's world transform, also as physics last left it.
    pub place: Place,
    /// A character's contact with the ground.
    pub footing: Option<GroundContact>,
    /// The velocity that a character has from the ground that it stands on, or last left.
    pub ground_velocity: Vec3,
    pub is_character: bool,
    is_2d: bool,
    pub needs_weighing: bool,
    complaint: ErrorLatch,
}

impl World {
    /// Creates the object's body, or applies the changes made to the object since the last step.
    pub fn sync_body(&mut self, cx: &Context, object: Object, settings: &RigidBody) {
        let link = self.bodies.entry(object).or_default();
        (link.node, link.is_character, link.footing) = (Node::of(cx, object), false, None);
        let mut place = link.node.world_place(cx);
        let is_kinematic = settings.kind == BodyKind::Kinematic;
        let has_velocity = is_kinematic && !settings.is_still();
        let is_unchanged = link.settings == *settings && link.place == place && link.is_2d == self.is_2d;
        if link.handle.is_some() && is_unchanged && !has_velocity {
            return;
        }
        let validity = check_body(settings).and(check_place(&place));
        let confined = if self.is_2d { settings.confined_to_plane() } else { *settings };
        if has_velocity && validity.is_ok() {
            let turn = Quat::from_scaled_axis(confined.angular_velocity.map(f32::to_radians) * cx.delta());
            place.position += confined.velocity * cx.delta();
            place.rotation = (turn * place.rotation).normalize();
            place = link.node.set_world_place(cx, place);
        }
        let Some(body) = link.body_if_valid(cx, object, &mut self.rapier, &place, validity) else { return };
        configure(body, &confined);
        if is_kinematic && cx.delta() > 0.0 {
            // The body moves there during the step, so it pushes what is in its way and drags what rests on it.
            body.set_next_kinematic_position(place.to_rapier());
        } else if place != link.place {
            body.set_position(place.to_rapier(), true);
        }
        link.needs_weighing |= (settings.mass, settings.kind) != (link.settings.mass, link.settings.kind);
        (link.settings, link.place, link.is_2d) = (*settings, place, self.is_2d);
    }

    /// Whether [`Self::sync_body`] would change nothing.
    pub fn has_same_body(&self, cx: &Context, object: Object, settings: &RigidBody) -> bool {
        let node = Node::of(cx, object);
        self.bodies.get(&object).is_some_and(|link| {
            (link.handle.is_some() && !link.is_character && link.node.parent == node.parent && settings.is_still())
                && (link.settings == *settings && link.place == node.world_place(cx))
        })
    }

    pub fn retain_bodies(&mut self, keep: impl Fn(Object) -> bool) {
        for (_, mut link) in self.bodies.extract_if(.., |&object, _| !keep(object)) {
            link.remove_body(&mut self.rapier);
        }
    }

    /// Distributes the mass of each changed body over its colliders.
    pub fn update_masses(&mut self) {
        for link in self.bodies.values_mut().filter(|link| link.needs_weighing) {
            link.needs_weighing = false;
            let Some(handle) = link.handle.filter(|_| link.settings.kind == BodyKind::Dynamic) else { continue };
            let colliders = self.rapier.bodies[handle].colliders().iter().map(|&part| &self.rapier.colliders[part]);
            let mut mass: MassProperties = colliders
                .filter(|part| !part.is_sensor())
                .filter_map(|part| Some(part.shape().mass_properties(1.0).transform_by(part.position_wrt_parent()?)))
                .sum();
            if !mass.mass().is_normal() {
                mass = MassProperties::from_ball(1.0, 0.5);
            }
            mass.set_mass(link.settings.mass, true);
            self.rapier.bodies[handle].set_additional_mass_properties(mass, true);
        }
    }

    /// Writes the dynamic bodies' new velocities and transforms to their components.
    pub fn write_back_bodies(
        &mut self,
        cx: &Context,
        components: &mut Query<(Object, &mut RigidBody), Without<Character>>,
    ) {
        let mut children = Vec::new();
        for (&object, link) in self.bodies.iter_mut().filter(|(_, link)| link.settings.kind == BodyKind::Dynamic) {
            let Some(body) = link.handle.map(|handle| &self.rapier.bodies[handle]) else { continue };
            if body.is_sleeping() && link.settings.is_still() && link.node.parent.is_none() {
                continue;
            }
            link.settings.velocity = body.linvel().to_kumiki();
            link.settings.angular_velocity = body.angvel().to_kumiki().map(f32::to_degrees);
            if let Some((_, component)) = components.get_mut(object) {
                *component = link.settings;
            }
            if link.node.parent.is_some() {
                children.push((link.node.ancestors(cx).count(), link, body));
            } else {
                link.place = link.node.set_world_place(cx, body.position().to_kumiki());
            }
        }
        // Write parents first, because a child's `Transform` depends on its parent's new transform.
        children.sort_by_key(|&(depth, ..)| depth);
        for (_, link, body) in children {
            link.place = link.node.set_world_place(cx, body.position().to_kumiki());
        }
    }
}

impl BodyLink {
    /// Returns the body, creating it at `place` if needed. If `validity` is an error, reports it, removes the body and
    /// returns `None`.
    pub fn body_if_valid<'r>(
        &mut self,
        cx: &Context,
        object: Object,
        rapier: &'r mut Rapier,
        place: &Place,
        validity: Result,
    ) -> Option<&'r mut rapier::RigidBody> {
        if self.complaint.report_once(cx, object, "body", validity).is_none() {
            self.remove_body(rapier);
            return None;
        }
        let handle = *self.handle.get_or_insert_with(|| {
            self.needs_weighing = true;
            rapier.insert_body(rapier::RigidBodyBuilder::dynamic().pose(place.to_rapier()))
        });
        rapier.bodies.get_mut(handle)
    }

    fn remove_body(&mut self, rapier: &mut Rapier) {
        if let Some(handle) = self.handle.take() {
            rapier.remove_body(handle);
        }
    }
}

impl RigidBody {
    fn confined_to_plane(mut self) -> Self {
        (self.lock_position[2], self.lock_rotation[0], self.lock_rotation[1]) = (true, true, true);
        (self.velocity.z, self.angular_velocity.x, self.angular_velocity.y) = (0.0, 0.0, 0.0);
        self
    }

    fn is_still(&self) -> bool {
        self.velocity == Vec3::ZERO && self.angular_velocity == Vec3::ZERO
    }
}

fn configure(body: &mut rapier::RigidBody, settings: &RigidBody) {
    let kind = match settings.kind {
        BodyKind::Dynamic => RigidBodyType::Dynamic,
        BodyKind::Kinematic => RigidBodyType::KinematicPositionBased,
        BodyKind::Fixed => RigidBodyType::Fixed,
    };
    body.wake_up(true);
    body.set_body_type(kind, true);
    body.set_gravity_scale(settings.gravity, true);
    body.set_linear_damping(settings.damping);
    body.set_angular_damping(settings.angular_damping);
    body.enable_ccd(settings.continuous);

    let (held, unturned) = (BVec3::from(settings.lock_position), BVec3::from(settings.lock_rotation));
    body.set_locked_axes(LockedAxes::from_bits_truncate((held.bitmask() | unturned.bitmask() << 3) as u8), true);
    // Rapier's axis locks apply to forces, but not to a velocity that is set directly.
    body.set_linvel(Vec3::select(held, Vec3::ZERO, settings.velocity).to_rapier(), true);
    let turning = settings.angular_velocity.map(f32::to_radians);
    body.set_angvel(Vec3::select(unturned, Vec3::ZERO, turning).to_rapier(), true);
}
