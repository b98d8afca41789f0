//! Tracking which assets the world uses, and applying those that have changed.

use kumiki::Asset;
use kumiki_assets::AssetFolders;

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
