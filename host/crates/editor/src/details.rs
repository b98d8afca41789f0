//! The panel that shows what is selected: an object, a layer or the resources.

use std::rc::Rc;
use std::time::Instant;

use egui::{Button, Checkbox, Frame, Label, Popup, Response, RichText, Sense, Sides, Ui};
use foldhash::HashMap;
use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::{Schema, Value};
use kumiki::{Asset, Layer, LayerSettings, Object};
use kumiki_base::{Result, diagnostic};
use kumiki_scene::Instances;
use kumiki_sim::{Edit, Simulation};
use kumiki_world::values::value_of;
use kumiki_world::{Builtins, Flag, Owner, TypeKey, World};

use crate::Selection;
use crate::changes::{Change, EditTarget};
use crate::fields::choices::{self, Choice};
use crate::fields::{Form, labeled_row, scalars, with_tooltip};
use crate::request::Request;
use crate::test_ids::TestId;
use crate::theme::RAISED;

/// A value is read again only after this many times the duration of its last read, which throttles slow reads.
const READ_INTERVAL_FACTOR: u32 = 50;

/// A value, or why it could not be read.
type ReadResult = Rc<Result<Value>>;

#[derive(Default)]
pub struct Details {
    /// The displayed values, each with the time of its next read.
    values: HashMap<(Object, TypeKey), (ReadResult, Instant)>,
    /// The fields that have been edited and not written back, by object and type.
    pub unsaved: HashMap<(Object, String), Vec<String>>,
    shown: Selection,
}

impl Details {
    pub fn refresh(&mut self) {
        self.values.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, simulation: &Simulation, selection: Selection, out: &mut Vec<Request>) {
        if std::mem::replace(&mut self.shown, selection) != selection {
            self.refresh();
        }
        match selection {
            Selection::Object(object) => self.object(ui, simulation, object, out),
            Selection::Layer(layer) => show_layer(ui, simulation, layer, out),
            Selection::Resources => {
                ui.heading("Resources");
                let types = simulation.world().types_of(RESOURCES);
                if types.is_empty() {
                    ui.weak("No plugin has a resource.");
                }
                types.into_iter().for_each(|ty| self.component(ui, simulation, RESOURCES, ty, out));
            }
            Selection::Nothing => {
                ui.heading("Nothing is selected");
                ui.weak("Click an object in the game, or a row on the left, to see and change its fields.");
            }
        }
    }

    fn object(&mut self, ui: &mut Ui, simulation: &Simulation, object: Object, out: &mut Vec<Request>) {
        let world = simulation.world();
        let mut request = |edit: Option<Edit>| out.extend(edit.map(Change::Edit).map(Request::Change));
        ui.horizontal(|ui| {
            let mut is_active = !world.objects.has(object, Flag::Inactive);
            let switch = ui.add(Checkbox::without_text(&mut is_active)).test_id("active");
            request(switch.on_hover_text("Active").changed().then_some(Edit::SetActive { object, active: is_active }));
            let name = world.name(object).unwrap_or_default();
            let (field, typed) = scalars::text(ui, name, "no name", ui.available_width() - 70.0);
            field.test_id("name");
            request(typed.map(|name| Edit::Rename { object, name }));
            let button = ui.button("Remove").test_id("remove object").on_hover_text("Also removes its children");
            request(button.clicked().then_some(Edit::Destroy { object }));
        });
        labeled_row(ui, 0.0, "parent".into(), |ui| {
            let parent = choices::object(ui, "parent", world, world.parent(object).unwrap_or(Object::NONE));
            request(
                parent.map(|parent| Edit::SetParent { object, parent: Some(parent).filter(|&it| it != Object::NONE) }),
            );
        });
        let mut types = world.types_of(object);
        // The game's own types go before the built-in ones, because they are edited most.
        types.sort_by_key(|&ty| (ty != Builtins::TRANSFORM, world.types[ty].definition().owner == Owner::Engine));
        types.iter().for_each(|&ty| self.component(ui, simulation, object, ty, out));
        ui.add_space(4.0);
        let button = choices::dropdown(ui, "+ Add a component", ui.available_width()).test_id("add component");
        let chosen = choices::menu(&button, |search| {
            let absent = world.types.iter().filter(|(key, _)| !types.contains(key)).map(|(_, store)| store);
            let offered =
                absent.filter(|it| it.class == Class::Component && !it.is_absent() && search.matches(&it.name));
            let mut names: Vec<&String> = offered.map(|store| &store.name).collect();
            names.sort();
            names
                .into_iter()
                .map(|name| Choice { doc: simulation.type_doc(name).to_owned(), ..Choice::new(name, name.clone()) })
        });
        out.extend(
            chosen
                .map(|ty| Request::Change(Change::Edit(Edit::Add { object, ty, value: Value::Keep, disabled: false }))),
        );
    }

