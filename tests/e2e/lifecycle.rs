//! `start` and `stop`, and the hooks on adding and removing a component.

use crate::support::plugin_from_source;
use crate::support::stage::{ACTOR, Stage, layer, object, puppet};

const BOTH: &[&str] = &["alpha", "beta"];
const TAG: &str = "alpha.Tag.label = 'red'";
const LIFE: &[&str] = &["start", "stop"];
const HOOKS: &[&str] = &["added", "removed"];
const LIFE_AND_HOOKS: &[&str] = &["start", "stop", "added", "removed"];

/// Scripts that take the object `a`, in the layer `main`, out of the world.
const ENDINGS: [&str; 4] = ["destroy a", "destroy holder", "remove_layer main", "scene empty"];

fn stage_with(puppets: &[&str], keys: &[&str]) -> Stage {
    let keys = [&["parent = 'holder'"], keys].concat();
    let stage =
        Stage::of(puppets, &[layer("main", &[]), layer("spare", &[]), object("holder", &[]), object("a", &keys)]);
    stage.game.write_scene("empty", "");
    stage
}

fn closing_log(mut stage: Stage, words: &[&str]) -> Vec<String> {
    assert!(stage.finish().success());
    stage.log().only(words).into_iter().map(String::from).collect()
}

#[test]
fn a_started_behavior_stops_once_however_it_goes() {
    for ending in ENDINGS.into_iter().chain(["remove a actor"]) {
        let mut stage = stage_with(&["alpha"], &[ACTOR]);
        assert_eq!(stage.opening.only(LIFE), ["[alpha] start a"]);
        assert_eq!(stage.perform(ending).only(LIFE), ["[alpha] stop a"], "{ending}");
        assert_eq!(closing_log(stage, LIFE), [""; 0], "{ending}");
    }
}

#[test]
fn stop_can_still_read_its_object() {
    let on_stop = "alpha.Actor.on_stop = 'ask tag me; ask layer me; ask parent me; ask world me'";
    let keys = [TAG, on_stop, "Transform.position = [1, 2, 3]"];
    let expected = ["red", "main", "holder", "[1, 2, 3]"];
    for ending in ENDINGS {
        assert_eq!(stage_with(&["alpha"], &keys).perform(ending).answers(), expected, "{ending}");
    }
    assert_eq!(closing_log(stage_with(&["alpha"], &keys), &["="]), expected.map(|text| format!("[alpha] = {text}")));
}

#[test]
fn exit_stops_every_behavior_and_runs_every_hook() {
    let stage = Stage::new(&[
        layer("kept", &["persistent = true", "update = false"]),
        object("a", &[ACTOR, TAG]),
        object("b", &[ACTOR, "active = false"]),
        object("c", &[ACTOR, "disabled = ['alpha.Actor']"]),
    ]);
    assert_eq!(stage.opening.after("start"), ["a", "b", "c"]);
    let mut closing = closing_log(stage, LIFE_AND_HOOKS);
    closing.sort();
    assert_eq!(closing, ["[alpha] removed a red", "[alpha] stop a", "[alpha] stop b", "[alpha] stop c"]);
}

#[test]
fn a_behavior_that_goes_before_its_start_gets_neither_start_nor_stop() {
    let mut stage = Stage::new(&[object("a", &[])]);
    let log = stage.perform("spawn_actor brief main; destroy brief; add a actor; remove a actor");
    assert_eq!(log.only(LIFE), [""; 0]);
    assert_eq!(log.after("added"), log.after("removed"));
    assert_eq!(closing_log(stage, LIFE_AND_HOOKS), [""; 0]);
}

#[test]
fn a_behavior_replaced_before_its_start_starts_once() {
    let mut stage = Stage::new(&[object("a", &[])]);
    assert_eq!(stage.perform("repeat 3 add a actor").only(LIFE), ["[alpha] start a"]);
}

#[test]
fn what_stop_spawns_at_a_scene_change_or_at_exit_stays_paired() {
    for ending in ["scene empty", ""] {
        let mut stage = stage_with(&["alpha"], &["alpha.Actor.on_stop = 'spawn_actor ghost main'"]);
        let mut lines: Vec<_> = stage.perform(ending).only(LIFE_AND_HOOKS).into_iter().map(String::from).collect();
        assert!(!stage.object_names().contains(&"ghost".into()));
        lines.extend(closing_log(stage, LIFE_AND_HOOKS));
        let count = |text: &str| lines.iter().filter(|line| line.contains(text)).count();
        assert_eq!(count("stop a"), 1);
        assert_eq!(count("start ghost"), count("stop ghost"), "{lines:?}");
        assert_eq!(count("added ghost"), count("removed ghost"), "{lines:?}");
    }
}

#[test]
fn adding_a_component_that_is_there_removes_the_old_one_first() {
    let mut stage = Stage::new(&[object("a", &[ACTOR, TAG])]);
    let log = stage.perform("add a tag blue; add a actor");
    assert_eq!(log.only(HOOKS), ["[alpha] removed a red", "[alpha] added a blue"]);
    assert_eq!(log.only(LIFE), ["[alpha] stop a", "[alpha] start a"]);
}

