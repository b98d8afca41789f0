//! The main loop, with a window or without.

use std::path::Path;
use std::time::{Duration, Instant};

use kumiki_audio::OfflineMixer;
use kumiki_base::files::write_atomically;
use kumiki_base::{Context, Diagnostic, Result};
use kumiki_builtins::input::{Clipboard, Input, Rumble};
use kumiki_builtins::screen::Screen;
use kumiki_render::{RenderedFrame, Renderer};
use kumiki_sim::FixedTimestep;

use crate::audio::AudioOutput;
use crate::supervision::SupervisedGame;
use crate::window::{SystemClipboard, Window, WindowStatus};
use crate::{Game, MakeOverlay, Overlay, Redraw, interrupt};

/// A game with its window, audio output and editor.
pub(crate) struct App {
    pub game: Game,
    pub supervised: Option<SupervisedGame>,
    /// Created by a script's first `listen` command.
    pub offline_mixer: Option<OfflineMixer>,
    /// Dropped before its window.
    pub inspector: Option<Box<dyn Overlay>>,
    window: Option<Window>,
    /// Used only with a window.
    audio_output: AudioOutput,
    /// Created for the first screenshot without a window.
    offscreen: Option<Renderer>,
    last_frame: u64,
    is_closed: bool,
}

impl App {
    pub fn new(mut game: Game, window: Option<Window>, supervised: Option<SupervisedGame>, last_frame: u64) -> Self {
        if window.is_some() {
            game.simulation.split::<Clipboard>().0.0 = Box::new(SystemClipboard::default());
        }
        let (offline_mixer, audio_output) = (None, AudioOutput::default());
        let mut app = Self {
            game,
            supervised,
            offline_mixer,
            window,
            audio_output,
            offscreen: None,
            last_frame,
            inspector: None,
            is_closed: false,
        };
        app.checkpoint();
        app
    }

    /// From here on, F1 opens the editor, if there is a window.
    pub fn enable_inspector(&mut self, make: MakeOverlay) {
        self.inspector = self.window.as_ref().map(|window| make(window, &mut self.game));
    }

    /// Under `dev`, sends the supervisor a checkpoint to restart from after a crash.
    pub fn checkpoint(&mut self) {
        if let Some(supervised) = &mut self.supervised {
            supervised.begin_checkpoint(&mut self.game, self.last_frame);
            supervised.send_rest();
        }
    }

    /// Returns whether the recording is complete, the replay matched its recording, and a headless run had no errors.
    pub fn close(mut self) -> bool {
        self.supervised.iter().for_each(SupervisedGame::send_closing);
        if self.game.documents().unsaved().next().is_some() && self.game.workspace.has_journal() {
            tracing::info!("there are unsaved edits, which `kumiki edit` brings back");
        }
        self.audio_output.close(&mut self.game.simulation);
        let is_history_ok = self.game.close();
        let error = self.game.simulation.problems.unexpected_errors().next().filter(|_| self.window.is_none());
        if let Some(code) = error.map(|error| error.code.name()) {
            tracing::info!("the run fails because of its errors; a script can expect one with `problem {code}`");
        }
        is_history_ok && error.is_none()
    }

    /// Whether no further frame is to run.
    pub fn is_over(&self) -> bool {
        let simulation = &self.game.simulation;
        self.is_interrupted()
            || (simulation.wants_to_quit() && !simulation.is_editing())
            || simulation.frame() >= self.last_frame
            || self.game.has_replay_ended()
    }

    /// Whether the window was closed or an interrupt was raised.
    pub fn is_interrupted(&self) -> bool {
        self.is_closed || interrupt::is_raised()
    }

    /// Runs a frame of a script, after which the supervisor has any checkpoint that was due.
    pub fn step(&mut self) {
        self.run_frame();
        self.supervised.iter_mut().for_each(SupervisedGame::send_rest);
    }

    fn run_frame(&mut self) {
        self.game.step();
        if self.game.simulation.wants_to_quit() && self.game.workspace.is_playing() {
            // The errors of a scene that cannot be shown have been reported.
            _ = self.game.stop();
        }
        if self.window.is_some() {
            self.game.capture();
            self.audio_output.update(&mut self.game.simulation);
        }
        if let Some(supervised) = self.supervised.as_mut().filter(|supervised| supervised.is_due(&self.game)) {
            supervised.begin_checkpoint(&mut self.game, self.last_frame);
        }
    }

