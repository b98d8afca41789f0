//! The files that people write: settings and scenes.

mod scene;
mod scene_object;
mod settings;
mod source;

pub use scene::{Scene, SceneObject, check_time_scale, read_scene};
pub use settings::{SETTINGS_FILE, Settings};

/// The keys of an `[[object]]` that no plugin may be named for.
pub const OBJECT_KEYS: [&str; 5] = ["name", "layer", "parent", "prefab", "active"];
