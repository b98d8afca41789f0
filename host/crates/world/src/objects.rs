//! Generational handles, and the per-object data other than components.

use std::cell::Cell;
use std::rc::Rc;

use kumiki::Field;
use kumiki::abi::RawContext;
use kumiki::abi::access::{RESOURCES, Slot};
use kumiki::{Layer, Object};

use crate::{Shared, TableId};

/// The table id of an object that is spawned but not yet committed. Its row is then its index in the pending list.
const PENDING: u32 = u32::MAX - 1;
const FREE: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Flag {
    /// The object itself is deactivated, whatever the state of its ancestors.
    Inactive = 1,
    Dying = 2,
    /// Destroyed during the commit, so messages no longer reach it.
    Muted = 4,
    /// The object has had coroutines, or a coroutine has waited for its destruction.
    InCoroutines = 8,
    /// When the object is destroyed, its slot stays reserved so that it can return under the same handle.
    Reserved = 32,
}

/// Stored with the flags: the object has had a name, a parent or a child.
const HAS_LINKS: u32 = 16;

/// A list of objects linked through their [`Links`]. Index 0 is [`RESOURCES`], so it can serve as the null link.
#[derive(Clone, Copy, Default)]
pub(crate) struct Chain {
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    pub previous: u32,
    pub next: u32,
}

/// An object's name and its position in the hierarchy. All fields are 0 again by the time its slot is released.
#[derive(Clone, Copy, Default)]
pub(crate) struct Links {
    pub name: u32,
    pub same_name: Link,
    pub parent: u32,
    pub children: Chain,
    pub siblings: Link,
}

pub struct Objects {
    slots: Vec<Slot>,
    /// Each new object gets a higher sequence number, which defines the update order.
    sequences: Vec<u64>,
    /// Grows on demand, so objects without names or parents need no entries.
    links: Vec<Links>,
    free: Vec<u32>,
    next_sequence: u64,
    count: usize,
    /// Changes whenever the result of [`super::World::inherits`] may have changed for a child.
    pub(crate) hierarchy_revision: u64,
    /// What the last checkpoint has of the slots, and the next sequence number and the count at that time.
    saved: Option<(Shared<SlotsSnapshot>, u64, usize)>,
    context: Rc<RawContext>,
}

impl Objects {
    pub(crate) fn new(context: Rc<RawContext>) -> Self {
        let objects = Self {
            slots: vec![Slot { table: TableId::RESOURCES.0, ..free_slot(RESOURCES.generation()) }],
            sequences: vec![0],
            links: Vec::new(),
            free: Vec::new(),
            next_sequence: 0,
            count: 0,
            hierarchy_revision: 0,
            saved: None,
            context,
        };
        objects.publish();
        objects
    }

    /// How many objects are alive.
    pub fn count(&self) -> usize {
        self.count
    }

