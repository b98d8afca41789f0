//! meshopt, Draco and KTX2, in files from their reference encoders, and extensions that are left out.

use serde_json::json;

use super::builder::Gltf;
use crate::support::stage::{BLUE, GREEN, RED, Stage, WHITE, space};
use crate::support::{Game, assert_mentions, object, workspace};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(workspace().join("tests/fixtures/models").join(name)).unwrap()
}

fn stage(model: impl AsRef<[u8]>, keys: &str) -> Stage {
    let mut stage = Stage::new("", &[space()], &[]);
    stage.game.write("assets/it.glb", model);
    stage.save(
        "scenes/main.toml",
        space() + &object("it", &["Model.path = 'it.glb'", "Transform.scale = [4, 4, 4]", keys]),
    );
    stage
}

#[test]
fn a_compressed_model_looks_like_its_original() {
    let picture = |name: &str| {
        let mut stage = stage(fixture(name), "Transform.rotation = [0, 160, 0]\nSun = {}");
        let image = stage.screenshot();
        stage.assert_no_problems();
        image
    };
    let plain = picture("slime.glb");
    let drawn = plain.find(|color| color != [0; 3]);
    assert!(drawn.len() > 1000);
    for name in ["slime_meshopt.glb", "slime_draco.glb"] {
        let image = picture(name);
        let differing = drawn.iter().filter(|&&(x, y)| !image.shows(x, y, plain.at(x, y))).count();
        assert!(differing < drawn.len() / 50, "{name}: {differing}");
    }
}

#[test]
fn damage_to_compressed_data_is_named_and_never_crashes() {
    for (name, words) in [("slime_meshopt.glb", "meshopt data"), ("slime_draco.glb", "Draco data")] {
        let whole = fixture(name);
        let mut stage = stage(&whole, "");
        let data = 28 + u32::from_le_bytes(whole[12..16].try_into().unwrap()) as usize;
        for start in (data..whole.len() - 40).step_by(401) {
            let mut damaged = whole.clone();
            damaged[start..start + 40].fill(0xfe);
            stage.save("it.glb", damaged);
        }
        assert_mentions(&format!("{:?}", stage.problems("asset-error")), &["it.glb", words]);
    }
}

#[test]
fn a_ktx2_texture_is_drawn_and_a_damaged_one_is_named() {
    let model = |texture: &[u8]| {
        let material = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicFactor": 0 } });
        let texture_json = json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } });
        let model = Gltf::square().with_texture(texture).with_material(material).with("textures/0", texture_json);
        model.with("extensionsRequired", ["KHR_texture_basisu"]).glb()
    };
    for name in ["etc1s.ktx2", "uastc.ktx2"] {
        let mut stage = stage(model(&fixture(name)), "");
        let image = stage.screenshot();
        for (x, y, color) in [(80, 30, RED), (120, 30, GREEN), (80, 70, BLUE), (120, 70, WHITE)] {
            assert!((0..3).all(|it| image.at(x, y)[it].abs_diff(color[it]) < 12), "{name}: {:?}", image.at(x, y));
        }
        stage.assert_no_problems();
        stage.save("it.glb", model(&fixture(name)[..150]));
        assert_mentions(&stage.last_problem("asset-error"), &["it.glb", "KTX2"]);
    }
}

#[test]
fn check_names_an_extension_that_is_not_drawn_once_and_passes() {
    let scene = object("a", &["Model.path = 'it.glb'"]) + &object("b", &["prefab = 'it.glb'"]);
    let game = Game::new(&scene, &[]);
    game.write(
        "assets/it.glb",
        Gltf::square().with("extensionsUsed", ["KHR_materials_sheen", "KHR_materials_unlit"]).glb(),
    );
    let log = game.run("check", &[]).success().stderr;
    assert_eq!(
        [log.matches("KHR_materials_sheen").count(), log.matches("KHR_materials_unlit").count()],
        [1, 0],
        "{log}"
    );
    let mut session = game.start();
    session.screenshot();
    session.assert_no_problems();
}
