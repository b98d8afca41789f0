//! The `plugins` folder as people use it. No test here asks for a `rescan`: the game must notice by itself.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::support::system::{eventually, private_copies, tree};
use crate::support::{Game, Session, kumiki, plugin};

const CLOCK: &str = "[[object]]\nname = 'clock'\nticker.Ticker = {}\n";

/// Builds of the ticker, by how much each counts in a frame.
const A: u64 = 1;
const B: u64 = 100;
const NONE: u64 = 0;

fn build(step: u64) -> PathBuf {
    plugin("ticker", "counts_frames", if step == B { &["second"] } else { &[] })
}

fn bytes(step: u64) -> Vec<u8> {
    fs::read(build(step)).unwrap()
}

fn running() -> (Game, Session) {
    let game = Game::new(CLOCK, &[&build(A)]);
    let mut session = game.start();
    assert_eq!(running_build(&mut session), A);
    (game, session)
}

/// Runs a frame. The count must never start over.
#[track_caller]
fn running_build(session: &mut Session) -> u64 {
    let ticks = |session: &mut Session| session.object("clock")["data"]["ticker.Ticker"]["ticks"].as_u64().unwrap();
    let before = ticks(session);
    session.step(1);
    ticks(session).checked_sub(before).expect("the data was lost")
}

#[track_caller]
fn await_build(session: &mut Session, step: u64) {
    eventually(&format!("the build that counts {step}"), || running_build(session) == step);
}

#[test]
fn a_library_that_is_written_slowly_is_loaded_once_it_is_whole() {
    let (game, mut session) = running();
    let content = bytes(B);
    let mut file = File::create(game.library("ticker")).unwrap();
    for piece in content.chunks(content.len().div_ceil(8)) {
        std::thread::sleep(Duration::from_millis(80));
        assert_eq!(running_build(&mut session), A);
        file.write_all(piece).unwrap();
    }
    await_build(&mut session, B);
    assert_eq!(session.stats()["plugins"][0]["build"], 2);
}

#[test]
fn a_library_that_is_overwritten_without_being_emptied_is_reloaded() {
    let (game, mut session) = running();
    let (mut file, content) = (File::options().write(true).open(game.library("ticker")).unwrap(), bytes(B));
    file.write_all(&content).unwrap();
    file.set_len(content.len() as u64).unwrap();
    await_build(&mut session, B);
}

#[test]
fn a_library_that_is_truncated_goes_on_running_and_is_not_reloaded_when_it_is_put_back() {
    let (game, mut session) = running();
    File::options().write(true).open(game.library("ticker")).unwrap().set_len(5000).unwrap();
    eventually("the refusal", || {
        assert_eq!(running_build(&mut session), A);
        !session.problems("library-damaged").is_empty()
    });
    game.install(&build(A));
    game.install(&plugin("clerk", "saves_and_profile", &[]));
    eventually("a later change", || session.step(1) > 0 && session.stats()["plugins"][0]["name"] == "clerk");
    assert_eq!(session.stats()["plugins"][1]["build"], 1);
}

#[test]
fn a_library_that_is_renamed_is_followed_under_its_new_name() {
    let (game, mut session) = running();
    fs::rename(game.library("ticker"), game.library("other")).unwrap();
    game.install_as(&build(B), "other");
    await_build(&mut session, B);
    fs::rename(game.library("other"), game.path().join("plugins/libother.so.off")).unwrap();
    await_build(&mut session, NONE);
    fs::rename(game.path().join("plugins/libother.so.off"), game.library("ticker")).unwrap();
    await_build(&mut session, B);
    assert_eq!(session.problems("duplicate-plugin"), []);
}

#[test]
fn a_link_is_followed_when_its_target_changes_and_when_it_is_pointed_elsewhere() {
    let game = Game::new(CLOCK, &[]);
    let target = game.write("elsewhere/one.so", bytes(A));
    symlink(&target, game.library("ticker")).unwrap();
    let mut session = game.start();
    assert_eq!(running_build(&mut session), A);
    fs::write(&target, bytes(B)).unwrap();
    await_build(&mut session, B);
    symlink(game.write("elsewhere/two.so", bytes(A)), game.path().join("link")).unwrap();
    fs::rename(game.path().join("link"), game.library("ticker")).unwrap();
    await_build(&mut session, A);
}

