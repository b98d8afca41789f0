//! The simulation: one fixed step after another, with no window, GPU or library file in sight.

mod access_error;
mod animation;
mod asset_use;
mod backoff;
mod behaviors;
mod boundary;
mod call;
mod commit;
mod data_files;
mod debug_lines;
mod digest;
mod edit;
pub mod input;
mod instances;
mod lifecycle;
mod linking;
mod loans;
mod marks;
mod messages;
pub mod meter;
mod order;
mod patches;
mod profile;
mod query;
mod queue;
mod registry;
mod replay_event;
mod revival;
mod routines;
mod save_files;
mod saves;
mod scenes;
pub mod screen;
mod services;
mod snapshot;
pub mod sounds;
mod standing;
mod stepping;
mod switch;
mod switch_report;
mod viewing;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

pub use boundary::find_capability;
pub use digest::Digest;
pub use edit::Edit;
use glam::UVec2;
pub use input::InputEvent;
pub use instances::WriteTarget;
use kumiki::abi::RawContext;
use kumiki::abi::routines::TICKS_PER_SECOND;
use kumiki::value::Value;
use kumiki::{Draw, Layer, Object};
use kumiki_base::activity::ThisThread;
use kumiki_base::{Problems, mark_engine_thread};
use kumiki_world::{TableId, TypeKey, Viewport, World, new_context};
pub use registry::Plugin;
use registry::PluginId;
pub use replay_event::{Answer, Build, Moment, ReplayEvent};
pub use revival::{Remains, repoint};
pub use routines::{CoroutineReport, CoroutineState, WaitReport};
use semver::Version;
pub use standing::Standing;
pub use switch_report::Reload;

use crate::assets::{AssetFolders, Library, Settings};

pub struct SimulationOptions {
    pub folders: AssetFolders,
    pub settings: Settings,
    /// Where the player's settings and saves are kept.
    pub profile: PathBuf,
    pub seed: u64,
    /// Whether parallel loops use the thread pool.
    pub parallel: bool,
}

pub struct Simulation {
    // Tasks come first, so that they are dropped while the routines still keep their code in memory.
    coroutines: routines::Coroutines,
    effects: routines::Effects,
    routines: routines::Routines,
    world: World,
    context: Rc<RawContext>,
    thread: ThisThread,
    options: SimulationOptions,
    ticks_per_frame: u64,
    frames_per_second: u64,
    /// The seconds in one frame, as plugins get them.
    unscaled_delta: f32,
    registry: registry::Registry,
    services: services::Services,
    marks: marks::Marks,
    backoff: backoff::Backoff,
    queue: queue::Queue,
    loans: loans::Loans,
    input: input::Input,
    assets: Library,
    instances: instances::Instances,
    data_files: data_files::DataFiles,
    animations: animation::Animations,
    debug_lines: debug_lines::DebugLines,
    screen: screen::Screen,
    sounds: sounds::Sounds,
    meter: meter::Meter,
    pub problems: Problems,
    /// Lists and memory that were needed before, kept so that a steady frame allocates nothing.
    runners: Vec<behaviors::Runner>,
    dispatch_cache: messages::DispatchCache,
    receivers: Vec<Object>,
    matches: Vec<TableId>,
    view_memory: bumpalo::Bump,
    /// The callback that is running, or that ran last.
    running: call::Running,
    /// Why the last request of the running callback was refused.
    access_error: access_error::AccessError,
    access_error_message: String,
    frame: u64,
    scene: String,
    next_scene: Option<Box<str>>,
    save_requests: Vec<saves::SaveRequest>,
    save_files: save_files::SaveFiles,
    profile: profile::Profile,
    outside: replay_event::Outside,
    /// How often the world has been replaced by a snapshot.
    loads: u64,
    wants_to_quit: bool,
    /// Nothing starts any more, because nothing would stop it.
    is_closing: bool,
}

