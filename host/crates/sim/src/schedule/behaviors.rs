//! Calling behaviors: one at a time at the commit, and in batches for their updates.
#![expect(unsafe_code, reason = "this is the boundary")]

use std::ops::Range;
use std::ptr;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use kumiki::Object;
use kumiki::abi::Status;
use kumiki::abi::access::{BY_SELF, Borrow, WRITE};
use kumiki::abi::batch::{UpdateBatch, UpdateEntry};
use kumiki::abi::manifest::{Lifecycle, Trigger};
use kumiki_world::{TypeKey, TypeMask};

use crate::Simulation;
use crate::commands::command::Command;
use crate::plugins::registry::{CallbackId, PluginId};
use crate::schedule::call::Callee;
use crate::schedule::profiler::Work;

/// How to run the updates of one type.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub enum Runner {
    Idle,
    InBatches(Callee),
    /// Some of its behaviors may be paused, and the plugin does not know which.
    OneByOne(CallbackId),
}

impl Simulation {
    /// Calls one behavior of a placed object in that object's layer, if the callback exists. Not for updates.
    pub(crate) fn call_behavior(&mut self, object: Object, ty: TypeKey, lifecycle: Lifecycle) {
        let id = self.registry.type_callbacks(ty).behavior[lifecycle as usize];
        let found =
            self.world.locate_to_write(object, ty).zip(self.world.table_of(object).map(|table| table.key.layer));
        let Some((callee, (value, layer))) = id.map(|id| self.callee(id)).zip(found) else { return };
        self.enter_layer(layer);
        self.running = callee.running;
        // Taking the fast borrow makes `self` a borrow like any other.
        let (access, mark) = (self.world.types[ty].access(), self.queue.mark());
        access.fast_borrow_call_id.set(self.context.call_id.get());
        access.fast_borrow.set(Borrow { object_index: object.index(), mode: WRITE, origin: BY_SELF });
        // SAFETY: the registry keeps the code in memory, and the value is the behavior, which nobody has borrowed.
        let status = self.enter_plugin(callee.label, |cx| unsafe { (callee.code)(cx, object, value.as_ptr()) });
        if status == Status::PANICKED && lifecycle == Lifecycle::Start {
            self.marks.watch(ty).started.remove(object);
        }
        self.end_behavior(callee.id(), object, status, mark);
    }

    /// A `start` that panicked had its commands discarded, so it must run again.
    #[inline]
    pub(crate) fn retry_starts(&mut self) {
        let due = self.backoff.due(self.clock.frame).filter_map(|(id, target)| match self.registry[id].trigger {
            Trigger::Behavior { component, lifecycle: Lifecycle::Start } => {
                Some((Object::from_bits(target), id.0, component))
            }
            _ => None,
        });
        let mut due: Vec<_> = due.filter(|&(object, ..)| self.world.objects.is_alive(object)).collect();
        if !due.is_empty() {
            due.sort_unstable_by_key(|&(object, id, _)| (self.world.update_rank(object), id));
            for (object, id, component) in due {
                self.enqueue(
                    PluginId::ENGINE,
                    Command::Initialize(object, self.registry[self.link_of(CallbackId(id), component)].ty),
                );
            }
            self.commit();
        }
    }

    /// Runs `update` or `late_update` of every behavior, in update order.
    pub(crate) fn run_behaviors<const MEASURED: bool>(&mut self, lifecycle: Lifecycle) {
        let (mut runners, mut due) = (std::mem::take(&mut self.scratch.runners), TypeMask::default());
        runners.clear();
        for &ty in &self.registry.behaviors {
            if let Some(runner) = self.runner(ty, lifecycle) {
                runners.resize(runners.len().max(ty.index() + 1), Runner::Idle);
                runners[ty.index()] = runner;
                due.insert(ty);
                self.world.running_tables(ty).for_each(|table| self.world.types[ty].note_write(Some(table)));
            }
        }
        for place in 0..if runners.is_empty() { 0 } else { self.world.layers.order().len() } {
            let Some(layer) = self.updating_layer(place) else { continue };
            self.enter_layer(layer);
            let mut block = 0;
            while let Some(entries) = self.world.next_update_run(layer, due, &mut block).map(ptr::from_ref) {
                // SAFETY: an update list changes only at the commit, and its entries are in an allocation of their own.
                self.run_batches::<MEASURED>(unsafe { &*entries }, &runners);
            }
        }
        self.scratch.runners = runners;
        self.queue.flush();
    }

