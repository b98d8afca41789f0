//! The files of a game: settings, scenes, prefabs and all that they name.

mod folders;
pub mod font;
mod image;
mod library;
pub mod model;
mod scene;
mod scene_object;
pub mod settings;
pub mod shader;
pub mod sound;
mod source;

pub use folders::{AssetFolders, within};
pub use image::{Encoding, IMAGE_FILE_LIMIT, Image};
pub use library::{Content, FILE_LIMIT, Library, Loaded, Reading};
pub use scene::{Scene, SceneObject, check_time_scale, read_scene};
pub use settings::{SETTINGS_FILE, Settings};

/// The keys of an `[[object]]` that no plugin may be named for.
pub const OBJECT_KEYS: [&str; 5] = ["name", "layer", "parent", "prefab", "active"];
