//! Callbacks that return errors or panic.

use serde_json::json;

use crate::support::{Game, Session, assert_mentions};

const SCENE: &str = r#"
    [[object]]
    name = "elder"
    game.Faulty = {}

    [[object]]
    name = "culprit"
    game.Faulty = {}
    game.Bystander = {}

    [[object]]
    name = "victim"
    game.Bystander = {}
"#;

fn start() -> (Game, Session) {
    let game = Game::new(SCENE, &["faults::game"]);
    let session = game.start();
    (game, session)
}

/// The file and line at which `code` appears in the fixture.
fn place_of(code: &str) -> String {
    let source = include_str!("../../../../../tests/fixtures/faults.rs");
    format!("faults.rs:{}", source.lines().position(|line| line.contains(code)).unwrap() + 1)
}

#[test]
fn an_error_is_reported_once_with_a_count_and_the_callback_runs_again() {
    let (_, mut session) = start();
    session.set("culprit", "game.Faulty.in_update", "Error");
    session.step(5);
    session.expect("culprit", "game.Faulty.updates", 5);

    let problem = session.problem("callback-error");
    assert_eq!(problem.count, 5);
    assert_mentions(&problem.message, &["game.Faulty", "culprit", "out of luck", &place_of("out of luck")]);
    assert_eq!(session.stderr().matches("out of luck").count(), 1);
    session.finish();
}

#[test]
fn each_cause_of_an_error_has_its_own_report() {
    let (_, mut session) = start();
    session.set("culprit", "game.Faulty.in_update", "Error");
    session.step(2);
    session.set("culprit", "game.Faulty.in_update", "OtherError");
    session.step(3);
    let problems = session.problems("callback-error");
    assert_eq!(problems.iter().map(|problem| problem.count).collect::<Vec<_>>(), [2, 3]);
    assert_mentions(&problems[1].message, &["invalid digit", &place_of("\"many\"")]);
}

#[test]
fn the_writes_and_commands_of_a_callback_that_returns_an_error_stand() {
    let (_, mut session) = start();
    session.set("culprit", "game.Faulty", json!({"in_update": "Error", "victim": "victim"}));
    session.step(1);
    session.expect("culprit", "Transform.position", [1, 0, 0]);
    session.expect("culprit", "game.Faulty.patches", 1);
    assert_eq!(session.object_names(), ["elder", "culprit", "litter"]);
}

#[test]
fn a_processor_and_a_handler_that_return_errors_run_again() {
    let (_, mut session) = start();
    session.set("-", "game.Plan", json!({"processor": "Error", "handler": "OtherError"}));
    session.step(2);
    let counts = json!({"processor": 2, "next_processor": 2, "handler": 2, "next_handler": 2, "patches": 2});
    assert_eq!(session.get("-", "game.Counts"), counts);
    assert_eq!(session.object_names(), ["elder", "culprit", "victim", "litter", "litter"]);
    let problems = session.problems("callback-error");
    assert_mentions(&problems[0].message, &["risky_processor"]);
    assert_mentions(&problems[1].message, &["risky_handler"]);
}

#[test]
fn a_panic_is_reported_with_plugin_type_object_file_and_line() {
    let (_, mut session) = start();
    session.set("culprit", "game.Faulty.in_update", "Panic");
    session.step(3);
    let problem = session.problem("callback-panic");
    assert_mentions(&problem.message, &["game.Faulty", "culprit", "the wheels came off", &place_of("the wheels")]);
    assert_eq!(session.stderr().matches("the wheels came off").count(), 1);
}

#[test]
fn a_panic_discards_the_callbacks_commands_and_keeps_its_writes() {
    let (_, mut session) = start();
    session.set("culprit", "game.Faulty", json!({"in_update": "Panic", "victim": "victim"}));
    session.step(1);
    session.expect("culprit", "game.Faulty.updates", 1);
    session.expect("culprit", "Transform.position", [1, 0, 0]);
    session.expect("culprit", "game.Faulty.patches", 0);
    session.expect("elder", "game.Faulty.patches", 1);
    session.expect("victim", "game.Bystander.is_dying", false);
    assert_eq!(session.object_names(), ["elder", "culprit", "victim"]);
    assert_eq!(session.stats()["objects"], 3);
}

#[test]
fn an_object_that_a_panic_spared_can_still_be_destroyed() {
    let (_, mut session) = start();
    session.set("culprit", "game.Faulty", json!({"in_update": "Panic", "victim": "victim"}));
    session.step(1);
    session.set("elder", "game.Faulty.victim", "victim");
    session.step(1);
    assert_eq!(session.object_names(), ["elder", "culprit", "litter"]);
}

