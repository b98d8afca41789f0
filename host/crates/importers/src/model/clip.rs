//! Animation clips, and interpolation between their keys.

use std::sync::Arc;

use glam::{Quat, Vec4};
use kumiki::Animation;
use kumiki_base::{Result, diagnostic};

use super::ModelFile;

#[derive(Debug)]
pub struct ModelClip {
    pub name: String,
    pub seconds: f32,
    pub channels: Vec<Channel>,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub property: Property,
    pub interpolation: Interpolation,
    /// Sorted, and never empty.
    pub times: Arc<[f32]>,
    /// The same number of values for each time. A cubic key is an in-tangent, a value and an out-tangent.
    pub values: Arc<[f32]>,
}

/// The property of a node or a part that a channel animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Position { node: usize },
    Rotation { node: usize },
    Scale { node: usize },
    Weights { part: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl ModelFile {
    pub fn clip(&self, name: &str) -> Option<&ModelClip> {
        self.clips.iter().find(|clip| clip.name == name).map(|clip| &**clip)
    }
}

/// Checks that the clip exists; an empty name means the rest pose. The error lists the available clips, and does not
/// name the file.
pub fn check_clip(file: &ModelFile, clip: &str) -> Result<()> {
    if clip.is_empty() || file.clip(clip).is_some() {
        return Ok(());
    }
    let names: Vec<&str> = file.clips.iter().map(|clip| clip.name.as_str()).collect();
    Err(match names.is_empty() {
        true => diagnostic!("there is no clip `{clip}`, nor any other")
            .help("export the model with its animations, or take them from a file with the same bone names"),
        false => diagnostic!("there is no clip `{clip}`").help(format!("the clips are `{}`", names.join("`, `"))),
    })
}

impl ModelClip {
    /// The clip time after advancing by `step`. A step that is not finite counts as zero.
    pub fn advanced(&self, time: f32, step: f32, looping: bool) -> f32 {
        let step = if step.is_finite() { step } else { 0.0 };
        // Without a tolerance, rounding errors over many steps could make the clip end a frame late.
        let (time, slack) = (time + step, step.abs() / 100.0);
        match time {
            _ if !time.is_finite() || self.seconds == 0.0 => 0.0,
            _ if looping => time.rem_euclid(self.seconds),
            _ if time >= self.seconds - slack => self.seconds,
            _ if time <= slack => 0.0,
            _ => time,
        }
    }

    /// The animation's time in this clip. A clip that plays backwards without looping starts at its end.
    pub fn time_of(&self, animation: &Animation) -> f32 {
        let begins_at_end = animation.speed < 0.0 && animation.time == 0.0 && !animation.looping && !animation.ended;
        if begins_at_end { self.seconds } else { animation.time }
    }
}

impl Channel {
    /// `out` must have the length of one value. Rotations are not normalized.
    pub fn sample(&self, time: f32, out: &mut [f32]) {
        let width = out.len();
        let item = |index: usize| &self.values[index * width..][..width];
        let value = |key: usize| item(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key });
        let next = self.times.partition_point(|&key| key <= time);
        let last = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return out.copy_from_slice(value(last));
        }
        let span = self.times[next] - self.times[last];
        let (t, from, to) = ((time - self.times[last]) / span, value(last), value(next));
        match (self.interpolation, self.property) {
            (Interpolation::Cubic, _) => {
                let (out_tangent, in_tangent, rest) = (item(3 * last + 2), item(3 * next), 1.0 - t);
                for (index, out) in out.iter_mut().enumerate() {
                    *out = rest * rest * ((1.0 + 2.0 * t) * from[index] + t * span * out_tangent[index])
                        + t * t * ((3.0 - 2.0 * t) * to[index] - rest * span * in_tangent[index]);
                }
            }
            (_, Property::Rotation { .. }) => {
                rotation(from).slerp(rotation(to), t).write_to_slice(out);
            }
            _ => out.iter_mut().zip(from.iter().zip(to)).for_each(|(out, (from, to))| *out = from + (to - from) * t),
        }
    }
}

/// Normalizes four numbers into a quaternion, or returns the identity if that is impossible.
pub(super) fn rotation(parts: &[f32]) -> Quat {
    Vec4::from_slice(parts).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}
