// A plugin that is written on `abi_1.rs` alone, as a library built for the first release is. Never change it.

use std::ffi::c_void;
use std::mem::offset_of;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use abi::access::{BY_ARGUMENT, BY_GUARD, BY_SELF, Claim, READ, RESOURCES, WRITE};
use abi::data::{DataAccess, Item, Matches, PatchCode, REQUIRED, Term};
use abi::plugin::{Binding, CallbackCode, CodeArrays, Plugin, TypeCode};
use abi::root::{FindCapability, Root, RootRef};
use abi::round::Round;
use abi::routines::{Canvas, Clock, CoroutineCode, EffectCode, RawTask, Resume, RoutineCode, Routines};
use abi::services::{ServiceCode, Services};
use abi::{Capability, RawContext, Sink, Slice, Status, Text};
use abi_stable::library::{CheckTypeLayout, LibHeader, RootModuleResult};
use abi_stable::prefix_type::WithMetadata;

#[unsafe(export_name = "_1as_0lib_1header_0root_bmodule_bloader")]
static HEADER: LibHeader = unsafe { LibHeader::from_constructor::<RootRef>(root, CheckTypeLayout::Yes) };

extern "C" fn root() -> RootModuleResult {
    const ROOT: &WithMetadata<Root> = &WithMetadata::new(Root { find });
    abi_stable::std_types::ROk(unsafe { ROOT.static_as_prefix().cast() })
}

unsafe extern "C" fn find(name: *const u8, name_len: usize) -> *const c_void {
    static PLUGIN: Plugin = Plugin { connect, code };
    match unsafe { std::slice::from_raw_parts(name, name_len) } == Plugin::ID.as_bytes() {
        true => (&raw const PLUGIN).cast(),
        false => ptr::null(),
    }
}

static ENGINE: OnceLock<FindCapability> = OnceLock::new();

fn engine<C: Capability>() -> C {
    let table = unsafe { ENGINE.get().unwrap()(C::ID.as_ptr(), C::ID.len()).cast::<C>().as_ref() };
    *table.unwrap_or_else(|| panic!("the engine has lost {}", C::ID))
}

// The value form.

type Form = Vec<u8>;

fn varint(number: usize) -> Form {
    if number < 128 { vec![number as u8] } else { [vec![number as u8 | 128], varint(number >> 7)].concat() }
}

fn name(text: &str) -> Form {
    [varint(text.len()), text.into()].concat()
}

fn flag(is_set: bool) -> Form {
    vec![3 + u8::from(is_set)]
}

fn int(number: usize) -> Form {
    [vec![5], varint(number * 2)].concat()
}

fn text(content: &str) -> Form {
    [vec![8], name(content)].concat()
}

fn list(items: &[Form]) -> Form {
    [vec![10], varint(items.len()), items.concat()].concat()
}

fn record(fields: &[(&str, Form)]) -> Form {
    let written = fields.iter().flat_map(|(label, value)| [name(label), value.clone()].concat());
    [vec![12], varint(fields.len()), written.collect()].concat()
}

fn variant(label: &str, fields: &[(&str, Form)]) -> Form {
    [vec![13], name(label), record(fields)].concat()
}

/// The number, below 64, in the field `count` of a record that has no other.
fn count_in(form: &[u8]) -> Option<u32> {
    form.strip_prefix(&b"\x0c\x01\x05count\x05"[..]).map(|rest| u32::from(rest[0] / 2))
}

fn counted(count: u32) -> Form {
    record(&[("count", int(count as usize))])
}

// The manifest. Each of the plugin's own types is one `u32` called `count`.

fn node(size: usize, align: usize, kind: Form) -> Form {
    record(&[("size", int(size)), ("align", int(align)), ("kind", kind)])
}

fn fields(fields: &[(&str, usize, usize)]) -> Form {
    let field = |&(label, offset, node): &(&str, usize, usize)| {
        record(&[("name", text(label)), ("offset", int(offset)), ("node", int(node))])
    };
    variant("Record", &[("fields", list(&fields.iter().map(field).collect::<Vec<_>>()))])
}

