//! What the person asks of the world. Making a change gives the change that takes it back.

use foldhash::HashMap;
use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::{Schema, Value};
use kumiki::{Layer, LayerSettings, Object};
use kumiki_base::{Context, Result, diagnostic};
use kumiki_runtime::Game;
use kumiki_sim::{Edit, Remains, repoint};
use kumiki_world::values::value_of;
use kumiki_world::{Flag, TypeKey, World};

use crate::fields::{Step, narrow, part_mut, spell};
use crate::tree::title;

/// What has fields. Types go by name, so that a change outlasts a reload.
#[derive(Clone, Debug, PartialEq)]
pub enum Holder {
    /// A component, or with [`RESOURCES`] a resource.
    Data(Object, String),
    Layer(Layer),
}

#[derive(Clone, Debug)]
pub enum Change {
    Set { holder: Holder, path: Vec<Step>, value: Value },
    Add { object: Object, ty: String, value: Value, is_enabled: bool },
    Remove(Object, String),
    Enable(Object, String, bool),
    Activate(Object, bool),
    Rename(Object, String),
    Reparent(Object, Option<Object>),
    Spawn(Layer, Option<Object>),
    Destroy(Object),
    Revive(Vec<Remains>),
}

/// The objects that have taken the place of destroyed ones.
pub type Heirs = HashMap<Object, Object>;

impl Change {
    /// Returns the opposite change.
    pub fn make(self, game: &mut Game, heirs: &mut Heirs) -> Result<Self> {
        let world = game.simulation.world();
        let (edit, opposite) = match self {
            Self::Set { holder, path, value } => {
                let (edit, value) = set(world, &holder, &path, value)?;
                (edit, Self::Set { holder, path, value })
            }
            Self::Add { object, ty, value, is_enabled } => {
                game.edit(Edit::Add { object, ty: ty.clone(), value })?;
                if !is_enabled {
                    game.edit(Edit::Enable { object, ty: ty.clone(), enabled: false })?;
                }
                return Ok(Self::Remove(object, ty));
            }
            Self::Remove(object, ty) => {
                let (key, value) = read(world, object, &ty)?;
                let is_enabled = world.enabled(object, key) == Some(true);
                (Edit::Remove { object, ty: ty.clone() }, Self::Add { object, ty, value, is_enabled })
            }
            Self::Enable(object, ty, enabled) => {
                (Edit::Enable { object, ty: ty.clone(), enabled }, Self::Enable(object, ty, !enabled))
            }
            Self::Activate(object, active) => {
                (Edit::SetActive { object, active }, Self::Activate(object, !world.objects.has(object, Flag::Inactive)))
            }
            Self::Rename(object, name) => {
                (Edit::Rename { object, name }, Self::Rename(object, world.name(object).unwrap_or_default().to_owned()))
            }
            Self::Reparent(object, parent) => {
                (Edit::SetParent { object, parent }, Self::Reparent(object, world.parent(object)))
            }
            Self::Destroy(object) => (Edit::Destroy { object }, Self::Revive(Remains::of_tree(world, object))),
            Self::Spawn(layer, parent) => {
                let (name, components) = ("new object".to_owned(), vec![("Transform".to_owned(), Value::Keep)]);
                return game.edit(Edit::Spawn { layer, name, parent, components }).map(Self::Destroy);
            }
            Self::Revive(tree) => {
                let family: Vec<_> = tree.iter().map(|remains| (remains.was, remains.parent)).collect();
                let root = game.edit(Edit::Revive { tree })?;
                find_heirs(game.simulation.world(), &family, root, heirs);
                return Ok(Self::Destroy(root));
            }
        };
        game.edit(edit).map(|_| opposite)
    }

