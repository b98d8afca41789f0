//! Submeshes: the triangles, lines or points of one material, uploaded to the GPU.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Affine2, Vec3, Vec4};
use kumiki_importers::model::{AlphaMode, Bounds, ModelMaterial, ModelTexture, MorphDelta, Primitive, Topology};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingResource, BufferUsages};

use super::samplers::{Samplers, TRILINEAR};
use super::split::{TransformMode, has_tangents};
use crate::device::Gpu;
use crate::pipelines::{Features, Layouts, MAP_COUNT, bind_group};
use crate::texture;

/// The material of the built-in shapes.
pub(super) const DEFAULT_MATERIAL: ModelMaterial = ModelMaterial {
    color: Vec4::ONE,
    color_map: None,
    metallic: 0.0,
    roughness: 1.0,
    metallic_roughness_map: None,
    normal_map: None,
    normal_scale: 1.0,
    occlusion_map: None,
    occlusion_strength: 1.0,
    emissive: Vec3::ZERO,
    emissive_map: None,
    alpha: AlphaMode::Opaque,
    double_sided: false,
    unlit: false,
};

pub struct Submesh {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
    pub group: wgpu::BindGroup,
    /// The features that its geometry and its material need.
    pub features: Features,
    pub bounds: Bounds,
    pub transform_mode: TransformMode,
}

/// Must match `SubmeshUniforms` in `shaders/mesh.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SubmeshUniforms {
    color: [f32; 4],
    emission: [f32; 3],
    cutoff: f32,
    factors: [f32; 4],
    uv_transforms: [[[f32; 4]; 3]; MAP_COUNT],
    counts: [u32; 4],
}

/// Uploads the submeshes of one model, and each of its images once.
pub(super) struct Uploader<'a> {
    pub gpu: &'a Gpu,
    pub layouts: &'a Layouts,
    pub samplers: &'a mut Samplers,
    pub white: &'a wgpu::TextureView,
    pub views: HashMap<usize, wgpu::TextureView>,
}

impl Uploader<'_> {
    /// Returns `None` for a primitive that is too large for the device.
    pub fn upload(
        &mut self,
        primitive: &Primitive,
        material: &ModelMaterial,
        transform_mode: TransformMode,
    ) -> Option<Submesh> {
        let (device, Primitive { vertices, indices, morphs, .. }) = (&self.gpu.device, primitive);
        let limits = device.limits();
        if size_of_val(&vertices[..]).max(size_of_val(&indices[..])) as u64 > limits.max_buffer_size
            || size_of_val(&morphs[..]) as u64 > limits.max_storage_buffer_binding_size
        {
            return None;
        }
        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: Some("submesh"), contents, usage })
        };
        let maps = maps(material).map(|(map, _)| map);
        let uniforms = SubmeshUniforms {
            color: material.color.to_array(),
            emission: material.emissive.to_array(),
            cutoff: if let AlphaMode::Mask(cutoff) = material.alpha { cutoff } else { 0.5 },
            factors: [material.roughness, material.metallic, material.normal_scale, material.occlusion_strength],
            uv_transforms: maps.map(uv_transform),
            counts: [vertices.len() as u32, (morphs.len() / vertices.len()) as u32, 0, 0],
        };
        let uniforms = buffer(bytemuck::bytes_of(&uniforms), BufferUsages::UNIFORM);
        let unused = [MorphDelta::default()];
        let morphs =
            buffer(bytemuck::cast_slice(if morphs.is_empty() { &unused } else { morphs }), BufferUsages::STORAGE);
        let sampled = maps.map(|map| {
            let view = map.map_or(self.white, |ModelTexture { image, .. }| {
                self.views.entry(Arc::as_ptr(image).addr()).or_insert_with(|| texture::upload(self.gpu, image))
            });
            (view.clone(), self.samplers.get(device, map.map_or(TRILINEAR, |map| map.sampling)))
        });
        let sampled = sampled
            .iter()
            .flat_map(|(view, sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
        let resources = [uniforms.as_entire_binding(), morphs.as_entire_binding()].into_iter().chain(sampled);
        Some(Submesh {
            vertices: buffer(bytemuck::cast_slice(vertices), BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(indices), BufferUsages::INDEX),
            index_count: indices.len() as u32,
            group: bind_group(device, "submesh", &self.layouts.submesh, resources),
            features: features(primitive, material),
            bounds: primitive.bounds,
            transform_mode,
        })
    }
}

/// The material's texture maps, in binding order.
fn maps(material: &ModelMaterial) -> [(Option<&ModelTexture>, Features); MAP_COUNT] {
    [
        (material.color_map.as_ref(), Features::COLOR_MAP),
        (material.metallic_roughness_map.as_ref(), Features::METAL_MAP),
        (material.normal_map.as_ref(), Features::NORMAL_MAP),
        (material.occlusion_map.as_ref(), Features::OCCLUSION_MAP),
        (material.emissive_map.as_ref(), Features::EMISSION_MAP),
    ]
}

fn uv_transform(map: Option<&ModelTexture>) -> [[f32; 4]; 3] {
    let (set, transform) = map.map_or((0, Affine2::IDENTITY), |map| (map.uv_set, map.transform));
    let row = |row: usize| {
        let [u, v] = transform.matrix2.row(row).to_array();
        if set == 0 { [u, v, 0.0, 0.0] } else { [0.0, 0.0, u, v] }
    };
    [row(0), row(1), [transform.translation.x, transform.translation.y, 0.0, 0.0]]
}

fn features(primitive: &Primitive, material: &ModelMaterial) -> Features {
    let is_triangles = primitive.topology == Topology::Triangles;
    let is_matte = material.metallic == 0.0 && material.roughness == 1.0 && material.metallic_roughness_map.is_none();
    let mapped = maps(material).into_iter().fold(Features::NONE, |all, (map, it)| all | it.when(map.is_some()));
    mapped
        | Features::LINES.when(primitive.topology == Topology::Lines)
        | Features::POINTS.when(primitive.topology == Topology::Points)
        | Features::MORPHED.when(!primitive.morphs.is_empty())
        | Features::FLAT_SHADED.when(is_triangles && !primitive.has_normals)
        | Features::TANGENTS.when(material.normal_map.is_some() && has_tangents(primitive))
        | Features::UNLIT.when(material.unlit || !(is_triangles || primitive.has_normals))
        | Features::SPECULAR.when(!is_matte)
        | Features::MASKED.when(matches!(material.alpha, AlphaMode::Mask(_)))
        | Features::MATERIAL_ALPHA.when(material.alpha == AlphaMode::Blend)
        | Features::DOUBLE_SIDED.when(material.double_sided)
}
