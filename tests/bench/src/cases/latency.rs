//! What people wait for: saved code to run, and a game of many plugins to start.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use kumiki_host::Game;
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::harness::{artifact, game_folder, library, library_name, open_game, own_executable};
use crate::table::{Row, Target};
use crate::timing::{FRAME_MILLISECONDS, best_times, time};

const ROUNDS: u32 = 4;
const EDITS_PER_TURN: u32 = 5;
const BUILD_TIME_LIMIT: Duration = Duration::from_secs(60);

pub fn save_to_running(language: &str) -> Vec<Row> {
    let mut project = Project::new(language);
    let (mut ours, mut bare) = (Vec::new(), Vec::new());
    // They take turns in one folder, so `kumiki dev` must be gone while the compiler runs alone.
    for _ in 0..ROUNDS {
        let mut dev = Dev::start(&project);
        ours.extend((0..EDITS_PER_TURN).map(|_| dev.time_edit(&mut project)));
        dev.end();
        bare.extend((0..EDITS_PER_TURN).map(|_| project.time_bare_build()));
    }
    let [[ours, ours_median], [bare, bare_median]] = [ours, bare].map(|mut times| {
        times.sort();
        [times[0], times[times.len() / 2]].map(|time| time.as_secs_f64())
    });
    let detail = format!("{ours:.3} s against {bare:.3}; medians {ours_median:.3} and {bare_median:.3}");
    vec![
        Row {
            what: "save to running, against the compiler alone",
            target: Target::AtMost(1.2),
            measured: ours / bare,
            unit: "x",
            detail,
        },
        Row {
            what: "save to running, the median",
            target: Target::AtMost(1.0),
            measured: ours_median,
            unit: " s",
            detail: "headless, at 60 frames a second".to_owned(),
        },
    ]
}

/// The shortest time from saving a plugin's source to the first frame of its new code.
pub fn fastest_edit() -> Duration {
    let mut project = Project::new("rust");
    let mut dev = Dev::start(&project);
    let fastest = (0..EDITS_PER_TURN).map(|_| dev.time_edit(&mut project)).min().unwrap();
    dev.end();
    fastest
}

/// What `kumiki new` makes, and a processor that holds its first plugin's object at a height that each edit changes.
struct Project {
    folder: TempDir,
    source: String,
    height: u32,
    is_rust: bool,
}

impl Project {
    const SOURCES: [&str; 2] = ["plugins/game/plugin.cpp", "plugins/game/src/lib.rs"];

    fn new(language: &str) -> Self {
        let (folder, is_rust) = (tempfile::tempdir().unwrap(), language == "rust");
        let output =
            Command::new(own_executable()).args(["new", "--lang", language]).arg(folder.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let source = fs::read_to_string(folder.path().join(Self::SOURCES[usize::from(is_rust)])).unwrap();
        let mut project = Self { folder, source, height: 0, is_rust };
        project.edit();
        project
    }

    /// It outlives the game, so the dependencies are compiled once.
    fn target() -> PathBuf {
        artifact("new-game")
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder.path()).env("CARGO_TARGET_DIR", Self::target());
        command
    }

    fn edit(&mut self) {
        self.height += 1;
        let processor = match self.is_rust {
            true => {
                "#[processor]\nfn hold(mut spinning: Query<(&mut Transform, &Spin)>) {\n    \
                     for (transform, _) in &mut spinning { transform.position.y = HEIGHT.0; }\n}\n"
            }
            false => "void hold(Transform &it, With<Counter>) { it.position.y = HEIGHT; }\nKUMIKI_PROCESSOR(hold);\n",
        };
        let source = self.source.clone() + &processor.replace("HEIGHT", &self.height.to_string());
        fs::write(self.folder.path().join(Self::SOURCES[usize::from(self.is_rust)]), source).unwrap();
    }

