//! The locals that a loop carries from round to round.
//!
//! The attribute knows their names but not their types. It calls a method of [`Probe`], and the compiler takes the
//! first of three that the type has the bounds for.
#![expect(missing_docs, reason = "only the attributes use it")]

use std::marker::PhantomData;
use std::ops::Deref;

use super::journal::misfit;
use crate::Field;
use crate::value::{Reader, Value, Writer, to_bytes};

/// Writes each local as its name and its value, after giving it the saved value if there is one.
pub struct Locals {
    names: &'static [&'static str],
    /// In the order of `names`. It is empty unless the loop is catching up.
    saved: Vec<Option<Vec<u8>>>,
    out: Writer,
    /// The rounds so far have left nothing behind but what is written.
    is_whole: bool,
}

impl Locals {
    #[inline]
    pub(super) fn new(names: &'static [&'static str], saved: Option<&[u8]>, mut out: Writer) -> Self {
        out.clear();
        Self { names, saved: saved.map(|saved| by_name(names, saved)).unwrap_or_default(), out, is_whole: true }
    }

    /// For a loop that changes something which cannot be recorded.
    #[inline]
    pub fn keep_rounds(&mut self) {
        self.is_whole = false;
    }

    #[inline]
    pub(super) fn finish(self) -> (Writer, bool) {
        let is_whole = self.is_whole && !self.out.has_skipped();
        (self.out, is_whole)
    }

    #[cold]
    fn unfit(&self, index: usize) -> ! {
        misfit(format!("its local `{}` has another type than before", self.names[index]))
    }
}

fn by_name(names: &[&str], saved: &[u8]) -> Vec<Option<Vec<u8>>> {
    let (mut input, mut found, mut others) = (Reader::new(saved), vec![None; names.len()], Vec::new());
    while !input.is_finished() {
        let (name, value) = (input.text(), to_bytes(&input.read_new::<Value>()));
        match names.iter().position(|&known| Some(known) == name) {
            Some(index) => found[index] = Some(value),
            None => others.push(value),
        }
    }
    let missing: Vec<_> = found.iter_mut().filter(|value| value.is_none()).collect();
    if !missing.is_empty() && !others.is_empty() && missing.len() != others.len() {
        misfit(
            "some locals of one of its loops have gone and others have come, so it cannot be told which were renamed",
        );
    }
    missing.into_iter().zip(others).for_each(|(renamed, value)| *renamed = Some(value));
    found
}

/// For a field.
pub struct Probe<T: ?Sized>(Plain<T>);
/// For what cannot change through a shared reference, and holds no `&mut`.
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
    pub fn is_changed(&self, locals: &mut Locals, index: usize, local: &mut T) {
        if let Some(Some(saved)) = locals.saved.get(index) {
            let mut input = Reader::new(saved);
            input.read_into(local);
            if input.lost() > 0 {
                locals.unfit(index);
            }
        }
        locals.out.text(locals.names[index]);
        local.write(&mut locals.out);
    }

    #[inline(always)]
    pub fn is_read(&self, _: &mut Locals) {}
}

impl<T: Clone + Sync> Plain<T> {
    #[inline(always)]
    pub fn is_read(&self, _: &mut Locals) {}
}

impl<T: ?Sized> Other<T> {
    pub fn is_changed(&self, locals: &mut Locals, index: usize, _: &mut T) {
        if let Some(Some(_)) = locals.saved.get(index) {
            locals.unfit(index);
        }
        locals.keep_rounds();
    }

    pub fn is_read(&self, locals: &mut Locals) {
        locals.keep_rounds();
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
