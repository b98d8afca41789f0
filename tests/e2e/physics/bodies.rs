//! How bodies move, and how a game moves them.

use super::*;

#[test]
fn a_default_body_falls_at_9_8_even_without_a_collider_or_a_transform() {
    let mut lab = Lab::new(&[
        thing("bare", [0.0; 3], &[BODY]),
        object("placeless", &[BODY]),
        thing("light", [0.0; 3], &["physics.RigidBody.gravity = 2"]),
    ]);
    lab.expect("bare", "physics.RigidBody.mass", 1);
    lab.step(60);
    assert_near(lab.velocity("bare").y, -9.8, 0.001);
    lab.assert_at("bare", [0.0, -4.92, 0.0]);
    lab.assert_at("placeless", [0.0, -4.92, 0.0]);
    lab.assert_at("light", [0.0, -1.0, 0.0]);
}

#[test]
fn the_example_game_makes_its_body_jump() {
    let scene = [floor(), thing("player", [0.0, 0.5, 0.0], &[BODY, BOX, "game.Player.speed = 6"])];
    let mut lab = Lab::of(&Game::new(&scene.concat(), &[physics(), &plugin("game", "example", &[])]));
    lab.step(200);
    lab.tap("Space");
    lab.step(30);
    assert_near(lab.position("player").y, 0.5 + 25.0 / 19.6, 0.05);
    lab.ok("press D");
    lab.step(10);
    assert_near(lab.position("player").x, 1.0, 0.01);
    lab.assert_no_problems();
}

#[test]
fn what_is_written_from_outside_is_adopted_even_in_sleep() {
    let mut lab = Lab::new(&[floor(), thing("crate", [0.0, 0.5, 0.0], &[BODY, BOX])]);
    lab.step(300);
    assert_eq!(lab.velocity("crate"), Vec3::ZERO);
    lab.set("crate", "Transform.position", [5, 3, 0]);
    lab.step(120);
    lab.assert_at("crate", [5.0, 0.5, 0.0]);
    lab.set("crate", "physics.RigidBody.gravity", -2);
    lab.step(60);
    lab.assert_at("crate", [5.0, 1.5, 0.0]);
    lab.set("crate", "physics.RigidBody.kind", "fixed");
    lab.step(60);
    lab.assert_at("crate", [5.0, 1.5, 0.0]);
    lab.set("crate", "physics.RigidBody.gravity", 9.8);
    lab.set("crate", "physics.RigidBody.kind", "dynamic");
    lab.step(120);
    lab.assert_at("crate", [5.0, 0.5, 0.0]);
}

#[test]
fn a_world_that_is_all_asleep_is_not_stepped_until_something_changes() {
    type Change = fn(&mut Lab);
    let changes: [(Change, bool); 6] = [
        (|_| {}, false),
        (|lab| lab.order("destroy floor"), true),
        (|lab| lab.set("floor", "Transform.position", [0, -9, 0]), true),
        (|lab| lab.set("floor", "physics.Collider.sensor", true), true),
        (|lab| lab.set("crate", "physics.RigidBody.velocity", [0, 9, 0]), true),
        (|lab| lab.set("crate", "physics.Joint.kind", "fixed"), false),
    ];
    for (index, (change, moves)) in changes.into_iter().enumerate() {
        let slider = "physics.Joint = { kind = 'slider' }";
        let mut lab = Lab::new(&[floor(), thing("crate", [0.0, 0.5, 0.0], &[BODY, BOX, slider])]);
        lab.step(300);
        let asleep = lab.get("-", "physics.Worlds");
        change(&mut lab);
        lab.step(30);
        assert_eq!(lab.get("-", "physics.Worlds") == asleep, index == 0, "{index}");
        assert_eq!((lab.position("crate").y - 0.5).abs() > 0.5, moves, "{index}");
    }
}

