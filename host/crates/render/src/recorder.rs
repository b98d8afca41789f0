//! Records an uploaded plan as render passes.

use std::ops::Range;

use kumiki_world::Viewport;

use crate::buffers::PlanBuffers;
use crate::device::Gpu;
use crate::draw2d::Renderer2d;
use crate::pipelines::{Features, Pipelines, Variant};
use crate::plan::{DrawSource, LayerPlan, Plan};
use crate::shadow_fit::CASCADE_TEXELS;
use crate::store::GpuStore;
use crate::targets::{ShadowAtlas, Targets};
use crate::{DrawList, MeshBatch};

pub(crate) struct PassRecorder<'a> {
    pub gpu: &'a Gpu,
    pub list: &'a DrawList,
    pub plan: &'a Plan,
    pub store: &'a GpuStore,
    pub buffers: &'a PlanBuffers,
    pub shadow_atlas: &'a ShadowAtlas,
    pub draw2d: &'a Renderer2d,
    pub pipelines: &'a mut Pipelines,
    pub viewport: Viewport,
    pub draw_calls: u32,
}

impl PassRecorder<'_> {
    /// Submits every pass, and returns the number of draw calls.
    pub fn submit(mut self, targets: &Targets, output: &wgpu::TextureView) -> u32 {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for (layer_index, layer) in self.plan.layers.iter().enumerate() {
            let batches = layer.index.map_or(&[][..], |index| &self.list.layers[index].mesh_batches);
            if !layer.cascades.is_empty() {
                self.shadows(&mut encoder, layer, batches);
            }
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("layer"),
                color_attachments: &[Some(self.color_attachment(layer_index, targets, output))],
                depth_stencil_attachment: Some(cleared_depth(&targets.depth, wgpu::StoreOp::Discard)),
                ..Default::default()
            });
            self.layer(&mut pass, layer, batches);
        }
        self.gpu.queue.submit([encoder.finish()]);
        self.draw_calls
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
        let clear = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 });
        wgpu::RenderPassColorAttachment {
            view: targets.multisampled.as_ref().unwrap_or(output),
            depth_slice: None,
            resolve_target: resolves.then_some(output),
            ops: wgpu::Operations {
                load: if layer == 0 { clear } else { wgpu::LoadOp::Load },
                store: if resolves { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store },
            },
        }
    }

    fn shadows(&mut self, encoder: &mut wgpu::CommandEncoder, layer: &LayerPlan, batches: &[MeshBatch]) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(cleared_depth(&self.shadow_atlas.view, wgpu::StoreOp::Store)),
            ..Default::default()
        });
        let side = CASCADE_TEXELS as f32;
        for (column, cascade) in layer.cascades.iter().enumerate() {
            pass.set_viewport(column as f32 * side, 0.0, side, side, 0.0, 1.0);
            self.buffers.bind(&mut pass, cascade.uniforms);
            for (draws, blending) in [(&cascade.opaque, Features::NONE), (&cascade.transparent, Features::BLENDED)] {
                self.record_draws(&mut pass, draws, batches, |own| Variant::Caster((own | blending).for_caster()));
            }
        }
    }

    fn layer(&mut self, pass: &mut wgpu::RenderPass<'_>, layer: &LayerPlan, batches: &[MeshBatch]) {
        self.begin(pass, layer);
        pass.set_bind_group(1, &self.shadow_atlas.group, &[]);
        if layer.blends_background {
            self.draw(pass, Variant::Background, 0..3);
        }
        self.record_draws(pass, &layer.main_view.opaque, batches, |own| Variant::Surface(own | layer.features));
        // The sky is drawn after opaque geometry, so that its hidden pixels cost nothing.
        if layer.has_sky {
            self.draw(pass, Variant::Sky, 0..3);
        }
        let blended = layer.features | Features::BLENDED;
        self.record_draws(pass, &layer.main_view.transparent, batches, |own| Variant::Surface(own | blended));
        self.draw_calls += layer.index.map_or(0, |index| self.draw2d.record(pass, index));
        if !layer.lines.is_empty() {
            self.begin(pass, layer);
            pass.set_vertex_buffer(0, self.buffers.lines.buffer.slice(..));
            for variant in [Variant::HiddenLines, Variant::Lines] {
                self.draw(pass, variant, 2 * layer.lines.start as u32..2 * layer.lines.end as u32);
            }
        }
    }

    fn begin(&self, pass: &mut wgpu::RenderPass<'_>, layer: &LayerPlan) {
        let Viewport { corner, size } = self.viewport;
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        // Without a scissor, the width of a line could spill onto the letterbox bars.
        pass.set_scissor_rect(corner.x as u32, corner.y as u32, size.x as u32, size.y as u32);
        self.buffers.bind(pass, layer.main_view.uniforms);
    }

    fn draw(&mut self, pass: &mut wgpu::RenderPass<'_>, variant: Variant, vertices: Range<u32>) {
        pass.set_pipeline(&self.pipelines.get(self.gpu, variant, None));
        pass.draw(vertices, 0..1);
        self.draw_calls += 1;
    }

    fn record_draws(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        draws: &Range<usize>,
        batches: &[MeshBatch],
        variant_of: impl Fn(Features) -> Variant,
    ) {
        pass.set_vertex_buffer(1, self.buffers.instances.buffer.slice(..));
        for draw in &self.plan.draws[draws.clone()] {
            let kind = self.plan.kinds[draw.kind as usize];
            let (submesh, shader) = match kind.source {
                DrawSource::Shape(shape) => (self.store.shape(shape), None),
                DrawSource::Submesh { batch, submesh } => {
                    let key = &batches[batch].key;
                    let submesh = &self.store.submeshes(&key.mesh)[submesh];
                    pass.set_bind_group(2, &submesh.group, &[]);
                    pass.set_bind_group(3, &self.store.image(key.image.as_ref()).group, &[]);
                    (submesh, key.shader.as_ref())
                }
            };
            let variant = variant_of(kind.features);
            let is_depth_only = matches!(variant, Variant::Caster(features) if !features.has_cutouts());
            pass.set_pipeline(&self.pipelines.get(self.gpu, variant, shader.filter(|_| !is_depth_only)));
            pass.set_vertex_buffer(0, submesh.vertices.slice(..));
            pass.set_index_buffer(submesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..submesh.index_count, 0, draw.instances.clone());
            self.draw_calls += 1;
        }
    }
}

fn cleared_depth(view: &wgpu::TextureView, store: wgpu::StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
