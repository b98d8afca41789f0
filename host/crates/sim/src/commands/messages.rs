//! Delivering messages to their handlers.
#![expect(unsafe_code, reason = "messages cross the boundary as pointers")]

use std::ptr::NonNull;

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Trigger;
use kumiki::{Layer, Object};
use kumiki_world::{Flag, Route, Staged, TableId, TypeKey};

use crate::Simulation;
use crate::commands::command::Command;
use crate::plugins::registry::{CallbackId, LinkId, PluginId};
use crate::schedule::call::Callee;

/// One handler that will receive a message.
#[derive(Clone, Copy)]
struct Delivery {
    callee: Callee,
    /// The handler's view of the message, and whether it may alter the message. `None` if it has the owner's layout.
    view: Option<(LinkId, bool)>,
}

/// The handlers of one message type for one table. Messages tend to come in runs, so the last lookup is cached.
pub struct DispatchCache {
    key: (TypeKey, TableId),
    layer: Layer,
    deliveries: Vec<Delivery>,
}

impl DispatchCache {
    /// No message is sent to the table of resources.
    const NO_KEY: (TypeKey, TableId) = (TypeKey::at(0), TableId::RESOURCES);

    /// Invalidates the cache. Call this when handlers or tables may have been added or removed.
    pub fn forget(&mut self) {
        self.key = Self::NO_KEY;
    }
}

impl Default for DispatchCache {
    fn default() -> Self {
        Self { key: Self::NO_KEY, layer: Layer::NONE, deliveries: Vec::new() }
    }
}

impl Simulation {
    #[inline(always)]
    pub(crate) fn deliver(&mut self, sender: PluginId, object: Object, message: Staged) {
        let Some((table, _)) =
            self.world.objects.place(object).filter(|_| object != RESOURCES && self.receives_messages(object))
        else {
            return self.drop_command(sender, Command::Send(object, message));
        };
        if self.scratch.dispatch_cache.key != (message.ty(), table) {
            self.fill_dispatch_cache(message.ty(), table);
        }
        self.switch_layer(self.scratch.dispatch_cache.layer);
        let mut index = 0;
        while let Some(&delivery) = self.scratch.dispatch_cache.deliveries.get(index) {
            // SAFETY: the delivery is for this message's type, and nobody else has the message.
            unsafe { self.call_handler(delivery, object, message.address()) };
            index += 1;
        }
        let message = self.post(Some(object), message);
        self.world.discard(message);
    }

    pub(crate) fn deliver_to_all(&mut self, message: Staged) {
        let mut receivers = std::mem::take(&mut self.scratch.receivers);
        for index in 0..self.registry.type_callbacks(message.ty()).handlers.len() {
            let id = self.registry.type_callbacks(message.ty()).handlers[index];
            let call = |sim: &mut Self, object: Object, table: TableId| {
                if let Some(delivery) = sim.delivery(id, table) {
                    sim.switch_layer(sim.world.tables[table].key.layer);
                    // SAFETY: the handler is registered for this message's type, and nobody else has the message.
                    unsafe { sim.call_handler(delivery, object, message.address()) };
                }
            };
            if matches!(self.registry[id].trigger, Trigger::Handler { per_object: false, .. }) {
                call(self, Object::NONE, TableId::RESOURCES);
                continue;
            }
            let tables =
                self.registry[id].requires.first().map_or(self.world.tables.all(), |&ty| self.world.types[ty].tables());
            self.world.list_in_update_order(tables, &mut receivers);
            self.queue.deliveries += receivers.len();
            for object in receivers.drain(..) {
                if let Some((table, _)) = self.world.objects.place(object).filter(|_| self.receives_messages(object)) {
                    call(self, object, table);
                }
            }
        }
        self.scratch.receivers = receivers;
        let message = self.post(None, message);
        self.world.discard(message);
    }

    #[inline(always)]
    fn receives_messages(&self, object: Object) -> bool {
        !(self.queue.any_muted && self.world.inherits(object, Flag::Muted))
    }

    #[inline(never)]
    fn fill_dispatch_cache(&mut self, message: TypeKey, table: TableId) {
        let mut deliveries = std::mem::take(&mut self.scratch.dispatch_cache.deliveries);
        deliveries.clear();
        deliveries
            .extend(self.registry.type_callbacks(message).handlers.iter().filter_map(|&id| self.delivery(id, table)));
        self.scratch.dispatch_cache =
            DispatchCache { key: (message, table), layer: self.world.tables[table].key.layer, deliveries };
    }

    /// Returns `None` if the handler cannot run, or if the table lacks a component that the handler requires.
    #[inline]
    fn delivery(&self, id: CallbackId, table: TableId) -> Option<Delivery> {
        let callback = &self.registry[id];
        let Trigger::Handler { message, alters, .. } = callback.trigger else { return None };
        let link = self.link_of(id, message);
        let view = (!matches!(self.registry[link].route, Route::Direct)).then_some((link, alters));
        let fits = callback.requires.iter().all(|&ty| self.world.types[ty].column(table).is_some());
        (callback.runnable && fits).then(|| Delivery { callee: self.callee(id), view })
    }

    /// # Safety
    /// `message` is a valid value of the handler's type of message that nobody else is using.
    #[inline(always)]
    unsafe fn call_handler(&mut self, Delivery { callee, view }: Delivery, object: Object, message: NonNull<u8>) {
        // SAFETY: as the caller promises; the handler gets the message in its own layout.
        unsafe {
            match view {
                None => self.call_with(callee, object, message.as_ptr()),
                Some((link, alters)) => {
                    self.through_view(link, message, alters, |sim, view| sim.call_with(callee, object, view.as_ptr()));
                }
            }
        }
    }
}
