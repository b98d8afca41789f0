//! The shape of the level as of the last step, for plugins such as `navigation`.

use std::hash::{DefaultHasher, Hash, Hasher};

use kumiki::prelude::*;
use rapier3d::prelude::{self as rapier, TypedShape};

use crate::convert::ToKumiki;
use crate::world::Worlds;

/// A collider that stands still.
#[derive(Default, Field)]
pub struct Obstacle {
    /// The object that has the collider.
    pub object: Object,
    /// Changes when its shape or its place does.
    pub version: u64,
}

/// Triangles in world space.
#[derive(Default, Field)]
pub struct ColliderMesh {
    /// The vertex positions.
    pub positions: Vec<Vec3>,
    /// The vertex indices of each triangle.
    pub indices: Vec<[u32; 3]>,
    /// The start and the end in `indices` of each collider that is convex, and so is solid inside.
    pub solids: Vec<[usize; 2]>,
}

/// A layer's solid colliders in these groups that are fixed, or are on a kinematic body at rest.
#[service]
fn obstacles(cx: &ReadContext, layer: Layer, mask: u32) -> Result<Vec<Obstacle>> {
    let worlds = cx.resource::<Worlds>()?;
    let Some(world) = worlds.layers.get(&layer) else { return Ok(Vec::new()) };
    let is_still = |body: &rapier::RigidBody| body.is_fixed() || (body.is_kinematic() && !body.is_moving());
    let obstacles = world.colliders.iter().filter(|(_, link)| !link.is_character()).filter_map(|(&object, link)| {
        let (handle, mut hasher) = (link.handle?, DefaultHasher::new());
        let collider = &world.rapier.colliders[handle];
        let is_solid = collider.is_enabled()
            && !collider.is_sensor()
            && collider.collision_groups().memberships.bits() & mask != 0;
        // A collider that is built again has a new handle.
        (handle, collider.translation().to_array().map(f32::to_bits), collider.rotation().to_array().map(f32::to_bits))
            .hash(&mut hasher);
        (is_solid && collider.parent().is_none_or(|body| is_still(&world.rapier.bodies[body])))
            .then(|| Obstacle { object, version: hasher.finish() })
    });
    Ok(obstacles.collect())
}

/// The surface of these objects' colliders. Spheres and capsules are approximated, and 2D outlines are left out.
#[service]
fn collider_mesh(cx: &ReadContext, layer: Layer, objects: Vec<Object>) -> Result<ColliderMesh> {
    let (worlds, mut mesh) = (cx.resource::<Worlds>()?, ColliderMesh::default());
    let Some(world) = worlds.layers.get(&layer) else { return Ok(mesh) };
    for collider in objects.iter().filter_map(|object| world.rapier.colliders.get(world.colliders.get(object)?.handle?))
    {
        let (positions, indices) = match collider.shape().as_typed_shape() {
            TypedShape::Cuboid(shape) => shape.to_trimesh(),
            TypedShape::Ball(shape) => shape.to_trimesh(16, 8),
            TypedShape::Capsule(shape) => shape.to_trimesh(16, 8),
            TypedShape::ConvexPolyhedron(shape) => shape.to_trimesh(),
            TypedShape::HeightField(shape) => shape.to_trimesh(),
            TypedShape::TriMesh(shape) => (shape.vertices().to_vec(), shape.indices().to_vec()),
            _ => continue,
        };
        mesh.solids
            .extend(collider.shape().is_convex().then_some([mesh.indices.len(), mesh.indices.len() + indices.len()]));
        let first = mesh.positions.len() as u32;
        mesh.positions.extend(positions.into_iter().map(|position| (collider.position() * position).to_kumiki()));
        mesh.indices.extend(indices.into_iter().map(|triangle| triangle.map(|index| first + index)));
    }
    Ok(mesh)
}
