//! A map in play: its objects, its walls, and changing it from code and from its editor.

use super::stage;
use crate::support::stage::{BLACK, BLUE, GREEN, RED, Stage, flat};
use crate::support::{object, png};

/// Tile 1 is solid, 2 is a platform, and 3 turns into 1 and back.
const TILESET: &str = r#"<tileset name="a" tilewidth="8" tileheight="8" tilecount="3" columns="3">
    <image source="sheet.png" width="24" height="8"/><tile id="0" type="solid"/><tile id="1" type="one_way"/>
    <tile id="2"><animation><frame tileid="2" duration="500"/><frame tileid="0" duration="500"/></animation></tile></tileset>"#;
const HERO: &str = r#"<object id="1" name="hero" type="Hero" x="9" y="16" width="6" height="6"/>"#;
const DOOR: &str = r#"<template><object type="door" width="8" height="8">
    <properties><property name="locked" type="bool" value="true"/></properties></object></template>"#;

/// `rows` has a digit for each cell.
fn map(rows: &[&str], objects: &str) -> String {
    let (width, height, cells) =
        (rows[0].len(), rows.len(), Vec::from_iter(rows.concat().chars().map(String::from)).join(","));
    format!(
        r#"<map orientation="orthogonal" width="{width}" height="{height}" tilewidth="8" tileheight="8">
        <tileset firstgid="1" source="a.tsx"/>
        <layer name="ground" width="{width}" height="{height}"><data encoding="csv">{cells}</data></layer>
        <objectgroup name="things">{objects}</objectgroup></map>"#
    )
}

const LEVEL: [&str; 5] = ["3000000000", "0222000000", "0000000001", "1111111111", "1111111111"];

/// Its top left corner is at the picture's center.
fn play(map: &str) -> Stage {
    let sheet = Vec::from_iter((0..192).map(|it| [RED, GREEN, BLUE][it % 24 / 8]).map(|[r, g, b]| [r, g, b, 255]));
    let files = [
        ("map.tmx", map.as_bytes()),
        ("a.tsx", TILESET.as_bytes()),
        ("door.tx", DOOR.as_bytes()),
        ("sheet.png", &png(24, &sheet)),
        ("prefabs/hero.toml", b"physics.Character.gravity = 100\nphysics.Collider = {}"),
        ("prefabs/door.toml", b"game.Door = { locked = false, key_count = 0 }"),
    ];
    stage(&["tilemap", "physics"], &[flat(), object("map", &["prefab = 'map.tmx'"])], &files)
}

#[track_caller]
fn assert_hero_at(stage: &mut Stage, x: f64, y: f64) {
    let found = ["x", "y"].map(|axis| stage.number("hero", &format!("Transform.position.{axis}")));
    assert!((found[0] - x).abs() < 0.1 && (found[1] - y).abs() < 0.1, "{found:?}");
    stage.assert_no_problems();
}

#[test]
fn an_object_becomes_the_prefab_of_its_class_with_its_properties() {
    let door = r#"<object id="2" name="gate" template="door.tx" x="40" y="16"><properties>
        <property name="Key Count" type="int" value="3"/><property name="game.Door.leads_to" type="object" value="1"/>
        </properties></object>"#;
    let mut stage = play(&map(&LEVEL, &[HERO, door].concat()));
    stage.ok("expect gate Transform.position [44, -20, 0]");
    stage.ok(r#"expect gate game.Door {"locked": true, "key_count": 3, "leads_to": "hero"}"#);
    stage.assert_no_problems();
}

#[test]
fn the_floor_has_no_seams_and_a_platform_holds_only_from_above() {
    let mut stage = play(&map(&LEVEL, HERO));
    stage.step(40);
    stage.set("hero", "physics.Character.vertical_speed", 62);
    stage.step(90);
    assert_hero_at(&mut stage, 12.0, -5.0);
    stage.set("hero", "physics.Character.drops", true);
    stage.step(60);
    assert_hero_at(&mut stage, 12.0, -21.0);
    stage.ok("set hero physics.Character.velocity [30, 0, 0]");
    stage.step(100);
    assert_hero_at(&mut stage, 62.0, -21.0);
    stage.step(40);
    assert_hero_at(&mut stage, 69.0, -21.0);
}

#[test]
fn a_set_tile_is_drawn_collided_with_and_saved_without_the_rest() {
    let mut stage = play(&map(&LEVEL, HERO));
    stage.ok(r#"send ground tilemap.SetTile {"cell": [1, 3], "tile": 0}"#);
    stage.step(60);
    assert_hero_at(&mut stage, 12.0, -29.0);
    let save = stage.save_game();
    stage.ok(r#"send ground tilemap.SetTile {"cell": [1, 3], "tile": 1}"#);
    assert_eq!(stage.ask("tile ground 1 3"), "1");
    stage.expect_colors(&[((12, -28), RED)]);
    stage.load_game(&save);
    stage.expect_colors(&[((12, -28), BLACK), ((20, -28), RED)]);
    assert_eq!([stage.ask("tile ground 1 3"), stage.ask("center ground 1 3")], ["0", "[12, -28]"]);
    stage.step(30);
    assert_hero_at(&mut stage, 12.0, -29.0);

    let row = "1".repeat(300);
    let mut large = play(&map(&[&[LEVEL[0].repeat(30).as_str(); 3][..], &[row.as_str(); 297]].concat(), HERO));
    let size = |file: std::path::PathBuf| file.metadata().unwrap().len();
    assert!(size(large.save_game()) < size(save) + 200);
}

#[test]
fn saving_the_map_changes_the_game_and_leaves_the_hero_where_it_is() {
    let mut stage = play(&map(&LEVEL, HERO));
    stage.ok("set hero physics.Character.velocity [30, 0, 0]");
    stage.step(150);
    stage.save("map.tmx", map(&[LEVEL[0], "0000000000", LEVEL[2], LEVEL[3], LEVEL[4]], HERO));
    assert_hero_at(&mut stage, 69.0, -21.0);
    stage.expect_colors(&[((12, -12), BLACK)]);
    stage.save("map.tmx", map(&[LEVEL[0], LEVEL[1], LEVEL[2], "1111111101", LEVEL[4]], HERO));
    stage.step(60);
    assert_hero_at(&mut stage, 69.0, -29.0);
}

#[test]
fn an_animated_tile_takes_turns() {
    let mut stage = play(&map(&LEVEL, ""));
    for color in [BLUE, RED, BLUE] {
        stage.expect_colors(&[((4, -4), color)]);
        stage.step(32);
    }
}

#[test]
fn a_large_map_is_drawn_wherever_the_camera_goes() {
    let mut rows = vec!["0".repeat(200); 200];
    rows[150].replace_range(180..181, "2");
    rows[..100].fill("1".repeat(200));
    let mut stage = play(&map(&Vec::from_iter(rows.iter().map(String::as_str)), ""));
    stage.game.write("assets/prefabs/eye.toml", "Camera.height = 100\nTransform.position = [1444, -1204, 0]");
    stage.rescan();
    stage.ok("spawn eye");
    stage.step(1);
    stage.expect_colors(&[((0, 0), GREEN), ((8, 0), BLACK)]);
}
