//! Types as a plugin's author thinks of them, their source, and what a reload makes of their values.

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub enum Type {
    /// With its name, and the least and greatest value that it holds.
    Integer(&'static str, i64, i64),
    Float(&'static str),
    Flag,
    Text,
    Optional(Box<Type>),
    Boxed(Box<Type>),
    List(Box<Type>),
    Pair(Box<Type>),
    Map(Box<Type>),
    Struct(Group),
    /// Its default is one more variant, `Idle`.
    Enum(String, Vec<Group>),
}

/// A struct or a variant.
#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub was: Option<String>,
    pub fields: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub was: Option<String>,
    pub ty: Type,
}

impl Type {
    /// How the type is written. The declarations that this needs go to `items`.
    pub fn source(&self, items: &mut String) -> String {
        match self {
            Self::Integer(name, ..) | Self::Float(name) => (*name).to_owned(),
            Self::Flag => "bool".to_owned(),
            Self::Text => "String".to_owned(),
            Self::Optional(item) => format!("Option<{}>", item.source(items)),
            Self::Boxed(item) => format!("Box<{}>", item.source(items)),
            Self::List(item) => format!("Vec<{}>", item.source(items)),
            Self::Pair(item) => format!("[{}; 2]", item.source(items)),
            Self::Map(item) => format!("std::collections::BTreeMap<String, {}>", item.source(items)),
            Self::Struct(group) => group.declare("#[derive(Field)]", items),
            Self::Enum(name, variants) => {
                let variant = |it: &Group| format!("{}{} {{ {} }},", was(&it.was), it.name, it.field_source(items));
                let variants: String = variants.iter().map(variant).collect();
                *items += &format!("#[derive(Field, Default)] enum {name} {{ {variants} #[default] Idle }}\n");
                name.clone()
            }
        }
    }

    pub fn unboxed(&self) -> &Self {
        if let Self::Boxed(item) = self { item.unboxed() } else { self }
    }

    /// Structs give their simple fields defaults of their own, to tell those from the type's.
    fn default_in_struct(&self) -> (&'static str, Value) {
        match self {
            Self::Integer(..) => ("42", json!(42)),
            Self::Float(_) => ("4.25", json!(4.25)),
            Self::Flag => ("true", json!(true)),
            Self::Text => ("\"unset\".into()", json!("unset")),
            _ => ("Default::default()", self.default()),
        }
    }

    fn default(&self) -> Value {
        match self {
            Self::Integer(..) => json!(0),
            Self::Float(_) => json!(0.0),
            Self::Flag => json!(false),
            Self::Text => json!(""),
            Self::Optional(_) => Value::Null,
            Self::Boxed(item) => item.default(),
            Self::List(_) => json!([]),
            Self::Pair(item) => json!([item.default(), item.default()]),
            Self::Map(_) => json!({}),
            Self::Struct(group) => group.fields.iter().map(|it| (&it.name, it.ty.default_in_struct().1)).collect(),
            Self::Enum(..) => json!("Idle"),
        }
    }
}

impl Group {
    pub fn declare(&self, attribute: &str, items: &mut String) -> String {
        let (name, fields) = (&self.name, self.field_source(items));
        let defaults: String =
            self.fields.iter().map(|field| format!("{}: {},", field.name, field.ty.default_in_struct().0)).collect();
        *items += &format!("{attribute} struct {name} {{ {fields} }}\n");
        *items += &format!("impl Default for {name} {{ fn default() -> Self {{ Self {{ {defaults} }} }} }}\n");
        name.clone()
    }

    /// How a script shows this variant.
    pub fn as_variant(&self, fields: Value) -> Value {
        if self.fields.is_empty() { json!(self.name) } else { json!({ &self.name: fields }) }
    }

    fn field_source(&self, items: &mut String) -> String {
        self.fields.iter().map(|it| format!("{}{}: {},", was(&it.was), it.name, it.ty.source(items))).collect()
    }
}

fn was(name: &Option<String>) -> String {
    name.as_ref().map(|name| format!("#[field(was = {name:?})] ")).unwrap_or_default()
}

/// Migrates values, and counts those that cannot be migrated.
#[derive(Default)]
pub struct Model {
    pub losses: u64,
}

impl Model {
    /// Returns `None` if the value is replaced by its default.
    pub fn carry(&mut self, value: &Value, old: &Type, new: &Type) -> Option<Value> {
        let mut item = |value, old: &Type, new: &Type| self.carry(value, old, new).unwrap_or_else(|| new.default());
        match (old.unboxed(), new.unboxed()) {
            (Type::Integer(..) | Type::Float(_), Type::Float(_)) => Some(json!(value.as_f64().unwrap())),
            (Type::Integer(..) | Type::Float(_), &Type::Integer(_, least, greatest)) => {
                let number = value.as_f64().unwrap();
                let fits = number.fract() == 0.0 && (least..=greatest).contains(&(number as i64));
                if fits { Some(json!(number as i64)) } else { self.lose() }
            }
            (Type::Flag, Type::Flag) | (Type::Text, Type::Text) => Some(value.clone()),
            (Type::Optional(_), Type::Optional(_)) if value.is_null() => Some(Value::Null),
            (Type::Optional(old), Type::Optional(new)) => self.carry(value, old, new),
            (Type::List(old), Type::List(new)) | (Type::Pair(old), Type::Pair(new)) => {
                Some(value.as_array().unwrap().iter().map(|value| item(value, old, new)).collect())
            }
            (Type::Map(old), Type::Map(new)) => {
                Some(value.as_object().unwrap().iter().map(|(key, value)| (key, item(value, old, new))).collect())
            }
            (Type::Struct(old), Type::Struct(new)) => Some(self.fields(value, old, new, |ty| ty.default_in_struct().1)),
            (Type::Enum(..), Type::Enum(..)) if value == "Idle" => Some(value.clone()),
            (Type::Enum(_, old), Type::Enum(_, new)) => {
                let old = old.iter().find(|it| *value == it.name || value.get(&it.name).is_some()).unwrap();
                match new.iter().find(|it| *it.was.as_ref().unwrap_or(&it.name) == old.name) {
                    Some(new) => Some(new.as_variant(self.fields(&value[&old.name], old, new, Type::default))),
                    None => self.lose(),
                }
            }
            _ => self.lose(),
        }
    }

    fn fields(&mut self, value: &Value, old: &Group, new: &Group, default: fn(&Type) -> Value) -> Value {
        let carry = |field: &Member| {
            let source = old.fields.iter().find(|it| it.name == *field.was.as_ref().unwrap_or(&field.name));
            let carried = source.and_then(|source| self.carry(&value[&source.name], &source.ty, &field.ty));
            (field.name.clone(), carried.unwrap_or_else(|| default(&field.ty)))
        };
        new.fields.iter().map(carry).collect()
    }

    fn lose(&mut self) -> Option<Value> {
        self.losses += 1;
        None
    }
}
