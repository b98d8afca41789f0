//! WAV and OGG sounds. The simulation waits only for a file's length, which is known without decoding it.

mod ogg;
mod wav;

use std::io::Cursor;

use kira::sound::static_sound::StaticSoundData;
use kumiki::Asset;
use kumiki_assets::{Content, Reading};
pub use wav::encode_wav;

const SIZE_LIMIT: u64 = 256 << 20;
/// Per channel: over ten minutes at 48 kHz, and 240 MB once decoded.
const SAMPLE_LIMIT: u64 = 30_000_000;
const RATE_LIMIT: u32 = 768_000;

const CUT_SHORT: &str = "it is cut short; export or copy it again";
const DAMAGED: &str = "it is damaged; export it again";

pub struct SoundLength {
    /// More than zero.
    pub seconds: f64,
}

pub struct SoundFile {
    /// It has at least one sample, and all are finite.
    pub data: StaticSoundData,
}

/// What a file says of itself.
struct Header {
    channels: u16,
    rate: u32,
    /// Per channel.
    samples: u64,
}

impl Content for SoundLength {
    fn load(asset: Asset, files: &mut Reading<'_>) -> Result<Self, String> {
        let (header, _) = read(asset, files)?;
        Ok(Self { seconds: header.samples as f64 / f64::from(header.rate) })
    }
}

impl Content for SoundFile {
    fn load(asset: Asset, files: &mut Reading<'_>) -> Result<Self, String> {
        let (header, bytes) = read(asset, files)?;
        let data = StaticSoundData::from_cursor(Cursor::new(bytes));
        let data = data.map_err(|error| format!("it cannot be decoded ({error}); export it again"))?;
        // The decoder skips a damaged page in silence. Encoders disagree about a block at either end.
        if data.frames.is_empty() || data.frames.len() as u64 + ogg::BLOCK_SLACK < header.samples {
            return Err(DAMAGED.to_owned());
        }
        if data.frames.iter().any(|frame| !(frame.left.is_finite() && frame.right.is_finite())) {
            return Err("some of its samples are not numbers; export it again".to_owned());
        }
        let slice = Some((0, data.frames.len().min(header.samples as usize)));
        Ok(Self { data: StaticSoundData { slice, ..data } })
    }
}

fn read(asset: Asset, files: &mut Reading<'_>) -> Result<(Header, Vec<u8>), String> {
    let mut bytes = files.bytes(asset.path(), SIZE_LIMIT)?;
    let header = match bytes.as_slice() {
        [] => Err("the file is empty; export it again".to_owned()),
        [b'R', b'I', b'F', b'F', ..] => wav::inspect(&mut bytes),
        [b'O', b'g', b'g', b'S', ..] => ogg::inspect(&bytes),
        _ => Err("it is neither WAV nor Ogg Vorbis; convert it to one of them".to_owned()),
    }?;
    let Header { channels, rate, samples } = header;
    if !(1..=2).contains(&channels) {
        Err(format!("it has {channels} channels; export it as mono or stereo"))
    } else if !(1..=RATE_LIMIT).contains(&rate) {
        Err(format!("its sample rate is {rate} Hz, and must be from 1 to {RATE_LIMIT}; export it at 48000 Hz"))
    } else if samples == 0 {
        Err("it has no samples; export it again".to_owned())
    } else if samples > SAMPLE_LIMIT {
        Err(too_long())
    } else {
        Ok((header, bytes))
    }
}

fn too_long() -> String {
    format!("it has more than {SAMPLE_LIMIT} samples a channel (10 minutes at 48000 Hz); split it or lower its rate")
}

/// The bytes of a number at `offset`.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N], String> {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().ok_or_else(|| CUT_SHORT.to_owned())
}
