//! An output texture whose pixels can be read back to the CPU.

use crate::device::Gpu;
use crate::targets::attachment;
use crate::{RenderError, RenderedFrame};

const BYTES_PER_PIXEL: u32 = 4;

pub struct Readback {
    pub texture: wgpu::Texture,
    buffer: wgpu::Buffer,
    bytes_per_row: u32,
}

impl Readback {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, width: u32, height: u32) -> Result<Self, RenderError> {
        let limits = gpu.device.limits();
        let (max_side, max_bytes) = (limits.max_texture_dimension_2d, limits.max_buffer_size);
        let bytes_per_row =
            (width.min(max_side) * BYTES_PER_PIXEL).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size = u64::from(bytes_per_row) * u64::from(height);
        if width.max(height) > max_side || !(1..=max_bytes).contains(&size) {
            let max_pixels = max_bytes / u64::from(BYTES_PER_PIXEL);
            return Err(RenderError::BadSize { width, height, max_side, max_pixels });
        }
        let texture = attachment(&gpu.device, "readback", (width, height), format, 1, wgpu::TextureUsages::COPY_SRC);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        Ok(Self { texture, buffer, bytes_per_row })
    }

    /// Waits for rendering to finish, and returns the texture's pixels.
    pub fn read(&self, gpu: &Gpu) -> Result<RenderedFrame, RenderError> {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.bytes_per_row), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), destination, self.texture.size());
        gpu.queue.submit([encoder.finish()]);
        // A failure to map is reported by `get_mapped_range` below.
        self.buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        gpu.finish()?;

        let (width, height) = (self.texture.width(), self.texture.height());
        let is_bgra = self.texture.format() == wgpu::TextureFormat::Bgra8UnormSrgb;
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        let bytes = self.buffer.get_mapped_range(..).map_err(|error| RenderError::Failed(error.to_string()))?;
        for row in bytes.chunks(self.bytes_per_row as usize) {
            pixels.extend_from_slice(&row.as_chunks::<4>().0[..width as usize]);
        }
        drop(bytes);
        self.buffer.unmap();
        if is_bgra {
            pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(RenderedFrame { width, height, pixels })
    }
}
