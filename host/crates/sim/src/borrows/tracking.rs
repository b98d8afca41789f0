//! Tracks the borrows that the running callback takes by calling the engine.
//!
//! A borrow is recorded in one of three places: a type's fast borrow (taken without a call), `singles` here (any
//! further single values), or the `open` bits of a column (queries). A new borrow is checked against all three.
#![expect(unsafe_code, reason = "lends the world's memory to plugins")]

use std::ptr::NonNull;
use std::rc::Rc;

use bumpalo::Bump;
use foldhash::HashMap;
use kumiki::Object;
use kumiki::abi::InvalidArgument;
use kumiki::abi::access::{Borrow, READ, RESOURCES, WRITE};
use kumiki_world::{Route, TableId, TypeKey, ViewCopy, ViewError, ViewPlan};

use crate::Simulation;
use crate::boundary::access_error::AccessError;
use crate::boundary::access_error::{BY_QUERY, BorrowKind};
use crate::plugins::registry::LinkId;

/// A view that was copied for the plugin. When its borrow ends, it is written back or just dropped.
pub struct Copied {
    plan: Rc<ViewPlan>,
    ty: TypeKey,
    view: NonNull<u8>,
    write_to: Option<NonNull<u8>>,
    copy: Option<Box<ViewCopy>>,
}

impl Copied {
    /// Cancels the write-back of a copy that the plugin never received, which would undo any writes made meanwhile.
    pub fn abandon(&mut self) {
        self.write_to = None;
    }
}

#[derive(Default)]
pub struct Borrows {
    /// Whether there are borrows to release when the callback ends.
    pub any_open: bool,
    /// By type and object index: the first borrow, and how many there are.
    singles: HashMap<(TypeKey, u32), (Borrow, u32)>,
    /// The number of borrows in `singles` for each type. While a type has any, its fast path is closed.
    borrowed_types: Vec<(TypeKey, u32)>,
    /// The columns that queries have borrowed, each with the `open` bits that it had before.
    pub columns: Vec<(TypeKey, TableId, u8)>,
    /// The copies for guards, which can be released early. Those for queries are in `query_copies`.
    copies: Vec<Copied>,
    pub query_copies: Vec<Copied>,
    /// Holds copied views and query results.
    pub memory: Bump,
}

impl Simulation {
    /// Borrows one value for a plugin, in the layout that the plugin declares.
    pub(crate) fn borrow_value(
        &mut self,
        id: LinkId,
        object: Object,
        wanted: BorrowKind,
    ) -> Result<NonNull<u8>, AccessError> {
        let (link, writes) = (&self.registry[id], wanted.0 == WRITE);
        let ty = link.ty;
        if matches!(link.route, Route::Unbound(_)) {
            return Err(AccessError::Unbound(id));
        }
        if writes && !link.may_write && self.world.spawner(object) != Some(link.plugin.0) {
            return Err(AccessError::NotOwner(ty));
        }
        let found = if writes { self.world.locate_to_write(object, ty) } else { self.world.locate(object, ty) };
        let is_there = object == RESOURCES || self.world.objects.is_alive(object);
        let mut value = found.ok_or(if is_there { AccessError::Missing(object, ty) } else { AccessError::Dead })?;
        self.check_borrow(ty, object, wanted)?;
        self.open_borrows();
        if let Route::Copy(plan) = &self.registry[id].route {
            let (plan, view) = (Rc::clone(plan), self.borrows.memory.alloc_layout(plan.view().layout()));
            // SAFETY: the value is valid and free to be borrowed like this, and the place is new.
            let copied = unsafe { self.copy_view(&plan, ty, view, value, writes) }?;
            self.borrows.copies.extend(copied);
            value = view;
        }
        let borrow = Borrow { object_index: object.index(), mode: wanted.0, origin: wanted.1 };
        self.borrows.singles.entry((ty, object.index())).or_insert((borrow, 0)).1 += 1;
        match self.borrows.borrowed_types.iter_mut().find(|(borrowed, _)| *borrowed == ty) {
            Some((_, count)) => *count += 1,
            None => self.borrows.borrowed_types.push((ty, 1)),
        }
        self.world.types[ty].set_open(false);
        Ok(value)
    }

    /// # Safety
    /// [`Self::borrow_value`] returned `value` for this link and object in this callback, and it is not used again.
    pub(crate) unsafe fn release_value(&mut self, link: LinkId, object: Object, value: NonNull<u8>) {
        let ty = self.registry[link].ty;
        if let Route::Copy(plan) = &self.registry[link].route
            && let Some(index) =
                self.borrows.copies.iter().rposition(|copied| copied.view == value && Rc::ptr_eq(&copied.plan, plan))
        {
            let copied = self.borrows.copies.swap_remove(index);
            self.finish_copy(copied);
        }
        let Some((_, count)) = self.borrows.singles.get_mut(&(ty, object.index())) else {
            InvalidArgument("it releases a value that it has not borrowed").raise()
        };
        *count -= 1;
        if *count == 0 {
            self.borrows.singles.remove(&(ty, object.index()));
        }
        if let Some((_, count)) = self.borrows.borrowed_types.iter_mut().find(|(borrowed, _)| *borrowed == ty) {
            *count -= 1;
            self.world.types[ty].set_open(*count == 0);
        }
    }

