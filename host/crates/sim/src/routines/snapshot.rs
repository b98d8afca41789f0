//! Snapshots of coroutines and effects.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use kumiki::abi::manifest::Class;
use kumiki::abi::routines::Clock;
use kumiki::value::Bytes;
use kumiki::{Field, Layer, Object};
use kumiki_world::TypeKey;

use super::coroutines::{NEVER, Record, Run, Timing};
use super::effects::{Effect, EffectState};
use super::inbox::Inbox;
use super::tasks::Progress;
use super::wake_queue::CoroutineKey;
use super::{Coroutines, Effects, RoutineId};
use crate::Simulation;

/// Field names here and in the types below are part of the save format.
#[derive(Clone, Default, Field)]
pub struct RoutinesSnapshot {
    last_id: u64,
    /// Format 1 lists the ids that have finished.
    finished: Vec<u64>,
    finished_words: BTreeMap<u64, u64>,
    /// In the order started.
    coroutines: Vec<CoroutineSnapshot>,
    outlines: Vec<Bytes>,
    effects: Vec<EffectsSnapshot>,
}

/// A snapshot of some coroutines, separate from a world snapshot.
#[derive(Clone, Default, Field)]
pub struct CoroutinesSnapshot {
    coroutines: Vec<CoroutineSnapshot>,
    outlines: Vec<Bytes>,
}

#[derive(Clone, Default, Field)]
struct CoroutineSnapshot {
    id: u64,
    object: Object,
    routine: String,
    arguments: Bytes,
    starter: Option<String>,
    /// `None` for a coroutine that will start from its arguments, or that had failed in format 1.
    progress: Option<Bytes>,
    /// An index into the enclosing snapshot's `outlines`.
    outlines: usize,
    is_fresh: bool,
    is_held: bool,
    clock: [u64; 2],
    inboxes: Vec<(String, Vec<Bytes>)>,
}

/// Effects of one routine and layer that were started one after the other.
#[derive(Clone, Default, Field)]
struct EffectsSnapshot {
    layer: Layer,
    routine: String,
    arguments: Vec<Bytes>,
    /// How many frames each effect has run. `None` for an effect that has failed, which restarts.
    ages: Vec<Option<u64>>,
}

/// One coroutine, in a form that stays true for as long as it sleeps.
#[derive(Clone)]
pub(super) struct SavedCoroutine {
    /// Its `clock` and `outlines` are not set.
    snapshot: CoroutineSnapshot,
    pub timing: Timing,
    pub outlines: Arc<[u8]>,
}

impl SavedCoroutine {
    pub fn id(&self) -> u64 {
        self.snapshot.id
    }

    pub fn heap_size(&self) -> usize {
        let CoroutineSnapshot { routine, arguments, progress, inboxes, .. } = &self.snapshot;
        let messages = inboxes.iter().flat_map(|(_, messages)| messages);
        routine.len() + messages.chain([arguments]).chain(progress).map(|it| it.0.capacity()).sum::<usize>()
    }
}

impl FromIterator<(SavedCoroutine, Clock)> for CoroutinesSnapshot {
    fn from_iter<I: IntoIterator<Item = (SavedCoroutine, Clock)>>(all: I) -> Self {
        let mut outlines: Vec<Bytes> = Vec::new();
        let coroutines = Vec::from_iter(all.into_iter().map(|(saved, clock)| {
            let place = outlines.iter().position(|known| *known.0 == *saved.outlines).unwrap_or_else(|| {
                outlines.push(Bytes(saved.outlines.to_vec()));
                outlines.len() - 1
            });
            CoroutineSnapshot { outlines: place, clock: [clock.frames, clock.ticks], ..saved.snapshot }
        }));
        Self { coroutines, outlines }
    }
}

impl RoutinesSnapshot {
    pub(super) fn set_coroutines(&mut self, snapshot: CoroutinesSnapshot) {
        (self.coroutines, self.outlines) = (snapshot.coroutines, snapshot.outlines);
    }
}

impl Simulation {
    /// Everything but the coroutines themselves.
    pub(crate) fn routines_snapshot(&self) -> RoutinesSnapshot {
        let (last_id, finished_words) = (self.coroutines.last_id, self.coroutines.finished.0.clone());
        RoutinesSnapshot { last_id, finished_words, effects: self.effects_snapshot(), ..RoutinesSnapshot::default() }
    }

