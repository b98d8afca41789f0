//! The state of the input devices, accumulated from events.

use glam::Vec2;
use kumiki::abi::controls::{PAD_LIMIT, Source};
use kumiki::abi::frame::Buttons;
use kumiki::{Field, InputButton, MouseButton, PadButton};
use kumiki_assets::settings::{AXIS_LIMIT, Stick};

use super::InputEvent;
use super::touch::FINGERS;

/// A trigger or stick is pressed at this value and released below the next, so that jitter counts as one press.
const PRESS_THRESHOLD: f32 = 0.5;
const RELEASE_THRESHOLD: f32 = 0.4;

const PAD_BUTTONS: usize = PadButton::ALL.len();

#[derive(Clone, Copy, Debug, Field)]
pub struct Devices {
    pub(super) keys: Buttons,
    pub(super) pads: [Pad; PAD_LIMIT],
    /// The actions and axes that a script drives by name.
    pub(super) actions: Buttons,
    pub(super) axes: [Vec2; AXIS_LIMIT],
    pub(super) cursor: Option<Vec2>,
    pub(super) touches: [Option<Vec2>; FINGERS],
    pub(super) window_size: Vec2,
    pub(super) scale_factor: f32,
    pub(super) is_focused: bool,
}

impl Default for Devices {
    fn default() -> Self {
        Self {
            keys: Buttons::default(),
            pads: Default::default(),
            actions: Buttons::default(),
            axes: Default::default(),
            cursor: None,
            touches: Default::default(),
            window_size: Vec2::ONE,
            scale_factor: 1.0,
            is_focused: true,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Field)]
pub(super) struct Pad {
    pub is_plugged: bool,
    pub held: Buttons,
    amounts: [f32; PAD_BUTTONS],
}

impl Devices {
    pub(super) fn apply(&mut self, event: InputEvent) {
        match event {
            InputEvent::Press(button) => self.keys.set(button.code(), true),
            InputEvent::Release(button) => self.keys.set(button.code(), false),
            InputEvent::Pad { pad, button, amount } => self.change_pad(pad, |pad| pad.push(button, amount)),
            InputEvent::Plug(pad) => self.change_pad(pad, |pad| pad.is_plugged = true),
            InputEvent::Unplug(pad) => self.change_pad(pad, |pad| *pad = Pad::default()),
            InputEvent::Action(action, is_down) => self.actions.set(action, is_down),
            InputEvent::Axis(axis, tilt) => {
                self.axes.get_mut(usize::from(axis)).into_iter().for_each(|axis| *axis = tilt);
            }
            InputEvent::CursorAt(at) => self.cursor = Some(at),
            InputEvent::Touch(finger, at) => {
                self.touches[usize::from(finger)] = at;
                if finger == 0 {
                    self.cursor = at.or(self.cursor);
                    self.keys.set(InputButton::from(MouseButton::Left).code(), at.is_some());
                }
            }
            InputEvent::Resize(size) => self.window_size = size,
            InputEvent::Scale(scale) => self.scale_factor = scale,
            InputEvent::FocusGained => self.is_focused = true,
            InputEvent::FocusLost => {
                self.pads = self.pads.map(|pad| Pad { is_plugged: pad.is_plugged, ..Pad::default() });
                (self.keys, self.actions, self.axes, self.touches, self.is_focused) = Default::default();
            }
            InputEvent::MouseMotion(_)
            | InputEvent::Scroll(_)
            | InputEvent::Repeat(_)
            | InputEvent::Typed(_)
            | InputEvent::Composing(_)
            | InputEvent::KeyCharacter(..) => {}
        }
    }

    /// The pads that a source includes.
    pub(super) fn pads_of(&self, source: Source) -> impl Iterator<Item = &Pad> {
        let is_included = move |number: usize| source == Source::ALL || source == Source::pad(number);
        self.pads.iter().enumerate().filter(move |(number, _)| is_included(*number)).map(|(_, pad)| pad)
    }

    pub(super) fn held(&self, source: Source) -> Buttons {
        let keys = if has_keyboard(source) { self.keys } else { Buttons::default() };
        self.pads_of(source).fold(keys, |all, pad| Buttons(std::array::from_fn(|word| all.0[word] | pad.held.0[word])))
    }

    fn change_pad(&mut self, number: u8, change: impl FnOnce(&mut Pad)) {
        if let Some(pad) = self.pads.get_mut(usize::from(number)) {
            change(pad);
        }
    }
}

/// The mouse, and the actions and axes that a script drives by name, belong to the keyboard source.
pub(super) fn has_keyboard(source: Source) -> bool {
    source == Source::ALL || source == Source::KEYBOARD
}

impl Pad {
    pub fn amount(&self, button: PadButton) -> f32 {
        self.amounts[index_of(button)]
    }

    /// Without a dead zone.
    pub fn stick(&self, stick: Stick) -> Vec2 {
        let [up, down, left, right] = directions_of(stick).map(|button| self.amount(button));
        Vec2::new(right - left, up - down)
    }

    fn push(&mut self, button: PadButton, amount: f32) {
        let code = InputButton::from(button).code();
        self.is_plugged = true;
        self.amounts[index_of(button)] = amount.clamp(0.0, 1.0);
        self.held.set(code, amount >= if self.held.contains(code) { RELEASE_THRESHOLD } else { PRESS_THRESHOLD });
    }
}

fn index_of(button: PadButton) -> usize {
    button as usize - PadButton::South as usize
}

/// Up, down, left and right.
pub fn directions_of(stick: Stick) -> [PadButton; 4] {
    use PadButton::*;
    match stick {
        Stick::Left => [LeftStickUp, LeftStickDown, LeftStickLeft, LeftStickRight],
        Stick::Right => [RightStickUp, RightStickDown, RightStickLeft, RightStickRight],
    }
}
