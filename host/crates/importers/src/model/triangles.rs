//! A model's triangles in the rest pose, for colliders.

use glam::{Mat4, Vec3};

use super::{ModelFile, ModelVertex, Part, Topology};

impl ModelFile {
    /// Returns positions in model space, and triangles with counterclockwise front faces.
    pub fn triangles(&self) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
        let (mut positions, mut triangles) = (Vec::new(), Vec::new());
        for part in &self.parts {
            let weights = &self.rest.weights[part.weights.clone()];
            for primitive in self.meshes[part.mesh].primitives.iter().filter(|it| it.topology == Topology::Triangles) {
                let (first, vertices) = (positions.len() as u32, &primitive.vertices);
                positions.extend(vertices.iter().enumerate().map(|(index, vertex)| {
                    let targets = primitive.morphs.chunks(vertices.len()).zip(weights);
                    let moved: Vec3 =
                        targets.map(|(target, &weight)| Vec3::from(target[index].position) * weight).sum();
                    self.rest_matrix(part, vertex).transform_point3(Vec3::from(vertex.position) + moved).to_array()
                }));
                let is_mirrored = self.rest_matrix(part, &vertices[0]).determinant() < 0.0;
                let wound = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
                triangles.extend(primitive.indices.as_chunks().0.iter().map(|it| wound(it).map(|index| first + index)));
            }
        }
        for (mesh, _) in &self.plain {
            let first = positions.len() as u32;
            positions.extend(&mesh.positions);
            triangles.extend(mesh.indices.as_chunks().0.iter().map(|it: &[u32; 3]| it.map(|index| first + index)));
        }
        (positions, triangles)
    }

    fn rest_matrix(&self, part: &Part, vertex: &ModelVertex) -> Mat4 {
        let Some(skin) = part.skin else { return self.rest.nodes[part.node] };
        let joints = &self.rest.joints[self.skins[skin].first_joint..];
        vertex.joints.iter().zip(vertex.weights).map(|(&joint, weight)| joints[usize::from(joint)] * weight).sum()
    }
}
