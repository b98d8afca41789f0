//! LDtk's projects.

use serde_json::{Value, json};

use super::stage;
use crate::support::stage::{BLUE, GREEN, RED, flat};
use crate::support::{assert_mentions, object, png};

fn layer(name: &str, kind: &str, own: Value) -> Value {
    let mut layer = json!({
        "__identifier": name, "__type": kind, "__cWid": 2, "__gridSize": 8, "__opacity": 1, "__pxTotalOffsetX": 0,
        "__pxTotalOffsetY": 0, "layerDefUid": 1, "visible": true, "intGridCsv": [], "autoLayerTiles": [],
        "gridTiles": [], "entityInstances": [],
    });
    layer.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
    layer
}

#[test]
fn a_level_in_its_own_file_has_flipped_tiles_a_solid_int_grid_and_entities() {
    let fields = json!([{ "__identifier": "KeyCount", "__type": "Int", "__value": 4 }]);
    let hero = json!({ "__identifier": "Hero", "__pivot": [0.5, 1], "iid": "a", "px": [12, 4], "width": 4, "height": 4, "fieldInstances": fields });
    let level = json!({
        "identifier": "One", "worldX": 0, "worldY": 0, "pxWid": 16, "pxHei": 16, "__bgColor": "#000000", "fieldInstances": [],
        "layerInstances": [
            layer("Things", "Entities", json!({ "entityInstances": [hero] })),
            layer("Art", "Tiles", json!({ "__tilesetDefUid": 2, "gridTiles": [{ "px": [0, 0], "src": [0, 0], "f": 1 }] })),
            layer("Rock", "IntGrid", json!({ "intGridCsv": [0, 0, 1, 1] })),
        ],
    });
    let project = json!({
        "defs": {
            "layers": [{ "uid": 1, "intGridValues": [{ "value": 1, "color": "#0000ff" }] }],
            "tilesets": [{ "uid": 2, "relPath": "../sheet.png", "tileGridSize": 8, "spacing": 0, "padding": 0 }],
        },
        "levels": [{ "identifier": "One", "externalRelPath": "world/One.ldtkl" }],
    });
    let sheet = png(8, &Vec::from_iter((0..64).map(|it| if it % 8 < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 255] })));
    let (project, level) = (project.to_string(), level.to_string());
    let files = [
        ("maps/world.ldtk", project.as_bytes()),
        ("maps/world/One.ldtkl", level.as_bytes()),
        ("sheet.png", &sheet),
        ("prefabs/hero.toml", b"physics.Character = {}\nphysics.Collider = {}\ngame.Door.key_count = 0"),
    ];
    let mut stage =
        stage(&["tilemap", "physics"], &[flat(), object("map", &["prefab = 'maps/world.ldtk#One'"])], &files);
    let colors = [((2, -4), GREEN), ((6, -4), RED), ((12, -12), BLUE)];
    stage.step(120);
    stage.expect_colors(&colors);
    stage.expect("Hero", "game.Door.key_count", 4);
    assert!((stage.number("Hero", "Transform.position.y") + 6.0).abs() < 0.1);
    stage.assert_no_problems();

    stage.save("maps/world/One.ldtkl", level.replace("[0,0,1,1]", "[0,0,\"x\",1]"));
    assert_mentions(&stage.last_problem("asset-error"), &["One.ldtkl", "intGridCsv"]);
    stage.save("maps/world/One.ldtkl", level.replace("IntGrid", "Voxels"));
    assert_mentions(&stage.last_problem("asset-error"), &["Rock", "Voxels"]);
    stage.expect_colors(&colors);
}
