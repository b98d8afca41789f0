//! What was made for the first release goes on working. The files are in `tests/frozen`.

use std::fs;
use std::path::{Path, PathBuf};

use kumiki::{InputButton, Key, MouseButton, PadButton};
use serde_json::{Value, json};

use crate::support::{Game, Session, assert_mentions, plugin_from_source, workspace};

fn frozen(file: &str) -> PathBuf {
    workspace().join("tests/frozen").join(file)
}

fn read(file: &str) -> String {
    fs::read_to_string(frozen(file)).unwrap()
}

fn veteran() -> PathBuf {
    plugin_from_source("veteran", &(read("abi_1.rs") + &read("veteran.rs")))
}

const BARRACKS: &str = "\
    [[object]]\nname = 'old'\nTransform = {}\nveteran.Ticker.count = 2\n\
    [[object]]\nname = 'older'\nTransform = {}\nveteran.Ticker = {}\n";

#[test]
fn a_library_built_on_the_first_abi_runs() {
    let mut session = Game::new(BARRACKS, &[&veteran()]).start();
    let answers = "old in main of main: doubled Some(42), frame 0, path models/flag.glb, screen [1280.0, 720.0], \
        clip 0, volume 1, saved false";
    assert_mentions(&session.take_log().concat(), &[answers]);
    session.step(5);
    session.tap("Space");
    session.expect("old", "veteran.Ticker.count", 8);
    session.expect("older", "Transform.position", json!([3, 0, 0]));
    session.expect("recruit", "Transform.position", json!([0, 1.1, 0]));
    session.expect("recruit", "veteran.Pokes.count", 13);
    assert_eq!(session.object("recruit")["parent"], "old");
    let [red, green, blue] = session.screenshot().at(640, 360);
    assert!(red > 100 && green < 60 && blue < 60, "the effect's cube is not there: {red} {green} {blue}");
    session.assert_no_problems();
}

#[test]
fn a_library_built_on_the_first_abi_keeps_its_data_and_its_tasks_through_a_reload_and_a_load() {
    let game = Game::new(BARRACKS, &[&veteran()]);
    let (mut session, save) = (game.start(), game.path().join("slot.save"));
    session.step(10);
    game.install_rebuilt(&veteran(), 1);
    session.rescan();
    session.ok(&format!("save {}", save.display()));
    for _ in 0..2 {
        session.step(10);
        assert_eq!(session.dump()["resources"]["veteran.Total"]["count"], 0);
        session.step(1);
        assert_eq!(session.dump()["resources"]["veteran.Total"]["count"], 2);
        session.expect("older", "veteran.Ticker.count", 21);
        session.ok(&format!("load {}", save.display()));
    }
    let stats = session.stats();
    assert_eq!((&stats["plugins"][0]["build"], &stats["effects"]), (&json!(2), &json!(2)));
    session.assert_no_problems();
}

