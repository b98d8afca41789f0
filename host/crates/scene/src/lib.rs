//! Scenes and prefabs. A file is read into a [`template::Template`], and [`Instances`] keeps the objects that came from
//! it in sync with later edits.

mod capability;
mod data_files;
mod instances;
pub mod template;

pub use data_files::DataFiles;
pub use instances::{Instances, WriteTarget, apply_mods, place_prefab, write_back};
