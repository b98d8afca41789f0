//! The game's window. It has no loop of its own: the caller polls it and draws into it.

mod error;
mod events;
mod input;
mod mode;
mod pads;
mod screen;
mod startup;

use std::sync::Arc;
use std::time::Duration;

use kumiki_assets::settings::WindowSettings;
use kumiki_base::Result;
use kumiki_builtins::input::InputEvent;
use kumiki_render::{DrawList, Gpu, Renderer};
use winit::event_loop::EventLoop;
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};

pub use self::error::WindowError;
pub use self::events::Event;
use self::events::Events;
use self::mode::Mode;
use self::pads::Pads;
use self::screen::Screen;

/// Assumed for a display that does not report its refresh rate.
const DEFAULT_MILLIHERTZ: u32 = 60_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum WindowStatus {
    Open,
    Closed,
}

pub struct Window {
    // Dropped in this order: the surface before its window, and the window before its connection.
    screen: Screen,
    native: Arc<winit::window::Window>,
    events: Events,
    event_loop: EventLoop<()>,
    refresh_interval: Duration,
    mode: Mode,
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
        Ok(Self { screen, native, events, event_loop, refresh_interval, mode, pads: None, pad_input: Vec::new() })
    }

    /// From here on, [`Self::poll`] passes on the input of gamepads too.
    pub fn open_pads(&mut self) -> Result<()> {
        self.pads = Some(Pads::open(&mut self.pad_input)?);
        Ok(())
    }

    /// Call this for every rendered frame, because the cursor is grabbed only while the window has the focus.
    pub fn set_mode(&mut self, grabs_cursor: bool, is_fullscreen: bool) {
        self.mode.set_grab(&self.native, grabs_cursor && self.events.is_focused);
        self.events.duplicates_motion = self.mode.duplicates_motion();
        self.mode.set_fullscreen(&self.native, is_fullscreen);
    }

    /// Passes on the events since the last call. If nothing has happened, waits for up to `wait`; any event of the
    /// window system ends the wait.
    pub fn poll(&mut self, wait: Duration, on_event: impl FnMut(Event)) -> WindowStatus {
        if !self.events.is_closed {
            let wait = if self.events.queue.is_empty() && self.pad_input.is_empty() { wait } else { Duration::ZERO };
            let status = self.event_loop.pump_app_events(Some(wait), &mut self.events);
            self.events.is_closed |= matches!(status, PumpStatus::Exit(_));
        }
        if let Some(pads) = &mut self.pads {
            pads.poll(self.events.is_focused, &mut self.pad_input);
        }
        self.events.queue.drain(..).chain(self.pad_input.drain(..).map(Event::from)).for_each(on_event);
        if self.events.is_closed {
            return WindowStatus::Closed;
        }
        if std::mem::take(&mut self.events.may_have_changed_monitor) {
            self.refresh_interval = refresh_interval_of(&self.native);
        }
        WindowStatus::Open
    }

    /// Shows `list` at the display's next refresh, if the window is visible. `overlay` may draw over it first.
    pub fn draw(&mut self, list: &DrawList, overlay: impl FnOnce(&Gpu, &wgpu::Texture)) -> Result<(), WindowError> {
        if self.is_visible() { self.screen.draw(list, self.size(), overlay) } else { Ok(()) }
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

    /// Changes when the graphics device is replaced, which invalidates all resources created on it.
    pub fn device_generation(&self) -> u32 {
        self.screen.device_generation
    }

    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.screen.renderer
    }
}

fn refresh_interval_of(window: &winit::window::Window) -> Duration {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    // Virtual displays report rates such as zero.
    Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= 10_000).unwrap_or(DEFAULT_MILLIHERTZ)
}
