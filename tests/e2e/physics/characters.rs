//! Walking, jumping and being carried.

use super::*;

fn hero(position: [f32; 3], velocity: [f32; 3]) -> String {
    thing("hero", position, &[&format!("physics.Character.velocity = {velocity:?}")])
}

/// A slope that rises towards +X from the origin.
fn ramp(degrees: f32) -> String {
    let turned = format!("Transform.rotation = [0, 0, {degrees}]");
    thing("ramp", [0.0; 3], &[&turned, "physics.Collider = { size = [20, 1, 9], offset = [10, -0.5, 0] }"])
}

impl Lab {
    #[track_caller]
    fn assert_stands_on(&mut self, name: &str) {
        self.expect("hero", "physics.Character.grounded", true);
        self.expect("hero", "physics.Character.ground", name);
    }

    #[track_caller]
    fn walk_on_the_ground(&mut self, frames: u32) {
        for _ in 0..frames {
            self.step(1);
            assert_eq!(self.get("hero", "physics.Character.grounded"), true, "at {}", self.position("hero"));
        }
    }
}

#[test]
fn it_falls_lands_walks_at_an_even_pace_and_slides_along_a_wall() {
    let wall = thing("wall", [9.0, 0.0, 0.0], &["physics.Collider.size = [1, 9, 90]"]);
    let mut lab = Lab::new(&[floor(), wall, hero([0.0, 3.0, 0.0], [0.0; 3])]);
    lab.step(10);
    lab.expect("hero", "physics.Character.grounded", false);
    assert_eq!(lab.hear(50), ["floor began hero", "hero began floor"]);
    lab.assert_at("hero", [0.0, 1.0, 0.0]);
    lab.assert_stands_on("floor");
    lab.set("hero", "physics.Character.velocity", [6, 0, 3]);
    for frame in 1..=60_u8 {
        lab.walk_on_the_ground(1);
        lab.assert_at("hero", [0.1 * f32::from(frame), 1.0, 0.05 * f32::from(frame)]);
    }
    lab.walk_on_the_ground(60);
    lab.assert_at("hero", [8.0, 1.0, 6.0]);
    assert_eq!(lab.hear(0), ["wall began hero", "hero began wall"]);
}

#[test]
fn it_jumps_and_a_ceiling_stops_it() {
    let mut lab = Lab::new(&[floor(), thing("beam", [5.0, 3.0, 0.0], &[BOX]), hero([0.0, 1.0, 0.0], [0.0; 3])]);
    lab.step(5);
    lab.set("hero", "physics.Character.vertical_speed", 7);
    lab.step(1);
    lab.expect("hero", "physics.Character.grounded", false);
    lab.step(42);
    assert_near(lab.position("hero").y, 3.5, 0.1);
    lab.step(50);
    lab.assert_stands_on("floor");
    lab.set("hero", "Transform.position.x", 5);
    lab.set("hero", "physics.Character.vertical_speed", 7);
    lab.step(30);
    lab.assert_at("hero", [5.0, 1.0, 0.0]);
}

#[test]
fn it_walks_up_and_down_a_gentle_slope_and_stands_still_on_it() {
    let mut lab = Lab::new(&[floor(), ramp(30.0), hero([-2.0, 1.0, 0.0], [4.0, 0.0, 0.0])]);
    lab.walk_on_the_ground(120);
    lab.assert_stands_on("ramp");
    lab.set("hero", "physics.Character.velocity.x", 0);
    let high = lab.position("hero");
    assert!(high.y > 3.0, "{high}");
    lab.walk_on_the_ground(60);
    lab.assert_at("hero", high.into());
    lab.set("hero", "physics.Character.velocity.x", -4);
    lab.walk_on_the_ground(150);
    lab.assert_stands_on("floor");
}

#[test]
fn a_steep_slope_stops_it_and_sheds_it() {
    let mut lab = Lab::new(&[floor(), ramp(60.0), hero([-2.0, 1.0, 0.0], [4.0, 0.0, 0.0])]);
    lab.walk_on_the_ground(120);
    assert_near(lab.position("hero").y, 1.0, 0.05);
    lab.set("hero", "physics.Character.velocity.x", 0);
    lab.set("hero", "Transform.position", [2, 6, 0]);
    lab.step(120);
    lab.assert_stands_on("floor");
}

