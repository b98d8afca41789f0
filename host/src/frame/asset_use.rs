//! Which assets the world uses, and taking in those that have changed.

use std::sync::Arc;

use kumiki::{Figure, Material};
use kumiki_world::Builtins;

use super::Simulation;
use crate::assets::model::ModelFile;
use crate::assets::shader::Shader;
use crate::assets::{AssetFolders, Image, Source};

/// An asset that nothing has used for this many seconds of game time is freed.
const IDLE_SECONDS: u64 = 10;

impl Simulation {
    /// Between frames: takes in the assets that have arrived or changed.
    pub fn update_assets(&mut self) {
        self.assets.update(&mut self.problems);
        let changed = self.assets.take_changed();
        if !changed.is_empty() {
            self.follow_files(&changed);
            self.keep_assets();
        }
    }

    /// Waits until all that the world names has been loaded or reported.
    pub fn settle_assets(&mut self) {
        self.keep_assets();
        self.assets.finish_loading();
        self.update_assets();
    }

    /// Looks at the files now, and returns when every reload that is due has ended.
    pub fn rescan_assets(&mut self) {
        self.settle_assets();
        self.assets.rescan();
        // Twice, because a scene or prefab that has changed may name new files.
        for _ in 0..2 {
            if self.assets.is_busy() || self.assets.has_changed() {
                self.settle_assets();
            }
        }
    }

    /// Between frames: takes assets from other folders, and changes to prefabs from these files, in order.
    pub fn overlay(&mut self, folders: AssetFolders, changes: Vec<Arc<Source>>) {
        self.assets.set_folders(folders);
        self.assets.finish_loading();
        self.outside.asset_changes += 1;
        self.change_prefabs(changes);
        self.update_assets();
    }

    /// Once a second.
    pub(super) fn free_idle_assets(&mut self) {
        self.forget_dead_instances();
        self.assets.begin_sweep();
        self.keep_assets();
        self.assets.free_unused(IDLE_SECONDS);
    }

    /// Frees at once what the world no longer names.
    pub(super) fn free_unused_assets(&mut self) {
        self.assets.begin_sweep();
        self.keep_assets();
        self.assets.free_unused(0);
    }

    fn keep_assets(&self) {
        self.keep_templates();
        self.keep_models();
        self.keep_materials();
        self.keep_sprites_and_fonts();
        self.keep_sounds();
    }

    /// Counts the materials in the world, and the assets that effects draw, as used.
    fn keep_materials(&self) {
        let materials = || self.world.all_builtin::<Material>(Builtins::MATERIAL);
        self.assets.keep::<Shader>(materials().map(|material| material.shader));
        self.assets.keep::<Image>(materials().map(|material| material.image));

        let mut last = None;
        for draw in self.world.layers.order().iter().flat_map(|&layer| self.effect_draws(layer)).flatten() {
            match draw.figure() {
                Figure::Shape(_) => {}
                figure if last.replace(figure) == Some(figure) => {}
                Figure::Model(path) => self.assets.keep::<ModelFile>([path]),
                Figure::Sprite { image, .. } => self.assets.keep::<Image>([image]),
            }
        }
    }
}
