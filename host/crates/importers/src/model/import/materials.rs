//! Imports glTF materials and their textures.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine2, Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Root};
use kumiki_assets::LoadContext;
use kumiki_base::{Context, diagnostic};
use serde_json::{Map, Value};

use super::document::Document;
use super::{Result, check_finite, invalid, item, shared_images, valid_enum};
use crate::model::{AlphaMode, ModelMaterial, ModelTexture, Sampling, Wrap};
use crate::{ColorSpace, Image};

/// The file's materials in the order of their first use. `None` is the default one.
#[derive(Default)]
pub struct UsedMaterials {
    order: Vec<Option<usize>>,
    remap: HashMap<Option<usize>, usize>,
}

impl UsedMaterials {
    pub fn index_of(&mut self, root: &Root, index: Option<Index<json::Material>>) -> Result<usize> {
        index.map(|index| item(&root.materials, index, "material")).transpose()?;
        Ok(*self.remap.entry(index.map(|index| index.value())).or_insert_with_key(|&index| {
            self.order.push(index);
            self.order.len() - 1
        }))
    }
}

pub fn read(document: &Document<'_>, used: &UsedMaterials, cx: &mut LoadContext) -> Result<Vec<ModelMaterial>> {
    let mut reader =
        MaterialReader { document, cx, images: HashMap::default(), placeholder: None, has_failed_image: false };
    // glTF's default material is a rough metal, which looks black without an environment to reflect.
    let mut plain = json::Material::default();
    plain.pbr_metallic_roughness.metallic_factor.0 = 0.0;
    let material = |&index: &Option<usize>| match index {
        Some(index) => reader.material(&document.root.materials[index]).context(format_args!("material {index}")),
        None => reader.material(&plain),
    };
    used.order.iter().map(material).collect()
}

/// A material's reference to a texture.
struct TextureRef {
    texture: Index<json::Texture>,
    uv_set: u32,
    transform: Option<TextureTransform>,
}

impl TextureRef {
    fn of(info: &Info) -> Self {
        let transform = info.extensions.as_ref().and_then(|it| it.texture_transform.clone());
        Self { texture: info.index, uv_set: info.tex_coord, transform }
    }

    /// The `gltf` crate leaves the transforms of normal and occlusion maps unparsed.
    fn with_extensions(texture: Index<json::Texture>, uv_set: u32, extensions: Option<&Map<String, Value>>) -> Self {
        let transform = extensions.and_then(|it| serde_json::from_value(it.get("KHR_texture_transform")?.clone()).ok());
        Self { texture, uv_set, transform }
    }
}

struct MaterialReader<'a> {
    document: &'a Document<'a>,
    cx: &'a mut LoadContext,
    /// `None` for an image that failed to load.
    images: HashMap<(usize, ColorSpace), Option<Arc<Image>>>,
    placeholder: Option<ModelTexture>,
    /// Whether an image of the current material failed to load.
    has_failed_image: bool,
}

