//! Hashes of the world, which a replay uses to find the first frame that diverges, and the part that does.

use std::collections::BTreeSet;

use kumiki::value::{Bytes, FieldInfo, Kind, NodeId, Reader, Schema, Value, Writer, to_bytes};
use kumiki::{Field, LayerSettings, Object};
use kumiki_world::Owner;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{Simulation, SnapshotKind};

/// A hash of the simulation state. It ignores builds, so different code with the same results gives the same digest.
#[derive(Clone, Default, PartialEq, Field)]
pub struct Digest {
    pub whole: u64,
    /// Two bytes of each part's hash, which is enough to identify a part that differs.
    pub parts: Bytes,
}

/// The name of the part that has the scene's name and the layers.
pub const SCENE_DIGEST: &str = "the scene and its layers";
const LAYER_SETTINGS: &str = "LayerSettings";
const ROUTINES: &str = "the coroutines and effects";

impl Digest {
    /// Format 1 hashed coroutine journals in their old layout, so that part of its digests cannot be compared.
    pub fn matches(&self, recorded: &Self, format: u32, names: &[String]) -> bool {
        let pairs = || self.parts.0.chunks(2).zip(recorded.parts.0.chunks(2)).zip(names);
        let is_alike = || pairs().all(|((now, then), name)| now == then || name == ROUTINES);
        self.whole == recorded.whole || format == 1 && self.parts.0.len() == recorded.parts.0.len() && is_alike()
    }
}

/// The engine's own types and fields that a digest covers, as paths such as `Transform.position`.
///
/// A recording stores the fields of the engine that made it. A later engine ignores all others, so a built-in component
/// can gain a field and old recordings still match.
#[derive(Clone, Default, Field)]
pub struct DigestFields(pub BTreeSet<String>);

impl DigestFields {
    fn add(&mut self, path: &str, schema: &Schema, node: NodeId) {
        self.0.insert(path.to_owned());
        let mut add_all = |fields: &[FieldInfo]| {
            fields.iter().for_each(|field| self.add(&format!("{path}.{}", field.name), schema, field.node));
        };
        match &schema.unboxed(node).kind {
            Kind::Record { fields, .. } => add_all(fields),
            Kind::Enum { variants, .. } => variants.iter().for_each(|variant| add_all(&variant.fields)),
            &(Kind::Option(item) | Kind::List(item) | Kind::Array { item, .. } | Kind::Map { value: item, .. }) => {
                self.add(path, schema, item);
            }
            _ => {}
        }
    }

    /// Whether every field of this schema is covered, so that its values need no filtering.
    fn covers(&self, root: &str, schema: &Schema) -> bool {
        let mut all = Self::default();
        all.add(root, schema, Schema::ROOT);
        all.0.is_subset(&self.0)
    }

    fn filtered(&self, root: &str, encoded: &[u8]) -> Vec<u8> {
        let mut value = Reader::new(encoded).read_new();
        self.filter(root, &mut value);
        to_bytes(&value)
    }

    fn filter(&self, path: &str, value: &mut Value) {
        match value {
            Value::Record(fields) => fields.retain_mut(|(name, field)| {
                let path = format!("{path}.{name}");
                self.filter(&path, field);
                self.0.contains(&path)
            }),
            Value::Option(Some(inner)) | Value::Variant(_, inner) => self.filter(path, inner),
            Value::List(items) => items.iter_mut().for_each(|item| self.filter(path, item)),
            Value::Map(entries) => entries.iter_mut().for_each(|(_, item)| self.filter(path, item)),
            _ => {}
        }
    }
}

impl Simulation {
    /// All the types and fields that this engine has.
    pub fn digest_fields(&self) -> DigestFields {
        let mut fields = DigestFields::default();
        for (_, store) in self.world.types.iter().filter(|(_, store)| store.definition().owner == Owner::Engine) {
            fields.add(&store.name, &store.definition().schema, Schema::ROOT);
        }
        for part in self.options.subsystems.save_parts.iter().filter(|part| part.digest_name.is_some()) {
            fields.add(part.field, &(part.schema)(), Schema::ROOT);
        }
        fields.add(LAYER_SETTINGS, &Schema::of::<LayerSettings>(), Schema::ROOT);
        fields
    }

