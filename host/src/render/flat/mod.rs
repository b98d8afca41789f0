//! Sprites, flat shapes and text.

use glam::Vec2;

use super::LayerList;
use super::device::Gpu;
use super::targets::ColorFormat;

/// What is flat in one layer.
#[derive(Debug, Default)]
pub struct FlatList {}

impl FlatList {
    pub fn is_empty(&self) -> bool {
        true
    }
}

pub(super) struct FlatRenderer {}

impl FlatRenderer {
    pub fn new(_gpu: &Gpu, _color: ColorFormat) -> Self {
        Self {}
    }

    /// Uploads what `layers` need for a viewport of `size` pixels.
    pub fn prepare(&mut self, _gpu: &Gpu, _layers: &[LayerList], _size: Vec2) {}

    /// Records one of the prepared layers at the end of its pass, and returns the number of draw calls.
    pub fn record(&self, _pass: &mut wgpu::RenderPass<'_>, _layer: usize) -> u32 {
        0
    }

    /// Frees what belongs to assets that are gone, and counts the rest.
    pub fn sweep(&mut self) -> usize {
        0
    }
}
