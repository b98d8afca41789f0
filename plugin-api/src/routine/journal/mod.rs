//! The journal: a record of what a coroutine has done, which a new run of its function replays to reach the same wait.
//!
//! The journal is a tree of *scopes*: one for each call of an outlined function, each loop, and each loop iteration.
//! A scope has a log of [`Entry`]s, which name their sites in the function's [`Outline`].

mod alignment;
mod legacy;
mod outline;
mod recorded;
mod replay;

pub(super) use legacy::LegacyReplay;
pub use outline::{Outline, Site};
pub(super) use recorded::WaitOutcome;
pub(super) use replay::Replay;

use crate::value::{Reader, Writer};

/// Saves store these numbers, so they must never change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A step without a result.
    Write = 0,
    /// For these three the payload is what the step returned.
    Read = 1,
    Edit = 2,
    Run = 3,
    /// The number is the kind of step, and the payload the error.
    Failed = 4,
    /// The number is 1 if the condition was true.
    Condition = 5,
    /// The number is the kind of wait.
    Wait = 6,
    /// The site is the distance back to the wait among the scope's waits. The number is the resume count, and the
    /// payload the result.
    WaitEnd = 7,
    /// It has a scope. The number is the hash of the function's outline.
    Call = 8,
    /// It has a scope, which holds the iterations.
    Loop = 9,
    /// It has a scope. The number counts the iterations before it.
    Iteration = 10,
    /// Replaces the dropped iterations. The number is the resume count at their end, and the payload the locals.
    Locals = 11,
    /// A `for` had no more items.
    LoopEnd = 12,
    /// A `first` or an `all`. It counts among the waits, and a race ends with its winner.
    Fork = 13,
    /// The item of a `for`. The number's high half is how many items follow, and its low half the item's fingerprint.
    Item = 14,
}

impl Kind {
    const ALL: [Self; 15] = {
        use Kind::*;
        [Write, Read, Edit, Run, Failed, Condition, Wait, WaitEnd, Call, Loop, Iteration, Locals, LoopEnd, Fork, Item]
    };

    fn has_scope(self) -> bool {
        matches!(self, Self::Call | Self::Loop | Self::Iteration)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub kind: Kind,
    pub site: u32,
    pub number: u64,
    pub payload: &'a [u8],
}

impl<'a> Entry<'a> {
    #[inline]
    pub fn new(kind: Kind, site: u32, number: u64) -> Self {
        Self { kind, site, number, payload: &[] }
    }

    #[inline]
    pub fn with(self, payload: &'a [u8]) -> Self {
        Self { payload, ..self }
    }

    /// Writes one integer that packs the site, a payload flag and the kind, then the number, and then the payload.
    #[inline]
    fn write(self, log: &mut Writer) {
        let has_payload = !self.payload.is_empty();
        log.int(i128::from(self.site) << 5 | i128::from(has_payload) << 4 | self.kind as i128);
        log.int(self.number.into());
        if has_payload {
            log.bytes(self.payload);
        }
    }

    fn read(log: &mut Reader<'a>) -> Option<Self> {
        let (head, number) = (log.int()?, log.int()?.try_into().ok()?);
        let payload = if head & 16 == 0 { &[] } else { log.bytes()? };
        Some(Self { kind: *Kind::ALL.get(head as usize & 15)?, site: (head >> 5).try_into().ok()?, number, payload })
    }
}

#[derive(Default)]
struct Scope {
    outline: Option<&'static Outline>,
    log: Writer,
    entries: usize,
    waits: u32,
    /// One for each entry that has a scope.
    children: Vec<u32>,
}

pub(super) struct Journal {
    /// The first holds only the call of the coroutine's function.
    scopes: Vec<Scope>,
    free: Vec<u32>,
    /// How many times the coroutine has resumed from a wait. This orders the steps of concurrent branches.
    pub resume_count: u64,
    pub entries: usize,
    /// Some step was at site 0, so the loop iteration that it belongs to is unknown.
    pub has_untracked_steps: bool,
}

impl Default for Journal {
    fn default() -> Self {
        // Room for a function with a loop.
        let mut scopes = Vec::with_capacity(4);
        scopes.push(Scope::default());
        Self { scopes, free: Vec::new(), resume_count: 0, entries: 0, has_untracked_steps: false }
    }
}

impl Journal {
    #[inline]
    pub fn record(&mut self, scope: u32, entry: Entry<'_>) {
        let scope = &mut self.scopes[scope as usize];
        entry.write(&mut scope.log);
        scope.entries += 1;
        self.entries += 1;
    }

