//! Writes small glTF files.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

/// Counterclockwise as seen from +Z, from the bottom left.
pub const CORNERS: [[f32; 3]; 4] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// Node 0, `square`, has a mesh of [`CORNERS`] with upright UVs and without normals.
    /// Accessors and buffer views 0, 1 and 2 are its positions, UVs and indices.
    pub fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "square", "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "indices": 2 }] }],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.floats(&CORNERS);
        gltf.floats(&[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        gltf.accessor(U8, &[[0_u8], [1], [2], [0], [2], [3]]);
        gltf
    }

    /// Sets the value at a path such as `nodes/0/mesh`.
    pub fn with(mut self, path: &str, value: impl Into<Value>) -> Self {
        let place = path.split('/').fold(&mut self.json, |parent, key| match key.parse::<usize>() {
            Ok(index) => &mut parent[index],
            Err(_) => &mut parent[key],
        });
        *place = value.into();
        self
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, items: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(items.as_flattened()));
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": shape, "count": items.len() }),
        )
    }

    pub fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        self.accessor(F32, items)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn with_attribute<const N: usize>(mut self, name: &str, items: &[[f32; N]]) -> Self {
        self.primitive()["attributes"][name] = self.floats(items).into();
        self
    }

    pub fn with_material(mut self, material: Value) -> Self {
        self.primitive()["material"] = self.push("materials", material).into();
        self
    }

    /// Adds an embedded image and a texture with the nearest filter, which repeats.
    pub fn with_texture(mut self, png: &[u8]) -> Self {
        let view = self.view(png);
        let source = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        let sampler = self.push("samplers", json!({ "magFilter": 9728 }));
        self.push("textures", json!({ "source": source, "sampler": sampler }));
        self
    }

    /// Adds a clip of one channel, with keys at 0 and 1 seconds.
    pub fn with_clip<const N: usize>(
        mut self,
        name: &str,
        target: (usize, &str),
        how: &str,
        keys: &[[f32; N]],
    ) -> Self {
        let sampler =
            json!({ "input": self.floats(&[[0.0], [1.0]]), "output": self.floats(keys), "interpolation": how });
        let channel = json!({ "sampler": 0, "target": { "node": target.0, "path": target.1 } });
        self.push("animations", json!({ "name": name, "samplers": [sampler], "channels": [channel] }));
        self
    }

    /// Binds the square's bottom to joint node 1 and its top to that node's child 2, `top`, which is at rest 1 higher.
    pub fn with_skin(mut self) -> Self {
        self.push("nodes", json!({ "children": [2] }));
        self.push("nodes", json!({ "name": "top", "translation": [0, 1, 0] }));
        let lowered = glam::Mat4::from_translation(glam::Vec3::NEG_Y);
        let matrices = self.floats(&[glam::Mat4::IDENTITY.to_cols_array(), lowered.to_cols_array()]);
        self.json["nodes"][0]["skin"] =
            self.push("skins", json!({ "joints": [1, 2], "inverseBindMatrices": matrices })).into();
        self.primitive()["attributes"]["JOINTS_0"] = self.accessor(U8, &[[0_u8, 1, 0, 0]; 4]).into();
        let (bottom, top) = ([1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]);
        self.with("scenes/0/nodes", [0, 1]).with_attribute("WEIGHTS_0", &[bottom, bottom, top, top])
    }

    /// Adds a morph target that moves the square's right side 1 further right.
    pub fn with_morph(mut self) -> Self {
        let moves = self.floats(&[[0.0; 3], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0; 3]]);
        self.with("meshes/0/primitives/0/targets", json!([{ "POSITION": moves }]))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.text(None).into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + self.buffer.len()), word(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    /// The JSON, whose buffer is at `uri`.
    pub fn text(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len(), "uri": uri }]);
        json.to_string()
    }
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}
