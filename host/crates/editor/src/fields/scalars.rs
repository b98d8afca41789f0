//! Widgets for numbers, text, rotations and colors. Each returns a value only when the user has changed it.

use std::cell::Cell;

use egui::{DragValue, Key, Response, TextEdit, Ui, vec2};
use glam::{EulerRot, Quat};
use kumiki::value::{FieldInfo, Kind, Node, Value};

use crate::test_ids::TestId;
use crate::theme::{AXES, ROW_HEIGHT};

/// Longer text is truncated and read-only, since all of it would be laid out in every rendered frame.
const TEXT_LIMIT: usize = 10_000;

/// The width of each of `count` widgets that share the rest of a row.
pub fn split_width(ui: &Ui, count: usize) -> f32 {
    ((ui.available_width() + ui.spacing().item_spacing.x) / count as f32 - ui.spacing().item_spacing.x)
        .floor()
        .max(24.0)
}

/// Underlines a vector component in the color of its axis.
pub fn mark_axis(ui: &Ui, response: &Response, axis: usize) {
    if let Some(color) = AXES.get(axis) {
        let rect = response.rect;
        ui.painter().hline(rect.x_range().shrink(3.0), rect.bottom() - 0.5, (1.0, color.gamma_multiply(0.5)));
    }
}

/// `value` must be a number. An integer is clamped to the range of its type.
pub fn number(
    ui: &mut Ui,
    value: &Value,
    node: &Node,
    field: Option<&FieldInfo>,
    width: f32,
) -> (Response, Option<Value>) {
    // Freeze the value while the widget has focus, or a change by the game would wipe out what is being typed.
    let id = ui.next_auto_id();
    let held = ui.memory(|memory| memory.has_focus(id)).then(|| ui.data(|data| data.get_temp::<Value>(id))).flatten();
    let value = held.unwrap_or_else(|| value.clone());
    ui.data_mut(|data| data.insert_temp(id, value.clone()));

    let (number, shown) = match value {
        Value::Int(integer) => (integer as f64, integer.to_string()),
        Value::F32(float) => (float.into(), format_number(float.into())),
        Value::F64(float) => (float, format_number(float)),
        _ => (0.0, String::new()),
    };
    let is_integer = matches!(value, Value::Int(_));
    let bits = if matches!(node.kind, Kind::Int { .. }) { node.size.clamp(1, 8) * 8 } else { 65 };
    let (min, max): (i128, i128) = match node.kind {
        Kind::Int { signed: false } => (0, (1 << bits) - 1),
        _ => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
    };
    let before = if number.is_finite() { number } else { 0.0 };
    // Typed input bypasses the widget's `f64`, which cannot represent every large integer.
    let (mut dragged, typed) = (before, Cell::new(None));
    let parse = |text: &str| {
        typed.set(match text.trim() {
            text if text == shown => None,
            text if is_integer => text.parse().ok().map(|integer: i128| Value::Int(integer.clamp(min, max))),
            text => text.parse().ok().filter(|float: &f64| !float.is_nan()).map(Value::F64),
        });
        None
    };
    let widget = DragValue::new(&mut dragged)
        .speed(if is_integer { 0.2 } else { (before.abs() * 0.005).max(0.01) })
        .custom_formatter(|_, _| shown.clone())
        .custom_parser(parse)
        .suffix(field.filter(|it| !it.unit.is_empty()).map(|it| format!(" {}", it.unit)).unwrap_or_default())
        .update_while_editing(false)
        .min_size(vec2(width, ROW_HEIGHT))
        .clip_text(true);
    let mut response = ui.add(widget);
    if let Kind::Int { .. } = node.kind {
        response = response.on_hover_text(format!("{}: from {min} to {max}", node.name));
    }
    let steps = if response.has_focus() { (dragged - before).signum() as i128 } else { 0 };
    let dragged = (dragged != before).then(|| match value {
        Value::Int(integer) if steps != 0 => Value::Int((integer + steps).clamp(min, max)),
        Value::Int(_) => Value::Int((dragged.round() as i128).clamp(min, max)),
        _ => Value::F64(dragged),
    });
    let limited = |changed: Value| match (changed, field.and_then(|field| field.range)) {
        (Value::F64(float), Some([least, most])) => Value::F64(float.max(least).min(most)),
        (Value::Int(integer), Some([least, most])) => Value::Int(integer.max(least as i128).min(most as i128)),
        (changed, _) => changed,
    };
    let changed = typed.take().or(dragged).map(limited).map(|changed| match (changed, &value) {
        (Value::F64(float), Value::F32(_)) => Value::F32(float as f32),
        (changed, _) => changed,
    });
    let changed = changed.filter(|changed| *changed != value);
    changed.iter().for_each(|changed| _ = ui.data_mut(|data| data.insert_temp(id, changed.clone())));
    (response, changed)
}

