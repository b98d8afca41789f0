//! Moving cubes in nothing but wgpu: it fills their instances, writes them to one buffer, and draws them all into three
//! shadow cascades and a multisampled image. It neither interpolates nor culls.

use bytemuck::{Pod, Zeroable};
use kumiki::Transform;
use kumiki::glam::{Mat3, Mat4, Quat, Vec3};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

/// The image's width and height. A row meets the alignment that a copy to a buffer needs.
pub const SIDE: u32 = 64;
const CASCADES: u32 = 3;
const CASCADE_TEXELS: u32 = 1024;
pub const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// A corner's number has a bit for each axis.
const CORNERS: [u16; 36] =
    [0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6];

/// GPU time is not measured, so this shades nothing.
const SHADER: &str = "
    @group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;
    struct Point { @builtin(position) position: vec4f, @location(0) color: vec4f }

    @vertex fn vertex(
        @builtin(vertex_index) corner: u32,
        @location(0) x: vec4f, @location(1) y: vec4f, @location(2) z: vec4f, @location(3) color: vec4f,
    ) -> Point {
        let local = vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) - 0.5;
        return Point(clip_from_world * vec4f(vec4f(local, 1.0) * mat3x4f(x, y, z), 1.0), color);
    }

    @fragment fn fragment(point: Point) -> @location(0) vec4f { return point.color; }
";

struct Cube {
    transform: Transform,
    color: [f32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Instance {
    rows: [[f32; 4]; 3],
    color: [f32; 4],
}

/// A matrix, padded to the step of a dynamic offset.
type Camera = [[f32; 16]; 4];

pub struct Bare {
    cubes: Vec<Cube>,
    instances: Vec<Instance>,
    /// The main camera, and then one for each cascade.
    cameras: Vec<Camera>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    instance_buffer: wgpu::Buffer,
    camera_buffer: wgpu::Buffer,
    indices: wgpu::Buffer,
    group: wgpu::BindGroup,
    caster: wgpu::RenderPipeline,
    surface: wgpu::RenderPipeline,
    shadows: wgpu::TextureView,
    multisampled: wgpu::TextureView,
    depth: wgpu::TextureView,
    output: wgpu::TextureView,
}

impl Bare {
    /// The camera looks at the origin.
    pub fn new(
        cubes: impl Iterator<Item = (Transform, [f32; 4])>,
        camera_position: Vec3,
        degrees_of_view: f32,
    ) -> Self {
        let cubes: Vec<Cube> = cubes.map(|(transform, color)| Cube { transform, color }).collect();
        let (device, queue) = open_device();

        let buffer = |contents: &[u8], usage| {
            let usage = usage | BufferUsages::COPY_DST;
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let (instances, cameras) = (vec![Instance::zeroed(); cubes.len()], cameras(camera_position, degrees_of_view));
        let camera_buffer = buffer(bytemuck::cast_slice(&cameras), BufferUsages::UNIFORM);
        let (layout, group) = bind_cameras(&device, &camera_buffer);
        Self {
            instance_buffer: buffer(bytemuck::cast_slice(&instances), BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&CORNERS), BufferUsages::INDEX),
            caster: pipeline(&device, &layout, false),
            surface: pipeline(&device, &layout, true),
            shadows: target(&device, CASCADES * CASCADE_TEXELS, CASCADE_TEXELS, DEPTH, 1),
            multisampled: target(&device, SIDE, SIDE, COLOR, 4),
            depth: target(&device, SIDE, SIDE, DEPTH, 4),
            output: target(&device, SIDE, SIDE, COLOR, 1),
            cubes,
            instances,
            cameras,
            camera_buffer,
            group,
            device,
            queue,
        }
    }

    /// As the `cubes` plugin does.
    pub fn advance(&mut self, seconds: f32) {
        for Cube { transform, .. } in &mut self.cubes {
            transform.position.y += seconds;
            transform.rotate_y_degrees(60.0 * seconds);
        }
    }

    pub fn draw(&mut self) {
        for (instance, Cube { transform, color }) in self.instances.iter_mut().zip(&self.cubes) {
            let (turn, Transform { position, scale, .. }) = (Mat3::from_quat(transform.rotation), transform);
            let row = |row: usize| (turn.row(row) * scale).extend(position[row]).to_array();
            *instance = Instance { rows: [row(0), row(1), row(2)], color: *color };
        }
        self.queue.write_buffer(&self.instance_buffer, 0, bytemuck::cast_slice(&self.instances));
        self.queue.write_buffer(&self.camera_buffer, 0, bytemuck::cast_slice(&self.cameras));

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(cleared_depth(&self.shadows, wgpu::StoreOp::Store)),
            ..Default::default()
        });
        self.begin(&mut pass, &self.caster);
        for cascade in 0..CASCADES {
            let side = CASCADE_TEXELS as f32;
            pass.set_viewport(cascade as f32 * side, 0.0, side, side, 0.0, 1.0);
            self.draw_cubes(&mut pass, 1 + cascade);
        }
        drop(pass);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.multisampled,
                depth_slice: None,
                resolve_target: Some(&self.output),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Discard },
            })],
            depth_stencil_attachment: Some(cleared_depth(&self.depth, wgpu::StoreOp::Discard)),
            ..Default::default()
        });
        self.begin(&mut pass, &self.surface);
        self.draw_cubes(&mut pass, 0);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    /// The matrices of the last rendered frame.
    pub fn rows(&self) -> Vec<[[f32; 4]; 3]> {
        self.instances.iter().map(|instance| instance.rows).collect()
    }

    /// Waits for the last rendered frame.
    pub fn covered_pixels(&self) -> usize {
        covered_pixels(&self.device, &self.queue, &self.output)
    }

    fn begin(&self, pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline) {
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, self.instance_buffer.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
    }

    fn draw_cubes(&self, pass: &mut wgpu::RenderPass<'_>, camera: u32) {
        pass.set_bind_group(0, &self.group, &[camera * size_of::<Camera>() as u32]);
        pass.draw_indexed(0..CORNERS.len() as u32, 0, 0..self.instances.len() as u32);
    }
}

