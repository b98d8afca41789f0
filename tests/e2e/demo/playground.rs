//! The scenes `playground` and `fireworks`.

use serde_json::{Value, json};

use crate::support::{Game, Session};

const RED: [u8; 4] = [1, 0, 0, 1];
const WHITE: [u8; 4] = [1, 1, 1, 1];

fn demo() -> Game {
    let game = super::demo_with(&["fireworks", "flash", "playground", "shuttle"]);
    game.configure("scene = 'playground'");
    game
}

fn colors(session: &mut Session) -> [Value; 2] {
    ["player", "shuttle"].map(|name| session.get(name, "Mesh.color"))
}

#[test]
fn the_playground_starts_with_a_white_cube_and_no_problems() {
    let mut session = demo().start();
    assert_eq!(session.stats()["scene"], "playground");
    session.expect("player", "Transform.position", [0.0, 0.5, 0.0]);
    session.expect("player", "Mesh", json!({"shape": "Cube", "color": WHITE}));
    session.step(1);
    session.assert_no_problems();
}

#[test]
fn the_player_walks_three_hundredths_a_frame() {
    let mut session = demo().start();
    for (key, position) in [("D", [0.3, 0.5, 0.0]), ("W", [0.3, 0.5, -0.3]), ("A", [0.0, 0.5, -0.3])] {
        session.ok(&format!("press {key}"));
        session.step(10);
        session.ok(&format!("release {key}"));
        session.step(1);
        session.expect("player", "Transform.position", position);
    }
    session.ok("press S");
    session.step(60);
    session.expect("player", "Transform.position", [0.0, 0.5, 1.5]);
}

#[test]
fn the_shuttle_goes_back_and_forth_between_0_and_10() {
    let mut session = demo().start();
    let mut ends = Vec::new();
    for _ in 0..900 {
        let [x, y, z] = serde_json::from_value::<[f32; 3]>(session.get("shuttle", "Transform.position")).unwrap();
        assert!((0.0..=10.0).contains(&x) && y == 0.0 && z == 0.0, "{x} {y} {z}");
        ends.extend([0.0, 10.0].into_iter().find(|&end| end == x));
        session.step(1);
    }
    assert_eq!(ends, [0.0, 10.0, 0.0, 10.0, 0.0]);
}

#[test]
fn nothing_flashes_while_the_player_stays_near_the_start() {
    let mut session = demo().start();
    let at_rest = colors(&mut session);
    for x in [0, 3] {
        session.set("player", "Transform.position", json!([x, 0.5, 0]));
        for _ in 0..90 {
            session.step(5);
            assert_eq!(colors(&mut session), at_rest);
        }
    }
}

#[test]
fn space_flashes_both_and_their_own_colors_return_even_after_a_second_hit() {
    let mut session = demo().start();
    let at_rest = colors(&mut session);
    for _ in 0..2 {
        session.tap("Space");
        session.expect("player", "Mesh.color", RED);
        session.expect("shuttle", "Mesh.color", RED);
        session.step(5);
    }
    session.step(30);
    assert_eq!(colors(&mut session), at_rest);
}

#[test]
fn the_shuttle_flashes_both_when_it_runs_into_the_player() {
    let mut session = demo().start();
    session.set("player", "Transform.position", [7.0, 0.5, 0.0]);
    session.step(100);
    let at_rest = colors(&mut session);
    session.step(20);
    let [player, shuttle] = colors(&mut session);
    assert!(player != at_rest[0] && shuttle != at_rest[1], "{player} {shuttle}");
}

#[test]
fn the_others_go_on_when_the_flash_plugin_is_removed() {
    let game = demo();
    let mut session = game.start();
    session.step(1);
    game.remove("flash");
    session.rescan();
    session.ok("press D");
    session.tap("Space");
    session.expect("player", "Transform.position", [0.03, 0.5, 0.0]);
    session.expect("player", "Mesh.color", WHITE);
}

#[test]
fn the_camera_sees_the_whole_track() {
    let game = demo();
    let mut session = game.start();
    session.set("shuttle", "Mesh.color", "#ff00ff");
    for frames in [0, 200] {
        session.step(frames);
        let picture = session.screenshot();
        let shuttle = picture.find(|[red, green, blue]| red > 100 && green < 20 && blue > 100);
        assert!(shuttle.len() > 1000, "{} pixels", shuttle.len());
        assert!(shuttle.iter().all(|&(x, _)| (50..picture.width - 50).contains(&x)));
    }
}