    /// Notes that there will be borrows to release when the callback ends.
    #[inline]
    pub(crate) fn open_borrows(&mut self) {
        self.borrows.any_open = true;
        self.context.ends_batch.set(true);
    }

    /// Releases every remaining borrow, including leaked ones.
    pub(crate) fn release_borrows(&mut self) {
        while let Some(copied) = self.borrows.copies.pop().or_else(|| self.borrows.query_copies.pop()) {
            self.finish_copy(copied);
        }
        self.reopen_columns(0);
        self.borrows.borrowed_types.drain(..).for_each(|(ty, _)| self.world.types[ty].set_open(true));
        if !self.borrows.singles.is_empty() {
            self.borrows.singles.clear();
        }
        self.borrows.memory.reset();
        self.borrows.any_open = false;
    }

    /// Releases the columns that queries have borrowed, except the first `keep`.
    pub(crate) fn reopen_columns(&mut self, keep: usize) {
        for (ty, table, open) in self.borrows.columns.drain(keep..).rev() {
            self.world.types[ty].columns()[table.index()].open.set(open);
        }
    }

    /// Whether one value could be borrowed like this now.
    pub fn check_borrow(&self, ty: TypeKey, object: Object, wanted: BorrowKind) -> Result<(), AccessError> {
        let borrowed = || self.borrows.singles.get(&(ty, object.index())).map(|&(borrow, _)| borrow);
        let fast_borrow = self.fast_borrow_of(ty).filter(|borrow| borrow.object_index == object.index());
        let singles = [fast_borrow, if self.borrows.singles.is_empty() { None } else { borrowed() }];
        let column = self.world.objects.place(object).and_then(|(table, _)| self.world.types[ty].column(table));
        let mut held = singles
            .into_iter()
            .flatten()
            .map(|borrow| (borrow.mode, borrow.origin))
            .chain(column.and_then(|column| by_query(column.open.get())));
        held.find(|&held| conflicts(held, wanted))
            .map_or(Ok(()), |held| Err(AccessError::Conflict { ty, object, wanted, held }))
    }

    /// The borrows of single values of a type.
    pub(crate) fn single_borrows(&self, ty: TypeKey) -> impl Iterator<Item = Borrow> {
        let borrowed = self.borrows.singles.iter().filter(move |((borrowed, _), _)| *borrowed == ty);
        self.fast_borrow_of(ty).into_iter().chain(borrowed.map(|(_, &(borrow, _))| borrow))
    }

    /// Creates a view of `value` in `view`. Returns what must be written back or dropped when the borrow ends, if any.
    ///
    /// # Safety
    /// `value` is a valid value of `ty` that stays borrowed until then, and `view` is an unused allocation in
    /// `borrows.memory` with the view's layout.
    pub(crate) unsafe fn copy_view(
        &mut self,
        plan: &Rc<ViewPlan>,
        ty: TypeKey,
        view: NonNull<u8>,
        value: NonNull<u8>,
        writes: bool,
    ) -> Result<Option<Copied>, AccessError> {
        // SAFETY: as the caller promises.
        let outcome = unsafe { plan.load(view, value) };
        let access_error =
            if matches!(outcome, Err(ViewError::Mismatch(_))) { AccessError::Mismatch } else { AccessError::Fault(ty) };
        let copy = self.world.note_view_error(ty, outcome).ok_or(access_error)?;
        let write_to = writes.then_some(value);
        Ok((writes || plan.needs_drop()).then(|| Copied { plan: Rc::clone(plan), ty, view, write_to, copy }))
    }

    pub(crate) fn fast_borrow_of(&self, ty: TypeKey) -> Option<Borrow> {
        let access = self.world.types[ty].access();
        (access.fast_borrow_call_id.get() == self.context.call_id.get()).then(|| access.fast_borrow.get())
    }

    fn finish_copy(&mut self, Copied { plan, ty, view, write_to, copy }: Copied) {
        // SAFETY: the view is valid and its borrow has ended. The owner's value has not moved during the callback.
        let outcome = unsafe { plan.finish(view, write_to, copy.as_deref()) };
        self.world.note_view_error(ty, outcome);
    }
}

/// The borrow that a column's `open` bits stand for.
pub fn by_query(open: u8) -> Option<BorrowKind> {
    match open {
        0 => Some((WRITE, BY_QUERY)),
        READ => Some((READ, BY_QUERY)),
        _ => None,
    }
}

pub fn conflicts(held: BorrowKind, wanted: BorrowKind) -> bool {
    held.0 == WRITE || wanted.0 == WRITE
}
