//! The textures that 2D items are drawn with.

use std::sync::LazyLock;

use kumiki_importers::Image;
use kumiki_importers::srgb::{decode, encode};

use crate::device::Gpu;
use crate::pipelines::bind_group;
use crate::texture;

pub struct Textures {
    /// A dummy for a texture binding that is not sampled.
    pub blank: wgpu::BindGroup,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
}

impl Textures {
    /// `layout` is the bind group layout for a texture and its sampler.
    pub fn new(gpu: &Gpu, layout: wgpu::BindGroupLayout) -> Self {
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let blank = bind(gpu, &layout, &sampler, &texture::upload(gpu, &Image::placeholder()));
        Self { blank, layout, sampler }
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
