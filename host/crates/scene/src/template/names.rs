//! Resolves the object and layer names in a scene or prefab.

use std::cell::{OnceCell, RefCell};
use std::iter::successors;

use foldhash::HashMap;
use kumiki::{Layer, LayerSettings, Object};
use kumiki_base::{Diagnostic, Result, diagnostic, did_you_mean};
use kumiki_world::values::Names;

use super::{ObjectSpec, Template};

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

    pub(crate) fn object(self) -> Object {
        Object::from_parts(self.index(), 0)
    }

    pub(crate) fn layer(self) -> Layer {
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

/// What names are resolved by, of an object in a template that is still being read.
struct Stub {
    name: String,
    members: usize,
    parent: Object,
}

enum Objects<'a> {
    Stubs(Vec<Stub>),
    Of(&'a Template),
}

/// Follows a path of names from the root of a prefab instance. Each is a member of the object before it, or else
/// its child or its descendant. `object` gives a name, a number of members and a parent.
fn find_member<'a>(root: usize, path: &str, object: impl Fn(usize) -> (&'a str, usize, Object)) -> Option<usize> {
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

pub struct Scope<'a> {
    layers: &'a [(String, LayerSettings)],
    objects: Objects<'a>,
    /// The object that each name or id means.
    first: OnceCell<HashMap<String, usize>>,
    /// Whether the file may refer to this external name.
    allows: &'a dyn Fn(&External) -> bool,
    /// `the scene` or `the prefab`.
    subject: &'a str,
    external: RefCell<HashMap<External, usize>>,
}

/// If objects share a name, it means the first in the lowest of the layers that `layer_of` gives.
fn first_by_name(objects: &[ObjectSpec], layer_of: impl Fn(usize) -> usize) -> HashMap<String, usize> {
    let mut order: Vec<usize> = (0..objects.len()).filter(|&index| !objects[index].name.is_empty()).collect();
    order.sort_by_key(|&index| layer_of(index));
    let ids = objects.iter().enumerate().rev().filter_map(|(index, it)| Some((it.id.as_deref()?.to_owned(), index)));
    ids.chain(order.into_iter().rev().map(|index| (objects[index].name.clone(), index))).collect()
}

impl<'a> Scope<'a> {
    pub(super) fn new(
        layers: &'a [(String, LayerSettings)],
        objects: &[ObjectSpec],
        subject: &'a str,
        allows: &'a dyn Fn(&External) -> bool,
    ) -> Self {
        let first = first_by_name(objects, |index| objects[index].layer).into();
        let stubs = objects.iter().map(|it| Stub { name: it.name.clone(), members: it.members, parent: it.parent });
        Self { layers, objects: Objects::Stubs(stubs.collect()), first, allows, subject, external: RefCell::default() }
    }

    /// The names of a complete template. It costs nothing until one is looked up.
    pub fn of(template: &'a Template, allows: &'a dyn Fn(&External) -> bool) -> Self {
        let (objects, external) =
            (Objects::Of(template), RefCell::new(template.external.iter().cloned().zip(0..).collect()));
        Self { layers: &template.layers, objects, first: OnceCell::new(), allows, subject: "the file", external }
    }

    fn first(&self) -> &HashMap<String, usize> {
        self.first.get_or_init(|| match self.objects {
            Objects::Of(it) => first_by_name(&it.objects, |at| it.origin_of(at).and_then(|it| it.layer).unwrap_or(0)),
            Objects::Stubs(_) => HashMap::default(),
        })
    }

    fn object(&self, index: usize) -> (&str, usize, Object) {
        match &self.objects {
            Objects::Stubs(all) => (&all[index].name, all[index].members, all[index].parent),
            Objects::Of(Template { objects: all, .. }) => (&all[index].name, all[index].members, all[index].parent),
        }
    }

    /// By name or id, or by a path into a prefab instance such as `cart/wheel`.
    pub fn find(&self, name: &str) -> Option<usize> {
        let by_path = || name.split_once('/').and_then(|(root, path)| self.member(*self.first().get(root)?, path));
        self.first().get(name).copied().or_else(by_path)
    }

    pub fn member(&self, root: usize, path: &str) -> Option<usize> {
        find_member(root, path, |index| self.object(index))
    }

    pub fn member_names(&self, root: usize) -> impl Iterator<Item = &str> {
        (root + 1..=root + self.object(root).1).map(|index| self.object(index).0)
    }

    /// Resolves a name that is external to a nested prefab.
    pub fn resolve_nested(&self, name: &External) -> Target {
        self.internal(name).map_or_else(|| self.add_external(name.clone()), Target::Internal)
    }

    pub fn unknown_object_error(&self, name: &str) -> Diagnostic {
        let mut names: Vec<&str> = self.first().keys().map(String::as_str).collect();
        names.sort_unstable();
        diagnostic!("{} has no object `{name}`", self.subject).help(did_you_mean(name, names))
    }

    pub fn into_external(self) -> Vec<External> {
        let mut names: Vec<_> = self.external.into_inner().into_iter().collect();
        names.sort_by_key(|&(_, index)| index);
        names.into_iter().map(|(name, _)| name).collect()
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

    pub fn add_external(&self, name: External) -> Target {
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

impl Template {
    /// The shortest path that leads from the root of a prefab instance to one of its members.
    pub fn member_path(&self, root: usize, index: usize) -> Option<String> {
        let name = Some(&self.objects[index].name).filter(|name| !name.is_empty())?;
        if self.member(root, name) == Some(index) {
            return Some(name.clone());
        }
        let parent = Target::of_object(self.objects[index].parent).internal();
        let outer = [self.objects[index].owner, parent].into_iter().flatten().filter(|&it| it > root && it < index);
        let mut paths = outer.filter_map(|outer| Some(format!("{}/{name}", self.member_path(root, outer)?)));
        paths.find(|path| self.member(root, path) == Some(index))
    }

    pub(crate) fn member(&self, root: usize, path: &str) -> Option<usize> {
        find_member(root, path, |index| {
            let object = &self.objects[index];
            (&object.name, object.members, object.parent)
        })
    }
}
