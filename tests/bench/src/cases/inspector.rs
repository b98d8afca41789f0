//! The time that the inspector adds to a rendered frame, by its own clock, in a real window.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value as Json;

use crate::harness::{game_folder, own_executable};
use crate::table::{Row, Target};

const FRAMES: u32 = 300;
const FRAME_SECONDS: f64 = 1.0 / 60.0;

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
        what: "a closed inspector, of a frame",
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
