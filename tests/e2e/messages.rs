//! Messages and their handlers.

use crate::support::plugin_from_source;
use crate::support::stage::{COUNTER, Stage, layer, object};

const BOTH: &[&str] = &["alpha", "beta"];

#[test]
fn a_message_to_an_object_runs_each_handler_once_and_each_may_alter_it_for_the_next() {
    let mut stage = Stage::of(&["alpha", "beta", "gamma"], &[object("a", &[COUNTER]), object("b", &[COUNTER])]);
    stage.cue("beta", "ping b sent");
    assert_eq!(stage.frame().0, ["[alpha] ping b sent", "[beta] ping b sent>alpha", "[gamma] ping b sent>alpha>beta"]);
    assert_eq!(stage.frame().0, [""; 0]);
}

#[test]
fn a_handler_runs_only_where_its_components_are_and_gets_optional_ones() {
    let tag = "alpha.Tag.label = 'red'";
    let mut stage =
        Stage::new(&[object("plain", &[COUNTER]), object("tagged", &[COUNTER, tag]), object("deaf", &[tag])]);
    let log = stage.perform("ping deaf 1; ping plain 2; ping tagged 3");
    assert_eq!(log.after("ping"), ["plain 2", "tagged (red) 3"]);
    assert_eq!(stage.dropped_commands(), 0);
    stage.assert_no_problems();
}

/// The plugin and the object of each `ping` line, sorted.
fn hearers(stage: &mut Stage, script: &str) -> Vec<String> {
    let log = stage.perform(script);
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
        hearers(&mut Stage::of(BOTH, &scene), "ping all hello"),
        ["[alpha] ping a", "[alpha] ping b", "[beta] ping a", "[beta] ping b"]
    );
}

#[test]
fn a_message_to_everyone_runs_a_handler_without_an_object_once() {
    for scene in [&[][..], &[object("a", &[COUNTER]), object("b", &[COUNTER])]] {
        assert_eq!(Stage::of(BOTH, scene).perform("notice 1").0, ["[alpha] notice 1", "[beta] notice 2"]);
    }
}

#[test]
fn messages_reach_inactive_objects_and_disabled_components() {
    let mut stage = Stage::new(&[
        object("asleep", &[COUNTER, "active = false"]),
        object("muted", &[COUNTER, "disabled = ['alpha.Counter']"]),
    ]);
    for script in ["ping asleep 1; ping muted 2", "ping all 3"] {
        assert_eq!(hearers(&mut stage, script), ["[alpha] ping asleep", "[alpha] ping muted"], "{script}");
    }
}

#[test]
fn a_message_to_everyone_reaches_the_objects_that_are_there_at_its_turn() {
    let mut stage = Stage::new(&[object("gone", &[COUNTER]), object("going", &[COUNTER])]);
    let script = "destroy gone; spawn early main; ping all hello; spawn late main; destroy going";
    assert_eq!(hearers(&mut stage, script), ["[alpha] ping early", "[alpha] ping going"]);
}

#[test]
fn a_handler_that_destroys_its_object_does_not_keep_the_message_from_the_next() {
    let source = r#"
        use kumiki::prelude::*;
        kumiki::plugin!();

        #[message(of = "alpha.Ping")]
        #[derive(Default)]
        struct Ping { trail: String }

        #[handler(before = "alpha.hear_ping")]
        fn explode(cx: &Context, me: Object, _: &Ping) {
            cx.destroy(me);
        }
    "#;
    let mut stage = Stage::new(&[object("a", &[COUNTER])]);
    stage.game.install(&plugin_from_source("mine", source));
    stage.rescan();
    assert_eq!(stage.perform("ping a first; ping a second").after("ping"), ["a first"]);
}
