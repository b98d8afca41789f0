//! The rules of the commit, written as plainly as they can be.

use std::collections::VecDeque;
use std::iter::successors;

use serde_json::{Map, Value, json};

use super::commands::{Action, Command, Frame, LAYERS, PLUGINS, Part};

#[derive(Default)]
pub struct World {
    /// The live ones, in the order they were added.
    objects: Vec<Object>,
    queue: VecDeque<(&'static str, Command)>,
    pub dropped_commands: u64,
}

struct Object {
    id: usize,
    layer: usize,
    parent: Option<usize>,
    active: bool,
    /// In the order they were attached.
    components: Vec<Component>,
    destroyed_by_handler: bool,
}

struct Component {
    type_name: String,
    fields: Value,
    enabled: bool,
}

impl Component {
    fn new(part: Part, plugin: &str, value: Value) -> Self {
        let fields = match part {
            Part::Counter => json!({ "value": value }),
            Part::Tag => json!({ "label": value.as_str().map_or(value.to_string(), String::from) }),
            Part::Actor => json!({ "on_start": "", "on_update": "", "on_late_update": "", "on_stop": "" }),
        };
        Self { type_name: part.type_name(plugin), fields, enabled: true }
    }
}

impl World {
    pub fn with_objects(count: usize) -> Self {
        let mut world = Self::default();
        (0..count).for_each(|id| world.spawn("alpha", id, 0, false));
        world
    }

    pub fn run_frame(&mut self, frame: &Frame) {
        for (plugin, commands) in PLUGINS.into_iter().zip(frame) {
            commands.iter().for_each(|command| self.ask(plugin, command, false));
        }
        while let Some((plugin, command)) = self.queue.pop_front() {
            if self.commit(plugin, command).is_none() {
                self.dropped_commands += 1;
            }
        }
    }

    /// The lines that the actors log in the next frame.
    pub fn updates(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for object in
            self.in_update_order().filter(|object| self.self_and_ancestors(object.id).all(|object| object.active))
        {
            let enabled = object.components.iter().filter(|component| component.enabled);
            let plugins = enabled.filter_map(|component| component.type_name.strip_suffix(".Actor"));
            lines.extend(plugins.map(|plugin| format!("[{plugin}] update o{}", object.id)));
        }
        lines
    }

    /// The name, layer, parent, active flag, disabled components and data of each object.
    pub fn dump(&self) -> Vec<Value> {
        let name = |id| format!("o{id}");
        let describe = |object: &Object| {
            let components = || object.components.iter();
            let mut disabled: Vec<_> = components().filter(|part| !part.enabled).map(|part| &part.type_name).collect();
            disabled.sort();
            let data: Map<_, _> = components().map(|part| (part.type_name.clone(), part.fields.clone())).collect();
            json!([name(object.id), LAYERS[object.layer], object.parent.map(name), object.active, disabled, data])
        };
        self.in_update_order().map(describe).collect()
    }

    /// How many components there are of this type, whichever plugin owns it.
    pub fn count(&self, unqualified_type: &str) -> usize {
        let components = self.objects.iter().flat_map(|object| &object.components);
        components.filter(|component| component.type_name.ends_with(unqualified_type)).count()
    }

    fn ask(&mut self, plugin: &'static str, command: &Command, in_handler: bool) {
        let target = command.target;
        match command.action {
            Action::Spawn { layer, as_actor } => self.spawn(plugin, target, layer, as_actor),
            _ if self.get(target).is_none() => self.dropped_commands += 1,
            Action::Parent(parent) if self.get(parent).is_none() => self.dropped_commands += 1,
            _ => {
                if in_handler && matches!(command.action, Action::Destroy) {
                    self.get_mut(target).unwrap().destroyed_by_handler = true;
                }
                self.queue.push_back((plugin, command.clone()));
            }
        }
    }

