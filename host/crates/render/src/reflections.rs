//! The texture that holds the reflections of a picture's environment maps.

use std::sync::{Arc, Weak};

use glam::UVec2;
use kumiki_importers::EnvironmentMap;

use crate::device::Gpu;
use crate::plan::ENVIRONMENT_LIMIT;

pub(crate) struct Reflections {
    /// It is tiny until a picture needs it.
    pub view: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    /// What each layer holds.
    maps: [Weak<EnvironmentMap>; ENVIRONMENT_LIMIT],
}

impl Reflections {
    pub fn new(device: &wgpu::Device, is_full_size: bool) -> Self {
        let (size, mip_level_count) =
            if is_full_size { (EnvironmentMap::SIZE, EnvironmentMap::LEVELS) } else { (UVec2::ONE, 1) };
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("reflections"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: ENVIRONMENT_LIMIT as u32 },
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgb9e5Ufloat,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Self { view: texture.create_view(&Default::default()), sampler, maps: Default::default() }
    }

    /// Returns whether the texture was replaced.
    pub fn upload(&mut self, gpu: &Gpu, maps: &[Arc<EnvironmentMap>]) -> bool {
        let grows = !maps.is_empty() && self.view.texture().width() == 1;
        if grows {
            *self = Self::new(&gpu.device, true);
        }
        for (z, (held, map)) in
            (0..).zip(self.maps.iter_mut().zip(maps)).filter(|(_, (held, map))| held.as_ptr() != Arc::as_ptr(map))
        {
            *held = Arc::downgrade(map);
            for (mip_level, pixels) in (0..).zip(&map.reflections) {
                let (size, origin) = (EnvironmentMap::SIZE >> mip_level, wgpu::Origin3d { x: 0, y: 0, z });
                gpu.queue.write_texture(
                    wgpu::TexelCopyTextureInfo { mip_level, origin, ..self.view.texture().as_image_copy() },
                    bytemuck::cast_slice(pixels),
                    wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.x), ..Default::default() },
                    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
                );
            }
        }
        grows
    }
}
