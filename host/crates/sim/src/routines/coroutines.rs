//! The table of coroutines: their owners, their clocks, how they end, and what waits for that.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use kumiki::abi::routines::{CUT_SHORT, Clock, ENDING, FINISHED, RUNNING};
use kumiki::{Layer, Object};
use kumiki_world::{Flag, TypeKey};

use super::RoutineId;
use super::checkpoint::Changes;
use super::finished::Finished;
use super::inbox::Inbox;
use super::tasks::{CoroutineTask, Progress};
use super::wake_queue::{CoroutineKey, WakeQueue};
use crate::Simulation;

pub const NEVER: Clock = Clock { frames: u64::MAX, ticks: u64::MAX };

pub enum Run {
    /// The coroutine will start from its arguments.
    Fresh,
    Live(CoroutineTask),
    /// The coroutine's plugin is absent, or the coroutine is held.
    Saved(Progress),
}

/// How a coroutine's own clock is derived from its layer's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// The clock is the layer's minus this offset, wrapping.
    Offset(Layer, Clock),
    /// The clock is stopped at this time.
    Stopped(Clock),
}

impl Timing {
    #[inline]
    pub fn clock(self, of_layer: impl FnOnce(Layer) -> Option<Clock>) -> Clock {
        match self {
            Self::Stopped(clock) => clock,
            Self::Offset(layer, offset) => less(of_layer(layer).unwrap_or(offset), offset),
        }
    }
}

pub struct Record {
    pub id: u64,
    pub object: Object,
    pub routine: RoutineId,
    pub arguments: Box<[u8]>,
    /// The behavior on `object` that started the coroutine. Removing it ends the coroutine.
    pub starter: Option<TypeKey>,
    pub run: Run,
    /// Why the coroutine cannot resume in the loaded build.
    pub held: Option<Box<str>>,
    pub timing: Timing,
    /// When its timers are due, on its layer's clock.
    pub timer: Clock,
    /// `cx.stop` has been called, and the commit will end it.
    pub is_stopped: bool,
    pub inboxes: Vec<Inbox>,
}

/// Something whose end a coroutine can wait for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watched {
    Object(Object),
    Coroutine(u64),
}

#[derive(Default)]
pub struct Coroutines {
    records: Vec<Option<Record>>,
    free: Vec<u32>,
    pub(super) changes: Changes,
    slots: HashMap<u64, u32>,
    pub(super) last_id: u64,
    by_object: BTreeSet<(Object, CoroutineKey)>,
    /// Each pair is in both sets, so that it can be removed when either side ends.
    watchers: BTreeSet<(Watched, CoroutineKey)>,
    watching: BTreeSet<(CoroutineKey, Watched)>,
    pub(super) listeners: BTreeSet<(TypeKey, CoroutineKey)>,
    /// Indexed like the layers.
    wake_queues: Vec<WakeQueue>,
    /// Started but not yet run to their first wait, each with the length of the chain of starts that led to it.
    pub(super) starting: Vec<(CoroutineKey, u32)>,
    pub(super) due: Vec<CoroutineKey>,
    /// The running coroutine, and the length of the chain of starts that led to it.
    pub(super) current: Option<(CoroutineKey, u32)>,
    /// The ids of the coroutines that have ended since the frame began.
    pub(super) ending: HashSet<u64>,
    pub(super) finished: Finished,
    /// Coroutines restored with a behavior whose `start` may run again. Starting the same function on the same object
    /// returns the restored coroutine instead, and sets its flag here.
    pub(super) returned: Vec<(CoroutineKey, bool)>,
}

impl Coroutines {
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn has_starts(&self) -> bool {
        !self.starting.is_empty()
    }

    pub fn current_id(&self) -> Option<u64> {
        self.current.map(|((id, _), _)| id)
    }

    pub fn state(&self, id: u64) -> u32 {
        match self.key(id).and_then(|key| self.get(key)) {
            Some(record) if !record.is_stopped => RUNNING,
            record if record.is_some() || self.ending.contains(&id) => ENDING,
            _ if self.finished.contains(id) => FINISHED,
            _ => CUT_SHORT,
        }
    }

