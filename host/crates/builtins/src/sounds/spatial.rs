//! How the distance and direction from the listener change a voice.

use glam::{Vec2, Vec3};
use kumiki::{Field, Layer, SoundEmitter, SoundListener, Space};
use kumiki_base::Problems;
use kumiki_sim::Core;
use kumiki_world::Lens;

use super::limits::{COORDINATE, DISTANCE};

const NEAR_IN_3D: f32 = 5.0;
const FAR_PER_NEAR: f32 = 20.0;
/// Even a sound straight to one side reaches the other ear.
const WIDEST_PAN: f32 = 0.8;

/// Field names here are part of the save format.
#[derive(Clone, Copy, Default, Field)]
pub struct Source {
    point: Vec3,
    emitter: SoundEmitter,
}

impl Source {
    pub(super) fn new(
        point: Vec3,
        emitter: SoundEmitter,
        problems: &mut Problems,
        subject: impl Fn() -> String,
    ) -> Self {
        let [near, far] = [emitter.near, emitter.far].map(|it| DISTANCE.clamp(it, problems, &subject));
        let point = Vec3::from(point.to_array().map(|it| COORDINATE.clamp(it, problems, &subject)));
        Self { point, emitter: SoundEmitter { near, far } }
    }

    /// The gain and the pan. A voice without a layer is heard in the first.
    pub(super) fn heard(self, layer: Layer, core: &Core<'_>) -> (f32, f32) {
        let (world, window) = (&*core.world, core.settings.window);
        let Some(layer) = world.layers.get(layer).map(|_| layer).or(world.layers.order().first().copied()) else {
            return (1.0, 0.0);
        };
        let screen = window.resolution.map_or(Vec2::new(window.width as f32, window.height as f32), |it| it.as_vec2());
        let view = world.view(layer, screen, |it| world.current_pose(it));
        let listener = world.first::<SoundListener>(layer, world.types.key_of::<SoundListener>());
        let (position, rotation) = listener
            .map(|(it, _)| world.current_pose(it))
            .map_or((view.position, view.rotation), |it| (it.position, it.rotation));
        let (offset, usual_near) = match (world.layers[layer].settings.camera, view.lens) {
            (Space::TwoD, Lens::Orthographic { height }) => ((self.point - position).with_z(0.0), height / 2.0),
            _ => (self.point - position, NEAR_IN_3D),
        };
        let near = if self.emitter.near > 0.0 { self.emitter.near } else { usual_near };
        let far = if self.emitter.far > 0.0 { self.emitter.far } else { near * FAR_PER_NEAR };
        let (distance, right) = (offset.length(), (rotation * Vec3::X).normalize_or_zero());
        // The inverse distance law, which fades out over the last quarter. Close by, a sound comes from all around.
        let gain = near / distance.max(near) * (4.0 * (1.0 - distance / far)).clamp(0.0, 1.0);
        let pan = offset.dot(right) / distance.max(near) * WIDEST_PAN;
        if (gain + pan).is_finite() { (gain, pan) } else { (0.0, 0.0) }
    }
}
