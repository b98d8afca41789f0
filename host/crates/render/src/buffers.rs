//! The GPU buffers that are refilled for every rendered frame. They grow as needed and are then reused.

use bytemuck::Pod;
use foldhash::HashSet;

use crate::LayerList;
use crate::device::Gpu;
use crate::pipelines::bind_group;
use crate::plan::{InstanceOffsets, Plan};
use crate::uniforms::Uniforms;

/// The size of one row of the plan's data.
const ROW_BYTES: usize = size_of::<[f32; 4]>();

/// A buffer that is replaced by a larger one when it is too small.
pub(crate) struct GrowableBuffer {
    pub buffer: wgpu::Buffer,
    label: &'static str,
}

impl GrowableBuffer {
    pub fn new(device: &wgpu::Device, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { buffer: allocate_buffer(device, label, size_of::<Uniforms>(), usage), label }
    }

    /// Returns whether the buffer was replaced.
    pub fn upload(&mut self, gpu: &Gpu, items: &[impl Pod]) -> bool {
        let grows = self.reserve(gpu, size_of_val(items));
        self.write(gpu, 0, items);
        grows
    }

    /// Returns whether the buffer was replaced, which discards its contents.
    fn reserve(&mut self, gpu: &Gpu, bytes: usize) -> bool {
        let grows = self.buffer.size() < bytes as u64;
        if grows {
            self.buffer = allocate_buffer(&gpu.device, self.label, bytes, self.buffer.usage());
        }
        grows
    }

    fn write(&self, gpu: &Gpu, offset: usize, items: &[impl Pod]) {
        if !items.is_empty() {
            gpu.queue.write_buffer(&self.buffer, offset as u64, bytemuck::cast_slice(items));
        }
    }
}

/// The buffers that a plan is uploaded to.
pub(crate) struct PlanBuffers {
    pub instances: GrowableBuffer,
    /// The contents of `instances`, run-length encoded and expanded.
    offsets: (InstanceOffsets, Vec<u32>),
    pub lines: GrowableBuffer,
    uniforms: GrowableBuffer,
    data: GrowableBuffer,
    /// The version and the offset of each large shape batch that is already in `data`.
    shape_batches: HashSet<(u64, u32)>,
    group: wgpu::BindGroup,
}

impl PlanBuffers {
    pub fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> Self {
        let uniforms = GrowableBuffer::new(device, "uniforms", wgpu::BufferUsages::UNIFORM);
        let data = GrowableBuffer::new(device, "data", wgpu::BufferUsages::STORAGE);
        Self {
            instances: GrowableBuffer::new(device, "instances", wgpu::BufferUsages::VERTEX),
            offsets: Default::default(),
            lines: GrowableBuffer::new(device, "lines", wgpu::BufferUsages::VERTEX),
            group: group(device, layout, &uniforms.buffer, &data.buffer),
            uniforms,
            data,
            shape_batches: HashSet::default(),
        }
    }

    pub fn upload(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, layers: &[LayerList], plan: &Plan) {
        let (offsets, expanded) = &mut self.offsets;
        if *offsets != plan.instances {
            offsets.clone_from(&plan.instances);
            offsets.expand(expanded);
            self.instances.upload(gpu, expanded);
        }
        self.lines.upload(gpu, &plan.lines);
        if self.uniforms.upload(gpu, &plan.uniforms) | self.upload_data(gpu, layers, plan) {
            self.group = group(&gpu.device, layout, &self.uniforms.buffer, &self.data.buffer);
        }
    }

    /// Returns whether the buffer was replaced.
    fn upload_data(&mut self, gpu: &Gpu, layers: &[LayerList], Plan { data, .. }: &Plan) -> bool {
        let grows = self.data.reserve(gpu, (data.start as usize + data.rows.len()) * ROW_BYTES);
        for allocation in data.large_batches(layers) {
            if grows || !self.shape_batches.contains(&(allocation.batch.version, allocation.start)) {
                self.data.write(
                    gpu,
                    allocation.start as usize * ROW_BYTES,
                    &allocation.batch.instances()[..allocation.count],
                );
            }
        }
        self.shape_batches.clear();
        self.shape_batches
            .extend(data.large_batches(layers).map(|allocation| (allocation.batch.version, allocation.start)));
        self.data.write(gpu, data.start as usize * ROW_BYTES, &data.rows);
        grows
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

fn allocate_buffer(device: &wgpu::Device, label: &str, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes.next_power_of_two() as u64,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
