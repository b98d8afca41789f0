//! How many draw calls a field of cubes takes.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value as Json;

use crate::stage::{game_folder, own_executable};
use crate::table::{Row, Target};

const SIDE: i32 = 100;

const CAMERA_AND_SUN: &str = "
[[object]]
name = \"camera\"
Transform = { position = [0, 130, 130], rotation = [-45, 0, 0] }
Camera = {}

[[object]]
name = \"sun\"
Transform.rotation = [-50, -40, 0]
Sun = {}
";

pub fn cubes() -> Vec<Row> {
    let cube = |index: i32| {
        let (x, z) = (index % SIDE - SIDE / 2, index / SIDE - SIDE / 2);
        let transform = format!("Transform = {{ position = [{x}, 0, {z}], scale = [0.6, 0.6, 0.6] }}");
        format!("[[object]]\nname = \"{index}\"\n{transform}\nMesh.color = \"#{:06x}\"\n", index * 1677)
    };
    let (stats, picture) = draw(&(0..SIDE * SIDE).map(cube).collect::<String>());
    let (_, picture_of_one) = draw(&cube(SIDE * SIDE / 2));
    assert_eq!(stats["objects"], SIDE * SIDE + 2);
    assert!(picture.len() > picture_of_one.len() * 4, "the picture does not show the cubes");
    vec![Row {
        what: "draw calls for 10,000 cubes",
        target: Target::AtMost(5.0),
        measured: stats["draw_calls"].as_f64().unwrap(),
        unit: "",
        detail: "each in a color of its own, with shadows".to_owned(),
    }]
}

/// The `stats` after a screenshot, and its PNG.
fn draw(cubes: &str) -> (Json, Vec<u8>) {
    let folder = game_folder(&[CAMERA_AND_SUN, cubes].concat());
    let folder: &Path = folder.path();
    fs::write(folder.join("script"), "step 1\nscreenshot cubes.png\nstats\n").unwrap();
    let mut command = Command::new(own_executable());
    let output = command.args(["run", "--headless", "--script", "script"]).current_dir(folder).output().unwrap();
    let answers = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{answers}{}", String::from_utf8_lossy(&output.stderr));
    let stats = serde_json::from_str(answers.lines().last().unwrap()).unwrap();
    (stats, fs::read(folder.join("cubes.png")).unwrap())
}
