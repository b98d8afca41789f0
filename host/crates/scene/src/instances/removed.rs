//! Remembers the objects that a file edit removed, so that a later edit can restore them.

use std::collections::BTreeMap;

use kumiki::value::Value;
use kumiki::{Field, Layer, Object};
use kumiki_sim::Core;
use kumiki_world::World;

use super::Handles;
use super::replaced::Replaced;
use crate::template::ObjectSpec;

/// Field names here and in the types below are part of the save format.
#[derive(Clone, Default, Field)]
pub struct Removed {
    /// Keyed by the root of the prefab instance that contained the object, if any, and by file and name.
    origins: BTreeMap<(Object, String), Vec<Origin>>,
    pub fields: Replaced,
    /// Layers that were removed from their file, but are kept for the objects that gameplay put in them.
    pub layers: Vec<Layer>,
}

/// An object's last definition in its file. Also kept for one that gameplay destroyed, so that it is not respawned.
#[derive(Clone, Default, Field)]
pub(super) struct Origin {
    pub object: Object,
    content: u64,
    pub parent: Object,
    pub layer: Layer,
    pub parts: Vec<(String, Value)>,
}

impl Removed {
    pub(super) fn can_restore(&self, core: &Core<'_>) -> bool {
        !self.origins.is_empty() || core.removed.has_components()
    }

    fn key(handles: Handles<'_>, spec: &ObjectSpec) -> Option<(Object, String)> {
        let owner = spec.owner.or(handles.template.layers.is_empty().then_some(0)).map(|it| handles.objects[it]);
        let name = if spec.name.is_empty() { spec.content().to_string() } else { spec.name.clone() };
        (owner != Some(Object::NONE)).then(|| (owner.unwrap_or_default(), format!("{}#{name}", handles.file)))
    }

    /// Among objects with the same name, prefers an unchanged one, and then the first that gameplay has not destroyed.
    pub(super) fn take_origin(&mut self, handles: Handles<'_>, spec: &ObjectSpec, core: &Core<'_>) -> Option<Origin> {
        let key = Self::key(handles, spec).filter(|_| !self.origins.is_empty())?;
        let (same_name, content) = (self.origins.get_mut(&key)?, spec.content());
        let unchanged = same_name.iter().position(|it| it.content == content);
        let place = unchanged.or_else(|| same_name.iter().position(|it| core.removed.contains(it.object)))?;
        let origin = same_name.remove(place);
        if same_name.is_empty() {
            self.origins.remove(&key);
        }
        Some(origin)
    }

    /// Records an object that the new version of its file lacks.
    pub(super) fn record_origin(&mut self, old: Handles<'_>, index: usize, world: &World) {
        let spec = &old.template.objects[index];
        let origin = Origin {
            object: old.objects[index],
            content: spec.content(),
            parent: old.object(world, spec.parent),
            layer: old.layers[spec.layer],
            parts: spec
                .components
                .iter()
                .map(|component| (component.type_name.clone(), old.value(world, component)))
                .collect(),
        };
        let key = Self::key(old, spec).filter(|_| origin.object != Object::NONE);
        key.into_iter().for_each(|key| self.origins.entry(key).or_default().push(origin.clone()));
    }

    /// Drops the records that can no longer be restored. After a scene change, that includes those of removed layers.
    pub(super) fn prune_unreachable(&mut self, is_new_scene: bool, core: &mut Core<'_>) {
        let can_restore =
            |object: Object, core: &Core<'_>| core.world.objects.is_alive(object) || core.removed.contains(object);
        self.origins.retain(|&(owner, _), same_name| {
            same_name.retain(|origin| !is_new_scene || core.world.layers.get(origin.layer).is_some());
            !same_name.is_empty() && (owner == Object::NONE || can_restore(owner, core))
        });
        core.removed.retain(self.origins.values().flatten().map(|origin| origin.object).collect(), core.world);
        self.fields.retain(|&object| can_restore(object, core));
        self.layers.retain(|&layer| core.world.layers.get(layer).is_some());
    }
}
