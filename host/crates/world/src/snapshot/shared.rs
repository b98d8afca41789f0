//! The parts that checkpoints have in common.
#![expect(unsafe_code, reason = "`Field` is an unsafe trait")]

use std::cell::Cell;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use kumiki::Field;
use kumiki::value::{Kind, Reader, SchemaBuilder, Writer};

// A simulation stays on one thread, though a part may be dropped on another.
thread_local! {
    static HELD: Arc<AtomicUsize> = Arc::default();
    static COPIED: Cell<usize> = const { Cell::new(0) };
}

/// An immutable part of a snapshot, which is encoded as its content. Cloning it copies nothing.
pub struct Shared<T>(Arc<Part<T>>);

struct Part<T> {
    content: T,
    size: usize,
    held: Arc<AtomicUsize>,
}

impl<T> Shared<T> {
    /// `heap_size` is about how many bytes `content` owns.
    pub fn new(content: T, heap_size: usize) -> Self {
        let (held, size) = (HELD.with(Arc::clone), size_of::<Part<T>>() + heap_size);
        held.fetch_add(size, Relaxed);
        COPIED.set(COPIED.get().wrapping_add(size));
        Self(Arc::new(Part { content, size, held }))
    }

    /// Whether one is a clone of the other.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The memory of all the parts that this thread has made, and that still exist.
pub fn shared_bytes() -> usize {
    HELD.with(|held| held.load(Relaxed))
}

/// Also returns the size of the parts that `work` makes.
pub fn counting_copies<R>(work: impl FnOnce() -> R) -> (R, usize) {
    let before = COPIED.get();
    (work(), COPIED.get().wrapping_sub(before))
}

impl<T> Drop for Part<T> {
    fn drop(&mut self) {
        self.held.fetch_sub(self.size, Relaxed);
    }
}

impl<T> From<Vec<T>> for Shared<Vec<T>> {
    fn from(items: Vec<T>) -> Self {
        let size = size_of_val(&items[..]);
        Self::new(items, size)
    }
}

impl<T> FromIterator<T> for Shared<Vec<T>> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: Default> Default for Shared<T> {
    fn default() -> Self {
        Self::new(T::default(), 0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.content
    }
}

// SAFETY: `Kind::Boxed` is not plain data.
unsafe impl<T: Field> Field for Shared<T> {
    fn describe(schema: &mut SchemaBuilder) -> Kind {
        Kind::Boxed(schema.add::<T>())
    }

    fn initial() -> Self {
        Self::new(T::initial(), 0)
    }

    fn write(&self, out: &mut Writer) {
        T::write(self, out);
    }

    fn read(&mut self, input: &mut Reader<'_>) {
        let mut content = T::initial();
        content.read(input);
        *self = Self::new(content, 0);
    }
}