#[test]
fn a_change_that_no_event_announces_is_found_even_with_the_same_size_and_timestamp() {
    let game = Game::new(CLOCK, &[]);
    let size = bytes(A).len().max(bytes(B).len());
    // Only the folder of the hard link that was written to is notified, so no event comes, as on a network share.
    let write = |step| {
        let mut content = bytes(step);
        content.resize(size, 0);
        let file = game.write("elsewhere/ticker", content);
        File::open(&file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        file
    };
    fs::hard_link(write(A), game.library("ticker")).unwrap();
    let mut session = game.start();
    assert_eq!(running_build(&mut session), A);
    write(B);
    await_build(&mut session, B);
}

#[test]
fn builds_a_b_and_a_restored_with_its_old_timestamp_each_run_in_turn() {
    let (game, mut session) = running();
    let backup = game.write("backup", bytes(A));
    File::open(&backup).unwrap().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1)).unwrap();
    game.install(&build(B));
    await_build(&mut session, B);
    fs::rename(backup, game.library("ticker")).unwrap();
    await_build(&mut session, A);
    assert_eq!(session.stats()["plugins"][0]["build"], 3);
}

#[test]
fn the_folder_can_be_deleted_and_made_again() {
    let (game, mut session) = running();
    fs::remove_dir_all(game.path().join("plugins")).unwrap();
    await_build(&mut session, NONE);
    game.install(&build(B));
    await_build(&mut session, B);
    fs::remove_dir_all(game.path().join("plugins")).unwrap();
    game.install(&build(A));
    await_build(&mut session, A);
    assert_eq!(session.take_log().iter().filter(|line| line.contains("start")).count(), 1);
}

#[test]
fn two_games_share_a_folder_and_neither_takes_the_others_copies() {
    let (game, temporary) = (Game::new(CLOCK, &[&build(A)]), tempfile::tempdir().unwrap());
    let mut sessions = [1, 2].map(|copies| {
        let mut session = Session::spawn(game.command("run", &["--headless"]).env("TMPDIR", temporary.path()));
        assert_eq!(running_build(&mut session), A);
        assert_eq!(private_copies(temporary.path()).len(), copies);
        session
    });
    game.install(&build(B));
    sessions.iter_mut().for_each(|session| await_build(session, B));
    assert!(sessions[0].finish().success());
    assert_eq!(private_copies(temporary.path()).len(), 2, "the other game keeps its build and the previous one");
    game.install(&build(A));
    await_build(&mut sessions[1], A);
}

#[test]
fn paths_may_have_spaces_and_japanese() {
    let outer = Game::new("", &[]);
    let folder = outer.path().join("私の ゲーム");
    let write = |file: &str, content: &[u8]| outer.write(folder.join(file), content);
    write("kumiki.toml", "name = '組木 遊び'\nscene = '最初の 場面'\nhang_seconds = 600\n".as_bytes());
    write("assets/scenes/最初の 場面.toml", CLOCK.as_bytes());
    write("一時 置き場/.keep", b"");
    for subcommand in ["run", "dev"] {
        write("plugins/時計 その一.so", &bytes(A));
        let mut command = kumiki();
        command.arg(subcommand).arg(&folder).arg("--headless").env("TMPDIR", folder.join("一時 置き場"));
        let mut session = Session::spawn(&mut command);
        assert_eq!(running_build(&mut session), A);
        let save = folder.join("続き から.save");
        session.ok(&format!("save {}", save.display()));
        write("plugins/時計 その一.so", &bytes(B));
        await_build(&mut session, B);
        session.ok(&format!("load {}", save.display()));
        session.expect("clock", "ticker.Ticker.ticks", 1);
        assert!(session.finish().success());
    }
}

#[test]
fn nothing_is_written_in_the_game_folder_so_it_may_be_read_only() {
    let game = Game::new(CLOCK, &[&build(A), &plugin("clerk", "saves_and_profile", &[])]);
    let everything = || tree(game.path()).into_iter().chain([game.path().to_owned()]);
    let set_mode =
        |mode| everything().for_each(|path| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap());
    // Root may write anywhere, but not without moving a change time.
    let changed = |path: &Path| path.metadata().map(|metadata| (metadata.ctime(), metadata.ctime_nsec())).unwrap();
    let state = || everything().map(|path| (changed(&path), path)).collect::<Vec<_>>();
    set_mode(0o555);
    let before = state();
    for subcommand in ["run", "dev"] {
        let mut session = Session::spawn(game.command(subcommand, &["--headless"]).current_dir(game.path()));
        session.set("-", "clerk.Settings.best", 3);
        session.set("-", "clerk.Desk.save", "first");
        session.step(61);
        session.expect("-", "clerk.Desk.has_first", true);
        session.assert_no_problems();
        assert!(session.finish().success());
    }
    let after = state();
    set_mode(0o755);
    assert_eq!(after, before);
}