    /// Draws the window if there is one, and handles its events until the display is ready for the next rendered frame.
    pub fn show(&mut self, alpha: f32) -> Result<()> {
        let Some(window) = &mut self.window else { return Ok(()) };
        // Slightly less than a refresh, so that vsync sets the pace where it is available.
        let next = Instant::now() + window.refresh_interval().mul_f32(0.9);
        let input = self.game.simulation.input_state();
        let is_inspected = self.inspector.as_deref().is_some_and(Overlay::is_open);
        let is_fullscreen = input.is_fullscreen && self.game.workspace.opened().is_none();
        window.set_mode(input.is_cursor_grabbed && !is_inspected, is_fullscreen);
        let (simulation, screen) = (&self.game.simulation, Screen::of(&self.game.simulation));
        let rumble = simulation.subsystem::<Rumble>().strengths();
        window.set_rumble(if self.game.time_control.is_paused { Default::default() } else { rumble });
        let caret = simulation.subsystem::<Input>().caret.filter(|_| !is_inspected);
        window.set_caret(caret.map(|caret| screen.to_window(simulation, caret)));
        if window.is_ready_to_draw() {
            let game = &mut self.game;
            game.quality = window.quality(kumiki_builtins::quality::chosen(&game.simulation));
            match &mut self.inspector {
                Some(inspector) => match inspector.update(game, window, alpha) {
                    Redraw::Needed => window.draw(|renderer, target| inspector.draw(game, renderer, target))?,
                    Redraw::Idle => {}
                },
                None => window.draw(|renderer, target| renderer.draw(game.draw_list(alpha, None), target))?,
            }
        }
        loop {
            // A window that is hidden does not get ready, and the game runs on without it.
            let until = if window.is_ready_to_draw() { next } else { next + window.refresh_interval() / 2 };
            let wait = until.saturating_duration_since(Instant::now());
            let close = || {
                self.supervised.iter().for_each(SupervisedGame::send_closing);
                self.game.close();
            };
            let status = window.poll(wait, close);
            for event in window.events() {
                match &mut self.inspector {
                    Some(inspector) => inspector.handle_event(event, &mut self.game),
                    None => event.input.into_iter().for_each(|input| self.game.push_input(input)),
                }
            }
            self.is_closed |= match (status, &mut self.inspector) {
                (WindowStatus::Open, inspector) => inspector.as_deref().is_some_and(Overlay::wants_to_close),
                (WindowStatus::Closing, Some(inspector)) => inspector.allows_closing(&mut self.game),
                _ => true,
            };
            if self.is_closed || wait == Duration::ZERO {
                return Ok(());
            }
        }
    }

    pub fn has_window(&self) -> bool {
        self.window.is_some()
    }

    /// Writes the last frame as a PNG.
    pub fn screenshot(&mut self, file: &Path) -> Result<()> {
        write_atomically(file, &self.render()?.to_png()).context(format_args!("cannot write {}", file.display()))
    }

    /// Renders the last frame into memory.
    pub fn render(&mut self) -> Result<RenderedFrame> {
        let configured = self.game.simulation.subsystem::<Input>().window_pixels().into();
        let has_window = !self.inspector.as_deref().is_some_and(Overlay::is_open);
        let (width, height) =
            self.window.as_ref().filter(|it| it.is_visible() && has_window).map_or(configured, Window::size);
        let renderer = match (self.window.as_mut().and_then(Window::renderer), &mut self.offscreen) {
            (Some(renderer), _) | (None, Some(renderer)) => renderer,
            (None, none) => none.insert(Renderer::offscreen()?),
        };
        renderer.render(self.game.complete_draw_list(), width, height).map_err(|error| {
            // The next screenshot starts with a new device.
            self.offscreen = None;
            Diagnostic::from(error)
        })
    }

    /// Returns `None` if there is no window and no screenshot has been taken.
    pub fn renderer(&mut self) -> Option<&mut Renderer> {
        self.window.as_mut().and_then(Window::renderer).or(self.offscreen.as_mut())
    }

    pub fn run(&mut self) -> Result<()> {
        let mut timestep = FixedTimestep::new(self.game.simulation.settings().frame_rate);
        let mut last = Instant::now();
        while !self.is_over() {
            let mut due = 1;
            if self.has_window() {
                let began = Instant::now();
                self.show(timestep.alpha())?;
                let now = Instant::now();
                timestep.record_draw_time(now - began);
                due = timestep.frames_due(now - std::mem::replace(&mut last, now), &mut self.game.time_control);
            }
            if self.game.time_control.is_paused {
                self.game.poll_changes();
            }
            while due > 0 && !self.is_over() {
                // Without a window nobody sees a frame take longer, and a crash should always lose the same frames.
                if self.has_window() {
                    self.run_frame()
                } else {
                    self.step()
                }
                due -= 1;
            }
            self.supervised.iter_mut().for_each(SupervisedGame::send_part);
        }
        Ok(())
    }
}
