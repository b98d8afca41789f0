//! A thread that keeps the default sound device open. kira's own backend panics when a device is slow to return.

use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use kira::backend::cpal::cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use kira::backend::cpal::cpal::{self, ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};
use kumiki_audio::backend::{self, Manager, SampleSource};
use kumiki_base::{Diagnostic, Result};
use kumiki_native::platform;

const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// A stream that is invalidated sooner counts as a failure, so that a broken device is not reopened without pause.
const SHORTEST_STREAM: Duration = Duration::from_millis(250);

/// The manager for a newly opened device, or why there is no device.
pub(super) type DeviceStatus = Result<Manager>;

/// Starts the thread. It never runs plugin code, and exits when a send finds the receiver dropped.
pub(super) fn watch(voices: u32) -> Receiver<DeviceStatus> {
    let (sender, status) = crossbeam_channel::unbounded();
    let own = sender.clone();
    if let Err(error) = thread::Builder::new().name("sound device".to_owned()).spawn(move || keep_open(voices, &own)) {
        _ = sender.send(Err(Diagnostic::new(error.to_string().trim_end_matches('.'))));
    }
    status
}

fn keep_open(voices: u32, status: &Sender<DeviceStatus>) {
    platform::silence_sound_library();
    loop {
        let opened = Instant::now();
        let Err(error) = play_until_lost(voices, status) else { return };
        // This is how WASAPI says that another device has become the default.
        if error.kind() == ErrorKind::StreamInvalidated && opened.elapsed() > SHORTEST_STREAM {
            continue;
        }
        if status.send(Err(Diagnostic::new(error.to_string().trim_end_matches('.')))).is_err() {
            return;
        }
        thread::sleep(RETRY_INTERVAL);
    }
}

fn play_until_lost(voices: u32, status: &Sender<DeviceStatus>) -> Result<(), cpal::Error> {
    let device = cpal::default_host().default_output_device().ok_or(ErrorKind::DeviceNotAvailable)?;
    let supported = device.default_output_config()?;
    let config = supported.config();
    let (manager, source) = backend::open(config.sample_rate, voices);
    let (error_sender, error_receiver) = crossbeam_channel::bounded(1);
    let stream = match supported.sample_format() {
        SampleFormat::I16 => stream::<i16>(&device, config, source, error_sender),
        SampleFormat::I32 => stream::<i32>(&device, config, source, error_sender),
        _ => stream::<f32>(&device, config, source, error_sender),
    }?;
    stream.play()?;
    if status.send(Ok(manager)).is_err() {
        return Ok(());
    }
    Err(error_receiver.recv().unwrap_or_else(|_| ErrorKind::StreamInvalidated.into()))
}

fn stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mut source: SampleSource,
    error_sender: Sender<cpal::Error>,
) -> Result<Stream, cpal::Error> {
    let mut mixed = vec![0.0; 1024 * usize::from(config.channels)];
    let fill = move |samples: &mut [T], _: &_| {
        for samples in samples.chunks_mut(mixed.len()) {
            source.fill(&mut mixed[..samples.len()], config.channels);
            samples.iter_mut().zip(&mixed).for_each(|(sample, &mixed)| *sample = T::from_sample(mixed));
        }
    };
    let on_error = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            _ = error_sender.try_send(error);
        }
    };
    device.build_output_stream(config, fill, on_error, None)
}
