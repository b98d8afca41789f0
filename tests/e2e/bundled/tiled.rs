//! Tiled's maps, compared with what Tiled's own rasterizer makes of them.

use std::io::Write;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

use super::stage;
use crate::support::stage::{Stage, flat};
use crate::support::{assert_mentions, object, png, run};

const SHEET: &str = r#"<tileset firstgid="1" name="a" tilewidth="8" tileheight="8" margin="1" spacing="2" tilecount="4" columns="2">
    <image source="sheet.png" width="20" height="20" trans="ff00ff"/></tileset>"#;
const SQUARE: &str = r#"orientation="orthogonal" tilewidth="8" tileheight="8""#;

/// Each pixel has a color of its own, except for those in the transparent color.
fn sheet() -> Vec<u8> {
    let pixel = |it: usize| [(it % 20 * 12) as u8, (it / 20 * 12) as u8, 90, 255];
    png(20, &Vec::from_iter((0..400).map(|it| if it % 7 == 0 { [255, 0, 255, 255] } else { pixel(it) })))
}

/// Six by six cells, with each tile flipped in each way.
fn cells(flips: u32) -> Vec<u32> {
    (0..36).map(|it| if it % 5 == 0 { 0 } else { (it % 5) | (((it / 5) & flips) << 29) }).collect()
}

fn csv(cells: &[u32]) -> String {
    cells.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

fn layer(keys: &str, flips: u32) -> String {
    format!(
        r#"<layer name="ground" width="6" height="6" {keys}><data encoding="csv">{}</data></layer>"#,
        csv(&cells(flips))
    )
}

fn map(keys: &str, body: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><map version="1.8" width="6" height="6" {keys}>{SHEET}{body}</map>"#
    )
}

fn show(name: &str, content: &str) -> Stage {
    let scene = [flat(), object("map", &[&format!("prefab = '{name}'"), "Transform.position = [-100, 50, 0]"])];
    let dot = png(4, &Vec::from_iter((0..48).map(|it| [200, it * 5, 30, 255])));
    stage(&["tilemap"], &scene, &[(name, content.as_bytes()), ("sheet.png", &sheet()), ("dot.png", &dot)])
}

#[track_caller]
fn assert_as_in_tiled(stage: &mut Stage, name: &str, content: &str) {
    stage.save(name, content);
    stage.assert_no_problems();
    let (assets, mut command) = (stage.game.path().join("assets"), Command::new("tmxrasterizer"));
    command.args(["--no-smoothing", name, "../tiled.png"]).env("QT_QPA_PLATFORM", "offscreen");
    run(command.current_dir(&assets)).success();
    let (theirs, ours) = (image::open(assets.join("../tiled.png")).unwrap().into_rgba8(), stage.screenshot());
    assert!(theirs.pixels().filter(|it| it[3] > 0).count() > 300);
    let differs = |&(x, y): &(usize, usize)| {
        let wanted = theirs.get_pixel_checked(x as u32, y as u32).filter(|it| it[3] > 0);
        !ours.shows(x, y, wanted.map_or([0; 3], |it| [it[0], it[1], it[2]]))
    };
    assert_eq!(ours.find(|_| true).into_iter().filter(differs).count(), 0, "pixels differ in {content}");
}