    /// The digest, and the names of its parts.
    pub fn digest(&mut self, fields: &DigestFields) -> (Digest, Vec<String>) {
        let random = self.plugins().iter().filter(|plugin| plugin.is_loaded());
        let random = random.map(|plugin| xxh3_64_with_seed(plugin.name.as_bytes(), plugin.random.state()));
        let random = random.fold(0, u64::wrapping_add);
        let layers = self.world.layers.in_order().map(|(_, layer)| {
            let settings = fields.filtered(LAYER_SETTINGS, &to_bytes(&layer.settings));
            (layer.name.clone(), Reader::new(&settings).read_new::<Value>(), layer.clock.ticks)
        });
        let mut scene =
            vec![to_bytes(&self.clock.frame), to_bytes(&self.scene.name), to_bytes(&Vec::from_iter(layers))];
        let mut of_subsystems = Vec::new();
        for part in self.options.subsystems.save_parts.iter().filter(|part| fields.0.contains(part.field)) {
            let (Some(name), mut out) = (part.digest_name, Writer::default()) else { continue };
            (part.save)(self, SnapshotKind::Checkpoint).write(&mut out);
            match (name, fields.filtered(part.field, &out.into_bytes())) {
                (SCENE_DIGEST, encoded) => scene.push(encoded),
                (_, encoded) => of_subsystems.push((name, xxh3_64(&encoded))),
            }
        }
        let of_core = [
            ("the objects", self.object_hash()),
            (SCENE_DIGEST, tuple_hash(&scene)),
            ("the random numbers", random),
            (ROUTINES, xxh3_64(&to_bytes(&self.routines_outline()))),
        ];
        let mut parts = self.type_hashes(fields);
        parts.extend(of_core.into_iter().chain(of_subsystems).map(|(name, hash)| (name.to_owned(), hash)));
        let whole = parts.iter().fold(0_u64, |whole, (_, hash)| xxh3_64_with_seed(&hash.to_le_bytes(), whole));
        let short = parts.iter().flat_map(|&(_, hash)| (hash as u16).to_le_bytes()).collect();
        (Digest { whole, parts: Bytes(short) }, parts.into_iter().map(|(name, _)| name).collect())
    }

    /// One hash for each type that has values, sorted by name.
    fn type_hashes(&self, fields: &DigestFields) -> Vec<(String, u64)> {
        let (mut hashes, mut encodings) = (Vec::new(), Vec::new());
        for (ty, store) in self.world.types.iter().filter(|(_, store)| !store.tables().is_empty()) {
            let is_builtin = store.definition().owner == Owner::Engine;
            if is_builtin && !fields.0.contains(&store.name) {
                continue;
            }
            let has_new_fields = is_builtin && !fields.covers(&store.name, &store.definition().schema);
            encodings.clear();
            for &object in store.tables().iter().flat_map(|&table| self.world.tables[table].objects()) {
                encodings.extend(object.index().to_le_bytes());
                encodings.push(u8::from(self.world.enabled(object, ty) == Some(true)));
                let start = encodings.len();
                // Code that panics here does so in the replay too.
                _ = self.world.encode(object, ty, &mut encodings);
                if has_new_fields {
                    let encoded = fields.filtered(&store.name, &encodings[start..]);
                    encodings.splice(start.., encoded);
                }
            }
            if !encodings.is_empty() {
                hashes.push((format!("`{}`", store.name), xxh3_64(&encodings)));
            }
        }
        hashes.sort_unstable();
        hashes
    }

    fn object_hash(&self) -> u64 {
        let world = &self.world;
        let of_object = |&object: &Object| {
            let (parent, layer) =
                (world.parent(object).unwrap_or_default(), world.layer_of(object).unwrap_or_default());
            let facts = [object.index(), parent.index(), layer.index(), world.is_active(object).into()];
            xxh3_64_with_seed(world.name(object).unwrap_or_default().as_bytes(), xxh3_64(bytemuck::bytes_of(&facts)))
        };
        let objects = world.tables.all().iter().flat_map(|&table| world.tables[table].objects());
        objects.map(of_object).fold(0, u64::wrapping_add)
    }
}

/// The hash of a tuple of these encoded values.
fn tuple_hash(encodings: &[Vec<u8>]) -> u64 {
    let mut out = Writer::default();
    out.record(encodings.len());
    for (index, encoded) in encodings.iter().enumerate() {
        out.name(&index.to_string());
        out.encoded(encoded);
    }
    xxh3_64(&out.into_bytes())
}
