//! How each side finds the other's capabilities.

#[cfg(not(target_family = "wasm"))]
mod header;

use std::ffi::c_void;

#[cfg(not(target_family = "wasm"))]
pub use header::{Root, Root_Prefix, RootRef};

/// The version that the loader compares. Only a new major number makes it refuse a plugin.
pub const VERSION: &str = "1.0.0";

/// The name under which a library exports its [`FindCapability`]. One with an `abi_stable` header can do without.
pub const ENTRY_POINT: &str = "kumiki_find";

/// Returns the capability with this UTF-8 name, or null. The table lives as long as its side is loaded. Any thread may
/// call it.
pub type FindCapability = unsafe extern "C" fn(name: *const u8, name_len: usize) -> *const c_void;

/// Looks up a capability of the other side.
///
/// # Safety
/// `find` upholds the contract of [`FindCapability`].
pub unsafe fn look_up<C: super::Capability>(find: FindCapability) -> Option<C> {
    // SAFETY: the name is valid for the call, and a table under `C::ID` has the layout of `C`.
    unsafe { find(C::ID.as_ptr(), C::ID.len()).cast::<C>().as_ref().copied() }
}
