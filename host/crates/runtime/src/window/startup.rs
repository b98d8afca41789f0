//! Connects to the display and creates the native window.

use std::time::{Duration, Instant};

use kumiki_assets::settings::WindowSettings;
use kumiki_base::catch_silently;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::error::{EventLoopError, OsError};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::window::{Fullscreen, Window, WindowAttributes, WindowId};

use super::WindowError;
use super::events::Events;

const CREATE_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn connect() -> Result<EventLoop<()>, WindowError> {
    // winit panics when it cannot load xkbcommon.
    let outcome = catch_silently(EventLoop::new);
    let (reason, otherwise): (String, fn(String) -> WindowError) = match outcome {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        Ok(Err(EventLoopError::Os(error))) => (reason_of(&error), WindowError::NoDisplay),
        Ok(Err(error)) => (error.to_string(), WindowError::Refused),
        Err(payload) => {
            let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
            (text.unwrap_or("winit panicked").to_owned(), WindowError::Refused)
        }
    };
    let lacks_library = ["library", "libraries", "xkbnotfound"].iter().any(|word| reason.to_lowercase().contains(word));
    let reason = reason.trim_end_matches('.').to_owned();
    Err(if lacks_library { WindowError::MissingLibrary(reason) } else { otherwise(reason) })
}

/// Events that arrive meanwhile go to `events`.
pub(super) fn create_window(
    event_loop: &mut EventLoop<()>,
    events: &mut Events,
    title: &str,
    WindowSettings { width, height, fullscreen, .. }: WindowSettings,
) -> Result<Window, WindowError> {
    let attributes = Window::default_attributes()
        // winit panics on a NUL in the title.
        .with_title(title.replace('\0', ""))
        .with_fullscreen(fullscreen.then_some(Fullscreen::Borderless(None)))
        .with_inner_size(LogicalSize::new(width, height));
    let mut opener = Opener { attributes: Some(attributes), outcome: None, events };
    let started = Instant::now();
    while started.elapsed() < CREATE_TIMEOUT {
        event_loop.pump_app_events(Some(Duration::from_millis(5)), &mut opener);
        if let Some(outcome) = opener.outcome {
            return outcome.map_err(|error| WindowError::Refused(reason_of(&error)));
        }
    }
    Err(WindowError::Refused("the window system does not answer".to_owned()))
}

/// Strips the location in winit's source that such an error begins with.
fn reason_of(error: &OsError) -> String {
    let text = error.to_string();
    text.split_once(": ").map_or(text.as_str(), |(_, reason)| reason).to_owned()
}

/// Some systems allow a window to be created only from inside the event loop.
struct Opener<'a> {
    attributes: Option<WindowAttributes>,
    outcome: Option<Result<Window, OsError>>,
    events: &'a mut Events,
}

impl ApplicationHandler for Opener<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(attributes) = self.attributes.take() {
            self.outcome = Some(event_loop.create_window(attributes));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.events.handle_event(event);
    }
}
