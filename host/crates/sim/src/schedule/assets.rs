//! Tracking which assets the world uses, and applying those that have changed.

use std::sync::Arc;

use kumiki::{Asset, NAMES};
use kumiki_assets::{AssetFolders, CarriedFiles, ImportedData, Importers};
use kumiki_base::{Code, diagnostic};

use crate::Simulation;

/// An asset that nothing has used for this many seconds of game time is freed.
const IDLE_SECONDS: u64 = 10;

impl Simulation {
    /// Between frames: applies the assets that have finished loading or have changed.
    pub fn update_assets(&mut self) {
        self.assets.update(&mut self.problems);
        let changed = self.assets.take_changed();
        if !changed.is_empty() {
            self.assets_changed(&changed);
            self.keep_assets();
        }
    }

    /// Between frames: tells the subsystems that these assets have been reloaded.
    pub fn assets_changed(&mut self, assets: &[Asset]) {
        self.external.asset_changes += 1;
        self.notify_subsystems(|subsystem, core| subsystem.assets_changed(assets, core));
    }

    /// Whether the next [`Self::update_assets`] has changes to apply.
    pub fn has_changed_assets(&mut self) -> bool {
        self.assets.update(&mut self.problems);
        self.assets.has_changed()
    }

    /// Waits until every asset that the world refers to has loaded, or its failure has been reported.
    pub fn settle_assets(&mut self) {
        self.keep_assets();
        self.assets.finish_loading();
        self.update_assets();
    }

    /// Between frames: reloads every asset from other folders. [`Self::update_assets`] applies the results.
    pub fn set_asset_folders(&mut self, folders: AssetFolders) {
        self.assets.set_folders(folders);
        self.assets.finish_loading();
        self.assets.update(&mut self.problems);
        self.external.asset_changes += 1;
    }

    /// Called once a second.
    pub(crate) fn free_idle_assets(&mut self) {
        self.assets.begin_epoch();
        self.keep_assets();
        self.assets.free_unused(IDLE_SECONDS);
        if NAMES.is_freeing_due()
            && let (Ok(mut state), Ok(profile)) = (self.snapshot(), self.world.encoded_resources(true))
        {
            state.extend(profile.into_iter().flat_map(|(_, encoded)| encoded.0));
            NAMES.free_unused(self.assets.in_use(), &state);
        }
    }

    /// Gives the cache the importers and the files of the plugins that are now loaded.
    pub(crate) fn link_assets(&mut self) {
        let (mut importers, mut carried) = (Importers::default(), CarriedFiles::new());
        self.each_subsystem(|subsystem, core| subsystem.add_importers(&mut importers, core));
        importers.conflicts().iter().for_each(|error| self.problems.report_distinct(Code::DuplicateImporter, error));
        for (plugin, module) in self.registry.modules() {
            for (path, bytes) in &module.assets {
                let (first, known) = carried.entry(path.clone()).or_insert_with(|| (plugin.clone(), Arc::clone(bytes)));
                if known != bytes {
                    let error =
                        diagnostic!("plugins `{first}` and `{plugin}` both carry `{path}`, and the first is used")
                            .help("keep each plugin's files in a folder of its name");
                    self.problems.report_distinct(Code::DuplicateAsset, &error);
                }
            }
        }
        self.assets.set_importers(importers, carried);
        // New code must not see the data of its old importers.
        self.assets.finish_reloads::<ImportedData>();
    }

    /// Immediately frees the assets that the world no longer refers to.
    pub(crate) fn free_unused_assets(&mut self) {
        self.assets.begin_epoch();
        self.keep_assets();
        self.assets.free_unused(0);
    }

    fn keep_assets(&mut self) {
        self.each_subsystem(|subsystem, core| subsystem.keep_assets(core));
    }
}
