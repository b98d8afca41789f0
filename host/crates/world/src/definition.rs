//! A type as one build declares it: its schema, and the code that handles its values.
#![expect(unsafe_code, reason = "values are handled by pointer, through their owner's code")]

use std::alloc::Layout;
use std::any::Any;
use std::cell::OnceCell;
use std::fmt;
use std::ptr::NonNull;
use std::rc::Rc;

use kumiki::abi::manifest::{TypeInfo, system_heap};
use kumiki::abi::plugin::{Binding, TypeCode};
use kumiki::abi::{Sink, Slice, Status};
use kumiki::value::{Field, Kind, NodeId, Reader, Schema, Value};
use kumiki_base::Failure;
use kumiki_base::activity::{self, Label};

use crate::storage::Packing;
use crate::values::same_layout;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Owner {
    Engine,
    Plugin(String),
    /// No loaded plugin declares the type, so its values are kept as [`Value`]s.
    Absent,
}

impl fmt::Display for Owner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Engine => out.write_str("the engine"),
            Self::Plugin(name) => write!(out, "plugin `{name}`"),
            Self::Absent => out.write_str("a plugin that is not loaded"),
        }
    }
}

pub struct Definition {
    pub owner: Owner,
    pub schema: Schema,
    /// Earlier names of the type.
    pub was: Vec<String>,
    /// As in [`TypeInfo`].
    heap: Option<u64>,
    /// It has a field that only serde sees into, which may be an atomic or behind a mutex.
    pub(crate) may_change_when_shared: bool,
    /// Its plugin is not written in Rust, so its values may be invalid.
    pub(crate) is_foreign: bool,
    layout: Layout,
    code: TypeCode,
    /// `None` for the engine's own code.
    label: Option<Label>,
    native: Option<std::any::TypeId>,
    packing: OnceCell<Option<Packing>>,
    schema_hash: OnceCell<u64>,
    /// Keeps `code` loaded.
    _library: Option<Rc<dyn Any>>,
}

impl Definition {
    /// # Safety
    /// `code` handles the type that `info` describes, and stays callable while `library` lives.
    pub unsafe fn new(plugin: &str, info: &TypeInfo, code: TypeCode, library: Rc<dyn Any>, is_foreign: bool) -> Self {
        let root = info.schema.node(Schema::ROOT);
        Self {
            owner: Owner::Plugin(plugin.to_owned()),
            schema: info.schema.clone(),
            was: info.was.clone(),
            heap: info.heap.filter(|_| !is_foreign),
            is_foreign,
            may_change_when_shared: has_opaque(&info.schema) && !info.has_no_interior_mutability,
            layout: Layout::from_size_align(root.size, root.align).expect("the schema has been validated"),
            code,
            label: Some(Label::new(plugin, "the `Default`, `Drop` or serde code of ", &info.name)),
            native: None,
            packing: OnceCell::new(),
            schema_hash: OnceCell::new(),
            _library: Some(library),
        }
    }

    /// A type that is compiled into the engine.
    pub fn native<T: Field>(owner: Owner) -> Self {
        static UNUSED: Binding = Binding::unlinked();
        Self {
            owner,
            schema: Schema::of::<T>(),
            was: Vec::new(),
            heap: Some(system_heap()),
            is_foreign: false,
            may_change_when_shared: has_opaque(&Schema::of::<T>()),
            layout: Layout::new::<T>(),
            code: kumiki::glue::type_code::<T>(&UNUSED),
            label: None,
            native: Some(std::any::TypeId::of::<T>()),
            packing: OnceCell::new(),
            schema_hash: OnceCell::new(),
            _library: None,
        }
    }

    #[inline]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Returns `None` unless the type is plain data. One with drop code is not: its owner sees each value made.
    /// Nor is one with a foreign enum, which can hold a number that would not load.
    pub(crate) fn packing(&self) -> Option<&Packing> {
        let has_enum = || self.schema.nodes.iter().any(|node| matches!(node.kind, Kind::Enum { .. }));
        let is_plain = |_: &Packing| !(self.needs_drop() || self.is_foreign && has_enum());
        self.packing.get_or_init(|| Packing::of(&self.schema).filter(is_plain)).as_ref()
    }

    /// Values that were written under an equal hash need no migration.
    pub(crate) fn schema_hash(&self) -> u64 {
        *self
            .schema_hash
            .get_or_init(|| kumiki_base::files::content_hash(&kumiki::value::to_bytes(&self.schema)) as u64)
    }

