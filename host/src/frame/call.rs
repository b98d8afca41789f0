//! Calling into plugins, and what follows when a callback fails.
#![expect(unsafe_code, reason = "this is the boundary")]

use std::ptr;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use kumiki::Object;
use kumiki::abi::access::{Access, BY_SELF, Claim, Column, WRITE};
use kumiki::abi::manifest::Moment;
use kumiki::abi::plugin::CallbackCode;
use kumiki::abi::{RawContext, Status};

use super::Simulation;
use super::meter::Work;
use super::registry::{CallbackId, PluginId};
use crate::activity::{self, Label};
use crate::problems::{Code, Failure};
use crate::world::{RosterEntry, TypeKey};

/// Whose turn it is.
#[derive(Clone, Copy)]
pub enum Running {
    Callback(PluginId, CallbackId),
    Coroutine(PluginId),
}

impl Running {
    #[inline]
    pub fn plugin(self) -> PluginId {
        let (Self::Callback(plugin, _) | Self::Coroutine(plugin)) = self;
        plugin
    }
}

/// All that it takes to call one callback of one behavior type, fetched once for a run of calls.
#[derive(Clone, Copy)]
pub struct Runner {
    running: Running,
    id: CallbackId,
    label: Label,
    code: CallbackCode,
    size: usize,
    columns: *const Column,
    access: *const Access,
    may_rest: bool,
}

impl Simulation {
    /// Runs `enter`, which calls the running plugin once, as a turn of its own: its borrows end with it.
    /// The commands that it asked for are discarded if it panics.
    #[inline(always)]
    pub(super) fn take_turn(&mut self, label: Label, enter: impl FnOnce(&RawContext) -> Status) -> Status {
        let mark = self.queue.mark();
        // SAFETY: the context outlives the call, and has an allocation of its own that only shared references reach.
        let context = unsafe { &*Rc::as_ptr(&self.context) };
        context.engine.set(ptr::from_mut(self).cast());
        let status = activity::outermost(label, || enter(context));
        self.end_borrows();
        if status == Status::PANICKED {
            std::hint::cold_path();
            self.discard_starts();
            self.discard_since(mark);
        }
        status
    }

    /// A new turn frees every seat at once.
    #[inline(always)]
    pub(super) fn end_borrows(&mut self) {
        self.context.turn.set(self.context.turn.get() + 1);
        if self.loans.any_open {
            std::hint::cold_path();
            self.end_loans();
        }
    }

    /// Calls a processor or hook in the running layer, unless it rests.
    pub(super) fn call_function(&mut self, id: CallbackId, object: Object) {
        // SAFETY: processors and hooks take no data.
        unsafe { self.call_with(id, object, ptr::null_mut()) }
    }

    /// Calls a hook in the layer of its object.
    pub(super) fn call_for(&mut self, id: CallbackId, object: Object) {
        self.enter_layer(self.world.layer_of(object).unwrap_or_default());
        self.call_function(id, object);
    }

    /// # Safety
    /// `data` is what the callback expects, and nobody else is using it.
    #[inline]
    pub(super) unsafe fn call_with(&mut self, id: CallbackId, object: Object, data: *mut u8) {
        let callback = &self.registry[id];
        if !callback.runnable {
            return;
        }
        let (code, label) = (callback.code, callback.label);
        self.running = Running::Callback(callback.plugin, id);
        // SAFETY: the registry keeps the code in memory, and the caller vouches for the data.
        let status = self.take_turn(label, |context| unsafe { code(context, object, data) });
        if status != Status::OK {
            self.report_callback(id, object, status);
            if status == Status::PANICKED {
                let (plugin, index) = (self.registry[id].plugin, self.registry[id].index);
                self.registry[plugin].resting.insert(index);
                self.registry[id].runnable = false;
            }
        }
        if self.coroutines.has_starts() {
            self.run_starts();
        }
    }

    /// Calls one behavior of a placed object in that object's layer, unless it is absent or rests.
    pub(super) fn call_behavior(&mut self, object: Object, ty: TypeKey, moment: Moment) {
        let (Some(runner), Some((table, row))) = (self.runner(ty, moment), self.world.objects.place(object)) else {
            return;
        };
        if self.world.types[ty].column(table).is_some() && !self.rests(object, ty) {
            self.enter_layer(self.world.tables[table].key.layer);
            self.running = runner.running;
            // SAFETY: the runner was made just now, and the table has the type.
            unsafe { self.run(runner, object, ty, &*runner.columns.add(table.index()), row) };
        }
    }

