//! Generational handles, and what is known of each object apart from its components.

use std::rc::Rc;

use kumiki::Object;
use kumiki::abi::RawContext;
use kumiki::abi::access::{RESOURCES, Slot};

use super::TableId;
use super::image::SlotsImage;

/// In place of a table: spawned, and waiting for the commit. The row is then its place among those waiting.
const PENDING: u32 = u32::MAX - 1;
const FREE: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Flag {
    /// The object's own switch is off.
    Inactive = 1,
    Dying = 2,
    /// Destroyed during the commit, so messages no longer reach it.
    Deaf = 4,
    /// It has had coroutines, or one has waited for it to go.
    InCoroutines = 8,
}

/// A list of objects linked through their [`Info`]. Index 0 is [`RESOURCES`], so it can stand for none.
#[derive(Clone, Copy, Default)]
pub(super) struct Chain {
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    pub previous: u32,
    pub next: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Info {
    /// Grows with each object added, and so gives the update order.
    pub sequence: u64,
    pub name: u32,
    pub namesakes: Link,
    pub parent: u32,
    pub children: Chain,
    pub siblings: Link,
    flags: u8,
}

pub struct Objects {
    slots: Vec<Slot>,
    infos: Vec<Info>,
    free: Vec<u32>,
    next_sequence: u64,
    count: usize,
    context: Rc<RawContext>,
}

impl Objects {
    pub(super) fn new(context: Rc<RawContext>) -> Self {
        let slots = vec![Slot { generation: RESOURCES.generation(), table: TableId::RESOURCES.0, row: 0 }];
        let objects =
            Self { slots, infos: vec![Info::default()], free: Vec::new(), next_sequence: 0, count: 0, context };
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

    /// The place of whichever object has this index now.
    #[inline]
    pub fn place_at(&self, index: u32) -> (TableId, usize) {
        let slot = self.slots[index as usize];
        (TableId(slot.table), slot.row as usize)
    }

    #[inline]
    pub fn has(&self, object: Object, flag: Flag) -> bool {
        self.is_alive(object) && self.info(object.index()).flags & flag as u8 != 0
    }

    /// Returns whether that changed anything.
    #[inline]
    pub fn set(&mut self, object: Object, flag: Flag, on: bool) -> bool {
        let changes = self.is_alive(object) && self.has(object, flag) != on;
        if changes {
            self.info_mut(object.index()).flags ^= flag as u8;
        }
        changes
    }

    #[inline]
    pub(super) fn pending_place(&self, object: Object) -> Option<usize> {
        self.slot(object).filter(|slot| slot.table == PENDING).map(|slot| slot.row as usize)
    }

    #[inline]
    pub(super) fn allocate(&mut self, pending_place: usize) -> Object {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: 1, table: FREE, row: 0 });
            self.infos.push(Info::default());
            self.publish();
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        (slot.table, slot.row) = (PENDING, pending_place as u32);
        self.infos[index as usize] = Info { sequence: self.next_sequence, ..Info::default() };
        self.next_sequence += 1;
        self.count += 1;
        Object::from_parts(index, slot.generation)
    }

    #[inline]
    pub(super) fn release(&mut self, object: Object) {
        let slot = &mut self.slots[object.index() as usize];
        slot.table = FREE;
        self.count -= 1;
        // A slot whose generations are used up is retired, or an old handle could match again.
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            self.free.push(object.index());
        }
    }

    #[inline]
    pub(super) fn set_place(&mut self, object: Object, table: TableId, row: usize) {
        let slot = &mut self.slots[object.index() as usize];
        (slot.table, slot.row) = (table.0, row as u32);
    }

    /// The object that a link refers to.
    #[inline]
    pub(super) fn linked(&self, index: u32) -> Option<Object> {
        (index != 0).then(|| Object::from_parts(index, self.slots[index as usize].generation))
    }

    #[inline]
    pub(super) fn info(&self, index: u32) -> &Info {
        &self.infos[index as usize]
    }

    #[inline]
    pub(super) fn info_mut(&mut self, index: u32) -> &mut Info {
        &mut self.infos[index as usize]
    }

    #[inline]
    pub(super) fn append(&mut self, chain: &mut Chain, index: u32, link: impl Fn(&mut Info) -> &mut Link) {
        *link(self.info_mut(index)) = Link { previous: chain.last, next: 0 };
        match chain.last {
            0 => chain.first = index,
            last => link(self.info_mut(last)).next = index,
        }
        chain.last = index;
    }

    #[inline]
    pub(super) fn unlink(&mut self, chain: &mut Chain, index: u32, link: impl Fn(&mut Info) -> &mut Link) {
        let Link { previous, next } = std::mem::take(link(self.info_mut(index)));
        match previous {
            0 => chain.first = next,
            _ => link(self.info_mut(previous)).next = next,
        }
        match next {
            0 => chain.last = previous,
            _ => link(self.info_mut(next)).previous = previous,
        }
    }

    #[inline]
    fn slot(&self, object: Object) -> Option<&Slot> {
        self.slots.get(object.index() as usize).filter(|slot| slot.generation == object.generation())
    }

    pub(super) fn context(&self) -> Rc<RawContext> {
        Rc::clone(&self.context)
    }

    /// The slots, and the next sequence.
    pub(super) fn image(&self) -> (SlotsImage, u64) {
        let generations = self.slots.iter().map(|slot| slot.generation).collect();
        (SlotsImage { generations, free: self.free.clone() }, self.next_sequence)
    }

    /// Lays out the slots of an image, all still free, in place of none.
    pub(super) fn restore(&mut self, image: &SlotsImage, next_sequence: u64) -> Option<()> {
        image.check().filter(|()| !image.free.contains(&RESOURCES.index()))?;
        self.slots.extend(image.generations.iter().skip(1).map(|&generation| Slot { generation, table: FREE, row: 1 }));
        image.free.iter().for_each(|&index| self.slots[index as usize].row = 0);
        self.infos.resize(self.slots.len(), Info::default());
        (self.free, self.next_sequence) = (image.free.clone(), next_sequence);
        self.publish();
        Some(())
    }

    /// Makes an object of the image pending. Its slot has row 1, which says that it is not on the free list.
    pub(super) fn revive(&mut self, object: Object, sequence: u64, pending_place: usize) -> Option<()> {
        self.slot(object).filter(|slot| (slot.table, slot.row) == (FREE, 1))?;
        self.set_place(object, TableId(PENDING), pending_place);
        self.info_mut(object.index()).sequence = sequence;
        self.count += 1;
        Some(())
    }

    pub(super) fn publish(&self) {
        self.context.slots.set(self.slots.as_ptr());
        self.context.slot_count.set(self.slots.len() as u32);
    }
}
