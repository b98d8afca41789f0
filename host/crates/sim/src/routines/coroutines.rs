//! The coroutines that exist: whose they are, how they end, and who waits for that.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use kumiki::abi::routines::{CUT_SHORT, Clock, ENDING, FINISHED, RUNNING};
use kumiki::{Layer, Object};
use kumiki_world::{Flag, TypeKey};

use super::RoutineId;
use super::finished::Finished;
use super::inbox::Inbox;
use super::tasks::{CoroutineTask, Progress};
use super::timetable::{Ticket, Timetable};
use crate::Simulation;

pub const NEVER: Clock = Clock { frames: u64::MAX, ticks: u64::MAX };

pub enum Run {
    /// It is to begin from its arguments.
    Fresh,
    Live(CoroutineTask),
    /// Its plugin is absent, or it is held.
    Saved(Progress),
}

/// How a coroutine's own clock follows from its layer's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// Its clock is the layer's less this, wrapping.
    Behind(Layer, Clock),
    /// It stands still at this time.
    Stopped(Clock),
}

pub struct Record {
    pub id: u64,
    pub object: Object,
    pub routine: RoutineId,
    pub arguments: Box<[u8]>,
    /// The behavior on `object` that it ends with.
    pub starter: Option<TypeKey>,
    pub run: Run,
    /// Why the loaded build has no place for it.
    pub held: Option<Box<str>>,
    pub timing: Timing,
    /// The alarms that are set for it, on its layer's clock.
    pub alarm: Clock,
    /// `cx.stop` has been called, and the commit will end it.
    pub is_stopped: bool,
    pub inboxes: Vec<Inbox>,
}

/// What a coroutine can wait for the end of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watched {
    Object(Object),
    Coroutine(u64),
}

#[derive(Default)]
pub struct Coroutines {
    records: Vec<Option<Record>>,
    free: Vec<u32>,
    slots: HashMap<u64, u32>,
    pub(super) last_id: u64,
    by_object: BTreeSet<(Object, Ticket)>,
    /// Each pair stands in both, so that it goes with whichever side ends first.
    watchers: BTreeSet<(Watched, Ticket)>,
    watching: BTreeSet<(Ticket, Watched)>,
    pub(super) listeners: BTreeSet<(TypeKey, Ticket)>,
    /// Indexed like the layers.
    timetables: Vec<Timetable>,
    /// Started, and yet to run to their first wait, each with the length of the chain of starts that led to it.
    pub(super) starting: Vec<(Ticket, u32)>,
    pub(super) due: Vec<Ticket>,
    /// The one that is running, and the length of the chain of starts that led to it.
    pub(super) current: Option<(Ticket, u32)>,
    /// Those that have ended since the frame began.
    pub(super) ending: HashSet<u64>,
    pub(super) finished: Finished,
    /// Brought back with a behavior whose `start` may run again. Starting one of these gives it instead,
    /// which sets its flag.
    pub(super) returned: Vec<(Ticket, bool)>,
}

impl Coroutines {
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn has_starts(&self) -> bool {
        !self.starting.is_empty()
    }

    pub fn state(&self, id: u64) -> u32 {
        match self.ticket(id).and_then(|ticket| self.get(ticket)) {
            Some(record) if !record.is_stopped => RUNNING,
            record if record.is_some() || self.ending.contains(&id) => ENDING,
            _ if self.finished.contains(id) => FINISHED,
            _ => CUT_SHORT,
        }
    }

    pub fn is_held(&self, id: u64) -> bool {
        self.ticket(id).and_then(|ticket| self.get(ticket)).is_some_and(|record| record.held.is_some())
    }

    pub fn ticket(&self, id: u64) -> Option<Ticket> {
        self.slots.get(&id).map(|&slot| (id, slot))
    }

    #[inline]
    pub fn get(&self, (id, slot): Ticket) -> Option<&Record> {
        self.records.get(slot as usize)?.as_ref().filter(|record| record.id == id)
    }

