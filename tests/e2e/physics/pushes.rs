//! Forces and impulses.

use super::*;

#[test]
fn a_push_moves_and_turns_a_new_body_by_its_mass() {
    // A cube of 6 kilograms has a moment of inertia of 1.
    for (push, speed, turn) in [
        (r#""impulse": [12, 0, 0]"#, 2.0, 0.0),
        (r#""force": [720, 0, 0]"#, 2.0, 0.0),
        (r#""impulse": [3, 0, 0], "point": [0, 0.5, 0]"#, 0.5, -1.5),
        (r#""torque": [0, 0, 60]"#, 0.0, 1.0),
    ] {
        let body = thing("it", [0.0; 3], &[WEIGHTLESS, "physics.RigidBody.mass = 6"]);
        let mut lab = Lab::new(&[body, thing("part", [0.0; 3], &[BOX, "parent = 'it'"])]);
        lab.ok(&format!("send part physics.Push {{{push}}}"));
        lab.step(10);
        assert_near(lab.velocity("it").x, speed, 0.001);
        assert_near(vector(lab.get("it", "physics.RigidBody.angular_velocity")).z.to_radians(), turn, 0.001);
        lab.assert_no_problems();
    }
}
