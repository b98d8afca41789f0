//! From a template to objects.

use std::borrow::Cow;

use kumiki::abi::manifest::Class;
use kumiki::value::{Value, to_bytes};
use kumiki::{Asset, Layer, Object};
use kumiki_base::Code;
use kumiki_world::{Datum, World};

use crate::assets::template::{Outside, Part, Target, Template};
use crate::frame::Simulation;
use crate::frame::queue::Action;
use crate::frame::registry::PluginId;

/// A template, and what its objects and layers are in one instance.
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
            Target::Inside(index) => self.objects[index],
            Target::Outside(index) => world.find_by_path(self.outside_name(index)).unwrap_or_default(),
        }
    }

    pub fn layer(&self, world: &World, handle: Layer) -> Layer {
        match Target::of_layer(handle) {
            Target::Nothing => Layer::NONE,
            Target::Inside(index) => self.layers[index],
            Target::Outside(index) => world.layers.find(self.outside_name(index)).unwrap_or_default(),
        }
    }

    pub fn value(&self, world: &World, part: &Part) -> Value {
        part.with_handles(|object| self.object(world, object), |layer| self.layer(world, layer))
    }

    fn outside_name(&self, index: usize) -> &str {
        let (Outside::Object(name) | Outside::Layer(name)) = &self.template.outside[index];
        name
    }
}

impl Simulation {
    /// Gives handles to the `fresh` objects. They all come first, because an object can refer to one after it.
    pub(super) fn allocate(
        &mut self,
        template: &Template,
        fresh: &[usize],
        objects: &mut [Object],
        layers: &[Layer],
        spawner: PluginId,
    ) {
        for &index in fresh {
            let planned = &template.objects[index];
            objects[index] = self.world.spawn(layers[planned.layer], &planned.name, spawner.0);
        }
    }

    /// Equips the `fresh` objects and asks for them to be placed. `after_first` can give the first one more.
    pub(super) fn make(&mut self, handles: Handles<'_>, fresh: &[usize], after_first: impl FnOnce(&mut Self)) {
        let all = || fresh.iter().map(|&index| (&handles.template.objects[index], handles.objects[index]));
        let is_fresh = |parent| Target::of_object(parent).inside().is_some_and(|it| fresh.binary_search(&it).is_ok());
        let mut after_first = Some(after_first);
        self.report_loose_ends(handles);
        for (planned, object) in all() {
            for part in &planned.parts {
                self.stage_part(handles, part).into_iter().for_each(|datum| self.world.equip(object, datum));
            }
            after_first.take().into_iter().for_each(|give| give(self));
            if is_fresh(planned.parent) {
                self.world.link(object, handles.object(&self.world, planned.parent));
            }
            self.ask(PluginId::ENGINE, Action::Spawn(object));
        }
        for (planned, object) in all() {
            let parent = handles.object(&self.world, planned.parent);
            if parent != Object::NONE && !is_fresh(planned.parent) {
                self.ask(PluginId::ENGINE, Action::SetParent(object, Some(parent)));
            }
            if !planned.active {
                self.ask(PluginId::ENGINE, Action::SetActive(object, false));
            }
            for name in &planned.disabled {
                let ty = self.world.types.current_key(Class::Component, name);
                self.ask(PluginId::ENGINE, Action::SetEnabled(object, ty, false));
            }
        }
    }

    /// There is none if the type's code panics.
    pub(super) fn stage_part(&mut self, handles: Handles<'_>, part: &Part) -> Option<Datum> {
        let ty = self.world.types.current_key(Class::Component, &part.type_name);
        let form =
            part.form.as_ref().map_or_else(|| Cow::Owned(to_bytes(&handles.value(&self.world, part))), Cow::from);
        let staged = self.world.stage(ty, &form);
        self.world.note_fault(ty, staged)
    }

    fn report_loose_ends(&mut self, Handles { file, template, .. }: Handles<'_>) {
        for (name, warning) in &template.absent {
            if self.world.types.find(Class::Component, name).is_none_or(|ty| self.world.types[ty].is_absent()) {
                self.problems.report_distinct(Code::TypeAbsent, warning);
            }
        }
        for outside in &template.outside {
            let (what, name) = match outside {
                Outside::Object(name) if self.world.find_by_path(name).is_none() => ("object", name),
                Outside::Layer(name) if self.world.layers.find(name).is_none() => ("layer", name),
                _ => continue,
            };
            self.problems.report_once(Code::SceneError, format!("{file} {name}"), || {
                let file = self.assets.folders().show(file.path());
                format!("{file}: a prefab names the {what} `{name}`, which is not there; add it, or correct the name")
            });
        }
    }
}
