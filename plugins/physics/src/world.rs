//! All that physics remembers. It is a resource, so the engine carries it through reloads and saves.

use std::collections::BTreeMap;

use kumiki::prelude::*;

use crate::bodies::BodyLink;
use crate::colliders::ColliderLink;
use crate::contacts::Contacts;
use crate::snapshot::Rapier;

/// The simulation's own state, which is of no use to other plugins.
#[resource]
#[derive(Default)]
pub struct Worlds {
    pub layers: BTreeMap<Layer, World>,
}

/// One layer's simulation. Its maps are ordered, because the order of a `HashMap` is not repeatable.
#[derive(Default, Field)]
pub struct World {
    #[field(serde)]
    pub rapier: Rapier,
    pub bodies: BTreeMap<Object, BodyLink>,
    pub colliders: BTreeMap<Object, ColliderLink>,
    pub contacts: Contacts,
}

impl World {
    /// A snapshot that cannot be read leaves an empty rapier behind. Without links, all is built anew.
    pub fn drop_stale_links(&mut self) {
        if self.rapier.bodies.is_empty() && self.rapier.colliders.is_empty() {
            self.bodies.retain(|_, link| link.handle.is_none());
            self.colliders.retain(|_, link| link.handle.is_none());
        }
    }
}
