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

/// The built-in meshes, all centered on the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltinShape {
    /// Side 1.
    Cube,
    /// Diameter 1.
    Sphere,
    /// Diameter 1, height 2, along Y.
    Capsule,
    /// 1 by 1 in X and Z, seen from both sides.
    Plane,
}

impl BuiltinShape {
    pub const ALL: [Self; 4] = [Self::Cube, Self::Sphere, Self::Capsule, Self::Plane];

    /// Half the size of the box around it.
    #[inline]
    pub(crate) fn half_size(self) -> Vec3 {
        match self {
            Self::Cube | Self::Sphere => Vec3::splat(0.5),
            Self::Capsule => Vec3::new(0.5, 1.0, 0.5),
            Self::Plane => Vec3::new(0.5, 0.0, 0.5),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Instance {
    /// The top three rows of the model matrix. It may mirror, shear or be singular.
    pub rows: [[f32; 4]; 3],
    /// Linear RGB, and straight alpha from 0 to 1.
    pub color: [f32; 4],
}

impl Instance {
    /// What one takes of the [`ShaderData`].
    pub(crate) const ROWS: u32 = 4;

    #[inline]
    pub fn vectors(&self) -> [Vec4; 3] {
        [Vec4::from_array(self.rows[0]), Vec4::from_array(self.rows[1]), Vec4::from_array(self.rows[2])]
    }

    /// One that is clear, or whose numbers are not all finite, is left out.
    #[inline]
    pub(crate) fn is_visible(&self) -> bool {
        let ([x, y, z], color) = (self.vectors(), Vec4::from_array(self.color));
        x.is_finite() && y.is_finite() && z.is_finite() && color.is_finite() && color.w > 0.0
    }
}
