//! Migrating a type's values to a new definition. It takes two steps, so that a failure changes nothing.
#![expect(unsafe_code, reason = "builds new columns beside the old ones")]

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::rc::Rc;

use kumiki::Object;
use kumiki::value::{Reader, Schema, Value, to_bytes};
use kumiki_base::{Diagnostic, Failure, Result, diagnostic};

use crate::definition::has_opaque;
use crate::set_aside::check_depth;
use crate::storage::{allocate, free};
use crate::values::{Change, Conformer, Names, SetAside, Step, show_path};
use crate::{Definition, Owner, TableId, TypeKey, World};

/// What a migration did to the values of one type: how often each change applied to each field.
#[derive(Default)]
pub struct MigrationReport {
    pub values: usize,
    /// The values were kept while their type was absent, so any that came from a scene were never validated.
    pub was_absent: bool,
    pub changes: BTreeMap<(String, Change), usize>,
    /// For each field whose values did not fit, how many, and why the first did not.
    pub losses: BTreeMap<String, (usize, Diagnostic)>,
}

impl MigrationReport {
    fn lose(&mut self, field: String, count: usize, why: Diagnostic) {
        self.losses.entry(field).or_insert((0, why)).0 += count;
    }
}

/// Rewrites encoded values to fit another schema.
pub struct Migrator<'a> {
    conformer: Conformer<'a>,
    lossless: Conformer<'a>,
    /// The most recently converted value, as it was before conversion.
    last: Vec<u8>,
    pub report: MigrationReport,
}

impl<'a> Migrator<'a> {
    pub fn new(schema: &'a Schema, names: &'a dyn Names) -> Self {
        let conformer = || Conformer::new(schema, names).without_hints();
        Self {
            conformer: conformer(),
            lossless: conformer().keeping_all(),
            last: Vec::new(),
            report: MigrationReport::default(),
        }
    }

    /// For the values of a type that was absent, which may have been written by hand in a scene.
    fn for_absent(schema: &'a Schema, names: &'a dyn Names) -> Self {
        let report = MigrationReport { was_absent: true, ..MigrationReport::default() };
        Self { conformer: Conformer::new(schema, names), report, ..Self::new(schema, names) }
    }

    pub fn convert(&mut self, encoded: &mut Vec<u8>) {
        self.conformer.has_left_out = false;
        let fitted = self.conformer.conform(Reader::new(encoded).read_new(), Schema::ROOT);
        self.last = std::mem::replace(encoded, to_bytes(&fitted));
        self.conformer.assets.clear();
        for mut note in self.conformer.notes.drain(..) {
            note.path.retain(|step| matches!(step, Step::Field(_)));
            let field = show_path("", &note.path);
            match note.change {
                Change::Lost { why } => self.report.lose(field, 1, why),
                change => *self.report.changes.entry((field, change)).or_default() += 1,
            }
        }
    }

    /// Returns the parts of the last converted value that the type could not hold. `unread` counts the parts that fit
    /// the schema but that the type still rejected, and `made` returns the value that the type built from the rest.
    pub fn left_out(&mut self, unread: u32, made: impl FnOnce() -> Option<Value>) -> Option<SetAside> {
        if unread > 0 {
            self.report.lose(String::new(), unread as usize, diagnostic!("serde refused it"));
        }
        (self.conformer.has_left_out || unread > 0).then_some(())?;
        let stored = self.lossless.conform(Reader::new(&self.last).read_new(), Schema::ROOT);
        self.lossless.notes.clear();
        self.lossless.assets.clear();
        SetAside::between(stored, made()?)
    }
}

/// A type's values under a new definition, ready for [`World::apply_migration`]. Dropping this drops them.
pub struct PreparedMigration {
    pub ty: TypeKey,
    pub report: MigrationReport,
    definition: Rc<Definition>,
    /// Empty if the old columns can be reused unchanged.
    columns: Vec<NewColumn>,
    /// An entry for each object whose set-aside data changes.
    set_aside: Vec<(Object, Option<SetAside>)>,
    overwritten: Vec<String>,
}

struct NewColumn {
    table: TableId,
    data: NonNull<u8>,
    len: usize,
    capacity: usize,
}

impl PreparedMigration {
    fn free_columns(&mut self) -> Option<Failure> {
        let failures = self.columns.drain(..).map(|NewColumn { data, len, capacity, .. }| {
            // SAFETY: each column is this definition's, holds `len` values, and is owned here alone.
            unsafe { free(&self.definition, data.as_ptr(), len, capacity) }
        });
        failures.fold(None, Option::or)
    }
}

impl Drop for PreparedMigration {
    fn drop(&mut self) {
        self.free_columns();
    }
}

