//! Coroutines through reloads, saves and edits of their code.

mod edits;
mod idioms;
mod lifetime;
mod model;
mod reload;
