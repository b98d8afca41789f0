//! Plugins that link shared libraries of their own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Game, plugin_with_flags, run};

const WORKER: &str = "#include <pthread.h>
    #include <sched.h>
    static void *work(void *unused) { for (;;) sched_yield(); return unused; }
    void start_worker(void) { pthread_t thread; pthread_create(&thread, 0, work, 0); }";

/// Returns the folder with `libworker.so` in it.
fn build_worker(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("worker.c"), WORKER).unwrap();
    run(Command::new("cc").args(["-shared", "-fPIC", "-o", "libworker.so", "worker.c"]).current_dir(&folder)).success();
    folder
}

#[test]
fn a_library_beside_its_plugin_is_found_even_if_it_arrives_later() {
    let folder = build_worker("beside");
    let flags = [&format!("-L{}", folder.display()), "-Clink-arg=-Wl,-rpath,$ORIGIN"];
    let game = Game::new("", &[&plugin_with_flags("game", "links_a_library", &flags)]);
    let mut session = game.start();
    assert!(session.problem("library-rejected").message.contains("libworker.so"));
    game.install(&folder.join("libworker.so"));
    session.rescan();
    assert_eq!((session.stats()["plugins"][0]["name"].as_str(), session.all_problems().len()), (Some("game"), 1));
    game.start().assert_no_problems();
}

#[test]
fn a_linked_library_with_a_thread_stays_mapped_when_its_plugin_is_unloaded() {
    let folder = build_worker("worker");
    let flags = [format!("-L{}", folder.display()), format!("-Clink-arg=-Wl,-rpath,{}", folder.display())];
    let game = Game::new("", &[&plugin_with_flags("game", "links_a_library", &[&flags[0], &flags[1]])]);
    let mut session = game.start();
    session.step(1);
    game.remove("game");
    session.rescan();
    session.step(100);
    assert!(fs::read_to_string(format!("/proc/{}/maps", session.process_id())).unwrap().contains("libworker.so"));
    assert!(session.finish().success());
}
