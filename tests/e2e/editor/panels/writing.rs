//! Writing values back to scene and prefab files.

use std::fs;

use serde_json::json;

use super::watched;
use crate::support::{Game, Session, assert_mentions};

const MAIN: &str = "assets/scenes/main.toml";
const CART: &str = "assets/prefabs/cart.toml";

fn read(game: &Game, file: &str) -> String {
    fs::read_to_string(game.path().join(file)).unwrap()
}

#[track_caller]
fn tune(session: &mut Session, target: &str, value: &str, file: &str) {
    session.ok(&format!("set {target} {value}"));
    session.ok(&format!("write {target} {file}"));
}

/// Each case is what an object says, a field, its new value, and what the object must say afterwards.
#[rustfmt::skip]
const CASES: &[[&str; 4]] = &[
    ["Transform.position   = [ 1,2.50, 3 ] # why", "Transform.position.x", "0.1", "Transform.position   = [ 0.1,2.50, 3 ] # why"],
    ["Transform.scale = [2, 2, 2] # a\nMesh.shape = 'cube'", "Transform.rotation", "[0, -45, 10.5]",
     "Transform.scale = [2, 2, 2] # a\nTransform.rotation = [0, -45, 10.5]\nMesh.shape = 'cube'"],
    ["Mesh = { shape = 'cube' }", "Mesh.color", "\"#ff8000\"", "Mesh = { shape = 'cube', color = \"#ff8000\" }"],
    ["Mesh = {}", "Mesh.color", "[0.1, 0.3, 0.5]", "Mesh = { color = [0.1, 0.3, 0.5] }"],
    ["[object.Mesh] # look", "Mesh.shape", "\"sphere\"", "[object.Mesh] # look\nshape = \"sphere\""],
    ["[object.Mesh]\n  shape = 'cube'", "Transform.position", "[1, 2, 3]", "Transform.position = [1, 2, 3]\n[object.Mesh]\n  shape = 'cube'"],
    ["[object.watched.Dials]\n  speed = 1.0", "watched.Dials.mood", "\"VeryAngry\"", "[object.watched.Dials]\n  speed = 1.0\n  mood = \"very_angry\""],
    ["\"watched.Dials\".pace = 1.0", "watched.Dials.speed", "4", "\"watched.Dials\".pace = 4.0"],
    ["watched.Dials.title = 'a'", "watched.Dials.title", "\"#007 \\\"組\\\"\\n\"", "watched.Dials.title = \"#007 \\\"組\\\"\\n\""],
    ["watched.Dials.title = 'a'", "watched.Dials.title", "\"1.50\"", "watched.Dials.title = '1.50'"],
    ["watched.Dials.mood = 'calm'", "watched.Dials.mood", "{\"Hunting\": {\"range\": 2}}", "watched.Dials.mood = { hunting = { range = 2 } }"],
    ["watched.Dials.mood.hunting.range = 2\n# end", "watched.Dials.mood", "\"calm\"", "watched.Dials.mood = \"calm\"\n# end"],
    ["watched.Dials = {}", "watched.Dials.friend", "\"case0\"", "watched.Dials = { friend = \"case0\" }"],
    ["watched = { Dials.speed = 1, Dials.friend = 'case0' }", "watched.Dials.friend", "null", "watched = { Dials.speed = 1 }"],
    ["watched.Dials.stops = [\n  1, # one\n  2, # two\n]", "watched.Dials.stops", "[5, 2, 3, 4]", "watched.Dials.stops = [\n  5, # one\n  2, # two\n  3,\n  4,\n]"],
    ["watched.Dials.friend = 'case0'", "watched.Dials.friend", "null", "watched.Dials = {}"],
    ["watched.Dials.stops = [1, 2, 3]", "watched.Dials.stops", "[1]", "watched.Dials.stops = [1]"],
    ["watched.Dials.prices = { a = 1, b = 2 }", "watched.Dials.prices", "{\"b\": 2, \"c d\": 3}", "watched.Dials.prices = { b = 2, \"c d\" = 3 }"],
];

#[test]
fn a_value_is_written_in_the_files_own_style_and_encoding_and_nothing_else_changes() {
    let scene = |column: usize| {
        let object = |(index, case): (usize, &[&str; 4])| {
            format!("# 組\n[[object]]\nname = 'case{index}'\n{}\n\n", case[column])
        };
        CASES.iter().enumerate().map(object).collect::<String>().trim_end().to_owned()
    };
    let encodings: [fn(String) -> Vec<u8>; 3] = [
        String::into_bytes,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let game = Game::new("", &[&watched(&[])]);
        let file = game.write(MAIN, encode(scene(0)));
        let mut session = game.start();
        for (index, [_, field, value, _]) in CASES.iter().enumerate() {
            tune(&mut session, &format!("case{index} {field}"), value, "");
        }
        let (written, expected) = (fs::read(file).unwrap(), encode(scene(3)));
        assert!(written == expected, "{}", String::from_utf8_lossy(&written));
        session.rescan();
        session.assert_no_problems();
        assert_eq!(session.dump(), game.start().dump());
    }
}

