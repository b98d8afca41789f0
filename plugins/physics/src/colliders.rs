//! Synchronizes rapier's colliders with the `Collider` components.

use std::collections::BTreeMap;

use kumiki::prelude::*;
use rapier3d::prelude::ColliderHandle;

use crate::bodies::BodyLink;
use crate::checks::{ErrorLatch, check_place};
use crate::collider_desc::ColliderDesc;
use crate::components::Collider;
use crate::convert::ToRapier;
use crate::hierarchy::Node;
use crate::place::Place;
use crate::snapshot::Rapier;
use crate::world::World;

/// Links an object to its rapier collider.
#[derive(Default, Field)]
pub struct ColliderLink {
    /// `None` while the object's values are invalid.
    #[field(serde)]
    pub handle: Option<ColliderHandle>,
    /// The object whose body the collider is attached to.
    owner: Option<Object>,
    recipe: ColliderDesc,
    /// The transform relative to the body, or in world space if there is no body.
    place: Place,
    complaint: ErrorLatch,
}

impl World {
    /// Creates the object's collider, or applies the changes made to the object since the last step.
    pub fn sync_collider(&mut self, cx: &Context, object: Object, settings: &Collider) {
        let (owner, place) = find_parent_body(cx, object, &self.bodies);
        let recipe = ColliderDesc::new(cx, object, settings, &place, owner);
        let owner = owner.map(|body| body.node.object);

        let link = self.colliders.entry(object).or_default();
        let kept = link.handle.filter(|_| link.recipe == recipe);
        if kept.is_some() && link.place == place {
            return;
        }
        let pose = || Place { position: place.transform_point(settings.offset), ..place }.to_rapier();
        match kept.filter(|_| check_place(&place).is_ok()) {
            Some(handle) if owner.is_some() => self.rapier.colliders[handle].set_position_wrt_parent(pose()),
            Some(handle) => self.rapier.colliders[handle].set_position(pose()),
            None => {
                link.remove_collider(&mut self.rapier, &mut self.bodies);
                self.contacts.recheck(object);
                // An invalid body has been reported already. Its colliders are built once it is valid.
                if owner.is_none() || recipe.body.is_some() {
                    let built = check_place(&place).and_then(|()| recipe.build(cx, object));
                    let built = link.complaint.report_once(cx, object, "collider", built);
                    link.handle = built.map(|built| self.rapier.insert_collider(built.position(pose()), recipe.body));
                }
            }
        }
        (link.recipe, link.place, link.owner) = (recipe, place, owner);
        if link.handle.is_some() {
            link.mark_mass_dirty(&mut self.bodies);
        }
    }

    /// Whether [`Self::sync_collider`] would change nothing.
    pub fn has_same_collider(&self, cx: &Context, object: Object, settings: &Collider) -> bool {
        let (owner, place) = find_parent_body(cx, object, &self.bodies);
        let link = self.colliders.get(&object).filter(|link| link.handle.is_some() && link.place == place);
        link.is_some_and(|link| link.recipe == ColliderDesc::new(cx, object, settings, &place, owner))
    }

    /// Removes the colliders that `keep` rejects, and ends their contacts.
    pub fn retain_colliders(&mut self, cx: &Context, keep: impl Fn(Object) -> bool) {
        let count = self.colliders.len();
        for (_, mut link) in self.colliders.extract_if(.., |&object, _| !keep(object)) {
            link.remove_collider(&mut self.rapier, &mut self.bodies);
        }
        if self.colliders.len() < count {
            self.contacts.end_where(cx, |pair| !pair.objects.iter().all(|&object| keep(object)));
        }
    }
}

impl ColliderLink {
    pub fn is_character(&self) -> bool {
        self.recipe.is_character
    }

    fn remove_collider(&mut self, rapier: &mut Rapier, bodies: &mut BTreeMap<Object, BodyLink>) {
        if let Some(handle) = self.handle.take() {
            rapier.remove_collider(handle);
            self.mark_mass_dirty(bodies);
        }
    }

    fn mark_mass_dirty(&self, bodies: &mut BTreeMap<Object, BodyLink>) {
        if let Some(body) = self.owner.and_then(|owner| bodies.get_mut(&owner)) {
            body.needs_weighing = true;
        }
    }
}

/// Returns the nearest body on the object or an ancestor, and the object's transform relative to that body. Without a
/// body, the transform is in world space.
fn find_parent_body<'b>(
    cx: &Context,
    object: Object,
    bodies: &'b BTreeMap<Object, BodyLink>,
) -> (Option<&'b BodyLink>, Place) {
    // A rapier body has no scale, so the scale is applied to its colliders.
    let scale_of = |body: &BodyLink| Place { position: Vec3::ZERO, rotation: Quat::IDENTITY, ..body.place };
    if let Some(body) = bodies.get(&object) {
        return (Some(body), scale_of(body));
    }
    let node = Node::of(cx, object);
    match node.ancestors(cx).find_map(|ancestor| bodies.get(&ancestor)) {
        Some(body) => (Some(body), scale_of(body).then(&node.place_within(cx, body.node.object))),
        None => (None, node.world_place(cx)),
    }
}
