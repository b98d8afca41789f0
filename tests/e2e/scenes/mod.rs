//! Scenes, prefabs and assets.

pub mod assets;
mod changes;
mod files;
mod large;
pub mod prefabs;
