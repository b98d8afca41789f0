//! Converting values to and from JSON, and comparing them, for scripts.

use glam::{EulerRot, Quat};
use kumiki::value::Value;
use serde_json::{Value as Json, json};

use super::literals::float;

/// How far apart two numbers may be and still count as equal.
const TOLERANCE: f64 = 0.0001;

/// `name_of` returns the name of an object or a layer, or `None` if it is gone.
pub fn to_json(value: &Value, name_of: &dyn Fn(&Value) -> Option<String>) -> Json {
    let show = |value: &Value| to_json(value, name_of);
    match value {
        Value::Keep | Value::Option(None) => Json::Null,
        Value::Option(Some(value)) => show(value),
        Value::Bool(flag) => json!(flag),
        &Value::Int(whole) => i64::try_from(whole).map_or_else(|_| json!(whole as u64), Json::from),
        Value::F32(number) => short(*number),
        Value::F64(number) => finite_or_text(*number),
        Value::Text(text) => json!(text),
        Value::Bytes(bytes) => json!(format!("({} bytes)", bytes.len())),
        Value::List(items) => items.iter().map(show).collect(),
        Value::Map(entries) => {
            let keyed = entries.iter().map(|(key, value)| Some((key_text(key)?, show(value))));
            let pairs = || entries.iter().map(|(key, value)| json!([show(key), show(value)])).collect();
            keyed.collect::<Option<_>>().map_or_else(pairs, Json::Object)
        }
        Value::Record(fields) => match fields.as_slice() {
            [(only, value)] if only == "0" => show(value),
            [(first, _), ..] if first == "0" => fields.iter().map(|(_, value)| show(value)).collect(),
            _ => fields.iter().map(|(name, value)| (name.clone(), show(value))).collect(),
        },
        Value::Variant(name, fields) => key_text(value).map_or_else(|| json!({ name: show(fields) }), Json::String),
        Value::Rotation(xyzw) => degrees(Quat::from_array(*xyzw)).into_iter().map(short).collect(),
        Value::Color(rgba) => rgba.iter().copied().map(short).collect(),
        Value::Object(_) | Value::Layer(_) => json!(name_of(value)),
    }
}

pub fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Option(None),
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => {
            number.as_i128().map(Value::Int).or(number.as_f64().map(Value::F64)).unwrap_or_default()
        }
        Json::String(text) => Value::Text(text.clone()),
        Json::Array(items) => Value::List(items.iter().map(from_json).collect()),
        Json::Object(fields) => {
            Value::Record(fields.iter().map(|(name, item)| (name.clone(), from_json(item))).collect())
        }
    }
}

/// Numbers are compared within a tolerance, and rotations as orientations.
pub fn nearly_equal(left: &Value, right: &Value) -> bool {
    let near = |left: f64, right: f64| left == right || (left - right).abs() <= TOLERANCE;
    let all_near = |left: &[f32; 4], right: &[f32; 4]| left.iter().zip(right).all(|(&a, &b)| near(a.into(), b.into()));
    fn same_entries<K>(left: &[(K, Value)], right: &[(K, Value)], same_key: impl Fn(&K, &K) -> bool) -> bool {
        let is_in_right = |(key, value): &(K, Value)| {
            right.iter().any(|other| same_key(key, &other.0) && nearly_equal(value, &other.1))
        };
        left.len() == right.len() && left.iter().all(is_in_right)
    }
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => left == right,
        (Value::Option(Some(left)), Value::Option(Some(right))) => nearly_equal(left, right),
        (Value::Variant(a, left), Value::Variant(b, right)) => a == b && nearly_equal(left, right),
        (Value::List(left), Value::List(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| nearly_equal(left, right))
        }
        (Value::Record(left), Value::Record(right)) => same_entries(left, right, String::eq),
        (Value::Map(left), Value::Map(right)) => same_entries(left, right, nearly_equal),
        (Value::Color(left), Value::Color(right)) => all_near(left, right),
        (Value::Rotation(left), Value::Rotation(right)) => {
            all_near(left, right) || all_near(left, &right.map(|part| -part))
        }
        _ => float(left).zip(float(right)).map_or_else(|| left == right, |(left, right)| near(left, right)),
    }
}

fn key_text(key: &Value) -> Option<String> {
    match key {
        Value::Text(text) => Some(text.clone()),
        Value::Int(whole) => Some(whole.to_string()),
        Value::Variant(name, fields) if **fields == Value::Record(Vec::new()) => Some(name.clone()),
        _ => None,
    }
}

/// `[x, y, z]`, rounded to what an `f32` quaternion can hold, with the yaw from 0 up to 360.
fn degrees(rotation: Quat) -> [f32; 3] {
    let (y, x, z) = rotation.normalize().to_euler(EulerRot::YXZ);
    let round = |radians: f32| (f64::from(radians).to_degrees() * 1e4).round() / 1e4 + 0.0;
    [round(x), round(y).rem_euclid(360.0) + 0.0, round(z)].map(|degrees| degrees as f32)
}

/// The shortest decimal that reads back as the same `f32`: 0.1, not 0.10000000149.
fn short(number: f32) -> Json {
    finite_or_text(number.to_string().parse().unwrap_or(f64::NAN))
}

/// JSON has no NaN or infinity.
fn finite_or_text(number: f64) -> Json {
    if number.is_finite() { json!(number) } else { json!(number.to_string()) }
}
