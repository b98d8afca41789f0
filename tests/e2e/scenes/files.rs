//! Scene files and `kumiki.toml`: what they can say, and how their mistakes are reported.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Game, assert_mentions, kumiki, plugin, run};

fn gadget() -> PathBuf {
    plugin("game", "scene_fields", &[])
}

/// `lines` follow two that begin an object, and the error must be on the last of them.
#[track_caller]
fn assert_scene_error(lines: &str, parts: &[&str]) {
    let scene = format!("[[object]]\nname = \"hero\"\n{lines}");
    let game = Game::new(&format!("{scene}\n\n[[object]]\nname = \"last\"\n"), &[&gadget()]);
    let stderr = game.run("run", &["--headless", "--frames", "1"]).exits_with(1).stderr;
    assert_mentions(&stderr, &["scene-error", &format!("main.toml:{}", scene.lines().count())]);
    assert_mentions(&stderr, parts);
}

#[track_caller]
fn assert_settings_error(line: &str, parts: &[&str]) {
    let game = Game::new("", &[]);
    let settings = format!("name = \"Test\"\n{line}\n");
    game.write("kumiki.toml", &settings);
    let stderr = game.run("run", &["--headless", "--frames", "1"]).exits_with(1).stderr;
    assert_mentions(&stderr, &[&format!("kumiki.toml:{}", settings.lines().count())]);
    assert_mentions(&stderr, parts);
}

#[test]
fn objects_come_in_the_order_written_with_their_layer_parent_and_active_flag() {
    let scene = r#"
        [[layer]]
        name = "world"

        [[layer]]
        name = "hud"
        camera = "2d"

        [[object]]
        name = "score"
        layer = "hud"

        [[object]]
        name = "player"

        [[object]]
        name = "hat"
        parent = "player"
        active = false
    "#;
    let dump = Game::new(scene, &[]).start().dump();
    let summary = |object: &Value| json!([object["name"], object["layer"], object["parent"], object["active"]]);
    let expected =
        json!([["player", "world", null, true], ["hat", "world", "player", false], ["score", "hud", null, true]]);
    assert_eq!(dump["objects"].as_array().unwrap().iter().map(summary).collect::<Value>(), expected);
}

#[test]
fn without_layers_there_is_one_called_main_and_every_object_has_a_transform() {
    let object = Game::new("[[object]]\nname = \"bare\"\n", &[]).start().object("bare");
    assert_eq!(object["layer"], "main");
    let identity = json!({"position": [0.0, 0.0, 0.0], "rotation": [0.0, 0.0, 0.0], "scale": [1.0, 1.0, 1.0]});
    assert_eq!(object["data"], json!({"Transform": identity}));
}

#[test]
fn a_field_left_out_takes_its_default() {
    let scene = "[[object]]\nname = \"a\"\ngame.Gadget.frames_with_w = 2\nCamera.near = 1\n";
    let mut session = Game::new(scene, &[&gadget()]).start();
    session.expect("a", "game.Gadget.frames_with_w", 2);
    session.expect("a", "game.Gadget.strength", 5);
    session.expect("a", "Camera.fov", 50);
}

#[test]
fn nested_values_enums_colors_and_names_of_later_objects_are_read() {
    let scene = r##"
        [[object]]
        name = "a"
        Mesh = { shape = "SPHERE", color = "#ff003380" }
        [object.game.Props]
        flag = true
        stance = "lyingdown"
        pocket = { coins = 3, note = "組木" }
        path = [[1, 2, 3], [0.5, 0, -1]]
        friend = "b"

        [[object]]
        name = "b"
    "##;
    let mut session = Game::new(scene, &[&gadget()]).start();
    let expected = json!({
        "flag": true,
        "stance": "LyingDown",
        "pocket": {"coins": 3, "note": "組木"},
        "path": [[1.0, 2.0, 3.0], [0.5, 0.0, -1.0]],
        "friend": "b",
    });
    assert_eq!(session.get("a", "game.Props"), expected);
    assert_eq!(session.get("a", "Mesh.shape"), "Sphere");
    session.expect("a", "Mesh.color", [1.0, 0.0, 0.2, 128.0 / 255.0]);
    session.assert_no_problems();
}

#[test]
fn behaviors_are_attached_in_the_order_written() {
    let scene = r#"
        [[object]]
        name = "a"
        ticker.Ticker = {}
        other.Ticker = {}

        [[object]]
        name = "b"
        other.Ticker = {}
        ticker.Ticker = {}
    "#;
    let mut session =
        Game::new(scene, &[&plugin("ticker", "counts_frames", &[]), &plugin("other", "counts_frames", &[])]).start();
    assert_eq!(session.take_log(), ["[ticker] start a", "[other] start a", "[other] start b", "[ticker] start b"]);
}

#[test]
fn a_misspelled_key_gets_file_line_and_suggestion() {
    assert_scene_error("parnet = \"last\"", &["parnet", "`parent`"]);
    assert_scene_error("[[objects]]", &["objects", "`object`"]);
    assert_scene_error("[[layer]]\nname = \"main\"\ntime_scael = 2", &["time_scael", "`time_scale`"]);
}

#[test]
fn a_misspelled_built_in_type_gets_file_line_and_suggestion() {
    assert_scene_error("Transfrom.position = [0, 0, 0]", &["Transfrom", "`Transform`"]);
    assert_scene_error("mesh.shape = \"cube\"", &["`Mesh`"]);
}

#[test]
fn a_misspelled_field_gets_file_line_and_suggestion() {
    assert_scene_error("Transform.scale = [1, 1, 1]\nTransform.postion = [0, 0, 0]", &["postion", "`position`"]);
    assert_scene_error("game.Gadget.strenght = 1", &["strenght", "`strength`"]);
    assert_scene_error("[object.game.Props.pocket]\nnote = \"\"\ncions = 1", &["cions", "`coins`"]);
}

