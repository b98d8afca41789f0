//! The panel that shows what is selected: objects, a layer or the resources.

use std::rc::Rc;
use std::time::Instant;

use egui::{
    Align2, Button, Checkbox, Color32, FontId, Frame, Label, Popup, Rect, Response, RichText, Sense, Sides, Ui,
};
use foldhash::HashMap;
use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::{Schema, Value};
use kumiki::{Asset, Layer, LayerSettings, Object};
use kumiki_base::{Result, diagnostic};
use kumiki_runtime::Game;
use kumiki_runtime::editing::{Action, EditTarget, format_path};
use kumiki_scene::Instances;
use kumiki_scene::editing::{Placement, overridden_fields};
use kumiki_sim::Simulation;
use kumiki_world::values::value_of;
use kumiki_world::{Builtins, Flag, Owner, TypeKey, World};

use crate::commands::Command;
use crate::fields::choices::{self, Choice};
use crate::fields::{Form, labeled_row, scalars, with_tooltip};
use crate::request::Request;
use crate::test_ids::TestId;
use crate::theme::{ACCENT, PREFAB, RAISED};
use crate::tree::{Item, title};

/// How many of the selected objects are compared, to mark the fields in which they differ.
const COMPARED_LIMIT: usize = 64;
/// A value is read again only after this many times the duration of its last read, which throttles slow reads.
const READ_INTERVAL_FACTOR: u32 = 50;

/// A value, or why it could not be read.
type ReadResult = Rc<Result<Value>>;

#[derive(Default)]
pub struct Details {
    /// The displayed values, each with the time of its next read.
    values: HashMap<(Object, TypeKey), (ReadResult, Instant)>,
    /// The name field takes the focus.
    pub wants_rename: bool,
}

impl Details {
    pub fn refresh(&mut self) {
        self.values.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, game: &Game, item: Option<Item>, out: &mut Vec<Request>) {
        ui.push_id(item.map(|item| item.salt(game)), |ui| match item {
            Some(Item::Object(object)) => self.objects(ui, game, object, out),
            Some(Item::Layer(layer)) => self.layer(ui, game, layer, out),
            Some(Item::Resources) => {
                ui.heading("Resources");
                let types = game.simulation.world().types_of(RESOURCES);
                types.is_empty().then(|| ui.weak("No plugin has a resource."));
                types.into_iter().for_each(|ty| self.component(ui, game, &[RESOURCES], ty, out));
            }
            None => {
                ui.heading("Nothing is selected");
                ui.weak("Click an object in the view or in the tree, to see and change its fields.");
            }
        });
        self.wants_rename = false;
    }

    /// Shows the values of `object`. A change goes to all the selected objects.
    fn objects(&mut self, ui: &mut Ui, game: &Game, object: Object, out: &mut Vec<Request>) {
        let (world, all) = (game.simulation.world(), game.selection());
        ui.horizontal(|ui| {
            let mut is_active = !world.objects.has(object, Flag::Inactive);
            if ui.add(Checkbox::without_text(&mut is_active)).test_id("active").on_hover_text("Active").changed() {
                out.push(Request::on(game, "switch", all, all.iter().map(|&it| Action::SetActive(it, is_active))));
            }
            if all.len() > 1 {
                ui.strong(format!("{} objects", all.len()));
            } else if let Some(name) = self.name_field(ui, world.name(object).unwrap_or_default()) {
                out.push(Request::on(game, "rename", all, [Action::Rename(object, name)]));
            }
            let button = ui.button("Delete").test_id("remove object").on_hover_text("Also deletes its children");
            out.extend(button.clicked().then(|| Command::Delete.into()));
        });
        labeled_row(ui, 0.0, "parent".into(), |ui| {
            if let Some(parent) = choices::object(ui, "parent", world, world.parent(object).unwrap_or(Object::NONE)) {
                let (layer, parent) =
                    (world.layer_of(object).unwrap_or_default(), Some(parent).filter(|&it| it != Object::NONE));
                out.push(Request::on(
                    game,
                    "rearrange",
                    all,
                    [Action::Move(all.to_vec(), Placement { layer, parent, before: None })],
                ));
            }
        });
        if let (Some((prefab, _)), 1) = (game.simulation.subsystem::<Instances>().prefab_of(object), all.len()) {
            labeled_row(ui, 0.0, RichText::new("prefab").color(PREFAB), |ui| {
                show_prefab(ui, game, object, prefab, out)
            });
        }
        let mut types = world.types_of(object);
        types.retain(|&ty| all.iter().all(|&other| world.enabled(other, ty).is_some()));
        // The game's own types go before the built-in ones, because they are edited most.
        types.sort_by_key(|&ty| (ty != Builtins::TRANSFORM, world.types[ty].definition().owner == Owner::Engine));
        let button = choices::dropdown(ui, "+ Add a component", ui.available_width()).test_id("add component");
        let chosen = choices::menu(&button, |search| {
            let absent = world.types.iter().filter(|(key, _)| !types.contains(key));
            let offered =
                absent.filter(|(_, it)| it.class == Class::Component && !it.is_absent() && search.matches(&it.name));
            let mut names: Vec<(&String, TypeKey)> = offered.map(|(key, store)| (&store.name, key)).collect();
            names.sort();
            names
                .into_iter()
                .map(|(name, key)| Choice { doc: game.simulation.type_doc(name).to_owned(), ..Choice::new(name, key) })
        });
        out.extend(chosen.map(|ty| {
            let (name, lacking) = (&world.types[ty].name, all.iter().filter(|&&it| world.enabled(it, ty).is_none()));
            Request::on(
                game,
                &format!("add {name} to"),
                all,
                lacking.map(|&it| Action::Attach(it, name.clone(), Value::Keep)),
            )
        }));
        types.iter().for_each(|&ty| self.component(ui, game, all, ty, out));
    }

