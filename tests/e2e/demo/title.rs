//! Moving between the scenes, and the demo as a whole.

use super::{demo, scene, type_key};
use crate::support::assert_mentions;

#[test]
fn the_demo_passes_its_check() {
    assert_mentions(&demo().run("check", &[]).success().stderr, &["problems: 0"]);
}

#[test]
fn the_title_leads_to_each_game_and_escape_leads_back() {
    let mut session = demo().start();
    for (steps_down, name) in [(1, "bricks"), (2, "playground"), (3, "fireworks"), (0, "arena")] {
        assert_eq!(scene(&mut session), "title");
        session.step(1);
        (0..steps_down).for_each(|_| type_key(&mut session, "Down"));
        session.tap("Enter");
        assert_eq!(scene(&mut session), name);
        session.tap("Escape");
    }
    session.step(1);
    type_key(&mut session, "Down");
    type_key(&mut session, "Enter");
    assert_eq!(scene(&mut session), "title");
    session.assert_no_problems();
}

#[test]
fn each_scene_looks_as_it_did() {
    let mut session = demo().start();
    session.ok("window 480 270");
    for name in ["title", "arena", "result", "bricks", "lantern-forest"] {
        session.ok(&format!("scene {name}"));
        session.step(30);
        session.assert_golden(&format!("demo-{name}"));
    }
}
