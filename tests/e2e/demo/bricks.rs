//! The scene `bricks`.

use super::{demo_with, position, scene, type_key};
use crate::support::Session;

fn start() -> Session {
    demo_with(&["bricks", "flow"]).start_with("run", &["--scene", "bricks"])
}

#[test]
fn a_paddle_that_follows_the_ball_breaks_every_brick() {
    let mut session = start();
    type_key(&mut session, "Space");
    // Hitting the ball off center, now here and now there, sends it all over the wall.
    for turn in 0.. {
        let x = position(&mut session, "ball").x + [-38.0, 12.0, 30.0, -20.0, 44.0][turn / 97 % 5];
        session.ok(&format!("cursor {} 400", 640.0 + x));
        assert!(session.step(3) < 60 * 600, "the game does not end");
        if session.get("ball", "bricks.Ball.phase") != "Flying" {
            break;
        }
    }
    session.expect("ball", "bricks.Ball.phase", "Won");
    session.expect("scoreboard", "Text.text", "580   ●●●");
    assert!(!session.object_names().contains(&"brick".to_owned()));
    session.assert_no_problems();
    type_key(&mut session, "Enter");
    assert_eq!(scene(&mut session), "title");
}

#[test]
fn a_paddle_that_stays_in_the_corner_runs_out_of_balls() {
    let mut session = start();
    session.ok("press A");
    while session.get("ball", "bricks.Ball.phase") != "Lost" {
        session.tap("Space");
        assert!(session.step(60) < 60 * 300, "the game does not end");
    }
    session.expect("paddle", "Transform.position.x", -375);
    session.expect("notice", "Text.text", "Out of balls\nEnter goes back");
}
