//! Replays the journals in saves of format 1, which have the kinds and order of reads and waits, but not their sites.
//! The run that replays one writes a journal in the current format.
//!
//! A step without a result has no entry unless it failed. A wait that ended without a result is *quiet*: it only
//! updates a count and a hash of kinds. Each entry has the quiet waits before it, and a repeat count.

use super::mismatch;
use crate::Field;
use crate::value::{Bytes, from_bytes};

/// Five little-endian words (repeats, quiet count, quiet kinds, index, payload size), the event, and the kind of wait.
const HEADER: usize = 22;

const READ: u8 = 1;
const READ_FAILED: u8 = 2;
/// The index counts the steps without a result since the last entry or wait.
const WRITE_FAILED: u8 = 3;
/// The index is the wait's among the open waits.
const ENDED: u8 = 4;
const ENDED_AT_ONCE: u8 = 5;

#[derive(Default, Field)]
struct Saved {
    journal: Bytes,
    /// The last entry's start, the quiet count and kinds after it, the steps, and whether it overflowed and branched.
    tail: [u32; 6],
    /// The kind, beginning and end of each open wait.
    waits: Vec<[u64; 3]>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Quiet {
    count: u32,
    kinds: u32,
}

struct Entry<'a> {
    repeats: u32,
    quiet: Quiet,
    index: u32,
    what: u8,
    kind: u8,
    payload: &'a [u8],
}

#[derive(Default)]
pub(in crate::routine) struct LegacyReplay {
    saved: Saved,
    start: usize,
    repeat: u32,
    seen: Quiet,
    writes: u32,
    is_stuck: bool,
}

impl LegacyReplay {
    pub fn new(progress: &[u8]) -> Result<Self, &'static str> {
        let saved = from_bytes(progress).filter(|saved: &Saved| !saved.waits.is_empty());
        match saved.ok_or("its journal cannot be read")? {
            Saved { tail: [.., 1, _], .. } => {
                Err("the build that saved it kept no journal beyond 100,000 steps or 256 KiB")
            }
            saved => Ok(Self { saved, ..Self::default() }),
        }
    }

    /// Returns the step's recorded result or error.
    pub fn step(&mut self, has_result: bool) -> Result<Box<[u8]>, Box<[u8]>> {
        let outcome = match self.next_entry() {
            Some(Entry { what: READ, payload, .. }) if has_result => Ok(payload.into()),
            Some(Entry { what: READ_FAILED, payload, .. }) if has_result => Err(payload.into()),
            _ if has_result => mismatch("the new code reads where the old code did not"),
            Some(Entry { what: WRITE_FAILED, index, payload, .. }) if index == self.writes => Err(payload.into()),
            _ => {
                self.writes += 1;
                return Ok(Box::default());
            }
        };
        self.pass_entry();
        outcome
    }

    /// Ends the wait and returns its result, if that is next in the journal. `index` is among the open waits.
    pub fn end_wait(&mut self, kind: u8, index: usize, is_first: bool, is_quiet: bool) -> Option<Box<[u8]>> {
        if self.seen.count < self.expected().count {
            (is_quiet && index == 0 && !is_first).then_some(())?;
            let kinds = (self.seen.kinds ^ u32::from(kind)).wrapping_mul(0x0100_0193);
            (self.seen, self.writes, self.is_stuck) = (Quiet { count: self.seen.count + 1, kinds }, 0, false);
            return Some(Box::default());
        }
        let wanted = (if is_first { ENDED_AT_ONCE } else { ENDED }, kind, index);
        let entry = self.next_entry().filter(|entry| (entry.what, entry.kind, entry.index as usize) == wanted)?;
        let result = entry.payload.into();
        self.pass_entry();
        Some(result)
    }

    /// Returns the kind, beginning and end of each open wait, once everything before them has been replayed.
    pub fn open_waits(&self) -> Option<&[[u64; 3]]> {
        (self.entry().is_none() && self.seen == self.expected()).then_some(&self.saved.waits)
    }

    /// Returns whether anything was replayed since the last call. The first poll may only open a wait, so it counts
    /// too.
    pub fn has_moved(&mut self) -> bool {
        !std::mem::replace(&mut self.is_stuck, true)
    }

    fn entry(&self) -> Option<Entry<'_>> {
        let (header, rest) = self.saved.journal.0.get(self.start..)?.split_first_chunk::<HEADER>()?;
        let [repeats, count, kinds, index, size] =
            std::array::from_fn(|at| u32::from_le_bytes(header.as_chunks().0[at]));
        let (quiet, payload) = (Quiet { count, kinds }, rest.get(..size as usize)?);
        Some(Entry { repeats, quiet, index, what: header[20], kind: header[21], payload })
    }

    /// The quiet waits before the next entry, or before the end.
    fn expected(&self) -> Quiet {
        self.entry().map_or(Quiet { count: self.saved.tail[1], kinds: self.saved.tail[2] }, |entry| entry.quiet)
    }

    fn next_entry(&self) -> Option<Entry<'_>> {
        self.entry().filter(|entry| entry.quiet == self.seen)
    }

    fn pass_entry(&mut self) {
        (self.repeat, self.seen, self.writes, self.is_stuck) = (self.repeat + 1, Quiet::default(), 0, false);
        if let Some(entry) = self.entry().filter(|entry| self.repeat >= entry.repeats) {
            (self.start, self.repeat) = (self.start + HEADER + entry.payload.len(), 0);
        }
    }
}
