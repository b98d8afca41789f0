//! Replaces the buffer views that are compressed with meshoptimizer by plain ones.

use bytemuck::cast_slice_mut;
use gltf::json::buffer::{Buffer, View};
use kumiki_base::Context;
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter::{
    decode_filter_color8, decode_filter_color16, decode_filter_exp, decode_filter_oct8, decode_filter_oct16,
    decode_filter_quat,
};
use serde_json::{Map, Value};

use super::document::Document;
use super::{Result, invalid};

fn extension(all: &Map<String, Value>) -> Option<&Value> {
    all.get("EXT_meshopt_compression").or(all.get("KHR_meshopt_compression"))
}

/// Such a buffer is only for readers without the extension, and usually has no data.
pub fn is_fallback(buffer: &Buffer) -> bool {
    buffer.extensions.as_ref().and_then(|it| extension(&it.others)).is_some_and(|it| it["fallback"] == true)
}

pub fn decompress(document: &mut Document<'_>) -> Result<()> {
    for index in 0..document.root.buffer_views.len() {
        let View { extensions, byte_stride, .. } = &document.root.buffer_views[index];
        let Some(source) = extensions.as_ref().and_then(|it| extension(&it.others)) else { continue };
        let (bytes, byte_stride) =
            (decode(document, source).context(format_args!("buffer view {index}"))?, *byte_stride);
        document.root.buffer_views[index] = View { byte_stride, ..document.add_buffer(bytes) };
    }
    Ok(())
}

fn decode(document: &Document<'_>, source: &Value) -> Result<Vec<u8>> {
    let number = |key: &str| source[key].as_u64().unwrap_or(0);
    let input = document.bytes(number("buffer") as usize, number("byteOffset"), number("byteLength"));
    let input = input.ok_or_else(|| invalid("its meshopt data reaches beyond its buffer"))?;
    let (count, stride) = (number("count") as usize, number("byteStride") as usize);
    document.limits.bytes.count(count.saturating_mul(stride))?;
    // Words, so that it is aligned for every type of item.
    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    let out: &mut [u8] = &mut cast_slice_mut(&mut words)[..count * stride];
    let (mode, filter) = (source["mode"].as_str().unwrap_or_default(), source["filter"].as_str().unwrap_or("NONE"));
    match (mode, stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => decode_vertex_buffer(out, count, stride, input).ok(),
        ("TRIANGLES", 2) if count.is_multiple_of(3) => decode_index_buffer::<u16>(cast_slice_mut(out), input).ok(),
        ("TRIANGLES", 4) if count.is_multiple_of(3) => decode_index_buffer::<u32>(cast_slice_mut(out), input).ok(),
        ("INDICES", 2) => decode_index_sequence::<u16>(cast_slice_mut(out), input).ok(),
        ("INDICES", 4) => decode_index_sequence::<u32>(cast_slice_mut(out), input).ok(),
        _ => return Err(invalid(format_args!("meshopt has no mode `{mode}` for {count} items of {stride} bytes"))),
    }
    .ok_or_else(|| invalid("its meshopt data is damaged"))?;
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => decode_filter_oct8(cast_slice_mut(out)),
        ("OCTAHEDRAL", 8) => decode_filter_oct16(cast_slice_mut(out)),
        ("QUATERNION", 8) => decode_filter_quat(cast_slice_mut(out)),
        ("EXPONENTIAL", 4..) => decode_filter_exp(cast_slice_mut(out)),
        ("COLOR", 4) => decode_filter_color8(out),
        ("COLOR", 8) => decode_filter_color16(cast_slice_mut(out)),
        _ => return Err(invalid(format_args!("meshopt has no filter `{filter}` for items of {stride} bytes"))),
    }
    Ok(out.to_vec())
}