    /// One more than the highest index that an object has had.
    pub fn index_limit(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn is_alive(&self, object: Object) -> bool {
        object != RESOURCES && self.slot(object).is_some_and(|slot| slot.table != FREE)
    }

    /// The live object that has this index now.
    pub fn at(&self, index: u32) -> Option<Object> {
        let object = Object::from_parts(index, self.slots.get(index as usize)?.generation);
        self.is_alive(object).then_some(object)
    }

    /// The table and row of an object that the commit has placed.
    #[inline]
    pub fn place(&self, object: Object) -> Option<(TableId, usize)> {
        self.slot(object).filter(|slot| slot.table < PENDING).map(|slot| (TableId(slot.table), slot.row as usize))
    }

    /// The table and row of whichever object has this index now.
    #[inline]
    pub fn place_at(&self, index: u32) -> (TableId, usize) {
        let slot = self.slots[index as usize];
        (TableId(slot.table), slot.row as usize)
    }

    #[inline]
    pub fn has(&self, object: Object, flag: Flag) -> bool {
        self.flags(object) & flag as u32 != 0
    }

    /// Returns whether the flag changed.
    #[inline]
    pub fn set(&mut self, object: Object, flag: Flag, on: bool) -> bool {
        let flags = self.flags(object);
        let changes = self.is_alive(object) && (flags & flag as u32 != 0) != on;
        if changes {
            self.slots[object.index() as usize].flags ^= flag as u32;
            if flags & HAS_LINKS != 0 && self.links(object.index()).children.first != 0 {
                self.hierarchy_revision += 1;
            }
        }
        changes
    }

    /// Returns 0 for an object that is not alive.
    #[inline]
    pub(crate) fn flags(&self, object: Object) -> u32 {
        self.slot(object).map_or(0, |slot| slot.flags)
    }

    /// Whether the object may have a name, a parent or a child.
    #[inline]
    pub(crate) fn has_links(&self, object: Object) -> bool {
        self.flags(object) & HAS_LINKS != 0
    }

    /// A later object has a higher one, which orders the objects of a layer.
    #[inline]
    pub fn sequence(&self, object: Object) -> u64 {
        self.sequences[object.index() as usize]
    }

    #[inline]
    pub(crate) fn pending_place(&self, object: Object) -> Option<usize> {
        self.slot(object).filter(|slot| slot.table == PENDING).map(|slot| slot.row as usize)
    }

    #[inline]
    pub(crate) fn allocate(&mut self, pending_place: usize) -> Object {
        let index = self.free.pop().unwrap_or_else(|| self.add_slot());
        let slot = &mut self.slots[index as usize];
        (slot.table, slot.row) = (PENDING, pending_place as u32);
        self.sequences[index as usize] = self.next_sequence;
        self.next_sequence += 1;
        self.count += 1;
        Object::from_parts(index, slot.generation)
    }

    fn add_slot(&mut self) -> u32 {
        self.slots.push(free_slot(1));
        self.sequences.push(0);
        self.publish();
        self.slots.len() as u32 - 1
    }

    #[inline]
    pub(crate) fn release(&mut self, object: Object) {
        let slot = &mut self.slots[object.index() as usize];
        let is_reserved = slot.flags & Flag::Reserved as u32 != 0;
        (slot.table, slot.flags, slot.row) = (FREE, 0, is_reserved.into());
        self.count -= 1;
        // A slot whose generations are used up is retired, or an old handle could match again.
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            if !is_reserved {
                self.free.push(object.index());
            }
        }
    }

    /// Resets a reserved slot to the object's generation, so that [`Self::occupy`] accepts the old handle.
    pub(crate) fn unreserve(&mut self, object: Object) -> Option<()> {
        self.reserved(object).map(|slot| slot.generation = object.generation())
    }

    pub fn free_reserved(&mut self, object: Object) {
        if let Some(slot) = self.reserved(object) {
            slot.row = 0;
            self.free.push(object.index());
        }
    }

    fn reserved(&mut self, object: Object) -> Option<&mut Slot> {
        self.saved = None;
        let slot = self.slots.get_mut(object.index() as usize)?;
        ((slot.table, slot.row, slot.generation.checked_sub(1)) == (FREE, 1, Some(object.generation()))).then_some(slot)
    }

    #[inline]
    pub(crate) fn set_place(&mut self, object: Object, table: TableId, row: usize) {
        let slot = &mut self.slots[object.index() as usize];
        (slot.table, slot.row) = (table.0, row as u32);
    }

    /// The object that a link refers to.
    #[inline]
    pub(crate) fn linked(&self, index: u32) -> Option<Object> {
        (index != 0).then(|| Object::from_parts(index, self.slots[index as usize].generation))
    }

