//! Finding a part of a value by a dotted path.

use kumiki::value::{FieldInfo, Kind, NodeId, Schema, Value};
use kumiki_base::{Result, diagnostic, did_you_mean};

use super::literals::describe;
use super::{Step, show_path};

/// Calls `visit` with the part of `value` at `path` and the node of its type. `root` names the value in errors.
///
/// A step is a field, a key, an index, a variant's name, or one of `x y z w` and `r g b a`.
pub fn descend<R>(
    value: &mut Value,
    schema: &Schema,
    root: &str,
    path: &[&str],
    visit: impl FnOnce(&mut Value, &Schema, NodeId) -> Result<R>,
) -> Result<R> {
    let (mut value, mut node) = (value, Schema::ROOT);
    for (depth, &step) in path.iter().enumerate() {
        while let Value::Option(Some(inner)) = value {
            value = inner;
            if let Kind::Option(inner) = schema.unboxed(node).kind {
                node = inner;
            }
        }
        let owner =
            || show_path(root, &path[..depth].iter().map(|&step| Step::Field(step.to_owned())).collect::<Vec<_>>());
        if let (Value::Color(parts), Some(index)) = (&mut *value, index_of(step).filter(|&index| index < 4))
            && depth + 1 == path.len()
        {
            let mut part = Value::F32(parts[index]);
            let answer = visit(&mut part, &Schema::of::<f32>(), Schema::ROOT);
            if let Value::F32(part) = part {
                parts[index] = part;
            }
            return answer;
        }
        node = node_at(value, schema, node, step);
        value = child(value, step).map_err(|hint| diagnostic!("`{}` has no field `{step}`", owner()).help(hint))?;
    }
    visit(value, schema, node)
}

/// On failure, the error is the help text for the unknown step.
fn child<'v>(value: &'v mut Value, step: &str) -> Result<&'v mut Value, String> {
    match value {
        Value::Record(fields) => match fields.iter().position(|(name, _)| name == step) {
            Some(index) => Ok(&mut fields[index].1),
            None => Err(did_you_mean(step, fields.iter().map(|(name, _)| name.as_str()))),
        },
        Value::Variant(_, fields) => child(fields, step),
        Value::List(items) => {
            let hint = format!("it is a list of {}", items.len());
            index_of(step).and_then(|index| items.get_mut(index)).ok_or(hint)
        }
        Value::Map(entries) => {
            let is_step = |key: &Value| match key {
                Value::Text(name) | Value::Variant(name, _) => name == step,
                Value::Int(whole) => step.parse() == Ok(*whole),
                _ => false,
            };
            entries.iter_mut().find(|(key, _)| is_step(key)).map(|(_, value)| value).ok_or_else(String::new)
        }
        other => Err(format!("it is {}", describe(other))),
    }
}

/// The type of the child at `step`. A value without a schema keeps the node it has.
fn node_at(value: &Value, schema: &Schema, node: NodeId, step: &str) -> NodeId {
    let field = |fields: &[FieldInfo]| fields.iter().find(|field| field.name == step).map(|field| field.node);
    let found = match (&schema.unboxed(node).kind, value) {
        (Kind::Record { fields, .. }, _) => field(fields),
        (Kind::Enum { variants, .. }, Value::Variant(name, _)) => {
            variants.iter().find(|variant| variant.name == *name).and_then(|variant| field(&variant.fields))
        }
        (&(Kind::List(item) | Kind::Array { item, .. } | Kind::Map { value: item, .. }), _) => Some(item),
        _ => None,
    };
    found.unwrap_or(node)
}

fn index_of(step: &str) -> Option<usize> {
    let letter = |letters: [&str; 4]| letters.iter().position(|&letter| letter == step);
    step.parse().ok().or_else(|| letter(["x", "y", "z", "w"])).or_else(|| letter(["r", "g", "b", "a"]))
}
