//! What the window system has said: the state of the window, and the input not yet passed on.

use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::WindowId;

use super::input::translate;
use crate::frame::InputEvent;

#[derive(Default)]
pub(super) struct Events {
    pub input: Vec<InputEvent>,
    pub size: PhysicalSize<u32>,
    pub is_occluded: bool,
    pub is_closed: bool,
    pub may_have_changed_monitor: bool,
}

impl Events {
    pub fn note(&mut self, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_closed = true,
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::Resized(size) => self.resize(size),
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => self.may_have_changed_monitor = true,
            _ => self.input.extend(translate(&event)),
        }
    }

    pub fn resize(&mut self, size: PhysicalSize<u32>) {
        // The game is not told of an empty size, which it would only divide by.
        if size != self.size && size.width > 0 && size.height > 0 {
            self.input.push(InputEvent::Resize(Vec2::new(size.width as f32, size.height as f32)));
        }
        self.size = size;
        self.may_have_changed_monitor = true;
    }
}

impl ApplicationHandler for Events {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.note(event);
    }
}
