//! Effects: coroutines that only draw. They share no state, so they run on all cores.
#![expect(unsafe_code, reason = "the engine holds a task by pointer, and lends its canvas to the running one")]

use std::cell::Cell;
use std::ffi::c_void;
use std::future::poll_fn;
use std::pin::Pin;
use std::ptr::{self, NonNull};
use std::task::{self, Poll, Waker};

use super::{Draw, EffectCall, FOREIGN_FUTURE};
use crate::abi::routines::{Canvas, EffectCode, RawTask};
use crate::abi::{Slice, Status};
use crate::glue::{IntoResult, catch_panic, catch_panic_status, report};
use crate::value::Reader;
use crate::{Error, Field};

/// Implemented by the struct that holds the arguments of an `#[effect]` function, to run that function.
pub trait EffectBody: Field {
    /// The function's body.
    fn run(self, fx: Fx) -> impl Future<Output: IntoResult> + Send + 'static;
}

/// An effect's handle for drawing and waiting. Pass it on to the `async fn`s that the effect awaits.
///
/// An effect depends only on its arguments. After a hot reload, the new code is fast-forwarded by as many frames as had
/// passed.
#[derive(Clone, Copy)]
pub struct Fx(());

impl Fx {
    /// Draws one [`Draw`], or several, in this frame, and waits for the next frame.
    #[inline]
    pub fn draw(self, draws: impl IntoIterator<Item = Draw>) -> impl Future<Output = ()> {
        let mut draws = Some(draws);
        poll_fn(move |_| {
            let Some(draws) = draws.take() else { return Poll::Ready(()) };
            with_frame(|frame| {
                draws.into_iter().for_each(|draw| frame.push(draw));
                frame.status.get_or_insert(Status::OK);
            });
            Poll::Pending
        })
    }

    /// Waits for this many frames without drawing.
    pub async fn frames(self, frames: u32) {
        for _ in 0..frames {
            self.draw([]).await;
        }
    }

    /// Ends this run and starts `call` in its place, in the same frame. It never returns.
    ///
    /// Fast-forwarding after a hot reload reruns every frame since the effect started, so an endless effect should loop
    /// by restarting.
    pub async fn restart(self, call: EffectCall) {
        poll_fn(|_| {
            with_frame(|frame| {
                if frame.status != Some(Status::RESTARTED) {
                    frame.status = Some(call.0.write_restart(&mut frame.canvas.restart));
                }
            });
            Poll::Pending
        })
        .await
    }
}

/// One frame of one effect.
struct Frame<'a, 'b> {
    canvas: &'a mut Canvas<'b>,
    /// Set by the wait that the effect has reached.
    status: Option<Status>,
}

impl Frame<'_, '_> {
    #[inline(always)]
    fn push(&mut self, draw: Draw) {
        let canvas = &mut *self.canvas;
        // SAFETY: the engine's array has room for `capacity` draws, and `grow` raises that.
        unsafe {
            if canvas.len == canvas.capacity {
                (canvas.grow)(canvas);
            }
            canvas.draws.add(canvas.len).write(draw);
        }
        canvas.len += 1;
    }
}

thread_local! {
    /// The [`Frame`] of the effect that this thread is polling. It has no destructor, so it keeps no library mapped.
    static FRAME: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
}

#[inline(always)]
fn with_frame(body: impl FnOnce(&mut Frame<'_, '_>)) {
    // Taking the pointer out keeps `body` from borrowing the frame a second time.
    let frame = FRAME.replace(ptr::null_mut());
    // SAFETY: only `advance` sets the pointer, to a frame that it does not touch while it polls.
    body(unsafe { frame.cast::<Frame<'_, '_>>().as_mut() }.expect("`fx` works only while its effect runs"));
    FRAME.set(frame);
}

/// See [`crate::abi::routines::RoutineCode::create`].
pub extern "C" fn create_effect<A: EffectBody>(arguments: Slice<'_, u8>, out: &mut Option<RawTask>) -> Status {
    fn erase<F: Future<Output: IntoResult> + Send>(future: F) -> RawTask {
        let code: &'static EffectCode = &const { EffectCode { drop: drop::<F>, advance: advance::<F> } };
        RawTask { state: NonNull::from(Box::leak(Box::new(future))).cast(), code: ptr::from_ref(code).cast() }
    }
    catch_panic(|| *out = Some(erase(Reader::new(arguments.get()).read_new::<A>().run(Fx(())))))
}

unsafe extern "C" fn drop<F>(future: *mut c_void) -> Status {
    // SAFETY: the engine passes ownership of a task that was created from a boxed `F`.
    catch_panic(|| std::mem::drop(unsafe { Box::from_raw(future.cast::<F>()) }))
}

unsafe extern "C" fn advance<F: Future<Output: IntoResult>>(future: *mut c_void, canvas: &mut Canvas<'_>) -> Status {
    let mut frame = Frame { canvas, status: None };
    FRAME.set((&raw mut frame).cast());
    let status = catch_panic_status(|| {
        // SAFETY: the future is a boxed `F`, which never moves.
        let future = unsafe { Pin::new_unchecked(&mut *future.cast::<F>()) };
        match future.poll(&mut task::Context::from_waker(Waker::noop())) {
            Poll::Pending => Status::OK,
            Poll::Ready(result) => result.into_result().map_or_else(report, |()| Status::FINISHED),
        }
    });
    FRAME.set(ptr::null_mut());
    if status == Status::OK { frame.status.unwrap_or_else(foreign_future) } else { status }
}

#[cold]
fn foreign_future() -> Status {
    catch_panic_status(|| report(Error::without_location(FOREIGN_FUTURE)))
}
