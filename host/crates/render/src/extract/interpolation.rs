//! Keeps the transforms of the last two frames, and interpolates between them.
//!
//! Whole columns of `Transform`s are copied. They are interpolated in local space, so a child stays attached to a
//! parent that rotates or teleports.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};
use glam::Mat4;
use kumiki::{Object, Transform};
use kumiki_world::{AncestorCache, Builtins, Pose, TableId, TypeKey, World};

use super::{draw2d, is_shown, matrices, was_written};
use crate::Instance;

/// The components, besides the 2D ones, whose objects need their poses tracked.
const POSED_TYPES: [TypeKey; 8] = [
    Builtins::MESH,
    Builtins::MODEL,
    Builtins::MODEL_NODE,
    Builtins::CAMERA,
    Builtins::SUN,
    Builtins::POINT_LIGHT,
    Builtins::SPOT_LIGHT,
    Builtins::ENVIRONMENT,
];

#[derive(Default)]
pub struct TransformHistory {
    /// Indexed like the tables.
    tracks: Vec<TableHistory>,
    /// Counts the captures.
    capture: u64,
    frame: Option<u64>,
    /// Whether the frame before `frame` was captured too.
    is_continuous: bool,
    /// The tables that hold the owner of a drawing.
    pub owners: HashSet<TableId>,
    /// The tables that hold any parent.
    parents: HashSet<TableId>,
    /// For each object that has left its table row, its transform at the start of the frame.
    displaced: HashMap<Object, Transform>,
    /// Rendering queries whole hierarchies, so the pose at every level is cached.
    poses: RefCell<AncestorCache<Option<Pose>, 1>>,
}

#[derive(Default)]
struct TableHistory {
    /// Empty unless the table is drawn or holds a parent.
    columns: TransformColumns,
    /// The tables of its objects' parents.
    parents: Vec<TableId>,
    /// How many rows the last capture found.
    rows: usize,
    /// The last capture that found the rows changed.
    rows_changed: u64,
    /// The last capture that found a change here or among the ancestors.
    changed: u64,
    /// Whether this table or the table of an ancestor is moving.
    moves_in_world: bool,
}

#[derive(Default)]
struct TransformColumns {
    objects: Vec<Object>,
    /// Valid only while `is_moving`.
    previous: Vec<Transform>,
    current: Vec<Transform>,
    is_moving: bool,
}

/// The world at some point between the last two frames.
#[derive(Clone, Copy)]
pub struct Interpolator<'a> {
    world: &'a World,
    history: &'a TransformHistory,
    amount: f32,
}

/// While this is unchanged, so are a table's objects and their poses.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ChangeStamp {
    pub rows_changed: u64,
    changed: u64,
    amount: f32,
}

impl TransformHistory {
    /// The same frame may be captured again, to pick up changes made between frames.
    pub fn capture(&mut self, world: &World, frame: u64) {
        self.capture += 1;
        self.poses.get_mut().forget();
        self.tracks.resize_with(world.tables.index_limit(), TableHistory::default);
        let last = self.frame.replace(frame);
        if last != Some(frame) {
            self.is_continuous = last.is_some_and(|last| last + 1 == frame);
            self.tracks.iter_mut().for_each(|track| track.columns.is_moving = false);
        }
        for (id, track) in (0..).map(TableId).zip(&mut self.tracks) {
            // The flag alone would miss a table that has been freed, or one that an earlier extractor has seen.
            let rows = world.tables[id].objects().len();
            if world.tables[id].rows_changed.take(kumiki_world::Observer::Renderer) || track.rows != rows {
                (track.rows, track.rows_changed) = (rows, self.capture);
            }
        }
        self.find_parents(world);
        self.copy_columns(world);
        for (id, row) in world.teleported.iter().filter_map(|&cut| world.objects.place(cut)) {
            self.tracks[id.index()].columns.teleport(row);
        }
        self.freeze_paused_layers(world);
        self.propagate_changes();
    }

    /// `amount` must stay the same until the next capture.
    pub fn at<'a>(&'a self, world: &'a World, amount: f32) -> Interpolator<'a> {
        Interpolator { world, history: self, amount: if self.is_continuous { amount } else { 1.0 } }
    }

    fn find_parents(&mut self, world: &World) {
        self.parents.clear();
        for index in 0..self.tracks.len() {
            let has_other_rows = |index: usize| self.tracks[index].rows_changed == self.capture;
            if has_other_rows(index) || self.tracks[index].parents.iter().any(|id| has_other_rows(id.index())) {
                list_parents(world, TableId(index as u32), &mut self.tracks[index].parents);
            }
            self.parents.extend(&self.tracks[index].parents);
        }
    }

    fn copy_columns(&mut self, world: &World) {
        let is_drawn =
            |id: TableId| POSED_TYPES.iter().chain(&draw2d::drawn_types(world)).any(|&ty| is_shown(world, id, ty));
        let tracked = |id: TableId| {
            let transforms = world.builtin_column::<Transform>(id, Builtins::TRANSFORM);
            transforms
                .filter(|_| is_drawn(id) || self.owners.contains(&id) || self.parents.contains(&id))
                .unwrap_or_default()
        };
        for (id, track) in (0..).map(TableId).zip(&mut self.tracks) {
            if track.rows_changed == self.capture || tracked(id).len() != track.columns.objects.len() {
                (track.rows_changed, track.changed) = (self.capture, self.capture);
                track.columns.record_displaced(world, id, &mut self.displaced);
            }
            if was_written(world, id, Builtins::TRANSFORM) {
                track.changed = self.capture;
            }
        }
        for (id, track) in (0..).map(TableId).zip(&mut self.tracks).filter(|(_, track)| track.changed == self.capture) {
            track.columns.record(tracked(id));
            if track.rows_changed == self.capture {
                track.columns.remap_rows(world.tables[id].objects(), &self.displaced);
            }
        }
        self.displaced.clear();
    }

