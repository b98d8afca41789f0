//! The constants of a pass, laid out as `Uniforms` in `shaders/common.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec3};

use super::shadow_fit::{MAX_CASCADES, ShadowFit};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    clip_from_scene: [f32; 16],
    light_from_scene: [[f32; 4]; 3],
    forward: [f32; 4],
    sun: [f32; 4],
    ambient: [f32; 4],
    pub background: [f32; 4],
    cascades: [[f32; 4]; MAX_CASCADES],
    cascade_ends: [f32; 4],
    fade_end: f32,
    fade_rate: f32,
    depth_per_unit: f32,
    padding: f32,
}

// An array of these is bound at dynamic offsets, which must be multiples of 256.
const _: () = assert!(size_of::<Uniforms>() == 256);

impl Uniforms {
    pub fn new(clip_from_scene: Mat4) -> Self {
        Self { clip_from_scene: clip_from_scene.to_cols_array(), ..Self::zeroed() }
    }

    pub fn set_light(&mut self, light_from_scene: Mat3, sun: Vec3, ambient: Vec3) {
        self.light_from_scene = [0, 1, 2].map(|column| padded(light_from_scene.col(column)));
        self.sun = padded(sun);
        self.ambient = padded(ambient);
    }

    pub fn set_shadows(&mut self, fit: &ShadowFit, forward: Vec3) {
        self.forward = padded(forward);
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
