//! Compiling fixtures, laying out games and driving the executable.

mod background;
mod c_compiler;
mod compile;
#[cfg(target_os = "linux")]
mod display;
mod game;
mod golden;
mod image;
mod process;
mod project;
mod session;
#[path = "../../support/mod.rs"]
mod shared;
pub mod stage;
#[cfg(target_os = "linux")]
pub mod system;
pub mod wine;

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde_json::Value;

pub use background::Background;
pub use c_compiler::{c_plugin, c_plugin_by, include_folder};
pub use compile::{bundled, compile_error, library_file_name, physics, plugin, plugin_from_source, plugin_with_flags};
#[cfg(target_os = "linux")]
pub use display::Display;
pub use game::Game;
pub use image::{Image, Rgb, png};
pub use process::{Outcome, kumiki, run};
pub use project::{Project, share_builds};
pub use session::Session;
pub(crate) use shared::*;

/// The root of the repository.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[track_caller]
pub fn vector(value: Value) -> Vec3 {
    Vec3::from_array(serde_json::from_value(value).unwrap())
}

/// The library of the scripted plugin of this name. `alpha` owns the types that they share.
pub fn scripted_plugin(name: &str) -> PathBuf {
    plugin(name, "scripted", if name == "alpha" { &["owner"] } else { &[] })
}

pub fn coroutines_plugin() -> PathBuf {
    plugin("game", "coroutines", &[])
}
