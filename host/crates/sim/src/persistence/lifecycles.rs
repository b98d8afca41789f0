//! Snapshots of which behaviors have started, and of which components each plugin's hooks know.

use kumiki::abi::manifest::Class;
use kumiki::value::Bytes;
use kumiki::{Field, Object};
use kumiki_world::{Shared, TypeKey};

use crate::Simulation;
use crate::commands::marks::ObjectSet;

/// Field names are part of the save format.
#[derive(Clone, Default, Field)]
pub struct LifecycleSnapshot {
    name: String,
    /// Format 1 lists the objects in these two.
    started: Vec<Object>,
    #[field(name = "told")]
    notified: Vec<(String, Vec<Object>)>,
    started_bits: Shared<Bytes>,
    notified_bits: Vec<(String, Shared<Bytes>)>,
}

impl Simulation {
    pub(super) fn lifecycles_snapshot(&self) -> Vec<LifecycleSnapshot> {
        let mut all = Vec::from_iter(self.world.types.iter().filter_map(|(ty, _)| self.lifecycle_snapshot(ty)));
        all.sort_by(|left, right| left.name.cmp(&right.name));
        all
    }

    fn lifecycle_snapshot(&self, ty: TypeKey) -> Option<LifecycleSnapshot> {
        let (marks, store) = (self.marks.get(ty)?, &self.world.types[ty]);
        store.tables().iter().find(|&&table| !self.world.tables[table].objects().is_empty())?;
        let bits = |set: &ObjectSet| {
            let bytes = set.to_bytes();
            let size = bytes.capacity();
            Shared::new(Bytes(bytes), size)
        };
        let notified = marks.notified.iter().map(|(plugin, set)| (self.registry[*plugin].name.clone(), bits(set)));
        let mut notified_bits = Vec::from_iter(notified.filter(|(_, bits)| !bits.0.is_empty()));
        notified_bits.sort_by(|left, right| left.0.cmp(&right.0));
        let (name, started_bits) = (store.name.clone(), bits(&marks.started));
        Some(LifecycleSnapshot { name, started_bits, notified_bits, ..LifecycleSnapshot::default() })
    }

    /// Unless `is_exact`, the sets may have objects that the world lacks, such as the transient ones of a save.
    pub(super) fn restore_lifecycles(&mut self, snapshots: &[LifecycleSnapshot], is_exact: bool) {
        self.marks.clear();
        for snapshot in snapshots {
            let ty = self.world.types.current_key(Class::Component, &snapshot.name);
            let (world, marks) = (&self.world, self.marks.watch(ty));
            let fill = |set: &mut ObjectSet, bits: &[u8], objects: &[Object]| {
                set.add_bytes(bits);
                objects.iter().filter(|&&it| world.objects.is_alive(it)).for_each(|&it| _ = set.insert(it));
                if !is_exact {
                    set.retain(|index| world.objects.at(index).is_some_and(|object| world.has(object, ty)));
                }
            };
            fill(&mut marks.started, &snapshot.started_bits.0, &snapshot.started);
            let listed = snapshot.notified.iter().map(|(plugin, objects)| (plugin, &[][..], &objects[..]));
            let as_bits = snapshot.notified_bits.iter().map(|(plugin, bits)| (plugin, &bits.0[..], &[][..]));
            for (plugin, bits, objects) in listed.chain(as_bits) {
                fill(marks.notified(self.registry.plugin_id(plugin, self.options.seed)), bits, objects);
            }
        }
    }
}
