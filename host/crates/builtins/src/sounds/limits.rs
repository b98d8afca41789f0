//! The valid ranges of a sound's parameters.

use std::ops::RangeInclusive;

use kumiki::Sound;
use kumiki_base::{Code, Problems, diagnostic};

pub(super) struct Limit {
    name: &'static str,
    range: RangeInclusive<f32>,
    /// The value that replaces NaN.
    fallback: f32,
}

pub(super) const VOLUME: Limit = Limit { name: "volume", range: 0.0..=16.0, fallback: 1.0 };
pub(super) const PITCH: Limit = Limit { name: "pitch", range: 0.01..=16.0, fallback: 1.0 };
pub(super) const PAN: Limit = Limit { name: "pan", range: -1.0..=1.0, fallback: 0.0 };
pub(super) const FADE: Limit = Limit { name: "fade", range: 0.0..=3600.0, fallback: 0.0 };
pub(super) const DISTANCE: Limit = Limit { name: "distance", range: 0.0..=1e9, fallback: 0.0 };
pub(super) const COORDINATE: Limit = Limit { name: "position", range: -1e9..=1e9, fallback: 0.0 };

impl Limit {
    /// Clamps `value` to the range. A value outside it is reported as a problem with `subject`.
    pub fn clamp(&self, value: f32, problems: &mut Problems, subject: impl FnOnce() -> String) -> f32 {
        if self.range.contains(&value) {
            return value;
        }
        let (name, min, max, subject) = (self.name, *self.range.start(), *self.range.end(), subject());
        let clamped = if value.is_nan() { self.fallback } else { value.clamp(min, max) };
        problems.report_once(Code::BadSetting, format!("the {name} of {subject}"), || {
            diagnostic!("the {name} of {subject} is {value}, but must be from {min} to {max}")
                .help(format!("{clamped} is used"))
        });
        clamped
    }
}

pub(super) fn clamped(sound: Sound, problems: &mut Problems) -> Sound {
    let mut clamp = |limit: Limit, value: f32| limit.clamp(value, problems, || format!("sound `{}`", sound.path));
    Sound {
        volume: clamp(VOLUME, sound.volume),
        pitch: clamp(PITCH, sound.pitch),
        pan: clamp(PAN, sound.pan),
        fade_in: clamp(FADE, sound.fade_in),
        fade_out: clamp(FADE, sound.fade_out),
        ..sound
    }
}
