//! Carrying a type's values over to another definition, in two steps so that a failure changes nothing.
#![expect(unsafe_code, reason = "builds new columns beside the old ones")]

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::rc::Rc;

use kumiki::value::{Field, Reader, Schema, Value, Writer};

use super::storage::{allocate, free};
use super::{Definition, Owner, TableId, TypeKey, World};
use crate::problems::Failure;
use crate::values::{Change, Conformer, Names, Step, same_plain_layout, show_path};

/// What happened to the values of one type: how often each change met each field.
#[derive(Default)]
pub struct Tally {
    pub values: usize,
    /// The values were kept for a type that was absent, so no schema has checked those from a scene.
    pub was_absent: bool,
    pub changes: BTreeMap<(String, Change), usize>,
    /// For each field that lost values, how many, and why the first was lost.
    pub losses: BTreeMap<String, (usize, String)>,
}

impl Tally {
    fn lose(&mut self, field: String, count: usize, why: String) {
        self.losses.entry(field).or_insert((0, why)).0 += count;
    }
}

/// Rewrites values in the value form so that another schema reads them.
pub struct Carrier<'a> {
    conformer: Conformer<'a>,
    pub tally: Tally,
}

impl<'a> Carrier<'a> {
    pub fn new(schema: &'a Schema, names: &'a dyn Names) -> Self {
        Self { conformer: Conformer::new(schema, names).without_hints(), tally: Tally::default() }
    }

    /// For the values of a type that was absent, which a person may have typed in a scene.
    fn for_absent(schema: &'a Schema, names: &'a dyn Names) -> Self {
        Self { conformer: Conformer::new(schema, names), tally: Tally { was_absent: true, ..Tally::default() } }
    }

    pub fn convert(&mut self, form: &mut Vec<u8>) {
        let mut input = Reader::new(form);
        let value: Value = input.read_new();
        self.count_unread(input.lost());
        form.clear();
        let mut out = Writer::appending_to(std::mem::take(form));
        self.conformer.conform(value, Schema::ROOT).write(&mut out);
        *form = out.into_bytes();
        self.conformer.assets.clear();
        for mut note in self.conformer.notes.drain(..) {
            note.path.retain(|step| matches!(step, Step::Field(_)));
            let field = show_path("", &note.path);
            match note.change {
                Change::Lost { why } => self.tally.lose(field, 1, why),
                change => *self.tally.changes.entry((field, change)).or_default() += 1,
            }
        }
    }

    /// Counts what the reader could not take, although it fitted the schema.
    pub fn count_unread(&mut self, lost: u32) {
        if lost > 0 {
            self.tally.lose(String::new(), lost as usize, "serde refused it, or it is nested too deeply".to_owned());
        }
    }
}

/// A type's values under a new definition, ready for [`World::adopt`]. Dropping this drops them.
pub struct Carried {
    pub ty: TypeKey,
    pub tally: Tally,
    definition: Rc<Definition>,
    /// Empty when the old columns serve as they are.
    columns: Vec<NewColumn>,
}

struct NewColumn {
    table: TableId,
    data: NonNull<u8>,
    len: usize,
    capacity: usize,
}

impl Carried {
    fn free_columns(&mut self) -> Option<Failure> {
        let failures = self.columns.drain(..).map(|NewColumn { data, len, capacity, .. }| {
            // SAFETY: each column is this definition's, holds `len` values, and is owned here alone.
            unsafe { free(&self.definition, data.as_ptr(), len, capacity) }
        });
        failures.fold(None, Option::or)
    }
}

impl Drop for Carried {
    fn drop(&mut self) {
        self.free_columns();
    }
}

impl World {
    /// Makes every value of `ty` anew under `definition`, by field name. The world stays as it is.
    pub fn carry(&self, ty: TypeKey, definition: &Rc<Definition>) -> Result<Carried, Failure> {
        let (store, old) = (&self.types[ty], &self.types[ty].definition);
        let mut carried =
            Carried { ty, tally: Tally::default(), definition: Rc::clone(definition), columns: Vec::new() };
        let new_carrier = if store.is_absent() { Carrier::for_absent } else { Carrier::new };
        let mut carrier = new_carrier(&definition.schema, self);
        carrier.tally.values = store.tables.iter().map(|&table| self.tables[table].objects.len()).sum();
        let keeps_columns = same_plain_layout((&old.schema, Schema::ROOT), (&definition.schema, Schema::ROOT));
        let reads_as_is = old.schema == definition.schema || definition.owner == Owner::Absent;
        let mut form = Vec::new();
        for &table in if keeps_columns { &[][..] } else { &store.tables } {
            let capacity = self.tables[table].capacity;
            carried.columns.push(NewColumn { table, data: allocate(definition, capacity), len: 0, capacity });
            let column = carried.columns.last_mut().expect("just pushed");
            for row in 0..self.tables[table].objects.len() {
                form.clear();
                // SAFETY: the row holds a value, and no callback runs.
                match unsafe { old.write(store.value_at(table, row).expect("the table has the type"), &mut form) } {
                    Ok(()) if reads_as_is => {}
                    Ok(()) => carrier.convert(&mut form),
                    // Refusing the new build for this would keep the broken one forever.
                    Err(failure) => carrier.tally.lose(String::new(), 1, format!("the old build panicked {failure}")),
                }
                // SAFETY: the new column has room for every row of the table.
                let lost = unsafe { definition.create(column.data.add(row * definition.layout().size()), &form) }?;
                column.len += 1;
                carrier.count_unread(lost);
            }
        }
        carried.tally = carrier.tally;
        Ok(carried)
    }

    /// Switches a type to its new definition and drops the old values. No row has changed since [`Self::carry`].
    pub fn adopt(&mut self, mut carried: Carried) -> Tally {
        self.assert_nothing_staged();
        let store = &mut self.types[carried.ty];
        for new in &mut carried.columns {
            assert_eq!(
                (new.len, new.capacity),
                (self.tables[new.table].objects.len(), self.tables[new.table].capacity)
            );
            let data = &mut store.columns[new.table.index()].data;
            new.data = NonNull::new(std::mem::replace(data, new.data.as_ptr())).expect("the table has the type");
        }
        store.size = carried.definition.layout().size();
        std::mem::swap(&mut store.definition, &mut carried.definition);
        self.refresh_lanes_of(carried.ty);
        let outcome = carried.free_columns().map_or(Ok(()), Err);
        self.note_fault(carried.ty, outcome);
        std::mem::take(&mut carried.tally)
    }
}
