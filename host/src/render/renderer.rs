//! Uploads a plan and records its passes.

use super::buffers::{InstancePages, UniformArray};
use super::device::{Gpu, new_instance};
use super::flat::FlatRenderer;
use super::geometry::Geometry;
use super::pipelines::{Pipelines, SolidPipelines};
use super::plan::{Drawing, LayerPlan, Plan};
use super::readback::Readback;
use super::shadow_fit::CASCADE_TEXELS;
use super::targets::{ColorFormat, ShadowAtlas, Targets};
use super::{DrawList, Picture, RenderError};
use crate::world::Viewport;

/// Draws [`DrawList`]s. A window and a screenshot of it take the same path, and so show the same pixels.
pub struct Renderer {
    color: ColorFormat,
    pipelines: Pipelines,
    geometry: Geometry,
    shadow_atlas: ShadowAtlas,
    uniforms: UniformArray,
    instances: InstancePages,
    /// Those of the last picture, unless it failed.
    targets: Option<Targets>,
    plan: Plan,
    flat: FlatRenderer,
    draw_calls: u32,
    gpu: Gpu,
}

impl Renderer {
    /// A renderer that needs no window or display.
    pub fn offscreen() -> Result<Self, RenderError> {
        Self::new(Gpu::open(&new_instance(), None)?, wgpu::TextureFormat::Rgba8UnormSrgb)
    }

    /// A renderer for outputs of `format`, which is RGBA or BGRA with 8 bits of sRGB.
    pub(crate) fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Result<Self, RenderError> {
        let color = ColorFormat::best(&gpu.adapter, format);
        let pipelines = Pipelines::new(&gpu.device, color);
        let renderer = Self {
            color,
            geometry: Geometry::new(&gpu.device),
            shadow_atlas: ShadowAtlas::new(&gpu.device, &pipelines.shadow_layout),
            uniforms: UniformArray::new(&gpu.device, &pipelines.uniforms_layout, 1),
            instances: InstancePages::default(),
            pipelines,
            targets: None,
            plan: Plan::default(),
            flat: FlatRenderer::new(&gpu, color),
            draw_calls: 0,
            gpu,
        };
        renderer.gpu.check()?;
        Ok(renderer)
    }

    /// Draws `list` and waits for the pixels.
    pub fn picture(&mut self, list: &DrawList, width: u32, height: u32) -> Result<Picture, RenderError> {
        let readback = Readback::new(&self.gpu, self.color.format, width, height)?;
        self.draw(list, &readback.texture)?;
        readback.read(&self.gpu)
    }

    /// The number of draw calls in the last picture or window frame, over all its passes.
    pub fn draw_calls(&self) -> u32 {
        self.draw_calls
    }

