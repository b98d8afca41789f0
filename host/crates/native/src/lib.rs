//! Everything that needs an operating system: loading and validating libraries, watching files, mods, crash handlers.

pub mod log;
pub mod mods;
pub mod platform;
pub mod plugins;
pub mod watch;
