//! A game's files: where they are, the cache of decoded assets, TOML with positions for errors, and `kumiki.toml`.

mod folders;
mod library;
pub mod settings;
mod source;

pub use folders::{AssetFolders, is_hidden, within};
pub use library::{Content, Library, Loaded, Reading, Seen, Watched};
pub use settings::{SETTINGS_FILE, Settings};
pub use source::{Checker, Source, from_toml, offset_of};
