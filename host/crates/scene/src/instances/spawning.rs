//! Spawns objects from a template.

use std::borrow::Cow;

use kumiki::abi::manifest::Class;
use kumiki::value::{Value, to_bytes};
use kumiki::{Asset, Layer, Object};
use kumiki_base::{Code, diagnostic};
use kumiki_sim::{Command, Core, PluginId};
use kumiki_world::{Staged, World};

use crate::template::{ComponentSpec, External, Target, Template};

/// A template, and the handles of its objects and layers in one instance.
#[derive(Clone, Copy)]
pub struct Handles<'a> {
    pub file: Asset,
    pub template: &'a Template,
    pub objects: &'a [Object],
    /// For a prefab, the one layer that it is in.
    pub layers: &'a [Layer],
}

impl Handles<'_> {
    pub fn object(&self, world: &World, handle: Object) -> Object {
        match Target::of_object(handle) {
            Target::Nothing => Object::NONE,
            Target::Internal(index) => self.objects[index],
            Target::External(index) => world.find_by_path(self.external_name(index)).unwrap_or_default(),
        }
    }

    pub fn layer(&self, world: &World, handle: Layer) -> Layer {
        match Target::of_layer(handle) {
            Target::Nothing => Layer::NONE,
            Target::Internal(index) => self.layers[index],
            Target::External(index) => world.layers.find(self.external_name(index)).unwrap_or_default(),
        }
    }

    pub fn value(&self, world: &World, component: &ComponentSpec) -> Value {
        component.with_handles(|object| self.object(world, object), |layer| self.layer(world, layer))
    }

    fn external_name(&self, index: usize) -> &str {
        let (External::Object(name) | External::Layer(name)) = &self.template.external[index];
        name
    }
}

/// Allocates handles for the `fresh` objects. This happens up front, because an object can refer to a later one.
pub(super) fn allocate(
    core: &mut Core<'_>,
    template: &Template,
    fresh: &[usize],
    objects: &mut [Object],
    layers: &[Layer],
    spawner: PluginId,
) {
    for &index in fresh {
        let spec = &template.objects[index];
        objects[index] = core.world.spawn(layers[spec.layer], &spec.name, spawner.0);
    }
}

/// Adds the `fresh` objects' components, and enqueues the commands that spawn them.
pub(super) fn instantiate(core: &mut Core<'_>, handles: Handles<'_>, fresh: &[usize]) {
    fresh.iter().for_each(|&index| add_components(core, handles, index));
    enqueue_spawns(core, handles, fresh);
}

pub(super) fn add_components(core: &mut Core<'_>, handles: Handles<'_>, index: usize) {
    for component in &handles.template.objects[index].components {
        stage_component(core, handles, component)
            .into_iter()
            .for_each(|staged| core.world.add_to_pending(handles.objects[index], staged));
    }
}

pub(super) fn enqueue_spawns(core: &mut Core<'_>, handles: Handles<'_>, fresh: &[usize]) {
    let all = || fresh.iter().map(|&index| (&handles.template.objects[index], handles.objects[index]));
    let is_fresh = |parent| Target::of_object(parent).internal().is_some_and(|it| fresh.binary_search(&it).is_ok());
    report_unresolved(core, handles);
    for (spec, object) in all() {
        if is_fresh(spec.parent) {
            core.world.link(object, handles.object(core.world, spec.parent));
        }
        core.enqueue(Command::Spawn(object));
    }
    for (spec, object) in all() {
        let parent = handles.object(core.world, spec.parent);
        if parent != Object::NONE && !is_fresh(spec.parent) {
            core.enqueue(Command::SetParent(object, Some(parent)));
        }
        if !spec.active {
            core.enqueue(Command::SetActive(object, false));
        }
        for name in &spec.disabled {
            let ty = core.world.types.current_key(Class::Component, name);
            core.enqueue(Command::SetEnabled(object, ty, false));
        }
    }
}

/// Returns `None` if the type's code panics.
pub(super) fn stage_component(core: &mut Core<'_>, handles: Handles<'_>, component: &ComponentSpec) -> Option<Staged> {
    let ty = core.world.types.current_key(Class::Component, &component.type_name);
    let encoded = match component.has_handles {
        true => Cow::Owned(to_bytes(&handles.value(core.world, component))),
        false => Cow::Borrowed(&*component.encoded),
    };
    let staged = core.world.stage(ty, &encoded);
    core.world.note_fault(ty, staged)
}

fn report_unresolved(core: &mut Core<'_>, Handles { file, template, .. }: Handles<'_>) {
    for (name, warning) in &template.absent {
        if core.world.types.find(Class::Component, name).is_none_or(|ty| core.world.types[ty].is_absent()) {
            core.problems.report_distinct(Code::TypeAbsent, warning);
        }
    }
    for external in &template.external {
        let (what, name) = match external {
            External::Object(name) if core.world.find_by_path(name).is_none() => ("object", name),
            External::Layer(name) if core.world.layers.find(name).is_none() => ("layer", name),
            _ => continue,
        };
        core.problems.report_once(Code::SceneError, format!("{file} {name}"), || {
            let file = core.assets.sources().display_path(&file.name());
            diagnostic!("{file}: a prefab names the {what} `{name}`, which is not there")
                .help("add it, or correct the name")
        });
    }
}
