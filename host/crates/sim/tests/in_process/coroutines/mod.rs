//! Coroutines.

mod failures;
mod order;
mod ownership;
mod waits;
