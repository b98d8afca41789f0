//! From files in a folder to linked code. Only this module knows that a plugin is a file.

pub mod folder;
mod library;
mod loader;
mod module;
mod needs;
mod slot;

pub use library::{Purpose, open_library};
pub use loader::{Loader, Switch};
pub use module::Module;
pub use needs::{Need, hold_back_needy};
pub use slot::{Order, Slot};
