//! Editing a scene, during which no gameplay runs.

use kumiki_base::{Diagnostic, Result};

use crate::{Simulation, SimulationOptions};

impl Simulation {
    pub fn is_editing(&self) -> bool {
        self.clock.is_editing
    }

    /// Starts over as a new game would, with a scene that is edited or played. If that cannot be loaded, this fails and
    /// the world is empty.
    pub fn start_over(&mut self, scene: &str, is_editing: bool) -> Result<()> {
        self.write_profile();
        self.clock.is_editing = is_editing;
        self.clear()?;
        self.change_scene(scene)
    }

    /// The errors that loading a scene would have.
    pub fn check_scene(&mut self, name: &str) -> Result<()> {
        let (subsystems, mut core) = self.split_all();
        subsystems.iter_mut().try_for_each(|(_, it)| it.prepare_scene(name, &mut core)).map_err(Diagnostic::join)
    }

    /// Makes the objects of the edited scene anew.
    pub fn rebuild_scene(&mut self) -> Result<()> {
        self.change_scene(&self.scene.name.clone())
    }

    /// Runs the plugins that run in the editor. Time passes for them only if `is_animated`.
    pub fn step_in_editor(&mut self, is_animated: bool) {
        let length = (self.clock.unscaled_delta, self.clock.ticks_per_frame);
        if !is_animated {
            (self.clock.unscaled_delta, self.clock.ticks_per_frame) = (0.0, 0);
        }
        self.step();
        (self.clock.unscaled_delta, self.clock.ticks_per_frame) = length;
    }

    /// An empty simulation without plugins that can load the same assets, to show one by itself.
    pub fn for_preview(&self) -> Self {
        let SimulationOptions { subsystems, ref settings, ref profile, .. } = self.options;
        let (folders, settings, profile) = (self.assets.folders().clone(), settings.clone(), profile.clone());
        let mut preview =
            Self::new(SimulationOptions { subsystems, folders, settings, profile, seed: 0, parallel: false });
        preview.assets.set_importers(self.assets.sources().importers.clone(), (*self.assets.folders().carried).clone());
        preview.clock.is_editing = true;
        preview
    }

    /// Notes a change that no replay event reproduces.
    pub fn note_content_change(&mut self) {
        self.external.asset_changes += 1;
    }
}
