//! Reuses the buffers of the meshes and slices that plugins replace in every frame.

use crate::device::Gpu;

/// The buffers that have just been freed.
#[derive(Default)]
pub struct BufferPool(pub Vec<wgpu::Buffer>);

impl BufferPool {
    /// Returns a buffer of vertices or indices that has these arrays, one after another.
    pub fn upload(&mut self, gpu: &Gpu, arrays: &[&[u8]]) -> wgpu::Buffer {
        let size: u64 = arrays.iter().map(|array| array.len() as u64).sum();
        let buffer = match self.0.iter().position(|buffer| (size..=2 * size).contains(&buffer.size())) {
            Some(index) => self.0.swap_remove(index),
            None => gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("arrays"),
                // The spare room lets a growing mesh keep its buffer for a while.
                size: (size + size / 8).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT),
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::INDEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
        };
        let mut offset = 0;
        for array in arrays.iter().filter(|array| !array.is_empty()) {
            gpu.queue.write_buffer(&buffer, offset, array);
            offset += array.len() as u64;
        }
        buffer
    }
}
