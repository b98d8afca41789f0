//! WAV and OGG sounds. The simulation waits only for a file's length, which is known without decoding it.

mod decoding;
mod ogg;

use decoding::SoundDecoder;
use kira::sound::static_sound::StaticSoundData;
use kumiki::Asset;
use kumiki_assets::{AssetData, LoadContext};
use kumiki_base::{Context, Diagnostic, Result, diagnostic};

const SIZE_LIMIT: u64 = 256 << 20;
/// Per channel: over ten minutes at 48 kHz, and 240 MB once decoded.
const SAMPLE_LIMIT: u64 = 30_000_000;
const RATE_LIMIT: u32 = 768_000;

const CUT_SHORT: &str = "it is cut short; export or copy it again";
const DAMAGED: &str = "it is damaged; export it again";

pub struct SoundLength {
    /// Always positive.
    pub seconds: f64,
}

pub struct SoundFile {
    /// Has at least one sample, and all samples are finite.
    pub data: StaticSoundData,
}

/// The format and length that a file declares.
struct Header {
    channels: usize,
    rate: u32,
    /// Per channel.
    samples: u64,
}

impl AssetData for SoundLength {
    fn load(asset: Asset, cx: &mut LoadContext<'_>) -> Result<Self> {
        let (header, _) = read(asset, cx)?;
        Ok(Self { seconds: header.samples as f64 / f64::from(header.rate) })
    }
}

impl AssetData for SoundFile {
    fn load(asset: Asset, cx: &mut LoadContext<'_>) -> Result<Self> {
        let (header, bytes) = read(asset, cx)?;
        let mut frames = SoundDecoder::open(&bytes)?.decode()?;
        // The decoder silently skips damaged pages. Allow some slack, as encoders differ by a block at either end.
        if frames.is_empty() || frames.len() as u64 + ogg::BLOCK_SLACK < header.samples {
            return Err(Diagnostic::new(DAMAGED));
        }
        if frames.iter().any(|frame| !(frame.left.is_finite() && frame.right.is_finite())) {
            return Err(diagnostic!("some of its samples are NaN or infinite").help("export it again"));
        }
        frames.truncate(header.samples as usize);
        let (sample_rate, settings) = (header.rate, Default::default());
        Ok(Self { data: StaticSoundData { sample_rate, frames: frames.into(), settings, slice: None } })
    }
}

fn read(asset: Asset, cx: &mut LoadContext<'_>) -> Result<(Header, Vec<u8>)> {
    let mut bytes = cx.read_bytes(asset.path(), SIZE_LIMIT)?;
    let header = match bytes.as_mut_slice() {
        [] => Err(diagnostic!("the file is empty").help("export it again")),
        [b'R', b'I', b'F', b'F', rest @ ..] => {
            // Programs that add tags often do not update the total size, so overwrite it with the value for unknown.
            rest.iter_mut().take(4).for_each(|byte| *byte = 0xff);
            SoundDecoder::open(&bytes)?.measure()
        }
        [b'O', b'g', b'g', b'S', ..] => ogg::inspect(&bytes),
        _ => Err(diagnostic!("it is neither WAV nor Ogg Vorbis").help("convert it to one of them")),
    }?;
    let Header { channels, rate, samples } = header;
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
        Ok((header, bytes))
    }
}

fn too_long() -> Diagnostic {
    diagnostic!("it has more than {SAMPLE_LIMIT} samples per channel (10 minutes at 48000 Hz)")
        .help("split it or lower its rate")
}

/// The bytes of a number at `offset`.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N]> {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().context(CUT_SHORT)
}
