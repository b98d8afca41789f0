//! Collects rapier's collision events during a step.

use std::sync::{Mutex, MutexGuard, PoisonError};

use kumiki::prelude::*;
use rapier3d::prelude::{
    ColliderSet, CollisionEvent, ContactPair, EventHandler, RigidBodySet, SoftBodySet, SoftBodyTearEvent, Vector,
};

use crate::convert::{ToKumiki, object_of};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Field)]
pub struct Pair {
    /// The lower handle comes first.
    pub objects: [Object; 2],
    pub has_sensor: bool,
}

pub struct Event {
    pub pair: Pair,
    /// `None` if the contact may have ended.
    pub beginning: Option<Impact>,
}

/// How two solid colliders hit each other. For a sensor, all fields are zero.
#[derive(Clone, Copy, Default)]
pub struct Impact {
    pub point: Vec3,
    /// From the first object towards the second.
    pub normal: Vec3,
    pub speed: f32,
}

/// Rapier requires a thread-safe handler, although it runs on one thread here.
#[derive(Default)]
pub struct EventCollector(Mutex<Vec<Event>>);

impl EventCollector {
    pub fn events(&self) -> MutexGuard<'_, Vec<Event>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl EventHandler for EventCollector {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        contact: Option<&ContactPair>,
    ) {
        // The contacts of a removed collider were handled when it was removed.
        let (Some(a), Some(b)) = (colliders.get(event.collider1()), colliders.get(event.collider2())) else { return };
        let mut objects = [a, b].map(object_of);
        objects.sort_unstable();
        let impact = || contact.and_then(|contact| measure_impact(bodies, colliders, contact)).unwrap_or_default();
        let pair = Pair { objects, has_sensor: event.sensor() };
        self.events().push(Event { pair, beginning: event.started().then(impact) });
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

/// The event comes before the solver runs, so the bodies still have their velocities from before the impact.
fn measure_impact(bodies: &RigidBodySet, colliders: &ColliderSet, contact: &ContactPair) -> Option<Impact> {
    let (manifold, deepest) = contact.find_deepest_contact()?;
    let [a, b] = [contact.collider1, contact.collider2].map(|handle| &colliders[handle]);
    let (point, normal) = (a.position() * deepest.local_p1, a.position().rotation * manifold.local_n1);
    let [from, to] = [a, b].map(|it| it.parent().map_or(Vector::ZERO, |body| bodies[body].velocity_at_point(point)));
    Some(Impact {
        point: point.to_kumiki(),
        normal: if object_of(a) < object_of(b) { normal } else { -normal }.to_kumiki(),
        speed: (from - to).dot(normal).max(0.0),
    })
}
