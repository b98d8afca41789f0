//! Saves hold larger tables of plain data as bytes, which must behave as the value encoding does.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Game, Session, plugin_from_source};

const OBJECTS: i64 = 6;

fn library(fields: &str, moods: &str) -> PathBuf {
    let source = format!(
        "use kumiki::prelude::*;
        kumiki::plugin!();
        #[derive(Clone, Copy, Default, Field)]
        #[repr(u8)]
        enum Mood {{ #[default] {moods} }}
        #[component]
        #[derive(Default)]
        struct Cell {{ {fields}, is_on: bool, wide: u64, letter: char, mood: Mood, pair: [i16; 2], friend: Object, image: Asset, tint: Color, turn: Quat }}"
    );
    plugin_from_source("game", &source)
}

fn original() -> PathBuf {
    library("small: i8, old: f32", "Calm, Angry = 200")
}

fn game(library: &std::path::Path) -> Game {
    let cell = |index: i64| {
        format!(
            "[[object]]\nname = 'cell {index}'\nTransform.position = [{index}, 2, 3]\ngame.Cell = {{ small = {}, old = 0.5, is_on = {}, \
            wide = {}, letter = 'é', mood = '{}', pair = [-300, {index}], friend = 'cell {}', image = '{}.png', tint = '#ff8000', turn = [0, 90, 0] }}\n",
            -index,
            index % 2 == 0,
            i64::MAX - index,
            ["calm", "angry"][index as usize % 2],
            (index + 1) % OBJECTS,
            index % 3,
        )
    };
    Game::new(&(0..OBJECTS).map(cell).collect::<String>(), &[library])
}

fn cells(session: &mut Session) -> Vec<Value> {
    (0..OBJECTS).map(|index| session.get(&format!("\"cell {index}\""), "game.Cell")).collect()
}

/// The save, and what it must bring back.
fn saved(game: &Game) -> (PathBuf, Vec<Value>) {
    let (mut session, file) = (game.start(), game.path().join("cells.save"));
    session.set("\"cell 1\"", "game.Cell.old", 7);
    session.ok(&format!("save {}", file.display()));
    let names = std::fs::read(&file).unwrap().windows(6).filter(|it| it == b"letter").count();
    assert!(names < OBJECTS as usize, "the column is not packed");
    (file, cells(&mut session))
}

#[test]
fn every_kind_of_plain_field_comes_back_in_another_process() {
    let game = game(&original());
    let (file, expected) = saved(&game);
    assert_eq!(
        (&expected[1]["small"], &expected[1]["old"], &expected[1]["image"]),
        (&json!(-1), &json!(7.0), &json!("1.png"))
    );
    assert_eq!(cells(&mut game.start_with("run", &["--load", file.to_str().unwrap()])), expected);
}

#[test]
fn it_migrates_by_name_and_keeps_what_does_not_fit_until_it_does() {
    let game = game(&original());
    let (file, expected) = saved(&game);
    let again = game.path().join("again.save");

    game.install(&library("new: u16, small: i64", "Sleepy, Angry, Calm"));
    let mut session = game.start_with("run", &["--load", file.to_str().unwrap()]);
    let mut migrated = expected.clone();
    for cell in &mut migrated {
        cell.as_object_mut().unwrap().remove("old");
        cell["new"] = json!(0);
    }
    assert_eq!(cells(&mut session), migrated);
    session.ok(&format!("save {}", again.display()));

    game.remove("game");
    let mut without = game.start_with("run", &["--load", again.to_str().unwrap()]);
    without.ok(&format!("save {}", again.display()));

    game.install(&original());
    assert_eq!(cells(&mut game.start_with("run", &["--load", again.to_str().unwrap()])), expected);
}

#[test]
fn it_outlasts_the_absence_of_its_plugin() {
    let game = game(&original());
    let (file, expected) = saved(&game);
    game.remove("game");
    game.start_with("run", &["--load", file.to_str().unwrap()]).ok(&format!("save {}", file.display()));
    game.install(&original());
    assert_eq!(cells(&mut game.start_with("run", &["--load", file.to_str().unwrap()])), expected);
}