#[test]
fn a_misspelled_enum_value_gets_file_line_and_suggestion() {
    assert_scene_error("Mesh.shape = \"spere\"", &["spere", "`Sphere`"]);
}

#[test]
fn a_misspelled_name_gets_file_line_and_suggestion() {
    assert_scene_error("parent = \"lats\"", &["lats", "`last`"]);
    assert_scene_error("layer = \"mian\"", &["mian", "`main`"]);
    assert_scene_error("game.Props.friend = \"lats\"", &["lats", "`last`"]);
}

#[test]
fn a_value_of_the_wrong_kind_gets_file_and_line() {
    assert_scene_error("Transform.position = [1, 2]", &["position"]);
    assert_scene_error("Mesh.color = \"#12345\"", &["#12345"]);
    assert_scene_error("game.Gadget.strength = \"fast\"", &["strength"]);
    assert_scene_error("game.Props.pocket.coins = 256", &["coins", "256"]);
    assert_scene_error("active = \"no\"", &["active"]);
}

#[test]
fn bad_toml_gets_file_and_line() {
    assert_scene_error("Mesh.shape = cube", &[]);
    assert_scene_error("name = \"again\"", &[]);
}

#[test]
fn an_invisible_character_in_bad_toml_is_spelled_out() {
    assert_scene_error("active =\u{a0}true", &["active =\\u{a0}true"]);
    assert_scene_error("active = true\rMesh = {}", &["true\\rMesh"]);
}

#[test]
fn an_object_cannot_be_its_own_parent() {
    assert_scene_error("parent = \"hero\"", &["hero"]);
}

#[test]
fn a_misspelled_plugin_type_is_kept_with_a_warning_and_a_suggestion() {
    let mut session = Game::new("[[object]]\nname = \"a\"\ngame.Gadgte.strength = 2\n", &[&gadget()]).start();
    assert_mentions(&session.problem("type-absent").message, &["main.toml:3", "game.Gadgte", "game.Gadget"]);
    assert_mentions(&session.stderr(), &["warning[type-absent]"]);
    assert_eq!(session.object("a")["data"]["game.Gadgte"], json!({"strength": 2}));
    assert!(session.finish().success());
}

#[test]
fn a_missing_scene_gets_its_file_and_a_suggestion() {
    let outcome = Game::new("", &[]).run("run", &["--headless", "--frames", "1", "--scene", "mian"]).exits_with(1);
    assert_mentions(&outcome.stderr, &["mian.toml", "`main`"]);
}

#[test]
fn files_are_read_as_editors_on_any_system_save_them() {
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let windows = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    type Save<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [Save<'_>; 5] = [
        &|text| format!("\u{FEFF}{text}").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.trim_end().into(),
        &|text| utf16(&windows(text), u16::to_le_bytes),
        &|text| utf16(&windows(text), u16::to_be_bytes),
    ];
    for save in forms {
        let game = Game::new("", &[]);
        game.write("kumiki.toml", save("name = \"組木\"\nscene = \"庭\"\n"));
        game.write("assets/scenes/庭.toml", save("[[object]]\nname = \"石\"\nTransform.position = [1, 2, 3]\n"));
        let script = game.write("script", save("# A comment\n\nexpect 石 Transform.position [1, 2, 3]\n"));
        let outcome = run(game.command("run", &["--headless", "--script"]).arg(script)).success();
        assert_eq!(outcome.stdout.lines().count(), 1);

        game.write("assets/scenes/庭.toml", save("[[object]]\nname = \"石\"\nMseh = {}\n"));
        assert_mentions(&game.run("run", &["--headless", "--frames", "1"]).exits_with(1).stderr, &["庭.toml:3"]);
    }
}

#[test]
fn a_scene_in_a_legacy_encoding_is_refused_with_the_fix() {
    let game = Game::new("", &[]);
    game.write("assets/scenes/main.toml", b"[[object]]\nname = \"caf\xE9\"\n");
    let outcome = game.run("run", &["--headless", "--frames", "1"]).exits_with(1);
    assert_mentions(&outcome.stderr, &["main.toml:2", "UTF-8"]);
}

#[test]
fn the_frame_rate_is_60_unless_the_settings_give_another() {
    let game = Game::new("[[object]]\nname = \"a\"\ngame.Gadget = {}\n", &[&gadget()]);
    for (line, delta) in [("", 1.0 / 60.0), ("frame_rate = 25", 0.04)] {
        game.write("kumiki.toml", format!("name = \"Test\"\nscene = \"main\"\n{line}\n"));
        let mut session = game.start();
        session.step(1);
        session.expect("a", "game.Gadget.delta", delta);
    }
}

#[test]
fn a_mistake_in_the_settings_gets_file_line_and_suggestion() {
    assert_settings_error("scnee = \"main\"", &["scnee", "`scene`"]);
    assert_settings_error("[window]\nwidht = 100", &["widht", "`width`"]);
    assert_settings_error("frame_rate = 0", &["frame_rate"]);
    assert_settings_error("frame_rate = \"fast\"", &["frame_rate"]);
    assert_settings_error("[window]\nheight = -1", &["height"]);
    assert_settings_error("scene = main", &[]);
}

#[test]
fn a_folder_that_is_no_game_is_refused_with_the_fix() {
    let folder = tempfile::tempdir().unwrap();
    for subcommand in ["run", "dev", "build"] {
        let outcome = run(kumiki().arg(subcommand).current_dir(&folder)).exits_with(1);
        assert_mentions(&outcome.stderr, &["kumiki.toml", "kumiki new"]);
    }
}
