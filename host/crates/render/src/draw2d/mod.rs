//! Renders sprites, 2D shapes and text.
//!
//! Everything becomes quads. The glyph atlas is always bound, so only a new image, material or clip ends a batch.

mod data;
mod list;
mod quad;
mod text;
mod textures;

use std::ops::Range;
use std::sync::{Arc, Weak};

use data::{Projection, QuadData};
use glam::{UVec2, Vec2};
use kumiki_importers::Image;
use kumiki_importers::shader::Shader;
use kumiki_world::Viewport;
pub use list::{Cells, DrawList2d, Item, ItemKind, Label, Plane, SpriteSlice};
pub(crate) use quad::Quad;
use quad::{ClipBasis, Fill};
use text::TextRenderer;
pub use text::draw_missing_glyphs_with;
use textures::Textures;

use crate::LayerList;
use crate::buffers::GrowableBuffer;
use crate::camera::Camera;
use crate::device::Gpu;
use crate::gpu_cache::GpuCache;
use crate::pipelines::{Features, Layouts, Pipelines, Variant, bind_group};
use crate::store::GpuStore;
use crate::targets::ColorFormat;

/// The maximum number of quads per picture, which keeps their buffer within every device's limit.
const QUAD_LIMIT: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Renderer2d {
    /// Created when the first 2D item is drawn.
    resources: Option<Resources>,
    images: GpuCache<Image, wgpu::BindGroup>,
    text_renderer: TextRenderer,
    quads: Vec<Quad>,
    data: QuadData,
    batches: Vec<Batch>,
}

struct Resources {
    textures: Textures,
    quads: GrowableBuffer,
    data: GrowableBuffer,
    data_group: wgpu::BindGroup,
    no_material: wgpu::BindGroup,
}

/// One draw call.
#[derive(Default)]
struct Batch {
    layer: usize,
    image: Option<(Weak<Image>, wgpu::BindGroup)>,
    material: Option<BoundMaterial>,
    /// A slice's buffer, and its offset in the data. Otherwise the instances are quads.
    slice: Option<(wgpu::Buffer, u32)>,
    instances: Range<u32>,
    /// A bit for each [`Fill`] among them.
    fills: u8,
    /// X, Y, width and height in the picture's pixels.
    scissor: [u32; 4],
}

#[derive(Clone)]
struct BoundMaterial {
    shader: Option<Arc<Shader>>,
    features: Features,
    group: wgpu::BindGroup,
}

impl PartialEq for BoundMaterial {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|it| (it.shader.as_ref().map(Arc::as_ptr), it.features, &it.group));
        ours == theirs
    }
}

impl Renderer2d {
    pub fn begin_frame(&mut self) {
        self.text_renderer.begin_frame();
    }

