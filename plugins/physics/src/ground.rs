//! Finds the ground under a character, and tracks how that ground moves.

use kumiki::prelude::*;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{self as rapier, ColliderHandle, ContactManifold, Ray, Vector};

use crate::characters::Mover;
use crate::components::Character;
use crate::convert::{ToKumiki, ToRapier, object_of};
use crate::world::World;

/// A character this close above a surface stands on it.
pub const GROUND_DISTANCE: f32 = 0.05;

/// A point that is fixed to the ground and moves with it.
#[derive(Default, Field)]
pub struct GroundContact {
    pub ground: Object,
    on_ground: Vec3,
    in_world: Vec3,
}

impl GroundContact {
    fn new(ground: &rapier::Collider, spot: Vector) -> Self {
        let on_ground = ground.position().inverse_transform_point(spot);
        // Converting back gives exactly the bits that `shift` will compute if the ground does not move.
        let in_world = ground.position() * on_ground;
        Self { ground: object_of(ground), on_ground: on_ground.to_kumiki(), in_world: in_world.to_kumiki() }
    }

    /// Returns the ground's collider and how far the point has moved, or `None` if it has not moved.
    pub fn shift(&self, world: &World) -> Option<(ColliderHandle, Vector)> {
        let handle = world.colliders.get(&self.ground)?.handle?;
        let shift = world.rapier.colliders[handle].position() * self.on_ground.to_rapier() - self.in_world.to_rapier();
        (shift != Vector::ZERO).then_some((handle, shift))
    }
}

/// The flattest ground under the character that is not too steep for it.
pub fn find_ground(world: &World, mover: &Mover, character: &Character) -> Option<GroundContact> {
    let obstacles = world.rapier.query_pipeline_with_filter(mover.obstacles);
    let dispatcher = world.rapier.narrow_phase.query_dispatcher();
    let bounds = mover.shape.compute_aabb(&mover.pose);
    let (mut best, mut flattest) = (None, character.max_slope.to_radians().cos() - 1e-4);
    for (_, ground) in obstacles.intersect_aabb_conservative(bounds.loosened(GROUND_DISTANCE)) {
        let (mut manifolds, relative): (Vec<ContactManifold>, _) = (Vec::new(), mover.pose.inv_mul(ground.position()));
        // A pair of shapes that rapier does not support gives no manifolds.
        _ = dispatcher.contact_manifolds(
            &relative,
            &*mover.shape,
            ground.shape(),
            GROUND_DISTANCE,
            &mut manifolds,
            &mut None,
        );
        for manifold in &manifolds {
            let Some(contact) = manifold.find_deepest_contact().filter(|it| it.dist <= GROUND_DISTANCE) else {
                continue;
            };
            let (point, normal) = (ground.position() * contact.local_p2, -(mover.pose.rotation * manifold.local_n1));
            let is_step = normal.y > 0.0 && point.y - bounds.mins.y <= character.step_height;
            let flatness = if is_step { normal.y.max(flatness_behind(ground, point, normal)) } else { normal.y };
            if flatness > flattest {
                (best, flattest) = (Some(ground), flatness);
            }
        }
    }
    best.map(|ground| GroundContact::new(ground, mover.pose.translation.with_y(bounds.mins.y)))
}

/// A rounded shape touches the edge of a step at an angle, so this samples the surface just behind the edge.
fn flatness_behind(ground: &rapier::Collider, edge: Vector, normal: Vector) -> f32 {
    let above = edge + (Vector::Y - normal.with_y(0.0) / 4.0) * GROUND_DISTANCE;
    let ray = Ray::new(above, Vector::NEG_Y);
    let hit = ground.shape().cast_ray_and_get_normal(ground.position(), &ray, 2.0 * GROUND_DISTANCE, true);
    hit.map_or(0.0, |hit| hit.normal.y)
}
