//! The solids, models and images that the device holds, each for as long as its asset lives.

mod cutting;
mod piece;
mod samplers;

use std::sync::Arc;

pub(super) use cutting::Placing;
use glam::UVec2;
use kumiki_base::Code;
use kumiki_importers::model::ModelFile;
use kumiki_importers::{ColorSpace, Image};
pub(super) use piece::Piece;
use piece::{MATTE, Uploader};
use samplers::{SMOOTH, Samplers};
use wgpu::BindingResource;

use crate::device::Gpu;
use crate::gpu_cache::GpuCache;
use crate::pipelines::{Layouts, bind_group};
use crate::{BatchMesh, BuiltinShape, DrawList, geometry, texture};

pub(super) struct Store {
    shapes: Vec<Piece>,
    models: GpuCache<ModelFile, Vec<Piece>>,
    images: GpuCache<Image, StoredImage>,
    samplers: Samplers,
    /// Bound where there is no image.
    white: wgpu::TextureView,
    no_image: StoredImage,
}

pub(super) struct StoredImage {
    pub group: wgpu::BindGroup,
    pub has_holes: bool,
}

impl Store {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let white = texture::upload(gpu, &Image::from_rgba(UVec2::ONE, vec![255; 4], ColorSpace::Srgb));
        let mut samplers = Samplers::default();
        let mut uploader = Uploader { gpu, layouts, samplers: &mut samplers, white: &white, views: Default::default() };
        let upload = |shape| uploader.upload(&geometry::primitive(shape), &MATTE, Placing::Fixed);
        Self {
            shapes: BuiltinShape::ALL.into_iter().filter_map(upload).collect(),
            models: GpuCache::default(),
            images: GpuCache::default(),
            no_image: StoredImage { group: image_group(gpu, layouts, &mut samplers, &white), has_holes: false },
            samplers,
            white,
        }
    }

    /// Uploads whatever in `list` is new.
    pub fn take_in(&mut self, gpu: &Gpu, layouts: &Layouts, list: &DrawList) {
        let Self { models, images, samplers, white, .. } = self;
        for key in list.layers.iter().flat_map(|layer| &layer.mesh_batches).map(|batch| &batch.key) {
            if let BatchMesh::Model(file) = &key.mesh {
                models.get_or_upload(file, || {
                    upload_model(file, Uploader { gpu, layouts, samplers, white, views: Default::default() })
                });
            }
            if let Some(image) = &key.image {
                images.get_or_upload(image, || StoredImage {
                    group: image_group(gpu, layouts, samplers, &texture::upload(gpu, image)),
                    has_holes: image.levels.as_chunks().0.iter().any(|&[.., alpha]: &[u8; 4]| alpha < 128),
                });
            }
        }
    }

    pub fn pieces(&self, mesh: &BatchMesh) -> &[Piece] {
        match mesh {
            BatchMesh::Shape(shape) => std::slice::from_ref(self.shape(*shape)),
            BatchMesh::Model(file) => self.models.get(file).map_or(&[], Vec::as_slice),
        }
    }

    pub fn shape(&self, shape: BuiltinShape) -> &Piece {
        &self.shapes[shape as usize]
    }

    pub fn image(&self, image: Option<&Arc<Image>>) -> &StoredImage {
        image.and_then(|image| self.images.get(image)).unwrap_or(&self.no_image)
    }

    /// Has every asset uploaded anew when it is next drawn.
    pub fn clear(&mut self) {
        (self.models, self.images) = Default::default();
    }

    /// Frees what belongs to assets that are gone, and counts the rest.
    pub fn sweep(&mut self) -> usize {
        self.models.sweep() + self.images.sweep()
    }
}

fn upload_model(file: &ModelFile, mut uploader: Uploader<'_>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    cutting::cut(file, |primitive, placing| {
        match uploader.upload(primitive, &file.materials[primitive.material], placing) {
            Some(piece) => pieces.push(piece),
            None => tracing::error!(
                "error[{}]: a mesh with {} vertices is too large for the graphics device, and is left out; split it up",
                Code::AssetError.name(),
                primitive.vertices.len()
            ),
        }
    });
    pieces
}

fn image_group(gpu: &Gpu, layouts: &Layouts, samplers: &mut Samplers, view: &wgpu::TextureView) -> wgpu::BindGroup {
    let sampler = samplers.get(&gpu.device, SMOOTH);
    let resources = [BindingResource::TextureView(view), BindingResource::Sampler(&sampler)];
    bind_group(&gpu.device, "image", &layouts.image, resources)
}
