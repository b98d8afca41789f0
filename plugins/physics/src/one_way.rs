//! One-way platforms, for dynamic bodies. `mover` has the rule for characters.

use rapier3d::prelude::{Collider, ColliderHandle, ColliderSet, ContactModificationContext, RigidBodySet};

/// A bit of a collider's user data, above those of its object.
pub const ONE_WAY: u128 = 1 << 64;
/// A platform holds only what touches it with a normal that points up by at least this much.
pub const LEAST_NORMAL_Y: f32 = 0.3;
/// A body that is deeper in a platform than this share of its height came from below or from the side.
const DEPTH_LIMIT: f32 = 0.1;

pub fn is_one_way(collider: &Collider) -> bool {
    collider.user_data & ONE_WAY != 0
}

/// Whether one is a platform that the other is rising towards or through. Rapier must not sweep the body against it.
pub fn is_passing([first, second]: [ColliderHandle; 2], colliders: &ColliderSet, bodies: &RigidBodySet) -> bool {
    [(first, second), (second, first)].into_iter().any(|(platform, other)| {
        let rise = |handle: ColliderHandle| colliders[handle].parent().map_or(0.0, |body| bodies[body].linvel().y);
        is_one_way(&colliders[platform]) && rise(other) - rise(platform) > colliders[other].compute_aabb().extents().y
    })
}

pub fn drop_contacts_from_below(context: &mut ContactModificationContext) {
    let (up, other) = match [context.collider1, context.collider2].map(|handle| &context.colliders[handle]) {
        [first, second] if is_one_way(first) => (1.0, second),
        [first, second] if is_one_way(second) => (-1.0, first),
        _ => return,
    };
    let least = -DEPTH_LIMIT * other.compute_aabb().extents().y;
    let Some(contact) = context.rigid_mut() else { return };
    if contact.normal.y * up < LEAST_NORMAL_Y || contact.manifold.points.iter().any(|point| point.dist < least) {
        contact.solver_contacts.clear();
    }
}
