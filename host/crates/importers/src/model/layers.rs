//! What the layers and the root bone of an `Animation` mean for a file.

use glam::{Mat4, Vec3};
use kumiki::Animation;
use kumiki_base::{Result, diagnostic, did_you_mean};

use super::{ModelClip, ModelFile, Property, check_clip};

/// From 0 to 1, and 0 for NaN.
pub fn weight_of(weight: f32) -> f32 {
    if weight > 0.0 { weight.min(1.0) } else { 0.0 }
}

impl ModelFile {
    /// An empty name finds none.
    pub fn node(&self, name: &str) -> Option<usize> {
        self.node_indices.get(name).copied()
    }

    /// Whether a layer with this mask moves the node.
    pub fn is_within(&self, node: usize, mask: &str) -> bool {
        mask.is_empty()
            || std::iter::successors(Some(node), |&it| self.nodes[it].parent).any(|it| self.nodes[it].name == mask)
    }

    /// The main clip's speed, with the durations of the layers that are in step with it blended in.
    pub fn speed_of(&self, animation: &Animation) -> f32 {
        let mut in_step = animation.layers.iter().filter(|layer| layer.in_step && !layer.additive).peekable();
        let Some(main) = in_step.peek().and_then(|_| self.clip(&animation.clip)) else { return animation.speed };
        let blended = in_step.fold(main.seconds, |seconds, layer| {
            self.clip(&layer.clip).map_or(seconds, |clip| seconds + (clip.seconds - seconds) * weight_of(layer.weight))
        });
        if blended > 0.0 { animation.speed * main.seconds / blended } else { animation.speed }
    }

    /// From the space of a node's parent, at rest, to the model's.
    pub fn parent_matrix(&self, node: usize) -> Mat4 {
        self.nodes[node].parent.map_or(Mat4::IDENTITY, |parent| self.rest.nodes[parent])
    }
}

impl ModelClip {
    /// How far the clip moves a node from a time on, if it has keys for that. A loop goes on from where it ended.
    pub fn travel(&self, node: usize, from: f32, step: f32, looping: bool) -> Option<Vec3> {
        let channel = self.channels.iter().find(|it| it.property == Property::Position { node })?;
        let at = |time: f32| {
            let mut value = [0.0; 3];
            channel.sample(time, &mut value);
            Vec3::from(value)
        };
        let to = self.advanced(from, step, looping);
        let laps = if looping { ((from + step - to) / self.seconds).round() } else { 0.0 };
        Some(at(to) - at(from) + (at(self.seconds) - at(0.0)) * laps).filter(|it| it.is_finite())
    }
}

/// Checks the names of an animation, except its main clip's. The error does not name the file.
pub fn check_names(file: &ModelFile, animation: &Animation) -> Result<()> {
    let Animation { layers, bones, morphs, events, root_bone, .. } = animation;
    let mut clips = layers.iter().map(|it| &it.clip).chain(events.iter().map(|it| &it.clip));
    clips.try_for_each(|clip| check_clip(file, clip))?;
    let mut nodes = layers.iter().map(|it| &it.mask).chain(bones.keys()).chain([root_bone]);
    if let Some(name) = nodes.find(|name| !name.is_empty() && file.node(name).is_none()) {
        let known = file.nodes.iter().map(|node| node.name.as_str()).filter(|it| !it.is_empty());
        return Err(diagnostic!("there is no bone `{name}`").help(did_you_mean(name, known)));
    }
    let targets = || file.meshes.iter().flat_map(|mesh| &mesh.target_names).map(String::as_str);
    match morphs.keys().find(|name| targets().all(|it| it != *name)) {
        Some(name) => Err(diagnostic!("there is no morph target `{name}`").help(did_you_mean(name, targets()))),
        None => Ok(()),
    }
}
