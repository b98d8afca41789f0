//! Runs a query: returns whole columns, and borrows them until the callback ends.
#![expect(unsafe_code, reason = "lends the world's memory to plugins")]

use std::alloc::Layout;
use std::ptr::{self, NonNull};
use std::rc::Rc;

use kumiki::abi::Slice;
use kumiki::abi::access::{READ, WRITE};
use kumiki::abi::data::{Chunk, EXCLUDED, Matches, REQUIRED, Term};
use kumiki::{Layer, Object};
use kumiki_world::{Route, TableId, TypeKey};

use crate::Simulation;
use crate::borrows::tracking::{Copied, by_query, conflicts};
use crate::boundary::access_error::AccessError;
use crate::boundary::access_error::BY_QUERY;
use crate::plugins::registry::LinkId;

impl Simulation {
    /// Returns the matches in `layer`, or in all layers if it is `Layer::NONE`.
    ///
    /// # Safety
    /// The matches are not used after the callback returns.
    pub(crate) unsafe fn open_query(&mut self, terms: &[Term], layer: Layer) -> Result<Matches<'static>, AccessError> {
        for term in terms {
            let link = &self.registry[LinkId(term.binding)];
            if matches!(link.route, Route::Unbound(_)) {
                return Err(AccessError::Unbound(LinkId(term.binding)));
            }
            if term.mode == WRITE && !link.may_write {
                return Err(AccessError::NotOwner(link.ty));
            }
        }
        if layer != Layer::NONE && self.world.layers.get(layer).is_none() {
            return Err(AccessError::DeadLayer);
        }
        self.open_borrows();
        let mut tables = std::mem::take(&mut self.scratch.matches);
        self.list_matches(terms, layer, &mut tables);
        let (borrowed_before, copied_before) = (self.borrows.columns.len(), self.borrows.query_copies.len());
        let chunks = self.borrow_columns(terms, &tables).and_then(|()| self.make_chunks(terms, &tables));
        let places = self.borrows.memory.alloc_slice_fill_copy(self.world.tables.index_limit(), u32::MAX);
        (0..).zip(&tables).for_each(|(place, table)| places[table.index()] = place);
        let places = ptr::from_ref(places);
        self.scratch.matches = tables;
        let chunks = chunks.inspect_err(|_| {
            self.borrows.query_copies[copied_before..].iter_mut().for_each(Copied::abandon);
            self.reopen_columns(borrowed_before);
        })?;
        // SAFETY: `borrows.memory` is neither moved nor reset until the callback ends.
        Ok(unsafe { Matches { chunks: Slice::new(&*chunks), places: Slice::new(&*places) } })
    }

    fn term_type(&self, term: &Term) -> TypeKey {
        self.registry[LinkId(term.binding)].ty
    }

    /// A disabled component counts as absent.
    fn has_running(&self, table: TableId, term: &Term) -> bool {
        self.world.types[self.term_type(term)].column(table).is_some_and(|column| column.running)
    }

    fn list_matches(&self, terms: &[Term], layer: Layer, out: &mut Vec<TableId>) {
        let required = terms.iter().filter(|term| term.presence == REQUIRED);
        let candidates =
            required.map(|term| self.world.types[self.term_type(term)].tables()).min_by_key(|tables| tables.len());
        let fits = |id: TableId, term: &Term| match term.presence {
            REQUIRED => self.has_running(id, term),
            EXCLUDED => !self.has_running(id, term),
            _ => true,
        };
        out.clear();
        for &wanted in self.world.layers.order().iter().filter(|&&wanted| layer == Layer::NONE || wanted == layer) {
            out.extend(candidates.unwrap_or(self.world.tables.all()).iter().filter(|&&id| {
                let table = &self.world.tables[id];
                table.key.layer == wanted
                    && table.key.active
                    && !table.objects().is_empty()
                    && terms.iter().all(|term| fits(id, term))
            }));
        }
    }

    fn borrow_columns(&mut self, terms: &[Term], tables: &[TableId]) -> Result<(), AccessError> {
        for term in terms.iter().filter(|term| term.mode != 0) {
            let (ty, wanted) = (self.term_type(term), (term.mode, BY_QUERY));
            let conflicting = self.single_borrows(ty).filter(|borrow| {
                let (table, _) = self.world.objects.place_at(borrow.object_index);
                conflicts((borrow.mode, borrow.origin), wanted)
                    && tables.contains(&table)
                    && self.has_running(table, term)
            });
            if let Some(borrow) = conflicting.min_by_key(|borrow| borrow.object_index) {
                let (table, row) = self.world.objects.place_at(borrow.object_index);
                let object = self.world.tables[table].objects()[row];
                return Err(AccessError::Conflict { ty, object, wanted, held: (borrow.mode, borrow.origin) });
            }
            if term.mode == WRITE && !tables.is_empty() {
                self.world.types[ty].note_write(None);
            }
            for &table in tables {
                let Some(column) = self.world.types[ty].column(table).filter(|column| column.running) else { continue };
                if let Some(held) = by_query(column.open.get()).filter(|&held| conflicts(held, wanted)) {
                    return Err(AccessError::Conflict { ty, object: Object::NONE, wanted, held });
                }
                self.borrows.columns.push((ty, table, column.open.replace(if term.mode == WRITE { 0 } else { READ })));
                column.written.set(column.written.get() || term.mode == WRITE);
            }
        }
        Ok(())
    }

    fn make_chunks(&mut self, terms: &[Term], tables: &[TableId]) -> Result<*const [Chunk], AccessError> {
        let blank = Chunk { len: 0, objects: ptr::null(), columns: ptr::null() };
        let chunks = ptr::from_mut(self.borrows.memory.alloc_slice_fill_copy(tables.len(), blank));
        for (index, &table) in tables.iter().enumerate() {
            let columns = self.borrows.memory.alloc_slice_fill_copy(terms.len(), ptr::null_mut::<u8>()).as_mut_ptr();
            for (place, term) in terms.iter().enumerate().filter(|(_, term)| term.mode != 0) {
                if self.has_running(table, term) {
                    let column = self.column_as_declared(table, term)?;
                    // SAFETY: there is a slot for each term, and `borrows.memory` is valid until the callback ends.
                    unsafe { columns.add(place).write(column.as_ptr()) };
                }
            }
            let objects = self.world.tables[table].objects();
            // SAFETY: there is a chunk for each table.
            unsafe { (*chunks)[index] = Chunk { len: objects.len() as u32, objects: objects.as_ptr(), columns } };
        }
        Ok(chunks)
    }

    /// The column itself, or for a view of another layout a copy of it.
    fn column_as_declared(&mut self, table: TableId, term: &Term) -> Result<NonNull<u8>, AccessError> {
        let link = &self.registry[LinkId(term.binding)];
        let (ty, store) = (link.ty, &self.world.types[link.ty]);
        let values = store.column(table).and_then(|column| NonNull::new(column.data)).expect("the table has the type");
        let Route::Copy(plan) = &link.route else { return Ok(values) };
        let (plan, size, len) =
            (Rc::clone(plan), store.definition().layout().size(), self.world.tables[table].objects().len());
        let view = plan.view().layout();
        let views = self
            .borrows
            .memory
            .alloc_layout(Layout::from_size_align(view.size() * len, view.align()).expect("it fits in memory"));
        for row in 0..len {
            // SAFETY: the query has borrowed the column, and both arrays have `len` rows.
            let copied = unsafe {
                self.copy_view(&plan, ty, views.add(row * view.size()), values.add(row * size), term.mode == WRITE)
            }?;
            self.borrows.query_copies.extend(copied);
        }
        Ok(views)
    }
}
