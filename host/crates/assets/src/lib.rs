//! Asset folders, the cache of decoded assets, TOML parsing with error positions, and the settings in `kumiki.toml`.

mod batches;
mod cache;
mod folders;
pub mod settings;
mod source;

pub use cache::{AssetCache, AssetData, FileVersion, LoadContext, LoadState, WatchedFiles};
pub use folders::{AssetFolders, is_hidden, join_path};
pub use settings::{SETTINGS_FILE, Settings};
pub use source::{Checker, Source, from_toml, offset_of};
