//! The render pipelines, each created on first use.

mod features;
mod layouts;
mod variant;

use std::sync::Arc;

pub(super) use features::Features;
use foldhash::HashMap;
use kumiki_base::Code;
use kumiki_importers::shader::{INTERFACE, Shader};
pub(super) use layouts::{Layouts, MAP_COUNT, bind_group};
pub(super) use variant::Variant;

use crate::device::Gpu;
use crate::gpu_cache::GpuCache;
use crate::targets::ColorFormat;

const SHADERS: &str = concat!(
    include_str!("../shaders/common.wgsl"),
    include_str!("../shaders/background.wgsl"),
    include_str!("../shaders/lines.wgsl"),
    include_str!("../shaders/shadow.wgsl"),
    include_str!("../shaders/light.wgsl"),
    include_str!("../shaders/shape.wgsl"),
    include_str!("../shaders/mesh.wgsl"),
);
const NO_MATERIAL: &str = "fn material(surface: Surface) -> Surface { return surface; }\n";

pub(super) struct Pipelines {
    pub layouts: Layouts,
    color: ColorFormat,
    builtin: ShaderVariants,
    /// `None` for a shader that the device has rejected.
    materials: GpuCache<Shader, Option<ShaderVariants>>,
}

/// The pipelines of one `material` function.
#[derive(Default)]
struct ShaderVariants {
    module: Option<wgpu::ShaderModule>,
    pipelines: HashMap<Variant, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, color: ColorFormat) -> Self {
        Self {
            layouts: Layouts::new(device),
            color,
            builtin: ShaderVariants::default(),
            materials: GpuCache::default(),
        }
    }

    pub fn get(&mut self, gpu: &Gpu, variant: Variant, shader: Option<&Arc<Shader>>) -> wgpu::RenderPipeline {
        let (device, layouts, color) = (&gpu.device, &self.layouts, self.color);
        let make = |variants: &mut ShaderVariants, material: &str| {
            let module = variants.module.get_or_insert_with(|| {
                let source = wgpu::ShaderSource::Wgsl([material, INTERFACE, Features::WGSL, SHADERS].concat().into());
                device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("shaders"), source })
            });
            variants.pipelines.entry(variant).or_insert_with(|| variant.build(device, module, layouts, color)).clone()
        };
        let Some(shader) = shader else { return make(&mut self.builtin, NO_MATERIAL) };
        let known = self.materials.get_or_upload(shader, || Some(ShaderVariants::default()));
        if let Some(variants) = known {
            if let Some(pipeline) = variants.pipelines.get(&variant) {
                return pipeline.clone();
            }
            match gpu.with_error_scope(|| make(variants, &shader.source)) {
                Ok(pipeline) => return pipeline,
                Err(cause) => tracing::error!(
                    "error[{}]: {}: the graphics device refuses this shader, so it shows as magenta: {cause}",
                    Code::AssetError.name(),
                    shader.file
                ),
            }
            *known = None;
        }
        self.get(gpu, variant.unlit(), Some(Shader::placeholder()).filter(|next| !Arc::ptr_eq(next, shader)))
    }

    /// Frees the pipelines of dropped shaders, and returns the number of shaders that remain.
    pub fn evict_unused(&mut self) -> usize {
        self.materials.evict_unused() - usize::from(self.materials.get(Shader::placeholder()).is_some())
    }
}