    fn component(&mut self, ui: &mut Ui, simulation: &Simulation, object: Object, ty: TypeKey, out: &mut Vec<Request>) {
        let store = &simulation.world().types[ty];
        ui.add_space(4.0);
        ui.push_id(&store.name, |ui| {
            if !header(ui, simulation, object, ty, out) {
                return;
            }
            if store.is_absent() {
                ui.weak("Its plugin is not loaded. This data is kept for it.");
            }
            let value = self.value(simulation.world(), object, ty);
            let unsaved = self.unsaved.get(&(object, store.name.clone())).map_or(&[][..], Vec::as_slice);
            let mut form = Form::new(
                simulation,
                &store.definition().schema,
                &store.name,
                (object != RESOURCES).then_some(unsaved),
            );
            match &*value {
                Ok(value) => form.show(ui, value),
                Err(error) => _ = ui.colored_label(ui.visuals().error_fg_color, error.to_string()),
            }
            let target = EditTarget::Data(object, store.name.clone());
            out.extend(form.changed.map(|(path, value)| Request::Change(Change::Set { target, path, value })));
            if let Some((field, button)) = form.save_button {
                let file = choose_file(&button, simulation, object);
                out.extend(file.map(|file| Request::WriteBack { object, ty, field: Some(field), file }));
            }
        });
    }

    fn value(&mut self, world: &World, object: Object, ty: TypeKey) -> ReadResult {
        let now = Instant::now();
        if let Some((value, _)) = self.values.get(&(object, ty)).filter(|(_, due)| now < *due) {
            return Rc::clone(value);
        }
        let value = world.value(object, ty).unwrap_or(Ok(Value::Keep));
        let value = Rc::new(value.map_err(|failure| diagnostic!("Reading it panicked {failure}")));
        self.values.insert((object, ty), (Rc::clone(&value), now + now.elapsed() * READ_INTERVAL_FACTOR));
        value
    }
}

/// Returns whether the component is expanded.
fn header(ui: &mut Ui, simulation: &Simulation, object: Object, ty: TypeKey, out: &mut Vec<Request>) -> bool {
    let (world, id) = (simulation.world(), ui.make_persistent_id("folded"));
    let name = &world.types[ty].name;
    let is_folded = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let mut is_enabled = world.enabled(object, ty) != Some(false);
    let title = RichText::new(format!("{} {name}", if is_folded { "▸" } else { "▾" }));
    let title = Label::new(if is_enabled { title.strong() } else { title.weak() }).truncate().sense(Sense::CLICK);
    let buttons = |ui: &mut Ui| {
        if object == RESOURCES {
            return;
        }
        let remove = ui.add(Button::new("✕").frame(false)).test_id(format_args!("remove {name}"));
        if remove.on_hover_text("Remove this component").clicked() {
            out.push(Request::Change(Change::Edit(Edit::Remove { object, ty: name.clone() })));
        }
        let switch = ui.add(Checkbox::without_text(&mut is_enabled)).test_id(format_args!("enable {name}"));
        if switch.on_hover_text("Enabled").changed() {
            out.push(Request::Change(Change::Edit(Edit::Enable { object, ty: name.clone(), enabled: is_enabled })));
        }
        let save = ui.add(Button::new("Save").small()).test_id(format_args!("save {name}"));
        let save = save.on_hover_text("Write the fields that differ to the scene or prefab file");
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

fn show_layer(ui: &mut Ui, simulation: &Simulation, layer: Layer, out: &mut Vec<Request>) {
    let (state, schema) = (&simulation.world().layers[layer], Schema::of::<LayerSettings>());
    ui.heading(format!("Layer {}", state.name));
    let mut form = Form::new(simulation, &schema, "layer", None);
    form.show(ui, &value_of(&state.settings));
    out.extend(
        form.changed
            .map(|(path, value)| Request::Change(Change::Set { target: EditTarget::Layer(layer), path, value })),
    );
}
