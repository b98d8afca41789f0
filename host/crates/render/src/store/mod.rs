//! The built-in shapes, models and images on the GPU. Models and images stay as long as their assets are alive.

mod samplers;
mod split;
mod submesh;

use std::sync::Arc;

use glam::UVec2;
use kumiki_base::Code;
use kumiki_importers::model::ModelFile;
use kumiki_importers::{ColorSpace, Image};
use samplers::{Samplers, TRILINEAR};
pub(super) use split::TransformMode;
pub(super) use submesh::Submesh;
use submesh::{DEFAULT_MATERIAL, Uploader};
use wgpu::BindingResource;

use crate::device::Gpu;
use crate::gpu_cache::GpuCache;
use crate::pipelines::{Layouts, bind_group};
use crate::{BatchMesh, BuiltinShape, DrawList, geometry, texture};

pub(super) struct GpuStore {
    shapes: Vec<Submesh>,
    models: GpuCache<ModelFile, Vec<Submesh>>,
    images: GpuCache<Image, GpuImage>,
    samplers: Samplers,
    /// Bound where there is no image.
    white: wgpu::TextureView,
    no_image: GpuImage,
}

pub(super) struct GpuImage {
    pub group: wgpu::BindGroup,
    pub has_cutouts: bool,
}

impl GpuStore {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let white = texture::upload(gpu, &Image::from_rgba(UVec2::ONE, vec![255; 4], ColorSpace::Srgb));
        let mut samplers = Samplers::default();
        let mut uploader = Uploader { gpu, layouts, samplers: &mut samplers, white: &white, views: Default::default() };
        let upload = |shape| uploader.upload(&geometry::primitive(shape), &DEFAULT_MATERIAL, TransformMode::Baked);
        Self {
            shapes: BuiltinShape::ALL.into_iter().filter_map(upload).collect(),
            models: GpuCache::default(),
            images: GpuCache::default(),
            no_image: GpuImage { group: image_group(gpu, layouts, &mut samplers, &white), has_cutouts: false },
            samplers,
            white,
        }
    }

    /// Uploads the models and images in `list` that are not on the GPU yet.
    pub fn upload_new(&mut self, gpu: &Gpu, layouts: &Layouts, list: &DrawList) {
        let Self { models, images, samplers, white, .. } = self;
        for key in list.layers.iter().flat_map(|layer| &layer.mesh_batches).map(|batch| &batch.key) {
            if let BatchMesh::Model(file) = &key.mesh {
                models.get_or_upload(file, || {
                    upload_model(file, Uploader { gpu, layouts, samplers, white, views: Default::default() })
                });
            }
            if let Some(image) = &key.image {
                images.get_or_upload(image, || GpuImage {
                    group: image_group(gpu, layouts, samplers, &texture::upload(gpu, image)),
                    has_cutouts: image.levels.as_chunks().0.iter().any(|&[.., alpha]: &[u8; 4]| alpha < 128),
                });
            }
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

    pub fn image(&self, image: Option<&Arc<Image>>) -> &GpuImage {
        image.and_then(|image| self.images.get(image)).unwrap_or(&self.no_image)
    }

    /// Drops all models and images, so that each is uploaded again when it is next drawn.
    pub fn clear(&mut self) {
        (self.models, self.images) = Default::default();
    }

    /// Frees the GPU resources of dropped assets, and returns the number of assets that remain.
    pub fn evict_unused(&mut self) -> usize {
        self.models.evict_unused() + self.images.evict_unused()
    }
}

fn upload_model(file: &ModelFile, mut uploader: Uploader<'_>) -> Vec<Submesh> {
    let mut submeshes = Vec::new();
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

fn image_group(gpu: &Gpu, layouts: &Layouts, samplers: &mut Samplers, view: &wgpu::TextureView) -> wgpu::BindGroup {
    let sampler = samplers.get(&gpu.device, TRILINEAR);
    let resources = [BindingResource::TextureView(view), BindingResource::Sampler(&sampler)];
    bind_group(&gpu.device, "image", &layouts.image, resources)
}
