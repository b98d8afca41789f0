//! Decodes sound files with symphonia.

use std::io::{Cursor, ErrorKind};

use kira::Frame;
use kumiki_base::{Diagnostic, Result, diagnostic};
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

use super::{CUT_SHORT, DAMAGED, Header, SAMPLE_LIMIT};

pub(super) struct SoundDecoder<'a> {
    reader: Box<dyn FormatReader + 'a>,
    decoder: Box<dyn AudioDecoder>,
    /// The length in samples that the file's header gives.
    length: Option<u64>,
}

impl<'a> SoundDecoder<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let reader =
            symphonia::default::get_probe().probe(&Default::default(), source, Default::default(), Default::default());
        let reader = reader.map_err(to_diagnostic)?;
        let track = reader.default_track(TrackType::Audio).ok_or_else(|| Diagnostic::new(DAMAGED))?;
        let codec = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or_else(|| Diagnostic::new(DAMAGED))?;
        let decoder =
            symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(to_diagnostic)?;
        Ok(Self { length: track.num_frames, reader, decoder })
    }

    /// Counts the samples of a WAV file. Only the last packet can be shorter than declared, so only it is decoded.
    pub fn measure(mut self) -> Result<Header> {
        let (mut samples, mut last) = (0, None);
        while let Some(packet) = self.next_packet()? {
            samples += last.replace(packet).map_or(0, |whole: Packet| whole.dur.get());
        }
        if let Some(packet) = last {
            samples += self.decoder.decode(&packet).map_err(to_diagnostic)?.frames() as u64;
        }
        // A program that writes to a pipe cannot know the length, and declares a huge one or none.
        if self.length.is_some_and(|stated| samples < stated && stated <= SAMPLE_LIMIT) {
            return Err(Diagnostic::new(CUT_SHORT));
        }
        let codec = self.decoder.codec_params();
        let channels = codec.channels.as_ref().map_or(0, |channels| channels.count());
        Ok(Header { channels, rate: codec.sample_rate.unwrap_or(0), samples })
    }

    /// The samples of a mono or stereo file.
    pub fn decode(mut self) -> Result<Vec<Frame>> {
        let (mut frames, mut samples) = (Vec::new(), Vec::<f32>::new());
        while let Some(packet) = self.next_packet()? {
            let decoded = self.decoder.decode(&packet).map_err(to_diagnostic)?;
            decoded.copy_to_vec_interleaved(&mut samples);
            frames.extend(samples.chunks(decoded.num_planes()).map(|it| Frame::new(it[0], it[it.len() - 1])));
        }
        Ok(frames)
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
            .help("export it as 16-bit PCM WAV or Ogg Vorbis"),
        error => diagnostic!("it is damaged and cannot be decoded ({error})").help("export it again"),
    }
}
