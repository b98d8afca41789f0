//! Several components that are passed to the engine together.

use std::mem::ManuallyDrop;

use crate::abi::data::Item;
use crate::{Component, Value};

/// One component, or a tuple of up to twelve.
///
/// # Safety
/// The items must be valid values of the types that their bindings name, and the bundle must never drop them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a tuple of components",
    note = "mark each type `#[component]` or `#[behavior]`"
)]
pub unsafe trait Bundle {
    #[doc(hidden)]
    fn with_items<R>(self, take: impl FnOnce(&[Item]) -> R) -> R;

    #[doc(hidden)]
    fn to_values(self) -> Vec<(String, Value)>;
}

// SAFETY: it delegates to the tuple's implementation.
unsafe impl<T: Component> Bundle for T {
    #[inline]
    fn with_items<R>(self, take: impl FnOnce(&[Item]) -> R) -> R {
        (self,).with_items(take)
    }

    fn to_values(self) -> Vec<(String, Value)> {
        (self,).to_values()
    }
}

macro_rules! tuple {
    ($($type:ident)*) => {
        // SAFETY: each item points at its own type's value, inside a `ManuallyDrop`.
        #[allow(non_snake_case, reason = "the values are named for their types")]
        unsafe impl<$($type: Component),*> Bundle for ($($type,)*) {
            #[inline]
            fn with_items<R>(self, take: impl FnOnce(&[Item]) -> R) -> R {
                let mut values = ManuallyDrop::new(self);
                let ($($type,)*) = &mut *values;
                take(&[$(Item { binding: $type::binding_id(), value: std::ptr::from_mut($type).cast() }),*])
            }

            fn to_values(self) -> Vec<(String, Value)> {
                let ($($type,)*) = self;
                vec![$(($type::type_name().into(), Value::of(&$type))),*]
            }
        }
    };
}

for_each_tuple!(tuple);
