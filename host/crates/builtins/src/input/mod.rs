//! Queues input events as they arrive, and turns them into each frame's input state.

mod capability;
mod clipboard;
mod devices;
mod edges;
mod event;
mod queries;
mod real_input;
mod rebinding;
mod records;
mod rumble;
mod touch;
mod typing;

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

pub use clipboard::{Clipboard, TextStore};
pub use devices::{Devices, directions_of};
use edges::Edges;
pub use event::InputEvent;
use glam::{UVec2, Vec2};
use kumiki::MouseButton;
use kumiki::abi::controls::{PlayerBindings, Source};
use kumiki::abi::frame::{Buttons, InputState};
use kumiki_assets::Settings;
use kumiki_assets::settings::Bindings;
use kumiki_sim::{Core, Subsystem, SubsystemCommand, SubsystemRegistry};
pub(crate) use queries::MenuInput;
pub use real_input::RealInput;
pub use records::{BindingsRecord, EventRecord, InputSnapshot};
pub use rumble::Rumble;
pub use touch::Fingers;

pub enum WindowCommand {
    GrabCursor(bool),
    Fullscreen(bool),
    Caret(Option<Vec2>),
}

impl SubsystemCommand for WindowCommand {
    type Target = Input;

    const KIND: &'static str = "window";

    fn apply(self, input: &mut Input, _core: &mut Core<'_>) -> bool {
        input.change_window(self);
        true
    }
}

impl Subsystem for Input {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_capability(&capability::TABLE);
        registry.add_capability(&typing::TABLE);
        registry.add_capability(&rebinding::TABLE);
        registry.add_capability(&touch::TABLE);
        registry.add_type::<PlayerBindings>();
        registry.add_save_part::<Self, Option<Vec2>>(
            "caret",
            |input, _, _| input.caret,
            |input, it, _, _| input.change_window(WindowCommand::Caret(it)),
        );
        registry.add_save_part::<Self, bool>(
            "is_cursor_grabbed",
            |input, _, _| input.state.is_cursor_grabbed,
            |input, is_grabbed, _, _| input.change_window(WindowCommand::GrabCursor(is_grabbed)),
        );
    }

    fn new(core: &mut Core<'_>) -> Self {
        Self::with_settings(core.settings, Rc::clone(core.input))
    }

    fn begin_frame(&mut self, core: &mut Core<'_>) {
        self.read_player_bindings(core.world);
        self.process_pending();
    }

    fn world_replaced(&mut self, core: &mut Core<'_>) {
        self.read_player_bindings(core.world);
    }

    fn begin_scene(&mut self, core: &mut Core<'_>) {
        self.read_player_bindings(core.world);
    }
}

/// One source's buttons and actions in a frame.
#[derive(Clone, Copy, Default)]
struct SourceState {
    buttons: Edges,
    actions: Edges,
}

#[derive(Default)]
pub struct Input {
    state: InputState,
    /// The copy that plugins read. It is allocated outside the simulation so that they can keep it across calls.
    published: Rc<Cell<InputState>>,
    pending: VecDeque<InputEvent>,
    devices: Devices,
    /// As the settings have them.
    bindings: Bindings,
    player_bindings: PlayerBindings,
    /// Those that apply now.
    active: Bindings,
    seen: [SourceState; Source::COUNT],
    /// Whether this frame has edges or motion that the next frame must clear.
    had_changes: bool,
    /// New bindings can change an action without any event.
    is_rebound: bool,
    /// The fraction of a line scrolled since the last wheel press.
    wheel: f32,
    /// The fingers that came down in this frame.
    new_touches: [bool; touch::FINGERS],
    typing: typing::Typing,
    /// In screen units, while the game takes text.
    pub caret: Option<Vec2>,
}

impl Input {
    fn with_settings(settings: &Settings, published: Rc<Cell<InputState>>) -> Self {
        let state = InputState { is_fullscreen: settings.window.fullscreen, ..InputState::default() };
        let mut input = Self { state, published, bindings: settings.bindings.clone(), ..Self::default() };
        input.update_active_bindings();
        input.push(InputEvent::Resize(Vec2::new(settings.window.width as f32, settings.window.height as f32)));
        input
    }

