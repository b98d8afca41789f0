//! Effects, stored in blocks that advance in parallel and keep their draws in the order started.

use kumiki::abi::Status;
use kumiki::abi::routines::STEP_LIMIT;
use kumiki::{Draw, Layer, Object};
use kumiki_base::{Diagnostic, Failure, mark_engine_thread};
use rayon::iter::{IndexedParallelIterator, IntoParallelRefMutIterator, ParallelIterator};

use super::tasks::{EffectRunner, EffectTask, TaskFactory};
use super::{CHAIN_LIMIT, RoutineId};
use crate::Simulation;

/// Effects per block: enough to amortize a task's overhead, and few enough to balance the load across threads.
const BLOCK: usize = 1024;

/// Stops effects that multiply before they exhaust memory.
const EFFECT_LIMIT: usize = 4_000_000;

pub struct Effect {
    pub routine: RoutineId,
    pub arguments: Box<[u8]>,
    pub state: EffectState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EffectState {
    /// The effect has a task. `born` is its block's `advances` when it began.
    Live {
        born: u64,
    },
    /// The effect has run `age` frames, and has no task: it is new, or its plugin is absent.
    Waiting {
        age: u64,
    },
    /// The effect panicked or failed, and restarts in the next build or after a load.
    Suspended,
    Ended,
}

/// Something that happened on a worker thread, to be reported afterwards.
pub enum EffectEvent {
    Failed(Status, Failure),
    Runaway,
    TooLong,
    DropPanicked(Failure),
    /// The effect could not catch up in the current code, and restarted.
    Restarted(&'static str),
}

#[derive(Default)]
pub struct Block {
    /// Separate from `effects`, because the hot loop reads nothing else.
    pub tasks: Vec<Option<EffectTask>>,
    pub effects: Vec<Effect>,
    pub advances: u64,
    draws: Vec<Draw>,
    events: Vec<(RoutineId, EffectEvent)>,
    restart_arguments: Vec<u8>,
    /// Some effect has no task yet, or has ended.
    pub is_dirty: bool,
}

#[derive(Default)]
pub struct Effects {
    pub(super) layers: Vec<(Layer, Vec<Block>)>,
    /// Indexed by routine, for the worker threads.
    pub(super) codes: Vec<Option<TaskFactory>>,
    count: usize,
}

impl Effects {
    pub(super) fn clear(&mut self) {
        (self.layers, self.count) = (Vec::new(), 0);
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// What the layer's effects drew when they last advanced, in the order they were started.
    pub fn draws(&self, layer: Layer) -> impl Iterator<Item = &[Draw]> {
        self.layers
            .iter()
            .filter(move |(known, _)| *known == layer)
            .flat_map(|(_, blocks)| blocks)
            .map(|block| &block.draws[..])
    }

    pub(super) fn add(&mut self, layer: Layer, effect: Effect) {
        let index = self.layers.iter().position(|(known, _)| *known == layer).unwrap_or_else(|| {
            self.layers.push((layer, Vec::new()));
            self.layers.len() - 1
        });
        let blocks = &mut self.layers[index].1;
        if blocks.last().is_none_or(|block| block.effects.len() >= BLOCK) {
            blocks.push(Block::default());
        }
        let block = blocks.last_mut().expect("just pushed");
        block.tasks.push(None);
        block.effects.push(effect);
        block.is_dirty = true;
        self.count += 1;
    }
}

impl Simulation {
    pub(crate) fn play_effect(&mut self, layer: Layer, routine: RoutineId, arguments: Box<[u8]>) {
        if self.effects.count >= EFFECT_LIMIT {
            self.count_dropped(self.routines[routine].plugin);
            return self.report_runaway(routine, &format!("there are {EFFECT_LIMIT} effects already"));
        }
        self.effects.add(layer, Effect { routine, arguments, state: EffectState::Waiting { age: 0 } });
    }

    pub(crate) fn run_effects(&mut self) {
        self.for_each_block(true, Block::advance);
    }

    /// Ends the effects of layers that are gone.
    pub(crate) fn end_effects_in(&mut self, layers: &[Layer]) {
        let blocks =
            self.effects.layers.iter_mut().filter(|(layer, _)| layers.contains(layer)).flat_map(|(_, blocks)| blocks);
        for block in blocks {
            (0..block.effects.len()).for_each(|index| block.set_state(index, EffectState::Ended));
            block.sweep();
        }
        // Only to report and count: sweeping the other blocks would make them forget their new effects.
        self.for_each_block(false, |_, _| {});
        self.effects.layers.retain(|(layer, _)| !layers.contains(layer));
    }

