//! Splits a model into submeshes that take one draw call each.
//!
//! Small rigid parts that share a material are merged, so a figure with six limbs takes as many draw calls as a cube.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Vec3};
use kumiki_importers::model::{AlphaMode, Bounds, ModelFile, ModelVertex, Primitive, Property, Topology};

/// A larger model is likely a level, whose parts are better culled one by one.
const MERGED_VERTEX_LIMIT: usize = 1 << 16;

/// How a submesh's vertices are transformed to model space.
#[derive(Clone, Debug)]
pub enum TransformMode {
    /// The vertices are already in model space.
    Baked,
    /// Each vertex has the index of the node that it follows.
    RigidSkin,
    /// The submesh is drawn once for each of these parts, which are either all skinned or all unskinned.
    Parts(Vec<usize>),
}

pub(super) fn split_model(file: &ModelFile, mut visit: impl FnMut(&Primitive, TransformMode)) {
    let mut parts_of: BTreeMap<(usize, bool), Vec<usize>> = BTreeMap::new();
    for (index, part) in file.parts.iter().enumerate() {
        parts_of.entry((part.mesh, part.skin.is_some())).or_default().push(index);
    }
    let may_merge = may_merge(file);
    let mut mergeable: BTreeMap<_, Vec<(&Primitive, &[usize])>> = BTreeMap::new();
    for (&(mesh, is_skinned), parts) in &parts_of {
        for primitive in &file.meshes[mesh].primitives {
            let is_rigid = !is_skinned && primitive.morphs.is_empty();
            // Transparent parts are sorted one by one.
            if may_merge && is_rigid && file.materials[primitive.material].alpha != AlphaMode::Blend {
                let kind = (primitive.material, primitive.topology, primitive.has_normals, has_tangents(primitive));
                mergeable.entry(kind).or_default().push((primitive, parts));
            } else {
                visit(primitive, TransformMode::Parts(parts.clone()));
            }
        }
    }
    for alike in mergeable.values() {
        match alike[..] {
            [(primitive, parts)] => visit(primitive, TransformMode::Parts(parts.to_vec())),
            _ => visit(
                &merge(file, alike),
                if file.is_animated { TransformMode::RigidSkin } else { TransformMode::Baked },
            ),
        }
    }
}

pub(super) fn has_tangents(primitive: &Primitive) -> bool {
    primitive.has_normals && primitive.vertices.first().is_some_and(|vertex| vertex.tangent[3] != 0.0)
}

/// Merging bakes in each triangle's winding, so no clip may mirror a node or undo a mirror.
fn may_merge(file: &ModelFile) -> bool {
    let primitives = file.parts.iter().flat_map(|part| &file.meshes[part.mesh].primitives);
    let size: usize = primitives.map(|primitive| primitive.vertices.len().max(primitive.indices.len() / 6)).sum();
    let mirrors = file.clips.iter().flat_map(|clip| &clip.channels).any(|channel| match channel.property {
        Property::Scale { node } => {
            channel.values.iter().chain(&file.nodes[node].transform.scale.to_array()).any(|&scale| scale < 0.0)
        }
        _ => false,
    });
    size <= MERGED_VERTEX_LIMIT && file.nodes.len() <= usize::from(u16::MAX) && !mirrors
}

fn merge(file: &ModelFile, alike: &[(&Primitive, &[usize])]) -> Primitive {
    let (vertices, indices, morphs) = (Vec::new(), Vec::new(), Vec::new());
    let mut merged = Primitive { vertices, indices, morphs, bounds: Bounds::EMPTY, ..*alike[0].0 };
    for &(primitive, parts) in alike {
        for node in parts.iter().map(|&part| file.parts[part].node) {
            let (matrix, first, start) = (&file.rest.nodes[node], merged.vertices.len() as u32, merged.indices.len());
            merged.vertices.extend(primitive.vertices.iter().map(|vertex| match file.is_animated {
                false => transformed(vertex, matrix),
                true => ModelVertex { joints: [node as u16; 4], weights: [1.0, 0.0, 0.0, 0.0], ..*vertex },
            }));
            merged.indices.extend(primitive.indices.iter().map(|index| first + index));
            if primitive.topology == Topology::Triangles && Mat3::from_mat4(*matrix).determinant() < 0.0 {
                merged.indices[start..].chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
            }
            merged.bounds = merged.bounds.union(primitive.bounds.transformed(matrix));
        }
    }
    merged
}

fn transformed(vertex: &ModelVertex, matrix: &Mat4) -> ModelVertex {
    let linear @ Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(*matrix);
    let handedness = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
    let normal = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * Vec3::from(vertex.normal) * handedness;
    let tangent = (linear * Vec3::from_slice(&vertex.tangent)).normalize_or_zero();
    ModelVertex {
        position: matrix.transform_point3(vertex.position.into()).to_array(),
        normal: normal.normalize_or_zero().to_array(),
        tangent: tangent.extend(vertex.tangent[3] * handedness).to_array(),
        ..*vertex
    }
}
