//! The whole simulation as data. A save is a snapshot in a file, and a crash is recovered from one.

use kumiki::abi::manifest::Class;
use kumiki::value::{from_bytes, to_bytes};
use kumiki::{Field, Object};
use kumiki_world::{TypeKey, WorldImage};
use rand_pcg::Pcg32;

use super::Simulation;
use super::input::WindowCommand;
use super::instances::InstancesImage;
use super::marks::{Marks, ObjectSet};
use super::registry::Plugin;
use super::routines::RoutinesImage;
use super::screen::ScreenImage;
use super::sounds::SoundsImage;
use super::switch_report::Migrations;

/// Field names here and in the types below are part of the save format.
#[derive(Default, Field)]
struct Snapshot {
    /// The `id` in the settings.
    game: String,
    summary: String,
    frame: u64,
    seed: u64,
    scene: String,
    next_scene: Option<String>,
    world: WorldImage,
    plugins: Vec<PluginImage>,
    marks: Vec<MarksImage>,
    routines: RoutinesImage,
    instances: InstancesImage,
    screen: ScreenImage,
    sounds: SoundsImage,
    is_cursor_grabbed: bool,
}

#[derive(Default, Field)]
struct PluginImage {
    name: String,
    random: [u64; 2],
}

#[derive(Default, Field)]
struct MarksImage {
    name: String,
    started: Vec<Object>,
    told: Vec<(String, Vec<Object>)>,
}

impl Simulation {
    /// Everything but the profile and the input. It fails if a plugin's code panics while writing its data.
    pub fn snapshot(&mut self) -> Result<Vec<u8>, String> {
        self.snapshot_for(None)
    }

    /// With a summary it is for a save, and leaves out what is transient.
    pub(super) fn snapshot_for(&mut self, summary: Option<&str>) -> Result<Vec<u8>, String> {
        self.report_unkept();
        let mut plugins: Vec<PluginImage> = self.plugins().iter().map(plugin_image).collect();
        plugins.sort_by(|left, right| left.name.cmp(&right.name));
        let mut marks: Vec<MarksImage> = self.world.types.iter().filter_map(|(ty, _)| self.marks_image(ty)).collect();
        marks.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(to_bytes(&Snapshot {
            game: self.settings().id.clone(),
            summary: summary.unwrap_or_default().to_owned(),
            frame: self.frame,
            seed: self.options.seed,
            scene: self.scene.clone(),
            next_scene: self.next_scene.as_deref().map(str::to_owned),
            world: self.world.image(summary.is_some())?,
            plugins,
            marks,
            routines: self.routines_image(),
            instances: self.instances_image(summary.is_some()),
            screen: self.screen_image(),
            sounds: self.sounds_image(),
            is_cursor_grabbed: self.input_state().is_cursor_grabbed,
        }))
    }

    /// Replaces the world, between frames. An error says why not, and then nothing has changed.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), String> {
        self.restore_from(snapshot, false)
    }

    /// The volumes are the player's, so a save does not bring back its own.
    pub(super) fn restore_from(&mut self, snapshot: &[u8], is_save: bool) -> Result<(), String> {
        let snapshot: Snapshot = from_bytes(snapshot).ok_or("its content cannot be decoded")?;
        let (world, tallies) = self.world.restore(snapshot.world, snapshot.instances.removed.sequences())?;
        self.forget_routines();
        // Plugins point into the old world until they are linked anew, but dropping its values never follows that.
        self.world = world;
        (self.frame, self.options.seed, self.scene) = (snapshot.frame, snapshot.seed, snapshot.scene);
        self.next_scene = snapshot.next_scene.map(String::into_boxed_str);
        self.restore_plugins(&snapshot.plugins);
        self.marks = Marks::default();
        snapshot.marks.iter().for_each(|marks| self.restore_marks(marks));
        self.create_resources();
        self.link_all();
        self.restore_routines(snapshot.routines);
        let transient = self.restore_instances(snapshot.instances);
        self.restore_screen(snapshot.screen);
        self.restore_sounds(snapshot.sounds, is_save);
        self.apply_window(WindowCommand::GrabCursor(snapshot.is_cursor_grabbed));
        self.hand_over_routines(true);
        if is_save {
            Migrations::from(tallies).report_set_aside(&mut self.problems, |_, _, _| true);
        }
        self.loads += 1;
        self.run_starts();
        self.welcome(&[]);
        self.commit();
        self.complete_instances(transient);
        self.free_unused_assets();
        Ok(())
    }

    fn marks_image(&self, ty: TypeKey) -> Option<MarksImage> {
        let marks = self.marks.get(ty)?;
        let all =
            || self.world.types[ty].tables().iter().flat_map(|&table| self.world.tables[table].objects()).copied();
        let members = |set: &ObjectSet| {
            let mut members: Vec<Object> = all().filter(|&object| set.contains(object)).collect();
            members.sort_unstable();
            members
        };
        let mut told: Vec<_> =
            marks.told.iter().map(|(plugin, told)| (self.registry[*plugin].name.clone(), members(told))).collect();
        told.sort();
        let name = self.world.types[ty].name.clone();
        all().next().map(|_| MarksImage { name, started: members(&marks.started), told })
    }

    fn restore_plugins(&mut self, images: &[PluginImage]) {
        self.registry.plugins.iter_mut().for_each(|plugin| plugin.start_over(self.options.seed));
        for image in images {
            let id = self.registry.plugin_id(&image.name, self.options.seed);
            self.registry[id].random = Pcg32::from_state(image.random[0], image.random[1]);
        }
    }

    fn restore_marks(&mut self, image: &MarksImage) {
        let ty = self.world.types.current_key(Class::Component, &image.name);
        let (world, marks) = (&self.world, self.marks.watch(ty));
        let fill = |set: &mut ObjectSet, objects: &[Object]| {
            objects
                .iter()
                .filter(|&&object| world.enabled(object, ty).is_some())
                .for_each(|&object| _ = set.insert(object));
        };
        fill(&mut marks.started, &image.started);
        for (plugin, objects) in &image.told {
            fill(marks.told(self.registry.plugin_id(plugin, self.options.seed)), objects);
        }
    }
}

fn plugin_image(plugin: &Plugin) -> PluginImage {
    PluginImage { name: plugin.name.clone(), random: [plugin.random.state(), plugin.random.stream()] }
}
