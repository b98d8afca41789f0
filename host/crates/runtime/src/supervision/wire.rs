//! The messages between the supervisor and the game. Both are the same executable, so the format need not be stable.

use std::io::{self, Read, Write};

use kumiki::Field;
use kumiki::value::Bytes;
use kumiki_builtins::input::Devices;
use kumiki_sim::CrashRecord;

/// Everything that a new supervised game needs to resume. The game reads this first; script lines follow as text.
#[derive(Default, Field)]
pub struct CheckpointMessage {
    /// `None` before the first scene has started.
    pub snapshot: Option<Bytes>,
    /// What `kumiki edit` has open. It begins that anew, and takes no snapshot.
    pub opened: Option<String>,
    pub last_frame: u64,
    pub devices: Devices,
    pub is_fullscreen: bool,
    pub crash_records: Vec<CrashRecord>,
    /// Each problem's code, message and count, and whether a script expects it.
    pub problems: Vec<(String, String, u64, bool)>,
}

/// Follows the last line of a script that was not interrupted. No other comment reaches the game.
pub const END_OF_SCRIPT: &str = "# end";

pub const CHECKPOINT: u8 = b'C';
/// The beginning of a checkpoint's content, or more of it. The next [`CHECKPOINT`] has the rest.
pub const PART: u8 = b'P';
pub const ANSWER: u8 = b'A';
/// The game is ending, so a crash from here on is not recovered from.
pub const CLOSING: u8 = b'E';
/// Has no length prefix. Four lines follow: the plugin, its build's hash if known, what ran, and what went wrong.
pub const CRASH: u8 = b'X';

pub fn send(mut out: impl Write, kind: u8, content: &[u8]) -> io::Result<()> {
    out.write_all(&[&[kind][..], &(content.len() as u64).to_le_bytes()].concat())?;
    out.write_all(content)
}

pub fn receive(mut input: impl Read) -> io::Result<(u8, Vec<u8>)> {
    let (mut kind, mut len, mut content) = ([0], [0; 8], Vec::new());
    input.read_exact(&mut kind)?;
    if kind[0] == CRASH {
        return input.take(4096).read_to_end(&mut content).map(|_| (CRASH, content));
    }
    input.read_exact(&mut len)?;
    let len = u64::from_le_bytes(len);
    let is_whole = input.take(len).read_to_end(&mut content)? as u64 == len;
    if is_whole { Ok((kind[0], content)) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
