//! Editing a large scene, and what the editor costs while nobody uses it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use kumiki::prelude::*;
use kumiki_host::Game;
use kumiki_host::editing::{Action, Direction};
use serde_json::Value as Json;

use crate::harness::{game_folder, open_game, own_executable};
use crate::table::{Row, Target};
use crate::timing::time;

const FRAMES: u32 = 300;
const FRAME_SECONDS: f64 = 1.0 / 60.0;
const ROUNDS: usize = 31;

fn cubes(count: usize) -> String {
    let cube =
        |it: usize| format!("\n[[object]]\nname = \"cube {it}\"\nTransform.position = [{it}, 0, 0]\nMesh = {{}}\n");
    (0..count).map(cube).collect()
}

/// The median times of one step of a drag, of undoing a drag, and of saving one. Each includes the recovery journal.
fn edit_times(count: usize) -> [f64; 3] {
    let folder = game_folder(&cubes(count));
    let mut game = open_game(&folder);
    game.start_editing("main").unwrap();
    game.enable_journal(false);
    let (name, mut times) = (format!("cube {}", count / 2), [const { Vec::new() }; 3]);
    let height = |game: &Game| {
        kumiki_host::inspect::get(
            game.simulation.world(),
            &kumiki_host::inspect::Target { object: name.clone(), path: "Transform.position.y" },
        )
    };
    let drag = |game: &mut Game, y: usize| {
        let object = game.simulation.world().find(&name).unwrap();
        let action = Action::set_field(object, "Transform", "position", kumiki::Value::of(&(Vec3::Y * y as f32)));
        time(|| {
            game.act("move", &[action]).unwrap();
            game.step_in_editor(false);
        })
    };
    for round in 1..=ROUNDS {
        times[0].extend((1..=10).map(|step| drag(&mut game, round * 100 + step)));
        times[1].push(time(|| _ = game.undo_or_redo(Direction::Undo).unwrap().unwrap()));
        assert_eq!(height(&game).unwrap(), (round - 1) as f64);
        drag(&mut game, round);
        times[2].push(time(|| _ = game.save_documents().unwrap()));
        let saved = fs::read_to_string(folder.path().join("assets/scenes/main.toml")).unwrap();
        assert!(saved.contains(&format!("= [0, {round}, 0]")));
    }
    times.map(|mut times: Vec<Duration>| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e3
    })
}

pub fn large_scene() -> Vec<Row> {
    let [small, large] = [1000, 10_000].map(edit_times);
    let names = ["dragging among 10,000 objects, against 1,000", "undoing that", "saving that"];
    let row = |index: usize| Row {
        what: names[index],
        target: Target::AtMost(3.0),
        measured: large[index] / small[index],
        unit: "x",
        detail: format!("{:.3} ms against {:.3}", large[index], small[index]),
    };
    (0..3).map(row).collect()
}

pub fn idle() -> Vec<Row> {
    let folder = game_folder(&cubes(1000));
    let mut command = Command::new(own_executable());
    command.args(["edit", "--script", "-"]).current_dir(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let server = start_display_if_absent(&mut command);
    let mut editor = command.spawn().unwrap();
    let (mut input, mut answers) =
        (editor.stdin.take().unwrap(), BufReader::new(editor.stdout.take().unwrap()).lines());
    let [before, after] = [0, 1].map(|_| {
        std::thread::sleep(Duration::from_secs(4));
        writeln!(input, "stats").unwrap();
        let stats: Json = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        ["pictures", "updates"].map(|key| stats["inspector"][key].as_f64().unwrap())
    });
    drop(input);
    assert!(editor.wait().unwrap().success() && before[0] > 0.0 && after[1] > before[1]);
    server.into_iter().for_each(|mut server| _ = (server.kill(), server.wait()));
    let detail = format!("in {} refreshes of the window", after[1] - before[1]);
    vec![Row {
        what: "pictures that an idle editor draws",
        target: Target::AtMost(0.0),
        measured: after[0] - before[0],
        unit: "",
        detail,
    }]
}

pub fn closed() -> Vec<Row> {
    let folder = game_folder(&(0..10_000).map(|index| format!("[[object]]\nname = \"{index}\"\n")).collect::<String>());
    fs::write(folder.path().join("script"), format!("step {FRAMES}\nstats\n")).unwrap();
    let mut command = Command::new(own_executable());
    command.args(["run", "--inspector", "--script", "script"]).current_dir(folder.path());
    let server = start_display_if_absent(&mut command);
    let output = command.output().unwrap();
    if let Some(mut server) = server {
        _ = (server.kill(), server.wait());
    }
    let answers = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{answers}{}", String::from_utf8_lossy(&output.stderr));
    let stats: Json = serde_json::from_str(answers.lines().last().unwrap()).unwrap();
    let [seconds, frames] = ["seconds", "pictures"].map(|key| stats["inspector"][key].as_f64().unwrap());
    assert!(frames > 0.0 && stats["inspector"]["drawn"] == false, "{stats}");
    vec![Row {
        what: "a closed editor, of a frame",
        target: Target::Under(1.0),
        measured: seconds / frames / FRAME_SECONDS * 100.0,
        unit: "%",
        detail: format!("{:.2} µs in each of {frames} pictures", seconds / frames * 1e6),
    }]
}

fn start_display_if_absent(game: &mut Command) -> Option<Child> {
    if !cfg!(target_os = "linux") || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|it| std::env::var_os(it).is_some()) {
        return None;
    }
    let server = Command::new("Xvfb").args(["-displayfd", "1", "-nolisten", "tcp"]).stdout(Stdio::piped()).spawn();
    let mut server = server.expect("without a display, this case needs Xvfb");
    let mut number = String::new();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
    game.env("DISPLAY", format!(":{}", number.trim()));
    Some(server)
}
