//! Paths to the parts of a value, and writing a single part.

use kumiki::value::{Kind, NodeId, Schema, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Field(String),
    Item(usize),
    /// The value that a map has for this key.
    Entry(Value),
    /// The contents of an `Option`.
    Some,
    /// The fields of an enum, while it is this variant.
    Variant(String),
}

pub fn value_at_mut<'v>(value: &'v mut Value, path: &[Step]) -> Option<&'v mut Value> {
    path.iter().try_fold(value, |value, step| match (value, step) {
        (Value::Record(fields), Step::Field(name)) => fields.iter_mut().find(|it| it.0 == *name).map(|it| &mut it.1),
        (Value::List(items), &Step::Item(index)) => items.get_mut(index),
        (Value::Map(entries), Step::Entry(key)) => entries.iter_mut().find(|it| it.0 == *key).map(|it| &mut it.1),
        (Value::Option(Some(inner)), Step::Some) => Some(&mut **inner),
        (Value::Variant(name, fields), Step::Variant(wanted)) if name == wanted => Some(&mut **fields),
        _ => None,
    })
}

/// Drops everything that is not needed to write the part at `path`. Lists and maps are always written whole.
pub fn prune(value: &mut Value, schema: &Schema, node: NodeId, path: &[Step]) {
    match (value, &schema.unboxed(node).kind, path) {
        (Value::Record(given), Kind::Record { fields, .. }, [Step::Field(name), rest @ ..]) => {
            given.retain(|(given, _)| given == name);
            if let Some(((_, value), field)) = given.first_mut().zip(fields.iter().find(|field| field.name == *name)) {
                prune(value, schema, field.node, rest);
            }
        }
        (Value::List(items), &Kind::Array { item, .. }, [Step::Item(wanted), rest @ ..]) => {
            for (index, value) in items.iter_mut().enumerate() {
                if index == *wanted { prune(value, schema, item, rest) } else { *value = Value::Keep }
            }
        }
        (Value::Option(Some(value)), &Kind::Option(inner), [Step::Some, rest @ ..]) => {
            prune(value, schema, inner, rest)
        }
        _ => {}
    }
}

/// Formats the path as scripts write it, starting with the type's name.
pub fn format_path(root: &str, path: &[Step]) -> String {
    let steps = path.iter().filter_map(|step| match step {
        Step::Field(name) | Step::Entry(Value::Text(name) | Value::Variant(name, _)) => Some(name.clone()),
        Step::Item(index) => Some(index.to_string()),
        Step::Entry(Value::Int(key)) => Some(key.to_string()),
        Step::Entry(_) => Some("entry".to_owned()),
        Step::Some | Step::Variant(_) => None,
    });
    steps.fold(root.to_owned(), |text, step| format!("{text}.{step}"))
}
