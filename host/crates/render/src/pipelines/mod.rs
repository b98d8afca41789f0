//! The render pipelines, each created on first use.

mod features;
mod layouts;
#[cfg(target_family = "wasm")]
mod strict;
mod variant;

use std::sync::Arc;

pub(super) use features::Features;
use foldhash::HashMap;
use kumiki_base::Code;
use kumiki_importers::shader::{Shader, ShaderKind};
pub(super) use layouts::{Layouts, MAP_COUNT, bind_group};
pub(super) use variant::Variant;

use crate::device::Gpu;
use crate::gpu_cache::GpuCache;
use crate::targets::ColorFormat;

const SHADERS_3D: &str = concat!(
    include_str!("../shaders/common.wgsl"),
    include_str!("../shaders/background.wgsl"),
    include_str!("../shaders/lines.wgsl"),
    include_str!("../shaders/shadow.wgsl"),
    include_str!("../shaders/light.wgsl"),
    include_str!("../shaders/shape.wgsl"),
    include_str!("../shaders/mesh.wgsl"),
);
const POST: &str = include_str!("../shaders/post.wgsl");
/// One of these is compiled together with each shader. The last is for a depth buffer without multisampling.
const MODULES: [&str; 4] = [SHADERS_3D, include_str!("../shaders/quad.wgsl"), POST, POST];

pub(super) struct Pipelines {
    pub layouts: Layouts,
    /// `None` for a shader that the device has rejected.
    shaders: GpuCache<Shader, Option<ShaderVariants>>,
}

/// The pipelines of one shader.
#[derive(Default)]
struct ShaderVariants {
    modules: [Option<wgpu::ShaderModule>; MODULES.len()],
    pipelines: HashMap<(Variant, ColorFormat), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { layouts: Layouts::new(device), shaders: GpuCache::default() }
    }

    pub fn get(
        &mut self,
        gpu: &Gpu,
        variant: Variant,
        color: ColorFormat,
        shader: Option<&Arc<Shader>>,
    ) -> wgpu::RenderPipeline {
        let (kind, index) = match variant {
            Variant::Effect { is_depth_multisampled } => (ShaderKind::Effect, 2 + usize::from(!is_depth_multisampled)),
            Variant::Quads(_) | Variant::Sprites(_) => (ShaderKind::Material, 1),
            _ => (ShaderKind::Material, 0),
        };
        let (device, layouts, identity) = (&gpu.device, &self.layouts, Shader::identity(kind));
        let shader = shader.unwrap_or(identity);
        let make = |variants: &mut ShaderVariants| {
            let module = variants.modules[index].get_or_insert_with(|| {
                let source =
                    [&shader.source, Features::WGSL, include_str!("../shaders/prelude.wgsl"), MODULES[index]].concat();
                let source = match variant {
                    Variant::Effect { is_depth_multisampled: false } => source.replace("_multisampled_2d", "_2d"),
                    _ => source,
                };
                #[cfg(target_family = "wasm")]
                let source = strict::rewrite(&source).unwrap_or(source);
                let source = wgpu::ShaderSource::Wgsl(source.into());
                device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("shaders"), source })
            });
            let pipeline = variant.build(device, module, layouts, color);
            variants.pipelines.insert((variant, color), pipeline.clone());
            pipeline
        };
        let known = self.shaders.get_or_upload(shader, || Some(ShaderVariants::default()));
        if let Some(variants) = known {
            match variants.pipelines.get(&(variant, color)) {
                Some(pipeline) => return pipeline.clone(),
                None if Arc::ptr_eq(shader, identity) => return make(variants),
                None => match gpu.with_error_scope(|| make(variants)) {
                    Ok(pipeline) => return pipeline,
                    Err(cause) => tracing::error!(
                        "error[{}]: {}: the graphics device refuses this shader, so it is not used: {cause}",
                        Code::AssetError.name(),
                        shader.file
                    ),
                },
            }
            *known = None;
        }
        let next =
            Some(Shader::placeholder()).filter(|next| kind == ShaderKind::Material && !Arc::ptr_eq(next, shader));
        self.get(gpu, variant.unlit(), color, next)
    }

    /// Frees the pipelines of dropped shaders, and returns the number of shaders that remain, other than the engine's.
    pub fn evict_unused(&mut self) -> usize {
        let own = [Shader::placeholder(), Shader::identity(ShaderKind::Material), Shader::identity(ShaderKind::Effect)];
        self.shaders.evict_unused() - own.into_iter().filter(|shader| self.shaders.get(shader).is_some()).count()
    }
}
