//! What the timeline and a recording add to the demo's `arena`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use kumiki_host::{Game, GameOptions};
use tempfile::TempDir;

use crate::harness::{artifact, library_name, own_executable};
use crate::table::{Row, Target};
use crate::timing::{FRAME_MILLISECONDS, best_times, time};

/// Long enough for the timeline to be full.
const FRAMES: u32 = 2400;

pub fn arena() -> Vec<Row> {
    let folder = demo();
    let mut size = 0;
    let [bare, kept] = best_times(
        3,
        [&mut || play(folder.path(), false).0, &mut || {
            let (duration, bytes) = play(folder.path(), true);
            size = bytes;
            duration
        }],
    );
    let [unrecorded, recorded] =
        best_times(3, [&mut || run(folder.path(), &[]), &mut || run(folder.path(), &["--record", "run.rec"])]);
    run(folder.path(), &["--replay", "run.rec"]);
    let file = fs::metadata(folder.path().join("run.rec")).unwrap().len();
    let row = |what, without: f64, with: f64, bytes: f64| {
        let [without, with] = [without, with].map(|nanoseconds| nanoseconds / 1e6 / f64::from(FRAMES));
        Row {
            what,
            target: Target::Under(5.0),
            measured: (with - without) / FRAME_MILLISECONDS * 100.0,
            unit: "%",
            detail: format!("a frame takes {with:.3} ms with it and {without:.3} ms without; {:.1} MB", bytes / 1e6),
        }
    };
    vec![
        row("timeline in arena, of real time", bare, kept, size as f64),
        row("recording in arena, of real time", unrecorded, recorded, file as f64),
    ]
}

/// The time of the frames, and the timeline's memory.
fn play(dir: &Path, keeps_timeline: bool) -> (Duration, usize) {
    let (dir, profile) = (dir.to_owned(), dir.join("profile"));
    let options = GameOptions { dir, profile, seed: 0, parallel: false, builds: false, validator: own_executable() };
    let mut game = Game::open(options).unwrap();
    game.simulation.change_scene("arena").unwrap();
    if keeps_timeline {
        game.enable_timeline();
    }
    let duration = time(|| (0..FRAMES).for_each(|_| game.step()));
    assert_eq!(game.simulation.problems.all(), []);
    assert_eq!(game.seek(u64::from(FRAMES) - 1800).is_ok(), keeps_timeline);
    (duration, game.timeline_bytes())
}

fn run(dir: &Path, flags: &[&str]) -> Duration {
    let mut command = Command::new(own_executable());
    command
        .args(["run", "--headless", "--scene", "arena", "--frames", &FRAMES.to_string()])
        .args(flags)
        .current_dir(dir);
    time(|| {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    })
}

/// The demo, with the libraries that `scripts/bench` has built.
pub fn demo() -> TempDir {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), tempfile::tempdir().unwrap());
    fs::copy(root.join("kumiki.toml"), folder.path().join("kumiki.toml")).unwrap();
    copy_folder(&root.join("assets"), &folder.path().join("assets"));
    fs::create_dir(folder.path().join("plugins")).unwrap();
    for entry in fs::read_dir(root.join("plugins")).unwrap().flatten().filter(|it| it.path().is_dir()) {
        let library = library_name(&entry.file_name().to_string_lossy());
        fs::copy(artifact(&library), folder.path().join("plugins").join(library)).expect("scripts/bench has built it");
    }
    folder
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().flatten() {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
    }
}
