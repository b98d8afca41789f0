//! Finds the default values of a library's types, and formats values as Rust expressions.

use kumiki::value::{FieldInfo, Kind, Value, to_bytes};
use kumiki::{Color, Layer, Object};
use kumiki_world::Definition;

use super::catalog::{Catalog, engine_default, is_glam_array};
use super::members::{Members, list};
use super::names::{Scope, camel_case};
use super::shape::Shape;

/// One step of a path from a type to a type nested in it.
#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Variant(&'a str),
    Some,
    Item,
    Key,
    Entry,
}

pub struct Defaults<'a> {
    catalog: &'a Catalog<'a>,
    known: Vec<(Shape<'a>, Value)>,
}

impl<'a> Defaults<'a> {
    pub fn new(types: impl Iterator<Item = &'a Definition>, catalog: &'a Catalog<'a>) -> Self {
        let mut all = Self { catalog, known: Vec::new() };
        let types = Vec::from_iter(types);
        let roots = || types.iter().map(|&definition| (Shape::root(&definition.schema), definition));
        all.known.extend(roots().filter_map(|(shape, definition)| Some((shape, definition.make_value(&[]).ok()?))));
        roots().for_each(|(shape, definition)| all.add_parts(definition, shape, &[]));
        all
    }

    pub fn of(&self, shape: Shape<'_>) -> Option<&Value> {
        self.known.iter().find(|(known, _)| known.is_equivalent(shape)).map(|(_, value)| value)
    }

    /// A library creates values only of its top-level types, so a nested type's default is read from a `root` value.
    fn add_parts(&mut self, root: &Definition, shape: Shape<'a>, path: &[Step<'a>]) {
        let fields = |fields: &'a [FieldInfo], before: &[Step<'a>]| -> Vec<_> {
            fields.iter().map(|field| (field.node, [before, &[Step::Field(&field.name)]].concat())).collect()
        };
        let parts = match *shape.kind() {
            Kind::Boxed(inner) => vec![(inner, vec![])],
            Kind::Option(inner) => vec![(inner, vec![Step::Some])],
            Kind::List(item) | Kind::Array { item, .. } => vec![(item, vec![Step::Item])],
            Kind::Map { key, value } => vec![(key, vec![Step::Key]), (value, vec![Step::Entry])],
            Kind::Enum { .. } => {
                shape.variants().iter().flat_map(|it| fields(&it.fields, &[Step::Variant(&it.name)])).collect()
            }
            _ => fields(shape.fields(), &[]),
        };
        for (part, path) in parts.into_iter().map(|(node, steps)| (shape.at(node), [path, &steps].concat())) {
            if part.is_declared() {
                let made =
                    self.of(part).is_none().then(|| root.make_value(&to_bytes(&value_with_path(&path))).ok()).flatten();
                let Some(value) = made.as_ref().and_then(|made| path.iter().try_fold(made, part_at)) else { continue };
                self.known.push((part, value.clone()));
            }
            self.add_parts(root, part, &path);
        }
    }

    /// Whether `Default::default()` gives this value in the bindings.
    pub fn is_default(&self, shape: Shape<'_>, value: &Value) -> bool {
        let are_all = |items: &[Value]| items.iter().all(|item| self.is_default(shape.parts()[0], item));
        shape.has_default()
            && match (shape.kind(), value) {
                (_, Value::Keep) => true,
                _ if shape.is_declared() => engine_default(shape).or(self.of(shape)) == Some(value),
                (&Kind::Boxed(inner), _) => self.is_default(shape.at(inner), value),
                (Kind::Array { .. }, Value::List(items)) => are_all(items) && !shape.name().starts_with("Mat"),
                (_, Value::Record(_)) => {
                    shape.fields().iter().all(|it| self.is_default(shape.at(it.node), field(value, it)))
                }
                (Kind::Char, Value::Text(character)) => character == "\0",
                (_, Value::Color(parts)) => *parts == [Color::WHITE.r; 4],
                _ => [
                    Value::Bool(false),
                    Value::Int(0),
                    Value::F32(0.0),
                    Value::F64(0.0),
                    Value::Text(String::new()),
                    Value::Option(None),
                    Value::List(Vec::new()),
                    Value::Map(Vec::new()),
                    Value::Rotation([0.0, 0.0, 0.0, 1.0]),
                    Value::Object(Object::NONE),
                    Value::Layer(Layer::NONE),
                ]
                .contains(value),
            }
    }

    /// Formats a value as a Rust expression. [`Value::Keep`] stands for the default.
    pub fn to_rust(&self, shape: Shape<'_>, value: &Value) -> String {
        let (name, parts) = (self.catalog.to_rust(shape), shape.parts());
        let items = |items: &[Value]| list(items.iter().map(|item| self.to_rust(parts[0], item)));
        let floats = |parts: &[f32; 4]| parts.map(|part| float(part, "f32"));
        match (shape.kind(), value) {
            (_, Value::Bool(value)) if parts.is_empty() => value.to_string(),
            (_, Value::Int(value)) if parts.is_empty() => value.to_string(),
            (_, &Value::F32(value)) if parts.is_empty() => float(value, "f32"),
            (_, &Value::F64(value)) if parts.is_empty() => float(value, "f64"),
            _ if self.is_default(shape, value) => "Default::default()".to_owned(),
            (Kind::Boxed(_), _) => format!("Box::new({})", self.to_rust(parts[0], value)),
            (Kind::Char, Value::Text(character)) => format!("{:?}", character.chars().next().unwrap_or_default()),
            (_, Value::Text(text)) => format!("{name}::from({text:?})"),
            (_, Value::Rotation(parts)) => format!("{name}::from_xyzw({})", floats(parts).join(", ")),
            (_, Value::Color(parts)) => {
                format!(
                    "{name} {{ {} }}",
                    list("rgba".chars().zip(floats(parts)).map(|(name, part)| format!("{name}: {part}")))
                )
            }
            (Kind::Option(_), Value::Option(Some(inner))) => format!("Some({})", self.to_rust(parts[0], inner)),
            (Kind::Array { .. }, Value::List(all)) if is_glam_array(shape) => match shape.name().starts_with("Mat") {
                true => format!("{name}::from_cols_array(&[{}])", items(all)),
                false => format!("{name}::new({})", items(all)),
            },
            (Kind::Array { .. }, Value::List(all)) if all.iter().any(|item| *item != all[0]) => {
                format!("[{}]", items(all))
            }
            (Kind::Array { .. }, _) => {
                let item = if let Value::List(all) = value { all.first() } else { None };
                format!("std::array::from_fn(|_| {})", self.to_rust(parts[0], item.unwrap_or(&Value::Keep)))
            }
            (Kind::List(_), Value::List(all)) => format!("[{}].into()", items(all)),
            (Kind::Map { .. }, Value::Map(all)) => {
                let entry = |(key, value): &(Value, Value)| {
                    format!("({}, {})", self.to_rust(parts[0], key), self.to_rust(parts[1], value))
                };
                format!("[{}].into()", list(all.iter().map(entry)))
            }
            _ if shape.is_declared() => self.declared_to_rust(&name, shape, value),
            (Kind::Record { fields, .. }, _) => {
                format!("({},)", list(fields.iter().map(|it| self.to_rust(shape.at(it.node), field(value, it)))))
            }
            // A handle means nothing outside its game.
            _ => "Default::default()".to_owned(),
        }
    }

    /// Like [`Self::to_rust`] for a struct or an enum called `name`, but never returns `Default::default()`.
    pub fn declared_to_rust(&self, name: &str, shape: Shape<'_>, value: &Value) -> String {
        let (mut path, mut fields, mut given) = (name.to_owned(), shape.fields(), value);
        if let Value::Variant(chosen, inner) = value {
            let mut scope = Scope::default();
            for variant in shape.variants() {
                let ident = scope.unique(&camel_case(&variant.name, "Variant"));
                if variant.name == *chosen {
                    let ident = match (engine_default(shape), chosen.as_str()) {
                        (Some(_), "2d") => "TwoD",
                        (Some(_), "3d") => "ThreeD",
                        _ => &ident,
                    };
                    (path, fields, given) = (format!("{name}::{ident}"), &variant.fields, inner);
                }
            }
        }
        let members = Members::new(shape, fields, Scope::default());
        let values = members.kept.iter().map(|(info, shape, ident)| (ident, self.to_rust(*shape, field(given, info))));
        match (members.is_tuple || name == "kumiki::At", fields.is_empty()) {
            (_, true) if matches!(value, Value::Variant(..)) => path,
            (true, false) => format!("{path}({})", list(values.map(|(_, value)| value))),
            _ => format!("{path} {{ {} }}", list(values.map(|(ident, value)| format!("{ident}: {value}")))),
        }
    }
}

