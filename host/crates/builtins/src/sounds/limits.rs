//! The numbers that a sound may have.

use std::ops::RangeInclusive;

use kumiki::Sound;
use kumiki_base::{Code, Problems, diagnostic};

pub(super) struct Limit {
    name: &'static str,
    range: RangeInclusive<f32>,
    /// What takes the place of NaN.
    usual: f32,
}

pub(super) const VOLUME: Limit = Limit { name: "volume", range: 0.0..=16.0, usual: 1.0 };
pub(super) const PITCH: Limit = Limit { name: "pitch", range: 0.01..=16.0, usual: 1.0 };
pub(super) const PAN: Limit = Limit { name: "pan", range: -1.0..=1.0, usual: 0.0 };
pub(super) const FADE: Limit = Limit { name: "fade", range: 0.0..=3600.0, usual: 0.0 };

impl Limit {
    /// The nearest value that is allowed. Any other than the one given is reported, about `subject`.
    pub fn fit(&self, value: f32, problems: &mut Problems, subject: impl FnOnce() -> String) -> f32 {
        if self.range.contains(&value) {
            return value;
        }
        let (name, least, most, subject) = (self.name, *self.range.start(), *self.range.end(), subject());
        let fitted = if value.is_nan() { self.usual } else { value.clamp(least, most) };
        problems.report_once(Code::BadSetting, format!("the {name} of {subject}"), || {
            diagnostic!("the {name} of {subject} is {value}, but must be from {least} to {most}")
                .help(format!("{fitted} is used"))
        });
        fitted
    }
}

pub(super) fn fitted(sound: Sound, problems: &mut Problems) -> Sound {
    let mut fit = |limit: Limit, value: f32| limit.fit(value, problems, || format!("sound `{}`", sound.path));
    Sound {
        volume: fit(VOLUME, sound.volume),
        pitch: fit(PITCH, sound.pitch),
        pan: fit(PAN, sound.pan),
        fade_in: fit(FADE, sound.fade_in),
        fade_out: fit(FADE, sound.fade_out),
        ..sound
    }
}
