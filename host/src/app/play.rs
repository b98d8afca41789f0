//! `run` and `dev`: the main loop, with a window or without.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::pace::Pace;
use super::script::Script;
use super::{Game, GameOptions};
use crate::files::write_atomically;
use crate::render::Renderer;
use crate::window::{Flow, Window};

#[derive(clap::Args, Clone, Debug)]
pub struct PlayOptions {
    /// The game folder
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// Start with this scene instead of the one in kumiki.toml
    #[arg(long, value_name = "NAME")]
    pub scene: Option<String>,
    /// The seed of the random numbers [default: 0 when headless, otherwise a new one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many threads do parallel work [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroU16>,
    /// Open no window, and run frames as fast as they go
    #[arg(long)]
    pub headless: bool,
    /// End after this many frames
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Drive the game by the lines of a file, or with - of standard input
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
}

/// Set by Ctrl-C, so that the game can end in order.
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// A game, and the means to show it.
pub(super) struct Player {
    pub game: Game,
    window: Option<Window>,
    /// Made when a picture is first asked for without a window.
    offscreen: Option<Renderer>,
    last_frame: u64,
    is_closed: bool,
}

/// Plays a game to its end, and says whether every line of its script succeeded.
pub fn play(options: &PlayOptions, builds: bool) -> Result<bool, String> {
    let script = options.script.as_deref().map(Script::open).transpose()?;
    let game = open_game(options, builds)?;
    let size = game.settings.window;
    let window = (!options.headless).then(|| Window::open(&game.settings.name, size.width, size.height));
    let window = window.transpose().map_err(|error| error.to_string())?;
    let last_frame = options.frames.unwrap_or(u64::MAX);
    let mut player = Player { game, window, offscreen: None, last_frame, is_closed: false };
    let scene = options.scene.clone().unwrap_or_else(|| player.game.settings.scene.clone());
    player.game.simulation.change_scene(&scene).map_err(|_| format!("the first scene, `{scene}`, cannot be loaded"))?;
    // A second Ctrl-C does not wait for a plugin that never returns.
    _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
    let played = match script {
        Some(script) => script.run(&mut player),
        None => player.run_freely().map(|()| true),
    };
    let pictured = options.screenshot.as_deref().map_or(Ok(()), |file| player.screenshot(file));
    player.game.simulation.close();
    pictured.and(played)
}

fn open_game(options: &PlayOptions, builds: bool) -> Result<Game, String> {
    let threads = options.threads.map_or(0, |threads| threads.get().into());
    // The pool is global because its threads must never end. This thread is one of them, so it works while it waits.
    (rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global())
        .map_err(|error| format!("cannot start the threads: {error}; ask for fewer with --threads"))?;
    Game::open(GameOptions {
        dir: options.dir.clone(),
        seed: options.seed.unwrap_or_else(|| if options.headless { 0 } else { RandomState::new().hash_one(()) }),
        parallel: rayon::current_num_threads() > 1,
        builds,
        vetter: crate::platform::own_executable()
            .map_err(|error| format!("cannot find the engine's own executable: {error}"))?,
    })
}

impl Player {
    /// Whether no further frame is to run.
    pub fn is_over(&self) -> bool {
        let simulation = &self.game.simulation;
        self.is_cut_short() || simulation.wants_to_quit() || simulation.frame() >= self.last_frame
    }

    /// Whether the person at the machine has had enough.
    pub fn is_cut_short(&self) -> bool {
        self.is_closed || INTERRUPTED.load(Ordering::Relaxed)
    }

    pub fn step(&mut self) {
        self.game.step();
        match self.window {
            Some(_) => self.game.capture(),
            None => self.game.simulation.clear_cuts(),
        }
    }

    /// Draws the window if there is one, and takes its events until the display is ready for another picture.
    pub fn show(&mut self, amount: f32) -> Result<(), String> {
        let Some(window) = &mut self.window else { return Ok(()) };
        // Slightly less than a refresh, so that a swap that waits for the display sets the pace where there is one.
        let next = Instant::now() + window.refresh_interval().mul_f32(0.9);
        if window.is_visible() {
            window.draw(self.game.draw_list(amount)).map_err(|error| error.to_string())?;
        }
        loop {
            let wait = next.saturating_duration_since(Instant::now());
            self.is_closed |= matches!(window.poll(wait, |event| self.game.simulation.push_input(event)), Flow::Closed);
            if self.is_closed || wait == Duration::ZERO {
                return Ok(());
            }
        }
    }

    pub fn has_window(&self) -> bool {
        self.window.is_some()
    }

    /// Writes the last frame as a PNG.
    pub fn screenshot(&mut self, file: &Path) -> Result<(), String> {
        let configured = (self.game.settings.window.width, self.game.settings.window.height);
        let (renderer, (width, height)) = match (&mut self.window, &mut self.offscreen) {
            (Some(window), _) => {
                let size = if window.is_visible() { window.size() } else { configured };
                (window.renderer(), size)
            }
            (None, Some(renderer)) => (renderer, configured),
            (None, none) => (none.insert(Renderer::offscreen().map_err(|error| error.to_string())?), configured),
        };
        let picture = renderer.picture(self.game.draw_list(1.0), width, height).map_err(|error| {
            // The next picture starts with a new device.
            self.offscreen = None;
            error.to_string()
        })?;
        write_atomically(file, &picture.to_png()).map_err(|error| format!("cannot write {}: {error}", file.display()))
    }

    /// How many draw calls the last picture took.
    pub fn draw_calls(&mut self) -> u32 {
        self.window
            .as_mut()
            .map(Window::renderer)
            .or(self.offscreen.as_mut())
            .map_or(0, |renderer| renderer.draw_calls())
    }

    fn run_freely(&mut self) -> Result<(), String> {
        let mut pace = Pace::new(self.game.settings.frame_rate);
        let mut last = Instant::now();
        while !self.is_over() {
            let mut due = 1;
            if self.has_window() {
                self.show(pace.amount())?;
                let now = Instant::now();
                due = pace.frames_due(now - std::mem::replace(&mut last, now));
            }
            while due > 0 && !self.is_over() {
                self.step();
                due -= 1;
            }
        }
        Ok(())
    }
}
