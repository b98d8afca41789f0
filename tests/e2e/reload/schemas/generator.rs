//! Random types, random edits of them, and random values.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::types::{Group, Member, Type};

const NUMBERS: [Type; 8] = [
    Type::Integer("u8", 0, 255),
    Type::Integer("i8", -128, 127),
    Type::Integer("u16", 0, 65_535),
    Type::Integer("i32", i32::MIN as i64, i32::MAX as i64),
    Type::Integer("u64", 0, i64::MAX),
    Type::Integer("i64", i64::MIN, i64::MAX),
    Type::Float("f32"),
    Type::Float("f64"),
];

/// The edges of the small integer types. An `f32` holds each exactly.
const WHOLE: [i64; 12] = [-70_000, -129, -128, -1, 0, 7, 127, 128, 255, 256, 65_535, 65_536];

pub struct Generator {
    seed: u64,
    draws: u64,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { seed, draws: 0 }
    }

    pub fn group(&mut self, stem: &str, depth: u32) -> Group {
        let fields = (0..1 + self.below(3)).map(|_| self.member(depth)).collect();
        Group { name: self.name(stem), was: None, fields }
    }

    /// Removes, renames, retypes, adds and reorders fields.
    pub fn edit_group(&mut self, old: &Group) -> Group {
        let mut fields = Vec::new();
        for field in &old.fields {
            let ty = self.edit(&field.ty);
            match self.below(8) {
                0 => {}
                1 | 2 => fields.push(Member { name: self.name("f"), was: Some(field.name.clone()), ty }),
                _ => fields.push(Member { ty, ..field.clone() }),
            }
        }
        if self.below(3) == 0 {
            fields.push(self.member(1));
        }
        fields.sort_by_cached_key(|_| self.below(100));
        Group { fields, ..old.clone() }
    }

    pub fn value(&mut self, ty: &Type) -> Value {
        match ty {
            &Type::Integer(_, least, greatest) => json!(WHOLE[self.below(WHOLE.len())].clamp(least, greatest)),
            Type::Float(_) => json!(WHOLE[self.below(WHOLE.len())] as f64 + [0.0, 0.0, 0.5][self.below(3)]),
            Type::Flag => json!(self.below(2) == 0),
            Type::Text => json!(self.name("text")),
            Type::Optional(_) if self.below(4) == 0 => Value::Null,
            Type::Optional(item) | Type::Boxed(item) => self.value(item),
            Type::List(item) => (0..self.below(4)).map(|_| self.value(item)).collect(),
            Type::Pair(item) => json!([self.value(item), self.value(item)]),
            Type::Map(item) => (0..self.below(4)).map(|_| (self.name("key"), self.value(item))).collect(),
            Type::Struct(group) => self.field_values(group),
            Type::Enum(_, variants) => match variants.get(self.below(variants.len() + 1)) {
                Some(variant) => variant.as_variant(self.field_values(variant)),
                None => json!("Idle"),
            },
        }
    }

    fn field_values(&mut self, group: &Group) -> Value {
        group.fields.iter().map(|field| (&field.name, self.value(&field.ty))).collect()
    }

    fn member(&mut self, depth: u32) -> Member {
        Member { name: self.name("f"), was: None, ty: self.any_type(depth) }
    }

    fn any_type(&mut self, depth: u32) -> Type {
        let Some(depth) = depth.checked_sub(1) else { return self.simple_type() };
        match self.below(11) {
            // A script cannot tell `None` from `Some(None)`.
            0 => match self.any_type(depth) {
                item if matches!(item.unboxed(), Type::Optional(_)) => item,
                item => Type::Optional(Box::new(item)),
            },
            1 => Type::Boxed(Box::new(self.any_type(depth))),
            2 | 3 => Type::List(Box::new(self.any_type(depth))),
            4 => Type::Pair(Box::new(self.any_type(depth))),
            5 | 6 => Type::Map(Box::new(self.any_type(depth))),
            7 | 8 => Type::Struct(self.group("Part", depth)),
            9 => Type::Enum(self.name("Choice"), (0..2).map(|_| self.group("Way", depth)).collect()),
            _ => self.simple_type(),
        }
    }

    fn simple_type(&mut self) -> Type {
        match self.below(6) {
            0 => Type::Flag,
            1 => Type::Text,
            _ => NUMBERS[self.below(NUMBERS.len())].clone(),
        }
    }

    fn edit(&mut self, old: &Type) -> Type {
        match old {
            Type::Optional(item) => Type::Optional(Box::new(self.edit(item))),
            Type::Boxed(item) if self.below(2) == 0 => self.edit(item),
            Type::Boxed(item) => Type::Boxed(Box::new(self.edit(item))),
            _ if self.below(16) == 0 => self.simple_type(),
            Type::List(item) => Type::List(Box::new(self.edit(item))),
            Type::Pair(item) => Type::Pair(Box::new(self.edit(item))),
            Type::Map(item) => Type::Map(Box::new(self.edit(item))),
            Type::Struct(group) => Type::Struct(Group { name: self.name("Part"), ..self.edit_group(group) }),
            Type::Enum(name, variants) => {
                let mut edited = Vec::new();
                for variant in variants {
                    let new = self.edit_group(variant);
                    match self.below(6) {
                        0 => edited.push(self.group("Way", 0)),
                        1 | 2 => edited.push(Group { name: self.name("Way"), was: Some(new.name), fields: new.fields }),
                        _ => edited.push(new),
                    }
                }
                edited.sort_by_cached_key(|_| self.below(100));
                Type::Enum(name.clone(), edited)
            }
            _ => match self.below(12) {
                0 => Type::List(Box::new(self.simple_type())),
                1 => Type::Struct(self.group("Part", 0)),
                2..7 => self.simple_type(),
                _ => old.clone(),
            },
        }
    }

    fn name(&mut self, stem: &str) -> String {
        self.draws += 1;
        format!("{stem}{}", self.draws)
    }

    fn below(&mut self, end: usize) -> usize {
        self.draws += 1;
        (xxh3_64_with_seed(&self.draws.to_le_bytes(), self.seed) % end as u64) as usize
    }
}