impl Simulation {
    pub fn new(options: SimulationOptions) -> Self {
        mark_engine_thread();
        let context = new_context();
        let mut simulation = Self {
            coroutines: routines::Coroutines::default(),
            effects: routines::Effects::default(),
            routines: routines::Routines::default(),
            ticks_per_frame: (TICKS_PER_SECOND as f64 / options.settings.frame_rate).round() as u64,
            frames_per_second: options.settings.frame_rate.ceil() as u64,
            unscaled_delta: options.settings.frame_rate.recip() as f32,
            thread: ThisThread::get(),
            world: World::new(Rc::clone(&context)),
            context,
            registry: registry::Registry::default(),
            services: services::Services::default(),
            marks: marks::Marks::default(),
            backoff: backoff::Backoff::default(),
            queue: queue::Queue::default(),
            loans: loans::Loans::default(),
            input: input::Input::new(&options.settings),
            assets: Library::new(options.folders.clone()),
            instances: instances::Instances::default(),
            data_files: data_files::DataFiles::default(),
            animations: animation::Animations::default(),
            debug_lines: debug_lines::DebugLines::default(),
            screen: screen::Screen::default(),
            sounds: sounds::Sounds::new(&options.settings),
            meter: meter::Meter::default(),
            problems: Problems::default(),
            runners: Vec::new(),
            dispatch_cache: messages::DispatchCache::default(),
            receivers: Vec::new(),
            matches: Vec::new(),
            view_memory: bumpalo::Bump::new(),
            running: call::Running::coroutine(PluginId::ENGINE),
            access_error: access_error::AccessError::DeadLayer,
            access_error_message: String::new(),
            frame: 0,
            scene: String::new(),
            next_scene: None,
            save_requests: Vec::new(),
            save_files: save_files::SaveFiles::new(&options),
            profile: profile::Profile::default(),
            outside: replay_event::Outside::default(),
            loads: 0,
            wants_to_quit: false,
            is_closing: false,
            options,
        };
        simulation.read_profile();
        simulation
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn assets(&self) -> &Library {
        &self.assets
    }

    pub fn settings(&self) -> &Settings {
        &self.options.settings
    }

    /// The virtual resolution, if the game has one.
    pub fn resolution(&self) -> Option<UVec2> {
        self.settings().window.resolution
    }

    /// The part of the window that shows the game.
    pub fn viewport(&self) -> Viewport {
        Viewport::within(self.input.window_size(), self.resolution())
    }

    #[cfg(test)]
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// How many frames have run.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Rounded up.
    pub fn frames_per_second(&self) -> u64 {
        self.frames_per_second
    }

    /// Changes whenever a load replaces the world.
    pub fn loads(&self) -> u64 {
        self.loads
    }

    pub fn scene(&self) -> &str {
        &self.scene
    }

    pub fn wants_to_quit(&self) -> bool {
        self.wants_to_quit
    }

    /// Every plugin that has been loaded, also those that are gone again.
    pub fn plugins(&self) -> &[Plugin] {
        self.registry.real_plugins()
    }

    /// The plugins that are running.
    pub fn plugin_versions(&self) -> BTreeMap<String, Version> {
        self.registry.modules().into_iter().map(|(name, module)| (name, module.version.clone())).collect()
    }

    /// The doc comment of a plugin's type.
    pub fn type_doc(&self, name: &str) -> &str {
        let mut types = self.plugins().iter().flat_map(|plugin| &plugin.module).flat_map(|module| module.owned());
        types.find(|(info, _)| info.name == name).map_or("", |(info, _)| &info.doc)
    }

    pub fn coroutine_count(&self) -> usize {
        self.coroutines.count()
    }

    pub fn effect_count(&self) -> usize {
        self.effects.count()
    }

    /// What the effects of a layer drew in its last frame, in the order they were started.
    pub fn effect_draws(&self, layer: Layer) -> impl Iterator<Item = &[Draw]> {
        self.effects.draws(layer)
    }

    pub fn set_parallel(&mut self, parallel: bool) {
        self.options.parallel = parallel;
    }

    pub fn default_value(&mut self, ty: TypeKey) -> Value {
        self.world.default_value(ty)
    }

    /// Ends the game: every started behavior stops.
    pub fn close(&mut self) {
        self.settle_assets();
        self.is_closing = true;
        self.clear_layers(|_| true);
        self.commit();
        self.write_profile();
        self.problems.log_totals();
    }
}
