//! Reads a sound's samples in order, decoding a long one as it goes.

use std::sync::Arc;

use kira::Frame;
use kumiki_base::Result;

use super::decoding::SoundDecoder;
use super::{Samples, SoundFile};

/// After a seek, a codec needs up to this many earlier samples before its output is right.
const PREROLL: usize = 8192;

pub struct SoundReader {
    file: Arc<SoundFile>,
    position: usize,
    decoder: Option<SoundDecoder>,
    /// The last decoded packet, and the index of its next sample. The index may lie in a later packet.
    packet: Vec<Frame>,
    index: usize,
}

impl SoundReader {
    pub fn new(file: Arc<SoundFile>, position: usize) -> Self {
        let mut reader = Self { file, position, decoder: None, packet: Vec::new(), index: position };
        // The file was decoded whole when it was loaded. If it fails now, the sound ends.
        reader.decoder = reader.open().ok().flatten();
        reader
    }

    pub fn rewind(&mut self) {
        *self = Self::new(Arc::clone(&self.file), 0);
    }

    fn open(&mut self) -> Result<Option<SoundDecoder>> {
        let Samples::Encoded(bytes) = &self.file.samples else { return Ok(None) };
        let mut decoder = SoundDecoder::open(bytes)?;
        if self.position > 2 * PREROLL {
            decoder.seek(self.position - PREROLL)?;
            let ahead = loop {
                self.packet.clear();
                let Some(end) = decoder.decode_packet(&mut self.packet)? else { return Ok(None) };
                if let ahead @ 1.. = end - self.position as i64 {
                    break ahead as usize;
                }
            };
            self.index = self.packet.len().saturating_sub(ahead);
        }
        Ok(Some(decoder))
    }
}

impl Iterator for SoundReader {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        (self.position < self.file.length).then(|| self.position += 1)?;
        if let Samples::Decoded(frames) = &self.file.samples {
            return frames.get(self.position - 1).copied();
        }
        while self.index >= self.packet.len() {
            self.index -= self.packet.len();
            self.packet.clear();
            self.decoder.as_mut()?.decode_packet(&mut self.packet).ok()??;
        }
        self.index += 1;
        Some(self.packet[self.index - 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_gives_the_same_samples_from_wherever_it_starts() {
        for name in ["tone.ogg", "tone.mp3", "tone.flac"] {
            let bytes =
                std::fs::read(format!("{}/../../../tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            let file = Arc::new(SoundFile { rate: 44_100, length: 22_050, samples: Samples::Encoded(bytes.into()) });
            let whole: Vec<Frame> = SoundReader::new(Arc::clone(&file), 0).collect();
            assert_eq!(whole.len(), 22_050, "{name}");
            for start in [1, 5000, 16_385, 20_000, 22_049] {
                let mut reader = SoundReader::new(Arc::clone(&file), start);
                assert!(reader.by_ref().eq(whole[start..].iter().copied()), "{name} from {start}");
                reader.rewind();
                assert!(reader.eq(whole.iter().copied()), "{name}");
            }
        }
    }
}
