//! Decodes sound files with symphonia.

use std::io::{Cursor, ErrorKind};
use std::sync::Arc;

use kira::Frame;
use kumiki_base::{Diagnostic, Result, diagnostic};
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use super::{CUT_SHORT, DAMAGED, Header, SAMPLE_LIMIT};

pub(super) struct SoundDecoder {
    reader: Box<dyn FormatReader>,
    track: u32,
    samples: Vec<f32>,
    decoder: Box<dyn AudioDecoder>,
    /// The length in samples that the file's header gives.
    length: Option<u64>,
}

impl SoundDecoder {
    pub fn open(bytes: &Arc<[u8]>) -> Result<Self> {
        let source = MediaSourceStream::new(Box::new(Cursor::new(Arc::clone(bytes))), Default::default());
        let reader =
            symphonia::default::get_probe().probe(&Default::default(), source, Default::default(), Default::default());
        let reader = reader.map_err(to_diagnostic)?;
        let track = reader.default_track(TrackType::Audio).ok_or_else(|| Diagnostic::new(DAMAGED))?;
        let codec = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or_else(|| Diagnostic::new(DAMAGED))?;
        let decoder =
            symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(to_diagnostic)?;
        Ok(Self { length: track.num_frames, track: track.id, reader, decoder, samples: Vec::new() })
    }

    /// Counts the samples. Only the last packet can be shorter than declared, so only it is decoded.
    pub fn measure(mut self) -> Result<Header> {
        let (mut samples, mut last) = (0, None);
        while let Some(packet) = self.next_packet()? {
            samples += last.replace(packet).map_or(0, |whole: Packet| whole.dur.get());
        }
        // An MP3 packet cannot be decoded alone, and the declared length is exact only if it trims the last one.
        let is_mp3 = self.decoder.codec_params().codec == CODEC_ID_MP3;
        let samples = match last {
            Some(packet) if is_mp3 => match self.length.filter(|_| packet.trim_end.get() > 0) {
                Some(without_padding) => without_padding,
                None => packet.pts.saturating_add(packet.dur).get().try_into().unwrap_or(0),
            },
            Some(packet) => samples + self.decoder.decode(&packet).map_err(to_diagnostic)?.frames() as u64,
            None => 0,
        };
        // A program that writes to a pipe cannot know the length, and declares a huge one or none.
        if !is_mp3 && self.length.is_some_and(|stated| samples < stated && stated <= SAMPLE_LIMIT) {
            return Err(Diagnostic::new(CUT_SHORT));
        }
        let codec = self.decoder.codec_params();
        let channels = codec.channels.as_ref().map_or(0, |channels| channels.count());
        Ok(Header { channels, rate: codec.sample_rate.unwrap_or(0), samples })
    }

    /// Appends the next packet of a mono or stereo file. Returns the position at which it ends, or `None` at the end.
    pub fn decode_packet(&mut self, frames: &mut Vec<Frame>) -> Result<Option<i64>> {
        let Some(packet) = self.next_packet()? else { return Ok(None) };
        let decoded = self.decoder.decode(&packet).map_err(to_diagnostic)?;
        decoded.copy_to_vec_interleaved(&mut self.samples);
        frames.extend(self.samples.chunks(decoded.num_planes()).map(|it| Frame::new(it[0], it[it.len() - 1])));
        Ok(Some(packet.pts.saturating_add(packet.trim_start).get() + decoded.frames() as i64))
    }

    /// Goes to the packet at or before `position`.
    pub fn seek(&mut self, position: usize) -> Result<()> {
        let to = SeekTo::Timestamp { ts: Timestamp::new(position as i64), track_id: self.track };
        self.reader.seek(SeekMode::Accurate, to).map_err(to_diagnostic)?;
        self.decoder.reset();
        Ok(())
    }

    fn next_packet(&mut self) -> Result<Option<Packet>> {
        match self.reader.next_packet() {
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
            outcome => outcome.map_err(to_diagnostic),
        }
    }
}

fn to_diagnostic(error: Error) -> Diagnostic {
    match error {
        Error::IoError(_) => Diagnostic::new(CUT_SHORT),
        Error::Unsupported(what) => diagnostic!("it is compressed or of a kind that cannot be decoded ({what})")
            .help("export it as 16-bit PCM WAV, Ogg Vorbis, MP3 or FLAC"),
        error => diagnostic!("it is damaged and cannot be decoded ({error})").help("export it again"),
    }
}
