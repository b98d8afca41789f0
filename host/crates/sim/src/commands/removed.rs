//! Objects and components that an edit of a scene or prefab file removed. If a later edit brings them back, as an undo
//! does, they regain their handles, values and coroutines.

use std::collections::BTreeMap;

use kumiki::abi::manifest::{Class, Lifecycle};
use kumiki::value::{Bytes, Value};
use kumiki::{Field, Layer, Object};
use kumiki_world::{Flag, TypeKey, World};

use crate::Simulation;
use crate::routines::CoroutinesSnapshot;

/// Field names here and in the types below are part of the save format.
#[derive(Clone, Default, Field)]
pub struct RemovedObjects {
    /// Their handles are reserved.
    pub(super) objects: BTreeMap<Object, RemovedObject>,
    pub(super) components: BTreeMap<Object, Vec<RemovedComponent>>,
}

#[derive(Clone, Default, Field)]
pub(super) struct RemovedObject {
    pub(super) sequence: u64,
    pub(super) name: String,
    pub(super) layer: Layer,
    pub(super) parent: Option<Object>,
    pub(super) children: Vec<Object>,
    pub(super) is_inactive: bool,
    /// The object's own file removed it, so it does not come back with its parent.
    pub(super) has_origin: bool,
    pub(super) components: Vec<RemovedComponent>,
    pub(super) coroutines: CoroutinesSnapshot,
}

#[derive(Clone, Default, Field)]
pub(super) struct RemovedComponent {
    pub(super) ty: String,
    pub(super) value: Bytes,
    /// The value that the file gave the component, if it was removed without its object.
    pub(super) given: Value,
    /// Gameplay had already removed the component, so it stays removed if the file gives the same value again.
    pub(super) is_gone: bool,
    pub(super) is_disabled: bool,
    /// The component is a behavior that has started, and whose `start` was not undone by a `stop`.
    pub(super) has_started: bool,
    pub(super) coroutines: CoroutinesSnapshot,
}

impl RemovedObjects {
    pub(crate) fn sequences(&self) -> Vec<u64> {
        self.objects.values().map(|object| object.sequence).collect()
    }

    pub fn contains(&self, object: Object) -> bool {
        self.objects.contains_key(&object)
    }

    pub fn has_components(&self) -> bool {
        !self.components.is_empty()
    }

    /// Frees all but these objects and their descendants.
    pub fn retain(&mut self, mut wanted: Vec<Object>, world: &mut World) {
        let mut unwanted = std::mem::take(&mut self.objects);
        while let Some(object) = wanted.pop() {
            if let Some(copy) = unwanted.remove(&object) {
                wanted.extend(&copy.children);
                self.objects.insert(object, copy);
            }
        }
        unwanted.into_keys().for_each(|object| world.objects.free_reserved(object));
        let may_return = |object: &Object| world.objects.is_alive(*object) || self.objects.contains_key(object);
        self.components.retain(|object, all| may_return(object) && !all.is_empty());
    }
}

impl Simulation {
    pub(crate) fn stash_component(&mut self, object: Object, ty: TypeKey, given: Value) {
        let gone = RemovedComponent { ty: self.world.types[ty].name.clone(), is_gone: true, ..Default::default() };
        let mut component = if self.world.has(object, ty) { self.copy_component(object, ty) } else { gone };
        if !component.is_gone {
            self.remove_component(object, ty);
        }
        (component.given, component.has_started) = (given, component.has_started && self.has_no_stop(ty));
        let all = self.removed.components.entry(object).or_default();
        all.retain(|known| known.ty != component.ty);
        all.push(component);
    }

    pub(crate) fn stash_tree(&mut self, root: Object) {
        let tree =
            std::iter::successors(self.world.table_of(root).map(|_| root), |&it| self.world.next_in_tree(root, it));
        let tree: Vec<Object> = tree.filter(|&object| self.world.table_of(object).is_some()).collect();
        let copies: Vec<_> = tree.into_iter().map(|object| (object, self.copy_object(object))).collect();
        copies.iter().for_each(|&(object, _)| _ = self.world.objects.set(object, Flag::Reserved, true));
        self.destroy_tree(root);
        for (object, mut copy) in copies {
            for component in &mut copy.components {
                let ty = self.world.types.current_key(Class::Component, &component.ty);
                component.has_started &= self.has_no_stop(ty);
            }
            self.removed.objects.insert(object, copy);
        }
        self.removed.objects.entry(root).and_modify(|copy| copy.has_origin = true);
    }

    pub(crate) fn resume_removed(&mut self, object: Object, started: Option<TypeKey>, coroutines: CoroutinesSnapshot) {
        if let Some(ty) = started.filter(|_| self.world.objects.is_alive(object)) {
            self.marks.watch(ty).started.insert(object);
        }
        self.unstash_coroutines(coroutines);
    }

    fn copy_object(&mut self, object: Object) -> RemovedObject {
        let world = &self.world;
        RemovedObject {
            sequence: world.update_rank(object).1,
            name: world.name(object).unwrap_or_default().to_owned(),
            layer: world.layer_of(object).unwrap_or_default(),
            parent: world.parent(object),
            children: world.children(object).collect(),
            is_inactive: world.objects.has(object, Flag::Inactive),
            has_origin: false,
            components: world.types_of(object).into_iter().map(|ty| self.copy_component(object, ty)).collect(),
            coroutines: self.coroutines_snapshot_on(object, None),
        }
    }

    fn copy_component(&mut self, object: Object, ty: TypeKey) -> RemovedComponent {
        let mut encoded = Vec::new();
        if self.world.append_stored(object, ty, &mut encoded).is_err() {
            encoded.clear();
        }
        RemovedComponent {
            ty: self.world.types[ty].name.clone(),
            value: Bytes(encoded),
            given: Value::Keep,
            is_gone: false,
            is_disabled: self.world.enabled(object, ty) == Some(false),
            has_started: self.marks.get(ty).is_some_and(|marks| marks.started.contains(object)),
            coroutines: self.coroutines_snapshot_on(object, Some(ty)),
        }
    }

    /// Whether the type's `stop` is absent or empty. An empty one is detected once a behavior of the type has stopped.
    fn has_no_stop(&self, ty: TypeKey) -> bool {
        self.registry.type_callbacks(ty).behavior[Lifecycle::Stop as usize].is_none()
            || self.is_idle(ty, Lifecycle::Stop)
    }
}
