//! Keeps a running game in sync with its `mods` folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kumiki_assets::AssetFolders;
use kumiki_base::{Code, Diagnostic, Result, diagnostic};
use kumiki_builtins::find_capability;
use kumiki_native::mods::{
    Mod, ModWatch, Skipped, find_mods, main_sources, sort_mods, validate_libraries, validate_templates,
};
use kumiki_project::AutoBuilder;

use crate::Game;

pub(crate) struct Mods {
    game: PathBuf,
    validator: PathBuf,
    pub watch: ModWatch,
    /// In load order.
    pub active: Vec<Mod>,
    pub inactive: Vec<Mod>,
    pub skipped: Skipped,
    /// Under `dev`, one for each active mod that has crates.
    pub builders: BTreeMap<PathBuf, AutoBuilder>,
}

impl Mods {
    pub fn new(game: &Path, validator: PathBuf) -> Self {
        let (active, inactive, skipped, builders) = Default::default();
        Self { game: game.to_owned(), validator, watch: ModWatch::start(game), active, inactive, skipped, builders }
    }

    /// An active mod is not validated again until its `mod.toml` changes. Its other files hot reload like the game's.
    fn is_validated(&self, this_mod: &Mod) -> bool {
        self.active.iter().any(|it| it.folder == this_mod.folder && it.source.text() == this_mod.source.text())
    }
}

impl Game {
    /// Reads every `mod.toml`, and activates or deactivates mods accordingly.
    pub(crate) fn sync_mods(&mut self) {
        let (mut found, mut broken) = (Vec::new(), Skipped::new());
        for (folder, read) in find_mods(&self.mods.game) {
            match read {
                Ok(read) => found.push(read),
                Err(why) => match self.mods.active.iter().find(|it| it.folder == folder) {
                    Some(running) => {
                        let message = diagnostic!("{why}").help("the mod stays active, unchanged");
                        self.simulation.problems.report_distinct(Code::AssetError, &message);
                        found.push(running.clone());
                    }
                    None => _ = broken.insert(folder, why),
                },
            }
        }
        let all: Vec<&Mod> = found.iter().collect();
        let (order, skipped) = loop {
            let mut skipped = broken.clone();
            let order = sort_mods(&all, &self.simulation.plugin_versions(), &mut skipped);
            match self.validate_mods(&order) {
                Ok(()) => break (order, skipped),
                Err((folder, why)) => _ = broken.insert(folder, why),
            }
        };
        for (folder, why) in skipped.iter().filter(|&(folder, why)| self.mods.skipped.get(folder) != Some(why)) {
            self.simulation
                .problems
                .report(Code::ModSkipped, diagnostic!("the mod {} is skipped: {why}", folder.display()));
        }
        let mods = &mut self.mods;
        let is_same = order.len() == mods.active.len()
            && order.iter().zip(&mods.active).all(|(new, old)| new.folder == old.folder && mods.is_validated(new));
        if !is_same {
            let names: Vec<String> = order.iter().map(|it| format!("{} {}", it.name, it.version)).collect();
            tracing::info!("mods, in order: {}", if names.is_empty() { "none".to_owned() } else { names.join(", ") });
            let folders = AssetFolders::new(&mods.game).with_overlays(order.iter().map(|it| it.assets()));
            kumiki_scene::apply_mods(&mut self.simulation, folders, order.iter().map(|it| it.source.clone()).collect());
        }
        let folders: Vec<PathBuf> = order.iter().map(|it| it.folder.clone()).collect();
        mods.builders.retain(|folder, _| folders.contains(folder));
        for folder in folders.iter().filter(|folder| self.builder.is_some() && main_sources(folder).next().is_some()) {
            let start = || AutoBuilder::start_building(folder, self.watcher.flush_handle());
            mods.builders.entry(folder.clone()).or_insert_with(start);
        }
        let (mut active, others): (Vec<Mod>, Vec<Mod>) = found.into_iter().partition(|it| folders.contains(&it.folder));
        active.sort_by_key(|it| folders.iter().position(|folder| *folder == it.folder));
        (mods.active, mods.skipped) = (active, skipped);
        mods.inactive = others.into_iter().filter(|it| !it.is_active).collect();
    }

    /// Loads the libraries of exactly these mods. An error has the folder of the first mod that is broken.
    fn validate_mods(&mut self, order: &[&Mod]) -> Result<(), (PathBuf, Diagnostic)> {
        let unvalidated: Vec<usize> = (0..order.len()).filter(|&index| !self.mods.is_validated(order[index])).collect();
        let blame = |index: usize| move |why| (order[index].folder.clone(), why);
        let mut reserved = BTreeMap::new();
        for &index in &unvalidated {
            self.reserve_plugin_names(order[index], order, &mut reserved).map_err(blame(index))?;
        }
        if self.watcher.set_extra_folders(order.iter().map(|it| it.plugins()).collect()) {
            self.rescan_watcher();
        }
        let sim = &self.simulation;
        unvalidated
            .iter()
            .try_for_each(|&index| validate_templates(&self.mods.game, &order[..=index], sim).map_err(blame(index)))
    }

    /// Fails if one of the mod's libraries does not load, or its plugin's name is already in use or `reserved`.
    fn reserve_plugin_names(
        &self,
        this_mod: &Mod,
        order: &[&Mod],
        reserved: &mut BTreeMap<String, PathBuf>,
    ) -> Result<()> {
        let stays = |it: &Mod| order.iter().any(|other| other.folder == it.folder);
        let is_being_removed =
            |file: &Path| self.mods.active.iter().any(|it| file.starts_with(&it.folder) && !stays(it));
        for (name, file) in validate_libraries(this_mod, &self.mods.validator, find_capability)? {
            let running = self.loader.slot(&name).map(|slot| &slot.path);
            let running = running.filter(|holder| !holder.starts_with(&this_mod.folder) && !is_being_removed(holder));
            if let Some(holder) = reserved.get(&name).or(running) {
                let (file, holder) = (file.display(), holder.display());
                return Err(diagnostic!("{file}: the plugin `{name}` comes from {holder} already")
                    .help("rename the mod's crate"));
            }
            reserved.insert(name, file);
        }
        Ok(())
    }
}
