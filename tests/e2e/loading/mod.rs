//! Finding, validating and ordering libraries and mods.

mod callback_order;
#[cfg(target_os = "linux")]
mod folder;
mod mods;
mod needs;
#[cfg(target_os = "linux")]
pub mod refused;
