//! Paged editors for lists and maps.

use std::ops::Range;

use egui::{Button, DragValue, Ui};
use kumiki::value::{Kind, NodeId, Value};
use kumiki_runtime::editing::value_at_mut;

use super::{Form, Label, Step};
use crate::test_ids::TestId;

const PAGE: usize = 20;

impl Form<'_> {
    pub(super) fn list(&mut self, ui: &mut Ui, items: &[Value], node: NodeId) {
        let (item, is_fixed) = match self.node(node).kind {
            Kind::List(item) => (item, false),
            Kind::Array { item, .. } => (item, true),
            _ => (node, false),
        };
        let is_set = self.node(node).name.ends_with("Set");
        for index in self.page(ui, items.len()) {
            let label = Label { text: &index.to_string(), doc: "", is_removable: !is_fixed };
            let show = |form: &mut Self, ui: &mut Ui| {
                form.within(ui, Step::Item(index), |form, ui| form.row(ui, label, &items[index], item))
            };
            // A set reorders itself, so an index is meaningless after the edit. Replace the whole set instead.
            let (is_removed, changed) = if is_set { self.capture_change(ui, show) } else { (show(self, ui), None) };
            if is_removed {
                self.change(Value::List([&items[..index], &items[index + 1..]].concat()));
            } else if let Some(list) = changed.and_then(|changed| with(Value::List(items.to_vec()), changed)) {
                self.change(list);
            }
        }
        if !is_fixed && self.add_button(ui) {
            let new = if is_set { self.unused(item, items.iter()) } else { Some(self.blank(item, items.last())) };
            new.into_iter().for_each(|new| self.change(Value::List(items.iter().cloned().chain([new]).collect())));
        }
    }

    pub(super) fn map(&mut self, ui: &mut Ui, entries: &[(Value, Value)], node: NodeId) {
        let (key_node, value_node) = match self.node(node).kind {
            Kind::Map { key, value } => (key, value),
            _ => (node, node),
        };
        for index in self.page(ui, entries.len()) {
            let (key, value) = &entries[index];
            let label = Label { text: "key", doc: "", is_removable: true };
            let (is_removed, changed) = self.capture_change(ui, |form, ui| {
                form.within(ui, Step::Item(index), |form, ui| form.row(ui, label, key, key_node))
            });
            let renamed = changed.and_then(|(path, part)| with(key.clone(), (path[1..].to_vec(), part)));
            if is_removed {
                self.change(Value::Map([&entries[..index], &entries[index + 1..]].concat()));
            } else if let Some(renamed) = renamed.filter(|renamed| entries.iter().all(|(key, _)| key != renamed)) {
                let mut entries = entries.to_vec();
                entries[index].0 = renamed;
                self.change(Value::Map(entries));
            }
            let label = Label { text: "↳ value", doc: "", is_removable: false };
            self.within(ui, Step::Entry(key.clone()), |form, ui| form.row(ui, label, value, value_node));
        }
        if self.add_button(ui)
            && let Some(key) = self.unused(key_node, entries.iter().map(|(key, _)| key))
        {
            let new = (key, self.blank(value_node, entries.last().map(|(_, value)| value)));
            self.change(Value::Map(entries.iter().cloned().chain([new]).collect()));
        }
    }

    /// Runs `show` and returns its change, with a path relative to the current one, instead of recording it.
    fn capture_change<R>(
        &mut self,
        ui: &mut Ui,
        show: impl FnOnce(&mut Self, &mut Ui) -> R,
    ) -> (R, Option<(Vec<Step>, Value)>) {
        let earlier = self.changed.take();
        let result = show(self, ui);
        let changed = std::mem::replace(&mut self.changed, earlier);
        (result, changed.map(|(path, value)| (path[self.path.len()..].to_vec(), value)))
    }

    fn page(&mut self, ui: &mut Ui, len: usize) -> Range<usize> {
        let id = ui.make_persistent_id("page");
        let last = len.saturating_sub(1) / PAGE * PAGE;
        let mut first = ui.data(|data| data.get_temp(id)).unwrap_or(0).min(len.saturating_sub(1));
        if len > PAGE {
            ui.horizontal(|ui| {
                ui.add_space(self.indent());
                if ui.add_enabled(first > 0, Button::new("◂")).clicked() {
                    first = first.saturating_sub(PAGE);
                }
                ui.add(DragValue::new(&mut first).range(0..=len - 1).prefix("from "));
                if ui
                    .add_enabled(first < last, Button::new("▸"))
                    .test_id(format_args!("next {}", self.name()))
                    .clicked()
                {
                    first = (first + PAGE).min(len - 1);
                }
            });
            ui.data_mut(|data| data.insert_temp(id, first));
        } else {
            first = 0;
        }
        first..len.min(first + PAGE)
    }

    fn add_button(&self, ui: &mut Ui) -> bool {
        let row = ui.horizontal(|ui| {
            ui.add_space(self.indent());
            ui.button("+ Add").test_id(format_args!("add {}", self.name())).clicked()
        });
        row.inner
    }

    /// A new item: `Value::Keep`, which the plugin fills with defaults, or without a schema a copy of `neighbor`.
    fn blank(&self, node: NodeId, neighbor: Option<&Value>) -> Value {
        neighbor.filter(|_| self.node(node).kind == Kind::Any).cloned().unwrap_or_default()
    }

    /// A key that is not among `taken`.
    fn unused<'v>(&self, node: NodeId, taken: impl Iterator<Item = &'v Value> + Clone) -> Option<Value> {
        let is_free = |key: &Value| taken.clone().all(|taken| taken != key);
        match (&self.node(node).kind, taken.clone().next()) {
            (_, None) => Some(Value::Keep),
            (Kind::Enum { variants, .. }, _) => {
                variants.iter().map(|variant| super::variant(&variant.name)).find(is_free)
            }
            (Kind::Char, _) => ('a'..='z').map(|letter| Value::Text(letter.into())).find(is_free),
            (_, Some(Value::Text(_))) => (1..).map(|number| Value::Text(format!("new {number}"))).find(is_free),
            (_, Some(Value::Bool(_))) => [false, true].map(Value::Bool).into_iter().find(is_free),
            (_, Some(Value::Int(_))) => {
                let wholes = taken.filter_map(|key| if let Value::Int(whole) = key { Some(whole + 1) } else { None });
                wholes.max().map(Value::Int)
            }
            _ => Some(Value::Keep),
        }
    }
}

fn with(mut whole: Value, (path, part): (Vec<Step>, Value)) -> Option<Value> {
    *value_at_mut(&mut whole, &path)? = part;
    Some(whole)
}
