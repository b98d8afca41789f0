//! Object names, and lookup by name.

use std::cell::Cell;
use std::iter::successors;
use std::rc::Rc;

use foldhash::HashMap;
use kumiki::Object;

use crate::World;
use crate::objects::Chain;

/// Interns each name, with the list of objects that have it. Number 0 is the empty name, which is not indexed.
pub(crate) struct NameIndex {
    entries: Vec<Entry>,
    numbers: HashMap<Rc<str>, u32>,
    free: Vec<u32>,
    /// The most recently used name, because consecutive spawns tend to share one.
    latest: u32,
    /// Changes whenever objects change their update order.
    order_revision: u64,
}

#[derive(Default)]
struct Entry {
    text: Rc<str>,
    objects: Chain,
    /// The first object in update order, and the `order_revision` for which that is valid.
    first: Cell<Option<(u64, Object)>>,
    /// Whether the chain was in update order at that revision, as it usually is. If so, removing the first object makes
    /// the next one first without a search.
    is_sorted: Cell<bool>,
}

impl Default for NameIndex {
    fn default() -> Self {
        Self {
            entries: vec![Entry::default()],
            numbers: HashMap::default(),
            free: Vec::new(),
            latest: 0,
            order_revision: 0,
        }
    }
}

impl NameIndex {
    pub(crate) fn all(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| &*entry.text).filter(|text| !text.is_empty())
    }

    pub(crate) fn order_changed(&mut self) {
        self.order_revision += 1;
    }

    #[inline]
    fn number(&mut self, name: &str) -> u32 {
        if *self.entries[self.latest as usize].text != *name {
            self.latest = self.numbers.get(name).copied().unwrap_or_else(|| self.insert(name));
        }
        self.latest
    }

    fn insert(&mut self, name: &str) -> u32 {
        let number = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::default());
            self.entries.len() as u32 - 1
        });
        self.entries[number as usize].text = name.into();
        self.numbers.insert(Rc::clone(&self.entries[number as usize].text), number);
        number
    }
}

impl World {
    pub fn name(&self, object: Object) -> Option<&str> {
        let number = self.objects.is_alive(object).then(|| self.objects.links(object.index()).name)?;
        Some(&self.names.entries[number as usize].text)
    }

    /// The first object in update order with this name.
    pub fn find(&self, name: &str) -> Option<Object> {
        let entry = &self.names.entries[*self.names.numbers.get(name)? as usize];
        if let Some((revision, first)) = entry.first.get()
            && revision == self.names.order_revision
        {
            return Some(first);
        }
        let next = |object: &Object| self.objects.linked(self.objects.links(object.index()).same_name.next);
        let all = || successors(self.objects.linked(entry.objects.first), next);
        let first = all().min_by_key(|&object| self.update_rank(object))?;
        entry.is_sorted.set(all().is_sorted_by_key(|object| self.update_rank(object)));
        entry.first.set(Some((self.names.order_revision, first)));
        Some(first)
    }

    /// Renames a live object.
    #[inline]
    pub fn set_name(&mut self, object: Object, name: &str) {
        self.note_object_changed(object);
        self.clear_name(object);
        if !name.is_empty() {
            self.give_name(object, name);
        }
    }

    /// Names a live object that has no name.
    pub(crate) fn give_name(&mut self, object: Object, name: &str) {
        let number = self.names.number(name);
        self.objects.links_mut(object.index()).name = number;
        let entry = &self.names.entries[number as usize];
        if let Some(((revision, first), last)) = entry.first.get().zip(self.objects.linked(entry.objects.last)) {
            let rank = self.update_rank(object);
            entry.is_sorted.set(entry.is_sorted.get() && self.update_rank(last) < rank);
            entry.first.set(Some((revision, if rank < self.update_rank(first) { object } else { first })));
        }
        let chain = &mut self.names.entries[number as usize].objects;
        self.objects.append(chain, object.index(), |links| &mut links.same_name);
    }

    pub(crate) fn clear_name(&mut self, object: Object) {
        let number = self.objects.links(object.index()).name;
        if number == 0 {
            return;
        }
        self.objects.links_mut(object.index()).name = 0;
        let entry = &mut self.names.entries[number as usize];
        self.objects.unlink(&mut entry.objects, object.index(), |links| &mut links.same_name);
        if let Some((revision, _)) = entry.first.get().filter(|&(_, first)| first == object) {
            let next = self.objects.linked(entry.objects.first).filter(|_| entry.is_sorted.get());
            entry.first.set(next.map(|next| (revision, next)));
        }
        if entry.objects.first == 0 {
            self.names.numbers.remove(&std::mem::take(entry).text);
            self.names.free.push(number);
        }
    }
}
