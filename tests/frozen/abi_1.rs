//! The ABI of the first release. Never change it. Each part that is marked must still stand in `plugin-api/src/abi`.
#![allow(unsafe_code, unused, non_camel_case_types, clippy::all, reason = "it is frozen")]

#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Object(pub u64);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Layer(pub u64);

#[repr(transparent)]
pub struct Coroutine(pub u64);

#[repr(transparent)]
pub struct Voice(pub u64);

#[repr(transparent)]
pub struct Asset(pub u32);

#[repr(C, align(16))]
pub struct Transform {
    pub rotation: [f32; 4],
    pub position: [f32; 3],
    pub scale: [f32; 3],
}

impl Transform {
    pub fn at(position: [f32; 3]) -> Self {
        Self { rotation: [0.0, 0.0, 0.0, 1.0], position, scale: [1.0; 3] }
    }
}

#[repr(C)]
pub struct Draw {
    pub rotation: [f32; 4],
    pub position: [f32; 3],
    pub form: u32,
    pub scale: [f32; 3],
    pub asset: Asset,
    pub color: [f32; 4],
}

#[repr(C)]
pub struct DebugLine {
    pub from: [f32; 3],
    pub to: [f32; 3],
    pub color: [f32; 4],
}

pub mod abi {
    use std::cell::Cell;
    use std::ffi::c_void;
    use std::marker::PhantomData;
    use std::sync::atomic::{AtomicPtr, AtomicU32};

    pub use access::RawContext;

    use crate::{Asset, Coroutine, DebugLine, Draw, Layer, Object, Transform, Voice};

