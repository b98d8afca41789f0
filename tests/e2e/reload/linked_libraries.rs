//! Plugins that link shared libraries of their own.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Game, plugin_with_flags, run};

const WORKER: &str = "#include <pthread.h>
    #include <sched.h>
    static void *work(void *unused) { for (;;) sched_yield(); return unused; }
    void start_worker(void) { pthread_t thread; pthread_create(&thread, 0, work, 0); }";

#[test]
fn a_linked_library_with_a_thread_stays_mapped_when_its_plugin_is_unloaded() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("worker");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("worker.c"), WORKER).unwrap();
    run(Command::new("cc").args(["-shared", "-fPIC", "-o", "libworker.so", "worker.c"]).current_dir(&folder)).success();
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
