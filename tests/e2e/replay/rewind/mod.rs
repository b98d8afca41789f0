//! The timeline of `dev`.

mod loops;

use std::fs;

use serde_json::{Value, json};

use crate::replay::recordings::{HOPPER, file, game, hopper, play};
use crate::support::{Game, Session, assert_mentions, physics};

const WALKED: &str = "hopper.Hopper.walked";

fn dev(game: &Game) -> Session {
    game.start_with("dev", &["--profile", &file(game, "profile")])
}

/// The hopper pushes into a tower. The ballast makes the world too large for a keyframe in every frame.
fn tower() -> Game {
    let brick = |index: u8| {
        let position = [2.0 + f32::from(index) * 0.1, 0.5 + f32::from(index), 0.0];
        format!("[[object]]\nTransform.position = {position:?}\nphysics.RigidBody = {{}}\nphysics.Collider = {{}}\n")
    };
    let scene = [
        format!("{HOPPER}physics.RigidBody.kind = 'kinematic'\nphysics.Collider = {{}}\n"),
        "[[object]]\nTransform = { position = [0, -0.5, 0], scale = [99, 1, 99] }\nphysics.Collider = {}\n".to_owned(),
        (0..8).map(brick).collect(),
        format!("[[object]]\nname = '{}'\n", "ballast".repeat(60_000)),
    ];
    let game = game();
    game.write_scene("main", &scene.concat());
    game.install(physics());
    game
}

#[test]
fn rewinding_and_playing_again_equals_the_first_run_with_physics_and_coroutines() {
    let stretches = ["press D; step 37", "press Space; step 1", "release Space; step 50", "release D; step 44"];
    let (game, mut worlds) = (tower(), Vec::<(u64, Value)>::new());
    let mut session = game.start_with("dev", &["--record", &file(&game, "run.rec")]);
    for lines in stretches {
        play(&mut session, lines);
        worlds.push((session.step(0), session.dump()));
    }
    let pushed = &worlds[3].1["objects"][3]["data"]["Transform"]["position"][0];
    assert!(pushed.as_f64().unwrap() > 4.0, "the tower should be on the move");
    for (frame, world) in worlds.iter().rev().chain(&worlds) {
        assert_eq!(session.ok(&format!("seek {frame}"))["frame"], *frame);
        assert!(session.dump() == *world, "frame {frame}");
    }
    session.ok("rewind 132");
    for (lines, (frame, world)) in stretches.iter().zip(&worlds) {
        play(&mut session, lines);
        assert!(session.dump() == *world, "frame {frame}");
        assert_eq!(session.ok("timeline")["last"], 132, "the future is kept");
    }
    session.finish();
    let mut replay = game.start_with("run", &["--replay", &file(&game, "run.rec")]);
    play(&mut replay, "step 1000; problem save-failed");
    assert!(replay.finish().success());
    assert_mentions(&replay.stderr(), &["replayed 264 frames"]);
}

#[test]
fn play_goes_on_with_what_the_player_really_holds_and_then_the_future_is_gone() {
    let mut session = dev(&game());
    play(&mut session, "press D; step 20; release D; step 20; rewind 30; step 5");
    session.expect("hopper", WALKED, 10);
    assert_eq!(session.ok("timeline")["last"], 15);
    play(&mut session, "press D; rewind 3; step 2; expect hopper hopper.Hopper.walked 12");
    play(&mut session, "press Space; step 1; rewind 1; release Space; step 1; expect hopper hopper.Hopper.hops 0");
}

#[test]
fn it_reaches_back_thirty_seconds_also_over_a_load_and_only_under_dev() {
    let game = game();
    assert_mentions(&game.start().error("rewind 1"), &["kumiki dev"]);
    let (mut session, save) = (dev(&game), file(&game, "early.save"));
    play(&mut session, &format!("press D; step 10; save {save}"));
    assert_mentions(&session.error("rewind 11"), &["11 frames", "reaches back 10"]);
    play(&mut session, &format!("step 1990; load {save}; step 5"));
    assert_mentions(&session.error("rewind 2000"), &["reaches back 1800"]);
    assert_eq!(session.ok("rewind 1800")["frame"], 205);
    session.expect("hopper", WALKED, 205);
    assert_eq!(session.ok("seek 2003")["frame"], 13);
}

#[test]
fn after_a_reload_a_rewind_gives_the_world_as_it_was_and_the_new_code_goes_on() {
    let game = game();
    let mut session = dev(&game);
    play(&mut session, "press D; step 100");
    game.install(&hopper(&["faster"]));
    play(&mut session, "rescan; step 10; rewind 47");
    session.expect("hopper", WALKED, 63);
    session.step(10);
    session.expect("hopper", WALKED, 83);
    session.ok("seek 110");
    session.expect("hopper", WALKED, 63 + 2 * 47);
}

#[test]
fn frames_that_run_again_leave_no_mark() {
    let game = game();
    let mut session = dev(&game);
    play(&mut session, "step 5; press Space; press S; step 60; press Escape; step 1");
    fs::remove_dir_all(file(&game, "profile")).unwrap();
    let (problems, _) = (session.stats()["problems"].take(), session.take_log());
    assert_eq!(problems[0]["count"], 1);
    session.ok("loop 0 66");
    assert_eq!(session.ok("step 132"), json!({"ok": true, "frame": 66}));
    session.expect("hopper", "hopper.Hopper.has_save", true);
    session.expect("-", "hopper.Record.hops", 1);
    assert_eq!((session.stats()["problems"].take(), session.take_log()), (problems, Vec::new()));
    assert!(!fs::exists(file(&game, "profile")).unwrap());
}
