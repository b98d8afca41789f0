//! Building a world from a snapshot, which may come from a file or from other builds.

use std::collections::BTreeMap;
use std::rc::Rc;

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::abi::routines::Clock;
use kumiki::value::{Bytes, Reader, Writer};
use kumiki::{Asset, Layer};
use kumiki_base::{Context, Diagnostic, Result, diagnostic};

use super::{ColumnSnapshot, TableSnapshot, WorldSnapshot};
use crate::values::{NoNames, SetAside};
use crate::{Flag, MigrationReport, Migrator, Owner, Staged, TypeKey, World};

/// The values of a column, and the rows that have parts which did not fit.
type StagedColumn = (Vec<Staged>, Vec<(usize, SetAside)>);

/// Migration reports, keyed by the type's current name and its previous name.
pub type MigrationReports = BTreeMap<(String, String), MigrationReport>;

const INCONSISTENT: &str = "its parts contradict each other";

impl WorldSnapshot {
    /// An update list finds an object's entries by sequence number. If two objects shared one, an entry could outlive
    /// its object, and a plugin that followed the entry would read outside the columns.
    fn has_distinct_sequences(&self, reserved: Vec<u64>) -> bool {
        let tables = self.layers.iter().flat_map(|layer| &layer.tables);
        let mut sequences: Vec<u64> = tables.flat_map(|table| &table.sequences).copied().chain(reserved).collect();
        sequences.sort_unstable();
        sequences.iter().chain([&self.next_sequence]).is_sorted_by(|earlier, later| earlier < later)
    }
}

impl World {
    /// Builds a new world from a snapshot, with this world's types and profile. On success the caller must replace this
    /// world with the new one, because plugins already see the new objects.
    /// `reserved` holds the sequence numbers of removed objects that may come back.
    pub fn restore(&self, snapshot: WorldSnapshot, reserved: Vec<u64>) -> Result<(Self, MigrationReports)> {
        if !snapshot.has_distinct_sequences(reserved) {
            return Err(Diagnostic::new(INCONSISTENT));
        }
        let mut world = Self::new(self.objects.context());
        world.types = self.types.without_values();
        world.types.renames.extend(snapshot.type_renames.iter().cloned());
        world.types.forget_reused_names();
        world.renames = self.renames.clone();
        snapshot
            .renames
            .iter()
            .for_each(|(ty, all)| world.renames.entry(ty.clone()).or_default().extend(all.iter().cloned()));
        let mut reports = MigrationReports::new();
        let outcome = world.fill(snapshot, self.encoded_resources(true), &mut reports);
        outcome.map(|()| (world, reports)).inspect_err(|_| self.objects.publish())
    }

    /// Adds the profile resources that the world lacks, migrated to their current types.
    pub fn add_profile(&mut self, resources: Vec<(String, Bytes)>) -> Result<()> {
        self.add_resources(resources, &BTreeMap::new(), true, &mut MigrationReports::new())
    }

    fn add_resources(
        &mut self,
        mut resources: Vec<(String, Bytes)>,
        schemas: &BTreeMap<String, u64>,
        of_profile: bool,
        reports: &mut MigrationReports,
    ) -> Result<()> {
        // An older build may have stored a resource under both its old and its current name. The current name wins,
        // unless its value is the default.
        resources.sort_by_key(|(name, _)| {
            self.types.find(Class::Resource, name).is_some_and(|ty| self.types[ty].name != *name)
        });
        let known = self.types_of(RESOURCES);
        for (name, encoded) in resources {
            let ty = self.types.current_key(Class::Resource, &name);
            if !known.contains(&ty) && self.is_default_resource(ty) {
                self.remove_resource(ty);
                self.types[ty].is_profile |= of_profile;
                let (ends, schema) = (vec![encoded.0.len()], schemas.get(&name).copied());
                let column = ColumnSnapshot { name, values: encoded, ends, schema, ..Default::default() };
                let (staged, mut set_aside) = self.stage_column(ty, &column, 1, &[], reports)?;
                staged.into_iter().for_each(|staged| self.add_resource(staged));
                self.replace_set_aside(RESOURCES, ty, set_aside.pop().map(|(_, parts)| parts));
            }
        }
        self.clear_staging();
        Ok(())
    }

