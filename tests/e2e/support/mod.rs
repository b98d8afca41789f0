//! Compiling fixtures, laying out games and driving the executable.

mod compile;
mod game;
mod process;
mod session;

use std::path::Path;

pub use compile::{compile_error, library_file_name, plugin, plugin_from_source};
pub use game::Game;
pub use process::{Outcome, kumiki, run};
pub use session::{Problem, Session};

/// The root of the repository.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Fails unless `text` has each of `parts` in it.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}
