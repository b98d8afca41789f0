//! The subsystem registry. It needs no simulation, because libraries are also opened to validate or describe them.

use std::any::TypeId;
use std::ffi::c_void;
use std::sync::Arc;

use kumiki::Data;
use kumiki::abi::{Capability, Slice};
use kumiki::value::{Field, Kind, Reader, Schema, Writer, to_bytes};
use kumiki_world::{Shared, TypeKey, Types};

use super::{Core, Subsystem};
use crate::{Simulation, boundary};

/// What a snapshot is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SnapshotKind {
    /// A player's save, which leaves out what is transient and what belongs to the player's settings.
    Save,
    /// For rewind, replay and crash recovery, which need everything.
    Checkpoint,
}

type Create = fn(&mut Core<'_>) -> Box<dyn Subsystem>;
type Save = dyn Fn(&mut Simulation, SnapshotKind) -> Arc<dyn SavedPart> + Send + Sync;
type Read = dyn Fn(Option<&mut Reader<'_>>) -> Arc<dyn SavedPart> + Send + Sync;
type Restore<S, T> = fn(&mut S, T, SnapshotKind, &mut Core<'_>);

/// A subsystem's state in a snapshot.
pub(crate) trait SavedPart: Send + Sync {
    fn write(&self, out: &mut Writer);
    fn restore(&self, sim: &mut Simulation, kind: SnapshotKind);
}

enum Saved<S, T> {
    /// Encoded, it has the names of its assets, which may be freed while a checkpoint lasts.
    Encoded(Shared<Vec<u8>>, Restore<S, T>),
    Decoded(T, Restore<S, T>),
}

impl<S: Subsystem, T: Field + Clone + Send + Sync> SavedPart for Saved<S, T> {
    fn write(&self, out: &mut Writer) {
        match self {
            Self::Encoded(bytes, _) => out.encoded(bytes),
            Self::Decoded(state, _) => state.write(out),
        }
    }

    fn restore(&self, sim: &mut Simulation, kind: SnapshotKind) {
        let (state, restore) = match self {
            Self::Encoded(bytes, restore) => (Reader::new(bytes).read_new(), restore),
            Self::Decoded(state, restore) => (state.clone(), restore),
        };
        let (subsystem, mut core) = sim.split();
        restore(subsystem, state, kind, &mut core);
    }
}

/// One field of a snapshot.
pub struct SavePart {
    pub(crate) field: &'static str,
    pub(crate) schema: fn() -> Schema,
    pub(crate) digest_name: Option<&'static str>,
    pub(crate) save: Box<Save>,
    /// Decodes the field, or without a reader takes its default.
    pub(crate) read: Box<Read>,
}

impl SavePart {
    /// Includes this part in the digests that replays compare. `name` identifies it when it differs.
    pub fn compare_as(&mut self, name: &'static str) {
        self.digest_name = Some(name);
    }
}

pub struct SubsystemRegistry {
    pub(crate) subsystems: Vec<(TypeId, Create)>,
    pub(crate) types: Vec<fn(&mut Types) -> TypeKey>,
    pub(crate) save_parts: Vec<SavePart>,
    capabilities: Vec<(&'static str, &'static (dyn Send + Sync))>,
}

impl Default for SubsystemRegistry {
    /// A registry with the core's capabilities, and no subsystem.
    fn default() -> Self {
        let (subsystems, types, save_parts, capabilities) = Default::default();
        let mut registry = Self { subsystems, types, save_parts, capabilities };
        boundary::register(&mut registry);
        registry
    }
}

impl SubsystemRegistry {
    #[must_use]
    pub fn with<S: Subsystem>(mut self) -> Self {
        self.subsystems.push((TypeId::of::<S>(), |core| Box::new(S::new(core))));
        S::register(&mut self);
        self
    }

    /// Registers a built-in component, resource or message. `Types::key_of` finds its key.
    pub fn add_type<T: Data>(&mut self) {
        self.types.push(Types::add_builtin::<T>);
    }

    /// All the built-in types, as a new world has them.
    pub fn builtin_types(&self) -> Types {
        let mut types = Types::default();
        self.types.iter().for_each(|add| _ = add(&mut types));
        types
    }

    pub fn add_capability<C: Capability + Send + Sync>(&mut self, table: &'static C) {
        self.capabilities.push((C::ID, table));
    }

    /// `field`, and the names of the fields of `T`, are part of the save format. An older save gives `T`'s default.
    pub fn add_save_part<S: Subsystem, T: Field + Clone + Send + Sync>(
        &mut self,
        field: &'static str,
        save: fn(&S, SnapshotKind, &Core<'_>) -> T,
        restore: Restore<S, T>,
    ) -> &mut SavePart {
        let has_assets = Schema::of::<T>().nodes.iter().any(|node| node.kind == Kind::Asset);
        let save = move |sim: &mut Simulation, kind: SnapshotKind| -> Arc<dyn SavedPart> {
            let (subsystem, core) = sim.split();
            Arc::new(match save(subsystem, kind, &core) {
                state if has_assets => Saved::Encoded(to_bytes(&state).into(), restore),
                state => Saved::Decoded(state, restore),
            })
        };
        let read = move |input: Option<&mut Reader<'_>>| -> Arc<dyn SavedPart> {
            Arc::new(Saved::Decoded(input.map_or_else(T::initial, Reader::read_new), restore))
        };
        let (save, read) = (Box::new(save), Box::new(read));
        self.save_parts.push_mut(SavePart { field, schema: Schema::of::<T>, digest_name: None, save, read })
    }

    /// The capability table with this name, or null.
    pub fn capability(&self, name: Slice<'_, u8>) -> *const c_void {
        let name = boundary::contain(|| name.get());
        let found = self.capabilities.iter().find(|(id, _)| id.as_bytes() == name);
        found.map_or(std::ptr::null(), |&(_, table)| std::ptr::from_ref(table).cast())
    }
}