    /// Runs `work` on the blocks, perhaps only those of updating layers, and then reports in the order started.
    pub(super) fn for_each_block(
        &mut self,
        only_updating: bool,
        work: impl Fn(&mut Block, &[Option<TaskFactory>]) + Sync,
    ) {
        let mut events = Vec::new();
        let Effects { layers, codes, count } = &mut self.effects;
        *count = 0;
        for (layer, blocks) in layers {
            if !only_updating || self.world.layers[*layer].settings.update {
                let work = |block: &mut Block| {
                    mark_engine_thread();
                    work(block, codes);
                };
                match self.options.parallel {
                    true => blocks.par_iter_mut().with_max_len(1).for_each(work),
                    false => blocks.iter_mut().for_each(work),
                }
                blocks.iter_mut().for_each(|block| events.append(&mut block.events));
                blocks.dedup_by(|later, earlier| earlier.absorb(later));
            }
            *count += blocks.iter().map(|block| block.effects.len()).sum::<usize>();
        }
        self.report_events(events);
    }

    fn report_events(&mut self, events: Vec<(RoutineId, EffectEvent)>) {
        for (routine, event) in events {
            match event {
                EffectEvent::Failed(status, failure) => self.report_routine(routine, Object::NONE, status, failure),
                EffectEvent::Runaway => {
                    self.report_runaway(routine, &format!("it restarted {CHAIN_LIMIT} times without a draw"))
                }
                EffectEvent::TooLong => self.report_long_journal(routine),
                EffectEvent::DropPanicked(failure) => {
                    self.world.faults.push((self.routines[routine].name.clone(), failure))
                }
                EffectEvent::Restarted(why) => self.report_restart(routine, &Diagnostic::new(why)),
            }
        }
    }
}

impl Block {
    fn advance(&mut self, codes: &[Option<TaskFactory>]) {
        self.draws.clear();
        if self.is_dirty {
            (0..self.effects.len()).for_each(|index| self.instantiate(index, codes, false));
        }
        let mut index = 0;
        while let Some((status, routine)) = self.advance_while_waiting(&mut index) {
            self.handle_status(index, status, routine, codes);
            index += 1;
        }
        self.advances += 1;
        // Checking only every 256 frames still reports an old effect within seconds, at no cost to the other frames.
        if self.advances.is_multiple_of(256) {
            let is_newly_old =
                |effect: &&Effect| (1..=256).contains(&self.age_of(effect).saturating_sub(STEP_LIMIT.into()));
            let old: Vec<RoutineId> = self.effects.iter().filter(is_newly_old).map(|effect| effect.routine).collect();
            self.events.extend(old.into_iter().map(|routine| (routine, EffectEvent::TooLong)));
        }
        self.sweep();
    }

    /// The hot loop. Stops at the first effect that does anything but wait, and returns its status and the routine that
    /// it would restart as.
    #[inline]
    fn advance_while_waiting(&mut self, index: &mut usize) -> Option<(Status, u32)> {
        let mut runner = EffectRunner::new(&mut self.draws, &mut self.restart_arguments);
        for (place, task) in self.tasks.iter_mut().enumerate().skip(*index) {
            let status = task.as_mut().map_or(Status::OK, |task| runner.advance(task));
            if status != Status::OK {
                *index = place;
                return Some((status, runner.restart_routine()));
            }
        }
        None
    }

    fn handle_status(&mut self, index: usize, mut status: Status, mut routine: u32, codes: &[Option<TaskFactory>]) {
        for _ in 0..CHAIN_LIMIT {
            match status {
                Status::OK => return,
                Status::FINISHED => return self.set_state(index, EffectState::Ended),
                Status::RESTARTED if !matches!(codes.get(routine as usize), Some(Some(_))) => {
                    self.restart_arguments.clear();
                    return self.fail(index, Status::FAILED, Failure::new(super::UNKNOWN_ROUTINE, "", 0));
                }
                Status::RESTARTED => {
                    self.set_state(index, EffectState::Waiting { age: 0 });
                    let effect = &mut self.effects[index];
                    (effect.routine, effect.arguments) =
                        (RoutineId(routine), std::mem::take(&mut self.restart_arguments).into());
                    self.instantiate(index, codes, false);
                    (status, routine) = self.advance_one(index);
                }
                _ => return self.fail(index, status, Failure::take()),
            }
        }
        self.restart_arguments.clear();
        self.events.push((self.effects[index].routine, EffectEvent::Runaway));
        self.set_state(index, EffectState::Suspended);
    }

