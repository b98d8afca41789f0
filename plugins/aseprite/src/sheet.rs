//! The assets that are made from a file of either kind.

use kumiki::prelude::*;

use crate::{exported, native};

/// A file's frames, all of one size, and what it says about them.
pub struct Document {
    pub frames: Vec<Vec<[u8; 4]>>,
    pub info: Info,
}

#[derive(Clone, Default, Field)]
pub struct Info {
    pub size: UVec2,
    pub seconds: Vec<f32>,
    pub tags: Vec<Tag>,
    pub slices: Vec<(String, Vec<SliceKey>)>,
}

#[derive(Clone, Default, Field)]
pub struct Tag {
    pub name: String,
    pub first: u32,
    pub last: u32,
    pub is_reversed: bool,
    pub is_ping_pong: bool,
    /// How many passes it plays, or 0 for no end.
    pub repeats: u32,
}

/// In pixels from the top left. It applies from `frame` on.
#[derive(Clone, Default, Field)]
pub struct SliceKey {
    pub frame: u32,
    pub corner: IVec2,
    pub size: UVec2,
    pub pivot: Option<IVec2>,
    pub border: [u32; 4],
}

impl Info {
    /// The columns and rows of the sheet.
    pub fn grid(&self) -> UVec2 {
        let count = self.seconds.len().max(1) as u32;
        let columns = count.min(ImageData::SIDE_LIMIT / self.size.x.max(1)).max(1);
        UVec2::new(columns, count.div_ceil(columns))
    }

    /// Called before any frame is drawn, so that an absurd size costs nothing.
    pub fn check(&self) -> Result {
        let (count, limit) = (self.seconds.len() as u32, ImageData::SIDE_LIMIT);
        if count == 0 || self.size.min_element() == 0 || self.size.saturating_mul(self.grid()).max_element() > limit {
            let UVec2 { x, y } = self.size;
            return Err(Error::new(format!(
                "it has {count} frames of {x} × {y}, and they must fill 1 to {limit} × {limit} pixels"
            )));
        }
        let outside = self.tags.iter().find(|tag| tag.first > tag.last || tag.last >= count);
        outside
            .map_or(Ok(()), |tag| Err(Error::new(format!("the tag {:?} names frames that it does not have", tag.name))))
    }
}

/// The left, top, right and bottom edges around a nine-slice's center, which is X, Y, width and height.
pub fn border([x, y, width, height]: [i64; 4], size: UVec2) -> [u32; 4] {
    [x, y, i64::from(size.x) - x - width, i64::from(size.y) - y - height].map(|edge| edge.max(0) as u32)
}

fn read(file: &Import, source: Asset, layers: &[String]) -> Result<Document> {
    match (source.name().to_lowercase().ends_with(".json"), layers) {
        (true, []) => exported::read(file, source),
        (true, _) => Err(Error::new(format!("{source} is an exported sheet, which has no layers to choose from"))),
        (false, _) => native::read(&file.read_bytes(source)?, layers),
    }
}

/// The first frame. Each slice is a part, as in `ui.aseprite#button`.
#[importer(extensions = ["aseprite", "ase", "aseprite.json"])]
fn first_frame(file: &Import) -> Result<ImageData> {
    let Document { mut frames, info } = read(file, file.path().into(), &[])?;
    let mut names = IndexSet::new();
    for (name, key) in info.slices.iter().filter_map(|(name, keys)| Some((name, keys.first()?))) {
        let Some(frame) = frames.get(key.frame as usize).filter(|_| key.size.min_element() > 0 && names.insert(name))
        else {
            continue;
        };
        let pixel = |x: u32, y: u32| {
            let at = key.corner.saturating_add_unsigned(UVec2::new(x, y)).as_uvec2();
            if at.cmplt(info.size).all() { frame[(at.y * info.size.x + at.x) as usize] } else { [0; 4] }
        };
        file.add_part(name, &ImageData::from_fn(key.size.x, key.size.y, pixel))?;
    }
    Ok(ImageData::new(info.size.x, info.size.y, frames.swap_remove(0)))
}

/// All frames in a grid, with only these layers, or else with the visible ones. Its part `info` describes them.
#[generator]
pub fn frames(file: &Import, source: Asset, layers: Vec<String>) -> Result<ImageData> {
    let Document { frames, info } = read(file, source, &layers)?;
    let (grid, UVec2 { x: width, y: height }) = (info.grid(), info.size);
    file.add_part("info", &info)?;
    Ok(ImageData::from_fn(grid.x * width, grid.y * height, |x, y| {
        frames
            .get((y / height * grid.x + x / width) as usize)
            .map_or([0; 4], |it| it[(y % height * width + x % width) as usize])
    }))
}
