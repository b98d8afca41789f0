//! The property editor: one row of widgets for each part of a value, chosen by its schema, or else by the value itself.

pub mod choices;
mod collections;
pub mod scalars;

use choices::Choice;
use egui::{Align, Button, Layout, Rect, Response, RichText, Sense, Ui, UiBuilder, vec2};
use kumiki::value::{FieldInfo, Kind, Node, NodeId, Schema, Value};
use kumiki_runtime::editing::{Step, format_path};
use kumiki_sim::Simulation;

use crate::test_ids::TestId;
use crate::theme::{ACCENT, PREFAB, ROW_HEIGHT};

const INDENT: f32 = 10.0;
/// The fraction of a row's width that its label takes.
const LABEL_FRACTION: f32 = 0.36;
/// The width of the small button at the end of a row.
const END_WIDTH: f32 = 20.0;

/// The fields of one component or resource.
pub struct Form<'a> {
    simulation: &'a Simulation,
    schema: &'a Schema,
    root: &'a str,
    /// The fields that override a prefab, and those in which the selected objects differ.
    pub overridden: &'a [String],
    pub mixed: &'a [String],
    path: Vec<Step>,
    depth: usize,
    /// The innermost field that is being shown.
    field: Option<&'a FieldInfo>,
    /// The path of the part that the user changed, and its new value.
    pub changed: Option<(Vec<Step>, Value)>,
    /// The value's own fields, each with its label and the free space at the end of its row.
    pub rows: Vec<(String, Response, Rect)>,
}

#[derive(Clone, Copy)]
struct Label<'a> {
    text: &'a str,
    doc: &'a str,
    is_removable: bool,
}

