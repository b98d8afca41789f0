//! Moves each `Character`: along with its ground, out of what has run into it, and then where it wants to go.

use kumiki::prelude::*;
use rapier3d::control::{CharacterAutostep, CharacterCollision, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{
    self as rapier, ColliderHandle, Pose, QueryFilter, QueryPipeline, RigidBodyHandle, RigidBodySet, RigidBodyType,
    SharedShape, Vector,
};

use crate::checks::{check_character, check_place};
use crate::components::{BodyKind, Character, Collider, ColliderShape};
use crate::convert::{ToKumiki, ToRapier};
use crate::ground::{GROUND_REACH, find_footing};
use crate::hierarchy::Node;
use crate::world::World;

/// The gap that a character keeps around itself. Rapier still counts that as touching.
const SKIN: f32 = 0.01;
/// A ledge that is narrower is no step.
const NARROWEST_STEP: f32 = 0.1;
/// A surface stops a jump if its normal points down further than this.
const CEILING_NORMAL_Y: f32 = -0.5;

/// A character's shape on its way through one frame.
pub struct Walker {
    pub shape: SharedShape,
    pub pose: Pose,
    /// What it cannot pass.
    pub obstacles: QueryFilter<'static>,
}

impl World {
    /// To all other bodies, a character is a kinematic one.
    pub fn adopt_character(&mut self, cx: &Context, object: Object, character: &Character, shape: Option<&Collider>) {
        let link = self.bodies.entry(object).or_default();
        link.node = Node::of(cx, object);
        let place = link.node.world_place(cx);
        let verdict = check_character(character).and(check_place(&place));
        if let Some(body) = link.body_if_sound(cx, object, &mut self.rapier, &place, verdict) {
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            body.set_position(place.to_rapier(), true);
        }
        (link.is_character, link.settings.kind, link.place) = (true, BodyKind::Kinematic, place);
        let capsule = Collider { shape: ColliderShape::Capsule, ..Collider::default() };
        self.adopt_collider(cx, object, shape.unwrap_or(&capsule));
    }

    pub fn move_character(&mut self, cx: &Context, object: Object, character: &mut Character) {
        let link = &self.bodies[&object];
        let (Some(body), Some(collider)) = (link.handle, self.colliders[&object].handle) else { return };
        let collider = &self.rapier.colliders[collider];
        let start = collider.position().translation;
        let mut walker = Walker {
            shape: collider.shared_shape().clone(),
            pose: *collider.position(),
            obstacles: QueryFilter::new()
                .exclude_sensors()
                .exclude_rigid_body(body)
                .groups(collider.collision_groups()),
        };

        if let Some((ground, shift)) = link.footing.as_ref().and_then(|footing| footing.shift(self)) {
            self.ride(&mut walker, ground, shift);
        }
        if cx.delta() == 0.0 && walker.pose.translation == start {
            return;
        }
        self.make_way(&mut walker);
        self.walk(&mut walker, character, cx.delta());

        let is_rising = character.velocity.y + character.vertical_speed > 0.0;
        let footing = if is_rising { None } else { find_footing(self, &walker, character) };
        character.grounded = footing.is_some();
        character.ground = footing.as_ref().map_or(Object::NONE, |footing| footing.ground);
        if character.grounded {
            character.vertical_speed = 0.0;
        }

        let link = self.bodies.entry(object).or_default();
        link.footing = footing;
        link.place.position += (walker.pose.translation - start).to_kumiki();
        link.place = link.node.set_world_place(cx, link.place);
        let pose = link.place.to_rapier();
        self.place_now(body, pose);
    }

    fn ride(&self, walker: &mut Walker, ground: ColliderHandle, shift: Vector) {
        self.slide(walker, &gliding(), walker.obstacles.exclude_collider(ground), shift, |_| {});
    }

    /// Asked for no movement, the controller steps out of what it overlaps. Dynamic bodies give way themselves.
    fn make_way(&self, walker: &mut Walker) {
        let flags = walker.obstacles.flags | rapier::QueryFilterFlags::EXCLUDE_DYNAMIC;
        let obstacles = self.rapier.query_pipeline_with_filter(QueryFilter { flags, ..walker.obstacles });
        let moved = gliding().move_shape(0.0, &obstacles, &*walker.shape, &walker.pose, Vector::ZERO, |_| {});
        walker.pose.translation += moved.translation;
    }

    fn walk(&mut self, walker: &mut Walker, character: &mut Character, delta: f32) {
        let stays_down = character.grounded && character.velocity.y + character.vertical_speed <= 0.0;
        if !stays_down {
            character.vertical_speed -= character.gravity * delta;
        }
        let controller = walking(character, stays_down);
        let wanted = (character.velocity + Vec3::Y * character.vertical_speed) * delta;
        let mut collisions = Vec::new();
        self.slide(walker, &controller, walker.obstacles, wanted.to_rapier(), |hit| collisions.push(hit));
        if collisions.iter().any(|collision| collision.hit.normal1.y < CEILING_NORMAL_Y) {
            character.vertical_speed = character.vertical_speed.min(0.0);
        }

        let rapier::PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = &mut *self.rapier;
        let dispatcher = narrow_phase.query_dispatcher();
        let mut pushed = broad_phase.as_query_pipeline_mut(dispatcher, bodies, colliders, walker.obstacles);
        controller.solve_character_collision_impulses(delta, &mut pushed, &*walker.shape, character.mass, &collisions);
    }

    fn slide(
        &self,
        walker: &mut Walker,
        controller: &KinematicCharacterController,
        obstacles: QueryFilter,
        wanted: Vector,
        on_hit: impl FnMut(CharacterCollision),
    ) {
        // If it saw the bodies, the controller would add a platform's movement, which `ride` has done exactly.
        let no_bodies = RigidBodySet::new();
        let obstacles = QueryPipeline { bodies: &no_bodies, ..self.rapier.query_pipeline_with_filter(obstacles) };
        let moved = controller.move_shape(0.0, &obstacles, &*walker.shape, &walker.pose, wanted, on_hit);
        walker.pose.translation += moved.translation;
    }

    /// Moves a body between steps, in such a way that the next character and the services find it there.
    fn place_now(&mut self, body: RigidBodyHandle, pose: Pose) {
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

/// A controller that only slides along what it meets.
fn gliding() -> KinematicCharacterController {
    KinematicCharacterController { offset: CharacterLength::Absolute(SKIN), snap_to_ground: None, ..Default::default() }
}

fn walking(character: &Character, stays_down: bool) -> KinematicCharacterController {
    let steps = CharacterAutostep {
        max_height: CharacterLength::Absolute(character.step_height),
        min_width: CharacterLength::Absolute(NARROWEST_STEP),
        include_dynamic_bodies: true,
    };
    KinematicCharacterController {
        max_slope_climb_angle: character.max_slope.to_radians(),
        min_slope_slide_angle: character.max_slope.to_radians(),
        autostep: stays_down.then_some(steps),
        snap_to_ground: stays_down.then_some(CharacterLength::Absolute(character.step_height.max(GROUND_REACH))),
        ..gliding()
    }
}
