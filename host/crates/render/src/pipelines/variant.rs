//! Pipeline variants, and how each is built.

use kumiki_builtins::drawings::SpriteData;
use kumiki_importers::model::ModelVertex;
use wgpu::{
    BlendComponent, BlendFactor, BlendState, CompareFunction, PrimitiveTopology, VertexBufferLayout, VertexStepMode,
    vertex_attr_array,
};

use super::{Features, Layouts};
use crate::LineEnd;
use crate::draw2d::Quad;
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
const QUAD: &[wgpu::VertexAttribute] = &vertex_attr_array![
    0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4, 6 => Uint32
];
const SPRITE: &[wgpu::VertexAttribute] =
    &vertex_attr_array![0 => Float32x4, 1 => Float32x2, 2 => Uint32, 3 => Float32x4];

/// The buffers of a plain mesh: positions, instances, normals, UVs, colors, and zeros for the other attributes. With a
/// stride of 0, every vertex reads one default value.
fn plain_buffers(features: Features) -> [Option<VertexBufferLayout<'static>>; 6] {
    let array = |is_present: bool, attributes: &'static [wgpu::VertexAttribute]| {
        let array_stride = if is_present { attributes[0].format.size() } else { 0 };
        Some(VertexBufferLayout { array_stride, step_mode: VertexStepMode::Vertex, attributes })
    };
    [
        array(true, &const { vertex_attr_array![0 => Float32x3] }),
        buffer::<u32>(VertexStepMode::Instance, INSTANCE),
        array(!features.has(Features::FLAT_SHADED), &const { vertex_attr_array![1 => Float32x3] }),
        array(features.has(Features::PLAIN_UVS), &const { vertex_attr_array![3 => Float32x2] }),
        array(features.has(Features::SRGB_COLORS), &const { vertex_attr_array![4 => Float32x4] }),
        array(false, &const { vertex_attr_array![2 => Float32x4, 5 => Uint16x4, 6 => Float32x4] }),
    ]
}

fn blend_state(features: Features) -> BlendState {
    let (src_factor, dst_factor) = match (features.has(Features::ADDS), features.has(Features::MULTIPLIES)) {
        (true, _) => (BlendFactor::One, BlendFactor::One),
        (_, true) => (BlendFactor::Dst, BlendFactor::OneMinusSrcAlpha),
        _ if features.has(Features::PREMULTIPLIED) => return BlendState::PREMULTIPLIED_ALPHA_BLENDING,
        _ => return BlendState::ALPHA_BLENDING,
    };
    let keep = BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::One, ..BlendComponent::OVER };
    BlendState { color: BlendComponent { src_factor, dst_factor, ..BlendComponent::OVER }, alpha: keep }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    Background,
    Sky,
    Panorama(Features),
    Surface(Features),
    Caster(Features),
    Lines,
    HiddenLines,
    Quads(Features),
    /// Quads from a slice of sprites.
    Sprites(Features),
    Effect {
        is_depth_multisampled: bool,
    },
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
        let is_2d = matches!(self, Self::Quads(_) | Self::Sprites(_));
        let groups = match self {
            Self::Effect { is_depth_multisampled } => {
                [Some(&layouts.effect[usize::from(is_depth_multisampled)]), None, None, Some(&layouts.material)]
            }
            Self::Panorama(_) => [Some(&layouts.uniforms), None, None, Some(&layouts.material)],
            _ if is_2d => [&layouts.image, &layouts.image, &layouts.quad_data, &layouts.material].map(Some),
            _ => [
                Some(&layouts.uniforms),
                matches!(self, Self::Surface(_)).then_some(&layouts.lighting),
                is_mesh.then_some(&layouts.submesh),
                is_mesh.then_some(&layouts.material),
            ],
        };
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups[..groups.iter().rposition(Option::is_some).map_or(0, |last| last + 1)],
            immediate_size: 0,
        });
        let buffers: &[_] = match self {
            Self::Background | Self::Sky | Self::Panorama(_) | Self::Effect { .. } => &[],
            Self::Quads(_) => &[buffer::<Quad>(VertexStepMode::Instance, QUAD)],
            Self::Sprites(_) => &[buffer::<SpriteData>(VertexStepMode::Instance, SPRITE)],
            _ if features.has(Features::PLAIN) => &plain_buffers(features),
            Self::Lines | Self::HiddenLines => &[buffer::<LineEnd>(VertexStepMode::Vertex, LINE_END)],
            Self::Surface(_) | Self::Caster(_) => &[
                buffer::<ModelVertex>(VertexStepMode::Vertex, if is_mesh { VERTEX } else { &VERTEX[..2] }),
                buffer::<u32>(VertexStepMode::Instance, INSTANCE),
            ],
        };
        let target = [color.map(|color| wgpu::ColorTargetState {
            format: color.format,
            blend: blends.then(|| blend_state(features)),
            write_mask: wgpu::ColorWrites::ALL,
        })];
        let constants = [("FEATURES", f64::from(features.0 as u32))];
        let options = || wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let depth_compare =
            if self == Self::HiddenLines { CompareFunction::Less } else { CompareFunction::GreaterEqual };
        let strip = wgpu::PrimitiveState { topology: PrimitiveTopology::TriangleStrip, ..Default::default() };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState { module, entry_point: Some(vertex), compilation_options: options(), buffers },
            primitive: if is_2d { strip } else { primitive_state(features) },
            depth_stencil: (!matches!(self, Self::Effect { .. })).then_some(wgpu::DepthStencilState {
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
            Self::Effect { .. } => Features::DOUBLE_SIDED,
            Self::Quads(features) | Self::Sprites(features) => features | Features::BLENDED | Features::PREMULTIPLIED,
            Self::Surface(features) | Self::Caster(features) | Self::Panorama(features) => features,
            Self::Lines | Self::HiddenLines => Features::BLENDED | Features::LINES,
        }
    }

    fn entry_points(self) -> (&'static str, Option<&'static str>) {
        let features = self.features();
        match (self, features.has(Features::MESH)) {
            (Self::Background, _) => ("fullscreen_vertex", Some("background_fragment")),
            (Self::Sky, _) => ("fullscreen_vertex", Some("sky_fragment")),
            (Self::Panorama(_), _) => ("fullscreen_vertex", Some("panorama_fragment")),
            (Self::Effect { .. }, _) => ("effect_vertex", Some("effect_fragment")),
            (Self::Quads(_), _) => ("quad_vertex", Some("quad_fragment")),
            (Self::Sprites(_), _) => ("sprite_vertex", Some("quad_fragment")),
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
