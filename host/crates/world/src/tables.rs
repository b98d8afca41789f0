//! Archetype tables. Their objects share a layer, components and enabled states, so a query tests no flag per row.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;
use kumiki::abi::access::RESOURCES;
use kumiki::{Layer, Object};

use crate::snapshot::SavedTable;
use crate::storage::ColumnCache;
use crate::{Changed, Observer, TableId, TypeKey, TypeMask, Types, World};

#[derive(Debug, Default, PartialEq, Eq, Hash, Clone)]
pub struct TableKey {
    pub layer: Layer,
    /// The objects and all their ancestors are active.
    pub active: bool,
    /// Without a parent, a `Transform` is the world transform too.
    pub parented: bool,
    /// Each type and whether it is enabled, sorted.
    pub(crate) members: Vec<(TypeKey, bool)>,
}

impl TableKey {
    #[inline]
    pub fn types(&self) -> impl Iterator<Item = TypeKey> {
        self.members.iter().map(|&(ty, _)| ty)
    }

    #[inline]
    pub fn enabled(&self, ty: TypeKey) -> Option<bool> {
        self.members.iter().find(|member| member.0 == ty).map(|member| member.1)
    }

    /// Adds the type or sets whether it is enabled. `None` removes it.
    pub(crate) fn set(&mut self, ty: TypeKey, enabled: Option<bool>) {
        self.members.retain(|member| member.0 != ty);
        if let Some(enabled) = enabled {
            self.members.insert(self.members.partition_point(|member| member.0 < ty), (ty, enabled));
        }
    }

    /// Names decide the query order, so that it does not depend on what was loaded or spawned first.
    fn rank(&self, types: &Types) -> Rank {
        let mut names: Vec<_> = self.members.iter().map(|&(ty, enabled)| (types[ty].name.clone(), enabled)).collect();
        names.sort();
        (names, self.active, self.parented)
    }
}

type Rank = (Vec<(String, bool)>, bool, bool);

#[derive(Default)]
pub struct Table {
    pub key: TableKey,
    pub(crate) objects: Vec<Object>,
    /// How many values each of its columns has room for.
    pub(crate) capacity: usize,
    /// Set when a row is added or removed.
    pub rows_changed: Changed,
    /// What the last checkpoint has of it.
    pub(crate) saved: Option<SavedTable>,
    pub(crate) column_cache: ColumnCache,
    rank: Rank,
    /// Archetype edges: the table that an object moves to when one type is changed as in [`TableKey::set`].
    edges: Vec<(TypeKey, Option<bool>, TableId)>,
}

impl Table {
    #[inline]
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    #[inline]
    pub fn mask(&self) -> TypeMask {
        self.column_cache.mask
    }
}

pub struct Tables {
    tables: Vec<Table>,
    by_key: HashMap<TableKey, TableId>,
    /// All but the resources, in query order.
    sorted: Vec<TableId>,
    free: Vec<TableId>,
    /// The key to look up, reused to avoid an allocation.
    pub(crate) wanted: TableKey,
}

impl Default for Tables {
    fn default() -> Self {
        let resources = Table { objects: vec![RESOURCES], capacity: 1, ..Table::default() };
        Self {
            tables: vec![resources],
            by_key: HashMap::default(),
            sorted: Vec::new(),
            free: Vec::new(),
            wanted: TableKey::default(),
        }
    }
}

impl Tables {
    /// Every table of objects, in query order.
    pub fn all(&self) -> &[TableId] {
        &self.sorted
    }

    /// One more than the highest index that a table has had.
    pub fn index_limit(&self) -> usize {
        self.tables.len()
    }

    fn insert_in_order(&self, list: &mut Vec<TableId>, id: TableId) {
        list.insert(list.partition_point(|&other| self[other].rank < self[id].rank), id);
    }
}

impl Index<TableId> for Tables {
    type Output = Table;

    #[inline]
    fn index(&self, id: TableId) -> &Table {
        &self.tables[id.index()]
    }
}

impl IndexMut<TableId> for Tables {
    #[inline]
    fn index_mut(&mut self, id: TableId) -> &mut Table {
        &mut self.tables[id.index()]
    }
}

impl World {
    /// Notes a change to an object's name, children or own active state, which moves no row.
    #[inline]
    pub(crate) fn note_object_changed(&self, object: Object) {
        self.table_of(object).inspect(|table| table.rows_changed.set_for(Observer::Checkpoints));
    }

    /// Returns the table for the key in `tables.wanted`, creating it if necessary.
    pub(crate) fn wanted_table(&mut self) -> TableId {
        if let Some(&id) = self.tables.by_key.get(&self.tables.wanted) {
            return id;
        }
        let key = self.tables.wanted.clone();
        let id = self.tables.free.pop().unwrap_or_else(|| {
            self.tables.tables.push(Table::default());
            TableId(self.tables.tables.len() as u32 - 1)
        });
        self.tables[id] = Table { rank: key.rank(&self.types), key: key.clone(), ..Table::default() };
        for &(ty, enabled) in &key.members {
            self.types[ty].open_column(id, enabled && key.active);
            self.tables.insert_in_order(&mut self.types[ty].tables, id);
        }
        self.refresh_column_cache(id);
        let mut sorted = std::mem::take(&mut self.tables.sorted);
        self.tables.insert_in_order(&mut sorted, id);
        self.tables.sorted = sorted;
        self.tables.by_key.insert(key, id);
        id
    }

    /// The table like `from`, with `change` made to its key.
    pub(crate) fn table_like(&mut self, from: TableId, change: impl FnOnce(&mut TableKey)) -> TableId {
        let Tables { tables, wanted, .. } = &mut self.tables;
        let key = &tables[from.index()].key;
        (wanted.layer, wanted.active, wanted.parented) = (key.layer, key.active, key.parented);
        wanted.members.clone_from(&key.members);
        change(wanted);
        self.wanted_table()
    }

    /// The table like `from`, with one type set as in [`TableKey::set`].
    #[inline]
    pub(crate) fn table_across(&mut self, from: TableId, ty: TypeKey, enabled: Option<bool>) -> TableId {
        match self.tables[from].edges.iter().find(|edge| (edge.0, edge.1) == (ty, enabled)) {
            Some(edge) => edge.2,
            None => self.add_edge(from, ty, enabled),
        }
    }

    #[cold]
    fn add_edge(&mut self, from: TableId, ty: TypeKey, enabled: Option<bool>) -> TableId {
        let to = self.table_like(from, |key| key.set(ty, enabled));
        self.tables[from].edges.push((ty, enabled, to));
        to
    }

    /// Frees empty tables. Edges stay within a layer, so `is_done` must pick whole layers.
    pub(crate) fn free_tables(&mut self, is_done: impl Fn(&Table) -> bool) {
        let (done, kept): (Vec<_>, Vec<_>) = self.tables.sorted.iter().partition(|&&id| is_done(&self.tables[id]));
        self.tables.sorted = kept;
        self.forget_destination();
        for id in done {
            let table = std::mem::take(&mut self.tables[id]);
            assert!(table.objects.is_empty(), "a table is emptied before it is freed");
            for ty in table.key.types() {
                self.types[ty].close_column(id, table.capacity);
            }
            self.tables.by_key.remove(&table.key);
            self.tables.free.push(id);
        }
    }
}
