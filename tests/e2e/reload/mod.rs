//! Hot reload, and what becomes of the data.

mod builds;
mod callbacks;
#[cfg(target_os = "linux")]
mod linked_libraries;
mod migration;
mod schemas;
#[cfg(target_os = "linux")]
mod soak;
