//! Building a world from a snapshot, which may come from a file or from other builds.

use std::collections::BTreeMap;

use kumiki::Layer;
use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::abi::routines::Clock;
use kumiki::value::Bytes;
use kumiki_base::{Context, Diagnostic, Result};

use super::staging::StagedColumn;
use super::{ColumnSnapshot, INCONSISTENT, MigrationReports, TableSnapshot, WorldSnapshot};
use crate::{Flag, TypeKey, World};

impl WorldSnapshot {
    pub(super) fn tables(&self) -> impl Iterator<Item = (Layer, &TableSnapshot)> {
        self.layers.iter().flat_map(|layer| layer.tables.iter().map(|table| (layer.handle, table)))
    }

    /// An update list finds an object's entries by sequence number. If two objects shared one, an entry could outlive
    /// its object, and a plugin that followed the entry would read outside the columns.
    fn has_distinct_sequences(&self, reserved: Vec<u64>) -> bool {
        let mut sequences: Vec<u64> =
            self.tables().flat_map(|(_, table)| &*table.sequences).copied().chain(reserved).collect();
        sequences.sort_unstable();
        sequences.iter().chain([&self.next_sequence]).is_sorted_by(|earlier, later| earlier < later)
    }
}

impl World {
    /// Builds a new world from a snapshot, with this world's types and profile. On success the caller must replace this
    /// world with the new one, because plugins already see the new objects.
    /// `reserved` holds the sequence numbers of removed objects that may come back.
    pub fn restore(&self, snapshot: &WorldSnapshot, reserved: Vec<u64>) -> Result<(Self, MigrationReports)> {
        let slots = &snapshot.object_slots;
        if !snapshot.has_distinct_sequences(reserved)
            || slots.check().is_none()
            || slots.free.contains(&RESOURCES.index())
        {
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
                let (staged, mut set_aside) = self.stage_column(ty, &column, 1, reports)?;
                staged.into_iter().for_each(|staged| self.add_resource(staged));
                self.replace_set_aside(RESOURCES, ty, set_aside.pop().map(|(_, parts)| parts));
            }
        }
        self.clear_staging();
        Ok(())
    }

    fn fill(
        &mut self,
        snapshot: &WorldSnapshot,
        profile: Result<Vec<(String, Bytes)>>,
        reports: &mut MigrationReports,
    ) -> Result<()> {
        self.objects.restore(&snapshot.object_slots, snapshot.next_sequence);
        self.layers.restore(&snapshot.layer_slots).context(INCONSISTENT)?;
        self.add_profile(profile?)?;
        let resources = snapshot.resources.iter().map(|(name, encoded)| (name.clone(), Bytes::clone(encoded)));
        self.add_resources(resources.collect(), &snapshot.resource_schemas, false, reports)?;
        for layer in &snapshot.layers {
            let clock = Clock { frames: layer.frames, ticks: layer.ticks };
            self.layers.occupy(layer.handle, &layer.name, layer.settings, clock).context(INCONSISTENT)?;
            self.place_layer(layer.handle, usize::MAX);
        }
        for (layer, table) in snapshot.tables() {
            let len = table.objects.len();
            let encoded = table.columns.iter().filter(|it| it.packed.is_none()).map(|it| it.ends.len());
            if encoded.chain([table.sequences.len(), table.names.len()]).any(|other| other != len) {
                return Err(Diagnostic::new(INCONSISTENT));
            }
            let columns = table.columns.iter().map(|column| {
                let ty = self.types.current_key(Class::Component, &column.name);
                Ok((ty, self.stage_column(ty, column, len, reports)?))
            });
            let columns = columns.collect::<Result<_>>()?;
            self.fill_table(layer, table, columns)?;
            self.clear_staging();
        }
        self.restore_hierarchy(snapshot)?;
        self.tidy_update_lists();
        Ok(())
    }

    /// Gives each parent its children in their order. It has no others.
    pub(super) fn restore_hierarchy(&mut self, snapshot: &WorldSnapshot) -> Result<()> {
        for (_, table) in snapshot.tables() {
            for (row, children) in table.children.iter() {
                let parent = *table.objects.get(*row).context(INCONSISTENT)?;
                if self.children(parent).eq(children.iter().copied()) {
                    continue;
                }
                while let Some(child) = self.first_child(parent) {
                    self.leave_parent(child);
                }
                for &child in children {
                    if !self.objects.is_alive(child) || self.would_cycle(child, parent) {
                        return Err(Diagnostic::new(INCONSISTENT));
                    }
                    self.set_parent(child, Some(parent));
                }
            }
        }
        Ok(())
    }

    /// Spawns a table's objects, without their parents.
    pub(super) fn fill_table(
        &mut self,
        layer: Layer,
        table: &TableSnapshot,
        staged: Vec<(TypeKey, StagedColumn)>,
    ) -> Result<()> {
        let (mut types, mut columns) = (Vec::new(), Vec::new());
        for (ty, (values, set_aside)) in staged {
            set_aside
                .into_iter()
                .for_each(|(row, parts)| _ = self.replace_set_aside(table.objects[row], ty, Some(parts)));
            types.push(ty);
            columns.push(values.into_iter());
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
        for &row in table.inactive.iter() {
            self.objects.set(*table.objects.get(row).context(INCONSISTENT)?, Flag::Inactive, true);
        }
        for (row, order) in table.attachments.iter() {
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
        Ok(())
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
        (snapshot.layers[0].tables[0].sequences, snapshot.next_sequence) = (Vec::from(sequences).into(), next_sequence);
        let (world, _) = world.restore(&snapshot, Vec::new())?;
        Ok(world.in_update_order(world.tables.all()).into_iter().filter_map(|object| world.name(object)).collect())
    }

    #[test]
    fn a_snapshot_is_refused_if_two_objects_share_or_would_share_a_place_in_the_update_order() {
        assert_eq!(restored([7, 3], 8), Ok("ba".to_owned()));
        assert_eq!(restored([3, 3], 8), Err(Diagnostic::new(INCONSISTENT)));
        assert_eq!(restored([7, 3], 7), Err(Diagnostic::new(INCONSISTENT)));
    }
}
