//! Layers, their clocks, and changes of scene.

use serde_json::json;

use crate::support::{ACTOR, COUNTER, ScriptedGame, assert_mentions, layer, object, two_layers};

/// The answers that the object's `update` gives in the next frame.
fn ask_in_update(run: &mut ScriptedGame, object: &str, script: &str) -> Vec<String> {
    run.set(object, "alpha.Actor.on_update", script);
    run.frame().answers().into_iter().map(String::from).collect()
}

#[test]
fn each_layer_has_settings_of_its_own() {
    let mut run = ScriptedGame::new(&[
        layer("world", &[]),
        layer("hud", &["camera = '2d'", "update = false", "draw = false", "time_scale = 0.5"]),
    ]);
    let settings = |run: &mut ScriptedGame, index: usize| {
        let dump = run.dump();
        json!(["name", "camera", "update", "draw", "time_scale"].map(|key| &dump["layers"][index][key]))
    };
    assert_eq!(settings(&mut run, 0), json!(["world", "3d", true, true, 1.0]));
    assert_eq!(settings(&mut run, 1), json!(["hud", "2d", false, false, 0.5]));
    run.perform("pause hud false; time_scale hud 2; show world false");
    assert_eq!(settings(&mut run, 0), json!(["world", "3d", true, false, 1.0]));
    assert_eq!(settings(&mut run, 1), json!(["hud", "2d", true, false, 2.0]));
}

#[test]
fn delta_is_that_of_the_running_layer() {
    let mut run = two_layers();
    assert_eq!(run.perform("time_scale world 0.25; ask time_scale world").answers(), ["1"]);
    let questions = "ask running_layer; ask delta; ask unscaled_delta";
    assert_eq!(ask_in_update(&mut run, "hero", questions), ["world", "0.25", "1"]);
    assert_eq!(ask_in_update(&mut run, "score", questions), ["hud", "1", "1"]);
    assert_eq!(run.perform(questions).answers(), ["none", "1", "1"]);
    assert_eq!(run.perform("errand hero alpha ask running_layer & ask delta").answers(), ["world", "0.25"]);
}

#[test]
fn time_scale_changes_seconds_and_never_frame_counts() {
    for (scale, seconds) in [(0.0, "0"), (0.5, "5"), (3.0, "30")] {
        let mut run = ScriptedGame::new(&[layer("main", &[&format!("time_scale = {scale:?}")]), object("a", &[ACTOR])]);
        run.step(9);
        assert_eq!(run.log().after("update").len(), 9);
        assert_eq!(ask_in_update(&mut run, "a", "ask frame; ask time; ask unscaled_time"), ["10", seconds, "10"]);
    }
}

#[test]
fn a_negative_or_infinite_time_scale_is_refused() {
    for scale in ["-1", "inf", "NaN"] {
        let mut run = two_layers();
        run.perform(&format!("time_scale world {scale}"));
        assert_mentions(&run.problem("bad-setting").message, &["alpha", "world"]);
        assert_eq!(run.ask("time_scale world"), "1");
    }
}

#[test]
fn a_paused_layer_is_not_updated_and_its_clock_stands_still() {
    let mut run = two_layers();
    assert_eq!(run.perform("pause world true").after("update"), ["hero", "score"]);
    let log = run.perform("pause world false");
    assert_eq!(log.0, ["[alpha] update score", "[alpha] late_update score"]);
    assert_eq!(ask_in_update(&mut run, "hero", "ask time; ask unscaled_time"), ["2", "3"]);
}

#[test]
fn a_paused_layer_still_takes_commands_and_messages() {
    let mut run = two_layers();
    run.perform("pause world true");
    let log = run.perform("patch hero +1; ping hero hello; spawn_actor new world; ask query world");
    assert_eq!(log.after("ping"), ["hero hello"]);
    assert_eq!(log.after("start"), ["new"]);
    assert_eq!(log.answers(), ["hero"]);
    assert_eq!(run.get("hero", "alpha.Counter.value"), 1);
    assert_eq!(run.perform("destroy hero").after("stop"), ["hero"]);
}

#[test]
fn a_query_can_be_of_one_layer_or_of_all() {
    let log = two_layers().perform("ask query; ask query world; ask query hud");
    assert_eq!(log.answers(), ["hero score", "hero", "score"]);
}

