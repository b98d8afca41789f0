//! Calling into plugins, and handling a callback's failure.
#![expect(unsafe_code, reason = "this is the boundary")]

use std::ptr;
use std::rc::Rc;

use kumiki::Object;
use kumiki::abi::manifest::{Lifecycle, Trigger};
use kumiki::abi::plugin::CallbackCode;
use kumiki::abi::{RawContext, Status};
use kumiki_base::activity::Label;
use kumiki_base::{Code, Failure, diagnostic};

use crate::Simulation;
use crate::plugins::registry::{CallbackId, PluginId};

/// The plugin and the callback that are currently running.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Running {
    plugin: PluginId,
    callback: CallbackId,
}

impl Running {
    const COROUTINE: CallbackId = CallbackId(u32::MAX);

    pub fn coroutine(plugin: PluginId) -> Self {
        Self { plugin, callback: Self::COROUTINE }
    }

    #[inline]
    pub fn plugin(self) -> PluginId {
        self.plugin
    }

    /// Returns `None` while a coroutine or a service is running.
    pub fn callback(self) -> Option<CallbackId> {
        (self.callback != Self::COROUTINE).then_some(self.callback)
    }
}

/// Everything needed to call one callback, looked up once for repeated calls.
#[derive(Clone, Copy)]
pub struct Callee {
    pub code: CallbackCode,
    pub label: Label,
    pub running: Running,
}

impl Callee {
    pub fn id(&self) -> CallbackId {
        self.running.callback
    }
}

impl Simulation {
    /// Runs `enter`, which calls the running plugin once, and then releases that call's borrows.
    /// The commands that the call queued are discarded if it panics.
    #[inline(always)]
    pub(crate) fn call_plugin(&mut self, label: Label, enter: impl FnOnce(&RawContext) -> Status) -> Status {
        let mark = self.queue.mark();
        let status = self.enter_plugin(label, enter);
        self.end_call(status, mark);
        status
    }

    #[inline(always)]
    pub(crate) fn enter_plugin(&mut self, label: Label, enter: impl FnOnce(&RawContext) -> Status) -> Status {
        // SAFETY: the context outlives the call, and has an allocation of its own that only shared references reach.
        let (context, thread) = (unsafe { &*Rc::as_ptr(&self.context) }, self.thread);
        context.engine.set(ptr::from_mut(self).cast());
        thread.outermost(label, || enter(context))
    }

    /// `mark` is the index at which the call's commands begin.
    #[inline(always)]
    pub(crate) fn end_call(&mut self, status: Status, mark: usize) {
        self.end_borrows();
        if status == Status::PANICKED {
            std::hint::cold_path();
            self.discard_starts();
            self.discard_since(mark);
        }
    }

    /// Incrementing the call id releases every fast borrow at once.
    #[inline(always)]
    pub(crate) fn end_borrows(&mut self) {
        self.context.call_id.set(self.context.call_id.get() + 1);
        if self.borrows.any_open {
            std::hint::cold_path();
            self.release_borrows();
        }
    }

    /// Calls a processor or hook in the running layer, if it can run.
    pub(crate) fn call_function(&mut self, id: CallbackId, object: Object) {
        if self.registry[id].runnable {
            // SAFETY: processors and hooks take no data.
            unsafe { self.call_with(self.callee(id), object, ptr::null_mut()) }
        }
    }

    #[inline]
    pub(crate) fn callee(&self, id: CallbackId) -> Callee {
        let callback = &self.registry[id];
        Callee {
            code: callback.code,
            label: callback.label,
            running: Running { plugin: callback.plugin, callback: id },
        }
    }

    /// Calls a hook in the layer of its object.
    pub(crate) fn call_for(&mut self, id: CallbackId, object: Object) {
        self.enter_layer(self.world.layer_of(object).unwrap_or_default());
        self.call_function(id, object);
    }

    /// # Safety
    /// `data` is what the callback expects, and nobody else is using it.
    #[inline(always)]
    pub(crate) unsafe fn call_with(&mut self, callee: Callee, object: Object, data: *mut u8) {
        self.running = callee.running;
        // SAFETY: the registry keeps the code in memory, and the caller vouches for the data.
        let status = self.call_plugin(callee.label, |context| unsafe { (callee.code)(context, object, data) });
        if status != Status::OK {
            self.report_callback(callee.id(), object, status);
        }
        if self.coroutines.has_starts() {
            self.run_starts();
        }
    }

    /// Reports a failure that a plugin has just returned. `consequence` tells the user what happens to the failed code.
    #[cold]
    pub(crate) fn report_failure(
        &mut self,
        plugin: PluginId,
        what: &str,
        object: Object,
        status: Status,
        failure: Failure,
        consequence: &str,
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
        let cause = format!("{what} of build {} {}", plugin.build, failure.location);
        self.problems.report_once(code, cause, || {
            let on = if self.world.objects.is_alive(object) {
                format!(" on {}", self.world.describe(object))
            } else {
                String::new()
            };
            let verb = if status == Status::PANICKED { "panicked" } else { "failed" };
            diagnostic!("plugin `{}`: {what}{on} {verb} {failure}{consequence}", plugin.name)
        });
    }

    #[cold]
    pub(crate) fn report_callback(&mut self, id: CallbackId, object: Object, status: Status) {
        let (plugin, what) = (self.registry[id].plugin, format!("`{}`", self.registry[id].name));
        self.report_failure(plugin, &what, object, status, Failure::take(), "");
        let target = match self.registry[id].trigger {
            Trigger::Processor { .. } => self.context.layer.get().to_bits(),
            Trigger::Behavior { lifecycle: Lifecycle::Start | Lifecycle::Update | Lifecycle::LateUpdate, .. } => {
                object.to_bits()
            }
            _ => return,
        };
        if status == Status::PANICKED {
            self.backoff.note_panic(id, target, self.clock.frame);
        }
    }
}
