//! The buffers that are refilled for every picture. They grow as needed and are then reused.

use std::ops::Range;

use bytemuck::Pod;

use super::device::Gpu;
use super::pipelines::bind_group;
use super::plan::{GpuInstance, Plan};
use super::uniforms::Uniforms;

/// 19 MiB of instances, far below any device's limit on the size of a buffer.
pub(super) const INSTANCES_PER_PAGE: usize = 1 << 18;

/// Any number of instances, spread over as many buffers as it takes.
#[derive(Default)]
pub(super) struct InstancePages(Vec<wgpu::Buffer>);

impl InstancePages {
    pub fn upload(&mut self, gpu: &Gpu, instances: &[GpuInstance]) {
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

/// One buffer that is replaced by a larger one when it has to be.
pub(super) struct Growing {
    pub buffer: wgpu::Buffer,
    label: &'static str,
}

impl Growing {
    pub fn new(device: &wgpu::Device, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { buffer: roomy_buffer(device, label, size_of::<Uniforms>(), usage), label }
    }

    /// Returns whether the buffer was replaced.
    pub fn upload(&mut self, gpu: &Gpu, items: &[impl Pod]) -> bool {
        let grows = self.buffer.size() < size_of_val(items) as u64;
        if grows {
            self.buffer = roomy_buffer(&gpu.device, self.label, size_of_val(items), self.buffer.usage());
        }
        if !items.is_empty() {
            gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(items));
        }
        grows
    }
}

/// All that a plan sends to the device.
pub(super) struct PlanBuffers {
    pub instances: InstancePages,
    pub lines: Growing,
    uniforms: Growing,
    data: Growing,
    group: wgpu::BindGroup,
}

impl PlanBuffers {
    pub fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> Self {
        let uniforms = Growing::new(device, "uniforms", wgpu::BufferUsages::UNIFORM);
        let data = Growing::new(device, "poses and finishes", wgpu::BufferUsages::STORAGE);
        Self {
            instances: InstancePages::default(),
            lines: Growing::new(device, "lines", wgpu::BufferUsages::VERTEX),
            group: group(device, layout, &uniforms.buffer, &data.buffer),
            uniforms,
            data,
        }
    }

    pub fn upload(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, plan: &Plan) {
        self.instances.upload(gpu, &plan.instances);
        self.lines.upload(gpu, &plan.lines);
        if self.uniforms.upload(gpu, &plan.uniforms) | self.data.upload(gpu, &plan.data) {
            self.group = group(&gpu.device, layout, &self.uniforms.buffer, &self.data.buffer);
        }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, uniforms: usize) {
        pass.set_bind_group(0, &self.group, &[(uniforms * size_of::<Uniforms>()) as u32]);
    }
}

fn group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    uniforms: &wgpu::Buffer,
    data: &wgpu::Buffer,
) -> wgpu::BindGroup {
    let size = wgpu::BufferSize::new(size_of::<Uniforms>() as u64);
    let uniforms = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: uniforms, offset: 0, size });
    bind_group(device, "uniforms", layout, [uniforms, data.as_entire_binding()])
}

fn roomy_buffer(device: &wgpu::Device, label: &str, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes.next_power_of_two() as u64,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
