//! The files of a game: settings, scenes, prefabs and all that they name.

mod folders;
pub mod font;
mod image;
mod kind;
mod library;
pub mod model;
pub mod settings;
pub mod shader;
pub mod sound;
mod source;
pub mod template;

pub use folders::{AssetFolders, within};
pub use image::{Encoding, Image};
pub use kind::AssetKind;
pub use library::{Content, Library, Loaded, Reading};
pub use settings::{SETTINGS_FILE, Settings};
pub use source::{Checker, Source, from_toml, offset_of};
pub use template::{OBJECT_KEYS, check_time_scale};
