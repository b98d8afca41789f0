//! Parsing hand-written values, and describing values and types in error messages.

use glam::{EulerRot, Quat};
use kumiki::value::{FieldInfo, Kind, Node, Value};
use kumiki_base::{Result, diagnostic};

pub fn float(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(whole) => Some(whole as f64),
        Value::F32(float) => Some(float.into()),
        Value::F64(float) => Some(float),
        _ => None,
    }
}

fn floats(items: &[Value]) -> Option<Vec<f32>> {
    items.iter().map(|item| float(item).map(|float| float as f32).filter(|float| float.is_finite())).collect()
}

pub(super) fn rotation(degrees: &[Value]) -> Result<Value> {
    let Some(&[x, y, z]) = floats(degrees).as_deref() else {
        return Err(diagnostic!("a rotation is three numbers, [x, y, z] in degrees"));
    };
    Ok(Value::Rotation(Quat::from_euler(EulerRot::YXZ, y.to_radians(), x.to_radians(), z.to_radians()).to_array()))
}

pub fn color(value: &Value) -> Result<Value> {
    let parts = match value {
        Value::Text(text) => text.strip_prefix('#').and_then(hex_parts),
        Value::List(items) => floats(items).filter(|parts| parts.iter().all(|part| (0.0..=1.0).contains(part))),
        _ => None,
    };
    match parts.as_deref() {
        Some(&[r, g, b]) => Ok(Value::Color([r, g, b, 1.0])),
        Some(&[r, g, b, a]) => Ok(Value::Color([r, g, b, a])),
        _ => Err(diagnostic!("expected {COLOR}, found {}", describe(value))),
    }
}

const COLOR: &str = "a color: \"#rrggbb\", \"#rrggbbaa\", or [r, g, b, a] with each from 0 to 1";

fn hex_parts(digits: &str) -> Option<Vec<f32>> {
    let digits: Vec<u32> = digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    match digits.len() {
        3 | 4 => Some(digits.iter().map(|&digit| digit as f32 / 15.0).collect()),
        6 | 8 => Some(digits.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as f32 / 255.0).collect()),
        _ => None,
    }
}

/// A map is written as a table, whose keys are always text, or as a list of pairs.
pub(super) fn entries(value: Value, key_kind: &Kind) -> Result<Vec<(Value, Value)>> {
    let key = |text: String| match key_kind {
        Kind::Int { .. } => text.parse().map_or(Value::Text(text), Value::Int),
        Kind::Bool => text.parse().map_or(Value::Text(text), Value::Bool),
        _ => Value::Text(text),
    };
    let pair = |item: Value| match item {
        Value::List(pair) => <[Value; 2]>::try_from(pair).ok().map(<(Value, Value)>::from),
        Value::Record(pair) => <[_; 2]>::try_from(pair).ok().map(|[(_, key), (_, value)]| (key, value)),
        _ => None,
    };
    let entries = match value {
        Value::Map(entries) => Some(entries),
        Value::Record(fields) => Some(fields.into_iter().map(|(name, value)| (key(name), value)).collect()),
        Value::List(items) => items.into_iter().map(pair).collect(),
        _ => None,
    };
    entries.ok_or_else(|| diagnostic!("expected a table, or a list of [key, value] pairs"))
}

/// A tuple is written as a list, and one with a single field as that field.
pub(super) fn fields(value: Value, fields: &[FieldInfo]) -> Result<Vec<(String, Value)>> {
    let is_tuple = fields.first().is_some_and(|first| first.name == "0");
    let is_by_place = |given: &[(String, Value)]| given.iter().all(|(name, _)| name.parse::<usize>().is_ok());
    match value {
        Value::Record(given) if !is_tuple || fields.len() > 1 || is_by_place(&given) => Ok(given),
        value if is_tuple && fields.len() == 1 => Ok(vec![("0".to_owned(), value)]),
        Value::List(items) if is_tuple => {
            Ok(items.into_iter().enumerate().map(|(place, item)| (place.to_string(), item)).collect())
        }
        value => Err(diagnostic!("expected a table of fields, found {}", describe(&value))),
    }
}

pub(super) fn expected(node: &Node) -> String {
    match &node.kind {
        Kind::Bool => "true or false".to_owned(),
        Kind::Int { .. } => "a whole number".to_owned(),
        Kind::Float => "a number".to_owned(),
        Kind::Char => "one character".to_owned(),
        Kind::Text => "text in quotes".to_owned(),
        Kind::Rotation => "a rotation, [x, y, z] in degrees".to_owned(),
        Kind::Color => COLOR.to_owned(),
        Kind::Object => "the name of an object".to_owned(),
        Kind::Layer => "the name of a layer".to_owned(),
        Kind::Asset => "a path under assets/, in quotes".to_owned(),
        Kind::Opaque => "data that only its plugin can make".to_owned(),
        Kind::List(_) => "a list".to_owned(),
        Kind::Array { len, .. } => format!("a list of {len}"),
        Kind::Enum { variants, .. } => {
            let names: Vec<&str> = variants.iter().map(|variant| variant.name.as_str()).collect();
            format!("one of `{}`", names.join("`, `"))
        }
        Kind::Any | Kind::Boxed(_) | Kind::Option(_) | Kind::Map { .. } | Kind::Record { .. } => "a table".to_owned(),
    }
}

pub(super) fn describe(value: &Value) -> String {
    match value {
        Value::Keep | Value::Option(None) => "nothing".to_owned(),
        Value::Option(Some(value)) => describe(value),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::F32(number) => format!("{number:?}"),
        Value::F64(number) => format!("{number:?}"),
        Value::Text(text) => format!("the text {:?}", text.chars().take(40).collect::<String>()),
        Value::Bytes(_) => "data serialized with serde".to_owned(),
        Value::List(items) => format!("a list of {}", items.len()),
        Value::Map(_) | Value::Record(_) => "a table".to_owned(),
        Value::Variant(name, _) => format!("`{name}`"),
        Value::Rotation(_) => "a rotation".to_owned(),
        Value::Color(_) => "a color".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::Layer(_) => "a layer".to_owned(),
    }
}
