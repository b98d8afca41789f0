//! Edits: changes that a user or a script makes between frames.

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::{Value, to_bytes};
use kumiki::{Field, Layer, Object};
use kumiki_base::{Result, diagnostic, did_you_mean};
use kumiki_world::{Staged, TypeKey};

use crate::commands::command::Command;
use crate::plugins::registry::PluginId;
use crate::{ObjectSnapshot, Simulation};

/// Types are identified by their full names. A value needs only the fields that it changes.
/// The names here are part of the recording format.
#[derive(Clone, Debug, Default, Field)]
pub enum Edit {
    #[default]
    Nothing,
    /// With [`RESOURCES`] as the object, it changes a resource.
    Assign {
        object: Object,
        ty: String,
        value: Value,
    },
    /// Adds the type's default, overwritten with the fields of `value`. Replaces any existing component of the type.
    Add {
        object: Object,
        ty: String,
        value: Value,
        disabled: bool,
    },
    Remove {
        object: Object,
        ty: String,
    },
    Enable {
        object: Object,
        ty: String,
        enabled: bool,
    },
    Spawn {
        layer: Layer,
        name: String,
        parent: Option<Object>,
        components: Vec<(String, Value)>,
    },
    /// Also destroys the object's children.
    Destroy {
        object: Object,
    },
    /// Respawns a destroyed tree, parents first, and remaps references to it to the new handles.
    #[field(name = "Revive")]
    Restore {
        tree: Vec<ObjectSnapshot>,
    },
    Rename {
        object: Object,
        name: String,
    },
    SetParent {
        object: Object,
        parent: Option<Object>,
    },
    SetActive {
        object: Object,
        active: bool,
    },
    SetLayer {
        object: Object,
        layer: Layer,
    },
    /// Fields of `LayerSettings`.
    EditLayer {
        layer: Layer,
        settings: Value,
    },
    ChangeScene {
        name: String,
    },
    Restart {
        coroutine: u64,
    },
    /// Without an object, it is a broadcast.
    Send {
        object: Option<Object>,
        ty: String,
        value: Value,
    },
}

impl Simulation {
    /// Applies an edit as commands, in a commit of its own. Returns the object that it spawned, or `Object::NONE`. On
    /// an error nothing has changed.
    pub fn apply_edit(&mut self, edit: &Edit) -> Result<Object> {
        let command = match *edit {
            Edit::Nothing => return Ok(Object::NONE),
            Edit::Assign { object, ref ty, ref value } => {
                let ty = self.held_type(object, ty)?;
                self.world.teleported.push(object);
                Command::Assign(object, ty, to_bytes(value).into())
            }
            Edit::Add { object, ref ty, ref value, disabled } => {
                let (object, staged) = (self.living(object)?, self.staged(Class::Component, ty, value)?);
                let ty = staged.ty();
                self.enqueue(PluginId::ENGINE, Command::Add(object, staged));
                Command::SetEnabled(object, ty, !disabled)
            }
            Edit::Remove { object, ref ty } => Command::Remove(self.living(object)?, self.held_type(object, ty)?),
            Edit::Enable { object, ref ty, enabled } => {
                Command::SetEnabled(self.living(object)?, self.held_type(object, ty)?, enabled)
            }
            Edit::Spawn { layer, ref name, parent, ref components } => {
                return self.spawn_by_hand(layer, name, parent, components);
            }
            Edit::Destroy { object } => {
                Command::Destroy { object: self.living(object)?, made_dying: false, made_muted: false }
            }
            Edit::Restore { ref tree } => return self.restore_tree(tree),
            Edit::Rename { object, ref name } => Command::SetName(self.living(object)?, name.as_str().into()),
            Edit::SetParent { object, parent } => {
                let (object, parent) = (self.living(object)?, parent.map(|it| self.living(it)).transpose()?);
                if parent.is_some_and(|parent| self.world.would_cycle(object, parent)) {
                    return Err(diagnostic!("{} cannot become its own descendant", self.world.describe(object)));
                }
                Command::SetParent(object, parent)
            }
            Edit::SetActive { object, active } => Command::SetActive(self.living(object)?, active),
            Edit::SetLayer { object, layer } => Command::SetLayer(self.living(object)?, self.placed(layer)?),
            Edit::EditLayer { layer, ref settings } => {
                Command::EditLayer(self.placed(layer)?, to_bytes(settings).into())
            }
            Edit::Restart { coroutine } => Command::RestartCoroutine(coroutine),
            Edit::Send { object, ref ty, ref value } => match object.map(|it| self.living(it)).transpose()? {
                Some(object) => Command::Send(object, self.staged(Class::Message, ty, value)?),
                None => Command::Broadcast(self.staged(Class::Message, ty, value)?),
            },
            Edit::ChangeScene { ref name } => return self.change_scene(name).map(|()| Object::NONE),
        };
        self.enqueue(PluginId::ENGINE, command);
        self.commit();
        self.write_profile();
        Ok(Object::NONE)
    }

    fn spawn_by_hand(
        &mut self,
        layer: Layer,
        name: &str,
        parent: Option<Object>,
        components: &[(String, Value)],
    ) -> Result<Object> {
        let (layer, parent) = (self.placed(layer)?, parent.map(|it| self.living(it)).transpose()?);
        let mut data = Vec::new();
        for (ty, value) in components {
            match self.staged(Class::Component, ty, value) {
                Ok(staged) => data.push(staged),
                Err(error) => {
                    data.into_iter().for_each(|staged| self.world.discard(staged));
                    return Err(error);
                }
            }
        }
        let object = self.world.spawn(layer, name, PluginId::ENGINE.0);
        data.into_iter().for_each(|staged| self.world.add_to_pending(object, staged));
        self.enqueue(PluginId::ENGINE, Command::Spawn(object));
        if parent.is_some() {
            self.enqueue(PluginId::ENGINE, Command::SetParent(object, parent));
        }
        self.commit();
        Ok(object)
    }

    fn living(&self, object: Object) -> Result<Object> {
        self.world.objects.is_alive(object).then_some(object).ok_or_else(|| diagnostic!("the object is gone"))
    }

    fn placed(&self, layer: Layer) -> Result<Layer> {
        self.world.layers.place(layer).map(|_| layer).ok_or_else(|| diagnostic!("the layer is gone"))
    }

    fn held_type(&self, holder: Object, name: &str) -> Result<TypeKey> {
        let class = if holder == RESOURCES { Class::Resource } else { Class::Component };
        let held = self.world.types.find(class, name).filter(|&ty| self.world.locate(holder, ty).is_some());
        held.ok_or_else(|| match class {
            Class::Resource => diagnostic!("the game has no `{name}`"),
            _ => diagnostic!("{} has no `{name}`", self.world.describe(holder)),
        })
    }

    fn staged(&mut self, class: Class, name: &str, value: &Value) -> Result<Staged> {
        let (types, noun) = (&self.world.types, if class == Class::Message { "message" } else { "component" });
        let ty = types.find(class, name).ok_or_else(|| {
            diagnostic!("there is no {noun} `{name}`").help(did_you_mean(name, types.loaded_names(class)))
        })?;
        self.world.stage(ty, &to_bytes(value)).map_err(|failure| diagnostic!("`{name}` panicked {failure}"))
    }
}
