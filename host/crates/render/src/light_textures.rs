//! The shadow maps and the reflections, which surfaces sample for their light.

use wgpu::TextureUsages;

use crate::device::Gpu;
use crate::pipelines::bind_group;
use crate::plan::{FACE_COUNT, FACE_TEXELS, Plan};
use crate::reflections::Reflections;
use crate::shadow_fit::{CASCADE_TEXELS, MAX_CASCADES};
use crate::targets::{DEPTH_FORMAT, attachment};

/// The cascades side by side in one texture, so that one pass draws them all. Each layer reuses it.
pub(crate) struct ShadowAtlas {
    pub view: wgpu::TextureView,
    /// A layer for each cube face of each point or spot light. It is tiny until a light needs it.
    pub faces: wgpu::Texture,
    sampler: wgpu::Sampler,
}

impl ShadowAtlas {
    fn new(device: &wgpu::Device, has_faces: bool) -> Self {
        let size = (CASCADE_TEXELS * MAX_CASCADES as u32, CASCADE_TEXELS);
        let view = attachment(device, "shadow atlas", size, DEPTH_FORMAT, 1, TextureUsages::TEXTURE_BINDING)
            .create_view(&Default::default());
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        // The OpenGL backend would take a multiple of six layers for cube maps.
        let (side, depth_or_array_layers) = if has_faces { (FACE_TEXELS, FACE_COUNT as u32 + 1) } else { (1, 2) };
        let faces = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("light shadows"),
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: DEPTH_FORMAT,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        Self { view, faces, sampler }
    }
}

/// The textures that light a surface, and their bind group.
pub(crate) struct LightTextures {
    pub shadows: ShadowAtlas,
    reflections: Reflections,
    pub group: wgpu::BindGroup,
}

impl LightTextures {
    pub fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> Self {
        let (shadows, reflections) = (ShadowAtlas::new(device, false), Reflections::new(device, false));
        Self { group: group(device, layout, &shadows, &reflections), shadows, reflections }
    }

    pub fn prepare(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, plan: &Plan) {
        let grows = self.shadows.faces.width() == 1 && plan.layers.iter().any(|layer| !layer.faces.is_empty());
        if grows {
            self.shadows = ShadowAtlas::new(&gpu.device, true);
        }
        if self.reflections.upload(gpu, &plan.environment_maps) || grows {
            self.group = group(&gpu.device, layout, &self.shadows, &self.reflections);
        }
    }
}

fn group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    shadows: &ShadowAtlas,
    reflections: &Reflections,
) -> wgpu::BindGroup {
    use wgpu::BindingResource::{Sampler, TextureView};
    let faces = shadows.faces.create_view(&Default::default());
    let of_shadows = [TextureView(&shadows.view), Sampler(&shadows.sampler), TextureView(&faces)];
    bind_group(
        device,
        "lighting",
        layout,
        of_shadows.into_iter().chain([TextureView(&reflections.view), Sampler(&reflections.sampler)]),
    )
}
