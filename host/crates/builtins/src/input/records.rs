//! Serializable input, for recordings and the timeline. These types are part of the recording format.

use glam::Vec2;
use kumiki::abi::frame::{Buttons, InputState};
use kumiki::{Field, InputButton};
use kumiki_assets::settings::{AXIS_LIMIT, Action, Analog, Axis, Bindings, button_with_code, pad_button};

use super::edges::Edges;
use super::typing::Typing;
use super::{Devices, Input, InputEvent, SourceState};

/// An event's kind, its button code or index, and its values.
#[derive(Clone, Copy, Default, PartialEq, Field)]
pub struct EventRecord(u8, u16, Vec2);

impl From<InputEvent> for EventRecord {
    fn from(event: InputEvent) -> Self {
        // An `f32` holds every character exactly.
        let stored = |character: char| Vec2::X * u32::from(character) as f32;
        match event {
            InputEvent::Press(button) => Self(0, button.code(), Vec2::ZERO),
            InputEvent::Release(button) => Self(1, button.code(), Vec2::ZERO),
            InputEvent::CursorAt(at) => Self(2, 0, at),
            InputEvent::MouseMotion(motion) => Self(3, 0, motion),
            InputEvent::Scroll(lines) => Self(4, 0, lines),
            InputEvent::Pad { pad, button, amount } => {
                Self(5, InputButton::from(button).code(), Vec2::new(pad.into(), amount))
            }
            InputEvent::Plug(pad) => Self(6, pad.into(), Vec2::ZERO),
            InputEvent::Unplug(pad) => Self(7, pad.into(), Vec2::ZERO),
            InputEvent::Action(index, is_down) => Self(if is_down { 8 } else { 9 }, index, Vec2::ZERO),
            InputEvent::Axis(index, tilt) => Self(10, index, tilt),
            InputEvent::Resize(size) => Self(11, 0, size),
            InputEvent::Scale(scale) => Self(12, 0, Vec2::splat(scale)),
            InputEvent::FocusLost => Self(13, 0, Vec2::ZERO),
            InputEvent::FocusGained => Self(14, 0, Vec2::ZERO),
            InputEvent::Repeat(button) => Self(15, button.code(), Vec2::ZERO),
            InputEvent::Typed(character) => Self(16, 0, stored(character)),
            InputEvent::Composing(character) => Self(17, 0, character.map_or(Vec2::ZERO, stored)),
            InputEvent::KeyCharacter(button, character) => Self(18, button.code(), stored(character)),
            InputEvent::Touch(finger, at) => {
                Self(if at.is_some() { 19 } else { 20 }, finger.into(), at.unwrap_or_default())
            }
        }
    }
}

impl EventRecord {
    pub fn event(self) -> Option<InputEvent> {
        let Self(kind, number, pair) = self;
        let character = char::from_u32(pair.x as u32).filter(|&character| character != '\0');
        Some(match kind {
            0 => InputEvent::Press(button_with_code(number)?),
            1 => InputEvent::Release(button_with_code(number)?),
            2 => InputEvent::CursorAt(pair),
            3 => InputEvent::MouseMotion(pair),
            4 => InputEvent::Scroll(pair),
            5 => InputEvent::Pad { pad: pair.x as u8, button: pad_button(number)?, amount: pair.y },
            6 => InputEvent::Plug(number as u8),
            7 => InputEvent::Unplug(number as u8),
            8 | 9 => InputEvent::Action(number, kind == 8),
            10 => InputEvent::Axis(number, pair),
            11 => InputEvent::Resize(pair),
            12 => InputEvent::Scale(pair.x),
            13 => InputEvent::FocusLost,
            14 => InputEvent::FocusGained,
            15 => InputEvent::Repeat(button_with_code(number)?),
            16 => InputEvent::Typed(character?),
            17 => InputEvent::Composing(character),
            18 => InputEvent::KeyCharacter(button_with_code(number)?, character?),
            19 | 20 => InputEvent::Touch(number as u8, (kind == 19).then_some(pair)),
            _ => return None,
        })
    }
}

/// Buttons are stored as their codes.
#[derive(Clone, Default, Field)]
pub struct BindingsRecord {
    actions: Vec<(String, Vec<u16>)>,
    axes: Vec<(String, [Vec<u16>; 4], Analog)>,
}

