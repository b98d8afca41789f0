//! Tracks the player's real input while the simulation is rewound and uses recorded input.

use kumiki::PadButton;
use kumiki_assets::settings::{Bindings, button_with_code};

use super::{Devices, Input, InputEvent};

pub struct RealInput {
    pub bindings: Bindings,
    devices: Devices,
    /// The events since the last flush, for the first frame after the player takes control again.
    pending: Vec<InputEvent>,
}

impl RealInput {
    pub fn of(input: &Input) -> Self {
        Self { bindings: input.bindings().clone(), devices: input.latest_devices(), pending: Vec::new() }
    }

    pub fn push(&mut self, event: InputEvent) {
        // Releasing a button that the rewound simulation never held must not appear as a tap.
        let is_release = match event {
            InputEvent::Release(_) | InputEvent::Action(_, false) | InputEvent::Touch(_, None) => true,
            InputEvent::Pad { amount, .. } => amount == 0.0,
            _ => false,
        };
        match event {
            _ if !event.is_usable() => {}
            _ if is_release && self.pending.is_empty() => self.devices.apply(event),
            _ => self.pending.push(event),
        }
    }

    /// Discards the taps and the motion so far, and keeps what is held.
    pub fn flush(&mut self) {
        self.pending.drain(..).for_each(|event| self.devices.apply(event));
    }

    /// The events that take the devices from the rewound state, `past`, to the real one.
    pub fn events_from(&self, past: &Devices) -> Vec<InputEvent> {
        let (real, mut events) = (&self.devices, Vec::new());
        let mut note = |differs: bool, event: InputEvent| events.extend(differs.then_some(event));
        let focus = if real.is_focused { InputEvent::FocusGained } else { InputEvent::FocusLost };
        let mut past = *past;
        if past.is_focused != real.is_focused {
            note(true, focus);
            past.apply(focus);
        }
        note(past.scale_factor != real.scale_factor, InputEvent::Scale(real.scale_factor));
        note(past.window_size != real.window_size, InputEvent::Resize(real.window_size));
        note(
            real.cursor.is_some() && past.cursor != real.cursor,
            InputEvent::CursorAt(real.cursor.unwrap_or_default()),
        );
        for (finger, (&then, &now)) in (0..).zip(past.touches.iter().zip(&real.touches)) {
            note(then != now, InputEvent::Touch(finger, now));
        }
        for code in 0..(64 * real.keys.0.len()) as u16 {
            let (is_down, is_asked) = (real.keys.contains(code), real.actions.contains(code));
            note(past.actions.contains(code) != is_asked, InputEvent::Action(code, is_asked));
            if let Some(button) = (past.keys.contains(code) != is_down).then(|| button_with_code(code)).flatten() {
                note(true, if is_down { InputEvent::Press(button) } else { InputEvent::Release(button) });
            }
        }
        for (index, (then, &now)) in (0..).zip(past.axes.iter().zip(&real.axes)) {
            note(*then != now, InputEvent::Axis(index, now));
        }
        for (pad, (then, now)) in (0..).zip(past.pads.iter().zip(&real.pads)) {
            let plug = if now.is_plugged { InputEvent::Plug(pad) } else { InputEvent::Unplug(pad) };
            note(then.is_plugged != now.is_plugged, plug);
            for &button in PadButton::ALL.iter().filter(|_| now.is_plugged) {
                let amount = now.amount(button);
                note(then.amount(button) != amount, InputEvent::Pad { pad, button, amount });
            }
        }
        events.extend(&self.pending);
        events
    }
}
