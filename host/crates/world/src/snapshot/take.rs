//! Taking a snapshot.

use foldhash::HashSet;
use kumiki::abi::access::RESOURCES;
use kumiki::value::Bytes;
use kumiki::{Layer, Object};
use kumiki_base::Result;

use super::{ColumnSnapshot, LayerSnapshot, Shared, TableSnapshot, WorldSnapshot};
use crate::{Builtins, Flag, TableId, TypeKey, World};

/// In a smaller table, a column's shape would take more room than the names in its values do.
const PACKED_ROWS: usize = 4;

impl World {
    /// Omits profile resources, and for a save also everything transient. Fails if a type's code panics.
    pub fn snapshot(&self, is_save: bool) -> Result<WorldSnapshot> {
        let (mut object_slots, mut left_out) = (self.objects.snapshot(), HashSet::default());
        for object in if is_save { self.transient_objects() } else { Vec::new() } {
            if left_out.insert(object) {
                object_slots.release(object.index());
            }
        }
        let table = |id: TableId| {
            let rows = self.rows_snapshot(id, &left_out);
            let columns = self.columns_by_name(id).into_iter().map(|ty| self.column_snapshot(id, ty, &rows.objects));
            Ok(TableSnapshot { columns: columns.collect::<Result<_>>()?, ..rows })
        };
        let mut snapshot = self.assemble(object_slots.into_shared(), table, |ty| self.resource_snapshot(ty))?;
        for layer in snapshot.layers.extract_if(.., |layer| is_save && layer.settings.transient) {
            snapshot.layer_slots.release(layer.handle.index());
        }
        Ok(snapshot)
    }

    pub(super) fn assemble(
        &self,
        object_slots: Shared<crate::objects::SlotsSnapshot>,
        table: impl Fn(TableId) -> Result<TableSnapshot>,
        resource: impl Fn(TypeKey) -> Result<Shared<Bytes>>,
    ) -> Result<WorldSnapshot> {
        let layers = self.layers.in_order().map(|(handle, layer)| {
            let tables = self.filled_tables(handle).map(&table);
            Ok(LayerSnapshot {
                handle,
                name: layer.name.clone(),
                settings: layer.settings,
                frames: layer.clock.frames,
                ticks: layer.clock.ticks,
                tables: tables
                    .filter(|it| !it.as_ref().is_ok_and(|it| it.objects.is_empty()))
                    .collect::<Result<_>>()?,
            })
        });
        let (resources, name) = (self.resource_types(false), |ty: TypeKey| self.types[ty].name.clone());
        Ok(WorldSnapshot {
            object_slots,
            next_sequence: self.objects.next_sequence(),
            layer_slots: self.layers.snapshot(),
            layers: layers.collect::<Result<_>>()?,
            resources: resources.iter().map(|&ty| Ok((name(ty), resource(ty)?))).collect::<Result<_>>()?,
            resource_schemas: (resources.into_iter())
                .filter(|&ty| self.set_aside_of(RESOURCES, ty).is_none())
                .map(|ty| (name(ty), self.types[ty].definition().schema_hash()))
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
        let encoded = |ty: TypeKey| Ok((self.types[ty].name.clone(), self.encoded_resource(ty)?));
        self.resource_types(of_profile).into_iter().map(encoded).collect()
    }

    pub(super) fn resource_types(&self, of_profile: bool) -> Vec<TypeKey> {
        self.types_of(RESOURCES).into_iter().filter(|&ty| self.types[ty].is_profile == of_profile).collect()
    }

    pub(super) fn resource_snapshot(&self, ty: TypeKey) -> Result<Shared<Bytes>> {
        let encoded = self.encoded_resource(ty)?;
        let size = encoded.0.capacity();
        Ok(Shared::new(encoded, size))
    }

    fn encoded_resource(&self, ty: TypeKey) -> Result<Bytes> {
        let mut encoded = Vec::new();
        self.append_stored(RESOURCES, ty, &mut encoded).map(|()| Bytes(encoded))
    }

    fn filled_tables(&self, layer: Layer) -> impl Iterator<Item = TableId> {
        let is_wanted = move |&id: &TableId| self.tables[id].key.layer == layer && !self.tables[id].objects.is_empty();
        self.tables.all().iter().copied().filter(is_wanted)
    }

    pub(super) fn columns_by_name(&self, id: TableId) -> Vec<TypeKey> {
        let mut types = Vec::from_iter(self.tables[id].key.types());
        types.sort_by_key(|&ty| &self.types[ty].name);
        types
    }

    /// A table without its columns.
    pub(super) fn rows_snapshot(&self, id: TableId, left_out: &HashSet<Object>) -> TableSnapshot {
        let (table, types) = (&self.tables[id], self.columns_by_name(id));
        let objects: Shared<Vec<Object>> = table.objects.iter().copied().filter(|it| !left_out.contains(it)).collect();
        let rows = || objects.iter().copied().enumerate();
        let attached = |object| self.behaviors_of(object).filter_map(|ty| types.iter().position(|&it| it == ty));
        let has_several_behaviors = types.iter().filter(|&&ty| self.types[ty].is_behavior).count() > 1;
        TableSnapshot {
            active: table.key.active,
            parented: table.key.parented,
            sequences: rows().map(|(_, object)| self.objects.sequence(object)).collect(),
            names: rows().map(|(_, object)| self.name(object).unwrap_or_default().to_owned()).collect(),
            inactive: rows()
                .filter(|&(_, object)| self.objects.has(object, Flag::Inactive))
                .map(|(row, _)| row)
                .collect(),
            children: rows()
                .filter(|&(_, object)| self.first_child(object).is_some())
                .map(|(row, object)| (row, self.children(object).filter(|it| !left_out.contains(it)).collect()))
                .collect(),
            attachments: rows()
                .take_while(|_| has_several_behaviors)
                .map(|(row, object)| (row, attached(object).collect()))
                .collect(),
            columns: Vec::new(),
            objects,
        }
    }

    /// `objects` are some or all of the table's, in their order.
    pub(super) fn column_snapshot(
        &self,
        id: TableId,
        ty: TypeKey,
        objects: &[Object],
    ) -> Result<Shared<ColumnSnapshot>> {
        let (store, table) = (&self.types[ty], &self.tables[id]);
        let enabled = table.key.enabled(ty) == Some(true);
        let mut column = ColumnSnapshot { name: store.name.clone(), enabled, ..Default::default() };
        let fits = self.set_aside.is_empty() || objects.iter().all(|&it| self.set_aside_of(it, ty).is_none());
        if let Some(packing) = store.definition().packing().filter(|_| fits && objects.len() >= PACKED_ROWS) {
            let (values, assets) = self.pack_column(id, ty);
            (column.values.0, column.packed) = (values, Some((packing.shape.clone(), assets)));
            if objects.len() < table.objects.len() {
                let rows = objects.iter().filter_map(|&object| self.objects.place(object));
                let values = rows.flat_map(|(_, row)| &column.values.0[row * packing.size..][..packing.size]);
                column.values.0 = values.copied().collect();
            }
        } else {
            for &object in objects {
                self.append_stored(object, ty, &mut column.values.0)?;
                column.ends.push(column.values.0.len());
            }
            column.schema = fits.then(|| store.definition().schema_hash());
        }
        let size = column.values.0.capacity() + size_of_val(&column.ends[..]);
        Ok(Shared::new(column, size))
    }
}
