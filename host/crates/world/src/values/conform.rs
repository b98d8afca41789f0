//! Fits a value to a schema by field name. Scenes, scripts, migration and views all go through here.

use std::collections::HashSet;
use std::fmt::Write;

use kumiki::value::{FieldInfo, Kind, Node, NodeId, Schema, Value, VariantInfo, to_bytes};
use kumiki::{Asset, Layer, Object};
use kumiki_base::{Diagnostic, Result, diagnostic, did_you_mean, nearest};

use super::Names;
use super::literals::{self, describe};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Field(String),
    Item(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// The value lacks this field.
    Added,
    Renamed {
        from: String,
    },
    Converted,
    /// The schema has no such field.
    Dropped {
        hint: String,
        is_near_miss: bool,
    },
    /// The value does not fit, and the target keeps what it has.
    Lost {
        why: Diagnostic,
    },
}

#[derive(Clone, Debug)]
pub struct Note {
    pub path: Vec<Step>,
    pub change: Change,
}

impl Note {
    /// The error to report, if the value was written by hand. `root` names the value in the message.
    pub fn mistake(&self, root: &str) -> Option<Diagnostic> {
        match (&self.change, self.path.split_last()) {
            (Change::Dropped { hint, .. }, Some((Step::Field(field), owner))) => {
                Some(diagnostic!("`{}` has no field `{field}`", show_path(root, owner)).help(hint))
            }
            (Change::Lost { why }, _) => Some(why.clone().context(format_args!("`{}`", show_path(root, &self.path)))),
            _ => None,
        }
    }
}

pub fn show_path(root: &str, path: &[Step]) -> String {
    let mut shown = root.to_owned();
    for step in path {
        _ = match step {
            Step::Field(name) if shown.is_empty() => write!(shown, "{name}"),
            Step::Field(name) => write!(shown, ".{name}"),
            Step::Item(index) => write!(shown, "[{index}]"),
        };
    }
    shown
}

/// Fits a hand-written value to the schema, or returns its first error. `root` names the value in the message.
pub fn conform_strictly(value: Value, schema: &Schema, node: NodeId, names: &dyn Names, root: &str) -> Result<Value> {
    let mut conformer = Conformer::new(schema, names);
    let value = conformer.conform(value, node);
    conformer.notes.iter().find_map(|note| note.mistake(root)).map_or(Ok(value), Err)
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Field(&'a str),
    Item(usize),
}

pub struct Conformer<'a> {
    schema: &'a Schema,
    names: &'a dyn Names,
    path: Vec<Place<'a>>,
    gives_hints: bool,
    keeps_all: bool,
    /// Part of a value did not fit, or was rounded.
    pub has_left_out: bool,
    pub notes: Vec<Note>,
    /// The assets that the values refer to, each with the path of its field.
    pub assets: Vec<(Vec<Step>, Asset)>,
}

impl<'a> Conformer<'a> {
    pub fn new(schema: &'a Schema, names: &'a dyn Names) -> Self {
        Self {
            schema,
            names,
            path: Vec::new(),
            gives_hints: true,
            keeps_all: false,
            has_left_out: false,
            notes: Vec::new(),
            assets: Vec::new(),
        }
    }

    /// For values that were not written by hand. Looking for near misses of a dropped field would double the time.
    pub fn without_hints(self) -> Self {
        Self { gives_hints: false, ..self }
    }

    /// Parts that do not fit stay in the result unchanged.
    pub fn keeping_all(self) -> Self {
        Self { keeps_all: true, ..self }
    }

    /// Converts the value to the type at `id`, with [`Value::Keep`] in place of whatever does not fit.
    pub fn conform(&mut self, value: Value, id: NodeId) -> Value {
        let (node, kept) = (self.schema.unboxed(id), if self.keeps_all { value.clone() } else { Value::Keep });
        self.fit(value, node).unwrap_or_else(|why| {
            self.note(None, Change::Lost { why });
            kept
        })
    }

