//! The inspector.

mod panels;
#[cfg(target_os = "linux")]
mod window;