#[test]
fn a_behavior_that_panicked_runs_again_in_the_next_frame() {
    let (_, mut session) = start();
    session.set("culprit", "game.Faulty.in_update", "Panic");
    session.step(1);
    // This behavior borrows what the panicking one had held.
    session.expect("culprit", "game.Bystander.x_seen", 1);
    session.set("culprit", "game.Faulty.in_update", "None");
    session.step(3);
    for (object, field) in
        [("culprit", "Faulty.updates"), ("culprit", "Faulty.late_updates"), ("elder", "Faulty.updates")]
    {
        session.expect(object, &format!("game.{field}"), 4);
    }
}

#[test]
fn a_callback_that_keeps_panicking_backs_off_on_that_object_alone_and_a_load_forgets_that() {
    let (game, mut session) = start();
    session.set("culprit", "game.Faulty.in_update", "Panic");
    session.set("-", "game.Plan.processor", "Panic");
    session.step(200);
    // In frames 1 to 8, 10, 14, 22, 38, 70, 134 and 198.
    session.expect("culprit", "game.Faulty.updates", 15);
    session.expect("-", "game.Counts.processor", 15);
    session.expect("elder", "game.Faulty.updates", 200);
    assert_eq!(session.problems("callback-panic").iter().map(|it| it.count).collect::<Vec<_>>(), [15, 15]);
    assert_eq!(session.stderr().matches("the wheels came off").count(), 2);

    session.set("culprit", "game.Faulty.in_update", "None");
    session.set("-", "game.Plan.processor", "None");
    for command in ["save", "load"] {
        session.ok(&format!("{command} {}", game.path().join("save").display()));
    }
    session.step(2);
    session.expect("culprit", "game.Faulty.updates", 17);
    session.expect("-", "game.Counts.processor", 17);
}

#[test]
fn a_start_that_panics_runs_again_and_until_it_passes_there_are_no_updates() {
    let scene = format!("{SCENE}\n[[object]]\nname = \"early\"\ngame.Faulty.in_start = \"Panic\"\n");
    let mut session = Game::new(&scene, &["faults::game"]).start();
    session.step(2);
    assert_mentions(&session.problem("callback-panic").message, &["game.Faulty", "early", "start"]);
    session.expect("early", "game.Faulty.updates", 0);
    session.expect("elder", "game.Faulty.updates", 2);
    assert_eq!(session.problem("callback-panic").count, 3);
    session.set("early", "game.Faulty.in_start", "None");
    session.step(2);
    session.expect("early", "game.Faulty.updates", 2);
}

#[test]
fn a_processor_that_panics_runs_again_in_the_next_frame() {
    let (_, mut session) = start();
    session.set("-", "game.Plan.processor", "Panic");
    session.step(1);
    session.set("-", "game.Plan.processor", "None");
    session.step(2);
    let counts = json!({"processor": 3, "next_processor": 3, "handler": 3, "next_handler": 3, "patches": 2});
    assert_eq!(session.get("-", "game.Counts"), counts);
    assert_mentions(&session.problem("callback-panic").message, &["game.risky_processor", &place_of("the wheels")]);
}

#[test]
fn a_handler_that_panics_misses_no_message() {
    let (_, mut session) = start();
    session.set("-", "game.Plan.handler", "Panic");
    session.step(30);
    let counts = json!({"processor": 30, "next_processor": 30, "handler": 30, "next_handler": 30, "patches": 30});
    assert_eq!(session.get("-", "game.Counts"), counts);
    assert_eq!(session.object_names(), ["elder", "culprit", "victim"]);
    assert_mentions(&session.problem("callback-panic").message, &["game.risky_handler", &place_of("the wheels")]);
}

#[test]
fn a_panic_in_a_parallel_loop_is_that_of_its_processor() {
    let (_, mut session) = start();
    session.set("-", "game.Plan.parallel_loop", "Panic");
    session.step(3);
    let problem = session.problem("callback-panic");
    assert_mentions(&problem.message, &["game.parallel_loop", "a worker fell over", &place_of("a worker")]);
    assert_eq!(problem.count, 3);
    session.expect("victim", "game.Bystander.updates", 3);
}

#[test]
fn a_panic_in_a_patch_is_reported_and_the_commit_goes_on() {
    let (_, mut session) = start();
    session.set("-", "game.Plan.patch", "Panic");
    session.step(1);
    assert_mentions(&format!("{:?}", session.all_problems()), &["game", "the patch tore", &place_of("the patch tore")]);
    session.expect("-", "game.Counts.next_handler", 1);
    session.expect("elder", "game.Faulty.patches", 1);
}

#[test]
fn a_panic_in_a_drop_is_reported_and_the_object_goes() {
    let scene = format!("{SCENE}\n[[object]]\nname = \"bomb\"\ngame.Bomb.is_armed = true\n");
    let mut session = Game::new(&scene, &["faults::game"]).start();
    session.set("elder", "game.Faulty.victim", "bomb");
    session.step(2);
    assert_mentions(&session.problem("data-panic").message, &["game.Bomb", "it went off", &place_of("it went off")]);
    assert_eq!(session.object_names(), ["elder", "culprit", "victim", "litter"]);
}