    fn fit(&mut self, value: Value, node: &'a Node) -> Result<Value> {
        Ok(match (&node.kind, value) {
            (_, Value::Keep) => Value::Keep,
            (Kind::Any, value)
            | (Kind::Bool, value @ Value::Bool(_))
            | (Kind::Text, value @ Value::Text(_))
            | (Kind::Opaque, value @ Value::Bytes(_))
            | (Kind::Rotation, value @ Value::Rotation(_))
            | (Kind::Color, value @ Value::Color(_))
            | (Kind::Object, value @ Value::Object(_))
            | (Kind::Layer, value @ Value::Layer(_))
            | (Kind::Option(_), value @ Value::Option(None)) => value,
            (&Kind::Option(inner), value) => {
                let value = if let Value::Option(Some(value)) = value { *value } else { value };
                match self.conform(value, inner) {
                    Value::Keep => Value::Keep,
                    value => Value::Option(Some(Box::new(value))),
                }
            }
            (_, Value::Option(Some(value))) => self.fit(*value, node)?,
            (Kind::Object, Value::Option(None)) => Value::Object(Object::NONE),
            (Kind::Layer, Value::Option(None)) => Value::Layer(Layer::NONE),
            (Kind::Object, Value::Text(name)) => Value::Object(self.names.object_named(&name)?),
            (Kind::Layer, Value::Text(name)) => Value::Layer(self.names.layer_named(&name)?),
            (Kind::Asset, Value::Text(path)) => {
                let asset = Asset::new(&path);
                self.assets.extend((asset != Asset::NONE).then(|| (self.steps(None), asset)));
                Value::Text(asset.name().into_owned())
            }
            (Kind::Char, Value::Text(text)) if text.chars().count() == 1 => Value::Text(text),
            (Kind::Int { .. } | Kind::Float, value @ (Value::Int(_) | Value::F32(_) | Value::F64(_))) => {
                let fitted = number(&value, node)?;
                if std::mem::discriminant(&fitted) != std::mem::discriminant(&value) {
                    self.note(None, Change::Converted);
                }
                let is_rounded = match (&value, &fitted) {
                    (&Value::Int(whole), _) => {
                        literals::float(&fitted).is_some_and(|it| it as i128 != whole) && value != fitted
                    }
                    (&Value::F64(exact), &Value::F32(rounded)) => f64::from(rounded) != exact && !exact.is_nan(),
                    _ => false,
                };
                self.has_left_out |= is_rounded;
                if is_rounded && self.keeps_all { value } else { fitted }
            }
            (Kind::Rotation, Value::List(degrees)) => literals::rotation(&degrees)?,
            (Kind::Color, value @ (Value::Text(_) | Value::List(_))) => literals::color(&value)?,
            (&Kind::List(item), Value::List(items)) => self.list(items, item),
            (&Kind::Array { item, len }, Value::List(mut items)) => {
                // A stored array fits into a longer one, but too few hand-written items are a mistake.
                if items.len() < len && !self.gives_hints {
                    self.note(None, Change::Converted);
                } else if items.len() != len {
                    let why = diagnostic!("expected {len} items, found {}", items.len());
                    self.note(None, Change::Lost { why });
                    items.truncate(if self.keeps_all { usize::MAX } else { len });
                }
                self.list(items, item)
            }
            (&Kind::Map { key, value: item }, value @ (Value::Map(_) | Value::Record(_) | Value::List(_))) => {
                self.map(literals::entries(value, &self.schema.unboxed(key).kind)?, key, item)
            }
            (Kind::Record { fields, .. }, value) => self.record(value, fields)?,
            (Kind::Enum { variants, .. }, Value::Variant(name, fields)) => self.variant(&name, *fields, variants)?,
            (Kind::Enum { variants, .. }, Value::Text(name)) => {
                self.variant(&name, Value::Record(Vec::new()), variants)?
            }
            (_, Value::Record(mut only)) if only.len() == 1 && only[0].0 == "0" => self.fit(only.remove(0).1, node)?,
            (Kind::Enum { variants, .. }, Value::Record(mut only)) if only.len() == 1 => {
                let (name, fields) = only.remove(0);
                self.variant(&name, fields, variants)?
            }
            (_, value) => return Err(diagnostic!("expected {}, found {}", literals::expected(node), describe(&value))),
        })
    }

    fn list(&mut self, items: Vec<Value>, item: NodeId) -> Value {
        Value::List(
            items.into_iter().enumerate().map(|(index, value)| self.at(Place::Item(index), value, item)).collect(),
        )
    }

    fn map(&mut self, entries: Vec<(Value, Value)>, key_node: NodeId, value_node: NodeId) -> Value {
        let mut keys = HashSet::new();
        let entries = entries.into_iter().enumerate().filter_map(|(index, (key, value))| {
            let key = self.at(Place::Item(index), key, key_node);
            if key != Value::Keep && !keys.insert(to_bytes(&key)) {
                self.note(None, Change::Lost { why: diagnostic!("two of its entries have the same key") });
            }
            // An entry whose key is lost would overwrite the entry of the default key.
            (key != Value::Keep).then(|| (key, self.at(Place::Item(index), value, value_node)))
        });
        Value::Map(entries.collect())
    }

