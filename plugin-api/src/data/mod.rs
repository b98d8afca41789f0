//! The traits for components, resources and messages, and the types that pass them to the engine and borrow them.
#![expect(unsafe_code, reason = "values cross the boundary as pointers")]

mod bundle;
mod guard;

use std::sync::atomic::Ordering;

pub use bundle::Bundle;
pub(crate) use guard::BorrowGuard;
pub use guard::{Mut, Ref};

use crate::Field;
use crate::abi::manifest::Class;
use crate::abi::plugin::Binding;

/// A [`Component`], [`Resource`] or [`Message`].
///
/// # Safety
/// Only the attributes implement it: the binding must be the one that is registered for this exact type.
#[diagnostic::on_unimplemented(
    message = "the engine does not know the type `{Self}`",
    note = "mark it `#[component]`, `#[behavior]`, `#[resource]` or `#[message]`"
)]
pub unsafe trait Data: Field + Send + Sync {
    #[doc(hidden)]
    const CLASS: Class;

    /// The name that scenes and other plugins know the type by, such as `"game.Health"`.
    fn type_name() -> String;

    #[doc(hidden)]
    fn binding() -> &'static Binding;

    #[doc(hidden)]
    #[inline]
    fn binding_id() -> u32 {
        Self::binding().id.load(Ordering::Relaxed)
    }
}

/// Data on an object: a type marked `#[component]` or `#[behavior]`.
///
/// # Safety
/// Only the attributes implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "mark it `#[component]` or `#[behavior]`"
)]
pub unsafe trait Component: Data {}

/// Global data that belongs to no object and survives scene changes: a type marked `#[resource]`.
///
/// # Safety
/// Only the attribute implements it.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a resource", note = "mark it `#[resource]`")]
pub unsafe trait Resource: Data {}

/// Data sent to handlers: a type marked `#[message]`.
///
/// # Safety
/// Only the attribute implements it.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a message", note = "mark it `#[message]`")]
pub unsafe trait Message: Data {}