impl MaterialReader<'_> {
    fn material(&mut self, source: &json::Material) -> Result<ModelMaterial> {
        let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.as_ref());
        let (normal, occlusion) = (source.normal_texture.as_ref(), source.occlusion_texture.as_ref());
        let strength = extensions.and_then(|it| it.emissive_strength.as_ref()).map_or(1.0, |it| it.emissive_strength.0);
        // An unlit material shows its base color alone. Its emission is a fallback for viewers without the extension.
        let unlit = extensions.is_some_and(|it| it.unlit.is_some());
        let emissive = if unlit { Vec3::ZERO } else { Vec3::from(source.emissive_factor.0) * strength };
        let is_opaque = source.alpha_mode == Valid(json::material::AlphaMode::Opaque);
        let color_space = if is_opaque { ColorSpace::OpaqueSrgb } else { ColorSpace::Srgb };
        let (normal_scale, occlusion_strength) =
            (normal.map_or(1.0, |it| it.scale), occlusion.map_or(1.0, |it| it.strength.0));
        let cutoff = source.alpha_cutoff.unwrap_or_default().0;
        check_finite(emissive.to_array().iter().chain([&normal_scale, &cutoff]))?;
        let normal = normal
            .map(|it| TextureRef::with_extensions(it.index, it.tex_coord, it.extensions.as_ref().map(|it| &it.others)));
        let occlusion = occlusion
            .map(|it| TextureRef::with_extensions(it.index, it.tex_coord, it.extensions.as_ref().map(|it| &it.others)));
        let mut material = ModelMaterial {
            color: Vec4::from(pbr.base_color_factor.0).clamp(Vec4::ZERO, Vec4::ONE),
            color_map: self.texture(pbr.base_color_texture.as_ref().map(TextureRef::of), color_space)?,
            metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            metallic_roughness_map: self
                .texture(pbr.metallic_roughness_texture.as_ref().map(TextureRef::of), ColorSpace::Linear)?,
            normal_map: self.texture(normal, ColorSpace::Linear)?,
            normal_scale,
            occlusion_map: self.texture(occlusion, ColorSpace::Linear)?,
            occlusion_strength: occlusion_strength.clamp(0.0, 1.0),
            emissive: emissive.max(Vec3::ZERO),
            emissive_map: self.texture(source.emissive_texture.as_ref().map(TextureRef::of), ColorSpace::OpaqueSrgb)?,
            alpha: match valid_enum(&source.alpha_mode, "alphaMode")? {
                json::material::AlphaMode::Opaque => AlphaMode::Opaque,
                json::material::AlphaMode::Mask => AlphaMode::Mask(cutoff),
                json::material::AlphaMode::Blend => AlphaMode::Blend,
            },
            double_sided: source.double_sided,
            unlit,
        };
        // The checkerboard would be hard to notice in any map but the color map.
        if std::mem::take(&mut self.has_failed_image) {
            (material.color, material.color_map) = (Vec4::ONE, Some(self.placeholder()));
            (material.metallic, material.emissive) = (0.0, Vec3::ZERO);
        }
        Ok(material)
    }

    fn placeholder(&mut self) -> ModelTexture {
        let checkers = || ModelTexture {
            image: Arc::new(Image::placeholder()),
            sampling: sampling(&Sampler::default()),
            uv_set: 0,
            transform: Affine2::IDENTITY,
        };
        self.placeholder.get_or_insert_with(checkers).clone()
    }

    fn texture(&mut self, texture_ref: Option<TextureRef>, color_space: ColorSpace) -> Result<Option<ModelTexture>> {
        let (Some(texture_ref), root) = (texture_ref, &self.document.root) else { return Ok(None) };
        let texture = item(&root.textures, texture_ref.texture, "texture")?;
        let sampler = texture.sampler.map(|it| item(&root.samplers, it, "sampler")).transpose()?;
        let sampling = sampling(sampler.unwrap_or(&Sampler::default()));
        let transform = texture_ref.transform.as_ref().map_or(Affine2::IDENTITY, |it| {
            Affine2::from_scale_angle_translation(it.scale.0.into(), -it.rotation.0, it.offset.0.into())
        });
        check_finite(&transform.to_cols_array())?;
        let uv_set = texture_ref.transform.and_then(|it| it.tex_coord).unwrap_or(texture_ref.uv_set);
        let problem = match texture.source.value() {
            // The `gltf` crate uses this value for a missing image.
            source if source == u32::MAX as usize => Some("has no PNG, JPEG, WebP or KTX2 image; export it with one"),
            _ => (uv_set > 1).then_some("uses a UV set past the first two; export it with two at most"),
        };
        problem.inspect(|problem| self.cx.warn(diagnostic!("texture {} {problem}", texture_ref.texture)));
        let image = if problem.is_some() { None } else { self.image(texture.source, color_space)? };
        self.has_failed_image |= image.is_none();
        Ok(image.map(|image| ModelTexture { image, sampling, uv_set, transform }))
    }

    /// If the image itself cannot be read or decoded, warns and returns `Ok(None)`.
    fn image(&mut self, index: Index<json::Image>, color_space: ColorSpace) -> Result<Option<Arc<Image>>> {
        let (document, known) = (self.document, |color_space| self.images.get(&(index.value(), color_space)));
        let has_failed = [ColorSpace::Srgb, ColorSpace::OpaqueSrgb, ColorSpace::Linear]
            .map(known)
            .iter()
            .any(|it| matches!(it, Some(None)));
        if has_failed || known(color_space).is_some() {
            return Ok(known(color_space).cloned().flatten());
        }
        let source = item(&document.root.images, index, "image")?;
        let bytes = match (&source.uri, source.buffer_view) {
            (_, Some(view)) => Ok(Cow::from(document.view(view)?.0)),
            (Some(uri), None) => document.fetch(uri, self.cx).map(Cow::from),
            (None, None) => Err(invalid("it has neither a `uri` nor a `bufferView`")),
        };
        if let Ok(bytes) = &bytes {
            document.limits.bytes.count(bytes.len())?;
            document.limits.pixels.count(Image::pixel_count(bytes).unwrap_or(0))?;
        }
        let named = |error| source.uri.iter().fold(error, |error, uri| document.at_uri(uri, error, self.cx));
        let image = bytes.and_then(|bytes| shared_images::decode(&bytes, color_space).map_err(named));
        let image = image.map_err(|error| self.cx.warn(error.context(format_args!("image {index}")))).ok();
        self.images.insert((index.value(), color_space), image.clone());
        Ok(image)
    }
}

fn sampling(sampler: &Sampler) -> Sampling {
    use MinFilter::{Linear, Nearest, NearestMipmapLinear, NearestMipmapNearest};
    Sampling {
        wrap: [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
            Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        }),
        nearest_when_magnified: sampler.mag_filter == Some(Valid(MagFilter::Nearest)),
        nearest_when_minified: matches!(
            sampler.min_filter,
            Some(Valid(Nearest | NearestMipmapNearest | NearestMipmapLinear))
        ),
        mipmaps: !matches!(sampler.min_filter, Some(Valid(Nearest | Linear))),
    }
}
