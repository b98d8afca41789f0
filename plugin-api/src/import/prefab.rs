//! Prefabs as plain data.

use super::ImportOutput;
use crate::abi::Slice;
use crate::abi::imports::PREFAB;
use crate::value::to_bytes;
use crate::{Component, Field, Value};

/// The objects of a prefab. Scenes place it and override its values as they do for a prefab in a TOML file.
#[derive(Clone, Debug, PartialEq)]
pub struct PrefabData {
    /// The root comes first.
    pub objects: Vec<PrefabObject>,
}

impl PrefabData {
    /// A prefab that has only its root.
    pub fn new(root: PrefabObject) -> Self {
        Self { objects: vec![root] }
    }

    /// Adds an object, and returns its index for [`PrefabObject::with_parent`].
    pub fn add(&mut self, object: PrefabObject) -> usize {
        self.objects.push(object);
        self.objects.len() - 1
    }
}

impl ImportOutput for PrefabData {
    const KIND: u32 = PREFAB;

    fn parts(&self) -> (Vec<u8>, Vec<Slice<'_, u8>>) {
        (to_bytes(&self.objects), Vec::new())
    }
}

/// One object of a [`PrefabData`].
///
/// When the prefab is imported again, running objects are matched with its objects by name, so distinct names keep
/// them where the game has moved them.
#[derive(Clone, Debug, Default, PartialEq, Field)]
pub struct PrefabObject {
    /// The object's name.
    pub name: String,
    /// The index of its parent. The root, at 0, has none.
    pub parent: usize,
    /// The name or path of a prefab that this object is an instance of, or empty.
    pub prefab: String,
    /// Whether the object begins inactive.
    pub inactive: bool,
    /// The name of each component, and the fields that differ from its default.
    pub components: Vec<(String, Value)>,
}

impl PrefabObject {
    /// A child of the root, with only a `Transform`.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Returns this object with a component, or with the fields of a view.
    #[must_use]
    pub fn with<C: Component>(self, component: C) -> Self {
        self.with_value(C::type_name(), Value::of(&component))
    }

    /// Returns this object with some fields of any plugin's component, such as `"game.Health"`. They are converted as
    /// a scene's are, so text can stand for a color, a variant or the name of another object.
    #[must_use]
    pub fn with_value(mut self, component: impl Into<String>, fields: Value) -> Self {
        self.components.push((component.into(), fields));
        self
    }

    /// Returns this object as a child of the one at this index.
    #[must_use]
    pub fn with_parent(self, parent: usize) -> Self {
        Self { parent, ..self }
    }

    /// Returns this object as an instance of another prefab, whose root's values its components override.
    #[must_use]
    pub fn with_prefab(self, prefab: impl Into<String>) -> Self {
        Self { prefab: prefab.into(), ..self }
    }
}
