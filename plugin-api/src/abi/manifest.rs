//! What a plugin declares. It is passed in the value encoding, so fields can be added: an older reader skips them.

use std::any::TypeId;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::Field;
use crate::value::{Bytes, Schema};

#[derive(Clone, Debug, Default, Field)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    /// Each is a plugin's name, optionally followed by a version requirement in Cargo's syntax.
    pub needs: Vec<String>,
    /// In source order.
    pub types: Vec<TypeInfo>,
    /// In source order.
    pub callbacks: Vec<CallbackInfo>,
    pub routines: Vec<RoutineInfo>,
    pub services: Vec<ServiceInfo>,
    pub extensions: Vec<ExtensionInfo>,
    /// The files that the library carries, each with its path under `assets/`.
    pub assets: Vec<(String, Bytes)>,
    /// Its callbacks also run while a scene is edited.
    pub runs_in_editor: bool,
}

/// An importer, a generator or a job.
#[derive(Clone, Debug, Default, Field)]
pub struct ExtensionInfo {
    /// With the plugin's prefix.
    pub name: String,
    pub kind: ExtensionKind,
    pub was: Vec<String>,
    pub doc: String,
    /// An importer's file endings, in lowercase and without the first dot.
    pub endings: Vec<String>,
    /// A record with a field for each argument.
    pub arguments: Schema,
    /// The [`super::imports::RawAsset::kind`] of the result.
    pub output: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
pub enum ExtensionKind {
    #[default]
    Importer,
    Generator,
    Job,
}

#[derive(Clone, Debug, Default, Field)]
pub struct ServiceInfo {
    /// With the owner's prefix.
    pub name: String,
    /// This plugin calls the service, and another plugin offers it.
    pub is_view: bool,
    pub doc: String,
    /// A record with a field for each argument.
    pub arguments: Schema,
    pub answer: Schema,
    pub role: ServiceRole,
}

/// Who calls a service.
#[derive(Clone, Debug, Default, PartialEq, Field)]
pub enum ServiceRole {
    #[default]
    Plugins,
    /// The editor, for a selected `object` that has this component.
    Gizmo { component: String },
    /// The editor. Its form begins with these arguments.
    Tool { kind: ToolKind, initial: crate::Value },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
pub enum ToolKind {
    /// It runs once, from its form.
    #[default]
    Command,
    /// It runs along a drag in the view.
    Brush,
    /// It runs whenever it is shown.
    Panel,
}

/// A coroutine or an effect.
#[derive(Clone, Debug, Default, Field)]
pub struct RoutineInfo {
    /// With the plugin's prefix.
    pub name: String,
    pub is_effect: bool,
    pub was: Vec<String>,
    pub doc: String,
    /// A record with a field for each argument.
    pub arguments: Schema,
}

/// The category of a type, which decides where its values live. Each class has its own namespace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Field)]
pub enum Class {
    #[default]
    Component,
    Resource,
    Message,
}

#[derive(Clone, Debug, Default, Field)]
pub struct TypeInfo {
    /// With the owner's prefix.
    pub name: String,
    pub class: Class,
    /// This plugin does not own the type, and declares only the fields that it needs.
    pub is_view: bool,
    /// A resource that is kept in the player's profile, and not in saves.
    pub is_profile: bool,
    pub was: Vec<String>,
    pub doc: String,
    pub schema: Schema,
    /// The Rust path of an owned type that is declared in another crate than the plugin's own.
    pub shared_path: String,
    /// The [`system_heap`] of a Rust plugin that has no allocator of its own. Where two sides have the same, a `String`
    /// or a `Vec` of one can be used and freed by the other.
    pub heap: Option<u64>,
    /// Its `#[field(serde)]` fields change only through mutable borrows.
    pub has_no_interior_mutability: bool,
}

/// Identifies this build of the standard library, which decides the layout of its types and how it allocates.
pub fn system_heap() -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(TypeId::of::<String>())
}

#[derive(Clone, Debug, Default, Field)]
pub struct CallbackInfo {
    /// With the plugin's prefix.
    pub name: String,
    pub doc: String,
    pub trigger: Trigger,
    /// If set, it replaces `trigger`. An engine refuses a variant that it does not know, but skips a field, so this is
    /// for triggers that a plugin can do without.
    pub optional_trigger: Option<Trigger>,
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// Every type in the signature, as an index into the manifest's types.
    pub uses: Vec<u32>,
    /// The components that its object must have.
    pub requires: Vec<u32>,
}

/// When a callback runs. Types are indices into the manifest's types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
pub enum Trigger {
    /// What an engine decodes an unknown trigger as.
    #[default]
    Never,
    Processor {
        late: bool,
        per_layer: bool,
        apply_patches: bool,
    },
    Handler {
        message: u32,
        alters: bool,
        per_object: bool,
    },
    Added {
        component: u32,
    },
    Removed {
        component: u32,
    },
    Behavior {
        component: u32,
        #[field(name = "moment")]
        lifecycle: Lifecycle,
    },
    Restored,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
pub enum Lifecycle {
    #[default]
    Start,
    Update,
    LateUpdate,
    Stop,
    Enabled,
    Disabled,
    Reloaded,
    Restored,
}

impl Lifecycle {
    pub const COUNT: usize = 8;

    pub const fn bit(self) -> u32 {
        1 << self as u32
    }
}
