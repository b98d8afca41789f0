//! The header of a WAV file.

use kumiki_base::{Context, Diagnostic, Result, diagnostic};

use super::{CUT_SHORT, DAMAGED, Header, field};

const PCM: u16 = 1;
/// PCM, floats, A-law, µ-law, and the extensible form of those.
const ENCODINGS: [u16; 5] = [PCM, 3, 6, 7, 0xfffe];

/// A program that writes to a pipe cannot know the size, and gives one at least this large.
const UNKNOWN_SIZE: usize = 0x7fff_0000;

/// Also cuts off what follows the samples and corrects the sizes, since the decoder believes them.
pub(super) fn inspect(bytes: &mut Vec<u8>) -> Result<Header> {
    if field(bytes, 8)? != *b"WAVE" {
        return Err(diagnostic!("it is a RIFF file, but not WAV").help("convert it to WAV or Ogg Vorbis"));
    }
    let (mut chunk, mut format) = (12, None);
    let (start, size) = loop {
        let (start, size) = (chunk + 8, u32::from_le_bytes(field(bytes, chunk + 4)?) as usize);
        match &field(bytes, chunk)? {
            b"fmt " => format = Some(start),
            b"data" => break (start, if size >= UNKNOWN_SIZE { bytes.len() - start } else { size }),
            _ => {}
        }
        chunk = start + size.min(bytes.len()).next_multiple_of(2);
    };
    let format = format.context(DAMAGED)?;
    let short = |offset: usize| field(bytes, format + offset).map(u16::from_le_bytes);
    let (encoding, channels, block) = (short(0)?, short(2)?, usize::from(short(12)?));
    let rate = u32::from_le_bytes(field(bytes, format + 4)?);
    if !ENCODINGS.contains(&encoding) {
        return Err(diagnostic!("its samples are compressed (WAV format {encoding})").help("export it as 16-bit PCM"));
    }
    if size > bytes.len() - start {
        return Err(Diagnostic::new(CUT_SHORT));
    }
    let samples = size.checked_div(block).context(DAMAGED)?;
    let end = start + samples * block;
    bytes.truncate(end);
    bytes.resize(end.next_multiple_of(2), 0);
    let (data_size, file_size) = ((end - start) as u32, bytes.len() as u32 - 8);
    bytes[start - 4..start].copy_from_slice(&data_size.to_le_bytes());
    bytes[4..8].copy_from_slice(&file_size.to_le_bytes());
    Ok(Header { channels, rate, samples: samples as u64 })
}

/// A 16-bit stereo file. The samples are from −1 to 1, left and right in turn.
pub fn encode_wav(samples: &[f32], rate: u32) -> Vec<u8> {
    let size = samples.len() as u32 * 2;
    let shorts = |pair: [u16; 2]| pair.map(u16::to_le_bytes).concat();
    let format = [&shorts([PCM, 2])[..], &rate.to_le_bytes(), &(rate * 4).to_le_bytes(), &shorts([4, 16])].concat();
    let mut bytes =
        [&b"RIFF"[..], &(size + 36).to_le_bytes(), b"WAVEfmt ", &16_u32.to_le_bytes(), &format, b"data"].concat();
    bytes.extend(size.to_le_bytes());
    bytes.extend(samples.iter().flat_map(|sample| ((sample * 32768.0).round() as i16).to_le_bytes()));
    bytes
}