    fn name_field(&self, ui: &mut Ui, name: &str) -> Option<String> {
        let (field, typed) = scalars::text(ui, name, "no name", ui.available_width() - 70.0);
        if self.wants_rename {
            let mut state = egui::TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
            let ends = [0, name.chars().count()].map(egui::text::CCursor::new);
            state.cursor.set_char_range(Some(egui::text::CCursorRange::two(ends[0], ends[1])));
            state.store(ui.ctx(), field.id);
            field.request_focus();
        }
        field.test_id("name");
        typed
    }

    fn layer(&self, ui: &mut Ui, game: &Game, layer: Layer, out: &mut Vec<Request>) {
        let (state, schema) = (&game.simulation.world().layers[layer], Schema::of::<LayerSettings>());
        ui.horizontal(|ui| {
            ui.strong("Layer");
            out.extend(self.name_field(ui, &state.name).map(|name| Request::RenameLayer(layer, name)));
            out.extend(
                ui.button("Delete")
                    .test_id("remove layer")
                    .on_hover_text("Also deletes its objects")
                    .clicked()
                    .then(|| Command::Delete.into()),
            );
        });
        let mut form = Form::new(&game.simulation, &schema, "layer");
        form.show(ui, &value_of(&state.settings));
        out.extend(form.changed.map(|(path, value)| {
            let label = format!("set {} of {}", format_path("layer", &path), state.name);
            Request::Act(label, vec![Action::Set { target: EditTarget::Layer(layer), path, value }])
        }));
    }

    fn component(&mut self, ui: &mut Ui, game: &Game, all: &[Object], ty: TypeKey, out: &mut Vec<Request>) {
        let (Some((&object, others)), world) = (all.split_last(), game.simulation.world()) else { return };
        let (store, overridden) = (
            &world.types[ty],
            if others.is_empty() { overridden_fields(&game.simulation, object, ty) } else { Vec::new() },
        );
        ui.add_space(4.0);
        ui.push_id(&store.name, |ui| {
            if !header(ui, game, all, ty, overridden.contains(&String::new()), out) {
                return;
            }
            store.is_absent().then(|| ui.weak("Its plugin is not loaded. This data is kept for it."));
            let value = self.value(world, object, ty);
            let value = match &*value {
                Ok(value) => value,
                Err(error) => {
                    ui.colored_label(ui.visuals().error_fg_color, error.to_string());
                    return;
                }
            };
            let others: Vec<ReadResult> =
                others.iter().take(COMPARED_LIMIT).map(|&it| self.value(world, it, ty)).collect();
            let differs = |name: &String| {
                others.iter().any(|it| (**it).as_ref().is_ok_and(|it| it.field(name) != value.field(name)))
            };
            let mixed: Vec<String> =
                store.definition().schema.fields().iter().map(|it| it.name.clone()).filter(differs).collect();
            let mut form = Form::new(&game.simulation, &store.definition().schema, &store.name);
            (form.overridden, form.mixed) = (&overridden, &mixed);
            form.show(ui, value);
            out.extend(form.changed.map(|(path, value)| {
                let set = |&it: &Object| Action::Set {
                    target: EditTarget::Data(it, store.name.clone()),
                    path: path.clone(),
                    value: value.clone(),
                };
                Request::on(game, &format!("set {} of", format_path(&store.name, &path)), all, all.iter().map(set))
            }));
            for (field, label, end) in form.rows.into_iter().filter(|_| object != RESOURCES && others.is_empty()) {
                let (name, is_overridden) = (format!("{}.{field}", store.name), overridden.contains(&field));
                if is_overridden {
                    label.context_menu(|ui| override_buttons(ui, game, &[(object, ty, field.clone())], "", out));
                }
                if !game.simulation.is_editing() {
                    let button = end_button(
                        ui,
                        end,
                        &format!("save {name}"),
                        "⬇",
                        ui.rect_contains_pointer(label.rect.union(end)),
                    );
                    let file = choose_file(
                        &button.on_hover_text("Write this value to its scene or prefab file now"),
                        &game.simulation,
                        object,
                    );
                    out.extend(file.map(|file| Request::WriteBack { object, ty, field: Some(field), file }));
                } else if is_overridden
                    && end_button(ui, end, &format!("revert {name}"), "↺", true)
                        .on_hover_text("Revert to the prefab's value")
                        .clicked()
                {
                    out.push(Request::on(
                        game,
                        &format!("revert {name} of"),
                        all,
                        [Action::Revert(object, store.name.clone(), field)],
                    ));
                }
            }
        });
    }

