//! Coroutines through reloads, saves and edits of their code, and effects.

mod edits;
mod effects;
mod idioms;
mod lifetime;
mod model;
mod reload;
