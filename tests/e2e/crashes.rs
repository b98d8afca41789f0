//! Segfaults, aborts, stack overflows and endless loops.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::support::system::{eventually, has_ended, only_child, private_copies, signal, status, tree};
use crate::support::{Background, Game, Session, assert_mentions, plugin, run};

/// Each way to crash, and what the report calls it.
const HOWS: [(&str, &str); 4] =
    [("segfault", "segfault"), ("abort", "abort"), ("overflow", "stack overflow"), ("loop", "endless loop")];

const FATAL_FRAME: u64 = 150;

fn crasher(cfgs: &[&str]) -> PathBuf {
    plugin("crasher", "crashes", cfgs)
}

/// A clock, which shows that the game goes on, and a bomb.
fn game(how: &str, place: &str, frame: u64) -> Game {
    let scene = format!(
        "[[object]]\nname = 'clock'\nticker.Ticker = {{}}\n\
        [[object]]\nname = 'bomb'\ncrasher.Bomb = {{ how = '{how}', place = '{place}', frame = {frame} }}\n"
    );
    let library = crasher(if place == "Thread" { &["threaded"] } else { &[] });
    let game = Game::new(&scene, &[&plugin("ticker", "counts_frames", &[]), &library]);
    allow_seconds(&game, if how == "loop" { 1 } else { 600 });
    game.write("tmp/.keep", "");
    game
}

fn allow_seconds(game: &Game, seconds: u32) {
    game.write("kumiki.toml", format!("name = 'Test'\nscene = 'main'\nhang_seconds = {seconds}\n"));
}

/// Any file that a crash leaves behind is deleted with the game's folder.
fn command(game: &Game, subcommand: &str) -> Command {
    let mut command = game.command(subcommand, &["--headless", "--threads", "2"]);
    command.env("TMPDIR", game.path().join("tmp")).env("GATE", game.path().join("gate"));
    command
}

fn dev(game: &Game) -> Session {
    Session::spawn(&mut command(game, "dev"))
}

/// Runs five frames in which the clock must tick, and returns how often the bomb was updated.
#[track_caller]
fn bomb_updates(session: &mut Session) -> u64 {
    let updates = |session: &mut Session| session.object("bomb")["data"]["crasher.Bomb"]["updates"].as_u64();
    let (before, frame) = (updates(session).unwrap_or(0), session.step(5));
    session.expect("clock", "ticker.Ticker.ticks", frame);
    updates(session).unwrap_or(0) - before
}

fn crasher_stats(session: &mut Session) -> Value {
    let stats = session.stats();
    stats["plugins"].as_array().unwrap().iter().find(|it| it["name"] == "crasher").cloned().unwrap_or_default()
}

#[test]
fn in_a_window_a_large_world_is_sent_in_parts_and_resumes_whole() {
    let (game, display) = (game("abort", "Update", 240), crate::support::Display::start());
    let scene = std::fs::read_to_string(game.path().join("assets/scenes/main.toml")).unwrap();
    game.write_scene("main", &(scene + &"[[object]]\nTransform = {}\n".repeat(10_000)));
    game.configure("window = { width = 64, height = 64 }");
    let outcome = run(display.attach(&mut game.command("dev", &["--frames", "250"])));
    let resumed = outcome.stderr.split("resuming from frame ").nth(1).expect(&outcome.stderr);
    assert!(resumed.lines().next().unwrap().parse::<u64>().unwrap() >= 60, "{resumed}");
    assert!(!outcome.stderr.contains("cannot resume"), "{}", outcome.stderr);
}

#[track_caller]
fn assert_survived(place: &str, hows: &[(&str, &str)], callback: &[&str]) {
    for &(how, words) in hows {
        let game = game(how, place, FATAL_FRAME);
        let ended = run(command(&game, "run").args(["--frames", "200"])).exits_with(1);
        let mut session = dev(&game);
        let error = session.error("step 200");
        for report in [&ended.stderr, &error, &session.problem("plugin-crashed").message, &session.stderr()] {
            assert_mentions(report, &[&["`crasher`", words], callback].concat());
        }
        let frame = session.step(0);
        assert!((FATAL_FRAME - 60..=FATAL_FRAME).contains(&frame), "went on from frame {frame}");
        session.step(100);
        assert_eq!(bomb_updates(&mut session), 0);
        assert_eq!(session.finish().code(), Some(1));
        assert_eq!(session.take_log(), ["[ticker] start clock", "[ticker] stop clock"]);
    }
}

