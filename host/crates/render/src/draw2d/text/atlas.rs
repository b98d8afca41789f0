//! The texture that holds the glyphs in use.

use cosmic_text::CacheKey;
use etagere::{AtlasAllocator, size2};
use foldhash::HashMap;
use glam::{IVec2, Vec2};

use super::raster::GlyphBitmap;
use crate::device::Gpu;
use crate::draw2d::textures::Textures;
use kumiki_builtins::text::FontSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GlyphKey {
    pub fonts: FontSet,
    pub glyph: CacheKey,
    pub missing: Option<char>,
    /// The outline width, in quarter pixels.
    pub outline: u32,
}

#[derive(Clone, Copy)]
pub struct AtlasSlot {
    /// The corner and the size, in texels.
    pub area: [Vec2; 2],
    /// The offset from the pen position to the center, with Y up.
    pub center: Vec2,
    pub has_color: bool,
}

pub struct Atlas {
    pub group: wgpu::BindGroup,
    /// Whether a glyph has failed to fit.
    pub is_full: bool,
    texture: wgpu::Texture,
    allocator: AtlasAllocator,
    /// A blank glyph has no slot.
    slots: HashMap<GlyphKey, Option<AtlasSlot>>,
}

impl Atlas {
    pub fn new(gpu: &Gpu, textures: &Textures, side: u32) -> Self {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("glyphs"),
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let group = textures.bind(gpu, &texture.create_view(&Default::default()));
        let allocator = AtlasAllocator::new(size2(side as i32, side as i32));
        Self { group, is_full: false, texture, allocator, slots: HashMap::default() }
    }

    pub fn slot(&mut self, gpu: &Gpu, key: GlyphKey, draw: impl FnOnce() -> Option<GlyphBitmap>) -> Option<AtlasSlot> {
        match self.slots.get(&key) {
            Some(&slot) => slot,
            None if self.is_full => None,
            None => {
                let slot = draw().and_then(|raster| self.add(gpu, &raster));
                self.slots.insert(key, slot);
                slot
            }
        }
    }

    fn add(&mut self, gpu: &Gpu, raster: &GlyphBitmap) -> Option<AtlasSlot> {
        let room = self.allocator.allocate(size2(raster.size.x, raster.size.y));
        self.is_full |= room.is_none();
        let (corner, size) = (IVec2::from(room?.rectangle.min.to_array()).as_uvec2(), raster.size.as_uvec2());
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 },
                ..self.texture.as_image_copy()
            },
            raster.pixels.as_flattened(),
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(size.x * 4), rows_per_image: None },
            wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        );
        let center = raster.corner.as_vec2() + size.as_vec2() * Vec2::new(0.5, -0.5);
        Some(AtlasSlot { area: [corner.as_vec2(), size.as_vec2()], center, has_color: raster.has_color })
    }
}