    #[inline]
    pub fn get_mut(&mut self, (id, slot): Ticket) -> Option<&mut Record> {
        self.records.get_mut(slot as usize)?.as_mut().filter(|record| record.id == id)
    }

    /// All of them, in the order started.
    pub fn tickets(&self) -> Vec<Ticket> {
        let mut tickets: Vec<Ticket> =
            (0..).zip(&self.records).filter_map(|(slot, record)| Some((record.as_ref()?.id, slot))).collect();
        tickets.sort_unstable();
        tickets
    }

    /// The first coroutine on `object` that was started after `after`.
    pub fn next_on(&self, object: Object, after: Option<Ticket>) -> Option<Ticket> {
        let from = after.map_or(0, |(id, _)| id + 1);
        self.by_object.range((object, (from, 0))..).next().filter(|found| found.0 == object).map(|found| found.1)
    }

    pub(super) fn watched_by(&self, ticket: Ticket) -> impl Iterator<Item = Watched> {
        let from_first = self.watching.range((ticket, Watched::Object(Object::NONE))..);
        from_first.take_while(move |found| found.0 == ticket).map(|found| found.1)
    }

    pub fn retype_starters(&mut self, from: TypeKey, to: TypeKey) {
        let started = self.records.iter_mut().flatten().filter(|record| record.starter == Some(from));
        started.for_each(|record| record.starter = Some(to));
    }

    /// Has the coroutine resumed in the next frame that its layer runs.
    pub fn wake(&mut self, ticket: Ticket) {
        if let Some(&Record { timing: Timing::Behind(layer, _), .. }) = self.get(ticket) {
            self.timetable(layer).wake_next(ticket);
        }
    }

    #[inline]
    pub(super) fn timetable(&mut self, layer: Layer) -> &mut Timetable {
        if self.timetables.len() <= layer.index() as usize {
            self.timetables.resize_with(layer.index() as usize + 1, Timetable::default);
        }
        &mut self.timetables[layer.index() as usize]
    }

    pub(super) fn begin_frame(&mut self) {
        if !self.ending.is_empty() {
            self.ending.clear();
        }
        for timetable in &mut self.timetables {
            let record = |(id, slot): Ticket| self.records[slot as usize].as_ref().filter(|record| record.id == id);
            timetable.sweep(|ticket| record(ticket).map(|record| record.alarm));
        }
    }

    fn wake_watchers(&mut self, watched: Watched) {
        while let Some(&(_, ticket)) =
            self.watchers.range((watched, (0, 0))..).next().filter(|found| found.0 == watched)
        {
            self.watchers.remove(&(watched, ticket));
            self.watching.remove(&(ticket, watched));
            self.wake(ticket);
        }
    }

    fn remove(&mut self, ticket: Ticket) -> Option<Record> {
        self.get(ticket)?;
        let record = self.records[ticket.1 as usize].take()?;
        self.free.push(ticket.1);
        self.slots.remove(&record.id);
        self.by_object.remove(&(record.object, ticket));
        record.inboxes.iter().for_each(|inbox| _ = self.listeners.remove(&(inbox.ty, ticket)));
        let first = (ticket, Watched::Object(Object::NONE));
        while let Some(&(_, watched)) = self.watching.range(first..).next().filter(|found| found.0 == ticket) {
            self.watching.remove(&(ticket, watched));
            self.watchers.remove(&(watched, ticket));
        }
        Some(record)
    }
}

impl Simulation {
    /// Files a coroutine whose object is alive.
    pub(super) fn add_coroutine(&mut self, record: Record) -> Ticket {
        let all = &mut self.coroutines;
        let slot = all.free.pop().unwrap_or_else(|| {
            all.records.push(None);
            all.records.len() as u32 - 1
        });
        let ticket = (record.id, slot);
        all.slots.insert(record.id, slot);
        all.by_object.insert((record.object, ticket));
        all.listeners.extend(record.inboxes.iter().map(|inbox| (inbox.ty, ticket)));
        self.world.objects.set(record.object, Flag::InCoroutines, true);
        all.records[slot as usize] = Some(record);
        ticket
    }

