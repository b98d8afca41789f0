//! An emitter's curves, sampled once for all its particles.

use kumiki::prelude::*;

use crate::emitter::Emitter;

const SAMPLES: usize = 256;

#[derive(Clone, Copy)]
pub struct Sample {
    pub color: Color,
    pub size: f32,
    pub frame: u32,
}

pub struct Curves([Sample; SAMPLES]);

impl Curves {
    pub fn of(emitter: &Emitter) -> Self {
        Self(std::array::from_fn(|index| {
            let share = index as f32 / (SAMPLES - 1) as f32;
            Sample {
                color: sample(&emitter.color_over_life, share, Color::lerp).unwrap_or(Color::WHITE),
                // A size of zero would mean the sprite's own.
                size: sample(&emitter.size_over_life, share, |a, b, part| a + (b - a) * part).unwrap_or(1.0).max(1e-6),
                frame: (index as u64 * u64::from(emitter.sprite.cell_count()) / SAMPLES as u64) as u32,
            }
        }))
    }

    /// Returns `None` once the whole life has passed.
    #[inline]
    pub fn at(&self, share_of_life: f32) -> Option<&Sample> {
        self.0.get((share_of_life * SAMPLES as f32) as u32 as usize)
    }
}

fn sample<T: Copy>(keys: &[T], share: f32, lerp: impl Fn(T, T, f32) -> T) -> Option<T> {
    let position = share * keys.len().saturating_sub(1) as f32;
    let before = *keys.get(position as usize)?;
    Some(lerp(before, keys.get(position as usize + 1).copied().unwrap_or(before), position.fract()))
}
