//! Hashes of the world, by which a replay finds the first frame and the part that differ.

use kumiki::value::{Bytes, Value, to_bytes};
use kumiki::{Field, LayerSettings, Object};
use kumiki_world::values::value_of;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Simulation;

/// It says nothing of the builds, so other code that computes the same gives the same digest.
#[derive(Clone, Default, PartialEq, Field)]
pub struct Digest {
    pub whole: u64,
    /// Two bytes for each part, which is enough to point at one.
    pub parts: Bytes,
}

const ROUTINES: &str = "the coroutines and effects";

impl Digest {
    /// Format 1 hashed the journals of coroutines as they were then, so that part of its digests cannot be compared.
    pub fn matches(&self, recorded: &Self, format: u32, names: &[String]) -> bool {
        let pairs = || self.parts.0.chunks(2).zip(recorded.parts.0.chunks(2)).zip(names);
        let is_alike = || pairs().all(|((now, then), name)| now == then || name == ROUTINES);
        self.whole == recorded.whole || format == 1 && self.parts.0.len() == recorded.parts.0.len() && is_alike()
    }
}

impl Simulation {
    /// The digest, and the names of its parts.
    pub(crate) fn digest(&mut self) -> (Digest, Vec<String>) {
        let mut parts = self.type_hashes();
        let random = self.plugins().iter().filter(|plugin| plugin.is_loaded());
        let random = random.map(|plugin| xxh3_64_with_seed(plugin.name.as_bytes(), plugin.random.state()));
        let random = random.fold(0, u64::wrapping_add);
        let layers = self.world.layers.in_order();
        let layers: Vec<_> =
            layers.map(|(_, it)| (it.name.clone(), without_transient(&it.settings), it.clock.ticks)).collect();
        let others = [
            ("the objects", self.object_hash()),
            ("the scene and its layers", hash(&(self.frame, self.scene.clone(), layers, self.screen_image()))),
            ("the random numbers", random),
            (ROUTINES, hash(&self.routines_outline())),
            ("the sounds", hash(&self.sounds_image())),
        ];
        parts.extend(others.map(|(name, hash)| (name.to_owned(), hash)));
        let whole = parts.iter().fold(0_u64, |whole, (_, hash)| xxh3_64_with_seed(&hash.to_le_bytes(), whole));
        let short = parts.iter().flat_map(|&(_, hash)| (hash as u16).to_le_bytes()).collect();
        (Digest { whole, parts: Bytes(short) }, parts.into_iter().map(|(name, _)| name).collect())
    }

    /// One for each type that has values, by name.
    fn type_hashes(&self) -> Vec<(String, u64)> {
        let (mut hashes, mut forms) = (Vec::new(), Vec::new());
        for (ty, store) in self.world.types.iter() {
            forms.clear();
            for &object in store.tables().iter().flat_map(|&table| self.world.tables[table].objects()) {
                forms.extend(object.index().to_le_bytes());
                forms.push(u8::from(self.world.enabled(object, ty) == Some(true)));
                // Code that panics here does so in the replay too.
                _ = self.world.write_form(object, ty, &mut forms);
            }
            if !forms.is_empty() {
                hashes.push((format!("`{}`", store.name), xxh3_64(&forms)));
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

fn hash(value: &impl Field) -> u64 {
    xxh3_64(&to_bytes(value))
}

/// It matters to saves alone, and the digests in recordings are without it.
fn without_transient(settings: &LayerSettings) -> Value {
    let mut value = value_of(settings);
    if let Value::Record(fields) = &mut value {
        fields.retain(|(name, _)| name != "transient");
    }
    value
}