    /// `None` means that the command is dropped.
    fn commit(&mut self, plugin: &str, Command { target, action }: Command) -> Option<()> {
        if matches!(action, Action::Destroy) {
            self.destroy(target);
            return Some(());
        }
        let object = self.get_mut(target)?;
        match action {
            Action::Spawn { .. } | Action::Destroy => unreachable!(),
            Action::Add(part, value) => {
                object.remove(&part.type_name(plugin));
                object.components.push(Component::new(part, plugin, value.into()));
            }
            Action::Remove(part) => _ = object.remove(&part.type_name(plugin))?,
            Action::Enable(part, on) => object.component(&part.type_name(plugin))?.enabled = on,
            Action::Activate(on) => object.active = on,
            Action::Unparent => object.parent = None,
            Action::Increase(amount) => object.patch_counter(|value| value.wrapping_add(amount))?,
            Action::Triple => object.patch_counter(|value| value.wrapping_mul(3))?,
            Action::Append(digit) => {
                let label = &mut object.component("alpha.Tag")?.fields["label"];
                *label = format!("{}{digit}", label.as_str().unwrap()).into();
            }
            // The parent was alive when this was enqueued, so it was dying, and its new child dies with it.
            Action::Parent(parent) if self.get(parent).is_none() => self.destroy(target),
            Action::Parent(parent) => {
                if self.self_and_ancestors(parent).all(|ancestor| ancestor.id != target) {
                    self.get_mut(target)?.parent = Some(parent);
                }
            }
            Action::Move(layer) => {
                self.subtree(target).into_iter().for_each(|id| self.get_mut(id).unwrap().layer = layer)
            }
            Action::Errand { .. } if self.self_and_ancestors(target).any(|object| object.destroyed_by_handler) => {
                return None;
            }
            Action::Errand { runner, commands } => commands.iter().for_each(|command| self.ask(runner, command, true)),
        }
        Some(())
    }

    fn spawn(&mut self, plugin: &str, id: usize, layer: usize, as_actor: bool) {
        let mut components = vec![Component::new(Part::Counter, plugin, 0.into())];
        if as_actor {
            components.extend([Part::Tag, Part::Actor].map(|part| Component::new(part, plugin, "new".into())));
        }
        self.objects.push(Object { id, layer, parent: None, active: true, components, destroyed_by_handler: false });
    }

    fn destroy(&mut self, id: usize) {
        let doomed = self.subtree(id);
        self.objects.retain(|object| !doomed.contains(&object.id));
    }

    fn get(&self, id: usize) -> Option<&Object> {
        self.objects.iter().find(|object| object.id == id)
    }

    fn get_mut(&mut self, id: usize) -> Option<&mut Object> {
        self.objects.iter_mut().find(|object| object.id == id)
    }

    /// The object and its ancestors.
    fn self_and_ancestors(&self, id: usize) -> impl Iterator<Item = &Object> {
        successors(self.get(id), |object| self.get(object.parent?))
    }

    fn subtree(&self, root: usize) -> Vec<usize> {
        let ids = self.objects.iter().map(|object| object.id);
        ids.filter(|&id| self.self_and_ancestors(id).any(|ancestor| ancestor.id == root)).collect()
    }

    fn in_update_order(&self) -> impl Iterator<Item = &Object> {
        (0..LAYERS.len()).flat_map(|layer| self.objects.iter().filter(move |object| object.layer == layer))
    }
}

impl Object {
    fn component(&mut self, type_name: &str) -> Option<&mut Component> {
        self.components.iter_mut().find(|component| component.type_name == type_name)
    }

    fn remove(&mut self, type_name: &str) -> Option<Component> {
        let place = self.components.iter().position(|component| component.type_name == type_name)?;
        Some(self.components.remove(place))
    }

    fn patch_counter(&mut self, change: impl FnOnce(i32) -> i32) -> Option<()> {
        let value = &mut self.component("alpha.Counter")?.fields["value"];
        *value = change(value.as_i64().unwrap() as i32).into();
        Some(())
    }
}