#[test]
fn a_crash_in_a_behavior_ends_run_and_costs_dev_a_second() {
    assert_survived("Update", &HOWS, &["Bomb", "update"]);
}

#[test]
fn a_crash_in_a_handler_ends_run_and_costs_dev_a_second() {
    assert_survived("Handler", &HOWS, &["ignite"]);
}

#[test]
fn a_crash_in_a_coroutine_ends_run_and_costs_dev_a_second() {
    assert_survived("Coroutine", &HOWS, &["smolder"]);
}

#[test]
fn a_crash_in_an_effect_ends_run_and_costs_dev_a_second() {
    assert_survived("Effect", &HOWS, &["flare"]);
}

#[test]
fn a_crash_in_a_parallel_loop_ends_run_and_costs_dev_a_second() {
    assert_survived("ParallelLoop", &HOWS, &["shatter"]);
}

#[test]
fn a_crash_in_a_drop_ends_run_and_costs_dev_a_second() {
    assert_survived("Drop", &HOWS, &["Fuse"]);
}

#[test]
fn a_crash_in_a_plugins_own_thread_ends_run_and_costs_dev_a_second() {
    assert_survived("Thread", &HOWS[..3], &["thread"]);
    // A thread may loop for ever. It is the callback that waits for it that hangs.
    assert_survived("Thread", &HOWS[3..], &["Bomb", "update"]);
}

#[test]
fn a_plugin_that_crashed_is_suspended_with_its_data_until_its_library_changes() {
    let game = game("segfault", "Update", 70);
    let mut session = dev(&game);
    session.error("step 100");
    let frame = session.step(0);
    game.install(&crasher(&[]));
    session.rescan();
    assert_eq!(bomb_updates(&mut session), 0);
    session.expect("bomb", "crasher.Bomb.updates", frame);

    game.install(&crasher(&["mended"]));
    session.rescan();
    session.step(20);
    assert_eq!(bomb_updates(&mut session), 5);
    assert_eq!(crasher_stats(&mut session)["build"], 2);
}

#[test]
fn one_bad_build_after_another_is_each_given_its_own_chance() {
    let game = game("abort", "Reloaded", 0);
    let mut session = dev(&game);
    session.step(1);
    for mark in [1, 2, 1, 2] {
        game.install_rebuilt(&crasher(&[]), mark);
        assert_mentions(&session.error("rescan"), &["`crasher`", "reloaded"]);
        assert_eq!(crasher_stats(&mut session)["resting"], true);
    }
    game.install(&crasher(&["mended"]));
    session.rescan();
    assert_eq!(bomb_updates(&mut session), 5);
}

#[test]
fn a_slow_call_is_named_and_left_to_finish() {
    for subcommand in ["run", "dev"] {
        let (game, mut session) = in_slow_call(subcommand, "gate");
        game.write("gate", "");
        assert_eq!(session.answer()["frame"], 1);
        session.expect("bomb", "crasher.Bomb.updates", 1);
        session.assert_no_problems();
    }
}

/// Returns once the call has been named.
fn in_slow_call(subcommand: &str, how: &str) -> (Game, Session) {
    let game = game(how, "Update", 0);
    game.write("kumiki.toml", "name = 'Test'\nscene = 'main'\n");
    let mut session = Session::spawn(&mut command(&game, subcommand));
    session.send("step 1");
    eventually("the call is named", || {
        session.stderr().contains("warning[slow-call]: plugin `crasher`: `crasher.Bomb::update`")
    });
    (game, session)
}

#[test]
fn under_dev_a_new_build_interrupts_a_slow_call_and_runs() {
    let (game, mut session) = in_slow_call("dev", "loop");
    game.install(&crasher(&["mended"]));
    assert_mentions(session.answer()["error"].as_str().unwrap(), &["crasher.Bomb::update", "new build"]);
    session.rescan();
    session.step(2);
    session.expect("bomb", "crasher.Bomb.updates", 2);
}

