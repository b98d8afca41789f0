//! Changing the scene, between frames, and ending the game.

use kumiki::Layer;
use kumiki_base::{Code, Diagnostic, Result};
use kumiki_world::LayerState;

use crate::Simulation;

#[derive(Default)]
pub struct SceneState {
    pub name: String,
    /// The scene that a plugin has requested.
    pub next: Option<Box<str>>,
    /// How often the world has been replaced by a snapshot.
    pub loads: u64,
    pub wants_to_quit: bool,
    /// While set, no behavior starts, because nothing would stop it.
    pub is_closing: bool,
}

impl Simulation {
    pub fn scene(&self) -> &str {
        &self.scene.name
    }

    /// Changes whenever a load replaces the world.
    pub fn loads(&self) -> u64 {
        self.scene.loads
    }

    pub fn wants_to_quit(&self) -> bool {
        self.scene.wants_to_quit
    }

    /// Ends the game: every started behavior stops.
    pub fn close(&mut self) {
        self.settle_assets();
        self.scene.is_closing = true;
        self.clear_layers(|_| true);
        self.commit();
        self.write_profile();
        self.problems.log_totals();
    }

    /// Replaces the running scene. If the new one cannot be loaded, the old one keeps running and this fails.
    pub fn change_scene(&mut self, name: &str) -> Result<()> {
        let (subsystems, mut core) = self.split_all();
        subsystems.iter_mut().try_for_each(|(_, it)| it.prepare_scene(name, &mut core)).map_err(|errors| {
            errors.iter().for_each(|error| self.problems.report_distinct(Code::SceneError, error));
            Diagnostic::join(errors)
        })?;
        self.scene.next = None;
        self.end_scene();
        name.clone_into(&mut self.scene.name);
        self.each_subsystem(|subsystem, core| subsystem.begin_scene(core));
        self.commit();
        self.notify_subsystems(|subsystem, core| subsystem.scene_began(core));
        self.free_unused_assets();
        self.update_assets();
        Ok(())
    }

    /// Applies the most recent scene request. A request made by the new scene waits a frame.
    pub(crate) fn handle_scene_request(&mut self) {
        if let Some(name) = self.scene.next.take() {
            // The errors have been reported.
            _ = self.change_scene(&name);
        }
    }

    /// Removes the layers that `goes` selects. Objects in the other layers are detached from parents in these.
    pub(crate) fn clear_layers(&mut self, goes: impl Fn(&LayerState) -> bool) {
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
        let is_editing = self.clock.is_editing;
        let goes = |layer: &LayerState| is_editing || !layer.settings.persistent;
        self.clear_layers(goes);
        self.commit();
        // Layers that a `stop` has added belong to the old scene too. No behavior starts now, so the loop terminates.
        while self.world.layers.in_order().any(|(_, layer)| goes(layer)) {
            self.scene.is_closing = true;
            self.clear_layers(goes);
            self.commit();
        }
        if std::mem::take(&mut self.scene.is_closing) {
            self.run_owed_callbacks(&[]);
        }
    }
}
