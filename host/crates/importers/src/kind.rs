//! Picks an asset's type from its path, for callers that do not know the type.

use std::borrow::Cow;

use kumiki::Asset;
use kumiki_assets::{AssetCache, AssetData, Source};
use kumiki_base::Result;

use super::font::FontFile;
use super::model::ModelFile;
use super::shader::Shader;
use super::sound::SoundFile;
use crate::Image;

/// The [`AssetCache`] methods for one asset type.
#[derive(Clone, Copy)]
pub struct AssetKind {
    pub mark_used: fn(&AssetCache, Asset),
    pub wait: fn(&AssetCache, Asset) -> Result<()>,
}

impl AssetKind {
    /// A field of a built-in component determines the type; otherwise the file extension does, if it is a known one.
    pub fn of(asset: Asset, field: &str) -> Option<Self> {
        let extension = asset.path().rsplit_once('.').map_or("", |(_, extension)| extension);
        Some(match (field, &*lowercase(extension)) {
            ("Model.path", _) => Self::new::<ModelFile>(),
            ("Sprite.path" | "Material.image", _) => Self::new::<Image>(),
            ("Material.shader", _) => Self::new::<Shader>(),
            ("Text.font", _) => Self::new::<FontFile>(),
            ("Sound.path", _) => Self::new::<SoundFile>(),
            (_, "gltf" | "glb") => Self::new::<ModelFile>(),
            (_, "png" | "jpg" | "jpeg" | "webp") => Self::new::<Image>(),
            (_, "ttf" | "otf" | "ttc") => Self::new::<FontFile>(),
            (_, "wav" | "ogg" | "mp3" | "flac") => Self::new::<SoundFile>(),
            (_, "wgsl") => Self::new::<Shader>(),
            (_, "toml") => Self::new::<Source>(),
            _ => return None,
        })
    }

    fn new<T: AssetData>() -> Self {
        Self {
            mark_used: |cache, asset| cache.mark_used::<T>([asset]),
            wait: |cache, asset| cache.wait::<T>(asset).map(drop),
        }
    }
}

/// This runs every second even in a steady state, so it must not allocate for text that is already lowercase.
fn lowercase(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_uppercase) { text.to_lowercase().into() } else { text.into() }
}
