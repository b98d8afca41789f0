//! The same game gives the same world, and only a parallel loop uses more threads.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Game, ScriptedGame, object, plugin, scripted_plugin};

/// The world of two colonies whose libraries have these file names. `between` runs every ten frames.
fn colonies(files: [&str; 2], flags: &[&str], between: impl Fn(&Game) -> String) -> Value {
    let game = Game::new("", &[]);
    game.install_as(&plugin("black", "chaotic_world", &[]), files[0]);
    game.install_as(&plugin("red", "chaotic_world", &[]), files[1]);
    let mut session = game.start_with("run", flags);
    session.ok("press D");
    for _ in 0..6 {
        session.step(10);
        session.ok(&between(&game));
    }
    session.assert_no_problems();
    assert!(session.stats()["objects"].as_u64().unwrap() > 100);
    session.dump()
}

fn undisturbed(_: &Game) -> String {
    "stats".into()
}

#[test]
fn the_world_is_the_same_whatever_the_threads_and_the_file_names() {
    let first = colonies(["a", "b"], &["--seed", "7", "--threads", "1"], undisturbed);
    assert!(first == colonies(["a", "b"], &["--seed", "7", "--threads", "1"], undisturbed));
    assert!(first == colonies(["a", "b"], &["--seed", "7", "--threads", "3"], undisturbed));
    assert!(first == colonies(["b", "a"], &["--seed", "7", "--threads", "1"], undisturbed));
}

#[test]
fn the_world_is_the_same_however_often_it_is_drawn() {
    let screenshot = |game: &Game| format!("screenshot {}", game.path().join("shot.png").display());
    assert!(colonies(["a", "b"], &[], screenshot) == colonies(["a", "b"], &[], undisturbed));
}

#[test]
fn the_seed_decides_the_world_and_is_zero_when_headless() {
    let unseeded = colonies(["a", "b"], &[], undisturbed);
    assert!(unseeded == colonies(["a", "b"], &["--seed", "0"], undisturbed));
    assert!(unseeded != colonies(["a", "b"], &["--seed", "1"], undisturbed));
}

#[test]
fn time_is_counted_in_frames() {
    let mut run = ScriptedGame::new(&[]);
    run.step(119);
    assert_eq!(run.perform("ask frame; ask delta; ask unscaled_time").answers(), ["120", "1", "120"]);
}

#[test]
fn each_plugin_has_its_own_random_numbers() {
    let mut alone = ScriptedGame::new(&[]);
    let expected = [alone.ask("random"), alone.ask("random")];
    assert_ne!(expected[0], expected[1]);

    let mut run = ScriptedGame::of(&["alpha", "beta"], &[]);
    run.queue("beta", "ask random");
    let of_beta = run.frame().answers().concat();
    assert_ne!(of_beta, expected[0]);
    assert_eq!([run.ask("random"), run.ask("random")], expected);
}

#[test]
fn a_reload_does_not_disturb_random_numbers() {
    let mut steady = ScriptedGame::new(&[]);
    let expected = [steady.ask("random"), steady.ask("random")];

    let mut run = ScriptedGame::new(&[]);
    let first = run.ask("random");
    run.game.install_rebuilt(&scripted_plugin("alpha"), 1);
    run.rescan();
    assert_eq!(run.stats()["plugins"][0]["build"], 2);
    assert_eq!([first, run.ask("random")], expected);
}

#[test]
fn random_numbers_cover_their_range_and_stay_in_it() {
    let game = Game::new("", &[&scripted_plugin("alpha")]);
    let mut run = ScriptedGame::running(game.start_with("run", &["--seed", "3"]), game);
    let dice = run.perform("repeat 200 ask die");
    assert_eq!(BTreeSet::from_iter(dice.answers()), BTreeSet::from(["1", "2", "3", "4", "5", "6"]));
    let fractions = run.perform("repeat 200 ask fraction");
    let tenths = fractions.answers().into_iter().map(|answer| (answer.parse::<f64>().unwrap() * 10.0).floor() as i32);
    assert_eq!(BTreeSet::from_iter(tenths), BTreeSet::from_iter(0..10));
}

fn census(threads: u64, cells: u64) -> Value {
    let game = Game::new(&object("hive", &[&format!("threads.Hive.cells = {cells}")]), &[]);
    game.install(&plugin("threads", "threads", &[]));
    let mut session = game.start_with("run", &["--threads", &threads.to_string()]);
    session.set("-", "threads.Census.wait_for_threads", threads.min(cells));
    session.step(3);
    session.assert_no_problems();
    session.get("-", "threads.Census")
}

#[test]
fn a_parallel_loop_visits_each_match_once() {
    for (threads, cells) in [(1, 1001), (2, 1001), (2, 3), (2, 1), (2, 0)] {
        let census = census(threads, cells);
        assert!(census["cells"] == cells && census["wrong_cells"] == 0, "{threads} threads: {census}");
    }
}

#[test]
fn only_a_parallel_loop_uses_more_than_one_thread() {
    let (one, two) = (census(1, 1001), census(2, 1001));
    assert_eq!(one["loop_threads"], 1);
    assert!(two["loop_threads"].as_u64().unwrap() >= 2, "{two}");
    assert_eq!(two["callback_threads"], 1);
}
