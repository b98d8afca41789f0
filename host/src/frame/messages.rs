//! Running patches and delivering messages: the two ways in which one plugin changes another's data.
#![expect(unsafe_code, reason = "closures and messages cross the boundary as pointers")]

use std::alloc::Layout;
use std::ptr::NonNull;

use kumiki::Object;
use kumiki::abi::Status;
use kumiki::abi::data::PatchCode;
use kumiki::abi::manifest::Trigger;

use super::Simulation;
use super::queue::Action;
use super::registry::{CallbackId, LinkId, PluginId};
use crate::activity;
use crate::problems::Failure;
use crate::world::{Datum, Flag, Route};

/// A closure that waits for the commit. It is either run or discarded.
pub struct Patch {
    link: LinkId,
    closure: NonNull<u8>,
    code: &'static PatchCode,
}

impl Simulation {
    /// # Safety
    /// `closure` is given up, `code` is its code, and it takes the type of `link` as the plugin declares it.
    #[inline]
    pub(super) unsafe fn ask_patch(
        &mut self,
        link: LinkId,
        object: Object,
        closure: NonNull<u8>,
        code: &'static PatchCode,
    ) {
        // SAFETY: the size and alignment are those of a Rust type, and the new place has them.
        let closure = unsafe {
            let place = self.queue.closures.alloc_layout(Layout::from_size_align_unchecked(code.size, code.align));
            crate::world::copy_value(closure, place, code.size);
            place
        };
        self.ask(self.registry[link].plugin, Action::Patch(object, Patch { link, closure, code }));
    }

    #[inline]
    pub(super) fn apply_patch(&mut self, sender: PluginId, object: Object, patch: Patch) {
        let Patch { link, closure, code } = patch;
        let (label, mut status) = (self.registry[link].patch_label, None);
        if let Some(value) = self.world.locate_to_write(object, self.registry[link].ty) {
            // SAFETY: the value is of the link's type and no callback runs. The closure is run just this once.
            unsafe {
                self.through_view(link, value, true, |_, view| {
                    status = Some(activity::outermost(label, || (code.run)(closure.as_ptr(), view.as_ptr())))
                })
            };
        }
        match status {
            Some(Status::OK) => {}
            Some(status) => self.report_patch(link, object, status),
            None => {
                self.report_unbound(link);
                self.drop_command(sender, Action::Patch(object, patch));
            }
        }
    }

    pub(super) fn discard_patch(&mut self, patch: Patch) {
        // SAFETY: the patch owns its closure, which has not run.
        let status = activity::during(self.registry[patch.link].patch_label, || unsafe {
            (patch.code.drop)(patch.closure.as_ptr())
        });
        if status != Status::OK {
            self.report_patch(patch.link, Object::NONE, status);
        }
    }

    #[inline]
    pub(super) fn deliver(&mut self, object: Object, message: Datum) {
        self.enter_layer(self.world.layer_of(object).unwrap_or_default());
        for turn in 0..self.registry.reactions(message.ty()).handlers.len() {
            self.handle(self.registry.reactions(message.ty()).handlers[turn], object, &message);
        }
        self.post(Some(object), &message);
        self.world.discard(message);
    }

    pub(super) fn deliver_to_all(&mut self, message: Datum) {
        let mut receivers = std::mem::take(&mut self.receivers);
        for turn in 0..self.registry.reactions(message.ty()).handlers.len() {
            let id = self.registry.reactions(message.ty()).handlers[turn];
            if matches!(self.registry[id].trigger, Trigger::Handler { per_object: false, .. }) {
                self.enter_layer(kumiki::Layer::NONE);
                self.handle(id, Object::NONE, &message);
                continue;
            }
            let tables =
                self.registry[id].requires.first().map_or(self.world.tables.all(), |&ty| self.world.types[ty].tables());
            self.world.list_in_update_order(tables, &mut receivers);
            self.queue.deliveries += receivers.len();
            for object in receivers.drain(..) {
                if !(self.queue.any_deaf && self.world.inherits(object, Flag::Deaf)) {
                    self.enter_layer(self.world.layer_of(object).unwrap_or_default());
                    self.handle(id, object, &message);
                }
            }
        }
        self.receivers = receivers;
        self.post(None, &message);
        self.world.discard(message);
    }

    #[inline]
    fn handle(&mut self, id: CallbackId, object: Object, message: &Datum) {
        let callback = &self.registry[id];
        let Trigger::Handler { message: declared, alters, .. } = callback.trigger else { return };
        if callback.runnable && callback.requires.iter().all(|&ty| self.world.locate(object, ty).is_some()) {
            // SAFETY: the handler was filed under this message's type, and gets it in its own layout.
            unsafe {
                self.through_view(self.link_of(id, declared), message.address(), alters, |sim, view| {
                    sim.call_with(id, object, view.as_ptr());
                });
            }
        }
    }

    /// Calls `body` with the value as the link's plugin declares it, if the link is bound.
    ///
    /// # Safety
    /// `value` is a valid value of the link's type that nobody else is using, and stays put during `body`.
    #[inline(always)]
    unsafe fn through_view(
        &mut self,
        link: LinkId,
        value: NonNull<u8>,
        writes: bool,
        body: impl FnOnce(&mut Self, NonNull<u8>),
    ) {
        let (ty, plan) = match &self.registry[link].route {
            Route::Direct => return body(self, value),
            Route::Copy(plan) => (self.registry[link].ty, plan.clone()),
            Route::Unbound(_) => return,
        };
        let memory = self.view_memory.take().unwrap_or_default();
        let view = memory.alloc_layout(plan.view().layout());
        // SAFETY: as the caller promises; `view` has the view's layout, and holds one after `load`.
        let outcome = unsafe {
            plan.load(view, value).and_then(|copy| {
                body(self, view);
                plan.finish(view, writes.then_some(value), copy.as_deref())
            })
        };
        self.world.note_fault(ty, outcome);
        self.view_memory.insert(memory).reset();
    }

    #[cold]
    fn report_patch(&mut self, link: LinkId, object: Object, status: Status) {
        let what = &self.registry[link].patch_label.culprit().what;
        self.report_failure(self.registry[link].plugin, what, object, status, Failure::take(), "");
    }
}
