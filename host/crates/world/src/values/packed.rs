//! The packed form of plain data, in which snapshots hold large columns: the bytes of each field in turn, little-endian
//! and without padding or names.

use kumiki::value::{Kind, NodeId, Schema, Writer};
use kumiki::{Asset, Field, Layer, Object};

/// A larger type is written in the value encoding, and is refused in a file.
const PART_LIMIT: usize = 4096;

/// What a packed value consists of. The names here are part of the save format.
#[derive(Clone, Debug, Default, PartialEq, Field)]
pub enum Shape {
    #[default]
    Bool,
    Int {
        signed: bool,
        size: usize,
    },
    F32,
    F64,
    Char,
    Rotation,
    Color,
    Object,
    Layer,
    /// Four bytes that index a list of paths.
    Asset,
    Array {
        item: Box<Shape>,
        len: usize,
    },
    Record {
        fields: Vec<(String, Shape)>,
    },
    /// Each variant with the number that stands for it, cut to `size` bytes.
    Enum {
        size: usize,
        variants: Vec<(String, u64)>,
    },
}

impl Shape {
    /// Returns `None` unless the type is plain data. Adds each scalar to `leaves`, with its offset in memory.
    pub fn of(schema: &Schema, id: NodeId, offset: usize, leaves: &mut Vec<(usize, Self)>) -> Option<Self> {
        let node = schema.node(id);
        let leaf = match node.kind {
            Kind::Bool => Self::Bool,
            Kind::Int { signed } => Self::Int { signed, size: node.size },
            Kind::Float if node.size == 4 => Self::F32,
            Kind::Float => Self::F64,
            Kind::Char => Self::Char,
            Kind::Rotation => Self::Rotation,
            Kind::Color => Self::Color,
            Kind::Object => Self::Object,
            Kind::Layer => Self::Layer,
            Kind::Asset => Self::Asset,
            Kind::Enum { ref variants, numbers: Some(ref numbers) } if matches!(node.size, 1 | 2 | 4 | 8) => {
                let numbers = numbers.iter().map(|&number| number as u64 & u64::MAX >> (64 - 8 * node.size));
                Self::Enum {
                    size: node.size,
                    variants: variants.iter().map(|it| it.name.clone()).zip(numbers).collect(),
                }
            }
            Kind::Array { item, len } if len <= PART_LIMIT => {
                let items =
                    (0..len).map(|index| Self::of(schema, item, offset + index * schema.node(item).size, leaves));
                return Some(Self::Array { item: items.collect::<Option<Vec<_>>>()?.pop()?.into(), len });
            }
            Kind::Record { ref fields, has_skipped: false } => {
                let fields = fields
                    .iter()
                    .map(|it| Some((it.name.clone(), Self::of(schema, it.node, offset + it.offset, leaves)?)));
                return Some(Self::Record { fields: fields.collect::<Option<_>>()? });
            }
            _ => return None,
        };
        leaves.push((offset, leaf.clone()));
        (leaves.len() <= PART_LIMIT && leaf.size() == Some(node.size)).then_some(leaf)
    }

    /// The size in bytes. Returns `None` for a shape that no type has, which a damaged file may.
    pub fn size(&self) -> Option<usize> {
        self.measure().filter(|&(_, parts)| parts <= PART_LIMIT).map(|(size, _)| size)
    }

    /// The size, and the number of parts.
    fn measure(&self) -> Option<(usize, usize)> {
        let size = match *self {
            Self::Bool => 1,
            Self::F32 | Self::Char | Self::Asset => 4,
            Self::F64 | Self::Object | Self::Layer => 8,
            Self::Rotation | Self::Color => 16,
            Self::Int { size, .. } | Self::Enum { size, .. } => {
                Some(size).filter(|size| matches!(size, 1 | 2 | 4 | 8))?
            }
            Self::Array { ref item, len } => {
                return item.measure().and_then(|(size, parts)| size.checked_mul(len).zip(parts.checked_mul(len)));
            }
            Self::Record { ref fields } => {
                let add = |sum: (usize, usize), (size, parts)| sum.0.checked_add(size).zip(sum.1.checked_add(parts));
                return fields.iter().try_fold((0, 1), |sum, (_, field)| add(sum, field.measure()?));
            }
        };
        Some((size, 1))
    }

