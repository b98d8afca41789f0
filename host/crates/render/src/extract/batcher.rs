//! Batches a layer's models, and its built-in shapes that have a material, by mesh and material.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use glam::{Vec3, Vec4};
use kumiki::{Animation, Asset, Material};
use kumiki_assets::{AssetCache, AssetData, LoadState};
use kumiki_importers::Image;
use kumiki_importers::model::{ModelFile, PoseEvaluator};
use kumiki_importers::shader::Shader;

use super::ColorCache;
use crate::{
    BatchItem, BatchKey, BatchMesh, BuiltinShape, Instance, LayerList, MaterialParams, MeshBatch, PoseOffsets,
};

/// The minimum size of the placeholder cube for a model that failed to load.
const PLACEHOLDER_SIZE: f32 = 0.5;
static CHECKERS: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(Image::placeholder()));

#[derive(Clone, Copy)]
pub enum MeshRef {
    Shape(BuiltinShape),
    Model(Asset),
}

/// Identifies a [`BatchKey`] by the indices of its assets, which are faster to hash than their paths.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BatchId {
    mesh: Result<BuiltinShape, u32>,
    material: Option<(u32, u32, bool)>,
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
    emissions: ColorCache,
}

impl MeshBatcher {
    pub fn begin(&mut self, list: &mut LayerList) {
        self.slots.clear();
        self.last = None;
        list.data.clear();
        self.spare.extend(list.mesh_batches.drain(..).rev().map(|batch| batch.items));
    }

    /// `animation` includes how many seconds before its current time to sample it.
    pub fn add(
        &mut self,
        list: &mut LayerList,
        assets: &AssetCache,
        (mesh_ref, instance): (MeshRef, Instance),
        material: Option<&Material>,
        animation: Option<(&Animation, f32)>,
    ) {
        let Some((slot, mut pose)) = self.slot(list, assets, mesh_ref, material) else { return };
        let MeshBatch { key, items } = &mut list.mesh_batches[slot];
        if let (BatchMesh::Model(file), Some((animation, seconds_back))) = (&key.mesh, animation) {
            let posed = self.pose_evaluator.pose(file, animation, seconds_back);
            if !std::ptr::eq(posed, &file.rest) && !list.data.is_half_full() {
                pose = list.data.add_pose(posed);
            }
        }
        let material_offset = material.map_or(0, |material| {
            list.data.add_material(MaterialParams {
                params: Vec4::from_array(material.params),
                emission: Vec3::from_slice(&self.emissions.linear(material.emission)) * material.emission_intensity,
                roughness: material.roughness,
                metallic: material.metallic,
                tiling: material.tiling,
            })
        });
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
        assets: &AssetCache,
        mesh_ref: MeshRef,
        material: Option<&Material>,
    ) -> Slot {
        let id = BatchId {
            mesh: match mesh_ref {
                MeshRef::Shape(shape) => Ok(shape),
                MeshRef::Model(path) => Err(path.index()),
            },
            material: material.map(|material| (material.shader.index(), material.image.index(), material.unlit)),
        };
        if let Some((_, slot)) = self.last.filter(|&(last, _)| last == id) {
            return slot;
        }
        let slot = *self.slots.entry(id).or_insert_with(|| {
            let key = batch_key(assets, mesh_ref, material)?;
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
fn batch_key(assets: &AssetCache, mesh_ref: MeshRef, material: Option<&Material>) -> Option<BatchKey> {
    let has_material = material.is_some();
    let material = material.copied().unwrap_or_default();
    // Request every asset before returning early for any, so that they load in parallel.
    let shader = fetch(assets, material.shader, Shader::placeholder);
    let image = fetch(assets, material.image, || &CHECKERS);
    let mesh = match mesh_ref {
        MeshRef::Shape(shape) => BatchMesh::Shape(shape),
        MeshRef::Model(Asset::NONE) => return None,
        MeshRef::Model(path) => match assets.get::<ModelFile>(path) {
            LoadState::Loading => return None,
            LoadState::Ready(file) => BatchMesh::Model(file),
            LoadState::Failed => {
                let (mesh, image) = (BatchMesh::Shape(BuiltinShape::Cube), Some(Arc::clone(&CHECKERS)));
                return Some(BatchKey { mesh, shader: None, image, unlit: true, has_material: false });
            }
        },
    };
    let (shader, image) = (shader?, image?);
    let unlit = material.unlit || shader.as_ref().is_some_and(|shader| Arc::ptr_eq(shader, Shader::placeholder()));
    Some(BatchKey { mesh, shader, image, unlit, has_material })
}

/// Returns `None` while the asset is loading, and `Some(None)` for `Asset::NONE`.
fn fetch<T: AssetData>(assets: &AssetCache, asset: Asset, fallback: fn() -> &'static Arc<T>) -> Option<Option<Arc<T>>> {
    if asset == Asset::NONE {
        return Some(None);
    }
    match assets.get(asset) {
        LoadState::Loading => None,
        LoadState::Failed => Some(Some(Arc::clone(fallback()))),
        LoadState::Ready(content) => Some(Some(content)),
    }
}
