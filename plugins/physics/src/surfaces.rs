//! Finds the surfaces of a collider that are near a shape.

use rapier3d::parry::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
use rapier3d::prelude::{Collider, Pose, Shape, Vector};

/// The part of a convex collider, or of one triangle of a mesh, that is nearest to a shape.
#[derive(Clone, Copy)]
pub struct Surface {
    /// On the collider, in world space.
    pub point: Vector,
    /// From the collider towards the shape.
    pub normal: Vector,
    /// Negative if the two overlap.
    pub distance: f32,
    pub triangle: u32,
}

pub fn surfaces_near(shape: &dyn Shape, pose: &Pose, of: &Collider, reach: f32) -> impl Iterator<Item = Surface> {
    let mut manifolds: Vec<ContactManifold<(), ()>> = Vec::new();
    let relative = of.position().inv_mul(pose);
    // A pair of shapes that rapier does not support gives no manifolds.
    _ = DefaultQueryDispatcher.contact_manifolds(&relative, of.shape(), shape, reach, &mut manifolds, &mut None);
    manifolds.into_iter().filter_map(move |manifold| {
        let distance = manifold.find_deepest_contact()?.dist;
        // Where a side touches, the middle of the contact is the point that a push turns least.
        let touching = manifold.points.iter().filter(|it| it.dist <= distance + 1e-4);
        let (sum, count) = touching.fold((Vector::ZERO, 0.0), |(sum, count), it| (sum + it.local_p1, count + 1.0));
        (distance <= reach).then(|| Surface {
            point: of.position() * (sum / count),
            normal: of.position().rotation * manifold.local_n1,
            distance,
            triangle: manifold.subshape1,
        })
    })
}
