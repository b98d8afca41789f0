//! Lets a model play the clips of other files that have the same skeleton.

use std::sync::{Arc, Mutex, PoisonError};

use kumiki::{Animation, Asset};
use kumiki_assets::AssetCache;
use kumiki_base::Result;

use super::{Channel, ModelClip, ModelFile, Property};

/// Old versions of a file that is exported again and again must not pile up.
const VARIANT_LIMIT: usize = 32;

/// Paths, each with the version of its file.
type Versions = Vec<(Asset, u64)>;

/// A model with the clips of each list of other files. The newest comes last.
#[derive(Debug, Default)]
pub(super) struct Variants(Mutex<Vec<(Versions, Arc<ModelFile>)>>);

/// The model at `path`, as `animation` plays it. Blocks until all its files have loaded.
pub fn wait_for_model(assets: &AssetCache, path: Asset, animation: Option<&Animation>) -> Result<Arc<ModelFile>> {
    let file = assets.wait::<ModelFile>(path)?;
    Ok(animation.and_then(|it| file.variant_for(it, |other| assets.wait(other).ok())).unwrap_or(file))
}

impl ModelFile {
    /// This model with the clips of `animation.clips_from`, and with nodes that can move. `None` if it needs no change.
    pub fn variant_for(&self, animation: &Animation, load: impl Fn(Asset) -> Option<Arc<Self>>) -> Option<Arc<Self>> {
        if self.nodes.is_empty()
            || (animation.clips_from.is_empty() && (self.is_animated || animation.bones.is_empty()))
        {
            return None;
        }
        let paths = animation.clips_from.iter().filter(|&&path| path != Asset::NONE);
        let others: Vec<_> = paths.filter_map(|&path| Some((path, load(path)?))).collect();
        let key = || others.iter().map(|(path, file)| (*path, file.version()));
        let mut variants = self.variants.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = variants.iter().find(|(known, _)| known.iter().copied().eq(key())) {
            return Some(Arc::clone(known));
        }
        if variants.len() == VARIANT_LIMIT {
            variants.remove(0);
        }
        Some(Arc::clone(&variants.push_mut((key().collect(), Arc::new(self.with_clips_of(&others)))).1))
    }

    fn with_clips_of(&self, others: &[(Asset, Arc<Self>)]) -> Self {
        let mut clips = self.clips.clone();
        for (path, other) in others {
            for clip in &other.clips {
                let channels: Vec<_> = clip.channels.iter().filter_map(|it| self.retarget(it, other)).collect();
                // Tools that export one clip to each file give them all the same name.
                let stem = std::path::Path::new(&*path.name()).file_stem().map(|it| it.to_string_lossy().into_owned());
                let names = [Some(clip.name.clone()), stem.filter(|it| other.clips.len() == 1 && *it != clip.name)];
                let named = |name| Arc::new(ModelClip { name, seconds: clip.seconds, channels: channels.clone() });
                clips.extend(names.into_iter().flatten().filter(|_| !channels.is_empty()).map(named));
            }
        }
        Self {
            parts: self.parts.clone(),
            meshes: self.meshes.clone(),
            materials: Arc::clone(&self.materials),
            nodes: Arc::clone(&self.nodes),
            node_indices: Arc::clone(&self.node_indices),
            skins: self.skins.clone(),
            clips,
            rest: self.rest.clone(),
            is_animated: true,
            ..Self::default()
        }
    }

    /// Returns `None` if this model has nothing of that name for the channel to move.
    fn retarget(&self, channel: &Channel, other: &Self) -> Option<Channel> {
        let own = |node: usize| self.node(&other.nodes[node].unique_name);
        let property = match channel.property {
            Property::Position { node } => Property::Position { node: own(node)? },
            Property::Rotation { node } => Property::Rotation { node: own(node)? },
            Property::Scale { node } => Property::Scale { node: own(node)? },
            Property::Weights { part } => {
                let (node, count) = (own(other.parts[part].node)?, other.parts[part].weights.len());
                Property::Weights {
                    part: self.parts.iter().position(|it| it.node == node && it.weights.len() == count)?,
                }
            }
        };
        Some(Channel { property, ..channel.clone() })
    }
}
