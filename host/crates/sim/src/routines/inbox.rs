//! Coroutine inboxes: the messages not yet read. They are stored encoded, so they survive a reload.

use std::collections::VecDeque;
use std::rc::Rc;

use kumiki::Object;
use kumiki_base::{Code, diagnostic};
use kumiki_world::{Flag, Migrator, Mismatch, Route, Staged, TypeKey, ViewError};

use super::wake_queue::CoroutineKey;
use crate::Simulation;
use crate::plugins::registry::LinkId;

/// The capacity of an inbox. Beyond it, the oldest messages are dropped.
const INBOX_LIMIT: usize = 65_536;

pub struct Inbox {
    pub ty: TypeKey,
    pub messages: VecDeque<Rc<[u8]>>,
}

impl Simulation {
    /// Opens an inbox of the running coroutine, unless it is open.
    pub(crate) fn listen(&mut self, link: LinkId) {
        let (ty, Some((key, _))) = (self.registry[link].ty, self.coroutines.current) else { return };
        if self.coroutines.listeners.insert((ty, key))
            && let Some(record) = self.coroutines.get_mut(key)
        {
            record.inboxes.push(Inbox { ty, messages: VecDeque::new() });
        }
    }

    /// Takes the running coroutine's oldest message, encoded as its plugin declares the type.
    pub(crate) fn take_message(&mut self, id: LinkId) -> Option<Vec<u8>> {
        self.report_unbound(id);
        let link = Some(&self.registry[id]).filter(|link| !matches!(link.route, Route::Unbound(_)))?;
        let record = self.coroutines.get_mut(self.coroutines.current?.0)?;
        let mut encoded = record.inboxes.iter_mut().find(|inbox| inbox.ty == link.ty)?.messages.pop_front()?.to_vec();
        if let Route::Copy(plan) = &link.route {
            encoded = plan.relabel(&encoded);
        }
        let (ty, mut migrator) = (link.ty, Migrator::new(&link.declared.schema, &self.world));
        migrator.convert(&mut encoded);
        let Some((field, (_, why))) = migrator.report.losses.pop_first() else { return Some(encoded) };
        self.world.note_view_error::<()>(
            ty,
            Err(ViewError::Mismatch(Mismatch { why: why.context(format_args!("`{field}`")), field })),
        );
        self.coroutines.wake(self.coroutines.current?.0);
        None
    }

    /// Copies a message that the handlers have seen into the inboxes on `object`, or into all inboxes if that is
    /// `None`.
    /// The message is passed and returned by value, so that it can stay in registers.
    #[inline(always)]
    pub(crate) fn post(&mut self, object: Option<Object>, message: Staged) -> Staged {
        if self.coroutines.listeners.is_empty() { message } else { self.post_to_listeners(object, message) }
    }

    #[inline(never)]
    fn post_to_listeners(&mut self, object: Option<Object>, message: Staged) -> Staged {
        let (ty, mut keys) = (message.ty(), Vec::new());
        let listeners = &self.coroutines.listeners;
        match object {
            None => keys.extend(listeners.range((ty, (0, 0))..=(ty, (u64::MAX, 0))).map(|&(_, key)| key)),
            Some(object) if self.world.objects.has(object, Flag::InCoroutines) => {
                let on_object = std::iter::successors(self.coroutines.next_on(object, None), |&last| {
                    self.coroutines.next_on(object, Some(last))
                });
                keys.extend(on_object.filter(|&key| listeners.contains(&(ty, key))));
            }
            Some(_) => {}
        }
        if let Some(encoded) = (!keys.is_empty()).then(|| self.world.encode_staged(&message)).flatten() {
            let encoded: Rc<[u8]> = encoded.into();
            keys.into_iter().for_each(|key| self.put_in_inbox(key, ty, &encoded));
        }
        message
    }

    fn put_in_inbox(&mut self, key: CoroutineKey, ty: TypeKey, encoded: &Rc<[u8]>) {
        let Some(record) = self.coroutines.get_mut(key) else { return };
        let Some(inbox) = record.inboxes.iter_mut().find(|inbox| inbox.ty == ty) else { return };
        inbox.messages.push_back(Rc::clone(encoded));
        if inbox.messages.len() > INBOX_LIMIT {
            inbox.messages.pop_front();
            let (what, message) = (self.routines[record.routine].describe(), &self.world.types[ty].name);
            self.problems.report_once(Code::InboxLimit, what.clone(), || {
                diagnostic!("{what} has left {INBOX_LIMIT} `{message}` unread, so the oldest are dropped")
                    .help("take them with `co.message`")
            });
        } else if inbox.messages.len() == 1 {
            self.coroutines.wake(key);
        }
    }

    /// Updates the inboxes of message types that have been renamed.
    pub(super) fn update_renamed_messages(&mut self) {
        for (old, key) in std::mem::take(&mut self.coroutines.listeners) {
            let store = &self.world.types[old];
            let new = self.world.types.find(store.class, &store.name).unwrap_or(old);
            self.coroutines.listeners.insert((new, key));
            let inboxes = self.coroutines.get_mut(key).into_iter().flat_map(|record| &mut record.inboxes);
            inboxes.filter(|inbox| inbox.ty == old).for_each(|inbox| inbox.ty = new);
        }
    }
}