pub fn open_device() -> (wgpu::Device, wgpu::Queue) {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(descriptor.with_env());
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options)).unwrap();
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
}

pub fn covered_pixels(device: &wgpu::Device, queue: &wgpu::Queue, output: &wgpu::TextureView) -> usize {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(SIDE * SIDE * 4),
        usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let (mut encoder, texture) = (device.create_command_encoder(&Default::default()), output.texture());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIDE * 4), ..Default::default() };
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let bytes = buffer.get_mapped_range(..).unwrap();
    bytes.chunks(4).filter(|pixel| pixel[..3] != [0; 3]).count()
}

fn cameras(camera_position: Vec3, degrees_of_view: f32) -> Vec<Camera> {
    let mut view = Transform::at(camera_position);
    view.look_at(Vec3::ZERO);
    let zoom = (degrees_of_view.to_radians() / 2.0).tan().recip();
    let lens = [[zoom, 0.0, 0.0, 0.0], [0.0, zoom, 0.0, 0.0], [0.0, 0.0, 0.0, -1.0], [0.0, 0.0, 0.1, 0.0]];
    let image =
        Mat4::from_cols_array_2d(&lens) * Mat4::from_rotation_translation(view.rotation, camera_position).inverse();
    let cascade = |reach: f32| {
        let fit = Mat4::from_translation(Vec3::Z / 2.0) * Mat4::from_scale(Vec3::new(reach, reach, 1000.0).recip());
        fit * Mat4::from_quat(Quat::from_rotation_x(1.0))
    };
    [image, cascade(10.0), cascade(30.0), cascade(90.0)].map(|matrix| [matrix.to_cols_array(); 4]).into()
}

fn bind_cameras(device: &wgpu::Device, buffer: &wgpu::Buffer) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let size = wgpu::BufferSize::new(size_of::<Mat4>() as u64);
    let ty = wgpu::BindingType::Buffer { ty: Default::default(), has_dynamic_offset: true, min_binding_size: size };
    let entries = &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::VERTEX, ty, count: None }];
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });
    (layout, group)
}

fn pipeline(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, has_color: bool) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(layout)], immediate_size: 0 };
    let buffers = &[Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4],
    })];
    let targets = &[Some(COLOR.into())];
    let fragment = wgpu::FragmentState { module, entry_point: None, compilation_options: Default::default(), targets };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: if has_color { 4 } else { 1 }, ..Default::default() },
        fragment: has_color.then_some(fragment),
        multiview_mask: None,
        cache: None,
    })
}

pub fn target(
    device: &wgpu::Device,
    width: u32,
    height: u32,
    format: TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn cleared_depth(view: &wgpu::TextureView, store: wgpu::StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
