//! Tweens and easing curves.

use std::f32::consts::{PI, TAU};
use std::panic::Location;

use glam::{Quat, Vec2, Vec3, Vec4};

use super::Co;
use super::journal::Kind;
use super::task::with_context;
use super::waits::{Check, WaitKind, ticks};
use crate::{Color, Component, Field, Result};

impl Co {
    /// Interpolates a field of one of the object's components from its current value to `to`, over `seconds` on the
    /// layer's clock. Fails if the component cannot be borrowed mutably.
    ///
    /// `co.tween(|t: &mut Transform| &mut t.position, home, 0.5, Ease::OutQuad).await?`
    #[track_caller]
    pub fn tween<C: Component, T: Tween>(
        self,
        field: impl Fn(&mut C) -> &mut T + Sync,
        to: T,
        seconds: f32,
        ease: Ease,
    ) -> impl Future<Output = Result> {
        // An `async fn` cannot track its caller.
        let location = Location::caller();
        async move { self.run_tween(field, to, seconds, ease, location).await.map_err(|error| error.at(location)) }
    }

    async fn run_tween<C: Component, T: Tween>(
        self,
        field: impl Fn(&mut C) -> &mut T + Sync,
        to: T,
        seconds: f32,
        ease: Ease,
        location: &'static Location<'static>,
    ) -> Result {
        let from = self.step(Kind::Read, |cx, me| Ok(*field(&mut *cx.get_mut(me)?)))?;
        self.wait(WaitKind::Tween, ticks(seconds), |Check { wait, now, is_first }| {
            if is_first || now.ticks >= wait.due {
                return (!is_first).then_some(());
            }
            let value = from.mix(to, ease.at((now.ticks - wait.begun) as f32 / (wait.due - wait.begun) as f32));
            // An error ends the wait, and recurs in the final step, which records it.
            with_context(|cx, me| cx.get_mut(me).map(|mut component| *field(&mut component) = value).is_err())?
                .then_some(())
        })
        .at(location)
        .await;
        self.edit(|component| *field(component) = to)
    }
}

/// A value that [`Co::tween`] can interpolate: a number, a vector, a rotation or a color.
pub trait Tween: Field + Copy + Sync {
    /// Interpolates between `self`, at 0, and `to`, at 1. Some easings pass an `amount` slightly outside that range.
    #[must_use]
    fn mix(self, to: Self, amount: f32) -> Self;
}

macro_rules! tween {
    (|$from:ident, $to:ident, $amount:ident| $mix:expr; $($type:ty)*) => {$(
        impl Tween for $type {
            fn mix(self, $to: Self, $amount: f32) -> Self {
                let $from = self;
                $mix
            }
        }
    )*};
}

tween!(|from, to, amount| from.lerp(to, amount); Vec2 Vec3 Vec4 Color);
tween!(|from, to, amount| from.slerp(to, amount); Quat);
tween!(|from, to, amount| from + (to - from) * amount; f32);
tween!(|from, to, amount| from + (to - from) * f64::from(amount); f64);
tween!(|from, to, amount| (from as f64).mix(to as f64, amount).round() as Self; i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

/// The easing curve of a tween. `In` starts slowly, `Out` ends slowly, and `InOut` does both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
#[non_exhaustive]
pub enum Ease {
    /// Constant speed.
    #[default]
    Linear,
    /// Speeds up along a parabola.
    InQuad,
    /// Slows down along a parabola.
    OutQuad,
    /// Speeds up and slows down along a parabola.
    InOutQuad,
    /// Speeds up along a cubic curve.
    InCubic,
    /// Slows down along a cubic curve.
    OutCubic,
    /// Speeds up and slows down along a cubic curve.
    InOutCubic,
    /// Speeds up gently, along a sine wave.
    InSine,
    /// Slows down gently, along a sine wave.
    OutSine,
    /// Speeds up and slows down gently, along a sine wave.
    InOutSine,
    /// Speeds up sharply, along an exponential curve.
    InExpo,
    /// Slows down sharply, along an exponential curve.
    OutExpo,
    /// Speeds up and slows down sharply, along an exponential curve.
    InOutExpo,
    /// Pulls back a little before it starts.
    InBack,
    /// Overshoots a little and comes back.
    OutBack,
    /// Pulls back at the start, and overshoots at the end.
    InOutBack,
    /// Oscillates more and more around the start, then leaves.
    InElastic,
    /// Oscillates around the end like a spring.
    OutElastic,
    /// Oscillates around the start and around the end.
    InOutElastic,
    /// Bounces ever higher, then leaves.
    InBounce,
    /// Lands at the end and bounces like a ball.
    OutBounce,
    /// Bounces at the start and at the end.
    InOutBounce,
}

impl Ease {
    /// Returns the eased progress at `time`, which ranges from 0 to 1. Effects can use this too.
    pub fn at(self, time: f32) -> f32 {
        if time <= 0.0 || time >= 1.0 {
            return time.clamp(0.0, 1.0);
        }
        const STARTS: [fn(f32) -> f32; 7] = [
            |t| t * t,
            |t| t * t * t,
            |t| 1.0 - (t * PI / 2.0).cos(),
            |t| ((10.0 * t).exp2() - 1.0) / 1023.0,
            |t| t * t * (2.70158 * t - 1.70158),
            |t| (10.0 * (t - 1.0)).exp2() * ((t - 1.0) * TAU / 0.3).cos(),
            |t| 1.0 - bounce(1.0 - t),
        ];
        // After `Linear`, the variants come in threes, in the order of the curves above.
        let Some(index) = (self as usize).checked_sub(1) else { return time };
        let start = STARTS[index / 3];
        match index % 3 {
            0 => start(time),
            1 => 1.0 - start(1.0 - time),
            _ if time < 0.5 => start(time * 2.0) / 2.0,
            _ => 1.0 - start(2.0 - time * 2.0) / 2.0,
        }
    }
}

/// A fall and three bounces, each half as long as the one before.
fn bounce(time: f32) -> f32 {
    let time = time * 2.75;
    let (middle, half) = [(0.0, 1.0), (1.5, 0.5), (2.25, 0.25)]
        .into_iter()
        .find(|(middle, half)| time < middle + half)
        .unwrap_or((2.625, 0.125));
    1.0 - half * half + (time - middle) * (time - middle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn easings_have_their_usual_values() {
        let usual = [
            (Ease::Linear, 0.25),
            (Ease::InQuad, 0.0625),
            (Ease::OutQuad, 0.4375),
            (Ease::InOutCubic, 0.0625),
            (Ease::OutSine, 0.382_683),
            (Ease::OutExpo, 0.824_028),
            (Ease::InBack, -0.064_137),
            (Ease::OutElastic, 0.911_612),
            (Ease::OutBounce, 0.472_656),
            (Ease::InOutBounce, 0.117_188),
        ];
        for (ease, expected) in usual {
            assert!((ease.at(0.25) - expected).abs() < 1e-5, "{ease:?} gives {}", ease.at(0.25));
            assert_eq!([ease.at(0.0), ease.at(1.0)], [0.0, 1.0]);
            assert!((ease.at(0.9999) - 1.0).abs() < 0.01, "{ease:?} jumps at its end");
        }
    }
}