    pub fn change_window(&mut self, command: WindowCommand) {
        match command {
            WindowCommand::GrabCursor(is_grabbed) => self.state.is_cursor_grabbed = is_grabbed,
            WindowCommand::Fullscreen(is_fullscreen) => self.state.is_fullscreen = is_fullscreen,
            WindowCommand::Caret(caret) => {
                let before = std::mem::replace(&mut self.caret, caret.filter(|caret| caret.is_finite()));
                if before.is_some() != self.caret.is_some() {
                    self.update_active_bindings();
                    self.is_rebound = true;
                }
            }
        }
        self.publish();
    }

    /// The size of the window in physical pixels.
    pub fn window_pixels(&self) -> UVec2 {
        (self.devices.window_size * self.devices.scale_factor).round().as_uvec2().max(UVec2::ONE)
    }

    /// The state of the devices after all pending events.
    pub fn latest_devices(&self) -> Devices {
        let mut devices = self.devices;
        self.pending.iter().for_each(|&event| devices.apply(event));
        devices
    }

    /// Sets the state of the devices without generating presses or releases.
    pub fn set_devices(&mut self, devices: Devices) {
        self.devices = devices;
        for (source, seen) in (0..).map(Source).zip(&mut self.seen) {
            let (buttons, actions) = held(&devices, &self.active, source);
            *seen = SourceState { buttons: Edges::steady(buttons), actions: Edges::steady(actions) };
        }
        self.publish();
    }

    /// Whether the event would only repeat what is known of the keyboard's layout.
    pub fn knows(&self, event: InputEvent) -> bool {
        matches!(event, InputEvent::KeyCharacter(key, it) if self.typing.characters.get(&key.code()) == Some(&it))
    }

    pub fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    /// Applies pending events, stopping before one that would repeat a press or a release within the frame.
    fn process_pending(&mut self) {
        let is_rebound = std::mem::take(&mut self.is_rebound);
        let has_changes = is_rebound || !self.pending.is_empty();
        if !std::mem::replace(&mut self.had_changes, has_changes) && !has_changes {
            return;
        }
        (self.state.cursor_motion, self.state.mouse_motion, self.state.scroll, self.new_touches) = Default::default();
        self.typing.begin_frame();
        for seen in &mut self.seen {
            *seen =
                SourceState { buttons: Edges::steady(seen.buttons.held), actions: Edges::steady(seen.actions.held) };
        }
        if is_rebound {
            self.try_advance_to(self.devices);
        }
        while let Some(&event) = self.pending.front()
            && !(self.caret.is_some() && self.typing.must_wait(event))
            && self.try_apply(event)
        {
            self.typing.apply(event);
            self.pending.pop_front();
        }
        self.publish();
    }

    /// Queues an event for the next frame.
    pub fn push(&mut self, event: InputEvent) {
        match event {
            _ if !event.is_usable() => {}
            // Callbacks before the first frame need these too.
            InputEvent::Resize(_) | InputEvent::Scale(_) => {
                self.devices.apply(event);
                self.publish();
            }
            InputEvent::KeyCharacter(..) => self.typing.apply(event),
            _ => self.pending.push_back(event),
        }
    }

    fn publish(&mut self) {
        let Edges { held, pressed, released } = self.seen[Source::ALL.0 as usize].buttons;
        let Devices { cursor, window_size, scale_factor, is_focused, ref pads, .. } = self.devices;
        let (cursor, window_size) = (cursor.unwrap_or_default().into(), window_size.into());
        let pads = pads.iter().rev().fold(0, |bits, pad| bits << 1 | u8::from(pad.is_plugged));
        self.state =
            InputState { held, pressed, released, cursor, window_size, scale_factor, pads, is_focused, ..self.state };
        self.published.set(self.state);
    }

