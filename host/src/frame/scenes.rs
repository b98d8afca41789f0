//! Changing the scene, between frames.

use kumiki::abi::manifest::Class;
use kumiki::value::to_bytes;
use kumiki::{Layer, Object};

use super::Simulation;
use super::queue::Action;
use super::registry::PluginId;
use crate::assets::{Scene, SceneObject, read_scene};
use crate::problems::Code;
use crate::world::LayerState;

impl Simulation {
    /// Replaces the running scene. If the new one cannot be loaded, the old one goes on and the errors come back.
    pub fn change_scene(&mut self, name: &str) -> Result<(), String> {
        let mut scene = read_scene(
            &self.options.folders.locate("scenes").map(|it| it.join("..")).unwrap_or_default(),
            name,
            &self.world,
        )
        .map_err(|errors| {
            for error in &errors {
                self.problems.report_once(Code::SceneError, error.clone(), || error.clone());
            }
            errors.join("\n")
        })?;
        for warning in scene.warnings.drain(..) {
            self.problems.report_once(Code::TypeAbsent, warning.clone(), || warning);
        }
        self.next_scene = None;
        self.end_scene();
        self.end_scene_sounds();
        name.clone_into(&mut self.scene);
        self.build_scene(scene);
        self.commit();
        self.free_unused_assets();
        Ok(())
    }

    /// Makes the change that was asked for last. One that the new scene asks for waits a frame.
    pub(super) fn follow_scene_request(&mut self) {
        if let Some(name) = self.next_scene.take() {
            // The errors have been reported.
            _ = self.change_scene(&name);
        }
    }

    /// Removes the layers that `goes` picks. An object in a layer that stays loses a parent that goes.
    pub(super) fn clear_layers(&mut self, goes: impl Fn(&LayerState) -> bool) {
        let world = &self.world;
        let going: Vec<Layer> =
            world.layers.in_order().filter(|(_, state)| goes(state)).map(|(layer, _)| layer).collect();
        let stays_with_parent =
            |&table: &_| world.tables[table].key.parented && !going.contains(&world.tables[table].key.layer);
        let tables: Vec<_> = world.tables.all().iter().copied().filter(stays_with_parent).collect();
        for object in world.in_update_order(&tables) {
            let parent_layer = self.world.parent(object).and_then(|parent| self.world.layer_of(parent));
            if parent_layer.is_some_and(|layer| going.contains(&layer)) {
                self.world.set_parent(object, None);
                self.refresh_active(object);
            }
        }
        self.remove_layers(&going);
    }

    fn end_scene(&mut self) {
        let goes = |layer: &LayerState| !layer.settings.persistent;
        self.clear_layers(goes);
        self.commit();
        // Layers that a `stop` has added belong to the old scene too. With nothing starting, they come to an end.
        while self.world.layers.in_order().any(|(_, layer)| goes(layer)) {
            self.is_closing = true;
            self.clear_layers(goes);
            self.commit();
        }
        if std::mem::take(&mut self.is_closing) {
            self.welcome(&[]);
        }
    }

    fn build_scene(&mut self, mut scene: Scene) {
        // Each layer, and whether it is new: a persistent one stands in for the scene's, objects and all.
        let mut layers = Vec::new();
        for (place, (name, settings)) in scene.layers.iter().enumerate() {
            let kept = self.world.layers.find(name).filter(|&layer| self.world.layers.place(layer).is_some());
            let layer = kept.unwrap_or_else(|| self.world.layers.create(name, *settings));
            self.world.place_layer(layer, place);
            layers.push((layer, kept.is_none()));
        }
        // Every handle comes first, because an object can refer to one written after it.
        let is_new = |object: &SceneObject| layers[object.layer].1;
        let stand_ins: Vec<_> =
            scene.objects.iter().map(|object| self.world.find(&object.name).filter(|_| !is_new(object))).collect();
        let handles = scene.objects.iter().zip(stand_ins).map(|(object, stand_in)| match is_new(object) {
            true => self.world.spawn(layers[object.layer].0, &object.name, PluginId::ENGINE.0),
            false => stand_in.unwrap_or_default(),
        });
        let handles: Vec<Object> = handles.collect();
        scene.resolve(&handles, &layers.iter().map(|&(layer, _)| layer).collect::<Vec<_>>());
        let new = || scene.objects.iter().zip(handles.iter().copied()).filter(|(object, _)| is_new(object));
        for (object, handle) in new() {
            for (name, value) in &object.components {
                let ty = self.world.types.key(Class::Component, name);
                let staged = self.world.stage(ty, &to_bytes(value));
                if let Some(datum) = self.world.note_fault(ty, staged) {
                    self.world.equip(handle, datum);
                }
            }
            self.ask(PluginId::ENGINE, Action::Spawn(handle));
        }
        for (object, handle) in new() {
            if object.parent != Object::NONE {
                self.ask(PluginId::ENGINE, Action::SetParent(handle, Some(object.parent)));
            }
            if !object.active {
                self.ask(PluginId::ENGINE, Action::SetActive(handle, false));
            }
            for name in &object.disabled {
                let ty = self.world.types.key(Class::Component, name);
                self.ask(PluginId::ENGINE, Action::SetEnabled(handle, ty, false));
            }
        }
    }
}
