//! The commands: every kind of change that is deferred to the commit.

use std::ptr::NonNull;

use kumiki::abi::data::PatchCode;
use kumiki::value::Value;
use kumiki::{Layer, Object};
use kumiki_world::{Staged, TypeKey};

use crate::plugins::registry::{LinkId, PluginId};
use crate::routines::{CoroutineKey, CoroutinesSnapshot, RoutineId};

#[repr(u32)]
pub enum Command {
    Spawn(Object),
    /// The two fields record which flags were set immediately on queueing, so that a panic can undo them.
    Destroy {
        object: Object,
        made_dying: bool,
        made_muted: bool,
    },
    Add(Object, Staged),
    Remove(Object, TypeKey),
    /// Removes an object, or one component, so that it can come back. The value is the one that its file gave it.
    Stash(Object, Option<Box<(TypeKey, Value)>>),
    SetEnabled(Object, TypeKey, bool),
    SetActive(Object, bool),
    SetParent(Object, Option<Object>),
    SetLayer(Object, Layer),
    SetName(Object, Box<str>),
    Patch(Object, Patch),
    /// Overwrites the fields present in an encoded value.
    Assign(Object, TypeKey, Box<[u8]>),
    Send(Object, Staged),
    Broadcast(Staged),
    /// Runs the add hooks and the `start` that have not run yet for a component.
    Initialize(Object, TypeKey),
    StopCoroutine(CoroutineKey),
    RestartCoroutine(u64),
    /// Restores the coroutines of an object that is coming back, and marks the given behavior as started.
    Resume(Object, Option<TypeKey>, Box<CoroutinesSnapshot>),
    Play(Layer, RoutineId, Box<[u8]>),
    AddLayer(Layer),
    EditLayer(Layer, Box<[u8]>),
    MoveLayer(Layer, usize),
    RemoveLayer(Layer),
    ChangeScene(Box<str>),
    Request(SaveRequest),
    /// The oldest command in a queue of [`crate::SubsystemCommand`]s.
    Subsystem {
        queue: u32,
        kind: &'static str,
    },
    Quit,
}

impl Command {
    /// The category under which the editor counts this command.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Spawn(_) => "spawn",
            Self::Destroy { .. } | Self::Stash(_, None) => "destroy",
            Self::Add(..) => "add",
            Self::Remove(..) | Self::Stash(..) => "remove",
            Self::SetEnabled(..) => "set_enabled",
            Self::SetActive(..) => "set_active",
            Self::SetParent(..) => "set_parent",
            Self::SetLayer(..) => "set_layer",
            Self::SetName(..) => "set_name",
            Self::Patch(..) => "patch",
            Self::Assign(..) => "assign",
            Self::Send(..) => "send",
            Self::Broadcast(_) => "broadcast",
            Self::Initialize(..) => "announce",
            Self::StopCoroutine(_) => "stop",
            Self::RestartCoroutine(_) | Self::Resume(..) => "restart",
            Self::Play(..) => "effect",
            Self::AddLayer(_) | Self::EditLayer(..) | Self::MoveLayer(..) | Self::RemoveLayer(_) => "layer",
            Self::ChangeScene(_) => "change_scene",
            Self::Request(_) => "save_or_load",
            Self::Subsystem { kind, .. } => kind,
            Self::Quit => "quit",
        }
    }
}

pub struct QueuedCommand {
    pub sender: PluginId,
    pub command: Command,
}

/// A closure that waits for the commit. It is either run or discarded.
pub struct Patch {
    pub(super) link: LinkId,
    pub(super) closure: NonNull<u8>,
    pub(super) code: &'static PatchCode,
}

/// A save operation that a plugin has requested, to be done after the frame.
pub enum SaveRequest {
    /// A name and a summary.
    Save(Box<(String, String)>),
    Load(Box<str>),
    Delete(Box<str>),
}
