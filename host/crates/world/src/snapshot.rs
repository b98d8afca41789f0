//! World snapshots. Restoring one reproduces handles, orders and values, migrated to the types loaded at that time.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::HashSet;
use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::abi::routines::Clock;
use kumiki::value::{Bytes, Reader, Writer};
use kumiki::{Asset, Field, Layer, LayerSettings, Object};
use kumiki_base::{Context, Diagnostic, Result, diagnostic};

use crate::objects::SlotsSnapshot;
use crate::set_aside::Renames;
use crate::storage::AssetTable;
use crate::values::{NoNames, SetAside, Shape};
use crate::{Builtins, Flag, MigrationReport, Migrator, Owner, Staged, TableId, TypeKey, World};

/// Field names here and in the types below are part of the save format.
#[derive(Default, Field)]
pub struct WorldSnapshot {
    object_slots: SlotsSnapshot,
    next_sequence: u64,
    layer_slots: SlotsSnapshot,
    /// In order.
    layers: Vec<LayerSnapshot>,
    resources: Vec<(String, Bytes)>,
    /// For each resource that has nothing set aside, the hash of its schema.
    resource_schemas: BTreeMap<String, u64>,
    renames: Renames,
    type_renames: BTreeSet<(String, String)>,
    /// What the packed columns refer to.
    assets: Vec<Asset>,
}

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

#[derive(Default, Field)]
struct LayerSnapshot {
    handle: Layer,
    name: String,
    settings: LayerSettings,
    frames: u64,
    ticks: u64,
    tables: Vec<TableSnapshot>,
}

#[derive(Default, Field)]
struct TableSnapshot {
    active: bool,
    parented: bool,
    objects: Vec<Object>,
    sequences: Vec<u64>,
    names: Vec<String>,
    /// The rows whose objects are themselves deactivated.
    inactive: Vec<usize>,
    /// The rows that have children, each with its children in order.
    children: Vec<(usize, Vec<Object>)>,
    /// The rows with several behaviors, and their columns in the order attached.
    attachments: Vec<(usize, Vec<usize>)>,
    columns: Vec<ColumnSnapshot>,
}

#[derive(Default, Field)]
struct ColumnSnapshot {
    name: String,
    enabled: bool,
    /// The values of all rows, concatenated. They are packed if there is a `shape`, and otherwise encoded.
    values: Bytes,
    shape: Option<Shape>,
    /// The end offset of each encoded value.
    ends: Vec<usize>,
    /// The hash of the schema that all the encoded values fit, if they do.
    schema: Option<u64>,
}

/// In a smaller table, a column's shape would take more room than the names in its values do.
const PACKED_ROWS: usize = 4;

/// The values of a column, and the rows that have parts which did not fit.
type StagedColumn = (Vec<Staged>, Vec<(usize, SetAside)>);

/// Migration reports, keyed by the type's current name and its previous name.
pub type MigrationReports = BTreeMap<(String, String), MigrationReport>;

const INCONSISTENT: &str = "its parts contradict each other";

impl World {
    /// Omits profile resources, and for a save also everything transient. Fails if a type's code panics.
    pub fn snapshot(&self, is_save: bool) -> Result<WorldSnapshot> {
        let ((mut object_slots, next_sequence), mut layer_slots) = (self.objects.snapshot(), self.layers.snapshot());
        let is_transient = |layer: Layer| is_save && self.layers[layer].settings.transient;
        let transient = if is_save { self.transient_objects() } else { Vec::new() };
        let mut left_out = HashSet::default();
        for object in transient {
            if left_out.insert(object) {
                object_slots.release(object.index());
            }
        }
        self.layers
            .order()
            .iter()
            .filter(|&&layer| is_transient(layer))
            .for_each(|layer| layer_slots.release(layer.index()));
        let mut assets = AssetTable::default();
        let layers = self.layers.in_order().filter(|&(handle, _)| !is_transient(handle)).map(|(handle, layer)| {
            let tables = self.tables.all().iter().filter(|&&id| {
                self.tables[id].key.layer == handle && self.tables[id].objects.iter().any(|it| !left_out.contains(it))
            });
            Ok(LayerSnapshot {
                handle,
                name: layer.name.clone(),
                settings: layer.settings,
                frames: layer.clock.frames,
                ticks: layer.clock.ticks,
                tables: tables.map(|&id| self.table_snapshot(id, &left_out, &mut assets)).collect::<Result<_>>()?,
            })
        });
        let layers = layers.collect::<Result<_>>()?;
        Ok(WorldSnapshot {
            object_slots,
            next_sequence,
            layer_slots,
            layers,
            assets: assets.all,
            resources: self.encoded_resources(false)?,
            resource_schemas: (self.types_of(RESOURCES).into_iter())
                .filter(|&ty| !self.types[ty].is_profile && self.set_aside_of(RESOURCES, ty).is_none())
                .map(|ty| (self.types[ty].name.clone(), self.types[ty].definition().schema_hash()))
                .collect(),
            renames: self.renames.clone(),
            type_renames: self.types.renames.clone(),
        })
    }

