//! The game's state: objects, their components in archetype columns, and layers.
//!
//! The world knows nothing of libraries, files or the GPU. Every method takes effect immediately; deferring changes to
//! the commit is the simulation's job.

mod camera;
mod changes;
mod definition;
mod hierarchy;
mod inheritance;
mod keys;
mod layers;
mod migration;
mod names;
mod objects;
mod pose;
mod set_aside;
mod snapshot;
mod storage;
mod tables;
mod types;
mod update_list;
pub mod values;
mod view_plan;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use camera::*;
pub use changes::{Changed, Observer};
pub use definition::{Definition, Owner};
pub use inheritance::AncestorCache;
pub use keys::{TableId, TypeKey, TypeMask};
use kumiki::abi::RawContext;
use kumiki::abi::access::RESOURCES;
use kumiki::value::Value;
use kumiki::{Layer, Object};
use kumiki_base::{Failure, Result, diagnostic, did_you_mean};
pub use layers::{LayerState, Layers, check_time_scale};
pub use migration::{MigrationReport, Migrator, PreparedMigration};
pub use objects::{Flag, Objects, new_context};
pub use pose::Pose;
pub use snapshot::{MigrationReports, Shared, WorldSnapshot, counting_copies, shared_bytes};
pub use storage::{Staged, stash};
pub use tables::{Table, Tables};
pub use types::{Builtins, TypeStore, Types};
pub use view_plan::{Mismatch, Route, ViewCopy, ViewError, ViewPlan};

use crate::values::Names;

pub struct World {
    pub objects: Objects,
    pub layers: Layers,
    pub types: Types,
    pub tables: Tables,
    names: names::NameIndex,
    inheritance: inheritance::Inheritance,
    staging: storage::Staging,
    set_aside: set_aside::SetAsideParts,
    renames: set_aside::Renames,
    /// What the last checkpoint has of each resource.
    saved_resources: foldhash::HashMap<TypeKey, Shared<kumiki::value::Bytes>>,
    /// The paths of set-aside data that gameplay has overwritten, kept until they are reported.
    pub overwritten: BTreeSet<(TypeKey, String)>,
    /// Values that did not fit a view, kept until they are reported.
    pub mismatches: Vec<(TypeKey, Mismatch)>,
    /// Objects that are not to be interpolated from the last frame.
    pub teleported: Vec<Object>,
    /// Panics in a type's own code, by type name, kept until they are reported.
    pub faults: Vec<(String, Failure)>,
}

impl World {
    /// Creates an empty world, which keeps `context` pointing at its object slots.
    pub fn new(context: Rc<RawContext>) -> Self {
        Self {
            objects: Objects::new(context),
            layers: Layers::default(),
            types: Types::default(),
            tables: Tables::default(),
            names: names::NameIndex::default(),
            inheritance: inheritance::Inheritance::default(),
            staging: storage::Staging::default(),
            set_aside: set_aside::SetAsideParts::default(),
            renames: set_aside::Renames::new(),
            saved_resources: Default::default(),
            overwritten: BTreeSet::new(),
            mismatches: Vec::new(),
            teleported: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// The layer of a live object.
    #[inline]
    pub fn layer_of(&self, object: Object) -> Option<Layer> {
        match self.objects.place(object) {
            Some((table, _)) => (object != RESOURCES).then(|| self.tables[table].key.layer),
            None => self.pending(object).map(|pending| pending.layer),
        }
    }

    /// The table of an object that the commit has placed.
    #[inline]
    pub fn table_of(&self, object: Object) -> Option<&Table> {
        self.objects.place(object).map(|(table, _)| &self.tables[table])
    }

    /// Whether a placed object has the component, and if so whether it is enabled.
    #[inline]
    pub fn enabled(&self, object: Object, ty: TypeKey) -> Option<bool> {
        self.table_of(object)?.key.enabled(ty)
    }

    /// Whether a placed object has the component, enabled or not.
    #[inline]
    pub fn has(&self, object: Object, ty: TypeKey) -> bool {
        self.objects.place(object).is_some_and(|(table, _)| self.types[ty].column(table).is_some())
    }

    /// The values of a built-in component that are enabled on active objects, each with its object.
    pub fn running<T: 'static>(&self, ty: TypeKey) -> impl Iterator<Item = (Object, &T)> {
        let rows =
            move |id| self.tables[id].objects().iter().copied().zip(self.builtin_column(id, ty).unwrap_or_default());
        self.running_tables(ty).flat_map(rows)
    }

    /// The tables whose objects are active and have the component enabled, in query order.
    pub fn running_tables(&self, ty: TypeKey) -> impl Iterator<Item = TableId> {
        let store = &self.types[ty];
        store.tables().iter().copied().filter(|&table| store.column(table).is_some_and(|column| column.running))
    }

    /// The layer's first active object in update order that has the component enabled. Reads no component data.
    fn first_with(&self, layer: Layer, ty: TypeKey) -> Option<Object> {
        let tables = self.running_tables(ty).map(|id| &self.tables[id]).filter(|table| table.key.layer == layer);
        tables.flat_map(Table::objects).copied().min_by_key(|&object| self.precedence(object))
    }

    /// Of several cameras or suns the least is used: the first in update order, and one from a model only as a last resort.
    pub(crate) fn precedence(&self, object: Object) -> (bool, u64) {
        (self.has(object, Builtins::MODEL_NODE), self.objects.sequence(object))
    }

    /// The layer's first active object in update order that has a built-in component enabled, and that component.
    pub fn first<T: Copy + 'static>(&self, layer: Layer, ty: TypeKey) -> Option<(Object, T)> {
        let object = self.first_with(layer, ty)?;
        Some((object, self.builtin(object, ty)?))
    }

