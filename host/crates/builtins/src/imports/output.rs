//! Validates the assets that plugins make, and converts them to the engine's types.

use std::sync::Arc;

use bytemuck::Pod;
use glam::{Affine2, UVec2, Vec4};
use kumiki::abi::imports::{DATA, IMAGE, ImageInfo, MODEL, MeshInfo, PREFAB, RawAsset, SOUND, SoundInfo};
use kumiki::value::from_bytes;
use kumiki::{Asset, Color, Field};
use kumiki_assets::{AssetData, AssetKind, ImportedData, LoadContext, Part, Source};
use kumiki_base::{Context, Result, diagnostic};
use kumiki_importers::model::{AlphaMode, MeshArrays, ModelFile, ModelMaterial, ModelTexture, Sampling, all_finite};
use kumiki_importers::sound::SoundFile;
use kumiki_importers::srgb::decode;
use kumiki_importers::{ColorSpace, Image};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::prefab;

const MESH_LIMIT: usize = 50_000;
const DATA_LIMIT: usize = 256 << 20;
const MALFORMED: &str = "its description is malformed";

pub fn kind(output: u32) -> AssetKind {
    match output {
        MODEL => AssetKind::of::<ModelFile>(),
        IMAGE => AssetKind::of::<Image>(),
        SOUND => AssetKind::of::<SoundFile>(),
        PREFAB => AssetKind::of::<Source>(),
        _ => AssetKind::of::<ImportedData>(),
    }
}

/// One part of the import of `path`, which has the `earlier` ones so far.
pub fn part(name: &str, raw: &RawAsset<'_>, path: &str, earlier: &[Part], cx: &mut LoadContext) -> Result<Part> {
    let description = raw.description.get();
    let version =
        Some(raw.arrays.get().iter().fold(xxh3_64(description), |it, array| xxh3_64_with_seed(array.get(), it)));
    let mut texture = |image: Asset| {
        let image = image.name();
        let own = image.strip_prefix(path).and_then(|rest| rest.strip_prefix('#'));
        match earlier.iter().find(|part| Some(&*part.name) == own) {
            Some(part) => Image::from_imported(Arc::clone(&part.content)).context("it is not an image"),
            None => cx.import(&image).map(|(image, _)| image),
        }
        .map_err(|error| error.in_file(cx.display_path(&image)))
    };
    Ok(match raw.kind {
        MODEL => Part::new(name, model(raw, &mut texture)?, version),
        IMAGE => {
            let Image { size, color_space, levels } = image(raw)?;
            Part::new(name, Image::from_rgba(size, levels, color_space), version)
        }
        SOUND => {
            let SoundInfo { rate, channels } = described(raw)?;
            Part::new(name, SoundFile::from_samples(rate, channels as usize, array(raw, 0)?)?, version)
        }
        _ if description.len() > DATA_LIMIT => return Err(diagnostic!("it is larger than {} MiB", DATA_LIMIT >> 20)),
        PREFAB => Part::new(name, prefab::source(described(raw)?, &cx.display_path(path))?, version),
        DATA => Part::new(name, ImportedData(description.to_vec()), version),
        _ => return Err(diagnostic!("this engine does not know its kind of asset").help("update the engine")),
    })
}

pub fn model(raw: &RawAsset<'_>, texture: &mut dyn FnMut(Asset) -> Result<Arc<Image>>) -> Result<ModelFile> {
    let infos: Vec<MeshInfo> = described(raw)?;
    if infos.len() > MESH_LIMIT {
        return Err(diagnostic!("it has {} meshes, and the limit is {MESH_LIMIT}", infos.len()).help("merge some"));
    }
    let mut textures: Vec<(Asset, Arc<Image>)> = Vec::new();
    let part = |(index, info): (usize, MeshInfo)| {
        let first = 5 * index;
        let (positions, normals, uvs) = (array(raw, first)?, array(raw, first + 1)?, array(raw, first + 2)?);
        let arrays =
            MeshArrays { positions, normals, uvs, colors: array(raw, first + 3)?, indices: array(raw, first + 4)? };
        if info.image != Asset::NONE && !textures.iter().any(|(known, _)| *known == info.image) {
            textures.push((info.image, texture(info.image)?));
        }
        let image = textures.iter().find(|(known, _)| *known == info.image).map(|(_, image)| Arc::clone(image));
        Ok((arrays, material(&info, image).context(format_args!("mesh {index}"))?))
    };
    ModelFile::from_arrays(infos.into_iter().enumerate().map(part).collect::<Result<_>>()?)
}

/// Without mipmaps.
pub fn image(raw: &RawAsset<'_>) -> Result<Image> {
    let (ImageInfo { width, height, linear }, pixels) = (described(raw)?, array::<[u8; 4]>(raw, 0)?);
    Image::check_size(width, height)?;
    if pixels.len() != (width * height) as usize {
        return Err(diagnostic!("the image is {width} × {height}, but has {} pixels", pixels.len()));
    }
    let color_space = if linear { ColorSpace::Linear } else { ColorSpace::Srgb };
    Ok(Image { size: UVec2::new(width, height), color_space, levels: pixels.as_flattened().to_vec() })
}

fn material(info: &MeshInfo, image: Option<Arc<Image>>) -> Result<ModelMaterial> {
    let MeshInfo { color: Color { r, g, b, a }, roughness, metallic, double_sided, unlit, .. } = *info;
    if !all_finite(&[r, g, b, a, roughness, metallic]) {
        return Err(diagnostic!("its color, roughness or metalness is NaN or infinite"));
    }
    let has_cutouts = image.as_ref().is_some_and(|image| image.has_cutouts());
    let map = |image| ModelTexture { image, sampling: Sampling::TRILINEAR, uv_set: 0, transform: Affine2::IDENTITY };
    Ok(ModelMaterial {
        color: Vec4::new(decode(r), decode(g), decode(b), a.clamp(0.0, 1.0)),
        color_map: image.map(map),
        roughness: roughness.clamp(0.0, 1.0),
        metallic: metallic.clamp(0.0, 1.0),
        alpha: match (a < 1.0, has_cutouts) {
            (true, _) => AlphaMode::Blend,
            (false, true) => AlphaMode::Mask(0.5),
            (false, false) => AlphaMode::Opaque,
        },
        double_sided,
        unlit,
        ..ModelMaterial::MATTE
    })
}

fn described<T: Field>(raw: &RawAsset<'_>) -> Result<T> {
    from_bytes(raw.description.get()).context(MALFORMED)
}

fn array<'a, T: Pod>(raw: &RawAsset<'a>, index: usize) -> Result<&'a [T]> {
    match raw.arrays.get().get(index).context(MALFORMED)?.get() {
        [] => Ok(&[]),
        bytes => bytemuck::try_cast_slice(bytes).ok().context(MALFORMED),
    }
}