fn count_schema() -> Form {
    let nodes = [node(4, 4, fields(&[("count", 0, 1)])), node(4, 4, variant("Int", &[("signed", flag(false))]))];
    record(&[("nodes", list(&nodes))])
}

fn transform_schema() -> Form {
    let (position, scale) = (offset_of!(Transform, position), offset_of!(Transform, scale));
    let nodes = [
        node(48, 16, fields(&[("rotation", 0, 1), ("position", position, 2), ("scale", scale, 2)])),
        node(16, 16, variant("Rotation", &[])),
        node(12, 4, variant("Array", &[("item", int(3)), ("len", int(3))])),
        node(4, 4, variant("Float", &[])),
    ];
    record(&[("nodes", list(&nodes))])
}

const TICKER: usize = 0;
const POKES: usize = 1;
const POKE: usize = 2;
const TOTAL: usize = 3;
const TRANSFORM: usize = 4;

static BINDINGS: [Binding; 5] = [const { unlinked() }; 5];
static LATER: AtomicU32 = AtomicU32::new(0);
static GLINT: AtomicU32 = AtomicU32::new(0);
static DOUBLE: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];

const fn unlinked() -> Binding {
    use std::sync::atomic::AtomicPtr;
    let (read, write) = (AtomicPtr::new(ptr::null_mut()), AtomicPtr::new(ptr::null_mut()));
    Binding { read, write, id: AtomicU32::new(u32::MAX), idle_moments: AtomicU32::new(0) }
}

fn id(ty: usize) -> u32 {
    BINDINGS[ty].id.load(Relaxed)
}

unsafe extern "C" fn connect(find: FindCapability, mut out: Sink<'_>) -> Status {
    ENGINE.get_or_init(|| find);
    let ty = |label: &str, class: &str| {
        record(&[("name", text(label)), ("class", variant(class, &[])), ("schema", count_schema())])
    };
    let types = [
        ty("veteran.Ticker", "Component"),
        ty("veteran.Pokes", "Component"),
        ty("veteran.Poke", "Message"),
        ty("veteran.Total", "Resource"),
        record(&[("name", text("Transform")), ("is_view", flag(true)), ("schema", transform_schema())]),
    ];
    let callback = |label: &str, trigger: Form, requires: &[Form]| {
        record(&[("name", text(label)), ("trigger", trigger), ("requires", list(requires))])
    };
    let moment = |moment: &str| variant("Behavior", &[("component", int(TICKER)), ("moment", variant(moment, &[]))]);
    let callbacks = [
        callback("veteran.rise", variant("Processor", &[("per_layer", flag(true))]), &[]),
        callback(
            "veteran.feel",
            variant("Handler", &[("message", int(POKE)), ("per_object", flag(true))]),
            &[int(POKES)],
        ),
        callback("veteran.Ticker::start", moment("Start"), &[]),
        callback("veteran.Ticker::update", moment("Update"), &[]),
    ];
    let routine = |label: &str, is_effect: bool| {
        record(&[("name", text(label)), ("is_effect", flag(is_effect)), ("arguments", count_schema())])
    };
    let service = |is_view: bool| {
        let schemas = [("arguments", count_schema()), ("answer", count_schema())];
        record(&[&[("name", text("veteran.double")), ("is_view", flag(is_view))], &schemas[..]].concat())
    };
    out.append(&record(&[
        ("name", text("veteran")),
        ("version", text("1.0.0")),
        ("types", list(&types)),
        ("callbacks", list(&callbacks)),
        ("routines", list(&[routine("veteran.later", false), routine("veteran.glint", true)])),
        ("services", list(&[service(false), service(true)])),
    ]));
    Status::OK
}

