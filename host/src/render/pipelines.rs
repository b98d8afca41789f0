//! The render pipelines and the layouts of what they bind.

use super::Instance;
use super::geometry::Vertex;
use super::targets::{ColorFormat, DEPTH_FORMAT};
use super::uniforms::Uniforms;

const SHADERS: &str = concat!(
    include_str!("shaders/common.wgsl"),
    include_str!("shaders/background.wgsl"),
    include_str!("shaders/shadow.wgsl"),
    include_str!("shaders/solid.wgsl"),
);

const SOLID_BUFFERS: &[Option<wgpu::VertexBufferLayout<'static>>] = &[
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4],
    }),
];

pub(super) struct Pipelines {
    pub uniforms_layout: wgpu::BindGroupLayout,
    pub shadow_layout: wgpu::BindGroupLayout,
    pub background: wgpu::RenderPipeline,
    pub casters: SolidPipelines,
    pub shadowed: SolidPipelines,
    /// Apart from `shadowed` because a software rasterizer pays for both sides of a branch.
    pub unshadowed: SolidPipelines,
}

pub(super) struct SolidPipelines {
    pub opaque: wgpu::RenderPipeline,
    pub transparent: wgpu::RenderPipeline,
}

#[derive(Clone, Copy)]
struct Recipe<'a> {
    groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    vertex: &'a str,
    fragment: Option<&'a str>,
    color: Option<ColorFormat>,
    /// Blends, and leaves the depth as it is.
    blends: bool,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, color: ColorFormat) -> Self {
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("shaders"),
            source: wgpu::ShaderSource::Wgsl(SHADERS.into()),
        });
        let (uniforms_layout, shadow_layout) = (uniforms_layout(device), shadow_layout(device));
        let build = |recipe: Recipe<'_>| recipe.build(device, &module);
        let both = |opaque: Recipe<'_>| SolidPipelines {
            opaque: build(opaque),
            transparent: build(Recipe { blends: true, ..opaque }),
        };

        let solid = Recipe {
            groups: &[Some(&uniforms_layout)],
            buffers: SOLID_BUFFERS,
            vertex: "solid_vertex",
            fragment: Some("unshadowed_fragment"),
            color: Some(color),
            blends: false,
        };
        let caster = Recipe { vertex: "caster_vertex", fragment: None, color: None, ..solid };
        Self {
            background: build(Recipe {
                buffers: &[],
                vertex: "background_vertex",
                fragment: Some("background_fragment"),
                blends: true,
                ..solid
            }),
            casters: SolidPipelines {
                opaque: build(caster),
                transparent: build(Recipe { fragment: Some("transparent_caster_fragment"), ..caster }),
            },
            shadowed: both(Recipe {
                groups: &[Some(&uniforms_layout), Some(&shadow_layout)],
                fragment: Some("shadowed_fragment"),
                ..solid
            }),
            unshadowed: both(solid),
            uniforms_layout,
            shadow_layout,
        }
    }
}

impl Recipe<'_> {
    fn build(self, device: &wgpu::Device, module: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
        let label = Some(self.fragment.unwrap_or(self.vertex));
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: self.groups,
            immediate_size: 0,
        });
        let target = [self.color.map(|color| wgpu::ColorTargetState {
            format: color.format,
            blend: self.blends.then_some(wgpu::BlendState::ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::ALL,
        })];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(!self.blends),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: self.color.map_or(1, |color| color.samples),
                ..Default::default()
            },
            fragment: self.fragment.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: if self.color.is_some() { &target } else { &[] },
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

fn uniforms_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: true,
        min_binding_size: wgpu::BufferSize::new(size_of::<Uniforms>() as u64),
    };
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("uniforms"),
        entries: &[wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None }],
    })
}

fn shadow_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let entry =
        |binding, ty| wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None };
    let atlas = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Depth,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("shadow atlas"),
        entries: &[entry(0, atlas), entry(1, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison))],
    })
}
