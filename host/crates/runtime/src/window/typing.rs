//! Typed text, the keyboard's layout and the system's clipboard.

use kumiki::Key;
use kumiki_builtins::input::{InputEvent, TextStore};
use winit::event::{Ime, KeyEvent, WindowEvent};
use winit::keyboard::{ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::platform::scancode::PhysicalKeyExtScancode;

use super::input::{KEY_CODES, key_at};

/// The text events that follow from a window's event.
pub(super) fn translate(event: &WindowEvent, modifiers: ModifiersState) -> Vec<InputEvent> {
    match event {
        WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
            // Windows reports AltGr as Control and Alt.
            let is_shortcut = modifiers.super_key() || (modifiers.control_key() && !modifiers.alt_key());
            let text = event.text.as_deref().filter(|_| !is_shortcut).unwrap_or_default();
            key_character(event).into_iter().chain(text.chars().map(InputEvent::Typed)).collect()
        }
        WindowEvent::Ime(Ime::Commit(text)) => text.chars().map(InputEvent::Typed).collect(),
        WindowEvent::Ime(Ime::Preedit(text, _)) => {
            [None].into_iter().chain(text.chars().map(Some)).map(InputEvent::Composing).collect()
        }
        WindowEvent::Ime(Ime::Disabled) => vec![InputEvent::Composing(None)],
        _ => Vec::new(),
    }
}

/// Every system tells what a key types once it is pressed.
fn key_character(event: &KeyEvent) -> Option<InputEvent> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    let character = event.key_without_modifiers().to_text()?.parse().ok()?;
    Some(InputEvent::KeyCharacter(key_at(code).filter(depends_on_layout)?.into(), character))
}

fn depends_on_layout(key: &Key) -> bool {
    [Key::A..=Key::Digit9, Key::Minus..=Key::Slash, Key::IntlBackslash..=Key::IntlYen].iter().any(|it| it.contains(key))
}

/// What all keys type, where the system can be asked.
pub(super) fn layout(window: &winit::window::Window) -> Vec<InputEvent> {
    let Some(character_at) = characters_by_scancode(window) else { return Vec::new() };
    let describe = |&code| {
        let key = key_at(code).filter(depends_on_layout)?;
        Some(InputEvent::KeyCharacter(key.into(), character_at(PhysicalKey::Code(code).to_scancode()?)?))
    };
    KEY_CODES.iter().filter_map(describe).collect()
}

#[cfg(target_os = "linux")]
fn characters_by_scancode(window: &winit::window::Window) -> Option<impl Fn(u32) -> Option<char>> {
    use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
    use x11rb::protocol::xproto::ConnectionExt;
    use xkeysym::Keysym;

    matches!(window.window_handle().ok()?.as_raw(), RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)).then_some(())?;
    // X11's key codes are the scancodes plus 8.
    let mapping = x11rb::connect(None).ok()?.0.get_keyboard_mapping(8, 128).ok()?.reply().ok()?;
    Some(move |scancode: u32| {
        match Keysym::new(*mapping.keysyms.get(scancode as usize * usize::from(mapping.keysyms_per_keycode))?) {
            Keysym::dead_grave => Some('`'),
            Keysym::dead_acute => Some('´'),
            Keysym::dead_circumflex => Some('^'),
            Keysym::dead_tilde => Some('~'),
            Keysym::dead_diaeresis => Some('¨'),
            keysym => keysym.key_char(),
        }
    })
}

#[cfg(not(target_os = "linux"))]
fn characters_by_scancode(_window: &winit::window::Window) -> Option<impl Fn(u32) -> Option<char>> {
    None::<fn(u32) -> Option<char>>
}

/// Connects on first use. Where the system has no clipboard, the game's own copy stands in.
#[derive(Default)]
pub struct SystemClipboard {
    system: Option<arboard::Clipboard>,
    own: String,
}

impl SystemClipboard {
    fn system(&mut self) -> Option<&mut arboard::Clipboard> {
        self.system = self.system.take().or_else(|| arboard::Clipboard::new().ok());
        self.system.as_mut()
    }
}

impl TextStore for SystemClipboard {
    fn read(&mut self) -> String {
        self.system().map(|system| system.get_text().unwrap_or_default()).unwrap_or_else(|| self.own.clone())
    }

    fn write(&mut self, text: String) {
        self.system().map(|system| system.set_text(&text));
        self.own = text;
    }
}
