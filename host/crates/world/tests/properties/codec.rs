//! Encoding and decoding values.

use std::collections::BTreeMap;

use kumiki::value::{Reader, Value, from_bytes, to_bytes};
use kumiki::{Field, Layer, Object};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::Index;

fn text() -> impl Strategy<Value = String> {
    vec(any::<char>(), 0..5).prop_map(String::from_iter)
}

/// Floats come from bits, so NaNs and infinities are among them.
fn value() -> impl Strategy<Value = Value> {
    let floats = || any::<[u32; 4]>().prop_map(|bits| bits.map(f32::from_bits));
    let leaf = prop_oneof![
        Just(Value::Keep),
        Just(Value::Option(None)),
        any::<bool>().prop_map(Value::Bool),
        (any::<i128>(), 0..128).prop_map(|(number, shift)| Value::Int(number >> shift)),
        any::<u32>().prop_map(|bits| Value::F32(f32::from_bits(bits))),
        any::<u64>().prop_map(|bits| Value::F64(f64::from_bits(bits))),
        text().prop_map(Value::Text),
        vec(any::<u8>(), 0..140).prop_map(Value::Bytes),
        floats().prop_map(Value::Rotation),
        floats().prop_map(Value::Color),
        any::<u64>().prop_map(|bits| Value::Object(Object::from_bits(bits))),
        any::<u64>().prop_map(|bits| Value::Layer(Layer::from_bits(bits))),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            inner.clone().prop_map(|inner| Value::Option(Some(Box::new(inner)))),
            vec(inner.clone(), 0..4).prop_map(Value::List),
            vec((inner.clone(), inner.clone()), 0..3).prop_map(Value::Map),
            vec((text(), inner.clone()), 0..4).prop_map(Value::Record),
            (text(), inner).prop_map(|(name, fields)| Value::Variant(name, Box::new(fields))),
        ]
    })
}

#[derive(Clone, Debug, Default, PartialEq, Field)]
struct Typed {
    numbers: (u8, i16, u64, i64),
    letter: char,
    array: [bool; 3],
    map: BTreeMap<String, Option<Box<Shape>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Field)]
enum Shape {
    #[default]
    Point,
    Circle(u32),
    Path {
        points: Vec<i8>,
    },
}

fn typed() -> impl Strategy<Value = Typed> {
    let shape = prop_oneof![
        Just(Shape::Point),
        any::<u32>().prop_map(Shape::Circle),
        vec(any::<i8>(), 0..4).prop_map(|points| Shape::Path { points }),
    ];
    let map = btree_map(text(), proptest::option::of(shape.prop_map(Box::new)), 0..4);
    (any::<(u8, i16, u64, i64)>(), any::<char>(), any::<[bool; 3]>(), map)
        .prop_map(|(numbers, letter, array, map)| Typed { numbers, letter, array, map })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_value_is_decoded_as_it_was(value in value()) {
        let bytes = to_bytes(&value);
        let decoded: Value = from_bytes(&bytes).unwrap();
        // NaN is not equal to itself.
        prop_assert_eq!(format!("{decoded:?}"), format!("{value:?}"));
        prop_assert_eq!(to_bytes(&decoded), bytes);
    }

    #[test]
    fn a_type_is_decoded_as_it_was_also_by_way_of_a_tree_and_over_an_earlier_value(new in typed(), mut old in typed()) {
        let tree: Value = from_bytes(&to_bytes(&new)).unwrap();
        prop_assert_eq!(from_bytes(&to_bytes(&tree)), Some(new.clone()));
        Reader::new(&to_bytes(&new)).read_into(&mut old);
        prop_assert_eq!(old, new);
    }

    #[test]
    fn an_encoding_that_is_cut_short_or_has_bytes_left_over_is_refused(value in value(), cut: Index, extra: u8) {
        let bytes = to_bytes(&value);
        prop_assert_eq!(from_bytes::<Value>(&bytes[..cut.index(bytes.len())]), None);
        prop_assert_eq!(from_bytes::<Value>(&[bytes, vec![extra]].concat()), None);
    }

    #[test]
    fn a_value_of_another_type_is_skipped_whole(value in value(), next: u32) {
        let bytes = [to_bytes(&value), to_bytes(&next)].concat();
        let mut input = Reader::new(&bytes);
        input.read_new::<Typed>();
        prop_assert_eq!((input.read_new::<u32>(), input.is_finished()), (next, true));
    }

    #[test]
    fn damaged_bytes_decode_to_a_valid_value(typed in typed(), damage in vec(any::<(Index, u8)>(), 1..4)) {
        let mut bytes = to_bytes(&typed);
        damage.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        let decoded: Typed = Reader::new(&bytes).read_new();
        prop_assert_eq!(from_bytes(&to_bytes(&decoded)), Some(decoded));
    }
}
