//! The capability for components, resources, messages and patches.

use std::ffi::c_void;
use std::ptr::NonNull;

use kumiki::abi::access::{BY_ARGUMENT, BY_GUARD, BY_SELF, READ, WRITE};
use kumiki::abi::data::{DataAccess, EXCLUDED, Item, Matches, OPTIONAL, PatchCode, REQUIRED, Term};
use kumiki::abi::manifest::Class;
use kumiki::abi::{InvalidArgument, NULL, Pointer, RawContext, Sink, Slice, Status};
use kumiki::{Layer, Object};
use kumiki_base::{Failure, activity, mark_engine_thread};
use kumiki_world::{Route, Staged};
use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::{command, contain, enter};
use crate::Simulation;
use crate::commands::command::Command;
use crate::plugins::registry::LinkId;

pub static TABLE: DataAccess =
    DataAccess { borrow, release, query, explain, has, add, remove, set_enabled, patch, send, broadcast, parallel };

impl Simulation {
    /// Validates all the items of a spawn, before the engine takes ownership of any.
    #[inline(always)]
    pub fn checked_components<'a>(&self, items: &Slice<'a, Item>) -> &'a [Item] {
        let items = items.get();
        items.iter().for_each(|&item| self.check_item(item, Class::Component));
        items
    }

    #[inline(always)]
    fn check_item(&self, item: Item, class: Class) {
        self.checked_link(item.binding, Some(class));
        non_null(item.value);
    }

    /// Takes ownership of a plugin's value, and stages it in the owner's layout. If the view is not bound, the value is
    /// dropped and counted, except that a component of an absent type is kept until the type is loaded.
    ///
    /// # Safety
    /// The item has been validated, and is a valid value whose ownership the plugin transfers.
    #[inline(always)]
    pub(super) unsafe fn receive(&mut self, item: Item) -> Option<Staged> {
        let (id, value) = (LinkId(item.binding), NonNull::new(item.value)?);
        // SAFETY: as the caller promises; a direct link has the owner's layout.
        unsafe {
            match self.registry[id].route {
                Route::Direct => Some(self.world.stage_moved(self.registry[id].ty, value)),
                _ => self.receive_view(id, value),
            }
        }
    }

    /// Overwrites a pending object's component with the fields of an item. Returns the names of the type and fields.
    ///
    /// # Safety
    /// The item is a valid value whose ownership the plugin transfers.
    pub unsafe fn receive_override(&mut self, object: Object, item: Item) -> (String, Vec<String>) {
        let link = &self.registry[LinkId(item.binding)];
        let fields = link.declared.schema.fields().iter().map(|field| field.name.clone()).collect();
        let overridden = (self.world.types[link.ty].name.clone(), fields);
        if let (Route::Copy(plan), Some(view)) = (&link.route, NonNull::new(item.value))
            && let Some(value) = self.world.locate(object, link.ty)
        {
            // SAFETY: as the caller promises; the staged value is the owner's, and nobody else has it yet.
            let outcome =
                unsafe { plan.move_fields(view, value).and(plan.view().drop_value(view).map_err(Into::into)) };
            self.world.note_view_error(link.ty, outcome);
            return overridden;
        }
        // SAFETY: as the caller promises.
        unsafe { self.receive(item) }.into_iter().for_each(|staged| self.world.add_to_pending(object, staged));
        overridden
    }

    /// # Safety
    /// `view` is a valid value of the link's declared type, and is not used again.
    #[inline(never)]
    unsafe fn receive_view(&mut self, id: LinkId, view: NonNull<u8>) -> Option<Staged> {
        let (link, world) = (&self.registry[id], &mut self.world);
        let mut encoded = Vec::new();
        // SAFETY: as the caller promises; a staged value is the owner's, and nobody else has it yet.
        let (outcome, dropped) = unsafe {
            let outcome = match &link.route {
                Route::Copy(plan) => match world.stage(link.ty, &[]) {
                    Ok(staged) => match world.note_view_error(link.ty, plan.move_fields(view, staged.address())) {
                        Some(()) => Some(Ok(staged)),
                        None => {
                            world.discard(staged);
                            None
                        }
                    },
                    failed => Some(failed),
                },
                _ if world.types[link.ty].is_absent() && world.types[link.ty].class == Class::Component => {
                    Some(link.declared.write(view, &mut encoded).and_then(|()| world.stage(link.ty, &encoded)))
                }
                _ => None,
            };
            (outcome, link.declared.drop_value(view))
        };
        world.note_fault(link.ty, dropped);
        let staged = outcome.and_then(|outcome| world.note_fault(link.ty, outcome));
        if staged.is_none() {
            self.count_dropped(self.registry[id].plugin);
            self.report_unbound(id);
        }
        staged
    }
}

extern "C" fn borrow(
    cx: &RawContext,
    binding: u32,
    object: Object,
    mode: u8,
    origin: u8,
    mut out: Pointer<&mut *mut u8>,
) -> Status {
    enter(cx, |sim| {
        if !matches!(mode, READ | WRITE) || !matches!(origin, BY_GUARD | BY_ARGUMENT | BY_SELF) {
            InvalidArgument("a borrow is of no known kind").raise();
        }
        let outcome = sim
            .borrow_value(sim.checked_link(binding, None), object, (mode, origin))
            .map(|value| *out = value.as_ptr());
        sim.status_of(outcome)
    })
}

