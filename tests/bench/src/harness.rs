//! A game in a temporary folder, with real libraries.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::{from_bytes, to_bytes};
use kumiki::{Field, Object};
use kumiki_host::{Game, GameOptions};
use tempfile::TempDir;

use crate::timing::time;

const RELOAD_TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Harness {
    pub game: Game,
    plugin: &'static str,
    folder: TempDir,
}

impl Harness {
    /// Starts a game whose scene is one `PLUGIN.Spawner` with these fields, in TOML.
    pub fn new(plugin: &'static str, spawner: &str) -> Self {
        Self::with_objects(plugin, &format!("[[object]]\nname = \"spawner\"\n{plugin}.Spawner = {{ {spawner} }}\n"))
    }

    /// Starts a game whose scene has these objects, in TOML.
    pub fn with_objects(plugin: &'static str, objects: &str) -> Self {
        Self::with_plugins(plugin, &[], objects)
    }

    /// The same with further plugins. `herd_00` has copies, from `herd_01` to `herd_99`.
    pub fn with_plugins(plugin: &'static str, others: &[&str], objects: &str) -> Self {
        Self::open(plugin, others, game_folder(objects))
    }

    /// The same with copies of the files in `assets`.
    pub fn with_assets(plugin: &'static str, others: &[&str], objects: &str, assets: &Path) -> Self {
        let folder = game_folder(objects);
        for file in assets.read_dir().unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.path().join("assets").join(file.file_name())).unwrap();
        }
        Self::open(plugin, others, folder)
    }

    fn open(plugin: &'static str, others: &[&str], folder: TempDir) -> Self {
        for name in [plugin].iter().chain(others) {
            fs::write(folder.path().join("plugins").join(library_name(name)), library(name)).unwrap();
        }
        let harness = Self { game: open_game(&folder), plugin, folder };
        harness.assert_no_problems();
        harness
    }

    /// Runs one whole frame.
    pub fn step(&mut self) -> Duration {
        time(|| self.game.step())
    }

    pub fn step_to(&mut self, frame: u32) {
        while self.game.simulation.frame() < u64::from(frame) {
            self.game.step();
        }
    }

    /// Hot reloads the library, and returns the longest frame time until the new build has run a frame.
    pub fn reload(&mut self, library: &Path) -> Duration {
        let (build, started) = (self.build(), Instant::now());
        // The engine identifies a build by its content, and the system's loader ignores trailing bytes.
        let content = [fs::read(library).unwrap(), build.to_le_bytes().into()].concat();
        let unfinished = self.folder.path().join("unfinished");
        fs::write(&unfinished, content).unwrap();
        fs::rename(unfinished, self.folder.path().join("plugins").join(library_name(self.plugin))).unwrap();
        let mut longest = Duration::ZERO;
        while self.build() == build {
            assert!(started.elapsed() < RELOAD_TIME_LIMIT, "the library was not reloaded");
            std::thread::sleep(Duration::from_millis(5));
            longest = longest.max(self.step());
            self.assert_no_problems();
        }
        longest.max(self.step())
    }

    /// Every value of a component in update order, read into whichever of its fields `T` has.
    pub fn components<T: Field>(&self, name: &str) -> Vec<T> {
        self.assert_no_problems();
        let world = self.game.simulation.world();
        let objects = world.in_update_order(world.tables.all());
        objects.into_iter().filter_map(|object| self.value(object, Class::Component, name)).collect()
    }

    /// How many objects have a component.
    pub fn count(&self, name: &str) -> usize {
        let world = self.game.simulation.world();
        let tables = world.types.find(Class::Component, name).map_or(&[][..], |ty| world.types[ty].tables());
        tables.iter().map(|&table| world.tables[table].objects().len()).sum()
    }

    pub fn resource<T: Field>(&self, name: &str) -> T {
        self.assert_no_problems();
        self.value(RESOURCES, Class::Resource, name).expect("the resource is there")
    }

    pub fn assert_no_problems(&self) {
        assert_eq!(self.game.simulation.problems.all(), []);
    }

    fn value<T: Field>(&self, holder: Object, class: Class, name: &str) -> Option<T> {
        let world = self.game.simulation.world();
        let value = world.value(holder, world.types.find(class, name)?)?.ok()?;
        from_bytes(&to_bytes(&value))
    }

    fn build(&self) -> u32 {
        self.game.simulation.plugins()[0].build
    }
}

/// A game without plugins, whose first scene has these objects in one layer.
pub fn game_folder(objects: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    fs::create_dir(path.join("plugins")).unwrap();
    fs::create_dir_all(path.join("assets/scenes")).unwrap();
    fs::write(path.join("kumiki.toml"), "name = \"Benchmark\"\nscene = \"main\"\n").unwrap();
    fs::write(path.join("assets/scenes/main.toml"), format!("[[layer]]\nname = \"world\"\n{objects}")).unwrap();
    folder
}

/// Loads the plugins and the first scene.
pub fn open_game(folder: &TempDir) -> Game {
    open_game_at(folder, "main")
}

pub fn open_game_at(folder: &TempDir, scene: &str) -> Game {
    let (dir, profile) = (folder.path().to_owned(), folder.path().join("profile"));
    let options = GameOptions { dir, profile, seed: 0, parallel: false, builds: false, validator: own_executable() };
    let mut game = Game::open(options).unwrap();
    game.simulation.change_scene(scene).unwrap();
    game
}

/// The content of a plugin's library.
pub fn library(plugin: &str) -> Vec<u8> {
    const HERD: &str = "herd_00";
    let original = if plugin.starts_with("herd_") { HERD } else { plugin };
    let mut content = fs::read(artifact(&library_name(original))).expect("scripts/bench has built the plugin");
    for start in 0..if original == plugin { 0 } else { content.len() } {
        if content[start..].starts_with(HERD.as_bytes()) {
            content[start..][..HERD.len()].copy_from_slice(plugin.as_bytes());
        }
    }
    content
}

pub fn library_name(plugin: &str) -> String {
    format!("{DLL_PREFIX}{plugin}{DLL_SUFFIX}")
}

/// A file that `scripts/bench` has built. This executable is among the examples.
pub fn artifact(file: &str) -> PathBuf {
    own_executable().ancestors().nth(2).unwrap().join(file)
}

pub fn own_executable() -> PathBuf {
    std::env::current_exe().unwrap()
}