    fn value(&mut self, world: &World, object: Object, ty: TypeKey) -> ReadResult {
        let now = Instant::now();
        if let Some((value, _)) = self.values.get(&(object, ty)).filter(|(_, due)| now < *due) {
            return Rc::clone(value);
        }
        let mut value = world.value(object, ty).unwrap_or(Ok(Value::Keep));
        if let (Ok(Value::Record(fields)), Builtins::TRANSFORM) = (&mut value, ty) {
            // Its fields are declared in the order of their alignment.
            fields.sort_by_key(|(name, _)| name != "position");
        }
        let value = Rc::new(value.map_err(|failure| diagnostic!("Reading it panicked {failure}")));
        self.values.insert((object, ty), (Rc::clone(&value), now + now.elapsed() * READ_INTERVAL_FACTOR));
        value
    }
}

fn end_button(ui: &Ui, rect: Rect, name: &str, sign: &str, is_shown: bool) -> Response {
    let button = ui.interact(rect, ui.make_persistent_id(name), Sense::CLICK).test_id(name);
    if is_shown || Popup::is_id_open(ui.ctx(), Popup::default_response_id(&button)) {
        let color = if button.hovered() { Color32::WHITE } else { ACCENT };
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, sign, FontId::proportional(14.0), color);
    }
    button
}

/// The instance's prefab, and a menu of what the scene overrides in the object and below it.
fn show_prefab(ui: &mut Ui, game: &Game, root: Object, prefab: Asset, out: &mut Vec<Request>) {
    let (world, path) = (game.simulation.world(), prefab.name());
    let name = path.strip_prefix("prefabs/").unwrap_or(&path).trim_end_matches(".toml");
    let can_open = game.simulation.is_editing() && path.ends_with(".toml");
    let open = ui
        .add_enabled_ui(can_open, |ui| ui.add_sized([ui.available_width() - 84.0, 20.0], Button::new(name).truncate()))
        .inner;
    out.extend(
        open.test_id("open prefab")
            .on_hover_text("Open it by itself")
            .clicked()
            .then(|| Request::Open(path.to_string())),
    );
    Popup::menu(&choices::dropdown(ui, "Overrides", ui.available_width()).test_id("overrides")).show(|ui| {
        let tree = std::iter::successors(Some(root), |&object| world.next_in_tree(root, object)).take(1000);
        let components = tree.flat_map(|object| world.types_of(object).into_iter().map(move |ty| (object, ty)));
        let all = components.flat_map(|(object, ty)| {
            overridden_fields(&game.simulation, object, ty).into_iter().map(move |it| (object, ty, it))
        });
        // Where an instance stands is no change to its prefab.
        let is_root = game.simulation.subsystem::<Instances>().prefab_of(root).is_some_and(|it| it.1);
        let all: Vec<_> = all.filter(|it| !(is_root && (it.0, it.1) == (root, Builtins::TRANSFORM))).collect();
        for it @ (object, ty, field) in &all {
            let name = format!("{}: {}.{field}", title(world, *object), world.types[*ty].name);
            ui.horizontal(|ui| {
                override_buttons(ui, game, std::slice::from_ref(it), &format!(" {name}"), out);
                ui.label(name.trim_end_matches('.'));
            });
        }
        match all.len() {
            0 => _ = ui.weak("It is as its prefab has it."),
            1 => {}
            _ => _ = ui.horizontal(|ui| (override_buttons(ui, game, &all, " all", out), ui.label("all of these"))),
        }
    });
}

