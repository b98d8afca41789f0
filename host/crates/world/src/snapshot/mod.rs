//! World snapshots. Restoring one reproduces handles, orders and values, migrated to the types loaded at that time.

mod checkpoint;
mod restore;
mod shared;
mod staging;
mod take;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use checkpoint::SavedTable;
use kumiki::value::Bytes;
use kumiki::{Field, Layer, LayerSettings, Object};
pub use shared::{Shared, counting_copies, shared_bytes};
pub use staging::MigrationReports;

use crate::objects::SlotsSnapshot;
use crate::set_aside::Renames;
use crate::storage::AssetTable;
use crate::values::Shape;

const INCONSISTENT: &str = "its parts contradict each other";

/// Field names here and in the types below are part of the save format.
#[derive(Clone, Default, Field)]
pub struct WorldSnapshot {
    object_slots: Shared<SlotsSnapshot>,
    next_sequence: u64,
    layer_slots: SlotsSnapshot,
    /// In order.
    layers: Vec<LayerSnapshot>,
    resources: Vec<(String, Shared<Bytes>)>,
    /// For each resource that has nothing set aside, the hash of its schema.
    resource_schemas: BTreeMap<String, u64>,
    renames: Renames,
    type_renames: BTreeSet<(String, String)>,
}

#[derive(Clone, Default, Field)]
struct LayerSnapshot {
    handle: Layer,
    name: String,
    settings: LayerSettings,
    frames: u64,
    ticks: u64,
    tables: Vec<TableSnapshot>,
}

#[derive(Clone, Default, Field)]
struct TableSnapshot {
    active: bool,
    parented: bool,
    objects: Shared<Vec<Object>>,
    sequences: Shared<Vec<u64>>,
    names: Shared<Vec<String>>,
    /// The rows whose objects are themselves deactivated.
    inactive: Shared<Vec<usize>>,
    /// The rows that have children, each with its children in order.
    children: Shared<Vec<(usize, Vec<Object>)>>,
    /// The rows with several behaviors, and their columns in the order attached.
    attachments: Shared<Vec<(usize, Vec<usize>)>>,
    columns: Vec<Shared<ColumnSnapshot>>,
}

#[derive(Default, Field)]
struct ColumnSnapshot {
    name: String,
    enabled: bool,
    /// The values of all rows, concatenated. They are encoded, unless `packed` says otherwise.
    values: Bytes,
    /// The shape of packed values, and the assets that they refer to.
    packed: Option<(Shape, AssetTable)>,
    /// The end offset of each encoded value.
    ends: Vec<usize>,
    /// The hash of the schema that all the encoded values fit, if they do.
    schema: Option<u64>,
}