    fn fill(
        &mut self,
        snapshot: WorldSnapshot,
        profile: Result<Vec<(String, Bytes)>>,
        reports: &mut MigrationReports,
    ) -> Result<()> {
        self.objects.restore(&snapshot.object_slots, snapshot.next_sequence).context(INCONSISTENT)?;
        self.layers.restore(&snapshot.layer_slots).context(INCONSISTENT)?;
        self.add_profile(profile?)?;
        self.add_resources(snapshot.resources, &snapshot.resource_schemas, false, reports)?;
        for layer in &snapshot.layers {
            let clock = Clock { frames: layer.frames, ticks: layer.ticks };
            self.layers.occupy(layer.handle, &layer.name, layer.settings, clock).context(INCONSISTENT)?;
            self.place_layer(layer.handle, usize::MAX);
            layer
                .tables
                .iter()
                .try_for_each(|table| self.fill_table(layer.handle, table, &snapshot.assets, reports))?;
        }
        for table in snapshot.layers.iter().flat_map(|layer| &layer.tables) {
            for (row, children) in &table.children {
                let parent = *table.objects.get(*row).context(INCONSISTENT)?;
                for &child in children {
                    if !self.objects.is_alive(child) || self.would_cycle(child, parent) {
                        return Err(Diagnostic::new(INCONSISTENT));
                    }
                    self.set_parent(child, Some(parent));
                }
            }
        }
        self.tidy_update_lists();
        Ok(())
    }

    fn fill_table(
        &mut self,
        layer: Layer,
        table: &TableSnapshot,
        assets: &[Asset],
        reports: &mut MigrationReports,
    ) -> Result<()> {
        let len = table.objects.len();
        if [table.sequences.len(), table.names.len()]
            .into_iter()
            .chain(table.columns.iter().filter(|it| it.shape.is_none()).map(|it| it.ends.len()))
            .any(|other| other != len)
        {
            return Err(Diagnostic::new(INCONSISTENT));
        }
        let types: Vec<TypeKey> =
            table.columns.iter().map(|column| self.types.current_key(Class::Component, &column.name)).collect();
        let mut columns = Vec::new();
        for (column, &ty) in table.columns.iter().zip(&types) {
            let (staged, set_aside) = self.stage_column(ty, column, len, assets, reports)?;
            set_aside
                .into_iter()
                .for_each(|(row, parts)| _ = self.replace_set_aside(table.objects[row], ty, Some(parts)));
            columns.push(staged.into_iter());
        }
        let is_as_spawned = table.active && !table.parented && table.columns.iter().all(|column| column.enabled);
        for (row, &object) in table.objects.iter().enumerate() {
            self.respawn(object, table.sequences[row], layer, &table.names[row]).context(INCONSISTENT)?;
            columns.iter_mut().filter_map(Iterator::next).for_each(|staged| self.add_to_pending(object, staged));
            self.place(object);
            if is_as_spawned {
                continue;
            }
            // Moving the row through the table of new objects does not reorder the rows already there.
            self.rekey(object, |key| {
                (key.active, key.parented) = (table.active, table.parented);
                types.iter().zip(&table.columns).for_each(|(&ty, column)| key.set(ty, Some(column.enabled)));
            });
        }
        for &row in &table.inactive {
            self.objects.set(*table.objects.get(row).context(INCONSISTENT)?, Flag::Inactive, true);
        }
        for (row, order) in &table.attachments {
            let object = *table.objects.get(*row).context(INCONSISTENT)?;
            let newcomers = (0..types.len()).filter(|column| !order.contains(column));
            for &ty in order.iter().copied().chain(newcomers).filter_map(|column| types.get(column)) {
                if self.types[ty].is_behavior {
                    self.edit_update_list(object, |update_list, sequence| {
                        update_list.remove(sequence, ty);
                        update_list.insert(sequence, object, ty);
                    });
                }
            }
        }
        self.clear_staging();
        Ok(())
    }