unsafe extern "C" fn code(out: &CodeArrays) -> Status {
    unsafe extern "C" fn create(place: *mut u8) -> Status {
        unsafe { place.cast::<u32>().write(0) };
        Status::OK
    }
    unsafe extern "C" fn create_transform(place: *mut u8) -> Status {
        unsafe { place.cast::<Transform>().write(Transform::at([0.0; 3])) };
        Status::OK
    }
    unsafe extern "C" fn write(value: *const u8, mut out: Sink<'_>) -> Status {
        out.append(&counted(unsafe { *value.cast() }));
        Status::OK
    }
    unsafe extern "C" fn read(value: *mut u8, form: Slice<'_, u8>, _lost: &mut u32) -> Status {
        count_in(form.get()).inspect(|&count| unsafe { value.cast::<u32>().write(count) });
        Status::OK
    }
    unsafe {
        for (place, binding) in BINDINGS.iter().enumerate() {
            let create = if place == TRANSFORM { create_transform } else { create };
            out.types.add(place).write(TypeCode { create, drop: None, write, read, binding });
        }
        out.callbacks.cast::<[CallbackCode; 4]>().write([rise, feel, start, update]);
        out.routines.write(RoutineCode { id: &LATER, create: create_later });
        out.routines.add(1).write(RoutineCode { id: &GLINT, create: create_glint });
        out.services.write(ServiceCode { id: &DOUBLE[0], serve: Some(double) });
        out.services.add(1).write(ServiceCode { id: &DOUBLE[1], serve: None });
    }
    Status::OK
}

// Gameplay.

/// Borrows without a call, as the safe API does when it can.
unsafe fn take_seat<T>(cx: &RawContext, ty: usize, object: Object, origin: u8) -> Option<&mut T> {
    unsafe {
        let (access, index) = (&*BINDINGS[ty].write.load(Relaxed), object.0 as u32);
        let slot = (index < cx.slot_count.get()).then(|| *cx.slots.get().add(index as usize))?;
        let is_there = slot.generation == (object.0 >> 32) as u32 && slot.table < access.column_count.get();
        let column = is_there.then(|| &*access.columns.get().add(slot.table as usize))?;
        (column.open.get() & WRITE != 0 && access.seat_turn.get() != cx.turn.get()).then(|| {
            access.seat_turn.set(cx.turn.get());
            access.seat.set(Claim { object_index: index, mode: WRITE, origin });
            column.written.set(true);
            access.written.set(true);
            &mut *column.data.cast::<T>().add(slot.row as usize)
        })
    }
}

/// Borrows by a call.
unsafe fn borrow<T>(cx: &RawContext, ty: usize, object: Object, origin: u8) -> &mut T {
    let mut value = ptr::null_mut();
    assert!((engine::<DataAccess>().borrow)(cx, id(ty), object, WRITE, origin, &mut value) == Status::OK);
    unsafe { &mut *value.cast() }
}

fn item<T>(ty: usize, value: &mut T) -> Item {
    Item { binding: id(ty), value: ptr::from_mut(value).cast() }
}

/// Lifts everything that has `Pokes` by a unit in each second.
unsafe extern "C" fn rise(cx: &RawContext, _: Object, _: *mut u8) -> Status {
    let terms =
        [(TRANSFORM, WRITE), (POKES, READ)].map(|(ty, mode)| Term { binding: id(ty), mode, presence: REQUIRED });
    let mut matches = Matches { chunks: Slice::new(&[]), places: Slice::new(&[]) };
    let status = (engine::<DataAccess>().query)(cx, Slice::new(&terms), cx.layer.get(), &mut matches);
    for (place, chunk) in matches.chunks.get().iter().enumerate() {
        unsafe {
            let table = (*cx.slots.get().add((*chunk.objects).0 as u32 as usize)).table;
            assert_eq!(matches.places.get()[table as usize] as usize, place);
            let transforms = std::slice::from_raw_parts_mut((*chunk.columns).cast::<Transform>(), chunk.len as usize);
            transforms.iter_mut().for_each(|transform| transform.position[1] += cx.delta.get());
        }
    }
    status
}

unsafe extern "C" fn feel(cx: &RawContext, me: Object, message: *mut u8) -> Status {
    unsafe {
        let pokes: &mut u32 =
            take_seat(cx, POKES, me, BY_ARGUMENT).unwrap_or_else(|| borrow(cx, POKES, me, BY_ARGUMENT));
        *pokes += *message.cast::<u32>();
    }
    Status::OK
}

