//! Sprites, sprite sheets and frame animation.

use std::ops::Range;

use glam::{UVec2, Vec2};

use crate::{Asset, Color, component};

/// Draws an image, a region of one, or one cell of a sprite sheet, in the object's XY plane.
#[component(of = "Sprite")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Sprite {
    /// The image. Without one, the sprite is a plain square.
    pub path: Asset,
    /// The size in units. If one side is 0, the aspect ratio is kept. If both are 0, the image's pixel size is used.
    pub size: Vec2,
    /// Multiplies the image's colors.
    pub color: Color,
    /// The point that is at the object's position: (0, 0) is the bottom left corner and (1, 1) the top right.
    pub pivot: Vec2,
    /// How many cells the sheet has from left to right.
    pub columns: u32,
    /// How many cells the sheet has from top to bottom.
    pub rows: u32,
    /// The cell to show, counted from 0 in reading order. It wraps around past the last cell.
    pub frame: u32,
    /// Mirrors the sprite horizontally, about the pivot.
    pub flip_x: bool,
    /// Mirrors the sprite vertically, about the pivot.
    pub flip_y: bool,
    /// Uses nearest-neighbor filtering, for pixel art.
    pub nearest: bool,
    /// Always faces the camera.
    pub billboard: bool,
    /// The part of the image to use: X, Y, width and height in pixels, from the top left. A side of 0 reaches to the
    /// image's edge. `columns` and `rows` cut this part into cells.
    pub region: [u32; 4],
    /// The gap between cells, in pixels.
    pub spacing: UVec2,
    /// Makes it a nine-slice: the left, top, right and bottom edges, in pixels, keep their thickness at any `size`.
    pub border: [u32; 4],
    /// Fills `size` by repeating the image, or the middle parts of a nine-slice, instead of stretching it.
    pub tiled: bool,
}

impl Sprite {
    /// A whole image at its natural size, centered on its object.
    pub fn new(path: impl Into<Asset>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// A sprite sheet that shows its first cell.
    pub fn sheet(path: impl Into<Asset>, columns: u32, rows: u32) -> Self {
        Self { columns, rows, ..Self::new(path) }
    }

    /// Returns this sprite with the given size in units.
    #[must_use]
    pub const fn with_size(self, width: f32, height: f32) -> Self {
        Self { size: Vec2::new(width, height), ..self }
    }

    /// Returns this sprite with the given tint.
    #[must_use]
    pub const fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// How many cells the sheet has; at least 1.
    #[inline]
    pub fn cell_count(&self) -> u32 {
        self.columns.max(1).saturating_mul(self.rows.max(1))
    }
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            path: Asset::NONE,
            size: Vec2::ZERO,
            color: Color::WHITE,
            pivot: Vec2::splat(0.5),
            columns: 1,
            rows: 1,
            frame: 0,
            flip_x: false,
            flip_y: false,
            nearest: false,
            billboard: false,
            region: [0; 4],
            spacing: UVec2::ZERO,
            border: [0; 4],
            tiled: false,
        }
    }
}

/// Steps the object's [`Sprite`] through cells of its sheet, on the layer's clock.
#[component(of = "SpriteAnimation")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct SpriteAnimation {
    /// The first cell.
    pub first: u32,
    /// The number of cells; 0 means all from `first` on.
    pub count: u32,
    /// Cells per second; 0 holds the current cell.
    pub fps: f32,
    /// Whether to start over after the last cell. If not, the animation holds that cell.
    pub looping: bool,
    /// Whether an animation that does not loop has finished showing its last cell. The engine sets this.
    #[field(runtime)]
    pub ended: bool,
    /// The playback position in cells from `first`, including the fraction of the current cell.
    #[field(runtime)]
    pub progress: f64,
}

impl SpriteAnimation {
    /// An animation that loops over these cells, such as `4..8`.
    pub const fn new(cells: Range<u32>, fps: f32) -> Self {
        let count = if cells.end > cells.start { cells.end - cells.start } else { 1 };
        Self { first: cells.start, count, fps, looping: true, ended: false, progress: 0.0 }
    }

    /// An animation that plays these cells once.
    pub const fn once(cells: Range<u32>, fps: f32) -> Self {
        Self { looping: false, ..Self::new(cells, fps) }
    }

    /// Switches to `other`. If that has the same cells and `looping`, only `fps` changes and playback continues, so
    /// this can be called every frame.
    pub fn play(&mut self, other: Self) {
        let is_same = (self.first, self.count, self.looping) == (other.first, other.count, other.looping);
        *self = if is_same { Self { fps: other.fps, ..*self } } else { other };
    }

    /// Returns how many cells the animation plays on the sheet of `sprite`; at least 1.
    #[inline]
    pub fn length(&self, sprite: &Sprite) -> u32 {
        if self.count > 0 { self.count } else { sprite.cell_count().saturating_sub(self.first).max(1) }
    }

    /// Returns the animation's current cell on the sheet of `sprite`.
    #[inline]
    pub fn frame(&self, sprite: &Sprite) -> u32 {
        self.first.saturating_add((self.progress as u32).min(self.length(sprite) - 1))
    }
}

impl Default for SpriteAnimation {
    fn default() -> Self {
        Self { first: 0, count: 0, fps: 10.0, looping: true, ended: false, progress: 0.0 }
    }
}
