//! Snapshots of the whole simulation. A save is a snapshot in a file, and crash recovery restores one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use kumiki::Field;
use kumiki::value::{Reader, Writer};
use kumiki_base::{Context, Result};
use kumiki_world::WorldSnapshot;
use rand_pcg::Pcg32;

use super::lifecycles::LifecycleSnapshot;
use crate::commands::removed::RemovedObjects;
use crate::plugins::registry::Plugin;
use crate::plugins::reload_report::Migrations;
use crate::routines::{RoutinesSnapshot, SavedCoroutines};
use crate::schedule::backoff::Backoff;
use crate::subsystem::SavedPart;
use crate::{Simulation, SnapshotKind};

/// Declares the core's fields of a snapshot, and how to read and write them beside those of the subsystems.
macro_rules! snapshot {
    ($($field:ident: $type:ty,)*) => {
        #[derive(Clone, Default)]
        struct CoreSnapshot {
            $($field: $type,)*
        }

        impl CoreSnapshot {
            fn write(&self, other_fields: usize, out: &mut Writer) {
                out.record([$(stringify!($field)),*].len() + other_fields);
                $(out.field(stringify!($field), &self.$field);)*
            }

            fn read_field(&mut self, name: &str, input: &mut Reader<'_>) {
                match name {
                    $(stringify!($field) => input.read_into(&mut self.$field),)*
                    _ => input.skip(),
                }
            }
        }
    };
}

// Field names here and in the types below are part of the save format. `game` is the `id` in the settings.
snapshot! {
    game: String,
    summary: String,
    frame: u64,
    seed: u64,
    scene: String,
    next_scene: Option<String>,
    world: WorldSnapshot,
    plugins: Vec<PluginSnapshot>,
    marks: Vec<LifecycleSnapshot>,
    routines: RoutinesSnapshot,
    removed: RemovedObjects,
}

#[derive(Clone, Default, Field)]
struct PluginSnapshot {
    name: String,
    random: [u64; 2],
}

/// Identifies the code that a simulation runs, from one reload to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct CodeRevision(u64);

impl Default for CodeRevision {
    /// Differs from every earlier one.
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// The state of a simulation between two frames, except the profile and the input. It refers to no plugin's code.
#[derive(Clone, Default)]
pub struct Snapshot {
    /// Its `routines` lack the `coroutines` below.
    core: CoreSnapshot,
    coroutines: SavedCoroutines,
    parts: Vec<(&'static str, Arc<dyn SavedPart>)>,
    /// With this code, and in or out of the editor, it can be restored in place.
    taken_with: Option<(CodeRevision, bool)>,
    /// A `start` may have panicked, and then has to run again.
    has_failures: bool,
}

impl Snapshot {
    /// Any thread can do this.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Writer::default();
        self.whole_core().write(self.parts.len(), &mut out);
        for (field, part) in &self.parts {
            out.name(field);
            part.write(&mut out);
        }
        out.into_bytes()
    }

    fn whole_core(&self) -> CoreSnapshot {
        let mut core = self.core.clone();
        self.coroutines.add_to(&mut core.routines);
        core
    }
}

impl Simulation {
    /// An encoded [`Snapshot`]. Fails if a plugin's code panics while writing its data.
    pub fn snapshot(&mut self) -> Result<Vec<u8>> {
        self.snapshot_for(None)
    }

    /// With a `summary`, the snapshot is for a save and omits everything transient.
    pub(crate) fn snapshot_for(&mut self, summary: Option<&str>) -> Result<Vec<u8>> {
        self.report_overwritten();
        let kind = if summary.is_some() { SnapshotKind::Save } else { SnapshotKind::Checkpoint };
        let mut snapshot = self.snapshot_around(self.world.snapshot(summary.is_some())?, kind);
        snapshot.core.summary = summary.unwrap_or_default().to_owned();
        self.add_all_coroutines(&mut snapshot.core.routines);
        Ok(snapshot.encode())
    }

    /// A snapshot that shares with the last checkpoint what has not changed since. Fails as [`Self::snapshot`] does.
    pub fn checkpoint(&mut self) -> Result<Snapshot> {
        self.report_overwritten();
        let world = self.world.checkpoint()?;
        Ok(Snapshot {
            coroutines: self.checkpoint_coroutines(),
            taken_with: Some((self.code_revision, self.clock.is_editing)),
            has_failures: !self.backoff.is_empty(),
            ..self.snapshot_around(world, SnapshotKind::Checkpoint)
        })
    }

    /// Everything but the coroutines.
    fn snapshot_around(&mut self, world: WorldSnapshot, kind: SnapshotKind) -> Snapshot {
        let mut plugins: Vec<PluginSnapshot> = self.plugins().iter().map(plugin_snapshot).collect();
        plugins.sort_by(|left, right| left.name.cmp(&right.name));
        let core = CoreSnapshot {
            game: self.settings().id.clone(),
            summary: String::new(),
            frame: self.clock.frame,
            seed: self.options.seed,
            scene: self.scene.name.clone(),
            next_scene: self.scene.next.as_deref().map(str::to_owned),
            world,
            plugins,
            marks: self.lifecycles_snapshot(),
            routines: self.routines_snapshot(),
            removed: self.removed.clone(),
        };
        let parts = self.options.subsystems.save_parts.iter().map(|part| (part.field, (part.save)(self, kind)));
        Snapshot { core, parts: parts.collect(), coroutines: Default::default(), taken_with: None, has_failures: false }
    }

