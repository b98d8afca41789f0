//! Makes flush colliders act as one surface for dynamic bodies.
//!
//! Rapier looks at each pair of colliders alone, so a body that slides over one tile runs into the side of the next.
//! Such a ghost contact is dropped: its tile lies wholly behind the surface that the body is already on. Two
//! surfaces that lie behind each other are the same one, and both carry the body.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::parry::shape::{Cuboid, SupportMap};
use rapier3d::prelude::{
    Aabb, ActiveHooks, Collider, ColliderHandle, ColliderSet, ContactModificationContext, PairFilterContext,
    PhysicsHooks, PhysicsWorld, Pose, RigidBodySet, SolverFlags, Vector,
};

use crate::one_way::{drop_contacts_from_below, is_one_way, is_passing};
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
    /// What each body touches in this step, at the pose that it had. All the tiles around it ask.
    touched: Mutex<HashMap<ColliderHandle, (Pose, Vec<Touch>)>>,
}

type Touch = (ColliderHandle, Surface);

impl Seams {
    /// Has rapier consult this for each collider that has a neighbor. The others keep their faster contacts.
    pub fn update(&mut self, PhysicsWorld { colliders, bodies, .. }: &mut PhysicsWorld) {
        self.touched.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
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
                colliders[handle]
                    .set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::MODIFY_SOLVER_CONTACTS);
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

    /// Whether the body is on another collider's surface that `hides` the tile. That also gets all that the body touches.
    fn is_hidden(
        &self,
        pair: Pair,
        colliders: &ColliderSet,
        bodies: &RigidBodySet,
        hides: impl Fn(&Collider, &Surface, &[Touch]) -> bool,
    ) -> bool {
        let (body, mut touched) = (&colliders[pair.body], self.touched.lock().unwrap_or_else(PoisonError::into_inner));
        let (pose, all) = touched.entry(pair.body).or_insert((Pose::from_translation(Vector::NAN), Vec::new()));
        if std::mem::replace(pose, *body.position()) != *body.position() {
            all.clear();
            for (handle, other) in self.within(&bounds_of(body), colliders, bodies) {
                if other.collision_groups().test(body.collision_groups()) && !is_one_way(other) {
                    all.extend(surfaces_near(body.shape(), body.position(), other, REACH).map(|it| (handle, it)));
                }
            }
        }
        all.iter().any(|(handle, support)| *handle != pair.tile && hides(&colliders[*handle], support, all))
    }
}

#[derive(Clone, Copy)]
struct Pair {
    tile: ColliderHandle,
    body: ColliderHandle,
}

impl Pair {
    fn of(handles: [ColliderHandle; 2], colliders: &ColliderSet, bodies: &RigidBodySet) -> Option<Self> {
        match handles.map(|handle| is_level(&colliders[handle], bodies)) {
            [true, false] => Some(Self { tile: handles[0], body: handles[1] }),
            [false, true] => Some(Self { tile: handles[1], body: handles[0] }),
            _ => None,
        }
    }
}

impl PhysicsHooks for Seams {
    /// Rapier also sweeps a fast body against the tiles ahead of it, and only this hook can keep that from stopping it.
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let PairFilterContext { bodies, colliders, collider1, collider2, .. } = *context;
        let is_ghost = Pair::of([collider1, collider2], colliders, bodies).is_some_and(|pair| {
            self.is_hidden(pair, colliders, bodies, |neighbor, support, touched| {
                let mut own = touched.iter().filter(|(handle, _)| *handle == pair.tile);
                is_behind(&colliders[pair.tile], None, support)
                    && own.all(|(_, own)| !is_behind(neighbor, Some(support.triangle), own))
            })
        });
        (!is_ghost && !is_passing([collider1, collider2], colliders, bodies)).then(SolverFlags::default)
    }

    /// A mesh can have ghost contacts beside real ones.
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        drop_contacts_from_below(context);
        let (bodies, colliders, first) = (context.bodies, context.colliders, context.collider1);
        let pair = Pair::of([first, context.collider2], colliders, bodies);
        let pair = pair.filter(|pair| colliders[pair.tile].shape().as_trimesh().is_some());
        let Some((pair, contact)) = pair.zip(context.rigid_mut()) else { return };
        let is_first = pair.tile == first;
        let points = || contact.solver_contacts.iter().map(|it| if is_first { it.anchor1 } else { it.anchor2 });
        let Some(point) = points().next() else { return };
        let (normal, triangle) = match is_first {
            true => (*contact.normal, contact.manifold.subshape1),
            false => (-*contact.normal, contact.manifold.subshape2),
        };
        let own = Surface { point, normal, distance: 0.0, triangle };
        let is_ghost = self.is_hidden(pair, colliders, bodies, |neighbor, support, _| {
            // One contact may stand for several triangles.
            points().all(|point| (point - support.point).dot(support.normal) <= FLUSH)
                && is_behind(&colliders[pair.tile], Some(triangle), support)
                && !is_behind(neighbor, Some(support.triangle), &own)
        });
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

/// Whether a collider, or one triangle of a mesh, lies wholly behind the plane of a surface.
fn is_behind(collider: &Collider, triangle: Option<u32>, &Surface { point, normal, .. }: &Surface) -> bool {
    let farthest = |shape: &dyn SupportMap| shape.support_point(collider.position(), normal);
    let farthest = match (collider.shape().as_support_map(), collider.shape().as_trimesh().zip(triangle)) {
        (Some(convex), _) => farthest(convex),
        (_, Some((mesh, triangle))) => farthest(&mesh.triangle(triangle)),
        _ => {
            let bounds = collider.shape().compute_local_aabb();
            farthest(&Cuboid::new(bounds.half_extents())) + collider.position().rotation * bounds.center()
        }
    };
    (farthest - point).dot(normal) <= FLUSH
}