/// `suffix` follows the buttons' test ids.
fn override_buttons(
    ui: &mut Ui,
    game: &Game,
    fields: &[(Object, TypeKey, String)],
    suffix: &str,
    out: &mut Vec<Request>,
) {
    let actions = [("Revert", Action::Revert as fn(_, _, _) -> _), ("Apply to the prefab", Action::ApplyToPrefab)];
    for (text, action) in actions {
        if ui.button(text).test_id(format_args!("{text}{suffix}")).clicked() {
            let types = &game.simulation.world().types;
            let actions =
                fields.iter().map(|(object, ty, field)| action(*object, types[*ty].name.clone(), field.clone()));
            out.push(Request::on(game, &format!("{}:", text.to_lowercase()), &[fields[0].0], actions));
        }
    }
}

/// Returns whether the component is expanded.
fn header(ui: &mut Ui, game: &Game, all: &[Object], ty: TypeKey, is_override: bool, out: &mut Vec<Request>) -> bool {
    let (simulation, object) = (&game.simulation, all[all.len() - 1]);
    let (world, id) = (simulation.world(), ui.make_persistent_id("folded"));
    let name = &world.types[ty].name;
    let is_folded = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let mut is_enabled = world.enabled(object, ty) != Some(false);
    let title = RichText::new(format!("{} {name}", if is_folded { "▸" } else { "▾" }));
    let title = if is_override { title.color(PREFAB) } else { title };
    let title = Label::new(if is_enabled { title.strong() } else { title.weak() }).truncate().sense(Sense::CLICK);
    let buttons = |ui: &mut Ui| {
        if object == RESOURCES {
            return;
        }
        let remove = ui.add(Button::new("✕").frame(false)).test_id(format_args!("remove {name}"));
        if remove.on_hover_text("Remove this component").clicked() {
            out.push(Request::on(
                game,
                &format!("remove {name} from"),
                all,
                all.iter().map(|&it| Action::Detach(it, name.clone())),
            ));
        }
        let switch = ui.add(Checkbox::without_text(&mut is_enabled)).test_id(format_args!("enable {name}"));
        if switch.on_hover_text("Enabled").changed() {
            out.push(Request::on(
                game,
                &format!("switch {name} of"),
                all,
                all.iter().map(|&it| Action::Enable(it, name.clone(), is_enabled)),
            ));
        }
        if simulation.is_editing() || all.len() > 1 {
            return;
        }
        let save = ui.add(Button::new("Write").small()).test_id(format_args!("save {name}"));
        let save = save.on_hover_text("Write the values that it has now to the scene or prefab file");
        out.extend(choose_file(&save, simulation, object).map(|file| Request::WriteBack {
            object,
            ty,
            field: None,
            file,
        }));
    };
    let frame = Frame::new().fill(RAISED).corner_radius(3).inner_margin(egui::Margin::symmetric(5, 1));
    let (title, ()) = frame.show(ui, |ui| Sides::new().shrink_left().show(ui, |ui| ui.add(title), buttons)).inner;
    if with_tooltip(title, simulation.type_doc(name)).test_id(format_args!("label {name}")).clicked() {
        ui.data_mut(|data| data.insert_temp(id, !is_folded));
    }
    !is_folded
}

/// The file to write after a click on `button`, or why none can be written. Opens a menu if there are several.
fn choose_file(button: &Response, simulation: &Simulation, object: Object) -> Option<Result<Asset>> {
    if !(button.clicked() || Popup::is_id_open(&button.ctx, Popup::default_response_id(button))) {
        return None;
    }
    match simulation.subsystem::<Instances>().write_targets(simulation.world(), object) {
        Err(reason) => Some(Err(reason)),
        Ok(targets) if targets.len() == 1 => Some(Ok(targets[0].file)),
        Ok(targets) => Popup::menu(button)
            .show(|ui| {
                ui.weak("Write to");
                let mut is_chosen = |text: String| ui.button(&text).test_id(format_args!("choice {text}")).clicked();
                targets.iter().find(|target| is_chosen(target.to_string())).map(|target| Ok(target.file))
            })
            .and_then(|menu| menu.inner),
    }
}
