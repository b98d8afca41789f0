//! What an importer makes of one tile layer.

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_3};

use kumiki::Bytes;
use kumiki::prelude::*;

use crate::grid::{Grid, Orientation, flip_y};

/// The high bits of a tile, as in Tiled. In a hexagonal map the last two turn it by 60 and 120 degrees.
pub const FLIP_X: u32 = 1 << 31;
pub const FLIP_Y: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;
const TURN_TWICE: u32 = 1 << 28;
pub const NUMBER: u32 = TURN_TWICE - 1;

pub const CHUNK: i32 = 16;
/// For one layer.
pub const CELL_LIMIT: u64 = 1 << 24;
const COORDINATE_LIMIT: i32 = 1 << 24;

#[derive(Clone, Default, Field)]
pub struct LayerData {
    pub grid: Grid,
    pub tileset: Tileset,
    /// A cell can hold a stack of tiles. The first of these has the lowest.
    pub stacks: Vec<Cells>,
}

/// All of a map's tiles, which are numbered from 1.
#[derive(Clone, Default, Field)]
pub struct Tileset {
    /// By the number of each one's first tile.
    pub sheets: BTreeMap<u32, Sheet>,
    pub details: BTreeMap<u32, Details>,
}

#[derive(Clone, Default, Field)]
pub struct Sheet {
    /// Its `size` is that of one tile.
    pub sprite: Sprite,
    /// From a cell's bottom left corner to the tile's.
    pub offset: Vec2,
}

#[derive(Clone, Default, Field)]
pub struct Details {
    pub info: TileInfo,
    /// Tiles and their seconds.
    pub animation: Vec<(u32, f32)>,
    pub outlines: Vec<Outline>,
}

/// What the map's editor says about a tile.
#[derive(Clone, Default, Field)]
pub struct TileInfo {
    /// Its class in Tiled, or the name of an int grid's value in LDtk.
    pub class: String,
    pub properties: IndexMap<String, Value>,
}

#[derive(Clone, Default, PartialEq, Field)]
pub struct Outline {
    /// As fractions of the tile's size from its center, with Y up.
    pub points: Vec<Vec2>,
    pub is_closed: bool,
    pub is_one_way: bool,
}

impl Outline {
    pub const WHOLE: [Vec2; 4] = [vec2(-0.5, 0.5), vec2(0.5, 0.5), vec2(0.5, -0.5), vec2(-0.5, -0.5)];

    pub fn whole(is_one_way: bool) -> Self {
        Self { points: Self::WHOLE.into(), is_closed: true, is_one_way }
    }
}

/// Square chunks of little-endian tiles. An empty chunk is absent.
#[derive(Clone, Default, Field)]
pub struct Cells(IndexMap<(i32, i32), Bytes>);

impl Cells {
    fn locate(at: IVec2) -> ((i32, i32), usize) {
        let inside = at.rem_euclid(IVec2::splat(CHUNK));
        (at.div_euclid(IVec2::splat(CHUNK)).into(), (inside.y * CHUNK + inside.x) as usize)
    }

    pub fn get(&self, at: IVec2) -> u32 {
        let (chunk, index) = Self::locate(at);
        self.0.get(&chunk).map_or(0, |chunk| u32::from_le_bytes(chunk.0.as_chunks().0[index]))
    }

    pub fn set(&mut self, at: IVec2, tile: u32) -> Result {
        if self.count() > 2 * CELL_LIMIT
            || at.cmplt(IVec2::splat(-COORDINATE_LIMIT)).any()
            || at.max_element() > COORDINATE_LIMIT
        {
            return Err(Error::new(format!(
                "a layer has at most {CELL_LIMIT} cells, within {COORDINATE_LIMIT} of the origin"
            )));
        }
        let (chunk, index) = Self::locate(at);
        let chunk = self.0.entry(chunk).or_insert_with(|| Bytes(vec![0; (CHUNK * CHUNK * 4) as usize]));
        chunk.0.as_chunks_mut().0[index] = tile.to_le_bytes();
        Ok(())
    }

    /// How many cells it has room for.
    pub fn count(&self) -> u64 {
        self.0.len() as u64 * (CHUNK * CHUNK) as u64
    }

    /// The filled cells of the chunks that are wanted.
    pub fn filled(&self, is_wanted: impl Fn(IVec2) -> bool) -> impl Iterator<Item = (IVec2, u32)> {
        self.0.iter().filter(move |(chunk, _)| is_wanted((**chunk).into())).flat_map(|(&chunk, tiles)| {
            let at = move |index: i32| IVec2::from(chunk) * CHUNK + IVec2::new(index % CHUNK, index / CHUNK);
            (0..).map(at).zip(tiles.0.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it))).filter(|it| it.1 != 0)
        })
    }
}

impl Tileset {
    /// The tile's sheet, and its frame there.
    pub fn find(&self, tile: u32) -> Option<(&Sheet, u32)> {
        let (first, sheet) = self.sheets.range(..=tile & NUMBER).next_back()?;
        Some((sheet, (tile & NUMBER) - first)).filter(|it| it.1 < sheet.sprite.cell_count())
    }

    /// Which tile an animated one shows at this time.
    pub fn animated(&self, tile: u32, time: f64) -> u32 {
        let frames = self.details.get(&(tile & NUMBER)).map_or(&[][..], |it| &it.animation);
        frame_at(frames, time).map_or(tile, |shown| shown | tile & !NUMBER)
    }
}

pub fn frame_at<T: Copy>(frames: &[(T, f32)], time: f64) -> Option<T> {
    let mut left = time % frames.iter().map(|frame| f64::from(frame.1)).sum::<f64>();
    let is_current = |frame: &&(T, f32)| {
        left -= f64::from(frame.1);
        left < 0.0
    };
    frames.iter().find(is_current).or(frames.first()).map(|frame| frame.0)
}

impl LayerData {
    /// A tile as it is drawn in a cell, relative to the layer's object.
    pub fn place(&self, at: IVec2, tile: u32) -> Option<(&Sheet, SpriteInstance)> {
        let ((sheet, frame), has) = (self.tileset.find(tile)?, |flag: u32| tile & flag != 0);
        let sign = |flag: u32| if has(flag) { -1.0 } else { 1.0 };
        let (size, is_hexagonal) =
            (sheet.sprite.size, matches!(self.grid.orientation, Orientation::Staggered { side: 0.1.., .. }));
        let (rotation, signs, covered) = if is_hexagonal {
            let sixths = f32::from(has(FLIP_DIAGONAL)) + 2.0 * f32::from(has(TURN_TWICE));
            (-sixths * FRAC_PI_3, vec2(sign(FLIP_X), sign(FLIP_Y)), size)
        } else if has(FLIP_DIAGONAL) {
            (-FRAC_PI_2, vec2(sign(FLIP_Y), -sign(FLIP_X)), vec2(size.y, size.x))
        } else {
            (0.0, vec2(sign(FLIP_X), sign(FLIP_Y)), size)
        };
        let position =
            (flip_y(self.grid.corner(at) + Vec2::Y * self.grid.cell + sheet.offset) + covered / 2.0).extend(0.0);
        Some((sheet, SpriteInstance { position, rotation, size: size * signs, frame, color: Color::WHITE }))
    }
}
