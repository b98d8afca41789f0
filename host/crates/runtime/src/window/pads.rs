//! Translates gilrs's gamepad input into the engine's.

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder, Replay, Ticks};
use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};
use kumiki::PadButton;
use kumiki::abi::controls::PAD_LIMIT;
use kumiki_base::Result;
use kumiki_builtins::input::InputEvent;

pub(super) struct Pads {
    gilrs: Gilrs,
    slots: PadSlots,
    /// For each pad number, the strengths that it shakes with. Dropping the effect stops it.
    rumble: [([f32; 2], Option<Effect>); PAD_LIMIT],
}

impl Pads {
    /// Pushes an event to `out` for each pad that is already connected.
    pub fn open(out: &mut Vec<InputEvent>) -> Result<Self> {
        // The default filters have a dead zone, which would add to the game's own.
        let builder = GilrsBuilder::new().with_default_filters(false).set_update_state(false);
        let gilrs = builder.build()?;
        let mut slots = PadSlots::default();
        gilrs.gamepads().for_each(|(id, _)| slots.translate(id.into(), EventType::Connected, true, out));
        Ok(Self { gilrs, slots, rumble: Default::default() })
    }

    /// A pad without motors is ignored.
    pub fn set_rumble(&mut self, all: [[f32; 2]; PAD_LIMIT]) {
        for (pad, strengths) in all.into_iter().enumerate() {
            if self.rumble[pad].0 == strengths {
                continue;
            }
            let id = self.gilrs.gamepads().map(|(id, _)| id).find(|&id| self.slots.0[pad] == Some(id.into()));
            let [strong, weak] = strengths.map(|strength| (strength * f32::from(u16::MAX)) as u16);
            let mut builder = EffectBuilder::new();
            for kind in [BaseEffectType::Strong { magnitude: strong }, BaseEffectType::Weak { magnitude: weak }] {
                let scheduling = Replay { play_for: Ticks::from_ms(1000), ..Replay::default() };
                builder.add_effect(BaseEffect { kind, scheduling, ..BaseEffect::default() });
            }
            let effect = id
                .filter(|_| strengths != [0.0; 2])
                .and_then(|id| builder.gamepads(&[id]).finish(&mut self.gilrs).ok());
            self.rumble[pad] = (strengths, effect.filter(|effect| effect.play().is_ok()));
        }
    }

    pub fn poll(&mut self, is_focused: bool, out: &mut Vec<InputEvent>) {
        while let Some(event) = self.gilrs.next_event().filter_ev(&axis_dpad_to_button, &mut self.gilrs) {
            self.gilrs.update(&event);
            let has_right_stick = self.gilrs.gamepad(event.id).axis_code(Axis::RightStickX).is_some();
            self.slots.translate(event.id.into(), mapped(event.event, has_right_stick), is_focused, out);
        }
    }
}

/// A pad that gilrs's database lacks has its triggers on the Z axes, from −1 at rest. If it has no right stick, those
/// axes are that stick.
fn mapped(event: EventType, has_right_stick: bool) -> EventType {
    let EventType::AxisChanged(axis, value, code) = event else { return event };
    match (axis, has_right_stick) {
        (Axis::LeftZ, true) => EventType::ButtonChanged(Button::LeftTrigger2, (value + 1.0) / 2.0, code),
        (Axis::RightZ, true) => EventType::ButtonChanged(Button::RightTrigger2, (value + 1.0) / 2.0, code),
        (Axis::LeftZ, false) => EventType::AxisChanged(Axis::RightStickX, value, code),
        (Axis::RightZ, false) => EventType::AxisChanged(Axis::RightStickY, -value, code),
        _ => event,
    }
}

/// For each pad number, the gilrs id of the pad that has it.
#[derive(Default)]
struct PadSlots([Option<usize>; PAD_LIMIT]);

impl PadSlots {
    /// Pads keep reporting while another program has the focus. Only connects and disconnects are passed on then.
    fn translate(&mut self, id: usize, event: EventType, is_focused: bool, out: &mut Vec<InputEvent>) {
        let slot_of = |id: Option<usize>| self.0.iter().position(|&occupant| occupant == id);
        let free = || slot_of(None).filter(|_| event == EventType::Connected);
        let Some(slot) = slot_of(Some(id)).or_else(free) else { return };
        let pad = slot as u8;
        match event {
            EventType::Connected => {
                self.0[slot] = Some(id);
                out.push(InputEvent::Plug(pad));
            }
            EventType::Disconnected => {
                self.0[slot] = None;
                out.push(InputEvent::Unplug(pad));
            }
            // Every press and release is also reported as `ButtonChanged`.
            EventType::ButtonChanged(button, amount, _) if is_focused => {
                out.extend(pad_button(button).map(|button| InputEvent::Pad { pad, button, amount }));
            }
            EventType::AxisChanged(axis, value, _) if is_focused => {
                out.extend(ends_of(axis).into_iter().flat_map(|(low, high)| InputEvent::tilt(pad, low, high, value)));
            }
            _ => {}
        }
    }
}

