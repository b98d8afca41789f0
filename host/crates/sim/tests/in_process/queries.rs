//! Every form of query.

use crate::support::{Game, ScriptedGame, layer, object};

const NUMBER: &str = "queries.Number.value = 1";
const STEP: &str = "queries.Step.value = 2";
const MARKER: &str = "queries.Marker = {}";

fn start(scene: &[String]) -> ScriptedGame {
    ScriptedGame::start(Game::new(&scene.concat(), &["queries"]))
}

fn assorted() -> ScriptedGame {
    start(&[
        object("bare", &[]),
        object("n", &[NUMBER]),
        object("s", &[STEP]),
        object("ns", &[NUMBER, STEP]),
        object("nm", &[NUMBER, MARKER]),
        object("nsm", &[MARKER, STEP, NUMBER]),
    ])
}

#[test]
fn a_query_of_handles_matches_every_object() {
    assert_eq!(assorted().frame().after("handles"), ["bare n nm ns nsm s"]);
}

#[test]
fn a_query_matches_the_objects_that_have_all_its_components_and_writes_to_them() {
    let mut run = assorted();
    let log = run.frame();
    assert_eq!(log.after("both"), ["ns nsm"]);
    assert_eq!(log.after("size"), ["2 false"]);
    assert_eq!(["n", "ns", "nsm"].map(|name| run.get(name, "queries.Number.value")), [1, 3, 3]);
}

#[test]
fn a_processor_runs_even_if_its_query_matches_nothing() {
    assert_eq!(start(&[object("n", &[NUMBER])]).frame().after("size"), ["0 true"]);
}

#[test]
fn an_optional_component_is_given_where_it_is() {
    let mut run = assorted();
    assert_eq!(run.frame().after("optional"), ["n nm ns+2 nsm+2"]);
    assert_eq!(["ns", "nsm"].map(|name| run.get(name, "queries.Step.value")), [2, 20]);
}

#[test]
fn with_and_without_narrow_a_query() {
    let log = assorted().frame();
    assert_eq!(log.after("with"), ["nm nsm"]);
    assert_eq!(log.after("without"), ["n ns"]);
    assert_eq!(log.after("filters"), ["n nm"]);
}

#[test]
fn every_form_takes_a_disabled_component_for_an_absent_one() {
    let log = start(&[object("a", &[NUMBER, STEP, MARKER, "disabled = ['queries.Step', 'queries.Marker']"])]).frame();
    for (form, matches) in [("both", ""), ("optional", "a"), ("with", ""), ("without", "a"), ("filters", "a")] {
        assert_eq!(log.after(form), [matches], "{form}");
    }
}

#[test]
fn slices_give_whole_tables_with_their_rows_in_step() {
    let sliced = "queries.Sliced.value = 10";
    let mut run = start(&[
        object("a", &[sliced]),
        object("b", &[sliced, "queries.Step.value = 2"]),
        object("c", &[sliced]),
        object("d", &[sliced, "queries.Step.value = 3"]),
        object("e", &[sliced]),
    ]);
    assert_eq!(run.frame().after("slices"), ["a/3 b/2 c/3 d/2 e/3"]);
    assert_eq!(["a", "b", "c", "d", "e"].map(|name| run.get(name, "queries.Sliced.value")), [11, 12, 11, 13, 11]);
}

#[test]
fn get_reaches_a_match_by_its_handle_and_nothing_else() {
    let chasing = |target: &str| format!("queries.Chaser.target = '{target}'");
    let mut run = start(&[
        layer("main", &[]),
        layer("far", &[]),
        object("first", &[&chasing("prey")]),
        object("second", &[&chasing("rock")]),
        object("third", &[&chasing("asleep")]),
        object("fourth", &[&chasing("abroad")]),
        object("decoy", &["queries.Chaser = {}", MARKER]),
        object("prey", &["queries.Chaser = {}", MARKER]),
        object("rock", &[]),
        object("asleep", &["queries.Chaser = {}", "active = false"]),
        object("abroad", &["queries.Chaser = {}", "layer = 'far'"]),
    ]);
    run.frame();
    let reached = ["first", "second", "third", "fourth"].map(|name| run.get(name, "queries.Chaser.reached"));
    assert_eq!(reached, [true, false, false, false]);
    let chased = ["decoy", "prey", "asleep", "abroad"].map(|name| run.get(name, "queries.Chaser.chased"));
    assert_eq!(chased, [0, 1, 0, 0]);
}

#[test]
fn a_processor_with_a_query_runs_once_per_updating_layer_and_one_without_runs_once() {
    let mut run = start(&[
        layer("slow", &["time_scale = 0.5"]),
        layer("paused", &["update = false"]),
        layer("empty", &[]),
        layer("hidden", &["draw = false"]),
        object("a", &[NUMBER, "layer = 'hidden'"]),
        object("b", &[NUMBER, "layer = 'paused'"]),
        object("c", &[NUMBER]),
        object("d", &[NUMBER]),
    ]);
    let log = run.frame();
    let runs: Vec<_> = log.after("layer").into_iter().map(str::trim_end).collect();
    assert_eq!(runs, ["slow 0.5 c d", "empty 1.0", "hidden 1.0 a"]);
    assert_eq!(log.after("once"), ["None 1.0"]);
}
