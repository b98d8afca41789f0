//! Checkpoints: snapshots that share what has not changed, and going back to one by changing only what differs.

use foldhash::{HashMap, HashSet};
use kumiki::Object;
use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::abi::routines::Clock;
use kumiki::value::Bytes;
use kumiki_base::Result;

use super::staging::StagedColumn;
use super::{ColumnSnapshot, MigrationReports, Shared, TableSnapshot, WorldSnapshot};
use crate::{Flag, Observer, TableId, TypeKey, World};

/// The parts of a checkpoint that a table still equals.
pub(crate) struct SavedTable {
    /// It has no columns.
    rows: TableSnapshot,
    /// By name.
    columns: Vec<(TypeKey, Option<Shared<ColumnSnapshot>>)>,
}

/// The columns that differ from a checkpoint's, each with its decoded values unless they can be unpacked in place.
type Decoded = Vec<(TypeKey, Option<StagedColumn>)>;

impl World {
    /// Like [`Self::snapshot`], but copies only what has changed since the last checkpoint was taken or restored.
    pub fn checkpoint(&mut self) -> Result<WorldSnapshot> {
        self.forget_changed();
        for place in 0..self.tables.all().len() {
            let id = self.tables.all()[place];
            if self.tables[id].objects.is_empty() {
                continue;
            }
            let mut saved = self.tables[id].saved.take().unwrap_or_else(|| SavedTable {
                rows: self.rows_snapshot(id, &HashSet::default()),
                columns: self.columns_by_name(id).into_iter().map(|ty| (ty, None)).collect(),
            });
            for (ty, column) in saved.columns.iter_mut().filter(|(_, column)| column.is_none()) {
                self.types[*ty].take_written(id, Observer::Checkpoints);
                *column = Some(self.column_snapshot(id, *ty, &saved.rows.objects)?);
            }
            self.tables[id].saved = Some(saved);
        }
        for ty in self.resource_types(false) {
            if !self.saved_resources.contains_key(&ty) {
                self.types[ty].take_written(TableId::RESOURCES, Observer::Checkpoints);
                self.saved_resources.insert(ty, self.resource_snapshot(ty)?);
            }
        }
        let object_slots = self.objects.checkpoint();
        let table = |id: TableId| {
            let SavedTable { rows, columns } = self.tables[id].saved.as_ref().expect("it was saved above");
            Ok(TableSnapshot { columns: columns.iter().filter_map(|it| it.1.clone()).collect(), ..rows.clone() })
        };
        self.assemble(object_slots, table, |ty| Ok(self.saved_resources[&ty].clone()))
    }

    /// Whether the world has the checkpoint's layers, as [`Self::rewind`] needs.
    pub fn can_rewind(&self, checkpoint: &WorldSnapshot) -> bool {
        self.layers.order().iter().eq(checkpoint.layers.iter().map(|layer| &layer.handle))
            && self.layers.snapshot() == checkpoint.layer_slots
    }

    /// Restores a checkpoint that was taken with the types as they are now. On an error, the world is unchanged.
    ///
    /// A table that has the same objects keeps them, and those of its columns that are the same. Any other is refilled.
    pub fn rewind(&mut self, checkpoint: &WorldSnapshot) -> Result<()> {
        assert!(self.can_rewind(checkpoint));
        self.forget_changed();
        let filled = self.tables.all().iter().copied().filter(|&id| !self.tables[id].objects.is_empty());
        let mut others: HashMap<Object, TableId> = filled.map(|id| (self.tables[id].objects[0], id)).collect();
        let kept = Vec::from_iter(checkpoint.tables().map(|(_, table)| {
            let saved = self.tables[*others.get(&table.objects[0])?].saved.as_ref()?;
            saved.rows.objects.is(&table.objects).then(|| others.remove(&table.objects[0]))?
        }));
        let mut decoded = Vec::new();
        if let Err(error) = self.decode_changed(checkpoint, &kept, &mut decoded) {
            let values = decoded.into_iter().flatten().filter_map(|it| it.1).flat_map(|it| it.0);
            values.for_each(|value| self.discard(value));
            self.clear_staging();
            return Err(error);
        }
        self.rewind_resources(checkpoint, decoded.pop().unwrap_or_default());
        let in_coroutines = others.values().flat_map(|&id| self.empty_table(id)).collect::<Vec<_>>();
        if !self.objects.saved().is_some_and(|slots| slots.is(&checkpoint.object_slots)) {
            self.objects.restore(&checkpoint.object_slots, checkpoint.next_sequence);
        }
        for (((layer, table), kept), columns) in checkpoint.tables().zip(&kept).zip(decoded) {
            match *kept {
                Some(id) => columns.into_iter().for_each(|(ty, staged)| self.rewind_column(id, ty, table, staged)),
                None => {
                    let staged = columns.into_iter().filter_map(|(ty, staged)| Some((ty, staged?))).collect();
                    self.fill_table(layer, table, staged).expect("a checkpoint is consistent");
                }
            }
        }
        self.clear_staging();
        if kept.contains(&None) {
            self.restore_hierarchy(checkpoint).expect("a checkpoint is consistent");
            in_coroutines.into_iter().for_each(|object| _ = self.objects.set(object, Flag::InCoroutines, true));
        }
        for layer in &checkpoint.layers {
            let state = &mut self.layers[layer.handle];
            state.name.clone_from(&layer.name);
            (state.settings, state.clock) = (layer.settings, Clock { frames: layer.frames, ticks: layer.ticks });
        }
        self.tidy_update_lists();
        self.teleported.clear();
        self.note_saved(checkpoint);
        Ok(())
    }

