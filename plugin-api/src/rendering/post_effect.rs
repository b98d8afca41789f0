//! Post effects.

use crate::{Asset, component};

/// Runs a shader over each camera's picture once the object's layer has been drawn. A layer's effects run in update
/// order, and the layers above it are not affected.
#[component(of = "PostEffect")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct PostEffect {
    /// A WGSL file with `fn effect(pixel: Pixel) -> vec4f`.
    pub shader: Asset,
    /// Numbers for the shader, which reads them as `pixel.params`.
    pub params: [f32; 4],
    /// The size of the effect's output, as a fraction of the picture's, above 0 and at most 1. The next effect reads
    /// that output through `screen`, and the last full-size picture through `original`.
    pub scale: f32,
}

impl PostEffect {
    /// An effect at full size.
    pub fn new(shader: impl Into<Asset>) -> Self {
        Self { shader: shader.into(), params: [0.0; 4], scale: 1.0 }
    }
}

impl Default for PostEffect {
    fn default() -> Self {
        Self::new(Asset::NONE)
    }
}
