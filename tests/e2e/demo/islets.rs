//! The islets, played with keys.

use super::{demo, position, scene};

#[test]
fn three_jumps_lead_to_the_big_gem() {
    let game = demo();
    let mut session = game.start_with("run", &["--scene", "islets"]);
    // Each is a place to run to, and whether the way there begins with a jump.
    let route = [
        (0.0, -6.0, false),
        (0.0, -11.0, true),
        (1.8, -12.8, false),
        (6.0, -17.0, true),
        (4.6, -18.0, false),
        (1.0, -22.0, true),
        (-1.5, -26.0, false),
    ];
    for (x, z, jumps) in route {
        jumps.then(|| session.ok("press Space"));
        for _ in 0..150 {
            if scene(&mut session) != "islets"
                || position(&mut session, "player").with_y(0.0).distance(glam::vec3(x, 0.0, z)) < 0.35
            {
                break;
            }
            let left = glam::vec3(x, 0.0, z) - position(&mut session, "player");
            for (key, is_down) in [("A", left.x < -0.2), ("D", left.x > 0.2), ("W", left.z < -0.2), ("S", left.z > 0.2)]
            {
                session.ok(&format!("{} {key}", if is_down { "press" } else { "release" }));
            }
            session.step(1);
        }
        ["Space", "A", "D", "W", "S"].into_iter().for_each(|key| _ = session.ok(&format!("release {key}")));
        session.step(12);
    }
    session.step(180);
    assert_eq!(scene(&mut session), "result");
    session.expect("-", "flow.Round.won", true);
    session.assert_no_problems();
}
