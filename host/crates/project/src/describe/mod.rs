//! Describes a built library: as text for people, as JSON for tools, and as views in Rust, C or C++.

mod bindings;
mod c_syntax;
mod catalog;
mod defaults;
#[cfg(test)]
mod generated;
mod headers;
mod members;
mod names;
mod outline;
mod shape;
mod summary;

use std::path::Path;

pub use bindings::bindings;
pub use headers::header;
use kumiki_base::{Diagnostic, Result, diagnostic};
use kumiki_builtins::find_capability;
use kumiki_native::platform;
use kumiki_native::plugins::folder::validate_file;
use kumiki_native::plugins::{OpenMode, open_library};
use kumiki_sim::Module;
pub use names::is_keyword;
pub use outline::outline;
pub use summary::summary;

/// Validates and opens a library. It refuses what a game would refuse, with the same messages.
pub fn read_library(library: &Path) -> Result<Module> {
    let with_file = |error: Diagnostic| error.in_file(library);
    let validator = platform::own_executable()
        .map_err(|error| with_file(diagnostic!("cannot find this program, to validate the library: {error}")))?;
    let candidate = validate_file(library, validator).map_err(|refusal| refusal.diagnostic)?;
    open_library(OpenMode::Play(candidate.into()), find_capability).map_err(with_file)
}
