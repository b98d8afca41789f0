//! Answering a new run of a function from an old journal, site by site.

use std::collections::{BTreeMap, VecDeque};

use super::alignment::{Alignment, Match};
use super::outline::SavedOutlines;
use super::{Entry, Kind, Outline, Progress, Site, misfit};
use crate::abi::routines::STEP_LIMIT;
use crate::routine::Co;
use crate::value::{Reader, from_bytes};

const OTHER_PATH: &str = "the new code takes another path than the old one took";
const OTHER_STEPS: &str = "a function that it calls has other steps than before, and no `#[kumiki::subroutine]`";

/// How a wait went in the old run.
#[derive(Default)]
pub(in crate::routine) enum Ending {
    /// The wait is new, and may be in a new branch beside the wait that the coroutine had reached.
    #[default]
    Unknown,
    /// The wait is new, and lies in the past.
    PassedOver,
    /// It lost a race.
    Abandoned,
    Ended {
        turn: u64,
        result: Box<[u8]>,
    },
    Open {
        begun: u64,
        due: u64,
    },
}

pub(in crate::routine) struct Past {
    pub kind: Kind,
    pub number: u64,
    pub payload: Box<[u8]>,
    scope: usize,
    ending: Ending,
}

#[derive(Default)]
struct PastScope {
    /// What has not been asked for yet, by site.
    entries: BTreeMap<u32, VecDeque<Past>>,
    /// The sites at which it waits: its own, those of its loops, and those of calls that wait.
    open: Vec<u32>,
    /// Present once the new run has entered it.
    alignment: Option<usize>,
}

/// Where a scope of the new run gets its answers.
#[derive(Clone, Copy)]
enum Source {
    /// It is new, so nowhere.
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
    /// The last is empty.
    scopes: Vec<PastScope>,
    outlines: SavedOutlines,
    alignments: Vec<Alignment>,
    /// By scope of the new run.
    sources: Vec<Source>,
    new_steps: u32,
    /// Some step that could change the world has no match, so one that looks new may be that one.
    pub has_lost_writes: bool,
    pub open_waits: usize,
    pub last_turn: u64,
    /// The earliest turn that something has asked to wait for.
    pub next_turn: Option<u64>,
}

impl Replay {
    /// Gives nothing for progress that is malformed or in another format.
    pub fn new(progress: &[u8], outlines: &[u8]) -> Option<Self> {
        let progress: Progress = from_bytes(progress).filter(|progress: &Progress| !progress.logs.is_empty())?;
        let (mut scopes, mut parents) = (Vec::new(), vec![None]);
        for (index, log) in progress.logs.iter().enumerate() {
            let (mut scope, mut waits, mut log) = (PastScope::default(), Vec::new(), Reader::new(&log.0));
            while !log.is_finished() {
                let Entry { kind, site, number, payload } = Entry::read(&mut log)?;
                if kind == Kind::WaitEnd {
                    let wait = *waits.get(waits.len().checked_sub(site as usize + 1)?)?;
                    scope.wait(wait)?.ending = Ending::Ended { turn: number, result: payload.into() };
                    continue;
                }
                let entries = scope.entries.entry(site).or_default();
                waits.extend(matches!(kind, Kind::Wait | Kind::Fork).then_some((site, entries.len())));
                let ending = Ending::Abandoned;
                entries.push_back(Past { kind, number, payload: payload.into(), scope: parents.len(), ending });
                parents.extend(kind.has_scope().then_some(Some((index, site, kind))));
            }
            for &[_, place, begun, due] in progress.open.iter().filter(|wait| wait[0] == index as u64) {
                let wait = *waits.get(place as usize)?;
                scope.wait(wait)?.ending = Ending::Open { begun, due };
                scope.open.push(wait.0);
            }
            scopes.push(scope);
        }
        (parents.len() == scopes.len()).then_some(())?;
        for (index, parent) in parents.into_iter().enumerate().rev() {
            let Some((parent, site, kind)) = parent.filter(|_| !scopes[index].open.is_empty()) else { continue };
            let within = if kind == Kind::Call { Vec::new() } else { scopes[index].open.clone() };
            scopes[parent].open.extend(within.into_iter().chain([site]));
        }
        scopes.push(PastScope::default());
        Some(Self {
            scopes,
            outlines: from_bytes(outlines).unwrap_or_default(),
            alignments: Vec::new(),
            sources: vec![Source::InOrder { scope: 0, site: Co::ROOT.site }],
            new_steps: 0,
            has_lost_writes: false,
            open_waits: progress.open.len(),
            last_turn: progress.turn,
            next_turn: None,
        })
    }

