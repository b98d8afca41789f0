//! What a coroutine's reads returned and how its waits ended, so that new code can be led to the same wait.
//!
//! A step that returns nothing leaves no entry. A wait that ends with nothing to tell is *quiet*: it only adds to a
//! count and to a hash of kinds. Every other step is an [`Event`], stored with the quiet waits before it, and a
//! repeat of the last entry only adds to that entry's count.

use crate::abi::routines::{JOURNAL_LIMIT_BYTES, STEP_LIMIT};

/// Saves hold these numbers, so they never change.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Happening {
    /// The payload is the value.
    Read = 1,
    /// The payload is the error.
    ReadFailed = 2,
    /// `place` counts the steps without a result since the last event or wait. The payload is the error.
    ActFailed = 3,
    /// `place` is the wait's among those open. The payload is its result, if it has one.
    Ended = 4,
    /// The same, for a wait that ended as it began.
    EndedAtOnce = 5,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Event<'a> {
    pub what: u8,
    /// The kind of wait.
    pub kind: u8,
    pub place: u32,
    pub payload: &'a [u8],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Quiet {
    pub count: u32,
    pub kinds: u32,
}

impl Quiet {
    #[inline]
    fn add(&mut self, kind: u8) {
        self.count += 1;
        self.kinds = (self.kinds ^ u32::from(kind)).wrapping_mul(0x0100_0193);
    }
}

/// Five little-endian words (repeats, quiet count, quiet kinds, place, payload size), what happened, and the kind.
const HEADER: usize = 22;

#[derive(Default)]
pub(super) struct Journal {
    pub entries: Vec<u8>,
    /// Where the last entry begins.
    pub last: usize,
    /// The quiet waits since the last entry.
    pub quiet: Quiet,
    pub steps: u32,
    /// It passed a limit, and has kept nothing since.
    pub overflowed: bool,
    /// Something has run beside an open wait. Until then, catching up can end each wait as it comes to it.
    pub has_branched: bool,
}

impl Journal {
    #[inline]
    pub fn record_quiet(&mut self, kind: u8) {
        if self.admit_step() {
            self.quiet.add(kind);
        }
    }

    pub fn record(&mut self, event: Event<'_>) {
        if !self.admit_step() {
            return;
        }
        let quiet = std::mem::take(&mut self.quiet);
        if let Some(last) = entry_at(&self.entries, self.last).filter(|last| (last.quiet, last.event) == (quiet, event))
        {
            let repeats = (last.repeats + 1).to_le_bytes();
            self.entries[self.last..][..4].copy_from_slice(&repeats);
            return;
        }
        if self.entries.len() + HEADER + event.payload.len() > JOURNAL_LIMIT_BYTES {
            return self.overflow();
        }
        self.last = self.entries.len();
        let words = [1, quiet.count, quiet.kinds, event.place, event.payload.len() as u32].map(u32::to_le_bytes);
        for part in [words.as_flattened(), &[event.what, event.kind], event.payload] {
            self.entries.extend_from_slice(part);
        }
    }

    #[inline]
    fn admit_step(&mut self) -> bool {
        if self.steps >= STEP_LIMIT {
            self.overflow();
        }
        self.steps += 1;
        !self.overflowed
    }

    #[cold]
    fn overflow(&mut self) {
        *self = Self { overflowed: true, ..Self::default() };
    }
}

struct Entry<'a> {
    repeats: u32,
    quiet: Quiet,
    event: Event<'a>,
}

#[inline]
fn entry_at(entries: &[u8], start: usize) -> Option<Entry<'_>> {
    let (header, rest) = entries.get(start..)?.split_first_chunk::<HEADER>()?;
    let word = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]);
    let event = Event { what: header[20], kind: header[21], place: word(3), payload: rest.get(..word(4) as usize)? };
    Some(Entry { repeats: word(0), quiet: Quiet { count: word(1), kinds: word(2) }, event })
}

/// How far new code has come through a journal.
#[derive(Default)]
pub(super) struct Cursor {
    start: usize,
    repeat: u32,
    seen: Quiet,
    /// The quiet waits to see before the next event, or before the end.
    expected: Quiet,
    pub steps: u32,
}

impl Cursor {
    pub fn new(journal: &Journal) -> Self {
        let mut cursor = Self::default();
        cursor.look_ahead(journal);
        cursor
    }

    #[inline]
    pub fn expects_quiet(&self) -> bool {
        self.seen.count < self.expected.count
    }

    #[inline]
    pub fn pass_quiet(&mut self, kind: u8) {
        self.seen.add(kind);
        self.steps += 1;
    }

    /// The next event, once the quiet waits before it have come in the same kinds and order.
    #[inline]
    pub fn event<'j>(&self, journal: &'j Journal) -> Option<Event<'j>> {
        (self.seen == self.expected).then(|| entry_at(&journal.entries, self.start)).flatten().map(|entry| entry.event)
    }

    #[inline]
    pub fn pass_event(&mut self, journal: &Journal) {
        self.repeat += 1;
        self.steps += 1;
        if let Some(entry) = entry_at(&journal.entries, self.start).filter(|entry| self.repeat >= entry.repeats) {
            (self.start, self.repeat) = (self.start + HEADER + entry.event.payload.len(), 0);
        }
        self.look_ahead(journal);
    }

    #[inline]
    pub fn is_at_end(&self, journal: &Journal) -> bool {
        self.start >= journal.entries.len() && self.seen == self.expected
    }

    #[inline]
    fn look_ahead(&mut self, journal: &Journal) {
        self.seen = Quiet::default();
        self.expected = entry_at(&journal.entries, self.start).map_or(journal.quiet, |entry| entry.quiet);
    }
}
