//! The simulation: a fixed-timestep loop with no window, GPU, file watcher or library file.
//!
//! [`Simulation::step`] runs a frame, and [`Simulation::reload`] loads and reloads plugins. Everything that is not
//! needed to run plugins is a [`Subsystem`].

mod borrows;
mod boundary;
mod commands;
pub mod inspect;
mod persistence;
mod plugins;
mod routines;
mod schedule;
mod subsystem;

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

pub use boundary::access_error::AccessError;
pub use boundary::{attempt, contain, enter};
pub use commands::command::Command;
pub use commands::edit::Edit;
pub use commands::restore::{ObjectSnapshot, remap_handles};
use kumiki::abi::RawContext;
use kumiki::abi::frame::InputState;
use kumiki::{Draw, Layer};
use kumiki_assets::{AssetCache, AssetFolders, Settings};
use kumiki_base::activity::ThisThread;
use kumiki_base::{Problems, mark_engine_thread};
use kumiki_world::{TableId, World, new_context};
pub use persistence::digest::{Digest, DigestFields, SCENE_DIGEST};
pub use persistence::external::ExternalRead;
pub use persistence::snapshot::Snapshot;
pub use plugins::crashes::CrashRecord;
pub use plugins::extension::Extension;
pub use plugins::manifest::OBJECT_KEYS;
pub use plugins::module::Module;
pub use plugins::needs::Need;
pub use plugins::registry::{Build, Plugin, PluginId};
pub use plugins::reload::ReloadPlan;
pub use plugins::reload_report::Reload;
pub use plugins::services::EditorService;
pub use routines::{CoroutineReport, CoroutineState, WaitReport};
pub use schedule::clock::Clock;
pub use schedule::profiler;
pub use schedule::timestep::{FixedTimestep, TimeControl};
pub use subsystem::{Core, SnapshotKind, Subsystem, SubsystemCommand, SubsystemRegistry};

pub struct SimulationOptions {
    pub subsystems: &'static SubsystemRegistry,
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

    // The state of the game.
    world: World,
    clock: Clock,
    scene: schedule::scenes::SceneState,
    marks: commands::marks::Lifecycles,
    removed: commands::removed::RemovedObjects,
    subsystems: subsystem::Subsystems,

    // The plugins, and the call into one that is in progress.
    registry: plugins::registry::Registry,
    code_revision: persistence::snapshot::CodeRevision,
    services: plugins::services::Services,
    backoff: schedule::backoff::Backoff,
    context: Rc<RawContext>,
    input: Rc<Cell<InputState>>,
    thread: ThisThread,
    running: schedule::call::Running,
    borrows: borrows::tracking::Borrows,
    last_error: boundary::access_error::LastError,
    queue: commands::queue::Queue,
    command_queues: subsystem::CommandQueues,
    scratch: Scratch,

    // Files and reports.
    options: SimulationOptions,
    assets: AssetCache,
    save_files: persistence::save_files::SaveFiles,
    profile: persistence::profile::Profile,
    external: persistence::external::ExternalReads,
    profiler: profiler::Profiler,
    pub problems: Problems,
}

/// Lists and memory that are reused, so that a steady frame allocates nothing.
#[derive(Default)]
struct Scratch {
    runners: Vec<schedule::behaviors::Runner>,
    dispatch_cache: commands::messages::DispatchCache,
    receivers: Vec<kumiki::Object>,
    matches: Vec<TableId>,
    view_memory: bumpalo::Bump,
}

impl Simulation {
    pub fn new(options: SimulationOptions) -> Self {
        mark_engine_thread();
        let (context, registered) = (new_context(), options.subsystems);
        let mut simulation = Self {
            coroutines: Default::default(),
            effects: Default::default(),
            routines: Default::default(),
            world: World::new(Rc::clone(&context)),
            clock: Clock::new(options.settings.frame_rate),
            scene: Default::default(),
            marks: Default::default(),
            removed: Default::default(),
            subsystems: Vec::new(),
            registry: Default::default(),
            code_revision: Default::default(),
            services: Default::default(),
            backoff: Default::default(),
            context,
            input: Default::default(),
            thread: ThisThread::get(),
            running: schedule::call::Running::coroutine(PluginId::ENGINE),
            borrows: Default::default(),
            last_error: Default::default(),
            queue: Default::default(),
            command_queues: Vec::new(),
            scratch: Scratch::default(),
            assets: AssetCache::new(options.folders.clone(), Default::default()),
            save_files: persistence::save_files::SaveFiles::new(&options),
            profile: Default::default(),
            external: Default::default(),
            profiler: Default::default(),
            problems: Problems::default(),
            options,
        };
        let (subsystems, mut core) = simulation.split_all();
        registered.types.iter().for_each(|add| _ = add(&mut core.world.types));
        subsystems.extend(registered.subsystems.iter().map(|&(id, create)| (id, create(&mut core))));
        simulation.link_assets();
        simulation.read_profile();
        simulation
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// Changes made through this bypass hooks, behaviors and recordings. Use [`Self::apply_edit`] in a running game.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    pub fn assets(&self) -> &AssetCache {
        &self.assets
    }

    pub fn settings(&self) -> &Settings {
        &self.options.settings
    }

    pub fn input_state(&self) -> InputState {
        self.input.get()
    }

    /// How many frames have run.
    pub fn frame(&self) -> u64 {
        self.clock.frame
    }

    /// Rounded up.
    pub fn frames_per_second(&self) -> u64 {
        self.clock.frames_per_second
    }

    /// What the layer's effects drew in its last frame, in the order they were started.
    pub fn effect_draws(&self, layer: Layer) -> impl Iterator<Item = &[Draw]> {
        self.effects.draws(layer)
    }

    pub fn coroutine_count(&self) -> usize {
        self.coroutines.count()
    }

    pub fn effect_count(&self) -> usize {
        self.effects.count()
    }

    pub fn set_parallel(&mut self, parallel: bool) {
        self.options.parallel = parallel;
    }
}
