//! Types by name. Values are encoded, and resources are components of [`super::access::RESOURCES`].

use super::{Capability, RawContext, Sink, Slice, Status, Text};
use crate::Object;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Reflection {
    /// Appends an encoded list of the names of an object's components.
    pub components: extern "C" fn(cx: &RawContext, object: Object, out: Sink<'_>) -> Status,
    /// Appends the encoded schema of a component, a resource or a message.
    pub schema: extern "C" fn(cx: &RawContext, name: Text<'_>, out: Sink<'_>) -> Status,
    pub get: extern "C" fn(cx: &RawContext, object: Object, name: Text<'_>, out: Sink<'_>) -> Status,
    /// A command, which adds the type's default with the value's fields over it.
    pub add: extern "C" fn(cx: &RawContext, object: Object, name: Text<'_>, value: Slice<'_, u8>) -> Status,
    /// A command, which overwrites the value's fields.
    pub patch: extern "C" fn(cx: &RawContext, object: Object, name: Text<'_>, value: Slice<'_, u8>) -> Status,
    /// A command.
    pub remove: extern "C" fn(cx: &RawContext, object: Object, name: Text<'_>) -> Status,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Reflection {
    const ID: &'static str = "kumiki.reflection/1";
}
