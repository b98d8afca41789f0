//! What runs in a frame, and in which order.

use crate::support::{ACTOR, COUNTER, ScriptedGame, layer, object};

fn actors(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| object(name, &[ACTOR])).collect()
}

#[test]
fn a_frame_runs_processors_updates_late_processors_late_updates_and_the_commit() {
    let mut run = ScriptedGame::new(&actors(&["a", "b"]));
    run.set("-", "alpha.Script.late", "say late processor");
    assert_eq!(
        run.perform("notice 1; say processor").0,
        [
            "[alpha] = processor",
            "[alpha] update a",
            "[alpha] update b",
            "[alpha] = late processor",
            "[alpha] late_update a",
            "[alpha] late_update b",
            "[alpha] notice 1",
        ]
    );
}

#[test]
fn a_command_from_the_last_callback_is_committed_in_the_same_frame() {
    let mut run = ScriptedGame::new(&[object("a", &[COUNTER, "alpha.Actor.on_late_update = 'patch me +5'"])]);
    run.frame();
    assert_eq!(run.get("a", "alpha.Counter.value"), 5);
}

#[test]
fn the_first_scene_ends_with_a_commit_of_its_own() {
    let mut run = ScriptedGame::new(&[object("a", &["alpha.Actor.on_start = 'ask frame; spawn b main; patch b +5'"])]);
    assert_eq!(run.opening.answers(), ["0"]);
    assert_eq!(run.get("b", "alpha.Counter.value"), 5);
    assert_eq!(run.ask("frame"), "1");
}

#[test]
fn a_scene_change_waits_for_the_end_of_the_frame_and_has_a_commit_of_its_own() {
    let mut run = ScriptedGame::new(&[object("old", &["alpha.Actor.on_stop = 'patch total +1'"])]);
    run.game.write_scene("next", &object("new", &["alpha.Actor.on_start = 'patch total *10'"]));
    assert_eq!(
        run.perform("scene next; ask scene; notice 1").0,
        [
            "[alpha] = main",
            "[alpha] update old",
            "[alpha] late_update old",
            "[alpha] notice 1",
            "[alpha] stop old",
            "[alpha] start new",
        ]
    );
    assert_eq!(run.get("-", "alpha.Total.value"), 10);
}

#[test]
fn behaviors_run_by_layer_then_by_object_then_by_attachment() {
    let mut run = ScriptedGame::of(
        &["alpha", "beta"],
        &[
            layer("back", &[]),
            layer("front", &[]),
            object("z", &["layer = 'front'", ACTOR, "beta.Actor = {}"]),
            object("y", &["beta.Actor = {}", ACTOR]),
            object("x", &["layer = 'front'", "beta.Actor = {}"]),
            object("w", &[COUNTER, ACTOR]),
        ],
    );
    let log = run.frame();
    for callback in ["update", "late_update"] {
        let order = [("beta", "y"), ("alpha", "y"), ("alpha", "w"), ("alpha", "z"), ("beta", "z"), ("beta", "x")];
        assert_eq!(log.only(&[callback]), order.map(|(plugin, name)| format!("[{plugin}] {callback} {name}")));
    }
    assert_eq!(run.object_names(), ["y", "w", "z", "x"]);
}

#[test]
fn a_behavior_attached_later_runs_at_its_objects_place_after_those_it_has() {
    let scene = [object("a", &["beta.Actor = {}"]), object("b", &[]), object("c", &[ACTOR])];
    let mut run = ScriptedGame::of(&["alpha", "beta"], &scene);
    run.perform("add b actor; add a actor");
    assert_eq!(
        run.frame().only(&["update"]),
        ["[beta] update a", "[alpha] update a", "[alpha] update b", "[alpha] update c"]
    );
}

#[test]
fn removing_an_object_never_reorders_the_others_and_a_new_one_comes_last() {
    let mut run = ScriptedGame::new(&actors(&["a", "b", "c", "d", "e"]));
    run.perform("destroy a; destroy c");
    assert_eq!(run.perform("spawn_actor f main; spawn_actor g main").after("update"), ["b", "d", "e"]);
    assert_eq!(run.frame().after("update"), ["b", "d", "e", "f", "g"]);
}

#[test]
fn changing_components_activation_or_parents_never_reorders_objects() {
    let mut run = ScriptedGame::new(&actors(&["a", "b", "c", "d"]));
    for script in [
        "add a counter; add c tag",
        "remove a counter",
        "enable b actor false; enable b actor true",
        "activate a false; activate a true",
        "parent a d",
    ] {
        run.perform(script);
        assert_eq!(run.frame().after("update"), ["a", "b", "c", "d"], "after {script}");
    }
}

#[test]
fn an_object_that_changes_layer_takes_its_place_by_when_it_was_added() {
    let front = "layer = 'front'";
    let mut run = ScriptedGame::new(&[
        layer("back", &[]),
        layer("front", &[]),
        object("a", &[front, ACTOR]),
        object("b", &[ACTOR]),
        object("c", &[front, ACTOR]),
    ]);
    assert_eq!(run.perform("move b front").after("update"), ["b", "a", "c"]);
    assert_eq!(run.frame().after("update"), ["a", "b", "c"]);
}

#[test]
fn find_gives_the_first_of_a_name_in_update_order() {
    let mut run = ScriptedGame::new(&[
        layer("back", &[]),
        layer("front", &[]),
        object("twin", &["layer = 'front'", "alpha.Counter.value = 1"]),
        object("twin", &["alpha.Counter.value = 2"]),
        object("twin", &["alpha.Counter.value = 3"]),
    ]);
    assert_eq!(run.perform("ask counter twin; rename twin single").answers(), ["2"]);
    assert_eq!(run.perform("ask counter single; ask counter twin; move_layer front 0").answers(), ["2", "3"]);
    assert_eq!(run.ask("counter twin"), "1");
}