    pub fn repoint(&mut self, heirs: &Heirs) {
        let follow = |object: &mut Object| *object = heirs.get(object).copied().unwrap_or(*object);
        match self {
            Self::Set { holder: Holder::Layer(_), .. } => {}
            Self::Set { holder: Holder::Data(object, _), value, .. } | Self::Add { object, value, .. } => {
                follow(object);
                repoint(value, heirs);
            }
            Self::Remove(object, _)
            | Self::Enable(object, ..)
            | Self::Activate(object, _)
            | Self::Rename(object, _)
            | Self::Destroy(object) => follow(object),
            Self::Reparent(object, parent) => parent.iter_mut().chain([object]).for_each(follow),
            Self::Spawn(_, parent) => parent.iter_mut().for_each(follow),
            Self::Revive(tree) => tree.iter_mut().for_each(|remains| {
                remains.parent.iter_mut().for_each(follow);
                remains.components.iter_mut().for_each(|(_, value, _)| _ = repoint(value, heirs));
            }),
        }
    }

    /// What making it does, as an order.
    pub fn describe(&self, world: &World) -> String {
        let name = |object: &Object| title(world, *object);
        match self {
            Self::Set { holder: Holder::Data(_, ty), path, .. } => format!("set {}", spell(ty, path)),
            Self::Set { path, .. } => format!("set {}", spell("layer", path)),
            Self::Add { ty, .. } => format!("add {ty}"),
            Self::Remove(_, ty) => format!("remove {ty}"),
            Self::Enable(_, ty, _) => format!("switch {ty}"),
            Self::Activate(object, _) => format!("switch {}", name(object)),
            Self::Rename(object, _) => format!("rename {}", name(object)),
            Self::Reparent(object, _) => format!("change the parent of {}", name(object)),
            Self::Spawn(..) => "add an object".to_owned(),
            Self::Destroy(object) => format!("remove {}", name(object)),
            Self::Revive(tree) => format!("bring back {}", tree.first().map_or("", |root| &root.name)),
        }
    }
}

/// The edit that writes one part of a value as it is now, and what that part was.
fn set(world: &World, holder: &Holder, path: &[Step], part: Value) -> Result<(Edit, Value)> {
    let replace = |mut whole: Value, schema: &Schema| {
        let old = part_mut(&mut whole, path).map(|old| std::mem::replace(old, part));
        narrow(&mut whole, schema, Schema::ROOT, path);
        old.map(|old| (whole, old)).ok_or_else(|| diagnostic!("that part of the value is gone"))
    };
    Ok(match *holder {
        Holder::Data(object, ref ty) => {
            let (key, whole) = read(world, object, ty)?;
            let (value, old) = replace(whole, &world.types[key].definition().schema)?;
            (Edit::Assign { object, ty: ty.clone(), value }, old)
        }
        Holder::Layer(layer) => {
            let whole = value_of(&world.layers.get(layer).context("the layer is gone")?.settings);
            let (settings, old) = replace(whole, &Schema::of::<LayerSettings>())?;
            (Edit::EditLayer { layer, settings }, old)
        }
    })
}

fn read(world: &World, holder: Object, ty: &str) -> Result<(TypeKey, Value)> {
    let key = world.types.find(if holder == RESOURCES { Class::Resource } else { Class::Component }, ty);
    let (key, value) =
        key.and_then(|key| Some((key, world.value(holder, key)?))).ok_or_else(|| diagnostic!("that `{ty}` is gone"))?;
    Ok((key, value.map_err(|failure| diagnostic!("`{ty}` panicked {failure}"))?))
}

/// `family` has each destroyed object and its parent, parents first. Children come back in their order.
fn find_heirs(world: &World, family: &[(Object, Option<Object>)], root: Object, heirs: &mut Heirs) {
    let mut youngest = Heirs::default();
    heirs.extend(family.first().map(|&(was, _)| (was, root)));
    for &(was, parent) in family.iter().skip(1) {
        let Some(parent) = parent.and_then(|parent| heirs.get(&parent).copied()) else { continue };
        let heir = youngest.get(&parent).map_or_else(|| world.first_child(parent), |&elder| world.next_sibling(elder));
        youngest.extend(heir.map(|heir| (parent, heir)));
        heirs.extend(heir.map(|heir| (was, heir)));
    }
}
