//! [`Field`] for the types of the standard library.
#![expect(unsafe_code, reason = "`Field` is an unsafe trait")]

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use indexmap::{IndexMap, IndexSet};

use super::{Field, FieldInfo, Kind, Reader, SchemaBuilder, Writer, to_bytes};

/// Implements `Field` for a type that is encoded as a single value.
macro_rules! scalar {
    ($type:ty, $kind:expr, |$this:ident, $out:ident| $write:expr, |$input:ident| $read:expr) => {
        // SAFETY: each use pairs a type with the kind that describes its layout.
        unsafe impl Field for $type {
            fn describe(_: &mut SchemaBuilder) -> Kind {
                $kind
            }

            fn initial() -> Self {
                Self::default()
            }

            #[inline]
            fn write(&self, $out: &mut Writer) {
                let $this = self;
                $write
            }

            #[inline]
            fn read(&mut self, $input: &mut Reader<'_>) {
                if let Some(value) = $read {
                    *self = value;
                }
            }
        }
    };
}
pub(super) use scalar;

macro_rules! integers {
    ($($type:ty)*) => {$(
        scalar!($type, Kind::Int { signed: <$type>::MIN != 0 }, |this, out| out.int(*this as i128), |input| {
            input.int().and_then(|value| value.try_into().map_err(|_| input.lose()).ok())
        });
    )*};
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
scalar!(bool, Kind::Bool, |this, out| out.bool(*this), |input| input.bool());
scalar!(f32, Kind::Float, |this, out| out.f32(*this), |input| input.f32());
scalar!(f64, Kind::Float, |this, out| out.f64(*this), |input| input.f64());
scalar!(String, Kind::Text, |this, out| out.text(this), |input| input.text().map(str::to_owned));
scalar!(char, Kind::Char, |this, out| out.text(this.encode_utf8(&mut [0; 4])), |input| {
    input.text().and_then(|text| text.parse().map_err(|_| input.lose()).ok())
});

// SAFETY: `Kind::Boxed` is not plain data.
unsafe impl<T: Field> Field for Box<T> {
    fn describe(schema: &mut SchemaBuilder) -> Kind {
        Kind::Boxed(schema.add::<T>())
    }

    fn initial() -> Self {
        Self::new(T::initial())
    }

    fn write(&self, out: &mut Writer) {
        T::write(self, out);
    }

    fn read(&mut self, input: &mut Reader<'_>) {
        T::read(self, input);
    }

    fn has_repeatable_order<Caller>() {
        T::has_repeatable_order::<Caller>();
    }
}

// SAFETY: `Kind::Option` is not plain data.
unsafe impl<T: Field> Field for Option<T> {
    fn describe(schema: &mut SchemaBuilder) -> Kind {
        Kind::Option(schema.add::<T>())
    }

    fn initial() -> Self {
        None
    }

    fn write(&self, out: &mut Writer) {
        out.option(self.is_some());
        if let Some(value) = self {
            value.write(out);
        }
    }

    fn read(&mut self, input: &mut Reader<'_>) {
        match input.option() {
            Some(true) => input.read_into(self.get_or_insert_with(T::initial)),
            Some(false) => *self = None,
            None => {}
        }
    }

    fn has_repeatable_order<Caller>() {
        T::has_repeatable_order::<Caller>();
    }
}

// SAFETY: an array's items are contiguous.
unsafe impl<T: Field, const N: usize> Field for [T; N] {
    fn describe(schema: &mut SchemaBuilder) -> Kind {
        Kind::Array { item: schema.add::<T>(), len: N }
    }

    fn initial() -> Self {
        std::array::from_fn(|_| T::initial())
    }

    fn write(&self, out: &mut Writer) {
        out.list(N);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(&mut self, input: &mut Reader<'_>) {
        for index in 0..input.list().unwrap_or(0) {
            match self.get_mut(index) {
                Some(item) => input.read_into(item),
                None => input.skip(),
            }
        }
    }

    fn has_repeatable_order<Caller>() {
        T::has_repeatable_order::<Caller>();
    }
}

const UNORDERED: &str = "a coroutine cannot be given a `HashMap` or a `HashSet` by a step, a message or an argument, \
                         because their order differs after a load, and a loop would take items twice; use `IndexMap` \
                         or `IndexSet` from the prelude, or have the step return only what you need";

/// Writes a hashed collection in a deterministic order.
fn write_sorted(out: &mut Writer, encoded: impl Iterator<Item = Vec<u8>>) {
    let mut encoded: Vec<Vec<u8>> = encoded.collect();
    encoded.sort_unstable();
    encoded.iter().for_each(|bytes| out.encoded(bytes));
}

macro_rules! list {
    ([$($generics:tt)*] $type:ty, |$this:ident, $out:ident| $write:expr $(, $unordered:expr)?) => {
        // SAFETY: `Kind::List` is not plain data.
        unsafe impl<$($generics)*> Field for $type {
            fn describe(schema: &mut SchemaBuilder) -> Kind {
                Kind::List(schema.add::<T>())
            }

            fn initial() -> Self {
                Self::default()
            }

            fn write(&self, $out: &mut Writer) {
                let $this = self;
                $out.list(self.len());
                $write
            }

            fn read(&mut self, input: &mut Reader<'_>) {
                if let Some(len) = input.list() {
                    *self = (0..len).map(|_| input.read_new::<T>()).collect();
                }
            }

            fn has_repeatable_order<Caller>() {
                $(const { panic!("{}", $unordered) };)?
                #[allow(unreachable_code, reason = "it follows the panic of a hashed collection")]
                T::has_repeatable_order::<Caller>();
            }
        }
    };
}

list!([T: Field] Vec<T>, |this, out| this.iter().for_each(|item| item.write(out)));
list!([T: Field] VecDeque<T>, |this, out| this.iter().for_each(|item| item.write(out)));
list!([T: Field + Ord] BTreeSet<T>, |this, out| this.iter().for_each(|item| item.write(out)));
list!([T: Field + Eq + Hash, S: BuildHasher + Default + 'static] HashSet<T, S>, |this, out| {
    write_sorted(out, this.iter().map(to_bytes))
}, UNORDERED);
list!([T: Field + Eq + Hash, S: BuildHasher + Default + 'static] IndexSet<T, S>, |this, out| {
    this.iter().for_each(|item| item.write(out))
});

macro_rules! map {
    ([$($generics:tt)*] $type:ty, |$this:ident, $out:ident| $write:expr $(, $unordered:expr)?) => {
        // SAFETY: `Kind::Map` is not plain data.
        unsafe impl<$($generics)*> Field for $type {
            fn describe(schema: &mut SchemaBuilder) -> Kind {
                Kind::Map { key: schema.add::<K>(), value: schema.add::<V>() }
            }

            fn initial() -> Self {
                Self::default()
            }

            fn write(&self, $out: &mut Writer) {
                let $this = self;
                $out.map(self.len());
                $write
            }

            fn read(&mut self, input: &mut Reader<'_>) {
                if let Some(len) = input.map() {
                    *self = (0..len).map(|_| (input.read_new::<K>(), input.read_new::<V>())).collect();
                }
            }

            fn has_repeatable_order<Caller>() {
                $(const { panic!("{}", $unordered) };)?
                #[allow(unreachable_code, reason = "it follows the panic of a hashed collection")]
                <(K, V)>::has_repeatable_order::<Caller>();
            }
        }
    };
}

map!([K: Field + Ord, V: Field] BTreeMap<K, V>, |this, out| for (key, value) in this {
    key.write(out);
    value.write(out);
});
map!([K: Field + Eq + Hash, V: Field, S: BuildHasher + Default + 'static] HashMap<K, V, S>, |this, out| {
    write_sorted(out, this.iter().map(|(key, value)| [to_bytes(key), to_bytes(value)].concat()))
}, UNORDERED);
map!([K: Field + Eq + Hash, V: Field, S: BuildHasher + Default + 'static] IndexMap<K, V, S>, |this, out| {
    this.iter().for_each(|(key, value)| {
        key.write(out);
        value.write(out);
    })
});

macro_rules! tuple {
    ($($type:ident $place:tt)*) => {
        // SAFETY: the offsets come from the compiler.
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple has no fields")]
        unsafe impl<$($type: Field),*> Field for ($($type,)*) {
            fn describe(schema: &mut SchemaBuilder) -> Kind {
                let fields = vec![$(
                    FieldInfo::new(stringify!($place), &[], "", std::mem::offset_of!(Self, $place), schema.add::<$type>())
                ),*];
                Kind::Record { fields, has_skipped: false }
            }

            fn initial() -> Self {
                ($($type::initial(),)*)
            }

            fn write(&self, out: &mut Writer) {
                out.record(<[u8]>::len(&[$($place),*]));
                $(out.field(stringify!($place), &self.$place);)*
            }

            fn read(&mut self, input: &mut Reader<'_>) {
                input.record(&mut |name, input| match name {
                    $(stringify!($place) => input.read_into(&mut self.$place),)*
                    _ => input.skip(),
                });
            }

            fn has_repeatable_order<Caller>() {
                $($type::has_repeatable_order::<Caller>();)*
            }
        }
    };
}

tuple!();
tuple!(A 0);
tuple!(A 0 B 1);
tuple!(A 0 B 1 C 2);
tuple!(A 0 B 1 C 2 D 3);
tuple!(A 0 B 1 C 2 D 3 E 4);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
