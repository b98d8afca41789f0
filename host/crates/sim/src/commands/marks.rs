//! Lifecycle state: which behaviors have started, and which components each plugin's hooks have been notified of.

use fixedbitset::FixedBitSet;
use kumiki::Object;
use kumiki_world::{TypeKey, TypeMask};

use crate::plugins::registry::PluginId;

/// A set of objects, by index. An object leaves every set before its index is used again.
#[derive(Clone, Default)]
pub struct ObjectSet(FixedBitSet);

impl ObjectSet {
    #[inline]
    pub fn contains(&self, object: Object) -> bool {
        self.0.contains(object.index() as usize)
    }

    /// One bit for each index, without trailing zeros.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::from_iter(self.0.as_slice().iter().flat_map(|word| word.to_le_bytes()));
        bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        bytes
    }

    pub fn add_bytes(&mut self, bytes: &[u8]) {
        let word = |chunk: &[u8]| chunk.iter().rfold(0, |word, &byte| word << 8 | usize::from(byte));
        let words = bytes.chunks(size_of::<usize>()).map(word);
        self.0.union_with(&FixedBitSet::with_capacity_and_blocks(bytes.len() * 8, words));
    }

    pub fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        let gone = Vec::from_iter(self.0.ones().filter(|&index| !is_kept(index as u32)));
        gone.into_iter().for_each(|index| self.0.remove(index));
    }

    /// Returns whether the object was newly inserted.
    pub fn insert(&mut self, object: Object) -> bool {
        let is_new = !self.contains(object);
        self.0.grow((object.index() as usize + 1).next_power_of_two());
        self.0.insert(object.index() as usize);
        is_new
    }

    /// Returns whether the object was in the set.
    pub fn remove(&mut self, object: Object) -> bool {
        let was_there = self.contains(object);
        if was_there {
            self.0.remove(object.index() as usize);
        }
        was_there
    }
}

/// The lifecycle state of one type's components. It survives reloading and unloading plugins.
#[derive(Default)]
pub struct TypeLifecycle {
    pub started: ObjectSet,
    /// For each plugin with hooks, the objects whose component it has been notified of.
    pub notified: Vec<(PluginId, ObjectSet)>,
}

impl TypeLifecycle {
    pub fn notified(&mut self, plugin: PluginId) -> &mut ObjectSet {
        let index = self.notified.iter().position(|&(known, _)| known == plugin).unwrap_or_else(|| {
            self.notified.push((plugin, ObjectSet::default()));
            self.notified.len() - 1
        });
        &mut self.notified[index].1
    }
}

/// Indexed by type. A type that has never had a callback has no entry, so adding and removing it costs nothing here.
#[derive(Default)]
pub struct Lifecycles {
    types: Vec<Option<TypeLifecycle>>,
    /// The types that have ever had a lifecycle callback.
    pub watched: TypeMask,
    /// Scratch lists, reused to avoid allocations.
    pub spare_types: Vec<TypeKey>,
    pub spare_objects: Vec<Object>,
}

impl Lifecycles {
    #[inline]
    pub fn get(&self, ty: TypeKey) -> Option<&TypeLifecycle> {
        self.types.get(ty.index())?.as_ref()
    }

    pub fn watch(&mut self, ty: TypeKey) -> &mut TypeLifecycle {
        if self.types.len() <= ty.index() {
            self.types.resize_with(ty.index() + 1, || None);
        }
        self.watched.insert(ty);
        self.types[ty.index()].get_or_insert_default()
    }

    /// Empties every set. The types stay watched.
    pub fn clear(&mut self) {
        self.types.iter_mut().flatten().for_each(|marks| *marks = TypeLifecycle::default());
    }

    pub fn retype(&mut self, from: TypeKey, to: TypeKey) {
        let Some(old) = self.types.get_mut(from.index()).and_then(Option::take) else { return };
        let new = self.watch(to);
        new.started.0.union_with(&old.started.0);
        for (plugin, notified) in old.notified {
            new.notified(plugin).0.union_with(&notified.0);
        }
    }
}
