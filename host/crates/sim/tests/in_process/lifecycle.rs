//! `start` and `stop`, and the hooks on adding and removing a component.

use crate::support::{ACTOR, ScriptedGame, layer, object};

const BOTH: &[&str] = &["alpha", "beta"];
const TAG: &str = "alpha.Tag.label = 'red'";
const LIFE: &[&str] = &["start", "stop"];
const HOOKS: &[&str] = &["added", "removed"];
const LIFE_AND_HOOKS: &[&str] = &["start", "stop", "added", "removed"];

/// Scripts that take the object `a`, in the layer `main`, out of the world.
const ENDINGS: [&str; 4] = ["destroy a", "destroy holder", "remove_layer main", "scene empty"];

fn run_with(plugins: &[&str], keys: &[&str]) -> ScriptedGame {
    let keys = [&["parent = 'holder'"], keys].concat();
    let run = ScriptedGame::of(
        plugins,
        &[layer("main", &[]), layer("spare", &[]), object("holder", &[]), object("a", &keys)],
    );
    run.game.write_scene("empty", "");
    run
}

fn closing_log(mut run: ScriptedGame, words: &[&str]) -> Vec<String> {
    run.finish();
    run.log().only(words).into_iter().map(String::from).collect()
}

#[test]
fn a_started_behavior_stops_once_however_it_goes() {
    for ending in ENDINGS.into_iter().chain(["remove a actor"]) {
        let mut run = run_with(&["alpha"], &[ACTOR]);
        assert_eq!(run.opening.only(LIFE), ["[alpha] start a"]);
        assert_eq!(run.perform(ending).only(LIFE), ["[alpha] stop a"], "{ending}");
        assert_eq!(closing_log(run, LIFE), [""; 0], "{ending}");
    }
}

#[test]
fn stop_can_still_read_its_object() {
    let on_stop = "alpha.Actor.on_stop = 'ask tag me; ask layer me; ask parent me; ask world me'";
    let keys = [TAG, on_stop, "Transform.position = [1, 2, 3]"];
    let expected = ["red", "main", "holder", "[1, 2, 3]"];
    for ending in ENDINGS {
        assert_eq!(run_with(&["alpha"], &keys).perform(ending).answers(), expected, "{ending}");
    }
    assert_eq!(closing_log(run_with(&["alpha"], &keys), &["="]), expected.map(|text| format!("[alpha] = {text}")));
}

#[test]
fn exit_stops_every_behavior_and_runs_every_hook() {
    let run = ScriptedGame::new(&[
        layer("kept", &["persistent = true", "update = false"]),
        object("a", &[ACTOR, TAG]),
        object("b", &[ACTOR, "active = false"]),
        object("c", &[ACTOR, "disabled = ['alpha.Actor']"]),
    ]);
    assert_eq!(run.opening.after("start"), ["a", "b", "c"]);
    let mut closing = closing_log(run, LIFE_AND_HOOKS);
    closing.sort();
    assert_eq!(closing, ["[alpha] removed a red", "[alpha] stop a", "[alpha] stop b", "[alpha] stop c"]);
}

#[test]
fn a_behavior_that_goes_before_its_start_gets_neither_start_nor_stop() {
    let mut run = ScriptedGame::new(&[object("a", &[])]);
    let log = run.perform("spawn_actor brief main; destroy brief; add a actor; remove a actor");
    assert_eq!(log.only(LIFE), [""; 0]);
    assert_eq!(log.after("added"), log.after("removed"));
    assert_eq!(closing_log(run, LIFE_AND_HOOKS), [""; 0]);
}

#[test]
fn a_behavior_replaced_before_its_start_starts_once() {
    let mut run = ScriptedGame::new(&[object("a", &[])]);
    assert_eq!(run.perform("repeat 3 add a actor").only(LIFE), ["[alpha] start a"]);
}

#[test]
fn what_stop_spawns_at_a_scene_change_or_at_exit_stays_paired() {
    for ending in ["scene empty", ""] {
        let mut run = run_with(&["alpha"], &["alpha.Actor.on_stop = 'spawn_actor ghost main'"]);
        let mut lines: Vec<_> = run.perform(ending).only(LIFE_AND_HOOKS).into_iter().map(String::from).collect();
        assert!(!run.object_names().contains(&"ghost".into()));
        lines.extend(closing_log(run, LIFE_AND_HOOKS));
        let count = |text: &str| lines.iter().filter(|line| line.contains(text)).count();
        assert_eq!(count("stop a"), 1);
        assert_eq!(count("start ghost"), count("stop ghost"), "{lines:?}");
        assert_eq!(count("added ghost"), count("removed ghost"), "{lines:?}");
    }
}

#[test]
fn adding_a_component_that_is_there_removes_the_old_one_first() {
    let mut run = ScriptedGame::new(&[object("a", &[ACTOR, TAG])]);
    let log = run.perform("add a tag blue; add a actor");
    assert_eq!(log.only(HOOKS), ["[alpha] removed a red", "[alpha] added a blue"]);
    assert_eq!(log.only(LIFE), ["[alpha] stop a", "[alpha] start a"]);
}

#[test]
fn any_plugin_can_hook_any_component() {
    let mut run = ScriptedGame::of(BOTH, &[object("a", &[])]);
    assert_eq!(
        run.perform("add a tag red; add a mesh").only(HOOKS),
        ["[alpha] added a red", "[beta] added a red", "[alpha] added a Cube", "[beta] added a Cube"]
    );
    assert_eq!(
        run.perform("relabel a blue; remove a tag; remove a mesh").after("removed"),
        ["a blue", "a blue", "a Cube", "a Cube"]
    );
    assert_eq!(run.perform("remove a tag; destroy a").only(HOOKS), [""; 0]);
}

#[test]
fn hooks_are_paired_however_the_component_goes() {
    for ending in ENDINGS {
        let mut run = run_with(BOTH, &[TAG]);
        assert_eq!(run.opening.only(HOOKS), ["[alpha] added a red", "[beta] added a red"]);
        let log = run.perform(ending);
        let mut hooks = log.only(HOOKS);
        hooks.sort();
        assert_eq!(hooks, ["[alpha] removed a red", "[beta] removed a red"], "{ending}");
        assert_eq!(closing_log(run, HOOKS), [""; 0], "{ending}");
    }
}

#[test]
fn moving_or_deactivating_an_object_runs_no_start_stop_or_hook() {
    let mut run = run_with(BOTH, &[ACTOR, TAG]);
    let script = "add a counter; move a spare; unparent a; enable a tag false; enable a actor false; activate a false";
    assert_eq!(run.perform(script).only(LIFE_AND_HOOKS), [""; 0]);
}

#[test]
fn a_hook_that_panics_for_one_object_still_runs_for_the_next() {
    let mut run = ScriptedGame::of(&["alpha", "panicking_hook"], &[]);
    for script in ["spawn early main; spawn poison main; spawn late main", "destroy late; destroy early"] {
        run.queue("alpha", script);
        run.step(1);
    }
    run.problem("callback-panic");
    assert_eq!(
        run.log().only(&["greeted", "dismissed"]),
        ["greeted early", "greeted late", "dismissed late", "dismissed early"]
            .map(|it| format!("[panicking_hook] {it}"))
    );
}
