//! The JSON of a glTF file, and the bytes that it refers to.

use std::borrow::Cow;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use foldhash::HashMap;
use gltf::Glb;
use gltf::json::buffer::{Buffer, View};
use gltf::json::{Index, Root};
use kumiki_assets::LoadContext;
use kumiki_base::files::decode_text;
use kumiki_base::{Context, Diagnostic, diagnostic};
use kumiki_world::values::from_json;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::limits::{FILE_BYTES, Limits};
use super::{Result, draco, invalid, item, meshopt};

const EXTENSIONS: [&str; 10] = [
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// What the file has under `extras`, which the `gltf` crate is not given.
pub struct Extras {
    /// For each mesh, the names of its morph targets.
    pub target_names: Vec<Vec<String>>,
    pub nodes: HashMap<usize, kumiki::Value>,
    pub scene: Option<kumiki::Value>,
}

pub struct Document<'a> {
    pub root: Root,
    pub extras: Extras,
    pub limits: Limits,
    pub version: u64,
    path: &'a str,
    buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> Document<'a> {
    pub fn open(path: &'a str, bytes: &'a [u8], cx: &mut LoadContext) -> Result<Self> {
        let limits = Limits::default();
        let (json, mut binary) = split(&cx.display_path(path), bytes)?;
        let (root, extras) = parse(&json, &limits, cx)?;
        let mut document = Self { root, extras, limits, version: xxh3_64(bytes), path, buffers: Vec::new() };
        for (index, buffer) in document.root.buffers.iter().enumerate() {
            let bytes = document.read_buffer(buffer, &mut binary, cx).context(format_args!("buffer {index}"))?;
            if buffer.uri.is_some() {
                document.version = xxh3_64_with_seed(&bytes, document.version);
            }
            document.buffers.push(bytes);
        }
        meshopt::decompress(&mut document)?;
        draco::decompress(&mut document)?;
        Ok(document)
    }

    /// Adds decompressed bytes as a buffer, and returns a view of them.
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> View {
        let (byte_length, (name, uri, extensions, extras)) = (bytes.len().into(), Default::default());
        self.buffers.push(bytes.into());
        let buffer = self.root.push(Buffer { byte_length, name, uri, extensions, extras });
        let (byte_offset, byte_stride, name, target, extensions, extras) = Default::default();
        View { buffer, byte_length, byte_offset, byte_stride, name, target, extensions, extras }
    }

    /// Some of the bytes of a buffer.
    pub fn bytes(&self, buffer: usize, start: u64, length: u64) -> Option<&[u8]> {
        slice(self.buffers.get(buffer)?, start, length)
    }

    /// The bytes of a buffer view, and its stride.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        item(&self.root.buffers, view.buffer, "buffer")?;
        let bytes = self.bytes(view.buffer.value(), view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        let bytes = bytes.ok_or_else(|| invalid(format_args!("buffer view {index} reaches beyond its buffer")))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    /// Reads the data embedded in a URI, or the file that it refers to. An error names that file.
    pub fn fetch(&self, uri: &str, cx: &mut LoadContext) -> Result<Vec<u8>> {
        if let Some(data) = embedded(uri) {
            return match data.split_once(',') {
                Some((kind, text)) if kind.ends_with(";base64") => STANDARD_PAD_INDIFFERENT
                    .decode(Cow::from(percent_decode_str(text)))
                    .map_err(|_| invalid("its embedded data is not valid base64")),
                Some((_, text)) => Ok(percent_decode_str(text).collect()),
                None => Err(invalid("its data URI has no data")),
            };
        }
        let bytes = self.file_of(uri).and_then(|path| cx.read_bytes(&path, FILE_BYTES));
        bytes.map_err(|error| self.at_uri(uri, error, cx))
    }

    /// Prefixes an error with the name of the file that a URI refers to.
    pub fn at_uri(&self, uri: &str, error: Diagnostic, cx: &LoadContext) -> Diagnostic {
        match embedded(uri) {
            Some(_) => error,
            None => error.in_file(self.file_of(uri).map_or_else(|_| uri.to_owned(), |path| cx.display_path(&path))),
        }
    }

    fn file_of(&self, uri: &str) -> Result<String> {
        LoadContext::resolve_relative(self.path, &percent_decode_str(uri).decode_utf8().unwrap_or(uri.into()))
    }

    fn read_buffer(
        &self,
        buffer: &Buffer,
        binary: &mut Option<Cow<'a, [u8]>>,
        cx: &mut LoadContext,
    ) -> Result<Cow<'a, [u8]>> {
        if meshopt::is_fallback(buffer) {
            return Ok(Cow::default());
        }
        let bytes = match &buffer.uri {
            Some(uri) => self.fetch(uri, cx)?.into(),
            None => binary.take().ok_or_else(|| invalid("it has neither a `uri` nor a binary chunk"))?,
        };
        self.limits.bytes.count(bytes.len())?;
        if (bytes.len() as u64) < buffer.byte_length.0 {
            let error = invalid(format_args!("it is cut short, at {} of {} bytes", bytes.len(), buffer.byte_length.0));
            return Err(if let Some(uri) = &buffer.uri { self.at_uri(uri, error, cx) } else { error });
        }
        Ok(bytes)
    }
}