    /// Whether some bytes are no value of this scalar.
    pub fn needs_check(&self) -> bool {
        matches!(self, Self::Bool | Self::Char | Self::Enum { .. })
    }

    pub fn is_valid(&self, bytes: &[u8]) -> bool {
        match self {
            Self::Bool => bytes[0] <= 1,
            Self::Char => char::from_u32(number(bytes) as u32).is_some(),
            Self::Enum { variants, .. } => variants.iter().any(|it| it.1 == number(bytes)),
            _ => true,
        }
    }

    /// Takes one value off `bytes`, and writes it in the value encoding. The shape must have a [`Self::size`].
    pub fn encode(&self, bytes: &mut &[u8], assets: &[Asset], out: &mut Writer) -> Option<()> {
        let own = match self {
            Self::Array { item, len } => {
                out.list(*len);
                return (0..*len).try_for_each(|_| item.encode(bytes, assets, out));
            }
            Self::Record { fields } => {
                out.record(fields.len());
                return fields.iter().try_for_each(|(name, field)| {
                    out.name(name);
                    field.encode(bytes, assets, out)
                });
            }
            _ => bytes.split_off(..self.size()?).filter(|own| self.is_valid(own))?,
        };
        let floats = || std::array::from_fn(|index| f32::from_le_bytes(own.as_chunks().0[index]));
        match *self {
            Self::Bool => out.bool(own[0] == 1),
            Self::Int { signed: true, size } => {
                out.int(((number(own) << (64 - 8 * size)) as i64 >> (64 - 8 * size)).into())
            }
            Self::Int { .. } => out.int(number(own).into()),
            Self::F32 => out.f32(f32::from_bits(number(own) as u32)),
            Self::F64 => out.f64(f64::from_bits(number(own))),
            Self::Char => char::from_u32(number(own) as u32)?.write(out),
            Self::Rotation => out.rotation(floats()),
            Self::Color => out.color(floats()),
            Self::Object => out.object(Object::from_bits(number(own))),
            Self::Layer => out.layer(Layer::from_bits(number(own))),
            Self::Asset => assets.get(number(own) as usize)?.write(out),
            Self::Enum { ref variants, .. } => {
                out.variant(&variants.iter().find(|it| it.1 == number(own))?.0);
                out.record(0);
            }
            Self::Array { .. } | Self::Record { .. } => {}
        }
        Some(())
    }
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_and_bytes_of_a_damaged_file_are_refused() {
        let nested = |len| Shape::Array {
            item: Shape::Array { item: Shape::Record { fields: vec![] }.into(), len }.into(),
            len,
        };
        assert_eq!([nested(2), nested(1 << 20), nested(usize::MAX)].map(|it| it.size()), [Some(0), None, None]);
        assert_eq!(Shape::Int { signed: true, size: 9 }.size(), None);
        let encodes =
            |shape: Shape, mut bytes: &[u8]| shape.encode(&mut bytes, &[], &mut Writer::appending_to(vec![])).is_some();
        let two = Shape::Enum { size: 1, variants: vec![("Two".to_owned(), 2)] };
        assert!(encodes(Shape::Bool, &[1]) && encodes(two.clone(), &[2]));
        assert!(!encodes(Shape::Bool, &[2]) && !encodes(two, &[1]) && !encodes(Shape::F32, &[0; 3]));
        assert!(!encodes(Shape::Char, &0xd800_u32.to_le_bytes()) && !encodes(Shape::Asset, &[0; 4]));
    }
}