    // DEFINITION
    pub unsafe trait Capability: Copy + 'static {
        const ID: &'static str;
    }

    // DEFINITION
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[repr(transparent)]
    #[must_use]
    pub struct Status(pub u32);

    impl Status {
        // DEFINITION
        pub const OK: Self = Self(0);

        // DEFINITION
        pub const PANICKED: Self = Self(1);

        // DEFINITION
        pub const FAILED: Self = Self(2);

        // DEFINITION
        pub const DEAD: Self = Self(3);

        // DEFINITION
        pub const MISSING: Self = Self(4);

        // DEFINITION
        pub const BORROWED: Self = Self(5);

        // DEFINITION
        pub const NOT_OWNER: Self = Self(6);

        // DEFINITION
        pub const UNBOUND: Self = Self(7);

        // DEFINITION
        pub const FINISHED: Self = Self(8);

        // DEFINITION
        pub const RESTARTED: Self = Self(9);

        // DEFINITION
        pub const INTERRUPTED: Self = Self(10);
    }

    // DEFINITION
    #[repr(C)]
    pub struct Slice<'a, T> {
        start: *const T,
        len: usize,
        lent: PhantomData<&'a [T]>,
    }

    // DEFINITION
    #[repr(transparent)]
    pub struct Text<'a>(Slice<'a, u8>);

    // DEFINITION
    #[repr(C)]
    pub struct Sink<'a> {
        buffer: *mut c_void,
        append: unsafe extern "C" fn(buffer: *mut c_void, bytes: Slice<'_, u8>),
        lent: PhantomData<&'a mut Vec<u8>>,
    }

    impl<'a, T> Slice<'a, T> {
        pub fn new(items: &'a [T]) -> Self {
            Self { start: items.as_ptr(), len: items.len(), lent: PhantomData }
        }

        pub fn get(&self) -> &'a [T] {
            unsafe { std::slice::from_raw_parts(self.start, self.len) }
        }
    }

    impl<'a> Text<'a> {
        pub fn new(text: &'a str) -> Self {
            Self(Slice::new(text.as_bytes()))
        }

        pub fn get(&self) -> &'a str {
            std::str::from_utf8(self.0.get()).unwrap()
        }
    }

    impl<'a> Sink<'a> {
        pub fn new(buffer: &'a mut Vec<u8>) -> Self {
            unsafe extern "C" fn append(buffer: *mut c_void, bytes: Slice<'_, u8>) {
                unsafe { &mut *buffer.cast::<Vec<u8>>() }.extend_from_slice(bytes.get());
            }
            Self { buffer: std::ptr::from_mut(buffer).cast(), append, lent: PhantomData }
        }

        pub fn append(&mut self, bytes: &[u8]) {
            unsafe { (self.append)(self.buffer, Slice::new(bytes)) }
        }
    }

    pub mod access {
        use super::*;

        // DEFINITION
        #[repr(C)]
        pub struct RawContext {
            pub slots: Cell<*const Slot>,
            pub slot_count: Cell<u32>,
            pub delta: Cell<f32>,
            pub turn: Cell<u64>,
            pub layer: Cell<Layer>,
            pub engine: Cell<*mut c_void>,
            pub ends_round: Cell<bool>,
        }

        pub const RESOURCES: Object = Object(1 << 32);

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Slot {
            pub generation: u32,
            pub table: u32,
            pub row: u32,
            pub flags: u32,
        }

        // DEFINITION
        #[repr(C)]
        pub struct Column {
            pub data: *mut u8,
            pub open: Cell<u8>,
            pub written: Cell<bool>,
            pub running: bool,
        }

        // DEFINITION
        pub const READ: u8 = 1;

        // DEFINITION
        pub const WRITE: u8 = 2;

        // DEFINITION
        pub const BY_GUARD: u8 = 0;

        // DEFINITION
        pub const BY_ARGUMENT: u8 = 1;

        // DEFINITION
        pub const BY_SELF: u8 = 2;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Claim {
            pub object_index: u32,
            pub mode: u8,
            pub origin: u8,
        }

        // DEFINITION
        #[repr(C)]
        pub struct Access {
            pub columns: Cell<*const Column>,
            pub column_count: Cell<u32>,
            pub written: Cell<bool>,
            pub seat_turn: Cell<u64>,
            pub seat: Cell<Claim>,
        }
    }

    pub mod assets {
        use super::data::Item;
        use super::*;

        // DEFINITION
        pub type WriteSchema = extern "C" fn(out: Sink<'_>);

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Assets {
            pub intern: extern "C" fn(path: Text<'_>) -> Asset,
            pub path: extern "C" fn(asset: Asset) -> Text<'static>,
            pub spawn_prefab:
                unsafe extern "C" fn(cx: &RawContext, layer: Layer, prefab: Asset, items: Slice<'_, Item>) -> Object,
            pub find_below: extern "C" fn(cx: &RawContext, root: Object, path: Text<'_>) -> Object,
            pub data: extern "C" fn(cx: &RawContext, file: Asset, schema: WriteSchema, out: Sink<'_>),
        }

        // DEFINITION
        unsafe impl Capability for Assets {
            const ID: &'static str = "kumiki.assets/1";
        }
    }

    pub mod controls {
        use super::*;

        // DEFINITION
        pub const PAD_LIMIT: usize = 8;

        // DEFINITION
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct Source(pub u32);

        impl Source {
            // DEFINITION
            pub const ALL: Self = Self(0);

            // DEFINITION
            pub const KEYBOARD: Self = Self(1);
        }

        // DEFINITION
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C)]
        pub struct Reading {
            pub strength: f32,
            pub held: bool,
            pub pressed: bool,
            pub released: bool,
        }

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Tilt {
            pub x: f32,
            pub y: f32,
        }

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Controls {
            pub button: extern "C" fn(cx: &RawContext, source: Source, code: u16) -> Reading,
            pub action: extern "C" fn(cx: &RawContext, source: Source, name: Text<'_>) -> Reading,
            pub axis: extern "C" fn(cx: &RawContext, source: Source, name: Text<'_>) -> Tilt,
            pub stick: extern "C" fn(cx: &RawContext, source: Source, is_right: bool) -> Tilt,
            pub set_cursor_grabbed: extern "C" fn(cx: &RawContext, is_grabbed: bool),
            pub set_fullscreen: extern "C" fn(cx: &RawContext, is_fullscreen: bool),
        }

        // DEFINITION
        unsafe impl Capability for Controls {
            const ID: &'static str = "kumiki.controls/1";
        }
    }

    pub mod data {
        use super::*;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Item {
            pub binding: u32,
            pub value: *mut u8,
        }

        // DEFINITION
        #[repr(C)]
        pub struct PatchCode {
            pub size: usize,
            pub align: usize,
            pub run: unsafe extern "C" fn(closure: *mut u8, target: *mut u8) -> Status,
            pub drop: unsafe extern "C" fn(closure: *mut u8) -> Status,
        }

        // DEFINITION
        pub const REQUIRED: u8 = 0;

        // DEFINITION
        pub const OPTIONAL: u8 = 1;

        // DEFINITION
        pub const EXCLUDED: u8 = 2;

        // DEFINITION
        #[derive(Clone, Copy, Default)]
        #[repr(C)]
        pub struct Term {
            pub binding: u32,
            pub mode: u8,
            pub presence: u8,
        }

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Chunk {
            pub len: u32,
            pub objects: *const Object,
            pub columns: *const *mut u8,
        }

        // DEFINITION
        #[repr(C)]
        pub struct Matches<'a> {
            pub chunks: Slice<'a, Chunk>,
            pub places: Slice<'a, u32>,
        }

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct DataAccess {
            pub borrow: extern "C" fn(
                cx: &RawContext,
                binding: u32,
                object: Object,
                mode: u8,
                origin: u8,
                out: &mut *mut u8,
            ) -> Status,
            pub release: unsafe extern "C" fn(cx: &RawContext, binding: u32, object: Object, value: *mut u8),
            pub query: for<'a> extern "C" fn(
                cx: &'a RawContext,
                terms: Slice<'_, Term>,
                layer: Layer,
                out: &mut Matches<'a>,
            ) -> Status,
            pub explain: extern "C" fn(cx: &RawContext, out: Sink<'_>),
            pub has: extern "C" fn(cx: &RawContext, binding: u32, object: Object, only_enabled: bool) -> bool,
            pub add: unsafe extern "C" fn(cx: &RawContext, object: Object, item: Item),
            pub remove: extern "C" fn(cx: &RawContext, binding: u32, object: Object),
            pub set_enabled: extern "C" fn(cx: &RawContext, binding: u32, object: Object, enabled: bool),
            pub patch: unsafe extern "C" fn(
                cx: &RawContext,
                binding: u32,
                object: Object,
                closure: *mut u8,
                code: &'static PatchCode,
            ),
            pub send: unsafe extern "C" fn(cx: &RawContext, object: Object, message: Item),
            pub broadcast: unsafe extern "C" fn(cx: &RawContext, message: Item),
            pub parallel: unsafe extern "C" fn(
                cx: &RawContext,
                count: usize,
                job: unsafe extern "C" fn(shared: *const c_void, index: usize) -> Status,
                shared: *const c_void,
            ) -> Status,
        }

        // DEFINITION
        unsafe impl Capability for DataAccess {
            const ID: &'static str = "kumiki.data/1";
        }
    }

    pub mod drawing {
        use super::*;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Drawing {
            pub lines: extern "C" fn(cx: &RawContext, layer: Layer, lines: Slice<'_, DebugLine>),
        }

        // DEFINITION
        unsafe impl Capability for Drawing {
            const ID: &'static str = "kumiki.drawing/1";
        }
    }

    pub mod frame {
        use super::*;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Time {
            pub frame: u64,
            pub layer_seconds: f64,
            pub unscaled_seconds: f64,
            pub unscaled_delta: f32,
        }

        // DEFINITION
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct Buttons(pub [u64; 8]);

        // DEFINITION
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C)]
        pub struct InputState {
            pub held: Buttons,
            pub pressed: Buttons,
            pub released: Buttons,
            pub cursor: [f32; 2],
            pub cursor_motion: [f32; 2],
            pub scroll: [f32; 2],
            pub window_size: [f32; 2],
            pub mouse_motion: [f32; 2],
            pub scale_factor: f32,
            pub pads: u8,
            pub is_focused: bool,
            pub is_cursor_grabbed: bool,
            pub is_fullscreen: bool,
        }

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Frame {
            pub time: extern "C" fn(cx: &RawContext) -> Time,
            pub input: extern "C" fn(cx: &RawContext) -> &InputState,
            pub random: extern "C" fn(cx: &RawContext) -> u64,
            pub quit: extern "C" fn(cx: &RawContext),
        }

        // DEFINITION
        unsafe impl Capability for Frame {
            const ID: &'static str = "kumiki.frame/1";
        }
    }

    pub mod layers {
        use super::*;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Layers {
            pub at: extern "C" fn(cx: &RawContext, place: u32) -> Layer,
            pub find: extern "C" fn(cx: &RawContext, name: Text<'_>) -> Layer,
            pub name: extern "C" fn(cx: &RawContext, layer: Layer, out: Sink<'_>) -> Status,
            pub settings: extern "C" fn(cx: &RawContext, layer: Layer, out: Sink<'_>) -> Status,
            pub add: extern "C" fn(cx: &RawContext, name: Text<'_>, settings: Slice<'_, u8>) -> Layer,
            pub edit: extern "C" fn(cx: &RawContext, layer: Layer, settings: Slice<'_, u8>),
            pub remove: extern "C" fn(cx: &RawContext, layer: Layer),
            pub reorder: extern "C" fn(cx: &RawContext, layer: Layer, place: u32),
            pub scene: extern "C" fn(cx: &RawContext, out: Sink<'_>),
            pub change_scene: extern "C" fn(cx: &RawContext, name: Text<'_>),
        }

        // DEFINITION
        unsafe impl Capability for Layers {
            const ID: &'static str = "kumiki.layers/1";
        }
    }

    pub mod models {
        use super::*;

        // DEFINITION
        pub const ABSENT: u32 = 0;

        // DEFINITION
        pub const PLAYING: u32 = 1;

        // DEFINITION
        pub const ENDED: u32 = 2;

        // DEFINITION
        #[repr(C)]
        pub struct Play<'a> {
            pub clip: Text<'a>,
            pub speed: f32,
            pub fade_seconds: f32,
            pub looping: bool,
        }

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Models {
            pub animate: extern "C" fn(cx: &RawContext, object: Object, play: &Play<'_>) -> Status,
            pub progress:
                extern "C" fn(cx: &RawContext, object: Object, clip: Option<&Text<'_>>, out: &mut u32) -> Status,
            pub node_transform:
                extern "C" fn(cx: &RawContext, object: Object, node: Text<'_>, out: &mut Transform) -> Status,
            pub clips: extern "C" fn(cx: &RawContext, model: Asset, out: Sink<'_>) -> Status,
            pub version: extern "C" fn(cx: &RawContext, model: Asset, out: &mut u64) -> Status,
            pub triangles:
                extern "C" fn(cx: &RawContext, model: Asset, positions: Sink<'_>, indices: Sink<'_>) -> Status,
        }

        // DEFINITION
        unsafe impl Capability for Models {
            const ID: &'static str = "kumiki.models/1";
        }
    }

    pub mod objects {
        use super::data::Item;
        use super::*;

        // DEFINITION
        pub const ALIVE: u32 = 0;

        // DEFINITION
        pub const DYING: u32 = 1;

        // DEFINITION
        pub const ACTIVE: u32 = 2;

        // DEFINITION
        pub const ACTIVE_ITSELF: u32 = 3;

        // DEFINITION
        pub const PARENT: u32 = 0;

        // DEFINITION
        pub const FIRST_CHILD: u32 = 1;

        // DEFINITION
        pub const NEXT_SIBLING: u32 = 2;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Objects {
            pub spawn:
                unsafe extern "C" fn(cx: &RawContext, layer: Layer, name: Text<'_>, items: Slice<'_, Item>) -> Object,
            pub destroy: extern "C" fn(cx: &RawContext, object: Object) -> bool,
            pub is: extern "C" fn(cx: &RawContext, object: Object, state: u32) -> bool,
            pub name: extern "C" fn(cx: &RawContext, object: Object, out: Sink<'_>) -> Status,
            pub set_name: extern "C" fn(cx: &RawContext, object: Object, name: Text<'_>),
            pub find: extern "C" fn(cx: &RawContext, name: Text<'_>) -> Object,
            pub relative: extern "C" fn(cx: &RawContext, object: Object, relation: u32) -> Object,
            pub set_parent: extern "C" fn(cx: &RawContext, object: Object, parent: Object),
            pub set_active: extern "C" fn(cx: &RawContext, object: Object, active: bool),
            pub layer_of: extern "C" fn(cx: &RawContext, object: Object, out: &mut Layer) -> Status,
            pub set_layer: extern "C" fn(cx: &RawContext, object: Object, layer: Layer),
            pub world_transform: extern "C" fn(
                cx: &RawContext,
                object: Object,
                transform: &mut Transform,
                matrix: &mut [f32; 16],
            ) -> Status,
            pub skip_interpolation: extern "C" fn(cx: &RawContext, object: Object),
        }

        // DEFINITION
        unsafe impl Capability for Objects {
            const ID: &'static str = "kumiki.objects/1";
        }
    }

    pub mod plugin {
        use super::access::Access;
        use super::root::FindCapability;
        use super::routines::RoutineCode;
        use super::services::ServiceCode;
        use super::*;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Plugin {
            pub connect: unsafe extern "C" fn(find: FindCapability, out: Sink<'_>) -> Status,
            pub code: unsafe extern "C" fn(out: &CodeArrays) -> Status,
        }

        // DEFINITION
        #[repr(C)]
        pub struct CodeArrays {
            pub types: *mut TypeCode,
            pub callbacks: *mut CallbackCode,
            pub routines: *mut RoutineCode,
            pub services: *mut ServiceCode,
        }

        // DEFINITION
        unsafe impl Capability for Plugin {
            const ID: &'static str = "kumiki.plugin/1";
        }

        // DEFINITION
        pub type CallbackCode = unsafe extern "C" fn(cx: &RawContext, me: Object, data: *mut u8) -> Status;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct TypeCode {
            pub create: unsafe extern "C" fn(place: *mut u8) -> Status,
            pub drop: Option<unsafe extern "C" fn(value: *mut u8) -> Status>,
            pub write: unsafe extern "C" fn(value: *const u8, out: Sink<'_>) -> Status,
            pub read: unsafe extern "C" fn(value: *mut u8, form: Slice<'_, u8>, lost: &mut u32) -> Status,
            pub binding: &'static Binding,
        }

        // DEFINITION
        #[repr(C)]
        pub struct Binding {
            pub read: AtomicPtr<Access>,
            pub write: AtomicPtr<Access>,
            pub id: AtomicU32,
            pub idle_moments: AtomicU32,
        }
    }

    pub mod report {
        use super::*;

        // DEFINITION
        pub const INFO: u32 = 0;

        // DEFINITION
        pub const WARNING: u32 = 1;

        // DEFINITION
        pub const ERROR: u32 = 2;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Report {
            pub log: extern "C" fn(plugin: Text<'_>, level: u32, message: Text<'_>),
            pub failed: extern "C" fn(message: Text<'_>, file: Text<'_>, line: u32),
            pub panicked: extern "C" fn(plugin: Text<'_>, message: Text<'_>, file: Text<'_>, line: u32),
        }

        // DEFINITION
        unsafe impl Capability for Report {
            const ID: &'static str = "kumiki.report/1";
        }
    }

    pub mod root {
        use super::*;
        use abi_stable::StableAbi;
        use abi_stable::sabi_types::VersionStrings;

        macro_rules! env {
            ("CARGO_PKG_NAME") => {
                "kumiki"
            };
            ("CARGO_PKG_VERSION") => {
                "1.0.0"
            };
        }

        // DEFINITION
        pub const VERSION: &str = "1.0.0";

        // DEFINITION
        pub type FindCapability = unsafe extern "C" fn(name: *const u8, name_len: usize) -> *const c_void;

        // DEFINITION
        #[derive(StableAbi)]
        #[repr(C)]
        #[sabi(kind(Prefix(prefix_ref = RootRef, prefix_fields = Root_Prefix)))]
        pub struct Root {
            #[sabi(last_prefix_field)]
            pub find: unsafe extern "C" fn(name: *const u8, name_len: usize) -> *const c_void,
        }

        impl abi_stable::library::RootModule for RootRef {
            abi_stable::declare_root_module_statics! {RootRef}
            const BASE_NAME: &'static str = "kumiki";
            const NAME: &'static str = "kumiki";
            const VERSION_STRINGS: VersionStrings = VersionStrings::new(VERSION);
        }
    }

    pub mod round {
        use super::*;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct RosterEntry {
            pub object_index: u32,
            pub kind: u32,
            pub sequence: u64,
        }

        // DEFINITION
        #[repr(C)]
        pub struct Round {
            pub next: AtomicPtr<RosterEntry>,
            pub end: AtomicPtr<RosterEntry>,
        }
    }

    pub mod routines {
        use super::*;

        // DEFINITION
        pub const TICKS_PER_SECOND: u64 = 705_600_000;

        // DEFINITION
        pub const STEP_LIMIT: u32 = 100_000;

        // DEFINITION
        pub const JOURNAL_LIMIT_BYTES: usize = 256 << 10;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct RoutineCode {
            pub id: &'static AtomicU32,
            pub create: extern "C" fn(arguments: Slice<'_, u8>, out: &mut Option<RawTask>) -> Status,
        }

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct RawTask {
            pub state: std::ptr::NonNull<c_void>,
            pub code: *const c_void,
        }

        // DEFINITION
        #[repr(C)]
        pub struct CoroutineCode {
            pub drop: unsafe extern "C" fn(state: *mut c_void) -> Status,
            pub resume: unsafe extern "C" fn(state: *mut c_void, cx: &RawContext, turn: &mut Resume<'_>) -> Status,
            pub save: unsafe extern "C" fn(state: *mut c_void, out: Sink<'_>) -> Status,
            pub catch_up: unsafe extern "C" fn(state: *mut c_void, me: Object, progress: Slice<'_, u8>) -> Status,
            pub describe: unsafe extern "C" fn(state: *mut c_void, out: Sink<'_>) -> Status,
        }

        // DEFINITION
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(C)]
        pub struct Clock {
            pub frames: u64,
            pub ticks: u64,
        }

        // DEFINITION
        #[repr(C)]
        pub struct Resume<'a> {
            pub me: Object,
            pub now: Clock,
            pub unscaled_ticks_per_frame: u64,
            pub wake: Clock,
            pub overflowed: bool,
            pub restart: Restart<'a>,
        }

        // DEFINITION
        #[repr(C)]
        pub struct Restart<'a> {
            pub routine: u32,
            pub arguments: Sink<'a>,
        }

        // DEFINITION
        #[repr(C)]
        pub struct EffectCode {
            pub drop: unsafe extern "C" fn(state: *mut c_void) -> Status,
            pub advance: unsafe extern "C" fn(state: *mut c_void, canvas: &mut Canvas<'_>) -> Status,
        }

        // DEFINITION
        #[repr(C)]
        pub struct Canvas<'a> {
            pub draws: *mut Draw,
            pub len: usize,
            pub capacity: usize,
            pub grow: unsafe extern "C" fn(canvas: &mut Canvas<'_>),
            pub restart: Restart<'a>,
        }

        // DEFINITION
        pub const RUNNING: u32 = 0;

        // DEFINITION
        pub const ENDING: u32 = 1;

        // DEFINITION
        pub const FINISHED: u32 = 2;

        // DEFINITION
        pub const CUT_SHORT: u32 = 3;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Routines {
            pub start:
                extern "C" fn(cx: &RawContext, object: Object, routine: u32, arguments: Slice<'_, u8>) -> Coroutine,
            pub stop: extern "C" fn(cx: &RawContext, coroutine: Coroutine),
            pub stop_all: extern "C" fn(cx: &RawContext, object: Object),
            pub play: extern "C" fn(cx: &RawContext, layer: Layer, routine: u32, arguments: Slice<'_, u8>),
            pub state: extern "C" fn(cx: &RawContext, coroutine: Coroutine) -> u32,
            pub end_step: unsafe extern "C" fn(cx: &RawContext),
            pub watch_coroutine: extern "C" fn(cx: &RawContext, other: Coroutine),
            pub watch_object: extern "C" fn(cx: &RawContext, object: Object),
            pub listen: extern "C" fn(cx: &RawContext, binding: u32),
            pub receive: extern "C" fn(cx: &RawContext, binding: u32, out: Sink<'_>),
        }

        // DEFINITION
        unsafe impl Capability for Routines {
            const ID: &'static str = "kumiki.routines/1";
        }
    }

    pub mod saves {
        use super::*;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Saves {
            pub save: extern "C" fn(cx: &RawContext, name: Text<'_>),
            pub load: extern "C" fn(cx: &RawContext, name: Text<'_>),
            pub exists: extern "C" fn(cx: &RawContext, name: Text<'_>) -> bool,
        }

        // DEFINITION
        unsafe impl Capability for Saves {
            const ID: &'static str = "kumiki.saves/1";
        }
    }

    pub mod screen {
        use super::*;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Screen {
            pub size: extern "C" fn(cx: &RawContext, out: &mut [f32; 2]),
            pub cursor: extern "C" fn(cx: &RawContext, out: &mut [f32; 2]),
            pub ray: extern "C" fn(cx: &RawContext, layer: Layer, point: &[f32; 2], out: &mut [[f32; 3]; 2]) -> Status,
            pub project: extern "C" fn(cx: &RawContext, layer: Layer, point: &[f32; 3], out: &mut [f32; 2]) -> Status,
        }

        // DEFINITION
        unsafe impl Capability for Screen {
            const ID: &'static str = "kumiki.screen/1";
        }
    }

    pub mod services {
        use super::*;

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct ServiceCode {
            pub id: &'static AtomicU32,
            pub serve:
                Option<unsafe extern "C" fn(cx: &RawContext, arguments: Slice<'_, u8>, answer: Sink<'_>) -> Status>,
        }

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Services {
            pub call:
                extern "C" fn(cx: &RawContext, service: u32, arguments: Slice<'_, u8>, answer: Sink<'_>) -> Status,
        }

        // DEFINITION
        unsafe impl Capability for Services {
            const ID: &'static str = "kumiki.services/1";
        }
    }

    pub mod sounds {
        use super::*;

        // DEFINITION
        pub const MASTER: u32 = 5;

        // DEFINITION
        #[repr(C)]
        pub struct Playing {
            pub path: Asset,
            pub volume: f32,
            pub pitch: f32,
            pub pan: f32,
            pub fade_in: f32,
            pub fade_out: f32,
            pub group: u32,
            pub looping: bool,
            pub paused: bool,
        }

        // DEFINITION
        #[derive(Clone, Copy, Debug)]
        #[repr(C, u32)]
        pub enum Change {
            Stop,
            FadeOut(f32),
            Volume(f32, f32),
            Pitch(f32),
            Pan(f32),
            Paused(bool),
        }

        // DEFINITION
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct Sounds {
            pub play: extern "C" fn(cx: &RawContext, layer: Layer, playing: &Playing) -> Voice,
            pub change: extern "C" fn(cx: &RawContext, voice: Voice, change: Change),
            pub position: extern "C" fn(cx: &RawContext, voice: Voice) -> f64,
            pub voice_of: extern "C" fn(cx: &RawContext, object: Object) -> Voice,
            pub group_volume: extern "C" fn(cx: &RawContext, group: u32) -> f32,
            pub set_group_volume: extern "C" fn(cx: &RawContext, group: u32, volume: f32),
        }

        // DEFINITION
        unsafe impl Capability for Sounds {
            const ID: &'static str = "kumiki.sounds/1";
        }
    }
}
