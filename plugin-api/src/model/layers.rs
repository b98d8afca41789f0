//! What an [`Animation`](crate::Animation) can lay over its clip, and its events.

use glam::{Quat, Vec3};

use crate::{Field, message};

/// A further clip, which is blended over the pose so far wherever it has keys.
#[derive(Clone, Debug, PartialEq, Field)]
pub struct AnimationLayer {
    /// The clip's name in the file.
    pub clip: String,
    /// From 0 to 1.
    pub weight: f32,
    /// Limits it to this bone and those below it, such as the spine for the upper body.
    pub mask: String,
    /// Adds its difference from its own first frame, instead of blending toward it.
    pub additive: bool,
    /// Keeps it at the same part of its cycle as the main clip, and blends the two durations, as from a walk to a run.
    pub in_step: bool,
    /// The playback speed, unless it is in step.
    pub speed: f32,
    /// Whether it loops. If not, it holds its last pose.
    pub looping: bool,
    /// The playback position, in seconds from the start of the clip.
    #[field(runtime)]
    pub time: f32,
}

impl AnimationLayer {
    /// A looping clip over the whole body.
    pub fn new(clip: impl Into<String>, weight: f32) -> Self {
        Self { clip: clip.into(), weight, ..Self::default() }
    }
}

impl Default for AnimationLayer {
    fn default() -> Self {
        let (clip, mask, additive, in_step, time) = Default::default();
        Self { clip, weight: 1.0, mask, additive, in_step, speed: 1.0, looping: true, time }
    }
}

/// Changes one bone or node after the clips. Its points are relative to the model's object.
#[derive(Clone, Copy, Debug, PartialEq, Field)]
pub struct BonePose {
    /// Replaces its position, relative to its parent.
    pub position: Option<Vec3>,
    /// Replaces its rotation, relative to its parent.
    pub rotation: Option<Quat>,
    /// Replaces its scale.
    pub scale: Option<Vec3>,
    /// Turns its `forward` toward this point.
    pub look_at: Option<Vec3>,
    /// The bone's own direction that looks. By default +Z, which is a glTF model's front.
    pub forward: Vec3,
    /// Two-bone inverse kinematics: turns its parent and grandparent to bring it to this point.
    pub reach: Option<Vec3>,
    /// The point that the elbow or knee bends toward. By default it keeps its side.
    pub pole: Option<Vec3>,
    /// How much of all this applies, from 0 to 1.
    pub weight: f32,
}

impl Default for BonePose {
    fn default() -> Self {
        let (position, rotation, scale, look_at, reach, pole) = Default::default();
        Self { position, rotation, scale, look_at, forward: Vec3::Z, reach, pole, weight: 1.0 }
    }
}

/// A moment in a clip, such as a footstep. The object gets it as a message whenever the clip passes it.
#[message(of = "AnimationEvent")]
#[derive(Clone, Debug, Default, PartialEq)]
#[repr(C)]
pub struct AnimationEvent {
    /// The clip's name in the file.
    pub clip: String,
    /// In seconds from the start of the clip.
    pub time: f32,
    /// Whatever the game calls it.
    pub name: String,
}
