//! Files in `plugins` that must be refused.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::wine::WINE;
use crate::support::{Game, Session, assert_mentions, library_file_name, plugin, plugin_from_source};

const CLOCK: &str = "[[object]]\nname = \"clock\"\nticker.Ticker = {}\n";

fn ticker() -> PathBuf {
    plugin("ticker", "counts_frames", &[])
}

fn second_ticker() -> PathBuf {
    plugin("ticker", "counts_frames", &["second"])
}

fn bytes_of(library: &Path) -> Vec<u8> {
    fs::read(library).unwrap()
}

fn bad_load(how: &str) -> Vec<u8> {
    bytes_of(&plugin("ticker", "fails_to_load", &[how]))
}

fn other_abi(how: &str) -> Vec<u8> {
    bytes_of(&plugin("ticker", "other_abi", &[how]))
}

/// Puts `content` in the place of a running library. The old build must go on, until a good one replaces it.
#[track_caller]
pub fn assert_refused(content: &[u8], code: &str, cause: &[&str]) {
    let game = Game::new(CLOCK, &[&ticker()]);
    let mut session = game.start();
    session.step(1);
    let before = session.dump();
    // By a rename, or the folder's watcher could report the empty file in between.
    fs::rename(game.write("staged", content), game.library("ticker")).unwrap();
    session.rescan();
    session.rescan();

    let problems = session.all_problems();
    let [problem] = &problems[..] else { panic!("expected one problem: {problems:#?}") };
    assert_eq!((&*problem.code, problem.count), (code, 1), "{problem:?}");
    assert_mentions(&problem.message, &[&library_file_name("ticker")]);
    assert_mentions(&problem.message, cause);
    assert_mentions(&session.stderr(), &[&format!("error[{code}]")]);
    assert_eq!(session.dump(), before);
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 2);

    game.install(&second_ticker());
    session.rescan();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 102);
    assert_eq!(session.stats()["plugins"][0]["build"], 2);
    session.ok(&format!("problem {code}"));
    assert!(session.finish().success());
}

#[test]
fn an_empty_library_is_refused() {
    assert_refused(&[], "library-damaged", &["empty"]);
}

#[test]
fn a_truncated_library_is_refused() {
    let whole = bytes_of(&second_ticker());
    for length in [3, 100, whole.len() / 2, whole.len() - 1] {
        assert_refused(&whole[..length], "library-damaged", &["truncated"]);
    }
}

#[test]
fn a_half_written_library_is_refused() {
    let mut bytes = bytes_of(&second_ticker());
    let half = bytes.len() / 2;
    bytes[half..].fill(0);
    assert_refused(&bytes, "library-damaged", &["half-written"]);
}

#[test]
fn a_file_that_is_no_library_is_refused() {
    assert_refused(b"<html>404 Not Found</html>", "library-foreign", &["not a shared library"]);
}

#[test]
fn a_library_that_is_no_plugin_is_refused() {
    let library = plugin_from_source("plain", "pub fn nothing() {}\n");
    assert_refused(&bytes_of(&library), "library-foreign", &["not a Kumiki plugin", "kumiki::plugin!"]);
}

#[test]
fn a_library_for_another_system_is_refused() {
    assert_refused(&[b"\xCF\xFA\xED\xFE", &[0x90; 200][..]].concat(), "library-foreign", &["macOS"]);
    let (signature, system) = if WINE.is_some() { (&b"\x7FELF"[..], "Linux") } else { (&b"MZ"[..], "Windows") };
    assert_refused(&[signature, &[0x90; 200]].concat(), "library-foreign", &[system]);
}

#[test]
fn an_elf_library_for_another_processor_is_refused() {
    const MACHINE_FIELD: usize = 18;
    const RISC_V: u16 = 243;
    let mut bytes = bytes_of(&second_ticker());
    bytes[MACHINE_FIELD..][..2].copy_from_slice(&RISC_V.to_le_bytes());
    assert_refused(&bytes, "library-foreign", &["Riscv64", "processors"]);
}

