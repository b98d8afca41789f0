//! Gives the primitives that are compressed with Draco plain accessors.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::mesh::{Mode, Primitive};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};
use kumiki_base::Context;
use serde_json::Value;

use super::document::Document;
use super::limits::{FILE_BYTES, INDEX_LIMIT, VERTEX_LIMIT};
use super::{Result, invalid, item};

pub fn decompress(document: &mut Document<'_>) -> Result<()> {
    let mut meshes = std::mem::take(&mut document.root.meshes);
    for (index, mesh) in meshes.iter_mut().enumerate() {
        for primitive in &mut mesh.primitives {
            if let Some(source) =
                primitive.extensions.as_mut().and_then(|it| it.others.remove("KHR_draco_mesh_compression"))
            {
                decode(document, primitive, &source).context(format_args!("mesh {index}"))?;
            }
        }
    }
    document.root.meshes = meshes;
    Ok(())
}

fn decode(document: &mut Document<'_>, primitive: &mut Primitive, source: &Value) -> Result<()> {
    let view = source["bufferView"].as_u64().and_then(|it| u32::try_from(it).ok());
    let input = document.view(Index::new(view.ok_or_else(|| invalid("its Draco data has no `bufferView`"))?))?.0;
    let limits = DecodeLimits::default()
        .with_max_points(VERTEX_LIMIT)
        .with_max_faces(INDEX_LIMIT / 3)
        .with_max_decoded_bytes(FILE_BYTES);
    let mut mesh = Mesh::new();
    (MeshDecoder::new().decode(&mut DecoderBuffer::new(input).with_limits(limits), &mut mesh))
        .map_err(|error| invalid(format_args!("its Draco data cannot be decoded ({error})")))?;
    for (semantic, accessor) in &mut primitive.attributes {
        let Some(id) = source["attributes"][semantic.to_string()].as_u64() else { continue };
        let found = mesh.attribute_by_unique_id(id as u32).and_then(|it| values(it, mesh.num_points()));
        let (bytes, component) = found.ok_or_else(|| invalid(format_args!("its Draco data has no attribute {id}")))?;
        let Accessor { type_, normalized, .. } = *item(&document.root.accessors, *accessor, "accessor")?;
        let Valid(shape) = type_ else { continue };
        *accessor = add_accessor(document, bytes, (component, shape, normalized))?;
    }
    if mesh.num_faces() > 0 {
        let indices = mesh.faces().iter().flatten().flat_map(|point| point.0.to_le_bytes()).collect();
        primitive.indices = Some(add_accessor(document, indices, (ComponentType::U32, Type::Scalar, false))?);
        primitive.mode = Valid(Mode::Triangles);
    }
    Ok(())
}

/// Draco stores each distinct value once, and glTF one for each vertex.
fn values(attribute: &PointAttribute, points: usize) -> Option<(Vec<u8>, ComponentType)> {
    let component = match attribute.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        _ => return None,
    };
    let (size, mut bytes) = (attribute.byte_stride() as usize, Vec::new());
    for point in 0..points as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(size)?;
        bytes.extend(attribute.buffer().data().get(start..)?.get(..size)?);
    }
    Some((bytes, component))
}

fn add_accessor(
    document: &mut Document<'_>,
    bytes: Vec<u8>,
    (component, shape, normalized): (ComponentType, Type, bool),
) -> Result<Index<Accessor>> {
    document.limits.bytes.count(bytes.len())?;
    let count = (bytes.len() / component.size() / shape.multiplicity()).into();
    let view = document.add_buffer(bytes);
    let (buffer_view, component_type) = (Some(document.root.push(view)), Valid(GenericComponentType(component)));
    let (byte_offset, extensions, extras, min, max, name, sparse) = Default::default();
    let type_ = Valid(shape);
    Ok(document.root.push(Accessor {
        buffer_view,
        byte_offset,
        count,
        component_type,
        extensions,
        extras,
        type_,
        min,
        max,
        name,
        normalized,
        sparse,
    }))
}
