//! What is read from a file, as a plugin sees it.

use serde_json::{Value, json};

use super::builder::{CORNERS, F32, Gltf, I8, I16, U8, U16, U32, data_uri};
use super::{FILE, Studio};

impl Studio {
    /// Fails unless the file loads without problems, and has these vertex positions.
    #[track_caller]
    fn expect_positions(&mut self, file: impl AsRef<[u8]>, positions: Value) {
        self.save(FILE, file);
        self.order("inspect");
        self.assert_no_problems();
        self.expect_actor("positions", positions);
    }
}

fn studio() -> Studio {
    Studio::new(&Gltf::square(), "")
}

fn shifted(x: f32) -> Gltf {
    Gltf::square().with("nodes/0/translation", [x, 0.0, 0.0])
}

fn corners_at(x: f32) -> Value {
    json!(CORNERS.map(|corner| [corner[0] + x, corner[1], 0.0]))
}

#[test]
fn buffers_are_read_from_the_file_from_a_data_uri_and_from_files_with_any_name() {
    let mut studio = studio();
    studio.expect_positions(shifted(1.0).glb(), corners_at(1.0));
    let buffer = Gltf::square().buffer;
    studio.expect_positions(shifted(2.0).text(Some(&data_uri(&buffer))), corners_at(2.0));
    studio.game.write("assets/部品/a b%.bin", &buffer);
    for (x, uri) in
        [(3.0, "../%E9%83%A8%E5%93%81/a%20b%25.bin"), (4.0, "../部品/a b%.bin"), (5.0, "..\\部品\\a b%.bin")]
    {
        studio.expect_positions(format!("\u{feff}{}\r\n", shifted(x).text(Some(uri))), corners_at(x));
    }
}

#[test]
fn saving_a_buffer_reloads_the_model_and_changes_its_version() {
    let mut studio = studio();
    let mut square = Gltf::square();
    studio.game.write("assets/models/it.bin", &square.buffer);
    studio.expect_positions(square.text(Some("it.bin")), corners_at(0.0));
    let version = studio.actor("version");
    studio.order("inspect");
    assert_eq!(studio.actor("version"), version);

    square.buffer[..4].copy_from_slice(&7_f32.to_le_bytes());
    studio.save("assets/models/it.bin", &square.buffer);
    studio.order("inspect");
    studio.expect_actor("positions.0", [7, -1, 0]);
    assert_ne!(studio.actor("version"), version);
}

#[test]
fn strips_fans_and_every_index_type_give_the_same_front_facing_triangles() {
    let mut studio = studio();
    let mut square = Gltf::square();
    let fan = square.accessor(U16, &[[0_u16], [1], [2], [3]]);
    let strip = square.accessor(U32, &[[1_u32], [2], [0], [3]]);
    for (mode, indices, triangles) in [
        (4, json!(2), json!([[0, 1, 2], [0, 2, 3]])),
        (4, json!(null), json!([[0, 1, 2]])),
        (5, json!(strip), json!([[1, 2, 0], [2, 3, 0]])),
        (6, json!(fan), json!([[1, 2, 0], [2, 3, 0]])),
        (1, json!(fan), json!([])),
    ] {
        (square.primitive()["mode"], square.primitive()["indices"]) = (mode.into(), indices);
        studio.save(FILE, square.glb());
        studio.order("inspect");
        assert_eq!(studio.actor("triangles"), triangles, "mode {mode}");
    }
    studio.assert_no_problems();
}

