//! Turns events, whenever they come, into what each frame sees.

mod event;

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use glam::Vec2;
use kumiki::abi::frame::{Buttons, InputState};

pub use event::InputEvent;

use super::Simulation;
use crate::assets::Settings;

pub enum WindowCommand {}

impl Simulation {
    pub(super) fn apply_window(&mut self, command: WindowCommand) {
        match command {}
    }

    /// The next frame sees the event.
    pub fn push_input(&mut self, event: InputEvent) {
        self.input.push(event);
    }

    /// The buttons that are down once the waiting events have been seen.
    pub fn held_buttons(&self) -> Buttons {
        self.input.held_in_the_end()
    }

    /// Holds buttons down without a press being seen.
    pub fn hold_buttons(&mut self, buttons: Buttons) {
        self.input.hold(buttons);
    }
}

/// What a frame's input asks of a menu, whether by keyboard or by gamepad.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MenuInput {
    /// One step of the focus: each part is −1, 0 or 1, and Y is up.
    pub step: glam::IVec2,
    pub confirms: bool,
}

#[derive(Default)]
pub struct Input {
    state: InputState,
    /// What plugins read, apart from the simulation so that they can hold on to it across calls.
    published: Rc<Cell<InputState>>,
    waiting: VecDeque<InputEvent>,
    has_cursor: bool,
}

impl Input {
    pub fn new(_settings: &Settings) -> Self {
        Self::default()
    }

    pub fn window_size(&self) -> Vec2 {
        self.state.window_size.into()
    }

    pub fn state(&self) -> &InputState {
        &self.state
    }

    pub fn menu(&self) -> MenuInput {
        use kumiki::Key;
        let pressed = |key: Key| self.state.pressed.contains(kumiki::InputButton::from(key).code());
        let axis = |negative: Key, positive: Key| i32::from(pressed(positive)) - i32::from(pressed(negative));
        let step = glam::IVec2::new(axis(Key::Left, Key::Right), axis(Key::Down, Key::Up));
        MenuInput { step, confirms: pressed(Key::Enter) || pressed(Key::Space) }
    }

    pub fn push(&mut self, event: InputEvent) {
        match event {
            // Callbacks before the first frame need the size too.
            InputEvent::Resize(size) => self.state.window_size = size.into(),
            event => self.waiting.push_back(event),
        }
        self.published.set(self.state);
    }

    pub fn held_in_the_end(&self) -> Buttons {
        let mut ahead = Self { state: self.state, waiting: self.waiting.clone(), ..Self::default() };
        while !ahead.waiting.is_empty() {
            ahead.begin_frame();
        }
        ahead.state.held
    }

    pub fn hold(&mut self, buttons: Buttons) {
        self.state.held = buttons;
    }

    pub fn published(&self) -> *const InputState {
        self.published.as_ptr()
    }

    /// Takes the waiting events up to one that would repeat a press or a release within the frame.
    pub fn begin_frame(&mut self) {
        let InputState { held, cursor, window_size, .. } = self.state;
        self.state = InputState { held, cursor, window_size, ..InputState::default() };
        while self.waiting.front().copied().is_some_and(|event| self.take(event)) {
            self.waiting.pop_front();
        }
        self.published.set(self.state);
    }

    fn take(&mut self, event: InputEvent) -> bool {
        let state = &mut self.state;
        match event {
            InputEvent::Press(button) => return self.switch(button.code(), true),
            InputEvent::Release(button) => return self.switch(button.code(), false),
            InputEvent::FocusLost => return (0..size_of::<Buttons>() as u16 * 8).all(|code| self.switch(code, false)),
            InputEvent::CursorAt(at) => {
                let from = if std::mem::replace(&mut self.has_cursor, true) { state.cursor.into() } else { at };
                state.cursor_motion = (Vec2::from(state.cursor_motion) + at - from).into();
                state.cursor = at.into();
            }
            InputEvent::Scroll(lines) => state.scroll = (Vec2::from(state.scroll) + lines).into(),
            InputEvent::Resize(_) => {}
        }
        true
    }

    fn switch(&mut self, code: u16, down: bool) -> bool {
        let InputState { held, pressed, released, .. } = &mut self.state;
        let edges = if down { pressed } else { released };
        if held.contains(code) == down {
            return true;
        }
        if edges.contains(code) {
            return false;
        }
        edges.set(code, true);
        held.set(code, down);
        true
    }
}

#[cfg(test)]
mod tests {
    use kumiki::{InputButton, Key, MouseButton};

    use super::*;

    #[test]
    fn losing_focus_releases_everything_held() {
        let buttons: [InputButton; 2] = [Key::W.into(), MouseButton::Left.into()];
        let mut input = Input::default();
        buttons.into_iter().for_each(|button| input.push(InputEvent::Press(button)));
        input.begin_frame();
        assert!(buttons.iter().all(|button| input.state.held.contains(button.code())));
        let held = input.state.held;

        input.push(InputEvent::FocusLost);
        input.begin_frame();
        assert_eq!((input.state.held, input.state.released), (Buttons::default(), held));
    }

    #[test]
    fn the_first_sight_of_the_cursor_is_no_motion() {
        let mut input = Input::default();
        [(100.0, 50.0), (103.0, 46.0)].into_iter().for_each(|at| input.push(InputEvent::CursorAt(at.into())));
        input.begin_frame();
        assert_eq!((input.state.cursor, input.state.cursor_motion), ([103.0, 46.0], [3.0, -4.0]));
    }
}
