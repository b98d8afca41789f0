//! Messages and their handlers.

use crate::support::{COUNTER, ScriptedGame, layer, object};

const BOTH: &[&str] = &["alpha", "beta"];

#[test]
fn a_message_to_an_object_runs_each_handler_once_and_each_may_alter_it_for_the_next() {
    let mut run = ScriptedGame::of(&["alpha", "beta", "gamma"], &[object("a", &[COUNTER]), object("b", &[COUNTER])]);
    run.queue("beta", "ping b sent");
    assert_eq!(run.frame().0, ["[alpha] ping b sent", "[beta] ping b sent>alpha", "[gamma] ping b sent>alpha>beta"]);
    assert_eq!(run.frame().0, [""; 0]);
}

#[test]
fn a_handler_runs_only_where_its_components_are_and_gets_optional_ones() {
    let tag = "alpha.Tag.label = 'red'";
    let mut run =
        ScriptedGame::new(&[object("plain", &[COUNTER]), object("tagged", &[COUNTER, tag]), object("deaf", &[tag])]);
    let log = run.perform("ping deaf 1; ping plain 2; ping tagged 3");
    assert_eq!(log.after("ping"), ["plain 2", "tagged (red) 3"]);
    assert_eq!(run.dropped_commands(), 0);
    run.assert_no_problems();
}

/// The plugin and the object of each `ping` line, sorted.
fn hearers(run: &mut ScriptedGame, script: &str) -> Vec<String> {
    let log = run.perform(script);
    let mut hearers: Vec<_> = log.only(&["ping"]).iter().map(|line| line.rsplit_once(' ').unwrap().0.into()).collect();
    hearers.sort();
    hearers
}

#[test]
fn a_message_to_everyone_runs_a_handler_once_for_each_object_that_has_its_components() {
    let scene = [
        layer("back", &[]),
        layer("front", &[]),
        object("a", &[COUNTER]),
        object("deaf", &[]),
        object("b", &["layer = 'front'", COUNTER]),
    ];
    assert_eq!(
        hearers(&mut ScriptedGame::of(BOTH, &scene), "ping all hello"),
        ["[alpha] ping a", "[alpha] ping b", "[beta] ping a", "[beta] ping b"]
    );
}

#[test]
fn a_message_to_everyone_runs_a_handler_without_an_object_once() {
    for scene in [&[][..], &[object("a", &[COUNTER]), object("b", &[COUNTER])]] {
        assert_eq!(ScriptedGame::of(BOTH, scene).perform("notice 1").0, ["[alpha] notice 1", "[beta] notice 2"]);
    }
}

#[test]
fn messages_reach_inactive_objects_and_disabled_components() {
    let mut run = ScriptedGame::new(&[
        object("asleep", &[COUNTER, "active = false"]),
        object("muted", &[COUNTER, "disabled = ['alpha.Counter']"]),
    ]);
    for script in ["ping asleep 1; ping muted 2", "ping all 3"] {
        assert_eq!(hearers(&mut run, script), ["[alpha] ping asleep", "[alpha] ping muted"], "{script}");
    }
}

#[test]
fn a_message_to_everyone_reaches_the_objects_that_exist_when_it_is_delivered() {
    let mut run = ScriptedGame::new(&[object("gone", &[COUNTER]), object("going", &[COUNTER])]);
    let script = "destroy gone; spawn early main; ping all hello; spawn late main; destroy going";
    assert_eq!(hearers(&mut run, script), ["[alpha] ping early", "[alpha] ping going"]);
}

#[test]
fn a_handler_that_destroys_its_object_does_not_keep_the_message_from_the_next() {
    let mut run = ScriptedGame::of(&["alpha", "destroyer"], &[object("a", &[COUNTER])]);
    assert_eq!(run.perform("ping a first; ping a second").after("ping"), ["a first"]);
}
