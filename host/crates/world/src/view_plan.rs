//! Views: one plugin's declaration of some fields of another's type, bound by field name.
#![expect(unsafe_code, reason = "copies fields between two layouts")]

use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::rc::Rc;

use foldhash::HashSet;
use kumiki::Asset;
use kumiki::value::{FieldInfo, Kind, Reader, Schema, Value, Writer, to_bytes};
use kumiki_base::{Diagnostic, Failure, diagnostic};

use crate::storage::copy_value;
use crate::values::{
    Change, Conformer, NoNames, Shape, Step, merge, missing_field, same_encoding, same_layout, show_path,
};
use crate::{Definition, TypeKey, World};

/// How a plugin's declaration of a type reaches the values.
#[derive(Clone)]
pub enum Route {
    /// The layouts are the same, so a pointer will do.
    Direct,
    Copy(Rc<ViewPlan>),
    /// Holds the reason.
    Unbound(Rc<Diagnostic>),
}

pub struct ViewPlan {
    view: Rc<Definition>,
    owner: Rc<Definition>,
    /// The fields whose bytes are copied: the offset in the view, the offset in the owner, and the size.
    plain: Vec<(usize, usize, usize)>,
    /// If either side is foreign, the scalars in `plain` that not all bytes are a value of. Each has its field's name, and
    /// its offsets in the view and in the owner.
    checked: Vec<(String, [usize; 2], Shape)>,
    converted: Converted,
    /// Every field of the view is in `plain`, and may own memory. None of its plugin's code creates or drops such a view.
    is_lent: bool,
}

/// The fields that are copied through the value encoding, because only their owner's code may touch them.
enum Converted {
    Nothing,
    /// Fields that both sides encode alike, so that their bytes are passed on as they are.
    Alike(Vec<String>),
    /// Each field's name in the view and in the owner.
    Fields(Vec<(String, String)>),
    Whole,
}

/// The state that a write-back compares with, so that it writes only what changed.
pub enum ViewCopy {
    /// A record of the fields that are alike.
    Encoded(Vec<u8>),
    Converted {
        whole: Value,
        before: Value,
    },
}

/// A value that cannot be converted between a type and its view.
pub struct Mismatch {
    pub field: String,
    pub why: Diagnostic,
}

pub enum ViewError {
    Panic(Failure),
    /// One side has a value that the other cannot hold, such as a variant that it lacks.
    Mismatch(Mismatch),
}

impl From<Failure> for ViewError {
    fn from(failure: Failure) -> Self {
        Self::Panic(failure)
    }
}

impl World {
    /// Records a view error, to be reported later.
    #[inline(always)]
    pub fn note_view_error<T>(&mut self, ty: TypeKey, outcome: Result<T, ViewError>) -> Option<T> {
        outcome.map_err(|error| self.add_view_error(ty, error)).ok()
    }

    #[cold]
    fn add_view_error(&mut self, ty: TypeKey, error: ViewError) {
        match error {
            ViewError::Panic(failure) => _ = self.note_fault::<()>(ty, Err(failure)),
            ViewError::Mismatch(why) => self.mismatches.push((ty, why)),
        }
    }
}