    /// What the step gave or how it failed. Gives nothing for a new step.
    pub fn step(&mut self, co: Co, kind: Kind) -> Option<Past> {
        self.take(co, |past| past.kind == kind || (past.kind, past.number) == (Kind::Failed, kind as u64))
    }

    pub fn wait(&mut self, co: Co, kind: u8) -> Ending {
        let past = self.take(co, |past| (past.kind, past.number) == (Kind::Wait, kind.into()));
        past.map_or(Ending::Unknown, |past| past.ending)
    }

    pub fn fork(&mut self, co: Co) -> Ending {
        self.take_if(co, Kind::Fork).map_or(Ending::Unknown, |past| past.ending)
    }

    /// Whether the condition held, if the old run came to it.
    pub fn condition(&mut self, co: Co) -> Option<bool> {
        self.take_if(co, Kind::Condition).map(|past| past.number != 0)
    }

    /// Whether a `for` ended in this round. If it ends now, what the old round did is left behind.
    pub fn ends_loop(&mut self, round: Co, ends_now: bool) -> bool {
        if let (true, Source::Sites { scope, .. }) = (ends_now, self.sources[round.scope as usize]) {
            self.scopes[scope].alignment = None;
        }
        self.take_if(round, Kind::LoopEnd).is_some()
    }

    pub fn begin_call(&mut self, co: Co, scope: u32, outline: &Outline) {
        let source = match self.old_site(co) {
            Some((scope, Match { site, is_over: false, .. }))
                if self.peek(scope, site).is_some_and(|past| past.kind != Kind::Call) =>
            {
                Source::InOrder { scope, site }
            }
            _ => self.take(co, |past| past.kind == Kind::Call).map_or(Source::None, |past| self.align(&past, outline)),
        };
        self.set_source(scope, source);
    }

    /// Gives the old loop, if there was one. A new loop's rounds get their answers where the code around it does.
    pub fn begin_loop(&mut self, co: Co, scope: u32) -> Option<usize> {
        let source = self.sources[co.scope as usize];
        self.set_source(scope, source);
        matches!(source, Source::Sites { .. })
            .then(|| self.take(co, |past| past.kind == Kind::Loop))?
            .map(|it| it.scope)
    }

    /// The entry that stands for an old loop's dropped rounds, and how many those are.
    pub fn dropped_rounds(&mut self, old_loop: usize) -> Option<(Past, u64)> {
        let entries = self.scopes[old_loop].entries.get_mut(&0)?;
        Some((entries.pop_front_if(|past| past.kind == Kind::Locals)?, entries.front()?.number))
    }

    pub fn is_waiting_in(&self, old_loop: usize) -> bool {
        !self.scopes[old_loop].open.is_empty()
    }

    pub fn begin_round(&mut self, of_loop: u32, old_loop: Option<usize>, round: u32) {
        let source = match (self.sources[of_loop as usize], old_loop) {
            (Source::Sites { alignment, .. }, Some(old_loop)) => {
                let past = self.scopes[old_loop].entries.get_mut(&0).and_then(VecDeque::pop_front);
                self.enter(past.map_or(self.scopes.len() - 1, |past| past.scope), alignment)
            }
            (source, _) => source,
        };
        self.set_source(round, source);
    }

    /// Says whether the old run had come to this turn by now. If not, the turn is noted as one to go on to.
    pub fn has_come(&mut self, turn: u64, now: u64) -> bool {
        if turn > now {
            self.next_turn = Some(self.next_turn.map_or(turn, |next| next.min(turn)));
        }
        turn <= now
    }

