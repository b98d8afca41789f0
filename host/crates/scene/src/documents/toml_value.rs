//! Converts values to TOML, in the style that people write by hand.

use std::fmt;

use kumiki::value::Value;
use kumiki_base::{Diagnostic, Result, diagnostic};
use kumiki_world::values::to_json;
use toml_edit::Key;

#[derive(Clone, Debug, PartialEq)]
pub enum TomlValue {
    /// A number or a boolean, already formatted.
    Bare(String),
    Text(String),
    List(Vec<TomlValue>),
    Table(Vec<(String, TomlValue)>),
}

/// Returns the name of an object or a layer, or `None` for a null handle.
type NameOf<'a> = &'a dyn Fn(&Value) -> Result<Option<String>>;

/// TOML has no null, so a result of `None` means that the key is omitted.
pub fn to_toml(value: &Value, name_of: NameOf<'_>) -> Result<Option<TomlValue>> {
    let item = |value: &Value| {
        to_toml(value, name_of)?.ok_or_else(|| diagnostic!("a list in a file cannot have an empty item"))
    };
    Ok(Some(match value {
        Value::Keep | Value::Option(None) => return Ok(None),
        Value::Option(Some(value)) => return to_toml(value, name_of),
        Value::Object(_) | Value::Layer(_) => return Ok(name_of(value)?.map(TomlValue::Text)),
        Value::Bytes(_) => return Err(diagnostic!("only its plugin can serialize this data")),
        Value::Bool(flag) => TomlValue::Bare(flag.to_string()),
        &Value::Int(whole) => {
            TomlValue::Bare(i64::try_from(whole).map_err(|_| diagnostic!("{whole} is too large for TOML"))?.to_string())
        }
        Value::F32(number) => float(number),
        Value::F64(number) => float(number),
        Value::Text(text) => TomlValue::Text(text.clone()),
        Value::Rotation(_) => degrees(value)?,
        Value::Color(parts) => color(parts),
        Value::List(items) => TomlValue::List(items.iter().map(item).collect::<Result<_, _>>()?),
        Value::Record(fields) if has_named_fields(value) => {
            let field = |(name, value): &(String, Value)| {
                to_toml(value, name_of).map(|it| Some((name.clone(), it?))).transpose()
            };
            TomlValue::Table(fields.iter().filter_map(field).collect::<Result<_, _>>()?)
        }
        Value::Record(fields) if fields.len() == 1 => return to_toml(&fields[0].1, name_of),
        Value::Record(fields) => {
            TomlValue::List(fields.iter().map(|(_, value)| item(value)).collect::<Result<_, _>>()?)
        }
        Value::Variant(name, fields) if **fields == Value::Record(Vec::new()) => TomlValue::Text(snake_case(name)),
        Value::Variant(name, fields) => TomlValue::Table(vec![(
            snake_case(name),
            to_toml(fields, name_of)?.unwrap_or(TomlValue::Table(Vec::new())),
        )]),
        Value::Map(entries) => {
            let pair = |(key, value): &(Value, Value)| Ok::<_, Diagnostic>((item(key)?, item(value)?));
            let pairs: Vec<_> = entries.iter().map(pair).collect::<Result<_, _>>()?;
            let keyed = pairs.iter().zip(entries).map(|((key, value), entry)| match (key, &entry.0) {
                (TomlValue::Text(key), _) | (TomlValue::Bare(key), Value::Int(_) | Value::Bool(_)) => {
                    Some((key.clone(), value.clone()))
                }
                _ => None,
            });
            match keyed.collect() {
                Some(keyed) => TomlValue::Table(keyed),
                None => {
                    TomlValue::List(pairs.into_iter().map(|(key, value)| TomlValue::List(vec![key, value])).collect())
                }
            }
        }
    }))
}

/// Whether the value is a record with named fields, which a file can set or omit individually.
pub fn has_named_fields(value: &Value) -> bool {
    matches!(value, Value::Record(fields) if fields.first().is_none_or(|(name, _)| name != "0"))
}

/// The shortest digits that read back the same: `0.1`, `2`, `1e30`.
fn float(number: &impl fmt::Debug) -> TomlValue {
    let text = format!("{number:?}").to_lowercase();
    TomlValue::Bare(if text == "-0.0" { "0" } else { text.strip_suffix(".0").unwrap_or(&text) }.to_owned())
}

/// Euler angles, each from -180 to 180.
fn degrees(rotation: &Value) -> Result<TomlValue> {
    let angle = |angle: &serde_json::Value| {
        let angle = angle.as_f64()?;
        Some(float(&(((if angle > 180.0 { angle - 360.0 } else { angle }) * 1e4).round() / 1e4)))
    };
    let angles = to_json(rotation, &|_| None).as_array().and_then(|angles| angles.iter().map(angle).collect());
    angles.map(TomlValue::List).ok_or_else(|| diagnostic!("it is not a rotation"))
}

/// `"#rrggbb"`, unless that would lose precision.
fn color(parts: &[f32; 4]) -> TomlValue {
    let parts = &parts[..if parts[3] == 1.0 { 3 } else { 4 }];
    let byte = |part: f32| (part * 255.0).round() as u8;
    if parts.iter().all(|&part| (f32::from(byte(part)) / 255.0 - part).abs() < 1e-6) {
        TomlValue::Text(parts.iter().fold("#".to_owned(), |text, &part| format!("{text}{:02x}", byte(part))))
    } else {
        TomlValue::List(parts.iter().map(float).collect())
    }
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for (place, letter) in name.char_indices() {
        if letter.is_uppercase() && name[..place].ends_with(char::is_lowercase) {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// Always on one line.
impl fmt::Display for TomlValue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bare(text) => out.write_str(text),
            // JSON's escapes are valid in TOML, which also requires DEL to be escaped.
            Self::Text(text) => out.write_str(&serde_json::json!(text).to_string().replace('\x7f', "\\u007f")),
            Self::List(items) => write!(out, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Table(fields) if fields.is_empty() => out.write_str("{}"),
            Self::Table(fields) => {
                let fields: Vec<String> =
                    fields.iter().map(|(key, value)| format!("{} = {value}", Key::new(key))).collect();
                write!(out, "{{ {} }}", fields.join(", "))
            }
        }
    }
}