    /// Applies the event, or returns `false` if it must wait for the next frame.
    fn try_apply(&mut self, event: InputEvent) -> bool {
        let add = |sum: &mut [f32; 2], more: Vec2| *sum = (Vec2::from(*sum) + more).into();
        match event {
            InputEvent::CursorAt(at) => {
                add(&mut self.state.cursor_motion, at - self.devices.cursor.unwrap_or(at));
                self.devices.apply(event);
            }
            InputEvent::Touch(finger, at) => {
                let (mut devices, index) = (self.devices, usize::from(finger));
                let before = devices.touches[index];
                devices.apply(event);
                if at.is_none() && self.new_touches[index] || !self.try_advance_to(devices) {
                    return false;
                }
                self.new_touches[index] |= before.is_none() && at.is_some();
                if let (0, Some(before), Some(at)) = (finger, before, at) {
                    add(&mut self.state.cursor_motion, at - before);
                }
            }
            InputEvent::Typed(_) | InputEvent::Composing(_) | InputEvent::Repeat(_) => {}
            InputEvent::MouseMotion(motion) => add(&mut self.state.mouse_motion, motion),
            InputEvent::Scroll(lines) => {
                add(&mut self.state.scroll, lines);
                self.turn_wheel(lines.y);
            }
            _ => {
                let mut devices = self.devices;
                devices.apply(event);
                return self.try_advance_to(devices);
            }
        }
        true
    }

    /// Further lines in one frame add no press. Deferring them would let a spinning wheel delay all other input.
    fn turn_wheel(&mut self, lines: f32) {
        self.wheel += lines;
        if self.wheel.abs() >= 1.0 {
            let button = if self.wheel > 0.0 { MouseButton::WheelUp } else { MouseButton::WheelDown }.into();
            self.wheel = self.wheel.fract();
            let before = (self.devices, self.seen);
            if !(self.try_apply(InputEvent::Press(button)) && self.try_apply(InputEvent::Release(button))) {
                (self.devices, self.seen) = before;
            }
        }
    }

    /// Returns `false` and changes nothing if a button or an action would be pressed or released a second time.
    fn try_advance_to(&mut self, devices: Devices) -> bool {
        let mut all = self.seen;
        for (source, seen) in (0..).map(Source).zip(&mut all) {
            let (buttons, actions) = held(&devices, &self.active, source);
            let Some((buttons, actions)) = seen.buttons.advanced_to(buttons).zip(seen.actions.advanced_to(actions))
            else {
                return false;
            };
            *seen = SourceState { buttons, actions };
        }
        (self.devices, self.seen) = (devices, all);
        true
    }

    /// Replaces the bindings, and remaps the stored action and axis indices by name. The next frame sees a press or a
    /// release of each action whose state this changes.
    pub fn rebind(&mut self, new: Bindings) {
        let old = std::mem::replace(&mut self.bindings, new);
        let new = &self.bindings;
        let action = |index: u16| Some(new.action(&old.actions.get(usize::from(index))?.name)? as u16);
        let axis = |index: u16| Some(new.axis(&old.axes.get(usize::from(index))?.name)? as u16);
        let remap = |before: Buttons| {
            let mut after = Buttons::default();
            let held = (0..old.actions.len() as u16).filter(|&index| before.contains(index));
            held.filter_map(action).for_each(|index| after.set(index, true));
            after
        };
        self.devices.actions = remap(self.devices.actions);
        self.seen.iter_mut().for_each(|seen| seen.actions = Edges::steady(remap(seen.actions.held)));
        for (index, tilt) in (0..).zip(std::mem::take(&mut self.devices.axes)) {
            axis(index).into_iter().for_each(|index| self.devices.apply(InputEvent::Axis(index, tilt)));
        }
        let remap = |event: InputEvent| match event {
            InputEvent::Action(index, is_down) => Some(InputEvent::Action(action(index)?, is_down)),
            InputEvent::Axis(index, tilt) => Some(InputEvent::Axis(axis(index)?, tilt)),
            other => Some(other),
        };
        self.pending = self.pending.iter().copied().filter_map(remap).collect();
        self.update_active_bindings();
        self.is_rebound = true;
    }
}

