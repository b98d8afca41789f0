//! Logs and failures. These functions may be called at any time, on any thread.

use super::{Capability, Text};

pub const INFO: u32 = 0;
pub const WARNING: u32 = 1;
pub const ERROR: u32 = 2;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Report {
    /// `level` is [`INFO`], [`WARNING`] or [`ERROR`].
    pub log: extern "C" fn(plugin: Text<'_>, level: u32, message: Text<'_>),
    /// Explains the error status that the running call is about to return. The file may be empty.
    pub failed: extern "C" fn(message: Text<'_>, file: Text<'_>, line: u32),
    /// Reports a panic as it begins.
    pub panicked: extern "C" fn(plugin: Text<'_>, message: Text<'_>, file: Text<'_>, line: u32),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Report {
    const ID: &'static str = "kumiki.report/1";
}
