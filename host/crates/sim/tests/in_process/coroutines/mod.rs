//! Coroutines.

mod failures;
mod order;
mod ownership;
mod rewinding;
mod waits;
