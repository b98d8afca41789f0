//! Builds a navigation mesh with Recast's method: voxels, then regions, then polygons.

use kumiki::prelude::*;
use rerecast::{Aabb3d, AreaType, BuildContoursFlags, DetailNavmesh, HeightfieldBuilder, PolygonNavmesh, TriMesh};

use crate::layers::{MeshBuilt, NavMesh};
use crate::mesh::{Polygon, PolygonMesh};

/// A larger level gets larger cells, so that a build takes seconds at most.
const CELL_LIMIT: f32 = 2048.0 * 2048.0;
/// Recast keeps heights in 13 bits.
const HEIGHT_CELL_LIMIT: f32 = 8000.0;
const MOST_CORNERS: usize = 6;

#[derive(Default, Field)]
pub struct ColliderMesh {
    positions: Vec<Vec3>,
    indices: Vec<[u32; 3]>,
    solids: Vec<[usize; 2]>,
}

impl ColliderMesh {
    /// Whether the point is on the same side of all the faces of a convex collider.
    fn encloses(&self, point: Vec3) -> bool {
        self.solids.iter().any(|&[start, end]| {
            let heights = self.indices[start..end].iter().map(|triangle| {
                let [a, b, c] = triangle.map(|index| self.positions[index as usize]);
                (b - a).cross(c - a).dot(point - a)
            });
            heights.clone().all(|it| it <= 0.0) || heights.clone().all(|it| it >= 0.0)
        })
    }
}

#[job]
pub fn build_mesh(job: &Job, layer: Layer, settings: NavMesh, center: Vec3, solid: ColliderMesh) -> Result {
    let NavMesh { agent_radius, agent_height, max_slope, step_height, size, .. } = settings;
    let rules = [
        ("`agent_radius` must be from 0.01 to 100", (0.01..=100.0).contains(&agent_radius)),
        ("`agent_height` must be from 0.01 to 1,000", (0.01..=1000.0).contains(&agent_height)),
        ("`max_slope` must be from 0 to 89 degrees", (0.0..=89.0).contains(&max_slope)),
        ("`step_height` must be from 0 to `agent_height`", (0.0..=agent_height).contains(&step_height)),
        ("`size` must be above 0 on all three sides, or 0 on all", size == Vec3::ZERO || size.cmpgt(Vec3::ZERO).all()),
    ];
    if let Some((rule, _)) = rules.into_iter().find(|(_, holds)| !holds) {
        return Err(Error::new(format!("in `NavMesh`, {rule}")));
    }
    let reach = if size == Vec3::ZERO { Vec3::INFINITY } else { size / 2.0 };
    let low = solid.positions.iter().fold(Vec3::INFINITY, |low, &it| low.min(it)).max(center - reach);
    let high = solid.positions.iter().fold(Vec3::NEG_INFINITY, |high, &it| high.max(it)).min(center + reach);
    let has_area = low.x < high.x && low.y <= high.y && low.z < high.z;
    let mesh = if has_area { build(&settings, &solid, low, high)? } else { PolygonMesh::default() };
    if mesh.polygons.is_empty() {
        warn!("the navigation mesh is empty; give the ground a `physics.Collider`");
    }
    job.send(MeshBuilt { layer, mesh });
    Ok(())
}

fn build(settings: &NavMesh, solid: &ColliderMesh, low: Vec3, high: Vec3) -> Result<PolygonMesh> {
    let NavMesh { agent_radius, agent_height, max_slope, step_height, .. } = *settings;
    let size = high - low;
    let cell_size = (agent_radius / 4.0).max((size.x * size.z / CELL_LIMIT).sqrt()).max(size.x.max(size.z) / 16_000.0);
    if cell_size > agent_radius * 2.0 {
        let (width, depth) = (size.x.round(), size.z.round());
        return Err(Error::new(format!(
            "the level is {width} by {depth}, which is too large for agents of radius {agent_radius}; limit it with `NavMesh.size`"
        )));
    }
    let cell_height = (agent_radius / 10.0).max(size.y / HEIGHT_CELL_LIMIT);
    // A slope must not count as a ledge where the cells are large.
    let climb = step_height.max(2.0 * cell_size * max_slope.to_radians().tan().min(1.0));
    let (headroom, climb) = ((agent_height / cell_height).ceil() as u16, (climb / cell_height + 0.01) as u16);
    let is_walkable = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| solid.positions[index as usize]);
        // Either side, as for physics.
        (b - a).cross(c - a).normalize_or_zero().y.abs() >= (max_slope + 0.1).to_radians().cos()
    };
    let triangles = TriMesh {
        vertices: solid.positions.iter().map(|it| it.to_array().into()).collect(),
        indices: solid.indices.iter().map(|&it| it.into()).collect(),
        area_types: solid
            .indices
            .iter()
            .map(|it| if is_walkable(it) { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE })
            .collect(),
    };
    let margin = Vec3::Y * cell_height * 1.5;
    let aabb = Aabb3d { min: (low - margin).to_array().into(), max: (high + margin).to_array().into() };
    let mut voxels = HeightfieldBuilder { aabb, cell_size, cell_height }.build()?;
    voxels.populate_from_trimesh(triangles, headroom, climb)?;
    let mut open = voxels.into_compact(headroom, climb)?;
    open.erode_walkable_area((agent_radius / cell_size - 0.01).ceil() as u16);
    open.build_distance_field();
    open.build_regions(0, 16, 400)?;
    let polygons =
        open.build_contours(1.1, 96, BuildContoursFlags::default()).into_polygon_mesh(MOST_CORNERS as u16)?;
    let detail = DetailNavmesh::new(&polygons, &open, 6.0 * cell_size, 2.0 * cell_height)?;
    // Recast sees only surfaces, and so takes the ground inside a thick wall for a room.
    let mut mesh = convert(&polygons, &detail);
    mesh.retain(|it| {
        !solid.encloses(
            it.nearest(it.corners.iter().sum::<Vec3>() / it.corners.len() as f32) + Vec3::Y * agent_height / 2.0,
        )
    });
    Ok(mesh)
}

fn convert(source: &PolygonNavmesh, detail: &DetailNavmesh) -> PolygonMesh {
    let origin = Vec3::from(source.aabb.min.to_array());
    let cell = vec3(source.cell_size, source.cell_height, source.cell_size);
    let rows = source.polygons.chunks(MOST_CORNERS).zip(source.polygon_neighbors.chunks(MOST_CORNERS));
    let polygons = rows.zip(&detail.meshes).map(|((corners, neighbors), part)| {
        let corners = corners.iter().take_while(|&&index| index != PolygonNavmesh::NO_INDEX);
        let corner =
            |&index: &u16| origin + Vec3::from(source.vertices[usize::from(index)].to_array().map(f32::from)) * cell;
        // Recast lifts its detail by a cell.
        let point = |index: u8| {
            Vec3::from(detail.vertices[part.base_vertex_index as usize + usize::from(index)].to_array())
                - Vec3::Y * cell.y
        };
        let triangles = &detail.triangles[part.base_triangle_index as usize..][..part.triangle_count as usize];
        Polygon {
            neighbors: corners
                .clone()
                .zip(neighbors)
                .map(|(_, &it)| (it != PolygonNavmesh::NO_INDEX).then_some(usize::from(it)))
                .collect(),
            corners: corners.map(corner).collect(),
            ground: triangles.iter().map(|triangle| triangle.map(point)).collect(),
        }
    });
    PolygonMesh { polygons: polygons.collect() }
}
