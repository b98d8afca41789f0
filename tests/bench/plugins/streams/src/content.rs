//! What both the plugin and the bare program draw: a square from −0.5 to 0.5 in the XY plane.

use kumiki::prelude::*;

fn grid(count: u32) -> (u32, impl Iterator<Item = Vec2> + Clone) {
    let side = (count as f32).sqrt().ceil() as u32;
    (side, (0..side * side).map(move |index| UVec2::new(index % side, index / side).as_vec2() / (side - 1) as f32))
}

pub fn mesh(vertices: u32) -> MeshData {
    let (side, uvs) = grid(vertices);
    let cells = (0..side * side.saturating_sub(1)).filter(|index| index % side != side - 1);
    let indices = cells.flat_map(|at| [at, at + 1, at + side + 1, at, at + side + 1, at + side]).collect();
    let mesh = MeshData::new(uvs.clone().map(|uv| (uv - 0.5).extend(0.0)).collect(), indices);
    MeshData { normals: vec![Vec3::Z; mesh.positions.len()], uvs: uvs.collect(), ..mesh }
}

pub fn sprites(count: u32) -> Vec<SpriteInstance> {
    let (side, places) = grid(count);
    let sprite = |uv: Vec2| SpriteInstance {
        size: Vec2::splat(1.5 / side as f32),
        ..SpriteInstance::at((uv - 0.5).extend(0.0))
    };
    places.map(sprite).collect()
}
