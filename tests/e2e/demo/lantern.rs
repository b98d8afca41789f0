//! The platformer.

use std::fs;

use super::{demo, scene, type_key};
use crate::support::{bundled, kumiki, run, workspace};

#[test]
fn its_script_wins_it() {
    demo().run("run", &["--headless", "--script", workspace().join("tests/lantern.txt").to_str().unwrap()]).success();
}

#[test]
fn a_fall_brings_the_fox_back_and_a_slot_brings_the_level_back() {
    let mut session = demo().start();
    session.ok("scene lantern-forest");
    session.step(1);
    session.ok("set fox Transform.position [360, -150, 0]");
    session.ok("until - platformer.Journey.falls 1 within 60");
    session.ok("until fox Transform.position.x < 50 within 60");
    type_key(&mut session, "Escape");
    for button in ["save", "slot 1", "back", "leave", "continue", "slot 1"] {
        session.ok(&format!("click {button:?}"));
        session.step(3);
        session.rescan();
    }
    assert_eq!(scene(&mut session), "lantern-forest");
    session.ok("press D");
    session.ok("until fox Transform.position.x > 70 within 60");
    session.assert_no_problems();
}

#[test]
fn a_level_s_first_picture_has_its_readout_filled_in() {
    let mut session = demo().start();
    session.ok("scene lantern-cave");
    let first = session.get("count", "Transform.position");
    session.step(2);
    assert_eq!(session.get("count", "Transform.position"), first);
}

/// `kumiki build` writes them. They are kept so that cargo alone can build the workspace.
#[test]
fn its_bindings_are_fresh() {
    for name in ["aseprite", "particles", "physics", "tilemap", "ui"] {
        let fresh = run(kumiki().arg("bindings").arg(bundled(name).unwrap())).success().stdout;
        let kept =
            fs::read_to_string(workspace().join(format!("plugins/platformer/.kumiki/bindings/{name}.rs"))).unwrap();
        assert!(kept.lines().skip(1).eq(fresh.lines().skip(1)), "run `kumiki build` for those of {name}");
    }
}
