//! Reads the format and length of an Ogg Vorbis file from its pages, without decoding it.

use kumiki_base::{Context, Diagnostic, Result, diagnostic};

use super::{CUT_SHORT, DAMAGED, Header, SAMPLE_LIMIT, field, too_long};

/// How many samples shorter than its declared length a decoded sound may be.
pub(super) const BLOCK_SLACK: u64 = 2048;

const PAGE_HEADER: usize = 27;
const IS_LAST_PAGE: u8 = 4;

pub(super) fn inspect(bytes: &[u8]) -> Result<Header> {
    let first = PAGE_HEADER + usize::from(u8::from_le_bytes(field(bytes, PAGE_HEADER - 1)?));
    if field(bytes, first)? != *b"\x01vorbis" {
        return Err(diagnostic!("it is Ogg, but holds something other than Vorbis, such as Opus")
            .help("export it as Ogg Vorbis"));
    }
    let [channels] = field(bytes, first + 11)?;
    let rate = u32::from_le_bytes(field(bytes, first + 12)?);
    let [block_sizes] = field(bytes, first + 28)?;

    let (mut page, mut packets) = (0, 0);
    let samples = loop {
        let header: [u8; PAGE_HEADER] = field(bytes, page)?;
        if !header.starts_with(b"OggS") {
            return Err(Diagnostic::new(DAMAGED));
        }
        let body = page + PAGE_HEADER + usize::from(header[PAGE_HEADER - 1]);
        let segments = bytes.get(page + PAGE_HEADER..body).context(CUT_SHORT)?;
        packets += segments.iter().filter(|&&size| size < u8::MAX).count() as u64;
        page = body + segments.iter().map(|&size| usize::from(size)).sum::<usize>();
        if header[5] & IS_LAST_PAGE != 0 {
            break u64::from_le_bytes(field(&header, 6)?);
        }
    };
    if bytes.get(page..).context(CUT_SHORT)?.starts_with(b"OggS") {
        return Err(diagnostic!("it holds several streams").help("export it as one"));
    }
    // The declared length may be wrong. A packet decodes to at most half a long block, so this bounds the memory.
    if (packets << (block_sizes >> 4)) / 2 > 4 * SAMPLE_LIMIT {
        return Err(too_long());
    }
    Ok(Header { channels: channels.into(), rate, samples })
}