#[test]
fn it_takes_low_steps_up_and_down_at_any_pace_but_not_a_high_one() {
    for speed in [1.0, 4.0, 10.0] {
        let step =
            |name, x: f32, top: f32| thing(name, [x + 5.0, top - 0.5, 0.0], &["physics.Collider.size = [10, 1, 9]"]);
        let steps = [step("first", 1.0, 0.3), step("second", 2.0, 0.6), step("high", 4.0, 1.1)];
        let mut lab = Lab::new(&[floor(), steps.concat(), hero([0.0, 1.0, 0.0], [speed, 0.0, 0.0])]);
        let frames = (300.0 / speed) as u32;
        lab.walk_on_the_ground(frames);
        lab.assert_at("hero", [3.5, 1.6, 0.0]);
        lab.assert_stands_on("second");
        lab.set("hero", "physics.Character.velocity.x", -speed);
        lab.walk_on_the_ground(frames);
        lab.assert_stands_on("floor");
    }
}

#[test]
fn platforms_carry_it_exactly() {
    for (movement, end) in [
        ("velocity = [2, 0, 1]", [7.0, 1.5, 2.0]),
        ("velocity = [0, 5, 0]", [3.0, 11.5, 0.0]),
        ("velocity = [1, -5, 0]", [5.0, -8.5, 0.0]),
        ("degrees_per_second = 45", [0.0, 1.5, -3.0]),
    ] {
        let platform =
            thing("platform", [0.0; 3], &[KINEMATIC, "physics.Collider.size = [8, 1, 8]", "user.Mover = {}"]);
        let mut lab = Lab::new(&[platform, hero([3.0, 1.5, 0.0], [0.0; 3])]);
        lab.step(5);
        let (field, value) = movement.split_once(" = ").unwrap();
        lab.ok(&format!("set platform user.Mover.{field} {value}"));
        lab.walk_on_the_ground(120);
        lab.assert_at("hero", end);
        lab.assert_stands_on("platform");
        assert_eq!(lab.hear(0), ["platform began hero", "hero began platform"], "{movement}");
    }
}

#[test]
fn after_a_time_as_a_body_it_is_not_carried_the_way_that_its_platform_went_meanwhile() {
    let deck = [KINEMATIC, "physics.Collider.size = [8, 1, 8]", "user.Mover.velocity = [1, 0, 0]"];
    let body = hero([0.0, 1.5, 0.0], [0.0; 3]) + "physics.RigidBody.kind = 'fixed'\n";
    let mut lab = Lab::new(&[thing("platform", [0.0; 3], &deck), body]);
    lab.step(5);
    lab.assert_stands_on("platform");
    lab.order("walks hero false");
    lab.step(60);
    let left_at = lab.position("hero").x;
    lab.order("walks hero true");
    lab.step(1);
    assert_near(lab.position("hero").x, left_at, 0.05);
}

#[test]
fn it_sets_off_sensors_pushes_crates_and_is_pushed_by_walls() {
    let mut lab = Lab::new(&[
        floor(),
        hero([0.0, 1.0, 0.0], [3.0, 0.0, 0.0]),
        thing("coin", [2.0, 1.0, 0.0], &[SENSOR]),
        thing("crate", [5.0, 0.5, 0.0], &[BODY, BOX]),
        thing("idler", [2.0, 1.0, 9.0], &[CHARACTER]),
        thing(
            "wall",
            [0.0, 1.0, 9.0],
            &[KINEMATIC, "physics.Collider.size = [1, 2, 4]", "user.Mover.velocity = [2, 0, 0]"],
        ),
    ]);
    let heard: Vec<String> = lab.hear(180).into_iter().filter(|line| line.contains("coin")).collect();
    assert_eq!(heard, ["hero entered coin", "coin entered hero", "hero exited coin", "coin exited hero"]);
    assert!(lab.position("crate").x > 7.0, "{}", lab.position("crate"));
    lab.assert_at("idler", [7.0, 1.0, 9.0]);
}

#[test]
fn characters_block_each_other_and_take_the_shape_of_their_colliders() {
    let mut lab = Lab::new(&[
        floor(),
        hero([-2.0, 1.0, 0.0], [3.0, 0.0, 0.0]),
        thing("rival", [2.0, 1.0, 0.0], &["physics.Character.velocity = [-3, 0, 0]"]),
        thing("small", [0.0, 1.0, 5.0], &[CHARACTER, SPHERE]),
    ]);
    assert!(lab.hear(50).contains(&"hero began rival".to_owned()));
    assert_near(lab.position("rival").distance(lab.position("hero")), 1.0, 0.03);
    lab.assert_at("small", [0.0, 0.5, 5.0]);
}
