//! Routes each input event to the editor or the game.

use glam::Vec2;
use kumiki::{InputButton, Key};
use kumiki_builtins::input::{Clipboard, InputEvent, TextStore};
use kumiki_runtime::Game;
use kumiki_runtime::window::Event;
use winit::event::WindowEvent;
use winit::keyboard::ModifiersState;

use crate::commands::Command;
use crate::{Editor, Gui};

#[derive(Default)]
pub struct Routing {
    /// The keys and buttons for which the game has received a press and no release yet.
    held_by_game: Vec<InputButton>,
    /// The keys that are down, whether the game or the editor received them.
    pub keys: Vec<Key>,
    /// The last event of each kind, replayed to egui when it is created.
    pub cursor: Option<WindowEvent>,
    pub modifiers: Option<WindowEvent>,
}

impl Editor {
    /// Forwards an event to the game unless the editor consumes it.
    pub(crate) fn route(&mut self, Event { input, native }: Event, game: &mut Game) {
        self.routing.track(input, native.as_ref());
        match input {
            Some(InputEvent::Press(button)) if button == Key::F1.into() => {
                return self.set_open(!self.is_open || game.simulation.is_editing(), game);
            }
            // A key that is pressed during a drag, such as Ctrl to snap, does not end it.
            Some(InputEvent::Press(_))
                if !self.gui.as_ref().is_some_and(|gui| gui.context.input(|it| it.pointer.any_down())) =>
            {
                game.workspace.begin_gesture();
            }
            _ => {}
        }
        let is_consumed = self.gui.is_some() && self.offer_to_gui(input, native.as_ref(), game);
        let (held, corner) = (&mut self.routing.held_by_game, self.panels.view.rect.min);
        match input {
            Some(InputEvent::Release(button)) if !held.contains(&button) => return,
            Some(InputEvent::Release(button)) => held.retain(|&held| held != button),
            Some(InputEvent::FocusLost) => held.clear(),
            Some(InputEvent::Touch(_, None)) => {}
            Some(InputEvent::Scale(_) | InputEvent::KeyCharacter(..) | InputEvent::FocusGained) => {}
            // The view takes the place of the game's window.
            Some(InputEvent::Resize(_)) if self.is_open => return self.view_size = None,
            _ if is_consumed || game.simulation.is_editing() => return,
            Some(InputEvent::CursorAt(at)) if self.is_open => {
                return game.push_input(InputEvent::CursorAt(at - Vec2::new(corner.x, corner.y)));
            }
            Some(InputEvent::Touch(finger, at)) if self.is_open => {
                return game.push_input(InputEvent::Touch(finger, at.map(|at| at - Vec2::new(corner.x, corner.y))));
            }
            Some(InputEvent::Press(button)) if !held.contains(&button) => held.push(button),
            _ => {}
        }
        input.into_iter().for_each(|input| game.push_input(input));
    }

    /// Sends the game a release for each held key, if the editor has captured the keyboard.
    pub(crate) fn release_keys(&mut self, game: &mut Game) {
        if self.has_keyboard() {
            let is_key = |button: &mut InputButton| Key::ALL.iter().any(|&key| *button == key.into());
            self.routing.held_by_game.extract_if(.., is_key).for_each(|key| game.push_input(InputEvent::Release(key)));
        }
    }

    /// Feeds the event to egui, and returns whether the editor consumes it.
    ///
    /// Many events may arrive between two rendered frames, and a click decides where the keys after it go. So each
    /// event that can move the focus runs its own egui pass.
    fn offer_to_gui(&mut self, input: Option<InputEvent>, native: Option<&WindowEvent>, game: &mut Game) -> bool {
        let is_grabbed = !self.is_open && game.simulation.input_state().is_cursor_grabbed;
        match native {
            Some(event @ WindowEvent::KeyboardInput { event: key, .. }) => {
                let command = self.routing.shortcut(key, input).and_then(|keys| Command::for_keys(&keys, game));
                let command = command.filter(|it| self.is_open && (it.interrupts_typing() || !self.has_keyboard()));
                if let Some(command) = command {
                    self.commit_typing(game);
                    self.panels.requests.push(command.into());
                    // A dialog that it opens takes the focus in the second pass.
                    (0..2).for_each(|_| self.pass(game));
                    return true;
                }
                let is_consumed = self.has_keyboard();
                if is_consumed
                    && self.routing.shortcut(key, input).is_some_and(|it| it == "Ctrl+V" || it == "Shift+Insert")
                {
                    self.gui.iter_mut().for_each(|gui| gui.set_clipboard(clipboard(game).read()));
                }
                if is_consumed || !key.state.is_pressed() {
                    self.feed(event);
                }
                if is_consumed && key.state.is_pressed() && !self.panels.view.is_flying {
                    self.pass(game);
                }
                is_consumed
            }
            Some(WindowEvent::MouseInput { .. } | WindowEvent::MouseWheel { .. }) if is_grabbed => false,
            Some(event @ WindowEvent::MouseInput { .. }) => {
                if self.gui.as_ref().is_some_and(|gui| gui.has_pending_input) {
                    self.pass(game);
                }
                let is_consumed = self.has_mouse();
                self.feed(event);
                // A popup that a click opens is laid out in the second pass, and accepts input from the third.
                (0..3).for_each(|_| self.pass(game));
                is_consumed
            }
            _ => {
                native.into_iter().for_each(|event| self.feed(event));
                let is_mouse =
                    matches!(input, Some(InputEvent::CursorAt(_) | InputEvent::MouseMotion(_) | InputEvent::Scroll(_)));
                let is_text = matches!(input, Some(InputEvent::Typed(_) | InputEvent::Composing(Some(_))));
                (is_mouse && !is_grabbed && self.has_mouse()) || (is_text && self.has_keyboard())
            }
        }
    }

