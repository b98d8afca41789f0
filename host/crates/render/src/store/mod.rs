//! The built-in shapes, models, images and slices on the GPU. Each stays as long as its data is alive.

mod pool;
mod samplers;
mod split;
mod submesh;

use std::sync::Arc;

use foldhash::HashMap;
use glam::UVec2;
use kumiki_base::Code;
use kumiki_builtins::drawings::SpriteData;
use kumiki_importers::model::{ModelFile, ModelMaterial, Sampling};
use kumiki_importers::shader::IMAGE_LIMIT;
use kumiki_importers::{ColorSpace, Image};
use pool::BufferPool;
use samplers::Samplers;
pub(super) use split::TransformMode;
pub(super) use submesh::Submesh;
use submesh::{Geometry, Uploader};
use wgpu::BindingResource;

use crate::device::Gpu;
use crate::gpu_cache::GpuCache;
use crate::pipelines::{Layouts, bind_group};
use crate::targets::attachment;
use crate::{BatchMesh, BuiltinShape, LayerList, ShaderImages, geometry, texture};

pub(super) struct GpuStore {
    shapes: Vec<Submesh>,
    models: GpuCache<ModelFile, Vec<Submesh>>,
    images: GpuCache<Image, GpuImage>,
    slices: GpuCache<Vec<SpriteData>, wgpu::Buffer>,
    /// By the addresses of their images. They are dropped whenever an image is.
    material_groups: HashMap<[usize; 1 + IMAGE_LIMIT], wgpu::BindGroup>,
    material_layout: wgpu::BindGroupLayout,
    pool: BufferPool,
    samplers: Samplers,
    /// Bound where there is no image.
    white: wgpu::TextureView,
    target_format: wgpu::TextureFormat,
}

pub(super) struct GpuImage {
    pub view: wgpu::TextureView,
    pub has_cutouts: bool,
}

impl GpuImage {
    fn new(view: wgpu::TextureView, image: &Image) -> Self {
        Self { view, has_cutouts: image.has_cutouts() }
    }
}

impl GpuStore {
    pub fn new(gpu: &Gpu, layouts: &Layouts, target_format: wgpu::TextureFormat) -> Self {
        let white = texture::upload(gpu, &Image::from_rgba(UVec2::ONE, vec![255; 4], ColorSpace::Srgb));
        let (mut samplers, mut images, models, slices, material_groups, pool) = Default::default();
        let mut uploader = Uploader { gpu, layouts, samplers: &mut samplers, white: &white, images: &mut images };
        let upload = |shape| uploader.upload(&geometry::primitive(shape), &ModelMaterial::MATTE, TransformMode::Baked);
        let shapes = BuiltinShape::ALL.into_iter().filter_map(upload).collect();
        let material_layout = layouts.material.clone();
        Self { shapes, models, images, slices, material_groups, material_layout, pool, samplers, white, target_format }
    }

    /// By default it is off on a software renderer, where it would take three times as long to draw a textured floor.
    pub fn set_anisotropy(&mut self, gpu: &Gpu, wanted: Option<u16>) {
        let anisotropy = wanted.unwrap_or(if gpu.is_software { 1 } else { 16 });
        if anisotropy != self.samplers.anisotropy {
            self.samplers = Samplers::new(anisotropy);
            self.clear();
        }
    }

    /// Uploads the models and images of the mesh batches that are not on the GPU yet.
    pub fn upload_new(&mut self, gpu: &Gpu, layouts: &Layouts, layers: &[LayerList]) {
        for key in layers.iter().flat_map(|layer| &layer.mesh_batches).map(|batch| &batch.key) {
            let Self { models, images, samplers, white, pool, .. } = self;
            if let BatchMesh::Model(file) = &key.mesh {
                let uploader = Uploader { gpu, layouts, samplers, white, images };
                models.get_or_upload(file, || upload_model(file, uploader, pool));
            }
            key.material.images.iter().flatten().for_each(|image| _ = self.image(gpu, image));
        }
    }