impl<'a> Form<'a> {
    pub fn new(simulation: &'a Simulation, schema: &'a Schema, root: &'a str) -> Self {
        Self {
            simulation,
            schema,
            root,
            overridden: &[],
            mixed: &[],
            path: Vec::new(),
            depth: 0,
            field: None,
            changed: None,
            rows: Vec::new(),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, value: &Value) {
        match value {
            Value::Record(_) => self.parts(ui, value, Schema::ROOT),
            _ => _ = self.row(ui, Label { text: "value", doc: "", is_removable: false }, value, Schema::ROOT),
        }
    }

    /// Shows a value's row, and those of its parts if it is expanded. Returns whether its remove button was clicked.
    fn row(&mut self, ui: &mut Ui, label: Label<'_>, value: &Value, node: NodeId) -> bool {
        let (id, name) = (ui.make_persistent_id("unfolded"), self.name());
        let can_fold = self.has_rows(value, node);
        let starts_unfolded = matches!(value, Value::Variant(..) | Value::Option(_));
        let is_unfolded = can_fold && ui.data(|data| data.get_temp(id)).unwrap_or(starts_unfolded);
        let field = match &self.path[..] {
            [Step::Field(field)] => Some(field.clone()),
            _ => None,
        };
        let text = match (can_fold, is_unfolded) {
            (false, _) => RichText::new(label.text),
            (true, is_unfolded) => RichText::new(format!("{} {}", if is_unfolded { "▾" } else { "▸" }, label.text)),
        };
        let is_among = |all: &[String]| field.as_ref().is_some_and(|field| all.contains(field));
        let is_mixed = is_among(self.mixed);
        let text = if is_mixed {
            text.color(ACCENT).italics()
        } else if is_among(self.overridden) {
            text.color(PREFAB)
        } else {
            text
        };
        let (caption, end) = labeled_row(ui, self.indent(), text, |ui| self.widget(ui, &name, value, node));
        let caption = caption.test_id(format_args!("label {name}")).on_hover_ui(|ui| {
            ui.monospace(format!("{}: {}", label.text, self.node(node).name).trim_end_matches([':', ' ']));
            if !label.doc.is_empty() {
                ui.label(label.doc);
            }
            if is_mixed {
                ui.colored_label(ACCENT, "The selected objects differ here. This is the value of the last one.");
            }
        });
        if caption.clicked() && can_fold {
            ui.data_mut(|data| data.insert_temp(id, !is_unfolded));
        }
        let is_removed = label.is_removable && {
            let button =
                ui.new_child(UiBuilder::new().max_rect(end)).add_sized(end.size(), Button::new("✕").frame(false));
            button.test_id(format_args!("remove {name}")).on_hover_text("Remove").clicked()
        };
        self.rows.extend(field.map(|field| (field, caption, end)));
        if is_unfolded {
            self.depth += 1;
            self.parts(ui, value, node);
            self.depth -= 1;
        }
        is_removed
    }

    fn has_rows(&self, value: &Value, node: NodeId) -> bool {
        match value {
            Value::Record(fields) => !fields.is_empty(),
            Value::List(items) => !self.is_vector(items, node),
            Value::Map(_) => true,
            Value::Option(Some(inner)) => self.has_rows(inner, self.inner(node)),
            Value::Variant(_, fields) => self.has_rows(fields, node),
            _ => false,
        }
    }

    fn is_vector(&self, items: &[Value], node: NodeId) -> bool {
        let is_number = |item: &Value| matches!(item, Value::Int(_) | Value::F32(_) | Value::F64(_));
        !matches!(self.node(node).kind, Kind::List(_)) && (1..=4).contains(&items.len()) && items.iter().all(is_number)
    }

    /// Shows the widget beside the label.
    fn widget(&mut self, ui: &mut Ui, name: &str, value: &Value, node: NodeId) {
        let (info, world, width) = (self.node(node), self.simulation.world(), ui.available_width());
        let changed = match value {
            &Value::Bool(mut is_on) => {
                ui.checkbox(&mut is_on, "").test_id(name).changed().then_some(Value::Bool(is_on))
            }
            Value::Int(_) | Value::F32(_) | Value::F64(_) => {
                named(name, scalars::number(ui, value, info, self.field, width))
            }
            Value::Text(path) if info.kind == Kind::Asset => {
                choices::asset(ui, name, self.simulation, path).map(Value::Text)
            }
            Value::Text(text) => {
                let typed =
                    named(name, scalars::lines(ui, text, "", width, self.field.is_some_and(|it| it.is_multiline)));
                typed.filter(|typed| info.kind != Kind::Char || typed.chars().count() == 1).map(Value::Text)
            }
            &Value::Rotation(rotation) => scalars::rotation(ui, name, rotation),
            &Value::Color(color) => scalars::color(ui, name, color),
            &Value::Object(object) => choices::object(ui, name, world, object).map(Value::Object),
            &Value::Layer(layer) => choices::layer(ui, name, world, layer).map(Value::Layer),
            Value::List(items) if self.is_vector(items, node) => return self.vector(ui, name, items, node),
            Value::Option(inner) => return self.option(ui, name, inner.as_deref(), node),
            Value::Variant(current, _) => variants(ui, name, current, &info.kind),
            Value::List(items) => weak_label(ui, format!("{} items", items.len())),
            Value::Map(entries) => weak_label(ui, format!("{} entries", entries.len())),
            Value::Record(_) => weak_label(ui, info.name.clone()),
            Value::Bytes(bytes) => weak_label(ui, format!("{} bytes that only the plugin can read", bytes.len())),
            Value::Keep => weak_label(ui, "its default".to_owned()),
        };
        changed.into_iter().for_each(|changed| self.change(changed));
    }

    fn vector(&mut self, ui: &mut Ui, name: &str, items: &[Value], node: NodeId) {
        let (width, info) = (scalars::split_width(ui, items.len()), self.node(self.inner(node)));
        for (index, item) in items.iter().enumerate() {
            let (response, changed) = scalars::number(ui, item, info, self.field, width);
            let response = response.test_id(format_args!("{name}.{index}"));
            if self.node(node).name.contains("Vec") {
                scalars::mark_axis(ui, &response, index);
            }
            if let Some(changed) = changed {
                self.changed = Some(([&self.path[..], &[Step::Item(index)]].concat(), changed));
            }
        }
    }

    fn option(&mut self, ui: &mut Ui, name: &str, inner: Option<&Value>, node: NodeId) {
        let mut is_some = inner.is_some();
        // Without a schema the inner type is unknown, so `None` cannot be turned into `Some`.
        let can_switch = is_some || self.node(node).kind != Kind::Any;
        let switch = egui::Checkbox::new(&mut is_some, if inner.is_some() { "" } else { "none" });
        if ui.add_enabled(can_switch, switch).test_id(format_args!("some {name}")).changed() {
            self.change(Value::Option(is_some.then(Box::default)));
        }
        if let Some(inner) = inner {
            self.within(ui, Step::Some, |form, ui| form.widget(ui, name, inner, form.inner(node)));
        }
    }

    fn parts(&mut self, ui: &mut Ui, value: &Value, node: NodeId) {
        match (value, &self.node(node).kind) {
            (Value::Record(given), Kind::Record { fields, .. }) => self.fields(ui, given, fields, node),
            (Value::Record(given), _) => self.fields(ui, given, &[], node),
            (Value::Variant(name, inner), kind) => {
                let variants = if let Kind::Enum { variants, .. } = kind { &variants[..] } else { &[] };
                let fields = variants.iter().find(|variant| variant.name == *name).map_or(&[][..], |it| &it.fields);
                self.within(ui, Step::Variant(name.clone()), |form, ui| match &**inner {
                    Value::Record(given) => form.fields(ui, given, fields, node),
                    inner => form.parts(ui, inner, node),
                });
            }
            (Value::Option(Some(inner)), _) => {
                self.within(ui, Step::Some, |form, ui| form.parts(ui, inner, form.inner(node)))
            }
            (Value::List(items), _) => self.list(ui, items, node),
            (Value::Map(entries), _) => self.map(ui, entries, node),
            _ => {}
        }
    }

    /// A field that is missing from `known` uses the schema node of its record.
    fn fields(&mut self, ui: &mut Ui, given: &[(String, Value)], known: &'a [FieldInfo], node: NodeId) {
        for (name, value) in given {
            let field = known.iter().find(|field| field.name == *name);
            let (doc, node) = field.map_or(("", node), |it| (&it.doc, it.node));
            self.field = field;
            let label = Label { text: name, doc, is_removable: false };
            self.within(ui, Step::Field(name.clone()), |form, ui| form.row(ui, label, value, node));
        }
    }

    fn within<R>(&mut self, ui: &mut Ui, step: Step, show: impl FnOnce(&mut Self, &mut Ui) -> R) -> R {
        let salt = format!("{step:?}");
        self.path.push(step);
        let result = ui.push_id(salt, |ui| show(self, ui)).inner;
        self.path.pop();
        result
    }

    fn change(&mut self, value: Value) {
        self.changed = Some((self.path.clone(), value));
    }

    fn node(&self, node: NodeId) -> &'a Node {
        self.schema.unboxed(node)
    }