#[test]
fn damping_slows_and_locks_hold() {
    let moving = "physics.RigidBody.velocity = [3, 0, 3]\nphysics.RigidBody.angular_velocity = [30, 30, 30]";
    let damped = "physics.RigidBody.damping = 1\nphysics.RigidBody.angular_damping = 1";
    let flat = "physics.RigidBody.lock_position = [false, false, true]\n\
                physics.RigidBody.lock_rotation = [true, true, false]";
    let mut lab = Lab::new(&[
        thing("damped", [0.0; 3], &[WEIGHTLESS, moving, damped]),
        thing("flat", [0.0; 3], &[WEIGHTLESS, moving, flat]),
    ]);
    lab.step(60);
    assert_near(lab.velocity("damped").x, 1.1, 0.02);
    assert_near(vector(lab.get("damped", "physics.RigidBody.angular_velocity")).x, 11.0, 0.2);
    lab.assert_at("flat", [3.0, 0.0, 0.0]);
    assert!(vector(lab.get("flat", "Transform.rotation")).abs_diff_eq(Vec3::Z * 30.0, 0.01));
}

#[test]
fn mass_decides_a_collision() {
    let mut lab = Lab::new(&[
        thing("light", [0.0; 3], &[WEIGHTLESS, SPHERE, "physics.RigidBody.velocity = [4, 0, 0]"]),
        thing("heavy", [2.0, 0.0, 0.0], &[WEIGHTLESS, SPHERE]),
    ]);
    lab.step(1);
    lab.set("heavy", "physics.RigidBody.mass", 3);
    lab.step(30);
    assert_near(lab.velocity("light").x + 3.0 * lab.velocity("heavy").x, 4.0, 0.01);
    assert_near(lab.velocity("heavy").x, 1.0, 0.1);
}

#[test]
fn continuous_detection_stops_a_bullet_at_a_thin_moving_wall() {
    let reach = |continuous: bool| {
        let bullet =
            format!("physics.RigidBody = {{ gravity = 0, velocity = [300, 0, 0], continuous = {continuous} }}");
        let mut lab = Lab::new(&[
            thing("wall", [7.0, 0.0, 0.0], &[KINEMATIC, "physics.Collider.size = [0.05, 9, 9]"]),
            thing("bullet", [0.0; 3], &[&bullet, SPHERE, "physics.Collider.radius = 0.05"]),
        ]);
        lab.step(10);
        lab.position("bullet").x
    };
    assert!(reach(true) < 7.0 && reach(false) > 7.0);
}

#[test]
fn a_kinematic_body_goes_by_its_transform_or_its_velocity_and_takes_its_load() {
    let deck = "physics.Collider.size = [4, 1, 4]";
    let mut lab = Lab::new(&[
        thing("written", [0.0; 3], &[KINEMATIC, deck, "user.Mover.velocity = [1, 0, 0]"]),
        thing("crate", [0.0, 1.0, 0.0], &[BODY, BOX]),
        thing("driven", [0.0, 0.0, 9.0], &[KINEMATIC, deck, "physics.RigidBody.velocity = [0, 1, 0]"]),
        thing("lifted", [0.0, 1.0, 9.0], &[BODY, BOX]),
    ]);
    lab.step(180);
    lab.assert_at("written", [3.0, 0.0, 0.0]);
    assert_near(lab.position("crate").x, 2.9, 0.1);
    lab.assert_at("driven", [0.0, 3.0, 9.0]);
    lab.assert_at("lifted", [0.0, 4.0, 9.0]);
}

#[test]
fn a_body_under_a_parent_falls_in_the_worlds_space() {
    let mut lab = Lab::new(&[
        floor(),
        thing("parent", [0.0, 5.0, 0.0], &["Transform.scale = [2, 2, 2]", "Transform.rotation = [0, 0, 90]"]),
        thing("child", [0.0; 3], &["parent = \"parent\"", BODY, BOX]),
        thing("grandchild", [0.0, 2.0, 0.0], &["parent = \"child\"", WEIGHTLESS]),
    ]);
    lab.step(180);
    lab.assert_at("child", [-2.0, 0.0, 0.0]);
    lab.assert_at("grandchild", [2.0, 2.0, 0.0]);
    assert_eq!(lab.hear(0), ["floor began child", "child began floor"]);
}
