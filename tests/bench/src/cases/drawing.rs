//! How many draw calls a field of cubes, sprites or models takes.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value as Json;

use super::content::add_demo_art;
use crate::harness::{game_folder, own_executable};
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
    let cube = |index: i32| format!("Transform.scale = [0.6, 0.6, 0.6]\nMesh.color = \"#{:06x}\"", index * 1677);
    vec![row("draw calls for 10,000 cubes", 5.0, "each in a color of its own, with shadows", SIDE * SIDE, cube)]
}

pub fn sprites() -> Vec<Row> {
    let sprite = |index: i32| {
        let sheet = "path = \"hearts.png\", columns = 2, size = [1, 1], billboard = true";
        format!("Sprite = {{ {sheet}, frame = {index}, color = \"#{:06x}\" }}", index * 1677)
    };
    vec![row("draw calls for 10,000 sprites", 5.0, "from one sheet, each with its own tint", SIDE * SIDE, sprite)]
}

pub fn models() -> Vec<Row> {
    let model = |index: i32| format!("Model.path = \"slime.glb\"\nAnimation = {{ clip = \"idle\", time = 0.{index} }}");
    vec![row("draw calls for 1,000 copies of a model", 5.0, "each in a pose of its own, with shadows", 1000, model)]
}

fn row(what: &'static str, limit: f64, detail: &str, count: i32, components: impl Fn(i32) -> String) -> Row {
    let object = |index: i32| {
        let (x, z) = (index % SIDE - SIDE / 2, SIDE / 2 - index / SIDE);
        format!("[[object]]\nTransform.position = [{x}, 0, {z}]\n{}\n", components(index))
    };
    let (stats, image) = draw(&(0..count).map(object).collect::<String>());
    let (_, image_of_one) = draw(&object(SIDE / 2));
    assert_eq!((&stats["objects"], &stats["problems"]), (&Json::from(count + 2), &Json::Array(Vec::new())));
    assert!(image.len() > image_of_one.len() * 2, "the picture does not show them");
    let measured = stats["draw_calls"].as_f64().unwrap();
    Row { what, target: Target::AtMost(limit), measured, unit: "", detail: detail.to_owned() }
}

/// The `stats` after a screenshot, and its PNG.
fn draw(objects: &str) -> (Json, Vec<u8>) {
    let folder = game_folder(&[CAMERA_AND_SUN, objects].concat());
    let folder: &Path = folder.path();
    add_demo_art(folder);
    fs::write(folder.join("script"), "step 1\nscreenshot shot.png\nstats\n").unwrap();
    let mut command = Command::new(own_executable());
    let output = command.args(["run", "--headless", "--script", "script"]).current_dir(folder).output().unwrap();
    let answers = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{answers}{}", String::from_utf8_lossy(&output.stderr));
    let stats = serde_json::from_str(answers.lines().last().unwrap()).unwrap();
    (stats, fs::read(folder.join("shot.png")).unwrap())
}
