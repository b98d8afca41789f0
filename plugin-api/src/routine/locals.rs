//! Records and restores the locals that a loop carries from one iteration to the next.
//!
//! The attribute knows their names but not their types. It calls a method on [`Probe`], and auto-deref selects the
//! first of `Probe`, `Plain` and `Other` whose bounds the type meets.
#![expect(missing_docs, reason = "only the attributes use it")]

use std::fmt::{self, Debug, Write};
use std::marker::PhantomData;
use std::ops::Deref;

use super::journal::mismatch;
use crate::Field;
use crate::value::{Reader, Value, Writer, to_bytes};

/// Writes each local's label and value, after restoring its saved value if there is one.
pub struct Locals {
    /// Each label is a name or a field path, a space, and a hash of how the loop uses the local.
    names: &'static [&'static str],
    /// In the order of `names`, each whole or in parts. It is empty unless the loop is catching up.
    saved: Vec<Vec<Value>>,
    out: Writer,
    /// What is written captures all the state that the iterations so far have changed.
    is_complete: bool,
}

impl Locals {
    #[inline]
    pub(super) fn new(names: &'static [&'static str], saved: Option<&[u8]>, mut out: Writer) -> Self {
        out.clear();
        Self { names, saved: saved.map(|saved| by_name(names, saved)).unwrap_or_default(), out, is_complete: true }
    }

    /// For a loop that changes something which cannot be recorded.
    #[inline]
    pub fn keep_iterations(&mut self) {
        self.is_complete = false;
    }

    /// For a local that the loop changes and that cannot be accessed between iterations.
    #[inline]
    pub fn mark_unreachable(&mut self, index: usize) {
        if self.saved.get(index).is_some_and(|parts| !parts.is_empty()) {
            self.fail(index, "can no longer be restored to its old value");
        }
        self.keep_iterations();
    }

    #[inline]
    pub(super) fn finish(self) -> (Writer, bool) {
        let is_complete = self.is_complete && !self.out.has_skipped();
        (self.out, is_complete)
    }

    #[cold]
    fn fail(&self, index: usize, why: &str) -> ! {
        mismatch(format!("its local `{}` {why}", split(self.names[index]).0.join(".")))
    }
}

/// The path and the hash in a label.
fn split(label: &str) -> (Vec<&str>, &str) {
    let (path, uses) = label.split_once(' ').unwrap_or((label, ""));
    (path.split('.').collect(), uses)
}

/// Matches saved values with the loop's locals. An edited loop may use a whole struct instead of some of its fields, or
/// the reverse. A local with another name counts as renamed only if the loop uses it in the same way.
fn by_name(names: &[&str], saved: &[u8]) -> Vec<Vec<Value>> {
    let (mut input, mut found, mut others) = (Reader::new(saved), vec![Vec::new(); names.len()], Vec::new());
    while !input.is_finished() {
        let ((old, uses), value) = (split(input.text().unwrap_or_default()), input.read_new::<Value>());
        let within = |inner, name: &&str| Value::Record(vec![((*name).to_owned(), inner)]);
        let mut is_claimed = false;
        for ((new, _), found) in names.iter().map(|name| split(name)).zip(&mut found) {
            let part = match (old.strip_prefix(&new[..]), new.strip_prefix(&old[..])) {
                (Some(path), _) => Some(path.iter().rfold(value.clone(), within)),
                (_, Some(path)) => path.iter().try_fold(&value, |value, name| value.field(name)).cloned(),
                _ => None,
            };
            is_claimed |= part.is_some();
            found.extend(part);
        }
        others.extend((!is_claimed).then_some((uses, value)));
    }
    for (name, found) in names.iter().zip(&mut found).filter(|(_, found)| found.is_empty()) {
        found.extend(others.iter().position(|it| it.0 == split(name).1).map(|index| others.remove(index).1));
    }
    if !others.is_empty() && found.iter().any(Vec::is_empty) {
        mismatch("some locals of one of its loops were removed and others added, so it is unclear which were renamed");
    }
    found
}

/// Its methods apply to field types.
pub struct Probe<T: ?Sized>(Plain<T>);
/// Its methods apply to types that cannot change through a shared reference and hold no `&mut`.
pub struct Plain<T: ?Sized>(Other<T>);
pub struct Other<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Probe<T> {
    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self(Plain(Other(PhantomData)))
    }

    #[inline(always)]
    pub fn of_items(_: &impl Iterator<Item = T>) -> Self
    where
        T: Sized,
    {
        Self(Plain(Other(PhantomData)))
    }
}

impl<T: Field> Probe<T> {
    #[inline]
    pub fn on_write(&self, locals: &mut Locals, index: usize, local: &mut T) {
        for saved in locals.saved.get(index).into_iter().flatten().map(to_bytes) {
            let mut input = Reader::new(&saved);
            input.read_into(local);
            if input.lost() > 0 {
                locals.fail(index, "now has another type");
            }
        }
        locals.out.text(locals.names[index]);
        local.write(&mut locals.out);
    }

    #[inline(always)]
    pub fn on_read(&self, _: &mut Locals) {}
}

impl<T: Debug> Probe<T> {
    /// Hashes the start of the value's `Debug` output, since the items of a `for` are often `&str`s or constants that
    /// are not field types.
    #[inline]
    pub fn fingerprint(&self, value: &T) -> Option<u32> {
        let mut out = Fingerprint { hash: Some(0x811c_9dc5), room: 256 };
        _ = write!(out, "{value:?}");
        out.hash
    }
}

/// FNV-1a. The hash is `None` for a value that prints an address, which differs from run to run.
struct Fingerprint {
    hash: Option<u32>,
    room: usize,
}

impl Write for Fingerprint {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let add = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        self.hash = self.hash.filter(|_| text != "0x").map(|hash| text.bytes().take(self.room).fold(hash, add));
        self.room = self.room.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
    }
}

impl<T: Clone + Sync> Plain<T> {
    #[inline(always)]
    pub fn on_read(&self, _: &mut Locals) {}
}

impl<T: ?Sized> Other<T> {
    #[inline(always)]
    pub fn fingerprint(&self, _: &T) -> Option<u32> {
        None
    }

    pub fn on_write(&self, locals: &mut Locals, index: usize, _: &mut T) {
        locals.mark_unreachable(index);
    }

    pub fn on_read(&self, locals: &mut Locals) {
        locals.keep_iterations();
    }
}

impl<T: ?Sized> Deref for Probe<T> {
    type Target = Plain<T>;

    #[inline(always)]
    fn deref(&self) -> &Plain<T> {
        &self.0
    }
}

impl<T: ?Sized> Deref for Plain<T> {
    type Target = Other<T>;

    #[inline(always)]
    fn deref(&self) -> &Other<T> {
        &self.0
    }
}
