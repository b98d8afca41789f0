//! `Game`: a simulation that the page loads, steps and reloads.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use kumiki_assets::{AssetFolders, FileVersion, Settings, Source};
use kumiki_audio::Mixer;
use kumiki_audio::backend::SampleSource;
use kumiki_base::{Code, Diagnostic, Instant, Result};
use kumiki_builtins::input::{Clipboard, Fingers, Input};
use kumiki_builtins::jobs::Jobs;
use kumiki_builtins::{SUBSYSTEMS, find_capability, quality};
use kumiki_render::RenderError;
use kumiki_render::extract::Extractor;
use kumiki_scene::Defaults;
use kumiki_sim::{FixedTimestep, ReloadPlan, Simulation, SimulationOptions, TimeControl};
use wasm_bindgen::prelude::*;

use crate::files::PROFILE;
use crate::input::PageClipboard;
use crate::linking::{self, Linked};
use crate::screen::Screen;

/// The game's files are named from here.
const HERE: &str = "";

pub fn to_js(error: Diagnostic) -> JsError {
    JsError::new(&error.to_string())
}

#[wasm_bindgen]
pub struct Game {
    pub(crate) simulation: Simulation,
    pub(crate) fingers: Fingers,
    pub(crate) mixer: Mixer,
    /// `None` until the browser allows sound.
    pub(crate) samples: Option<SampleSource>,
    timestep: FixedTimestep,
    extractor: Extractor,
    /// The simulation's load count when the extractor was made.
    extracted_loads: u64,
    defaults: Defaults,
    /// Counts every frame that has run. The game's own count goes back when a save is loaded.
    frames: u64,
}

#[wasm_bindgen]
impl Game {
    /// Reads the settings and the profile. There are no plugins and no scene yet.
    #[wasm_bindgen(constructor)]
    pub fn new(seed: u64) -> Result<Self, JsError> {
        let settings = Settings::read(Path::new(HERE)).map_err(Diagnostic::join).map_err(to_js)?;
        let (subsystems, folders, profile) = (&*SUBSYSTEMS, AssetFolders::new(Path::new(HERE)), PROFILE.into());
        let timestep = FixedTimestep::new(settings.frame_rate);
        let mut simulation =
            Simulation::new(SimulationOptions { subsystems, folders, settings, profile, seed, parallel: false });
        simulation.split::<Clipboard>().0.0 = Box::new(PageClipboard);
        let (fingers, mixer, samples, extractor, extracted_loads, defaults, frames) = Default::default();
        Ok(Self { simulation, fingers, mixer, samples, timestep, extractor, extracted_loads, defaults, frames })
    }

    /// Loads, reloads and unloads plugins together. Returns the files of those that are refused.
    #[wasm_bindgen(js_name = reloadPlugins)]
    pub fn reload_plugins(&mut self, added: Vec<Linked>, removed: Vec<String>) -> Vec<String> {
        let (mut plan, mut refused) = (ReloadPlan { removed, ..ReloadPlan::default() }, Vec::new());
        for Linked { path, find, hash } in added {
            match linking::connect(find, find_capability, hash) {
                Ok(module) => _ = plan.added.insert(module.name().to_owned(), (Rc::new(module), path.into())),
                Err(cause) => {
                    self.simulation.problems.report(Code::LibraryRejected, cause.in_file(&path));
                    refused.push(path);
                }
            }
        }
        let names = self.simulation.reload(&plan, Instant::now());
        refused.extend(names.iter().filter_map(|name| Some(plan.added.get(name)?.1.display().to_string())));
        self.defaults.apply_changes(&mut self.simulation);
        refused
    }

    /// `manifests` are the `mod.toml` files, in load order.
    #[wasm_bindgen(js_name = setMods)]
    pub fn set_mods(&mut self, manifests: Vec<String>) -> Result<(), JsError> {
        let overlays = manifests.iter().map(|file| Path::new(file).with_file_name("assets"));
        let folders = AssetFolders::new(Path::new(HERE)).with_overlays(overlays);
        let sources: Result<_> = manifests.iter().map(|file| Source::read(Path::new(file)).map(Arc::new)).collect();
        kumiki_scene::apply_mods(&mut self.simulation, folders, sources.map_err(to_js)?);
        Ok(())
    }

    /// Reloads what has been read from these files. Of the settings, only the bindings can change.
    #[wasm_bindgen(js_name = reloadFiles)]
    pub fn reload_files(&mut self, paths: Vec<String>) {
        let versions = paths.iter().map(|path| (PathBuf::from(path), FileVersion::now(Path::new(path))));
        self.simulation.assets().reload_changed(&versions.collect());
        let simulation = &mut self.simulation;
        match Settings::read(Path::new(HERE)) {
            Ok(settings) if settings.bindings == *simulation.subsystem::<Input>().bindings() => {}
            Ok(settings) => simulation.split::<Input>().0.rebind(settings.bindings),
            Err(errors) => errors.into_iter().for_each(|error| simulation.problems.report(Code::BadSetting, error)),
        }
    }

    /// Loads this scene, or the first one of the settings. Returns whether it could, and logs why not.
    pub fn start(&mut self, scene: Option<String>) -> bool {
        let scene = scene.unwrap_or_else(|| self.simulation.settings().scene.clone());
        self.simulation.change_scene(&scene).is_ok()
    }

    /// Runs the frames that are due now that this much more time has passed. Returns false once the game has quit.
    pub fn advance(&mut self, seconds: f64) -> bool {
        let elapsed = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        self.timestep.record_draw_time(elapsed);
        for _ in 0..self.timestep.frames_due(elapsed, &mut TimeControl::default()) {
            self.step();
            if self.simulation.wants_to_quit() {
                return false;
            }
        }
        true
    }

    /// Draws, unless the GPU is still busy. Returns false if the device is lost.
    pub fn draw(&mut self, screen: &mut Screen) -> bool {
        let outcome = if screen.is_ready() {
            self.extractor.quality = screen.quality(quality::chosen(&self.simulation));
            let list = self.extractor.extract(&self.simulation, self.simulation.frame(), self.timestep.alpha(), None);
            screen.draw(list, self.simulation.subsystem::<Input>().window_pixels())
        } else {
            screen.check()
        };
        match outcome {
            Err(RenderError::DeviceLost(_)) => return false,
            Err(error) => self.simulation.problems.report_distinct(Code::AssetError, &error.into()),
            Ok(()) => {}
        }
        true
    }

    /// For a page that is hidden, and may never be shown again.
    #[wasm_bindgen(js_name = writeProfile)]
    pub fn write_profile(&mut self) {
        self.simulation.write_profile();
    }

    /// Stops every behavior and writes the profile.
    pub fn close(&mut self) {
        self.simulation.close();
    }
}

impl Game {
    fn step(&mut self) {
        self.simulation.problems.collect_logged_errors();
        self.simulation.update_assets();
        self.synchronize_jobs();
        for event in self.simulation.split::<Jobs>().0.take_events(self.frames) {
            event.apply(&mut self.simulation);
        }
        self.simulation.step();
        self.frames += 1;
        self.synchronize_jobs();
        if std::mem::replace(&mut self.extracted_loads, self.simulation.loads()) != self.extracted_loads {
            self.extractor = Extractor::default();
        }
        self.extractor.capture(self.simulation.world(), self.simulation.frame());
        self.mixer.update(&self.simulation);
    }

    fn synchronize_jobs(&mut self) {
        let (jobs, core) = self.simulation.split::<Jobs>();
        jobs.synchronize(&core, self.frames, self.frames);
    }
}