    pub(crate) fn add_all_coroutines(&mut self, snapshot: &mut RoutinesSnapshot) {
        snapshot.set_coroutines(self.coroutines_snapshot(&self.coroutines.keys()));
    }

    /// The state of coroutines and effects that a digest hashes in each frame. Its size does not grow with their age.
    pub(crate) fn routines_outline(&self) -> impl Field {
        let records = self.coroutines.keys().into_iter().filter_map(|key| self.coroutines.get(key));
        let coroutines = records.map(|record| {
            let (clock, unread) =
                (self.clock_of(record.timing), record.inboxes.iter().map(|it| it.messages.len()).sum::<usize>());
            let (name, arguments) = (self.routines[record.routine].name.clone(), Bytes(record.arguments.to_vec()));
            (record.id, record.object, name, arguments, [clock.frames, clock.ticks], unread, record.held.is_some())
        });
        (self.coroutines.last_id, coroutines.collect::<Vec<_>>(), self.effects_snapshot())
    }

    /// Snapshots the coroutines on an object that the behavior `starter` started or, with `None`, that no behavior did.
    pub(crate) fn coroutines_snapshot_on(&mut self, object: Object, starter: Option<TypeKey>) -> CoroutinesSnapshot {
        let mut keys = Vec::new();
        self.for_each_coroutine_on(object, |sim, key| {
            keys.extend(sim.coroutines.get(key).filter(|record| record.starter == starter).map(|_| key));
        });
        self.coroutines_snapshot(&keys)
    }

    /// Restores coroutines that ended with their object or behavior. [`Self::resume_returned`] resumes them afterwards.
    pub(crate) fn unstash_coroutines(&mut self, snapshot: CoroutinesSnapshot) {
        let keys = self.restore_coroutines(snapshot);
        self.coroutines.returned.extend(keys.into_iter().map(|key| (key, false)));
    }

    /// Resumes the coroutines that have been brought back. Returns whether there were any.
    #[inline]
    pub(crate) fn resume_returned(&mut self) -> bool {
        if self.coroutines.returned.is_empty() {
            return false;
        }
        std::mem::take(&mut self.coroutines.returned).into_iter().for_each(|(key, _)| self.resume_saved(key));
        self.run_starts();
        true
    }

    /// Drops every task, for a world that is being replaced.
    pub(crate) fn forget_routines(&mut self) {
        self.coroutines = Coroutines::default();
        self.effects = Effects::default();
    }

    /// Restores the snapshot's coroutines and effects, without creating their tasks yet. Returns the coroutines.
    pub(crate) fn restore_routines(&mut self, snapshot: RoutinesSnapshot) -> Vec<CoroutineKey> {
        self.coroutines.finished.0 = snapshot.finished_words;
        snapshot.finished.into_iter().for_each(|id| self.coroutines.finished.insert(id));
        self.coroutines.last_id = snapshot.last_id;
        for run in snapshot.effects.into_iter() {
            let routine = self.routine_named(&run.routine, true);
            for (arguments, age) in
                run.arguments.into_iter().zip(run.ages).filter(|_| self.world.layers.place(run.layer).is_some())
            {
                let state = EffectState::Waiting { age: age.unwrap_or(0) };
                self.effects.add(run.layer, Effect { routine, arguments: arguments.0.into(), state });
            }
        }
        self.restore_coroutines(CoroutinesSnapshot { coroutines: snapshot.coroutines, outlines: snapshot.outlines })
    }

    fn coroutines_snapshot(&mut self, keys: &[CoroutineKey]) -> CoroutinesSnapshot {
        let with_clock = |&key: &CoroutineKey| self.save_coroutine(key).map(|it| (self.clock_of(it.timing), it));
        keys.iter().filter_map(with_clock).map(|(clock, saved)| (saved, clock)).collect()
    }

