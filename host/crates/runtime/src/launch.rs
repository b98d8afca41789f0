//! `run`, `dev` and `edit`: sets up a game from the command-line options and plays it.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use kumiki_assets::settings::WindowSettings;
use kumiki_base::{Code, Context, Result, activity, diagnostic};
use kumiki_builtins::input::Input;
use kumiki_native::platform;
use kumiki_replay::RollbackCheck;
use kumiki_replay::recording::{Playback, Recorder};
use kumiki_sim::Simulation;

use crate::PlayOptions;
use crate::play::App;
use crate::profile::ProfileFolder;
use crate::script::Script;
use crate::supervision::{self, SupervisedGame, Watchdog};
use crate::window::Window;
use crate::{Game, GameOptions, interrupt};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Run,
    Dev,
    Edit,
}

/// Plays a game to its end, and returns whether it succeeded.
pub fn launch(options: &PlayOptions, mode: Mode, inspector: crate::MakeOverlay) -> Result<bool> {
    let is_dev = mode != Mode::Run;
    let profile = ProfileFolder::choose(options)?;
    if is_dev && options.supervised.is_none() {
        return supervision::supervise(options, profile.path());
    }
    let supervised = is_dev.then(SupervisedGame::connect).transpose();
    let mut supervised = supervised.context("cannot reach the supervising process")?;
    let script = Script::open(options.script.as_deref(), supervised.is_some())?;
    let seed = options.seed.unwrap_or_else(|| if options.headless { 0 } else { RandomState::new().hash_one(()) });
    let mut game = open_game(options, seed, profile.path(), supervised.as_mut())?;
    let window = (!options.headless).then(|| open_window(&mut game.simulation, mode)).transpose()?;
    let last_frame = match &mut supervised {
        Some(supervised) if mode == Mode::Edit => begin_editing(&mut game, supervised.opened(), options)?,
        Some(supervised) => begin_supervised(&mut game, supervised, options, seed)?,
        None => begin(&mut game, options, seed)?,
    };
    if !is_dev && options.inspector {
        game.enable_journal(false);
    }
    game.history.rollback = options.rollback.then(|| RollbackCheck::new(&game.simulation));
    game.replay(false);
    interrupt::listen();
    let mut app = App::new(game, window, supervised, last_frame);
    if is_dev || options.inspector {
        app.enable_inspector(inspector);
    }
    let played = match script {
        Some(script) => script.run(&mut app),
        // A run with `--frames` is a test, so it fails if some code did not compile and was therefore not run.
        None => app.run().map(|()| options.frames.is_none() || app.game.build_errors().next().is_none()),
    };
    let captured = options.screenshot.as_deref().map_or(Ok(()), |file| app.screenshot(file));
    let has_closed_well = app.close();
    Ok(captured.and(played)? && has_closed_well)
}

fn open_game(
    options: &PlayOptions,
    seed: u64,
    profile: &Path,
    supervised: Option<&mut SupervisedGame>,
) -> Result<Game> {
    let threads = options.threads.map_or(0, |threads| threads.get().into());
    // The pool is global because its threads must never exit. This thread joins it, so it works while it waits.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(|_| activity::register_thread());
    (pool.use_current_thread().build_global())
        .map_err(|error| diagnostic!("cannot start the threads: {error}").help("ask for fewer with --threads"))?;
    activity::register_thread();
    let playback = options.replay.as_deref().map(Playback::open).transpose()?;
    let game_options = GameOptions {
        dir: options.dir.clone(),
        profile: profile.to_owned(),
        seed,
        parallel: rayon::current_num_threads() > 1,
        builds: supervised.is_some(),
        validator: platform::own_executable().context("cannot find the engine's own executable")?,
    };
    let mut game = Game::without_plugins(game_options, playback)?;
    let crash_output =
        supervised.as_deref().map(SupervisedGame::crash_output).transpose().context("cannot watch for crashes")?;
    supervision::install_crash_handler(crash_output)?;
    Watchdog::start(&options.dir, game.simulation.settings().hang_seconds, options.headless, supervised.is_some())?;
    match supervised.filter(|supervised| supervised.is_restart()) {
        // The libraries were just built, and running cargo would only delay the restart.
        Some(supervised) => {
            supervised.restore_crash_state(&mut game.simulation);
            game.rescan_libraries();
        }
        None => game.rescan(),
    }
    Ok(game)
}

fn open_window(simulation: &mut Simulation, mode: Mode) -> Result<Window> {
    let settings = simulation.settings();
    // A small game still needs room for the editor's panels.
    let roomy = WindowSettings {
        width: settings.window.width.max(1280),
        height: settings.window.height.max(800),
        fullscreen: false,
        ..settings.window
    };
    let mut window = Window::open(&settings.name, if mode == Mode::Edit { roomy } else { settings.window })?;
    if let Err(cause) = window.open_pads() {
        let message = diagnostic!("gamepads cannot be used ({cause})").help("the keyboard and the mouse still work");
        simulation.problems.report(Code::NoDevice, message);
    }
    // The first scene starts with the window's true size and scale.
    window.settle()?;
    window.events().filter_map(|event| event.input).for_each(|input| simulation.split::<Input>().0.push(input));
    Ok(window)
}

/// In a window, a scene with errors is shown once they are fixed.
fn begin_editing(game: &mut Game, reopened: Option<String>, options: &PlayOptions) -> Result<u64> {
    let may_be_broken = reopened.is_some() || !options.headless;
    let scene = reopened.or(options.scene.clone()).unwrap_or_else(|| game.simulation.settings().scene.clone());
    if game.start_editing(&scene).is_err() && !may_be_broken {
        return Err(diagnostic!("the scene `{scene}` cannot be loaded"));
    }
    game.enable_journal(true);
    Ok(u64::MAX)
}

fn begin_supervised(game: &mut Game, supervised: &mut SupervisedGame, options: &PlayOptions, seed: u64) -> Result<u64> {
    game.enable_journal(supervised.is_restart());
    let resumed = supervised.resume(&mut game.simulation, options.script.is_some())?;
    let last_frame = resumed.map_or_else(|| begin(game, options, seed), Ok)?;
    if let Some(file) = options.record.as_ref().filter(|_| resumed.is_some()) {
        game.history.recorder = Some(Recorder::resume(file, &mut game.simulation));
    }
    game.enable_timeline();
    Ok(last_frame)
}

/// Loads the recording, the save or the first scene, and returns the frame to end at.
fn begin(game: &mut Game, options: &PlayOptions, seed: u64) -> Result<u64> {
    let scene = options.scene.clone().unwrap_or_else(|| game.simulation.settings().scene.clone());
    match (&mut game.history.playback, &options.load) {
        (Some(playback), _) => playback.begin(&mut game.simulation)?,
        (None, Some(file)) => game.simulation.load(file).map_err(|_| diagnostic!("the save cannot be loaded"))?,
        (None, None) => game
            .simulation
            .change_scene(&scene)
            .map_err(|_| diagnostic!("the first scene, `{scene}`, cannot be loaded"))?,
    }
    game.track_reloads();
    let scene = options.load.is_none().then_some(scene);
    let start = |file: &Path| Recorder::start(file, &mut game.simulation, seed, scene);
    game.history.recorder = options.record.as_deref().map(start).transpose()?;
    Ok(game.simulation.frame().saturating_add(options.frames.unwrap_or(u64::MAX)))
}