    /// The sort key for update order: by layer, then by when the object was added.
    pub fn update_rank(&self, object: Object) -> (usize, u64) {
        let place = self.layer_of(object).and_then(|layer| self.layers.place(layer));
        (place.unwrap_or(usize::MAX), self.objects.sequence(object))
    }

    /// The objects of these tables, in update order.
    pub fn in_update_order(&self, tables: &[TableId]) -> Vec<Object> {
        let mut objects = Vec::new();
        self.list_in_update_order(tables, &mut objects);
        objects
    }

    /// Like [`Self::in_update_order`], but fills an empty list that the caller reuses.
    pub fn list_in_update_order(&self, tables: &[TableId], out: &mut Vec<Object>) {
        for &layer in self.layers.order() {
            let start = out.len();
            let inside = tables.iter().map(|&table| &self.tables[table]).filter(|table| table.key.layer == layer);
            inside.for_each(|table| out.extend(table.objects()));
            out[start..].sort_unstable_by_key(|&object| self.objects.sequence(object));
        }
    }

    /// The types of an object or of [`RESOURCES`]: behaviors last, in the order attached, and the rest by name.
    pub fn types_of(&self, object: Object) -> Vec<TypeKey> {
        let mut types = Vec::new();
        self.list_types(object, &mut types);
        types
    }

    /// Like [`Self::types_of`], but fills an empty list that the caller reuses.
    pub fn list_types(&self, object: Object, out: &mut Vec<TypeKey>) {
        let all = self.table_of(object).into_iter().flat_map(|table| table.key.types());
        out.extend(all.filter(|&ty| !self.types[ty].is_behavior()));
        out.sort_unstable_by_key(|&ty| &self.types[ty].name);
        out.extend(self.behaviors_of(object));
    }

    /// Describes an object for log and error messages.
    pub fn describe(&self, object: Object) -> String {
        match self.name(object) {
            None => "an object that is gone".to_owned(),
            Some("") => format!("the unnamed object {}", object.index()),
            Some(name) => format!("`{name}`"),
        }
    }

    /// The name of the object or layer that a value refers to.
    pub fn name_in(&self, handle: &Value) -> Option<String> {
        match *handle {
            Value::Object(object) => self.name(object).map(str::to_owned),
            Value::Layer(layer) => self.layers.get(layer).map(|layer| layer.name.clone()),
            _ => None,
        }
    }
}

impl Names for World {
    fn object_named(&self, name: &str) -> Result<Object> {
        self.find_by_path(name)
            .ok_or_else(|| diagnostic!("there is no object `{name}`").help(did_you_mean(name, self.names.all())))
    }

    fn layer_named(&self, name: &str) -> Result<Layer> {
        let names = self.layers.in_order().map(|(_, layer)| layer.name.as_str());
        self.layers.find(name).ok_or_else(|| diagnostic!("there is no layer `{name}`").help(did_you_mean(name, names)))
    }
}
