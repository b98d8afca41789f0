//! Parents, children and the space that they share.

use serde_json::json;

use crate::support::{ScriptedGame, assert_mentions, layer, object};

fn family() -> ScriptedGame {
    ScriptedGame::new(&[
        object("root", &["Transform.position = [10, 0, 0]"]),
        object("child", &["parent = 'root'", "Transform.position = [0, 1, 0]"]),
        object("leaf", &["parent = 'child'", "Transform.position = [0, 0, 2]"]),
        object("other", &["Transform.position = [-5, 0, 0]"]),
    ])
}

#[test]
fn space_is_right_handed_with_y_up() {
    let mut run = ScriptedGame::new(&[
        object("yawed", &["Transform.rotation = [0, 90, 0]"]),
        object("arm", &["parent = 'yawed'", "Transform.position = [1, 0, 0]"]),
        object("pitched", &["Transform.rotation = [90, 0, 0]"]),
        object("rolled", &["Transform.rotation = [0, 0, 90]"]),
        object("wing", &["parent = 'rolled'", "Transform.position = [1, 0, 0]"]),
    ]);
    assert_eq!(
        run.perform("ask world arm; ask forward arm; ask forward pitched; ask world wing").answers(),
        ["[0, 0, -1]", "[-1, 0, 0]", "[0, 1, 0]", "[0, 1, 0]"]
    );
}

#[test]
fn a_transform_is_relative_to_the_parent() {
    let mut run = family();
    run.set("root", "Transform.rotation", json!([0, 90, 0]));
    run.set("root", "Transform.scale", json!([2, 2, 2]));
    assert_eq!(run.perform("ask world leaf; ask corner leaf").answers(), ["[14, 2, 0]", "[16, 4, -2]"]);
    run.expect("leaf", "Transform.position", json!([0, 0, 2]));
}

#[test]
fn the_world_matrix_is_exact_under_an_unevenly_scaled_parent() {
    let mut run = family();
    run.set("root", "Transform.scale", json!([3, 1, 1]));
    run.set("child", "Transform.rotation", json!([0, 0, 45]));
    assert_eq!(run.ask("corner child"), "[10, 2.414, 1]");
}

#[test]
fn the_world_transform_is_current_within_a_callback() {
    let script = "ask world leaf; place root 20 0 0; ask world leaf; teleport child 0 7 0; ask world leaf";
    assert_eq!(family().perform(script).answers(), ["[10, 1, 2]", "[20, 1, 2]", "[20, 7, 2]"]);
}

#[test]
fn reparenting_waits_for_the_commit_and_keeps_the_local_transform() {
    let mut run = family();
    let script = "parent child other; ask world leaf; errand leaf alpha ask world leaf & ask parent child";
    assert_eq!(run.perform(script).answers(), ["[10, 1, 2]", "[-5, 1, 2]", "other"]);
    run.perform("unparent child");
    assert_eq!(run.perform("ask world leaf; ask parent child").answers(), ["[0, 1, 2]", ""]);
}

#[test]
fn children_come_in_the_order_they_became_so() {
    let mut run = family();
    run.perform("parent other root; parent leaf root");
    assert_eq!(run.perform("ask children root; ask children child").answers(), ["child other leaf", ""]);
    run.perform("destroy other");
    assert_eq!(run.ask("children root"), "child leaf");
}

#[test]
fn reparenting_that_would_make_a_cycle_is_refused() {
    for parent in ["root", "child", "leaf"] {
        let mut run = family();
        let before = run.dump();
        run.perform(&format!("parent root {parent}"));
        assert_mentions(&run.problem("parent-cycle").message, &["alpha", "root", parent]);
        assert_eq!(run.dump()["objects"], before["objects"]);
    }
}

#[test]
fn a_cycle_is_judged_by_the_tree_as_the_command_finds_it() {
    let mut run = family();
    run.perform("unparent leaf; parent root leaf");
    run.assert_no_problems();
    assert_eq!(run.object("root")["parent"], "leaf");

    run.perform("parent other child; parent leaf other");
    run.problem("parent-cycle");
    assert_eq!(run.perform("ask parent other; ask parent leaf").answers(), ["child", ""]);
}

#[test]
fn no_object_gets_a_dead_parent() {
    let mut run = family();
    run.perform("destroy other");
    run.perform("parent leaf other");
    assert_eq!(run.object("leaf")["parent"], "child");
    assert_eq!(run.dropped_commands(), 1);
}

fn across_layers() -> ScriptedGame {
    ScriptedGame::new(&[
        layer("world", &[]),
        layer("hud", &[]),
        layer("spare", &[]),
        object("hero", &[]),
        object("label", &["parent = 'hero'", "layer = 'hud'"]),
        object("icon", &["parent = 'label'"]),
    ])
}

#[test]
fn a_change_of_layer_moves_the_whole_subtree() {
    let mut run = across_layers();
    let questions = "ask layer hero; ask layer label; ask layer icon";
    assert_eq!(run.perform(&format!("move hero spare; {questions}")).answers(), ["world", "hud", "hud"]);
    assert_eq!(run.perform(questions).answers(), ["spare"; 3]);
}

#[test]
fn no_child_is_left_with_a_parent_whose_layer_was_removed() {
    let mut run = across_layers();
    run.perform("remove_layer world");
    assert_eq!(run.object_names(), [""; 0]);
}

#[test]
fn a_parent_forgets_children_whose_layer_was_removed() {
    let mut run = across_layers();
    run.perform("remove_layer hud");
    assert_eq!(run.object_names(), ["hero"]);
    assert_eq!(run.ask("children hero"), "");
}

#[test]
fn an_object_in_a_persistent_layer_outlives_its_parent_at_a_scene_change() {
    let mut run = across_layers();
    run.game.write_scene("next", &object("stranger", &[]));
    run.perform("persist hud true; scene next");
    assert_eq!(run.object("label")["parent"], json!(null));
    assert_eq!(run.perform("ask parent label; ask parent icon").answers(), ["", "label"]);
}
