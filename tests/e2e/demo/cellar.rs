//! The cellar, played with keys.

use glam::{Vec2, Vec3Swizzles, vec2};

use super::{demo, position, scene};
use crate::support::Session;

/// Runs to a point along one axis at a time, swinging the mallet.
fn run_to(session: &mut Session, goal: Vec2) {
    for _ in 0..200 {
        let left = goal - position(session, "player").xz();
        if left.length() < 0.4 || scene(session) != "cellar" {
            return;
        }
        let key = if left.x.abs() > left.y.abs() {
            ["A", "D"][usize::from(left.x > 0.0)]
        } else {
            ["W", "S"][usize::from(left.y > 0.0)]
        };
        session.ok(&format!("press {key}"));
        session.tap("J");
        session.step(2);
        session.ok(&format!("release {key}"));
    }
    panic!("stuck at {} on the way to {goal}", position(session, "player"));
}

#[test]
fn a_slime_comes_round_the_wall_and_the_treasure_lies_behind_two_doors() {
    let (game, mut farthest) = (demo(), 0.0_f32);
    let recording = game.path().join("cellar.rec").display().to_string();
    let mut session = game.start_with("run", &["--scene", "cellar", "--record", &recording]);
    session.ok("window 480 270");
    session.step(1);
    session.rescan();
    session.step(30);
    session.assert_golden("demo-cellar");
    while session.get("player", "combat.Health.points") == 5 {
        assert!(session.step(5) < 600);
        farthest = farthest
            .max(session.dump()["objects"].as_array().unwrap().iter().filter_map(x_of_slime).fold(0.0, f32::max));
    }
    assert!(farthest > 1.2, "it went through the wall");
    for (x, z) in
        [(2.0, 5.0), (2.0, 1.0), (-6.0, 1.0), (-6.0, -3.0), (-3.0, -4.0), (-1.8, -5.0), (3.0, -5.0), (6.0, -5.5)]
    {
        run_to(&mut session, vec2(x, z));
    }
    session.ok("press W");
    session.step(180);
    assert_eq!(scene(&mut session), "result");
    session.expect("-", "flow.Round.won", true);
    session.assert_no_problems();
    assert!(session.finish().success());
    game.run("run", &["--headless", "--replay", &recording]).success();
}

/// Of a slime in the first room.
fn x_of_slime(object: &serde_json::Value) -> Option<f32> {
    let at = crate::support::vector(
        object["data"].get("Transform").filter(|_| object["name"] == "prowler")?["position"].clone(),
    );
    (at.z > 0.0).then_some(at.x)
}
