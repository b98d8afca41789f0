//! Saves: the whole world in a file.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Game, Session, assert_mentions, plugin};

const SCENE: &str = "[[layer]]\nname = 'town'\n[[layer]]\nname = 'fields'\n\
    [[object]]\nname = 'clock'\nlayer = 'fields'\nticker.Ticker.ticks = 7\n";

fn village() -> Game {
    Game::new(SCENE, &[&plugin("village", "saved_world", &[]), &plugin("colony", "chaotic_world", &[])])
}

fn clock() -> Game {
    Game::new(SCENE, &[&plugin("ticker", "counts_frames", &[]), &plugin("clerk", "saves_and_profile", &[])])
}

#[track_caller]
fn save(session: &mut Session, game: &Game, name: &str) -> PathBuf {
    let file = game.path().join(name);
    session.ok(&format!("save {}", file.display()));
    file
}

#[track_caller]
fn load(session: &mut Session, file: &Path) {
    session.ok(&format!("load {}", file.display()));
}

fn start_from(game: &Game, file: &Path) -> Session {
    game.start_with("run", &["--load", file.to_str().unwrap()])
}

/// All that can be seen of a game at one moment.
#[derive(PartialEq)]
struct Moment {
    log: Vec<String>,
    dump: Value,
    save: Vec<u8>,
}

/// The game as it is, and at several moments over the next 40 frames.
fn future(session: &mut Session, game: &Game) -> Vec<Moment> {
    let moment = |frames| {
        session.step(frames);
        let save = fs::read(save(session, game, "later.save")).unwrap();
        Moment { log: session.take_log(), dump: session.dump(), save }
    };
    [0, 1, 2, 37].map(moment).into()
}

#[track_caller]
fn assert_same_future(found: &[Moment], expected: &[Moment]) {
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(found.log, expected.log, "at moment {index}");
        for part in ["layers", "resources", "objects", "scene"] {
            assert_eq!(found.dump[part], expected.dump[part], "at moment {index}");
        }
        assert!(found.save == expected.save, "the saves differ at moment {index}");
    }
}

#[test]
fn a_game_loaded_in_a_new_process_goes_on_bit_for_bit_with_no_start_stop_or_repeated_hook() {
    let game = village();
    for (seed, frames) in [("1", 0), ("2", 1), ("3", 45), ("4", 90), ("5", 150)] {
        let mut original = game.start_with("run", &["--seed", seed]);
        original.step(frames);
        let file = save(&mut original, &game, "first.save");
        original.take_log();
        let expected = future(&mut original, &game);
        let mut loaded = start_from(&game, &file);
        assert_same_future(&future(&mut loaded, &game), &expected);
        assert_eq!(loaded.step(0), frames + 40);
        let codes: Vec<_> = loaded.all_problems().into_iter().map(|problem| problem.code).collect();
        assert!(!codes.iter().any(|code| code.starts_with("callback-") || code.starts_with("coroutine-")), "{codes:?}");
    }
}

#[test]
fn a_game_that_is_saved_and_loaded_again_and_again_ends_like_one_that_never_was() {
    let game = Game::new("[[layer]]\nname = 'a'\n[[layer]]\nname = 'b'\n", &[&plugin("village", "saved_world", &[])]);
    for seed in ["10", "16", "17"] {
        let [mut straight, mut broken] = [(); 2].map(|()| game.start_with("run", &["--seed", seed]));
        for _ in 0..7 {
            assert_eq!(straight.step(40), broken.step(40));
            let file = save(&mut broken, &game, "first.save");
            load(&mut broken, &file);
        }
        assert_same_future(&future(&mut broken, &game), &future(&mut straight, &game));
    }
}

#[test]
fn the_village_has_everything_that_a_save_must_hold() {
    let mut session = village().start_with("run", &["--seed", "4"]);
    session.step(90);
    let (dump, stats) = (session.dump(), session.stats());
    let any = |list: &str, test: fn(&Value) -> bool| dump[list].as_array().unwrap().iter().any(test);
    assert!(any("objects", |object| object["parent"].is_string()));
    assert!(any("objects", |object| object["active"] == false));
    assert!(any("objects", |object| object["disabled"] != json!([])));
    assert!(any("layers", |layer| layer["time_scale"] != 1.0));
    assert!(any("layers", |layer| layer["draws"] != 0));
    assert!(stats["coroutines"].as_u64() > Some(20));
    let chronicle = &dump["resources"]["village.Chronicle"];
    assert!(chronicle["letters_read"] != 0 && chronicle["errands_done"] != 0, "{chronicle}");
}