#[test]
fn each_orientation_and_flip_is_drawn_as_tiled_draws_it() {
    let mut stage = show("map.tmx", &map(SQUARE, ""));
    let mut grids = vec![(SQUARE.to_owned(), 7), (r#"orientation="isometric" tilewidth="8" tileheight="8""#.into(), 7)];
    for (axis, index) in [("x", "odd"), ("x", "even"), ("y", "odd"), ("y", "even")] {
        let keys = format!(r#"tilewidth="8" tileheight="8" staggeraxis="{axis}" staggerindex="{index}""#);
        grids.push((format!(r#"orientation="staggered" {keys}"#), 7));
        grids.push((format!(r#"orientation="hexagonal" hexsidelength="4" {keys}"#), 6));
    }
    for (keys, flips) in grids {
        assert_as_in_tiled(&mut stage, "map.tmx", &map(&keys, &layer("", flips)));
        assert_eq!(stage.ask("round-trip ground 3 4"), "[3, 4]", "{keys}");
    }
}

#[test]
fn each_encoding_gives_the_same_picture() {
    let mut stage = show("map.tmx", &map(SQUARE, &layer("", 7)));
    let (expected, bytes) = (stage.screenshot(), Vec::from_iter(cells(7).into_iter().flat_map(u32::to_le_bytes)));
    let (mut gzip, mut zlib) =
        (GzEncoder::new(vec![], Compression::fast()), ZlibEncoder::new(vec![], Compression::fast()));
    gzip.write_all(&bytes).and(zlib.write_all(&bytes)).unwrap();
    let zstd = ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let packed = [("", bytes), ("gzip", gzip.finish().unwrap()), ("zlib", zlib.finish().unwrap()), ("zstd", zstd)];
    let packed = packed
        .map(|(name, bytes)| format!(r#"encoding="base64" compression="{name}">{}"#, BASE64_STANDARD.encode(bytes)));
    let tags = cells(7).iter().fold(">".to_owned(), |all, it| format!(r#"{all}<tile gid="{it}"/>"#));
    for data in packed.into_iter().chain([tags]) {
        stage.save("map.tmx", map(SQUARE, ""));
        stage.save(
            "map.tmx",
            map(SQUARE, &format!(r#"<layer name="ground" width="6" height="6"><data {data}</data></layer>"#)),
        );
        assert!(stage.screenshot() == expected, "{data}");
    }
    let json = serde_json::json!({
        "orientation": "orthogonal", "width": 6, "height": 6, "tilewidth": 8, "tileheight": 8,
        "tilesets": [{
            "firstgid": 1, "tilewidth": 8, "tileheight": 8, "margin": 1, "spacing": 2, "tilecount": 4, "columns": 2,
            "image": "sheet.png", "imagewidth": 20, "imageheight": 20, "transparentcolor": "#ff00ff",
        }],
        "layers": [{ "type": "tilelayer", "name": "ground", "width": 6, "height": 6, "data": cells(7) }],
    });
    assert!(show("map.tmj", &json.to_string()).screenshot() == expected);
    stage.assert_no_problems();
}

#[test]
fn groups_collections_images_objects_and_chunks_are_drawn_as_tiled_draws_them() {
    let mut stage = show("map.tmx", &map(SQUARE, ""));
    let collection = r#"<tileset firstgid="5" name="b" tilewidth="4" tileheight="12" tilecount="1" columns="0">
        <tileoffset x="1" y="-2"/><tile id="0"><image source="dot.png" width="4" height="12"/></tile></tileset>"#;
    let mut tall = [0; 36];
    (tall[14], tall[27]) = (5, 5);
    let objects = r#"<objectgroup name="things"><object id="1" gid="2" x="8" y="24" width="16" height="16"/>
        <object id="2" gid="2147483651" x="24" y="24" width="8" height="8" rotation="90"/></objectgroup>"#;
    let chunk = |x: u32| {
        format!(r#"<chunk x="{x}" y="0" width="16" height="4">{}</chunk>"#, csv(&[&cells(7)[..32]; 2].concat()))
    };
    for body in [
        format!(r#"<group name="g" offsetx="3" offsety="5">{}</group>"#, layer(r#"offsetx="4" offsety="1""#, 0)),
        layer(r##"tintcolor="#ff00ff""##, 0) + &layer(r#"visible="0""#, 7),
        format!(
            r#"{collection}{}<layer name="tall" width="6" height="6"><data encoding="csv">{}</data></layer>"#,
            layer("", 0),
            csv(&tall)
        ),
        layer("", 0)
            + objects
            + r#"<imagelayer name="picture" offsetx="9" offsety="30"><image source="dot.png"/></imagelayer>"#,
    ] {
        assert_as_in_tiled(&mut stage, "map.tmx", &map(SQUARE, &body));
    }
    let chunks =
        format!(r#"<layer name="ground" width="6" height="6"><data encoding="csv">{}</data></layer>"#, chunk(0));
    assert_as_in_tiled(&mut stage, "map.tmx", &map(&format!(r#"{SQUARE} infinite="1""#), &chunks));
}

#[test]
fn a_damaged_map_names_its_cause_and_the_last_good_one_stays() {
    let good = map(SQUARE, &layer("", 0));
    let mut stage = show("map.tmx", &good);
    let expected = stage.screenshot();
    for (damaged, words) in [
        (good[..good.len() - 40].to_owned(), &["map.tmx"][..]),
        (good.replace(">0,1,", ">0,x,"), &["map.tmx:2", "\"x\" is not a number"]),
        (good.replace(">0,1,", ">"), &["ground", "34", "6 × 6"]),
        (good.replace(">0,1,", ">0,77,"), &["ground", "77"]),
        (good.replace("orthogonal", "oblique"), &["oblique"]),
        (good.replace("sheet.png", "gone.png"), &["gone.png"]),
        (good.replace(r#"encoding="csv""#, r#"encoding="base64" compression="lzma""#), &["ground"]),
    ] {
        stage.save("map.tmx", &damaged);
        assert_mentions(&stage.all_problems().pop().expect(&damaged).message, words);
        assert!(stage.screenshot() == expected, "{damaged}");
    }
}
