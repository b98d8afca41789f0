//! Snapshots of the whole simulation. A save is a snapshot in a file, and crash recovery restores one.

use kumiki::abi::manifest::Class;
use kumiki::value::{Reader, Writer};
use kumiki::{Field, Object};
use kumiki_base::{Context, Result};
use kumiki_world::{TypeKey, WorldSnapshot};
use rand_pcg::Pcg32;

use crate::commands::marks::{Lifecycles, ObjectSet};
use crate::commands::removed::RemovedObjects;
use crate::plugins::registry::Plugin;
use crate::plugins::reload_report::Migrations;
use crate::routines::RoutinesSnapshot;
use crate::subsystem::Restore;
use crate::{Simulation, SnapshotKind};

/// Declares the core's fields of a snapshot, and how to read and write them beside those of the subsystems.
macro_rules! snapshot {
    ($($field:ident: $type:ty,)*) => {
        #[derive(Default)]
        struct Snapshot {
            $($field: $type,)*
        }

        impl Snapshot {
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

#[derive(Default, Field)]
struct PluginSnapshot {
    name: String,
    random: [u64; 2],
}

#[derive(Default, Field)]
struct LifecycleSnapshot {
    name: String,
    started: Vec<Object>,
    #[field(name = "told")]
    notified: Vec<(String, Vec<Object>)>,
}

impl Simulation {
    /// Encodes everything except the profile and the input. Fails if a plugin's code panics while writing its data.
    pub fn snapshot(&mut self) -> Result<Vec<u8>> {
        self.snapshot_for(None)
    }

    /// With a `summary`, the snapshot is for a save and omits everything transient.
    pub(crate) fn snapshot_for(&mut self, summary: Option<&str>) -> Result<Vec<u8>> {
        self.report_overwritten();
        let mut plugins: Vec<PluginSnapshot> = self.plugins().iter().map(plugin_snapshot).collect();
        plugins.sort_by(|left, right| left.name.cmp(&right.name));
        let mut marks: Vec<LifecycleSnapshot> =
            self.world.types.iter().filter_map(|(ty, _)| self.lifecycle_snapshot(ty)).collect();
        marks.sort_by(|left, right| left.name.cmp(&right.name));
        let kind = if summary.is_some() { SnapshotKind::Save } else { SnapshotKind::Checkpoint };
        let snapshot = Snapshot {
            game: self.settings().id.clone(),
            summary: summary.unwrap_or_default().to_owned(),
            frame: self.clock.frame,
            seed: self.options.seed,
            scene: self.scene.name.clone(),
            next_scene: self.scene.next.as_deref().map(str::to_owned),
            world: self.world.snapshot(summary.is_some())?,
            plugins,
            marks,
            routines: self.routines_snapshot(),
            removed: self.removed.clone(),
        };
        let (parts, mut out) = (&self.options.subsystems.save_parts, Writer::default());
        snapshot.write(parts.len(), &mut out);
        for part in parts {
            out.name(part.field);
            (part.write)(self, kind, &mut out);
        }
        Ok(out.into_bytes())
    }

    /// Replaces the world, between frames. On an error, the world is unchanged.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        self.save_files.requests.clear();
        self.scene.wants_to_quit = false;
        self.restore_from(snapshot, SnapshotKind::Checkpoint)
    }

    pub(crate) fn restore_from(&mut self, snapshot: &[u8], kind: SnapshotKind) -> Result<()> {
        let (snapshot, parts) = self.decode(snapshot).context("its content cannot be decoded")?;
        self.replace_state(snapshot, parts, kind)?;
        self.free_unused_assets();
        Ok(())
    }

    /// Goes back to the state before the first scene. The assets stay loaded.
    pub(crate) fn clear(&mut self) -> Result<()> {
        self.save_files.requests.clear();
        self.scene.wants_to_quit = false;
        let world = kumiki_world::World::new(std::rc::Rc::clone(&self.context)).snapshot(false)?;
        let parts = self.options.subsystems.save_parts.iter().map(|part| (part.read)(None)).collect();
        self.replace_state(
            Snapshot { seed: self.options.seed, world, ..Snapshot::default() },
            parts,
            SnapshotKind::Checkpoint,
        )
    }

    fn replace_state(&mut self, snapshot: Snapshot, parts: Vec<Box<Restore>>, kind: SnapshotKind) -> Result<()> {
        let (world, reports) = self.world.restore(snapshot.world, snapshot.removed.sequences())?;
        self.forget_routines();
        // Plugins point into the old world until they are relinked, but dropping its values never uses those pointers.
        self.world = world;
        (self.clock.frame, self.options.seed, self.scene.name) = (snapshot.frame, snapshot.seed, snapshot.scene);
        self.scene.next = snapshot.next_scene.map(String::into_boxed_str);
        self.restore_plugins(&snapshot.plugins);
        self.marks = Lifecycles::default();
        snapshot.marks.iter().for_each(|marks| self.restore_lifecycle(marks));
        self.create_resources();
        self.link_all();
        self.restore_routines(snapshot.routines);
        self.removed = snapshot.removed;
        parts.into_iter().for_each(|restore| restore(self, kind));
        self.each_subsystem(|subsystem, core| subsystem.world_replaced(core));
        self.migrate_routines(true);
        if kind == SnapshotKind::Save {
            Migrations::from(reports).report_set_aside(&mut self.problems, |_, _, _| true);
        }
        self.scene.loads += 1;
        self.run_starts();
        self.run_restored(|_| true);
        self.run_owed_callbacks(&[]);
        self.commit();
        self.notify_subsystems(|subsystem, core| subsystem.restored(core));
        Ok(())
    }

    fn decode(&self, bytes: &[u8]) -> Option<(Snapshot, Vec<Box<Restore>>)> {
        let (parts, mut input) = (&self.options.subsystems.save_parts, Reader::new(bytes));
        let (mut snapshot, mut restores) =
            (Snapshot::default(), Vec::from_iter(parts.iter().map(|it| (it.read)(None))));
        input.record(&mut |name, input| match parts.iter().position(|part| part.field == name) {
            Some(index) => restores[index] = (parts[index].read)(Some(input)),
            None => snapshot.read_field(name, input),
        });
        (input.lost() == 0 && input.is_finished()).then_some((snapshot, restores))
    }

    fn lifecycle_snapshot(&self, ty: TypeKey) -> Option<LifecycleSnapshot> {
        let marks = self.marks.get(ty)?;
        let all =
            || self.world.types[ty].tables().iter().flat_map(|&table| self.world.tables[table].objects()).copied();
        let members = |set: &ObjectSet| {
            let mut members: Vec<Object> = all().filter(|&object| set.contains(object)).collect();
            members.sort_unstable();
            members
        };
        let mut notified: Vec<_> = marks
            .notified
            .iter()
            .map(|(plugin, notified)| (self.registry[*plugin].name.clone(), members(notified)))
            .collect();
        notified.sort();
        let name = self.world.types[ty].name.clone();
        all().next().map(|_| LifecycleSnapshot { name, started: members(&marks.started), notified })
    }

    fn restore_plugins(&mut self, snapshots: &[PluginSnapshot]) {
        self.registry.plugins.iter_mut().for_each(|plugin| plugin.reset(self.options.seed));
        for snapshot in snapshots {
            let id = self.registry.plugin_id(&snapshot.name, self.options.seed);
            self.registry[id].random = Pcg32::from_state(snapshot.random[0], snapshot.random[1]);
        }
    }

    fn restore_lifecycle(&mut self, snapshot: &LifecycleSnapshot) {
        let ty = self.world.types.current_key(Class::Component, &snapshot.name);
        let (world, marks) = (&self.world, self.marks.watch(ty));
        let fill = |set: &mut ObjectSet, objects: &[Object]| {
            objects
                .iter()
                .filter(|&&object| world.enabled(object, ty).is_some())
                .for_each(|&object| _ = set.insert(object));
        };
        fill(&mut marks.started, &snapshot.started);
        for (plugin, objects) in &snapshot.notified {
            fill(marks.notified(self.registry.plugin_id(plugin, self.options.seed)), objects);
        }
    }
}

fn plugin_snapshot(plugin: &Plugin) -> PluginSnapshot {
    PluginSnapshot { name: plugin.name.clone(), random: [plugin.random.state(), plugin.random.stream()] }
}
