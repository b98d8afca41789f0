//! Meshes that plugins make. Their attributes stay in separate arrays, which go to the GPU without being interleaved.

use glam::{Vec3, Vec4};
use kumiki_base::{Result, diagnostic};

use super::import::limits::{INDEX_LIMIT, VERTEX_LIMIT};
use super::{Bounds, ModelFile, ModelMaterial, ModelPose};

/// Triangles in model space. Each list of attributes is empty, or has one item for each position.
#[derive(Debug)]
pub struct PlainMesh {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    /// sRGB.
    pub colors: Vec<[f32; 4]>,
    pub indices: Vec<u32>,
    pub bounds: Bounds,
}

/// The arrays of a mesh as a plugin gave them.
#[derive(Clone, Copy)]
pub struct MeshArrays<'a> {
    pub positions: &'a [[f32; 3]],
    pub normals: &'a [[f32; 3]],
    pub uvs: &'a [[f32; 2]],
    pub colors: &'a [[f32; 4]],
    pub indices: &'a [u32],
}

impl ModelFile {
    /// Validates and copies meshes, each with its material.
    pub fn from_arrays(parts: Vec<(MeshArrays<'_>, ModelMaterial)>) -> Result<Self> {
        let total = |count: fn(&MeshArrays<'_>) -> usize| parts.iter().map(|(mesh, _)| count(mesh) as u64).sum::<u64>();
        let (vertices, indices) = (total(|mesh| mesh.positions.len()), total(|mesh| mesh.indices.len()));
        if vertices > VERTEX_LIMIT || indices > INDEX_LIMIT {
            let limits = format!("{VERTEX_LIMIT} and {INDEX_LIMIT}");
            return Err(diagnostic!("it has {vertices} vertices and {indices} indices, and the limits are {limits}")
                .help("split it"));
        }
        let (mut model, has_several) = (Self::default(), parts.len() > 1);
        for (index, (arrays, material)) in parts.into_iter().enumerate() {
            let mesh =
                arrays.copy().map_err(|it| if has_several { it.context(format_args!("mesh {index}")) } else { it })?;
            if !mesh.indices.is_empty() {
                model.rest = ModelPose { bounds: model.rest.bounds.union(mesh.bounds), ..ModelPose::default() };
                model.plain.push((mesh, material));
            }
        }
        Ok(model)
    }
}

impl MeshArrays<'_> {
    fn copy(self) -> Result<PlainMesh> {
        let Self { positions, normals, uvs, colors, indices } = self;
        let count = positions.len();
        if !indices.len().is_multiple_of(3) {
            return Err(diagnostic!("it has {} indices, and each triangle needs three", indices.len()));
        }
        let mut bounds = Bounds::EMPTY;
        let positions = copy_attribute("position", positions, count, |chunk| bounds = bounds.union(bounds_of(chunk)))?;
        let is_in_range = |chunk: &[u32]| chunk.iter().fold(true, |all, &index| all & (index < count as u32));
        let indices = copy_checked(indices, is_in_range)
            .map_err(|at| diagnostic!("`indices[{at}]` is {}, but there are only {count} positions", indices[at]))?;
        Ok(PlainMesh {
            normals: copy_attribute("normal", normals, count, |_| {})?,
            uvs: copy_attribute("UV", uvs, count, |_| {})?,
            colors: copy_attribute("color", colors, count, |_| {})?,
            positions,
            indices,
            bounds,
        })
    }
}

fn copy_attribute<const N: usize>(
    noun: &str,
    items: &[[f32; N]],
    count: usize,
    mut visit: impl FnMut(&[[f32; N]]),
) -> Result<Vec<[f32; N]>> {
    if !items.is_empty() && items.len() != count {
        return Err(
            diagnostic!("it has {} {noun}s for {count} positions", items.len()).help("give one for each, or none")
        );
    }
    let is_valid = |chunk: &[[f32; N]]| {
        visit(chunk);
        all_finite(chunk.as_flattened())
    };
    copy_checked(items, is_valid).map_err(|at| diagnostic!("the {noun} of vertex {at} is NaN or infinite"))
}

/// Copies the items, or returns the index of an invalid one. Each chunk is checked while it is still in the cache.
pub fn copy_checked<T: Copy>(items: &[T], mut is_valid: impl FnMut(&[T]) -> bool) -> Result<Vec<T>, usize> {
    let mut copy = Vec::with_capacity(items.len());
    for chunk in items.chunks(512) {
        if !is_valid(chunk) {
            return Err(copy.len() + chunk.chunks(1).position(|item| !is_valid(item)).unwrap_or_default());
        }
        copy.extend_from_slice(chunk);
    }
    Ok(copy)
}

/// It does not stop early, so that it is vectorized.
#[inline]
pub fn all_finite(numbers: &[f32]) -> bool {
    numbers.iter().fold(true, |all, number| all & (number.abs() < f32::INFINITY))
}

/// Four positions fill three vectors, so that each lane always has the same axis.
fn bounds_of(positions: &[[f32; 3]]) -> Bounds {
    let (groups, rest) = positions.as_chunks::<4>();
    let (mut low, mut high) = ([Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]);
    for group in groups {
        for (index, &lanes) in group.as_flattened().as_chunks::<4>().0.iter().enumerate() {
            (low[index], high[index]) = (low[index].min(lanes.into()), high[index].max(lanes.into()));
        }
    }
    let [low, high] = [low, high].map(|vectors| bytemuck::cast::<_, [[f32; 3]; 4]>(vectors.map(|it| it.to_array())));
    let min = low.iter().chain(rest).fold(Vec3::INFINITY, |min, &point| min.min(point.into()));
    Bounds { min, max: high.iter().chain(rest).fold(Vec3::NEG_INFINITY, |max, &point| max.max(point.into())) }
}
