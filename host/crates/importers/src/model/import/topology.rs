//! Converts glTF's seven primitive modes to lists of points, lines or triangles.

use gltf::json::mesh::Mode;

use crate::model::Topology;

/// An upper bound on the number of indices that [`as_list`] returns for `count` indices.
pub fn list_length(mode: Mode, count: usize) -> usize {
    count.saturating_mul(match mode {
        Mode::Points | Mode::Lines | Mode::Triangles => 1,
        Mode::LineStrip | Mode::LineLoop => 2,
        Mode::TriangleStrip | Mode::TriangleFan => 3,
    })
}

/// Drops trailing indices that do not form a whole line or triangle.
pub fn as_list(mode: Mode, mut indices: Vec<u32>) -> (Topology, Vec<u32>) {
    let whole = |mut indices: Vec<u32>, corners: usize| {
        indices.truncate(indices.len() / corners * corners);
        indices
    };
    match mode {
        Mode::Points => (Topology::Points, indices),
        Mode::Lines => (Topology::Lines, whole(indices, 2)),
        Mode::LineStrip => (Topology::Lines, indices.windows(2).flatten().copied().collect()),
        Mode::LineLoop => {
            indices.extend(indices.first().copied());
            as_list(Mode::LineStrip, indices)
        }
        Mode::Triangles => (Topology::Triangles, whole(indices, 3)),
        Mode::TriangleStrip => {
            let triangle = |(index, it): (usize, &[u32])| [it[0], it[1 + index % 2], it[2 - index % 2]];
            (Topology::Triangles, indices.windows(3).enumerate().flat_map(triangle).collect())
        }
        Mode::TriangleFan => {
            (Topology::Triangles, indices.windows(2).skip(1).flat_map(|it| [it[0], it[1], indices[0]]).collect())
        }
    }
}
