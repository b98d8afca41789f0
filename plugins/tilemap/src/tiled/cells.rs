//! Decodes the tiles of a layer.

use std::io::Read;

use base64::Engine;
use kumiki::prelude::*;
use serde_json::Value as Json;

use super::format::LayerContent;
use crate::data::{CELL_LIMIT, Cells, NUMBER, Tileset};

pub fn read(layer: &LayerContent, tileset: &Tileset) -> Result<Cells> {
    let whole = layer.data.iter().map(|data| (IVec2::ZERO, layer.width, layer.height, data));
    let chunks = layer.chunks.iter().map(|it| (IVec2::new(it.x, it.y), it.width, it.height, &it.data));
    let (mut cells, mut total) = (Cells::default(), 0u64);
    for (corner, width, height, data) in whole.chain(chunks) {
        let count = u64::from(width) * u64::from(height);
        total = total.saturating_add(count);
        if total > CELL_LIMIT {
            return Err(Error::new(format!("it has {total} cells, and the limit is {CELL_LIMIT}")));
        }
        let tiles = decode(data, &layer.compression, count)?;
        if tiles.len() as u64 != count {
            return Err(Error::new(format!("its data has {} tiles, but it is {width} × {height}", tiles.len())));
        }
        for (index, tile) in (0..).zip(tiles).filter(|(_, tile)| tile & NUMBER != 0) {
            let at = corner.saturating_add(UVec2::new(index % width, index / width).as_ivec2());
            if tileset.find(tile).is_none() {
                return Err(Error::new(format!("the cell at {at} has tile {}, which is in no tileset", tile & NUMBER)));
            }
            cells.set(at, tile)?;
        }
    }
    Ok(cells)
}

fn decode(data: &Json, compression: &str, count: u64) -> Result<Vec<u32>> {
    let Json::String(text) = data else { return crate::json::convert(data.clone()) };
    let damaged = |error: &dyn std::fmt::Display| Error::new(format!("its data is damaged: {error}"));
    let packed = base64::prelude::BASE64_STANDARD
        .decode(text.split_whitespace().collect::<String>())
        .map_err(|it| damaged(&it))?;
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|it| damaged(&it))?),
        other => return Err(Error::new(format!("the compression {other:?} is unknown"))),
    };
    let mut bytes = Vec::new();
    reader.take(4 * count + 4).read_to_end(&mut bytes).map_err(|it| damaged(&it))?;
    Ok(bytes.as_chunks().0.iter().map(|&tile| u32::from_le_bytes(tile)).collect())
}
