//! Seeded random numbers.

use std::f32::consts::TAU;
use std::ops::{Range, RangeInclusive};

use glam::Vec3;

use super::Context;
use crate::glue::engine;

/// The plugin's own stream of random numbers: what other plugins draw never changes it, and nor does a reload.
#[derive(Clone, Copy)]
pub struct Random<'a>(pub(super) &'a Context);

impl Random<'_> {
    /// 64 random bits.
    pub fn u64(&self) -> u64 {
        (engine().frame.random)(self.0.raw())
    }

    /// A number from 0 up to but not including 1.
    pub fn f32(&self) -> f32 {
        (self.u64() >> 40) as f32 / (1 << 24) as f32
    }

    /// A number in the range. An empty range gives its start.
    pub fn range<T>(&self, range: impl RandomRange<T>) -> T {
        range.sample(self)
    }

    /// True with this probability.
    pub fn chance(&self, probability: f32) -> bool {
        self.f32() < probability
    }

    /// One of the items, unless there are none.
    pub fn pick<'i, T>(&self, items: &'i [T]) -> Option<&'i T> {
        items.get(self.range(0..items.len()))
    }

    /// A vector of length 1.
    pub fn direction(&self) -> Vec3 {
        let y = self.range(-1.0_f32..1.0);
        let (sin, cos) = self.range(0.0..TAU).sin_cos();
        let radius = (1.0 - y * y).sqrt();
        Vec3::new(radius * cos, y, radius * sin)
    }

    fn integer(&self, first: i128, last: i128) -> i128 {
        let count = (last - first + 1).max(0) as u128;
        first + ((u128::from(self.u64()) * count) >> 64) as i128
    }
}

/// A range of integers or floats that [`Random::range`] can draw from.
pub trait RandomRange<T> {
    #[doc(hidden)]
    fn sample(self, random: &Random<'_>) -> T;
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl RandomRange<$type> for Range<$type> {
            fn sample(self, random: &Random<'_>) -> $type {
                random.integer(self.start as i128, self.end as i128 - 1) as $type
            }
        }

        impl RandomRange<$type> for RangeInclusive<$type> {
            fn sample(self, random: &Random<'_>) -> $type {
                random.integer(*self.start() as i128, *self.end() as i128) as $type
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl RandomRange<f32> for Range<f32> {
    fn sample(self, random: &Random<'_>) -> f32 {
        // Rounding can reach the end, which the range leaves out.
        (self.start + (self.end - self.start) * random.f32()).min(self.end.next_down()).max(self.start)
    }
}

impl RandomRange<f32> for RangeInclusive<f32> {
    fn sample(self, random: &Random<'_>) -> f32 {
        (*self.start()..self.end().next_up()).sample(random)
    }
}
