//! The input bindings in `[actions]` and `[axes]`.

use kumiki::{Field, InputButton};
use kumiki_base::{diagnostic, did_you_mean};
use toml_edit::{Item, TableLike};

use super::{button_named, button_names};
use crate::source::{Checker, offset_of};

const ACTION_LIMIT: usize = 256;
pub const AXIS_LIMIT: usize = 32;

/// The fraction of a stick's travel that is ignored, unless an axis sets its own dead zone.
pub const DEAD_ZONE: f32 = 0.2;

pub const DIRECTIONS: [&str; 4] = ["up", "down", "left", "right"];

/// Both lists are in file order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bindings {
    pub actions: Vec<Action>,
    pub axes: Vec<Axis>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub name: String,
    pub buttons: Vec<InputButton>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub name: String,
    /// Up, down, left and right.
    pub directions: [Vec<InputButton>; 4],
    pub analog: Analog,
}

#[derive(Clone, Copy, Debug, PartialEq, Field)]
pub struct Analog {
    pub stick: Option<Stick>,
    pub dead_zone: f32,
    /// How much one unit of mouse motion adds to the axis.
    pub mouse: f32,
}

impl Default for Analog {
    fn default() -> Self {
        Self { stick: None, dead_zone: DEAD_ZONE, mouse: 0.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
pub enum Stick {
    #[default]
    Left,
    Right,
}

impl Bindings {
    pub(super) fn read(checker: &mut Checker<'_>) -> Self {
        let mut bindings = Self::default();
        if let Some(table) = section(checker, "actions", ACTION_LIMIT, "`jump = [\"Space\"]` under `[actions]`") {
            let action = |(name, _)| Action { buttons: buttons(checker, table, name), name: String::from(name) };
            bindings.actions = table.iter().map(action).collect();
        }
        if let Some(table) = section(checker, "axes", AXIS_LIMIT, "`up = [\"W\"]` under `[axes.move]`") {
            bindings.axes = table.iter().filter_map(|(name, _)| axis(checker, table, name)).collect();
        }
        bindings
    }

    pub fn action(&self, name: &str) -> Option<usize> {
        self.actions.iter().position(|action| action.name == name)
    }

    pub fn axis(&self, name: &str) -> Option<usize> {
        self.axes.iter().position(|axis| axis.name == name)
    }

    pub fn action_names(&self) -> impl Iterator<Item = &str> {
        self.actions.iter().map(|action| action.name.as_str())
    }

    pub fn axis_names(&self) -> impl Iterator<Item = &str> {
        self.axes.iter().map(|axis| axis.name.as_str())
    }
}

fn section<'a>(checker: &mut Checker<'a>, key: &str, limit: usize, example: &str) -> Option<&'a dyn TableLike> {
    let root = checker.source.root();
    let error = match root.get(key)?.as_table_like() {
        Some(table) if table.len() <= limit => return Some(table),
        Some(table) => diagnostic!("there are {} {key}, and the limit is {limit}", table.len()),
        None => diagnostic!("`{key}` must be a table, such as {example}"),
    };
    checker.error(offset_of(root, key), error);
    None
}

fn axis(checker: &mut Checker<'_>, axes: &dyn TableLike, name: &str) -> Option<Axis> {
    let Some(table) = axes.get(name).and_then(Item::as_table_like) else {
        let fix = format!("write `up`, `down`, `left`, `right` or `stick` under a line `[axes.{name}]`");
        checker.error(offset_of(axes, name), diagnostic!("axis `{name}` must be a table").help(fix));
        return None;
    };
    let analog: Analog = checker.fields(table, &DIRECTIONS);
    if !(0.0..=0.9).contains(&analog.dead_zone) {
        checker.error(offset_of(table, "dead_zone"), diagnostic!("`dead_zone` must be from 0 to 0.9"));
    }
    if !(0.0..=1.0).contains(&analog.mouse) {
        checker.error(offset_of(table, "mouse"), diagnostic!("`mouse` must be from 0 to 1").help("try 0.02"));
    }
    Some(Axis { name: name.to_owned(), directions: DIRECTIONS.map(|key| buttons(checker, table, key)), analog })
}

/// Reads one button name or a list of names.
fn buttons(checker: &mut Checker<'_>, table: &dyn TableLike, key: &str) -> Vec<InputButton> {
    let Some(item) = table.get(key) else { return Vec::new() };
    let values: Vec<Option<&toml_edit::Value>> =
        item.as_array().map_or_else(|| vec![item.as_value()], |list| list.iter().map(Some).collect());
    let mut buttons = Vec::new();
    for value in values {
        if checker.is_full() {
            break;
        }
        let offset = value.and_then(toml_edit::Value::span).map_or(offset_of(table, key), |span| span.start);
        match value.and_then(toml_edit::Value::as_str).map(|name| (name, button_named(name))) {
            Some((_, Some(button))) if buttons.contains(&button) => {}
            Some((_, Some(button))) => buttons.push(button),
            Some((name, None)) => {
                let hint = Some(did_you_mean(name, button_names())).filter(|hint| !hint.is_empty());
                let hint = hint.as_deref().unwrap_or("names are like `W`, `Space`, `MouseLeft` and `PadSouth`");
                checker.error(offset, diagnostic!("unknown key or button `{name}`").help(hint));
            }
            None => {
                let example = format!("`{key} = [\"Space\", \"PadSouth\"]`");
                checker.error(offset, diagnostic!("`{key}` must be names of keys and buttons, such as {example}"));
            }
        }
    }
    buttons
}
