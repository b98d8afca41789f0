//! What to draw: plain data that is all the renderer knows of the game.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4};
use kumiki::ToneMapping;
use kumiki_world::View;

use crate::draw2d::DrawList2d;
use crate::mesh_batch::{MeshBatch, ShaderData};
use crate::shape_batch::ShapeBatch;

/// One picture. Layers are drawn first to last, each over the ones before it.
#[derive(Debug, Default)]
pub struct DrawList {
    pub layers: Vec<LayerList>,
    /// The virtual resolution. With one, the picture keeps its shape between black bars.
    pub resolution: Option<UVec2>,
}

/// One layer, which has its own camera, light and depth buffer.
#[derive(Debug, Default)]
pub struct LayerList {
    /// Linear RGBA, blended over the layers below before anything is drawn.
    pub background: [f32; 4],
    pub view: View,
    pub sun: Option<ExtractedSun>,
    /// Linear RGB that reaches every surface.
    pub ambient: Vec3,
    pub point_lights: Vec<ExtractedPointLight>,
    /// Linear RGB straight up, at the horizon and straight down.
    pub sky: Option<[Vec3; 3]>,
    pub fog: Option<ExtractedFog>,
    pub tone: ToneMapping,
    /// The seconds on the layer's clock.
    pub time: f32,
    /// Solids without a material.
    pub shape_batches: Vec<Arc<ShapeBatch>>,
    /// Models, and solids that have a material.
    pub mesh_batches: Vec<MeshBatch>,
    pub data: ShaderData,
    /// Drawn after the solids and models.
    pub draw2d: DrawList2d,
    /// Drawn last.
    pub lines: Vec<[LineEnd; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct ExtractedSun {
    /// The way the light travels, of length 1.
    pub direction: Vec3,
    /// Linear RGB. A white surface that faces the sun shows this color plus the ambient light.
    pub color: Vec3,
    pub shadows: bool,
}

/// A point light.
#[derive(Clone, Copy, Debug)]
pub struct ExtractedPointLight {
    pub position: Vec3,
    /// Linear RGB.
    pub color: Vec3,
    pub range: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct ExtractedFog {
    /// Linear RGB, and how much it hides at most.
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
