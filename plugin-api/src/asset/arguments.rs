//! Writes a generator's arguments as JSON, which people can read in a save's dump and write in a scene.

use std::fmt::{self, Write};

use crate::Field;
use crate::value::{Value, to_bytes};

pub(crate) fn arguments_text(arguments: &impl Field) -> String {
    Json(&Value::of(arguments)).to_string()
}

struct Json<'a>(&'a Value);

impl fmt::Display for Json<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::Option(None) => out.write_str("null"),
            Value::Option(Some(inner)) if !matches!(**inner, Value::Option(_)) => Json(inner).fmt(out),
            Value::Bool(flag) => write!(out, "{flag}"),
            Value::Int(whole) => write!(out, "{whole}"),
            Value::F32(number) if number.is_finite() => write!(out, "{number:?}"),
            Value::F64(number) if number.is_finite() => write!(out, "{number:?}"),
            Value::Text(text) => quoted(text, out),
            Value::Color(parts) if parts.iter().all(|part| (0.0..=1.0).contains(part)) => {
                joined(['[', ']'], parts, out, |part, out| write!(out, "{part:?}"))
            }
            Value::List(items) => joined(['[', ']'], items, out, |item, out| Json(item).fmt(out)),
            Value::Map(entries) => {
                joined(['[', ']'], entries, out, |(key, value), out| write!(out, "[{},{}]", Json(key), Json(value)))
            }
            Value::Record(fields) => joined(['{', '}'], fields, out, |(name, value), out| entry(name, value, out)),
            Value::Variant(name, fields) if **fields == Value::Record(Vec::new()) => quoted(name, out),
            Value::Variant(name, fields) => joined(['{', '}'], &[()], out, |(), out| entry(name, fields, out)),
            // JSON has no exact form for the rest, so it is written as the bytes of its encoding.
            other => write!(out, "{{\"$\":{:?}}}", to_bytes(other)),
        }
    }
}

fn entry(name: &str, value: &Value, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    quoted(name, out)?;
    write!(out, ":{}", Json(value))
}

fn joined<T>(
    [open, close]: [char; 2],
    items: &[T],
    out: &mut fmt::Formatter<'_>,
    write: impl Fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    out.write_char(open)?;
    for (index, item) in items.iter().enumerate() {
        out.write_str(if index == 0 { "" } else { "," })?;
        write(item, out)?;
    }
    out.write_char(close)
}

/// `#` is escaped too, because in a path it begins the name of a part.
fn quoted(text: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    out.write_char('"')?;
    text.chars().try_for_each(|character| match character {
        '"' | '\\' => write!(out, "\\{character}"),
        '#' | '\0'..' ' => write!(out, "\\u{:04x}", u32::from(character)),
        _ => out.write_char(character),
    })?;
    out.write_char('"')
}
