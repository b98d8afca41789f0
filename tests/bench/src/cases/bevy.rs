//! Whole games against the same games in Bevy. `scripts/bench-bevy` builds that side, and this needs Linux's `/proc`.
//!
//! Each side is a process that runs one step and draws one picture of 1280 × 720 in each frame, off screen, and waits
//! for the device. It prints an empty line, and waits for one, when it has its device, its first picture, and the first
//! and the last of the timed frames. The engine's CPU time is that of all its threads, apart from those that the driver
//! has started by the first of these marks. Peak memory includes the driver's, which a software driver makes large.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use kumiki_host::{Canvas, Game, GameOptions};
use tempfile::TempDir;

use super::latency;
use super::two_d::{FLAT, write_map};
use crate::harness::{artifact, game_folder, library, library_name, own_executable};
use crate::table::{Row, Target};

const WARM_UP: u32 = 4;

const STAGE: &str = "background = '#000000'
[[object]]\nCamera = {}\nTransform = { position = [0, 28, 20], rotation = [-55, 0, 0] }
[[object]]\nMesh = { shape = 'plane', color = '#808080' }\nTransform.scale = [200, 1, 200]\nAmbientLight = {}\n";
const SUN: &str = "[[object]]\nSun = {}\nTransform.rotation = [-50, -40, 0]\n";

/// A frame's CPU time and its whole time in milliseconds, peak memory in MiB, and the seconds to the first picture.
type Figures = [f64; 4];

pub fn compare(case: &str, title: &str, frames: u32) -> Vec<Row> {
    let folder = game(case);
    let sides = [(own_executable(), "draw"), (peer(), case)];
    let both = sides.map(|(program, argument)| measure(Side::start(&program, argument, frames, folder.path()), frames));
    let difference = compare_pictures(case, folder.path());
    let kinds =
        [("CPU time", 0.5, "ms"), ("whole frame", 1.0, "ms"), ("peak memory", 0.5, "MiB"), ("first picture", 1.0, "s")];
    Vec::from_iter((0..kinds.len()).map(|index| {
        let ((kind, limit, unit), [ours, theirs]) = (kinds[index], both.map(|figures| figures[index]));
        let pictures = if index == 1 { format!("; the pictures differ by {difference:.1}%") } else { String::new() };
        let detail = format!("{ours:.2} {unit}; Bevy {theirs:.2}{pictures}");
        Row {
            what: format!("{title}: {kind}").leak(),
            target: Target::AtMost(limit),
            measured: ours / theirs,
            unit: "x",
            detail,
        }
    }))
}

fn peer() -> PathBuf {
    artifact("bevy-peer")
}

fn game(case: &str) -> TempDir {
    let spawner = format!("[[object]]\nstress.Spawner.case = '{case}'\n");
    let folder = game_folder(&match case {
        "tilemap" => {
            format!(
                "{FLAT}[[object]]\nprefab = 'map.tmx'\n[[object]]\nCamera = {{}}\nTransform.position = [640, -360, 0]\nstress.Pan = {{}}\n"
            )
        }
        "sprites" | "labels" => format!("{FLAT}{spawner}"),
        "lights" => format!("{STAGE}{spawner}"),
        _ => format!("{STAGE}{SUN}{spawner}"),
    });
    let assets = folder.path().join("assets");
    write_map(&assets, 1000, 1000);
    fs::write(assets.join("hero.glb"), include_bytes!("../../../../assets/models/hero.glb")).unwrap();
    fs::write(assets.join("font.ttf"), dejavu::sans::regular()).unwrap();
    for plugin in ["stress"].into_iter().chain((case == "tilemap").then_some("tilemap")) {
        fs::write(folder.path().join("plugins").join(library_name(plugin)), library(plugin)).unwrap();
    }
    folder
}

/// Kumiki's side, in the current folder.
pub fn draw(frames: u32) -> ExitCode {
    let mark = || {
        println!();
        std::io::stdin().read_line(&mut String::new()).unwrap();
    };
    let mut canvas = Canvas::new(1280, 720).unwrap();
    mark();
    crate::start_threads();
    let (dir, profile) = (PathBuf::from("."), PathBuf::from("profile"));
    let options = GameOptions { dir, profile, seed: 0, parallel: true, builds: false, validator: own_executable() };
    let mut game = Game::open(options).unwrap();
    game.simulation.change_scene("main").unwrap();
    game.simulation.settle_assets();
    for frame in 1..=WARM_UP + frames + 2 {
        game.step();
        // Between two frames, as a window mostly draws. The last picture is of the frame that Bevy's is of.
        canvas.draw(&mut game, if frame > WARM_UP + frames + 1 { 1.0 } else { 0.5 }).unwrap();
        canvas.wait().unwrap();
        if [1, 1 + WARM_UP, 1 + WARM_UP + frames].contains(&frame) {
            mark();
        }
    }
    assert_eq!(game.simulation.problems.all(), []);
    fs::write("kumiki.png", canvas.read().unwrap().to_png()).unwrap();
    ExitCode::SUCCESS
}

