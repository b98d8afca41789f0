//! `Game`: a simulation that watches its game folder and hot reloads what changes.

pub(crate) mod history;
mod jobs;
pub(crate) mod mods;
pub(crate) mod plugins;
pub(crate) mod rewind;

use std::collections::BTreeMap;
use std::path::PathBuf;

use kumiki::{Layer, Object, Quality};
use kumiki_assets::{AssetFolders, FileVersion, Settings, join_path};
use kumiki_base::{Code, Diagnostic, Result, diagnostic};
use kumiki_builtins::{SUBSYSTEMS, find_capability};
use kumiki_native::plugins::Loader;
use kumiki_native::plugins::folder::{Changes, PluginWatcher};
use kumiki_native::watch::{FolderWatch, watch_assets, watch_settings};
use kumiki_project::{AutoBuilder, BuildFailure, BuildReport, ProjectError};
use kumiki_render::DrawList;
use kumiki_render::extract::Extractor;
use kumiki_replay::recording::Playback;
use kumiki_sim::{Simulation, SimulationOptions};
use kumiki_world::{Pose, View};

use crate::TimeControl;
use crate::editing::Workspace;
use crate::game::history::History;
use crate::game::mods::Mods;

pub struct GameOptions {
    pub dir: PathBuf,
    /// Where the player's settings and saves are kept. The folder is created on the first write.
    pub profile: PathBuf,
    pub seed: u64,
    /// Whether parallel loops use rayon's global thread pool.
    pub parallel: bool,
    /// Whether to build the plugin crates when their source changes.
    pub builds: bool,
    /// An executable that validates libraries: `kumiki`, or any program that calls `kumiki_host::main`.
    pub validator: PathBuf,
}

/// Never let a thread that has run a game exit: a plugin may have left code that runs at thread exit.
pub struct Game {
    pub simulation: Simulation,
    pub time_control: TimeControl,
    pub workspace: Workspace,
    pub(crate) history: History,
    pub(crate) loader: Loader,
    pub(crate) watcher: PluginWatcher,
    asset_watch: FolderWatch<BTreeMap<PathBuf, FileVersion>>,
    settings_watch: FolderWatch<Result<Settings, Vec<Diagnostic>>>,
    pub(crate) mods: Mods,
    pub(crate) builder: Option<AutoBuilder>,
    extractor: Extractor,
    /// That of [`Self::draw_list`].
    pub quality: Quality,
    /// The simulation's load count when the extractor was last used.
    extracted_loads: u64,
}

impl Game {
    /// Reads the settings and loads the plugins. There is no scene until [`Simulation::change_scene`].
    pub fn open(options: GameOptions) -> Result<Self> {
        let mut game = Self::without_plugins(options, None)?;
        game.rescan();
        Ok(game)
    }

    pub(crate) fn without_plugins(options: GameOptions, playback: Option<Playback>) -> Result<Self> {
        let GameOptions { dir, profile, seed, parallel, builds, validator } = options;
        let cannot_watch = |error| diagnostic!("cannot watch the game's files: {error}");
        let settings_watch = watch_settings(&dir).map_err(cannot_watch)?;
        let settings = Settings::read(&dir).map_err(Diagnostic::join)?;
        let (settings, seed) =
            playback.as_ref().map_or((settings.clone(), seed), |it| (it.settings(settings), it.seed()));
        let (subsystems, folders) = (&*SUBSYSTEMS, AssetFolders::new(&dir));
        let mut simulation =
            Simulation::new(SimulationOptions { subsystems, folders, settings, profile, seed, parallel });
        if playback.is_some() {
            simulation.make_profile_read_only();
        }
        let mods = Mods::new(&dir, validator.clone());
        let watcher = PluginWatcher::start(join_path(&dir, "plugins"), validator).map_err(cannot_watch)?;
        let asset_watch = watch_assets(simulation.assets()).map_err(cannot_watch)?;
        let builder = builds.then(|| AutoBuilder::start(&dir, watcher.flush_handle()));
        let (loader, extractor) = (Loader::new(find_capability), Extractor::default());
        Ok(Self {
            simulation,
            time_control: TimeControl::default(),
            workspace: Workspace::default(),
            history: History { playback, ..History::default() },
            loader,
            watcher,
            asset_watch,
            settings_watch,
            mods,
            builder,
            extractor,
            quality: Quality::High,
            extracted_loads: 0,
        })
    }

    /// Applies pending file changes and build results, and runs one frame.
    pub fn step(&mut self) {
        self.poll_changes();
        if self.simulation.is_editing() { self.step_in_editor(self.workspace.is_animated) } else { self.advance() }
    }

    /// Stops every behavior and writes the profile. Returns whether the recording is complete, and the replay matched.
    pub(crate) fn close(&mut self) -> bool {
        let is_history_ok = self.close_history();
        self.simulation.close();
        self.simulation.problems.collect_logged_errors();
        is_history_ok
    }

    /// Applies pending file changes and build results.
    pub(crate) fn poll_changes(&mut self) {
        self.simulation.problems.collect_logged_errors();
        while let Some(settings) = self.settings_watch.poll() {
            self.apply_settings(settings);
        }
        while let Some(report) = self.asset_watch.poll() {
            self.simulation.assets().reload_changed(&report);
        }
        while let Some(outcome) = self.poll_builders() {
            self.report_build(outcome);
        }
        let mut needs_mod_sync = self.mods.watch.poll();
        while let Some(changes) = self.watcher.poll() {
            self.apply(changes);
            // A newly loaded plugin may be what a skipped mod needs.
            needs_mod_sync |= !self.mods.skipped.is_empty();
        }
        if needs_mod_sync {
            self.sync_mods();
        }
        // An edited scene or prefab must be applied at the loop's start, or the next iteration would undo it.
        if self.history.looping.is_some() && self.simulation.has_changed_assets() {
            self.restart_loop();
        }
        self.simulation.update_assets();
        self.update_workspace();
        self.track_reloads();
    }