    /// Replaces the world with an encoded snapshot, between frames. On an error, the world is unchanged.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        self.drop_requests();
        self.restore_from(snapshot, SnapshotKind::Checkpoint)
    }

    /// Like [`Self::restore`]. Unless the code or the layers have changed since, it leaves alone what is still the same.
    pub fn rewind(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.drop_requests();
        let core = &snapshot.core;
        if snapshot.taken_with != Some((self.code_revision, self.clock.is_editing))
            || !self.world.can_rewind(&core.world)
        {
            self.replace_state(snapshot, SnapshotKind::Checkpoint)?;
            self.free_unused_assets();
            return Ok(());
        }
        self.world.rewind(&core.world)?;
        self.restore_core(core, true);
        self.backoff = Backoff::default();
        let restored = self.rewind_routines(&core.routines, &snapshot.coroutines);
        self.restore_subsystems(snapshot, SnapshotKind::Checkpoint);
        self.resume_rewound(restored);
        self.finish_restoring(snapshot.has_failures);
        Ok(())
    }

    pub(crate) fn restore_from(&mut self, snapshot: &[u8], kind: SnapshotKind) -> Result<()> {
        self.replace_state(&self.decode(snapshot).context("its content cannot be decoded")?, kind)?;
        self.free_unused_assets();
        Ok(())
    }

    /// Goes back to the state before the first scene. The assets stay loaded.
    pub(crate) fn clear(&mut self) -> Result<()> {
        self.drop_requests();
        let world = kumiki_world::World::new(std::rc::Rc::clone(&self.context)).snapshot(false)?;
        let core = CoreSnapshot { seed: self.options.seed, world, ..CoreSnapshot::default() };
        self.replace_state(&Snapshot { core, ..self.blank_snapshot() }, SnapshotKind::Checkpoint)
    }

    fn drop_requests(&mut self) {
        self.save_files.requests.clear();
        self.scene.wants_to_quit = false;
    }

    fn replace_state(&mut self, snapshot: &Snapshot, kind: SnapshotKind) -> Result<()> {
        let core = snapshot.whole_core();
        let (world, reports) = self.world.restore(&core.world, core.removed.sequences())?;
        self.forget_routines();
        // Plugins point into the old world until they are relinked, but dropping its values never uses those pointers.
        self.world = world;
        self.restore_core(&core, false);
        self.link_all();
        self.restore_routines(core.routines);
        self.restore_subsystems(snapshot, kind);
        self.migrate_routines(true);
        if kind == SnapshotKind::Save {
            Migrations::from(reports).report_set_aside(&mut self.problems, |_, _, _| true);
        }
        self.finish_restoring(true);
        Ok(())
    }

    fn restore_core(&mut self, core: &CoreSnapshot, is_in_place: bool) {
        (self.clock.frame, self.options.seed) = (core.frame, core.seed);
        self.scene.name.clone_from(&core.scene);
        self.scene.next = core.next_scene.as_deref().map(Box::from);
        self.restore_plugins(&core.plugins);
        self.restore_lifecycles(&core.marks, is_in_place);
        self.removed.clone_from(&core.removed);
        if !is_in_place {
            self.create_resources();
        }
    }

    fn restore_subsystems(&mut self, snapshot: &Snapshot, kind: SnapshotKind) {
        snapshot.parts.iter().for_each(|(_, part)| part.restore(self, kind));
        self.each_subsystem(|subsystem, core| subsystem.world_replaced(core));
    }

    fn finish_restoring(&mut self, may_owe_callbacks: bool) {
        self.scene.loads += 1;
        self.run_starts();
        self.run_restored(|_| true);
        if may_owe_callbacks {
            self.run_owed_callbacks(&[]);
        }
        self.commit();
        self.notify_subsystems(|subsystem, core| subsystem.restored(core));
    }

    fn blank_snapshot(&self) -> Snapshot {
        let parts = self.options.subsystems.save_parts.iter().map(|part| (part.field, (part.read)(None)));
        Snapshot { parts: parts.collect(), ..Snapshot::default() }
    }

    fn decode(&self, bytes: &[u8]) -> Option<Snapshot> {
        let (parts, mut input, mut snapshot) =
            (&self.options.subsystems.save_parts, Reader::new(bytes), self.blank_snapshot());
        input.record(&mut |name, input| match parts.iter().position(|part| part.field == name) {
            Some(index) => snapshot.parts[index].1 = (parts[index].read)(Some(input)),
            None => snapshot.core.read_field(name, input),
        });
        (input.lost() == 0 && input.is_finished()).then_some(snapshot)
    }

    fn restore_plugins(&mut self, snapshots: &[PluginSnapshot]) {
        self.registry.plugins.iter_mut().for_each(|plugin| plugin.reset(self.options.seed));
        for snapshot in snapshots {
            let id = self.registry.plugin_id(&snapshot.name, self.options.seed);
            self.registry[id].random = Pcg32::from_state(snapshot.random[0], snapshot.random[1]);
        }
    }
}

fn plugin_snapshot(plugin: &Plugin) -> PluginSnapshot {
    PluginSnapshot { name: plugin.name.clone(), random: [plugin.random.state(), plugin.random.stream()] }
}
