//! The playback state of one voice, advanced by game time.

use kumiki::{Field, Layer, Sound, Voice};

use super::spatial::Source;

/// The tolerance for accumulated frame times, which can fall just short of a length through rounding.
const ROUNDING: f64 = 1e-7;

/// Field names here are part of the save format.
#[derive(Clone, Copy, Default, Field)]
pub struct Playback {
    pub voice: Voice,
    /// May be `Layer::NONE`.
    pub layer: Layer,
    /// Its `volume` is the target of the current fade.
    pub sound: Sound,
    /// Seconds into the file.
    pub(super) position: f64,
    volume: Ramp,
    /// Fades in at the start, and out at a stop.
    envelope: Ramp,
    /// The voice ended in the last frame, and is kept only so that this frame's audio can be played.
    pub(super) is_over: bool,
    /// Where it comes from. This is saved in a part of its own, so that the digests in recordings stay the same.
    #[field(skip)]
    pub(super) source: Option<Source>,
    /// `None` until the voice has been advanced by a frame.
    #[field(skip)]
    pub output: Option<VoiceOutput>,
}

/// A voice's audio output in the last frame.
#[derive(Clone, Copy, Default)]
pub struct VoiceOutput {
    /// Seconds into the file at the frame's start.
    pub position: f64,
    /// The gains at the frame's start and end, including the group and master volumes.
    pub gains: [f32; 2],
    pub pan: f32,
    pub is_paused: bool,
    /// The voice reached the end of its file, as opposed to being stopped.
    pub reached_end: bool,
}

#[derive(Clone, Copy, Default, Field)]
struct Ramp {
    value: f64,
    target: f64,
    seconds_left: f64,
}

impl Ramp {
    fn toward(self, target: f32, seconds: f32) -> Self {
        let value = if seconds > 0.0 { self.value } else { target.into() };
        Self { value, target: target.into(), seconds_left: seconds.into() }
    }

    fn advance(&mut self, seconds: f64) {
        if self.seconds_left > seconds + ROUNDING {
            self.value += (self.target - self.value) * seconds / self.seconds_left;
            self.seconds_left -= seconds;
        } else {
            (self.value, self.seconds_left) = (self.target, 0.0);
        }
    }
}

impl Playback {
    pub(super) fn new(voice: Voice, layer: Layer, sound: Sound) -> Self {
        let volume = Ramp::default().toward(sound.volume, 0.0);
        Self { voice, layer, sound, volume, envelope: Ramp::default().toward(1.0, sound.fade_in), ..Self::default() }
    }

    pub(super) fn fade_to(&mut self, volume: f32, seconds: f32) {
        self.sound.volume = volume;
        self.volume = self.volume.toward(volume, seconds);
    }

    /// A repeated call can only shorten the fade, so it is safe to call in every frame.
    pub(super) fn stop(&mut self, seconds: f32) {
        if !self.is_stopping() || f64::from(seconds) < self.envelope.seconds_left {
            self.envelope = self.envelope.toward(0.0, seconds);
        }
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.envelope.target == 0.0
    }

    /// Whether it has been stopped, and its fade is done.
    pub(super) fn has_stopped(&self) -> bool {
        self.is_stopping() && self.envelope.seconds_left == 0.0
    }

    /// `length` is `None` while the file cannot be read. A loop then waits in silence until the file is fixed.
    pub(super) fn advance(
        &mut self,
        seconds: f64,
        length: Option<f64>,
        is_layer_paused: bool,
        outer_gain: f32,
        outer_pan: f32,
    ) {
        let gain = |this: &Self| (this.volume.value * this.envelope.value) as f32 * outer_gain;
        let (position, gain_before, is_paused) = (self.position, gain(self), is_layer_paused || self.sound.paused);
        if !is_paused {
            self.volume.advance(seconds);
            self.envelope.advance(seconds);
            self.position += seconds * f64::from(self.sound.pitch);
        }
        if self.sound.looping {
            self.position = length.map_or(0.0, |length| self.position % length);
        }
        let reached_end = !self.sound.looping && length.is_none_or(|length| self.position + ROUNDING >= length);
        // A paused fade-out would never finish.
        self.is_over = reached_end || self.has_stopped() || (is_paused && self.is_stopping());
        let pan = (self.sound.pan + outer_pan).clamp(-1.0, 1.0);
        self.output = Some(VoiceOutput { position, gains: [gain_before, gain(self)], pan, is_paused, reached_end });
    }
}