    pub fn is_held(&self, id: u64) -> bool {
        self.key(id).and_then(|key| self.get(key)).is_some_and(|record| record.held.is_some())
    }

    pub fn key(&self, id: u64) -> Option<CoroutineKey> {
        self.slots.get(&id).map(|&slot| (id, slot))
    }

    #[inline]
    pub fn get(&self, (id, slot): CoroutineKey) -> Option<&Record> {
        self.records.get(slot as usize)?.as_ref().filter(|record| record.id == id)
    }

    #[inline]
    pub fn get_mut(&mut self, (id, slot): CoroutineKey) -> Option<&mut Record> {
        self.changes.note(slot);
        self.records.get_mut(slot as usize)?.as_mut().filter(|record| record.id == id)
    }

    pub(super) fn key_at(&self, slot: usize) -> Option<CoroutineKey> {
        Some((self.records.get(slot)?.as_ref()?.id, slot as u32))
    }

    /// All of them, in the order started.
    pub fn keys(&self) -> Vec<CoroutineKey> {
        let mut keys: Vec<CoroutineKey> =
            (0..).zip(&self.records).filter_map(|(slot, record)| Some((record.as_ref()?.id, slot))).collect();
        keys.sort_unstable();
        keys
    }

    /// The first coroutine on `object` that was started after `after`.
    pub fn next_on(&self, object: Object, after: Option<CoroutineKey>) -> Option<CoroutineKey> {
        let from = after.map_or(0, |(id, _)| id + 1);
        self.by_object.range((object, (from, 0))..).next().filter(|found| found.0 == object).map(|found| found.1)
    }

    pub(super) fn watched_by(&self, key: CoroutineKey) -> impl Iterator<Item = Watched> {
        let from_first = self.watching.range((key, Watched::Object(Object::NONE))..);
        from_first.take_while(move |found| found.0 == key).map(|found| found.1)
    }

    pub fn retype_starters(&mut self, from: TypeKey, to: TypeKey) {
        for key in self.keys() {
            self.get_mut(key).into_iter().filter(|it| it.starter == Some(from)).for_each(|it| it.starter = Some(to));
        }
    }

    /// Schedules the coroutine to resume in the next frame that its layer runs.
    pub fn wake(&mut self, key: CoroutineKey) {
        if let Some(&mut Record { timing: Timing::Offset(layer, _), .. }) = self.get_mut(key) {
            self.wake_queue(layer).wake_next(key);
        }
    }

    #[inline]
    pub(super) fn wake_queue(&mut self, layer: Layer) -> &mut WakeQueue {
        if self.wake_queues.len() <= layer.index() as usize {
            self.wake_queues.resize_with(layer.index() as usize + 1, WakeQueue::default);
        }
        &mut self.wake_queues[layer.index() as usize]
    }

    pub(super) fn begin_frame(&mut self) {
        if !self.ending.is_empty() {
            self.ending.clear();
        }
        for wake_queue in &mut self.wake_queues {
            let record =
                |(id, slot): CoroutineKey| self.records[slot as usize].as_ref().filter(|record| record.id == id);
            wake_queue.sweep(|key| record(key).map(|record| record.timer));
        }
    }

    fn wake_watchers(&mut self, watched: Watched) {
        while let Some(&(_, key)) = self.watchers.range((watched, (0, 0))..).next().filter(|found| found.0 == watched) {
            self.watchers.remove(&(watched, key));
            self.watching.remove(&(key, watched));
            self.wake(key);
        }
    }

    pub(super) fn remove(&mut self, key: CoroutineKey) -> Option<Record> {
        self.get_mut(key)?;
        let record = self.records[key.1 as usize].take()?;
        self.free.push(key.1);
        self.slots.remove(&record.id);
        self.by_object.remove(&(record.object, key));
        record.inboxes.iter().for_each(|inbox| _ = self.listeners.remove(&(inbox.ty, key)));
        let first = (key, Watched::Object(Object::NONE));
        while let Some(&(_, watched)) = self.watching.range(first..).next().filter(|found| found.0 == key) {
            self.watching.remove(&(key, watched));
            self.watchers.remove(&(watched, key));
        }
        Some(record)
    }
}

