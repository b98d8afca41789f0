//! Requests that meet a scene change, a reload, a load or a limit in the same frame.

use serde_json::json;

use crate::support::{Game, Session, assert_mentions, layer, object, plugin};

fn start(scene: &[String]) -> (Game, Session) {
    let game = Game::new(&scene.concat(), &[&plugin("awkward", "pending_requests", &[])]);
    game.write_scene("last", "");
    let session = game.start();
    (game, session)
}

fn perform(session: &mut Session, how: &str) {
    session.set("-", "awkward.Awkward.how", how);
    session.step(1);
}

#[test]
fn an_effect_plays_although_another_layer_is_removed_in_that_frame() {
    let (_game, mut session) = start(&[layer("main", &[]), layer("spare", &[])]);
    perform(&mut session, "play and remove");
    assert_eq!(session.dump()["layers"][0]["draws"], 1);
}

#[test]
fn a_broadcast_that_sets_itself_off_among_many_objects_ends_with_the_frame() {
    let clouds = object("cloud", &["awkward.Cloud = {}"]).repeat(2000);
    let (_game, mut session) = start(&[clouds, object("bolt", &["awkward = { Cloud = {}, Lightning = {} }"])]);
    perform(&mut session, "storm");
    assert_mentions(&session.problem("command-limit").message, &["awkward"]);
    assert_eq!(session.dropped_commands(), 1);
}

#[test]
fn a_reload_does_not_hasten_a_scene_change_that_waits_for_the_next_frame() {
    let (game, mut session) = start(&[object("usher", &["awkward.Usher = {}"])]);
    game.install_rebuilt(&plugin("awkward", "pending_requests", &[]), 1);
    session.rescan();
    assert_eq!(
        (session.stats()["plugins"][0]["build"].take(), session.stats()["scene"].take()),
        (json!(2), json!("main"))
    );
    session.step(1);
    assert_eq!(session.stats()["scene"], "last");
}

#[test]
fn a_scene_change_follows_a_load_of_the_same_frame() {
    let (_game, mut session) = start(&[]);
    perform(&mut session, "save");
    session.step(5);
    perform(&mut session, "load and leave");
    assert_eq!((session.stats()["frame"].take(), session.stats()["scene"].take()), (json!(1), json!("last")));
}

#[test]
fn layers_that_are_added_as_a_scene_ends_go_with_it() {
    let (_game, mut session) = start(&[object("squatter", &["awkward.Squatter = {}"])]);
    session.ok("scene last");
    let dump = session.dump();
    assert_eq!((dump["layers"].as_array().unwrap().len(), &dump["objects"]), (1, &json!([])));
}

#[test]
fn find_goes_on_to_the_next_in_update_order_as_namesakes_go() {
    for layers in [["a", "a", "b", "b"], ["b", "a", "b", "a"]] {
        let twin = |(number, layer)| {
            object(
                "twin",
                &[&format!("layer = '{layer}'"), &format!("awkward = {{ Namesake = {{}}, Number = {number} }}")],
            )
        };
        let twins: String = layers.into_iter().enumerate().map(twin).collect();
        let (_game, mut session) = start(&[layer("a", &[]), layer("b", &[]), twins]);
        session.ok("scene last");
        let mut expected = [0, 1, 2, 3];
        expected.sort_by_key(|&number| layers[number]);
        assert_eq!(session.get("-", "awkward.Awkward.found"), json!(expected));
    }
}
