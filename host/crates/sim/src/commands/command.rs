//! Every change that waits for the commit.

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
    /// The two flags say what asking for it did at once, which a panic undoes.
    Destroy {
        object: Object,
        made_dying: bool,
        made_muted: bool,
    },
    Add(Object, Staged),
    Remove(Object, TypeKey),
    /// Removes an object, or a component of which its file said this, so that it can come back.
    SetAside(Object, Option<Box<(TypeKey, Value)>>),
    SetEnabled(Object, TypeKey, bool),
    SetActive(Object, bool),
    SetParent(Object, Option<Object>),
    SetLayer(Object, Layer),
    SetName(Object, Box<str>),
    Patch(Object, Patch),
    /// Overwrites fields from the value form.
    Assign(Object, TypeKey, Box<[u8]>),
    Send(Object, Staged),
    Broadcast(Staged),
    /// Runs the add hooks and the `start` that a component is still owed.
    Initialize(Object, TypeKey),
    StopCoroutine(CoroutineKey),
    RestartCoroutine(u64),
    /// Gives an object that is coming back its coroutines, and marks this behavior of it as started.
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
    /// As the inspector counts it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Spawn(_) => "spawn",
            Self::Destroy { .. } | Self::SetAside(_, None) => "destroy",
            Self::Add(..) => "add",
            Self::Remove(..) | Self::SetAside(..) => "remove",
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

/// What a plugin has asked to be done after the frame.
pub enum SaveRequest {
    /// A name and a summary.
    Save(Box<(String, String)>),
    Load(Box<str>),
    Delete(Box<str>),
}