    /// This works per table and not per drawn layer, because a parent may be in a different layer from its child.
    fn freeze_paused_layers(&mut self, world: &World) {
        for (id, track) in (0..).map(TableId).zip(&mut self.tracks).filter(|(_, track)| track.columns.is_moving) {
            track.columns.is_moving = world.layers[world.tables[id].key.layer].settings.update;
        }
    }

    /// Propagates changes from the tables of parents to the tables of their descendants.
    fn propagate_changes(&mut self) {
        self.tracks.iter_mut().for_each(|track| track.moves_in_world = track.columns.is_moving);
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for index in 0..self.tracks.len() {
                let own = (self.tracks[index].changed, self.tracks[index].moves_in_world);
                let parents = self.tracks[index].parents.iter().map(|id| &self.tracks[id.index()]);
                let all = parents.fold(own, |(changed, moves_in_world), it| {
                    (changed.max(it.changed), moves_in_world | it.moves_in_world)
                });
                (self.tracks[index].changed, self.tracks[index].moves_in_world) = all;
                is_settled &= all == own;
            }
        }
    }
}

fn list_parents(world: &World, id: TableId, tables: &mut Vec<TableId>) {
    let children = if world.tables[id].key.parented { world.tables[id].objects() } else { &[] };
    tables.clear();
    for (table, _) in children.iter().filter_map(|&child| world.objects.place(world.parent(child)?)) {
        if !tables.contains(&table) {
            tables.push(table);
        }
    }
}

impl TransformColumns {
    fn record_displaced(&self, world: &World, id: TableId, displaced: &mut HashMap<Object, Transform>) {
        let (now, began) = (world.tables[id].objects(), if self.is_moving { &self.previous } else { &self.current });
        for (row, &object) in self.objects.iter().enumerate() {
            if now.get(row) != Some(&object) && world.objects.is_alive(object) {
                displaced.insert(object, began[row]);
            }
        }
    }

    fn record(&mut self, transforms: &[Transform]) {
        if transforms.is_empty() {
            *self = Self::default();
            return;
        }
        if !std::mem::replace(&mut self.is_moving, true) {
            std::mem::swap(&mut self.previous, &mut self.current);
        }
        transforms.clone_into(&mut self.current);
    }

    /// Rearranges `previous` so that each row matches the object that is now in that row.
    fn remap_rows(&mut self, objects: &[Object], displaced: &HashMap<Object, Transform>) {
        self.objects.resize(self.current.len(), Object::NONE);
        self.previous.resize(self.current.len(), Transform::IDENTITY);
        for (row, (known, object)) in self.objects.iter_mut().zip(objects).enumerate() {
            if known != object {
                (*known, self.previous[row]) = (*object, *displaced.get(object).unwrap_or(&self.current[row]));
            }
        }
    }

    fn teleport(&mut self, row: usize) {
        if self.is_moving {
            self.previous[row] = self.current[row];
        }
    }
}

impl Interpolator<'_> {
    #[inline]
    pub fn pose(self, object: Object) -> Pose {
        if self.world.parent(object).is_none() { self.local_pose(object) } else { self.pose_of_child(object) }
    }

    fn pose_of_child(self, object: Object) -> Pose {
        let step = |parent: Option<Pose>, object: Object| {
            let local = self.local_pose(object);
            Some(parent.map_or(local, |parent| parent.then(&local)))
        };
        self.history.poses.borrow_mut().descend(self.world, object, step).unwrap_or_default()
    }

    pub fn stamp(self, id: TableId) -> ChangeStamp {
        let TableHistory { rows_changed, changed, moves_in_world, .. } = self.history.tracks[id.index()];
        ChangeStamp { rows_changed, changed, amount: if moves_in_world { self.amount } else { 1.0 } }
    }

    /// Writes the matrices of a table's rows, from `first` on, to `instances`. The table must be one that is drawn.
    pub fn write_transforms(self, id: TableId, first: usize, instances: &mut [Instance]) {
        let (table, columns) = (&self.world.tables[id], &self.history.tracks[id.index()].columns);
        if columns.current.is_empty() {
            let [x, y, z, _] = Mat4::IDENTITY.to_cols_array_2d();
            instances.iter_mut().for_each(|instance| instance.rows = [x, y, z]);
        } else if columns.is_moving && self.amount < 1.0 {
            matrices::set_lerped(instances, &columns.previous[first..], &columns.current[first..], self.amount);
        } else {
            matrices::set(instances, &columns.current[first..]);
        }
        if table.key.parented {
            // Consecutive rows tend to share a parent.
            let (mut last, mut matrix) = (None, Mat4::IDENTITY);
            for (instance, &object) in instances.iter_mut().zip(&table.objects()[first..]) {
                let parent = self.world.parent(object);
                if std::mem::replace(&mut last, parent) != parent {
                    matrix = parent.map_or(Mat4::IDENTITY, |parent| self.pose(parent).to_matrix().transpose());
                }
                matrices::apply_parent(instance, &matrix);
            }
        }
    }

    #[inline]
    pub fn local_pose(self, object: Object) -> Pose {
        let now = self.world.builtin_ref(object, Builtins::TRANSFORM).map_or(Pose::IDENTITY, Pose::of);
        let previous = self.world.objects.place(object).filter(|_| self.amount < 1.0).and_then(|(id, row)| {
            let columns = &self.history.tracks.get(id.index())?.columns;
            (columns.is_moving && columns.objects.get(row) == Some(&object)).then(|| &columns.previous[row])
        });
        previous.map_or(now, |previous| Pose::of(previous).lerp(&now, self.amount))
    }
}
