//! A box that types out lines, and can end with a question.

use kumiki::prelude::*;

use super::spawn_row;
use crate::theme::Look;
use crate::widgets::{self, Label};

/// On the root of the prefab `ui/dialogue`. A click or a confirm key finishes the line, and then goes to the next. After
/// the last, the object is destroyed.
#[behavior]
struct Dialogue {
    speaker: String,
    /// They are translated, and can have markup.
    lines: Vec<String>,
    /// What replaces each `{name}` in them.
    values: IndexMap<String, String>,
    /// The answers to choose from after the last line.
    choices: Vec<String>,
    characters_per_second: f32,
    /// Set by the plugin: the line that is showing.
    line: usize,
    /// Set by the plugin: how many of its characters show.
    shown: f32,
}

impl Default for Dialogue {
    fn default() -> Self {
        let (speaker, lines, values, choices) = Default::default();
        Self { speaker, lines, values, choices, characters_per_second: 45.0, line: 0, shown: 0.0 }
    }
}

/// Broadcast when a dialogue ends.
#[message]
#[derive(Default)]
struct DialogueEnded {
    dialogue: Object,
    /// The index of the chosen answer, if it had any.
    choice: Option<u32>,
}

#[component]
#[derive(Default)]
struct Answer {
    dialogue: Object,
    index: u32,
}

impl Behavior for Dialogue {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        self.show(cx, me).map(drop)
    }

    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let (is_clicked, length) = (cx.get::<Button>(me).is_ok_and(|it| it.clicked), self.show(cx, me)?);
        let (was_complete, asks) =
            (self.shown >= length, self.line + 1 >= self.lines.len() && !self.choices.is_empty());
        self.shown =
            if is_clicked { length } else { length.min(self.shown + self.characters_per_second * cx.unscaled_delta()) };
        let answers = part(cx, me, "choices")?;
        if asks && self.shown >= length && cx.children(answers).next().is_none() {
            cx.remove::<widgets::Button>(me);
            cx.remove::<Button>(me);
            for (index, text) in (0..).zip(&self.choices) {
                spawn_row(
                    cx,
                    answers,
                    text,
                    (widgets::Button { text: text.clone(), ..Default::default() }, Answer { dialogue: me, index }),
                )?;
            }
        } else if is_clicked && was_complete && self.line + 1 < self.lines.len() {
            (self.line, self.shown) = (self.line + 1, 0.0);
        } else if is_clicked && was_complete && !asks {
            end(cx, me, None);
        }
        self.show(cx, me).map(drop)
    }
}

impl Dialogue {
    /// Returns the line's length.
    fn show(&self, cx: &Context, me: Object) -> Result<f32> {
        for (name, text) in
            [("speaker", self.speaker.as_str()), ("text", self.lines.get(self.line).map_or("", String::as_str))]
        {
            let mut label = cx.get_mut::<Label>(part(cx, me, name)?)?;
            text.clone_into(&mut label.text);
            label.values.clone_from(&self.values);
        }
        let mut label = cx.get_mut::<Label>(part(cx, me, "text")?)?;
        label.visible_characters = Some(self.shown as u32);
        Ok(Look::current(cx)?.label(&label).character_count() as f32)
    }
}

fn part(cx: &Context, dialogue: Object, name: &str) -> Result<Object> {
    cx.find_below(dialogue, name)
        .ok_or_else(|| Error::new(format!("a dialogue needs an object `{name}` in it, as `ui/dialogue` has")))
}

#[handler]
fn answer(cx: &Context, _: &Clicked, answer: &Answer) {
    end(cx, answer.dialogue, Some(answer.index));
}

fn end(cx: &Context, dialogue: Object, choice: Option<u32>) {
    cx.broadcast(DialogueEnded { dialogue, choice });
    cx.destroy(dialogue);
}
