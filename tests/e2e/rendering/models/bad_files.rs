//! Damaged and absurd files: one message each, and the last good version stays.

use serde_json::{Value, json};

use super::builder::{CORNERS, F32, Gltf, U8, U32};
use super::{FILE, Studio};
use crate::support::{assert_mentions, png};

/// Fails unless each file in turn gets one message with its words, while the square stays as it was.
#[track_caller]
fn assert_refused(cases: impl IntoIterator<Item = (Vec<u8>, &'static str)>) {
    let mut studio = Studio::new(&Gltf::square(), "");
    studio.order("inspect");
    for (earlier, (bytes, words)) in cases.into_iter().enumerate() {
        studio.save(FILE, bytes);
        studio.order("inspect");
        let problems = studio.all_problems();
        assert_eq!(problems.len(), earlier + 1, "`{words}` is not the last of {problems:#?}");
        assert_eq!(problems[earlier].code, "asset-error");
        assert_mentions(&problems[earlier].message, &["it.glb: ", words]);
        studio.expect_actor("positions", json!(CORNERS));
    }
}

fn changed(model: Gltf, cases: Vec<(&str, Value, &'static str)>) -> Vec<(Vec<u8>, &'static str)> {
    cases.into_iter().map(|(path, value, words)| (model.clone().with(path, value).glb(), words)).collect()
}

#[test]
fn a_half_written_or_foreign_file_is_refused() {
    let (glb, text) = (Gltf::square().glb(), Gltf::square().text(Some("short.bin")).into_bytes());
    assert_refused([
        (Vec::new(), "it is empty"),
        (glb[..glb.len() / 2].to_vec(), "cut short"),
        (glb[..6].to_vec(), "cut short"),
        (text[..text.len() / 2].to_vec(), "cut short"),
        (b"Kaydara FBX Binary".to_vec(), "not a glTF file"),
        (br#"{ "asset": { "version": "1.0" }, "nodes": {} }"#.to_vec(), "it is glTF 1.0"),
        (Gltf::square().with("nodes/0/mesh", -1).glb(), "not valid glTF"),
        (text, "short.bin: there is no such file"),
        (Gltf::square().text(Some("data:;base64,!!")).into_bytes(), "not valid base64"),
        (Gltf::square().text(Some("data:;base64,AAAA")).into_bytes(), "cut short, at 3 of"),
        (
            Gltf::square().with("extensionsRequired", ["KHR_materials_transmission"]).glb(),
            "`KHR_materials_transmission`",
        ),
    ]);
}

#[test]
fn no_uri_leaves_the_assets() {
    let uris = ["../../kumiki.toml", "%2E%2E/%2E%2E%2Fkumiki.toml", "/kumiki.toml", "C:\\it.bin", "other://it.bin"];
    assert_refused(uris.map(|uri| (Gltf::square().text(Some(uri)).into_bytes(), "leads out of assets/")));
}

#[test]
fn an_index_of_any_kind_that_is_out_of_range_is_named() {
    let material = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    let model = Gltf::square().with_skin().with_morph().with_texture(&png(1, &[[255; 4]]));
    let model = model.with_material(material).with_clip("go", (2, "scale"), "LINEAR", &[[1.0; 3]; 2]);
    assert_refused(changed(
        model,
        vec![
            ("scene", json!(70), "scene 70 is out of range"),
            ("scenes/0/nodes", json!([71]), "node 71 is out of range"),
            ("nodes/0/children", json!([72]), "node 72 is out of range"),
            ("nodes/0/mesh", json!(73), "mesh 73 is out of range"),
            ("nodes/0/skin", json!(74), "skin 74 is out of range"),
            ("skins/0/joints", json!([1, 75]), "node 75 is out of range"),
            ("skins/0/joints", json!([1]), "joint 1 is out of range"),
            ("skins/0/joints", json!([0, 1, 2]), "fewer inverse bind matrices"),
            ("meshes/0/primitives/0/attributes/POSITION", json!(76), "accessor 76 is out of range"),
            ("meshes/0/primitives/0/indices", json!(77), "accessor 77 is out of range"),
            ("meshes/0/primitives/0/targets/0/POSITION", json!(78), "accessor 78 is out of range"),
            ("meshes/0/primitives/0/material", json!(79), "material 79 is out of range"),
            ("materials/0/normalTexture/index", json!(80), "texture 80 is out of range"),
            ("textures/0/source", json!(81), "image 81 is out of range"),
            ("textures/0/sampler", json!(82), "sampler 82 is out of range"),
            ("images/0/bufferView", json!(83), "buffer view 83 is out of range"),
            ("accessors/0/bufferView", json!(84), "buffer view 84 is out of range"),
            ("bufferViews/0/buffer", json!(85), "buffer 85 is out of range"),
            ("animations/0/channels/0/sampler", json!(86), "sampler 86 is out of range"),
            ("animations/0/channels/0/target/node", json!(87), "node 87 is out of range"),
            ("animations/0/samplers/0/output", json!(0), "4 values do not fit 2 key times"),
            ("accessors/0/count", json!(3), "index 3 is out of range"),
            ("accessors/1/count", json!(3), "3 items for 4 vertices"),
        ],
    ));
}

#[test]
fn cycles_overreach_and_numbers_that_are_not_finite_are_refused() {
    let mut model = Gltf::square();
    let nan = model.floats(&[[f32::NAN; 3]; 4]);
    let indices = json!({ "bufferView": model.view(&[4]), "componentType": U8 });
    let huge = [1e30; 3];
    assert_refused(changed(
        model,
        vec![
            ("nodes/0/children", json!([0]), "node 0 is its own ancestor"),
            ("nodes", json!([{ "children": [1] }, { "children": [2] }, { "children": [1] }]), "in a cycle"),
            ("accessors/0/count", json!(5), "5 items reach beyond"),
            ("accessors/0/count", json!(u64::MAX), "items reach beyond"),
            ("accessors/0/byteOffset", json!(u64::MAX), "4 items reach beyond"),
            ("bufferViews/0/byteLength", json!(1 << 20), "buffer view 0 reaches beyond"),
            ("bufferViews/0/byteStride", json!(4), "only 4 apart"),
            ("accessors/0/type", json!("VEC2"), "does not fit this use"),
            (
                "accessors/0/sparse",
                json!({ "count": 1, "indices": indices, "values": { "bufferView": 0 } }),
                "sparse index",
            ),
            ("meshes/0/primitives/0/mode", json!(9), "`mode`"),
            ("meshes/0/primitives/0/attributes/POSITION", json!(nan), "POSITION: a number is NaN"),
            ("nodes/0/translation", json!([1e39, 0, 0]), "node 0: a number is NaN or infinite"),
            ("nodes", json!([{ "children": [1], "scale": huge }, { "mesh": 0, "scale": huge }]), "infinite size"),
        ],
    ));
}

#[test]
fn a_small_file_that_asks_for_too_much_is_refused_by_a_limit() {
    let zeros =
        |shape: &str, component: u32, count: u64| json!({ "type": shape, "componentType": component, "count": count });
    let copies =
        |count: usize| Gltf::square().with("scenes", json!([])).with("nodes", vec![json!({ "mesh": 0 }); count]);
    let unindexed = Gltf::square().with("meshes/0/primitives/0", json!({ "attributes": { "POSITION": 0 } }));
    let clip = Gltf::square().with_clip("go", (0, "scale"), "LINEAR", &[[1.0; 3]; 2]);
    let targets = |count: usize| vec![json!({ "POSITION": 0 }); count];
    let morphed = unindexed.clone().with("accessors/0", zeros("VEC3", F32, 30_000));
    assert_refused(
        [
            (unindexed.clone().with("accessors/0", zeros("VEC3", F32, 1 << 40)), "limit of 15000000 indices"),
            (unindexed.with("accessors/0", zeros("VEC3", F32, 3_000_000)), "limit of 2500000 vertices"),
            (morphed.with("meshes/0/primitives/0/targets", targets(200)), "limit of 4000000 vertices of morph"),
            (Gltf::square().with("meshes/0/primitives/0/targets", targets(257)), "limit of 256 morph targets"),
            (clip.with("accessors/3", zeros("SCALAR", F32, u64::MAX)), "limit of 32000000 numbers in clips"),
            (copies(1000).with("accessors/2", zeros("SCALAR", U32, 60_000)), "limit of 30000000 indices over all"),
            (copies(50_001), "limit of 50000 primitives"),
            (Gltf::square().with("nodes", vec![json!({}); 100_001]), "limit of 100000 nodes"),
            (Gltf::square().with("nodes", vec![json!({}); 500_001]), "limit of 500000 JSON objects"),
        ]
        .map(|(model, words)| (model.glb(), words)),
    );
}

#[test]
fn a_missing_model_is_reported_once_ends_waits_and_is_taken_in_when_it_appears() {
    let mut studio = Studio::new(&Gltf::square(), "");
    studio.set("it", "Model.path", "models/late.glb");
    studio.order("await go");
    studio.step(5);
    studio.expect_actor("waited", [2]);
    studio.save("assets/models/late.glb", Gltf::square().with_clip("go", (0, "scale"), "STEP", &[[1.0; 3]; 2]).glb());
    studio.step(3);
    studio.expect("it", "Animation.time", 0.3);
    let problems = studio.all_problems();
    assert_eq!(problems.len(), 1, "{problems:#?}");
    assert_mentions(&problems[0].message, &["late.glb: there is no such file"]);
}
