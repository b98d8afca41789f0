//! The queue of commands, spawning, destroying and dead handles.

use crate::support::{ACTOR, COUNTER, Game, ScriptedGame, Session, assert_mentions, layer, object};

const BOTH: &[&str] = &["alpha", "beta"];

#[test]
fn commands_are_committed_in_the_order_enqueued_across_plugins() {
    let mut run = ScriptedGame::of(
        BOTH,
        &[
            object("a", &[COUNTER, "beta.Actor.on_update = 'patch a +3'"]),
            object("b", &["alpha.Actor.on_update = 'patch a *10'", "beta.Actor.on_late_update = 'patch a +5'"]),
        ],
    );
    run.queue("beta", "patch a *10; patch a +2; patch a *10");
    run.set("-", "alpha.Script.late", "patch a +4; patch a *10");
    assert_eq!(run.perform("patch a +1; ask counter a").answers(), ["0"]);
    assert_eq!(run.get("a", "alpha.Counter.value"), 12345);
}

#[test]
fn commands_of_different_kinds_keep_their_order() {
    let mut run = ScriptedGame::new(&[object("a", &[])]);
    let look = "errand a alpha try ask counter a";
    let script = format!("{look}; add a counter 1; {look}; patch a +1; {look}; remove a counter; {look}");
    assert_eq!(run.perform(&script).answers(), ["Missing", "1", "2", "Missing"]);
}

#[test]
fn no_command_is_merged_or_dropped_as_redundant() {
    let mut run = ScriptedGame::new(&[object("a", &[ACTOR, COUNTER])]);
    let log = run.perform(
        "repeat 3 patch a +1; repeat 2 notice 0; activate a false; activate a true; remove a actor; add a actor",
    );
    assert_eq!(
        log.only(&["notice", "enabled", "disabled", "start", "stop"]),
        [
            "[alpha] notice 0",
            "[alpha] notice 0",
            "[alpha] disabled a",
            "[alpha] enabled a",
            "[alpha] stop a",
            "[alpha] start a",
        ]
    );
    assert_eq!(run.get("a", "alpha.Counter.value"), 3);
    assert_eq!(run.dropped_commands(), 0);
}

#[test]
fn commands_enqueued_during_the_commit_go_to_the_back_of_the_same_queue() {
    let mut run = ScriptedGame::of(BOTH, &[object("a", &[])]);
    let log = run.perform(
        "errand a beta say 1 & errand a alpha errand a beta say 5; \
         errand a alpha say 2 & errand a beta say 4; \
         errand a beta say 3",
    );
    assert_eq!(log.answers(), ["1", "2", "3", "4", "5"]);
}

fn runaway(how: &str) -> Session {
    let mut session = Game::new(&object("nest", &[]), &["runaway"]).start();
    session.set("-", "runaway.Runaway.how", how);
    session.step(1);
    session
}

fn report(session: &mut Session, field: &str) -> u64 {
    session.get("-", &format!("runaway.Runaway.{field}")).as_u64().unwrap()
}

#[test]
fn a_million_commands_are_within_the_limit() {
    let mut session = runaway("million");
    assert_eq!(report(&mut session, "echoes"), 1_000_000);
    session.assert_no_problems();
}

#[test]
fn past_the_limit_the_rest_are_dropped_the_plugin_is_named_and_the_frame_ends() {
    for how in ["chain", "tree"] {
        let mut session = runaway(how);
        assert_mentions(&session.problem("command-limit").message, &["runaway"]);
        assert!(session.dropped_commands() > 0);
        let echoes = report(&mut session, "echoes");
        assert!((1_000_000..=2_000_000).contains(&echoes), "{how}: {echoes}");

        session.set("-", "runaway.Runaway.how", "once");
        session.step(2);
        assert_eq!(report(&mut session, "echoes"), echoes + 1, "{how}");
    }
}

#[test]
fn start_and_stop_stay_paired_past_the_limit() {
    let mut session = runaway("restart");
    session.problem("command-limit");
    session.set("-", "runaway.Runaway.how", "calm");
    session.step(1);
    assert_eq!(report(&mut session, "starts"), report(&mut session, "stops"));
}

#[test]
fn a_spawned_object_can_be_used_at_once() {
    let mut run = ScriptedGame::new(&[layer("back", &[]), layer("front", &[]), object("home", &[])]);
    let log = run.perform(
        "spawn new front; ask alive new; ask found new; ask name new; ask layer new; ask has new counter; \
         write new 4; ask counter new; place new 1 2 3; ask world new; \
         patch new *10; add new tag fresh; parent new home; ping new hello",
    );
    assert_eq!(log.answers(), ["true", "true", "new", "front", "true", "4", "[1, 2, 3]"]);
    assert_eq!(log.after("ping"), ["new (fresh) hello"]);
    assert_eq!(run.get("new", "alpha.Counter.value"), 40);
    assert_eq!(run.object("new")["parent"], "home");
    assert_eq!(run.dropped_commands(), 0);
}

