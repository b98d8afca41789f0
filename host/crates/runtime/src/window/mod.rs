//! The game's window. It has no loop of its own: the caller polls it and draws into it.

mod error;
mod events;
mod input;
mod mode;
mod pads;
mod screen;
mod startup;
mod typing;

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec2;
use kumiki::Quality;
use kumiki_assets::settings::WindowSettings;
use kumiki_base::Result;
use kumiki_builtins::input::InputEvent;
use kumiki_native::platform;
use kumiki_render::{AutoQuality, DrawList, RenderError, Renderer};
use winit::dpi::{LogicalPosition, LogicalSize};
use winit::event_loop::EventLoop;
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};

pub use self::error::WindowError;
pub use self::events::Event;
use self::events::{Events, Handler};
use self::mode::Mode;
use self::pads::Pads;
use self::screen::Screen;
pub use self::typing::SystemClipboard;

/// Assumed for a display that does not report its refresh rate.
const DEFAULT_MILLIHERTZ: u32 = 60_000;
/// How often to look for what no event announces: a move to another display, or a debugger.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// How long a new window may take to appear on a display.
const APPEAR_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum WindowStatus {
    Open,
    /// The user has asked to close it.
    Closing,
    Closed,
}

pub struct Window {
    // Dropped in this order: the surface before its window, and the window before its connection.
    screen: Screen,
    native: Arc<winit::window::Window>,
    events: Events,
    event_loop: EventLoop<()>,
    refresh_interval: Duration,
    is_debugged: bool,
    last_check: Option<Instant>,
    mode: Mode,
    /// `None` while the quality is fixed, as it is on a GPU.
    auto_quality: Option<AutoQuality>,
    caret: Option<Vec2>,
    pads: Option<Pads>,
    pad_input: Vec<InputEvent>,
}

impl Window {
    /// Opens a resizable window. A process can do this once, on its main thread.
    pub fn open(title: &str, settings: WindowSettings) -> Result<Self, WindowError> {
        let mut event_loop = startup::connect()?;
        let mut events = Events::default();
        let native = Arc::new(startup::create_window(&mut event_loop, &mut events, title, settings)?);
        events.rescale(native.scale_factor());
        events.resize(native.inner_size());
        let screen = Screen::new(Arc::clone(&native))?;
        let refresh_interval = refresh_interval_of(&native);
        let mode = Mode::new(settings.fullscreen);
        Ok(Self {
            screen,
            native,
            events,
            event_loop,
            refresh_interval,
            is_debugged: false,
            last_check: None,
            mode,
            auto_quality: None,
            caret: None,
            pads: None,
            pad_input: Vec::new(),
        })
    }

    /// Waits for the window's true size and scale. Wayland tells them only once the window has shown something.
    pub fn settle(&mut self) -> Result<(), WindowError> {
        let started = Instant::now();
        while self.native.current_monitor().is_none() && started.elapsed() < APPEAR_TIMEOUT {
            self.draw(|renderer, target| renderer.draw(&DrawList::default(), target))?;
            _ = self
                .event_loop
                .pump_app_events(Some(CHECK_INTERVAL / 25), &mut Handler { events: &mut self.events, on_exit: || {} });
        }
        self.events.is_closing = self.poll(Duration::ZERO, || {}) == WindowStatus::Closing;
        Ok(())
    }

    /// From here on, [`Self::poll`] collects the input of gamepads too.
    pub fn open_pads(&mut self) -> Result<()> {
        self.pads = Some(Pads::open(&mut self.pad_input)?);
        Ok(())
    }

    /// Pads shake only while the window has the focus.
    pub fn set_rumble(&mut self, strengths: [[f32; 2]; kumiki::abi::controls::PAD_LIMIT]) {
        let strengths = if self.events.is_focused { strengths } else { Default::default() };
        self.pads.iter_mut().for_each(|pads| pads.set_rumble(strengths));
    }

    /// Call this for every rendered frame, because the cursor is grabbed only while the window has the focus.
    pub fn set_mode(&mut self, grabs_cursor: bool, is_fullscreen: bool) {
        // A process that stops at a breakpoint could not let go of the cursor.
        self.mode.set_grab(&self.native, grabs_cursor && self.events.is_focused && !self.is_debugged);
        self.events.duplicates_motion = self.mode.duplicates_motion();
        self.mode.set_fullscreen(&self.native, is_fullscreen);
    }