    /// Drops a coroutine's locals, and wakes whoever waits for it. One that is gone is passed over.
    pub(crate) fn end_coroutine(&mut self, ticket: Ticket, finished: bool) {
        let Some(record) = self.coroutines.remove(ticket) else { return };
        self.coroutines.ending.insert(record.id);
        if finished {
            self.coroutines.finished.insert(record.id);
        }
        self.coroutines.wake_watchers(Watched::Coroutine(record.id));
        self.drop_run(record.routine, record.run);
    }

    pub(super) fn drop_run(&mut self, routine: RoutineId, run: Run) {
        if let Run::Live(task) = run
            && let Err(failure) = task.end()
        {
            self.world.faults.push((self.routines[routine].name.clone(), failure));
        }
    }

    /// Ends the coroutines of an object that is about to go, and wakes those that wait for that.
    #[inline]
    pub(crate) fn release_coroutines(&mut self, object: Object) {
        if self.world.objects.has(object, Flag::InCoroutines) {
            self.end_coroutines_on(object, None);
            self.coroutines.wake_watchers(Watched::Object(object));
        }
    }

    /// Ends the coroutines on an object: all of them, or those that one of its behaviors started.
    pub(crate) fn end_coroutines_on(&mut self, object: Object, starter: Option<TypeKey>) {
        self.for_each_coroutine_on(object, |sim, ticket| {
            if starter.is_none() || sim.coroutines.get(ticket).is_some_and(|record| record.starter == starter) {
                sim.end_coroutine(ticket, false);
            }
        });
    }

    #[inline]
    pub(crate) fn for_each_coroutine_on(&mut self, object: Object, mut visit: impl FnMut(&mut Self, Ticket)) {
        let mut last = None;
        while self.world.objects.has(object, Flag::InCoroutines)
            && let Some(ticket) = self.coroutines.next_on(object, last)
        {
            visit(self, ticket);
            last = Some(ticket);
        }
    }

    /// Has the running coroutine resumed in the frame after something ends, which may have happened.
    pub(crate) fn watch(&mut self, watched: Watched) {
        let Some((ticket, _)) = self.coroutines.current else { return };
        let is_there = match watched {
            Watched::Coroutine(id) => self.coroutines.ticket(id).is_some(),
            Watched::Object(object) => {
                self.world.objects.set(object, Flag::InCoroutines, true);
                self.world.objects.is_alive(object)
            }
        };
        if is_there {
            self.coroutines.watchers.insert((watched, ticket));
            self.coroutines.watching.insert((ticket, watched));
        } else {
            self.coroutines.wake(ticket);
        }
    }

    /// The coroutine's own time.
    #[inline]
    pub(super) fn clock_of(&self, timing: Timing) -> Clock {
        match timing {
            Timing::Stopped(clock) => clock,
            Timing::Behind(layer, offset) => {
                less(self.world.layers.get(layer).map_or(offset, |layer| layer.clock), offset)
            }
        }
    }

    /// Stops or starts a coroutine's clock, after its object, its layer or its plugin has changed.
    pub(crate) fn retime(&mut self, ticket: Ticket) {
        let Some(record) = self.coroutines.get(ticket) else { return };
        let now = self.clock_of(record.timing);
        let can_run =
            self.world.is_active(record.object) && !matches!(record.run, Run::Saved(_)) && record.held.is_none();
        let layer = self.world.layer_of(record.object).filter(|_| can_run);
        let behind =
            layer.and_then(|layer| Some(Timing::Behind(layer, less(self.world.layers.get(layer)?.clock, now))));
        let timing = behind.unwrap_or(Timing::Stopped(now));
        if let Some(record) = self.coroutines.get_mut(ticket).filter(|record| record.timing != timing) {
            (record.timing, record.alarm) = (timing, NEVER);
            // It says for itself what it still waits for.
            self.coroutines.wake(ticket);
        }
    }
}

#[inline]
fn less(clock: Clock, other: Clock) -> Clock {
    Clock { frames: clock.frames.wrapping_sub(other.frames), ticks: clock.ticks.wrapping_sub(other.ticks) }
}
