//! Starts, crossfades and advances the clips of an `Animation`, with its events and root motion.

use glam::Vec3;
use kumiki::abi::models::Play;
use kumiki::{Animation, AnimationEvent, FadingClip};
use kumiki_importers::model::{ModelClip, ModelFile, weight_of};

/// Beyond this many fading clips, the one with the least weight is dropped.
const FADING_LIMIT: usize = 4;

pub fn play(animation: &mut Animation, play: &Play<'_>) {
    if !(play.looping && animation.looping && animation.clip == play.clip.get()) {
        if play.fade_seconds > 0.0 {
            begin_fade(animation);
        } else {
            animation.fading.clear();
        }
        animation.clip.replace_range(.., play.clip.get());
        (animation.fade_seconds, animation.fade_left) = (play.fade_seconds, play.fade_seconds);
        (animation.looping, animation.time, animation.ended) = (play.looping, 0.0, false);
    }
    animation.speed = play.speed;
}

/// The current blend fades out as a whole, so that interrupting a fade does not cause a jump.
fn begin_fade(animation: &mut Animation) {
    let faded = animation.fading_weight(0.0);
    let Animation { clip, speed, looping, time, fading, .. } = animation;
    fading.iter_mut().for_each(|it| it.weight *= faded);
    fading.push(FadingClip { clip: clip.clone(), speed: *speed, looping: *looping, time: *time, weight: 1.0 - faded });
    fading.sort_by(|one, other| other.weight.total_cmp(&one.weight));
    fading.truncate(FADING_LIMIT);
    let total: f32 = fading.iter().map(|it| it.weight).sum();
    fading.iter_mut().for_each(|it| it.weight /= total);
}

/// Returns whether the file has the clip. A missing clip counts as ended, so that nothing waits for it forever.
pub fn advance(
    animation: &mut Animation,
    file: Option<&ModelFile>,
    delta: f32,
    passed: &mut Vec<AnimationEvent>,
) -> bool {
    let (find, root) = (|name: &str| file?.clip(name), file.and_then(|file| file.node(&animation.root_bone)));
    let fade_left = animation.fade_left - delta;
    animation.fade_left = if fade_left > delta / 100.0 { fade_left } else { 0.0 };
    if animation.fade_left == 0.0 {
        animation.fading.clear();
    }
    let (faded, mut motion) = (animation.fading_weight(0.0), Vec3::ZERO);
    for fading in &mut animation.fading {
        let run = find(&fading.clip).map(|clip| Run::new(clip, fading.time, fading.speed * delta, fading.looping));
        motion += run.and_then(|run| run.travel(root)).unwrap_or_default() * fading.weight * faded;
        fading.time = run.map_or(0.0, |run| run.to);
    }
    let step = file.map_or(0.0, |file| file.speed_of(animation) * delta);
    let main = find(&animation.clip).map(|clip| Run::new(clip, clip.time_of(animation), step, animation.looping));
    motion += main.and_then(|run| run.travel(root)).unwrap_or_default() * (1.0 - faded);
    // Of clips that are in step, only the strongest has its events, or each footstep would come twice.
    let leader = animation.layers.iter().rposition(|layer| layer.in_step && !layer.additive && layer.weight > 0.5);
    if let Some(main) = main.filter(|_| leader.is_none()) {
        passed.extend(animation.events.iter().filter(|it| main.passes(it)).cloned());
    }
    for (index, layer) in animation.layers.iter_mut().enumerate() {
        let Some((clip, file)) = find(&layer.clip).zip(file) else { continue };
        let run = match main.filter(|main| layer.in_step && main.clip.seconds > 0.0) {
            Some(main) => main.stretched(clip),
            None => Run::new(clip, layer.time, layer.speed * delta, layer.looping),
        };
        layer.time = run.to;
        if let Some(travel) = run.travel(root.filter(|&root| file.is_within(root, &layer.mask))) {
            motion += (travel - if layer.additive { Vec3::ZERO } else { motion }) * weight_of(layer.weight);
        }
        if layer.weight > 0.0 && (!layer.in_step || layer.additive || leader == Some(index)) {
            passed.extend(animation.events.iter().filter(|it| run.passes(it)).cloned());
        }
    }
    let in_model = |(file, root): (&ModelFile, usize)| file.parent_matrix(root).transform_vector3(motion).with_y(0.0);
    animation.root_motion = file.zip(root).map_or(Vec3::ZERO, in_model);
    let Some(Run { clip, to, .. }) = main else {
        animation.ended = !animation.clip.is_empty() || animation.fading.is_empty();
        return false;
    };
    animation.time = to;
    animation.ended = !animation.looping && to == if animation.speed < 0.0 { 0.0 } else { clip.seconds };
    true
}

/// The part of a clip that plays in one frame.
#[derive(Clone, Copy)]
struct Run<'a> {
    clip: &'a ModelClip,
    from: f32,
    to: f32,
    step: f32,
    looping: bool,
}

impl<'a> Run<'a> {
    fn new(clip: &'a ModelClip, from: f32, step: f32, looping: bool) -> Self {
        Self { clip, from, to: clip.advanced(from, step, looping), step, looping }
    }

    /// The same part of another clip's cycle.
    fn stretched(self, clip: &'a ModelClip) -> Self {
        let [from, to, step] = [self.from, self.to, self.step].map(|it| it / self.clip.seconds * clip.seconds);
        Self { clip, from, to, step, ..self }
    }

    fn travel(self, root: Option<usize>) -> Option<Vec3> {
        self.clip.travel(root?, self.from, self.step, self.looping)
    }

    /// It includes its start, and its end only where the clip stops.
    fn passes(self, event: &AnimationEvent) -> bool {
        let [from, to, time] = [self.from, self.to, event.time].map(|it| it * self.step.signum());
        let stops = !self.looping && (self.to == 0.0 || self.to == self.clip.seconds);
        event.clip == self.clip.name
            && match from < to {
                _ if self.looping && self.step.abs() >= self.clip.seconds => self.step != 0.0,
                true => from <= time && (time < to || stops),
                false => self.looping && from > to && (from <= time || time < to),
            }
    }
}