    /// Enables input methods while there is a caret, which is in logical pixels.
    pub fn set_caret(&mut self, caret: Option<Vec2>) {
        let before = std::mem::replace(&mut self.caret, caret);
        if before.is_some() != caret.is_some() {
            self.native.set_ime_allowed(caret.is_some());
        }
        if let Some(Vec2 { x, y }) = caret.filter(|_| caret != before) {
            self.native.set_ime_cursor_area(LogicalPosition::new(x, y), LogicalSize::new(1, 1));
        }
    }

    /// Collects [`Self::events`]. If nothing has happened, waits for up to `wait`; any event of the window system ends
    /// the wait. `on_exit` runs if the system ends the process from within this call, as macOS does at Cmd+Q.
    pub fn poll(&mut self, wait: Duration, on_exit: impl FnMut()) -> WindowStatus {
        if !self.events.is_closed {
            let wait = if self.events.queue.is_empty() && self.pad_input.is_empty() { wait } else { Duration::ZERO };
            let status =
                self.event_loop.pump_app_events(Some(wait), &mut Handler { events: &mut self.events, on_exit });
            self.events.is_closed |= matches!(status, PumpStatus::Exit(_));
        }
        if !std::mem::replace(&mut self.events.knows_layout, true) {
            self.events.queue.extend(typing::layout(&self.native).into_iter().map(Event::from));
        }
        if let Some(pads) = &mut self.pads {
            pads.poll(self.events.is_focused, &mut self.pad_input);
        }
        if self.events.is_closed {
            return WindowStatus::Closed;
        }
        if self.last_check.is_none_or(|last| last.elapsed() >= CHECK_INTERVAL) {
            (self.refresh_interval, self.is_debugged) =
                (refresh_interval_of(&self.native), platform::is_being_debugged());
            self.last_check = Some(Instant::now());
        }
        if std::mem::take(&mut self.events.is_closing) { WindowStatus::Closing } else { WindowStatus::Open }
    }

    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        self.events.queue.drain(..).chain(self.pad_input.drain(..).map(Event::from))
    }

    /// The quality to draw the next picture at, when the player or the game has `chosen` this one.
    pub fn quality(&mut self, chosen: Quality) -> Quality {
        let adapts = chosen == Quality::Auto && self.screen.renderer.as_ref().is_some_and(|it| it.gpu().is_software);
        self.auto_quality = adapts.then(|| self.auto_quality.take().unwrap_or_default());
        self.auto_quality.as_ref().map_or(chosen, AutoQuality::quality)
    }

    /// Shows what `paint` draws at the display's next refresh, if the window is ready.
    pub fn draw(
        &mut self,
        paint: impl FnOnce(&mut Renderer, &wgpu::Texture) -> Result<(), RenderError>,
    ) -> Result<(), WindowError> {
        if self.is_ready_to_draw() {
            // A software renderer blocks until it has drawn.
            let began = Instant::now();
            self.screen.draw(self.size(), paint)?;
            self.auto_quality.iter_mut().for_each(|auto| auto.record(began.elapsed()));
            self.events.awaits_redraw = true;
            self.native.request_redraw();
        }
        Ok(())
    }

    /// Wayland does not say that a window is hidden. It stops asking for frames, and presenting one would then block.
    pub fn is_ready_to_draw(&self) -> bool {
        self.is_visible() && !self.events.awaits_redraw
    }

    /// False while the window is closed, minimized, wholly covered or without area.
    pub fn is_visible(&self) -> bool {
        let (width, height) = self.size();
        let is_hidden = self.events.is_closed || self.events.is_occluded || width == 0 || height == 0;
        !is_hidden && self.native.is_minimized() != Some(true)
    }

    /// The size in physical pixels, as of the last poll. Some systems make it zero for a minimized window.
    pub fn size(&self) -> (u32, u32) {
        self.events.size.into()
    }

    /// The time between two refreshes of the display that the window is on.
    pub fn refresh_interval(&self) -> Duration {
        self.refresh_interval
    }

    pub fn native(&self) -> &Arc<winit::window::Window> {
        &self.native
    }

    /// Changes when the graphics device is lost. Drop all that was created on it before the next draw.
    pub fn device_generation(&self) -> u32 {
        self.screen.device_generation
    }

    /// `None` while the graphics device is lost.
    pub fn renderer(&mut self) -> Option<&mut Renderer> {
        self.screen.renderer.as_mut()
    }
}

fn refresh_interval_of(window: &winit::window::Window) -> Duration {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    // Virtual displays report rates such as zero.
    Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= 10_000).unwrap_or(DEFAULT_MILLIHERTZ)
}
