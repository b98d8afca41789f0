//! The callbacks that loading, reloading and unloading a plugin run, and those that they do not.

use crate::support::{ACTOR, Game, ScriptedGame, object, plugin, plugin_from_source, scripted_plugin};

const BOTH: &[&str] = &["alpha", "beta"];
const TAG: &str = "alpha.Tag.label = 'red'";
const HOOKS: &[&str] = &["added", "removed"];
const LIFE_AND_HOOKS: &[&str] = &["start", "stop", "added", "removed"];

#[test]
fn the_arrival_of_a_plugin_ends_with_a_commit_of_its_own() {
    let mut run = ScriptedGame::new(&[object("a", &[ACTOR])]);
    let source = r#"
        use kumiki::prelude::*;
        kumiki::plugin!();

        #[on_add]
        fn greet(cx: &Context, me: Object, _: &Transform) {
            cx.set_name(me, "greeted");
        }
    "#;
    run.game.install(&plugin_from_source("greeter", source));
    run.rescan();
    assert_eq!(run.object_names(), ["greeted"]);
    assert_eq!(run.stats()["frame"], 0);
}

#[test]
fn a_plugin_that_arrives_later_is_told_of_the_objects_already_there() {
    let mut run =
        ScriptedGame::new(&[object("a", &[TAG]), object("b", &[TAG, "active = false"]), object("gone", &[TAG])]);
    run.perform("destroy gone");
    run.game.install(&scripted_plugin("beta"));
    run.rescan();
    assert_eq!(run.log().only(HOOKS), ["[beta] added a red", "[beta] added b red"]);
    assert!(run.perform("destroy a").only(HOOKS).contains(&"[beta] removed a red"));
}

#[test]
fn an_absent_plugin_misses_its_callbacks() {
    let scene = [object("gone", &[TAG, "beta.Actor = {}"]), object("kept", &[TAG, "beta.Actor = {}"])];
    let mut run = ScriptedGame::of(BOTH, &scene);
    run.game.remove("beta");
    run.rescan();
    let log = run.perform("destroy gone; spawn_actor new main");
    assert!(log.0.iter().all(|line| line.starts_with("[alpha]")), "{log:?}");

    run.game.install(&scripted_plugin("beta"));
    run.rescan();
    assert_eq!(run.log().only(LIFE_AND_HOOKS), ["[beta] added new new"]);
}

#[test]
fn a_reload_runs_no_start_or_stop_and_repeats_no_hook() {
    let mut run = ScriptedGame::of(BOTH, &[object("a", &[ACTOR, TAG, "Mesh = {}"])]);
    run.game.install_rebuilt(&scripted_plugin("alpha"), 1);
    run.rescan();
    assert_eq!(run.log().0, ["[alpha] reloaded a"]);
    let log = run.perform("destroy a");
    assert_eq!((log.after("stop").len(), log.after("removed").len()), (1, 4), "{log:?}");
}

#[test]
fn unloading_and_coming_back_run_no_start_or_stop_and_repeat_no_hook() {
    let mut run = ScriptedGame::of(BOTH, &[object("a", &[ACTOR, TAG, "Mesh = {}"])]);
    run.game.remove("alpha");
    run.rescan();
    assert_eq!(run.frame().0, [""; 0]);
    run.game.install(&scripted_plugin("alpha"));
    run.rescan();
    assert_eq!(run.log().only(LIFE_AND_HOOKS), [""; 0]);
    let log = run.perform("destroy a");
    assert_eq!((log.after("stop").len(), log.after("removed").len()), (1, 4), "{log:?}");
}

#[test]
fn a_reload_ends_the_pause_of_a_callback_that_kept_panicking() {
    let library = plugin("game", "faults", &[]);
    let game = Game::new(&object("culprit", &["game.Faulty.in_update = 'Panic'"]), &[&library]);
    let mut session = game.start();
    session.set("-", "game.Plan.processor", "Panic");
    session.step(200);
    session.set("culprit", "game.Faulty.in_update", "None");
    session.set("-", "game.Plan.processor", "None");
    game.install_rebuilt(&library, 1);
    session.rescan();
    session.step(2);
    session.expect("culprit", "game.Faulty.updates", 17);
    session.expect("-", "game.Counts.processor", 17);
}