#[test]
fn another_plugin_can_find_and_read_an_object_before_its_commit() {
    let mut run = ScriptedGame::of(BOTH, &[]);
    run.queue("beta", "ask counter new; patch new +1");
    assert_eq!(run.perform("spawn new main; write new 4").answers(), ["4"]);
    assert_eq!(run.get("new", "alpha.Counter.value"), 5);
}

#[test]
fn only_its_spawner_can_write_a_foreign_component_and_only_until_the_commit() {
    let mut run = ScriptedGame::of(&["alpha", "beta", "gamma"], &[]);
    run.queue("beta", "spawn_actor new main; write new 4; relabel new mine");
    run.queue("gamma", "try write new 5");
    assert_eq!(run.frame().only(&["="]), ["[gamma] = NotOwner"]);
    run.queue("beta", "try write new 6; ask counter new; ask tag new");
    assert_eq!(run.frame().answers(), ["NotOwner", "4", "mine"]);
}

#[test]
fn queries_and_updates_see_a_spawned_object_only_after_the_commit() {
    let mut run = ScriptedGame::new(&[object("old", &[COUNTER])]);
    run.set("-", "alpha.Script.late", "ask query");
    let log = run.perform("spawn_actor new main; ask query");
    assert_eq!(log.answers(), ["old", "old"]);
    assert_eq!(log.only(&["start", "update", "late_update"]), ["[alpha] start new"]);

    let log = run.perform("ask query");
    assert_eq!(log.answers(), ["new old"]);
    assert_eq!(log.only(&["start", "update"]), ["[alpha] update new"]);
}

#[test]
fn start_goes_to_the_back_of_the_commits_queue() {
    let mut run = ScriptedGame::new(&[]);
    let log = run.perform("spawn_actor new main ask counter me & notice 2; patch new +7; notice 1");
    assert_eq!(
        log.only(&["start", "=", "notice"]),
        ["[alpha] notice 1", "[alpha] start new", "[alpha] = 7", "[alpha] notice 2"]
    );
}

#[test]
fn an_object_spawned_during_the_commit_starts_in_it() {
    let mut run = ScriptedGame::new(&[]);
    let log = run.perform("spawn_actor first main spawn_actor second main");
    assert_eq!(log.only(&["start", "update"]), ["[alpha] start first", "[alpha] start second"]);
    assert_eq!(run.frame().after("update"), ["first", "second"]);
}

fn family() -> ScriptedGame {
    ScriptedGame::new(&[
        object("root", &[ACTOR, COUNTER]),
        object("child", &["parent = 'root'", ACTOR]),
        object("leaf", &["parent = 'child'", ACTOR]),
        object("other", &[ACTOR]),
    ])
}

#[test]
fn a_destroyed_object_is_dying_at_once_and_finishes_the_frame() {
    let mut run = family();
    let log = run.perform(
        "ask dying root; destroy root; ask dying root; ask dying leaf; ask dying other; \
         ask alive root; ask counter root; ask query",
    );
    assert_eq!(log.answers(), ["false", "true", "true", "false", "true", "0", "root"]);
    assert_eq!(log.after("late_update"), ["root", "child", "leaf", "other"]);
    let log = run.perform("ask alive root; ask alive leaf; ask dying root; ask found root");
    assert_eq!(log.answers(), ["false"; 4]);
    assert_eq!(log.after("update"), ["other"]);
}

#[test]
fn children_are_destroyed_before_their_parents() {
    assert_eq!(family().perform("destroy root").after("stop"), ["leaf", "child", "root"]);
}

#[test]
fn a_second_destroy_is_harmless_and_returns_false() {
    let mut run = family();
    let log = run.perform("ask destroy other; ask destroy other");
    assert_eq!(log.answers(), ["true", "false"]);
    assert_eq!(log.after("stop"), ["other"]);
    assert_eq!(run.dropped_commands(), 0);
    assert_eq!(run.ask("destroy other"), "false");
    assert_eq!(run.object_names(), ["root", "child", "leaf"]);
}

#[test]
fn a_child_added_to_a_dying_parent_dies_with_it() {
    for script in [
        "parent other leaf; destroy root",
        "destroy root; parent other root",
        "destroy root; parent other leaf",
        "errand root alpha destroy root & parent other root",
    ] {
        let mut run = family();
        let log = run.perform(script);
        assert_eq!(run.object_names(), [""; 0], "{script}");
        assert_eq!(log.after("stop").len(), 4, "{script}");
    }
}

