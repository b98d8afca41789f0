//! Importers, generators and jobs: a plugin's functions that run on the engine's background threads.

use super::{Capability, Slice, Status};

/// The engine's state for one run of an extension. It is valid until that run returns.
#[repr(C)]
pub struct RawRun {
    _opaque: [u8; 0],
}

/// Runs on a background thread, and possibly on several at once. `run` is for [`super::imports::Imports`] in an
/// importer or a generator, and for [`super::jobs::JobThreads`] in a job. `arguments` is an encoded record.
pub type ExtensionCode = unsafe extern "C" fn(run: *const RawRun, arguments: Slice<'_, u8>) -> Status;

/// Offered by the plugin.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Extensions {
    /// Returns the code of one of the manifest's extensions.
    pub code: extern "C" fn(index: u32) -> Option<ExtensionCode>,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Extensions {
    const ID: &'static str = "kumiki.extensions/1";
}
