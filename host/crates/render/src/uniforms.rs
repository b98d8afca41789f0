//! The uniforms of a pass, laid out as `Uniforms` in `shaders/common.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec2, Vec3, Vec4};

use crate::ExtractedFog;
use crate::camera::Camera;
use crate::shadow_fit::{MAX_CASCADES, ShadowFit};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Uniforms {
    pub clip_from_scene: [f32; 16],
    light_from_scene: [[f32; 4]; 3],
    forward: [f32; 3],
    perspective: f32,
    right: [f32; 4],
    up: [f32; 4],
    eye: [f32; 3],
    pub time: f32,
    to_sun: [f32; 3],
    pub exposure: f32,
    sun: [f32; 4],
    ambient: [f32; 4],
    pub background: [f32; 4],
    sky: [[f32; 4]; 3],
    fog: [f32; 4],
    cascades: [[f32; 4]; MAX_CASCADES],
    cascade_ends: [f32; 4],
    fade_end: f32,
    fade_rate: f32,
    depth_per_unit: f32,
    gap: f32,
    fog_start: f32,
    fog_rate: f32,
    pub slices_start: f32,
    pub slices_rate: f32,
    pub cluster_grid: [u32; 3],
    pub clusters_start: u32,
    /// Their start and end in the data.
    pub environments: [u32; 4],
    padding: [[f32; 4]; 5],
}

// An array of these is bound at dynamic offsets, which must be multiples of 256.
const _: () = assert!(size_of::<Uniforms>() == 2 * 256);

impl Uniforms {
    pub fn new(camera: &Camera) -> Self {
        // An orthographic camera's parallel rays would all sample one sky color, so spread them like a wide lens.
        let spread = if camera.is_perspective { camera.half_size } else { Vec2::Y };
        Self {
            clip_from_scene: camera.clip_from_scene.to_cols_array(),
            forward: camera.forward().to_array(),
            perspective: f32::from(camera.is_perspective),
            right: padded(camera.rotation * Vec3::X * spread.x),
            up: padded(camera.rotation * Vec3::Y * spread.y),
            eye: camera.position.to_array(),
            ..Self::zeroed()
        }
    }

    /// Without a `sky`, specular surfaces reflect a gradient made from the lights, brighter above than below.
    pub fn set_light(&mut self, light_from_scene: Mat3, sun: Vec3, ambient: Vec3, sky: Option<[Vec3; 3]>) {
        self.light_from_scene = [0, 1, 2].map(|column| padded(light_from_scene.col(column)));
        self.to_sun = light_from_scene.row(2).to_array();
        self.sun = padded(sun);
        self.ambient = padded(ambient);
        self.sky = sky.unwrap_or([0.55, 0.25, 0.0].map(|share| ambient + sun * share)).map(padded);
    }

    pub fn set_fog(&mut self, fog: ExtractedFog) {
        self.fog = fog.color.clamp(Vec4::ZERO, Vec4::ONE).to_array();
        self.fog_start = fog.start;
        self.fog_rate = (fog.end - fog.start).max(1e-3).recip();
    }

    pub fn set_shadows(&mut self, fit: &ShadowFit) {
        self.cascade_ends = [f32::MAX; 4];
        for (index, cascade) in fit.cascades.iter().enumerate() {
            self.cascades[index] = cascade.origin.extend(cascade.texel).to_array();
            if index + 1 < fit.cascades.len() {
                self.cascade_ends[index] = cascade.end;
            }
        }
        self.fade_end = fit.fade_end;
        self.fade_rate = fit.fade_length.recip();
        self.depth_per_unit = fit.depth_span.recip();
    }
}

fn padded(vector: Vec3) -> [f32; 4] {
    vector.extend(0.0).to_array()
}
