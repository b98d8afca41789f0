//! The draw list: plain data, and the renderer's only input from the game.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};
use kumiki::{Quality, ToneMapping};
use kumiki_importers::shader::Shader;
use kumiki_importers::{EnvironmentMap, Image};
use kumiki_world::View;

use crate::draw2d::DrawList2d;
use crate::mesh_batch::{MeshBatch, ShaderData, ShaderImages};
use crate::shape_batch::ShapeBatch;

/// Everything in one rendered frame. Layers are drawn first to last, each over the ones before it.
#[derive(Debug, Default)]
pub struct DrawList {
    pub layers: Vec<LayerList>,
    /// The virtual resolution. If it is set, the output is letterboxed to keep its aspect ratio.
    pub resolution: Option<kumiki_world::Resolution>,
    pub anisotropy: Option<u16>,
    /// Here `Auto` is the same as `High`.
    pub quality: Quality,
    /// How many of the first layers are drawn at the quality's resolution.
    pub scaled_layers: usize,
    /// These are rendered first, in order.
    pub targets: Vec<TargetList>,
}

/// By how much a quality divides the resolution of 3D layers.
pub(crate) fn resolution_divisor(quality: Quality) -> u32 {
    match quality {
        Quality::Low => 2,
        Quality::Lowest => 3,
        _ => 1,
    }
}

/// What cameras render to one image.
#[derive(Debug)]
pub struct TargetList {
    /// It has a size, and no pixels.
    pub image: Arc<Image>,
    pub layers: Vec<LayerList>,
}

/// One camera's view of one layer, which has its own light and depth buffer.
#[derive(Debug, Default)]
pub struct LayerList {
    pub layer: kumiki::Layer,
    /// Linear RGBA, blended over the layers below before anything is drawn.
    pub background: [f32; 4],
    pub view: View,
    pub sun: Option<ExtractedSun>,
    /// The ambient light, in linear RGB.
    pub ambient: Vec3,
    pub lights: Vec<ExtractedLight>,
    /// Linear RGB straight up, at the horizon and straight down.
    pub sky: Option<[Vec3; 3]>,
    /// From the largest to the smallest.
    pub environments: Vec<ExtractedEnvironment>,
    pub fog: Option<ExtractedFog>,
    pub tone: ToneMapping,
    /// The seconds on the layer's clock.
    pub time: f32,
    /// Built-in shapes without a material.
    pub shape_batches: Vec<Arc<ShapeBatch>>,
    /// Models, and built-in shapes that have a material.
    pub mesh_batches: Vec<MeshBatch>,
    pub data: ShaderData,
    /// Drawn after the shapes and models.
    pub draw2d: DrawList2d,
    /// Drawn last.
    pub lines: Vec<[LineEnd; 2]>,
    /// Run over the view's area afterwards.
    pub effects: Vec<ExtractedEffect>,
}

#[derive(Debug)]
pub struct ExtractedEffect {
    pub shader: Arc<Shader>,
    pub images: ShaderImages,
    pub params: [f32; 4],
    pub scale: f32,
    /// A row whose W says which named values are given, and then those.
    pub values: Vec<[f32; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub struct ExtractedSun {
    /// The direction in which the light travels, normalized.
    pub direction: Vec3,
    /// Linear RGB. A white surface that faces the sun shows this color plus the ambient light.
    pub color: Vec3,
    pub shadows: bool,
}

/// A point or spot light.
#[derive(Clone, Copy, Debug)]
pub struct ExtractedLight {
    pub position: Vec3,
    /// Linear RGB.
    pub color: Vec3,
    pub range: f32,
    /// Its dot product with a direction from the light, with a W of 1, is 0 at the cone's edge and 1 at its core's.
    pub cone: Vec4,
    pub shadows: bool,
}

#[derive(Clone, Debug)]
pub struct ExtractedEnvironment {
    pub map: Option<Arc<EnvironmentMap>>,
    /// Linear RGB.
    pub color: Vec3,
    pub position: Vec3,
    pub rotation: Quat,
    /// `None` if it applies everywhere.
    pub half_size: Option<Vec3>,
    pub fade: f32,
    pub is_background: bool,
}

impl LayerList {
    /// The image that is drawn as the sky.
    pub(crate) fn panorama(&self) -> Option<&Arc<Image>> {
        Some(&self.environments.first().filter(|it| it.is_background)?.map.as_ref()?.panorama)
    }

    pub(crate) fn has_sky(&self) -> bool {
        self.sky.is_some() || self.panorama().is_some()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ExtractedFog {
    /// Linear RGB, and the fog's maximum opacity.
    pub color: Vec4,
    pub start: f32,
    pub end: f32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LineEnd {
    pub position: [f32; 3],
    /// Linear RGB and straight alpha.
    pub color: [f32; 4],
}
