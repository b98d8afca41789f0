//! Imports glTF animations as clips.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use gltf::json::animation::{self, Animation};
use gltf::json::validation::Checked;
use kumiki_base::Context;

use super::document::Document;
use super::nodes::NodeMap;
use super::{Result, invalid, item, valid_enum};
use crate::model::{Channel, Interpolation, ModelClip, ModelFile, Property};

/// The model's parts must have been read already.
pub fn read(document: &Document<'_>, node_map: &NodeMap, model: &mut ModelFile) -> Result<()> {
    let parts = model.parts.iter().enumerate().map(|(part_index, part)| (part.node, (part_index, part.weights.len())));
    let reader = ClipReader { document, node_map, morphed: parts.filter(|(_, (_, targets))| *targets > 0).collect() };
    let mut taken = HashSet::default();
    for (index, source) in document.root.animations.iter().enumerate() {
        let name = match source.name.as_deref().unwrap_or_default() {
            "" => index.to_string(),
            name if taken.insert(name) => name.to_owned(),
            name => format!("{name}.{index}"),
        };
        let channels = source.channels.iter().filter_map(|channel| reader.channel(source, channel).transpose());
        let channels: Vec<Channel> = channels.collect::<Result<_>>().context(format_args!("clip `{name}`"))?;
        for channel in &channels {
            if let Property::Position { node } | Property::Rotation { node } | Property::Scale { node } =
                channel.property
            {
                Arc::make_mut(&mut model.nodes)[node].matrix = None;
            }
        }
        let seconds = channels.iter().filter_map(|channel| channel.times.last()).fold(0.0, |max, &last| last.max(max));
        model.clips.push(Arc::new(ModelClip { name, seconds, channels }));
        model.is_animated = true;
    }
    Ok(())
}

struct ClipReader<'a> {
    document: &'a Document<'a>,
    node_map: &'a NodeMap,
    /// Maps a node to the index of its part and that part's number of morph targets.
    morphed: HashMap<usize, (usize, usize)>,
}

impl ClipReader<'_> {
    /// Returns `None` for the weights of a node that draws no morph targets, or for a target defined by an extension.
    fn channel(&self, clip: &Animation, source: &animation::Channel) -> Result<Option<Channel>> {
        let node = self.node_map.index_of(&self.document.root, source.target.node)?;
        let sampler = item(&clip.samplers, source.sampler, "sampler")?;
        let Checked::Valid(path) = source.target.path else { return Ok(None) };
        let (property, width, items_per_value) = match (path, self.morphed.get(&node)) {
            (animation::Property::Translation, _) => (Property::Position { node }, 3, 1),
            (animation::Property::Rotation, _) => (Property::Rotation { node }, 4, 1),
            (animation::Property::Scale, _) => (Property::Scale { node }, 3, 1),
            (animation::Property::MorphTargetWeights, Some(&(part, targets))) => {
                (Property::Weights { part }, 1, targets)
            }
            (animation::Property::MorphTargetWeights, None) => return Ok(None),
        };
        let (interpolation, values_per_key) = match valid_enum(&sampler.interpolation, "interpolation")? {
            animation::Interpolation::Step => (Interpolation::Step, 1),
            animation::Interpolation::Linear => (Interpolation::Linear, 1),
            animation::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
        };
        let times = self.document.accessor(sampler.input, &[1])?;
        let values = self.document.accessor(sampler.output, &[width])?;
        self.document.limits.keys.count(values.count.saturating_mul(width).saturating_add(times.count))?;
        if times.count == 0 || values.count != times.count.saturating_mul(values_per_key * items_per_value) {
            return Err(invalid(format_args!("{} values do not fit {} key times", values.count, times.count)));
        }
        let (times, values) = (times.all_numbers()?, values.all_numbers()?);
        if !times.is_sorted() {
            return Err(invalid("its key times are not in ascending order"));
        }
        Ok(Some(Channel { property, interpolation, times: times.into(), values: values.into() }))
    }
}
