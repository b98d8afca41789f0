//! The engine's own importers, and the types that the built-in components' fields have.

use std::sync::{Arc, LazyLock};

use kumiki::Asset;
use kumiki_assets::{AssetCache, AssetKind, Importer, Source};

use crate::font::FontFile;
use crate::model::ModelFile;
use crate::shader::Shader;
use crate::sound::SoundFile;
use crate::{EnvironmentMap, Image};

/// All but that of models, which also needs the scene format.
pub static BUILTIN_IMPORTERS: LazyLock<[Arc<Importer>; 6]> = LazyLock::new(|| {
    [
        Importer::builtin::<Image>(&["png", "jpg", "jpeg", "webp", "ktx2"]),
        Importer::builtin::<EnvironmentMap>(&["hdr"]),
        Importer::builtin::<FontFile>(&["ttf", "otf", "ttc"]),
        Importer::builtin::<SoundFile>(&["wav", "ogg", "mp3", "flac"]),
        Importer::builtin::<Shader>(&["wgsl"]),
        Importer::builtin::<Source>(&["toml"]),
    ]
});

/// The type of an asset that is named in `field`. A field of a built-in component determines it, and otherwise the
/// asset's importer does.
pub fn kind_in_field(cache: &AssetCache, asset: Asset, field: &str) -> AssetKind {
    match field {
        "Model.path" | "ModelRoot.path" | "Animation.clips_from" => AssetKind::of::<ModelFile>(),
        "Sprite.path" | "Material.image" | "ShaderParams.images" => AssetKind::of::<Image>(),
        "Material.shader" | "PostEffect.shader" => AssetKind::of::<Shader>(),
        "Environment.image" => AssetKind::of::<EnvironmentMap>(),
        "Text.font" => AssetKind::of::<FontFile>(),
        "Sound.path" => AssetKind::of::<SoundFile>(),
        "prefab" => AssetKind::of::<Source>(),
        _ => cache.kind_of(asset),
    }
}
