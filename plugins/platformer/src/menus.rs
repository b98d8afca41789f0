//! The title, name entry, pausing and the readouts.

use kumiki::Bundle;
use kumiki::prelude::*;

use crate::ui;

/// One playthrough.
#[resource]
pub struct Journey {
    pub name: String,
    pub sparks: u32,
    pub falls: u32,
}

impl Default for Journey {
    fn default() -> Self {
        Self { name: "Kit".into(), sparks: 0, falls: 0 }
    }
}

pub fn open(cx: &Context, prefab: &str, overrides: impl Bundle) {
    cx.spawn_prefab(cx.find_layer("menu").unwrap_or_default(), prefab, overrides);
}

/// What a button leads to.
#[component]
#[derive(Default)]
struct Link {
    prefab: String,
    scene: String,
}

#[handler]
fn follow_link(cx: &Context, _: &Clicked, link: &Link) {
    cx.play_sound("sounds/tick.wav");
    if link.scene.is_empty() { open(cx, &link.prefab, ()) } else { cx.change_scene(&link.scene) }
}

/// On the name field, and on the button beside it.
#[component]
#[derive(Default)]
struct Begin {
    field: Object,
}

#[handler]
fn begin_by_key(cx: &Context, _: &ui::Submitted, begin: &Begin, journey: &mut Journey) -> Result {
    let field = cx.get::<ui::TextField>(begin.field)?;
    let name = if field.text.trim().is_empty() { &field.placeholder } else { field.text.trim() };
    *journey = Journey { name: name.to_owned(), ..Journey::default() };
    cx.change_scene("lantern-forest");
    Ok(())
}

#[handler]
fn begin_by_click(cx: &Context, _: &Clicked, begin: &Begin) {
    cx.send(begin.field, ui::Submitted {});
}

/// Pauses the world while a menu or a dialogue is open.
#[behavior]
#[derive(Default)]
struct Pauser;

impl Behavior for Pauser {
    fn update(&mut self, cx: &Context, _: Object) -> Result {
        let is_open = cx.query::<&ui::Panel>()?.iter().any(|panel| panel.modal);
        cx.set_paused(cx.find_layer("world").unwrap_or_default(), is_open);
        if !is_open && cx.input().pressed("back") {
            open(cx, "lantern/pause", ());
            let Journey { name, sparks, .. } = &*cx.resource::<Journey>()?;
            let text = format!("{name}  ◆ {sparks}");
            cx.patch_resource(|summary: &mut ui::SaveSummary| summary.text = text);
        }
        Ok(())
    }
}

/// Gives its label the values `{name}`, `{sparks}` and `{falls}`.
#[component]
#[derive(Default)]
struct Readout;

#[on_add]
fn fill_in(cx: &Context, me: Object, _: &Readout, Journey { name, sparks, falls }: &Journey) {
    let values = [("name", name.clone()), ("sparks", sparks.to_string()), ("falls", falls.to_string())];
    cx.patch(me, |label: &mut ui::Label| label.values = values.map(|(key, value)| (key.to_owned(), value)).into());
}

#[processor]
fn keep_current(cx: &Context, journey: &Journey, readouts: Query<(Object, &Readout)>) {
    readouts.iter().for_each(|(object, readout)| fill_in(cx, object, readout, journey));
}
