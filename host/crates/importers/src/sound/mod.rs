//! WAV, Ogg Vorbis, MP3 and FLAC sounds. The simulation waits only for a file's length, which is known without decoding it.

mod decoding;
mod ogg;
mod reader;

use std::sync::Arc;

use decoding::SoundDecoder;
use kira::Frame;
use kumiki_assets::{AnyAsset, AssetData, LoadContext};
use kumiki_base::{Context, Diagnostic, Result, diagnostic};
pub use reader::SoundReader;

const SIZE_LIMIT: u64 = 256 << 20;
/// Per channel: over an hour at 48 kHz.
const SAMPLE_LIMIT: u64 = 180_000_000;
/// A sound with more samples than this is decoded as it plays. It is 21 seconds at 48 kHz, and 8 MB.
const DECODED_LIMIT: u64 = 1_000_000;
const RATE_LIMIT: u32 = 768_000;

const CUT_SHORT: &str = "it is cut short; export or copy it again";
const DAMAGED: &str = "it is damaged; export it again";

pub struct SoundLength {
    /// Always positive.
    pub seconds: f64,
}

/// It has at least one sample, and all samples are finite. A [`SoundReader`] gives them.
pub struct SoundFile {
    pub rate: u32,
    /// In samples per channel.
    pub length: usize,
    samples: Samples,
}

enum Samples {
    Decoded(Box<[Frame]>),
    Encoded(Arc<[u8]>),
}

/// The format and length that a file declares.
struct Header {
    channels: usize,
    rate: u32,
    /// Per channel.
    samples: u64,
}

impl AssetData for SoundLength {
    const NOUN: &str = "a sound";

    fn load(path: &str, cx: &mut LoadContext) -> Result<Self> {
        let (header, _) = read(path, cx)?;
        Ok(Self { seconds: header.samples as f64 / f64::from(header.rate) })
    }

    fn from_imported(content: AnyAsset) -> Option<Arc<Self>> {
        let file: &SoundFile = content.downcast_ref()?;
        Some(Arc::new(Self { seconds: file.length as f64 / f64::from(file.rate) }))
    }
}

impl AssetData for SoundFile {
    const NOUN: &str = "a sound";

    fn load(path: &str, cx: &mut LoadContext) -> Result<Self> {
        let (header, bytes) = read(path, cx)?;
        let (mut decoder, is_streamed) = (SoundDecoder::open(&bytes)?, header.samples > DECODED_LIMIT);
        let (mut frames, mut packet, mut length) = (Vec::new(), Vec::new(), 0);
        // A sound that streams is decoded once here too, so that its damage is reported.
        while decoder.decode_packet(&mut packet)?.is_some() {
            if packet.iter().any(|frame| !(frame.left.is_finite() && frame.right.is_finite())) {
                return Err(diagnostic!("some of its samples are NaN or infinite").help("export it again"));
            }
            length += packet.len() as u64;
            frames.extend(packet.drain(..).filter(|_| length <= DECODED_LIMIT + ogg::BLOCK_SLACK));
        }
        // The decoder silently skips damaged pages. Allow some slack, as encoders differ by a block at either end.
        if length == 0 || length + ogg::BLOCK_SLACK < header.samples {
            return Err(Diagnostic::new(DAMAGED));
        }
        let samples = if is_streamed { Samples::Encoded(bytes) } else { Samples::Decoded(frames.into()) };
        Ok(Self { rate: header.rate, length: length.min(header.samples) as usize, samples })
    }
}

impl SoundFile {
    /// From interleaved samples.
    pub fn from_samples(rate: u32, channels: usize, samples: &[f32]) -> Result<Self> {
        let length = samples.len() / channels.max(1);
        Header { channels, rate, samples: length as u64 }.check()?;
        if length * channels != samples.len() {
            return Err(diagnostic!("it is stereo, but has an odd number of samples"));
        }
        if let Some(index) = samples.iter().position(|sample| !sample.is_finite()) {
            return Err(diagnostic!("sample {index} is NaN or infinite"));
        }
        let frames = samples.chunks(channels).map(|frame| Frame::new(frame[0], frame[channels - 1]));
        Ok(Self { rate, length, samples: Samples::Decoded(frames.collect()) })
    }
}

fn read(path: &str, cx: &mut LoadContext) -> Result<(Header, Arc<[u8]>)> {
    let mut bytes = cx.read_bytes(path, SIZE_LIMIT)?;
    if let [b'R', b'I', b'F', b'F', rest @ ..] = bytes.as_mut_slice() {
        // Programs that add tags often do not update the total size, so overwrite it with the value for unknown.
        rest.iter_mut().take(4).for_each(|byte| *byte = 0xff);
    }
    let bytes: Arc<[u8]> = bytes.into();
    let unknown = |_| diagnostic!("it is not WAV, Ogg Vorbis, MP3 or FLAC").help("convert it to one of them");
    let header = match *bytes {
        [] => Err(diagnostic!("the file is empty").help("export it again")),
        [b'O', b'g', b'g', b'S', ..] => ogg::inspect(&bytes),
        [b'R', b'I', b'F', b'F', ..] | [b'f', b'L', b'a', b'C', ..] => SoundDecoder::open(&bytes)?.measure(),
        _ => SoundDecoder::open(&bytes).map_err(unknown)?.measure(),
    }?;
    header.check()?;
    Ok((header, bytes))
}

impl Header {
    fn check(&self) -> Result<()> {
        let Header { channels, rate, samples } = *self;
        if !(1..=2).contains(&channels) {
            Err(diagnostic!("it has {channels} channels").help("export it as mono or stereo"))
        } else if !(1..=RATE_LIMIT).contains(&rate) {
            Err(diagnostic!("its sample rate is {rate} Hz, and must be from 1 to {RATE_LIMIT}")
                .help("export it at 48000 Hz"))
        } else if samples == 0 {
            Err(diagnostic!("it has no samples").help("export it again"))
        } else if samples > SAMPLE_LIMIT {
            Err(too_long())
        } else {
            Ok(())
        }
    }
}

fn too_long() -> Diagnostic {
    diagnostic!("it has more than {SAMPLE_LIMIT} samples per channel (an hour at 48000 Hz)")
        .help("split it or lower its rate")
}

/// The bytes of a number at `offset`.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N]> {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().context(CUT_SHORT)
}
