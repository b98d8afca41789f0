//! Records an uploaded plan as render passes.

use std::ops::Range;
use std::sync::Arc;

use glam::UVec2;
use kumiki_world::Viewport;

use crate::buffers::PlanBuffers;
use crate::device::Gpu;
use crate::draw2d::Renderer2d;
use crate::light_textures::LightTextures;
use crate::pipelines::{Features, Pipelines, Variant};
use crate::plan::{DrawSource, LayerPlan, Plan, ViewPlan};
use crate::post::PostResources;
use crate::store::GpuStore;
use crate::targets::Targets;
use crate::{LayerList, MeshBatch, ShaderImages};

pub(crate) struct PassRecorder<'a> {
    pub gpu: &'a Gpu,
    pub layers: &'a [LayerList],
    pub plan: &'a Plan,
    pub store: &'a mut GpuStore,
    pub targets: &'a Targets,
    pub post: &'a mut PostResources,
    pub encoder: wgpu::CommandEncoder,
    pub buffers: &'a PlanBuffers,
    pub light_textures: &'a LightTextures,
    pub draw2d: &'a Renderer2d,
    pub pipelines: &'a mut Pipelines,
    pub viewport: Viewport,
    pub draw_calls: u32,
}

impl PassRecorder<'_> {
    /// Submits every pass, and returns the number of draw calls. The layers are drawn over `below`, if it is given.
    pub fn submit(mut self, output: &wgpu::TextureView, below: Option<&wgpu::TextureView>) -> u32 {
        let Targets { multisampled, float, depth, .. } = self.targets;
        let resolved = float.as_ref().unwrap_or(output);
        let drawn = multisampled.as_ref().unwrap_or(resolved);
        if let Some(below) = below {
            let size = UVec2::from(self.targets.size).as_vec2();
            if self.viewport.size != size {
                drop(self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    label: Some("letterbox"),
                    color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                        view: drawn,
                        depth_slice: None,
                        resolve_target: None,
                        ops: wgpu::Operations {
                            load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                            store: wgpu::StoreOp::Store,
                        },
                    })],
                    ..Default::default()
                }));
            }
            self.blit(below, drawn, self.viewport);
        }
        for (place, layer) in self.plan.layers.iter().enumerate() {
            let list = layer.index.map(|index| &self.layers[index]);
            let batches = list.map_or(&[][..], |list| &list.mesh_batches);
            if !layer.cascades.is_empty() {
                self.shadows(&self.light_textures.shadows.view, &layer.cascades, batches);
            }
            for (face, view) in &layer.faces {
                let target = self.light_textures.shadows.faces.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(wgpu::TextureViewDimension::D2),
                    base_array_layer: *face,
                    array_layer_count: Some(1),
                    ..Default::default()
                });
                self.shadows(&target, std::slice::from_ref(view), batches);
            }
            let (with_effects, is_last) =
                (list.filter(|it| !it.effects.is_empty()), place + 1 == self.plan.layers.len());
            let resolves = multisampled.is_some() && (is_last || with_effects.is_some());
            let store_if = |is_needed: bool| if is_needed { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
            let [r, g, b, a] = self.plan.clear_color.to_array().map(f64::from);
            let load = if place == 0 && below.is_none() {
                wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a })
            } else {
                wgpu::LoadOp::Load
            };
            let color = wgpu::RenderPassColorAttachment {
                view: drawn,
                depth_slice: None,
                resolve_target: resolves.then_some(resolved),
                ops: wgpu::Operations { load, store: store_if(!(resolves && is_last)) },
            };
            let pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("layer"),
                color_attachments: &[Some(color)],
                depth_stencil_attachment: Some(cleared_depth(depth, store_if(with_effects.is_some()))),
                ..Default::default()
            });
            let mut pass = pass.forget_lifetime();
            self.layer(&mut pass, layer, batches);
            drop(pass);
            if let Some(list) = with_effects {
                let viewport = self.viewport.part(layer.area);
                let result = self.effects(list, resolved, viewport);
                self.blit(&result, if is_last { resolved } else { drawn }, viewport);
            }
        }
        if let Some(float) = float {
            self.blit(float, output, Viewport::within(UVec2::from(self.targets.size).as_vec2(), 1.0, None));
        }
        self.gpu.queue.submit([self.encoder.finish()]);
        self.draw_calls
    }

    /// Draws the views side by side, as squares.
    fn shadows(&mut self, target: &wgpu::TextureView, views: &[ViewPlan], batches: &[MeshBatch]) {
        let pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(cleared_depth(target, wgpu::StoreOp::Store)),
            ..Default::default()
        });
        let mut pass = pass.forget_lifetime();
        let side = target.texture().height() as f32;
        for (column, view) in views.iter().enumerate() {
            pass.set_viewport(column as f32 * side, 0.0, side, side, 0.0, 1.0);
            self.buffers.bind(&mut pass, view.uniforms);
            for (draws, blending) in [(&view.opaque, Features::NONE), (&view.transparent, Features::BLENDED)] {
                self.record_draws(&mut pass, draws, batches, |own| Variant::Caster((own | blending).for_caster()));
            }
        }
    }

    fn layer(&mut self, pass: &mut wgpu::RenderPass<'_>, layer: &LayerPlan, batches: &[MeshBatch]) {
        self.begin(pass, layer);
        pass.set_bind_group(1, &self.light_textures.group, &[]);
        if layer.blends_background {
            self.draw(pass, Variant::Background, 0..3);
        }
        self.record_draws(pass, &layer.main_view.opaque, batches, |own| Variant::Surface(own | layer.features));
        // The sky is drawn after opaque geometry, so that its hidden pixels cost nothing.
        if let Some(panorama) = layer
            .index
            .and_then(|index| self.layers[index].panorama())
            .filter(|_| layer.features.has(Features::ENVIRONMENT))
        {
            let mut images = ShaderImages::default();
            images[0] = Some(Arc::clone(panorama));
            pass.set_bind_group(3, &self.store.material_group(self.gpu, &images), &[]);
            self.draw(pass, Variant::Panorama(layer.features), 0..3);
        } else if layer.has_sky {
            self.draw(pass, Variant::Sky, 0..3);
        }
        let blended = layer.features | Features::BLENDED;
        self.record_draws(pass, &layer.main_view.transparent, batches, |own| Variant::Surface(own | blended));
        self.draw_calls += layer
            .index
            .map_or(0, |index| self.draw2d.record(self.gpu, pass, index, self.pipelines, self.targets.color));
        if !layer.lines.is_empty() {
            self.begin(pass, layer);
            pass.set_vertex_buffer(0, self.buffers.lines.buffer.slice(..));
            for variant in [Variant::HiddenLines, Variant::Lines] {
                self.draw(pass, variant, 2 * layer.lines.start as u32..2 * layer.lines.end as u32);
            }
        }
    }

    fn begin(&self, pass: &mut wgpu::RenderPass<'_>, layer: &LayerPlan) {
        let Viewport { corner, size } = self.viewport.part(layer.area);
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        // Without a scissor, the width of a line could spill onto the letterbox bars.
        pass.set_scissor_rect(corner.x as u32, corner.y as u32, size.x as u32, size.y as u32);
        self.buffers.bind(pass, layer.main_view.uniforms);
    }

    fn draw(&mut self, pass: &mut wgpu::RenderPass<'_>, variant: Variant, vertices: Range<u32>) {
        pass.set_pipeline(&self.pipelines.get(self.gpu, variant, self.targets.color, None));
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
                    pass.set_bind_group(3, &self.store.material_group(self.gpu, &key.material.images), &[]);
                    let submesh = &self.store.submeshes(&key.mesh)[submesh];
                    pass.set_bind_group(2, &submesh.group, &[]);
                    (submesh, key.material.shader.as_ref())
                }
            };
            let variant = variant_of(kind.features);
            let ignores_shader =
                matches!(variant, Variant::Caster(it) if !it.has_cutouts() && !it.has(Features::MOVES_VERTICES));
            let shader = shader.filter(|_| !ignores_shader);
            pass.set_pipeline(&self.pipelines.get(self.gpu, variant, self.targets.color, shader));
            submesh.geometry.bind(pass);
            pass.draw_indexed(0..submesh.index_count, 0, draw.instances.clone());
            self.draw_calls += 1;
        }
    }
}

fn cleared_depth(view: &wgpu::TextureView, store: wgpu::StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
