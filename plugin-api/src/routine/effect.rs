//! Effects: coroutines that only say what to draw. They share nothing, so they run on all cores.
#![expect(unsafe_code, reason = "the engine holds a task by pointer, and lends its canvas through the waker")]

use std::ffi::c_void;
use std::future::poll_fn;
use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::ptr::{self, NonNull};
use std::task::{self, Poll, RawWaker, RawWakerVTable, Waker};

use super::{Draw, EffectCall, FOREIGN_FUTURE};
use crate::abi::routines::{Canvas, EffectCode, RawTask};
use crate::abi::{Slice, Status};
use crate::glue::{IntoResult, contain, contain_status, report};
use crate::value::Reader;
use crate::{Error, Field};

/// The arguments of an `#[effect]` function, which know how to run it.
pub trait EffectBody: Field {
    /// The function's body.
    fn run(self, fx: Fx) -> impl Future<Output: IntoResult> + Send + 'static;
}

/// An effect's way to draw and to wait. Pass it on to the `async fn`s that the effect awaits.
///
/// An effect depends on its arguments alone. After a reload the new code is run for as many frames as had passed.
#[derive(Clone, Copy)]
pub struct Fx(());

impl Fx {
    /// Shows one draw, or several, for this frame, and waits for the next.
    #[inline]
    pub fn draw(self, draws: impl IntoIterator<Item = Draw>) -> impl Future<Output = ()> {
        let mut draws = Some(draws);
        poll_fn(move |task| {
            let Some(draws) = draws.take() else { return Poll::Ready(()) };
            with_frame(task, |frame| {
                draws.into_iter().for_each(|draw| frame.push(draw));
                frame.status.get_or_insert(Status::OK);
            });
            Poll::Pending
        })
    }

    /// Shows nothing for this many frames.
    pub async fn frames(self, frames: u32) {
        for _ in 0..frames {
            self.draw([]).await;
        }
    }

    /// Ends this run and begins `call` in its place, in the same frame. It never returns.
    ///
    /// Catching up after a reload takes time for every frame since the beginning, so an endless effect goes round
    /// this way.
    pub async fn restart(self, call: EffectCall) {
        poll_fn(|task| {
            with_frame(task, |frame| {
                if frame.status != Some(Status::RESTARTED) {
                    frame.status = Some(call.0.hand_to(&mut frame.canvas.restart));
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
    /// Set by the wait that it has come to.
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

/// Marks a waker whose data is a [`Frame`]. A clone could outlive the frame, so it is an ordinary idle waker.
static FRAME_WAKER: RawWakerVTable =
    RawWakerVTable::new(|_| RawWaker::new(ptr::null(), Waker::noop().vtable()), |_| {}, |_| {}, |_| {});

#[inline(always)]
fn with_frame(task: &task::Context<'_>, body: impl FnOnce(&mut Frame<'_, '_>)) {
    assert!(ptr::eq(task.waker().vtable(), &FRAME_WAKER), "`fx` works only while its effect runs");
    // SAFETY: only `advance` makes such a waker, of a frame that it leaves alone while it polls.
    body(unsafe { &mut *task.waker().data().cast_mut().cast() });
}

/// See [`crate::abi::routines::RoutineCode::create`].
pub extern "C" fn create_effect<A: EffectBody>(arguments: Slice<'_, u8>, out: &mut Option<RawTask>) -> Status {
    fn erase<F: Future<Output: IntoResult> + Send>(future: F) -> RawTask {
        let code: &'static EffectCode = &const { EffectCode { drop: drop::<F>, advance: advance::<F> } };
        RawTask { state: NonNull::from(Box::leak(Box::new(future))).cast(), code: ptr::from_ref(code).cast() }
    }
    contain(|| *out = Some(erase(Reader::new(arguments.get()).read_new::<A>().run(Fx(())))))
}

unsafe extern "C" fn drop<F>(future: *mut c_void) -> Status {
    // SAFETY: the engine gives up a task that was made of a boxed `F`.
    contain(|| std::mem::drop(unsafe { Box::from_raw(future.cast::<F>()) }))
}

unsafe extern "C" fn advance<F: Future<Output: IntoResult>>(future: *mut c_void, canvas: &mut Canvas<'_>) -> Status {
    contain_status(|| {
        let mut frame = Frame { canvas, status: None };
        // SAFETY: the table's functions ignore the data. The future is a boxed `F`, which never moves.
        let poll = unsafe {
            let waker = ManuallyDrop::new(Waker::new((&raw mut frame).cast(), &FRAME_WAKER));
            Pin::new_unchecked(&mut *future.cast::<F>()).poll(&mut task::Context::from_waker(&waker))
        };
        match poll {
            Poll::Pending => frame.status.unwrap_or_else(|| report(Error::placeless(FOREIGN_FUTURE))),
            Poll::Ready(result) => result.into_result().map_or_else(report, |()| Status::FINISHED),
        }
    })
}