unsafe extern "C" fn release(cx: &RawContext, binding: u32, object: Object, value: *mut u8) {
    // SAFETY: the plugin passes back the pointer that `borrow` returned.
    enter(cx, |sim| unsafe { sim.release_value(sim.checked_link(binding, None), object, non_null(value)) });
}

extern "C" fn query<'a>(
    cx: &'a RawContext,
    terms: Slice<'_, Term>,
    layer: Layer,
    mut out: Pointer<&mut Matches<'a>>,
) -> Status {
    enter(cx, |sim| {
        for term in terms.get() {
            sim.checked_link(term.binding, Some(Class::Component));
            if !matches!(term.mode, 0 | READ | WRITE) || !matches!(term.presence, REQUIRED | OPTIONAL | EXCLUDED) {
                InvalidArgument("a term of a query is of no known kind").raise();
            }
        }
        // SAFETY: the matches borrow from the context, which the plugin has only during the callback.
        let outcome = unsafe { sim.open_query(terms.get(), layer) }.map(|matches| *out = matches);
        sim.status_of(outcome)
    })
}

extern "C" fn explain(cx: &RawContext, mut out: Sink<'_>) {
    out.append(enter(cx, |sim| sim.explain_access_error()).as_bytes());
}

extern "C" fn has(cx: &RawContext, binding: u32, object: Object, only_enabled: bool) -> bool {
    enter(cx, |sim| {
        let link = &sim.registry[sim.checked_link(binding, None)];
        !matches!(link.route, Route::Unbound(_))
            && sim.world.locate(object, link.ty).is_some()
            && !(only_enabled && sim.world.enabled(object, link.ty) == Some(false))
    })
}

unsafe extern "C" fn add(cx: &RawContext, object: Object, item: Item) {
    // SAFETY: the plugin transfers ownership of the item.
    unsafe { enqueue_with(cx, item, Class::Component, |staged| Command::Add(object, staged)) }
}

extern "C" fn remove(cx: &RawContext, binding: u32, object: Object) {
    enter(cx, |sim| {
        let ty = sim.registry[sim.checked_link(binding, Some(Class::Component))].ty;
        sim.enqueue_in_place(sim.caller(), || Command::Remove(object, ty));
    });
}

extern "C" fn set_enabled(cx: &RawContext, binding: u32, object: Object, enabled: bool) {
    command(cx, |sim| {
        Command::SetEnabled(object, sim.registry[sim.checked_link(binding, Some(Class::Component))].ty, enabled)
    });
}

unsafe extern "C" fn patch(
    cx: &RawContext,
    binding: u32,
    object: Object,
    closure: *mut u8,
    code: Pointer<&'static PatchCode>,
) {
    // SAFETY: the plugin transfers ownership of the closure. Its library stays loaded until after the commit.
    enter(cx, |sim| unsafe {
        sim.enqueue_patch(sim.checked_link(binding, None), object, non_null(closure), checked_code(code.get()))
    });
}

unsafe extern "C" fn send(cx: &RawContext, object: Object, message: Item) {
    // SAFETY: the plugin transfers ownership of the message.
    unsafe { enqueue_with(cx, message, Class::Message, |staged| Command::Send(object, staged)) }
}

unsafe extern "C" fn broadcast(cx: &RawContext, message: Item) {
    // SAFETY: the plugin transfers ownership of the message.
    unsafe { enqueue_with(cx, message, Class::Message, Command::Broadcast) }
}

/// # Safety
/// The item is a valid value whose ownership the plugin transfers.
#[inline(always)]
unsafe fn enqueue_with(cx: &RawContext, item: Item, class: Class, command: impl FnOnce(Staged) -> Command) {
    enter(cx, |sim| {
        sim.check_item(item, class);
        // SAFETY: as the caller promises.
        unsafe { sim.receive(item) }.map(|staged| sim.enqueue_in_place(sim.caller(), || command(staged)))
    });
}

#[inline(always)]
fn checked_code(code: &PatchCode) -> &PatchCode {
    if code.run.is_none() || !code.align.is_power_of_two() || code.size > 1 << 30 {
        InvalidArgument("a patch has a null function, or an impossible size or alignment").raise();
    }
    code
}

#[inline(always)]
fn non_null(value: *mut u8) -> NonNull<u8> {
    NonNull::new(value).unwrap_or_else(|| InvalidArgument("a value is a null pointer").raise())
}

unsafe extern "C" fn parallel(
    cx: &RawContext,
    count: usize,
    job: Option<unsafe extern "C" fn(shared: *const c_void, index: usize) -> Status>,
    shared: *const c_void,
) -> Status {
    let Some(job) = job else { return enter(cx, |_| NULL.raise()) };
    let (shared, label) = (shared.expose_provenance(), activity::current());
    let run = |index: usize| {
        mark_engine_thread();
        // SAFETY: the plugin guarantees that its job can run on any thread, once for each index.
        Failure::check(activity::during(label?, || unsafe { job(std::ptr::with_exposed_provenance(shared), index) }))
            .err()
    };
    // Every job runs even after a panic, and the first failure wins, so the thread count cannot change the result.
    let is_parallel = enter(cx, |sim| sim.options.parallel);
    contain(|| {
        let failure = match is_parallel {
            true => (0..count).into_par_iter().with_max_len(1).map(run).reduce(|| None, Option::or),
            false => (0..count).map(run).fold(None, Option::or),
        };
        failure.map_or(Status::OK, |failure| {
            _ = failure.set_last_error();
            Status::PANICKED
        })
    })
}
