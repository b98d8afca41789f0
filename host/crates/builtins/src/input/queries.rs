//! Queries of a frame's input, for plugins and menus.

use glam::{IVec2, Vec2};
use kumiki::abi::controls::{ButtonState, Source};
use kumiki::abi::frame::InputState;
use kumiki::{InputButton, Key, PadButton};
use kumiki_assets::settings::{Axis, DEAD_ZONE, Stick, pad_button};

use super::Input;
use super::devices::has_keyboard;

/// An untouched trigger reads closer to zero than an untouched stick.
const TRIGGER_DEAD_ZONE: f32 = 0.05;

/// A frame's menu navigation, from the keyboard or a gamepad.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MenuInput {
    /// The direction in which to move the focus: each component is −1, 0 or 1, and Y is up.
    pub step: IVec2,
    pub confirms: bool,
}

impl MenuInput {
    pub fn of(input: &InputState) -> Self {
        let pressed = |button: InputButton| input.pressed.contains(button.code());
        let toward = |key: Key, pad: PadButton, stick: PadButton| {
            i32::from(pressed(key.into()) || pressed(pad.into()) || pressed(stick.into()))
        };
        let step = IVec2::new(
            toward(Key::Right, PadButton::Right, PadButton::LeftStickRight)
                - toward(Key::Left, PadButton::Left, PadButton::LeftStickLeft),
            toward(Key::Up, PadButton::Up, PadButton::LeftStickUp)
                - toward(Key::Down, PadButton::Down, PadButton::LeftStickDown),
        );
        let confirming = [Key::Enter.into(), Key::NumpadEnter.into(), Key::Space.into(), PadButton::South.into()];
        Self { step, confirms: confirming.into_iter().any(pressed) }
    }
}

impl Input {
    pub fn button(&self, source: Source, code: u16) -> ButtonState {
        let Some(seen) = self.seen.get(source.0 as usize) else { return ButtonState::default() };
        seen.buttons.button_state(code, self.strength(source, code))
    }

    /// The state of the action with this index in the bindings.
    pub fn action(&self, source: Source, index: usize) -> ButtonState {
        let Some(seen) = self.seen.get(source.0 as usize) else { return ButtonState::default() };
        let by_name = f32::from(has_keyboard(source) && self.devices.actions.contains(index as u16));
        let strengths = self.active.actions[index].buttons.iter().map(|button| self.strength(source, button.code()));
        seen.actions.button_state(index as u16, strengths.fold(by_name, f32::max))
    }

    /// The value of the axis with this index in the bindings.
    pub fn axis(&self, source: Source, index: usize) -> Vec2 {
        let Axis { directions, analog, .. } = &self.active.axes[index];
        let furthest = |buttons: &Vec<InputButton>| {
            buttons.iter().map(|button| self.amount(source, button.code())).fold(0.0, f32::max)
        };
        let [up, down, left, right] = directions.each_ref().map(furthest);
        let mut sum = apply_dead_zone(Vec2::new(right - left, up - down), analog.dead_zone);
        if let Some(stick) = analog.stick {
            sum += self.stick(source, stick, analog.dead_zone);
        }
        if has_keyboard(source) {
            sum += self.devices.axes[index] + Vec2::from(self.state.mouse_motion) * Vec2::new(1.0, -1.0) * analog.mouse;
        }
        clamp_to_unit(sum)
    }

    pub fn stick(&self, source: Source, stick: Stick, dead_zone: f32) -> Vec2 {
        clamp_to_unit(self.devices.pads_of(source).map(|pad| apply_dead_zone(pad.stick(stick), dead_zone)).sum())
    }

    fn amount(&self, source: Source, code: u16) -> f32 {
        match pad_button(code) {
            Some(button) => self.devices.pads_of(source).map(|pad| pad.amount(button)).fold(0.0, f32::max),
            None => f32::from(has_keyboard(source) && self.devices.keys.contains(code)),
        }
    }

    fn strength(&self, source: Source, code: u16) -> f32 {
        let is_trigger = matches!(pad_button(code), Some(PadButton::LeftTrigger | PadButton::RightTrigger));
        rescaled(self.amount(source, code), if is_trigger { TRIGGER_DEAD_ZONE } else { DEAD_ZONE })
    }
}

/// Rises from 0 at the edge of the dead zone, so that there is no jump, to 1.
fn rescaled(amount: f32, dead_zone: f32) -> f32 {
    ((amount - dead_zone) / (1.0 - dead_zone)).clamp(0.0, 1.0)
}

/// The dead zone is radial, so the direction is preserved.
fn apply_dead_zone(tilt: Vec2, dead_zone: f32) -> Vec2 {
    tilt.normalize_or_zero() * rescaled(tilt.length(), dead_zone)
}

fn clamp_to_unit(tilt: Vec2) -> Vec2 {
    let tilt = tilt.clamp_length_max(1.0);
    // Rounding can leave the length slightly above 1.
    if tilt.length() > 1.0 { tilt * (1.0 - 2.0 * f32::EPSILON) } else { tilt }
}
