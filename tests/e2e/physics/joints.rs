//! Joints, against what mechanics says.

use super::*;
use crate::support::{assert_mentions, layer};

fn joined(position: [f32; 3], joint: &str) -> String {
    thing("it", position, &[BOX, "physics.RigidBody.damping = 2", &format!("physics.Joint = {{ {joint} }}")])
}

impl Lab {
    #[track_caller]
    fn assert_joint_at(&mut self, expected: f32, tolerance: f32) {
        assert_near(self.get("it", "physics.Joint.position").as_f64().unwrap() as f32, expected, tolerance);
    }
}

#[test]
fn each_kind_comes_to_rest_where_it_should() {
    for (joint, place, position) in [
        ("", [0.0; 3], 0.0),
        ("kind = 'hinge', anchor = [-2, 0, 0], axis = [0, 0, 1]", [-2.0, -2.0, 0.0], -90.0),
        ("kind = 'hinge', anchor = [-2, 0, 0], axis = [0, 0, 1], limits = [-30, 10]", [-0.268, -1.0, 0.0], -30.0),
        ("kind = 'hinge', anchor = [-2, 0, 0]", [0.0; 3], 0.0),
        ("kind = 'slider', axis = [1, 1, 0], limits = [-2, 0]", [-1.414, -1.414, 0.0], -2.0),
        ("kind = 'slider', stiffness = 9.8", [0.0, -1.0, 0.0], -1.0),
        ("kind = 'ball', anchor = [0, 0, 2]", [0.0, -2.0, 2.0], 0.0),
        ("kind = 'spring', other_anchor = [0, 1, 0], stiffness = 19.6", [0.0, -0.5, 0.0], 1.5),
        ("kind = 'rope', other_anchor = [1, 0, 0], length = 3", [1.0, -3.0, 0.0], 3.0),
    ] {
        let mut lab = Lab::new(&[joined([0.0; 3], joint)]);
        lab.step(600);
        let found = lab.position("it");
        assert!(found.abs_diff_eq(place.into(), 0.04), "{joint}: {found}");
        lab.assert_joint_at(position, 0.04 + position.abs() / 80.0);
    }
}

#[test]
fn joints_hold_in_2d_and_on_bodies_with_locked_axes() {
    for (camera, locks) in [
        ("camera = '2d'", ""),
        (
            "",
            "physics.RigidBody.lock_rotation = [true, true, false]
physics.RigidBody.lock_position = [false, false, true]",
        ),
    ] {
        for (joint, place, position) in [
            ("anchor = [-2, 0, 0]", [0.0; 3], 0.0),
            ("kind = 'hinge', anchor = [-2, 0, 0], axis = [0, 0, 1], limits = [-30, 0]", [-0.268, -1.0, 0.0], -30.0),
            ("kind = 'hinge', anchor = [-2, 0, 0], axis = [0, 0, 1]", [-2.0, -2.0, 0.0], -90.0),
            ("kind = 'slider', axis = [1, 1, 0], limits = [-2, 0]", [-1.414, -1.414, 0.0], -2.0),
            ("kind = 'rope', other_anchor = [1, 0, 0], length = 3", [1.0, -3.0, 0.0], 3.0),
        ] {
            let mut lab = Lab::new(&[layer("main", &[camera]), joined([0.0; 3], joint) + locks]);
            lab.step(600);
            let found = lab.position("it");
            assert!(found.abs_diff_eq(place.into(), 0.04), "{camera} {joint}: {found}");
            lab.assert_joint_at(position, 0.04 + position.abs() / 80.0);
        }
    }
}

#[test]
fn a_motor_keeps_its_speed_as_far_as_its_force_goes_and_its_zero_through_edits_and_a_load() {
    let game = game(&[joined([0.0; 3], "kind = 'hinge', motor_speed = 60, motor_force = 100")]);
    let (mut lab, save) = (Lab::of(&game), game.path().join("kept.save"));
    lab.step(60);
    lab.assert_joint_at(60.0, 1.0);
    lab.set("it", "physics.Joint.motor_speed", -30);
    lab.ok(&format!("save {}", save.display()));
    lab.step(60);
    lab.assert_joint_at(30.0, 1.0);
    let expected = lab.get("it", "Transform");
    lab.ok(&format!("load {}", save.display()));
    game.install_rebuilt(physics(), 1);
    lab.rescan();
    lab.step(60);
    assert_eq!(lab.get("it", "Transform"), expected);

    for (force, rises) in [(9, false), (11, true)] {
        let mut lift =
            Lab::new(&[joined([0.0; 3], &format!("kind = 'slider', motor_speed = 1, motor_force = {force}"))]);
        lift.step(60);
        assert_eq!(lift.position("it").y > 0.0, rises);
    }
}

#[test]
fn a_joint_breaks_under_more_than_its_strength() {
    for (joint, weak, strong) in [
        ("break_force", 9, 11),
        ("kind = 'rope', other_anchor = [0, 1, 0], break_force", 9, 11),
        ("anchor = [-2, 0, 0], break_force", 9, 11),
    ] {
        for (strength, breaks) in [(weak, true), (strong, false)] {
            let mut lab = Lab::new(&[joined([0.0; 3], &format!("{joint} = {strength}"))]);
            assert_eq!(
                lab.hear(60).iter().filter(|it| it.contains("broke")).count(),
                usize::from(breaks),
                "{joint} = {strength}"
            );
            assert_eq!(lab.position("it").y < -1.0, breaks);
        }
    }
}

#[test]
fn a_joint_follows_its_other_body_and_lets_go_when_that_is_destroyed() {
    let cart = thing("cart", [0.0, 0.5, 0.0], &[BOX, KINEMATIC, "physics.RigidBody.velocity = [1, 0, 0]"]);
    let mut lab = Lab::new(&[cart, joined([0.0; 3], "other = 'cart'")]);
    lab.step(60);
    lab.assert_at("it", [1.0, 0.0, 0.0]);
    lab.order("destroy cart");
    lab.step(60);
    assert!(lab.position("it").y < -1.0);
    lab.assert_no_problems();
}

#[test]
fn a_mistake_is_named_once_and_the_body_goes_on() {
    for (joint, words) in [
        ("kind = 'spring'", "`stiffness`"),
        ("kind = 'hinge', limits = [90, 0]", "`limits`"),
        ("kind = 'hinge', axis = [0, 0, 0]", "`axis`"),
        ("other = 'it'", "same body"),
    ] {
        let mut lab = Lab::new(&[joined([0.0; 3], joint)]);
        lab.step(60);
        let problem = lab.problem("plugin-error");
        assert_mentions(&problem.message, &["joint of `it`", words]);
        assert!(problem.count == 1 && lab.position("it").y < -1.0);
    }
}
