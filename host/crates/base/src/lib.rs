//! What every other crate of the engine uses: diagnostics, file access, and which plugin each thread is running.

pub mod activity;
pub mod background;
pub mod files;
pub mod graph;
mod problems;
pub mod testing;

pub use problems::*;
