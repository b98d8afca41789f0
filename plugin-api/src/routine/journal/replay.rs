//! Replays an old journal to a new run of the function, site by site.

use super::alignment::{Alignment, Match};
use super::recorded::{Payload, RecordedEntry, RecordedJournal, WaitOutcome};
use super::{Kind, Outline, Site, mismatch};
use crate::abi::routines::STEP_LIMIT;
use crate::routine::Co;

const OTHER_PATH: &str = "the new code takes a different path than the old code did";
const OTHER_STEPS: &str = "the steps have changed in a function that it calls, which lacks `#[kumiki::subroutine]`";

/// Where a scope of the new run gets its recorded results.
#[derive(Clone, Copy)]
enum Source {
    /// The scope is new, so it has no recorded results.
    None,
    Sites {
        scope: usize,
        alignment: usize,
    },
    /// The old function had no outline, so all its steps are at the site that called it.
    InOrder {
        scope: usize,
        site: u32,
    },
}

pub(in crate::routine) struct Replay {
    old: RecordedJournal,
    outlines: Box<[u8]>,
    alignments: Vec<Alignment>,
    /// Indexed by scope of the new run.
    sources: Vec<Source>,
    new_steps: u32,
    /// Some old step that could change the world has no match, so a step that looks new may be that same step.
    pub has_lost_writes: bool,
    pub open_waits: usize,
    pub last_resume_count: u64,
    /// The lowest resume count that a branch is waiting for the replay to reach.
    pub next_resume_count: Option<u64>,
}

impl Replay {
    /// Returns `None` if the progress is malformed or in another format.
    pub fn new(progress: &[u8], outlines: &[u8]) -> Option<Self> {
        let (old, mut sources) = (RecordedJournal::read(progress)?, Vec::with_capacity(4));
        sources.push(Source::InOrder { scope: 0, site: Co::ROOT.site });
        Some(Self {
            outlines: outlines.into(),
            alignments: Vec::new(),
            sources,
            new_steps: 0,
            has_lost_writes: false,
            open_waits: old.open_waits,
            last_resume_count: old.resume_count,
            next_resume_count: None,
            old,
        })
    }

    pub fn bytes(&self, payload: Payload) -> &[u8] {
        self.old.bytes(payload)
    }

    /// Returns the step's recorded result or error, or `None` for a new step.
    pub fn step(&mut self, co: Co, kind: Kind) -> Option<RecordedEntry> {
        self.take(co, |recorded| {
            recorded.kind == kind || (recorded.kind, recorded.number) == (Kind::Failed, kind as u64)
        })
    }

    pub fn wait(&mut self, co: Co, kind: u8) -> WaitOutcome {
        let recorded = self.take(co, |recorded| (recorded.kind, recorded.number) == (Kind::Wait, kind.into()));
        recorded.map_or(WaitOutcome::Unknown, |recorded| recorded.outcome)
    }

    pub fn fork(&mut self, co: Co) -> WaitOutcome {
        self.take_if(co, Kind::Fork).map_or(WaitOutcome::Unknown, |recorded| recorded.outcome)
    }

    /// Returns the condition's recorded outcome, or `None` if the old run never reached it.
    pub fn condition(&mut self, co: Co) -> Option<bool> {
        self.take_if(co, Kind::Condition).map(|recorded| recorded.number != 0)
    }

    /// Returns the fingerprint of the item that a `for` had in this iteration, and how many items followed it.
    pub fn item(&mut self, iteration: Co) -> Option<(u32, usize)> {
        self.take_if(iteration, Kind::Item).map(|recorded| (recorded.number as u32, (recorded.number >> 32) as usize))
    }

    /// Returns whether a `for` ended at this iteration in the old run. If it ends now, the old iteration's entries are
    /// ignored.
    pub fn ends_loop(&mut self, iteration: Co, ends_now: bool) -> bool {
        if let (true, Source::Sites { scope, .. }) = (ends_now, self.sources[iteration.scope as usize]) {
            self.old.scopes[scope].alignment = None;
        }
        self.take_if(iteration, Kind::LoopEnd).is_some()
    }

    pub fn begin_call(&mut self, co: Co, scope: u32, outline: &Outline) {
        let source = match self.old_site(co) {
            Some((scope, Match { site, is_finished: false, .. }))
                if self.peek(scope, site).is_some_and(|recorded| recorded.kind != Kind::Call) =>
            {
                Source::InOrder { scope, site }
            }
            _ => self
                .take(co, |recorded| recorded.kind == Kind::Call)
                .map_or(Source::None, |recorded| self.align(&recorded, outline)),
        };
        self.set_source(scope, source);
    }

    /// Returns the old loop, if there was one. A new loop's iterations use the same source as the code around the loop.
    pub fn begin_loop(&mut self, co: Co, scope: u32) -> Option<usize> {
        let source = self.sources[co.scope as usize];
        self.set_source(scope, source);
        matches!(source, Source::Sites { .. })
            .then(|| self.take(co, |recorded| recorded.kind == Kind::Loop))?
            .map(|it| it.scope)
    }

    /// Returns the entry that replaces an old loop's dropped iterations, and how many were dropped.
    pub fn dropped_iterations(&mut self, old_loop: usize) -> Option<(RecordedEntry, u64)> {
        let locals = self.old.take_if(old_loop, 0, |recorded| recorded.kind == Kind::Locals)?;
        Some((locals, self.peek(old_loop, 0)?.number))
    }

