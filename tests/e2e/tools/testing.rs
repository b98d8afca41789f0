//! Testing and debugging a game: assertions, the exit status, `kumiki test`, backtraces and changed defaults.

use std::fs;
use std::path::PathBuf;

use crate::support::{Game, Outcome, Project, assert_mentions, plugin_from_source, run};

const SCENE: &str = "[[layer]]\nname = 'main'\ncamera = '2d'
    [[object]]\nname = 'a'\ngame.Walker = {}\nRectangle.size = [20, 20]
    [[object]]\nname = 'b'\ngame.Walker.speed = 1
    [[object]]\nname = 'start'\ngame.Walker = {}\nTransform.position = [60, -30, 0]\nButton.size = [20, 10]
    [[object]]\nname = 'shut'\nTransform.position = [-60, 0, 0]\nButton = { size = [20, 10], locked = true }";

fn library(speed: u32) -> PathBuf {
    let source = r#"use kumiki::prelude::*;
        kumiki::plugin!();
        #[component]
        struct Walker { speed: u32, walked: u32 }
        impl Default for Walker {
            fn default() -> Self { Self { speed: SPEED, walked: 0 } }
        }
        #[processor]
        fn walk(mut all: Query<&mut Walker>) {
            for walker in &mut all { walker.walked += walker.speed; }
        }
        #[message]
        #[derive(Default)]
        struct Boost { by: u32 }
        #[handler]
        fn boost(walker: &mut Walker, boost: &Boost) {
            assert!(boost.by != 13, "an unlucky number");
            if boost.by == 0 { error!("a boost by nothing"); }
            walker.speed += boost.by;
        }
        #[handler]
        fn halt(walker: &mut Walker, _: &kumiki::Clicked) { walker.speed = 0; }"#;
    plugin_from_source("game", &source.replace("SPEED", &speed.to_string()))
}

fn game() -> Game {
    let game = Game::new(SCENE, &[&library(1)]);
    game.configure("window = { width = 200, height = 100 }");
    game.write("assets/prefabs/pup.toml", "game.Walker.speed = 5");
    game
}

fn script(command: &str, text: &str) -> Outcome {
    let game = game();
    game.write("test.txt", text);
    run(game.command(command, &["--headless", "--script", "test.txt"]).current_dir(game.path()))
}

#[test]
fn an_error_fails_a_headless_run_unless_the_script_expects_it() {
    for command in ["run", "dev"] {
        for (by, code) in [(13, "callback-panic"), (0, "plugin-error")] {
            let send = format!("send a game.Boost {{\"by\": {by}}}\n");
            assert_mentions(&script(command, &send).exits_with(1).stderr, &[&format!("`problem {code}`")]);
            script(command, &format!("{send}problem {code} game\nstep 1")).success();
            script(command, &format!("{send}problem {code} other words")).exits_with(1);
        }
        script(command, "problem callback-panic").exits_with(1);
    }
}

