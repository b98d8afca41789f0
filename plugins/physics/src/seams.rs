//! Makes flush colliders act as one surface for dynamic bodies.
//!
//! Rapier looks at each pair of colliders alone, so a body that slides over one tile runs into the side of the next.
//! Such a ghost contact is dropped: its tile lies wholly behind the surface that the body is already on.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::parry::shape::SupportMap;
use rapier3d::prelude::{
    Aabb, ActiveHooks, Collider, ColliderHandle, ColliderSet, ContactModificationContext, PhysicsHooks, PhysicsWorld,
    RigidBodySet, Vector,
};

use crate::surfaces::{Surface, surfaces_near};

/// A surface that rises less than this above its neighbor is flush with it.
const FLUSH: f32 = 1e-3;
/// A little more than the distance at which rapier makes contacts.
const REACH: f32 = 0.03;

/// The bounds of the level's colliders, since rapier's own are borrowed during a step. Entries of removed colliders
/// stay until their slot is used again, so each is checked when it is found.
#[derive(Default)]
pub struct Seams {
    tree: Bvh,
    /// The collider that each slot of the tree was last filled from.
    handles: Vec<ColliderHandle>,
}

impl Seams {
    /// Has rapier consult this for each collider that has a neighbor. The others keep their faster contacts.
    pub fn update(&mut self, PhysicsWorld { colliders, bodies, .. }: &mut PhysicsWorld) {
        let mut with_neighbors = Vec::new();
        for (handle, collider) in colliders.iter().filter(|(_, it)| is_level(it, bodies)) {
            let (slot, bounds) = (handle.into_raw_parts().0, bounds_of(collider));
            self.handles.resize(self.handles.len().max(slot as usize + 1), ColliderHandle::invalid());
            let is_known = std::mem::replace(&mut self.handles[slot as usize], handle) == handle;
            if is_known && self.tree.leaf_node(slot).is_some_and(|leaf| leaf.aabb() == bounds) {
                continue;
            }
            self.tree.insert(bounds, slot);
            let neighbors = self.within(&bounds, colliders, bodies).filter(|&(other, _)| other != handle);
            with_neighbors.extend(neighbors.flat_map(|(other, _)| [handle, other]));
        }
        with_neighbors.sort_unstable_by_key(|handle| handle.into_raw_parts());
        for handle in with_neighbors {
            if colliders[handle].active_hooks().is_empty() {
                colliders[handle].set_active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
            }
        }
    }

    fn within<'a>(
        &'a self,
        bounds: &'a Aabb,
        colliders: &'a ColliderSet,
        bodies: &'a RigidBodySet,
    ) -> impl Iterator<Item = (ColliderHandle, &'a Collider)> {
        let handles = self.tree.intersect_aabb(bounds).map(|slot| self.handles[slot as usize]);
        let found = handles.filter_map(|handle| Some((handle, colliders.get(handle)?)));
        found.filter(|(_, it)| is_level(it, bodies) && bounds_of(it).intersects(bounds))
    }
}

impl PhysicsHooks for Seams {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let (bodies, colliders) = (context.bodies, context.colliders);
        let is_first = is_level(&colliders[context.collider1], bodies);
        let pair = [context.collider1, context.collider2];
        let [handle, body] = if is_first { pair } else { [pair[1], pair[0]] };
        let (tile, body) = (&colliders[handle], &colliders[body]);
        let Some(contact) = context.rigid_mut().filter(|_| is_level(tile, bodies) && !is_level(body, bodies)) else {
            return;
        };
        let points = || contact.solver_contacts.iter().map(|it| if is_first { it.anchor1 } else { it.anchor2 });
        let (Some(point), Some(bounds)) = (points().next(), bounds_of(tile).intersection(&bounds_of(body))) else {
            return;
        };
        let (normal, triangle) = match is_first {
            true => (*contact.normal, contact.manifold.subshape1),
            false => (-*contact.normal, contact.manifold.subshape2),
        };
        let hides = |neighbor: &Collider, surface: Surface| {
            let level = surface.point.dot(surface.normal) + FLUSH;
            // Two surfaces that lie behind each other are the same one, and both carry the body.
            extent(tile, triangle, surface.normal) <= level
                && points().all(|point| point.dot(surface.normal) <= level)
                && extent(neighbor, surface.triangle, normal) > point.dot(normal) + FLUSH
        };
        let is_ghost = (self.within(&bounds, colliders, bodies))
            .filter(|&(other, it)| other != handle && it.collision_groups().test(body.collision_groups()))
            .any(|(_, it)| surfaces_near(body.shape(), body.position(), it, REACH).any(|surface| hides(it, surface)));
        if is_ghost {
            contact.solver_contacts.clear();
        }
    }
}

fn is_level(collider: &Collider, bodies: &RigidBodySet) -> bool {
    !collider.is_sensor() && collider.parent().is_none_or(|body| !bodies[body].is_dynamic())
}

fn bounds_of(collider: &Collider) -> Aabb {
    collider.compute_aabb().loosened(REACH)
}

/// How far a convex collider, or one triangle of a mesh, reaches in a direction.
fn extent(collider: &Collider, triangle: u32, direction: Vector) -> f32 {
    let reach = |shape: &dyn SupportMap| shape.support_point(collider.position(), direction).dot(direction);
    match collider.shape().as_trimesh() {
        Some(mesh) => reach(&mesh.triangle(triangle)),
        None => collider.shape().as_support_map().map_or(f32::INFINITY, reach),
    }
}
