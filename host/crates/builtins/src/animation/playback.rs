//! Starts, crossfades and advances the clips of an `Animation`.

use kumiki::abi::models::Play;
use kumiki::{Animation, FadingClip};
use kumiki_importers::model::ModelFile;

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
pub fn advance(animation: &mut Animation, file: Option<&ModelFile>, delta: f32) -> bool {
    let find = |name: &str| file?.clip(name);
    let fade_left = animation.fade_left - delta;
    animation.fade_left = if fade_left > delta / 100.0 { fade_left } else { 0.0 };
    if animation.fade_left == 0.0 {
        animation.fading.clear();
    }
    for fading in &mut animation.fading {
        fading.time =
            find(&fading.clip).map_or(0.0, |clip| clip.advanced(fading.time, fading.speed * delta, fading.looping));
    }
    let Some(clip) = find(&animation.clip) else {
        animation.ended = !animation.clip.is_empty() || animation.fading.is_empty();
        return false;
    };
    animation.time = clip.advanced(clip.time_of(animation), animation.speed * delta, animation.looping);
    animation.ended = !animation.looping && animation.time == if animation.speed < 0.0 { 0.0 } else { clip.seconds };
    true
}
