//! What a user can do in the editor. An action changes the scene's text, or else the live world if its object is in no
//! file.

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::Value;
use kumiki::{Layer, Object};
use kumiki_base::{Context, Result, diagnostic, did_you_mean};
use kumiki_scene::Instances;
use kumiki_scene::editing::{Committed, NewObject, Placement, Transaction};
use kumiki_sim::Edit;
use kumiki_world::values::{for_each_leaf, value_of};
use kumiki_world::{Builtins, TypeKey, World};

use super::changes::{Change, EditTarget, HandleMap, apply_all, read};
use super::path::{Step, names_of, value_at_mut};
use super::undo::UndoStep;
use crate::Game;

/// Types are identified by their names.
#[derive(Clone, Debug)]
pub enum Action {
    Set {
        target: EditTarget,
        path: Vec<Step>,
        value: Value,
    },
    Attach(Object, String, Value),
    Detach(Object, String),
    Enable(Object, String, bool),
    SetActive(Object, bool),
    Rename(Object, String),
    Create(NewObject, Placement),
    Delete(Vec<Object>),
    Move(Vec<Object>, Placement),
    Duplicate(Vec<Object>),
    Paste(String, Option<Layer>),
    MakePrefab(Vec<Object>, String),
    /// A type and a field. An empty field means the whole component.
    Revert(Object, String, String),
    ApplyToPrefab(Object, String, String),
    AddLayer(String),
    RenameLayer(Layer, String),
    MoveLayer(Layer, usize),
    RemoveLayer(Layer),
}

impl Action {
    /// Sets one of the component's own fields.
    pub fn set_field(object: Object, ty: &str, field: &str, value: Value) -> Self {
        Self::Set { target: EditTarget::Data(object, ty.to_owned()), path: vec![Step::Field(field.to_owned())], value }
    }

    fn is_in_file(&self, instances: &Instances) -> bool {
        let has = |&object: &Object| instances.is_in_scene(object, None);
        let has_place = |place: &Placement| place.parent.as_ref().map_or(instances.is_scene_layer(place.layer), has);
        match self {
            Self::Set { target: EditTarget::Layer(layer), .. } => instances.is_scene_layer(*layer),
            Self::Set { target: EditTarget::Data(object, ty), .. }
            | Self::Detach(object, ty)
            | Self::Enable(object, ty, _) => instances.is_in_scene(*object, Some(ty)),
            Self::Attach(object, ..) | Self::SetActive(object, _) | Self::Rename(object, _) => has(object),
            Self::Create(object, place) => object.prefab.is_some() || has_place(place),
            Self::Delete(objects) => objects.iter().any(has),
            Self::Move(objects, place) => objects.iter().any(has) && has_place(place),
            _ => true,
        }
    }

    /// Whether the objects keep their handles.
    fn is_value(&self) -> bool {
        let Self::Set { target: EditTarget::Data(..), value, .. } = self else { return false };
        let mut names_object = false;
        for_each_leaf(&mut value.clone(), &mut |leaf| names_object |= matches!(leaf, Value::Object(_)));
        !names_object
    }

    fn write(&self, transaction: &mut Transaction<'_>) -> Result<()> {
        let world = transaction.world();
        let key = |name: &str| component_named(world, name);
        match *self {
            Self::Set { ref target, ref path, ref value } => {
                let mut whole = match *target {
                    EditTarget::Data(object, ref ty) => read(world, object, ty)?.1,
                    EditTarget::Layer(layer) => {
                        value_of(&world.layers.get(layer).context("the layer is gone")?.settings)
                    }
                };
                *value_at_mut(&mut whole, path).context("that part of the value no longer exists")? = value.clone();
                let names = names_of(path);
                match *target {
                    EditTarget::Data(object, ref ty) => {
                        let ty = world.types.find(Class::Component, ty).context("its type is gone")?;
                        transaction.set(object, ty, &whole, &names.iter().map(String::as_str).collect::<Vec<_>>())
                    }
                    EditTarget::Layer(layer) => {
                        let Value::Record(mut fields) = whole else { return Ok(()) };
                        fields.retain(|(name, _)| names.first().is_none_or(|first| first == name));
                        transaction.edit_layer(layer, &Value::Record(fields))
                    }
                }
            }
            Self::Attach(object, ref ty, ref value) => transaction.attach(object, key(ty)?, value),
            Self::Detach(object, ref ty) => transaction.detach(object, read(world, object, ty)?.0),
            Self::Enable(object, ref ty, is_enabled) => {
                transaction.set_enabled(object, read(world, object, ty)?.0, is_enabled)
            }
            Self::SetActive(object, is_active) => transaction.set_active(object, is_active),
            Self::Rename(object, ref name) => transaction.rename(object, name),
            Self::Create(ref object, place) => transaction.create(object, place),
            Self::Delete(ref objects) => transaction.delete(objects),
            Self::Move(ref objects, place) => transaction.move_to(objects, place),
            Self::Duplicate(ref objects) => transaction.duplicate(objects),
            Self::Paste(ref text, layer) => transaction.paste(text, layer),
            Self::MakePrefab(ref objects, ref name) => transaction.make_prefab(objects, name).map(drop),
            Self::Revert(object, ref ty, ref field) => transaction.revert(object, read(world, object, ty)?.0, field),
            Self::ApplyToPrefab(object, ref ty, ref field) => {
                transaction.apply_to_prefab(object, read(world, object, ty)?.0, field)
            }
            Self::AddLayer(ref name) => transaction.add_layer(name),
            Self::RenameLayer(layer, ref name) => transaction.rename_layer(layer, name),
            Self::MoveLayer(layer, place) => transaction.move_layer(layer, place),
            Self::RemoveLayer(layer) => transaction.remove_layer(layer),
        }
    }

