//! A decoded old journal, sorted so that each site's entries can be taken in order.
//!
//! A reload decodes one for every coroutine, so it uses a few flat lists instead of a tree.

use std::ops::Range;

use super::{Entry, Kind};
use crate::value::Reader;

/// A range of the old journal's bytes.
#[derive(Clone, Copy, Default)]
pub(in crate::routine) struct Payload {
    start: usize,
    len: usize,
}

/// What happened to a wait in the old run.
#[derive(Clone, Copy, Default)]
pub(in crate::routine) enum WaitOutcome {
    /// The wait is new, and may be in a new branch beside the wait that the coroutine had reached.
    #[default]
    Unknown,
    /// The wait is new, and comes before the coroutine's current wait.
    Skipped,
    /// It lost a race.
    Cancelled,
    Ended {
        resume_count: u64,
        result: Payload,
    },
    Open {
        begun: u64,
        due: u64,
    },
}

#[derive(Clone, Copy)]
pub(in crate::routine) struct RecordedEntry {
    pub kind: Kind,
    pub number: u64,
    pub payload: Payload,
    site: u32,
    /// The entry's child scope, if its kind has one.
    pub(super) scope: usize,
    pub(super) outcome: WaitOutcome,
}

#[derive(Default)]
pub(super) struct RecordedScope {
    /// Its part of [`RecordedJournal::queues`].
    queues: Range<usize>,
    /// Its parent, and the site and kind of its entry there.
    parent: Option<(usize, u32, Kind)>,
    /// The sites at which the scope waits: its own, those in its loops, and those of calls that wait.
    pub open: Vec<u32>,
    /// Present once the new run has entered it.
    pub alignment: Option<usize>,
}

pub(super) struct RecordedJournal {
    bytes: Box<[u8]>,
    entries: Vec<RecordedEntry>,
    /// By scope and site, the entries that have not been replayed yet.
    queues: Vec<(u32, Range<usize>)>,
    /// The last is empty.
    pub scopes: Vec<RecordedScope>,
    pub resume_count: u64,
    pub open_waits: usize,
}

impl RecordedJournal {
    /// Returns `None` if the progress is malformed or in another format.
    pub fn read(progress: &[u8]) -> Option<Self> {
        let mut input = Reader::new(progress);
        let mut number = || u64::try_from(input.int()?).ok();
        let (resume_count, count) = (number()?, number()?);
        let open = (0..count).map(|_| Some([number()?, number()?, number()?, number()?]));
        let open: Vec<[u64; 4]> = open.collect::<Option<_>>()?;
        let (mut entries, mut queues) = (Vec::<RecordedEntry>::with_capacity(12), Vec::with_capacity(12));
        let (mut scopes, mut waits, mut index) = (Vec::with_capacity(8), Vec::new(), 0);
        scopes.push(RecordedScope::default());
        while !input.is_finished() {
            let (first, mut log) = (entries.len(), Reader::new(input.bytes()?));
            waits.clear();
            while !log.is_finished() {
                let Entry { kind, site, number, payload } = Entry::read(&mut log)?;
                let start = if payload.is_empty() { 0 } else { payload.as_ptr().addr() - progress.as_ptr().addr() };
                let payload = Payload { start, len: payload.len() };
                if kind == Kind::WaitEnd {
                    let wait: usize = *waits.get(waits.len().checked_sub(site as usize + 1)?)?;
                    entries[wait].outcome = WaitOutcome::Ended { resume_count: number, result: payload };
                    continue;
                }
                waits.extend(matches!(kind, Kind::Wait | Kind::Fork).then_some(entries.len()));
                entries.push(RecordedEntry {
                    kind,
                    number,
                    payload,
                    site,
                    scope: scopes.len(),
                    outcome: WaitOutcome::Cancelled,
                });
                let scope = || RecordedScope { parent: Some((index, site, kind)), ..RecordedScope::default() };
                scopes.extend(kind.has_scope().then(scope));
            }
            let scope = scopes.get_mut(index)?;
            for &[_, wait_index, begun, due] in open.iter().filter(|wait| wait[0] == index as u64) {
                let wait = &mut entries[*waits.get(wait_index as usize)?];
                wait.outcome = WaitOutcome::Open { begun, due };
                scope.open.push(wait.site);
            }
            entries[first..].sort_by_key(|recorded| recorded.site);
            let (first_queue, mut next) = (queues.len(), first);
            for queue in entries[first..].chunk_by(|left, right| left.site == right.site) {
                queues.push((queue[0].site, next..next + queue.len()));
                next += queue.len();
            }
            scope.queues = first_queue..queues.len();
            index += 1;
        }
        (index == scopes.len()).then_some(())?;
        for index in (0..scopes.len()).rev() {
            let RecordedScope { parent, open, .. } = &scopes[index];
            let Some((parent, site, kind)) = parent.filter(|_| !open.is_empty()) else { continue };
            let within = if kind == Kind::Call { Vec::new() } else { open.clone() };
            scopes[parent].open.extend(within.into_iter().chain([site]));
        }
        scopes.push(RecordedScope::default());
        Some(Self { bytes: progress.into(), entries, queues, scopes, resume_count, open_waits: open.len() })
    }

    pub fn bytes(&self, Payload { start, len }: Payload) -> &[u8] {
        &self.bytes[start..start + len]
    }

    /// Returns the entries that remain at each site of a scope.
    pub fn sites(&self, scope: usize) -> impl Iterator<Item = (u32, &[RecordedEntry])> {
        self.queues[self.scopes[scope].queues.clone()].iter().map(|(site, left)| (*site, &self.entries[left.clone()]))
    }

    /// Returns `None` if the old run never reached the site.
    pub fn left_at(&self, scope: usize, site: u32) -> Option<&[RecordedEntry]> {
        Some(&self.entries[self.queues[self.queue(scope, site)?].1.clone()])
    }

    pub fn take_if(&mut self, scope: usize, site: u32, fits: impl Fn(&RecordedEntry) -> bool) -> Option<RecordedEntry> {
        let queue = self.queue(scope, site)?;
        let left = &mut self.queues[queue].1;
        let recorded = *self.entries[left.clone()].first().filter(|recorded| fits(recorded))?;
        left.start += 1;
        Some(recorded)
    }

    /// Replaces the loop at this site with the entries of its last iteration.
    pub fn unroll(&mut self, scope: usize, site: u32) {
        let old_loop = self.left_at(scope, site).and_then(<[RecordedEntry]>::last);
        let iteration = old_loop
            .and_then(|recorded| self.left_at(recorded.scope, 0)?.last())
            .filter(|it| it.kind == Kind::Iteration);
        let moved =
            iteration.map(|it| it.scope).map_or(0..0, |iteration| std::mem::take(&mut self.scopes[iteration].queues));
        let mut queues = [&self.queues[moved], &self.queues[self.scopes[scope].queues.clone()]].concat();
        queues.retain(|queue| queue.0 != site);
        queues.sort_by_key(|queue| queue.0);
        queues.dedup_by_key(|queue| queue.0);
        self.scopes[scope].queues = self.queues.len()..self.queues.len() + queues.len();
        self.queues.extend(queues);
    }

    fn queue(&self, scope: usize, site: u32) -> Option<usize> {
        let all = self.scopes[scope].queues.clone();
        Some(all.start + self.queues[all].binary_search_by_key(&site, |queue| queue.0).ok()?)
    }
}
