//! Restoring destroyed objects from snapshots, for undo.

use foldhash::HashMap;
use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::{Kind, Value, to_bytes};
use kumiki::{Field, Layer, Object};
use kumiki_base::{Context, Result, diagnostic};
use kumiki_world::values::for_each_leaf;
use kumiki_world::{Flag, World};

use crate::Simulation;
use crate::commands::command::Command;
use crate::plugins::registry::PluginId;

/// The state of one object, as undo keeps it. The names here are part of the recording format.
#[derive(Clone, Debug, Default, Field)]
pub struct ObjectSnapshot {
    pub was: Object,
    pub name: String,
    pub layer: Layer,
    pub parent: Option<Object>,
    pub active: bool,
    /// Each with its type's name, and whether it is enabled.
    pub components: Vec<(String, Value, bool)>,
}

impl ObjectSnapshot {
    /// Snapshots a live object and its descendants, parents first.
    pub fn of_tree(world: &World, root: Object) -> Vec<Self> {
        let tree = std::iter::successors(Some(root), |&object| world.next_in_tree(root, object));
        let snapshots = tree.filter_map(|object| {
            let components = world.types_of(object).into_iter().filter_map(|ty| {
                Some((
                    world.types[ty].name.clone(),
                    world.value(object, ty)?.unwrap_or_default(),
                    world.enabled(object, ty)?,
                ))
            });
            Some(Self {
                was: object,
                name: world.name(object)?.to_owned(),
                layer: world.layer_of(object)?,
                parent: world.parent(object),
                active: !world.objects.has(object, Flag::Inactive),
                components: components.collect(),
            })
        });
        snapshots.collect()
    }
}

/// Replaces the handles in a value according to `new_handles`. Returns whether any changed.
pub fn remap_handles(value: &mut Value, new_handles: &HashMap<Object, Object>) -> bool {
    let mut has_changed = false;
    for_each_leaf(value, &mut |leaf| {
        if let Value::Object(object) = leaf
            && let Some(&new_handle) = new_handles.get(object)
        {
            (*object, has_changed) = (new_handle, true);
        }
    });
    has_changed
}

impl Simulation {
    /// Spawns the whole tree in one commit, so that each `start` finds the other objects. Returns the new root.
    pub(crate) fn restore_tree(&mut self, tree: &[ObjectSnapshot]) -> Result<Object> {
        let root = tree.first().context("there is nothing to bring back")?;
        if tree.iter().any(|snapshot| self.world.layers.place(snapshot.layer).is_none()) {
            return Err(diagnostic!("the layer of `{}` is gone", root.name));
        }
        let spawn = |snapshot: &ObjectSnapshot| self.world.spawn(snapshot.layer, &snapshot.name, PluginId::ENGINE.0);
        let objects: Vec<Object> = tree.iter().map(spawn).collect();
        let new_handles: HashMap<Object, Object> = tree.iter().map(|it| it.was).zip(objects.iter().copied()).collect();
        self.each_subsystem(|subsystem, _| subsystem.handles_changed(&new_handles));
        let mut afterwards = Vec::new();
        for (snapshot, &object) in tree.iter().zip(&objects) {
            for (name, value, is_enabled) in &snapshot.components {
                let (ty, mut value) = (self.world.types.current_key(Class::Component, name), value.clone());
                remap_handles(&mut value, &new_handles);
                let staged = self.world.stage(ty, &to_bytes(&value));
                if let Some(staged) = self.world.note_fault(ty, staged) {
                    self.world.add_to_pending(object, staged);
                    afterwards.extend((!is_enabled).then_some(Command::SetEnabled(object, ty, false)));
                }
            }
            self.enqueue(PluginId::ENGINE, Command::Spawn(object));
            let parent = snapshot.parent.map(|parent| new_handles.get(&parent).copied().unwrap_or(parent));
            let parent = parent.filter(|&parent| self.world.objects.is_alive(parent));
            afterwards.extend(parent.map(|parent| Command::SetParent(object, Some(parent))));
            afterwards.extend((!snapshot.active).then_some(Command::SetActive(object, false)));
        }
        for command in afterwards.into_iter().chain(self.remap_commands(&new_handles)) {
            self.enqueue(PluginId::ENGINE, command);
        }
        self.commit();
        Ok(objects[0])
    }

    /// Commands that remap every stored handle, so that, for example, a camera follows a restored object again.
    fn remap_commands(&self, new_handles: &HashMap<Object, Object>) -> Vec<Command> {
        let (world, mut commands) = (&self.world, Vec::new());
        let holders = world.in_update_order(world.tables.all()).into_iter().chain([RESOURCES]);
        for (holder, ty) in holders.flat_map(|holder| world.types_of(holder).into_iter().map(move |ty| (holder, ty))) {
            let store = &world.types[ty];
            let may_refer =
                store.definition().schema.nodes.iter().any(|it| matches!(it.kind, Kind::Object | Kind::Any));
            let Some(Some(Ok(mut value))) = may_refer.then(|| world.value(holder, ty)) else { continue };
            let has_changed = match &mut value {
                Value::Record(fields) if !store.is_absent() => {
                    fields.retain_mut(|(_, field)| remap_handles(field, new_handles));
                    !fields.is_empty()
                }
                whole => remap_handles(whole, new_handles),
            };
            commands.extend(has_changed.then(|| Command::Assign(holder, ty, to_bytes(&value).into())));
        }
        commands
    }
}
