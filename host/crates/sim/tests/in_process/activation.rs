//! Inactive objects and disabled components.

use serde_json::json;

use crate::support::{ACTOR, ScriptedGame, object};

const SWITCHED: &[&str] = &["enabled", "disabled"];

fn family() -> ScriptedGame {
    let counter = "alpha.Counter.value = 7";
    ScriptedGame::new(&[
        object("root", &[ACTOR, counter]),
        object("child", &["parent = 'root'", ACTOR, counter]),
        object("leaf", &["parent = 'child'", ACTOR, counter]),
        object("other", &[ACTOR, counter]),
    ])
}

/// Fails unless only these objects are updated and queried in the next frame.
#[track_caller]
fn assert_awake(run: &mut ScriptedGame, names: &[&str]) {
    let log = run.perform("ask query");
    assert_eq!(log.after("update"), names);
    assert_eq!(log.after("late_update"), names);
    let mut sorted = names.to_vec();
    sorted.sort();
    assert_eq!(log.answers(), [sorted.join(" ")]);
}

#[test]
fn an_inactive_object_with_its_children_is_not_updated_or_queried() {
    let mut run = family();
    assert_eq!(run.perform("activate root false; ask active root").answers(), ["true"]);
    assert_awake(&mut run, &["other"]);
    let log = run.perform("ask active leaf; ask active_itself leaf; ask active_itself root; activate root true");
    assert_eq!(log.answers(), ["false", "true", "false"]);
    assert_awake(&mut run, &["root", "child", "leaf", "other"]);
}

#[test]
fn a_child_keeps_its_own_active_flag_under_an_inactive_parent() {
    let mut run = family();
    run.perform("activate root false; activate child true; activate leaf false");
    assert_awake(&mut run, &["other"]);
    run.perform("activate root true");
    assert_awake(&mut run, &["root", "child", "other"]);
}

#[test]
fn an_object_follows_the_active_flag_of_a_new_parent() {
    let mut run = family();
    run.perform("activate other false; parent child other");
    assert_awake(&mut run, &["root"]);
    run.perform("unparent child");
    assert_awake(&mut run, &["root", "child", "leaf"]);
}

#[test]
fn a_disabled_component_is_skipped_by_queries_and_a_disabled_behavior_gets_no_updates() {
    let mut run = family();
    run.perform("enable root counter false; enable child actor false");
    let log = run.perform("ask query; ask has root counter; ask enabled root counter; ask enabled root actor");
    assert_eq!(log.answers(), ["child leaf other", "true", "false", "true"]);
    assert_eq!(log.after("update"), ["root", "leaf", "other"]);
    assert_eq!(log.after("late_update"), ["root", "leaf", "other"]);
    assert_eq!(run.object("root")["disabled"], json!(["alpha.Counter"]));

    run.perform("enable root counter true; enable child actor true");
    assert_awake(&mut run, &["root", "child", "leaf", "other"]);
}

#[test]
fn what_is_inactive_or_disabled_keeps_its_data_and_can_be_read_and_patched() {
    let mut run = family();
    run.perform("activate child false; enable other counter false");
    let script = "ask counter leaf; ask counter other; patch leaf +1; patch other +2";
    assert_eq!(run.perform(script).answers(), ["7", "7"]);
    run.perform("activate child true; enable other counter true");
    assert_eq!(run.perform("ask counter leaf; ask counter other").answers(), ["8", "9"]);
}

#[test]
fn a_behavior_is_told_when_its_updates_stop_and_when_they_go_on() {
    let mut run = family();
    let mut told = |script| {
        let mut lines: Vec<_> = run.perform(script).only(SWITCHED).into_iter().map(String::from).collect();
        lines.sort();
        lines
    };
    assert_eq!(told("activate child false"), ["[alpha] disabled child", "[alpha] disabled leaf"]);
    assert_eq!(told("activate child false; enable leaf actor false"), [""; 0]);
    assert_eq!(told("activate child true"), ["[alpha] enabled child"]);
    assert_eq!(told("enable leaf actor true; enable leaf actor true"), ["[alpha] enabled leaf"]);
    assert_eq!(told("enable other actor false; enable root counter false"), ["[alpha] disabled other"]);
}
