//! Asset handles, prefabs and data files.

use super::{Capability, Text};
use crate::Asset;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Assets {
    /// Any thread may call it.
    pub intern: extern "C" fn(path: Text<'_>) -> Asset,
    /// Any thread may call it. The text lasts as long as the process.
    pub path: extern "C" fn(asset: Asset) -> Text<'static>,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Assets {
    const ID: &'static str = "kumiki.assets/1";
}