impl World {
    /// Rebuilds every value of `ty` under `definition`, matching fields by name. Does not modify the world.
    pub fn migrate(&self, ty: TypeKey, definition: &Rc<Definition>) -> Result<PreparedMigration> {
        let (store, old) = (&self.types[ty], &self.types[ty].definition);
        let mut prepared = PreparedMigration {
            ty,
            report: MigrationReport::default(),
            definition: Rc::clone(definition),
            columns: Vec::new(),
            set_aside: Vec::new(),
            overwritten: Vec::new(),
        };
        let new_migrator = if store.is_absent() { Migrator::for_absent } else { Migrator::new };
        let schema = self.with_later_names(ty, &definition.schema);
        let mut migrator = new_migrator(&schema, self);
        migrator.report.values = store.tables.iter().map(|&table| self.tables[table].objects.len()).sum();
        let keeps_columns = old.has_layout_of(Schema::ROOT, definition, Schema::ROOT);
        let (is_absent, is_same) = (definition.owner == Owner::Absent, old.schema == definition.schema);
        let has_opaque = has_opaque(&definition.schema);
        let mut encoded = Vec::new();
        for &table in if keeps_columns { &[][..] } else { &store.tables } {
            let capacity = self.tables[table].capacity;
            prepared.columns.push(NewColumn { table, data: allocate(definition, capacity), len: 0, capacity });
            let column = prepared.columns.last_mut().expect("just pushed");
            for (row, &object) in self.tables[table].objects.iter().enumerate() {
                encoded.clear();
                let value = store.value_at(table, row).expect("the table has the type");
                // SAFETY: the row holds a value, and no callback runs.
                if let Err(failure) = unsafe { old.write(value, &mut encoded) } {
                    // Refusing the new build for this would keep the broken one forever.
                    migrator.report.lose(String::new(), 1, diagnostic!("the old build panicked {failure}"));
                    encoded = to_bytes(&Value::Keep);
                }
                if !is_absent {
                    check_depth(&old.schema, &encoded)?;
                }
                // What serde accepts can change even if the schema does not.
                let converts = !is_absent && (!is_same || has_opaque);
                let had_parts = self.set_aside_of(object, ty).filter(|_| converts || is_absent).map(|parts| {
                    let mut whole = parts.put_back(Reader::new(&encoded).read_new(), &mut prepared.overwritten);
                    if !is_same && !is_absent {
                        parts.forget_new_defaults(&mut whole);
                    }
                    encoded = to_bytes(&whole);
                });
                if converts {
                    migrator.convert(&mut encoded);
                }
                // SAFETY: the new column has room for every row of the table, and then holds a value in this one.
                let parts = unsafe {
                    let place = column.data.add(row * definition.layout().size());
                    let unread =
                        definition.create(place, &encoded).map_err(|failure| diagnostic!("it panicked {failure}"))?;
                    column.len += 1;
                    converts.then(|| migrator.left_out(unread, || definition.to_value(place).ok())).flatten()
                };
                prepared.set_aside.extend((had_parts.is_some() || parts.is_some()).then_some((object, parts)));
            }
        }
        prepared.report = migrator.report;
        Ok(prepared)
    }

    /// Installs a type's new definition and drops the old values. No row may have changed since [`Self::migrate`].
    pub fn apply_migration(&mut self, mut prepared: PreparedMigration) -> MigrationReport {
        self.assert_nothing_staged();
        let store = &mut self.types[prepared.ty];
        for new in &mut prepared.columns {
            assert_eq!(
                (new.len, new.capacity),
                (self.tables[new.table].objects.len(), self.tables[new.table].capacity)
            );
            let data = &mut store.columns[new.table.index()].data;
            new.data = NonNull::new(std::mem::replace(data, new.data.as_ptr())).expect("the table has the type");
        }
        if !prepared.columns.is_empty() || store.definition.schema != prepared.definition.schema {
            store.tables.iter().for_each(|&table| store.note_write(Some(table)));
        }
        store.size = prepared.definition.layout().size();
        std::mem::swap(&mut store.definition, &mut prepared.definition);
        self.refresh_column_caches_of(prepared.ty);
        self.note_renames(prepared.ty);
        prepared.set_aside.drain(..).for_each(|(object, parts)| _ = self.replace_set_aside(object, prepared.ty, parts));
        self.overwritten.extend(prepared.overwritten.drain(..).map(|path| (prepared.ty, path)));
        let outcome = prepared.free_columns().map_or(Ok(()), Err);
        self.note_fault(prepared.ty, outcome);
        std::mem::take(&mut prepared.report)
    }
}
