//! Renders sprites, 2D shapes and text.
//!
//! Everything becomes quads for one pipeline. The glyph atlas is always bound, so only a new image ends a batch.

mod list;
mod pipeline;
mod quad;
mod text;

use std::ops::Range;
use std::sync::Weak;

use glam::{UVec2, Vec2};
use kumiki_importers::Image;
pub use list::{DrawList2d, Item, ItemKind, Label, Plane};
use pipeline::Pipeline;
use quad::{ClipBasis, Quad};
use text::TextRenderer;

use crate::LayerList;
use crate::buffers::GrowableBuffer;
use crate::camera::Camera;
use crate::device::Gpu;
use crate::gpu_cache::GpuCache;
use crate::targets::ColorFormat;

/// The maximum number of quads per rendered frame, which keeps their buffer within every device's limit.
const QUAD_LIMIT: usize = 1 << 20;

pub(super) struct Renderer2d {
    color: ColorFormat,
    image_layout: wgpu::BindGroupLayout,
    /// Created when the first 2D item is drawn.
    pipeline: Option<Pipeline>,
    images: GpuCache<Image, wgpu::BindGroup>,
    text_renderer: TextRenderer,
    quads: Vec<Quad>,
    buffer: Option<GrowableBuffer>,
    batches: Vec<Batch>,
}

struct Batch {
    layer: usize,
    image: Option<(Weak<Image>, wgpu::BindGroup)>,
    quads: Range<u32>,
}

impl Renderer2d {
    pub fn new(color: ColorFormat, image_layout: wgpu::BindGroupLayout) -> Self {
        let (images, text_renderer) = Default::default();
        Self {
            color,
            image_layout,
            pipeline: None,
            images,
            text_renderer,
            quads: Vec::new(),
            buffer: None,
            batches: Vec::new(),
        }
    }

    /// Uploads what `layers` need for a viewport of `size` pixels.
    pub fn prepare(&mut self, gpu: &Gpu, layers: &[LayerList], size: Vec2) {
        self.text_renderer.begin_frame();
        loop {
            self.quads.clear();
            self.batches.clear();
            for (index, layer) in layers.iter().enumerate().filter(|(_, layer)| !layer.draw2d.is_empty()) {
                if let Some(camera) = Camera::new(&layer.view, size.x / size.y) {
                    self.add_layer(gpu, index, &layer.draw2d, &camera, size);
                }
            }
            if !self.text_renderer.grow_atlas() {
                break;
            }
        }
        if !self.quads.is_empty() {
            let create = || GrowableBuffer::new(&gpu.device, "quads", wgpu::BufferUsages::VERTEX);
            self.buffer.get_or_insert_with(create).upload(gpu, &self.quads);
        }
    }

    /// Records one of the prepared layers at the end of its pass, and returns the number of draw calls.
    pub fn record(&self, pass: &mut wgpu::RenderPass<'_>, layer: usize) -> u32 {
        let Some((pipeline, quads)) = self.pipeline.as_ref().zip(self.buffer.as_ref()) else { return 0 };
        let mut draw_calls = 0;
        for batch in self.batches.iter().filter(|batch| batch.layer == layer && !batch.quads.is_empty()) {
            if draw_calls == 0 {
                pass.set_pipeline(&pipeline.pipeline);
                pass.set_vertex_buffer(0, quads.buffer.slice(..));
                pass.set_bind_group(0, self.text_renderer.glyphs().unwrap_or(&pipeline.blank), &[]);
            }
            pass.set_bind_group(1, batch.image.as_ref().map_or(&pipeline.blank, |(_, group)| group), &[]);
            pass.draw(0..4, batch.quads.clone());
            draw_calls += 1;
        }
        draw_calls
    }

    /// Frees the GPU resources of dropped assets, and returns the number of images that remain.
    pub fn evict_unused(&mut self) -> usize {
        self.batches.retain(|batch| batch.image.as_ref().is_none_or(|(image, _)| image.strong_count() > 0));
        self.text_renderer.evict_unused();
        self.images.evict_unused()
    }

    fn add_layer(&mut self, gpu: &Gpu, layer: usize, list: &DrawList2d, camera: &Camera, size: Vec2) {
        let pipeline = &*self.pipeline.get_or_insert_with(|| Pipeline::new(gpu, self.color, self.image_layout.clone()));
        let begin = |at: usize| Batch { layer, image: None, quads: at as u32..at as u32 };
        let (mut batch, quads) = (begin(self.quads.len()), &mut self.quads);
        let mut image_size = UVec2::ONE;
        for &Item { ref plane, color, kind, .. } in list.items.iter().filter(|item| item.color[3] > 0.0) {
            if quads.len() >= QUAD_LIMIT {
                break;
            }
            let basis = ClipBasis::of(plane, list, camera, size);
            match kind {
                ItemKind::Shape { half_size, corner_radius, outline } => {
                    quads.extend(quad::shape(basis, size, color, half_size, [corner_radius, outline]));
                }
                ItemKind::Label(index) => {
                    let label = &list.labels[index as usize];
                    let target = text::TextTarget { gpu, pipeline, size, quads };
                    self.text_renderer.add_label(
                        target,
                        label,
                        &list.characters[label.characters.clone()],
                        basis,
                        color,
                    );
                }
                ItemKind::Image { image, corner, size: cell, nearest } if basis.is_in_view() => {
                    let wanted = &list.images[image as usize];
                    if batch.image.as_ref().is_none_or(|(bound, _)| !bound.ptr_eq(wanted)) {
                        let Some(image) = wanted.upgrade() else { continue };
                        if batch.image.is_some() {
                            batch.quads.end = quads.len() as u32;
                            self.batches.push(std::mem::replace(&mut batch, begin(quads.len())));
                        }
                        let group = self.images.get_or_upload(&image, || pipeline.upload(gpu, &image));
                        (batch.image, image_size) = (Some((wanted.clone(), group.clone())), image.size);
                    }
                    quads.push(quad::image(basis, size, color, [corner, cell], image_size, nearest));
                }
                ItemKind::Image { .. } => {}
            }
        }
        batch.quads.end = quads.len() as u32;
        self.batches.push(batch);
    }
}
