//! Letting the player bind keys and buttons.

use kumiki::prelude::*;

use super::spawn_row;
use crate::theme::Look;
use crate::widgets;

/// How long it waits for a key, so that a player with only a pad can leave it too.
const WAIT_SECONDS: f32 = 5.0;

/// Fills its object with a `Rebind` button for each action.
#[behavior]
#[derive(Default)]
struct Bindings {
    /// The actions and directions to list, such as `jump` and `move.left`. With none, it lists all.
    actions: Vec<String>,
}

impl Behavior for Bindings {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let all = cx.input().bindings().into_iter().map(|(action, _)| action).collect();
        for action in if self.actions.is_empty() { all } else { self.actions.clone() } {
            let words = action.replace(['.', '_'], " ");
            let text = words.chars().take(1).flat_map(char::to_uppercase).chain(words.chars().skip(1)).collect();
            let button = widgets::Button { text, ..Default::default() };
            spawn_row(cx, me, &format!("bind {action}"), (button, Rebind { action, ..Rebind::default() }))?;
        }
        Ok(())
    }
}

/// On a `ui.Button`, shows an action's bindings, and after a click takes the next key or button for it.
#[behavior]
#[derive(Default)]
struct Rebind {
    action: String,
    seconds_left: f32,
    /// What was just bound. The button keeps the input until that is released, so that it does nothing else.
    taken: Option<InputButton>,
}

impl Behavior for Rebind {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        self.show(cx, me)
    }

    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let (input, was_busy) = (cx.input(), self.is_busy());
        self.taken.take_if(|&mut taken| !input.held(taken));
        if self.seconds_left > 0.0 {
            self.taken = input.any_pressed();
            self.seconds_left = if self.taken.is_some() { 0.0 } else { self.seconds_left - cx.unscaled_delta() };
            self.taken.filter(|&it| it != Key::Escape.into()).into_iter().for_each(|button| self.bind(cx, button));
        } else if !was_busy && cx.get::<Button>(me).is_ok_and(|button| button.clicked) {
            self.seconds_left = WAIT_SECONDS;
        }
        if self.is_busy() != was_busy {
            let mut button = cx.get_mut::<Button>(me)?;
            [button.keeps_left_right, button.keeps_up_down, button.keeps_confirm] = [!was_busy; 3];
            if was_busy { cx.remove::<Blocker>(me) } else { cx.add(me, Blocker { modal: true, ..Blocker::default() }) }
        }
        self.show(cx, me)
    }
}

impl Rebind {
    fn is_busy(&self) -> bool {
        self.seconds_left > 0.0 || self.taken.is_some()
    }

    /// It replaces the first binding of the same kind of device. An action that had it gets that one instead.
    fn bind(&self, cx: &Context, button: InputButton) {
        let (is_pad, all) =
            (|it: InputButton| PadButton::ALL.iter().any(|&pad| it == pad.into()), cx.input().bindings());
        let Some((_, own)) = all.iter().find(|(action, own)| *action == self.action && !own.contains(&button)) else {
            return;
        };
        let old = own.iter().copied().find(|&it| is_pad(it) == is_pad(button));
        cx.rebind(
            &self.action,
            own.iter().map(|&it| if Some(it) == old { button } else { it }).chain(old.is_none().then_some(button)),
        );
        for (action, buttons) in all.iter().filter(|(_, buttons)| buttons.contains(&button)) {
            cx.rebind(action, buttons.iter().filter_map(|&it| if it == button { old } else { Some(it) }));
        }
    }

    fn show(&self, cx: &Context, me: Object) -> Result {
        let (input, look) = (cx.input(), Look::current(cx)?);
        let found = input.bindings().into_iter().find(|(action, _)| *action == self.action);
        let (_, buttons) = found.ok_or_else(|| Error::new(format!("kumiki.toml has no action `{}`", self.action)))?;
        cx.get_mut::<widgets::Button>(me)?.detail = match &buttons[..] {
            _ if self.seconds_left > 0.0 => look.translate("Press a key…").to_owned(),
            [] => "—".to_owned(),
            buttons => buttons.iter().map(|&button| input.label(button)).collect::<Vec<_>>().join(", "),
        };
        Ok(())
    }
}

/// On a button, goes back to the game's own bindings.
#[component]
#[derive(Default)]
struct ResetBindings;

#[handler]
fn reset(cx: &Context, _: &Clicked, _: &ResetBindings) {
    cx.reset_bindings();
}
