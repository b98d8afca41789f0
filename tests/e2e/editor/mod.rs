//! The editor.

mod documents;
mod model;
mod panels;
#[cfg(target_os = "linux")]
mod window;
