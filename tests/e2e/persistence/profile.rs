//! `#[resource(profile)]`: what a player keeps from one run to the next.

use std::fs;
use std::path::PathBuf;

use crate::support::{Game, Session, assert_mentions, plugin};

const BEST: &str = "clerk.Settings.best";

fn game() -> Game {
    Game::new("", &[&plugin("clerk", "saves_and_profile", &[])])
}

fn start(game: &Game) -> Session {
    game.start_with("run", &["--profile", game.path().join("profile").to_str().unwrap()])
}

/// Plays a run that leaves a best score, and returns the profile's file.
fn leave_best(game: &Game, best: u32) -> PathBuf {
    let mut session = start(game);
    session.step(3);
    session.set("-", BEST, best);
    session.finish();
    game.path().join("profile/profile.kumiki")
}

#[test]
fn a_profile_resource_lasts_into_the_next_run_and_others_do_not() {
    let game = game();
    leave_best(&game, 12);
    let mut session = start(&game);
    session.expect("-", BEST, 12);
    session.expect("-", "clerk.Desk.frames", 0);
    session.assert_no_problems();
}

#[test]
fn the_profile_is_written_while_the_game_runs() {
    let game = game();
    let mut killed = start(&game);
    killed.set("-", BEST, 12);
    killed.step(60);
    drop(killed);
    start(&game).expect("-", BEST, 12);
}

#[test]
fn the_profile_is_no_part_of_a_save() {
    let game = game();
    let file = game.path().join("first.save");
    let mut session = start(&game);
    session.set("-", BEST, 1);
    session.ok(&format!("save {}", file.display()));
    session.set("-", BEST, 2);
    session.ok(&format!("load {}", file.display()));
    session.expect("-", BEST, 2);
    assert!(session.finish().success());
    start(&game).expect("-", BEST, 2);
    game.start_with("run", &["--load", file.to_str().unwrap()]).expect("-", BEST, 0);
}

#[test]
fn the_profile_outlasts_its_plugins_absence_and_migrates() {
    let game = game();
    leave_best(&game, 12);
    game.remove("clerk");
    let file = game.path().join("without.save");
    let mut session = start(&game);
    session.ok(&format!("save {}", file.display()));
    session.ok(&format!("load {}", file.display()));
    session.step(61);
    assert!(session.finish().success());

    game.install(&plugin("clerk", "saves_and_profile", &["newer"]));
    let mut session = start(&game);
    session.expect("-", BEST, 12.0);
    session.expect("-", "clerk.Settings.language", "");
    game.start_with("run", &["--load", file.to_str().unwrap()]).expect("-", BEST, 0);
}

#[test]
fn a_setting_changed_just_before_its_plugin_goes_is_kept() {
    let game = game();
    let mut session = start(&game);
    session.set("-", BEST, 12);
    game.remove("clerk");
    session.rescan();
    assert!(session.finish().success());
    game.install(&plugin("clerk", "saves_and_profile", &[]));
    start(&game).expect("-", BEST, 12);
}

#[test]
fn a_damaged_profile_is_kept_aside_and_the_game_starts_from_defaults() {
    let game = game();
    let file = leave_best(&game, 12);
    let mut damaged = fs::read(&file).unwrap();
    *damaged.last_mut().unwrap() ^= 1;
    fs::write(&file, &damaged).unwrap();
    let mut session = start(&game);
    session.expect("-", BEST, 0);
    assert_mentions(&session.problem("profile-error").message, &["profile.kumiki", "profile.damaged-1"]);
    session.set("-", BEST, 3);
    session.finish();
    assert_eq!(fs::read(file.with_extension("damaged-1")).unwrap(), damaged);
    start(&game).expect("-", BEST, 3);
}

#[test]
fn a_profile_from_a_newer_engine_is_not_overwritten() {
    let game = game();
    let file = leave_best(&game, 12);
    let mut newer = fs::read(&file).unwrap();
    newer[8] = 99;
    fs::write(&file, &newer).unwrap();
    assert_mentions(&start(&game).problem("profile-error").message, &["version 99"]);
    leave_best(&game, 3);
    assert_eq!(fs::read(&file).unwrap(), newer);
}

#[test]
fn a_profile_that_cannot_be_written_is_reported_and_the_game_goes_on() {
    let game = game();
    game.write("profile", "a file in the folder's place");
    let mut session = start(&game);
    session.set("-", BEST, 12);
    session.step(130);
    assert_mentions(&session.problem("profile-error").message, &["--profile"]);
    session.expect("-", BEST, 12);
}

#[test]
fn a_write_that_failed_is_made_good_without_another_change() {
    let game = game();
    let obstacle = game.write("profile", "a file in the folder's place");
    let mut session = start(&game);
    session.set("-", BEST, 12);
    session.step(60);
    session.problem("profile-error");
    fs::remove_file(obstacle).unwrap();
    session.finish();
    start(&game).expect("-", BEST, 12);
}

#[test]
#[cfg(target_os = "linux")]
fn the_profile_is_in_the_users_data_folder_with_a_window_and_temporary_without() {
    let (game, display) = (game(), crate::support::Display::start());
    let (data, temporary) = (game.path().join("data"), tempfile::tempdir().unwrap());
    let start = |flags: &[&str]| {
        let mut command = game.command("run", flags);
        Session::spawn(display.attach(&mut command).env("XDG_DATA_HOME", &data).env("TMPDIR", temporary.path()))
    };
    let mut windowed = start(&[]);
    windowed.set("-", BEST, 12);
    assert!(windowed.finish().success());
    assert!(data.join("kumiki/Test/profile.kumiki").exists());

    let mut headless = start(&["--headless"]);
    headless.expect("-", BEST, 0);
    headless.set("-", BEST, 3);
    headless.step(60);
    assert!(headless.finish().success());
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
    start(&[]).expect("-", BEST, 12);
}