    pub fn submeshes(&self, mesh: &BatchMesh) -> &[Submesh] {
        match mesh {
            BatchMesh::Shape(shape) => std::slice::from_ref(self.shape(*shape)),
            BatchMesh::Model(file) => self.models.get(file).map_or(&[], Vec::as_slice),
        }
    }

    pub fn shape(&self, shape: BuiltinShape) -> &Submesh {
        &self.shapes[shape as usize]
    }

    /// An image without pixels is a camera's target.
    pub fn image(&mut self, gpu: &Gpu, image: &Arc<Image>) -> &GpuImage {
        self.images.get_or_upload(image, || {
            let usage = wgpu::TextureUsages::TEXTURE_BINDING;
            let target = || attachment(&gpu.device, "camera target", image.size.into(), self.target_format, 1, usage);
            let view = if image.levels.is_empty() {
                target().create_view(&Default::default())
            } else {
                texture::upload(gpu, image)
            };
            GpuImage::new(view, image)
        })
    }

    pub fn has_cutouts(&self, image: &Arc<Image>) -> bool {
        self.images.get(image).is_some_and(|image| image.has_cutouts)
    }

    pub fn material_group(&mut self, gpu: &Gpu, images: &ShaderImages) -> wgpu::BindGroup {
        let key = images.each_ref().map(|image| image.as_ref().map_or(0, |image| Arc::as_ptr(image).addr()));
        if let Some(group) = self.material_groups.get(&key) {
            return group.clone();
        }
        let white = self.white.clone();
        let views =
            images.each_ref().map(|it| it.as_ref().map_or(white.clone(), |it| self.image(gpu, it).view.clone()));
        let sampler = self.samplers.get(&gpu.device, Sampling::TRILINEAR);
        let [own, named @ ..] = views.each_ref().map(BindingResource::TextureView);
        let resources = [own, BindingResource::Sampler(&sampler)].into_iter().chain(named);
        let group = bind_group(&gpu.device, "material", &self.material_layout, resources);
        self.material_groups.insert(key, group.clone());
        group
    }

    pub fn slice(&mut self, gpu: &Gpu, sprites: &Arc<Vec<SpriteData>>) -> wgpu::Buffer {
        self.slices.get_or_upload(sprites, || self.pool.upload(gpu, &[bytemuck::cast_slice(sprites)])).clone()
    }

    /// Drops all but the built-in shapes, so that each is uploaded again when it is next drawn.
    pub fn clear(&mut self) {
        (self.models, self.images, self.slices, self.material_groups, self.pool) = Default::default();
    }

    /// Frees the GPU resources of dropped assets, and returns the number of assets that remain.
    pub fn evict_unused(&mut self) -> usize {
        let plain =
            |submesh: Submesh| if let Geometry::Plain(buffer, _) = submesh.geometry { Some(buffer) } else { None };
        self.pool.0.clear();
        self.pool.0.extend(self.models.take_unused().flatten().filter_map(plain).chain(self.slices.take_unused()));
        if self.images.take_unused().count() > 0 {
            self.material_groups.clear();
        }
        self.models.count() + self.images.count()
    }
}

fn upload_model(file: &ModelFile, mut uploader: Uploader<'_>, pool: &mut BufferPool) -> Vec<Submesh> {
    let mut submeshes: Vec<_> = file.plain.iter().map(|(mesh, it)| uploader.upload_plain(mesh, it, pool)).collect();
    split::split_model(file, |primitive, transform_mode| {
        match uploader.upload(primitive, &file.materials[primitive.material], transform_mode) {
            Some(submesh) => submeshes.push(submesh),
            None => tracing::error!(
                "error[{}]: a mesh with {} vertices is too large for the graphics device, and is left out; split it up",
                Code::AssetError.name(),
                primitive.vertices.len()
            ),
        }
    });
    submeshes
}