#[test]
fn any_plugin_can_hook_any_component() {
    let mut stage = Stage::of(BOTH, &[object("a", &[])]);
    assert_eq!(
        stage.perform("add a tag red; add a mesh").only(HOOKS),
        ["[alpha] added a red", "[beta] added a red", "[alpha] added a Cube", "[beta] added a Cube"]
    );
    assert_eq!(
        stage.perform("relabel a blue; remove a tag; remove a mesh").after("removed"),
        ["a blue", "a blue", "a Cube", "a Cube"]
    );
    assert_eq!(stage.perform("remove a tag; destroy a").only(HOOKS), [""; 0]);
}

#[test]
fn hooks_are_paired_however_the_component_goes() {
    for ending in ENDINGS {
        let mut stage = stage_with(BOTH, &[TAG]);
        assert_eq!(stage.opening.only(HOOKS), ["[alpha] added a red", "[beta] added a red"]);
        let log = stage.perform(ending);
        let mut hooks = log.only(HOOKS);
        hooks.sort();
        assert_eq!(hooks, ["[alpha] removed a red", "[beta] removed a red"], "{ending}");
        assert_eq!(closing_log(stage, HOOKS), [""; 0], "{ending}");
    }
}

#[test]
fn moving_or_switching_an_object_runs_no_start_stop_or_hook() {
    let mut stage = stage_with(BOTH, &[ACTOR, TAG]);
    let script = "add a counter; move a spare; unparent a; enable a tag false; enable a actor false; activate a false";
    assert_eq!(stage.perform(script).only(LIFE_AND_HOOKS), [""; 0]);
}

#[test]
fn a_plugin_that_arrives_later_is_told_of_the_objects_already_there() {
    let mut stage = Stage::new(&[object("a", &[TAG]), object("b", &[TAG, "active = false"]), object("gone", &[TAG])]);
    stage.perform("destroy gone");
    stage.game.install(&puppet("beta"));
    stage.rescan();
    assert_eq!(stage.log().only(HOOKS), ["[beta] added a red", "[beta] added b red"]);
    assert!(stage.perform("destroy a").only(HOOKS).contains(&"[beta] removed a red"));
}

#[test]
fn an_absent_plugin_misses_its_turn() {
    let scene = [object("gone", &[TAG, "beta.Actor = {}"]), object("kept", &[TAG, "beta.Actor = {}"])];
    let mut stage = Stage::of(BOTH, &scene);
    stage.game.remove("beta");
    stage.rescan();
    let log = stage.perform("destroy gone; spawn_actor new main");
    assert!(log.0.iter().all(|line| line.starts_with("[alpha]")), "{log:?}");

    stage.game.install(&puppet("beta"));
    stage.rescan();
    assert_eq!(stage.log().only(LIFE_AND_HOOKS), ["[beta] added new new"]);
}

#[test]
fn a_hook_that_panics_for_one_object_still_runs_for_the_next() {
    let source = r#"
        use kumiki::prelude::*;
        kumiki::plugin!();

        #[on_add]
        fn added(cx: &Context, me: Object, _: &Transform) -> Result {
            assert_ne!(cx.name(me)?, "poison");
            info!("greeted {}", cx.name(me)?);
            Ok(())
        }

        #[on_remove]
        fn removed(cx: &Context, me: Object, _: &Transform) -> Result {
            info!("dismissed {}", cx.name(me)?);
            Ok(())
        }
    "#;
    let mut stage = Stage::new(&[]);
    stage.game.install(&plugin_from_source("porter", source));
    stage.rescan();
    for script in ["spawn early main; spawn poison main; spawn late main", "destroy late; destroy early"] {
        stage.cue("alpha", script);
        stage.step(1);
    }
    stage.problem("callback-panic");
    assert_eq!(
        stage.log().only(&["greeted", "dismissed"]),
        ["greeted early", "greeted late", "dismissed late", "dismissed early"].map(|it| format!("[porter] {it}"))
    );
}

#[test]
fn a_reload_runs_no_start_or_stop_and_repeats_no_hook() {
    let mut stage = Stage::of(BOTH, &[object("a", &[ACTOR, TAG, "Mesh = {}"])]);
    stage.game.install_rebuilt(&puppet("alpha"), 1);
    stage.rescan();
    assert_eq!(stage.log().0, ["[alpha] reloaded a"]);
    let log = stage.perform("destroy a");
    assert_eq!((log.after("stop").len(), log.after("removed").len()), (1, 4), "{log:?}");
}

#[test]
fn unloading_and_coming_back_run_no_start_or_stop_and_repeat_no_hook() {
    let mut stage = Stage::of(BOTH, &[object("a", &[ACTOR, TAG, "Mesh = {}"])]);
    stage.game.remove("alpha");
    stage.rescan();
    assert_eq!(stage.frame().0, [""; 0]);
    stage.game.install(&puppet("alpha"));
    stage.rescan();
    assert_eq!(stage.log().only(LIFE_AND_HOOKS), [""; 0]);
    let log = stage.perform("destroy a");
    assert_eq!((log.after("stop").len(), log.after("removed").len()), (1, 4), "{log:?}");
}