    fn live_changes(&self, world: &World) -> Vec<Change> {
        let edit = match self.clone() {
            Self::Set { target, path, value } => return vec![Change::Set { target, path, value }],
            Self::Attach(object, ty, value) => Edit::Add { object, ty, value, disabled: false },
            Self::Detach(object, ty) => Edit::Remove { object, ty },
            Self::Enable(object, ty, enabled) => Edit::Enable { object, ty, enabled },
            Self::SetActive(object, active) => Edit::SetActive { object, active },
            Self::Rename(object, name) => Edit::Rename { object, name },
            Self::Create(NewObject { name, mut components, .. }, Placement { layer, parent, .. }) => {
                if components.iter().all(|it| it.0 != "Transform") {
                    components.insert(0, ("Transform".to_owned(), Value::Keep));
                }
                Edit::Spawn { layer, name, parent, components }
            }
            Self::Delete(objects) => {
                let is_root =
                    |&&object: &&Object| !world.self_and_ancestors(object).skip(1).any(|it| objects.contains(&it));
                return objects.iter().filter(is_root).map(|&object| Change::Edit(Edit::Destroy { object })).collect();
            }
            Self::Move(objects, Placement { parent, .. }) => {
                let changes = objects.into_iter().flat_map(|object| {
                    let local = world
                        .current_pose(object)
                        .relative_to(&parent.map(|it| world.current_pose(it)).unwrap_or_default());
                    let local = local.filter(|_| world.enabled(object, Builtins::TRANSFORM).is_some());
                    let target = EditTarget::Data(object, "Transform".to_owned());
                    let place =
                        local.map(|it| Change::Set { target, path: Vec::new(), value: value_of(&it.to_transform()) });
                    [Change::Edit(Edit::SetParent { object, parent })].into_iter().chain(place)
                });
                return changes.collect();
            }
            _ => return Vec::new(),
        };
        vec![Change::Edit(edit)]
    }
}

impl Game {
    /// Does the actions as one step of undo, or none of them. Returns the objects that they created.
    pub fn act(&mut self, label: &str, actions: &[Action]) -> Result<Vec<Object>> {
        self.refuse_in_replay()?;
        self.notice_load();
        let instances = self.simulation.subsystem::<Instances>();
        let (written, mut live): (Vec<&Action>, Vec<&Action>) = actions.iter().partition(|it| it.is_in_file(instances));
        if let Some(action) = live.first().filter(|_| self.simulation.is_editing()) {
            return Err(match action {
                Action::Set { target: EditTarget::Data(RESOURCES, _), .. } => {
                    diagnostic!("a resource is not defined in a file").help("change its `Default`, or play first")
                }
                Action::Detach(object, ty) if instances.is_in_scene(*object, None) => {
                    diagnostic!("{} has no `{ty}`", self.simulation.world().describe(*object))
                }
                _ => diagnostic!("that is not in the scene's file").help("change the plugin that makes it"),
            });
        }
        // A running game gets a new value as an ordinary edit, which its timeline records without a checkpoint.
        let is_value = written.iter().all(|action| action.is_value());
        let is_silent = !self.simulation.is_editing() && written.iter().all(|it| matches!(it, Action::Set { .. }));
        live.extend(written.iter().filter(|_| is_silent));
        let changes: Vec<Change> = live.iter().flat_map(|it| it.live_changes(self.simulation.world())).collect();
        let write = |game: &mut Self| {
            Transaction::run(&mut game.simulation, is_silent, |it| {
                written.iter().try_for_each(|action| action.write(it))
            })
        };
        (!is_silent).then(|| self.restart_loop());
        let committed = match () {
            () if written.is_empty() => Ok(Committed::default()),
            () if is_value => write(self),
            () => self.keeping_selection(write),
        };
        let (Committed { revision, created }, refusal) = match committed {
            Ok(committed) => (committed, None),
            Err(error) if is_silent => (Committed::default(), Some(error)),
            Err(error) => return Err(error),
        };
        let mut created = self.simulation.subsystem::<Instances>().objects_of(&created);
        let inverses = apply_all(changes, self, &mut HandleMap::default());
        let inverses = inverses
            .inspect_err(|_| kumiki_scene::editing::apply(&mut self.simulation, &revision.reversed(), is_silent))?;
        created.extend(inverses.iter().filter_map(|inverse| match *inverse {
            Change::Edit(Edit::Destroy { object }) => Some(object),
            _ => None,
        }));
        self.push_step(UndoStep { revision, inverses, is_silent, ..self.new_step(label) });
        refusal.map_or(Ok(created), |error| Err(error.context("only the running game has the new value")))
    }
}

pub(super) fn component_named(world: &World, name: &str) -> Result<TypeKey> {
    let ty = world.types.find(Class::Component, name).filter(|&ty| !world.types[ty].is_absent());
    ty.ok_or_else(|| {
        diagnostic!("there is no component `{name}`")
            .help(did_you_mean(name, world.types.loaded_names(Class::Component)))
    })
}
