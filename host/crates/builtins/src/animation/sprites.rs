//! Advances sprite sheet animations.

use kumiki::{Sprite, SpriteAnimation};
use kumiki_sim::Core;
use kumiki_world::Builtins;

/// Six sixtieths of a second must advance one cell at 10 fps, though their floating-point sum falls just short.
const ROUNDING_SLACK: f64 = 1e-9;

/// Returns the cell to show.
fn advance(animation: &mut SpriteAnimation, sprite: &Sprite, seconds: f64) -> u32 {
    let length = f64::from(animation.length(sprite));
    let progress = animation.progress + seconds * f64::from(animation.fps.max(0.0));
    let progress = if (progress - progress.round()).abs() < ROUNDING_SLACK { progress.round() } else { progress };
    let progress = if progress.is_finite() { progress.max(0.0) } else { 0.0 };
    animation.ended = !animation.looping && progress >= length;
    animation.progress = if animation.looping { progress % length } else { progress.min(length) };
    animation.frame(sprite)
}

pub(super) fn advance_sprites(core: &mut Core<'_>) {
    let (step_seconds, world) = (core.clock.step_seconds, &mut *core.world);
    let ty = world.types.key_of::<SpriteAnimation>();
    for index in 0..world.types[ty].tables().len() {
        let id = world.types[ty].tables()[index];
        let key = &world.tables[id].key;
        let settings = world.layers[key.layer].settings;
        if !(settings.update && key.active && key.enabled(ty) == Some(true)) {
            continue;
        }
        let seconds = step_seconds * f64::from(settings.time_scale);
        for row in 0..world.tables[id].objects().len() {
            let object = world.tables[id].objects()[row];
            let Some(sprite) = world.builtin::<Sprite>(object, Builtins::SPRITE) else { break };
            let Some(animation) = world.builtin_mut(object, ty) else { break };
            let frame = advance(animation, &sprite, seconds);
            if let Some(sprite) = world.builtin_mut::<Sprite>(object, Builtins::SPRITE) {
                sprite.frame = frame;
            }
        }
    }
}