impl Route {
    /// On failure, returns the path of the offending field and what is wrong with it.
    pub fn between(view: &Rc<Definition>, owner: &Rc<Definition>) -> Result<Self, (String, &'static str)> {
        let (ours, theirs) = (&view.schema, &owner.schema);
        let to_check = |node| {
            let mut leaves = Vec::new();
            (view.is_foreign || owner.is_foreign).then(|| Shape::of(ours, node, 0, &mut leaves));
            leaves.into_iter().filter(|(_, leaf)| leaf.needs_check() || *leaf == Shape::Asset)
        };
        if Rc::ptr_eq(view, owner)
            || view.has_layout_of(Schema::ROOT, owner, Schema::ROOT) && to_check(Schema::ROOT).next().is_none()
        {
            return Ok(Self::Direct);
        }
        let check = |name: &str, view_node, owner_node| match missing_field((ours, view_node), (theirs, owner_node)) {
            Some((path, why)) => Err(([name.to_owned()].into_iter().chain(path).collect::<Vec<_>>().join("."), why)),
            None => Ok(()),
        };
        // Strings and lists can be lent only to a view that its plugin neither creates nor drops, and only once each.
        let can_lend = |fields: &[FieldInfo], owned: &[FieldInfo]| {
            let mut lent = HashSet::default();
            view.has_layout_of(Schema::ROOT, view, Schema::ROOT)
                && fields.iter().all(|field| {
                    counterpart(field, owned).is_some_and(|other| {
                        lent.insert(&other.name) && view.has_layout_of(field.node, owner, other.node)
                    })
                })
        };
        // The offsets of a boxed value's fields are behind its pointer.
        let is_boxed = [ours, theirs].iter().any(|it| matches!(it.node(Schema::ROOT).kind, Kind::Boxed(_)));
        let (mut is_lent, mut checked) = (false, Vec::new());
        let (mut plain, mut names, mut are_alike) = (Vec::new(), Vec::new(), true);
        let converted = match (&ours.unboxed(Schema::ROOT).kind, &theirs.unboxed(Schema::ROOT).kind) {
            (Kind::Record { fields, .. }, Kind::Record { fields: owned, .. }) => {
                is_lent = !is_boxed && can_lend(fields, owned);
                for field in fields {
                    let other = counterpart(field, owned).ok_or_else(|| (field.name.clone(), "is not there"))?;
                    check(&field.name, field.node, other.node)?;
                    if is_lent || !is_boxed && same_layout((ours, field.node), (theirs, other.node), false) {
                        let at = |(at, leaf)| (field.name.clone(), [field.offset + at, other.offset + at], leaf);
                        checked.extend(to_check(field.node).map(at));
                        plain.push((field.offset, other.offset, ours.node(field.node).size));
                    } else {
                        names.push((field.name.clone(), other.name.clone()));
                        are_alike &=
                            field.name == other.name && same_encoding((ours, field.node), (theirs, other.node));
                    }
                }
                match (names.is_empty(), are_alike) {
                    (true, _) => Converted::Nothing,
                    (false, true) => Converted::Alike(names.into_iter().map(|(name, _)| name).collect()),
                    (false, false) => Converted::Fields(names),
                }
            }
            _ => check(&ours.node(Schema::ROOT).name, Schema::ROOT, Schema::ROOT).map(|()| Converted::Whole)?,
        };
        Ok(Self::Copy(Rc::new(ViewPlan {
            view: Rc::clone(view),
            owner: Rc::clone(owner),
            plain,
            checked,
            converted,
            is_lent,
        })))
    }
}

/// Either side may have renamed the field.
fn counterpart<'a>(field: &FieldInfo, owned: &'a [FieldInfo]) -> Option<&'a FieldInfo> {
    let renamed = |other: &&FieldInfo| other.was.contains(&field.name) || field.was.contains(&other.name);
    owned.iter().find(|other| other.name == field.name).or_else(|| owned.iter().find(renamed))
}

impl ViewPlan {
    #[inline]
    pub fn view(&self) -> &Definition {
        &self.view
    }

    /// Whether a view that was only read still has to be passed to [`Self::finish`].
    #[inline]
    pub fn needs_drop(&self) -> bool {
        !self.is_lent && self.view.needs_drop()
    }

    /// Makes a view of `owner` in `place`.
    ///
    /// # Safety
    /// `owner` is a valid value that nobody is writing. `place` has room for a view, and holds one unless this fails.
    #[inline(always)]
    pub unsafe fn load(&self, place: NonNull<u8>, owner: NonNull<u8>) -> Result<Option<Box<ViewCopy>>, ViewError> {
        // SAFETY: as the caller promises; `between` paired only fields of one layout.
        unsafe {
            self.check(owner, 1)?;
            let copy = if self.is_lent { None } else { self.load_converted(place, owner)? };
            for &(to, from, size) in &self.plain {
                copy_value(owner.add(from), place.add(to), size);
            }
            Ok(copy)
        }
    }