    /// The objects that a save omits. A transient object below another one is listed more than once.
    pub fn transient_objects(&self) -> Vec<Object> {
        let is_marked = |&&id: &&TableId| {
            self.types[Builtins::TRANSIENT].column(id).is_some()
                || self.layers[self.tables[id].key.layer].settings.transient
        };
        let roots = self.tables.all().iter().filter(is_marked).flat_map(|&id| &self.tables[id].objects);
        roots.flat_map(|&root| std::iter::successors(Some(root), move |&it| self.next_in_tree(root, it))).collect()
    }

    /// The resources that belong to the profile, or those that do not.
    pub fn encoded_resources(&self, of_profile: bool) -> Result<Vec<(String, Bytes)>> {
        let types = self.types_of(RESOURCES).into_iter().filter(|&ty| self.types[ty].is_profile == of_profile);
        let encodings = types.map(|ty| {
            let mut encoded = Vec::new();
            self.append_stored(RESOURCES, ty, &mut encoded).map(|()| (self.types[ty].name.clone(), Bytes(encoded)))
        });
        encodings.collect()
    }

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

    fn table_snapshot(
        &self,
        id: TableId,
        left_out: &HashSet<Object>,
        assets: &mut AssetTable,
    ) -> Result<TableSnapshot> {
        let table = &self.tables[id];
        let objects: Vec<Object> = table.objects.iter().copied().filter(|it| !left_out.contains(it)).collect();
        let mut members = table.key.members.clone();
        members.sort_by_key(|&(ty, _)| &self.types[ty].name);
        let columns = members.iter().map(|&(ty, enabled)| {
            let (store, mut column) =
                (&self.types[ty], ColumnSnapshot { name: self.types[ty].name.clone(), enabled, ..Default::default() });
            let fits = self.set_aside.is_empty() || objects.iter().all(|&it| self.set_aside_of(it, ty).is_none());
            let packing = store.definition().packing().filter(|_| fits && objects.len() >= PACKED_ROWS);
            if let Some((packing, mut packed)) = packing.and_then(|it| Some((it, self.pack_column(id, ty, assets)?))) {
                if objects.len() < table.objects.len() {
                    let rows = table.objects.iter().enumerate().filter(|(_, it)| !left_out.contains(it));
                    packed = rows.flat_map(|(row, _)| &packed[row * packing.size..][..packing.size]).copied().collect();
                }
                return Ok(ColumnSnapshot { values: Bytes(packed), shape: Some(packing.shape.clone()), ..column });
            }
            for &object in &objects {
                self.append_stored(object, ty, &mut column.values.0)?;
                column.ends.push(column.values.0.len());
            }
            Ok(ColumnSnapshot { schema: fits.then(|| store.definition().schema_hash()), ..column })
        });
        let rows = || objects.iter().copied().enumerate();
        let children = |parent| {
            std::iter::successors(self.first_child(parent), |&child| self.next_sibling(child))
                .filter(|it| !left_out.contains(it))
                .collect()
        };
        let attached = |object| {
            self.behaviors_of(object).filter_map(|ty| members.iter().position(|member| member.0 == ty)).collect()
        };
        let has_several_behaviors = table.key.types().filter(|&ty| self.types[ty].is_behavior).count() > 1;
        Ok(TableSnapshot {
            active: table.key.active,
            parented: table.key.parented,
            objects: objects.clone(),
            sequences: rows().map(|(_, object)| self.objects.sequence(object)).collect(),
            names: rows().map(|(_, object)| self.name(object).unwrap_or_default().to_owned()).collect(),
            inactive: rows()
                .filter(|&(_, object)| self.objects.has(object, Flag::Inactive))
                .map(|(row, _)| row)
                .collect(),
            children: rows()
                .filter(|&(_, object)| self.first_child(object).is_some())
                .map(|(row, object)| (row, children(object)))
                .collect(),
            attachments: rows()
                .take_while(|_| has_several_behaviors)
                .map(|(row, object)| (row, attached(object)))
                .collect(),
            columns: columns.collect::<Result<_>>()?,
        })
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
