//! Pipeline variants, and how each is built.

use kumiki_importers::model::ModelVertex;
use wgpu::{CompareFunction, PrimitiveTopology, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::{Features, Layouts};
use crate::LineEnd;
use crate::targets::{ColorFormat, DEPTH_FORMAT};

const fn buffer<Item>(
    step_mode: VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<VertexBufferLayout<'static>> {
    Some(VertexBufferLayout { array_stride: size_of::<Item>() as u64, step_mode, attributes })
}

const VERTEX: &[wgpu::VertexAttribute] = &vertex_attr_array![
    0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Uint16x4, 6 => Float32x4
];
/// The instance's offset in the plan's data.
const INSTANCE: &[wgpu::VertexAttribute] = &vertex_attr_array![7 => Uint32];
const LINE_END: &[wgpu::VertexAttribute] = &vertex_attr_array![0 => Float32x3, 1 => Float32x4];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    Background,
    Sky,
    Surface(Features),
    Caster(Features),
    Lines,
    HiddenLines,
}

impl Variant {
    pub(super) fn build(
        self,
        device: &wgpu::Device,
        module: &wgpu::ShaderModule,
        layouts: &Layouts,
        color: ColorFormat,
    ) -> wgpu::RenderPipeline {
        let features = self.features();
        let (vertex, fragment) = self.entry_points();
        let label = Some(fragment.unwrap_or(vertex));
        let color = (!matches!(self, Self::Caster(_))).then_some(color);
        let blends = color.is_some() && features.has(Features::BLENDED);
        let is_mesh = features.has(Features::MESH);
        let groups = [
            Some(&layouts.uniforms),
            matches!(self, Self::Surface(_)).then_some(&layouts.shadow),
            is_mesh.then_some(&layouts.submesh),
            is_mesh.then_some(&layouts.image),
        ];
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups[..groups.iter().rposition(Option::is_some).map_or(0, |last| last + 1)],
            immediate_size: 0,
        });
        let buffers: &[_] = match self {
            Self::Background | Self::Sky => &[],
            Self::Lines | Self::HiddenLines => &[buffer::<LineEnd>(VertexStepMode::Vertex, LINE_END)],
            Self::Surface(_) | Self::Caster(_) => &[
                buffer::<ModelVertex>(VertexStepMode::Vertex, if is_mesh { VERTEX } else { &VERTEX[..2] }),
                buffer::<u32>(VertexStepMode::Instance, INSTANCE),
            ],
        };
        let target = [color.map(|color| wgpu::ColorTargetState {
            format: color.format,
            blend: blends.then_some(wgpu::BlendState::ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::ALL,
        })];
        let constants = [("FEATURES", f64::from(features.0))];
        let options = || wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let depth_compare =
            if self == Self::HiddenLines { CompareFunction::Less } else { CompareFunction::GreaterEqual };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState { module, entry_point: Some(vertex), compilation_options: options(), buffers },
            primitive: primitive_state(features),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(!blends),
                depth_compare: Some(depth_compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: color.map_or(1, |it| it.samples), ..Default::default() },
            fragment: fragment.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: options(),
                targets: if color.is_some() { &target } else { &[] },
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    /// The unlit version of this variant.
    pub(super) fn unlit(self) -> Self {
        if let Self::Surface(features) = self { Self::Surface(features | Features::UNLIT) } else { self }
    }

    fn features(self) -> Features {
        match self {
            Self::Background => Features::BLENDED,
            Self::Sky => Features::NONE,
            Self::Surface(features) | Self::Caster(features) => features,
            Self::Lines | Self::HiddenLines => Features::BLENDED | Features::LINES,
        }
    }

    fn entry_points(self) -> (&'static str, Option<&'static str>) {
        let features = self.features();
        match (self, features.has(Features::MESH)) {
            (Self::Background, _) => ("fullscreen_vertex", Some("background_fragment")),
            (Self::Sky, _) => ("fullscreen_vertex", Some("sky_fragment")),
            (Self::Lines, _) => ("line_vertex", Some("line_fragment")),
            (Self::HiddenLines, _) => ("line_vertex", Some("hidden_line_fragment")),
            (Self::Surface(_), false) => ("shape_vertex", Some("shape_fragment")),
            (Self::Surface(_), true) => ("mesh_vertex", Some("mesh_fragment")),
            (Self::Caster(_), false) => {
                ("shape_caster_vertex", features.has_cutouts().then_some("shape_caster_fragment"))
            }
            (Self::Caster(_), true) if features.has_cutouts() => ("mesh_vertex", Some("mesh_caster_fragment")),
            (Self::Caster(_), true) => ("mesh_caster_vertex", None),
        }
    }
}

fn primitive_state(features: Features) -> wgpu::PrimitiveState {
    wgpu::PrimitiveState {
        topology: match (features.has(Features::LINES), features.has(Features::POINTS)) {
            (true, _) => PrimitiveTopology::LineList,
            (_, true) => PrimitiveTopology::PointList,
            _ => PrimitiveTopology::TriangleList,
        },
        front_face: if features.has(Features::MIRRORED) { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
        cull_mode: (!features.has(Features::DOUBLE_SIDED)).then_some(wgpu::Face::Back),
        ..Default::default()
    }
}
