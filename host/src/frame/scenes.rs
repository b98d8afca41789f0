//! Changing the scene, between frames.

use kumiki::Layer;
use kumiki_base::Code;
use kumiki_world::LayerState;

use super::Simulation;
use crate::assets::template::scene_file;

impl Simulation {
    /// Replaces the running scene. If the new one cannot be loaded, the old one goes on and the errors come back.
    pub fn change_scene(&mut self, name: &str) -> Result<(), String> {
        let file = scene_file(self.assets.folders(), name).map_err(|error| vec![error]);
        let (file, template) = file.and_then(|file| Ok((file, self.read_scene(file)?))).map_err(|errors| {
            errors.iter().for_each(|error| self.problems.report_distinct(Code::SceneError, error));
            errors.join("\n")
        })?;
        self.next_scene = None;
        self.end_scene();
        self.end_scene_sounds();
        name.clone_into(&mut self.scene);
        self.build_scene(file, template);
        self.commit();
        self.free_unused_assets();
        self.update_assets();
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
}
