//! The script command `listen N FILE`, which writes the game's sound to a WAV file.

use std::io::Cursor;
use std::path::Path;

use hound::{SampleFormat, WavSpec, WavWriter};
use kumiki_audio::OfflineMixer;
use kumiki_base::files::write_atomically;
use kumiki_base::{Context, Result, diagnostic};
use serde_json::{Value as Json, json};

use crate::play::App;

const SECONDS_LIMIT: u64 = 600;

/// Runs frames as `step` does, and writes the sound of those frames.
pub fn listen(app: &mut App, frames: u64, file: &Path) -> Result<Json> {
    let simulation = &app.game.simulation;
    let limit = SECONDS_LIMIT * simulation.frames_per_second();
    if frames > limit {
        return Err(diagnostic!("one line can listen to at most {limit} frames"));
    }
    let offline_mixer = app.offline_mixer.take().filter(|offline_mixer| offline_mixer.is_current(simulation));
    let mut offline_mixer = offline_mixer.unwrap_or_else(|| OfflineMixer::new(simulation));
    let mut samples = Vec::new();
    let mut answer = super::step(app, frames, |simulation| offline_mixer.mix_frame(simulation, &mut samples))?;
    app.offline_mixer = Some(offline_mixer);
    let written = write_atomically(file, &encode_wav(&samples)?);
    written.context(format_args!("cannot write {}", file.display()))?;
    answer["peak"] = json!(samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak)));
    Ok(answer)
}

/// The samples are interleaved stereo, from −1 to 1.
fn encode_wav(samples: &[f32]) -> hound::Result<Vec<u8>> {
    let spec =
        WavSpec { channels: 2, sample_rate: OfflineMixer::RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
    let mut bytes = Vec::new();
    let mut writer = WavWriter::new(Cursor::new(&mut bytes), spec)?;
    samples.iter().try_for_each(|sample| writer.write_sample((sample * 32768.0).round() as i16))?;
    writer.finalize().map(|()| bytes)
}