#[test]
fn an_added_layer_can_be_used_at_once_and_runs_after_the_commit() {
    let mut run = two_layers();
    let log = run.perform("add_layer menu; spawn_actor button menu; move hero menu; ask layer button");
    assert_eq!(log.answers(), ["menu"]);
    assert_eq!(log.after("update"), ["hero", "score"]);
    let log = run.perform("ask layers");
    assert_eq!(log.answers(), ["world hud menu"]);
    assert_eq!(log.after("update"), ["score", "hero", "button"]);
}

#[test]
fn reordering_layers_reorders_updates_from_the_next_frame() {
    let mut run = two_layers();
    let log = run.perform("move_layer hud 0; ask layers");
    assert_eq!((log.answers(), log.after("update")), (vec!["world hud"], vec!["hero", "score"]));
    let log = run.perform("ask layers; add_layer menu; move_layer hud 99");
    assert_eq!((log.answers(), log.after("update")), (vec!["hud world"], vec!["score", "hero"]));
    assert_eq!(run.ask("layers"), "world menu hud");
}

#[test]
fn a_removed_layer_finishes_the_frame_and_takes_its_objects_along() {
    let mut run = two_layers();
    let log = run.perform("spawn early world; remove_layer world; spawn late world");
    assert_eq!(log.after("late_update"), ["hero", "score"]);
    assert_eq!(run.object_names(), ["score"]);
    assert_eq!(run.perform("ask layers; ask alive late; ask found late").answers(), ["hud", "false", "false"]);
}

#[test]
fn a_handle_to_a_removed_layer_never_reaches_another() {
    let mut run = two_layers();
    run.perform("remove_layer world");
    run.perform("add_layer heir");
    let before = run.dump();
    let commands =
        ["spawn lost world", "move score world", "pause world true", "move_layer world 0", "remove_layer world"];
    for (count, command) in (1..).zip(commands) {
        run.perform(command);
        assert_eq!(run.dump(), before, "{command}");
        assert_eq!(run.dropped_commands(), count, "{command}");
    }
    assert_eq!(run.perform("try ask time_scale world; ask alive lost").answers(), ["Dead", "false"]);
    run.assert_no_problems();
}

#[test]
fn of_several_requests_for_a_scene_change_the_last_wins() {
    let mut run = two_layers();
    for name in ["first", "second", "third"] {
        run.game.write_scene(name, &object(name, &[ACTOR]));
    }
    run.set("score", "alpha.Actor.on_late_update", "scene third");
    assert_eq!(run.perform("scene first; scene missing; scene second").after("start"), ["third"]);
    assert_eq!(run.ask("scene"), "third");
    assert_eq!(run.object_names(), ["third"]);
    run.assert_no_problems();
}

#[test]
fn everything_in_the_old_scene_goes_except_resources() {
    let mut run = two_layers();
    run.game.write_scene("next", &[layer("world", &[]), object("stranger", &[COUNTER])].concat());
    run.perform("keep hero; add_layer menu; spawn button menu; pause world true; write total 5; scene next");
    assert_eq!(run.object_names(), ["stranger"]);
    assert_eq!(run.dump()["layers"][0]["update"], true);
    assert_eq!(run.perform("ask layers; ask alive hero; ask total").answers(), ["world", "false", "5"]);
}

#[test]
fn changing_to_the_running_scene_starts_it_afresh() {
    let mut run = two_layers();
    let log = run.perform("write hero 9; scene main");
    assert_eq!((log.after("stop").len(), log.after("start")), (2, vec!["hero", "score"]));
    assert_eq!(run.get("hero", "alpha.Counter.value"), 0);
}

#[test]
fn a_persistent_layer_outlives_a_scene_change_until_it_is_unmarked() {
    let mut run = two_layers();
    run.game.write_scene("next", &object("stranger", &[]));
    let log = run.perform("write score 9; persist hud true; scene next");
    assert_eq!(log.only(&["start", "stop"]), ["[alpha] stop hero"]);
    let log = run.perform("ask counter score; persist hud false; scene next");
    assert_eq!((log.answers(), log.after("update")), (vec!["9"], vec!["score"]));
    assert_eq!(run.object_names(), ["stranger"]);
}