    fn record(&mut self, value: Value, fields: &'a [FieldInfo]) -> Result<Value> {
        // A newtype may be written as its only field, which would recurse forever if the newtype contains itself.
        let wrappers = self.path.iter().rev().take_while(|place| matches!(place, Place::Field("0")));
        if !matches!(&value, Value::Record(given) if given.iter().all(|(name, _)| name == "0"))
            && wrappers.count() > self.schema.nodes.len()
        {
            return Err(diagnostic!("expected a table of fields, found {}", describe(&value)));
        }
        let mut given = literals::fields(value, fields)?;
        let mut taken = vec![false; given.len()];
        let mut fitted = Vec::with_capacity(fields.len());
        for field in fields {
            let Some(index) = source_of(field, fields, &given, &taken) else {
                self.note(Some(&field.name), Change::Added);
                continue;
            };
            taken[index] = true;
            let (name, value) = &mut given[index];
            if *name != field.name {
                self.note(Some(&field.name), Change::Renamed { from: name.clone() });
            }
            fitted.push((field.name.clone(), self.at(Place::Field(&field.name), std::mem::take(value), field.node)));
        }
        for ((name, value), _) in given.into_iter().zip(taken).filter(|&(_, taken)| !taken) {
            let known = fields.iter().map(|field| field.name.as_str());
            let hint = if self.gives_hints { did_you_mean(&name, known.clone()) } else { String::new() };
            let is_near_miss = self.gives_hints && nearest(&name, known).is_some();
            self.note(Some(&name), Change::Dropped { hint, is_near_miss });
            fitted.extend(self.keeps_all.then_some((name, value)));
        }
        Ok(Value::Record(fitted))
    }

    fn variant(&mut self, name: &str, fields: Value, variants: &'a [VariantInfo]) -> Result<Value> {
        let loosely = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        let found = (variants.iter().find(|variant| variant.name == name))
            .or_else(|| variants.iter().find(|variant| variant.was.iter().any(|was| was == name)))
            .or_else(|| variants.iter().find(|variant| loosely(&variant.name) == loosely(name)));
        let Some(variant) = found else {
            let hint = did_you_mean(name, variants.iter().map(|variant| variant.name.as_str()));
            return Err(diagnostic!("`{name}` is not one of its values").help(hint));
        };
        self.path.push(Place::Field(&variant.name));
        let fields = self.record(fields, &variant.fields);
        self.path.pop();
        Ok(Value::Variant(variant.name.clone(), Box::new(fields?)))
    }

    fn at(&mut self, place: Place<'a>, value: Value, node: NodeId) -> Value {
        self.path.push(place);
        let value = self.conform(value, node);
        self.path.pop();
        value
    }

    fn note(&mut self, field: Option<&str>, change: Change) {
        self.has_left_out |= matches!(change, Change::Lost { .. } | Change::Dropped { .. });
        self.notes.push(Note { path: self.steps(field), change });
    }

    fn steps(&self, field: Option<&str>) -> Vec<Step> {
        let steps = self.path.iter().copied().chain(field.map(Place::Field)).map(|place| match place {
            Place::Field(name) => Step::Field(name.to_owned()),
            Place::Item(index) => Step::Item(index),
        });
        steps.collect()
    }
}

/// A field takes the value under its own name. Failing that it takes one under a former name, unless a field of
/// that name still exists.
fn source_of(field: &FieldInfo, fields: &[FieldInfo], given: &[(String, Value)], taken: &[bool]) -> Option<usize> {
    let find = |name: &String| given.iter().zip(taken).position(|((known, _), &taken)| known == name && !taken);
    let is_free = |name: &&String| !fields.iter().any(|other| other.name == **name);
    find(&field.name).or_else(|| field.was.iter().filter(is_free).find_map(find))
}

fn number(value: &Value, node: &Node) -> Result<Value> {
    let unfit = || diagnostic!("{} does not fit in {}", describe(value), node.name);
    let float = literals::float(value).ok_or_else(unfit)?;
    match (&node.kind, value) {
        (Kind::Float, Value::F32(_)) if node.size == 4 => Ok(value.clone()),
        (Kind::Float, _) if node.size == 8 => Ok(Value::F64(float)),
        (Kind::Float, _) if (float as f32).is_finite() == float.is_finite() => Ok(Value::F32(float as f32)),
        (&Kind::Int { signed }, _) if float.fract() == 0.0 => {
            let whole = if let Value::Int(whole) = *value { whole } else { float as i128 };
            let bits = node.size * 8 - usize::from(signed);
            let range = if signed { -(1 << bits) } else { 0 }..1 << bits;
            if range.contains(&whole) { Ok(Value::Int(whole)) } else { Err(unfit()) }
        }
        _ => Err(unfit()),
    }
}
