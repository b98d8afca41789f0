//! The 2D pipeline, and the textures that it binds.

use std::sync::LazyLock;

use kumiki_importers::Image;
use kumiki_importers::srgb::{decode, encode};

use super::quad::Quad;
use crate::device::Gpu;
use crate::pipelines::bind_group;
use crate::targets::{ColorFormat, DEPTH_FORMAT};
use crate::texture;

pub struct Pipeline {
    pub pipeline: wgpu::RenderPipeline,
    /// A dummy for a texture binding that is not sampled.
    pub blank: wgpu::BindGroup,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
}

impl Pipeline {
    /// `layout` is the bind group layout for a texture and its sampler.
    pub fn new(gpu: &Gpu, color: ColorFormat, layout: wgpu::BindGroupLayout) -> Self {
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let blank = bind(gpu, &layout, &sampler, &texture::upload(gpu, &Image::placeholder()));
        Self { pipeline: build(&gpu.device, &layout, color), blank, layout, sampler }
    }

    pub fn bind(&self, gpu: &Gpu, view: &wgpu::TextureView) -> wgpu::BindGroup {
        bind(gpu, &self.layout, &self.sampler, view)
    }

    pub fn upload(&self, gpu: &Gpu, image: &Image) -> wgpu::BindGroup {
        let mut levels = image.levels.clone();
        premultiply(levels.as_chunks_mut().0);
        self.bind(gpu, &texture::upload(gpu, &Image { levels, ..*image }))
    }
}

/// Premultiplies alpha, so that filtering does not bleed the color of transparent pixels into edges.
pub fn premultiply(pixels: &mut [[u8; 4]]) {
    static PRODUCTS: LazyLock<Vec<[u8; 256]>> = LazyLock::new(|| {
        let product = |alpha: u8, part: usize| encode(decode(part as f32 / 255.0) * f32::from(alpha) / 255.0);
        (0..=255).map(|alpha| std::array::from_fn(|part| (product(alpha, part) * 255.0).round() as u8)).collect()
    });
    for [parts @ .., alpha] in pixels.iter_mut().filter(|pixel| pixel[3] < u8::MAX) {
        *parts = parts.map(|part| PRODUCTS[usize::from(*alpha)][usize::from(part)]);
    }
}

fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    sampler: &wgpu::Sampler,
    view: &wgpu::TextureView,
) -> wgpu::BindGroup {
    let resources = [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)];
    bind_group(&gpu.device, "2d", layout, resources)
}

fn build(device: &wgpu::Device, texture: &wgpu::BindGroupLayout, color: ColorFormat) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("quad.wgsl"));
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some("2d"),
        bind_group_layouts: &[Some(texture), Some(texture)],
        immediate_size: 0,
    });
    let quads = wgpu::VertexBufferLayout {
        array_stride: size_of::<Quad>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x2, 6 => Uint32
        ],
    };
    let target = wgpu::ColorTargetState {
        format: color.format,
        blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        write_mask: wgpu::ColorWrites::ALL,
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("2d"),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("vertex"),
            compilation_options: Default::default(),
            buffers: &[Some(quads)],
        },
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: color.samples, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("fragment"),
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        multiview_mask: None,
        cache: None,
    })
}
