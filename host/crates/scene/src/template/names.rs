//! Resolves the object and layer names in a scene or prefab.

use std::cell::RefCell;
use std::iter::successors;

use foldhash::HashMap;
use kumiki::{Layer, LayerSettings, Object};
use kumiki_base::{Diagnostic, Result, diagnostic, did_you_mean};
use kumiki_world::values::Names;

use super::ObjectSpec;

/// What a handle in a template refers to. It is stored as a handle of generation 0, which no live handle has.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Nothing,
    /// An index into the template's objects or layers.
    Internal(usize),
    /// An index into [`super::Template::external`].
    External(usize),
}

impl Target {
    const EXTERNAL: u32 = 1 << 31;

    pub fn of_object(object: Object) -> Self {
        Self::from_index(object.index())
    }

    pub fn of_layer(layer: Layer) -> Self {
        Self::from_index(layer.index())
    }

    pub fn internal(self) -> Option<usize> {
        if let Self::Internal(index) = self { Some(index) } else { None }
    }

    pub(super) fn object(self) -> Object {
        Object::from_parts(self.index(), 0)
    }

    pub(super) fn layer(self) -> Layer {
        Layer::from_parts(self.index(), 0)
    }

    fn from_index(index: u32) -> Self {
        match index {
            0 => Self::Nothing,
            Self::EXTERNAL.. => Self::External((index - Self::EXTERNAL) as usize),
            _ => Self::Internal(index as usize - 1),
        }
    }

    fn index(self) -> u32 {
        match self {
            Self::Nothing => 0,
            Self::Internal(index) => index as u32 + 1,
            Self::External(index) => index as u32 + Self::EXTERNAL,
        }
    }
}

/// A name that is looked up in the world when the template is instantiated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum External {
    Object(String),
    Layer(String),
}

struct Member {
    name: String,
    members: usize,
    parent: Object,
}

/// Follows a path of names from the root of a prefab instance. Each is a member of the object before it, or else
/// its child or its descendant. `object` gives a name, a number of members and a parent.
pub(super) fn find_member<'a>(
    root: usize,
    path: &str,
    object: impl Fn(usize) -> (&'a str, usize, Object),
) -> Option<usize> {
    let all = root + 1..=root + object(root).1;
    let object = &object;
    let named = |name| all.clone().filter(move |&index| object(index).0 == name);
    let parent = |&index: &usize| Target::of_object(object(index).2).internal().filter(|it| all.contains(it));
    let below = |outer: usize, name| {
        let is_member = |index: &usize| (outer + 1..=outer + object(outer).1).contains(index);
        // The limit ends a cycle, which is reported elsewhere.
        let is_descendant =
            |&index: &usize| successors(parent(&index), parent).take(object(root).1).any(|it| it == outer);
        let is_child = |index: &usize| parent(index) == Some(outer);
        (named(name).find(is_member)).or_else(|| named(name).find(is_child)).or_else(|| named(name).find(is_descendant))
    };
    path.split('/').try_fold(root, below).or_else(|| named(path).next())
}

pub(super) struct Scope<'a> {
    layers: &'a [(String, LayerSettings)],
    /// Without their components.
    objects: Vec<Member>,
    first: HashMap<String, usize>,
    /// Whether the file may refer to this external name.
    allows: &'a dyn Fn(&External) -> bool,
    /// `the scene` or `the prefab`.
    subject: &'a str,
    external: RefCell<HashMap<External, usize>>,
}

impl<'a> Scope<'a> {
    /// If objects share a name, it resolves to the first in update order.
    pub fn new(
        layers: &'a [(String, LayerSettings)],
        objects: &[ObjectSpec],
        subject: &'a str,
        allows: &'a dyn Fn(&External) -> bool,
    ) -> Self {
        let mut order: Vec<usize> = (0..objects.len()).filter(|&index| !objects[index].name.is_empty()).collect();
        order.sort_by_key(|&index| objects[index].layer);
        let first = order.into_iter().rev().map(|index| (objects[index].name.clone(), index)).collect();
        let objects =
            objects.iter().map(|it| Member { name: it.name.clone(), members: it.members, parent: it.parent }).collect();
        Self { layers, objects, first, allows, subject, external: RefCell::default() }
    }

    /// By name, or by a path into a prefab instance such as `cart/wheel`.
    pub fn find(&self, name: &str) -> Option<usize> {
        let by_path = || name.split_once('/').and_then(|(root, path)| self.member(*self.first.get(root)?, path));
        self.first.get(name).copied().or_else(by_path)
    }

    pub fn member(&self, root: usize, path: &str) -> Option<usize> {
        find_member(root, path, |index| {
            let Member { name, members, parent } = &self.objects[index];
            (name, *members, *parent)
        })
    }

    pub fn member_names(&self, root: usize) -> impl Iterator<Item = &str> {
        self.members(root).map(|index| self.objects[index].name.as_str())
    }

    /// Resolves a name that is external to a nested prefab.
    pub fn resolve_nested(&self, name: &External) -> Target {
        self.internal(name).map_or_else(|| self.add_external(name.clone()), Target::Internal)
    }

    pub fn unknown_object_error(&self, name: &str) -> Diagnostic {
        let mut names: Vec<&str> = self.first.keys().map(String::as_str).collect();
        names.sort_unstable();
        diagnostic!("{} has no object `{name}`", self.subject).help(did_you_mean(name, names))
    }

    pub fn into_external(self) -> Vec<External> {
        let mut names: Vec<_> = self.external.into_inner().into_iter().collect();
        names.sort_by_key(|&(_, index)| index);
        names.into_iter().map(|(name, _)| name).collect()
    }

    fn members(&self, root: usize) -> std::ops::RangeInclusive<usize> {
        root + 1..=root + self.objects[root].members
    }

    fn internal(&self, name: &External) -> Option<usize> {
        match name {
            External::Object(name) => self.find(name),
            External::Layer(name) => self.layers.iter().position(|(known, _)| known == name),
        }
    }

    fn resolve(&self, name: External) -> Option<Target> {
        self.internal(&name).map(Target::Internal).or_else(|| (self.allows)(&name).then(|| self.add_external(name)))
    }

    fn add_external(&self, name: External) -> Target {
        let mut external = self.external.borrow_mut();
        let next = external.len();
        Target::External(*external.entry(name).or_insert(next))
    }
}

impl Names for Scope<'_> {
    fn object_named(&self, name: &str) -> Result<Object> {
        self.resolve(External::Object(name.to_owned()))
            .map(Target::object)
            .ok_or_else(|| self.unknown_object_error(name))
    }

    fn layer_named(&self, name: &str) -> Result<Layer> {
        let found = self.resolve(External::Layer(name.to_owned())).map(Target::layer);
        found.ok_or_else(|| unknown_layer_error(self.subject, name, self.layers))
    }
}

pub(super) fn unknown_layer_error(subject: &str, name: &str, layers: &[(String, LayerSettings)]) -> Diagnostic {
    diagnostic!("{subject} has no layer `{name}`")
        .help(did_you_mean(name, layers.iter().map(|(name, _)| name.as_str())))
}