#[test]
fn under_dev_ctrl_c_interrupts_a_slow_call_and_the_game_goes_on() {
    let (_game, mut session) = in_slow_call("dev", "loop");
    signal("INT", session.process_id());
    assert_mentions(session.answer()["error"].as_str().unwrap(), &["crasher.Bomb::update", "Ctrl-C"]);
    assert_eq!(session.step(2), 2);
}

#[test]
fn hang_seconds_counts_as_soon_as_it_is_saved() {
    let (game, mut session) = in_slow_call("dev", "loop");
    allow_seconds(&game, 1);
    assert_mentions(session.answer()["error"].as_str().unwrap(), &["within 1 s", "hang_seconds"]);
}

#[test]
fn a_line_that_was_answered_is_not_lost_to_a_later_crash() {
    let game = game("segfault", "Update", 10);
    let mut session = dev(&game);
    session.step(3);
    session.set("clock", "ticker.Ticker.ticks", 1000);
    session.error("step 20");
    session.expect("clock", "ticker.Ticker.ticks", 1000);
}

#[test]
fn a_crash_in_start_or_in_the_first_frame_causes_no_restart_loop() {
    for place in ["Start", "Update"] {
        let game = game("segfault", place, 0);
        let outcome = run(command(&game, "dev").args(["--frames", "100"]));
        assert_eq!(outcome.stderr.matches("error[plugin-crashed]").count(), 1, "{}", outcome.stderr);
        assert_mentions(&outcome.stderr, &["[ticker] stop clock"]);
    }
}

#[test]
fn a_behavior_whose_start_crashed_starts_under_the_next_build() {
    let game = game("segfault", "Start", 0);
    let mut session = dev(&game);
    assert_mentions(&session.problem("plugin-crashed").message, &["Bomb", "start"]);
    assert_eq!(bomb_updates(&mut session), 0);
    game.install(&crasher(&["mended"]));
    session.rescan();
    assert_eq!(bomb_updates(&mut session), 5);
}

#[test]
fn a_crash_while_the_game_ends_does_not_bring_it_back() {
    let outcome = run(command(&game("abort", "Stop", 0), "dev").args(["--frames", "5"])).exits_with(1);
    assert_mentions(&outcome.stderr, &["error[plugin-crashed]", "stop"]);
    assert!(!outcome.stderr.contains("resuming from"));
}

#[test]
fn a_plugin_whose_types_crash_even_while_it_is_suspended_is_left_unloaded() {
    let game = game("harmless", "Update", 0);
    game.write_scene("mined", "[[object]]\nname = 'mine'\ncrasher.Fuse.how = 'segfault'\n");
    let mut session = dev(&game);
    session.ok("scene mined");
    session.error("scene main");
    session.error("scene main");
    assert_eq!(crasher_stats(&mut session), Value::Null);
    session.ok("scene main");
    assert_eq!(bomb_updates(&mut session), 0);
    game.install(&crasher(&["mended"]));
    session.rescan();
    assert_eq!(bomb_updates(&mut session), 5);
}

#[test]
fn a_crash_of_a_build_that_is_gone_is_not_held_against_the_next() {
    let game = game("harmless", "Update", 0);
    let mut session = dev(&game);
    game.write_scene("mined", "[[object]]\nname = 'mine'\ncrasher.Fuse.how = 'segfault'\n");
    session.ok("scene mined");
    game.remove("crasher");
    assert_mentions(&session.error("rescan"), &["Fuse"]);
    session.ok("scene main");
    game.install(&crasher(&["mended"]));
    session.rescan();
    assert_eq!(bomb_updates(&mut session), 5);
}

#[test]
fn a_build_that_replaces_one_whose_drop_crashes_runs() {
    let game = game("harmless", "Update", 0);
    let mut session = dev(&game);
    game.write_scene("mined", "[[object]]\nname = 'mine'\ncrasher.Fuse.how = 'segfault'\n");
    session.ok("scene mined");
    game.install(&crasher(&["mended"]));
    assert_mentions(&session.error("rescan"), &["Fuse"]);
    session.ok("scene main");
    assert_eq!(bomb_updates(&mut session), 5);
}

