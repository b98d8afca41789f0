//! Shares one sampler for each sampling mode, because devices limit the number of samplers.

use foldhash::HashMap;
use kumiki_importers::model::{Sampling, Wrap};
use wgpu::{AddressMode, FilterMode, MipmapFilterMode};

#[derive(Default)]
pub(super) struct Samplers {
    known: HashMap<Sampling, wgpu::Sampler>,
    pub anisotropy: u16,
}

impl Samplers {
    pub fn new(anisotropy: u16) -> Self {
        Self { known: HashMap::default(), anisotropy }
    }

    pub fn get(&mut self, device: &wgpu::Device, sampling: Sampling) -> wgpu::Sampler {
        let filter = |is_nearest| if is_nearest { FilterMode::Nearest } else { FilterMode::Linear };
        let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::Mirror => AddressMode::MirrorRepeat,
            Wrap::Clamp => AddressMode::ClampToEdge,
        });
        let is_smooth = sampling.mipmaps && !sampling.nearest_when_magnified && !sampling.nearest_when_minified;
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: filter(sampling.nearest_when_magnified),
            min_filter: filter(sampling.nearest_when_minified),
            mipmap_filter: if sampling.mipmaps { MipmapFilterMode::Linear } else { MipmapFilterMode::Nearest },
            // At 0 the image would always count as magnified.
            lod_max_clamp: if sampling.mipmaps { 32.0 } else { 0.25 },
            anisotropy_clamp: if is_smooth { self.anisotropy.max(1) } else { 1 },
            ..Default::default()
        };
        self.known.entry(sampling).or_insert_with(|| device.create_sampler(&descriptor)).clone()
    }
}
