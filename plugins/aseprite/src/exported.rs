//! Reads the JSON and the image of Aseprite's "Export Sprite Sheet", as a hash or an array, trimmed or not.

use kumiki::prelude::*;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::sheet::{Document, Info, SliceKey, Tag, border};

#[derive(Deserialize)]
struct Sheet {
    frames: Json,
    meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    image: String,
    #[serde(default)]
    frame_tags: Vec<FrameTag>,
    #[serde(default)]
    slices: Vec<Slice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    frame: Area,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Area,
    source_size: Area,
    duration: f32,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Area {
    x: i32,
    y: i32,
    w: u32,
    h: u32,
}

#[derive(Deserialize)]
struct FrameTag {
    name: String,
    from: u32,
    to: u32,
    direction: String,
    repeat: Option<String>,
}

#[derive(Deserialize)]
struct Slice {
    name: String,
    keys: Vec<Key>,
}

#[derive(Deserialize)]
struct Key {
    frame: u32,
    bounds: Area,
    center: Option<Area>,
    pivot: Option<Area>,
}

impl Area {
    fn corner(self) -> IVec2 {
        IVec2::new(self.x, self.y)
    }

    fn size(self) -> UVec2 {
        UVec2::new(self.w, self.h)
    }
}

pub fn read(file: &Import, source: Asset) -> Result<Document> {
    let not_a_sheet =
        |error: serde_json::Error| Error::new(format!("{source} is not a sheet that Aseprite exported: {error}"));
    let Sheet { frames, meta } = serde_json::from_str(&file.read_text(source)?).map_err(not_a_sheet)?;
    let frames = if let Json::Object(named) = frames { named.into_values().collect() } else { frames };
    let frames: Vec<Frame> = serde_json::from_value(frames).map_err(not_a_sheet)?;
    let tag = |tag: FrameTag| Tag {
        name: tag.name,
        first: tag.from,
        last: tag.to,
        is_reversed: tag.direction.ends_with("reverse"),
        is_ping_pong: tag.direction.starts_with("pingpong"),
        repeats: tag.repeat.and_then(|count| count.parse().ok()).unwrap_or(0),
    };
    let key = |Key { frame, bounds, center, pivot }: Key| SliceKey {
        frame,
        corner: bounds.corner(),
        size: bounds.size(),
        pivot: pivot.map(Area::corner),
        border: center.map_or([0; 4], |it| border([it.x.into(), it.y.into(), it.w.into(), it.h.into()], bounds.size())),
    };
    let info = Info {
        size: frames.iter().map(|frame| frame.source_size.size()).fold(UVec2::ZERO, UVec2::max),
        seconds: frames.iter().map(|frame| frame.duration / 1000.0).collect(),
        tags: meta.frame_tags.into_iter().map(tag).collect(),
        slices: meta.slices.into_iter().map(|it| (it.name, it.keys.into_iter().map(key).collect())).collect(),
    };
    info.check()?;

    let path = source.name();
    let image = file.read_image(format!("{}{}", &path[..path.rfind('/').map_or(0, |slash| slash + 1)], meta.image))?;
    let untrimmed = |(index, Frame { frame, rotated, sprite_source_size, .. }): (usize, &Frame)| {
        let end = frame.corner().as_uvec2().saturating_add(frame.size());
        if *rotated || end.x > image.width || end.y > image.height {
            return Err(Error::new(format!(
                "frame {index} is rotated, or lies outside {}; export the sheet again",
                meta.image
            )));
        }
        let pixels = ImageData::from_fn(info.size.x, info.size.y, |x, y| {
            let inside = UVec2::new(x, y).as_ivec2().wrapping_sub(sprite_source_size.corner()).as_uvec2();
            let at = inside.wrapping_add(frame.corner().as_uvec2());
            if inside.cmplt(frame.size()).all() { image.pixels[(at.y * image.width + at.x) as usize] } else { [0; 4] }
        });
        Ok(pixels.pixels)
    };
    Ok(Document { frames: frames.iter().enumerate().map(untrimmed).collect::<Result<_>>()?, info })
}
