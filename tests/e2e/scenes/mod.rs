//! Scenes, prefabs and assets.

pub mod assets;
mod changes;
mod files;
pub mod prefabs;
