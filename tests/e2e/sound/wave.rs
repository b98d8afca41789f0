//! Making WAV files, and measuring what was heard.

use std::f32::consts::TAU;
use std::fs;
use std::path::Path;

pub const PCM: u16 = 1;
pub const FLOAT: u16 = 3;

/// Half a second at half of the full level.
pub fn tone(rate: u32, hertz: f32) -> impl Iterator<Item = f32> {
    (0..rate / 2).map(move |at| 0.5 * (TAU * (hertz * at as f32 / rate as f32).fract()).sin())
}

/// A file that holds one level for half a second.
pub fn level(level: f32) -> Vec<u8> {
    Wave::mono(48_000, [level].repeat(24_000)).pcm16()
}

#[derive(PartialEq)]
pub struct Wave {
    pub rate: u32,
    pub channels: Vec<Vec<f32>>,
}

impl Wave {
    pub fn mono(rate: u32, samples: impl IntoIterator<Item = f32>) -> Self {
        Self { rate, channels: vec![samples.into_iter().collect()] }
    }

    /// Reads what `listen` has written.
    #[track_caller]
    pub fn read(file: &Path) -> Self {
        let bytes = fs::read(file).unwrap();
        let samples = bytes[44..].as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / 32768.0);
        let channels = (0..2).map(|side| samples.clone().skip(side).step_by(2).collect()).collect();
        let wave = Self { rate: 48_000, channels };
        assert_eq!(bytes[..44], wave.pcm16()[..44]);
        wave
    }

    pub fn pcm16(&self) -> Vec<u8> {
        self.encode(PCM, 16)
    }

    pub fn encode(&self, encoding: u16, bits: u16) -> Vec<u8> {
        let mut data = Vec::new();
        for sample in (0..self.len()).flat_map(|at| self.channels.iter().map(move |channel| channel[at])) {
            let whole = ((f64::from(sample) * 2_f64.powi(31)) as i32).to_le_bytes();
            match (encoding, bits) {
                (FLOAT, 64) => data.extend(f64::from(sample).to_le_bytes()),
                (FLOAT, _) => data.extend(sample.to_le_bytes()),
                (_, 8) => data.push(whole[3] ^ 0x80),
                _ => data.extend(&whole[4 - usize::from(bits / 8)..]),
            }
        }
        let (channels, size) = (self.channels.len() as u16, data.len() as u32);
        let block = channels * bits / 8;
        let parts: [&[u8]; 12] = [
            b"RIFF",
            &(size + 36).to_le_bytes(),
            b"WAVEfmt \x10\0\0\0",
            &encoding.to_le_bytes(),
            &channels.to_le_bytes(),
            &self.rate.to_le_bytes(),
            &(self.rate * u32::from(block)).to_le_bytes(),
            &block.to_le_bytes(),
            &bits.to_le_bytes(),
            b"data",
            &size.to_le_bytes(),
            &data,
        ];
        parts.concat()
    }

    pub fn len(&self) -> usize {
        self.channels[0].len()
    }

    #[track_caller]
    pub fn assert_at(&self, at: usize, expected: [f32; 2]) {
        let heard = [self.channels[0][at], self.channels[1][at]];
        assert!((0..2).all(|side| (heard[side] - expected[side]).abs() < 0.002), "{heard:?} at {at}, not {expected:?}");
    }

    /// Fails unless one side is a tone of this pitch and loudness for the first half second, or all of it if less.
    #[track_caller]
    pub fn assert_tone(&self, side: usize, hertz: f32, amplitude: f32) {
        let samples = &self.channels[side][..self.len().min(24_000)];
        let rises = samples.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count() as f32;
        let cycles = hertz * samples.len() as f32 / self.rate as f32;
        assert!((rises - cycles).abs() <= 2.0, "{rises} cycles, not {cycles}");
        let heard = (2.0 * samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt();
        assert!((heard / amplitude - 1.0).abs() < 0.05, "an amplitude of {heard}, not {amplitude}");
    }

    /// Where the silence at the end begins.
    pub fn end(&self) -> usize {
        (0..self.len()).rposition(|at| self.channels.iter().any(|channel| channel[at] != 0.0)).map_or(0, |at| at + 1)
    }
}
