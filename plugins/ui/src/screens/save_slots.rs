//! A list of saves to write or to load.

use kumiki::prelude::*;

use super::spawn_row;
use crate::theme::Look;
use crate::widgets;

/// Fills its object with a button for each of the saves `slot-1`, `slot-2` and so on.
#[behavior]
struct SaveSlots {
    count: u8,
    /// Whether a click saves, or else loads.
    saves: bool,
}

impl Default for SaveSlots {
    fn default() -> Self {
        Self { count: 3, saves: false }
    }
}

/// What the next save says about itself in the list, such as the level and the score. The game keeps it current.
#[resource]
#[derive(Default)]
struct SaveSummary {
    text: String,
}

impl Behavior for SaveSlots {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let name = |number: u8| format!("slot-{number}");
        let first = (1..=self.count).find(|&number| self.saves || cx.has_save(&name(number)));
        for number in 1..=self.count {
            let slot = Slot { name: name(number), number, saves: self.saves, is_asking: false };
            let button = Button { focused: first == Some(number), ..Button::default() };
            spawn_row(
                cx,
                me,
                &format!("slot {number}"),
                (widgets::Node::default(), widgets::Button::default(), button, slot),
            )?;
        }
        Ok(())
    }
}

#[behavior]
#[derive(Default)]
struct Slot {
    name: String,
    number: u8,
    saves: bool,
    /// A click on a used slot has asked whether to overwrite it.
    is_asking: bool,
}

impl Behavior for Slot {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        self.show(cx, me, None)
    }

    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let Ok(button) = cx.get::<Button>(me).map(|it| *it) else { return Ok(()) };
        if button.clicked && !self.saves {
            cx.load(&self.name);
        } else if button.clicked && (std::mem::take(&mut self.is_asking) || !cx.has_save(&self.name)) {
            cx.save_with_summary(&self.name, &cx.resource::<SaveSummary>()?.text);
        } else if button.clicked {
            self.is_asking = true;
            self.show(cx, me, Some("Overwrite?"))?;
        } else if !button.has_keys && std::mem::take(&mut self.is_asking) {
            self.show(cx, me, None)?;
        }
        Ok(())
    }
}

impl Slot {
    fn show(&self, cx: &Context, me: Object, note: Option<&str>) -> Result {
        let (look, save) = (Look::current(cx)?, cx.saves().into_iter().find(|save| save.name == self.name));
        cx.get_mut::<widgets::Node>(me)?.disabled = save.is_none() && !self.saves;
        let summary = save.as_ref().map(|save| save.summary.as_str()).filter(|it| !it.is_empty() && note.is_none());
        let detail = summary
            .unwrap_or(look.translate(note.unwrap_or(if save.is_some() { "Saved" } else { "Empty" })))
            .to_owned();
        *cx.get_mut(me)? =
            widgets::Button { text: format!("{} {}", look.translate("Slot"), self.number), detail, flat: false };
        Ok(())
    }
}

#[handler]
fn show_saved(cx: &Context, me: Object, slot: &Slot, saved: &Saved) -> Result {
    if saved.name == slot.name { slot.show(cx, me, saved.error.as_ref().map(|_| "Could not save")) } else { Ok(()) }
}

#[handler]
fn show_not_loaded(cx: &Context, me: Object, slot: &Slot, loaded: &Loaded) -> Result {
    if loaded.name == slot.name && loaded.error.is_some() { slot.show(cx, me, Some("Could not load")) } else { Ok(()) }
}