    #[inline]
    pub(crate) fn links(&self, index: u32) -> Links {
        self.links.get(index as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn links_mut(&mut self, index: u32) -> &mut Links {
        if self.links.len() <= index as usize {
            self.links.resize(index as usize + 1, Links::default());
        }
        self.slots[index as usize].flags |= HAS_LINKS;
        &mut self.links[index as usize]
    }

    #[inline]
    pub(crate) fn append(&mut self, chain: &mut Chain, index: u32, link: impl Fn(&mut Links) -> &mut Link) {
        *link(self.links_mut(index)) = Link { previous: chain.last, next: 0 };
        match chain.last {
            0 => chain.first = index,
            last => link(self.links_mut(last)).next = index,
        }
        chain.last = index;
    }

    #[inline]
    pub(crate) fn unlink(&mut self, chain: &mut Chain, index: u32, link: impl Fn(&mut Links) -> &mut Link) {
        let Link { previous, next } = std::mem::take(link(self.links_mut(index)));
        match previous {
            0 => chain.first = next,
            _ => link(self.links_mut(previous)).next = next,
        }
        match next {
            0 => chain.last = previous,
            _ => link(self.links_mut(next)).previous = previous,
        }
    }

    #[inline]
    fn slot(&self, object: Object) -> Option<&Slot> {
        self.slots.get(object.index() as usize).filter(|slot| slot.generation == object.generation())
    }

    pub(crate) fn context(&self) -> Rc<RawContext> {
        Rc::clone(&self.context)
    }

    pub(crate) fn next_sequence(&self) -> u64 {
        self.next_sequence
    }

    pub(crate) fn snapshot(&self) -> SlotsSnapshot {
        SlotsSnapshot { generations: self.slots.iter().map(|slot| slot.generation).collect(), free: self.free.clone() }
    }

    /// Like [`Self::snapshot`], but shared with the last checkpoint if no slot has been taken or released since.
    pub(crate) fn checkpoint(&mut self) -> Shared<SlotsSnapshot> {
        let slots = self.saved().cloned().unwrap_or_else(|| self.snapshot().into_shared());
        self.note_saved(&slots);
        slots
    }

    /// Taking a slot raises the next sequence number, and otherwise releasing one lowers the count.
    pub(crate) fn saved(&self) -> Option<&Shared<SlotsSnapshot>> {
        self.saved.as_ref().filter(|it| (it.1, it.2) == (self.next_sequence, self.count)).map(|it| &it.0)
    }

    pub(crate) fn note_saved(&mut self, slots: &Shared<SlotsSnapshot>) {
        self.saved = Some((slots.clone(), self.next_sequence, self.count));
    }

    /// Sets the free slots to those of a checked snapshot, which has every object that is alive now.
    pub(crate) fn restore(&mut self, snapshot: &SlotsSnapshot, next_sequence: u64) {
        let len = snapshot.generations.len().max(1);
        self.slots.resize(len, free_slot(1));
        for (slot, &generation) in self.slots.iter_mut().zip(&snapshot.generations).filter(|it| it.0.table == FREE) {
            *slot = Slot { row: 1, ..free_slot(generation) };
        }
        snapshot.free.iter().for_each(|&index| self.slots[index as usize].row = 0);
        self.sequences.resize(len, 0);
        self.links.truncate(len);
        self.free.clone_from(&snapshot.free);
        (self.next_sequence, self.saved) = (next_sequence, None);
        self.publish();
    }

    /// Makes a restored object pending. Its slot must be free with row 1, which means that it is not on the free list.
    pub(crate) fn occupy(&mut self, object: Object, sequence: u64, pending_place: usize) -> Option<()> {
        self.slot(object).filter(|slot| (slot.table, slot.row) == (FREE, 1))?;
        self.set_place(object, TableId(PENDING), pending_place);
        self.sequences[object.index() as usize] = sequence;
        self.count += 1;
        Some(())
    }

    pub(crate) fn publish(&self) {
        self.context.slots.set(self.slots.as_ptr());
        self.context.slot_count.set(self.slots.len() as u32);
    }
}

/// Creates a context without objects. The world that receives it keeps it pointing at the object slots.
pub fn new_context() -> Rc<RawContext> {
    Rc::new(RawContext {
        slots: Cell::new(std::ptr::null()),
        slot_count: Cell::new(0),
        delta: Cell::new(0.0),
        call_id: Cell::new(1),
        layer: Cell::new(Layer::NONE),
        engine: Cell::new(std::ptr::null_mut()),
        ends_batch: Cell::new(false),
    })
}

fn free_slot(generation: u32) -> Slot {
    Slot { generation, table: FREE, row: 0, flags: 0 }
}

/// The allocator state that determines the next handles. The field names are part of the save format.
#[derive(Clone, Default, Field, PartialEq)]
pub(crate) struct SlotsSnapshot {
    pub generations: Vec<u32>,
    pub free: Vec<u32>,
}

impl SlotsSnapshot {
    pub fn into_shared(self) -> Shared<Self> {
        let size = size_of::<u32>() * (self.generations.len() + self.free.len());
        Shared::new(self, size)
    }

    /// Frees a slot, so that its current handle counts as destroyed.
    pub fn release(&mut self, index: u32) {
        if let Some(next) = self.generations[index as usize].checked_add(1) {
            self.generations[index as usize] = next;
            self.free.push(index);
        }
    }

    /// Checks that no generation is 0, and that the free list has no duplicate or out-of-range index.
    pub fn check(&self) -> Option<()> {
        let mut seen = vec![false; self.generations.len()];
        let is_new = |&index: &u32| seen.get_mut(index as usize).is_some_and(|seen| !std::mem::replace(seen, true));
        (self.free.iter().all(is_new) && !self.generations.contains(&0)).then_some(())
    }
}
