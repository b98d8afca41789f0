//! Batches a layer's models, and its built-in shapes that have a material, by mesh and material.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec3;
use kumiki::{Animation, Asset, Blend, ModelNode, Object};
use kumiki_assets::LoadState;
use kumiki_importers::model::{ModelFile, PoseEvaluator};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ColorCache;
use super::interpolation::Interpolator;
use super::nodes::{NodePoses, root_of};
use super::scope::{CHECKERS, Scope, Surface};
use crate::{BatchItem, BatchKey, BatchMesh, BuiltinShape, Instance, LayerList, MaterialKey, MeshBatch, PoseOffsets};

/// The minimum size of the placeholder cube for a model that failed to load.
const PLACEHOLDER_SIZE: f32 = 0.5;

#[derive(Clone, Copy)]
pub enum MeshRef {
    Shape(BuiltinShape),
    Model(Asset),
}

/// What decides the pose of a model.
#[derive(Clone, Copy)]
pub enum Posing<'a> {
    Rest,
    /// With how many seconds before its current time to sample it.
    Animation(&'a Animation, f32),
    /// The object is a node of a model that is placed as a prefab.
    Node(Object, &'a ModelNode, Interpolator<'a>),
}

/// Identifies a [`BatchKey`] by the indices of its assets, which are faster to hash than their paths.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BatchId {
    mesh: Result<BuiltinShape, u32>,
    material: Option<(u32, u32, bool, Blend)>,
    /// A hash of the named images.
    images: u64,
    /// A hash of what an animation adds to its model.
    variant: u64,
}

/// An index into the list's mesh batches, and the rest pose that the batch shares. `None` while an asset is loading.
type Slot = Option<(usize, PoseOffsets)>;

#[derive(Default)]
pub struct MeshBatcher {
    slots: HashMap<BatchId, Slot>,
    /// The last lookup, since consecutive objects tend to share a batch.
    last: Option<(BatchId, Slot)>,
    spare: Vec<Vec<BatchItem>>,
    pose_evaluator: PoseEvaluator,
    node_poses: NodePoses,
    emissions: ColorCache,
}

impl MeshBatcher {
    pub fn begin(&mut self, list: &mut LayerList) {
        self.slots.clear();
        self.last = None;
        self.node_poses.begin();
        list.data.clear();
        self.spare.extend(list.mesh_batches.drain(..).rev().map(|batch| batch.items));
    }

    pub fn add(
        &mut self,
        list: &mut LayerList,
        scope: &Scope<'_>,
        (mesh_ref, mut instance): (MeshRef, Instance),
        surface: Option<Surface<'_>>,
        posing: Posing<'_>,
    ) {
        let animation = if let Posing::Animation(animation, _) = posing { Some(animation) } else { None };
        let Some((slot, mut pose)) = self.slot(list, scope, mesh_ref, surface, animation) else { return };
        let MeshBatch { key, items } = &mut list.mesh_batches[slot];
        if let BatchMesh::Model(file) = &key.mesh {
            let posed = match posing {
                Posing::Animation(animation, seconds_back) => self.pose_evaluator.pose(file, animation, seconds_back),
                Posing::Node(object, node, interpolator)
                    if !(file.skins.is_empty() && node.morph_weights.is_empty()) =>
                {
                    let root = root_of(scope.world(), object).filter(|_| !file.skins.is_empty());
                    if let Some(root) = root {
                        let [x, y, z, _] = interpolator.pose(root).to_matrix().transpose().to_cols_array_2d();
                        instance.rows = [x, y, z];
                    }
                    self.node_poses.pose(file, &node.morph_weights, root, scope.world(), interpolator)
                }
                _ => &file.rest,
            };
            if !std::ptr::eq(posed, &file.rest) && !list.data.is_half_full() {
                pose = list.data.add_pose(posed);
            }
        }
        let material_offset = surface.map_or(0, |it| it.add_to(&mut list.data, &key.material, &mut self.emissions));
        let has_failed = matches!((mesh_ref, &key.mesh), (MeshRef::Model(_), BatchMesh::Shape(_)));
        items.push(BatchItem {
            instance: if has_failed { placeholder(instance) } else { instance },
            material_offset,
            pose,
        });
    }