impl From<&Bindings> for BindingsRecord {
    fn from(Bindings { actions, axes }: &Bindings) -> Self {
        let codes = |buttons: &Vec<InputButton>| buttons.iter().map(|button| button.code()).collect::<Vec<u16>>();
        Self {
            actions: actions.iter().map(|it| (it.name.clone(), codes(&it.buttons))).collect(),
            axes: axes.iter().map(|it| (it.name.clone(), it.directions.each_ref().map(codes), it.analog)).collect(),
        }
    }
}

impl BindingsRecord {
    pub fn bindings(&self) -> Bindings {
        let buttons = |codes: &Vec<u16>| codes.iter().copied().filter_map(button_with_code).collect::<Vec<_>>();
        let axes = self.axes.iter().take(AXIS_LIMIT).map(|(name, directions, analog)| Axis {
            name: name.clone(),
            directions: directions.each_ref().map(buttons),
            analog: *analog,
        });
        let actions = self.actions.iter().map(|(name, codes)| Action { name: name.clone(), buttons: buttons(codes) });
        Bindings { actions: actions.collect(), axes: axes.collect() }
    }
}

/// The input state after the last frame, without the pending events.
#[derive(Clone, Default, Field)]
pub struct InputSnapshot {
    devices: Devices,
    bindings: BindingsRecord,
    /// For each source, the buttons and the actions: held, pressed and released.
    seen: Vec<[[Buttons; 3]; 2]>,
    /// The motion of the cursor, the mouse and the wheel.
    motions: [[f32; 2]; 3],
    wheel: f32,
    new_touches: [bool; super::touch::FINGERS],
    is_rebound: bool,
    is_fullscreen: bool,
    typing: Typing,
}

impl Input {
    pub fn snapshot(&self) -> InputSnapshot {
        let sets = |edges: Edges| [edges.held, edges.pressed, edges.released];
        InputSnapshot {
            devices: self.devices,
            bindings: BindingsRecord::from(&self.bindings),
            seen: self.seen.iter().map(|seen| [seen.buttons, seen.actions].map(sets)).collect(),
            motions: [self.state.cursor_motion, self.state.mouse_motion, self.state.scroll],
            wheel: self.wheel,
            new_touches: self.new_touches,
            is_rebound: self.is_rebound,
            is_fullscreen: self.state.is_fullscreen,
            typing: self.typing.clone(),
        }
    }

    pub fn restore(&mut self, snapshot: &InputSnapshot) {
        for (seen, sets) in self.seen.iter_mut().zip(&snapshot.seen) {
            let [buttons, actions] = sets.map(|[held, pressed, released]| Edges { held, pressed, released });
            *seen = SourceState { buttons, actions };
        }
        let ([cursor_motion, mouse_motion, scroll], is_fullscreen) = (snapshot.motions, snapshot.is_fullscreen);
        self.state = InputState { cursor_motion, mouse_motion, scroll, is_fullscreen, ..self.state };
        (self.devices, self.bindings) = (snapshot.devices, snapshot.bindings.bindings());
        (self.wheel, self.is_rebound, self.had_changes) = (snapshot.wheel, snapshot.is_rebound, true);
        (self.typing, self.new_touches) = (snapshot.typing.clone(), snapshot.new_touches);
        self.update_active_bindings();
        self.pending.clear();
        self.publish();
    }

    /// The pending events that the next frame will consume.
    pub fn next_events(&self) -> Vec<EventRecord> {
        let mut left = 0;
        if self.pending.len() > 1 || self.is_rebound {
            let (pending, active) = (self.pending.clone(), self.active.clone());
            let (bindings, player_bindings, typing, published) = Default::default();
            let mut trial = Self { pending, active, bindings, player_bindings, typing, published, ..*self };
            trial.process_pending();
            left = trial.pending.len();
        }
        self.pending.iter().take(self.pending.len() - left).map(|&event| event.into()).collect()
    }

    /// Takes the events that no frame has consumed yet.
    pub fn take_pending(&mut self) -> Vec<super::InputEvent> {
        self.pending.drain(..).collect()
    }

    /// Replaces the pending events, so that the next frame consumes only these.
    pub fn set_pending(&mut self, events: &[EventRecord]) {
        self.pending.clear();
        events.iter().filter_map(|record| record.event()).for_each(|event| self.push(event));
    }
}
