//! The kinds of asset, for those who have only a path.

use kumiki::Asset;

use super::font::FontFile;
use super::model::ModelFile;
use super::shader::Shader;
use super::sound::SoundFile;
use super::{Content, Image, Library, Source};

/// The library's methods for one kind of content.
#[derive(Clone, Copy)]
pub struct AssetKind {
    pub keep: fn(&Library, Asset),
    pub wait: fn(&Library, Asset) -> Result<(), String>,
}

impl AssetKind {
    /// A built-in component knows what it wants. For any other the file's name decides, if it says anything.
    pub fn of(asset: Asset, component: &str) -> Option<Self> {
        let ending = asset.path().rsplit_once('.').map_or("", |(_, ending)| ending).to_lowercase();
        Some(match (component, ending.as_str()) {
            ("Model", _) => Self::new::<ModelFile>(),
            ("Sprite", _) => Self::new::<Image>(),
            ("Text", _) => Self::new::<FontFile>(),
            ("Sound", _) => Self::new::<SoundFile>(),
            (_, "gltf" | "glb") => Self::new::<ModelFile>(),
            (_, "png" | "jpg" | "jpeg") => Self::new::<Image>(),
            (_, "ttf" | "otf" | "ttc") => Self::new::<FontFile>(),
            (_, "wav" | "ogg") => Self::new::<SoundFile>(),
            (_, "wgsl") => Self::new::<Shader>(),
            (_, "toml") => Self::new::<Source>(),
            _ => return None,
        })
    }

    fn new<T: Content>() -> Self {
        Self {
            keep: |library, asset| library.keep::<T>([asset]),
            wait: |library, asset| library.wait::<T>(asset).map(drop),
        }
    }
}