/// Gives its object a child, and says what each capability answers.
unsafe extern "C" fn start(cx: &RawContext, me: Object, _: *mut u8) -> Status {
    let (objects, layer) = (engine::<abi::objects::Objects>(), cx.layer.get());
    let (mut transform, mut pokes) = (Transform::at([0.0, 1.0, 0.0]), 0_u32);
    let items = [item(TRANSFORM, &mut transform), item(POKES, &mut pokes)];
    (objects.set_parent)(cx, unsafe { (objects.spawn)(cx, layer, Text::new("recruit"), Slice::new(&items)) }, me);
    let routines = engine::<Routines>();
    (routines.start)(cx, me, LATER.load(Relaxed), Slice::new(&counted(20)));
    (routines.play)(cx, layer, GLINT.load(Relaxed), Slice::new(&counted(0)));

    let ask = |question: &dyn Fn(Sink<'_>)| {
        let mut answer = Vec::new();
        question(Sink::new(&mut answer));
        answer
    };
    let words = |question: &dyn Fn(Sink<'_>)| String::from_utf8(ask(question)).unwrap();
    let (services, assets) = (engine::<Services>(), engine::<abi::assets::Assets>());
    let doubled = ask(&|out| _ = (services.call)(cx, DOUBLE[1].load(Relaxed), Slice::new(&counted(21)), out));
    let (mut size, mut progress) = ([0.0; 2], 9);
    (engine::<abi::screen::Screen>().size)(cx, &mut size);
    _ = (engine::<abi::models::Models>().progress)(cx, me, None, &mut progress);
    let line = DebugLine { from: [0.0; 3], to: [0.0, 1.0, 0.0], color: [1.0; 4] };
    (engine::<abi::drawing::Drawing>().lines)(cx, layer, Slice::new(&[line]));
    let report = format!(
        "{} in {} of {}: doubled {:?}, frame {}, path {}, screen {size:?}, clip {progress}, volume {}, saved {}",
        words(&|out| _ = (objects.name)(cx, me, out)),
        words(&|out| _ = (engine::<abi::layers::Layers>().name)(cx, layer, out)),
        words(&|out| (engine::<abi::layers::Layers>().scene)(cx, out)),
        count_in(&doubled),
        (engine::<abi::frame::Frame>().time)(cx).frame,
        (assets.path)((assets.intern)(Text::new("models\\flag.glb"))).get(),
        (engine::<abi::sounds::Sounds>().group_volume)(cx, abi::sounds::MASTER),
        (engine::<abi::saves::Saves>().exists)(cx, Text::new("slot")),
    );
    (engine::<abi::report::Report>().log)(Text::new("veteran"), abi::report::INFO, Text::new(&report));
    Status::OK
}

/// Counts frames and walks. On the space bar it pokes its child by a message and by a patch.
unsafe extern "C" fn update(cx: &RawContext, _: Object, round: *mut u8) -> Status {
    unsafe {
        let (round, access) = (&*round.cast::<Round>(), &*BINDINGS[TICKER].write.load(Relaxed));
        let kind = (*round.next.load(Relaxed)).kind;
        loop {
            let entry = *round.next.load(Relaxed);
            round.next.store(round.next.load(Relaxed).add(1), Relaxed);
            let slot = *cx.slots.get().add(entry.object_index as usize);
            let column = &*access.columns.get().add(slot.table as usize);
            if column.running {
                cx.turn.set(cx.turn.get() + 1);
                access.seat_turn.set(cx.turn.get());
                access.seat.set(Claim { object_index: entry.object_index, mode: WRITE, origin: BY_SELF });
                *column.data.cast::<u32>().add(slot.row as usize) += 1;
                tick(cx, Object(u64::from(slot.generation) << 32 | u64::from(entry.object_index)));
                if cx.ends_round.get() {
                    return Status::INTERRUPTED;
                }
            }
            if round.next.load(Relaxed) == round.end.load(Relaxed) || (*round.next.load(Relaxed)).kind != kind {
                return Status::OK;
            }
        }
    }
}

unsafe fn tick(cx: &RawContext, me: Object) {
    const SPACE: u16 = 48;
    unsafe extern "C" fn add(closure: *mut u8, target: *mut u8) -> Status {
        unsafe { *target.cast::<u32>() += *closure.cast::<u32>() };
        Status::OK
    }
    unsafe extern "C" fn forget(_: *mut u8) -> Status {
        Status::OK
    }
    static ADD: PatchCode = PatchCode { size: 4, align: 4, run: add, drop: forget };
    unsafe {
        let transform =
            take_seat(cx, TRANSFORM, me, BY_GUARD).unwrap_or_else(|| borrow::<Transform>(cx, TRANSFORM, me, BY_GUARD));
        transform.position[0] += 0.5;
        let reading = (engine::<abi::controls::Controls>().button)(cx, abi::controls::Source(0), SPACE);
        assert_eq!(reading.pressed, (engine::<abi::frame::Frame>().input)(cx).pressed.0[0] >> SPACE & 1 == 1);
        if reading.pressed {
            let child = (engine::<abi::objects::Objects>().relative)(cx, me, abi::objects::FIRST_CHILD);
            (engine::<DataAccess>().send)(cx, child, item(POKE, &mut 3_u32));
            (engine::<DataAccess>().patch)(cx, id(POKES), child, ptr::from_mut(&mut 10_u32).cast(), &ADD);
        }
    }
}

unsafe extern "C" fn double(_: &RawContext, arguments: Slice<'_, u8>, mut answer: Sink<'_>) -> Status {
    answer.append(&counted(2 * count_in(arguments.get()).unwrap()));
    Status::OK
}

fn new_task<Code>(count: u32, code: &'static Code) -> Option<RawTask> {
    Some(RawTask { state: NonNull::from(Box::leak(Box::new(count))).cast(), code: ptr::from_ref(code).cast() })
}

unsafe extern "C" fn drop_task(state: *mut c_void) -> Status {
    drop(unsafe { Box::from_raw(state.cast::<u32>()) });
    Status::OK
}

/// A coroutine that waits for so many frames, and then adds 1 to `Total`.
extern "C" fn create_later(arguments: Slice<'_, u8>, out: &mut Option<RawTask>) -> Status {
    unsafe extern "C" fn resume(state: *mut c_void, cx: &RawContext, turn: &mut Resume<'_>) -> Status {
        let frames = u64::from(unsafe { *state.cast::<u32>() });
        if turn.now.frames < 1 + frames {
            turn.wake = Clock { frames: 1 + frames, ticks: u64::MAX };
            return Status::OK;
        }
        *unsafe { borrow::<u32>(cx, TOTAL, RESOURCES, BY_GUARD) } += 1;
        Status::FINISHED
    }
    unsafe extern "C" fn save(_: *mut c_void, mut out: Sink<'_>) -> Status {
        out.append(b"waiting");
        Status::OK
    }
    unsafe extern "C" fn catch_up(_: *mut c_void, _: Object, progress: Slice<'_, u8>) -> Status {
        if progress.get() == b"waiting" { Status::OK } else { Status::FAILED }
    }
    unsafe extern "C" fn describe(_: *mut c_void, mut out: Sink<'_>) -> Status {
        out.append(&record(&[]));
        Status::OK
    }
    static CODE: CoroutineCode = CoroutineCode { drop: drop_task, resume, save, catch_up, describe };
    *out = new_task(count_in(arguments.get()).unwrap(), &CODE);
    Status::OK
}

/// An effect that shows a red cube for ever.
extern "C" fn create_glint(_: Slice<'_, u8>, out: &mut Option<RawTask>) -> Status {
    unsafe extern "C" fn advance(_: *mut c_void, canvas: &mut Canvas<'_>) -> Status {
        let Transform { rotation, position, .. } = Transform::at([0.0; 3]);
        let draw = Draw { rotation, position, form: 0, scale: [2.0; 3], asset: Asset(0), color: [1.0, 0.0, 0.0, 1.0] };
        unsafe {
            if canvas.len == canvas.capacity {
                (canvas.grow)(canvas);
            }
            canvas.draws.add(canvas.len).write(draw);
        }
        canvas.len += 1;
        Status::OK
    }
    static CODE: EffectCode = EffectCode { drop: drop_task, advance };
    *out = new_task(0, &CODE);
    Status::OK
}
