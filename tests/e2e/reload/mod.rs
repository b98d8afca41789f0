//! Hot reload, and what becomes of the data.

mod builds;
mod callbacks;
mod migration;
mod schemas;
#[cfg(target_os = "linux")]
mod soak;
