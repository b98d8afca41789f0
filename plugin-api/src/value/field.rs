//! The types that the engine can carry.
#![expect(unsafe_code, reason = "the engine copies memory by what a `Field` says of itself")]

use super::{Kind, Reader, SchemaBuilder, Writer};

/// A type that the engine can show, read from a scene, carry through a reload and save.
///
/// Numbers, `bool`, `char`, `String`, glam's vectors, matrices and `Quat`, [`Color`](crate::Color), handles,
/// `Option`, `Box`, tuples, arrays, `Vec`, `VecDeque`, maps and sets (`IndexMap` and `IndexSet` keep their order) are fields. Your own structs and enums become
/// fields with `#[derive(Field, Default)]`.
///
/// # Safety
/// Derive it. The description must be the type's true layout, because the engine copies plain data by it.
#[diagnostic::on_unimplemented(
    message = "the engine cannot carry a field of type `{Self}`",
    label = "not a `Field`",
    note = "for a type of your own, add `#[derive(Field, Default)]` to it",
    note = "otherwise mark the field `#[field(skip)]` to reset it at each reload, or `#[field(serde)]` to carry it through serde"
)]
pub unsafe trait Field: Sized + 'static {
    #[doc(hidden)]
    fn describe(schema: &mut SchemaBuilder) -> Kind;

    /// The value that reading starts from.
    #[doc(hidden)]
    fn initial() -> Self;

    #[doc(hidden)]
    fn write(&self, out: &mut Writer);

    /// Overwrites what the next value mentions. Call it through [`Reader::read_into`].
    #[doc(hidden)]
    fn read(&mut self, input: &mut Reader<'_>);

    /// Names the same function of each type within, and does not compile for a hashed collection. It is never run,
    /// and is generic so that it is compiled only where it is asked for.
    #[doc(hidden)]
    fn has_repeatable_order<Asker>() {}
}

/// A coroutine is run again from what it was given, so that must come in the same order in every run. The
/// compiler's error names `Asker`, which is to be the author's closure or type.
#[inline(always)]
pub(crate) fn require_repeatable_order<T: Field, Asker>() {
    if false {
        T::has_repeatable_order::<Asker>();
    }
}

pub fn to_bytes<T: Field>(value: &T) -> Vec<u8> {
    let mut out = Writer::default();
    value.write(&mut out);
    out.into_bytes()
}

/// Reads a whole value, or nothing if any of it does not fit. Fields that `T` lacks are skipped.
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
