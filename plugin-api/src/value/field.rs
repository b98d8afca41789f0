//! The trait for types that the engine can serialize.
#![expect(unsafe_code, reason = "the engine copies memory by what a `Field` says of itself")]

use super::{Kind, Reader, SchemaBuilder, Writer};

/// A type that the engine can inspect, read from a scene, migrate at a hot reload and save.
///
/// Numbers, `bool`, `char`, `String`, glam's vectors, matrices and `Quat`, [`Color`](crate::Color), handles, `Option`,
/// `Box`, tuples, arrays, `Vec`, `VecDeque`, maps and sets (`IndexMap` and `IndexSet` keep their order) are field
/// types. Your own structs and enums become field types with `#[derive(Field, Default)]`.
///
/// # Safety
/// Derive it. The schema must describe the type's true layout, because the engine relies on it to copy plain data.
#[diagnostic::on_unimplemented(
    message = "the engine cannot serialize a field of type `{Self}`",
    label = "not a `Field`",
    note = "for a type of your own, add `#[derive(Field, Default)]` to it",
    note = "otherwise mark the field `#[field(skip)]` to reset it at each reload, or `#[field(serde)]` to use serde"
)]
pub unsafe trait Field: Sized + 'static {
    #[doc(hidden)]
    fn describe(schema: &mut SchemaBuilder) -> Kind;

    /// The value that decoding starts from.
    #[doc(hidden)]
    fn initial() -> Self;

    #[doc(hidden)]
    fn write(&self, out: &mut Writer);

    /// Overwrites the parts that the next encoded value contains. Call it through [`Reader::read_into`].
    #[doc(hidden)]
    fn read(&mut self, input: &mut Reader<'_>);

    /// Refers to the same function of each nested type, and fails to compile for a `HashMap` or `HashSet`. It never
    /// runs, and is generic so that it is instantiated only where the check is needed.
    #[doc(hidden)]
    fn has_repeatable_order<Caller>() {}
}

/// Fails to compile unless `T` iterates in a deterministic order, which replaying a coroutine depends on. The
/// compiler's error names `Caller`, which should be the plugin author's closure or type.
#[inline(always)]
pub(crate) fn require_repeatable_order<T: Field, Caller>() {
    if false {
        T::has_repeatable_order::<Caller>();
    }
}

pub fn to_bytes<T: Field>(value: &T) -> Vec<u8> {
    let mut out = Writer::default();
    value.write(&mut out);
    out.into_bytes()
}

/// Decodes a whole value. Returns `None` if any part of it does not fit. Fields that `T` lacks are skipped.
pub fn from_bytes<T: Field>(bytes: &[u8]) -> Option<T> {
    let mut input = Reader::new(bytes);
    let value = input.read_new();
    (input.lost() == 0 && input.is_finished()).then_some(value)
}

#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! through_serde {
    ($call:expr) => {
        $call
    };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! through_serde {
    ($call:expr) => {
        ::std::compile_error!(
            "`#[field(serde)]` needs `features = [\"serde\"]` on the `kumiki` dependency in Cargo.toml"
        )
    };
}
