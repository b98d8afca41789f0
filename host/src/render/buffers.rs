//! The buffers that are refilled for every picture. They grow as needed and are then reused.

use std::ops::Range;

use super::Instance;
use super::device::Gpu;
use super::uniforms::Uniforms;

/// 16 MiB of instances, far below any device's limit on the size of a buffer.
pub(super) const INSTANCES_PER_PAGE: usize = 1 << 18;

/// Any number of instances, spread over as many buffers as it takes.
#[derive(Default)]
pub(super) struct InstancePages(Vec<wgpu::Buffer>);

impl InstancePages {
    pub fn upload(&mut self, gpu: &Gpu, instances: &[Instance]) {
        for (page, instances) in instances.chunks(INSTANCES_PER_PAGE).enumerate() {
            let bytes: &[u8] = bytemuck::cast_slice(instances);
            let create = || roomy_buffer(&gpu.device, "instances", bytes.len(), wgpu::BufferUsages::VERTEX);
            match self.0.get_mut(page) {
                Some(buffer) if buffer.size() < bytes.len() as u64 => *buffer = create(),
                Some(_) => {}
                None => self.0.push(create()),
            }
            gpu.queue.write_buffer(&self.0[page], 0, bytes);
        }
    }

    /// Splits a range of the uploaded instances into buffers and ranges within them.
    pub fn locate(&self, instances: &Range<usize>) -> impl Iterator<Item = (&wgpu::Buffer, Range<u32>)> {
        (instances.start / INSTANCES_PER_PAGE..instances.end.div_ceil(INSTANCES_PER_PAGE)).map(|page| {
            let within = |index: usize| index.saturating_sub(page * INSTANCES_PER_PAGE).min(INSTANCES_PER_PAGE) as u32;
            (&self.0[page], within(instances.start)..within(instances.end))
        })
    }
}

/// The uniforms of every pass of a picture.
pub(super) struct UniformArray {
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl UniformArray {
    pub fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, count: usize) -> Self {
        let buffer = roomy_buffer(device, "uniforms", count * size_of::<Uniforms>(), wgpu::BufferUsages::UNIFORM);
        let size = wgpu::BufferSize::new(size_of::<Uniforms>() as u64);
        let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &buffer, offset: 0, size });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("uniforms"),
            layout,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        });
        Self { buffer, group }
    }

    pub fn upload(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, uniforms: &[Uniforms]) {
        if self.buffer.size() < size_of_val(uniforms) as u64 {
            *self = Self::new(&gpu.device, layout, uniforms.len());
        }
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(uniforms));
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, index: usize) {
        pass.set_bind_group(0, &self.group, &[(index * size_of::<Uniforms>()) as u32]);
    }
}

fn roomy_buffer(device: &wgpu::Device, label: &str, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes.next_power_of_two() as u64,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
