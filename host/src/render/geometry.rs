//! The triangles of the built-in solids, all in one vertex buffer and one index buffer.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::Solid;

/// A multiple of 4, which keeps round solids symmetric in X: mirrored instances rely on that.
const MERIDIANS: u16 = 32;
const BANDS_PER_HEMISPHERE: u16 = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
}

pub(super) struct Geometry {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    ranges: [Range<u32>; Solid::ALL.len()],
}

impl Geometry {
    pub fn new(device: &wgpu::Device) -> Self {
        let mut mesh = Mesh::default();
        let ranges = Solid::ALL.map(|solid| mesh.add_solid(solid));
        let buffer = |label, contents, usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage })
        };
        Self {
            vertices: buffer("vertices", bytemuck::cast_slice(&mesh.vertices), wgpu::BufferUsages::VERTEX),
            indices: buffer("indices", bytemuck::cast_slice(&mesh.indices), wgpu::BufferUsages::INDEX),
            ranges,
        }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
    }

    pub fn indices_of(&self, solid: Solid) -> Range<u32> {
        self.ranges[solid as usize].clone()
    }
}

/// Half the size of the box around a solid.
pub(super) fn half_extents(solid: Solid) -> Vec3 {
    match solid {
        Solid::Cube | Solid::Sphere => Vec3::splat(0.5),
        Solid::Capsule => Vec3::new(0.5, 1.0, 0.5),
        Solid::Plane => Vec3::new(0.5, 0.0, 0.5),
    }
}

/// Triangles that wind counterclockwise when seen from outside.
#[derive(Default)]
struct Mesh {
    vertices: Vec<Vertex>,
    indices: Vec<u16>,
}

impl Mesh {
    fn add_solid(&mut self, solid: Solid) -> Range<u32> {
        let start = self.indices.len() as u32;
        match solid {
            Solid::Cube => {
                for axis in Vec3::AXES {
                    self.add_square(axis, 0.5);
                    self.add_square(-axis, 0.5);
                }
            }
            Solid::Sphere => self.add_round(0.0),
            Solid::Capsule => self.add_round(0.5),
            Solid::Plane => {
                self.add_square(Vec3::Y, 0.0);
                self.add_square(Vec3::NEG_Y, 0.0);
            }
        }
        start..self.indices.len() as u32
    }

    /// Adds a unit square that faces along the axis `normal`, at `distance` from the origin.
    fn add_square(&mut self, normal: Vec3, distance: f32) {
        let right = Vec3::new(normal.y, normal.z, normal.x);
        let up = normal.cross(right);
        let first = self.vertices.len() as u16;
        for (x, y) in [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)] {
            self.add_vertex(normal * distance + right * x + up * y, normal);
        }
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    /// Adds two hemispheres, each `lift` away from the origin, and the cylinder between them.
    fn add_round(&mut self, lift: f32) {
        let first = self.vertices.len() as u16;
        let latitude = |band: u16| FRAC_PI_2 * f32::from(band) / f32::from(BANDS_PER_HEMISPHERE);
        for band in (0..=BANDS_PER_HEMISPHERE).rev() {
            self.add_ring(latitude(band), lift);
        }
        let shares_equator = lift == 0.0;
        for band in u16::from(shares_equator)..=BANDS_PER_HEMISPHERE {
            self.add_ring(-latitude(band), -lift);
        }

        let bands = (self.vertices.len() as u16 - first) / MERIDIANS - 1;
        for band in 0..bands {
            for meridian in 0..MERIDIANS {
                let [top_left, top_right] =
                    [meridian, (meridian + 1) % MERIDIANS].map(|meridian| first + band * MERIDIANS + meridian);
                let (bottom_left, bottom_right) = (top_left + MERIDIANS, top_right + MERIDIANS);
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
        for meridian in 0..MERIDIANS {
            let (x, z) = (TAU * f32::from(meridian) / f32::from(MERIDIANS)).sin_cos();
            let normal = Vec3::new(x * radius, height, z * radius);
            self.add_vertex(normal * 0.5 + Vec3::Y * lift, normal);
        }
    }

    fn add_vertex(&mut self, position: Vec3, normal: Vec3) {
        self.vertices.push(Vertex { position: position.to_array(), normal: normal.to_array() });
    }
}
