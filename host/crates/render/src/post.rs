//! Records post effects. Each is one pass that reads the output of the one before it.

use glam::Vec2;
use kumiki_importers::shader::VALUE_LIMIT;
use kumiki_world::Viewport;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingResource, TextureUsages, TextureView};

use crate::camera::Camera;
use crate::pipelines::{Variant, bind_group};
use crate::recorder::PassRecorder;
use crate::targets::{ColorFormat, FLOAT_FORMAT, FramePool, attachment};
use crate::{ExtractedEffect, LayerList};

pub(crate) struct PostResources {
    pub textures: FramePool<TextureView>,
    sampler: wgpu::Sampler,
}

impl PostResources {
    pub fn new(device: &wgpu::Device) -> Self {
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() });
        Self { textures: FramePool::default(), sampler }
    }
}

/// The parameters, the viewport in the depth buffer, the camera's depth terms, the output's size with the time,
/// the named values, and half the size of the camera's view.
type Rows = [[f32; 4]; 5 + VALUE_LIMIT];

impl PassRecorder<'_> {
    /// Runs a layer's effects over one viewport of `picture`, and returns the output of the last.
    pub fn effects(&mut self, layer: &LayerList, picture: &TextureView, viewport: Viewport) -> TextureView {
        let mut screen = self.cut_out(picture, viewport);
        let mut original = screen.clone();
        let camera = Camera::new(&layer.view, viewport.size);
        let (terms, view) = camera.map_or(([0.0, 0.0, 0.0, 1.0], Vec2::ONE), |it| (it.depth_terms(), it.half_size));
        for effect in &layer.effects {
            let size = (viewport.size * effect.scale).round().max(Vec2::ONE);
            let output = self.spare_texture(size, &[&screen, &original]);
            let mut rows = Rows::default();
            rows[3..][..effect.values.len()].copy_from_slice(&effect.values);
            let corner_and_size = [viewport.corner.x, viewport.corner.y, viewport.size.x, viewport.size.y];
            (rows[0], rows[1], rows[2]) = (effect.params, corner_and_size, terms);
            rows[3] = [size.x, size.y, layer.time, rows[3][3]];
            rows[4 + VALUE_LIMIT] = [view.x, view.y, 0.0, 0.0];
            self.effect_pass(Some(effect), &rows, [&screen, &original], &output, Viewport { corner: Vec2::ZERO, size });
            screen = output;
            if effect.scale == 1.0 {
                original = screen.clone();
            }
        }
        screen
    }

    /// Stretches `source` over a viewport of `output`, limiting its colors to 0 to 1.
    pub fn blit(&mut self, source: &TextureView, output: &TextureView, viewport: Viewport) {
        self.effect_pass(None, &Rows::default(), [source; 2], output, viewport);
    }

    /// An effect must not read beyond its viewport, so a partial one is copied to a texture of its own.
    fn cut_out(&mut self, picture: &TextureView, Viewport { corner, size }: Viewport) -> TextureView {
        if size == size_of_view(picture) {
            return picture.clone();
        }
        let part = self.spare_texture(size, &[]);
        let origin = wgpu::Origin3d { x: corner.x as u32, y: corner.y as u32, z: 0 };
        let source = wgpu::TexelCopyTextureInfo { origin, ..picture.texture().as_image_copy() };
        self.encoder.copy_texture_to_texture(source, part.texture().as_image_copy(), part.texture().size());
        part
    }

    fn spare_texture(&mut self, size: Vec2, in_use: &[&TextureView]) -> TextureView {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let create = || attachment(&self.gpu.device, "post effect", size.as_uvec2().into(), FLOAT_FORMAT, 1, usage);
        let fits = |view: &TextureView| size_of_view(view) == size && !in_use.contains(&view);
        self.post.textures.get(fits, || create().create_view(&Default::default())).clone()
    }

    fn effect_pass(
        &mut self,
        effect: Option<&ExtractedEffect>,
        rows: &Rows,
        inputs: [&TextureView; 2],
        output: &TextureView,
        Viewport { corner, size }: Viewport,
    ) {
        let (device, label) = (&self.gpu.device, Some("post effect"));
        let contents = bytemuck::cast_slice(rows);
        let rows =
            device.create_buffer_init(&BufferInitDescriptor { label, contents, usage: wgpu::BufferUsages::UNIFORM });
        let [screen, original] = inputs.map(BindingResource::TextureView);
        let (sampler, depth) =
            (BindingResource::Sampler(&self.post.sampler), BindingResource::TextureView(&self.targets.depth));
        let resources = [rows.as_entire_binding(), screen, original, sampler, depth];
        let is_depth_multisampled = self.targets.color.samples > 1;
        let group = bind_group(
            device,
            "post effect",
            &self.pipelines.layouts.effect[usize::from(is_depth_multisampled)],
            resources,
        );
        let color = ColorFormat { format: output.texture().format(), samples: output.texture().sample_count() };
        let attachment =
            wgpu::RenderPassColorAttachment { view: output, depth_slice: None, resolve_target: None, ops: LOAD };
        let color_attachments = &[Some(attachment)];
        let mut pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label,
            color_attachments,
            ..Default::default()
        });
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        pass.set_pipeline(&self.pipelines.get(
            self.gpu,
            Variant::Effect { is_depth_multisampled },
            color,
            effect.map(|effect| &effect.shader),
        ));
        pass.set_bind_group(0, &group, &[]);
        pass.set_bind_group(
            3,
            &self.store.material_group(self.gpu, effect.map_or(&Default::default(), |it| &it.images)),
            &[],
        );
        pass.draw(0..3, 0..1);
        self.draw_calls += 1;
    }
}

const LOAD: wgpu::Operations<wgpu::Color> = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };

fn size_of_view(view: &TextureView) -> Vec2 {
    Vec2::new(view.texture().width() as f32, view.texture().height() as f32)
}