#[test]
fn a_load_into_a_game_that_has_gone_another_way_leaves_no_trace_of_that() {
    let game = village();
    let mut original = game.start();
    original.step(70);
    let file = save(&mut original, &game, "first.save");
    original.take_log();
    let expected = future(&mut original, &game);
    let mut other = game.start_with("run", &["--seed", "9"]);
    other.step(120);
    other.take_log();
    for session in [&mut original, &mut other] {
        load(session, &file);
        assert_same_future(&future(session, &game), &expected);
    }
}

#[test]
fn data_of_an_absent_plugin_passes_through_a_save_and_comes_alive() {
    let game = village();
    let mut original = game.start();
    original.step(60);
    let (whole, before) = (save(&mut original, &game, "whole.save"), original.dump());
    game.remove("village");
    let passed_on = save(&mut start_from(&game, &whole), &game, "passed on.save");

    game.install(&plugin("village", "saved_world", &[]));
    let mut loaded = start_from(&game, &passed_on);
    assert_eq!(loaded.dump(), before);
    original.take_log();
    assert_eq!(
        (loaded.step(30), loaded.dump(), loaded.take_log()),
        (original.step(30), original.dump(), original.take_log())
    );
}

#[test]
fn a_behavior_that_never_started_does_so_when_its_save_is_loaded_with_its_plugin() {
    let game = Game::new(SCENE, &[]);
    let file = save(&mut game.start(), &game, "first.save");
    game.install(&plugin("ticker", "counts_frames", &[]));
    let mut session = start_from(&game, &file);
    assert_eq!(session.take_log(), ["[ticker] start clock"]);
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 8);
    session.finish();
    assert_eq!(session.take_log(), ["[ticker] stop clock"]);
}

#[test]
fn a_save_opens_under_a_newer_plugin_as_a_reload_would_have_migrated_it() {
    let game = village();
    let mut reloaded = game.start();
    reloaded.step(60);
    let (file, before) = (save(&mut reloaded, &game, "first.save"), reloaded.dump());
    game.install(&plugin("village", "saved_world", &["newer"]));
    reloaded.rescan();
    reloaded.take_log();
    let mut loaded = start_from(&game, &file);
    assert_eq!(loaded.take_log(), [""; 0]);
    let after = loaded.dump();
    let pairs = before["objects"].as_array().unwrap().iter().zip(after["objects"].as_array().unwrap());
    let purses =
        pairs.filter_map(|(old, new)| Some((old["data"].get("village.Purse")?, &new["data"]["village.Wallet"])));
    let purses: Vec<_> = purses.collect();
    assert!(!purses.is_empty());
    for (purse, wallet) in purses {
        assert_eq!(*wallet, json!({ "receipts": purse["receipts"], "limit": 500, "coins": purse["coins"] }));
    }
    assert_eq!((loaded.step(30), loaded.dump()), (reloaded.step(30), reloaded.dump()));
}

/// Each file must be refused for `cause`, and the game must go on like one that never tried to load it.
#[track_caller]
fn assert_refused(spoil: impl Fn(&[u8]) -> Vec<Vec<u8>>, cause: &str) {
    let game = village();
    let (mut session, mut twin) = (game.start(), game.start());
    session.step(20);
    let good = fs::read(save(&mut session, &game, "good.save")).unwrap();
    assert_eq!(session.step(10), twin.step(30));
    for content in spoil(&good) {
        let error = session.error(&format!("load {}", game.write("bad.save", content).display()));
        assert_mentions(&error, &["bad.save", cause]);
    }
    assert!(!session.problems("load-refused").is_empty());
    assert_same_future(&future(&mut session, &game), &future(&mut twin, &game));
}

/// Every place in the header, and some all over the content.
fn places(save: &[u8]) -> impl Iterator<Item = usize> {
    (0..48).chain((48..save.len()).step_by(save.len() / 60)).chain([save.len() - 1])
}

#[test]
fn a_save_cut_at_any_length_is_refused_and_the_world_is_untouched() {
    assert_refused(|good| places(good).map(|length| good[..length].to_vec()).collect(), "cut short");
}