    /// Ends the typing in a field, which then sets its value.
    pub(crate) fn commit_typing(&mut self, game: &mut Game) {
        if let Some((gui, id)) = self.gui.as_ref().and_then(|gui| Some((gui, gui.context.memory(|it| it.focused())?))) {
            gui.context.memory_mut(|memory| memory.surrender_focus(id));
            self.pass(game);
        }
    }

    fn feed(&mut self, event: &WindowEvent) {
        self.gui.iter_mut().for_each(|gui| gui.feed(event));
    }

    pub(crate) fn has_keyboard(&self) -> bool {
        let is_wanted = |gui: &Gui| gui.context.egui_wants_keyboard_input() || gui.context.any_popup_open();
        self.is_open
            && (self.panels.view.is_flying || self.panels.dialog.is_some() || self.gui.as_ref().is_some_and(is_wanted))
    }

    fn has_mouse(&self) -> bool {
        let Some(Gui { context, .. }) = &self.gui else { return false };
        let Some(WindowEvent::CursorMoved { position, .. }) = self.routing.cursor else { return self.is_open };
        let cursor = egui::pos2(position.x as f32, position.y as f32) / context.pixels_per_point();
        let is_on_area = context.layer_id_at(cursor).is_some_and(|layer| layer.order != egui::Order::Background);
        let is_on_panel = self.is_open && !(self.panels.view.is_playing && self.panels.view.rect.contains(cursor));
        is_on_area || is_on_panel || context.egui_is_using_pointer() || context.any_popup_open()
    }
}

impl Routing {
    fn track(&mut self, input: Option<InputEvent>, native: Option<&WindowEvent>) {
        match native {
            Some(WindowEvent::CursorMoved { .. }) => self.cursor = native.cloned(),
            Some(WindowEvent::ModifiersChanged(_)) => self.modifiers = native.cloned(),
            _ => {}
        }
        match input {
            Some(InputEvent::Press(button)) => self.keys.extend(Key::ALL.iter().find(|&&key| button == key.into())),
            Some(InputEvent::Release(button)) => self.keys.retain(|&key| button != key.into()),
            Some(InputEvent::FocusLost) => self.keys.clear(),
            _ => {}
        }
    }

    /// A key press with its modifiers, written as in the menus. A Latin letter is the one that the layout has.
    fn shortcut(&self, key: &winit::event::KeyEvent, input: Option<InputEvent>) -> Option<String> {
        let (InputEvent::Press(button) | InputEvent::Repeat(button)) = input? else { return None };
        let held =
            if let Some(WindowEvent::ModifiersChanged(it)) = &self.modifiers { it.state() } else { Default::default() };
        let command =
            if kumiki_native::platform::HAS_COMMAND_KEY { ModifiersState::SUPER } else { ModifiersState::CONTROL };
        let letter = key.logical_key.to_text().filter(|text| text.len() == 1 && text.starts_with(char::is_alphabetic));
        let name = letter
            .map(str::to_uppercase)
            .or_else(|| Key::ALL.iter().find(|&&it| button == it.into()).map(|it| format!("{it:?}")))?;
        let prefixes = [(command, "Ctrl+"), (ModifiersState::ALT, "Alt+"), (ModifiersState::SHIFT, "Shift+")];
        Some(prefixes.iter().filter(|it| held.contains(it.0)).map(|it| it.1).chain([&*name]).collect())
    }
}

pub fn clipboard(game: &mut Game) -> &mut dyn TextStore {
    &mut *game.simulation.split::<Clipboard>().0.0
}