    /// Values that were written for the type as it is now need no migration.
    fn stage_column(
        &mut self,
        ty: TypeKey,
        column: &ColumnSnapshot,
        len: usize,
        assets: &[Asset],
        reports: &mut MigrationReports,
    ) -> Result<StagedColumn> {
        let (definition, mut values, mut ends) =
            (Rc::clone(self.types[ty].definition()), &column.values.0[..], &column.ends[..]);
        let (mut unpacked, mut unpacked_ends) = (Vec::new(), Vec::new());
        if let Some(shape) = &column.shape {
            if definition.packing().is_some_and(|packing| packing.shape == *shape) {
                return Ok((self.stage_packed(ty, values, len, assets).context(INCONSISTENT)?, Vec::new()));
            }
            shape.size().filter(|size| size.checked_mul(len) == Some(values.len())).context(INCONSISTENT)?;
            for _ in 0..len {
                let mut out = Writer::appending_to(unpacked);
                shape.encode(&mut values, assets, &mut out).context(INCONSISTENT)?;
                unpacked = out.into_bytes();
                unpacked_ends.push(unpacked.len());
            }
            (values, ends) = (&unpacked, &unpacked_ends);
        }
        let (mut staged, mut set_aside) = (Vec::with_capacity(len), Vec::new());
        let mut encodings = [0]
            .iter()
            .chain(ends)
            .zip(ends)
            .map(|(&start, &end)| values.get(start..end).unwrap_or_default())
            .peekable();
        while let Some(encoded) = encodings.peek().filter(|_| column.schema == Some(definition.schema_hash())) {
            match self.stage_counting(ty, encoded) {
                Ok((value, 0)) => staged.push(value),
                // What serde accepts can change even if the schema does not. The migration reports that, or a panic.
                other => {
                    other.into_iter().for_each(|(value, _)| self.discard(value));
                    break;
                }
            }
            encodings.next();
        }
        if staged.len() < len {
            let migrated = self.stage_all(ty, &column.name, encodings, reports);
            for (value, parts) in migrated.inspect_err(|_| staged.drain(..).for_each(|value| self.discard(value)))? {
                set_aside.extend(parts.map(|parts| (staged.len(), parts)));
                staged.push(value);
            }
        }
        Ok((staged, set_aside))
    }

    /// Migrates stored values to their current type and stages them, each with the parts that did not fit.
    pub fn stage_all<'f>(
        &mut self,
        ty: TypeKey,
        saved_name: &str,
        encodings: impl Iterator<Item = &'f [u8]>,
        reports: &mut MigrationReports,
    ) -> Result<Vec<(Staged, Option<SetAside>)>> {
        let (definition, name) = (Rc::clone(self.types[ty].definition()), self.types[ty].name.clone());
        let report = reports.entry((name.clone(), saved_name.to_owned())).or_default();
        let schema = self.with_later_names(ty, &definition.schema);
        let mut migrator = Migrator::new(&schema, &NoNames);
        migrator.report = std::mem::take(report);
        let mut data = Vec::new();
        for encoded in encodings {
            let mut encoded = encoded.to_vec();
            if definition.owner != Owner::Absent {
                migrator.convert(&mut encoded);
            }
            match self.stage_counting(ty, &encoded) {
                Ok((staged, lost)) => {
                    let parts = migrator.left_out(lost, || Some(Reader::new(&self.encode_staged(&staged)?).read_new()));
                    data.push((staged, parts));
                }
                Err(failure) => {
                    data.into_iter().for_each(|(staged, _)| self.discard(staged));
                    return Err(diagnostic!("`{name}` panicked while migrating its data {failure}"));
                }
            }
        }
        migrator.report.values += data.len();
        *report = migrator.report;
        Ok(data)
    }
}

#[cfg(test)]
mod tests {
    use kumiki::LayerSettings;

    use super::*;
    use crate::new_context;

    /// Restores a world of two objects with these sequence numbers, and returns their names in update order.
    fn restored(sequences: [u64; 2], next_sequence: u64) -> Result<String> {
        let mut world = World::new(new_context());
        let layer = world.layers.create("main", LayerSettings::default());
        world.place_layer(layer, 0);
        for name in ["a", "b"] {
            let object = world.spawn(layer, name, 0);
            world.place(object);
        }
        let mut snapshot = world.snapshot(false).unwrap();
        (snapshot.layers[0].tables[0].sequences, snapshot.next_sequence) = (sequences.into(), next_sequence);
        let (world, _) = world.restore(snapshot, Vec::new())?;
        Ok(world.in_update_order(world.tables.all()).into_iter().filter_map(|object| world.name(object)).collect())
    }

    #[test]
    fn a_snapshot_is_refused_if_two_objects_share_or_would_share_a_place_in_the_update_order() {
        assert_eq!(restored([7, 3], 8), Ok("ba".to_owned()));
        assert_eq!(restored([3, 3], 8), Err(Diagnostic::new(INCONSISTENT)));
        assert_eq!(restored([7, 3], 7), Err(Diagnostic::new(INCONSISTENT)));
    }
}
