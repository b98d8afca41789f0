//! Generates the meshes of the built-in shapes.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bytemuck::Zeroable;
use glam::Vec3;
use kumiki_importers::model::{Bounds, ModelVertex, Primitive, Topology};

use crate::BuiltinShape;

/// A multiple of 4, which keeps round shapes symmetric in X: mirrored instances rely on that.
const MERIDIANS: u16 = 32;
const BANDS_PER_HEMISPHERE: u16 = 8;
/// The vertices per ring. The first is duplicated for the UV seam.
const RING: u32 = MERIDIANS as u32 + 1;

/// The UVs map an image upright onto each flat face, and wrap it around a round shape with its center toward +Z.
pub(crate) fn primitive(shape: BuiltinShape) -> Primitive {
    let mut mesh = Mesh::default();
    mesh.add_shape(shape);
    let Mesh { vertices, indices } = mesh;
    let bounds = Bounds { min: -shape.half_size(), max: shape.half_size() };
    let (topology, morphs) = (Topology::Triangles, Vec::new());
    Primitive { topology, vertices, indices, material: 0, has_normals: true, morphs, bounds }
}

/// Triangles that wind counterclockwise when seen from outside.
#[derive(Default)]
struct Mesh {
    vertices: Vec<ModelVertex>,
    indices: Vec<u32>,
}

impl Mesh {
    fn add_shape(&mut self, shape: BuiltinShape) {
        match shape {
            BuiltinShape::Cube => {
                for axis in Vec3::AXES {
                    self.add_square(axis, 0.5);
                    self.add_square(-axis, 0.5);
                }
            }
            BuiltinShape::Sphere => self.add_round(0.0),
            BuiltinShape::Capsule => self.add_round(0.5),
            BuiltinShape::Plane => {
                self.add_square(Vec3::Y, 0.0);
                self.add_square(Vec3::NEG_Y, 0.0);
            }
        }
    }

    /// Adds a unit square that faces along the axis `normal`, at `distance` from the origin.
    fn add_square(&mut self, normal: Vec3, distance: f32) {
        let right = Vec3::Y.cross(normal).try_normalize().unwrap_or(Vec3::X);
        let up = normal.cross(right);
        let first = self.vertices.len() as u32;
        for (x, y) in [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)] {
            self.add_vertex(normal * distance + right * x + up * y, normal, [0.5 + x, 0.5 - y]);
        }
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    /// Adds two hemispheres, each `lift` away from the origin, and the cylinder between them.
    fn add_round(&mut self, lift: f32) {
        let first = self.vertices.len() as u32;
        let latitude = |band: u16| FRAC_PI_2 * f32::from(band) / f32::from(BANDS_PER_HEMISPHERE);
        for band in (0..=BANDS_PER_HEMISPHERE).rev() {
            self.add_ring(latitude(band), lift);
        }
        let shares_equator = lift == 0.0;
        for band in u16::from(shares_equator)..=BANDS_PER_HEMISPHERE {
            self.add_ring(-latitude(band), -lift);
        }

        let bands = (self.vertices.len() as u32 - first) / RING - 1;
        for band in 0..bands {
            for meridian in 0..RING - 1 {
                let [top_left, top_right] = [meridian, meridian + 1].map(|meridian| first + band * RING + meridian);
                let (bottom_left, bottom_right) = (top_left + RING, top_right + RING);
                // At a pole, one triangle of each pair has no area.
                if band > 0 {
                    self.indices.extend([top_left, bottom_right, top_right]);
                }
                if band + 1 < bands {
                    self.indices.extend([top_left, bottom_left, bottom_right]);
                }
            }
        }
    }

    fn add_ring(&mut self, latitude: f32, lift: f32) {
        let (height, radius) = latitude.sin_cos();
        let v = 0.5 - (latitude / 2.0 + lift) / (FRAC_PI_2 + 2.0 * lift.abs());
        let part = |meridian: u16| f32::from(meridian) / f32::from(MERIDIANS);
        for meridian in 0..=MERIDIANS {
            let (x, z) = (TAU * part(meridian % MERIDIANS) - PI).sin_cos();
            let normal = Vec3::new(x * radius, height, z * radius);
            self.add_vertex(normal * 0.5 + Vec3::Y * lift, normal, [part(meridian), v]);
        }
    }

    fn add_vertex(&mut self, position: Vec3, normal: Vec3, uv: [f32; 2]) {
        let (position, normal) = (position.to_array(), normal.to_array());
        self.vertices.push(ModelVertex { position, normal, uvs: [uv; 2], color: [1.0; 4], ..Zeroable::zeroed() });
    }
}