pub fn slice(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}

fn embedded(uri: &str) -> Option<&str> {
    uri.split_at_checked(5).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("data:")).map(|(_, data)| data)
}

/// Returns the JSON and, for a .glb, the binary chunk. Detects the format from the content.
fn split<'a>(shown: &str, bytes: &'a [u8]) -> Result<(String, Option<Cow<'a, [u8]>>)> {
    if bytes.is_empty() {
        return Err(invalid("it is empty"));
    }
    if !bytes.starts_with(b"glTF") {
        let text = decode_text(Path::new(shown), bytes).ok().filter(|text| text.trim_start().starts_with('{'));
        return Ok((
            text.ok_or_else(|| diagnostic!("it is not a glTF file").help("export the model as .glb or .gltf"))?,
            None,
        ));
    }
    let glb = Glb::from_slice(bytes).map_err(|error| match error {
        gltf::Error::Binary(gltf::binary::Error::Version(version)) => other_version(version),
        error => invalid(format_args!("it is cut short or damaged ({error})")),
    })?;
    Ok((String::from_utf8_lossy(&glb.json).trim_end_matches('\0').to_owned(), glb.bin))
}

fn parse(json: &str, limits: &Limits, cx: &mut LoadContext) -> Result<(Root, Extras)> {
    let count = |sign: u8| json.bytes().filter(|&byte| byte == sign).count();
    limits.json_objects.count(count(b'{'))?;
    limits.json_values.count(count(b',') + count(b'['))?;
    let mut tree: Value =
        serde_json::from_str(json).map_err(|error| invalid(format_args!("it is cut short or damaged ({error})")))?;
    // Check the version and extensions first, because they would explain any other error.
    if let Some(version) = tree["asset"]["version"].as_str().filter(|version| !version.starts_with('2')) {
        return Err(other_version(version));
    }
    let unknown = |list: &str| -> Vec<&str> {
        tree[list]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .filter(|it| !EXTENSIONS.contains(it))
            .collect()
    };
    let lacking = unknown("extensionsRequired");
    if !lacking.is_empty() {
        let lacking = lacking.join("` and `");
        return Err(diagnostic!("it requires the glTF extension `{lacking}`, which Kumiki does not support")
            .help("export it without that extension"));
    }
    for name in unknown("extensionsUsed") {
        cx.note(diagnostic!("it uses the glTF extension `{name}`, and is drawn without it"));
    }
    let extras_of = |item: &Value| item.get("extras").filter(|it| it.is_object()).map(from_json);
    let nodes = tree["nodes"].as_array().into_iter().flatten().enumerate();
    let nodes = nodes.filter_map(|(index, node)| Some((index, extras_of(node)?))).collect();
    let scene = extras_of(&tree["scenes"][tree["scene"].as_u64().unwrap_or(0) as usize]);
    let names = |mesh: &Value| serde_json::from_value(mesh["extras"]["targetNames"].clone()).unwrap_or_default();
    let target_names = tree["meshes"].as_array().into_iter().flatten().map(names).collect();
    normalize_json(&mut tree);
    let root = serde_json::from_value(tree).map_err(|error| invalid(format_args!("it is not valid glTF ({error})")))?;
    Ok((root, Extras { target_names, nodes, scene }))
}

/// Rewrites what glTF allows and the `gltf` crate does not: empty scenes, channels without a node, WebP and KTX2
/// textures, whole numbers with a decimal point, and any `extras`.
fn normalize_json(tree: &mut Value) {
    fn each<'a>(value: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        value.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    for scene in each(tree, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for channels in each(tree, "animations").filter_map(|clip| clip.get_mut("channels")?.as_array_mut()) {
        channels.retain(|channel| !channel["target"]["node"].is_null());
    }
    for texture in each(tree, "textures") {
        let source = |name: &str| texture.get("extensions")?.get(name)?.get("source").cloned();
        if let Some(source) = source("EXT_texture_webp").or_else(|| source("KHR_texture_basisu")) {
            texture["source"] = source;
        }
    }
    let mut open = vec![tree];
    while let Some(value) = open.pop() {
        match value {
            Value::Array(items) => open.extend(items),
            Value::Object(fields) => {
                fields.remove("extras");
                open.extend(fields.values_mut());
            }
            Value::Number(number) => {
                let whole = number.as_f64().filter(|it| it.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(it));
                whole.into_iter().for_each(|whole| *number = (whole as u32).into());
            }
            _ => {}
        }
    }
}

fn other_version(version: impl std::fmt::Display) -> Diagnostic {
    diagnostic!("it is glTF {version}").help("export it as glTF 2.0")
}