#[test]
fn a_child_spawned_for_a_dying_parent_dies_with_it() {
    let mut run = family();
    run.set("root", "alpha.Actor.on_update", "spawn orphan main; parent orphan me");
    run.set("root", "alpha.Actor.on_stop", "spawn heir main; parent heir me");
    run.perform("destroy root");
    assert_eq!(run.object_names(), ["other"]);
}

#[test]
fn a_child_taken_away_before_its_parent_is_destroyed_lives() {
    let mut run = family();
    run.perform("parent child other; destroy root");
    assert_eq!(run.object_names(), ["child", "leaf", "other"]);
    assert_eq!(run.perform("ask dying child; ask dying leaf").answers(), ["false", "false"]);
}

#[test]
fn a_coin_is_collected_once() {
    let mut run = ScriptedGame::of(BOTH, &[object("coin", &[COUNTER]), object("gem", &[COUNTER, "parent = 'coin'"])]);
    run.queue("beta", "errand coin beta patch total +1 & destroy me; ping gem late; ping all late");
    let log = run.perform("errand coin alpha patch total +1 & destroy me");
    assert_eq!(run.get("-", "alpha.Total.value"), 1);
    assert_eq!(log.after("ping"), [""; 0]);
    assert_eq!(run.object_names(), [""; 0]);
}

#[test]
fn a_message_sent_before_a_destroy_is_delivered_and_one_sent_after_is_not() {
    let mut run = family();
    assert_eq!(run.perform("ping root early; destroy root; ping root late").after("ping"), ["root early"]);
    assert_eq!(run.dropped_commands(), 1);
}

/// The slot of `dead` has been taken by another object, whichever slot the engine reuses first.
fn with_dead_handle() -> ScriptedGame {
    let mut run = ScriptedGame::new(&[layer("main", &[]), layer("spare", &[]), object("dead", &[COUNTER])]);
    run.perform("destroy dead");
    run.perform("repeat 8 spawn_actor heir main");
    run
}

#[test]
fn a_dead_handle_reads_and_writes_no_other_object() {
    let log = with_dead_handle().perform(
        "ask alive dead; ask has dead counter; ask active dead; ask parent dead; \
         try ask counter dead; try write dead 1; try ask name dead; try ask layer dead; try ask world dead",
    );
    assert_eq!(log.answers(), ["false", "false", "false", "", "Dead", "Dead", "Dead", "Dead", "Dead"]);
}

#[test]
fn a_command_for_a_dead_object_is_dropped_and_counted_and_is_not_an_error() {
    let mut run = with_dead_handle();
    let before = run.dump();
    let commands = [
        "destroy dead",
        "add dead tag stray",
        "remove dead counter",
        "enable dead counter false",
        "patch dead +1",
        "ping dead stray",
        "rename dead stray",
        "activate dead false",
        "parent dead heir",
        "move dead spare",
    ];
    for (count, command) in (1..).zip(commands) {
        assert_eq!(run.perform(command).only(&["ping", "added"]), [""; 0], "{command}");
        assert_eq!(run.dropped_commands(), count, "{command}");
        assert_eq!(run.dump(), before, "{command}");
    }
    run.assert_no_problems();
}

#[test]
fn a_patch_for_a_missing_component_is_dropped_and_counted_and_is_not_an_error() {
    let mut run = ScriptedGame::new(&[object("bare", &[]), object("a", &[COUNTER])]);
    run.perform("patch bare +1; remove a counter; patch a +1; add a counter 5");
    assert_eq!(run.dropped_commands(), 2);
    assert_eq!(run.get("a", "alpha.Counter.value"), 5);
    assert_eq!(run.ask("has bare counter"), "false");
    run.assert_no_problems();
}

#[test]
fn removing_or_disabling_a_missing_component_is_dropped_and_counted() {
    let mut run = ScriptedGame::new(&[object("bare", &[])]);
    run.perform("remove bare counter; enable bare counter false");
    assert_eq!(run.dropped_commands(), 2);
    run.assert_no_problems();
}

#[test]
fn a_dropped_command_is_counted_against_its_sender() {
    let mut run = ScriptedGame::of(BOTH, &[object("bare", &[])]);
    run.queue("beta", "repeat 2 patch bare +1");
    run.perform("patch bare +1");
    let stats = run.stats();
    let dropped =
        |index: usize| (stats["plugins"][index]["name"].clone(), stats["plugins"][index]["dropped_commands"].clone());
    assert_eq!([dropped(0), dropped(1)], [("alpha".into(), 1.into()), ("beta".into(), 2.into())]);
}