    /// Fails if the new run has left out a step that the old one took and that is still there.
    pub fn check_path(&self) -> Result<(), &'static str> {
        for scope in &self.scopes {
            let Some(alignment) = scope.alignment.map(|alignment| &self.alignments[alignment]) else { continue };
            for (&site, left) in &scope.entries {
                let has_steps =
                    left.iter().any(|past| !matches!(past.kind, Kind::Condition | Kind::LoopEnd | Kind::Fork));
                if has_steps && alignment.match_of_old(site).is_some_and(|found| found.is_certain && !found.is_over) {
                    return Err(OTHER_PATH);
                }
            }
        }
        Ok(())
    }

    fn align(&mut self, call: &Past, new: &Outline) -> Source {
        let alignment = if call.number == new.hash {
            Alignment::identity(new.sites, &self.scopes[call.scope].open)
        } else {
            let old =
                self.outlines.get(&call.number).unwrap_or_else(|| misfit("the outline of its old code is missing"));
            let old: Vec<Site> = old.iter().map(|&words| Site::from_words(words)).collect();
            let found = Alignment::of(&old, new.sites, &self.scopes[call.scope].open).unwrap_or_else(|why| misfit(why));
            self.has_lost_writes |=
                (0..).zip(&old).any(|(index, site)| site.is(Site::WRITE) && found.match_of_old(index).is_none());
            found
        };
        self.alignments.push(alignment);
        self.enter(call.scope, self.alignments.len() - 1)
    }

    fn enter(&mut self, scope: usize, alignment: usize) -> Source {
        self.scopes[scope].alignment = Some(alignment);
        // What was in a loop that is gone is now where the loop was, as its last round left it.
        let is_gone = |(&site, entries): (&u32, &VecDeque<Past>), alignments: &[Alignment]| {
            entries.front().is_some_and(|it| it.kind == Kind::Loop)
                && alignments[alignment].match_of_old(site).is_none()
        };
        while let Some((&site, _)) = self.scopes[scope].entries.iter().find(|&entry| is_gone(entry, &self.alignments)) {
            let old_loop = self.scopes[scope].entries.remove(&site).and_then(|mut entries| entries.pop_back());
            let rounds = old_loop.and_then(|past| self.scopes[past.scope].entries.get(&0));
            if let Some(round) = rounds.and_then(VecDeque::back).filter(|it| it.kind == Kind::Round).map(|it| it.scope)
            {
                let mut entries = std::mem::take(&mut self.scopes[round].entries);
                entries.remove(&site);
                self.scopes[scope].entries.append(&mut entries);
            }
        }
        Source::Sites { scope, alignment }
    }

    fn set_source(&mut self, scope: u32, source: Source) {
        self.sources.resize(self.sources.len().max(scope as usize + 1), Source::None);
        self.sources[scope as usize] = source;
    }

    /// The old scope, and the site in it.
    fn old_site(&self, co: Co) -> Option<(usize, Match)> {
        match self.sources[co.scope as usize] {
            Source::None => None,
            Source::InOrder { scope, site } => Some((scope, Match { site, is_certain: true, is_over: false })),
            Source::Sites { scope, alignment } => Some((scope, self.alignments[alignment].old_site(co.site)?)),
        }
    }

    fn peek(&self, scope: usize, site: u32) -> Option<&Past> {
        self.scopes[scope].entries.get(&site)?.front()
    }

    fn take_if(&mut self, co: Co, kind: Kind) -> Option<Past> {
        let (scope, Match { site, .. }) = self.old_site(co)?;
        self.scopes[scope].entries.get_mut(&site)?.pop_front_if(|past| past.kind == kind)
    }

    fn take(&mut self, co: Co, fits: impl Fn(&Past) -> bool) -> Option<Past> {
        if let Some((scope, Match { site, is_certain, is_over })) = self.old_site(co) {
            let entries = self.scopes[scope].entries.get_mut(&site);
            let has_run = entries.is_some();
            if let Some(entries) = entries {
                while is_over
                    && entries
                        .pop_front_if(|past| matches!(past.kind, Kind::Write | Kind::Fork) && !fits(past))
                        .is_some()
                {}
                match entries.pop_front_if(|past| fits(past)) {
                    Some(past) => return Some(past),
                    None if !is_over && !entries.is_empty() => misfit(OTHER_STEPS),
                    None => {}
                }
            }
            if is_certain && !(is_over && has_run) {
                misfit(if has_run { OTHER_STEPS } else { OTHER_PATH });
            }
        }
        self.new_steps += 1;
        if self.new_steps > STEP_LIMIT {
            misfit("a new loop never ends before the wait that it had reached");
        }
        None
    }
}

impl PastScope {
    fn wait(&mut self, (site, index): (u32, usize)) -> Option<&mut Past> {
        self.entries.get_mut(&site)?.get_mut(index)
    }
}
