//! All physics state. It is a resource, so the engine preserves it across hot reloads and saves.

use std::collections::BTreeMap;

use kumiki::prelude::*;
use rapier3d::prelude::RigidBodyHandle;

use crate::bodies::BodyLink;
use crate::colliders::ColliderLink;
use crate::contacts::Contacts;
use crate::joints::JointLink;
use crate::pushes::Push;
use crate::seams::Seams;
use crate::snapshot::Rapier;

/// The internal state of the physics simulation. Other plugins have no use for it.
#[resource(no_interior_mutability)]
#[derive(Default)]
pub struct Worlds {
    pub layers: BTreeMap<Layer, World>,
}

/// One layer's simulation. Its maps are ordered, because `HashMap` iteration is not deterministic.
#[derive(Default, Field)]
pub struct World {
    #[field(serde)]
    pub rapier: Rapier,
    pub bodies: BTreeMap<Object, BodyLink>,
    pub colliders: BTreeMap<Object, ColliderLink>,
    pub joints: BTreeMap<Object, JointLink>,
    /// The body that stands for the world in joints.
    #[field(serde)]
    pub ground: Option<RigidBodyHandle>,
    /// For the next step.
    pub pushes: Vec<(Object, Push)>,
    pub contacts: Contacts,
    #[field(skip)]
    pub seams: Seams,
    /// Whether everything stays in its XY plane.
    pub is_2d: bool,
    /// The last step left nothing awake, and nothing has been removed since.
    pub is_asleep: bool,
}

impl World {
    pub fn link_count(&self) -> usize {
        self.bodies.len() + self.colliders.len() + self.joints.len()
    }

    pub fn has_stale_links(&self) -> bool {
        self.rapier.bodies.is_empty() && self.rapier.colliders.is_empty() && self.link_count() > 0
    }

    /// An unreadable snapshot leaves rapier's world empty. Dropping the links then causes everything to be rebuilt.
    pub fn drop_stale_links(&mut self) {
        if self.rapier.bodies.is_empty() && self.rapier.colliders.is_empty() {
            self.bodies.retain(|_, link| link.handle.is_none());
            self.colliders.retain(|_, link| link.handle.is_none());
            self.joints.retain(|_, link| link.handle.is_none());
            self.ground = None;
        }
    }
}
