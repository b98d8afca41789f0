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

/// The names of the steps as far as they have any, as scripts write them.
pub fn names_of(path: &[Step]) -> Vec<String> {
    let steps = path.iter().filter(|step| !matches!(step, Step::Some | Step::Variant(_)));
    let names = steps.map_while(|step| match step {
        Step::Field(name) | Step::Entry(Value::Text(name) | Value::Variant(name, _)) => Some(name.clone()),
        Step::Item(index) => Some(index.to_string()),
        Step::Entry(Value::Int(key)) => Some(key.to_string()),
        _ => None,
    });
    names.collect()
}

/// The steps that these names stand for, as far as they lead through records, vectors and lists.
pub fn steps_of(mut value: &Value, names: &[&str]) -> Vec<Step> {
    let mut steps = Vec::new();
    for &name in names {
        if let Value::Variant(variant, fields) = value {
            steps.push(Step::Variant(variant.clone()));
            value = fields;
        }
        let index = name.parse().ok().or(["x", "y", "z", "w"].iter().position(|&axis| axis == name));
        let (step, inner) = match (value, index) {
            (Value::List(items), Some(index)) => (Step::Item(index), items.get(index)),
            _ => (Step::Field(name.to_owned()), value.field(name)),
        };
        let Some(inner) = inner else { break };
        steps.push(step);
        value = inner;
    }
    steps
}

/// Formats the path as scripts write it, starting with the type's name.
pub fn format_path(root: &str, path: &[Step]) -> String {
    names_of(path).iter().fold(root.to_owned(), |text, step| format!("{text}.{step}"))
}