pub fn field<'v>(record: &'v Value, info: &FieldInfo) -> &'v Value {
    record.field(&info.name).unwrap_or(&Value::Keep)
}

fn float<F: std::fmt::Debug>(value: F, ty: &str) -> String {
    match &*format!("{value:?}") {
        "NaN" => format!("{ty}::NAN"),
        "inf" => format!("{ty}::INFINITY"),
        "-inf" => format!("{ty}::NEG_INFINITY"),
        digits => digits.to_owned(),
    }
}

/// A partial value that contains `path` and leaves the part at its end unspecified.
fn value_with_path(path: &[Step<'_>]) -> Value {
    path.iter().rfold(Value::Keep, |inner, step| match *step {
        // Setting the option to `None` first makes the library create its content anew.
        Step::Field(name) if matches!(inner, Value::Option(_)) => {
            Value::Record(vec![(name.to_owned(), Value::Option(None)), (name.to_owned(), inner)])
        }
        Step::Field(name) => Value::Record(vec![(name.to_owned(), inner)]),
        Step::Variant(name) => Value::Variant(name.to_owned(), Box::new(inner)),
        Step::Some => Value::Option(Some(Box::new(inner))),
        Step::Item => Value::List(vec![inner]),
        Step::Key => Value::Map(vec![(inner, Value::Keep)]),
        Step::Entry => Value::Map(vec![(Value::Keep, inner)]),
    })
}

fn part_at<'v>(value: &'v Value, step: &Step<'_>) -> Option<&'v Value> {
    match (value, step) {
        (_, Step::Field(name)) => value.field(name),
        (Value::Variant(_, inner) | Value::Option(Some(inner)), _) => Some(inner),
        (Value::List(items), _) => items.first(),
        (Value::Map(entries), _) => {
            entries.first().map(|(key, value)| if matches!(step, Step::Key) { key } else { value })
        }
        _ => None,
    }
}
