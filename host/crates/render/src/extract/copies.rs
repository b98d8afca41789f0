//! Gathers a layer's models, and its solids that have a material, by what they look like.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use glam::{Vec3, Vec4};
use kumiki::{Animation, Asset, Material};
use kumiki_assets::{AssetCache, AssetData, LoadState};
use kumiki_importers::Image;
use kumiki_importers::model::{ModelFile, PoseEvaluator};
use kumiki_importers::shader::Shader;

use super::ColorCache;
use crate::{Copies, Finish, Instance, LayerList, Look, OneCopy, PoseAt, Solid, Subject};

/// The least side of the cube that stands in for a model.
const PLACEHOLDER_SIZE: f32 = 0.5;
static CHECKERS: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(Image::placeholder()));

#[derive(Clone, Copy)]
pub enum Named {
    Solid(Solid),
    Model(Asset),
}

/// A [`Look`] by the numbers of its assets, which are quicker to hash than their paths.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LookKey {
    subject: Result<Solid, u32>,
    material: Option<(u32, u32, bool)>,
}

/// A place in the list's copies, and the rest pose that they share. None while an asset is loading.
type Slot = Option<(usize, PoseAt)>;

#[derive(Default)]
pub struct Gatherer {
    slots: HashMap<LookKey, Slot>,
    /// Neighbors tend to look alike.
    last: Option<(LookKey, Slot)>,
    spare: Vec<Vec<OneCopy>>,
    pose_evaluator: PoseEvaluator,
    emissions: ColorCache,
}

impl Gatherer {
    pub fn begin(&mut self, list: &mut LayerList) {
        self.slots.clear();
        self.last = None;
        list.data.clear();
        self.spare.extend(list.copies.drain(..).rev().map(|copies| copies.all));
    }

    /// An animation comes with how many seconds of it are yet to be shown.
    pub fn add(
        &mut self,
        list: &mut LayerList,
        assets: &AssetCache,
        (named, instance): (Named, Instance),
        material: Option<&Material>,
        animation: Option<(&Animation, f32)>,
    ) {
        let Some((slot, mut pose)) = self.slot(list, assets, named, material) else { return };
        let Copies { look, all } = &mut list.copies[slot];
        if let (Subject::Model(file), Some((animation, seconds_back))) = (&look.subject, animation) {
            let posed = self.pose_evaluator.pose(file, animation, seconds_back);
            if !std::ptr::eq(posed, &file.rest) && !list.data.is_crowded() {
                pose = list.data.add_pose(posed);
            }
        }
        let finish = material.map_or(0, |material| {
            list.data.add_finish(Finish {
                params: Vec4::from_array(material.params),
                emission: Vec3::from_slice(&self.emissions.linear(material.emission)) * material.emission_intensity,
                roughness: material.roughness,
                metallic: material.metallic,
                tiling: material.tiling,
            })
        });
        let has_failed = matches!((named, &look.subject), (Named::Model(_), Subject::Solid(_)));
        all.push(OneCopy { instance: if has_failed { placeholder(instance) } else { instance }, finish, pose });
    }

    fn slot(&mut self, list: &mut LayerList, assets: &AssetCache, named: Named, material: Option<&Material>) -> Slot {
        let key = LookKey {
            subject: match named {
                Named::Solid(solid) => Ok(solid),
                Named::Model(path) => Err(path.index()),
            },
            material: material.map(|material| (material.shader.index(), material.image.index(), material.unlit)),
        };
        if let Some((_, slot)) = self.last.filter(|&(last, _)| last == key) {
            return slot;
        }
        let slot = *self.slots.entry(key).or_insert_with(|| {
            let look = look(assets, named, material)?;
            let rest = match &look.subject {
                Subject::Model(file) => list.data.add_pose(&file.rest),
                Subject::Solid(_) => PoseAt::default(),
            };
            let mut all = self.spare.pop().unwrap_or_default();
            all.clear();
            list.copies.push(Copies { look, all });
            Some((list.copies.len() - 1, rest))
        });
        self.last = Some((key, slot));
        slot
    }
}

/// Neither a tint nor the small scale that a large model needs may hide it.
fn placeholder(Instance { rows, color }: Instance) -> Instance {
    let size = rows.map(|row| Vec3::from_slice(&row).length()).into_iter().fold(1e-9, f32::max);
    let growth = (PLACEHOLDER_SIZE / size).max(1.0);
    let rows = rows.map(|[x, y, z, place]| [x * growth, y * growth, z * growth, place]);
    Instance { rows, color: [1.0, 1.0, 1.0, color[3]] }
}

/// Returns `None` while there is nothing to show yet.
fn look(assets: &AssetCache, named: Named, material: Option<&Material>) -> Option<Look> {
    let has_finish = material.is_some();
    let material = material.copied().unwrap_or_default();
    // All are asked for before any is missed, so that they load together.
    let shader = fetch(assets, material.shader, Shader::placeholder);
    let image = fetch(assets, material.image, || &CHECKERS);
    let subject = match named {
        Named::Solid(solid) => Subject::Solid(solid),
        Named::Model(Asset::NONE) => return None,
        Named::Model(path) => match assets.get::<ModelFile>(path) {
            LoadState::Loading => return None,
            LoadState::Ready(file) => Subject::Model(file),
            LoadState::Failed => {
                let (subject, image) = (Subject::Solid(Solid::Cube), Some(Arc::clone(&CHECKERS)));
                return Some(Look { subject, shader: None, image, unlit: true, has_finish: false });
            }
        },
    };
    let (shader, image) = (shader?, image?);
    let unlit = material.unlit || shader.as_ref().is_some_and(|shader| Arc::ptr_eq(shader, Shader::placeholder()));
    Some(Look { subject, shader, image, unlit, has_finish })
}

/// Returns `None` while it is loading, and `Some(None)` if no asset is named.
fn fetch<T: AssetData>(assets: &AssetCache, asset: Asset, stand_in: fn() -> &'static Arc<T>) -> Option<Option<Arc<T>>> {
    if asset == Asset::NONE {
        return Some(None);
    }
    match assets.get(asset) {
        LoadState::Loading => None,
        LoadState::Failed => Some(Some(Arc::clone(stand_in()))),
        LoadState::Ready(content) => Some(Some(content)),
    }
}