#[test]
fn a_failure_gives_its_line() {
    for command in ["run", "dev"] {
        let outcome = script(command, "# a comment\r\n\r\nstep 2\r\nexpect a game.Walker.walked > 2\r\n").exits_with(1);
        assert_mentions(&outcome.stderr, &["test.txt:4: game.Walker.walked of `a` is 2, not > 2"]);
        assert_mentions(&outcome.stdout, &[r#""line":4"#]);
    }
}

#[test]
fn conditions_compare_and_wait() {
    let mut session = game().start();
    assert_eq!(session.ok("until a game.Walker.walked >= 7")["frame"], 7);
    for (comparison, holds) in
        [("< 8", true), ("< 7", false), ("<= 7", true), (">6.5", true), ("!= 7", false), ("!= 8", true)]
    {
        assert_eq!(session.line(&format!("expect a game.Walker.walked {comparison}"))["ok"], holds, "{comparison}");
    }
    assert_mentions(&session.error("until a game.Walker.walked 99 within 3"), &["after 3 frames", "is 10"]);
    assert_mentions(&session.error("expect a game.Walker.walked > \"x\""), &["compares numbers"]);
    session.error("expect a game.Walker.walked != \"x\"");
}

#[test]
fn a_script_spawns_sends_and_clicks_and_a_recording_repeats_that() {
    let game = game();
    let recording = game.path().join("run.rec").display().to_string();
    let mut session = game.start_with("run", &["--record", &recording]);
    assert_eq!(session.ok("spawn pup")["name"], "pup");
    for line in ["spawn pup rex", r#"send rex game.Boost {"by": 2}"#, r#"send - game.Boost {"by": 1}"#, "click start"] {
        session.ok(line);
    }
    session.step(2);
    for (name, speed) in [("pup", 6), ("rex", 8), ("start", 0)] {
        session.expect(name, "game.Walker.speed", speed);
    }
    assert!(session.finish().success());
    assert_eq!(game.start_with("run", &["--replay", &recording]).line("until rex game.Walker.walked 16")["frame"], 2);
    let mut session = game.start();
    for (line, cause) in [
        ("click shut", "locked"),
        ("click a", "no `Button`"),
        ("spawn pupp", "pup.toml"),
        ("send a game.Bost", "`game.Boost`"),
        (r#"send a game.Boost {"bye": 1}"#, "`by`"),
    ] {
        assert_mentions(&session.error(line), &[cause]);
    }
}

#[test]
fn a_frame_is_compared_with_a_stored_one() {
    let game = game();
    let (mut session, stored) = (game.start(), game.path().join("my tests/a.png"));
    let line = format!("compare {stored:?}");
    assert_mentions(&session.error(&line), &["a.new.png"]);
    fs::rename(stored.with_extension("new.png"), &stored).unwrap();
    assert_eq!(session.ok(&line)["different"], 0);
    session.set("a", "Transform.position.x", 1);
    assert_mentions(&session.error(&line), &["40 pixels differ"]);
    session.ok(&format!("{line} 40"));
}

#[test]
fn rollback_passes_a_game_whose_state_is_in_fields_and_names_the_type_that_depends_on_a_static() {
    let source = r#"use kumiki::prelude::*;
        use std::sync::atomic::{AtomicU32, Ordering};
        kumiki::plugin!();
        static CALLS: AtomicU32 = AtomicU32::new(0);
        #[component]
        #[derive(Default)]
        struct Counter { cheats: bool, count: u32, presses: u32 }
        #[processor]
        fn count(cx: &Context, mut all: Query<&mut Counter>) {
            for it in &mut all {
                it.count += if it.cheats { CALLS.fetch_add(1, Ordering::Relaxed) } else { 1 };
                it.presses += u32::from(cx.input().pressed(Key::D));
            }
        }"#;
    let game = Game::new("[[object]]\nname = 'a'\ngame.Counter = {}", &[&plugin_from_source("game", source)]);
    let play = "step 10\npress D\nstep 3\nrelease D\nset a game.Counter.count 100\nstep 20\n";
    game.write("tests/fair.txt", format!("{play}expect a game.Counter.count 120\nexpect a game.Counter.presses 1"));
    game.write("tests/static.txt", format!("{play}set a game.Counter.cheats true\nstep 20"));
    assert!(game.run("test", &[]).success().stdout.ends_with("2 passed, 0 failed\n"));
    let outcome = game.run("test", &["--rollback"]).exits_with(1);
    assert_mentions(&outcome.stdout, &["static.txt", "frame 34 differs in", "game.Counter", "1 passed, 1 failed\n"]);
}

#[test]
fn a_new_game_has_a_test_and_a_debugger_sees_its_variables() {
    let project = Project::new();
    assert!(run(&mut project.kumiki(&["test"])).success().stdout.ends_with("1 passed, 0 failed\n"));
    fs::write(project.path("tests/wrong.txt"), "step 1\nexpect player game.Player.speed 4").unwrap();
    let outcome = run(&mut project.kumiki(&["test"])).exits_with(1);
    assert_mentions(&outcome.stdout, &["wrong.txt:2", "1 passed, 1 failed\n"]);
    assert_mentions(&run(&mut project.kumiki(&["test", "--only", "jump"])).exits_with(1).stderr, &["*jump*.txt"]);

    let mut gdb = std::process::Command::new("gdb");
    for line in ["set breakpoint pending on", "break game::spin", "run", "info args"] {
        gdb.args(["-ex", line]);
    }
    gdb.args(["-nx", "-batch", "--args", env!("CARGO_BIN_EXE_kumiki"), "run", "--headless", "--frames", "1"]);
    assert_mentions(&run(gdb.current_dir(project.path(""))).stdout, &["game::spin (", "spinning = "]);
}

#[test]
fn the_log_follows_rust_log_and_a_panic_rust_backtrace() {
    let game = game();
    game.write("test.txt", "send a game.Boost {\"by\": 13}\nscreenshot a.png");
    let log = |variable: &str, value: &str| {
        let mut command = game.command("run", &["--headless", "--script", "test.txt"]);
        run(command.current_dir(game.path()).env(variable, value)).stderr
    };
    let usual = log("RUST_LOG", "other_program=debug");
    assert_mentions(&usual, &["an unlucky number", "drawing through "]);
    assert!(!usual.contains("stack backtrace"));
    let quiet = log("RUST_LOG", "error");
    assert!(quiet.contains("an unlucky number") && !quiet.contains("drawing through"), "{quiet}");
    assert_mentions(&log("RUST_BACKTRACE", "1"), &["stack backtrace", "game::boost"]);
}

#[test]
fn under_dev_a_new_default_reaches_the_fields_that_nothing_has_set() {
    for (command, looping, expected) in [("dev", false, 2), ("dev", true, 2), ("run", false, 1)] {
        let game = game();
        let mut session = game.start_with(command, &[]);
        session.set("start", "game.Walker.speed", 7);
        session.step(10);
        if looping {
            session.ok("loop 2 8");
        }
        game.install(&library(2));
        session.rescan();
        session.step(20);
        for (name, speed) in [("a", expected), ("b", 1), ("start", 7)] {
            session.expect(name, "game.Walker.speed", speed);
        }
    }
}

#[test]
fn check_reports_a_component_that_does_nothing_where_it_is() {
    let check = |keys: &str| Game::new(&format!("[[object]]\nname = 'it'\n{keys}"), &[]).run("check", &[]);
    let misplaced = check("Sprite = {}\nAnimation = {}").exits_with(1);
    assert_mentions(&misplaced.stderr, &["unused-component", "main.toml", "`Animation` of `it`"]);
    assert_mentions(&check("SpriteAnimation = {}").success().stderr, &["unused-component"]);
    for drawable in ["Mesh", "Sprite"] {
        assert!(!check(&format!("{drawable} = {{}}\nMaterial = {{}}")).success().stderr.contains("unused-component"));
    }
}
