//! Many reloads in one process. `scripts/soak` runs these with `KUMIKI_SOAK_RELOADS` set, and shows the figures.

use std::fs;
use std::path::Path;

use crate::support::system::{private_copies, status};
use crate::support::{Game, Session, plugin};

const WORKERS: u64 = 50;
const FRAMES_PER_BUILD: u64 = 2;
/// A process has this many thread-local keys on Linux.
const THREAD_KEYS: u64 = 1024;

fn reloads() -> u64 {
    std::env::var("KUMIKI_SOAK_RELOADS").map_or(20, |count| count.parse().expect("it is a number"))
}

/// What a process holds.
#[derive(Debug)]
struct Usage {
    resident_kilobytes: i64,
    mappings: i64,
    open_files: i64,
    private_copies: i64,
}

impl Usage {
    fn of(process: u32, temporary: &Path) -> Self {
        Self {
            resident_kilobytes: status(process, "VmRSS").unwrap().parse().unwrap(),
            mappings: fs::read_to_string(format!("/proc/{process}/maps")).unwrap().lines().count() as i64,
            open_files: fs::read_dir(format!("/proc/{process}/fd")).unwrap().count() as i64,
            private_copies: private_copies(temporary).len() as i64,
        }
    }

    fn since(&self, before: &Self) -> Self {
        Self {
            resident_kilobytes: self.resident_kilobytes - before.resident_kilobytes,
            mappings: self.mappings - before.mappings,
            open_files: self.open_files - before.open_files,
            private_copies: self.private_copies - before.private_copies,
        }
    }
}

/// Two builds of a plugin that alternate in a running game.
struct Soak {
    game: Game,
    session: Session,
    builds: [Vec<u8>; 2],
    reloads: u64,
    updates: u64,
}

impl Soak {
    fn start(cfgs: &[&str]) -> Self {
        let build = |more: &[&str]| fs::read(plugin("soaker", "soak", &[cfgs, more].concat())).unwrap();
        let builds = [build(&[]), build(&["second"])];
        let game = Game::new(&"[[object]]\nname = 'worker'\nsoaker.Worker = {}\n".repeat(WORKERS as usize), &[]);
        game.write(game.library("soaker"), &builds[0]);
        let temporary = game.write("tmp/.keep", "").with_file_name("");
        let session = Session::spawn(game.command("run", &["--headless", "--threads", "2"]).env("TMPDIR", temporary));
        Self { game, session, builds, reloads: 0, updates: 0 }
    }

    /// Returns whether the engine took the next build.
    fn reload(&mut self) -> bool {
        self.session.stats();
        let next = &self.builds[(self.reloads as usize + 1) % 2];
        fs::rename(self.game.write("staged", next), self.game.library("soaker")).unwrap();
        self.session.rescan();
        let is_taken = self.session.stats()["plugins"][0]["build"] == self.reloads + 2;
        self.reloads += u64::from(is_taken);
        let frame = self.session.step(FRAMES_PER_BUILD);
        self.updates += FRAMES_PER_BUILD * [1, 100][self.reloads as usize % 2];
        self.session.expect("worker", "soaker.Worker.updates", self.updates);
        self.session.expect("worker", "soaker.Worker.laps", frame / 4);
        is_taken
    }

    /// Warms up, reloads until the count is reached or the engine refuses, and returns the growth in between.
    fn measure(&mut self, label: &str) -> Usage {
        let usage = |soak: &Self| Usage::of(soak.session.process_id(), &soak.game.path().join("tmp"));
        let warm_up = (reloads() / 20).max(4);
        (0..warm_up).for_each(|_| assert!(self.reload()));
        let before = usage(self);
        let count = (0..reloads()).take_while(|_| self.reload()).count();
        let growth = usage(self).since(&before);
        let each = |total: i64| total as f64 / count as f64;
        let (kilobytes, mappings) = (each(growth.resident_kilobytes), each(growth.mappings));
        println!("\n{label}: {count} reloads after {warm_up} to warm up\n  from {before:?}\n  grew {growth:?}");
        println!("  each reload: {kilobytes:.1} kB, {mappings:.2} mappings");
        let stats = self.session.stats();
        assert_eq!((&stats["coroutines"], &stats["effects"]), (&WORKERS.into(), &WORKERS.into()));
        assert_eq!((growth.open_files, growth.private_copies), (0, 0));
        growth
    }
}

#[test]
fn reloading_again_and_again_uses_up_nothing() {
    let mut soak = Soak::start(&[]);
    let growth = soak.measure("an ordinary plugin");
    soak.session.assert_no_problems();
    assert!(growth.resident_kilobytes < 10_000, "{growth:?}");
    // A library that stays loaded adds four or more mappings per reload. The allocator may add a few once.
    assert!(growth.mappings < 8, "{growth:?}");
    assert!(soak.session.finish().success());
}

/// The game must go on and end in order, also when the engine has had to stop reloading.
fn assert_survives(cfg: &str, label: &str, takes_keys: bool) {
    let mut soak = Soak::start(&[cfg]);
    soak.measure(label);
    if takes_keys && reloads() >= THREAD_KEYS {
        println!("  {}", soak.session.problem("reload-limit").message);
    } else if reloads() < THREAD_KEYS / 4 || !takes_keys {
        soak.session.assert_no_problems();
    }
    assert!(soak.session.finish().success());
}

#[test]
fn a_plugin_with_a_thread_local_destructor_never_crashes_the_host() {
    assert_survives("destructor", "`thread_local!` with a destructor", false);
}

#[test]
fn a_plugin_that_asks_for_the_current_thread_never_crashes_the_host() {
    assert_survives("current", "`thread::current()`", true);
}

#[test]
fn a_plugin_whose_threads_outlive_its_build_never_crashes_the_host() {
    assert_survives("spawner", "a thread of its own", true);
}

#[test]
fn when_thread_keys_run_low_a_reload_is_refused_and_the_game_goes_on() {
    let mut soak = Soak::start(&["current", "greedy"]);
    assert!((0..THREAD_KEYS / 32).any(|_| !soak.reload()), "every build was taken");
    soak.session.problem("reload-limit");
    soak.session.ok("problem reload-limit");
    assert!(soak.session.finish().success());
}
