//! What is different on Windows. `scripts/test-windows` runs these, along with tests that all systems share.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use crate::loading::refused::assert_refused;
use crate::support::system::{eventually, has_ended, signal, tree};
use crate::support::wine::{WINE, wine};
use crate::support::{Background, Game, Session, assert_mentions, plugin, plugin_with_flags, run};

const CLOCK: &str = "[[object]]\nname = 'clock'\nticker.Ticker = {}\n";

fn ticker(cfgs: &[&str]) -> PathBuf {
    plugin("ticker", "counts_frames", cfgs)
}

fn game_with_windows_plugin() -> Game {
    Game::new(CLOCK, &[&ticker(&[]), &plugin("windows", "windows", &[])])
}

/// Copies as a Windows program does. Wine keeps Windows' locks only among those.
fn copies_over(source: &Path, destination: &Path) -> bool {
    let [source, destination] = [source, destination].map(|path| format!("Z:{}", path.display()).replace('/', "\\"));
    run(wine("cmd").args(["/c", "copy", "/y", &source, &destination])).status.success()
}

/// The private copies of the file `NAME.dll`, in Wine's temporary folder.
fn private_copies(name: &str) -> Vec<PathBuf> {
    let temporary = run(wine("cmd").args(["/c", "winepath", "-u", "%TMP%"])).success().stdout;
    let ending = format!("/{name}.dll");
    tree(Path::new(temporary.trim())).into_iter().filter(|path| path.to_string_lossy().ends_with(&ending)).collect()
}

