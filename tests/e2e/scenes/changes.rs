//! What a scene file decides about the scene that it begins.

use crate::support::{ACTOR, COUNTER, ScriptedGame, assert_mentions, layer, object, two_layers};

#[test]
fn a_persistent_layer_stands_in_for_an_incoming_one_of_its_name() {
    let mut run = two_layers();
    let next = [
        layer("hud", &["time_scale = 4.0"]),
        layer("cave", &[]),
        object("score", &[ACTOR, COUNTER]),
        object("bat", &["layer = 'cave'", ACTOR]),
    ];
    run.game.write_scene("next", &next.concat());
    assert_eq!(run.perform("write score 9; persist hud true; scene next").after("start"), ["bat"]);
    assert_eq!(run.object_names(), ["score", "bat"]);
    assert_eq!(run.perform("ask layers; ask time_scale hud; ask counter score").answers(), ["hud cave", "1", "9"]);
}

#[test]
fn if_the_new_scene_cannot_be_loaded_the_old_one_goes_on() {
    let mut run = two_layers();
    run.game.write_scene("garbled", "[[object]\n");
    run.game.write_scene("orphaned", &[object("fine", &[ACTOR]), object("lost", &["parent = 'nobody'"])].concat());
    let before = run.dump();
    for name in ["missing", "garbled", "orphaned"] {
        assert_eq!(run.perform(&format!("scene {name}")).only(&["start", "stop"]), [""; 0], "{name}");
        assert_eq!(run.dump(), before, "{name}");
        assert_mentions(&run.problems("scene-error").pop().unwrap().message, &[name]);
    }
    assert_eq!(run.frame().after("update"), ["hero", "score"]);
}

#[test]
fn a_scene_can_deactivate_objects_and_disable_components() {
    let mut run = ScriptedGame::new(&[
        object("asleep", &["active = false"]),
        object("child", &["parent = 'asleep'", ACTOR, "alpha.Counter = {}"]),
        object("muted", &[ACTOR, "alpha.Counter = {}", "disabled = ['alpha.Actor', 'alpha.Counter']"]),
    ]);
    assert_eq!(run.opening.only(&["enabled", "disabled"]), [""; 0]);
    assert_eq!(run.perform("ask query").0, ["[alpha] = "]);
}
