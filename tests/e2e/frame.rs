//! What runs in a frame, and in which order.

use std::path::PathBuf;

use crate::support::stage::{ACTOR, COUNTER, Stage, layer, object, puppet};
use crate::support::{Game, assert_mentions, plugin_from_source};

fn actors(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| object(name, &[ACTOR])).collect()
}

#[test]
fn a_frame_runs_input_processors_updates_late_processors_late_updates_and_the_commit() {
    let mut stage = Stage::new(&actors(&["a", "b"]));
    stage.set("-", "alpha.Script.late", "say late processor");
    stage.ok("press W");
    assert_eq!(
        stage.perform("notice 1; ask pressed").0,
        [
            "[alpha] = W",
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
    let mut stage = Stage::new(&[object("a", &[COUNTER, "alpha.Actor.on_late_update = 'patch me +5'"])]);
    stage.frame();
    assert_eq!(stage.get("a", "alpha.Counter.value"), 5);
}

#[test]
fn the_first_scene_ends_with_a_commit_of_its_own() {
    let mut stage = Stage::new(&[object("a", &["alpha.Actor.on_start = 'ask frame; spawn b main; patch b +5'"])]);
    assert_eq!(stage.opening.answers(), ["0"]);
    assert_eq!(stage.get("b", "alpha.Counter.value"), 5);
    assert_eq!(stage.ask("frame"), "1");
}

#[test]
fn a_scene_change_waits_for_the_end_of_the_frame_and_has_a_commit_of_its_own() {
    let mut stage = Stage::new(&[object("old", &["alpha.Actor.on_stop = 'patch total +1'"])]);
    stage.game.write_scene("next", &object("new", &["alpha.Actor.on_start = 'patch total *10'"]));
    assert_eq!(
        stage.perform("scene next; ask scene; notice 1").0,
        [
            "[alpha] = main",
            "[alpha] update old",
            "[alpha] late_update old",
            "[alpha] notice 1",
            "[alpha] stop old",
            "[alpha] start new",
        ]
    );
    assert_eq!(stage.get("-", "alpha.Total.value"), 10);
}

#[test]
fn the_arrival_of_a_plugin_ends_with_a_commit_of_its_own() {
    let mut stage = Stage::new(&actors(&["a"]));
    let source = r#"
        use kumiki::prelude::*;
        kumiki::plugin!();

        #[on_add]
        fn greet(cx: &Context, me: Object, _: &Transform) {
            cx.set_name(me, "greeted");
        }
    "#;
    stage.game.install(&plugin_from_source("greeter", source));
    stage.rescan();
    assert_eq!(stage.object_names(), ["greeted"]);
    assert_eq!(stage.stats()["frame"], 0);
}

#[test]
fn behaviors_run_by_layer_then_by_object_then_by_attachment() {
    let mut stage = Stage::of(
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
    let log = stage.frame();
    for callback in ["update", "late_update"] {
        let order = [("beta", "y"), ("alpha", "y"), ("alpha", "w"), ("alpha", "z"), ("beta", "z"), ("beta", "x")];
        assert_eq!(log.only(&[callback]), order.map(|(plugin, name)| format!("[{plugin}] {callback} {name}")));
    }
    assert_eq!(stage.object_names(), ["y", "w", "z", "x"]);
}

#[test]
fn a_behavior_attached_later_runs_at_its_objects_place_after_those_it_has() {
    let scene = [object("a", &["beta.Actor = {}"]), object("b", &[]), object("c", &[ACTOR])];
    let mut stage = Stage::of(&["alpha", "beta"], &scene);
    stage.perform("add b actor; add a actor");
    assert_eq!(
        stage.frame().only(&["update"]),
        ["[beta] update a", "[alpha] update a", "[alpha] update b", "[alpha] update c"]
    );
}

#[test]
fn removing_an_object_never_reorders_the_others_and_a_new_one_comes_last() {
    let mut stage = Stage::new(&actors(&["a", "b", "c", "d", "e"]));
    stage.perform("destroy a; destroy c");
    assert_eq!(stage.perform("spawn_actor f main; spawn_actor g main").after("update"), ["b", "d", "e"]);
    assert_eq!(stage.frame().after("update"), ["b", "d", "e", "f", "g"]);
}

#[test]
fn changing_components_switches_or_parents_never_reorders_objects() {
    let mut stage = Stage::new(&actors(&["a", "b", "c", "d"]));
    for script in [
        "add a counter; add c tag",
        "remove a counter",
        "enable b actor false; enable b actor true",
        "activate a false; activate a true",
        "parent a d",
    ] {
        stage.perform(script);
        assert_eq!(stage.frame().after("update"), ["a", "b", "c", "d"], "after {script}");
    }
}

#[test]
fn an_object_that_changes_layer_takes_its_place_by_when_it_was_added() {
    let front = "layer = 'front'";
    let mut stage = Stage::new(&[
        layer("back", &[]),
        layer("front", &[]),
        object("a", &[front, ACTOR]),
        object("b", &[ACTOR]),
        object("c", &[front, ACTOR]),
    ]);
    assert_eq!(stage.perform("move b front").after("update"), ["b", "a", "c"]);
    assert_eq!(stage.frame().after("update"), ["a", "b", "c"]);
}

#[test]
fn find_gives_the_first_of_a_name_in_update_order() {
    let mut stage = Stage::new(&[
        layer("back", &[]),
        layer("front", &[]),
        object("twin", &["layer = 'front'", "alpha.Counter.value = 1"]),
        object("twin", &["alpha.Counter.value = 2"]),
        object("twin", &["alpha.Counter.value = 3"]),
    ]);
    assert_eq!(stage.perform("ask counter twin; rename twin single").answers(), ["2"]);
    assert_eq!(stage.perform("ask counter single; ask counter twin; move_layer front 0").answers(), ["2", "3"]);
    assert_eq!(stage.ask("counter twin"), "1");
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Processor,
    Handler,
}

/// A plugin of callbacks that log their names. Each is given as its name and its attribute's options.
fn ordered(plugin: &str, kind: Kind, callbacks: &[(&str, &str)]) -> PathBuf {
    let mut source = String::from("use kumiki::prelude::*;\nkumiki::plugin!();\n");
    let (attribute, parameter) = match kind {
        Kind::Processor => ("processor", ""),
        Kind::Handler => {
            source += "#[message(of = \"alpha.Notice\")] #[derive(Default)] struct Notice { number: i32 }\n";
            ("handler", "_: &Notice")
        }
    };
    for (name, options) in callbacks {
        source += &format!("#[{attribute}({options})] fn {name}({parameter}) {{ info!(\"ran {name}\"); }}\n");
    }
    plugin_from_source(plugin, &source)
}

fn apple(kind: Kind) -> PathBuf {
    ordered("apple", kind, &[("zest", ""), ("core", r#"after = "nobody.home", before = "missing""#)])
}

fn pear(kind: Kind) -> PathBuf {
    ordered("pear", kind, &[("stalk", ""), ("flesh", "")])
}

fn order_of_next_frame(stage: &mut Stage) -> String {
    stage.perform("notice 0").after("ran").join(" ")
}

#[test]
fn ties_go_by_plugin_name_then_by_source_order_and_absent_names_are_ignored() {
    for kind in [Kind::Processor, Kind::Handler] {
        // Neither the files' names nor the order of arrival may decide.
        let game = Game::new("", &[&puppet("alpha")]);
        game.install_as(&pear(kind), "a");
        let mut stage = Stage::start(game, &[]);
        stage.game.install_as(&apple(kind), "z");
        stage.rescan();
        assert_eq!(order_of_next_frame(&mut stage), "zest core stalk flesh", "{kind:?}");
        stage.assert_no_problems();
    }
}

#[test]
fn before_and_after_order_callbacks_within_and_across_plugins() {
    for kind in [Kind::Processor, Kind::Handler] {
        let callbacks = [
            ("last", r#"after = ["pear.flesh", "middle"]"#),
            ("middle", r#"after = "apple.core", before = "pear.stalk""#),
            ("first", r#"before = ["apple.zest", "apple.core", "middle", "pear.flesh"]"#),
        ];
        let game = Game::new("", &[&puppet("alpha"), &apple(kind), &pear(kind), &ordered("melon", kind, &callbacks)]);
        let mut stage = Stage::start(game, &[]);
        assert_eq!(order_of_next_frame(&mut stage), "first zest core middle stalk flesh last", "{kind:?}");
    }
}

#[test]
fn a_cycle_refuses_the_plugin_that_closes_it_and_is_shown() {
    for kind in [Kind::Processor, Kind::Handler] {
        let game = Game::new("", &[&puppet("alpha"), &ordered("hen", kind, &[("lay", r#"before = "egg.hatch""#)])]);
        let mut stage = Stage::start(game, &[]);
        let callbacks = [("bystander", ""), ("hatch", r#"before = "grow""#), ("grow", r#"before = "hen.lay""#)];
        stage.game.install(&ordered("egg", kind, &callbacks));
        stage.rescan();

        let message = stage.problem("order-cycle").message;
        assert_mentions(&message, &["hen.lay", "egg.hatch", "egg.grow"]);
        assert!(!message.contains("bystander"), "{message}");
        assert_eq!(order_of_next_frame(&mut stage), "lay", "{kind:?}");
    }
}

#[test]
fn quit_ends_the_game_after_the_frame() {
    let game = Game::new(&object("a", &["alpha.Actor.on_update = 'quit; notice 1'"]), &[&puppet("alpha")]);
    let stderr = game.run("run", &["--headless", "--frames", "50"]).success().stderr;
    let logged: Vec<_> = stderr.lines().filter_map(|line| line.strip_prefix("[alpha] ")).collect();
    assert_eq!(logged, ["start a", "update a", "late_update a", "notice 1", "stop a"]);
}
