//! Opening and closing a library.
#![expect(unsafe_code, reason = "loads foreign code, which is trusted")]

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use abi_stable::library::{AbiHeaderRef, ROOT_MODULE_LOADER_NAME, RootModule};
use kumiki::abi::root::{ENTRY_POINT, FindCapability, RootRef, VERSION};
use kumiki_base::{Result, diagnostic};
use kumiki_sim::Module;

use super::folder::Candidate;
use crate::platform;

/// Why a library is opened.
pub enum OpenMode<'a> {
    /// In a child process, which also checks the root table's layout. That check keeps pointers into the library
    /// for the rest of the process, so the library stays mapped.
    Validate(&'a Path),
    Play(Arc<Candidate>),
}

struct Library {
    handle: Option<libloading::Library>,
    stays_mapped: bool,
    /// The private copy, deleted no sooner than the library is closed.
    file: Option<Arc<Candidate>>,
}

impl Drop for Library {
    fn drop(&mut self) {
        if self.stays_mapped {
            std::mem::forget(self.handle.take());
        }
    }
}

/// An error gives the cause and the fix, but not the file.
pub fn open_library(mode: OpenMode<'_>, engine: FindCapability) -> Result<Module> {
    let (path, file) = match mode {
        OpenMode::Validate(path) => (path.to_owned(), None),
        OpenMode::Play(candidate) => (candidate.copy.path().to_owned(), Some(candidate)),
    };
    let (is_validating, hash) = (file.is_none(), file.as_ref().map_or(0, |candidate| candidate.hash));
    // SAFETY: plugins are trusted code, and one opened for play has already loaded safely in the validator process.
    let handle = unsafe { libloading::Library::new(&path) }.map_err(|error| {
        let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        if is_validating && let Some(status) = platform::load_error_exit_status(&cause) {
            platform::exit_immediately(status);
        }
        diagnostic!("the system cannot load it ({cause})")
            .help("install the libraries that it needs, or rebuild it here")
    })?;
    // SAFETY: this symbol is an abi_stable header, whose first bytes `upgrade` checks.
    let header = unsafe { handle.get::<AbiHeaderRef>(ROOT_MODULE_LOADER_NAME.as_bytes()) }.map(|symbol| *symbol);
    // SAFETY: the symbol has this type.
    let plain = unsafe { handle.get::<FindCapability>(ENTRY_POINT.as_bytes()) }.map(|symbol| *symbol);
    // A thread that the plugin started may run the library's code at any time.
    let stays_mapped = file.as_ref().is_none_or(|candidate| candidate.inspection.spawns_threads);
    let library = Arc::new(Library { handle: Some(handle), stays_mapped, file });
    let (find, is_foreign) = match (header, plain) {
        (Ok(header), _) => (root(header, is_validating)?.find(), false),
        (_, Ok(find)) => (find, true),
        _ => return Err(diagnostic!("it is not a Kumiki plugin").help("add `kumiki::plugin!();` to its lib.rs")),
    };
    if let Some(candidate) = &library.file {
        // SAFETY: the library is a copy of the bytes that were inspected.
        unsafe { candidate.inspection.aborts.patch(find as *const _) };
    }
    // SAFETY: every call opens a separate copy of the library, which `library` keeps mapped.
    let module = unsafe { Module::connect(find, engine, library, hash, is_foreign) }?;
    if stays_mapped {
        platform::register_threaded_library(find as *const _, module.name());
    }
    Ok(module)
}

/// Reads the root table from the header, because `RootModule::load_from` would give every plugin the first one's.
fn root(header: AbiHeaderRef, check_layout: bool) -> Result<RootRef> {
    const REBUILD: &str = "rebuild it with the `kumiki` crate of this engine";
    let header =
        header.upgrade().map_err(|_| diagnostic!("it was built with another version of abi_stable").help(REBUILD))?;
    let name = header.root_mod_consts().name();
    if name != RootRef::NAME {
        return Err(diagnostic!("it is a library for `{name}`, not a Kumiki plugin").help("take it out of the folder"));
    }
    let version = header.version_strings().version;
    if version.as_str().split('.').next() != VERSION.split('.').next() {
        return Err(diagnostic!("it was built for ABI version {version}, and this engine has {VERSION}").help(REBUILD));
    }
    if header.layout().is_none() {
        return Err(diagnostic!("its header has no layout to check").help(REBUILD));
    }
    if check_layout && header.ensure_layout::<RootRef>().is_err() {
        return Err(diagnostic!("its root table has a different layout from this engine's").help(REBUILD));
    }
    // SAFETY: the layout was checked just now, or in the validator process.
    unsafe { header.unchecked_layout::<RootRef>() }
        .map_err(|error| diagnostic!("it failed to start ({error})").help(REBUILD))
}