    /// Uploads what the layers of one picture need.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        store: &mut GpuStore,
        layers: &[LayerList],
        viewport: Viewport,
    ) {
        let data_group = |data: &GrowableBuffer| {
            bind_group(&gpu.device, "2d data", &layouts.quad_data, [data.buffer.as_entire_binding()])
        };
        self.batches.clear();
        if layers.iter().all(|layer| layer.draw2d.is_empty()) {
            return;
        }
        let mut resources = self.resources.take().unwrap_or_else(|| {
            let data = GrowableBuffer::new(&gpu.device, "2d data", wgpu::BufferUsages::STORAGE);
            Resources {
                textures: Textures::new(gpu, layouts.image.clone()),
                quads: GrowableBuffer::new(&gpu.device, "quads", wgpu::BufferUsages::VERTEX),
                data_group: data_group(&data),
                data,
                no_material: store.material_group(gpu, &Default::default()),
            }
        });
        loop {
            self.quads.clear();
            self.data.rows.clear();
            self.batches.clear();
            for (index, layer) in layers.iter().enumerate().filter(|(_, layer)| !layer.draw2d.is_empty()) {
                let Viewport { corner, size } = viewport.part(layer.view.area);
                if let Some(camera) = &Camera::new(&layer.view, size) {
                    let projection = Projection { list: &layer.draw2d, camera, corner, size, time: layer.time };
                    self.add_layer(gpu, store, &resources.textures, index, &projection);
                }
            }
            if !self.text_renderer.grow_atlas() {
                break;
            }
        }
        resources.quads.upload(gpu, &self.quads);
        if resources.data.upload(gpu, &self.data.rows) {
            resources.data_group = data_group(&resources.data);
        }
        self.resources = Some(resources);
    }

    /// Records one of the prepared layers at the end of its pass, and returns the number of draw calls.
    pub fn record(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        layer: usize,
        pipelines: &mut Pipelines,
        color: ColorFormat,
    ) -> u32 {
        let Some(Resources { textures, quads, data_group, no_material, .. }) = &self.resources else { return 0 };
        let (mut draw_calls, mut bound) = (0, None);
        // A layer's first batch, which may be empty, has the scissor of its whole viewport.
        let batches = self.batches.iter().filter(|batch| batch.layer == layer);
        let whole = batches.clone().next().map(|batch| batch.scissor).unwrap_or_default();
        let mut scissor = whole;
        let mut set_scissor = |pass: &mut wgpu::RenderPass<'_>, [x, y, width, height]: [u32; 4]| {
            if std::mem::replace(&mut scissor, [x, y, width, height]) != [x, y, width, height] {
                pass.set_scissor_rect(x, y, width, height);
            }
        };
        for batch in batches.filter(|batch| !batch.instances.is_empty()) {
            set_scissor(pass, batch.scissor);
            if draw_calls == 0 {
                pass.set_bind_group(0, self.text_renderer.glyphs().unwrap_or(&textures.blank), &[]);
                pass.set_bind_group(2, data_group, &[]);
            }
            let (material, slice) = (batch.material.as_ref(), batch.slice.as_ref());
            let features = material.map_or(Fill::features(batch.fills), |material| material.features);
            if bound.replace((material, slice, features)) != Some((material, slice, features)) {
                let variant = if slice.is_some() { Variant::Sprites(features) } else { Variant::Quads(features) };
                pass.set_pipeline(&pipelines.get(gpu, variant, color, material.and_then(|it| it.shader.as_ref())));
                pass.set_bind_group(3, material.map_or(no_material, |material| &material.group), &[]);
                pass.set_vertex_buffer(0, slice.map_or(&quads.buffer, |(buffer, _)| buffer).slice(..));
            }
            pass.set_bind_group(1, batch.image.as_ref().map_or(&textures.blank, |(_, group)| group), &[]);
            let first = slice.map_or(0, |(_, offset)| 4 * offset);
            pass.draw(first..first + 4, batch.instances.clone());
            draw_calls += 1;
        }
        set_scissor(pass, whole);
        draw_calls
    }

    /// Frees the GPU resources of dropped assets, and returns the number of images that remain.
    pub fn evict_unused(&mut self) -> usize {
        self.batches.clear();
        self.text_renderer.evict_unused();
        self.images.evict_unused()
    }

    fn add_layer(&mut self, gpu: &Gpu, store: &mut GpuStore, textures: &Textures, layer: usize, view: &Projection<'_>) {
        let Projection { list, camera, size, time, .. } = *view;
        let Self { images, text_renderer, quads, data, batches, .. } = self;
        let scissors = scissors(view);
        let empty = |quads: &[Quad]| Batch {
            layer,
            instances: quads.len() as u32..quads.len() as u32,
            scissor: scissors[0],
            ..Batch::default()
        };
        let (mut batch, mut image_size) = (empty(quads), UVec2::ONE);
        data.begin_layer(view);
        for item @ &Item { ref plane, color, kind, .. } in list.items.iter().filter(|item| item.color[3] > 0.0) {
            if quads.len() >= QUAD_LIMIT || !data.has_room() {
                break;
            }
            let (basis, scissor) =
                (ClipBasis::of(plane, list, camera, size), scissors[item.clip.map_or(0, |it| it as usize + 1)]);
            if scissor[2] == 0 || scissor[3] == 0 {
                continue;
            }
            let (image, slice) = match kind {
                ItemKind::Image { .. } if item.material.is_none() && !basis.is_in_view() => continue,
                ItemKind::Image { image, .. } => (Some(image), None),
                ItemKind::Slice(index) => {
                    (list.slices[index as usize].image.map(|it| it.0), Some(&list.slices[index as usize]))
                }
                _ => (None, None),
            };
            let image = image.map(|index| &list.images[index as usize]);
            let (key, rows) =
                item.material.map(|index| &list.materials[index as usize]).map(|it| (&it.0, it.1.clone())).unzip();
            let material = key.map(|key| {
                let mut shown = key.images.clone();
                shown[0] = shown[0].take().or_else(|| image?.upgrade());
                let features = Features::MATERIAL | Features::of_blend(key.blend);
                BoundMaterial { shader: key.shader.clone(), features, group: store.material_group(gpu, &shown) }
            });
            let new_image = image.filter(|wanted| batch.image.as_ref().is_none_or(|(bound, _)| !bound.ptr_eq(wanted)));
            if slice.is_some()
                || (&material, scissor) != (&batch.material, batch.scissor)
                || (new_image.is_some() && batch.image.is_some())
            {
                let image = batch.image.clone();
                batches.push(std::mem::replace(&mut batch, Batch { image, material, scissor, ..empty(quads) }));
            }
            if let Some(wanted) = new_image {
                let Some(image) = wanted.upgrade() else { continue };
                let group = images.get_or_upload(&image, || match image.levels.is_empty() {
                    true => textures.bind(gpu, &store.image(gpu, &image).view),
                    false => textures.upload(gpu, &image),
                });
                (batch.image, image_size) = (Some((wanted.clone(), group.clone())), image.size);
            }
            let offset = rows.map(|rows| data.add_material(&list.data.0[rows], item, basis.origin, time, image_size));
            let first = quads.len();
            match kind {
                ItemKind::Shape { half_size, corner_radius, outline } => {
                    quads.extend(quad::shape(basis, size, color, half_size, [corner_radius, outline]));
                }
                ItemKind::Label(index) => {
                    let (label, target) =
                        (&list.labels[index as usize], text::TextTarget { gpu, textures, size, quads });
                    text_renderer.add_label(target, label, &list.characters[label.characters.clone()], basis, color);
                }
                ItemKind::Image { corner, size: cell, nearest, repeats, .. } => {
                    quads.push(quad::image(basis, size, color, [corner, cell], image_size, nearest).repeated(repeats));
                }
                ItemKind::Slice(_) => {
                    let Some((slice, instances)) = slice.and_then(|it| Some((it, it.instances.upgrade()?))) else {
                        continue;
                    };
                    let fill = slice
                        .image
                        .map_or(Fill::Plain, |_| if slice.nearest { Fill::NearestImage } else { Fill::SmoothImage });
                    let slice =
                        Some((store.slice(gpu, &instances), data.add_slice(slice, item, view, offset.unwrap_or(0))));
                    let (image, material) = (batch.image.clone(), batch.material.clone());
                    batches.push(Batch {
                        layer,
                        image,
                        material,
                        slice,
                        scissor,
                        instances: 0..instances.len() as u32,
                        fills: 1 << fill as u8,
                    });
                }
            }
            offset.inspect(|&offset| quads[first..].iter_mut().for_each(|quad| quad.set_material(offset)));
            batch.fills = quads[first..].iter().fold(batch.fills, |fills, quad| fills | quad.fill_bit());
            batch.instances.end = quads.len() as u32;
        }
        batches.push(batch);
    }
}

/// The scissor rectangle of the whole viewport, and then that of each clip.
fn scissors(&Projection { list, camera, corner, size, .. }: &Projection<'_>) -> Vec<[u32; 4]> {
    let mut all = vec![[Vec2::ZERO, size]];
    for (plane, outer) in &list.clips {
        let [low, high] = all[outer.map_or(0, |outer| outer as usize + 1)];
        all.push(quad::bounds(ClipBasis::of(plane, list, camera, size), size).map(|it| it.max(low).min(high)));
    }
    let scissor = |[low, high]: [Vec2; 2]| {
        [corner.x + low.x, corner.y + low.y, high.x - low.x, high.y - low.y].map(|it| it as u32)
    };
    all.into_iter().map(scissor).collect()
}
