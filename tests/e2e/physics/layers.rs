//! Each layer has a world of its own.

use serde_json::json;

use super::*;
use crate::support::layer;

#[test]
fn layers_do_not_meet_and_each_keeps_its_own_time() {
    let falling = |name: &str| thing(name, [0.0, 1.0, 0.0], &[&format!("layer = \"{name}\""), BODY, BOX]);
    let mut lab = Lab::new(&[
        layer("main", &[]) + &layer("free", &[]) + &layer("slow", &["time_scale = 0.5"]),
        floor(),
        ["main", "free", "slow"].map(falling).concat(),
    ]);
    lab.step(60);
    lab.assert_at("main", [0.0, 0.5, 0.0]);
    assert_near(lab.velocity("free").y, -9.8, 0.01);
    assert_near(lab.velocity("slow").y, -4.9, 0.01);
}

#[test]
fn pausing_or_a_time_scale_of_zero_stops_a_world_until_it_goes_on() {
    for (stop, go) in [("paused main true", "paused main false"), ("scale main 0", "scale main 1")] {
        let mut lab = Lab::new(&[
            thing("body", [0.0; 3], &[BODY, BOX]),
            thing("walker", [5.0, 0.0, 0.0], &["physics.Character.velocity = [1, 0, 0]"]),
            thing("lift", [9.0, 0.0, 0.0], &[KINEMATIC, BOX, "physics.RigidBody.velocity = [0, 1, 0]"]),
        ]);
        lab.step(29);
        lab.order(stop);
        let stopped = lab.dump()["objects"].take();
        lab.step(30);
        lab.order(go);
        assert_eq!(lab.dump()["objects"], stopped, "{stop}");
        lab.step(30);
        assert_near(lab.velocity("body").y, -9.8, 0.01);
        lab.assert_at("lift", [9.0, 1.0, 0.0]);
    }
}

#[test]
fn a_thousand_changes_of_scene_leave_nothing_behind() {
    let game =
        game(&[floor(), thing("crate", [0.0, 0.5, 0.0], &[BODY, BOX]), thing("hero", [3.0, 1.0, 0.0], &[CHARACTER])]);
    game.write_scene("empty", "");
    let mut lab = Lab::of(&game);
    for _ in 0..1000 {
        lab.ok("scene main");
        lab.step(2);
    }
    lab.expect("-", "physics.Counts", json!({"worlds": 1, "bodies": 2, "colliders": 3, "contacts": 2}));
    lab.ok("scene empty");
    lab.step(1);
    lab.expect("-", "physics.Counts", json!({"worlds": 0, "bodies": 0, "colliders": 0, "contacts": 0}));
    lab.assert_no_problems();
}