    /// Frees what the device holds for assets that are gone, and counts the rest.
    pub fn sweep(&mut self) -> usize {
        self.flat.sweep()
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Submits the drawing of `list` into `output`, without waiting for it.
    pub(crate) fn draw(&mut self, list: &DrawList, output: &wgpu::Texture) -> Result<(), RenderError> {
        let size = (output.width(), output.height());
        let viewport = Viewport::within(glam::UVec2::from(size).as_vec2(), list.resolution);
        self.sweep();
        self.plan.rebuild(list, viewport.size.x / viewport.size.y);
        self.flat.prepare(&self.gpu, &list.layers, viewport.size);
        self.instances.upload(&self.gpu, &self.plan.instances);
        self.uniforms.upload(&self.gpu, &self.pipelines.uniforms_layout, &self.plan.uniforms);
        let targets = (self.targets.take().filter(|targets| targets.size == size))
            .unwrap_or_else(|| Targets::new(&self.gpu.device, self.color, size));

        let output = output.create_view(&Default::default());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut draw_calls = 0;
        for (index, layer) in self.plan.layers.iter().enumerate() {
            if !layer.cascades.is_empty() {
                draw_calls += self.record_shadows(&mut encoder, &layer.cascades);
            }
            let color = self.color_attachment(index, &targets, &output);
            draw_calls += self.record_layer(&mut encoder, layer, color, &targets.depth, viewport);
        }
        self.gpu.queue.submit([encoder.finish()]);
        self.draw_calls = draw_calls;

        if let Err(error) = self.gpu.check() {
            // A buffer that could not be allocated would spoil every later picture too.
            self.instances = InstancePages::default();
            self.uniforms = UniformArray::new(&self.gpu.device, &self.pipelines.uniforms_layout, 1);
            return Err(error);
        }
        self.targets = Some(targets);
        Ok(())
    }

    /// The first layer clears and the last one resolves.
    fn color_attachment<'a>(
        &self,
        layer: usize,
        targets: &'a Targets,
        output: &'a wgpu::TextureView,
    ) -> wgpu::RenderPassColorAttachment<'a> {
        let [r, g, b] = self.plan.clear_color.to_array().map(f64::from);
        let resolves = targets.multisampled.is_some() && layer + 1 == self.plan.layers.len();
        wgpu::RenderPassColorAttachment {
            view: targets.multisampled.as_ref().unwrap_or(output),
            depth_slice: None,
            resolve_target: resolves.then_some(output),
            ops: wgpu::Operations {
                load: if layer == 0 {
                    wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 })
                } else {
                    wgpu::LoadOp::Load
                },
                store: if resolves { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store },
            },
        }
    }

    /// Returns the number of draw calls, as the other `record_` methods do.
    fn record_shadows(&self, encoder: &mut wgpu::CommandEncoder, cascades: &[Drawing]) -> u32 {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(cleared_depth(&self.shadow_atlas.view, wgpu::StoreOp::Store)),
            ..Default::default()
        });
        let side = CASCADE_TEXELS as f32;
        let mut draw_calls = 0;
        for (column, cascade) in cascades.iter().enumerate() {
            pass.set_viewport(column as f32 * side, 0.0, side, side, 0.0, 1.0);
            self.uniforms.bind(&mut pass, cascade.uniforms);
            draw_calls += self.record_solids(&mut pass, cascade, &self.pipelines.casters);
        }
        draw_calls
    }

    fn record_layer(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        layer: &LayerPlan,
        color: wgpu::RenderPassColorAttachment<'_>,
        depth: &wgpu::TextureView,
        Viewport { corner, size }: Viewport,
    ) -> u32 {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("layer"),
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(cleared_depth(depth, wgpu::StoreOp::Discard)),
            ..Default::default()
        });
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        self.uniforms.bind(&mut pass, layer.picture.uniforms);
        if layer.blends_background {
            pass.set_pipeline(&self.pipelines.background);
            pass.draw(0..3, 0..1);
        }
        let pipelines = if layer.cascades.is_empty() {
            &self.pipelines.unshadowed
        } else {
            pass.set_bind_group(1, &self.shadow_atlas.group, &[]);
            &self.pipelines.shadowed
        };
        let solids = self.record_solids(&mut pass, &layer.picture, pipelines);
        u32::from(layer.blends_background) + solids + layer.index.map_or(0, |index| self.flat.record(&mut pass, index))
    }

    fn record_solids(&self, pass: &mut wgpu::RenderPass<'_>, drawing: &Drawing, pipelines: &SolidPipelines) -> u32 {
        self.geometry.bind(pass);
        let mut draw_calls = 0;
        let mut bound_page = None;
        for (batches, pipeline) in
            [(&drawing.opaque, &pipelines.opaque), (&drawing.transparent, &pipelines.transparent)]
        {
            if !batches.is_empty() {
                pass.set_pipeline(pipeline);
            }
            for batch in &self.plan.batches[batches.clone()] {
                for (page, instances) in self.instances.locate(&batch.instances) {
                    if bound_page.replace(page) != Some(page) {
                        pass.set_vertex_buffer(1, page.slice(..));
                    }
                    pass.draw_indexed(self.geometry.indices_of(batch.solid), 0, instances);
                    draw_calls += 1;
                }
            }
        }
        draw_calls
    }
}

fn cleared_depth(view: &wgpu::TextureView, store: wgpu::StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
