//! Scenes and prefabs. A file is read into a [`template::Template`], and [`Instances`] keeps the objects that came from
//! it in sync with later edits. The editor changes a file's text in memory, in an [`editing::Transaction`].

mod capability;
mod data_files;
mod defaults;
pub mod documents;
pub mod editing;
mod instances;
pub mod template;

pub use data_files::DataFiles;
pub use defaults::Defaults;
pub use instances::{Instances, ObjectKey, WriteTarget, apply_mods, place_prefab};