    /// Whether the code of either can use and drop the other's value of these nodes.
    pub(crate) fn has_layout_of(&self, node: NodeId, other: &Self, other_node: NodeId) -> bool {
        let shares_heap = self.heap.is_some() && self.heap == other.heap;
        same_layout((&self.schema, node), (&other.schema, other_node), shares_heap)
    }

    #[inline]
    pub fn binding(&self) -> &Binding {
        self.code.binding
    }

    #[inline]
    pub fn is<T: 'static>(&self) -> bool {
        self.native == Some(std::any::TypeId::of::<T>())
    }

    #[inline]
    pub fn needs_drop(&self) -> bool {
        self.code.drop.is_some()
    }

    /// Creates the default, overwrites the fields present in `encoded`, and returns the result as a [`Value`].
    pub fn make_value(&self, encoded: &[u8]) -> Result<Value, Failure> {
        let memory = bumpalo::Bump::new();
        let place = memory.alloc_layout(self.layout);
        // SAFETY: the place has the type's layout, and holds a value from `create` until it is dropped.
        unsafe {
            self.create(place, encoded)?;
            let value = self.to_value(place);
            // A panic in a drop is contained and reported when it happens in play.
            _ = self.drop_value(place);
            value
        }
    }

    /// Creates the default value and overwrites the fields present in `encoded`. Returns how many parts did not fit.
    ///
    /// # Safety
    /// `place` has room for a value. It holds one afterwards, unless this fails.
    pub unsafe fn create(&self, place: NonNull<u8>, encoded: &[u8]) -> Result<u32, Failure> {
        // SAFETY: as the caller promises.
        unsafe {
            self.call(|| (self.code.create)(place.as_ptr()))?;
            self.read(place, encoded).inspect_err(|_| _ = self.drop_value(place))
        }
    }

    /// # Safety
    /// `value` is valid, and is not used again.
    #[inline(always)]
    pub unsafe fn drop_value(&self, value: NonNull<u8>) -> Result<(), Failure> {
        // SAFETY: as the caller promises.
        self.code.drop.map_or(Ok(()), |drop| self.call(|| unsafe { drop(value.as_ptr()) }))
    }

    /// Appends the encoded value to `out`.
    ///
    /// # Safety
    /// `value` is valid, and nobody is writing it.
    pub unsafe fn write(&self, value: NonNull<u8>, out: &mut Vec<u8>) -> Result<(), Failure> {
        let start = out.len();
        // SAFETY: as the caller promises.
        self.call(|| unsafe { (self.code.write)(value.as_ptr(), Sink::new(out)) })?;
        if self.is_foreign { validate_encoding(&out[start..]) } else { Ok(()) }
    }

    /// # Safety
    /// As for [`Self::write`].
    pub unsafe fn to_value(&self, value: NonNull<u8>) -> Result<Value, Failure> {
        let mut encoded = Vec::new();
        // SAFETY: as the caller promises.
        unsafe { self.write(value, &mut encoded) }?;
        Ok(Reader::new(&encoded).read_new())
    }

    /// Overwrites the fields present in `encoded`, which may be empty. Returns how many parts did not fit.
    ///
    /// # Safety
    /// `value` is valid, and nobody else is using it.
    pub unsafe fn read(&self, value: NonNull<u8>, encoded: &[u8]) -> Result<u32, Failure> {
        let mut lost = 0;
        if !encoded.is_empty() {
            // SAFETY: as the caller promises.
            self.call(|| unsafe { (self.code.read)(value.as_ptr(), Slice::new(encoded), &mut lost) })?;
        }
        Ok(lost)
    }

    #[inline(never)]
    fn call(&self, code: impl FnOnce() -> Status) -> Result<(), Failure> {
        Failure::check(match self.label {
            Some(label) => activity::during(label, code),
            None => code(),
        })
    }
}

fn validate_encoding(encoded: &[u8]) -> Result<(), Failure> {
    let mut input = Reader::new(encoded);
    input.skip();
    if input.lost() == 0 && input.is_finished() {
        return Ok(());
    }
    let mut place = "its value".to_owned();
    Reader::new(encoded).record(&mut |name, input| {
        input.skip();
        if input.lost() > 0 {
            place = format!("`{name}`");
        }
    });
    Err(Failure::new(format!("{place} has text that is not UTF-8, or is nested too deeply or wrongly encoded"), "", 0))
}

pub(crate) fn has_opaque(schema: &Schema) -> bool {
    schema.nodes.iter().any(|node| node.kind == Kind::Opaque)
}
