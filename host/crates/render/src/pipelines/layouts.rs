//! The bind group layouts.

use kumiki_importers::shader::IMAGE_LIMIT;
use wgpu::{BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType};

use crate::uniforms::Uniforms;

/// The number of texture maps in a glTF material.
pub const MAP_COUNT: usize = 5;

pub struct Layouts {
    pub uniforms: wgpu::BindGroupLayout,
    /// The shadows and the environments' reflections.
    pub lighting: wgpu::BindGroupLayout,
    pub submesh: wgpu::BindGroupLayout,
    pub image: wgpu::BindGroupLayout,
    /// An image, a sampler, and a shader's named images.
    pub material: wgpu::BindGroupLayout,
    pub quad_data: wgpu::BindGroupLayout,
    /// For a depth buffer without and with multisampling.
    pub effect: [wgpu::BindGroupLayout; 2],
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = |ty, has_dynamic_offset, size: usize| BindingType::Buffer {
            ty,
            has_dynamic_offset,
            min_binding_size: wgpu::BufferSize::new(size as u64),
        };
        let uniform =
            |is_dynamic, size| (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Uniform, is_dynamic, size));
        let storage = (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Storage { read_only: true }, false, 0));
        let sampled = |sample_type, sampler| {
            let view_dimension = wgpu::TextureViewDimension::D2;
            [BindingType::Texture { sample_type, view_dimension, multisampled: false }, BindingType::Sampler(sampler)]
                .map(|ty| (ShaderStages::FRAGMENT, ty))
        };
        let image = sampled(TextureSampleType::Float { filterable: true }, SamplerBindingType::Filtering);
        let [texture, sampler] = image.map(|(_, ty)| (ShaderStages::VERTEX_FRAGMENT, ty));
        let (sample_type, view_dimension) = (TextureSampleType::Depth, wgpu::TextureViewDimension::D2);
        let depths = [false, true].map(|multisampled| {
            (ShaderStages::FRAGMENT, BindingType::Texture { sample_type, view_dimension, multisampled })
        });
        let view_dimension = wgpu::TextureViewDimension::D2Array;
        let faces = (ShaderStages::FRAGMENT, BindingType::Texture { sample_type, view_dimension, multisampled: false });
        let sample_type = TextureSampleType::Float { filterable: true };
        let reflections =
            (ShaderStages::FRAGMENT, BindingType::Texture { sample_type, view_dimension, multisampled: false });
        let [atlas, comparison] = sampled(TextureSampleType::Depth, SamplerBindingType::Comparison);
        let layout = |label: &str, bindings: &[(ShaderStages, BindingType)]| {
            let entry =
                |(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
        };
        Self {
            uniforms: layout("uniforms", &[uniform(true, size_of::<Uniforms>()), storage]),
            lighting: layout("lighting", &[atlas, comparison, faces, reflections, image[1]]),
            submesh: layout("submesh", &[&[uniform(false, 0), storage], &image.repeat(MAP_COUNT)[..]].concat()),
            image: layout("image", &image),
            material: layout("material", &[&[texture, sampler][..], &[texture; IMAGE_LIMIT]].concat()),
            quad_data: layout("2d data", &[storage]),
            effect: depths.map(|depth| layout("post effect", &[uniform(false, 0), texture, texture, sampler, depth])),
        }
    }
}

/// Binds the resources in order, from 0.
pub fn bind_group<'a>(
    device: &wgpu::Device,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
}
