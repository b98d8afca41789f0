//! One playing sound, on the audio thread. kira's own streaming decodes on another thread, whose timing would change
//! the samples that a script hears.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use kira::info::Info;
use kira::sound::{Sound, SoundData};
use kira::{Decibels, Frame, Panning, Parameter, PlaybackRate, Tween, interpolate_frame};
use kumiki_importers::sound::{SoundFile, SoundReader};

/// An abrupt change takes this long, so that it does not click.
pub const SMOOTHING: Duration = Duration::from_millis(5);

pub enum Control {
    Gain(f32, Duration),
    Pitch(f32),
    Pan(f32),
    Looping(bool),
    Stop,
}

/// Dropping this stops the sound.
pub struct VoiceHandle {
    controls: Sender<Control>,
    /// The voice holds the other reference until it has finished.
    playing: Arc<()>,
}

impl VoiceHandle {
    pub fn send(&self, control: Control) {
        _ = self.controls.send(control);
    }

    pub fn is_playing(&self) -> bool {
        Arc::strong_count(&self.playing) > 1
    }
}

impl Drop for VoiceHandle {
    fn drop(&mut self) {
        self.send(Control::Stop);
    }
}

pub struct Voice {
    reader: SoundReader,
    rate: f64,
    is_looping: bool,
    /// The previous sample, the current one and the next two. Those past the end are `None`.
    window: [Option<Frame>; 4],
    fraction: f64,
    volume: Parameter<Decibels>,
    pitch: Parameter<PlaybackRate>,
    pan: Parameter<Panning>,
    /// Goes to 0 once the sound is stopped, and otherwise to 1.
    fade: f32,
    is_stopped: bool,
    controls: Receiver<Control>,
    playing: Option<Arc<()>>,
}

impl Voice {
    /// `start` is in samples. A sound that starts in its middle fades in.
    pub fn new(file: Arc<SoundFile>, start: usize, sound: &kumiki::Sound, gain: f32) -> (Self, VoiceHandle) {
        let ((sender, controls), playing) = (crossbeam_channel::unbounded(), Arc::new(()));
        let mut voice = Self {
            rate: file.rate.into(),
            reader: SoundReader::new(file, start),
            is_looping: sound.looping,
            window: [None; 4],
            fraction: 0.0,
            volume: Parameter::new(decibels(gain).into(), Decibels::IDENTITY),
            pitch: Parameter::new(PlaybackRate(sound.pitch.into()).into(), PlaybackRate(1.0)),
            pan: Parameter::new(Panning(sound.pan).into(), Panning::CENTER),
            fade: f32::from(start == 0),
            is_stopped: false,
            controls,
            playing: Some(Arc::clone(&playing)),
        };
        (0..3).for_each(|_| voice.advance());
        (voice, VoiceHandle { controls: sender, playing })
    }

    fn advance(&mut self) {
        let mut next = self.reader.next();
        if next.is_none() && self.is_looping {
            self.reader.rewind();
            next = self.reader.next();
        }
        self.window = [self.window[1], self.window[2], self.window[3], next];
    }
}

impl Sound for Voice {
    fn on_start_processing(&mut self) {
        let over = |duration: Duration| Tween { duration, ..Tween::default() };
        for control in self.controls.try_iter() {
            match control {
                Control::Gain(gain, time) => self.volume.set(decibels(gain).into(), over(time)),
                Control::Pitch(pitch) => self.pitch.set(PlaybackRate(pitch.into()).into(), over(SMOOTHING)),
                Control::Pan(pan) => self.pan.set(Panning(pan).into(), over(SMOOTHING)),
                Control::Looping(is_looping) => self.is_looping = is_looping,
                Control::Stop => self.is_stopped = true,
            }
        }
    }

    fn process(&mut self, out: &mut [Frame], dt: f64, info: &Info) {
        let count = out.len() as f64;
        self.volume.update(dt * count, info);
        self.pitch.update(dt * count, info);
        self.pan.update(dt * count, info);
        let fade_step = (dt / SMOOTHING.as_secs_f64()) as f32 * if self.is_stopped { -1.0 } else { 1.0 };
        for (number, frame) in (1..).zip(out) {
            let (time, [a, b, c, d]) = (f64::from(number) / count, self.window.map(Option::unwrap_or_default));
            self.fade = (self.fade + fade_step).clamp(0.0, 1.0);
            let gain = self.fade * self.volume.interpolated_value(time).as_amplitude();
            *frame =
                (interpolate_frame(a, b, c, d, self.fraction as f32) * gain).panned(self.pan.interpolated_value(time));
            self.fraction += self.rate * self.pitch.interpolated_value(time).0.abs() * dt;
            while self.fraction >= 1.0 {
                self.fraction -= 1.0;
                self.advance();
            }
        }
        if self.fade == 0.0 || self.window == [None; 4] {
            self.playing = None;
        }
    }

    fn finished(&self) -> bool {
        self.playing.is_none()
    }
}

impl SoundData for Voice {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}

fn decibels(gain: f32) -> Decibels {
    Decibels((20.0 * gain.log10()).max(Decibels::SILENCE.0))
}
