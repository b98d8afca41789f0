//! `tests/fixtures/example.rs` does what it says.

use serde_json::json;

use crate::support::{Game, Session, plugin, plugin_from_source};

const SCENE: &str = r#"
    [[object]]
    name = "player"
    Transform.position = [1, 2, 3]
    game.Player.speed = 6
    physics.RigidBody = { mass = 2, velocity = [1, 1, 0] }

    [[object]]
    name = "dummy"
    game.Health.points = 15

    [[object]]
    name = "wheel"
    game.Spin.degrees_per_second = 60
"#;

/// As much of a physics plugin as the example names. Its step notes how far the wheel has turned by then.
const PHYSICS: &str = r#"
    use kumiki::prelude::*;
    kumiki::plugin!();
    #[component] #[derive(Default)] struct RigidBody { mass: f32, velocity: Vec3 }
    #[resource] #[derive(Default)] struct Seen { rotation: Quat }
    #[processor]
    fn step(cx: &Context) -> Result {
        cx.resource_mut::<Seen>()?.rotation = cx.get::<Transform>(cx.find("wheel").unwrap())?.rotation;
        Ok(())
    }
"#;

fn start() -> Session {
    let mut session =
        Game::new(SCENE, &[&plugin("game", "example", &[]), &plugin_from_source("physics", PHYSICS)]).start();
    session.assert_no_problems();
    session
}

#[test]
fn spin_turns_its_objects_before_the_physics_step() {
    let mut session = start();
    session.step(30);
    session.expect("wheel", "Transform.rotation", [0, 30, 0]);
    session.expect("-", "physics.Seen.rotation", [0, 30, 0]);
}

#[test]
fn d_walks_and_space_patches_the_body_through_a_view() {
    let mut session = start();
    session.ok("press D");
    session.step(9);
    session.tap("Space");
    session.expect("player", "Transform.position", [2, 2, 3]);
    session.expect("player", "physics.RigidBody", json!({"mass": 2, "velocity": [1, 6, 0]}));
}

#[test]
fn h_hurts_the_dummy_until_it_goes_in_thirty_frames_of_sparks() {
    let mut session = start();
    session.tap("H");
    session.expect("dummy", "game.Health.points", 5);
    session.tap("H");
    session.expect("-", "game.Score.defeated", ["dummy"]);
    assert_eq!(session.object_names(), ["player", "wheel"]);
    for frame in 0..=30 {
        assert_eq!(session.dump()["layers"][0]["draws"], u32::from(frame < 30), "frame {frame}");
        session.step(1);
    }
    session.tap("H");
    session.expect("-", "game.Score.defeated", ["dummy"]);
    session.assert_no_problems();
}

#[test]
fn n_spawns_a_top_that_spins() {
    let mut session = start();
    session.tap("N");
    session.step(20);
    session.expect("top", "Transform.rotation", [0, 30, 0]);
    session.assert_no_problems();
}

#[test]
fn t_steps_out_and_half_a_second_later_back() {
    let mut session = start();
    session.tap("T");
    for x in [1.2, 1.4, 1.6].into_iter().chain([1.8; 31]).chain([1.0; 2]) {
        session.expect("player", "Transform.position", [x, 2.0, 3.0]);
        session.step(1);
    }
    assert_eq!(session.stats()["coroutines"], 0);
}

#[test]
fn points_were_called_hp() {
    let older = "use kumiki::prelude::*; kumiki::plugin!(); #[component] #[derive(Default)] struct Health { hp: i32 }";
    let game = Game::new("[[object]]\nname = 'dummy'\ngame.Health.hp = 7", &[&plugin_from_source("game", older)]);
    let mut session = game.start();
    session.step(1);
    game.install(&plugin("game", "example", &[]));
    session.rescan();
    session.expect("dummy", "game.Health.points", 7);
}

#[test]
fn it_runs_without_the_physics_plugin() {
    let mut session = Game::new(&SCENE.replace("physics.", "# "), &[&plugin("game", "example", &[])]).start();
    session.ok("press D");
    session.tap("Space");
    session.expect("player", "Transform.position", [1.1, 2.0, 3.0]);
    assert_eq!(session.dropped_commands(), 1);
}
