//! The components that draw and animate a model.

use glam::Vec3;
use indexmap::IndexMap;

use crate::{AnimationEvent, AnimationLayer, Asset, BonePose, Color, Field, component};

/// Draws a model with the object's transform. The file's nodes are not objects, unless it is placed as a prefab.
#[component(of = "Model")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Model {
    /// A `.glb` or `.gltf` file, one node's mesh in it such as `"kit.glb#Door"`, or a mesh or model that a plugin
    /// imports, generates or sets.
    pub path: Asset,
    /// Multiplies the file's colors. An alpha below 1 makes the model translucent.
    pub color: Color,
}

impl Model {
    /// A model with no tint.
    pub fn new(path: impl Into<Asset>) -> Self {
        Self { path: path.into(), color: Color::WHITE }
    }

    /// Returns this model with the given tint.
    #[must_use]
    pub const fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }
}

/// The root of a model that is placed as a prefab. Its [`Animation`] moves the [`ModelNode`]s below it.
#[component(of = "ModelRoot")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct ModelRoot {
    /// The `.glb` or `.gltf` file.
    pub path: Asset,
    /// Whether its `Animation` has posed the nodes. The engine sets it.
    #[field(runtime)]
    pub posed: bool,
}

/// Makes the object a node or bone of the nearest [`ModelRoot`] above it. While it is disabled, clips leave the object
/// alone, and a skin still follows it.
#[component(of = "ModelNode")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelNode {
    /// The node's name in the file. A repeated name has the node's index appended.
    pub name: String,
    /// The weights of its mesh's morph targets, in the file's order.
    pub morph_weights: Vec<f32>,
    /// Whether clips are writing its position, rotation, scale and morph weights. The engine sets it.
    pub animated: [bool; 4],
}

/// Plays a clip of the object's [`Model`] or [`ModelRoot`].
#[component(of = "Animation")]
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Animation {
    /// The clip's name in the file. If it is empty, the model shows its rest pose.
    pub clip: String,
    /// The playback speed. 1 is normal, and a negative speed plays backwards.
    pub speed: f32,
    /// Whether the clip loops. If not, it holds its last pose.
    pub looping: bool,
    /// The playback position, in seconds from the start of the clip.
    #[field(runtime)]
    pub time: f32,
    /// Whether a clip that does not loop has reached its end. The engine sets it.
    #[field(runtime)]
    pub ended: bool,
    /// The clips that are fading out during a crossfade to this one.
    #[field(runtime)]
    pub fading: Vec<FadingClip>,
    /// The duration of the crossfade in seconds.
    #[field(runtime)]
    pub fade_seconds: f32,
    /// The seconds that remain of the crossfade.
    #[field(runtime)]
    pub fade_left: f32,
    /// Further clips, which are blended over it in order.
    pub layers: Vec<AnimationLayer>,
    /// Changes to bones by name, which are applied in order after the clips.
    pub bones: IndexMap<String, BonePose>,
    /// The weights of morph targets by name, which replace those of the clips. An unnamed one goes by its index.
    pub morphs: IndexMap<String, f32>,
    /// The moments at which the object gets a message.
    pub events: Vec<AnimationEvent>,
    /// If set, this bone stays in place horizontally, and its motion is reported in `root_motion` instead.
    pub root_bone: String,
    /// How far `root_bone` would have moved in this frame, relative to the object. The engine sets it.
    #[field(runtime)]
    pub root_motion: Vec3,
    /// Other models whose clips it can play too. Their bones are matched by name.
    pub clips_from: Vec<Asset>,
}

impl Animation {
    /// Whether it names anything of the model.
    #[doc(hidden)]
    pub fn is_used(&self) -> bool {
        !(self.clip.is_empty()
            && self.fading.is_empty()
            && self.layers.is_empty()
            && self.bones.is_empty()
            && self.morphs.is_empty())
    }

    /// Returns the total weight of the fading clips in the pose, as it was `seconds_back` seconds ago.
    #[doc(hidden)]
    pub fn fading_weight(&self, seconds_back: f32) -> f32 {
        let share = (self.fade_left + seconds_back) / self.fade_seconds;
        if self.fading.is_empty() || !share.is_finite() { 0.0 } else { share.clamp(0.0, 1.0) }
    }
}

impl Default for Animation {
    fn default() -> Self {
        Self {
            clip: String::new(),
            speed: 1.0,
            looping: true,
            time: 0.0,
            ended: false,
            fading: Vec::new(),
            fade_seconds: 0.0,
            fade_left: 0.0,
            layers: Vec::new(),
            bones: IndexMap::default(),
            morphs: IndexMap::default(),
            events: Vec::new(),
            root_bone: String::new(),
            root_motion: Vec3::ZERO,
            clips_from: Vec::new(),
        }
    }
}

/// A clip that keeps playing while it fades out.
#[derive(Clone, Debug, Default, PartialEq, Field)]
#[repr(C)]
pub struct FadingClip {
    /// The clip's name in the file, or empty for the rest pose.
    pub clip: String,
    /// The playback speed.
    pub speed: f32,
    /// Whether the clip loops.
    pub looping: bool,
    /// The playback position, in seconds from the start of the clip.
    #[field(runtime)]
    pub time: f32,
    /// The clip's weight in the pose when the fade began.
    pub weight: f32,
}
