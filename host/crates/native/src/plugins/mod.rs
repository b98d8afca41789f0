//! Turns the library files in a folder into loaded code. Only this module knows that a plugin is a file.

pub mod folder;
mod library;
mod loader;
mod slot;

pub use library::{OpenMode, open_library};
pub use loader::Loader;
pub use slot::{PluginAction, Slot};