/// The Wine processes that play a game.
fn players(game: &Game) -> Vec<u32> {
    let folder = game.path().to_str().unwrap();
    let all = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let arguments = |process: u32| fs::read_to_string(format!("/proc/{process}/cmdline")).unwrap_or_default();
    all.filter(|&process| arguments(process).contains(folder) && !has_ended(process)).collect()
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn a_running_library_can_be_overwritten_although_its_private_copy_is_locked() {
    let game = Game::new(CLOCK, &[]);
    let library = game.install_as(&ticker(&[]), "overwritten");
    let mut session = game.start();
    session.step(1);
    assert!(!copies_over(&ticker(&["second"]), &private_copies("overwritten")[0]));
    assert!(copies_over(&ticker(&["second"]), &library));
    session.rescan();
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 101);
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn a_library_that_starts_no_thread_is_closed_and_its_copy_is_removed() {
    // Otherwise the GNU toolchain links all of the standard library, and with it the function that starts threads.
    let build = |cfg| plugin_with_flags("ticker", "counts_frames", &["--cfg", cfg, "-Clto", "-Copt-level=1"]);
    let (game, builds) = (Game::new(CLOCK, &[]), ["first", "second"].map(build));
    let mut session = game.start();
    for library in builds.iter().cycle().take(10) {
        game.install_as(library, "closed");
        session.rescan();
        session.step(1);
    }
    session.expect("clock", "ticker.Ticker.ticks", 505);
    assert_eq!(private_copies("closed").len(), 2, "the build and the previous one");
    assert!(session.finish().success());
    assert_eq!(private_copies("closed"), [""; 0].map(PathBuf::from));
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn private_copies_that_a_game_had_to_leave_are_removed_at_the_next_start() {
    let game = Game::new("", &[]);
    game.install_as(&plugin("windows", "windows", &[]), "left");
    let mut session = game.start();
    assert_eq!(private_copies("left").len(), 1);
    assert!(session.finish().success());
    game.remove("left");
    eventually("the removal", || {
        game.run("run", &["--headless", "--frames", "1"]).success();
        private_copies("left").is_empty()
    });
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn a_library_whose_own_dependency_is_missing_is_refused() {
    let (needed, absent) = (b"KERNEL32.dll", b"ABSENT32.dll");
    let mut bytes = fs::read(ticker(&["second"])).unwrap();
    let at = bytes.windows(needed.len()).rposition(|window| window == needed).unwrap();
    bytes[at..][..absent.len()].copy_from_slice(absent);
    assert_refused(&bytes, "library-rejected", &["install the libraries that it needs"]);
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn a_save_waits_for_a_program_that_holds_its_file_but_not_for_ever() {
    let game = game_with_windows_plugin();
    let file = game.write("held.save", "old");
    let mut session = game.start();
    let mut save_while_held = |milliseconds: u64| {
        session.set("-", "windows.Hold.file", file.to_str().unwrap());
        session.set("-", "windows.Hold.milliseconds", milliseconds);
        session.step(1);
        session.tap("H");
        (session.line(&format!("save {}", file.display())), fs::read(&file).unwrap())
    };
    let (answer, saved) = save_while_held(700);
    assert!(answer["ok"] == true && saved != b"old", "{answer}");
    let (answer, kept) = save_while_held(600_000);
    assert_mentions(answer["error"].as_str().unwrap(), &["held.save"]);
    assert_eq!(kept, saved);
    assert!(!tree(game.path()).iter().any(|path| path.extension().is_some_and(|extension| extension == "tmp")));
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn an_executable_is_replaced_while_it_runs() {
    let game = Game::new(CLOCK, &[&ticker(&[])]);
    let executable = game.path().join("組木 game.exe");
    fs::copy(&WINE.as_ref().unwrap().executable, &executable).unwrap();
    let mut running = Session::spawn(wine(&executable).arg("run").arg(game.path()).arg("--headless"));
    running.step(1);
    assert!(!copies_over(&ticker(&[]), &executable));
    // A save is written as every other file is.
    let (mut writer, replace) = (game.start(), format!("save {}", executable.display()));
    writer.ok(&replace);
    writer.ok(&format!("load {}", executable.display()));
    assert_eq!(running.step(1), 2);
    let retired = game.path().join(".組木 game.exe.0.old");
    assert!(retired.exists() && running.finish().success());
    eventually("the old file's removal", || writer.ok(&replace).is_object() && !retired.exists());
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn a_packed_game_plays_from_another_folder_and_logs_a_crash() {
    let bomb = format!("{CLOCK}[[object]]\nname = 'bomb'\ncrasher.Bomb = {{ how = 'abort', frame = 5 }}\n");
    let (game, profile) = (Game::new(&bomb, &[&ticker(&[]), &plugin("crasher", "crashes", &[])]), Game::new("", &[]));
    // Laid out here, because `pack` itself would need a cargo for Windows.
    let executable = game.write("kumiki-pack.toml", "").with_file_name("組木 game.exe");
    fs::copy(&WINE.as_ref().unwrap().executable, &executable).unwrap();
    let play = |frames: &str| {
        run(wine(&executable)
            .current_dir("/")
            .args(["--headless", "--frames", frames, "--profile"])
            .arg(profile.path()))
    };
    assert_mentions(&play("3").success().stderr, &["[ticker] stop clock"]);
    play("10").exits_with(1);
    let log = fs::read_to_string(profile.path().join("game.log")).unwrap();
    assert_mentions(&log, &["for Windows", "`crasher`", "an abort"]);
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn an_abort_of_the_c_runtime_names_its_plugin() {
    let mut session = game_with_windows_plugin().start_with("dev", &[]);
    session.ok("press A");
    assert_mentions(&session.error("step 1"), &["`windows`", "obey", "an abort"]);
    let frame = session.step(3);
    session.expect("clock", "ticker.Ticker.ticks", frame);
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn what_c_prints_goes_to_standard_error() {
    for subcommand in ["run", "dev"] {
        let mut session = game_with_windows_plugin().start_with(subcommand, &[]);
        session.tap("P");
        assert_eq!(session.step(100), 101);
        assert_mentions(&session.stderr(), &["printed from C"]);
    }
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn a_pack_has_its_icon_and_opens_no_console() {
    let (game, out) = (Game::new("", &[]), tempfile::tempdir().unwrap());
    game.write("assets/icon.png", crate::support::png(1, &[[255, 0, 0, 255]]));
    game.run("pack", &["--out", &out.path().join("dist").to_string_lossy()]).success();
    let [packed, engine] =
        [&out.path().join("dist/Test.exe"), &WINE.as_ref().unwrap().executable].map(|it| fs::read(it).unwrap());
    let subsystem = |program: &[u8]| program[usize::from(u16::from_le_bytes([program[60], program[61]])) + 92];
    let images = |program: &[u8]| program.windows(8).filter(|&bytes| bytes == b"\0\0\0\x0DIHDR").count();
    assert_eq!((subsystem(&engine), subsystem(&packed)), (3, 2));
    assert!(images(&packed) > images(&engine));
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn reloading_stops_before_the_thread_local_keys_run_out() {
    let game = game_with_windows_plugin();
    let mut session = game.start();
    session.tap("K");
    game.install(&ticker(&["second"]));
    session.rescan();
    assert_mentions(&session.problem("reload-limit").message, &["ticker.dll"]);
    session.step(1);
    session.expect("clock", "ticker.Ticker.ticks", 2);
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn ctrl_c_ends_the_game_in_order() {
    for (subcommand, processes) in [("run", 1), ("dev", 2)] {
        let game = Game::new(CLOCK, &[&ticker(&[])]);
        let mut session = Session::spawn(game.command(subcommand, &["--headless"]).process_group(0));
        session.step(1);
        assert_eq!(players(&game).len(), processes);
        // Wine turns this into the console's event.
        signal("INT", -i64::from(session.process_id()));
        eventually("the game's end", || players(&game).is_empty());
        assert_mentions(&session.stderr(), &["[ticker] stop clock"]);
    }
}

#[test]
#[ignore = "run by scripts/test-windows"]
fn a_killed_supervisor_leaves_no_process_even_in_an_endless_loop() {
    let bomb = "[[object]]\nname = 'bomb'\ncrasher.Bomb.how = 'gate'\n";
    let game = Game::new(bomb, &[&plugin("crasher", "crashes", &[])]);
    let mut supervisor = Background::spawn(game.command("dev", &["--headless"]).env("GATE", game.path().join("gate")));
    supervisor.wait_until("the callback", |_| game.path().join("gate.reached").exists());
    assert_eq!(players(&game).len(), 2);
    signal("KILL", supervisor.process_id());
    eventually("the game's end", || players(&game).is_empty());
}