    /// Runs `update` or `late_update` of every behavior, in update order.
    pub(super) fn run_behaviors<const MEASURED: bool>(&mut self, moment: Moment) {
        let mut runners = std::mem::take(&mut self.runners);
        runners.clear();
        for &ty in &self.registry.behaviors {
            if let Some(runner) = self.runner(ty, moment) {
                runners.resize(self.world.types.count(), None);
                runners[ty.index()] = Some(runner);
            }
        }
        for place in 0..if runners.is_empty() { 0 } else { self.world.layers.order().len() } {
            let Some(layer) = self.updating_layer(place) else { continue };
            self.enter_layer(layer);
            // SAFETY: a roster changes only at the commit, and its entries are in an allocation of their own.
            let roster = unsafe { &*ptr::from_ref(self.world.roster(layer)) };
            let mut entries = roster.iter();
            while let Some(&RosterEntry { mut object, ty, .. }) = entries.next() {
                let Some(&Some(runner)) = runners.get(ty.index()) else { continue };
                self.running = runner.running;
                // Neighbors tend to be of one type, and then share the look-up.
                loop {
                    if object != Object::NONE {
                        let (table, row) = self.world.objects.place_at(object.index());
                        // SAFETY: an entry's object is placed and has the type, and columns change only at the commit.
                        let column = unsafe { &*runner.columns.add(table.index()) };
                        if column.running && !(runner.may_rest && self.rests(object, ty)) {
                            // SAFETY: as above.
                            unsafe { self.run(runner, object, ty, column, row) };
                        }
                    }
                    let Some(next) = entries.as_slice().first().filter(|next| next.ty == ty) else { break };
                    object = next.object;
                    entries.next();
                }
                if MEASURED {
                    self.meter.lap(Work::Behavior, runner.label);
                }
            }
        }
        self.runners = runners;
        self.queue.flush();
    }

    /// Reports a failure that a plugin has just returned. `outlook` says what becomes of its code.
    #[cold]
    pub(super) fn report_failure(
        &mut self,
        plugin: PluginId,
        what: &str,
        object: Object,
        status: Status,
        failure: Failure,
        outlook: &str,
    ) {
        let code = match status {
            Status::PANICKED => Code::CallbackPanic,
            Status::DEAD => Code::DeadObject,
            Status::MISSING => Code::MissingComponent,
            Status::BORROWED => Code::BorrowConflict,
            Status::NOT_OWNER => Code::ForeignWrite,
            Status::UNBOUND => Code::ViewUnbound,
            _ => Code::CallbackError,
        };
        let plugin = &self.registry[plugin];
        let cause = format!("{what} of build {} {}", plugin.build, failure.place);
        self.problems.report_once(code, cause, || {
            let on = if self.world.objects.is_alive(object) {
                format!(" on {}", self.world.describe(object))
            } else {
                String::new()
            };
            let verb = if status == Status::PANICKED { "panicked" } else { "failed" };
            format!("plugin `{}`: {what}{on} {verb} {failure}{outlook}", plugin.name)
        });
    }

    #[cold]
    fn report_callback(&mut self, id: CallbackId, object: Object, status: Status) {
        let (plugin, what) = (self.registry[id].plugin, format!("`{}`", self.registry[id].name));
        let outlook = if status == Status::PANICKED { "; it rests until the plugin is reloaded" } else { "" };
        self.report_failure(plugin, &what, object, status, Failure::take(), outlook);
    }

    /// There is none if the callback is absent, or known to do nothing.
    fn runner(&self, ty: TypeKey, moment: Moment) -> Option<Runner> {
        let id = self.registry.reactions(ty).behavior[moment as usize]?;
        let store = &self.world.types[ty];
        let is_idle = store.definition().binding().idle_moments.load(Ordering::Relaxed) & moment.bit() != 0;
        (!is_idle).then(|| Runner {
            running: Running::Callback(self.registry[id].plugin, id),
            id,
            label: self.registry[id].label,
            code: self.registry[id].code,
            size: store.definition().layout().size(),
            columns: store.columns().as_ptr(),
            access: store.access(),
            may_rest: self.marks.get(ty).is_some_and(|marks| !marks.resting.never_had_any()),
        })
    }

    #[cold]
    fn rests(&self, object: Object, ty: TypeKey) -> bool {
        self.marks.get(ty).is_some_and(|marks| marks.resting.contains(object))
    }

    /// # Safety
    /// The runner was made since the last command was applied, and the object's behavior is in this column and row.
    #[inline(always)]
    unsafe fn run(&mut self, runner: Runner, object: Object, ty: TypeKey, column: &Column, row: usize) {
        // SAFETY: as the caller promises. Taking the seat makes `self` a borrow like any other.
        let status = self.take_turn(runner.label, |context| unsafe {
            (*runner.access).seat_turn.set(context.turn.get());
            (*runner.access).seat.set(Claim { object_index: object.index(), mode: WRITE, origin: BY_SELF });
            (runner.code)(context, object, column.data.add(row * runner.size))
        });
        if status != Status::OK {
            self.behavior_failed(runner.id, object, ty, status);
        }
        if self.coroutines.has_starts() {
            self.run_starts();
        }
    }

    #[cold]
    fn behavior_failed(&mut self, id: CallbackId, object: Object, ty: TypeKey, status: Status) {
        self.report_callback(id, object, status);
        if status == Status::PANICKED {
            self.marks.watch(ty).resting.insert(object);
        }
    }
}