    fn inner(&self, node: NodeId) -> NodeId {
        match self.node(node).kind {
            Kind::Option(inner) | Kind::Array { item: inner, .. } => inner,
            _ => node,
        }
    }

    fn name(&self) -> String {
        format_path(self.root, &self.path)
    }

    fn indent(&self) -> f32 {
        self.depth.min(6) as f32 * INDENT
    }
}

/// Shows a label with widgets beside it. Returns the label's response and the free space at the end of the row.
pub fn labeled_row(ui: &mut Ui, indent: f32, label: RichText, widgets: impl FnOnce(&mut Ui)) -> (Response, Rect) {
    let whole = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), ROW_HEIGHT));
    let (left, rest) = whole.split_left_right_at_fraction(LABEL_FRACTION);
    let (middle, end) = rest.split_left_right_at_x(whole.right() - END_WIDTH);
    let child = |ui: &mut Ui, salt: &str, rect: Rect| {
        let mut child =
            ui.new_child(UiBuilder::new().id_salt(salt).max_rect(rect).layout(Layout::left_to_right(Align::Center)));
        child.shrink_clip_rect(Rect::from_x_y_ranges(rect.x_range().expand(1.0), egui::Rangef::EVERYTHING));
        child
    };
    let label = egui::Label::new(label).truncate().show_tooltip_when_elided(false).sense(Sense::CLICK);
    let label = child(ui, "label", left.with_min_x(left.left() + indent).with_max_x(left.right() - 4.0)).add(label);
    let mut inside = child(ui, "widgets", middle);
    inside.spacing_mut().item_spacing.x = 3.0;
    inside.spacing_mut().button_padding.x = 3.0;
    widgets(&mut inside);
    // An oversized widget must not widen the panel.
    ui.advance_cursor_after_rect(whole.with_max_y(whole.bottom().max(inside.min_rect().bottom())));
    (label, end)
}

/// Shows a doc comment, if there is one, as the widget's tooltip.
pub fn with_tooltip(response: Response, doc: &str) -> Response {
    if doc.is_empty() { response } else { response.on_hover_text(doc) }
}

fn named<T>(name: &str, (response, changed): (Response, Option<T>)) -> Option<T> {
    response.test_id(name);
    changed
}

fn weak_label(ui: &mut Ui, text: String) -> Option<Value> {
    ui.add(egui::Label::new(RichText::new(text).weak()).truncate());
    None
}

/// A variant whose fields take their defaults.
fn variant(name: &str) -> Value {
    Value::Variant(name.to_owned(), Box::new(Value::Record(Vec::new())))
}

fn variants(ui: &mut Ui, name: &str, current: &str, kind: &Kind) -> Option<Value> {
    let Kind::Enum { variants, .. } = kind else { return weak_label(ui, current.to_owned()) };
    let chosen = choices::menu(&choices::dropdown(ui, current, ui.available_width()).test_id(name), |search| {
        let found = variants.iter().filter(move |variant| search.matches(&variant.name));
        found.map(|variant| Choice { doc: variant.doc.clone(), ..Choice::new(&variant.name, variant.name.clone()) })
    });
    chosen.filter(|chosen| chosen != current).map(|chosen| variant(&chosen))
}
