//! Moves each `Character`: first along with its ground, then out of any overlaps, and then by its own velocity.

use kumiki::prelude::*;
use rapier3d::prelude::{self as rapier, Pose, QueryFilter, RigidBodyHandle, RigidBodyType, Vector};

use crate::checks::{check_character, check_place};
use crate::components::{BodyKind, Character, Collider, ColliderShape};
use crate::convert::{ToKumiki, ToRapier};
use crate::ground::GroundContact;
use crate::hierarchy::Node;
use crate::mover::{Hit, Mode, Mover, TOLERANCE};
use crate::world::World;

/// A character this close above a surface stands on it.
const GROUND_DISTANCE: f32 = 0.03;
/// A surface stops a jump if its normal points down further than this.
const CEILING_NORMAL_Y: f32 = -0.5;
/// Ground that moves faster than a body can has been teleported, and gives a character no speed.
const GROUND_SPEED_LIMIT: f32 = 400.0;

impl World {
    /// Other bodies see a character as a kinematic body.
    pub fn sync_character(&mut self, cx: &Context, object: Object, character: &Character, shape: Option<&Collider>) {
        let link = self.bodies.entry(object).or_default();
        link.node = Node::of(cx, object);
        let place = link.node.world_place(cx);
        if link.node.parent.is_none() && place.position != link.place.position {
            link.ground_velocity = Vec3::ZERO;
        }
        let validity = check_character(character).and(check_place(&place));
        if let Some(body) = link.body_if_valid(cx, object, &mut self.rapier, &place, validity) {
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            body.set_position(place.to_rapier(), true);
        }
        (link.is_character, link.settings.kind, link.place) = (true, BodyKind::Kinematic, place);
        let capsule = Collider { shape: ColliderShape::Capsule, ..Collider::default() };
        self.sync_collider(cx, object, shape.unwrap_or(&capsule));
    }

    pub fn move_character(&mut self, cx: &Context, object: Object, character: &mut Character) {
        let (link, delta) = (&self.bodies[&object], cx.delta());
        let (Some(body), Some(collider)) = (link.handle, self.colliders[&object].handle) else { return };
        let (node, collider) = (link.node, &self.rapier.colliders[collider]);
        // A parent that is a dynamic body has moved in this step.
        let mut place = if node.parent.is_some() { node.world_place(cx) } else { link.place };
        let start = place.to_rapier() * collider.position_wrt_parent().copied().unwrap_or(Pose::IDENTITY);
        let filter = QueryFilter::new().exclude_sensors().exclude_rigid_body(body).groups(collider.collision_groups());
        let mover_at = |pose: Pose, filter| {
            let mover = Mover::new(collider.shape(), pose, self.rapier.query_pipeline_with_filter(filter), self.is_2d);
            mover.walking(character.max_slope, character.step_height, character.drops)
        };
        let free_axes = if self.is_2d { vec3(1.0, 1.0, 0.0) } else { Vec3::ONE };

        let (mut pose, mut ground_velocity) = (start, link.ground_velocity);
        if let Some(footing) = &link.footing
            && let Some(ground) = self.colliders.get(&footing.ground).and_then(|link| link.handle)
        {
            let shift = footing.shift(cx, node, &self.rapier.colliders[ground]) * free_axes;
            ground_velocity = Some(shift / delta).filter(|it| it.length() < GROUND_SPEED_LIMIT).unwrap_or_default();
            if shift != Vec3::ZERO {
                let mut carried = mover_at(pose, filter.exclude_collider(ground));
                carried.note_overlaps();
                carried.slide(shift.to_rapier(), Mode::Free);
                pose = carried.pose;
            }
        }
        if delta == 0.0 && pose == start {
            return;
        }
        let mut mover = mover_at(pose, filter);
        mover.depenetrate();
        let drift = if link.footing.is_some() { Vec3::ZERO } else { ground_velocity };
        let velocity = (character.velocity + drift) * free_axes;
        let (ground, hits) = walk(&mut mover, character, velocity, delta);
        for normal in hits.iter().map(|hit| hit.surface.normal.to_kumiki()) {
            ground_velocity -= normal * ground_velocity.dot(normal).min(0.0);
        }
        let footing = ground.map(|it| GroundContact::new(cx, node, &self.rapier.colliders[it.collider], mover.feet()));
        character.grounded = footing.is_some();
        character.ground = footing.as_ref().map_or(Object::NONE, |footing| footing.ground);
        place.position += (mover.pose.translation - start.translation).to_kumiki();

        self.push_bodies(hits, velocity.to_rapier() + Vector::Y * character.vertical_speed, character.mass);
        let place = node.set_world_place(cx, place);
        let link = self.bodies.entry(object).or_default();
        (link.footing, link.place, link.ground_velocity) = (footing, place, ground_velocity);
        self.teleport_body(body, place.to_rapier());
    }