#[track_caller]
fn assert_fades_from_this_frame_on(session: &mut Session) {
    for alpha in [1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1].into_iter().chain([0.0; 60]).chain([1.0; 20]) {
        session.expect("player", "Mesh.color", [1.0, 1.0, 1.0, alpha]);
        session.step(1);
    }
}

#[test]
fn f_fades_the_player_by_a_tenth_a_frame_and_a_second_later_it_is_back() {
    let mut session = demo().start();
    session.tap("F");
    assert_fades_from_this_frame_on(&mut session);
}

#[test]
fn f_during_a_fade_begins_it_again() {
    let mut session = demo().start();
    for frames in [3, 30, 0] {
        session.tap("F");
        session.step(frames);
    }
    assert_fades_from_this_frame_on(&mut session);
}

#[test]
fn a_flash_during_a_fade_does_not_leave_the_player_invisible() {
    let mut session = demo().start();
    session.tap("F");
    session.step(60);
    session.tap("Space");
    session.step(60);
    session.expect("player", "Mesh.color", WHITE);
}

#[test]
fn t_does_the_time_warp_and_is_ignored_until_that_is_over() {
    let mut session = demo().start();
    let warp = [(-1.0, 0), (-0.8, 0), (-0.6, 0), (-0.4, 0), (-0.2, 0), (-0.2, 0), (-0.2, 90), (-0.2, 270), (-0.2, 180)];
    for (from_x, from_yaw, presses) in [(0.0, 0, 1), (-0.2, 180, warp.len())] {
        for (frame, (x, yaw)) in warp.into_iter().enumerate() {
            if frame < presses {
                session.tap("T");
            } else {
                session.step(1);
            }
            session.expect("player", "Transform.position", [from_x + x, 0.5, 0.0]);
            session.expect("player", "Transform.rotation", [0, from_yaw + yaw, 0]);
        }
    }
    let player = session.object("player");
    session.step(20);
    assert_eq!(session.object("player"), player);
}

#[test]
fn e_draws_a_ghost_for_nine_frames_and_changes_no_object() {
    let game = demo();
    let (mut haunted, mut calm) = (game.start(), game.start());
    haunted.ok("press E");
    for frame in 0..12 {
        let [haunted, calm] = [&mut haunted, &mut calm].map(|session| {
            session.step(1);
            session.dump()
        });
        assert_eq!(haunted["objects"], calm["objects"]);
        assert_eq!(haunted["layers"][0]["draws"], u32::from(frame < 9), "frame {frame}");
    }
}

#[test]
fn the_ghost_jumps_to_the_left_and_comes_back() {
    let game = demo();
    let mut session = game.start();
    session.ok("press E");
    let left_edges = [1, 4].map(|frames| {
        session.step(frames);
        let picture = session.screenshot();
        let mut ghost = picture.find(|[red, green, blue]| red > green.saturating_add(10) && blue > red);
        // The pillar is purple too, and stands to the right.
        ghost.retain(|&(x, _)| x < picture.width * 2 / 5);
        assert!(ghost.len() > 1000, "{} pixels", ghost.len());
        ghost.iter().map(|&(x, _)| x).min().unwrap()
    });
    assert!(left_edges[0] + 30 < left_edges[1], "{left_edges:?}");
}

#[test]
fn the_shuttle_is_one_coroutine_that_does_not_drift() {
    let mut session = demo().start();
    session.step(20_200);
    session.expect("shuttle", "Transform.position", [10, 0, 0]);
    assert_eq!(session.stats()["coroutines"], 1);
    session.assert_no_problems();
}

#[test]
fn the_fireworks_keep_a_hundred_thousand_effects_alive() {
    let game = demo();
    let mut session = game.start_with("run", &["--scene", "fireworks"]);
    // The oldest shells burn out within these frames, and their sparks go on in others.
    for frames in [1, 1, 10] {
        session.step(frames);
        assert_eq!(session.stats()["effects"], 100_000);
        assert_eq!(session.dump()["layers"][0]["draws"], 100_000);
    }
    let sparks = session.screenshot().find(|pixel| pixel.into_iter().any(|part| part > 128)).len();
    assert!(sparks > 20_000, "the camera sees only {sparks} pixels of sparks");
    session.assert_no_problems();
}
