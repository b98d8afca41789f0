//! A game folder that lasts as long as a test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::{Outcome, Session, kumiki, library_file_name, run};

/// A clone is the same folder. A session holds one, so the folder outlives the process.
#[derive(Clone)]
pub struct Game {
    folder: Arc<TempDir>,
}

impl Game {
    /// A game that has these libraries, and `main_scene` as the text of its first scene, `main`.
    pub fn new(main_scene: &str, libraries: &[&Path]) -> Self {
        let game = Self { folder: Arc::new(tempfile::tempdir().unwrap()) };
        game.configure("name = 'Test'\nscene = 'main'");
        game.write_scene("main", main_scene);
        fs::create_dir(game.path().join("plugins")).unwrap();
        for library in libraries {
            game.install(library);
        }
        game
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a file under the game's folder, in place if it is there already.
    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Replaces `kumiki.toml` with these keys, and a `hang_seconds` long enough for a busy machine.
    pub fn configure(&self, keys: &str) {
        self.write("kumiki.toml", format!("hang_seconds = 600\n{keys}\n"));
    }

    /// Copies what is in the folder `from` to the folder `to` of the game.
    pub fn copy_in(&self, from: &Path, to: &Path) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            match entry.path().is_dir() {
                true => self.copy_in(&entry.path(), &to.join(entry.file_name())),
                false => _ = self.write(to.join(entry.file_name()), fs::read(entry.path()).unwrap()),
            }
        }
    }

    pub fn write_scene(&self, name: &str, text: &str) {
        self.write(format!("assets/scenes/{name}.toml"), text);
    }

    /// Copies a library into `plugins`, over any earlier build of the same crate.
    pub fn install(&self, library: &Path) -> PathBuf {
        self.write(Path::new("plugins").join(library.file_name().unwrap()), fs::read(library).unwrap())
    }

    /// Installs what the engine takes for another build of a library, with no compiling. The engine identifies a build
    /// by its content, and the system's loader ignores trailing bytes. Each `mark` gives a distinct build.
    pub fn install_rebuilt(&self, library: &Path, mark: u8) {
        let content = [fs::read(library).unwrap(), vec![mark]].concat();
        self.write(Path::new("plugins").join(library.file_name().unwrap()), content);
    }

    /// Installs a library under the file name that the crate `crate_name` would have.
    pub fn install_as(&self, library: &Path, crate_name: &str) -> PathBuf {
        self.write(self.library(crate_name), fs::read(library).unwrap())
    }

    pub fn remove(&self, crate_name: &str) {
        fs::remove_file(self.library(crate_name)).unwrap();
    }

    /// Where the library of a crate is when it is installed.
    pub fn library(&self, crate_name: &str) -> PathBuf {
        self.path().join("plugins").join(library_file_name(crate_name))
    }

    /// `kumiki SUBCOMMAND DIR FLAGS`.
    pub fn command(&self, subcommand: &str, flags: &[&str]) -> Command {
        let mut command = kumiki();
        command.arg(subcommand).arg(self.path()).args(flags);
        command
    }

    /// Runs [`Self::command`] to its end.
    #[track_caller]
    pub fn run(&self, subcommand: &str, flags: &[&str]) -> Outcome {
        run(&mut self.command(subcommand, flags))
    }

    /// Starts `kumiki run`, headless and driven by a script.
    pub fn start(&self) -> Session {
        self.start_with("run", &[])
    }

    /// Starts `run` or `dev` with more flags, headless and driven by a script.
    pub fn start_with(&self, subcommand: &str, flags: &[&str]) -> Session {
        let mut session = Session::spawn(self.command(subcommand, flags).arg("--headless")).keeping(self.clone());
        // Otherwise a file that the test changes next might be changed before it is first read. Under `dev` the
        // answer to the first line can be what a test is about.
        if subcommand == "run" {
            session.await_start();
        }
        session
    }
}