impl Simulation {
    /// Registers a coroutine whose object is alive.
    pub(super) fn add_coroutine(&mut self, record: Record) -> CoroutineKey {
        let all = &mut self.coroutines;
        let slot = all.free.pop().unwrap_or_else(|| {
            all.records.push(None);
            all.records.len() as u32 - 1
        });
        let key = (record.id, slot);
        all.changes.note_added(slot);
        all.slots.insert(record.id, slot);
        all.by_object.insert((record.object, key));
        all.listeners.extend(record.inboxes.iter().map(|inbox| (inbox.ty, key)));
        self.world.objects.set(record.object, Flag::InCoroutines, true);
        all.records[slot as usize] = Some(record);
        key
    }

    /// Drops a coroutine's locals, and wakes the coroutines that wait for it. Does nothing if it has already ended.
    pub(crate) fn end_coroutine(&mut self, key: CoroutineKey, finished: bool) {
        let Some(record) = self.coroutines.remove(key) else { return };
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

    /// Ends the coroutines of an object that is about to be destroyed, and wakes those that wait for that.
    #[inline]
    pub(crate) fn release_coroutines(&mut self, object: Object) {
        if self.world.objects.has(object, Flag::InCoroutines) {
            self.end_coroutines_on(object, None);
            self.coroutines.wake_watchers(Watched::Object(object));
        }
    }

    /// Ends the coroutines on an object: all of them, or those that one of its behaviors started.
    pub(crate) fn end_coroutines_on(&mut self, object: Object, starter: Option<TypeKey>) {
        self.for_each_coroutine_on(object, |sim, key| {
            if starter.is_none() || sim.coroutines.get(key).is_some_and(|record| record.starter == starter) {
                sim.end_coroutine(key, false);
            }
        });
    }

    #[inline]
    pub(crate) fn for_each_coroutine_on(&mut self, object: Object, mut visit: impl FnMut(&mut Self, CoroutineKey)) {
        let mut last = None;
        while self.world.objects.has(object, Flag::InCoroutines)
            && let Some(key) = self.coroutines.next_on(object, last)
        {
            visit(self, key);
            last = Some(key);
        }
    }

    /// Schedules the running coroutine to resume in the frame after `watched` ends, or next frame if it already has.
    pub(crate) fn watch(&mut self, watched: Watched) {
        let Some((key, _)) = self.coroutines.current else { return };
        let is_there = match watched {
            Watched::Coroutine(id) => self.coroutines.key(id).is_some(),
            Watched::Object(object) => {
                self.world.objects.set(object, Flag::InCoroutines, true);
                self.world.objects.is_alive(object)
            }
        };
        if is_there {
            self.coroutines.watchers.insert((watched, key));
            self.coroutines.watching.insert((key, watched));
        } else {
            self.coroutines.wake(key);
        }
    }

    /// The coroutine's own time.
    #[inline]
    pub(super) fn clock_of(&self, timing: Timing) -> Clock {
        timing.clock(|layer| Some(self.world.layers.get(layer)?.clock))
    }

    /// Stops or starts a coroutine's clock, after its object, its layer or its plugin has changed.
    pub(crate) fn retime(&mut self, key: CoroutineKey) {
        let Some(record) = self.coroutines.get(key) else { return };
        let now = self.clock_of(record.timing);
        let can_run =
            self.world.is_active(record.object) && !matches!(record.run, Run::Saved(_)) && record.held.is_none();
        let layer = self.world.layer_of(record.object).filter(|_| can_run);
        let behind =
            layer.and_then(|layer| Some(Timing::Offset(layer, less(self.world.layers.get(layer)?.clock, now))));
        let timing = behind.unwrap_or(Timing::Stopped(now));
        if let Some(record) = self.coroutines.get_mut(key).filter(|record| record.timing != timing) {
            (record.timing, record.timer) = (timing, NEVER);
            // On resuming, the coroutine reports what it still waits for, which sets its timers again.
            self.coroutines.wake(key);
        }
    }
}

#[inline]
fn less(clock: Clock, other: Clock) -> Clock {
    Clock { frames: clock.frames.wrapping_sub(other.frames), ticks: clock.ticks.wrapping_sub(other.ticks) }
}
