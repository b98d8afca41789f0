//! The loaded plugins: connecting a build, linking it to the world, and hot reload.

pub mod crashes;
pub mod extension;
pub mod linking;
pub mod manifest;
pub mod module;
pub mod needs;
pub mod order;
pub mod registry;
pub mod reload;
pub mod reload_report;
pub mod services;
