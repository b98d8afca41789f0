//! The functions through which the engine calls a behavior.

use std::hint::cold_path;
use std::sync::atomic::Ordering::Relaxed;

use super::{Call, catch_panic_status, report, run_callback};
use crate::abi::access::{BY_SELF, Borrow, WRITE};
use crate::abi::batch::UpdateBatch;
use crate::abi::manifest::Lifecycle;
use crate::abi::plugin::CallbackCode;
use crate::abi::{RawContext, Status};
use crate::{Behavior, Context, Object, Result};

pub const fn behavior_callbacks<T: Behavior>() -> [(Lifecycle, &'static str, CallbackCode); Lifecycle::COUNT] {
    macro_rules! callbacks {
        ($($lifecycle:ident $method:ident by $run:ident),*) => {[$({
            // As a method of `T`, this is compiled together with `T`'s own methods, which can then be inlined into it.
            trait Entry: Behavior {
                unsafe extern "C" fn code(cx: &RawContext, me: Object, data: *mut u8) -> Status {
                    // SAFETY: the engine passes the arguments for this lifecycle callback.
                    unsafe { $run(cx, me, data, Self::$method) }
                }
            }
            impl<T: Behavior> Entry for T {}
            (Lifecycle::$lifecycle, stringify!($method), <T as Entry>::code)
        }),*]};
    }
    callbacks!(
        Start start by run_one, Update update by run_batch, LateUpdate late_update by run_batch, Stop stop by run_one,
        Enabled enabled by run_one, Disabled disabled by run_one, Reloaded reloaded by run_one,
        Restored restored by run_one
    )
}

/// # Safety
/// The arguments come from the engine, and `behavior` points at a `T`.
#[inline(always)]
unsafe fn run_one<T>(
    cx: &RawContext,
    me: Object,
    behavior: *mut u8,
    method: impl FnOnce(&mut T, &Context, Object) -> Result,
) -> Status {
    // SAFETY: as the caller promises.
    unsafe { run_callback(cx, me, behavior, |call| method(&mut *call.data.cast(), call.cx, call.me)) }
}

/// # Safety
/// The arguments come from the engine, and `batch` points at an [`UpdateBatch`] whose first entry is a `T`.
#[inline(always)]
unsafe fn run_batch<T: Behavior>(
    cx: &RawContext,
    _: Object,
    batch: *mut u8,
    method: impl Fn(&mut T, &Context, Object) -> Result,
) -> Status {
    // SAFETY: as the caller promises. A plugin's own types are always linked to their columns, which do not move until
    // the commit, and an entry's slot names a row of them. Taking the fast borrow makes `self` a tracked borrow like
    // any other.
    catch_panic_status(|| unsafe {
        let (batch, access) = (&*batch.cast::<UpdateBatch>(), &*T::binding().write.load(Relaxed));
        let mut next = batch.next.load(Relaxed);
        let kind = (*next).kind;
        loop {
            let object_index = (*next).object_index;
            next = next.add(1);
            batch.next.store(next, Relaxed);
            let slot = *cx.slots.get().add(object_index as usize);
            let column = &*access.columns.get().add(slot.table as usize);
            if column.running {
                let call_id = cx.call_id.get() + 1;
                cx.call_id.set(call_id);
                access.fast_borrow_call_id.set(call_id);
                access.fast_borrow.set(Borrow { object_index, mode: WRITE, origin: BY_SELF });
                let behavior = column.data.cast::<T>().add(slot.row as usize);
                let call = Call::new(cx, Object::from_parts(object_index, slot.generation), behavior.cast());
                if let Err(error) = method(&mut *behavior, call.cx, call.me) {
                    return report(error);
                }
                if cx.ends_batch.get() {
                    cold_path();
                    return Status::INTERRUPTED;
                }
            }
            if next == batch.end.load(Relaxed) || (*next).kind != kind {
                return Status::OK;
            }
        }
    })
}
