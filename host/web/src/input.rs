//! The page's input, and what the game wants of the cursor, the keyboard and the gamepads. Positions are in CSS pixels.

use glam::Vec2;
use kumiki_assets::settings::{button_named, pad_button};
use kumiki_builtins::input::{Input, InputEvent, Rumble, TextStore};
use kumiki_builtins::screen::Screen;
use wasm_bindgen::prelude::*;

use crate::game::Game;

#[wasm_bindgen(raw_module = "./clipboard.js")]
extern "C" {
    #[wasm_bindgen(js_name = readClipboard)]
    fn read_clipboard() -> String;
    #[wasm_bindgen(js_name = writeClipboard)]
    fn write_clipboard(text: &str);
}

pub struct PageClipboard;

impl TextStore for PageClipboard {
    fn read(&mut self) -> String {
        read_clipboard()
    }

    fn write(&mut self, text: String) {
        write_clipboard(&text);
    }
}

impl Game {
    fn push(&mut self, events: impl IntoIterator<Item = InputEvent>) {
        let (input, _) = self.simulation.split::<Input>();
        events.into_iter().for_each(|event| input.push(event));
    }
}

/// A button is named as in `kumiki.toml`, and an unknown one is ignored.
#[wasm_bindgen]
impl Game {
    pub fn press(&mut self, button: &str, is_repeat: bool) {
        self.push(button_named(button).map(if is_repeat { InputEvent::Repeat } else { InputEvent::Press }));
    }

    pub fn release(&mut self, button: &str) {
        self.push(button_named(button).map(InputEvent::Release));
    }

    #[wasm_bindgen(js_name = setKeyCharacter)]
    pub fn set_key_character(&mut self, key: &str, character: char) {
        self.push(button_named(key).map(|key| InputEvent::KeyCharacter(key, character)));
    }

    #[wasm_bindgen(js_name = typeText)]
    pub fn type_text(&mut self, text: &str) {
        self.push(text.chars().map(InputEvent::Typed));
    }

    pub fn compose(&mut self, text: &str) {
        self.push([None].into_iter().chain(text.chars().map(Some)).map(InputEvent::Composing));
    }

    #[wasm_bindgen(js_name = moveCursor)]
    pub fn move_cursor(&mut self, x: f32, y: f32) {
        self.push([InputEvent::CursorAt(Vec2::new(x, y))]);
    }

    #[wasm_bindgen(js_name = moveMouse)]
    pub fn move_mouse(&mut self, x: f32, y: f32) {
        self.push([InputEvent::MouseMotion(Vec2::new(x, y))]);
    }

    pub fn scroll(&mut self, x: f32, y: f32) {
        self.push([InputEvent::Scroll(Vec2::new(x, y))]);
    }

    pub fn touch(&mut self, id: u32, is_down: bool, x: f32, y: f32) {
        let event = self.fingers.event(id.into(), is_down.then_some(Vec2::new(x, y)));
        self.push(event);
    }

    pub fn plug(&mut self, pad: u8, is_plugged: bool) {
        self.push([if is_plugged { InputEvent::Plug(pad) } else { InputEvent::Unplug(pad) }]);
    }

    #[wasm_bindgen(js_name = pushPad)]
    pub fn push_pad(&mut self, pad: u8, button: &str, amount: f32) {
        let button = button_named(button).and_then(|button| pad_button(button.code()));
        self.push(button.map(|button| InputEvent::Pad { pad, button, amount }));
    }

    pub fn focus(&mut self, has_focus: bool) {
        self.push([if has_focus { InputEvent::FocusGained } else { InputEvent::FocusLost }]);
    }

    pub fn resize(&mut self, width: f32, height: f32, scale: f32) {
        self.push([InputEvent::Scale(scale), InputEvent::Resize(Vec2::new(width, height))]);
    }

    #[wasm_bindgen(js_name = wantsCursor)]
    pub fn wants_cursor(&self) -> bool {
        self.simulation.input_state().is_cursor_grabbed
    }

    #[wasm_bindgen(js_name = wantsFullscreen)]
    pub fn wants_fullscreen(&self) -> bool {
        self.simulation.input_state().is_fullscreen
    }

    /// The player can leave fullscreen without the game's consent.
    #[wasm_bindgen(js_name = setFullscreen)]
    pub fn set_fullscreen(&mut self, is_fullscreen: bool) {
        let command = kumiki_builtins::input::WindowCommand::Fullscreen(is_fullscreen);
        self.simulation.split::<Input>().0.change_window(command);
    }

    /// Where the caret is, while the game takes text.
    pub fn caret(&self) -> Option<Vec<f32>> {
        let caret = self.simulation.subsystem::<Input>().caret?;
        Some(Screen::of(&self.simulation).to_window(&self.simulation, caret).to_array().into())
    }

    /// The strengths of a pad's strong and weak motors.
    pub fn rumble(&self, pad: usize) -> Vec<f32> {
        self.simulation.subsystem::<Rumble>().strengths().get(pad).copied().unwrap_or_default().into()
    }
}