#[test]
fn every_button_keeps_its_number() {
    let line = |kind: &str, name: &str, button: InputButton| format!("{kind} {name} {}", button.code());
    let keys = Key::ALL.iter().map(|&it| line("Key", it.name(), it.into()));
    let mouse = MouseButton::ALL.iter().map(|&it| line("MouseButton", it.name(), it.into()));
    let pad = PadButton::ALL.iter().map(|&it| line("PadButton", it.name(), it.into()));
    let (current, first): (Vec<String>, String) = (keys.chain(mouse).chain(pad).collect(), read("buttons.txt"));
    assert_eq!(first.lines().filter(|line| !current.iter().any(|it| it == line)).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(first.lines().count(), 131);
}

fn settlers() -> Game {
    let game = Game::new("", &[&plugin_from_source("settler", &read("settler.rs"))]);
    game.copy_in(&frozen("game"), Path::new(""));
    game
}

/// `now` may have more than `then`, such as a new field of a built-in component.
#[track_caller]
fn assert_within(then: &Value, now: &Value, place: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then.iter().for_each(|(key, value)| {
            assert_within(
                value,
                now.get(key).unwrap_or_else(|| panic!("{place} has no {key}")),
                &format!("{place}.{key}"),
            );
        }),
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            (0..then.len()).for_each(|index| assert_within(&then[index], &now[index], &format!("{place}[{index}]")));
        }
        (Value::Number(then), Value::Number(now)) => {
            assert!((then.as_f64().unwrap() - now.as_f64().unwrap()).abs() < 1e-6, "{place} was {then}, and is {now}");
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}

/// Ignores the profile, which is in no save.
#[track_caller]
fn assert_world(session: &mut Session, file: &str) {
    let mut then: Value = serde_json::from_str(&read(file)).unwrap();
    then["resources"].as_object_mut().unwrap().remove("settler.Record");
    assert_within(&then, &session.dump(), file);
}

#[test]
fn settings_a_scene_a_prefab_and_a_profile_of_the_first_release_open_whole() {
    let game = settlers();
    game.copy_in(&frozen("profile"), Path::new("profile"));
    let mut session = game.start_with("run", &["--profile", &game.path().join("profile").display().to_string()]);
    assert_world(&mut session, "start.json");
    assert_eq!(session.dump()["resources"]["settler.Record"]["huts"], 2);
    session.assert_no_problems();
}

#[test]
fn a_save_of_the_first_release_opens_whole_and_goes_on_as_it_did() {
    let mut session = settlers().start_with("run", &["--load", &frozen("midway.save").display().to_string()]);
    assert_world(&mut session, "midway.json");
    let stats = session.stats();
    assert_eq!([&stats["coroutines"], &stats["effects"]], [1, 1]);
    for line in ["press D", "step 1", "press Space", "step 39"] {
        session.ok(line);
    }
    assert_world(&mut session, "end.json");
    session.assert_no_problems();
}

#[test]
fn a_recording_of_the_first_release_plays_as_it_was_recorded() {
    let mut session = settlers().start_with("run", &["--replay", &frozen("whole.rec").display().to_string()]);
    assert_eq!(session.ok("step 1000")["ended"], true);
    assert_world(&mut session, "end.json");
    assert!(session.finish().success(), "{}", session.stderr());
    assert_mentions(&session.stderr(), &["replayed 70 frames, all as recorded"]);
}

fn rangers(option: &str, file: &str) -> Session {
    let game = Game::new("", &[&plugin_from_source("ranger", &read("ranger/ranger.rs"))]);
    game.copy_in(&frozen("ranger/game"), Path::new(""));
    game.start_with("run", &[option, &frozen(file).display().to_string()])
}

#[test]
fn coroutines_that_the_first_release_saved_in_every_kind_of_wait_go_on_as_they_did() {
    let mut session = rangers("--load", "ranger/midway.save");
    session.step(60);
    assert_world(&mut session, "ranger/end.json");
    session.assert_no_problems();
}

#[test]
fn a_recording_of_the_first_release_with_a_save_and_a_load_in_it_plays_as_it_was_recorded() {
    let mut session = rangers("--replay", "ranger/saving.rec");
    assert_eq!(session.ok("step 1000")["ended"], true);
    assert_world(&mut session, "ranger/saving.json");
    assert!(session.finish().success(), "{}", session.stderr());
    assert_mentions(&session.stderr(), &["replayed 37 frames, all as recorded"]);
}

#[test]
fn what_the_first_release_had_suspended_in_a_save_wakes_and_no_coroutine_begins_again() {
    let mut session = rangers("--load", "ranger/faults.save");
    session.step(3);
    session.expect("cub", "ranger.Cub", serde_json::json!({"updates": 4, "processed": 4, "gifts": 11, "woke": true}));
    assert_mentions(&session.problem("coroutine-held").message, &["ranger.hoard", "kept no journal"]);
}
