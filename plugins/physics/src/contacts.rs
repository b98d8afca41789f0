//! Turns rapier's events into messages, so that each contact that begins ends exactly once.
//!
//! The open contacts are tracked here and not left to rapier, whose colliders are rebuilt when they are edited.

use std::collections::BTreeSet;
use std::mem::take;

use kumiki::prelude::*;
use rapier3d::prelude::ContactPair;

use crate::events::{Event, EventCollector, Impact, Pair};
use crate::messages::{ContactBegan, ContactEnded, SensorEntered, SensorExited};
use crate::world::World;

#[derive(Default, Field)]
pub struct Contacts {
    /// The contacts that have begun and not yet ended.
    open: BTreeSet<Pair>,
    /// The objects whose colliders were rebuilt for this step.
    #[field(skip)]
    rebuilt: BTreeSet<Object>,
    #[field(skip)]
    pub collector: EventCollector,
}

impl Contacts {
    pub fn count(&self) -> usize {
        self.open.len()
    }

    /// Marks the object's contacts to be checked after the step. Those that still touch continue without a message.
    pub fn recheck(&mut self, object: Object) {
        self.rebuilt.insert(object);
    }

    pub fn end_where(&mut self, cx: &Context, is_over: impl FnMut(&Pair) -> bool) {
        self.open.extract_if(.., is_over).for_each(|pair| pair.send_end(cx));
    }
}

impl World {
    /// Sends messages for the contacts that began in the last step and then for those that ended, each in handle order.
    pub fn send_messages(&mut self, cx: &Context) {
        let mut events = take(&mut *self.contacts.collector.events());
        if !self.contacts.rebuilt.is_empty() {
            let rebuilt = take(&mut self.contacts.rebuilt);
            let to_recheck =
                self.contacts.open.iter().filter(|pair| pair.objects.iter().any(|it| rebuilt.contains(it)));
            events.extend(to_recheck.map(|&pair| Event { pair, beginning: None }));
        }
        events.sort_by_key(|event| (event.beginning.is_none(), event.pair));
        for Event { pair, beginning } in events.drain(..) {
            match beginning {
                Some(impact) if self.contacts.open.insert(pair) => pair.send_beginning(cx, impact),
                None if !self.is_touching(pair) && self.contacts.open.remove(&pair) => pair.send_end(cx),
                _ => {}
            }
        }
        // Reuse the allocation in the next step.
        *self.contacts.collector.events() = events;
    }

    fn is_touching(&self, pair: Pair) -> bool {
        let [Some(a), Some(b)] = pair.objects.map(|object| self.colliders.get(&object)?.handle) else { return false };
        if pair.has_sensor {
            self.rapier.intersection_pair(a, b) == Some(true)
        } else {
            self.rapier.contact_pair(a, b).is_some_and(ContactPair::has_any_active_contact)
        }
    }
}

impl Pair {
    fn send_beginning(self, cx: &Context, Impact { point, normal, speed }: Impact) {
        let [a, b] = self.objects;
        for (me, other, normal) in [(a, b, -normal), (b, a, normal)] {
            if self.has_sensor {
                cx.send(me, SensorEntered { other });
            } else {
                cx.send(me, ContactBegan { other, point, normal, speed });
            }
        }
    }

    fn send_end(self, cx: &Context) {
        let [a, b] = self.objects;
        for (me, other) in [(a, b), (b, a)].into_iter().filter(|&(me, _)| cx.is_alive(me)) {
            if self.has_sensor {
                cx.send(me, SensorExited { other });
            } else {
                cx.send(me, ContactEnded { other });
            }
        }
    }
}
