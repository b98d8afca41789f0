//! What is drawn, on a real device.

mod lighting;
pub mod models;
mod quality;
mod two_d;
mod visibility;
#[cfg(target_os = "linux")]
mod wayland;
mod window;
