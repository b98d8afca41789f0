//! Translates winit's input into the engine's.

use glam::Vec2;
use kumiki::{InputButton, Key, MouseButton};
use kumiki_builtins::input::InputEvent;
use winit::event::{ElementState, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// Touchpads scroll by pixels, and the game counts in lines.
const PIXELS_PER_LINE: f32 = 40.0;

pub(super) fn translate(event: &WindowEvent, scale_factor: f64) -> Option<InputEvent> {
    match *event {
        WindowEvent::KeyboardInput { ref event, .. } => match event.physical_key {
            PhysicalKey::Code(code) if event.repeat => Some(InputEvent::Repeat(key_at(code)?.into())),
            PhysicalKey::Code(code) => Some(change(key_at(code)?.into(), event.state)),
            _ => None,
        },
        WindowEvent::MouseInput { button, state, .. } => Some(change(mouse_button(button)?.into(), state)),
        WindowEvent::CursorMoved { position, .. } => {
            let position = position.to_logical::<f32>(scale_factor);
            Some(InputEvent::CursorAt(Vec2::new(position.x, position.y)))
        }
        WindowEvent::MouseWheel { delta, .. } => Some(InputEvent::Scroll(match delta {
            MouseScrollDelta::LineDelta(x, y) => Vec2::new(x, y),
            MouseScrollDelta::PixelDelta(pixels) => {
                let pixels = pixels.to_logical::<f32>(scale_factor);
                Vec2::new(pixels.x, pixels.y) / PIXELS_PER_LINE
            }
        })),
        WindowEvent::Focused(false) => Some(InputEvent::FocusLost),
        WindowEvent::Focused(true) => Some(InputEvent::FocusGained),
        _ => None,
    }
}

fn change(button: InputButton, state: ElementState) -> InputEvent {
    if state.is_pressed() { InputEvent::Press(button) } else { InputEvent::Release(button) }
}

fn mouse_button(button: winit::event::MouseButton) -> Option<MouseButton> {
    use winit::event::MouseButton as Native;
    match button {
        Native::Left => Some(MouseButton::Left),
        Native::Right => Some(MouseButton::Right),
        Native::Middle => Some(MouseButton::Middle),
        Native::Back => Some(MouseButton::Back),
        Native::Forward => Some(MouseButton::Forward),
        Native::Other(_) => None,
    }
}

/// Declares the table of keys, and a test that it leaves none out.
macro_rules! keys {
    (same: $($same:ident)*; renamed: $($code:ident => $key:ident),*) => {
        pub(super) const KEY_CODES: &[KeyCode] = &[$(KeyCode::$same,)* $(KeyCode::$code,)*];

        pub(super) fn key_at(code: KeyCode) -> Option<Key> {
            match code {
                $(KeyCode::$same => Some(Key::$same),)*
                $(KeyCode::$code => Some(Key::$key),)*
                _ => None,
            }
        }

        #[test]
        fn every_key_has_one_place_on_the_keyboard() {
            let mut keys: Vec<Key> = KEY_CODES.iter().copied().filter_map(key_at).collect();
            keys.sort();
            assert_eq!(keys, Key::ALL);
        }
    };
}

keys! {
    same:
    Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
    F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
    Space Enter Escape Tab Backspace Delete Insert Home End PageUp PageDown CapsLock
    Minus Equal Backslash Semicolon Quote Backquote Comma Period Slash
    Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9
    NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEnter
    IntlBackslash IntlRo IntlYen;
    renamed:
    KeyA => A, KeyB => B, KeyC => C, KeyD => D, KeyE => E, KeyF => F, KeyG => G, KeyH => H, KeyI => I,
    KeyJ => J, KeyK => K, KeyL => L, KeyM => M, KeyN => N, KeyO => O, KeyP => P, KeyQ => Q, KeyR => R,
    KeyS => S, KeyT => T, KeyU => U, KeyV => V, KeyW => W, KeyX => X, KeyY => Y, KeyZ => Z,
    ArrowUp => Up, ArrowDown => Down, ArrowLeft => Left, ArrowRight => Right,
    ShiftLeft => LeftShift, ShiftRight => RightShift, ControlLeft => LeftControl, ControlRight => RightControl,
    AltLeft => LeftAlt, AltRight => RightAlt, SuperLeft => LeftSuper, SuperRight => RightSuper,
    BracketLeft => LeftBracket, BracketRight => RightBracket
}
