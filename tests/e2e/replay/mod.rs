//! Determinism, recordings and rewind.

mod determinism;
mod recordings;
mod rewind;