/// Rounds to about five digits, so that three numbers fit in a row.
fn format_number(number: f64) -> String {
    if number != 0.0 && !(1e-3..1e7).contains(&number.abs()) && number.is_finite() {
        return format!("{number:.1e}");
    }
    let decimals = 4_usize.saturating_sub(number.abs().max(1.0).log10() as usize).min(3);
    let rounded: f64 = format!("{number:.decimals$}").parse().unwrap_or(number);
    (rounded + 0.0).to_string()
}

/// Returns the edited text when the field loses focus, unless Escape cancelled the edit.
pub fn text(ui: &mut Ui, current: &str, hint: &'static str, width: f32) -> (Response, Option<String>) {
    lines(ui, current, hint, width, false)
}

/// Like [`text`]. With `is_multiline`, or if the text has a line break, Enter adds a line.
pub fn lines(
    ui: &mut Ui,
    current: &str,
    hint: &'static str,
    width: f32,
    is_multiline: bool,
) -> (Response, Option<String>) {
    if current.len() > TEXT_LIMIT {
        let start: String = current.chars().take(20).collect();
        return (ui.weak(format!("{start}… ({} bytes)", current.len())), None);
    }
    let id = ui.next_auto_id().with("text");
    // Discard a stale draft, whose field was not shown in the last pass.
    let pass = ui.ctx().cumulative_pass_nr();
    let draft = ui.data_mut(|data| data.remove_temp::<(u64, String, String)>(id)).filter(|draft| draft.0 + 1 >= pass);
    let (_, start, mut draft) = draft.unwrap_or_else(|| (pass, current.to_owned(), current.to_owned()));
    let field = if is_multiline || start.contains('\n') {
        TextEdit::multiline(&mut draft)
    } else {
        TextEdit::singleline(&mut draft)
    };
    let response = ui.add(
        field
            .id(id)
            .hint_text(hint)
            .desired_rows(if is_multiline { 3 } else { 1 })
            .align(if is_multiline { egui::Align2::LEFT_TOP } else { egui::Align2::LEFT_CENTER })
            .desired_width(width),
    );
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, (pass, start, draft)));
        return (response, None);
    }
    let counts = draft != start && !ui.input(|input| input.key_pressed(Key::Escape));
    (response, counts.then_some(draft))
}

/// Edits Euler angles in degrees, as in scene files.
pub fn rotation(ui: &mut Ui, name: &str, rotation: [f32; 4]) -> Option<Value> {
    // Different angles can give the same rotation, so keep the entered ones until something else changes the rotation.
    let id = ui.make_persistent_id("angles");
    let entered = ui.data(|data| data.get_temp::<([f32; 4], [f32; 3])>(id)).filter(|entered| entered.0 == rotation);
    let (y, x, z) = Quat::from_array(rotation).normalize().to_euler(EulerRot::YXZ);
    let shown = [x, y, z].map(|radians| (radians.to_degrees() * 1e3).round() / 1e3);
    let mut degrees = entered.map_or(shown, |entered| entered.1);
    let (width, mut has_changed) = (split_width(ui, 3), false);
    for (axis, angle) in degrees.iter_mut().enumerate() {
        let (response, changed) = number(ui, &Value::F32(*angle), &Node::default(), None, width);
        mark_axis(ui, &response.test_id(format_args!("{name}.{axis}")).on_hover_text("Degrees"), axis);
        if let Some(Value::F32(changed)) = changed.filter(|it| matches!(it, Value::F32(it) if it.is_finite())) {
            (*angle, has_changed) = (changed, true);
        }
    }
    let [x, y, z] = degrees.map(f32::to_radians);
    let rotation = has_changed.then(|| Quat::from_euler(EulerRot::YXZ, y, x, z).to_array())?;
    ui.data_mut(|data| data.insert_temp(id, (rotation, degrees)));
    Some(Value::Rotation(rotation))
}

pub fn color(ui: &mut Ui, name: &str, color: [f32; 4]) -> Option<Value> {
    let before = color.map(|part| (part * 255.0).round() as u8);
    let mut bytes = before;
    let is_picked = ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed() && bytes != before;
    let digits = before.iter().take(if before[3] == 255 { 3 } else { 4 }).map(|byte| format!("{byte:02x}"));
    let (response, typed) = text(ui, &format!("#{}", digits.collect::<String>()), "#rrggbb", ui.available_width());
    response.test_id(name);
    let typed = typed.and_then(|text| kumiki_world::values::color(&Value::Text(text.trim().to_owned())).ok());
    typed.or(is_picked.then(|| Value::Color(bytes.map(|byte| f32::from(byte) / 255.0))))
}