#[test]
fn strided_quantized_and_sparse_positions_are_read() {
    let mut studio = studio();
    let mut base = Gltf::square().with("extensionsRequired", ["KHR_mesh_quantization"]);
    let padded = base.view(bytemuck::cast_slice(&CORNERS.map(|[x, y, z]| [9.0, x + 1.0, y, z, 9.0])));
    let strided = json!({ "bufferView": padded, "byteOffset": 4, "componentType": F32, "type": "VEC3", "count": 4 });
    let strided = base.clone().with("accessors/0", strided).with(&format!("bufferViews/{padded}/byteStride"), 20);
    studio.expect_positions(strided.glb(), corners_at(1.0));

    let shorts = base.accessor(I16, &CORNERS.map(|corner| corner.map(|part| part as i16 * 32_767)));
    let normalized = base.clone().with(&format!("accessors/{shorts}/normalized"), true);
    studio
        .expect_positions(normalized.with("meshes/0/primitives/0/attributes/POSITION", shorts).glb(), corners_at(0.0));
    let bytes = base.accessor(I8, &CORNERS.map(|[x, y, _]| [x as i8 - 5, y as i8, 0]));
    studio.expect_positions(
        base.clone().with("meshes/0/primitives/0/attributes/POSITION", bytes).glb(),
        corners_at(-5.0),
    );

    let (places, values) = (base.view(&[1, 3]), base.view(bytemuck::cast_slice(&[[5_f32; 3], [6.0; 3]])));
    let indices = json!({ "bufferView": places, "componentType": U8 });
    let sparse =
        base.with("accessors/0/sparse", json!({ "count": 2, "indices": indices, "values": { "bufferView": values } }));
    studio.expect_positions(sparse.glb(), json!([[-1, -1, 0], [5, 5, 5], [1, 1, 0], [6, 6, 6]]));
    let without_view = sparse.with("accessors/0/bufferView", Value::Null);
    studio.expect_positions(without_view.glb(), json!([[0, 0, 0], [5, 5, 5], [0, 0, 0], [6, 6, 6]]));
}

#[test]
fn nodes_compose_in_any_order_and_only_the_default_scene_counts() {
    let doubled = [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 10, 1];
    let nodes = json!([
        { "name": "square", "mesh": 0, "translation": [1, 0, 0], "extras": "a note" },
        { "mesh": 0 },
        { "children": [0], "rotation": [0, 0, 0.5_f32.sqrt(), 0.5_f32.sqrt()] },
        { "children": [2], "matrix": doubled },
    ]);
    let model = Gltf::square().with("nodes", nodes).with("scenes", json!([{ "nodes": [1] }, { "nodes": [3] }, {}]));
    let mut studio = studio();
    studio.set("it", "animator.Actor.node", "square");
    studio.expect_positions(model.with("scene", 1).glb(), json!([[2, 0, 10], [2, 4, 10], [-2, 4, 10], [-2, 0, 10]]));
    studio.expect_actor("at", json!({ "position": [0, 2, 10], "rotation": [0, 0, 90], "scale": [2, 2, 2] }));

    studio.set("it", "animator.Actor.node", "sqare");
    studio.step(1);
    assert!(studio.problem("callback-error").message.contains("no node `sqare`; did you mean `square`?"));
}

#[test]
fn a_mirrored_node_keeps_its_triangles_facing_out() {
    let mut studio = studio();
    let mirrored = Gltf::square().with("nodes/0/scale", [-1, 1, 1]);
    studio.expect_positions(mirrored.glb(), json!([[1, -1, 0], [-1, -1, 0], [-1, 1, 0], [1, 1, 0]]));
    studio.expect_actor("triangles", json!([[0, 2, 1], [0, 3, 2]]));
}

#[test]
fn the_triangles_at_rest_follow_the_skin_and_the_default_morph_weights() {
    let model = Gltf::square().with_skin().with_morph().with("meshes/0/weights", [0.5]);
    let model = model.with("nodes/2/translation", [0, 3, 0]).with("nodes/0/translation", [100, 0, 0]);
    studio().expect_positions(model.glb(), json!([[-1, -1, 0], [1.5, -1, 0], [1.5, 3, 0], [-1, 3, 0]]));
}

#[test]
fn a_very_deep_tree_loads() {
    const DEPTH: usize = 50_000;
    let chain = (1..DEPTH).map(|child| json!({ "children": [child], "translation": [1, 0, 0] }));
    let nodes: Vec<Value> = chain.chain([json!({ "mesh": 0 })]).collect();
    studio().expect_positions(Gltf::square().with("nodes", nodes).glb(), corners_at((DEPTH - 1) as f32));
}