    /// Each call into a plugin runs consecutive behaviors of one type, until one fails or leaves work for the engine.
    #[inline(never)]
    fn run_batches<const MEASURED: bool>(&mut self, entries: &[UpdateEntry], runners: &[Runner]) {
        let (context, thread, mut mark) = (Rc::clone(&self.context), self.thread, self.queue.mark());
        let (batch, Range { start, end }) = (thread.batch(), entries.as_ptr_range());
        let mut next = start.cast_mut();
        context.ends_batch.set(false);
        batch.next.store(next, Relaxed);
        batch.end.store(end.cast_mut(), Relaxed);
        while next.cast_const() != end {
            // SAFETY: `next` is one of the entries.
            let entry = unsafe { &*next };
            let runner = runners.get(entry.kind as usize);
            let Some(Runner::InBatches(callee)) = runner else {
                if let Some(&Runner::OneByOne(id)) = runner {
                    self.run_unless_paused::<MEASURED>(self.callee(id), entry);
                    batch.end.store(end.cast_mut(), Relaxed);
                    mark = self.queue.mark();
                }
                next = next.wrapping_add(1);
                batch.next.store(next, Relaxed);
                continue;
            };
            self.running = callee.running;
            context.engine.set(ptr::from_mut(self).cast());
            // SAFETY: the registry keeps the code in memory, and the batch begins with a behavior of its type.
            let status =
                thread.outermost(callee.label, || unsafe { (callee.code)(&context, Object::NONE, data(batch)) });
            next = batch.next.load(Relaxed).clamp(next.wrapping_add(1), end.cast_mut());
            if status != Status::OK {
                // SAFETY: `next` is past one of the entries, which is the last that the plugin ran.
                self.end_batch(callee, unsafe { &*next.sub(1) }, status, mark);
                mark = self.queue.mark();
            }
            if MEASURED {
                self.profiler.lap(Work::Behavior, callee.label);
            }
        }
        self.end_borrows();
    }

    /// Runs a batch of one behavior, unless it has not started or is backing off.
    #[cold]
    #[inline(never)]
    fn run_unless_paused<const MEASURED: bool>(&mut self, callee: Callee, entry: &UpdateEntry) {
        let object = self.world.objects.at(entry.object_index);
        let has_started =
            |object| self.marks.get(TypeKey::at(entry.kind)).is_some_and(|it| it.started.contains(object));
        if object
            .is_none_or(|it| !has_started(it) || self.backoff.is_paused(callee.id(), it.to_bits(), self.clock.frame))
        {
            return;
        }
        let (thread, mark) = (self.thread, self.queue.mark());
        thread.batch().end.store(ptr::from_ref(entry).cast_mut().wrapping_add(1), Relaxed);
        self.running = callee.running;
        // SAFETY: the registry keeps the code in memory, and the batch is one behavior of its type.
        let status =
            self.enter_plugin(callee.label, |cx| unsafe { (callee.code)(cx, Object::NONE, data(thread.batch())) });
        self.end_batch(&callee, entry, status, mark);
        if MEASURED {
            self.profiler.lap(Work::Behavior, callee.label);
        }
    }

    /// Only `last` can have commands or borrows, because an earlier behavior with any would have ended the batch.
    #[inline(never)]
    fn end_batch(&mut self, callee: &Callee, last: &UpdateEntry, status: Status, mark: usize) {
        let object = self.world.objects.at(last.object_index).unwrap_or_default();
        let status = if status == Status::INTERRUPTED { Status::OK } else { status };
        self.end_behavior(callee.id(), object, status, mark);
        self.context.ends_batch.set(false);
    }

    #[inline(always)]
    fn end_behavior(&mut self, id: CallbackId, object: Object, status: Status, mark: usize) {
        self.end_call(status, mark);
        if status != Status::OK {
            self.report_callback(id, object, status);
        }
        if self.coroutines.has_starts() {
            self.run_starts();
        }
    }

    /// Returns `None` if the callback is absent or known to be empty, or if no behavior of the type is running.
    fn runner(&self, ty: TypeKey, lifecycle: Lifecycle) -> Option<Runner> {
        let id = self.registry.type_callbacks(ty).behavior[lifecycle as usize]?;
        if self.is_idle(ty, lifecycle)
            || self.world.running_tables(ty).all(|table| self.world.tables[table].objects().is_empty())
        {
            return None;
        }
        let start = self.registry.type_callbacks(ty).behavior[Lifecycle::Start as usize];
        let is_failing = start.into_iter().chain([id]).any(|id| self.backoff.count(id) > 0);
        Some(if is_failing { Runner::OneByOne(id) } else { Runner::InBatches(self.callee(id)) })
    }

    /// Whether the behavior's callback for this lifecycle event is known to be empty.
    pub(crate) fn is_idle(&self, ty: TypeKey, lifecycle: Lifecycle) -> bool {
        self.world.types[ty].definition().binding().empty_callbacks() & lifecycle.bit() != 0
    }
}

#[inline(always)]
fn data(batch: &UpdateBatch) -> *mut u8 {
    ptr::from_ref(batch).cast_mut().cast()
}
