//! Reading JSON, with errors that say where.

use kumiki::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

pub fn parse(text: &str) -> Result<Json> {
    serde_json::from_str(text)
        .map_err(|error| Error::new(format!("it is not valid JSON: {error}")).on_line(error.line()))
}

pub fn convert<T: DeserializeOwned>(json: Json) -> Result<T> {
    serde_path_to_error::deserialize(json).map_err(|error| Error::new(error.to_string()))
}

/// For `map_err`: says in which part of the map the error is.
pub fn within(place: String) -> impl FnOnce(Error) -> Error {
    move |error| Error::new(format!("{place}: {error}"))
}

pub fn to_value(json: &Json) -> Value {
    match json {
        Json::Null => Value::Keep,
        Json::Bool(it) => Value::Bool(*it),
        Json::Number(it) => it.as_i64().map_or(Value::F64(it.as_f64().unwrap_or_default()), |it| Value::Int(it.into())),
        Json::String(it) => Value::Text(it.clone()),
        Json::Array(items) => Value::List(items.iter().filter(|it| !it.is_null()).map(to_value).collect()),
        Json::Object(fields) => Value::record(fields.iter().map(|(name, it)| (name, to_value(it)))),
    }
}

/// Reads `#rrggbb` or `#aarrggbb`, as both editors write colors.
pub fn color(text: &str) -> Result<Color> {
    let digits = text.trim_start_matches('#');
    match (u32::from_str_radix(digits, 16), digits.len()) {
        (Ok(rgb), 6) => Ok(Color::hex(rgb)),
        (Ok(argb), 8) => Ok(Color::hex(argb & 0xff_ffff).with_alpha((argb >> 24) as f32 / 255.0)),
        _ => Err(Error::new(format!("{text:?} is not a color"))),
    }
}