fn pad_button(button: Button) -> Option<PadButton> {
    Some(match button {
        Button::South => PadButton::South,
        Button::East => PadButton::East,
        Button::West => PadButton::West,
        Button::North => PadButton::North,
        Button::DPadUp => PadButton::Up,
        Button::DPadDown => PadButton::Down,
        Button::DPadLeft => PadButton::Left,
        Button::DPadRight => PadButton::Right,
        Button::LeftTrigger => PadButton::LeftBumper,
        Button::RightTrigger => PadButton::RightBumper,
        Button::LeftTrigger2 => PadButton::LeftTrigger,
        Button::RightTrigger2 => PadButton::RightTrigger,
        Button::LeftThumb => PadButton::LeftThumb,
        Button::RightThumb => PadButton::RightThumb,
        Button::Select => PadButton::Select,
        Button::Start => PadButton::Start,
        Button::Mode => PadButton::Home,
        Button::C | Button::Z | Button::Unknown => return None,
    })
}

/// The directions at −1 and at 1.
fn ends_of(axis: Axis) -> Option<(PadButton, PadButton)> {
    Some(match axis {
        Axis::LeftStickX => (PadButton::LeftStickLeft, PadButton::LeftStickRight),
        Axis::LeftStickY => (PadButton::LeftStickDown, PadButton::LeftStickUp),
        Axis::RightStickX => (PadButton::RightStickLeft, PadButton::RightStickRight),
        Axis::RightStickY => (PadButton::RightStickDown, PadButton::RightStickUp),
        Axis::DPadX => (PadButton::Left, PadButton::Right),
        Axis::DPadY => (PadButton::Down, PadButton::Up),
        Axis::LeftZ | Axis::RightZ | Axis::Unknown => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(is_focused: bool, events: &[(usize, EventType)]) -> Vec<InputEvent> {
        let (mut slots, mut out) = (PadSlots::default(), Vec::new());
        events.iter().for_each(|&(id, event)| slots.translate(id, event, is_focused, &mut out));
        out
    }

    #[test]
    fn a_pad_takes_the_lowest_free_number_and_keeps_it() {
        use EventType::{Connected, Disconnected};
        use InputEvent::{Plug, Unplug};
        let events = [(7, Connected), (3, Connected), (7, Disconnected), (9, Connected), (3, Disconnected)];
        assert_eq!(translated(true, &events), [Plug(0), Plug(1), Unplug(0), Plug(0), Unplug(1)]);
        let many: Vec<_> = (0..20).map(|id| (id, Connected)).collect();
        assert_eq!(translated(true, &many).len(), PAD_LIMIT);
    }

    #[test]
    fn the_z_axes_of_an_unknown_pad_are_its_triggers_or_else_its_right_stick() {
        let code = Button::South.to_nec().unwrap();
        let of = |value, has_stick| mapped(EventType::AxisChanged(Axis::LeftZ, value, code), has_stick);
        assert_eq!(of(-1.0, true), EventType::ButtonChanged(Button::LeftTrigger2, 0.0, code));
        assert_eq!(of(0.5, true), EventType::ButtonChanged(Button::LeftTrigger2, 0.75, code));
        assert_eq!(of(0.0, false), EventType::AxisChanged(Axis::RightStickX, 0.0, code));
    }

    #[test]
    fn buttons_triggers_and_sticks_count_only_while_the_window_has_the_focus() {
        let code = Button::South.to_nec().unwrap();
        let events = [
            EventType::Connected,
            EventType::ButtonPressed(Button::South, code),
            EventType::ButtonChanged(Button::South, 1.0, code),
            EventType::ButtonChanged(Button::RightTrigger2, 0.3, code),
            EventType::AxisChanged(Axis::LeftStickY, -0.7, code),
        ];
        let events = events.map(|event| (5, event));
        let pad = |button, amount| InputEvent::Pad { pad: 0, button, amount };
        let expected = [
            InputEvent::Plug(0),
            pad(PadButton::South, 1.0),
            pad(PadButton::RightTrigger, 0.3),
            pad(PadButton::LeftStickUp, 0.0),
            pad(PadButton::LeftStickDown, 0.7),
        ];
        assert_eq!(translated(true, &events), expected);
        assert_eq!(translated(false, &events), [InputEvent::Plug(0)]);
    }
}
