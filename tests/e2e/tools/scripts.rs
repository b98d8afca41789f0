//! The lines of a script, the flags of `run`, and the exit status.

use serde_json::{Value, json};

use crate::support::{Game, Outcome, assert_mentions, kumiki, plugin, run};

const SCENE: &str = r##"
    [[object]]
    name = "hero"
    Transform.position = [0, 0.5, 0]
    Mesh.color = "#ff0000"
    game.Gadget = {}
    game.Props = {}

    [[object]]
    name = "old tree"
    Transform.position = [1, 0, 0]

    [[object]]
    name = "old tree"
    Transform.position = [2, 0, 0]
"##;

fn game() -> Game {
    let game = Game::new(SCENE, &[&plugin("game", "scene_fields", &[])]);
    game.write_scene("cave", "[[object]]\nname = \"bat\"\n");
    game
}

fn run_script(script: &str) -> Outcome {
    let game = game();
    run(game.command("run", &["--headless", "--script"]).arg(game.write("my script.txt", script)))
}

fn answers(outcome: &Outcome) -> Vec<Value> {
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_line_gets_one_answer_but_comments_and_empty_lines_get_none() {
    let outcome = run_script("# A comment\nstep 2\n\n   \n  # Another\nstep 0\nstep 3").success();
    assert_eq!(answers(&outcome), [2, 2, 5].map(|frame| json!({"ok": true, "frame": frame})));
}

#[test]
fn a_carriage_return_ends_a_line_on_standard_input_too() {
    let mut session = game().start();
    assert_eq!(session.ok("# A comment\rstep 2\r\nstep 1")["frame"], 2);
}

#[test]
fn a_failed_line_does_not_stop_the_script_and_makes_the_status_1() {
    let answers = answers(&run_script("step 1\nexpect hero game.Props.flag true\nstep 1\n").exits_with(1));
    assert_eq!(answers[1]["ok"], false);
    assert_mentions(answers[1]["error"].as_str().unwrap(), &["true", "false"]);
    assert_eq!(answers[2], json!({"ok": true, "frame": 2}));
}

#[test]
fn the_first_scene_has_started_before_the_first_line_and_only_step_runs_frames() {
    let mut session = game().start();
    assert_ne!(session.get("hero", "game.Gadget.dice"), 0);
    for line in ["press W", "rescan", "dump", "set hero game.Props.flag true"] {
        session.ok(line);
    }
    assert_eq!(session.stats()["frame"], 0);
    session.expect("hero", "game.Gadget.delta", 0);
}

#[test]
fn press_and_release_are_seen_by_the_next_frame_in_any_letter_case() {
    let mut session = game().start();
    session.ok("press w");
    session.step(3);
    session.ok("release W");
    session.step(2);
    session.expect("hero", "game.Gadget.frames_with_w", 3);
    for key in ["Space", "SPACE", "enter", "leftshift"] {
        session.ok(&format!("press {key}"));
    }
    assert_mentions(&session.error("press Spcae"), &["Spcae", "Space"]);
}

#[test]
fn get_gives_a_field_a_nested_field_or_the_whole_value() {
    let outcome = run_script("get hero Transform.position\nget hero game.Props.pocket.coins\nget hero Mesh").success();
    assert_eq!(outcome.stdout.lines().next(), Some(r#"{"ok":true,"value":[0.0,0.5,0.0]}"#));
    let answers = answers(&outcome);
    assert_eq!(answers[1]["value"], 0);
    assert_eq!(answers[2]["value"], json!({"shape": "Cube", "color": [1.0, 0.0, 0.0, 1.0]}));
}

#[test]
fn a_name_with_spaces_is_quoted_and_a_shared_name_means_the_first() {
    assert_eq!(game().start().get("\"old tree\"", "Transform.position"), json!([1.0, 0.0, 0.0]));
}

#[test]
fn set_writes_one_field_and_leaves_the_others() {
    let mut session = game().start();
    session.ok("set hero Transform.position [1, 2.5, -3]");
    session.ok("set hero game.Props.pocket.coins 9");
    session.ok(r#"set hero game.Props.pocket.note "two  words # and no comment""#);
    session.ok(r#"set hero game.Props.stance "LYINGDOWN""#);
    session.ok(r#"set hero game.Props.friend "old tree""#);
    session.ok(r##"set hero Mesh.color "#0000ff""##);
    let expected = json!({
        "flag": false,
        "stance": "LyingDown",
        "pocket": {"coins": 9, "note": "two  words # and no comment"},
        "path": [],
        "friend": "old tree",
    });
    assert_eq!(session.get("hero", "game.Props"), expected);
    assert_eq!(session.get("hero", "Transform.position"), json!([1.0, 2.5, -3.0]));
    assert_eq!(session.get("hero", "Mesh.color"), json!([0.0, 0.0, 1.0, 1.0]));
}

#[test]
fn a_set_that_fails_writes_nothing() {
    let mut session = game().start();
    let before = session.dump();
    for line in [
        r#"set hero Transform.position [7, "up", 7]"#,
        r#"set hero game.Props.pocket {"note": "changed", "coins": 256}"#,
        r#"set hero game.Props.friend "nobody""#,
        "set hero game.Props.flag yes",
    ] {
        session.error(line);
    }
    assert_eq!(session.dump(), before);
}

#[test]
fn a_dash_stands_for_the_resources() {
    let mut session = game().start();
    session.ok("set - game.Score.points 12");
    assert_eq!(session.get("-", "game.Score.points"), 12);
    assert_eq!(session.dump()["resources"], json!({"game.Score": {"points": 12}}));
}

#[test]
fn expect_takes_numbers_within_a_ten_thousandth() {
    let mut session = game().start();
    session.ok("expect hero Transform.position [0.00009, 0.49991, 0]");
    session.error("expect hero Transform.position [0, 0.5, 0.0002]");
    session.error("expect hero Transform.position [0, 0.5]");
    session.error("expect hero game.Props.pocket.coins 1");
    session.error(r#"expect hero game.Props.pocket.note "other""#);
}

#[test]
fn rotations_are_degrees_and_expect_compares_them_as_orientations() {
    let mut session = game().start();
    session.ok("set hero Transform.rotation [10, 20, 30]");
    let angles = session.get("hero", "Transform.rotation");
    for (index, wanted) in [10.0, 20.0, 30.0].into_iter().enumerate() {
        assert!((angles[index].as_f64().unwrap() - wanted).abs() < 0.001, "{angles}");
    }
    session.ok("expect hero Transform.rotation [170, 200, 210]");
    session.ok("expect hero Transform.rotation [10, -340, 30]");
    session.error("expect hero Transform.rotation [10, 21, 30]");

    // With X at 90 degrees, Y·X·Z makes a turn about Z the opposite of one about Y.
    session.ok("set hero Transform.rotation [90, 30, 0]");
    session.ok("expect hero Transform.rotation [90, 0, -30]");
    session.error("expect hero Transform.rotation [90, 0, 30]");
}

#[test]
fn a_misspelled_word_gets_a_suggestion() {
    let mut session = game().start();
    for (line, suggestion) in [
        ("setp 1", "`step`"),
        ("get hreo Transform.position", "`hero`"),
        ("get hero Transfrom.position", "`Transform`"),
        ("get hero game.Gadgte.strength", "`game.Gadget`"),
        ("get hero Transform.postion", "`position`"),
        ("scene cavee", "`cave`"),
    ] {
        assert_mentions(&session.error(line), &[suggestion]);
    }
}

#[test]
fn a_malformed_line_fails_and_runs_no_frame() {
    let mut session = game().start();
    for line in [
        "step many",
        "step -1",
        "step 1.5",
        "step 1 2",
        "press",
        "get hero",
        "get \"old tree Transform.position",
        "get hero Camera.fov",
        "set hero Transform.position",
        "set hero Transform.position [1, 2",
        "scene",
        "screenshot",
    ] {
        assert!(!session.error(line).is_empty());
    }
    assert_eq!(session.step(1), 1);
}

#[test]
fn scene_changes_the_scene_and_fails_if_it_cannot_be_loaded() {
    let game = game();
    game.write_scene("broken", "[[object]]\nMseh = {}\n");
    let mut session = game.start();
    assert_mentions(&session.error("scene broken"), &["broken.toml:2"]);
    assert_eq!(session.dump()["scene"], "main");
    session.ok("scene cave");
    assert_eq!(session.dump()["scene"], "cave");
    assert_eq!(session.object_names(), ["bat"]);
}

#[test]
fn stats_sums_up_the_run() {
    let mut session = game().start();
    session.step(4);
    let stats = session.stats();
    let expected = json!({
        "frame": 4, "scene": "main", "objects": 3, "coroutines": 0, "effects": 0, "dropped_commands": 0, "problems": [],
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&stats[key], value, "{key}");
    }
    assert_eq!((&stats["plugins"][0]["name"], &stats["plugins"][0]["build"]), (&json!("game"), &json!(1)));
}

#[test]
fn what_a_plugin_prints_stays_out_of_the_answers() {
    let outcome = run_script("press P\nstep 1\n").success();
    assert_eq!(answers(&outcome).len(), 2);
    assert_mentions(&outcome.stderr, &["printed by the plugin"]);
}

#[test]
fn a_missing_script_is_a_failure_that_names_it() {
    let outcome = game().run("run", &["--headless", "--script", "absent.txt"]).exits_with(1);
    assert_mentions(&outcome.stderr, &["absent.txt"]);
}

#[test]
fn frames_ends_the_run_after_that_many_in_the_current_folder_by_default() {
    let game = game();
    let outcome = run(kumiki().args(["run", "--headless", "--frames", "7"]).current_dir(game.path())).success();
    assert_mentions(&outcome.stderr, &["[game] stop after frame 7\n"]);
}

#[test]
fn the_scene_flag_chooses_the_first_scene() {
    assert_eq!(game().start_with("run", &["--scene", "cave"]).object_names(), ["bat"]);
}

#[test]
fn the_seed_is_0_by_default_when_headless() {
    let game = game();
    let dice = |flags: &[&str]| game.start_with("run", flags).get("hero", "game.Gadget.dice");
    assert_eq!(dice(&[]), dice(&["--seed", "0", "--threads", "1"]));
    assert_ne!(dice(&[]), dice(&["--seed", "1"]));
}

#[test]
fn run_needs_no_rust_toolchain() {
    let game = game();
    game.write("plugins/game/Cargo.toml", "[package]\nname = \"game\"\n");
    let outcome = run(game.command("run", &["--headless", "--frames", "1"]).env_clear()).success();
    assert_mentions(&outcome.stderr, &["[game] stop after frame 1"]);
}

#[test]
fn wrong_usage_gives_status_2() {
    let usages: [&[&str]; 7] =
        [&[], &["fly"], &["new"], &["add"], &["run", "--fast"], &["run", "--frames", "many"], &["run", "--seed"]];
    for arguments in usages {
        assert!(!run(kumiki().args(arguments)).exits_with(2).stderr.is_empty());
    }
}

#[test]
fn help_lists_the_commands() {
    assert_mentions(&run(kumiki().arg("--help")).success().stdout, &["new", "add", "build", "run", "dev"]);
}

#[test]
fn dev_with_a_number_of_frames_fails_if_a_build_does() {
    let game = Game::new("", &[]);
    game.run("dev", &["--headless", "--frames", "1"]).success();
    game.write("plugins/broken/Cargo.toml", "this is no manifest");
    game.write("plugins/broken/src/lib.rs", "");
    assert_mentions(&game.run("dev", &["--headless", "--frames", "1"]).exits_with(1).stderr, &["build-failed"]);
}

#[test]
fn a_comment_may_follow_the_quoted_name_of_a_scene() {
    let game = game();
    game.write_scene("deep cave", "");
    game.write_scene("cave #2", "");
    let mut session = game.start();
    for (line, scene) in [("scene \"deep cave\" # down", "deep cave"), ("scene \"cave #2\"", "cave #2")] {
        session.ok(line);
        assert_eq!(session.stats()["scene"], scene);
    }
}
