//! Pins the sizes and offsets of the types that cross the boundary, so that changing one is a compile error.
#![cfg_attr(not(target_pointer_width = "64"), expect(unused_imports, reason = "pointers are pinned at 64 bits"))]

use std::mem::offset_of;

use super::access::{Access, Borrow, Column, Slot};
use super::batch::UpdateEntry;
use super::controls::ButtonState;
use super::data::{Chunk, Item, Term};
use super::frame::{InputState, Time};
use super::imports::RawAsset;
use super::journals::Wait;
use super::plugin::{Binding, TypeCode};
use super::routines::{Canvas, RawTask, Resume};
use super::sounds::{Change, Playing};
use super::{RawContext, Sink, Slice};
use crate::{Asset, Color, Coroutine, DebugLine, Draw, Layer, MeshInstance, Object, SpriteInstance, Transform, Voice};

macro_rules! pin {
    ($($type:ty = $size:literal $({ $($field:ident: $offset:literal),* })?;)*) => {$(
        const _: () = assert!(size_of::<$type>() == $size $($(&& offset_of!($type, $field) == $offset)*)?);
    )*};
}

pin! {
    Object = 8;
    Layer = 8;
    Coroutine = 8;
    Voice = 8;
    Asset = 4;
    Transform = 48 { rotation: 0, position: 16, scale: 28 };
    Color = 16 { r: 0, g: 4, b: 8, a: 12 };
    DebugLine = 40 { from: 0, to: 12, color: 24 };
    Draw = 64;
    SpriteInstance = 44 { position: 0, rotation: 12, size: 16, frame: 24, color: 28 };
    MeshInstance = 64 { transform: 0, color: 48 };
    Slot = 16 { generation: 0, table: 4, row: 8 };
    Borrow = 8 { object_index: 0, mode: 4, origin: 5 };
    UpdateEntry = 16 { object_index: 0, kind: 4 };
    Term = 8 { binding: 0, mode: 4, presence: 5 };
    ButtonState = 8;
    Time = 32;
    InputState = 240;
    Playing = 32;
    Change = 12;
}

#[cfg(target_pointer_width = "64")]
pin! {
    Slice<'_, u8> = 16 { start: 0, len: 8 };
    Sink<'_> = 16 { buffer: 0, append: 8 };
    RawContext = 48 { slots: 0, slot_count: 8, delta: 12, call_id: 16, layer: 24, ends_batch: 40 };
    Column = 16 { data: 0, open: 8, written: 9, running: 10 };
    Access = 32 { columns: 0, column_count: 8, written: 12, fast_borrow_call_id: 16, fast_borrow: 24 };
    Binding = 24 { read: 0, write: 8, id: 16, empty_callbacks: 20 };
    TypeCode = 40;
    Item = 16;
    RawAsset<'_> = 40 { kind: 0, description: 8, arrays: 24 };
    Chunk = 24 { len: 0, objects: 8, columns: 16 };
    RawTask = 16 { state: 0, code: 8 };
    // The same size shows that `None` is a null `state`, which is the only niche.
    Option<RawTask> = 16;
    Wait<'_> = 80 { number: 8, id: 16, bytes: 24, condition: 40, file: 56, line: 72 };
    Resume<'_> = 80;
    Canvas<'_> = 56;
}
