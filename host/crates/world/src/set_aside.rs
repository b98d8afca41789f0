//! Data that does not fit the loaded types. It stays with its component, and is included whenever that is stored.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use kumiki::Object;
use kumiki::abi::access::RESOURCES;
use kumiki::value::{Kind, Node, NodeId, Reader, Schema, Value, from_bytes, to_bytes};
use kumiki_base::{Context, Result, diagnostic};

use crate::values::SetAside;
use crate::{TypeKey, World};

pub(crate) type SetAsideParts = foldhash::HashMap<Object, Vec<(TypeKey, SetAside)>>;

/// For each type, the old and new name of each field and variant that any build has renamed with `was`.
pub(crate) type Renames = BTreeMap<String, BTreeSet<(String, String)>>;

impl World {
    pub(crate) fn note_renames(&mut self, ty: TypeKey) {
        self.types.note_former_names(ty);
        let (store, mut pairs) = (&self.types[ty], Vec::new());
        let mut schema = store.definition().schema.clone();
        for_each_name(&mut schema, |name, was| pairs.extend(was.iter().map(|was| (was.clone(), name.to_owned()))));
        if !pairs.is_empty() {
            self.renames.entry(store.name.clone()).or_default().extend(pairs);
        }
    }

    /// Adds each later name of a field or variant to its `was` list, so that a rename can be undone.
    pub(crate) fn with_later_names<'s>(&self, ty: TypeKey, schema: &'s Schema) -> Cow<'s, Schema> {
        let Some(renames) = self.renames.get(&self.types[ty].name) else { return Cow::Borrowed(schema) };
        let mut schema = schema.clone();
        for_each_name(&mut schema, |name, was| {
            was.extend(renames.iter().filter(|it| it.0 == name).map(|it| it.1.clone()))
        });
        Cow::Owned(schema)
    }

    pub(crate) fn set_aside_of(&self, object: Object, ty: TypeKey) -> Option<&SetAside> {
        self.set_aside.get(&object)?.iter().find(|(known, _)| *known == ty).map(|(_, parts)| parts)
    }

    /// Returns the previous set-aside data.
    #[inline]
    pub fn replace_set_aside(&mut self, object: Object, ty: TypeKey, parts: Option<SetAside>) -> Option<SetAside> {
        if parts.is_none() && self.set_aside.is_empty() {
            return None;
        }
        self.types[ty].note_write(self.objects.place(object).map(|(table, _)| table));
        let all = self.set_aside.entry(object).or_default();
        let old = all.iter().position(|(known, _)| *known == ty).map(|place| all.swap_remove(place).1);
        all.extend(parts.map(|parts| (ty, parts)));
        if all.is_empty() {
            self.set_aside.remove(&object);
        }
        old
    }

    /// Appends the encoded component, including its set-aside data. Fails if the result could not be read back.
    pub fn append_stored(&self, object: Object, ty: TypeKey, out: &mut Vec<u8>) -> Result<()> {
        let (start, store) = (out.len(), &self.types[ty]);
        self.encode(object, ty, out)
            .unwrap_or(Ok(()))
            .map_err(|failure| diagnostic!("`{}` panicked {failure}", store.name))?;
        check_depth(&store.definition().schema, &out[start..]).context(format_args!("`{}`", store.name))?;
        if let Some(parts) = self.set_aside_of(object, ty) {
            let mut whole = parts.put_back(Reader::new(&out[start..]).read_new(), &mut Vec::new());
            parts.forget_new_defaults(&mut whole);
            out.truncate(start);
            out.extend(to_bytes(&whole));
        }
        Ok(())
    }

    /// The value of a component, including its set-aside data.
    pub fn stored_value(&self, object: Object, ty: TypeKey) -> Option<Value> {
        let live = self.value(object, ty)?.ok()?;
        Some(match self.set_aside_of(object, ty) {
            Some(parts) => parts.put_back(live, &mut Vec::new()),
            None => live,
        })
    }

    /// Whether the resource is missing or has its default value, so that removing it would lose nothing.
    pub fn is_default_resource(&mut self, ty: TypeKey) -> bool {
        self.stored_value(RESOURCES, ty).is_none_or(|value| value == self.default_value(ty))
    }

    /// Discards the set-aside data that gameplay has overwritten, and adds its paths to [`Self::overwritten`].
    pub fn settle_set_aside(&mut self) {
        let all =
            self.set_aside.iter().flat_map(|(&object, all)| all.iter().map(move |(ty, parts)| (object, *ty, parts)));
        let mut settled = Vec::new();
        for (object, ty, parts) in all.filter(|(.., parts)| !parts.is_safe()) {
            let (Some(Ok(live)), mut lost) = (self.value(object, ty), Vec::new()) else { continue };
            let whole: Value = parts.put_back(live.clone(), &mut lost);
            settled.extend((!lost.is_empty()).then(|| (object, ty, SetAside::between(whole, live), lost)));
        }
        for (object, ty, parts, lost) in settled {
            self.replace_set_aside(object, ty, parts);
            self.overwritten.extend(lost.into_iter().map(|path| (ty, path)));
        }
    }
}

/// Visits the name and the former names of each field and variant.
fn for_each_name(schema: &mut Schema, mut visit: impl FnMut(&str, &mut Vec<String>)) {
    for node in &mut schema.nodes {
        match &mut node.kind {
            Kind::Record { fields, .. } => fields.iter_mut().for_each(|field| visit(&field.name, &mut field.was)),
            Kind::Enum { variants, .. } => variants.iter_mut().for_each(|variant| {
                visit(&variant.name, &mut variant.was);
                variant.fields.iter_mut().for_each(|field| visit(&field.name, &mut field.was));
            }),
            _ => {}
        }
    }
}

/// Fails if the value is nested too deeply for a [`Reader`], which only a recursive type can be.
pub(crate) fn check_depth(schema: &Schema, encoded: &[u8]) -> Result<()> {
    const DEPTH_LIMIT: usize = 512;
    // In a schema, a node's children come after it unless they appeared earlier.
    let leads_back = |(id, node): (NodeId, &Node)| {
        let (Kind::Boxed(inner) | Kind::List(inner) | Kind::Map { value: inner, .. }) = node.kind else { return false };
        inner <= id && matches!(schema.node(inner).kind, Kind::Record { .. } | Kind::Enum { .. } | Kind::Option(_))
    };
    match encoded.len() > DEPTH_LIMIT
        && (0..).zip(&schema.nodes).any(leads_back)
        && from_bytes::<Value>(encoded).is_none()
    {
        true => Err(diagnostic!("a value is nested more than 512 levels deep").help("keep such data in a flat `Vec`")),
        false => Ok(()),
    }
}