/// The buttons and the actions that a source holds down.
fn held(devices: &Devices, bindings: &Bindings, source: Source) -> (Buttons, Buttons) {
    let buttons = devices.held(source);
    let mut actions = if devices::has_keyboard(source) { devices.actions } else { Buttons::default() };
    for (index, action) in (0..).zip(&bindings.actions) {
        if action.buttons.iter().any(|button| buttons.contains(button.code())) {
            actions.set(index, true);
        }
    }
    (buttons, actions)
}

#[cfg(test)]
mod tests {
    use glam::IVec2;
    use kumiki::{Key, PadButton};

    use super::*;

    fn frame(input: &mut Input, events: &[InputEvent]) {
        events.iter().for_each(|&event| input.push(event));
        input.process_pending();
    }

    #[test]
    fn the_first_cursor_position_causes_no_motion() {
        let mut input = Input::default();
        frame(&mut input, &[(100.0, 50.0), (103.0, 46.0)].map(|at| InputEvent::CursorAt(at.into())));
        assert_eq!((input.state.cursor, input.state.cursor_motion), ([103.0, 46.0], [3.0, -4.0]));
    }

    #[test]
    fn a_tap_within_one_frame_lasts_a_frame_and_the_first_finger_is_the_mouse() {
        let (mut input, mut fingers) = (Input::default(), Fingers::default());
        let (first, second) = (Some(Vec2::new(5.0, 6.0)), Some(Vec2::ONE));
        let is_clicked = |input: &Input| input.state.held.contains(kumiki::InputButton::from(MouseButton::Left).code());
        frame(&mut input, &[(70, first), (3, second), (70, None)].map(|(id, at)| fingers.event(id, at).unwrap()));
        assert_eq!(
            (&input.devices.touches[..3], &input.new_touches[..3]),
            (&[first, second, None][..], &[true, true, false][..])
        );
        assert_eq!((is_clicked(&input), input.state.cursor), (true, [5.0, 6.0]));
        frame(&mut input, &[]);
        assert_eq!(
            (&input.devices.touches[..2], input.new_touches[1], is_clicked(&input)),
            (&[None, second][..], false, false)
        );
        assert_eq!(fingers.event(8, second), Some(InputEvent::Touch(0, second)));
        assert_eq!((100..120).filter_map(|id| fingers.event(id, second)).count(), 8);
    }

    #[test]
    fn events_with_invalid_numbers_are_ignored() {
        let mut input = Input::with_settings(&Settings::default(), Rc::default());
        let before = input.state;
        let pad = |pad, amount| InputEvent::Pad { pad, button: PadButton::South, amount };
        let size = InputEvent::Resize(Vec2::ZERO);
        frame(
            &mut input,
            &[InputEvent::CursorAt(Vec2::NAN), InputEvent::Scale(0.0), size, pad(0, f32::NAN), pad(8, 1.0)],
        );
        assert_eq!(input.state, before);
    }

    #[test]
    fn a_menu_takes_one_step_for_a_key_the_d_pad_or_a_push_of_the_stick() {
        let mut input = Input::default();
        let pad = |button, amount| InputEvent::Pad { pad: 1, button, amount };
        for (event, step, confirms) in [
            (InputEvent::Press(Key::Left.into()), IVec2::NEG_X, false),
            (pad(PadButton::Up, 1.0), IVec2::Y, false),
            (pad(PadButton::LeftStickDown, 0.6), IVec2::NEG_Y, false),
            (pad(PadButton::LeftStickDown, 0.9), IVec2::ZERO, false),
            (pad(PadButton::South, 1.0), IVec2::ZERO, true),
        ] {
            frame(&mut input, &[event]);
            assert_eq!(MenuInput::of(&input.state), MenuInput { step, confirms }, "{event:?}");
        }
    }
}
