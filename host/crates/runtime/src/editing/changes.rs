//! Undoable edits of the live world, for what is in no file. Applying one returns its inverse.

use foldhash::HashMap;
use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::{Schema, Value};
use kumiki::{Layer, LayerSettings, Object};
use kumiki_base::{Context, Result, diagnostic};
use kumiki_sim::{Edit, ObjectSnapshot, remap_handles};
use kumiki_world::values::value_of;
use kumiki_world::{Flag, TypeKey, World};

use super::path::{Step, prune, value_at_mut};
use crate::Game;

/// The owner of an edited field. Types are identified by name, so that a change survives a hot reload.
#[derive(Clone, Debug, PartialEq)]
pub enum EditTarget {
    /// A component, or a resource if the object is [`RESOURCES`].
    Data(Object, String),
    Layer(Layer),
}

#[derive(Clone, Debug)]
pub enum Change {
    /// Converted to an [`Edit`] only when applied, so that undo does not revert what gameplay did to the other fields.
    Set {
        target: EditTarget,
        path: Vec<Step>,
        value: Value,
    },
    Edit(Edit),
}

/// Maps the handles of destroyed objects to those of the restored objects that replace them.
pub type HandleMap = HashMap<Object, Object>;

impl Change {
    /// Returns the inverse change.
    pub fn apply(self, game: &mut Game, new_handles: &mut HandleMap) -> Result<Self> {
        let world = game.simulation.world();
        let (edit, inverse) = match self {
            Self::Set { target, path, value } => {
                let (edit, value) = set(world, &target, &path, value)?;
                (edit, Some(Self::Set { target, path, value }))
            }
            Self::Edit(edit) => inverse(world, &edit).map(|inverse| (edit, inverse.map(Self::Edit)))?,
        };
        let tree = if let Edit::Restore { tree } = &edit { &tree[..] } else { &[] };
        let hierarchy: Vec<_> = tree.iter().map(|snapshot| (snapshot.was, snapshot.parent)).collect();
        let object = game.edit(edit)?;
        map_restored_handles(game.simulation.world(), &hierarchy, object, new_handles);
        Ok(inverse.unwrap_or(Self::Edit(Edit::Destroy { object })))
    }

    pub fn remap_handles(&mut self, new_handles: &HandleMap) {
        let remap = |object: &mut Object| *object = new_handles.get(object).copied().unwrap_or(*object);
        match self {
            Self::Set { target: EditTarget::Data(object, _), value, .. }
            | Self::Edit(Edit::Add { object, value, .. }) => {
                remap(object);
                remap_handles(value, new_handles);
            }
            Self::Edit(
                Edit::Remove { object, .. }
                | Edit::Enable { object, .. }
                | Edit::SetActive { object, .. }
                | Edit::Rename { object, .. }
                | Edit::Destroy { object },
            ) => remap(object),
            Self::Edit(Edit::SetParent { object, parent }) => parent.iter_mut().chain([object]).for_each(remap),
            Self::Edit(Edit::Restore { tree }) => tree.iter_mut().for_each(|snapshot| {
                snapshot.parent.iter_mut().for_each(remap);
                snapshot.components.iter_mut().for_each(|(_, value, _)| _ = remap_handles(value, new_handles));
            }),
            _ => {}
        }
    }
}

/// Applies all or none. Returns the inverse changes, in the order to apply them in.
pub fn apply_all(changes: Vec<Change>, game: &mut Game, new_handles: &mut HandleMap) -> Result<Vec<Change>> {
    let mut inverses = Vec::new();
    let outcome =
        changes.into_iter().try_for_each(|change| change.apply(game, new_handles).map(|it| inverses.push(it)));
    inverses.reverse();
    if outcome.is_err() {
        inverses.drain(..).for_each(|inverse| _ = inverse.apply(game, new_handles));
    }
    outcome.map(|()| inverses)
}

/// Returns `None` for an edit that spawns: its inverse destroys the new object, whose handle is not known yet.
fn inverse(world: &World, edit: &Edit) -> Result<Option<Edit>> {
    Ok(Some(match *edit {
        Edit::Add { object, ref ty, .. } => Edit::Remove { object, ty: ty.clone() },
        Edit::Remove { object, ref ty } => {
            let (key, value) = read(world, object, ty)?;
            Edit::Add { object, ty: ty.clone(), value, disabled: world.enabled(object, key) != Some(true) }
        }
        Edit::Enable { object, ref ty, enabled } => Edit::Enable { object, ty: ty.clone(), enabled: !enabled },
        Edit::SetActive { object, .. } => {
            Edit::SetActive { object, active: !world.objects.has(object, Flag::Inactive) }
        }
        Edit::Rename { object, .. } => Edit::Rename { object, name: world.name(object).unwrap_or_default().to_owned() },
        Edit::SetParent { object, .. } => Edit::SetParent { object, parent: world.parent(object) },
        Edit::Destroy { object } => Edit::Restore { tree: ObjectSnapshot::of_tree(world, object) },
        Edit::Spawn { .. } | Edit::Restore { .. } => return Ok(None),
        _ => return Err(diagnostic!("that edit cannot be undone")),
    }))
}

/// Returns the edit that writes `part` at `path` in the current value, and the part that it replaces.
fn set(world: &World, target: &EditTarget, path: &[Step], part: Value) -> Result<(Edit, Value)> {
    let replace = |mut whole: Value, schema: &Schema| {
        let old = value_at_mut(&mut whole, path).map(|old| std::mem::replace(old, part));
        prune(&mut whole, schema, Schema::ROOT, path);
        old.map(|old| (whole, old)).ok_or_else(|| diagnostic!("that part of the value no longer exists"))
    };
    Ok(match *target {
        EditTarget::Data(object, ref ty) => {
            let (key, whole) = read(world, object, ty)?;
            let (value, old) = replace(whole, &world.types[key].definition().schema)?;
            (Edit::Assign { object, ty: ty.clone(), value }, old)
        }
        EditTarget::Layer(layer) => {
            let whole = value_of(&world.layers.get(layer).context("the layer is gone")?.settings);
            let (settings, old) = replace(whole, &Schema::of::<LayerSettings>())?;
            (Edit::EditLayer { layer, settings }, old)
        }
    })
}

pub fn read(world: &World, target: Object, ty: &str) -> Result<(TypeKey, Value)> {
    let key = world.types.find(if target == RESOURCES { Class::Resource } else { Class::Component }, ty);
    let (key, value) =
        key.and_then(|key| Some((key, world.value(target, key)?))).ok_or_else(|| diagnostic!("that `{ty}` is gone"))?;
    Ok((key, value.map_err(|failure| diagnostic!("`{ty}` panicked {failure}"))?))
}

/// `hierarchy` lists each destroyed object and its parent, parents first. Children are restored in the same order.
fn map_restored_handles(
    world: &World,
    hierarchy: &[(Object, Option<Object>)],
    root: Object,
    new_handles: &mut HandleMap,
) {
    let mut last_child = HandleMap::default();
    new_handles.extend(hierarchy.first().map(|&(was, _)| (was, root)));
    for &(was, parent) in hierarchy.iter().skip(1) {
        let Some(parent) = parent.and_then(|parent| new_handles.get(&parent).copied()) else { continue };
        let new_handle =
            last_child.get(&parent).map_or_else(|| world.first_child(parent), |&previous| world.next_sibling(previous));
        last_child.extend(new_handle.map(|new_handle| (parent, new_handle)));
        new_handles.extend(new_handle.map(|new_handle| (was, new_handle)));
    }
}