    fn time_bare_build(&mut self) -> Duration {
        let (mut command, library) = match self.is_rust {
            true => (self.command("cargo"), Self::target().join("debug").join(library_name("game"))),
            false => (self.command("c++"), self.folder.path().join("bare.so")),
        };
        let flags = "-std=gnu++20 -g -Wall -Wextra -fPIC -fvisibility=hidden -shared -I .kumiki/api/include \
                     -Wl,--version-script=.kumiki/api/include/kumiki.map plugins/game/plugin.cpp -o bare.so";
        command.args(if self.is_rust { "build" } else { flags }.split_whitespace());
        let content = || fs::read(&library).unwrap_or_default();
        let before = content();
        let taken = time(|| {
            self.edit();
            let output = command.output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        });
        assert!(content() != before, "nothing was built");
        taken
    }
}

/// `kumiki dev`, driven by a script at the pace of a window.
struct Dev {
    process: Child,
    answers: BufReader<ChildStdout>,
    began: Instant,
    object: &'static str,
}

impl Dev {
    fn start(project: &Project) -> Self {
        let mut command = project.command(own_executable());
        command.args(["dev", "--headless", "--script", "-"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut dev =
            Self { process, answers, began: Instant::now(), object: if project.is_rust { "spinner" } else { "cube" } };
        assert_eq!(dev.next_height(), Some(project.height.into()), "{}", dev.ask("stats"));
        dev
    }

    /// From the save to the end of the first frame that has run the new code.
    fn time_edit(&mut self, project: &mut Project) -> Duration {
        // The last reload's own file events pass first.
        (0..10).for_each(|_| _ = self.next_height());
        let saved = Instant::now();
        project.edit();
        while self.next_height() != Some(project.height.into()) {
            assert!(saved.elapsed() < BUILD_TIME_LIMIT, "{}", self.ask("stats"));
        }
        saved.elapsed()
    }

    /// Runs the next frame when it is due.
    fn next_height(&mut self) -> Option<f64> {
        sleep(Duration::from_secs_f64(
            (FRAME_MILLISECONDS - self.began.elapsed().as_secs_f64() * 1000.0 % FRAME_MILLISECONDS) / 1000.0,
        ));
        self.ask("step 1");
        self.ask(&format!("get {} Transform.position", self.object))["value"][1].as_f64()
    }

    fn ask(&mut self, line: &str) -> Json {
        writeln!(self.process.stdin.as_mut().unwrap(), "{line}").unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).expect("`kumiki dev` answers")
    }

    fn end(mut self) {
        assert_eq!(self.ask("stats")["problems"], Json::Array(Vec::new()));
        assert!(self.process.wait().unwrap().success());
    }
}

pub fn many_plugins() -> Vec<Row> {
    let [few, many] = [10, 100].map(game_of_plugins);
    let start = |folder: &TempDir| {
        let began = Instant::now();
        let _game = open(folder);
        began.elapsed()
    };
    let starts = best_times(8, [&mut || start(&few), &mut || start(&many)]);
    let [mut few, mut many] = [&few, &many].map(open);
    let frames = best_times(2000, [&mut || time(|| few.step()), &mut || time(|| many.step())]);
    let rescans = best_times(20, [&mut || time(|| few.rescan()), &mut || time(|| many.rescan())]);
    for (game, plugins) in [(few, 10), (many, 100)] {
        assert_eq!((game.simulation.plugins().len(), game.simulation.problems.all()), (plugins, &[][..]));
    }
    let row = |what, [few, many]: [f64; 2]| {
        let detail =
            format!("{:.1?} against {:.1?}", Duration::from_nanos(many as u64), Duration::from_nanos(few as u64));
        Row { what, target: Target::AtMost(12.0), measured: many / few, unit: "x", detail }
    };
    vec![
        row("starting with 100 plugins, against 10", starts),
        row("a frame that follows their folder", frames),
        row("a `rescan` that finds no change", rescans),
    ]
}

/// Each plugin has one object.
fn game_of_plugins(count: u32) -> TempDir {
    let names = (0..count).map(|number| format!("herd_{number:02}"));
    let object = |name| format!("[[object]]\nTransform = {{}}\n{name}.Walker = {{}}\n");
    let folder = game_folder(&names.clone().map(object).collect::<String>());
    for name in names {
        fs::write(folder.path().join("plugins").join(library_name(&name)), library(&name)).unwrap();
    }
    folder
}

/// Up to the end of the first frame.
fn open(folder: &TempDir) -> Game {
    let mut game = open_game(folder);
    game.step();
    game
}