    /// Drops the parts of the last checkpoint that the world may no longer equal.
    fn forget_changed(&mut self) {
        let types = &self.types;
        let has_changed = |ty: TypeKey, id: TableId| {
            types[ty].take_written(id, Observer::Checkpoints) || types[ty].definition.may_change_when_shared
        };
        for place in 0..self.tables.all().len() {
            let id = self.tables.all()[place];
            let table = &mut self.tables[id];
            if table.rows_changed.take(Observer::Checkpoints) {
                table.saved = None;
            }
            for (ty, column) in table.saved.iter_mut().flat_map(|saved| &mut saved.columns) {
                column.take_if(|_| has_changed(*ty, id));
            }
        }
        let id = TableId::RESOURCES;
        self.saved_resources.retain(|&ty, _| types[ty].column(id).is_some() && !has_changed(ty, id));
    }

    /// Records that the world now equals the checkpoint.
    fn note_saved(&mut self, checkpoint: &WorldSnapshot) {
        self.objects.note_saved(&checkpoint.object_slots);
        for (_, table) in checkpoint.tables() {
            let (id, _) = self.objects.place(table.objects[0]).expect("it has been restored");
            let columns = self.columns_by_name(id).into_iter().zip(&table.columns).map(|(ty, column)| {
                self.types[ty].take_written(id, Observer::Checkpoints);
                (ty, Some(column.clone()))
            });
            let saved =
                SavedTable { columns: columns.collect(), rows: TableSnapshot { columns: Vec::new(), ..table.clone() } };
            self.tables[id].rows_changed.take(Observer::Checkpoints);
            self.tables[id].saved = Some(saved);
        }
        for (name, encoded) in &checkpoint.resources {
            let ty = self.types.key(Class::Resource, name);
            self.types[ty].take_written(TableId::RESOURCES, Observer::Checkpoints);
            self.saved_resources.insert(ty, encoded.clone());
        }
    }

    /// Appends an entry for each of the checkpoint's tables, and then one for its resources.
    fn decode_changed(
        &mut self,
        checkpoint: &WorldSnapshot,
        kept: &[Option<TableId>],
        out: &mut Vec<Decoded>,
    ) -> Result<()> {
        let reports = &mut MigrationReports::new();
        for ((_, table), kept) in checkpoint.tables().zip(kept) {
            let decoded = out.push_mut(Vec::new());
            for (place, column) in table.columns.iter().enumerate() {
                let ty = match kept.and_then(|id| self.tables[id].saved.as_ref()).map(|saved| &saved.columns[place]) {
                    Some((_, Some(saved))) if saved.is(column) => continue,
                    Some(&(ty, _)) => ty,
                    None => self.types.key(Class::Component, &column.name),
                };
                let is_staged = kept.is_none() || column.packed.is_none();
                let staged = is_staged.then(|| self.stage_column(ty, column, table.objects.len(), reports));
                decoded.push((ty, staged.transpose()?));
            }
        }
        let decoded = out.push_mut(Vec::new());
        for (name, encoded) in &checkpoint.resources {
            let ty = self.types.key(Class::Resource, name);
            if !self.saved_resources.get(&ty).is_some_and(|saved| saved.is(encoded)) {
                let (ends, schema) = (vec![encoded.0.len()], checkpoint.resource_schemas.get(name).copied());
                let column = ColumnSnapshot {
                    name: name.clone(),
                    values: Bytes::clone(encoded),
                    ends,
                    schema,
                    ..Default::default()
                };
                decoded.push((ty, Some(self.stage_column(ty, &column, 1, reports)?)));
            }
        }
        Ok(())
    }

    fn rewind_resources(&mut self, checkpoint: &WorldSnapshot, decoded: Decoded) {
        for ty in self.resource_types(false) {
            let is_missing = checkpoint.resources.iter().all(|(name, _)| *name != self.types[ty].name);
            if is_missing || decoded.iter().any(|it| it.0 == ty) {
                self.remove_resource(ty);
                self.replace_set_aside(RESOURCES, ty, None);
            }
        }
        for (ty, staged) in decoded {
            let (values, mut set_aside) = staged.unwrap_or_default();
            values.into_iter().for_each(|value| self.add_resource(value));
            self.replace_set_aside(RESOURCES, ty, set_aside.pop().map(|(_, parts)| parts));
        }
    }

    fn rewind_column(&mut self, id: TableId, ty: TypeKey, table: &TableSnapshot, staged: Option<StagedColumn>) {
        if !self.set_aside.is_empty() {
            table.objects.iter().for_each(|&object| _ = self.replace_set_aside(object, ty, None));
        }
        if let Some((values, set_aside)) = staged {
            table.objects.iter().zip(values).for_each(|(&object, value)| self.overwrite(object, value));
            set_aside
                .into_iter()
                .for_each(|(row, parts)| _ = self.replace_set_aside(table.objects[row], ty, Some(parts)));
        } else {
            let column =
                table.columns.iter().find(|it| it.name == self.types[ty].name).expect("the table has the type");
            let (shape, assets) = column.packed.as_ref().expect("any other column has been staged");
            assert!(self.types[ty].definition.packing().is_some_and(|it| it.shape == *shape));
            self.unpack_column(id, ty, &column.values.0, &assets.all).expect("a checkpoint is consistent");
        }
    }

    /// Returns those of the table's objects that coroutines may refer to.
    fn empty_table(&mut self, id: TableId) -> Vec<Object> {
        let mut in_coroutines = Vec::new();
        while let Some(&object) = self.tables[id].objects.last() {
            in_coroutines.extend(self.objects.has(object, Flag::InCoroutines).then_some(object));
            while let Some(child) = self.first_child(object) {
                self.leave_parent(child);
            }
            self.despawn(object);
        }
        in_coroutines
    }
}
