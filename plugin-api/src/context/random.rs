//! Seeded random numbers.

use std::f32::consts::TAU;
use std::ops::{Range, RangeInclusive};

use glam::Vec3;

use super::Context;
use crate::glue::engine;

/// The plugin's own stream of random numbers. Other plugins and hot reloads do not affect it.
#[derive(Clone, Copy)]
pub struct Random<'a>(pub(super) &'a Context);

impl Random<'_> {
    /// Returns 64 random bits.
    pub fn u64(&self) -> u64 {
        (engine().frame.random)(self.0.raw())
    }

    /// Returns a number from 0 up to but not including 1.
    pub fn f32(&self) -> f32 {
        (self.u64() >> 40) as f32 / (1 << 24) as f32
    }

    /// Returns a number in the range, or the range's start if it is empty.
    pub fn range<T: RandomNumber>(&self, range: impl RandomRange<T>) -> T {
        let (first, end, includes_end) = range.ends();
        T::sample(self, first, end, includes_end)
    }

    /// Returns true with this probability.
    pub fn chance(&self, probability: f32) -> bool {
        self.f32() < probability
    }

    /// Returns a random item, or `None` if the slice is empty.
    pub fn pick<'i, T>(&self, items: &'i [T]) -> Option<&'i T> {
        items.get(self.range(0..items.len()))
    }

    /// Returns a random unit vector.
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

/// `a..b` or `a..=b`.
pub trait RandomRange<T> {
    /// The start, the end, and whether the end is included.
    #[doc(hidden)]
    fn ends(self) -> (T, T, bool);
}

impl<T> RandomRange<T> for Range<T> {
    fn ends(self) -> (T, T, bool) {
        (self.start, self.end, false)
    }
}

impl<T> RandomRange<T> for RangeInclusive<T> {
    fn ends(self) -> (T, T, bool) {
        let (start, end) = self.into_inner();
        (start, end, true)
    }
}

/// A number that [`Random::range`] can generate: an integer of up to 64 bits, or an `f32`.
pub trait RandomNumber {
    #[doc(hidden)]
    fn sample(random: &Random<'_>, first: Self, end: Self, includes_end: bool) -> Self;
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl RandomNumber for $type {
            fn sample(random: &Random<'_>, first: Self, end: Self, includes_end: bool) -> Self {
                random.integer(first as i128, end as i128 - i128::from(!includes_end)) as Self
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl RandomNumber for f32 {
    fn sample(random: &Random<'_>, first: Self, end: Self, includes_end: bool) -> Self {
        // Rounding can produce `end`, which the range may exclude.
        (first + (end - first) * random.f32()).min(if includes_end { end } else { end.next_down() }).max(first)
    }
}