    /// Returns the wait's index among the scope's waits.
    #[inline]
    pub fn begin_wait(&mut self, scope: u32, entry: Entry<'_>) -> u32 {
        self.record(scope, entry);
        let waits = &mut self.scopes[scope as usize].waits;
        std::mem::replace(waits, *waits + 1)
    }

    #[inline]
    pub fn end_wait(&mut self, scope: u32, index: u32, result: &[u8]) {
        let back = self.scopes[scope as usize].waits - 1 - index;
        self.record(scope, Entry::new(Kind::WaitEnd, back, self.resume_count).with(result));
    }

    pub fn begin_call(&mut self, parent: u32, site: u32, outline: &'static Outline) -> u32 {
        let scope = self.begin_scope(parent, Entry::new(Kind::Call, site, outline.hash));
        self.scopes[scope as usize].outline = Some(outline);
        scope
    }

    #[inline]
    pub fn begin_scope(&mut self, parent: u32, entry: Entry<'_>) -> u32 {
        let scope = self.free.pop().unwrap_or_else(|| {
            // Room for a typical iteration, so that the log does not reallocate as the recorded numbers grow.
            self.scopes.push(Scope { log: Writer::appending_to(Vec::with_capacity(96)), ..Scope::default() });
            self.scopes.len() as u32 - 1
        });
        self.record(parent, entry);
        self.scopes[parent as usize].children.push(scope);
        self.scopes[scope as usize].outline = self.scopes[parent as usize].outline;
        scope
    }

    /// Removes all entries and child scopes of a scope.
    pub fn clear(&mut self, scope: u32) {
        while let Some(child) = self.scopes[scope as usize].children.pop() {
            self.clear(child);
            self.scopes[child as usize].outline = None;
            self.free.push(child);
        }
        let scope = &mut self.scopes[scope as usize];
        scope.log.clear();
        self.entries -= std::mem::take(&mut scope.entries);
        scope.waits = 0;
    }

    pub fn is_result_unused(&self, scope: u32, site: u32) -> bool {
        let site = self.scopes[scope as usize].outline.and_then(|outline| outline.sites.get(site as usize));
        site.is_some_and(|site| site.role & Site::UNUSED != 0)
    }

    /// Encodes the journal for a save: the resume count, the number of open waits, those waits, and then the logs,
    /// breadth first.
    ///
    /// Each open wait is its scope, its index among that scope's waits, its beginning and its end.
    pub fn progress(&self, open: impl Iterator<Item = [u64; 4]>) -> Vec<u8> {
        let (order, mut indices) = (self.breadth_first(), vec![0; self.scopes.len()]);
        (0..).zip(&order).for_each(|(index, &scope)| indices[scope as usize] = index);
        let mut open: Vec<_> =
            open.map(|[scope, wait, begun, due]| [indices[scope as usize], wait, begun, due]).collect();
        open.sort_unstable();
        let mut out = Writer::appending_to(Vec::with_capacity(256));
        [self.resume_count, open.len() as u64]
            .iter()
            .chain(open.as_flattened())
            .for_each(|&number| out.int(number.into()));
        order.iter().for_each(|&scope| out.bytes(self.scopes[scope as usize].log.as_bytes()));
        out.into_bytes()
    }

    /// Encodes the outlines that the entries refer to.
    pub fn outlines(&self) -> Vec<u8> {
        let mut all: Vec<&Outline> = self.scopes.iter().filter_map(|scope| scope.outline).collect();
        all.sort_unstable_by_key(|outline| outline.hash);
        all.dedup_by_key(|outline| outline.hash);
        let mut out = Vec::new();
        all.iter().for_each(|outline| outline.write(&mut out));
        out
    }

    fn breadth_first(&self) -> Vec<u32> {
        let (mut order, mut next) = (Vec::with_capacity(self.scopes.len()), 0);
        order.push(0);
        while let Some(&scope) = order.get(next) {
            order.extend(&self.scopes[scope as usize].children);
            next += 1;
        }
        order
    }
}

/// The unwind payload for code that does not fit the journal. It holds the reason.
pub(super) struct Mismatch(pub String);

#[cold]
pub(super) fn mismatch(why: impl Into<String>) -> ! {
    crate::glue::unwind::raise(Box::new(Mismatch(why.into())))
}
