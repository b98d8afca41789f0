//! Each contact that begins ends once.

use super::*;
use crate::support::layer;

const BEGAN: [&str; 4] = ["floor began crate", "crate began floor", "crate entered zone", "zone entered crate"];
const ENDED: [&str; 4] = ["floor ended crate", "crate ended floor", "crate exited zone", "zone exited crate"];
const NOTHING: [&str; 0] = [];

/// A crate that sleeps on the floor inside a sensor.
fn settled() -> Lab {
    let mut lab = Lab::new(&[
        layer("first", &[]),
        layer("main", &[]),
        floor() + "layer = \"main\"\n",
        thing("crate", [0.0, 0.5, 0.0], &["layer = \"main\"", BODY, BOX]),
        thing("zone", [0.0, 0.6, 0.0], &["layer = \"main\"", SENSOR]),
    ]);
    assert_eq!(lab.hear(300), BEGAN);
    lab
}

#[test]
fn both_sides_hear_where_and_how_hard_they_met() {
    let mut lab = Lab::new(&[floor(), thing("ball", [2.0, 5.4, 0.0], &[BODY, SPHERE])]);
    assert_eq!(lab.hear(120), ["floor began ball", "ball began floor"]);
    for (name, normal) in [("ball", Vec3::Y), ("floor", Vec3::NEG_Y)] {
        let mut impact = lab.get("-", &format!("user.Heard.impacts.{name}"));
        assert!(vector(impact[0].take()).abs_diff_eq(Vec3::X * 2.0, 0.2));
        assert!(vector(impact[1].take()).abs_diff_eq(normal, 0.001));
        assert_near(impact[2].as_f64().unwrap() as f32, 9.8, 0.3);
    }
    lab.order("kick ball 5");
    assert_eq!(lab.hear(10), ["floor ended ball", "ball ended floor"]);
}

#[test]
fn contacts_end_however_a_side_leaves_and_begin_when_it_is_back() {
    let mut lab = settled();
    for (leave, come_back) in [
        ("active crate false", "active crate true"),
        ("enabled crate false", "enabled crate true"),
        ("move crate first", "move crate main"),
    ] {
        lab.order(leave);
        assert_eq!(lab.hear(1), ENDED, "{leave}");
        lab.order(come_back);
        assert_eq!(lab.hear(200), BEGAN, "{come_back}");
    }
    lab.order("strip crate");
    assert_eq!(lab.hear(60), ENDED);
    lab.expect("-", "physics.Counts.contacts", 0);
}

#[test]
fn the_survivor_hears_the_end_once() {
    let mut lab = settled();
    lab.order("destroy crate");
    assert_eq!(lab.hear(60), ["floor ended dead", "zone exited dead"]);
    assert_eq!(lab.dropped_commands(), 0);

    let mut lab = settled();
    lab.order("destroy floor");
    assert_eq!(lab.hear(60), ["crate ended dead", "crate exited zone", "zone exited crate"]);
}

#[test]
fn an_edited_collider_keeps_the_contacts_that_still_hold() {
    let mut lab = settled();
    lab.set("zone", "Transform.scale", [2, 1, 2]);
    lab.set("crate", "physics.Collider.shape", "sphere");
    assert_eq!(lab.hear(300), NOTHING);
    lab.set("floor", "physics.Collider.friction", 1);
    assert_eq!(lab.hear(300), NOTHING);
    lab.set("zone", "physics.Collider.mask", 2);
    assert_eq!(lab.hear(10), ENDED[2..]);
    lab.set("floor", "physics.Collider.sensor", true);
    assert_eq!(lab.hear(1), ["floor entered crate", "crate entered floor", ENDED[0], ENDED[1]]);
    assert_eq!(lab.hear(60), ["floor exited crate", "crate exited floor"]);
}

#[test]
fn contacts_end_in_the_old_layer_before_they_begin_in_the_new() {
    for old_layer in ["paused main true", "remove main"] {
        let mut lab = settled();
        lab.order(&format!("move floor first; move crate first; move zone first; {old_layer}"));
        assert_eq!(lab.hear(60), [ENDED, BEGAN].concat(), "{old_layer}");
    }
}

#[test]
fn a_sensor_notices_what_flies_through_it_within_a_frame() {
    let mut lab = Lab::new(&[
        thing("gate", [7.0, 0.0, 0.0], &[SENSOR]),
        thing("bullet", [0.0; 3], &[WEIGHTLESS, SPHERE, "physics.RigidBody.velocity = [300, 0, 0]"]),
    ]);
    assert_eq!(
        lab.hear(10),
        ["gate entered bullet", "bullet entered gate", "gate exited bullet", "bullet exited gate"]
    );
}
