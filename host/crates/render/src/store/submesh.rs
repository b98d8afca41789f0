//! Submeshes: the triangles, lines or points of one material, uploaded to the GPU.

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::Affine2;
use kumiki_importers::Image;
use kumiki_importers::model::{
    AlphaMode, Bounds, ModelMaterial, ModelTexture, MorphDelta, PlainMesh, Primitive, Sampling, Topology,
};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingResource, BufferUsages};

use super::GpuImage;
use super::pool::BufferPool;
use super::samplers::Samplers;
use super::split::{TransformMode, has_tangents};
use crate::device::Gpu;
use crate::gpu_cache::GpuCache;
use crate::pipelines::{Features, Layouts, MAP_COUNT, bind_group};
use crate::texture;

pub struct Submesh {
    pub geometry: Geometry,
    pub index_count: u32,
    pub group: wgpu::BindGroup,
    /// The features that its geometry and its material need.
    pub features: Features,
    pub bounds: Bounds,
    pub transform_mode: TransformMode,
}

pub enum Geometry {
    Interleaved {
        vertices: wgpu::Buffer,
        indices: wgpu::Buffer,
    },
    /// The offsets of the positions, normals, UVs, colors and indices. The buffer begins with [`DEFAULT_VERTEX`].
    Plain(wgpu::Buffer, [u64; 5]),
}

/// What a plain mesh has in place of an attribute: zeros, and then white.
const DEFAULT_VERTEX: [[f32; 4]; 4] = [[0.0; 4], [0.0; 4], [0.0; 4], [1.0; 4]];

impl Geometry {
    /// Slot 1 is left to the instances.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        match self {
            Self::Interleaved { vertices, indices } => {
                pass.set_vertex_buffer(0, vertices.slice(..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            &Self::Plain(ref buffer, [positions, normals, uvs, colors, indices]) => {
                for (slot, offset) in [(0, positions), (2, normals), (3, uvs), (4, colors), (5, 0)] {
                    pass.set_vertex_buffer(slot, buffer.slice(offset..));
                }
                pass.set_index_buffer(buffer.slice(indices..), wgpu::IndexFormat::Uint32);
            }
        }
    }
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

/// Uploads submeshes, and the images that no other has needed yet.
pub(super) struct Uploader<'a> {
    pub gpu: &'a Gpu,
    pub layouts: &'a Layouts,
    pub samplers: &'a mut Samplers,
    pub white: &'a wgpu::TextureView,
    pub images: &'a mut GpuCache<Image, GpuImage>,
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
        Some(Submesh {
            geometry: Geometry::Interleaved {
                vertices: buffer(device, cast_slice(vertices), BufferUsages::VERTEX),
                indices: buffer(device, cast_slice(indices), BufferUsages::INDEX),
            },
            index_count: indices.len() as u32,
            group: self.group(material, vertices.len(), morphs),
            features: features(primitive, material),
            bounds: primitive.bounds,
            transform_mode,
        })
    }

    pub fn upload_plain(&mut self, mesh: &PlainMesh, material: &ModelMaterial, pool: &mut BufferPool) -> Submesh {
        let PlainMesh { positions, normals, uvs, colors, indices, bounds } = mesh;
        let defaults = cast_slice(&DEFAULT_VERTEX);
        let arrays = [
            defaults,
            cast_slice(positions),
            cast_slice(normals),
            cast_slice(uvs),
            cast_slice(colors),
            cast_slice(indices),
        ];
        let offset = |index: usize| match arrays[index + 1] {
            [] if index == 3 => size_of_val(&DEFAULT_VERTEX[..3]) as u64,
            [] => 0,
            _ => arrays[..=index].iter().map(|array| array.len() as u64).sum(),
        };
        let attributes = Features::FLAT_SHADED.when(normals.is_empty())
            | Features::PLAIN_UVS.when(!uvs.is_empty())
            | Features::SRGB_COLORS.when(!colors.is_empty());
        Submesh {
            geometry: Geometry::Plain(pool.upload(self.gpu, &arrays), std::array::from_fn(offset)),
            index_count: indices.len() as u32,
            group: self.group(material, positions.len(), &[]),
            features: Features::PLAIN | attributes | material_features(material),
            bounds: *bounds,
            transform_mode: TransformMode::Baked,
        }
    }

    fn group(&mut self, material: &ModelMaterial, vertex_count: usize, morphs: &[MorphDelta]) -> wgpu::BindGroup {
        let device = &self.gpu.device;
        let maps = maps(material).map(|(map, _)| map);
        let uniforms = SubmeshUniforms {
            color: material.color.to_array(),
            emission: material.emissive.to_array(),
            cutoff: if let AlphaMode::Mask(cutoff) = material.alpha { cutoff } else { 0.5 },
            factors: [material.roughness, material.metallic, material.normal_scale, material.occlusion_strength],
            uv_transforms: maps.map(uv_transform),
            counts: [vertex_count as u32, (morphs.len() / vertex_count) as u32, 0, 0],
        };
        let uniforms = buffer(device, bytemuck::bytes_of(&uniforms), BufferUsages::UNIFORM);
        let unused = [MorphDelta::default()];
        let morphs =
            buffer(device, cast_slice(if morphs.is_empty() { &unused } else { morphs }), BufferUsages::STORAGE);
        let sampled = maps.map(|map| {
            let view = map.map_or(self.white, |ModelTexture { image, .. }| {
                &self.images.get_or_upload(image, || GpuImage::new(texture::upload(self.gpu, image), image)).view
            });
            (view.clone(), self.samplers.get(device, map.map_or(Sampling::TRILINEAR, |map| map.sampling)))
        });
        let sampled = sampled
            .iter()
            .flat_map(|(view, sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
        let resources = [uniforms.as_entire_binding(), morphs.as_entire_binding()].into_iter().chain(sampled);
        bind_group(device, "submesh", &self.layouts.submesh, resources)
    }
}

fn buffer(device: &wgpu::Device, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&BufferInitDescriptor { label: Some("submesh"), contents, usage })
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
    material_features(material)
        | Features::LINES.when(primitive.topology == Topology::Lines)
        | Features::POINTS.when(primitive.topology == Topology::Points)
        | Features::MORPHED.when(!primitive.morphs.is_empty())
        | Features::FLAT_SHADED.when(is_triangles && !primitive.has_normals)
        | Features::TANGENTS.when(material.normal_map.is_some() && has_tangents(primitive))
        | Features::UNLIT.when(!(is_triangles || primitive.has_normals))
}

fn material_features(material: &ModelMaterial) -> Features {
    let is_matte = material.metallic == 0.0 && material.roughness == 1.0 && material.metallic_roughness_map.is_none();
    let mapped = maps(material).into_iter().fold(Features::NONE, |all, (map, it)| all | it.when(map.is_some()));
    mapped
        | Features::UNLIT.when(material.unlit)
        | Features::SPECULAR.when(!is_matte)
        | Features::MASKED.when(matches!(material.alpha, AlphaMode::Mask(_)))
        | Features::MATERIAL_ALPHA.when(material.alpha == AlphaMode::Blend)
        | Features::DOUBLE_SIDED.when(material.double_sided)
}
