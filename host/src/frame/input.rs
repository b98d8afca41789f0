//! Turns events, whenever they come, into what each frame sees.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use glam::Vec2;
use kumiki::abi::frame::{Buttons, InputState};

use super::InputEvent;

#[derive(Default)]
pub struct Input {
    state: InputState,
    /// What plugins read, apart from the simulation so that they can hold on to it across calls.
    published: Rc<Cell<InputState>>,
    waiting: VecDeque<InputEvent>,
    has_cursor: bool,
}

impl Input {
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
    use kumiki::{Button, Key, MouseButton};

    use super::*;

    #[test]
    fn losing_focus_releases_everything_held() {
        let buttons: [Button; 2] = [Key::W.into(), MouseButton::Left.into()];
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
