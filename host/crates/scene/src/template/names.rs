//! What the names in a scene or prefab refer to.

use std::cell::RefCell;

use foldhash::HashMap;
use kumiki::{Layer, LayerSettings, Object};
use kumiki_base::{Diagnostic, Result, diagnostic, did_you_mean};
use kumiki_world::values::Names;

use super::Planned;

/// What a handle in a template stands for. It is kept in a handle of generation 0, which no live one has.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Nothing,
    /// An index into the template's objects or layers.
    Inside(usize),
    /// An index into [`super::Template::outside`].
    Outside(usize),
}

impl Target {
    const OUTSIDE: u32 = 1 << 31;

    pub fn of_object(object: Object) -> Self {
        Self::from_index(object.index())
    }

    pub fn of_layer(layer: Layer) -> Self {
        Self::from_index(layer.index())
    }

    pub fn inside(self) -> Option<usize> {
        if let Self::Inside(index) = self { Some(index) } else { None }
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
            Self::OUTSIDE.. => Self::Outside((index - Self::OUTSIDE) as usize),
            _ => Self::Inside(index as usize - 1),
        }
    }

    fn index(self) -> u32 {
        match self {
            Self::Nothing => 0,
            Self::Inside(index) => index as u32 + 1,
            Self::Outside(index) => index as u32 + Self::OUTSIDE,
        }
    }
}

/// A name that is looked for in the world when the objects are made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outside {
    Object(String),
    Layer(String),
}

pub(super) struct Scope<'a> {
    layers: &'a [(String, LayerSettings)],
    /// Each object's name and number of members.
    objects: Vec<(String, usize)>,
    first: HashMap<String, usize>,
    /// Whether the file may name this.
    allows: &'a dyn Fn(&Outside) -> bool,
    /// `the scene` or `the prefab`.
    subject: &'a str,
    outside: RefCell<HashMap<Outside, usize>>,
}

impl<'a> Scope<'a> {
    /// Of objects that share a name, the first in update order counts.
    pub fn new(
        layers: &'a [(String, LayerSettings)],
        objects: &[Planned],
        subject: &'a str,
        allows: &'a dyn Fn(&Outside) -> bool,
    ) -> Self {
        let mut order: Vec<usize> = (0..objects.len()).filter(|&index| !objects[index].name.is_empty()).collect();
        order.sort_by_key(|&index| objects[index].layer);
        let first = order.into_iter().rev().map(|index| (objects[index].name.clone(), index)).collect();
        let objects = objects.iter().map(|object| (object.name.clone(), object.members)).collect();
        Self { layers, objects, first, allows, subject, outside: RefCell::default() }
    }

    /// By name, or by a path into a prefab instance such as `cart/wheel`.
    pub fn find(&self, name: &str) -> Option<usize> {
        let by_path = || name.split_once('/').and_then(|(root, path)| self.member(*self.first.get(root)?, path));
        self.first.get(name).copied().or_else(by_path)
    }

    pub fn member(&self, root: usize, path: &str) -> Option<usize> {
        path.split('/').try_fold(root, |root, name| self.members(root).find(|&index| self.objects[index].0 == name))
    }

    pub fn member_names(&self, root: usize) -> impl Iterator<Item = &str> {
        self.members(root).map(|index| self.objects[index].0.as_str())
    }

    /// What a name means here, when a prefab inside has left it open.
    pub fn adopt(&self, name: &Outside) -> Target {
        self.inside(name).map_or_else(|| self.leave_open(name.clone()), Target::Inside)
    }

    pub fn why_no_object(&self, name: &str) -> Diagnostic {
        let mut names: Vec<&str> = self.first.keys().map(String::as_str).collect();
        names.sort_unstable();
        diagnostic!("{} has no object `{name}`", self.subject).help(did_you_mean(name, names))
    }

    pub fn into_outside(self) -> Vec<Outside> {
        let mut names: Vec<_> = self.outside.into_inner().into_iter().collect();
        names.sort_by_key(|&(_, index)| index);
        names.into_iter().map(|(name, _)| name).collect()
    }

    fn members(&self, root: usize) -> std::ops::RangeInclusive<usize> {
        root + 1..=root + self.objects[root].1
    }

    fn inside(&self, name: &Outside) -> Option<usize> {
        match name {
            Outside::Object(name) => self.find(name),
            Outside::Layer(name) => self.layers.iter().position(|(known, _)| known == name),
        }
    }

    fn resolve(&self, name: Outside) -> Option<Target> {
        self.inside(&name).map(Target::Inside).or_else(|| (self.allows)(&name).then(|| self.leave_open(name)))
    }

    fn leave_open(&self, name: Outside) -> Target {
        let mut outside = self.outside.borrow_mut();
        let next = outside.len();
        Target::Outside(*outside.entry(name).or_insert(next))
    }
}

impl Names for Scope<'_> {
    fn object_named(&self, name: &str) -> Result<Object> {
        self.resolve(Outside::Object(name.to_owned())).map(Target::object).ok_or_else(|| self.why_no_object(name))
    }

    fn layer_named(&self, name: &str) -> Result<Layer> {
        let found = self.resolve(Outside::Layer(name.to_owned())).map(Target::layer);
        found.ok_or_else(|| why_no_layer(self.subject, name, self.layers))
    }
}

pub(super) fn why_no_layer(subject: &str, name: &str, layers: &[(String, LayerSettings)]) -> Diagnostic {
    diagnostic!("{subject} has no layer `{name}`")
        .help(did_you_mean(name, layers.iter().map(|(name, _)| name.as_str())))
}