#[test]
fn an_object_of_a_prefab_goes_to_the_file_that_is_chosen() {
    let scene = "[[object]]\nname = 'a'\nprefab = 'cart'\nTransform.position = [5, 0, 0]\n\n[[object]]\nname = 'b'\nprefab = 'cart'\n";
    let cart = "watched.Dials.speed = 1\n\n[[object]]\nname = 'wheel'\nprefab = 'disc'\n";
    let game = Game::new(scene, &[&watched(&[])]);
    game.write(CART, cart);
    game.write("assets/prefabs/disc.toml", "[[object]]\nMesh.shape = 'sphere'\n");
    let mut session = game.start();
    let files = [("scenes/main.toml", true), ("prefabs/cart.toml", true), ("prefabs/disc.toml", false)];
    assert_eq!(session.ok("files a/wheel")["files"], json!(files.map(|it| json!({ "file": it.0, "override": it.1 }))));

    tune(&mut session, "a/wheel Mesh.color", "\"#ff0000\"", "scene");
    let scene = scene.replace("0]\n", "0]\n\"/wheel\".Mesh.color = \"#ff0000\"\n");
    assert_eq!(read(&game, MAIN), scene);
    tune(&mut session, "b/wheel Mesh.color", "\"#0000ff\"", "disc");
    assert_eq!(
        read(&game, "assets/prefabs/disc.toml"),
        "[[object]]\nMesh.shape = 'sphere'\nMesh.color = \"#0000ff\"\n"
    );
    session.expect("a/wheel", "Mesh.color", "#ff0000");

    // Neither the place that the scene gives nor the one that code gives belongs in the prefab.
    session.tap("S");
    session.set("a", "Transform.scale", json!([2, 2, 2]));
    let written = session.ok("write a Transform prefab");
    assert_eq!(json!([written["fields"], written["line"]]), json!([["Transform.scale"], 2]));
    session.expect("b", "Transform.scale", json!([2, 2, 2]));
    assert_eq!(session.ok("write cart Transform")["fields"], json!([]));
    tune(&mut session, "cart watched.Dials.speed", "3", "");
    assert_eq!(read(&game, CART), cart.replace("= 1\n", "= 3\nTransform.scale = [2, 2, 2]\n"));
    session.expect("a", "watched.Dials.speed", 3);
    assert_mentions(&session.error("write cart Transform scene"), &["only to prefabs/cart.toml"]);
    assert_mentions(&session.error("write stray Transform"), &["`stray` came from no scene or prefab"]);
    assert_eq!(read(&game, MAIN), scene);
    session.assert_no_problems();
}

#[test]
fn the_reload_that_follows_does_not_set_play_back() {
    let game = Game::new("[[object]]\nname = 'hero'\nwatched.Counter = {}\n", &[&watched(&[])]);
    let mut session = game.start();
    session.step(5);
    session.ok("write hero watched.Counter");
    session.step(5);
    session.rescan();
    session.expect("hero", "watched.Counter.count", 10);
    assert_eq!(read(&game, MAIN), "[[object]]\nname = 'hero'\nwatched.Counter = { count = 5 }\n");
}

#[test]
fn a_refusal_changes_neither_the_file_nor_the_world() {
    let scene = "[[object]]\nname = 'a'\nprefab = 'cart'\nMesh = {}\n";
    let game = Game::new(scene, &[&watched(&[])]);
    game.write(CART, "watched.Dials.friend = 'wheel'\n[[object]]\nname = 'wheel'\n");
    let mut session = game.start();
    session.ok("set a watched.Dials.friend null");
    session.set("a", "watched.Dials.speed", 9);
    session.set("a", "Mesh.color.r", 4);
    for (text, line, why) in [
        (scene, "write a watched.Dials", "`watched.Dials.friend`: it would read back as \"wheel\""),
        (scene, "write a Mesh.color", "each from 0 to 1"),
        (scene, "write a watched.Dials.sped", "did you mean `speed`"),
        ("[[object]]\nname = 'a\n", "write a watched.Dials.speed", "main.toml:2: this is not valid TOML"),
        (&format!("[[object]]\nname = 'new'\n{scene}"), "write a watched.Dials.speed", "has changed since"),
    ] {
        game.write(MAIN, text);
        assert_mentions(&session.error(line), &[why]);
        assert_eq!(read(&game, MAIN), text);
    }
    session.rescan();
    session.ok("write a watched.Dials.speed");
    assert_eq!(read(&game, MAIN), format!("[[object]]\nname = 'new'\n{scene}watched.Dials.speed = 9\n"));
}
