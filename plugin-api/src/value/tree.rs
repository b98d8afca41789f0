//! A dynamically typed tree of values.
#![expect(unsafe_code, reason = "`Field` is an unsafe trait")]

use super::std_fields::scalar;
use super::{Field, Kind, Reader, SchemaBuilder, Writer, tag, to_bytes};
use crate::{Color, Layer, Object};

/// Bytes that are encoded as one opaque blob, which is far quicker than a `Vec<u8>`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes(#[doc = "The bytes."] pub Vec<u8>);

scalar!(Bytes, Kind::Opaque, |this, out| out.bytes(&this.0), |input| input.bytes().map(|bytes| Bytes(bytes.to_vec())));

/// Any [`Field`] as a tree, for code that does not know its type.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// No value: decoding it leaves the target unchanged.
    #[default]
    Keep,
    /// An `Option`.
    Option(Option<Box<Value>>),
    /// A `bool`.
    Bool(bool),
    /// Any integer.
    Int(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A string, a `char`, or the path of an asset.
    Text(String),
    /// A `#[field(serde)]`, which only its plugin understands.
    Bytes(Vec<u8>),
    /// A list, a set, an array, a vector or a matrix.
    List(Vec<Value>),
    /// The keys and values of a map.
    Map(Vec<(Value, Value)>),
    /// A struct. The fields of a tuple are named by their indices.
    Record(Vec<(String, Value)>),
    /// The name of an enum's variant, and a record of its fields.
    Variant(String, Box<Value>),
    /// A `Quat`.
    Rotation([f32; 4]),
    /// A `Color`.
    Color([f32; 4]),
    /// An `Object`.
    Object(Object),
    /// A `Layer`.
    Layer(Layer),
}

impl Value {
    /// Converts any field to a tree.
    pub fn of(value: &impl Field) -> Self {
        Reader::new(&to_bytes(value)).read_new()
    }

    /// A record of these fields.
    pub fn record<N: Into<String>>(fields: impl IntoIterator<Item = (N, Self)>) -> Self {
        Self::Record(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// Converts the tree to `T`. Returns `None` if a part of it has another type. Fields that `T` lacks are skipped.
    pub fn to<T: Field>(&self) -> Option<T> {
        super::from_bytes(&to_bytes(self))
    }

    /// The field of a record with this name.
    pub fn field(&self, name: &str) -> Option<&Value> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(field, _)| field == name).map(|(_, value)| value)
    }

    fn decode(input: &mut Reader<'_>) -> Option<Self> {
        Some(match input.peek()? {
            tag::NONE | tag::SOME => Self::Option(input.option()?.then(|| input.read_new())),
            tag::FALSE | tag::TRUE => Self::Bool(input.bool()?),
            tag::INT => Self::Int(input.int()?),
            tag::F32 => Self::F32(input.f32()?),
            tag::F64 => Self::F64(input.f64()?),
            tag::TEXT => Self::Text(input.text()?.to_owned()),
            tag::BYTES => Self::Bytes(input.bytes()?.to_vec()),
            tag::LIST => Self::List((0..input.list()?).map(|_| input.read_new()).collect()),
            tag::MAP => Self::Map((0..input.map()?).map(|_| (input.read_new(), input.read_new())).collect()),
            tag::RECORD => {
                let mut fields = Vec::new();
                input.record(&mut |name, input| fields.push((name.to_owned(), input.read_new())));
                Self::Record(fields)
            }
            tag::VARIANT => Self::Variant(input.variant()?.to_owned(), input.read_new()),
            tag::ROTATION => Self::Rotation(input.rotation()?),
            tag::COLOR => Self::Color(input.color()?),
            tag::OBJECT => Self::Object(input.object()?),
            tag::LAYER => Self::Layer(input.layer()?),
            _ => return input.give_up(),
        })
    }
}

macro_rules! from_fields {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::of(&value)
            }
        }
    )*};
}

from_fields!(bool, i32, i64, u32, u64, usize, f32, f64, String, glam::Vec2, glam::Vec3, glam::Vec4, Color, Object);

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

// SAFETY: `Kind::Any` is not plain data.
unsafe impl Field for Value {
    fn describe(_: &mut SchemaBuilder) -> Kind {
        Kind::Any
    }

    fn initial() -> Self {
        Self::Keep
    }

    fn write(&self, out: &mut Writer) {
        match self {
            Self::Keep => out.keep(),
            Self::Option(value) => value.write(out),
            Self::Bool(value) => out.bool(*value),
            Self::Int(value) => out.int(*value),
            Self::F32(value) => out.f32(*value),
            Self::F64(value) => out.f64(*value),
            Self::Text(value) => out.text(value),
            Self::Bytes(value) => out.bytes(value),
            Self::List(items) => items.write(out),
            Self::Map(entries) => {
                out.map(entries.len());
                for (key, value) in entries {
                    key.write(out);
                    value.write(out);
                }
            }
            Self::Record(fields) => {
                out.record(fields.len());
                for (name, value) in fields {
                    out.field(name, value);
                }
            }
            Self::Variant(name, fields) => {
                out.variant(name);
                fields.write(out);
            }
            Self::Rotation(value) => out.rotation(*value),
            Self::Color(value) => out.color(*value),
            Self::Object(value) => out.object(*value),
            Self::Layer(value) => out.layer(*value),
        }
    }

    fn read(&mut self, input: &mut Reader<'_>) {
        if let Some(value) = Self::decode(input) {
            *self = value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Value;
    use crate::value::reader::MAX_DEPTH;
    use crate::value::{from_bytes, to_bytes};

    #[test]
    fn a_list_counts_as_one_level() {
        let nested = |levels: u32| (1..levels).fold(Value::Int(1), |inner, _| Value::List(vec![inner]));
        assert!(from_bytes(&to_bytes(&nested(MAX_DEPTH))) == Some(nested(MAX_DEPTH)));
        assert!(from_bytes::<Value>(&to_bytes(&nested(MAX_DEPTH + 1))).is_none());
    }
}
