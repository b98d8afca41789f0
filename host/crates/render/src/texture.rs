//! Uploads images as textures.

use kumiki_importers::{ColorSpace, Image};
use wgpu::util::DeviceExt;

use crate::device::Gpu;

/// Uploads an image with all its mipmaps.
pub(crate) fn upload(gpu: &Gpu, image: &Image) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("image"),
        size: wgpu::Extent3d { width: image.size.x, height: image.size.y, depth_or_array_layers: 1 },
        mip_level_count: image.level_count(),
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: match image.color_space {
            ColorSpace::Srgb | ColorSpace::OpaqueSrgb => wgpu::TextureFormat::Rgba8UnormSrgb,
            ColorSpace::Linear => wgpu::TextureFormat::Rgba8Unorm,
            ColorSpace::Hdr => wgpu::TextureFormat::Rgb9e5Ufloat,
        },
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &image.levels);
    texture.create_view(&Default::default())
}
