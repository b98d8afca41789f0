//! Taking a snapshot.

use foldhash::HashSet;
use kumiki::abi::access::RESOURCES;
use kumiki::value::Bytes;
use kumiki::{Layer, Object};
use kumiki_base::Result;

use super::{ColumnSnapshot, LayerSnapshot, TableSnapshot, WorldSnapshot};
use crate::storage::AssetTable;
use crate::{Builtins, Flag, TableId, World};

/// In a smaller table, a column's shape would take more room than the names in its values do.
const PACKED_ROWS: usize = 4;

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
}
