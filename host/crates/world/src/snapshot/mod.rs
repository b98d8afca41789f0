//! World snapshots. Restoring one reproduces handles, orders and values, migrated to the types loaded at that time.

mod restore;
mod take;

use std::collections::{BTreeMap, BTreeSet};

use kumiki::value::Bytes;
use kumiki::{Asset, Field, Layer, LayerSettings, Object};
pub use restore::MigrationReports;

use crate::objects::SlotsSnapshot;
use crate::set_aside::Renames;
use crate::values::Shape;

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