    fn slot(
        &mut self,
        list: &mut LayerList,
        scope: &Scope<'_>,
        mesh_ref: MeshRef,
        surface: Option<Surface<'_>>,
        animation: Option<&Animation>,
    ) -> Slot {
        let id = BatchId {
            mesh: match mesh_ref {
                MeshRef::Shape(shape) => Ok(shape),
                MeshRef::Model(path) => Err(path.index()),
            },
            material: surface.map(|it| it.material).map(|it| (it.shader.index(), it.image.index(), it.unlit, it.blend)),
            images: (surface.iter().flat_map(|it| it.params).flat_map(|it| &it.images))
                .fold(0, |hash, (name, image)| xxh3_64_with_seed(name.as_bytes(), hash ^ u64::from(image.index()))),
            variant: animation.map_or(0, |it| {
                let add = |hash: u64, path: &Asset| xxh3_64_with_seed(&path.index().to_le_bytes(), hash);
                it.clips_from.iter().fold(u64::from(!it.bones.is_empty()), add)
            }),
        };
        if let Some((_, slot)) = self.last.filter(|&(last, _)| last == id) {
            return slot;
        }
        let slot = *self.slots.entry(id).or_insert_with(|| {
            let key = batch_key(scope, mesh_ref, surface, animation)?;
            let rest = match &key.mesh {
                BatchMesh::Model(file) => list.data.add_pose(&file.rest),
                BatchMesh::Shape(_) => PoseOffsets::default(),
            };
            let mut items = self.spare.pop().unwrap_or_default();
            items.clear();
            list.mesh_batches.push(MeshBatch { key, items });
            Some((list.mesh_batches.len() - 1, rest))
        });
        self.last = Some((id, slot));
        slot
    }
}

/// Keeps the placeholder visible despite the instance's tint, or a small scale that was meant for a large model.
fn placeholder(Instance { rows, color }: Instance) -> Instance {
    let size = rows.map(|row| Vec3::from_slice(&row).length()).into_iter().fold(1e-9, f32::max);
    let growth = (PLACEHOLDER_SIZE / size).max(1.0);
    let rows = rows.map(|[x, y, z, place]| [x * growth, y * growth, z * growth, place]);
    Instance { rows, color: [1.0, 1.0, 1.0, color[3]] }
}

/// Returns `None` while there is nothing to show yet.
fn batch_key(
    scope: &Scope<'_>,
    mesh_ref: MeshRef,
    surface: Option<Surface<'_>>,
    animation: Option<&Animation>,
) -> Option<BatchKey> {
    // Request every asset before returning early for any, so that they load in parallel.
    let material = surface.map_or_else(|| Some(MaterialKey::default()), |surface| scope.material_key(surface));
    let mesh = match mesh_ref {
        MeshRef::Shape(shape) => BatchMesh::Shape(shape),
        MeshRef::Model(Asset::NONE) => return None,
        MeshRef::Model(path) => match scope.simulation.assets().get::<ModelFile>(path) {
            LoadState::Loading => return None,
            LoadState::Ready(file) => {
                let loaded =
                    |path| if let LoadState::Ready(it) = scope.simulation.assets().get(path) { Some(it) } else { None };
                BatchMesh::Model(animation.and_then(|it| file.variant_for(it, loaded)).unwrap_or(file))
            }
            LoadState::Failed => {
                let mut material = MaterialKey { unlit: true, ..MaterialKey::default() };
                material.images[0] = Some(Arc::clone(&CHECKERS));
                return Some(BatchKey { mesh: BatchMesh::Shape(BuiltinShape::Cube), material, has_material: false });
            }
        },
    };
    Some(BatchKey { mesh, material: material?, has_material: surface.is_some() })
}
