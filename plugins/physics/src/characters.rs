//! Moves each `Character`: first along with its ground, then out of any overlaps, and then by its own velocity.

use kumiki::prelude::*;
use rapier3d::control::{CharacterAutostep, CharacterCollision, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{
    self as rapier, ColliderHandle, Pose, QueryFilter, QueryPipeline, RigidBodyHandle, RigidBodySet, RigidBodyType,
    SharedShape, Vector,
};

use crate::checks::{check_character, check_transform};
use crate::components::{BodyKind, Character, Collider, ColliderShape};
use crate::convert::{ToKumiki, ToRapier};
use crate::ground::{GROUND_DISTANCE, find_ground};
use crate::hierarchy::Node;
use crate::world::World;

/// The gap that a character keeps around itself. Rapier still counts this distance as a contact.
const SKIN: f32 = 0.01;
/// A narrower ledge does not count as a step.
const MIN_STEP_WIDTH: f32 = 0.1;
/// A surface stops a jump if its normal points down further than this.
const CEILING_NORMAL_Y: f32 = -0.5;

/// A character's shape and pose while it is moved through one frame.
pub struct Mover {
    pub shape: SharedShape,
    pub pose: Pose,
    /// The colliders that block the character.
    pub obstacles: QueryFilter<'static>,
}

impl World {
    /// Other bodies see a character as a kinematic body.
    pub fn sync_character(&mut self, cx: &Context, object: Object, character: &Character, shape: Option<&Collider>) {
        let link = self.bodies.entry(object).or_default();
        link.node = Node::of(cx, object);
        let place = link.node.world_transform(cx);
        let validity = check_character(character).and(check_transform(&place));
        if let Some(body) = link.body_if_valid(cx, object, &mut self.rapier, &place, validity) {
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            body.set_position(place.to_rapier(), true);
        }
        (link.is_character, link.settings.kind, link.place) = (true, BodyKind::Kinematic, place);
        let capsule = Collider { shape: ColliderShape::Capsule, ..Collider::default() };
        self.sync_collider(cx, object, shape.unwrap_or(&capsule));
    }

    pub fn move_character(&mut self, cx: &Context, object: Object, character: &mut Character) {
        let link = &self.bodies[&object];
        let (Some(body), Some(collider)) = (link.handle, self.colliders[&object].handle) else { return };
        let collider = &self.rapier.colliders[collider];
        let start = collider.position().translation;
        let mut mover = Mover {
            shape: collider.shared_shape().clone(),
            pose: *collider.position(),
            obstacles: QueryFilter::new()
                .exclude_sensors()
                .exclude_rigid_body(body)
                .groups(collider.collision_groups()),
        };

        if let Some((ground, shift)) = link.footing.as_ref().and_then(|footing| footing.shift(self)) {
            self.move_with_ground(&mut mover, ground, shift);
        }
        if cx.delta() == 0.0 && mover.pose.translation == start {
            return;
        }
        self.depenetrate(&mut mover);
        self.walk(&mut mover, character, cx.delta());

        let is_rising = character.velocity.y + character.vertical_speed > 0.0;
        let footing = if is_rising { None } else { find_ground(self, &mover, character) };
        character.grounded = footing.is_some();
        character.ground = footing.as_ref().map_or(Object::NONE, |footing| footing.ground);
        if character.grounded {
            character.vertical_speed = 0.0;
        }

        let link = self.bodies.entry(object).or_default();
        link.footing = footing;
        link.place.position += (mover.pose.translation - start).to_kumiki();
        link.place = link.node.set_world_transform(cx, link.place);
        let pose = link.place.to_rapier();
        self.teleport_body(body, pose);
    }

    fn move_with_ground(&self, mover: &mut Mover, ground: ColliderHandle, shift: Vector) {
        self.slide(mover, &sliding_controller(), mover.obstacles.exclude_collider(ground), shift, |_| {});
    }

    /// Given a zero movement, the controller resolves overlaps. Dynamic bodies are skipped, as they move away
    /// themselves.
    fn depenetrate(&self, mover: &mut Mover) {
        let flags = mover.obstacles.flags | rapier::QueryFilterFlags::EXCLUDE_DYNAMIC;
        let obstacles = self.rapier.query_pipeline_with_filter(QueryFilter { flags, ..mover.obstacles });
        let moved = sliding_controller().move_shape(0.0, &obstacles, &*mover.shape, &mover.pose, Vector::ZERO, |_| {});
        mover.pose.translation += moved.translation;
    }

    fn walk(&mut self, mover: &mut Mover, character: &mut Character, delta: f32) {
        let sticks_to_ground = character.grounded && character.velocity.y + character.vertical_speed <= 0.0;
        if !sticks_to_ground {
            character.vertical_speed -= character.gravity * delta;
        }
        let controller = walking_controller(character, sticks_to_ground);
        let wanted = (character.velocity + Vec3::Y * character.vertical_speed) * delta;
        let mut collisions = Vec::new();
        self.slide(mover, &controller, mover.obstacles, wanted.to_rapier(), |hit| collisions.push(hit));
        if collisions.iter().any(|collision| collision.hit.normal1.y < CEILING_NORMAL_Y) {
            character.vertical_speed = character.vertical_speed.min(0.0);
        }

        let rapier::PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = &mut *self.rapier;
        let dispatcher = narrow_phase.query_dispatcher();
        let mut pushed = broad_phase.as_query_pipeline_mut(dispatcher, bodies, colliders, mover.obstacles);
        controller.solve_character_collision_impulses(delta, &mut pushed, &*mover.shape, character.mass, &collisions);
    }

    fn slide(
        &self,
        mover: &mut Mover,
        controller: &KinematicCharacterController,
        obstacles: QueryFilter,
        wanted: Vector,
        on_hit: impl FnMut(CharacterCollision),
    ) {
        // Hide the bodies, or the controller would add the platform movement that `move_with_ground` already applied.
        let no_bodies = RigidBodySet::new();
        let obstacles = QueryPipeline { bodies: &no_bodies, ..self.rapier.query_pipeline_with_filter(obstacles) };
        let moved = controller.move_shape(0.0, &obstacles, &*mover.shape, &mover.pose, wanted, on_hit);
        mover.pose.translation += moved.translation;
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

/// A controller that only slides along obstacles.
fn sliding_controller() -> KinematicCharacterController {
    KinematicCharacterController { offset: CharacterLength::Absolute(SKIN), snap_to_ground: None, ..Default::default() }
}

fn walking_controller(character: &Character, sticks_to_ground: bool) -> KinematicCharacterController {
    let steps = CharacterAutostep {
        max_height: CharacterLength::Absolute(character.step_height),
        min_width: CharacterLength::Absolute(MIN_STEP_WIDTH),
        include_dynamic_bodies: true,
    };
    KinematicCharacterController {
        max_slope_climb_angle: character.max_slope.to_radians(),
        min_slope_slide_angle: character.max_slope.to_radians(),
        autostep: sticks_to_ground.then_some(steps),
        snap_to_ground: sticks_to_ground
            .then_some(CharacterLength::Absolute(character.step_height.max(GROUND_DISTANCE))),
        ..sliding_controller()
    }
}