    /// Scans the folders now, and returns when every resulting build, load and reload has finished, and so
    /// has every job that ends by itself.
    pub fn rescan(&mut self) {
        self.settings_watch.scan_now().into_iter().for_each(|settings| self.apply_settings(settings));
        for outcome in self.builder.as_mut().map(AutoBuilder::build_now).unwrap_or_default() {
            self.report_build(outcome);
        }
        self.rescan_libraries();
        if !self.mods.builders.is_empty() {
            let outcomes: Vec<_> = self.mods.builders.values_mut().flat_map(AutoBuilder::build_now).collect();
            outcomes.into_iter().for_each(|outcome| self.report_build(outcome));
            self.rescan_watcher();
        }
        self.restart_loop();
        self.rescan_assets();
        self.update_workspace();
        self.track_reloads();
        self.settle_jobs();
    }

    fn rescan_assets(&mut self) {
        let simulation = &mut self.simulation;
        simulation.settle_assets();
        self.asset_watch.scan_now().iter().for_each(|report| simulation.assets().reload_changed(report));
        // Twice, because a scene or prefab that has changed may name new files.
        for _ in 0..2 {
            if simulation.assets().is_busy() || simulation.assets().has_changed() {
                simulation.settle_assets();
            }
        }
    }

    /// Only the bindings can change while the game runs. The watchdog reads `hang_seconds` by itself.
    fn apply_settings(&mut self, settings: Result<Settings, Vec<Diagnostic>>) {
        match settings {
            Ok(settings) => self.rebind(settings.bindings),
            Err(errors) => {
                errors.iter().for_each(|error| self.simulation.problems.report_distinct(Code::BadSetting, error))
            }
        }
    }

    /// Loads the game's own libraries first, because mods may depend on them.
    pub(crate) fn rescan_libraries(&mut self) {
        self.rescan_watcher();
        self.sync_mods();
    }

    pub(crate) fn rescan_watcher(&mut self) {
        for changes in self.watcher.rescan() {
            self.apply(changes);
        }
    }

    /// Captures the world for drawing. Two consecutive frames can be interpolated if both were captured.
    pub(crate) fn capture(&mut self) {
        self.reset_extractor_after_load();
        self.extractor.capture(self.simulation.world(), self.simulation.frame());
    }

    /// Builds the draw list, interpolated by `alpha` between the last two frames. `camera_override` replaces the camera
    /// of one layer.
    pub fn draw_list(&mut self, alpha: f32, camera_override: Option<(Layer, View)>) -> &DrawList {
        self.draw_list_at(self.quality, alpha, camera_override)
    }

    fn draw_list_at(&mut self, quality: Quality, alpha: f32, camera_override: Option<(Layer, View)>) -> &DrawList {
        self.reset_extractor_after_load();
        self.extractor.quality = quality;
        self.extractor.extract(&self.simulation, self.simulation.frame(), alpha, camera_override)
    }

    fn reset_extractor_after_load(&mut self) {
        if std::mem::replace(&mut self.extracted_loads, self.simulation.loads()) != self.extracted_loads {
            self.extractor = Extractor::default();
        }
    }

    /// The last [`Self::draw_list`].
    pub fn last_draw_list(&self) -> &DrawList {
        self.extractor.draw_list()
    }

    pub fn drawn_pose(&self, object: Object) -> Pose {
        self.extractor.drawn_pose(self.simulation.world(), object)
    }

    /// The draw list of the last frame at the best quality, after waiting for all its assets to load.
    pub(crate) fn complete_draw_list(&mut self) -> &DrawList {
        // This first pass requests the assets that only effects refer to.
        self.draw_list_at(Quality::High, 1.0, None);
        self.simulation.settle_assets();
        self.draw_list_at(Quality::High, 1.0, None)
    }

    /// The unresolved build errors of the game's crates and of its active mods' crates.
    pub fn build_errors(&self) -> impl Iterator<Item = &BuildFailure> {
        self.builder.iter().chain(self.mods.builders.values()).flat_map(AutoBuilder::errors)
    }

    fn poll_builders(&mut self) -> Option<Result<BuildReport, ProjectError>> {
        self.builder.iter_mut().chain(self.mods.builders.values_mut()).find_map(AutoBuilder::poll)
    }

    fn apply(&mut self, changes: Changes) {
        let noticed = changes.noticed;
        let reload = self.loader.plan(changes, &mut self.simulation.problems);
        let refused = self.simulation.reload(&reload, noticed);
        self.loader.commit(reload, &refused);
    }

    fn report_build(&mut self, outcome: Result<BuildReport, ProjectError>) {
        let problems = &mut self.simulation.problems;
        match outcome {
            // The builder has shown the compiler's errors already.
            Ok(report) => report.failures.into_iter().for_each(|failure| {
                let (code, plugin) = (Code::BuildFailed.name(), &failure.plugin);
                tracing::error!("error[{code}]: plugin `{plugin}` does not compile; the game continues unchanged");
                problems.keep(
                    Code::BuildFailed,
                    diagnostic!("plugin `{}` does not compile:\n{}", failure.plugin, failure.message),
                    1,
                );
            }),
            Err(error) => problems.report(Code::BuildFailed, error.into()),
        }
    }
}
