//! What every other crate of the engine uses: diagnostics, file access, and which plugin each thread is running.

pub mod activity;
pub mod background;
pub mod files;
pub mod graph;
mod names;
mod problems;
pub mod testing;

pub use names::unique_name;
pub use problems::*;
/// That of `std`, except in a browser, where that one panics.
pub use web_time::Instant;
