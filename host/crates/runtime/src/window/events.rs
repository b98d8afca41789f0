//! Collects winit's events into the window's state and a queue of pending input.

use glam::Vec2;
use kumiki_builtins::input::{Fingers, InputEvent};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{DeviceEvent, DeviceId, TouchPhase, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{ModifiersState, PhysicalKey};
use winit::window::WindowId;

use super::input::translate;
use super::typing;

/// An event as engine input and as a winit event. Either is `None` if the event has no such form.
pub struct Event {
    pub input: Option<InputEvent>,
    pub native: Option<WindowEvent>,
}

impl From<InputEvent> for Event {
    fn from(input: InputEvent) -> Self {
        Self { input: Some(input), native: None }
    }
}

#[derive(Default)]
pub(super) struct Events {
    pub queue: Vec<Event>,
    pub size: PhysicalSize<u32>,
    /// `None` until the window exists.
    scale_factor: Option<f64>,
    pub is_focused: bool,
    pub duplicates_motion: bool,
    /// The last raw motion, until its duplicate has arrived.
    expected_duplicate: Option<Vec2>,
    pub is_occluded: bool,
    pub is_closing: bool,
    pub is_closed: bool,
    /// A frame has been presented, and the window system has not asked for the next.
    pub awaits_redraw: bool,
    /// The keys that were held when the focus arrived, such as the Tab of Alt+Tab. They count from their next press.
    stale_keys: Vec<PhysicalKey>,
    modifiers: ModifiersState,
    fingers: Fingers,
    /// The player may have changed the keyboard's layout while another window had the focus.
    pub knows_layout: bool,
}

impl Events {
    pub fn handle_event(&mut self, event: WindowEvent) {
        if let WindowEvent::Focused(is_focused) = event {
            self.is_focused = is_focused;
            self.knows_layout &= !is_focused;
        }
        let mut input = translate(&event, self.scale_factor.unwrap_or(1.0));
        let mut text = typing::translate(&event, self.modifiers);
        if let WindowEvent::KeyboardInput { event: key, is_synthetic, .. } = &event {
            if !key.state.is_pressed() {
                self.stale_keys.retain(|&stale| stale != key.physical_key);
            } else if *is_synthetic || self.stale_keys.contains(&key.physical_key) {
                // winit invents a press for such a key, and does not mark the first of its repeats as one.
                self.stale_keys.extend(is_synthetic.then_some(key.physical_key));
                (input, text) = Default::default();
            }
        }
        match event {
            WindowEvent::CloseRequested => self.is_closing = true,
            WindowEvent::Destroyed => self.is_closed = true,
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::Resized(size) => self.resize(size),
            WindowEvent::ScaleFactorChanged { scale_factor, .. } => self.rescale(scale_factor),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Touch(touch) => {
                let at = touch.location.to_logical::<f32>(self.scale_factor.unwrap_or(1.0));
                let is_down = matches!(touch.phase, TouchPhase::Started | TouchPhase::Moved);
                input = self.fingers.event(touch.id, is_down.then_some(Vec2::new(at.x, at.y)));
            }
            WindowEvent::Focused(false) => self.stale_keys.clear(),
            // One that was not asked for means that the window has been uncovered.
            WindowEvent::RedrawRequested if std::mem::take(&mut self.awaits_redraw) => return,
            _ => {}
        }
        self.queue.push(Event { input, native: Some(event) });
        self.queue.extend(text.into_iter().map(Event::from));
    }

    pub fn resize(&mut self, size: PhysicalSize<u32>) {
        self.size = size;
        // An empty size is not passed to the game, which might divide by it.
        if size.width > 0 && size.height > 0 {
            let size = size.to_logical::<f32>(self.scale_factor.unwrap_or(1.0));
            self.queue.push(InputEvent::Resize(Vec2::new(size.width, size.height)).into());
        }
    }

    pub fn rescale(&mut self, scale_factor: f64) {
        self.scale_factor = Some(scale_factor);
        self.queue.push(InputEvent::Scale(scale_factor as f32).into());
        self.resize(self.size);
    }
}

pub(super) struct Handler<'a, F> {
    pub events: &'a mut Events,
    pub on_exit: F,
}

impl<F: FnMut()> ApplicationHandler for Handler<'_, F> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn exiting(&mut self, _: &ActiveEventLoop) {
        (self.on_exit)();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.events.handle_event(event);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        let events = &mut *self.events;
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && events.is_focused
        {
            let motion = Vec2::new(x as f32, y as f32);
            if events.expected_duplicate.take() != Some(motion) {
                events.expected_duplicate = events.duplicates_motion.then_some(motion);
                events.queue.push(InputEvent::MouseMotion(motion).into());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn touches_get_finger_numbers_and_logical_pixels() {
        let mut events = Events { scale_factor: Some(2.0), ..Events::default() };
        for (id, phase) in [(41, TouchPhase::Started), (42, TouchPhase::Started), (41, TouchPhase::Cancelled)] {
            let (device_id, location) = (DeviceId::dummy(), (20.0, 60.0).into());
            events.handle_event(WindowEvent::Touch(winit::event::Touch {
                device_id,
                phase,
                location,
                force: None,
                id,
            }));
        }
        let (input, at): (Vec<_>, _) =
            (events.queue.iter().filter_map(|it| it.input).collect(), Some(Vec2::new(10.0, 30.0)));
        assert_eq!(input, [InputEvent::Touch(0, at), InputEvent::Touch(1, at), InputEvent::Touch(0, None)]);
    }
}