    /// # Safety
    /// `value` is an initialized view, or with a `side` of 1 an owner.
    #[inline(always)]
    unsafe fn check(&self, value: NonNull<u8>, side: usize) -> Result<(), ViewError> {
        for (field, offsets, leaf) in &self.checked {
            // SAFETY: as the caller promises; the schema has this scalar there.
            let bytes =
                unsafe { std::slice::from_raw_parts(value.add(offsets[side]).as_ptr(), leaf.size().unwrap_or(0)) };
            let is_invented = |bits: &[u8; 4]| *leaf == Shape::Asset && !Asset::is_valid(u32::from_le_bytes(*bits));
            if !leaf.is_valid(bytes) || bytes.first_chunk().is_some_and(is_invented) {
                return Err(invalid_value([&self.view, &self.owner][side], field));
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Self::load`]. This does the same, except for the plain fields.
    #[inline(never)]
    unsafe fn load_converted(
        &self,
        place: NonNull<u8>,
        owner: NonNull<u8>,
    ) -> Result<Option<Box<ViewCopy>>, ViewError> {
        // SAFETY: as the caller promises.
        unsafe {
            if matches!(self.converted, Converted::Nothing) {
                return Ok(self.view.create(place, &[]).map(|_| None)?);
            }
            if let Converted::Alike(names) = &self.converted {
                let fields =
                    fields_of(&self.owner, owner, |name, _| names.iter().any(|it| it == name))?.unwrap_or_default();
                self.view.create(place, &fields)?;
                return Ok(Some(Box::new(ViewCopy::Encoded(fields))));
            }
            let whole = self.select(self.owner.to_value(owner)?, |(_, owned)| owned, |(viewed, _)| viewed);
            self.view.create(place, &fitted(whole.clone(), &self.view, &self.view)?)?;
            let before = self.view.to_value(place).inspect_err(|_| _ = self.view.drop_value(place))?;
            Ok(Some(Box::new(ViewCopy::Converted {
                whole,
                before: self.select(before, |(name, _)| name, |(name, _)| name),
            })))
        }
    }

    /// Gives `owner` the fields of a view that its plugin has made. The view must still be dropped.
    ///
    /// # Safety
    /// Both are valid values that nobody else is using.
    #[inline(always)]
    pub unsafe fn move_fields(&self, view: NonNull<u8>, owner: NonNull<u8>) -> Result<(), ViewError> {
        // SAFETY: as the caller promises. Swapping fields of one layout leaves both values valid.
        unsafe {
            if !(self.is_lent && self.view.needs_drop()) {
                return self.store(view, owner, None);
            }
            for &(from, to, size) in &self.plain {
                let [view, owner] = [view.add(from), owner.add(to)].map(|it| it.cast::<MaybeUninit<u8>>().as_ptr());
                std::ptr::swap_nonoverlapping(view, owner, size);
            }
        }
        Ok(())
    }

    /// Writes the fields of `view` to `owner`: all of them, or with a `copy` those that have changed since.
    ///
    /// # Safety
    /// Both are valid values that nobody else is using. A view that owns memory was made of `owner` by [`Self::load`].
    #[inline(always)]
    unsafe fn store(&self, view: NonNull<u8>, owner: NonNull<u8>, copy: Option<&ViewCopy>) -> Result<(), ViewError> {
        // SAFETY: as the caller promises; `between` paired only fields of one layout.
        unsafe {
            self.check(view, 0)?;
            for &(from, to, size) in &self.plain {
                copy_value(view.add(from), owner.add(to), size);
            }
            if matches!(self.converted, Converted::Nothing) { Ok(()) } else { self.store_converted(view, owner, copy) }
        }
    }

    /// # Safety
    /// As for [`Self::store`]. This does the same, except for the plain fields.
    #[inline(never)]
    unsafe fn store_converted(
        &self,
        view: NonNull<u8>,
        owner: NonNull<u8>,
        copy: Option<&ViewCopy>,
    ) -> Result<(), ViewError> {
        // SAFETY: as the caller promises.
        unsafe {
            if let Converted::Alike(names) = &self.converted {
                let is_changed = |name: &str, now: &[u8]| match copy {
                    Some(ViewCopy::Encoded(before)) => field_in(before, name) != Some(now),
                    _ => true,
                };
                let changed = fields_of(&self.view, view, |name, now| {
                    names.iter().any(|it| it == name) && is_changed(name, now)
                })?;
                return Ok(changed.map_or(Ok(()), |changed| self.owner.read(owner, &changed).map(drop))?);
            }
            let mut after = self.select(self.view.to_value(view)?, |(name, _)| name, |(name, _)| name);
            if let Some(ViewCopy::Converted { whole, before }) = copy {
                if *before == after {
                    return Ok(());
                }
                after = merge(whole, before, after);
                if let Value::Record(fields) = &mut after {
                    fields.retain(|(name, value)| whole.field(name) != Some(value));
                }
            }
            let changed = self.select(after, |(viewed, _)| viewed, |(_, owned)| owned);
            Ok(self.owner.read(owner, &fitted(changed, &self.owner, &self.view)?).map(drop)?)
        }
    }

    /// Drops a view that [`Self::load`] made. If `owner` is given, first writes the view's changes to it.
    ///
    /// # Safety
    /// Both are valid values that nobody else is using. A view that owns memory was made of `owner` by [`Self::load`].
    /// The view is not used again.
    #[inline(always)]
    pub unsafe fn finish(
        &self,
        view: NonNull<u8>,
        owner: Option<NonNull<u8>>,
        copy: Option<&ViewCopy>,
    ) -> Result<(), ViewError> {
        // SAFETY: as the caller promises.
        unsafe {
            let stored = owner.map_or(Ok(()), |owner| self.store(view, owner, copy));
            if self.is_lent { stored } else { stored.and(self.view.drop_value(view).map_err(ViewError::Panic)) }
        }
    }

    /// Renames the fields of an encoded value from the owner's names to the view's.
    pub fn relabel(&self, encoded: &[u8]) -> Vec<u8> {
        let mut value: Value = Reader::new(encoded).read_new();
        let roots = [&self.view, &self.owner].map(|definition| &definition.schema.unboxed(Schema::ROOT).kind);
        if let (Value::Record(given), [Kind::Record { fields, .. }, Kind::Record { fields: owned, .. }]) =
            (&mut value, roots)
        {
            for (name, _) in given {
                let viewed =
                    fields.iter().find(|field| counterpart(field, owned).is_some_and(|other| other.name == *name));
                viewed.inspect(|field| name.clone_from(&field.name));
            }
        }
        to_bytes(&value)
    }

    /// Keeps only the converted fields of a record. `found_as` picks which of a field's two names to match, and
    /// `labelled` which to output.
    fn select(
        &self,
        value: Value,
        found_as: impl Fn(&(String, String)) -> &String,
        labelled: impl Fn(&(String, String)) -> &String,
    ) -> Value {
        match (&self.converted, value) {
            (Converted::Fields(names), Value::Record(fields)) => {
                let selected = fields.into_iter().filter_map(|(name, value)| {
                    Some((labelled(names.iter().find(|pair| *found_as(pair) == name)?).clone(), value))
                });
                Value::Record(selected.collect())
            }
            (_, value) => value,
        }
    }
}

#[cold]
fn invalid_value(holder: &Definition, field: &str) -> ViewError {
    let field = format!("in {}, `{field}`", holder.owner);
    ViewError::Mismatch(Mismatch { why: diagnostic!("{field} holds a number that is no value of its type"), field })
}

/// An encoded record of the fields that `is_wanted` selects by their names and encodings, or `None` if there are none.
///
/// # Safety
/// `value` is a valid value of the definition, and nobody is writing it.
unsafe fn fields_of(
    definition: &Definition,
    value: NonNull<u8>,
    is_wanted: impl Fn(&str, &[u8]) -> bool,
) -> Result<Option<Vec<u8>>, Failure> {
    let (mut whole, mut fields) = (Vec::with_capacity(512), Vec::new());
    // SAFETY: as the caller promises.
    unsafe { definition.write(value, &mut whole) }?;
    Reader::new(&whole)
        .record(&mut |name, input| fields.extend(Some((name, input.encoded())).filter(|it| is_wanted(it.0, it.1))));
    Ok((!fields.is_empty()).then(|| {
        let mut out = Writer::appending_to(Vec::with_capacity(whole.len()));
        out.record(fields.len());
        for (name, encoded) in fields {
            out.name(name);
            out.encoded(encoded);
        }
        out.into_bytes()
    }))
}

fn field_in<'a>(record: &'a [u8], wanted: &str) -> Option<&'a [u8]> {
    let mut found = None;
    Reader::new(record).record(&mut |name, input| found = Some(input.encoded()).filter(|_| name == wanted).or(found));
    found
}

/// `target` is the view or its owner.
fn fitted(value: Value, target: &Definition, view: &Definition) -> Result<Vec<u8>, ViewError> {
    let mut conformer = Conformer::new(&target.schema, &NoNames).without_hints();
    let value = conformer.conform(value, Schema::ROOT);
    let lost = conformer.notes.iter().find(|note| matches!(note.change, Change::Lost { .. }));
    let Some((note, mistake)) = lost.and_then(|note| Some((note, note.mistake("")?))) else {
        return Ok(to_bytes(&value));
    };
    let fields = note.path.iter().take_while(|step| matches!(step, Step::Field(_))).count();
    let field = format!("in {}, `{}`", view.owner, show_path("", &note.path[..fields]));
    Err(ViewError::Mismatch(Mismatch { field, why: diagnostic!("in {}, {mistake}", view.owner) }))
}