#[test]
fn a_save_with_any_bit_flipped_or_with_more_at_its_end_is_refused_and_the_world_is_untouched() {
    let flipped = |good: &[u8], at: usize| [&good[..at], &[good[at] ^ (1 << (at % 8))], &good[at + 1..]].concat();
    assert_refused(|good| places(good).map(|at| flipped(good, at)).collect(), "cannot load");
    assert_refused(|good| vec![flipped(good, good.len() / 2), [good, b"\n"].concat()], "damaged");
}

#[test]
fn a_file_that_is_no_save_is_refused_and_the_world_is_untouched() {
    assert_refused(|good| vec![SCENE.into(), vec![0; 4096], [b"KUMIKI:P", &good[8..]].concat()], "not a Kumiki save");
}

#[test]
fn a_save_from_a_newer_engine_is_refused_and_the_world_is_untouched() {
    assert_refused(|good| vec![[&good[..8], &999_u32.to_le_bytes(), &good[12..]].concat()], "version 999");
}

#[test]
fn a_game_does_not_start_from_a_save_that_is_missing_or_cut() {
    let game = clock();
    for file in [game.path().join("missing.save"), game.write("cut.save", "KUMIKI"), game.path().join("assets")] {
        let file = file.to_str().unwrap();
        let outcome = game.run("run", &["--headless", "--frames", "1", "--load", file]).exits_with(1);
        assert_mentions(&outcome.stderr, &["error[load-refused]", file]);
        assert!(!outcome.stderr.contains("[ticker] start"));
    }
}

#[test]
fn frames_are_counted_from_the_save_that_a_game_starts_from() {
    let game = clock();
    let mut session = game.start();
    session.step(50);
    let file = save(&mut session, &game, "first.save");
    let mut loaded = game.start_with("run", &["--load", file.to_str().unwrap(), "--frames", "5"]);
    assert_eq!(loaded.step(100), 55);
}

#[test]
#[cfg(target_os = "linux")]
fn a_save_that_fails_halfway_leaves_the_old_file_and_nothing_else() {
    let game = Game::new(SCENE, &[&plugin("clerk", "saves_and_profile", &[])]);
    // The limit on the size of a file, here at least 20 MB, stands in for a disk that fills up.
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 40000; exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_kumiki"), "run"]);
    let mut session = Session::spawn(limited.arg(game.path()).arg("--headless"));
    let file = save(&mut session, &game, "saves/first.save");
    let old = fs::read(&file).unwrap();
    session.set("-", "clerk.Desk.load", "x".repeat(42 << 20));
    assert_mentions(&session.error(&format!("save {}", file.display())), &["first.save", "cannot save"]);
    session.problem("save-failed");
    assert!(fs::read(&file).unwrap() == old);
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_plugin_saves_and_loads_after_its_frame_and_finds_its_saves_in_the_next_run() {
    let game = clock();
    let profile = game.path().join("profile");
    let start = || game.start_with("run", &["--profile", profile.to_str().unwrap()]);
    let mut session = start();
    session.step(4);
    session.set("-", "clerk.Desk.save", "first");
    session.step(1);
    session.expect("-", "clerk.Desk.has_first", false);
    let saved = session.dump();
    session.step(1);
    session.expect("-", "clerk.Desk.has_first", true);
    assert!(session.finish().success());

    let mut session = start();
    session.step(1);
    session.expect("-", "clerk.Desk.has_first", true);
    session.take_log();
    session.set("-", "clerk.Desk.load", "first");
    assert_eq!((session.step(1), session.dump()), (5, saved));
    assert_eq!(session.take_log(), [""; 0]);
    session.assert_no_problems();
}

#[test]
fn a_plugins_save_or_load_that_cannot_be_done_is_reported_and_the_game_goes_on() {
    let mut session = clock().start();
    session.set("-", "clerk.Desk.save", "../outside");
    session.set("-", "clerk.Desk.load", "never saved");
    session.step(2);
    assert_mentions(&session.problem("save-failed").message, &["../outside", "letters"]);
    assert_mentions(&session.problem("load-refused").message, &["never saved"]);
    session.expect("clock", "ticker.Ticker.ticks", 9);
}

#[test]
fn a_save_cannot_have_a_name_that_windows_takes_for_a_device() {
    let mut session = clock().start();
    session.set("-", "clerk.Desk.save", "Aux");
    session.step(2);
    assert_mentions(&session.problem("save-failed").message, &["Aux", "Windows"]);
}
