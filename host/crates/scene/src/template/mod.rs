//! Scene and prefab templates. A file is fully read and validated, with its prefabs expanded, before the world changes.

mod components;
mod layers;
mod names;
mod paths;
mod prefab_cache;
mod reader;
mod scan;

use std::rc::Rc;
use std::sync::Arc;

use kumiki::value::{Reader, Value, to_bytes};
use kumiki::{Asset, Color, Layer, LayerSettings, Mesh, Object, Shape};
use kumiki_assets::Source;
use kumiki_base::Diagnostic;
use kumiki_world::values::for_each_leaf;
pub(crate) use names::Scope;
pub use names::{External, Target};
pub use paths::{is_prefab, prefab_file, scene_file};
pub use prefab_cache::{PrefabCache, TemplateContext, prefab_changes};
pub use reader::PREFAB_OBJECT_LIMIT;
pub(crate) use reader::read_again;
pub(crate) use scan::persistent_names;
pub use scan::{ScannedFile, scan_all};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::documents::BlockId;

/// The objects that a file describes. The handles in it are [`Target`]s until it is instantiated.
#[derive(Clone, Default)]
pub struct Template {
    /// A prefab has none.
    pub layers: Vec<(String, LayerSettings)>,
    /// A prefab's root comes first.
    pub objects: Vec<ObjectSpec>,
    /// The objects that the file itself declares, in the order of `objects`.
    pub origins: Vec<Origin>,
    /// The objects and layers that the file refers to but does not declare.
    pub external: Vec<External>,
    /// The first reference to each asset, including prefabs.
    pub asset_refs: Vec<AssetRef>,
    /// Each type that no loaded plugin declares, and a warning about it.
    pub absent: Vec<(String, Diagnostic)>,
    /// Errors in the mods' overrides. The template is usable without the faulty parts.
    pub mod_errors: Vec<Diagnostic>,
    /// For a prefab, its nesting depth, counting itself.
    pub depth: usize,
    pub is_placeholder: bool,
}

/// An object that the file itself declares. The objects between it and the next origin are members of its prefab.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin {
    /// An index into the template's objects.
    pub index: usize,
    /// Which `[[object]]` it is. `None` for a prefab root that is written as top-level keys.
    pub ordinal: Option<usize>,
    pub block: BlockId,
    pub prefab: Option<Asset>,
    /// The layer that its own `layer` key names.
    pub layer: Option<usize>,
}

#[derive(Clone, Default, PartialEq)]
pub struct ObjectSpec {
    pub name: String,
    /// What its own file calls it where the name is not enough.
    pub id: Option<Box<str>>,
    /// An index into the scene's layers.
    pub layer: usize,
    pub parent: Object,
    /// The root of the innermost prefab instance that this object is a member of.
    pub owner: Option<usize>,
    /// The number of members in the prefab instance that this object is the root of. They follow it directly.
    pub members: usize,
    pub active: bool,
    /// In the order written.
    pub components: Vec<Rc<ComponentSpec>>,
    pub disabled: Vec<String>,
    /// The saved content hash of an object that is in a save but no longer in the file.
    pub saved_content: Option<u64>,
}

/// One component's value in a file. The instances of a prefab share it.
#[derive(PartialEq)]
pub struct ComponentSpec {
    pub type_name: String,
    /// As a tree, the value would take ten times the memory.
    pub encoded: Box<[u8]>,
    /// Handles differ between instances, so `encoded` cannot then be used as it is.
    pub has_handles: bool,
    /// Excludes handles, which change whenever an object is inserted before their targets.
    pub hash: u64,
}

#[derive(Clone)]
pub struct AssetRef {
    pub asset: Asset,
    /// The field that names it, such as `Model.path`, or `prefab`.
    pub field: String,
    pub source: Arc<Source>,
    pub offset: usize,
}

impl AssetRef {
    pub fn is_plugin_field(&self) -> bool {
        self.field.starts_with(char::is_lowercase) && self.field.contains('.')
    }
}

impl ComponentSpec {
    pub fn new(type_name: String, mut value: Value) -> Rc<Self> {
        let mut has_handles = false;
        for_each_leaf(&mut value, &mut |leaf| has_handles |= matches!(leaf, Value::Object(_) | Value::Layer(_)));
        let mut component = Self { type_name, encoded: to_bytes(&value).as_slice().into(), has_handles, hash: 0 };
        let blanked = has_handles.then(|| to_bytes(&component.with_handles(|_| Object::NONE, |_| Layer::NONE)));
        let seed = xxh3_64(component.type_name.as_bytes());
        component.hash = xxh3_64_with_seed(blanked.as_deref().unwrap_or(&component.encoded), seed);
        Rc::new(component)
    }

    pub fn value(&self) -> Value {
        Reader::new(&self.encoded).read_new()
    }

    /// Returns the value with its handles remapped.
    pub fn with_handles(&self, object: impl Fn(Object) -> Object, layer: impl Fn(Layer) -> Layer) -> Value {
        let mut value = self.value();
        for_each_leaf(&mut value, &mut |leaf| match leaf {
            Value::Object(handle) => *handle = object(*handle),
            Value::Layer(handle) => *handle = layer(*handle),
            _ => {}
        });
        value
    }
}

impl ObjectSpec {
    /// A hash of its components.
    pub fn content(&self) -> u64 {
        let mix = |hash: u64, component: &Rc<ComponentSpec>| xxh3_64_with_seed(&component.hash.to_le_bytes(), hash);
        self.saved_content.unwrap_or_else(|| self.components.iter().fold(0, mix))
    }

    pub fn component(&self, type_name: &str) -> Option<&Rc<ComponentSpec>> {
        self.components.iter().find(|component| component.type_name == type_name)
    }
}

impl Template {
    /// The magenta cube that replaces a prefab that has never loaded successfully.
    fn placeholder(name: &str) -> Self {
        let mesh = to_bytes(&Mesh::new(Shape::Cube, Color::hex(0xff00ff)));
        let components = [("Transform", Value::Keep), ("Mesh", Reader::new(&mesh).read_new())];
        let components = components.map(|(name, value)| ComponentSpec::new(name.to_owned(), value)).into();
        let root = ObjectSpec { name: name.to_owned(), active: true, components, ..ObjectSpec::default() };
        Self { objects: vec![root], is_placeholder: true, ..Self::default() }
    }

    pub fn is_equivalent(&self, other: &Self) -> bool {
        (&self.layers, &self.objects, &self.external, &self.origins)
            == (&other.layers, &other.objects, &other.external, &other.origins)
    }

    /// The object and its ancestors, as far as they are in the file.
    pub fn self_and_ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| Target::of_object(self.objects[index].parent).internal())
    }

    /// The origin of this object, or of the prefab instance that it is a member of. Returns `None` for a placeholder.
    pub fn origin_of(&self, index: usize) -> Option<Origin> {
        let origin = self.origins[..self.origins.partition_point(|origin| origin.index <= index)].last().copied();
        origin.filter(|_| self.objects[index].saved_content.is_none())
    }
}
