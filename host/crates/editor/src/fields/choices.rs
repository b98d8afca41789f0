//! Pickers for an object, a layer, a file or a type.

use std::sync::Arc;

use egui::{Button, Popup, PopupCloseBehavior, Response, ScrollArea, TextEdit, Ui, vec2};
use kumiki::{Layer, Object};
use kumiki_sim::Simulation;
use kumiki_world::World;

use super::scalars;
use crate::panels::assets::DraggedAsset;
use crate::test_ids::TestId;
use crate::theme::ROW_HEIGHT;
use crate::tree::{Item, Search, title};

/// The most choices that a menu lists. The others are reached by searching.
const LIMIT: usize = 200;

pub struct Choice<T> {
    pub text: String,
    pub doc: String,
    pub value: T,
}

impl<T> Choice<T> {
    pub fn new(text: impl Into<String>, value: T) -> Self {
        Self { text: text.into(), doc: String::new(), value }
    }
}

/// A dropdown button that shows the current choice.
pub fn dropdown(ui: &mut Ui, text: &str, width: f32) -> Response {
    let button = Button::new(text).right_text("▾").truncate();
    ui.add_sized(vec2(width, ROW_HEIGHT), button)
}

/// A searchable menu under `button`. Calls `list` only when the menu opens or the search text changes.
pub fn menu<T, I>(button: &Response, list: impl FnOnce(Search) -> I) -> Option<T>
where
    T: Clone + Send + Sync + 'static,
    I: IntoIterator<Item = Choice<T>>,
{
    let (id, mut chosen) = (button.id.with("choices"), None);
    let popup = Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| {
        ui.set_width(button.rect.width().max(220.0));
        let known = ui.data(|data| data.get_temp::<(String, Arc<[Choice<T>]>)>(id)).filter(|_| !button.clicked());
        let mut typed = known.as_ref().map(|known| known.0.clone()).unwrap_or_default();
        let field = ui.add(TextEdit::singleline(&mut typed).hint_text("Search").desired_width(f32::INFINITY));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        field.request_focus();
        let known = known.filter(|known| known.0 == typed).map(|known| known.1);
        let choices = known.unwrap_or_else(|| list(Search::new(&typed)).into_iter().take(LIMIT).collect());
        ScrollArea::vertical().max_height(280.0).show(ui, |ui| {
            for (index, Choice { text, doc, value }) in choices.iter().enumerate() {
                let row = ui.add(Button::new(text).truncate()).test_id(format_args!("choice {text}"));
                if super::with_tooltip(row, doc).clicked() || (is_entered && index == 0) {
                    chosen = Some(value.clone());
                    ui.close();
                }
            }
            match choices.len() {
                0 => _ = ui.weak("Nothing matches."),
                LIMIT => _ = ui.weak("Type to find more."),
                _ => {}
            }
        });
        ui.data_mut(|data| data.insert_temp(id, (typed, choices)));
    });
    chosen
}

pub fn object(ui: &mut Ui, name: &str, world: &World, current: Object) -> Option<Object> {
    let button = dropdown(ui, &title(world, current), ui.available_width()).test_id(name);
    if let Some(&Item::Object(dropped)) = button.dnd_release_payload::<Item>().as_deref() {
        return Some(dropped);
    }
    menu(&button, |search| {
        let none = search.matches("none").then(|| Choice::new("none", Object::NONE));
        let all = (0..world.objects.index_limit() as u32).filter_map(|index| world.objects.at(index));
        let found = all.filter(move |&object| match world.name(object) {
            Some("") => search.matches(&title(world, object)),
            name => name.is_some_and(|name| search.matches(name)),
        });
        none.into_iter().chain(found.map(|object| Choice::new(title(world, object), object)))
    })
}

pub fn layer(ui: &mut Ui, name: &str, world: &World, current: Layer) -> Option<Layer> {
    let absent = if current == Layer::NONE { "none" } else { "gone" };
    let shown = world.layers.get(current).map_or(absent, |layer| &layer.name);
    menu(&dropdown(ui, shown, ui.available_width()).test_id(name), |search| {
        let all = world.layers.in_order().map(|(layer, state)| Choice::new(&state.name, layer));
        all.chain([Choice::new("none", Layer::NONE)]).filter(move |choice| search.matches(&choice.text))
    })
}

/// A path that is typed or picked from the game's files. Files in the current path's folder are listed first.
pub fn asset(ui: &mut Ui, name: &str, simulation: &Simulation, current: &str) -> Option<String> {
    let width = ui.available_width() - ROW_HEIGHT - ui.spacing().item_spacing.x;
    let (response, typed) = scalars::text(ui, current, "no file", width);
    let dropped = response.test_id(name).dnd_release_payload::<DraggedAsset>().map(|it| it.0.clone());
    let button = ui.add_sized(vec2(ROW_HEIGHT, ROW_HEIGHT), Button::new("▾")).on_hover_text("Choose a file");
    let chosen = menu(&button, |search| {
        let folder = |path: &str| path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
        let mut paths = simulation.assets().folders().list("");
        paths.retain(|path| search.matches(path));
        paths.sort_by_cached_key(|path| folder(path) != folder(current));
        paths.into_iter().map(|path| Choice::new(&path, path.clone()))
    });
    typed.or(chosen).or(dropped)
}