    pub fn is_waiting_in(&self, old_loop: usize) -> bool {
        !self.old.scopes[old_loop].open.is_empty()
    }

    pub fn begin_iteration(&mut self, of_loop: u32, old_loop: Option<usize>, iteration: u32) {
        let source = match (self.sources[of_loop as usize], old_loop) {
            (Source::Sites { alignment, .. }, Some(old_loop)) => {
                let recorded = self.old.take_if(old_loop, 0, |_| true);
                self.enter(recorded.map_or(self.old.scopes.len() - 1, |recorded| recorded.scope), alignment)
            }
            (source, _) => source,
        };
        self.set_source(iteration, source);
    }

    /// Returns whether the replay has reached this resume count. If not, notes it as a count to advance to.
    pub fn has_reached(&mut self, resume_count: u64, now: u64) -> bool {
        if resume_count > now {
            self.next_resume_count = Some(self.next_resume_count.map_or(resume_count, |next| next.min(resume_count)));
        }
        resume_count <= now
    }

    /// Fails if the new run has skipped a step that the old run took and that is still in the code.
    pub fn check_path(&self) -> Result<(), &'static str> {
        for (index, scope) in self.old.scopes.iter().enumerate() {
            let Some(alignment) = scope.alignment.map(|alignment| &self.alignments[alignment]) else { continue };
            for (site, left) in self.old.sites(index) {
                let has_steps = left.iter().any(|recorded| {
                    !matches!(recorded.kind, Kind::Condition | Kind::LoopEnd | Kind::Fork | Kind::Item)
                });
                if has_steps && alignment.match_of_old(site).is_some_and(|found| found.is_certain && !found.is_finished)
                {
                    return Err(OTHER_PATH);
                }
            }
        }
        Ok(())
    }

    fn align(&mut self, call: &RecordedEntry, new: &Outline) -> Source {
        let alignment = if call.number == new.hash {
            Alignment::identity(new.sites, &self.old.scopes[call.scope].open)
        } else {
            let old = Outline::find_saved(&self.outlines, call.number);
            let old = old.unwrap_or_else(|| mismatch("the outline of its old code is missing"));
            let found =
                Alignment::of(&old, new.sites, &self.old.scopes[call.scope].open).unwrap_or_else(|why| mismatch(why));
            self.has_lost_writes |=
                (0..).zip(&old).any(|(index, site)| site.is(Site::WRITE) && found.match_of_old(index).is_none());
            found
        };
        self.alignments.push(alignment);
        self.enter(call.scope, self.alignments.len() - 1)
    }

    fn enter(&mut self, scope: usize, alignment: usize) -> Source {
        self.old.scopes[scope].alignment = Some(alignment);
        // If a loop was removed, the entries of its last iteration take its place.
        let is_gone = |&(site, left): &(u32, &[RecordedEntry])| {
            left.first().is_some_and(|it| it.kind == Kind::Loop)
                && self.alignments[alignment].match_of_old(site).is_none()
        };
        while let Some(site) = { self.old.sites(scope).find(is_gone).map(|(site, _)| site) } {
            self.old.unroll(scope, site);
        }
        Source::Sites { scope, alignment }
    }

    fn set_source(&mut self, scope: u32, source: Source) {
        self.sources.resize(self.sources.len().max(scope as usize + 1), Source::None);
        self.sources[scope as usize] = source;
    }

    /// Returns the old scope, and the matching site in it.
    fn old_site(&self, co: Co) -> Option<(usize, Match)> {
        match self.sources[co.scope as usize] {
            Source::None => None,
            Source::InOrder { scope, site } => Some((scope, Match { site, is_certain: true, is_finished: false })),
            Source::Sites { scope, alignment } => Some((scope, self.alignments[alignment].old_site(co.site)?)),
        }
    }

    fn peek(&self, scope: usize, site: u32) -> Option<&RecordedEntry> {
        self.old.left_at(scope, site)?.first()
    }

    fn take_if(&mut self, co: Co, kind: Kind) -> Option<RecordedEntry> {
        let (scope, Match { site, .. }) = self.old_site(co)?;
        self.old.take_if(scope, site, |recorded| recorded.kind == kind)
    }

    fn take(&mut self, co: Co, fits: impl Fn(&RecordedEntry) -> bool) -> Option<RecordedEntry> {
        if let Some((scope, Match { site, is_certain, is_finished })) = self.old_site(co) {
            let is_left_behind =
                |recorded: &RecordedEntry| matches!(recorded.kind, Kind::Write | Kind::Fork) && !fits(recorded);
            while is_finished && self.old.take_if(scope, site, is_left_behind).is_some() {}
            if let Some(recorded) = self.old.take_if(scope, site, &fits) {
                return Some(recorded);
            }
            let has_run = self.old.left_at(scope, site).is_some();
            if !is_finished && self.peek(scope, site).is_some() {
                mismatch(OTHER_STEPS);
            }
            if is_certain && !(is_finished && has_run) {
                mismatch(if has_run { OTHER_STEPS } else { OTHER_PATH });
            }
        }
        self.new_steps += 1;
        if self.new_steps > STEP_LIMIT {
            mismatch("a new loop before its current wait never ends");
        }
        None
    }
}
