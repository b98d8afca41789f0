//! Reads .aseprite files.

use aseprite_loader::binary::chunks::cel::CelContent;
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerType};
use aseprite_loader::binary::chunks::slice::SliceChunk;
use aseprite_loader::binary::chunks::tags::AnimationDirection::{PingPong, PingPongReverse, Reverse};
use aseprite_loader::binary::file::parse_file;
use aseprite_loader::loader::{AsepriteFile, LayerSelection};
use kumiki::prelude::*;

use crate::sheet::{Document, Info, SliceKey, Tag, border};

const MAGIC: [u8; 2] = [0xe0, 0xa5];
/// Bits of a layer's flags.
const VISIBLE: u16 = 1;
const REFERENCE: u16 = 64;
/// The offset of the header's flags, and the bit there that says that groups have an opacity.
const FLAGS: usize = 14;
const GROUP_OPACITY: u8 = 2;

pub fn read(bytes: &[u8], wanted: &[String]) -> Result<Document> {
    let mut file = open(bytes)?;
    let tag = |tag: &aseprite_loader::loader::Tag| Tag {
        name: tag.name.clone(),
        first: (*tag.range.start()).into(),
        last: (*tag.range.end()).into(),
        is_reversed: matches!(tag.direction, Reverse | PingPongReverse),
        is_ping_pong: matches!(tag.direction, PingPong | PingPongReverse),
        repeats: tag.repeat.unwrap_or(0).into(),
    };
    let info = Info {
        size: UVec2::new(file.size().0.into(), file.size().1.into()),
        seconds: file.frames.iter().map(|frame| f32::from(frame.duration) / 1000.0).collect(),
        tags: file.tags.iter().map(tag).collect(),
        slices: file.file.slices.iter().map(slice).collect(),
    };
    info.check()?;
    for (index, image) in file.images.iter().enumerate() {
        let size = UVec2::new(image.width.into(), image.height.into()).min(UVec2::splat(ImageData::SIDE_LIMIT));
        let decoded = file.load_image(index, &mut vec![0; size.element_product() as usize * 4]);
        decoded.map_err(|error| Error::new(format!("the pixels of its cel {} are damaged: {error}", index + 1)))?;
    }
    let opacities = opacities(&file.file.layers, wanted, bytes[FLAGS] & GROUP_OPACITY != 0)?;
    let mut frames = Vec::new();
    for index in 0..file.frames.len() {
        // The library blends the layers, but knows neither groups nor a cel's own opacity and order.
        let mut order = vec![0; opacities.len()];
        for cel in
            file.file.frames[index].cels.iter().flatten().filter(|cel| usize::from(cel.layer_index) < opacities.len())
        {
            let layer = usize::from(cel.layer_index);
            (file.layers[layer].opacity, order[layer]) =
                ((opacities[layer] * f32::from(cel.opacity)).round() as u8, cel.z_index);
        }
        let z = |layer: usize| order.get(layer).map_or(0, |&z| i64::from(z));
        file.frames[index].cels.sort_by_key(|cel| (cel.layer_index as i64 + z(cel.layer_index), z(cel.layer_index)));
        let mut pixels = vec![[0; 4]; info.size.element_product() as usize];
        file.render_frame(
            index,
            pixels.as_flattened_mut(),
            &LayerSelection::Mask(opacities.iter().map(|&it| it > 0.0).collect()),
        )?;
        frames.push(pixels);
    }
    Ok(Document { frames, info })
}

fn open(bytes: &[u8]) -> Result<AsepriteFile<'_>> {
    let declared = bytes.first_chunk().map_or(0, |&size| u32::from_le_bytes(size) as usize);
    if bytes.get(4..6) != Some(&MAGIC) {
        return Err(Error::new("it is not an Aseprite file"));
    } else if bytes.len() < declared {
        return Err(Error::new(format!("it is cut short: it has {} of its {declared} bytes", bytes.len())));
    }
    // The library's own messages hold the rest of the file.
    let damaged = || Error::new("it is damaged; open it in Aseprite and save it again");
    let parsed = parse_file(bytes).map_err(|_| damaged())?;
    let has_tiles = parsed
        .frames
        .iter()
        .flat_map(|it| it.cels.iter().flatten())
        .any(|it| matches!(it.content, CelContent::CompressedTilemap { .. }));
    match parsed.layers.iter().find(|layer| !matches!(layer.layer_type, LayerType::Normal | LayerType::Group)) {
        Some(layer) => Err(Error::new(format!(
            "its layer {:?} is a tilemap, which is not supported; convert it to a normal layer",
            layer.name
        ))),
        None if has_tiles => Err(damaged()),
        None => AsepriteFile::load(bytes).map_err(|_| damaged()),
    }
}

/// Of each layer, through the groups around it. A layer that is not shown has 0.
fn opacities(layers: &[LayerChunk<'_>], wanted: &[String], groups_have_opacity: bool) -> Result<Vec<f32>> {
    if let Some(unknown) = wanted.iter().find(|name| layers.iter().all(|layer| layer.name != *name)) {
        let names: Vec<&str> = layers.iter().map(|layer| layer.name).collect();
        return Err(Error::new(format!("it has no layer {unknown:?}; its layers are {names:?}")));
    }
    let mut groups: Vec<(f32, bool)> = Vec::new();
    let opacity = |layer: &LayerChunk<'_>| {
        groups.truncate(layer.child_level.into());
        let (outer, is_outer_shown) = groups.last().copied().unwrap_or((1.0, wanted.is_empty()));
        let is_shown = is_outer_shown && layer.flags.bits() & (VISIBLE | REFERENCE) == VISIBLE
            || wanted.iter().any(|it| it == layer.name);
        let own = if layer.layer_type == LayerType::Group && !groups_have_opacity {
            1.0
        } else {
            f32::from(layer.opacity) / 255.0
        };
        groups.push((outer * own, is_shown));
        outer * own * f32::from(is_shown)
    };
    Ok(layers.iter().map(opacity).collect())
}

fn slice(slice: &SliceChunk<'_>) -> (String, Vec<SliceKey>) {
    let keys = slice.slice_keys.iter().map(|key| {
        let size = UVec2::new(key.width, key.height);
        SliceKey {
            frame: key.frame_number,
            corner: IVec2::new(key.x, key.y),
            size,
            pivot: key.pivot.map(|it| IVec2::new(it.x, it.y)),
            border: key
                .nine_patch
                .map_or([0; 4], |it| border([it.x.into(), it.y.into(), it.width.into(), it.height.into()], size)),
        }
    });
    (slice.name.to_owned(), keys.collect())
}