#[test]
fn time_that_the_game_spends_stopped_in_a_callback_is_no_hang() {
    let game = game("gate", "Update", 0);
    allow_seconds(&game, 3);
    let mut session = dev(&game);
    session.stats();
    let supervised = only_child(session.process_id());
    let (frame, ()) = std::thread::scope(|scope| {
        let debugger = scope.spawn(|| {
            eventually("the callback", || game.path().join("gate.reached").exists());
            signal("STOP", supervised);
            eventually("the stop", || status(supervised, "State").unwrap() == "T");
            std::thread::sleep(Duration::from_secs(4));
            signal("CONT", supervised);
            // The watchdog gets a few looks at the callback before that returns.
            std::thread::sleep(Duration::from_millis(200));
            game.write("gate", "");
        });
        (session.step(1), debugger.join().unwrap())
    });
    assert_eq!(frame, 1);
    session.assert_no_problems();
}

/// A free-running `dev` in a process group of its own, as a shell starts it, and its child.
fn dev_in_foreground(game: &Game) -> (Background, u32) {
    let mut supervisor = Background::spawn(command(game, "dev").process_group(0));
    supervisor.wait_for_log("[ticker] start clock");
    let supervised = only_child(supervisor.process_id());
    (supervisor, supervised)
}

#[test]
fn ctrl_c_ends_the_game_in_order_and_leaves_no_process_or_file() {
    let game = game("gate", "Update", 2);
    let (mut supervisor, supervised) = dev_in_foreground(&game);
    eventually("the callback", || game.path().join("gate.reached").exists());
    signal("INT", -i64::from(supervisor.process_id()));
    game.write("gate", "");
    supervisor.wait();
    assert!(has_ended(supervised));
    assert_mentions(&supervisor.stderr(), &["[ticker] stop clock"]);
    assert_eq!(tree(&game.path().join("tmp")), [game.path().join("tmp/.keep")]);
}

#[test]
fn a_killed_supervisor_leaves_no_process_even_in_an_endless_loop() {
    let game = game("gate", "Update", 2);
    let (supervisor, supervised) = dev_in_foreground(&game);
    eventually("the callback", || game.path().join("gate.reached").exists());
    signal("KILL", supervisor.process_id());
    eventually("the game's end", || has_ended(supervised));
}

#[test]
fn a_removed_executable_does_not_keep_dev_from_recovering() {
    let game = game("segfault", "Update", FATAL_FRAME);
    let place = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let engine = place.path().join("kumiki");
    std::fs::hard_link(env!("CARGO_BIN_EXE_kumiki"), &engine).unwrap();
    let mut command = Command::new(&engine);
    command.arg("dev").arg(game.path()).arg("--headless").env("TMPDIR", game.path().join("tmp"));
    let mut session = Session::spawn(&mut command);
    session.step(1);
    std::fs::remove_file(&engine).unwrap();
    assert_mentions(&session.error("step 200"), &["`crasher`", "segfault"]);
    assert_eq!(bomb_updates(&mut session), 0);
}

#[test]
fn private_copies_left_by_a_crash_are_removed_at_the_next_start() {
    let game = game("segfault", "Update", 5);
    let temporary = game.path().join("tmp");
    run(&mut command(&game, "run")).exits_with(1);
    assert_eq!(private_copies(&temporary).len(), 2);
    run(command(&game, "run").args(["--frames", "1"])).success();
    assert_eq!(tree(&temporary), [temporary.join(".keep")]);
}

#[test]
fn many_slow_behaviors_are_not_taken_for_one_endless_loop() {
    let slow = "[[object]]\nlarge.Caller.milliseconds = 10\n";
    let game = Game::new(&slow.repeat(250), &[&plugin("large", "large_worlds", &[])]);
    game.write("kumiki.toml", "name = 'Test'\nscene = 'main'\nhang_seconds = 1\n");
    let mut session = game.start();
    session.step(1);
    session.expect("-", "large.Orders.calls", serde_json::json!(vec![0; 250]));
}
