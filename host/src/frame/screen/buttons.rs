//! Focus, hover, press and click.
//!
//! This runs before any plugin code of the frame, so the press that opens a menu is over when the menu first looks.

use kumiki::{Button, Clicked, InputButton, MouseButton, Object};
use kumiki_world::Builtins;

use super::targets::{Target, neighbor};
use crate::frame::Simulation;
use crate::frame::queue::Action;
use crate::frame::registry::PluginId;

impl Simulation {
    pub(super) fn work_buttons(&mut self) {
        for place in 0..self.world.types[Builtins::BUTTON].tables().len() {
            let table = self.world.types[Builtins::BUTTON].tables()[place];
            for button in self.world.builtin_column_mut::<Button>(table, Builtins::BUTTON).unwrap_or_default() {
                (button.hovered, button.pressed, button.clicked) = (false, false, false);
            }
        }
        let Some(layer) = self.menu_layer() else {
            self.screen.menu.armed = Object::NONE;
            return;
        };
        let mut targets = std::mem::take(&mut self.screen.targets);
        self.list_targets(layer, &mut targets);
        let hovered = topmost_under_cursor(&targets);
        let focus = self.move_focus(&targets, hovered);
        let confirmed = focus.filter(|_| self.input.menu().confirms);
        let clicked = self.follow_mouse(hovered).or(confirmed);
        for Target { object, .. } in targets.drain(..) {
            let is_held = hovered == Some(object) && self.screen.menu.armed == object;
            if let Some(button) = self.world.builtin_mut::<Button>(object, Builtins::BUTTON) {
                let [focused, hovered, clicked] = [focus, hovered, clicked].map(|chosen| chosen == Some(object));
                *button = Button { focused, hovered, clicked, pressed: is_held || clicked, ..*button };
            }
        }
        self.screen.targets = targets;
        if let Some(object) = clicked {
            let message = self.world.stage_builtin(Builtins::CLICKED, Clicked {});
            self.ask(PluginId::ENGINE, Action::Send(object, message));
        }
    }

    fn move_focus(&mut self, targets: &[Target], hovered: Option<Object>) -> Option<Object> {
        let usable = || targets.iter().filter(|target| !target.button.locked);
        let marked = || usable().filter(|target| target.button.focused);
        // A mark that the engine did not make is the game's wish.
        let current = marked().find(|target| target.object != self.screen.menu.focus).or_else(|| marked().next());
        let current = current.or_else(|| usable().next())?;
        let input = self.input.state();
        // A cursor that merely rests on a button leaves the focus to the keys.
        let pointed = hovered.filter(|_| input.cursor_motion != [0.0; 2] || input.pressed.contains(left_button()));
        let stepped = neighbor(current.center, self.input.menu().step, usable());
        self.screen.menu.focus = stepped.or(pointed).unwrap_or(current.object);
        Some(self.screen.menu.focus)
    }

    /// Returns the button on which the mouse has gone down and now comes up.
    fn follow_mouse(&mut self, hovered: Option<Object>) -> Option<Object> {
        let (input, armed) = (self.input.state(), &mut self.screen.menu.armed);
        let [pressed, released, held] =
            [&input.pressed, &input.released, &input.held].map(|it| it.contains(left_button()));
        // With both in one frame, the press came first unless the button is down now.
        if pressed && !held {
            *armed = hovered.unwrap_or_default();
        }
        let clicked = hovered.filter(|hovered| released && hovered == armed);
        if pressed || !held {
            *armed = hovered.filter(|_| held).unwrap_or_default();
        }
        clicked
    }
}

/// A locked button covers those under it.
fn topmost_under_cursor(targets: &[Target]) -> Option<Object> {
    let under = targets.iter().filter_map(|target| Some((target.height_under_cursor?, target)));
    let (_, topmost) = under.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (!topmost.button.locked).then_some(topmost.object)
}

fn left_button() -> u16 {
    InputButton::from(MouseButton::Left).code()
}