    /// Gives each dynamic body that was hit the impulse of an inelastic collision.
    fn push_bodies(&mut self, hits: Vec<Hit>, velocity: Vector, mass: f32) {
        let rapier::PhysicsWorld { bodies, colliders, .. } = &mut *self.rapier;
        for Hit { collider, surface } in hits {
            let Some(body) = colliders[collider].parent().filter(|&body| bodies[body].is_dynamic()) else { continue };
            let body = &mut bodies[body];
            let approach = (body.velocity_at_point(surface.point) - velocity).dot(surface.normal).max(0.0);
            let impulse = approach * mass * body.mass() / (mass + body.mass());
            body.apply_impulse_at_point(surface.normal * -impulse, surface.point, true);
        }
    }

    /// Moves a body between steps, and updates the broad phase so that later characters and the services find it there.
    fn teleport_body(&mut self, body: RigidBodyHandle, pose: Pose) {
        let rapier::PhysicsWorld { broad_phase, bodies, colliders, integration_parameters, .. } = &mut *self.rapier;
        bodies[body].set_position(pose, true);
        for &handle in bodies[body].colliders() {
            let collider = &mut colliders[handle];
            collider.set_position(collider.position_wrt_parent().map_or(pose, |on_body| pose * *on_body));
            let bounds = collider.compute_broad_phase_aabb(integration_parameters, bodies);
            broad_phase.set_aabb(integration_parameters, handle, bounds);
        }
    }
}

/// Moves it across and then up or down. Returns its ground, and the walls and ceilings that it ran into.
fn walk(mover: &mut Mover, character: &mut Character, velocity: Vec3, delta: f32) -> (Option<Hit>, Vec<Hit>) {
    let across = (velocity.with_y(0.0) * delta).to_rapier();
    if character.grounded && character.velocity.y + character.vertical_speed <= 0.0 {
        let (ground, hits) = walk_on_ground(mover, character, across);
        character.vertical_speed = 0.0;
        return (ground, hits);
    }
    character.vertical_speed -= character.gravity * delta;
    let rise = (velocity.y + character.vertical_speed) * delta;
    // Rising first clears a ledge, and falling last lands on one.
    let mut hits = mover.slide(Vector::Y * rise.max(0.0), Mode::Free);
    hits.extend(mover.slide(across, Mode::Walk));
    if hits.iter().any(|hit| hit.surface.normal.y < CEILING_NORMAL_Y) {
        character.vertical_speed = character.vertical_speed.min(0.0);
    }
    let landing = mover.fall((-rise).max(0.0));
    let is_jumping = character.velocity.y + character.vertical_speed > 0.0;
    let ground = if is_jumping { None } else { landing.or_else(|| mover.snap(GROUND_DISTANCE)) };
    if ground.is_some() {
        character.vertical_speed = 0.0;
    }
    (ground, hits)
}

/// Follows slopes and steps.
fn walk_on_ground(mover: &mut Mover, character: &Character, across: Vector) -> (Option<Hit>, Vec<Hit>) {
    let descent = GROUND_DISTANCE + across.length() * character.max_slope.min(80.0).to_radians().tan();
    let reach = descent.max(character.step_height + TOLERANCE * 10.0);
    let mut stepper = mover.clone();
    let start = mover.pose.translation;
    let mut hits = mover.slide(across, Mode::Walk);
    hits.retain(|hit| !mover.is_walkable(hit));
    let ground = mover.snap(reach);
    if hits.is_empty() {
        return (ground, hits);
    }
    // On the edge of one step, the next is measured from that edge.
    let floor = stepper.clone().snap(GROUND_DISTANCE).map_or(stepper.feet().y, |it| it.surface.point.y);
    stepper.slide(Vector::Y * (character.step_height + TOLERANCE * 10.0), Mode::Free);
    stepper.slide(across, Mode::Walk);
    let step = stepper.snap(stepper.pose.translation.y - start.y + GROUND_DISTANCE);
    let gain = (stepper.pose.translation - mover.pose.translation).dot(across.normalize_or_zero());
    match step.filter(|it| gain > TOLERANCE * 10.0 && it.surface.point.y - floor <= character.step_height + 0.002) {
        None => (ground, hits),
        step => {
            *mover = stepper;
            (step, Vec::new())
        }
    }
}