    fn advance_one(&mut self, index: usize) -> (Status, u32) {
        let mut runner = EffectRunner::new(&mut self.draws, &mut self.restart_arguments);
        (self.tasks[index].as_mut().map_or(Status::OK, |task| runner.advance(task)), runner.restart_routine())
    }

    /// Creates a task for a waiting effect, if its code is loaded, and fast-forwards the task to the effect's age.
    /// With `redraws`, the draws of the last of those frames are kept.
    pub fn instantiate(&mut self, index: usize, codes: &[Option<TaskFactory>], redraws: bool) {
        let Effect { routine, ref arguments, state: EffectState::Waiting { age } } = self.effects[index] else {
            return;
        };
        let Some(code) = codes[routine.0 as usize] else { return };
        match EffectTask::new(code, arguments) {
            Ok(task) => self.tasks[index] = Some(task),
            Err(failure) => return self.fail(index, Status::PANICKED, failure),
        }
        self.effects[index].state = EffectState::Live { born: self.advances.wrapping_sub(age) };
        let shown = self.draws.len();
        let mismatch = match age > STEP_LIMIT.into() {
            true => Some("it had run for too many frames"),
            false => (0..age).find_map(|_| {
                self.draws.truncate(shown);
                (self.advance_one(index).0 != Status::OK)
                    .then_some("the new code ends before the frame that it had reached")
            }),
        };
        if mismatch.is_some() || !redraws {
            self.draws.truncate(shown);
        }
        if let Some(why) = mismatch {
            self.restart_arguments.clear();
            self.events.push((routine, EffectEvent::Restarted(why)));
            self.set_state(index, EffectState::Waiting { age: 0 });
            self.instantiate(index, codes, false);
        }
    }

    /// Creates a task for every waiting effect. A new block, as after a load, also gets its draws back.
    pub fn instantiate_all(&mut self, codes: &[Option<TaskFactory>]) {
        let redraws = self.draws.is_empty();
        (0..self.effects.len()).for_each(|index| self.instantiate(index, codes, redraws));
        self.sweep();
    }

    pub fn age_of(&self, effect: &Effect) -> u64 {
        match effect.state {
            EffectState::Live { born } => self.advances.wrapping_sub(born),
            EffectState::Waiting { age } => age,
            EffectState::Suspended | EffectState::Ended => 0,
        }
    }

    /// Sets an effect's state, and drops its task if it has one.
    pub fn set_state(&mut self, index: usize, state: EffectState) {
        if let Some(Err(failure)) = self.tasks[index].take().map(EffectTask::end) {
            self.events.push((self.effects[index].routine, EffectEvent::DropPanicked(failure)));
        }
        self.effects[index].state = state;
        self.is_dirty = true;
    }

    fn fail(&mut self, index: usize, status: Status, failure: Failure) {
        self.events.push((self.effects[index].routine, EffectEvent::Failed(status, failure)));
        self.set_state(index, EffectState::Suspended);
    }

    fn sweep(&mut self) {
        if std::mem::take(&mut self.is_dirty) {
            let mut effects = self.effects.iter();
            self.tasks.retain(|_| effects.next().is_some_and(|effect| effect.state != EffectState::Ended));
            self.effects.retain(|effect| effect.state != EffectState::Ended);
        }
    }

    /// Merges the next block into this one if together they fit in half a block, or if either is empty.
    fn absorb(&mut self, next: &mut Self) -> bool {
        if self.effects.len() + next.effects.len() > BLOCK / 2 && !self.effects.is_empty() && !next.effects.is_empty() {
            return false;
        }
        for effect in &mut next.effects {
            if let EffectState::Live { born } = &mut effect.state {
                *born = born.wrapping_add(self.advances).wrapping_sub(next.advances);
            }
        }
        self.tasks.append(&mut next.tasks);
        self.effects.append(&mut next.effects);
        self.draws.append(&mut next.draws);
        self.is_dirty |= next.is_dirty;
        true
    }
}
