//! Lists what is drawn one by one in a layer, in the order of drawing: all but the opaque solids of crowds.

use glam::{Vec3A, Vec4};
use kumiki_importers::model::{Bounds, Part};

use super::culling::{Seated, indices};
use super::data::Data;
use super::extent::{Extent, scene_rows};
use crate::camera::Camera;
use crate::pipelines::Features;
use crate::store::{Piece, Placing, Store};
use crate::{BatchItem, BatchKey, BatchMesh, BuiltinShape, LayerList, MeshBatch, ShaderData};

/// What the instances of one draw call have in common.
#[derive(Clone, Copy)]
pub struct Kind {
    pub source: Source,
    pub features: Features,
}

#[derive(Clone, Copy)]
pub enum Source {
    Plain(BuiltinShape),
    /// Indices into the layer's copies, and into the pieces of their subject.
    Piece {
        batch: usize,
        piece: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// In [`Plan::kinds`](super::Plan::kinds).
    pub kind: u32,
    /// Where its instance is in the [`Data`].
    pub start: u32,
    pub extent: Extent,
}

/// Its vectors keep their memory from one layer to the next.
#[derive(Default)]
pub(super) struct Placed {
    /// Those of a kind are together.
    pub opaque: Vec<Placement>,
    /// The farthest first.
    pub transparent: Vec<Placement>,
    /// The opaque ones of the piece at hand that need its second kind.
    mirrored: Vec<Placement>,
}

/// A piece's way from its own space to its model's.
struct Mount {
    /// None where the shader does it, or nothing needs doing.
    node: Option<[Vec4; 3]>,
    joints: u32,
    weights: u32,
    joints_mirror: bool,
    bounds: Bounds,
}

impl Placed {
    /// Begins a layer with the transparent solids of its crowds.
    pub fn begin(&mut self, shape_batches: &[Seated<'_>], camera: &Camera) {
        self.opaque.clear();
        self.transparent.clear();
        for &seated in shape_batches {
            let transparent = seated.clusters().flat_map(|(first, cluster)| indices(first, cluster.transparent));
            self.transparent.extend(transparent.map(|index| Placement {
                kind: seated.batch.shapes()[index] as u32,
                start: seated.start_of(index),
                extent: seated.extent(index, camera),
            }));
        }
    }

    pub fn add_mesh_batches(
        &mut self,
        layer: &LayerList,
        camera: &Camera,
        store: &Store,
        kinds: &mut Vec<Kind>,
        data: &mut Data,
    ) {
        let Some(base) = data.add(&layer.data.0) else { return };
        for (batch, MeshBatch { key, items }) in layer.mesh_batches.iter().enumerate() {
            for (index, piece) in store.pieces(&key.mesh).iter().enumerate() {
                let (source, features) = (Source::Piece { batch, piece: index }, features(key, piece, store));
                let kind = kinds.len() as u32;
                kinds.extend([features, features | Features::MIRRORED].map(|features| Kind { source, features }));
                let is_see_through = features.has(Features::SEE_THROUGH | Features::SHADER_ALPHA);
                for item in items.iter().filter(|item| item.instance.is_visible()) {
                    let rows = scene_rows(&item.instance, camera);
                    for_each_mount(key, piece, item, &layer.data, |mount| {
                        let Some(placement) = mount.place(rows, item, kind, base, data) else { return };
                        match (is_see_through || item.instance.color[3] < 1.0, placement.kind != kind) {
                            (true, _) => self.transparent.push(placement),
                            (false, true) => self.mirrored.push(placement),
                            (false, false) => self.opaque.push(placement),
                        }
                    });
                }
                self.opaque.append(&mut self.mirrored);
            }
        }
    }

    pub fn sort(&mut self, camera: &Camera) {
        // Adding zero turns −0 into 0, which `total_cmp` would tell apart.
        let forward = Vec3A::from(camera.forward());
        let depth = |placement: &Placement| placement.extent.center.dot(forward) + 0.0;
        self.transparent.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    }
}

impl Mount {
    /// A mirrored piece has the kind after `kind`. The layer's own data begins at `base`.
    fn place(&self, object: [Vec4; 3], item: &BatchItem, kind: u32, base: u32, data: &mut Data) -> Option<Placement> {
        let through = |[x, y, z]: [Vec4; 3]| object.map(|row| x * row.x + y * row.y + z * row.z + Vec4::W * row.w);
        let rows @ [x, y, z] = self.node.map_or(object, through);
        // No morph target moves a vertex farther than across the bounds.
        let half = self.bounds.half_size();
        let extent = Extent::new(rows, self.bounds.center(), half + 2.0 * half.max_element() * item.pose.overshoot);
        if !extent.center.is_finite() {
            return None;
        }
        // As `place` in `shaders/detailed.wgsl` reads them. Every start is small enough to be exact.
        let starts = [item.material_offset, self.joints, self.weights, 0].map(|start| (base + start) as f32);
        let start = data.add(&[x.to_array(), y.to_array(), z.to_array(), item.instance.color, starts])?;
        Some(Placement { kind: kind + u32::from(mirrors(rows) != self.joints_mirror), start, extent })
    }
}

fn mirrors([x, y, z]: [Vec4; 3]) -> bool {
    x.truncate().cross(y.truncate()).dot(z.truncate()) < 0.0
}

fn for_each_mount(key: &BatchKey, piece: &Piece, item: &BatchItem, data: &ShaderData, mut take: impl FnMut(Mount)) {
    let (pose, rows) = (&item.pose, ShaderData::ROWS_PER_MATRIX);
    let fixed = Mount { node: None, joints: 0, weights: 0, joints_mirror: false, bounds: piece.bounds };
    match (&piece.placing, &key.mesh) {
        (Placing::Fixed, _) | (_, BatchMesh::Shape(_)) => take(fixed),
        (Placing::Jointed, _) => take(Mount { joints: pose.nodes, bounds: pose.bounds, ..fixed }),
        (Placing::Parts(parts), BatchMesh::Model(file)) => {
            for Part { node, skin, weights, .. } in parts.iter().map(|&part| &file.parts[part]) {
                let weights = pose.weights + weights.start as u32;
                take(match skin.map(|skin| pose.joints + rows * file.skins[skin].first_joint as u32) {
                    Some(joints) => {
                        let joints_mirror = mirrors(data.matrix(joints));
                        Mount { node: None, joints, weights, joints_mirror, bounds: pose.bounds }
                    }
                    None => Mount { node: Some(data.matrix(pose.nodes + rows * *node as u32)), weights, ..fixed },
                });
            }
        }
    }
}

fn features(key: &BatchKey, piece: &Piece, store: &Store) -> Features {
    let is_skinned = matches!((&piece.placing, &key.mesh), (Placing::Parts(parts), BatchMesh::Model(file))
        if file.parts[parts[0]].skin.is_some());
    let shader = key.shader.as_deref();
    let shows_image = key.image.is_some() && shader.is_none();
    let is_shape = matches!(key.mesh, BatchMesh::Shape(_));
    piece.features.without(Features::COLOR_MAP.when(shows_image))
        | Features::DETAILED
        | Features::JOINTED.when(matches!(piece.placing, Placing::Jointed))
        | Features::SKINNED.when(is_skinned)
        | (Features::MATERIAL | Features::SHINY).when(key.has_material)
        | Features::UNLIT.when(key.unlit)
        | Features::IMAGE.when(shows_image)
        | Features::MASKED.when(shows_image && is_shape && store.image(key.image.as_ref()).has_holes)
        | Features::SHADER_ALPHA.when(shader.is_some_and(|shader| shader.is_transparent))
        | Features::DISCARDS.when(shader.is_some_and(|shader| shader.discards))
}
