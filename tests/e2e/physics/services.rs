//! Rays, shape casts and overlaps.

use serde_json::json;

use super::*;
use crate::support::{assert_mentions, layer};

/// Along +X there are a sensor, a box in group 2 and a box. Another layer has a box before them.
fn range() -> Lab {
    Lab::new(&[
        layer("main", &[]) + &layer("other", &[]),
        thing("zone", [3.0, 0.0, 0.0], &[SENSOR]),
        thing("near", [6.0, 0.0, 0.0], &["physics.Collider.groups = 2"]),
        thing("far", [9.0, 0.0, 0.0], &[WEIGHTLESS, BOX]),
        thing("part", [2.0, 0.0, 0.0], &["parent = \"far\"", BOX]),
        thing("apart", [1.0, 0.0, 0.0], &["layer = \"other\"", BOX]),
    ])
}

impl Lab {
    /// Runs a frame that calls the service after the physics step, and returns the names in the result.
    #[track_caller]
    fn ask(&mut self, service: &str, question: &Value) -> Value {
        self.set("-", "user.Question.service", service);
        self.set("-", "user.Question.to", [20, 0, 0]);
        for (field, value) in question.as_object().unwrap() {
            self.set("-", &format!("user.Question.{field}"), value.clone());
        }
        self.step(1);
        self.get("-", "user.Answer.names")
    }
}

#[test]
fn a_ray_finds_the_first_collider_that_passes_its_filter() {
    let mut lab = range();
    assert_eq!(lab.ask("ray", &json!({})), json!(["near"]));
    lab.expect("-", "user.Answer.hit.point", [5.5, 0.0, 0.0]);
    lab.expect("-", "user.Answer.hit.normal", [-1, 0, 0]);
    lab.expect("-", "user.Answer.hit.distance", 5.5);
    for (question, names) in [
        (json!({"to": [5, 0, 0]}), json!([])),
        (json!({"to": [0, 0, 0]}), json!([])),
        (json!({"sensors": true}), json!(["zone"])),
        (json!({"ignore": "near"}), json!(["far"])),
        (json!({"unwanted_groups": 2}), json!(["far"])),
        (json!({"unwanted_groups": 2, "ignore": "far"}), json!([])),
        (json!({"layer": "other"}), json!(["apart"])),
    ] {
        assert_eq!(lab.ask("ray", &question), names, "{question}");
    }
}

#[test]
fn shapes_are_cast_and_overlapped() {
    let mut lab = range();
    assert_eq!(lab.ask("shape", &json!({"radius": 2})), json!(["near"]));
    assert_near(lab.get("-", "user.Answer.hit.distance").as_f64().unwrap() as f32, 3.5, 0.01);
    assert!(vector(lab.get("-", "user.Answer.hit.point")).abs_diff_eq(Vec3::X * 5.5, 0.05));
    assert!(vector(lab.get("-", "user.Answer.hit.normal")).abs_diff_eq(Vec3::NEG_X, 0.02));
    assert_eq!(lab.ask("overlap", &json!({"from": [6, 0, 0], "radius": 3})), json!(["near", "far"]));
    assert_eq!(lab.ask("overlap", &json!({"from": [6, 2, 0], "radius": 1})), json!([]));
    lab.assert_no_problems();
    lab.ask("overlap", &json!({"radius": 0}));
    assert_mentions(&lab.all_problems()[0].message, &["physics.overlap", "`radius`"]);
}

#[test]
fn a_probe_can_be_a_box_or_a_capsule_but_not_a_mesh() {
    let mut lab = range();
    for (shape, height, names) in
        [("box", 0.9, json!(["near"])), ("box", 1.4, json!([])), ("capsule", 1.4, json!(["near"]))]
    {
        let question = json!({"shape": shape, "from": [6, height, 0], "radius": 0.1});
        assert_eq!(lab.ask("overlap", &question), names, "{question}");
    }
    lab.assert_no_problems();
    lab.ask("overlap", &json!({"shape": "mesh"}));
    assert_mentions(&lab.all_problems()[0].message, &["physics.overlap", "a probe cannot be a mesh"]);
}

#[test]
fn services_see_what_the_last_step_left() {
    let mut lab = Lab::new(&[floor(), thing("runner", [0.0, 1.0, 9.0], &["physics.Character.velocity = [120, 0, 0]"])]);
    assert_eq!(lab.ask("overlap", &json!({"from": [2, 1, 9], "radius": 0.1})), json!(["runner"]));
    let above = json!({"from": [0, 5, 0], "radius": 1});
    lab.set("-", "user.Order.words", "spawn new 5");
    assert_eq!(lab.ask("overlap", &above), json!([]));
    assert_eq!(lab.ask("overlap", &above), json!(["new"]));
    lab.order("destroy new; paused main true");
    assert_eq!(lab.ask("overlap", &above), json!([]));
    lab.assert_no_problems();
}
