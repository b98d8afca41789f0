//! Lays out the buffer from which `quad.wgsl` reads materials, and what the sprites of a slice share.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

use super::quad::{ClipBasis, Fill, last_level};
use super::{Cells, DrawList2d, Item, Plane, SpriteSlice};
use crate::ShaderData;
use crate::camera::Camera;

/// One layer, as the items are projected.
pub struct Projection<'a> {
    pub list: &'a DrawList2d,
    pub camera: &'a Camera,
    /// The viewport's corner and size in pixels.
    pub corner: Vec2,
    pub size: Vec2,
    pub time: f32,
}

#[derive(Default)]
pub struct QuadData {
    pub rows: Vec<[f32; 4]>,
    /// The offsets of the current layer's matrices: for the world, and for anchored items.
    views: [u32; 2],
}

impl QuadData {
    /// Whether another material and slice fit.
    pub fn has_room(&self) -> bool {
        self.rows.len() < ShaderData::LIMIT - 64
    }

    pub fn begin_layer(&mut self, Projection { list, camera, size, .. }: &Projection<'_>) {
        if !list.materials.is_empty() {
            let screen = Mat4::from_scale((Vec2::new(size.y / size.x, 1.0) * 2.0 / list.screen_height).extend(1.0));
            self.views = [(camera.clip_from_scene, camera.position), (screen, Vec3::ZERO)].map(|(to_clip, eye)| {
                let columns = [to_clip.inverse(), to_clip].into_iter().flat_map(|matrix| matrix.to_cols_array_2d());
                self.add(columns.chain([eye.extend(0.0).to_array()]))
            });
        }
    }

    /// Returns the offset of the material's own rows, which two others precede.
    pub fn add_material(&mut self, rows: &[[f32; 4]], item: &Item, origin: Vec4, time: f32, image_size: UVec2) -> u32 {
        let view = self.views[usize::from(item.plane.anchor.is_some())];
        self.add([origin.to_array(), [view as f32, time, image_size.x as f32, image_size.y as f32]]);
        self.add(rows.iter().copied())
    }

    pub fn add_slice(&mut self, slice: &SpriteSlice, item: &Item, layer: &Projection<'_>, material: u32) -> u32 {
        let basis =
            |x: Vec3, y: Vec3| ClipBasis::of(&Plane { x, y, ..item.plane }, layer.list, layer.camera, layer.size);
        let [x, y, z] = slice.axes;
        let (own, sprite, whole) =
            (basis(x, y), basis(item.plane.x, item.plane.y), slice.image.map_or(UVec2::ONE, |it| it.1));
        let SpriteSlice { cells: Cells { corner, size: cell, stride, grid }, size, pivot, flip, .. } = *slice;
        let snaps_to = if slice.nearest && sprite.is_axis_aligned() { layer.size } else { Vec2::ZERO };
        let fill = match slice.image {
            None => Fill::Plain,
            Some(_) if slice.nearest => Fill::NearestImage,
            Some(_) => Fill::SmoothImage,
        };
        let start = self.add([own.x, own.y, basis(z, z).x, own.origin, sprite.x, sprite.y].map(|it| it.to_array()));
        self.add([
            item.color,
            [cell.x, cell.y, grid.x, grid.element_product()].map(|it| it as f32),
            [size.x, size.y, pivot.x, pivot.y],
            [flip.x, flip.y, last_level(corner | stride, cell, whole) as f32, 0.0],
            [fill as u32 as f32, material as f32, snaps_to.x, snaps_to.y],
            [corner.x, corner.y, stride.x, stride.y].map(|it| it as f32),
        ]);
        start
    }

    fn add(&mut self, rows: impl IntoIterator<Item = [f32; 4]>) -> u32 {
        let start = self.rows.len() as u32;
        self.rows.extend(rows);
        start
    }
}
