//! The gizmos and the tools of plugins.

use super::*;
use crate::support::{assert_mentions, layer, object, png};

fn desk() -> (Game, Desk) {
    let scene = layer("main", &["camera = '2d'"]) + &object("it", &["Transform = {}", "game.Row.step = 100"]);
    let game = game(&scene, (1200, 700));
    game.write("assets/white.png", png(1, &[[255; 4]]));
    game.install(&plugin("game", "draws_slices", &[]));
    let mut desk = Desk::start(game.command("dev", &[]), "1");
    desk.work("key F1");
    (game, desk)
}

fn await_line(desk: &mut Desk, color: Rgb) {
    let is_like = |pixel: Rgb| (0..3).all(|part| pixel[part].abs_diff(color[part]) < 90);
    let (x, y) = desk.in_view(0, 70);
    eventually("the gizmo's line", || {
        (x - 2..x + 2).any(|x| is_like(desk.display.screen().at(x as usize, y as usize)))
    });
}

#[test]
fn a_gizmo_is_drawn_its_handle_edits_the_field_and_it_survives_a_panic_and_a_reload() {
    let (game, mut desk) = desk();
    desk.click("row it");
    await_line(&mut desk, RED);
    let handle = desk.across("handle game.Row.step", 0.5);
    desk.drag(1, handle, (-60, 20));
    let units_per_pixel = 700.0 / desk.report()["widgets"]["view"][3].as_f64().unwrap();
    assert!((desk.session.get("it", "game.Row.step").as_f64().unwrap() - 100.0 - 60.0 * units_per_pixel).abs() <= 1.5);
    desk.click("undo");
    desk.session.expect("it", "game.Row.step", 100);

    desk.session.set("it", "game.Row.count", 3);
    desk.settle();
    assert_mentions(&desk.session.problem("callback-panic").message, &["game.length", "unlucky"]);
    desk.session.set("it", "game.Row.count", 0);
    game.install(&plugin("game", "draws_slices", &["v2"]));
    desk.session.rescan();
    await_line(&mut desk, GREEN);
}

#[test]
fn a_tool_is_one_step_of_undo_and_a_failed_one_changes_nothing() {
    let (game, mut desk) = desk();
    desk.click("tools");
    desk.click("tool game.posts");
    desk.enter("game.posts.count", "3");
    game.install(&plugin("game", "draws_slices", &["v2"]));
    desk.session.rescan();
    desk.click("run tool");
    let with_posts = ["it", "post", "post", "post"];
    assert_eq!(desk.session.object_names(), with_posts);
    desk.click("undo");
    assert_eq!(desk.session.object_names(), ["it"]);
    desk.click("redo");
    desk.enter("game.posts.count", "20");
    desk.click("run tool");
    assert_mentions(desk.report()["status"].as_str().unwrap(), &["game.posts", "too many"]);
    assert_eq!(desk.session.object_names(), with_posts);
}

#[test]
fn a_stroke_of_a_brush_is_one_step_of_undo_and_a_panel_changes_the_selection() {
    let (_game, mut desk) = desk();
    desk.click("tools");
    desk.click("tool game.scatter");
    desk.click("paint");
    let start = desk.in_view(50, 0);
    desk.drag(1, start, (100, 0));
    assert_eq!(desk.session.object_names(), ["it", "dab", "dab", "dab"]);
    assert!(desk.session.get("dab", "Transform.position.x").as_f64().unwrap() > 50.0);
    desk.work("key ctrl+z");
    assert_eq!(desk.session.object_names(), ["it"]);

    desk.click("tools");
    desk.click("tool game.rows");
    desk.click("link it");
    assert!(desk.shows("text 1 selected"));
    desk.click("button Double");
    desk.session.expect("it", "game.Row.step", 200);
}

#[test]
fn physics_has_handles_and_a_selected_emitter_plays() {
    let emitter =
        "particles.Emitter = { looping = false, duration = 0.1, lifetime = [0.1, 0.1], destroy_when_done = true }";
    let scene = layer("main", &["camera = '2d'"])
        + &object("box", &["physics.Collider.size = [200, 200, 1]"])
        + &object("sparks", &[emitter]);
    let game = game(&scene, (1280, 800));
    ["physics", "particles"].into_iter().for_each(|name| _ = game.install(crate::support::bundled(name).unwrap()));
    let mut desk = Desk::start(game.command("edit", &[]), "1");
    desk.click("row box");
    let (handle, middle) = (desk.across("handle physics.Collider.size.x", 0.5), desk.in_view(0, 0));
    desk.drag(1, handle, (handle.0 - middle.0, 0));
    assert!((desk.session.get("box", "physics.Collider.size.x").as_f64().unwrap() - 400.0).abs() < 10.0);

    desk.click("row sparks");
    desk.session.step(60);
    eventually("a particle", || {
        desk.session.step(1) == 0 && desk.session.get("sparks", "particles.Emitter.batches") != serde_json::json!([])
    });
    desk.click("row box");
    desk.session.expect("sparks", "particles.Emitter.batches", serde_json::json!([]));
    desk.work("key ctrl+z");
    assert_eq!(desk.session.stats()["unsaved"], serde_json::json!([]));
}