struct Side {
    process: Child,
    marks: BufReader<ChildStdout>,
    started: Instant,
}

impl Side {
    fn start(program: &Path, argument: &str, frames: u32, folder: &Path) -> Self {
        let (mut command, started) = (Command::new(program), Instant::now());
        command.args([argument, &frames.to_string()]).current_dir(folder).env("RUST_LOG", "error");
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("scripts/bench-bevy has built it");
        Self { marks: BufReader::new(process.stdout.take().unwrap()), process, started }
    }

    /// Waits for the next mark. Returns the time since the start, and each thread's name and CPU time.
    fn mark(&mut self) -> (Duration, BTreeMap<u32, (String, Duration)>) {
        assert_eq!(self.marks.read_line(&mut String::new()).unwrap(), 1);
        let elapsed = self.started.elapsed();
        let threads = fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap().filter_map(|thread| {
            let thread = thread.ok()?;
            let read = |file: &str| fs::read_to_string(thread.path().join(file)).ok();
            let time = Duration::from_nanos(read("schedstat")?.split(' ').next()?.parse().ok()?);
            Some((thread.file_name().to_str()?.parse().ok()?, (read("comm")?, time)))
        });
        (elapsed, threads.collect())
    }

    fn go_on(&mut self) {
        writeln!(self.process.stdin.as_ref().unwrap()).unwrap();
    }
}

fn measure(mut side: Side, frames: u32) -> Figures {
    let id = side.process.id();
    let mut peak = 0.0;
    let [(_, at_first), (first_picture, _), (began, before), (ended, after)] = std::array::from_fn(|_| {
        let (mark, status) = (side.mark(), fs::read_to_string(format!("/proc/{id}/status")).unwrap());
        peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1).unwrap().parse().unwrap();
        side.go_on();
        mark
    });
    assert!(side.process.wait().unwrap().success());
    // The driver's queue has the name of the thread that started it.
    let is_driver = |thread: u32| {
        thread != id
            && at_first.get(&thread).is_some_and(|(name, _)| name.starts_with("llvmpipe") || *name == at_first[&id].0)
    };
    let engine = after.iter().filter(|(thread, _)| !is_driver(**thread));
    let cpu = engine.map(|(thread, (_, time))| *time - before.get(thread).map_or(Duration::ZERO, |it| it.1)).sum();
    let [cpu, whole] = [cpu, ended - began].map(|time: Duration| time.as_secs_f64() * 1e3 / f64::from(frames));
    [cpu, whole, peak / 1024.0, first_picture.as_secs_f64()]
}

/// Keeps both pictures. Returns their mean difference in percent of their brightness, at an eighth of their size.
fn compare_pictures(case: &str, folder: &Path) -> f64 {
    let [ours, theirs] = ["kumiki", "bevy"].map(|side| {
        let kept = artifact(&format!("{case}-{side}.png"));
        fs::copy(folder.join(side).with_extension("png"), &kept).unwrap();
        image::open(kept).unwrap().thumbnail_exact(160, 90).into_rgb8().into_raw()
    });
    let difference: f64 = ours.iter().zip(&theirs).map(|(ours, theirs)| f64::from(ours.abs_diff(*theirs))).sum();
    let percent = 100.0 * difference / theirs.iter().copied().map(f64::from).sum::<f64>();
    assert!(percent < 30.0, "the pictures of `{case}` differ by {percent:.0}%");
    percent
}

/// Bevy's side is its manual's fast set-up: dynamic linking, lld, and its own code at level 1 and incremental.
pub fn save_to_picture() -> Vec<Row> {
    let (folder, project) = (game("lights"), artifact("bevy-project"));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers/bevy");
    fs::create_dir_all(project.join("src")).unwrap();
    for file in ["Cargo.toml", "Cargo.lock", "src/main.rs"] {
        fs::copy(source.join(file), project.join(file)).unwrap();
    }
    let scenes = fs::read_to_string(source.join("src/scenes.rs")).unwrap();
    let edit = |rise: u32| {
        let edited = scenes.replace("RISE: f32 = 1.0", &format!("RISE: f32 = {rise}.0"));
        assert!(edited != scenes);
        fs::write(project.join("src/scenes.rs"), edited).unwrap();
        let mut side = Side::start(&source.join("run-fast"), project.to_str().unwrap(), 1, folder.path());
        side.mark();
        side.go_on();
        let (taken, _) = side.mark();
        side.process.kill().unwrap();
        side.process.wait().unwrap();
        taken
    };
    let theirs = (2..8).map(edit).min().unwrap().as_secs_f64();
    let ours = latency::fastest_edit().as_secs_f64();
    let detail = format!("{ours:.2} s to the next frame; Bevy {theirs:.2} to a new process's first");
    vec![Row {
        what: "from saving gameplay to seeing it",
        target: Target::AtMost(1.0),
        measured: ours / theirs,
        unit: "x",
        detail,
    }]
}
