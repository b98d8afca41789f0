//! A layer's draw queue, in draw order. It holds everything except the opaque instances of shape batches.

use glam::{Vec3A, Vec4};
use kumiki::Blend;
use kumiki_importers::model::{Bounds, Part};

use super::bounds::{OrientedBox, scene_rows};
use super::culling::{BatchAllocation, indices};
use super::data::FrameData;
use crate::camera::Camera;
use crate::pipelines::Features;
use crate::store::{GpuStore, Submesh, TransformMode};
use crate::{BatchItem, BatchKey, BatchMesh, BuiltinShape, LayerList, MaterialKey, MeshBatch, ShaderData};

/// What the instances of one draw call have in common.
#[derive(Clone, Copy)]
pub struct DrawKind {
    pub source: DrawSource,
    pub features: Features,
}

#[derive(Clone, Copy)]
pub enum DrawSource {
    Shape(BuiltinShape),
    /// Indices into the layer's mesh batches, and into the submeshes of that batch's mesh.
    Submesh {
        batch: usize,
        submesh: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) struct QueueEntry {
    /// An index into [`Plan::kinds`](super::Plan::kinds).
    pub kind: u32,
    /// The instance's offset in the [`FrameData`].
    pub start: u32,
    /// For a submesh, its index among its batch's items.
    pub item: u32,
    pub obb: OrientedBox,
    /// Its shader may move it anywhere, so it is never culled.
    pub is_unbounded: bool,
    pub casts_shadow: bool,
}

/// Its allocations are reused from one layer to the next.
#[derive(Default)]
pub(super) struct DrawQueue {
    /// Grouped by kind.
    pub opaque: Vec<QueueEntry>,
    /// Sorted back to front.
    pub transparent: Vec<QueueEntry>,
    /// The current submesh's opaque entries that are mirrored, and so need its second kind.
    mirrored: Vec<QueueEntry>,
}

/// The transform from a submesh's local space to model space.
struct SubmeshTransform {
    /// `None` if the shader applies the transform, or none is needed.
    node: Option<[Vec4; 3]>,
    joints: u32,
    weights: u32,
    joints_mirror: bool,
    bounds: Bounds,
}

impl DrawQueue {
    /// Starts a layer's queue with the transparent instances of its shape batches.
    pub fn begin(&mut self, shape_batches: &[BatchAllocation<'_>], camera: &Camera) {
        self.opaque.clear();
        self.transparent.clear();
        for &allocation in shape_batches {
            let transparent = allocation.clusters().flat_map(|(first, cluster)| indices(first, cluster.transparent));
            self.transparent.extend(transparent.map(|index| QueueEntry {
                kind: allocation.batch.shapes()[index] as u32,
                start: allocation.offset_of(index),
                item: 0,
                obb: allocation.obb(index, camera),
                is_unbounded: false,
                casts_shadow: true,
            }));
        }
    }

    pub fn add_mesh_batches(
        &mut self,
        layer: &LayerList,
        camera: &Camera,
        store: &GpuStore,
        kinds: &mut Vec<DrawKind>,
        data: &mut FrameData,
    ) {
        let Some(base) = data.add(&layer.data.0) else { return };
        for (batch, MeshBatch { key, items }) in layer.mesh_batches.iter().enumerate() {
            for (index, submesh) in store.submeshes(&key.mesh).iter().enumerate() {
                let (source, features) = (DrawSource::Submesh { batch, submesh: index }, features(key, submesh, store));
                let kind = kinds.len() as u32;
                kinds.extend([features, features | Features::MIRRORED].map(|features| DrawKind { source, features }));
                let is_transparent = features.has(Features::MATERIAL_ALPHA | Features::SHADER_ALPHA);
                for (number, item) in (0..).zip(items).filter(|(_, item)| item.instance.is_visible()) {
                    let rows = scene_rows(&item.instance, camera);
                    for_each_transform(key, submesh, item, &layer.data, |transform| {
                        let Some(entry) = transform.to_entry(rows, (number, item), (kind, features), base, data) else {
                            return;
                        };
                        match (is_transparent || item.instance.color[3] < 1.0, entry.kind != kind) {
                            (true, _) => self.transparent.push(entry),
                            (false, true) => self.mirrored.push(entry),
                            (false, false) => self.opaque.push(entry),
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
        let depth = |entry: &QueueEntry| entry.obb.center.dot(forward) + 0.0;
        self.transparent.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    }
}

impl SubmeshTransform {
    /// A mirrored instance uses `kind + 1`. `base` is the offset of the layer's shader data.
    fn to_entry(
        &self,
        object: [Vec4; 3],
        (number, item): (u32, &BatchItem),
        (kind, features): (u32, Features),
        base: u32,
        data: &mut FrameData,
    ) -> Option<QueueEntry> {
        let through = |[x, y, z]: [Vec4; 3]| object.map(|row| x * row.x + y * row.y + z * row.z + Vec4::W * row.w);
        let rows @ [x, y, z] = self.node.map_or(object, through);
        // No morph target moves a vertex farther than the size of the bounds.
        let half = self.bounds.half_size();
        let obb = OrientedBox::new(rows, self.bounds.center(), half + 2.0 * half.max_element() * item.pose.overshoot);
        if !obb.center.is_finite() {
            return None;
        }
        // In the order that `transform_vertex` in `shaders/mesh.wgsl` reads them. Every offset is exact as an `f32`.
        let offsets = [item.material_offset, self.joints, self.weights, 0].map(|start| (base + start) as f32);
        let start = data.add(&[x.to_array(), y.to_array(), z.to_array(), item.instance.color, offsets])?;
        let (is_unbounded, casts_shadow) =
            (features.has(Features::MOVES_VERTICES), !features.has(Features::PREMULTIPLIED));
        Some(QueueEntry {
            kind: kind + u32::from(mirrors(rows) != self.joints_mirror),
            start,
            item: number,
            obb,
            is_unbounded,
            casts_shadow,
        })
    }
}

fn mirrors([x, y, z]: [Vec4; 3]) -> bool {
    x.truncate().cross(y.truncate()).dot(z.truncate()) < 0.0
}

fn for_each_transform(
    key: &BatchKey,
    submesh: &Submesh,
    item: &BatchItem,
    data: &ShaderData,
    mut visit: impl FnMut(SubmeshTransform),
) {
    let (pose, rows) = (&item.pose, ShaderData::ROWS_PER_MATRIX);
    let fixed = SubmeshTransform { node: None, joints: 0, weights: 0, joints_mirror: false, bounds: submesh.bounds };
    match (&submesh.transform_mode, &key.mesh) {
        (TransformMode::Baked, _) | (_, BatchMesh::Shape(_)) => visit(fixed),
        (TransformMode::RigidSkin, _) => visit(SubmeshTransform { joints: pose.nodes, bounds: pose.bounds, ..fixed }),
        (TransformMode::Parts(parts), BatchMesh::Model(file)) => {
            for Part { node, skin, weights, .. } in parts.iter().map(|&part| &file.parts[part]) {
                let weights = pose.weights + weights.start as u32;
                visit(match skin.map(|skin| pose.joints + rows * file.skins[skin].first_joint as u32) {
                    Some(joints) => {
                        let joints_mirror = mirrors(data.matrix(joints));
                        SubmeshTransform { node: None, joints, weights, joints_mirror, bounds: pose.bounds }
                    }
                    None => {
                        SubmeshTransform { node: Some(data.matrix(pose.nodes + rows * *node as u32)), weights, ..fixed }
                    }
                });
            }
        }
    }
}

fn features(key: &BatchKey, submesh: &Submesh, store: &GpuStore) -> Features {
    let is_skinned = matches!((&submesh.transform_mode, &key.mesh), (TransformMode::Parts(parts), BatchMesh::Model(file))
        if file.parts[parts[0]].skin.is_some());
    let MaterialKey { shader, images: [image, ..], unlit, blend } = &key.material;
    let (shader, shows_image) = (shader.as_deref(), image.is_some() && shader.is_none());
    let has_own_alpha = matches!(key.mesh, BatchMesh::Model(_)) && !submesh.features.has(Features::PLAIN);
    let is_cut_out =
        shows_image && *blend == Blend::Auto && !has_own_alpha && image.iter().any(|it| store.has_cutouts(it));
    submesh.features.without(Features::COLOR_MAP.when(shows_image))
        | Features::MESH
        | Features::RIGID_SKIN.when(matches!(submesh.transform_mode, TransformMode::RigidSkin))
        | Features::SKINNED.when(is_skinned)
        | (Features::MATERIAL | Features::SPECULAR).when(key.has_material)
        | Features::UNLIT.when(*unlit)
        | Features::of_blend(*blend)
        | Features::MOVES_VERTICES.when(shader.is_some_and(|shader| shader.moves_vertices))
        | Features::IMAGE.when(shows_image)
        | Features::MASKED.when(is_cut_out)
        | Features::SHADER_ALPHA.when(shader.is_some_and(|shader| shader.is_transparent))
        | Features::DISCARDS.when(shader.is_some_and(|shader| shader.discards))
}
