use super::*;
use crate::support::{assert_mentions, physics};

fn sprite(path: &str, more: &str) -> String {
    object("it", &["Transform = {}", &format!("Sprite = {{ path = '{path}', size = [20, 20] }}"), more])
}

#[test]
fn a_generated_image_is_saved_as_its_call_and_follows_renamed_code() {
    let mut stage = Stage::new("importers", &[flat(), sprite(r#"game.plain{"side":4,"rgba":[255,0,0,255]}"#, "")], &[]);
    stage.expect_colors(&[((0, 0), RED)]);
    let save = stage.save_game();
    stage.reload_changed();
    stage.expect_colors(&[((0, 0), GREEN)]);
    stage.session = stage.game.start();
    stage.load_game(&save);
    stage.expect_colors(&[((0, 0), GREEN)]);
    stage.assert_no_problems();
}

#[test]
fn a_generator_that_panics_or_gives_an_absurd_size_is_named() {
    let mut stage = Stage::new("importers", &[flat(), sprite("white.png", "")], &[]);
    for (call, words) in [
        (r#"game.plain{"side":13}"#, ["game.plain", "unlucky"]),
        (r#"game.plain{"side":4000000000}"#, ["game.plain", "8192"]),
        (r#"game.plain{"side":0}"#, ["game.plain", "0"]),
        (r#"game.plian{"side":1}"#, ["game.plian", "game.plain"]),
        (r#"game.plain{"side":"#, ["game.plain", "JSON"]),
    ] {
        stage.set("it", "Sprite.path", call);
        stage.screenshot();
        stage.rescan();
        assert_mentions(&stage.last_problem("asset-error"), &words);
    }
}

#[test]
fn images_and_names_that_nothing_uses_are_freed() {
    let mut stage = Stage::new("importers", &[flat(), sprite("white.png", "game.Flicker = {}")], &[]);
    let early = stage.save_game();
    let path = stage.get("it", "Sprite.path");
    stage.step(80_000);
    let stats = stage.stats();
    assert!(stats["asset_names"].as_u64().unwrap() < 40_000 && stats["assets"].as_u64().unwrap() < 1000, "{stats}");
    stage.load_game(&early);
    stage.expect("it", "Sprite.path", path);
    stage.assert_no_problems();
}

#[test]
fn physics_collides_with_a_generated_mesh() {
    let own = plugin("game", "importers", &[]);
    let ground = ["Transform = {}", r#"Model.path = 'game.ground{"height":2}'"#, "physics.Collider.shape = 'mesh'"];
    let ball = ["Transform.position = [0, 4, 0]", "physics.RigidBody = {}", "physics.Collider.shape = 'sphere'"];
    let mut stage =
        Stage::with("importers", vec![&own, physics()], &[object("ground", &ground), object("ball", &ball)], &[]);
    stage.step(180);
    let height = stage.get("ball", "Transform.position.y").as_f64().unwrap();
    assert!((height - 2.5).abs() < 0.02, "{height}");
    stage.assert_no_problems();
}

#[test]
fn a_generated_sound_plays() {
    let mut stage = Stage::new("importers", &[object("it", &[r#"Sound.path = 'game.beep{"level":0.5}'"#])], &[]);
    assert_eq!(stage.stats()["sounds"], 1);
    stage.step(70);
    assert_eq!(stage.stats()["sounds"], 0);
    stage.assert_no_problems();
}

#[test]
fn assets_that_code_sets_come_back_after_a_rewind_a_load_and_a_reload() {
    let square = ["Transform = {}", "Model.path = '@square'", "game.Painter = { half = 1, red = 255 }"];
    let badge = ["Transform.position = [-8, 0, 0]", "Sprite = { path = '@paint', size = [2, 2] }"];
    let mut stage = Stage::new("importers", &[space(), object("it", &square), object("badge", &badge)], &[]);
    let small = [((5, 0), WHITE), ((15, 0), BLACK), ((-80, 0), RED)];
    stage.step(10);
    stage.expect_colors(&small);
    let save = stage.save_game();

    let grow = |stage: &mut Stage| {
        stage.set("it", "game.Painter", serde_json::json!({ "half": 2, "red": 128 }));
        stage.step(5);
        stage.expect_colors(&[((15, 0), WHITE), ((-80, 0), [128, 0, 0])]);
    };
    grow(&mut stage);
    stage.ok("rewind 8");
    stage.expect_colors(&small);
    grow(&mut stage);
    stage.load_game(&save);
    stage.expect_colors(&small);
    stage.assert_no_problems();

    for (fields, code, word) in [
        (serde_json::json!({ "half": -1 }), "callback-error", "finite"),
        (serde_json::json!({ "red": 13 }), "callback-panic", "unlucky"),
    ] {
        stage.set("it", "game.Painter", fields);
        stage.step(1);
        assert_mentions(&stage.last_problem(code), &[word]);
        stage.expect_colors(&small);
    }

    stage.load_game(&save);
    stage.reload_changed();
    stage.expect_colors(&[((15, 0), WHITE), ((25, 0), BLACK)]);
}
