//! Asset folders, importers, the cache of decoded assets, TOML parsing with error positions, and the settings in `kumiki.toml`.

mod batches;
mod cache;
mod folders;
mod importers;
mod plain;
pub mod settings;
mod source;

pub use batches::sections;
pub use cache::{AssetCache, AssetData, FileVersion, LoadContext, LoadState, Sources, WatchedFiles, is_set_by_code};
pub use folders::{AssetFolders, CarriedFiles, is_hidden, join_path, resolve_dots};
pub use importers::{AnyAsset, AssetKind, Claim, Importer, Importers, Part};
pub use plain::{AnyPart, FILE_LIMIT, FileBytes, ImportedData};
pub use settings::{SETTINGS_FILE, Settings};
pub use source::{Checker, Source, from_toml, offset_of};