    pub(super) fn save_coroutine(&mut self, key: CoroutineKey) -> Option<SavedCoroutine> {
        let record = self.coroutines.get_mut(key)?;
        let progress = match &mut record.run {
            Run::Live(task) => Some(task.progress(self.routines[record.routine].code()?)),
            Run::Saved(progress) => Some(progress.clone()),
            Run::Fresh => None,
        };
        let outlines = progress.as_ref().map(|progress| Arc::clone(&progress.outlines)).unwrap_or_default();
        let record = self.coroutines.get(key)?;
        let type_name = |ty| self.world.types[ty].name.clone();
        let messages = |inbox: &Inbox| inbox.messages.iter().map(|message| Bytes(message.to_vec())).collect();
        let snapshot = CoroutineSnapshot {
            id: record.id,
            object: record.object,
            routine: self.routines[record.routine].name.clone(),
            arguments: Bytes(record.arguments.to_vec()),
            starter: record.starter.map(type_name),
            progress: progress.map(|progress| Bytes(progress.journal)),
            is_held: record.held.is_some(),
            is_fresh: matches!(record.run, Run::Fresh),
            inboxes: record.inboxes.iter().map(|inbox| (type_name(inbox.ty), messages(inbox))).collect(),
            ..CoroutineSnapshot::default()
        };
        Some(SavedCoroutine { snapshot, timing: record.timing, outlines })
    }

    fn effects_snapshot(&self) -> Vec<EffectsSnapshot> {
        let mut runs: Vec<EffectsSnapshot> = Vec::new();
        // `effects.layers` is in order of first use, which a load does not preserve, so use the layer order.
        let of_layer = |layer: &Layer| self.effects.layers.iter().find(|(known, _)| known == layer);
        for (layer, blocks) in self.world.layers.order().iter().filter_map(of_layer) {
            for (block, effect) in
                blocks.iter().flat_map(|block| block.effects.iter().map(move |effect| (block, effect)))
            {
                let routine = &self.routines[effect.routine].name;
                if runs.last().is_none_or(|run| run.layer != *layer || run.routine != *routine) {
                    runs.push(EffectsSnapshot {
                        layer: *layer,
                        routine: routine.clone(),
                        ..EffectsSnapshot::default()
                    });
                }
                let run = runs.last_mut().expect("just pushed");
                run.arguments.push(Bytes(effect.arguments.to_vec()));
                run.ages.push((effect.state != EffectState::Suspended).then(|| block.age_of(effect)));
            }
        }
        runs
    }

    fn restore_coroutines(&mut self, snapshot: CoroutinesSnapshot) -> Vec<CoroutineKey> {
        let outlines: Vec<Arc<[u8]>> = snapshot.outlines.into_iter().map(|outline| outline.0.into()).collect();
        snapshot.coroutines.into_iter().filter_map(|coroutine| self.restore_coroutine(coroutine, &outlines)).collect()
    }

    fn restore_coroutine(&mut self, snapshot: CoroutineSnapshot, outlines: &[Arc<[u8]>]) -> Option<CoroutineKey> {
        let is_new = (1..=self.coroutines.last_id).contains(&snapshot.id) && self.coroutines.key(snapshot.id).is_none();
        if !is_new
            || !self.world.objects.is_alive(snapshot.object)
            || (snapshot.progress.is_none() && !snapshot.is_fresh)
        {
            return None;
        }
        let outlines = outlines.get(snapshot.outlines).cloned().unwrap_or_default();
        let routine = self.routine_named(&snapshot.routine, false);
        let types = &mut self.world.types;
        let starter = snapshot.starter.map(|name| types.current_key(Class::Component, &name));
        let inboxes = snapshot.inboxes.into_iter().map(|(name, messages)| Inbox {
            ty: types.current_key(Class::Message, &name),
            messages: messages.into_iter().map(|message| Rc::from(message.0)).collect(),
        });
        let record = Record {
            id: snapshot.id,
            object: snapshot.object,
            routine,
            arguments: snapshot.arguments.0.into(),
            starter,
            run: snapshot.progress.map_or(Run::Fresh, |journal| Run::Saved(Progress { journal: journal.0, outlines })),
            held: snapshot.is_held.then(Box::default),
            timing: Timing::Stopped(Clock { frames: snapshot.clock[0], ticks: snapshot.clock[1] }),
            timer: NEVER,
            is_stopped: false,
            inboxes: inboxes.collect(),
        };
        Some(self.add_coroutine(record))
    }

    fn routine_named(&mut self, name: &str, is_effect: bool) -> RoutineId {
        let plugin = self.registry.plugin_id(name.split('.').next().unwrap_or_default(), self.options.seed);
        self.routines.id(name, plugin, is_effect)
    }
}
