//! Compiling fixtures, laying out games and driving the executable.

mod background;
mod compile;
#[cfg(target_os = "linux")]
mod display;
mod game;
mod golden;
mod image;
mod process;
mod project;
mod session;
pub mod stage;
#[cfg(target_os = "linux")]
pub mod system;
pub mod wine;

use std::path::Path;

use glam::Vec3;
use serde_json::Value;

pub use background::Background;
pub use compile::{compile_error, library_file_name, physics, plugin, plugin_from_source, plugin_with_flags};
#[cfg(target_os = "linux")]
pub use display::Display;
pub use game::Game;
pub use image::{Image, Rgb, png};
pub use process::{Outcome, kumiki, run};
pub use project::{Project, share_builds};
pub use session::Session;
pub(crate) use session::acts_as_its_session;

/// The root of the repository.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[track_caller]
pub fn vector(value: Value) -> Vec3 {
    Vec3::from_array(serde_json::from_value(value).unwrap())
}

/// Fails unless `text` has each of `parts` in it.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}