#[test]
fn a_library_of_another_major_version_is_refused_naming_both_versions() {
    assert_refused(&other_abi("version_2"), "library-rejected", &["2.0.0", "1.0.0"]);
}

#[test]
fn a_library_whose_root_table_has_another_layout_is_refused() {
    assert_refused(&other_abi("other_layout"), "library-rejected", &["layout"]);
}

#[test]
fn a_library_that_does_not_describe_its_root_table_is_refused() {
    assert_refused(&other_abi("no_layout"), "library-rejected", &["layout"]);
}

#[test]
fn an_elf_library_with_a_missing_dependency_is_refused() {
    let (needed, absent) = (b"libgcc_s.so.1", b"libabsnt.so.1");
    let mut bytes = bytes_of(&second_ticker());
    let at = bytes.windows(needed.len()).position(|window| window == needed).unwrap();
    bytes[at..][..absent.len()].copy_from_slice(absent);
    assert_refused(&bytes, "library-rejected", &["libabsnt.so.1"]);
}

#[test]
fn an_elf_library_with_an_undefined_symbol_is_refused() {
    assert_refused(&bad_load("undefined_symbol"), "library-rejected", &["function_that_nobody_defines"]);
}

#[test]
fn a_library_that_crashes_while_loading_is_refused() {
    let how = if WINE.is_some() { "an access violation" } else { "SIGSEGV" };
    assert_refused(&bad_load("segfault"), "library-crashed", &["crashed while loading", "segfault", how]);
}

#[test]
fn a_library_that_ends_the_process_while_loading_is_refused_with_its_last_words() {
    assert_refused(&bad_load("exit"), "library-crashed", &["no license key"]);
}

#[test]
fn a_library_that_hangs_while_loading_is_refused() {
    assert_refused(&bad_load("hang"), "library-hung", &["hangs while loading"]);
}

#[test]
fn a_plugin_named_like_a_key_of_scene_files_is_refused() {
    assert_refused(&bytes_of(&plugin("layer", "counts_frames", &[])), "library-rejected", &["layer"]);
}

#[test]
fn a_refused_library_is_not_tried_again_until_its_content_changes() {
    let game = Game::new("", &[]);
    let tries = game.write("tries", "");
    let mut content = bad_load("segfault");
    game.write(game.library("bad"), &content);
    let mut session = Session::spawn(game.command("run", &["--headless"]).env("LOAD_TRIES", &tries));
    session.rescan();
    game.write(game.library("bad"), &content);
    game.install(&ticker());
    session.rescan();
    assert_eq!(fs::read_to_string(&tries).unwrap(), ".");

    content.push(1);
    fs::rename(game.write("staged", content), game.library("bad")).unwrap();
    session.rescan();
    assert_eq!(fs::read_to_string(&tries).unwrap(), "..");
}

#[test]
fn bad_files_at_the_start_do_not_keep_the_good_ones_from_running() {
    let game = Game::new(CLOCK, &[&ticker()]);
    game.write(game.library("empty"), "");
    game.write(game.library("crash"), bad_load("segfault"));
    game.write("plugins/libmac.dylib", "");
    game.write("plugins/notes.txt", "This is not meant for the engine.");
    std::os::unix::fs::symlink("nowhere", game.library("link")).unwrap();
    let mut session = game.start();
    session.step(2);
    session.expect("clock", "ticker.Ticker.ticks", 2);
    let mut codes: Vec<_> = session.all_problems().into_iter().map(|problem| problem.code).collect();
    codes.sort();
    let expected = ["library-crashed", "library-damaged", "library-foreign", "library-unreadable"];
    // Wine does not list a link that leads nowhere.
    assert_eq!(codes, expected[..if WINE.is_some() { 3 } else { 4 }]);
}
